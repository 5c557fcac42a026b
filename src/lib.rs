//! A dependency parser and structured-prediction library.
//!
//! ```
//! # #[cfg(feature = "english")] {
//! let sentences = arcwise::Parser::english()?.parse("Dogs chase cats.")?;
//! assert_eq!(sentences[0].words[0].deprel, "nsubj");
//! # }
//! # Ok::<(), arcwise::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Parse, or train a parser | [`Parser`] |
//! | Tag words or find spans | [`Tagger`] |
//! | Read, write and query sentences | [`corpus`] |
//! | Score and draw them | [`metrics`], [`Comparison`], [`render`] |
//! | Decode scores of your own | [`parts`], [`infer`] |
//! | Train a model of your own | [`learn`] |

mod archive;
pub mod corpus;
mod error;
pub mod infer;
pub mod learn;
pub mod metrics;
mod model;
mod parallel;
pub mod parts;
pub mod render;
mod score;
mod simd;
mod tasks;

/// The version of `ndarray` that score matrices come from.
pub use ndarray;

pub use error::{DataError, Error, Result, inert};
pub use model::{CompareOptions, Comparison, ComparisonExample, ComparisonRow, RowScores};
pub use model::{Info, Model, Parser, ParserData, Tagger, TaggerTraining};
pub use tasks::ScorerKind;
pub use tasks::parser::{Decoder, ParseOptions, ParserTraining};
pub use tasks::tagger::{
    Column, Lexicon, Prediction, Sequence, TagDecoder, TagOptions, TaggerKind,
};

/// Runs the Rust samples of the manual.
#[cfg(all(doctest, feature = "english"))]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/library-inference.md")]
#[doc = include_str!("../docs/formats.md")]
#[doc = include_str!("../docs/tagging.md")]
#[doc = include_str!("../docs/compare.md")]
#[doc = include_str!("../docs/drawing.md")]
mod manual {}
