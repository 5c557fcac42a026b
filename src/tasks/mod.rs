//! Parsers, taggers and the tokenizer: a layout, a scorer and an inference algorithm each.

pub mod parser;
pub mod tagger;
pub mod tokenizer;

/// Enough words for efficient products, and few enough for their vectors to stay in the cache.
const BATCH_WORDS: usize = 700;
/// The most outputs ranked for a sentence, and the widest beam.
const MOST_HYPOTHESES: usize = 1000;

/// Where a model's scores come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ScorerKind {
    /// A neural encoder: the most accurate for trees.
    Neural,
    /// Weights of sparse features: the quickest to train.
    Linear,
}
