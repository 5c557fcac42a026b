//! The models that users load, train and call.

mod compare;
mod distill;
mod file;
mod info;
mod parser;
mod parser_training;
mod tagger;

use std::path::Path;

pub use compare::{CompareOptions, Comparison, ComparisonExample, ComparisonRow, RowScores};
pub use info::Info;
pub use parser::Parser;
pub use parser_training::ParserData;
pub use tagger::{Tagger, TaggerTraining};

use crate::Result;
use crate::archive::{Archive, damaged};

/// A model of any kind.
#[derive(Debug)]
pub enum Model {
    /// A dependency parser, which also tags and lemmatizes.
    Parser(Parser),
    /// A tagger or a segmenter.
    Tagger(Tagger),
}

impl Model {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), Self::from_bytes)
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let archive = Archive::from_bytes(bytes)?;
        match archive.json::<String>("kind")?.as_str() {
            "parser" => Parser::from_archive(&archive).map(Self::Parser),
            "tagger" => Tagger::from_archive(&archive).map(Self::Tagger),
            other => Err(damaged(format!("its kind is {other:?}"))),
        }
    }

    /// What it is, and how it was trained.
    pub fn info(&self) -> Info {
        match self {
            Self::Parser(parser) => parser.info(),
            Self::Tagger(tagger) => tagger.info(),
        }
    }
}
