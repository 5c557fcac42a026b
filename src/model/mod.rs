//! The models that users load, train and call.

mod distill;
mod file;
mod info;
mod parser;
mod parser_training;

use std::path::Path;

pub use info::Info;
pub use parser::Parser;
pub use parser_training::ParserData;

use crate::Result;
use crate::archive::{Archive, damaged};

/// A model of any kind.
#[derive(Debug)]
pub enum Model {
    /// A dependency parser, which also tags and lemmatizes.
    Parser(Parser),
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
            other => Err(damaged(format!("its kind is {other:?}"))),
        }
    }

    /// What it is, and how it was trained.
    pub fn info(&self) -> Info {
        match self {
            Self::Parser(parser) => parser.info(),
        }
    }
}
