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

/// Sorts items by falling size, and cuts them into batches of about [`BATCH_WORDS`], or
/// of eight items where that is more.
fn batches<T>(items: &mut [T], size: impl Fn(&T) -> usize) -> Vec<&mut [T]> {
    items.sort_by_key(|item| std::cmp::Reverse(size(item)));
    let (mut batches, mut rest) = (Vec::new(), items);
    while let Some(largest) = rest.first().map(|item| size(item).max(1)) {
        // Multiples of eight fill the tiles of the matrix kernels.
        let count =
            if largest > BATCH_WORDS { 1 } else { (BATCH_WORDS / largest).next_multiple_of(8) };
        let batch;
        (batch, rest) = rest.split_at_mut(count.min(rest.len()));
        batches.push(batch);
    }
    batches
}
