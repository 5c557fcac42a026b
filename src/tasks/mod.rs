//! Parsers, taggers and the tokenizer: a layout, a scorer and an inference algorithm each.
pub mod parser;
pub mod tagger;
pub mod tokenizer;
