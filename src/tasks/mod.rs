//! Parsers, taggers and the tokenizer: a layout, a scorer and an inference algorithm each.
pub mod parser;
pub mod tagger;
pub mod tokenizer;

/// Enough words for efficient products, and few enough for their vectors to stay in the cache.
const BATCH_WORDS: usize = 700;
/// The most outputs ranked for a sentence, and the widest beam.
const MOST_HYPOTHESES: usize = 1000;
