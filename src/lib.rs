//! A dependency parser and structured-prediction library.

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
pub use tasks::parser::{Decoder, ParseOptions, ParserTraining, ScorerKind};
pub use tasks::tagger::{
    Column, Lexicon, Prediction, Sequence, TagDecoder, TagOptions, TaggerKind,
};
