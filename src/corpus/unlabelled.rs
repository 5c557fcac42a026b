//! Text without annotation, for a teacher to label or for Baum-Welch.

use super::{Format, Input, ReadOptions, Reader, Sentence};
use crate::Result;

/// The contents of some unlabelled files.
#[derive(Debug, Clone, Default)]
pub struct Unlabelled {
    /// The sentences of those that are split into words.
    pub sentences: Vec<Sentence>,
    /// The text of the others.
    pub texts: Vec<String>,
}

impl Unlabelled {
    /// Adds a file: raw text, CoNLL-U, or a tokenised sentence a line if it is named `*.tokens`.
    pub fn read(&mut self, mut input: Input<'_>) -> Result<()> {
        let format = match &*super::input::extension(input.name()) {
            "tokens" => Format::Tokens,
            _ => Format::guess(&mut input, Format::Text)?,
        };
        if format == Format::Text {
            self.texts.push(input.into_string()?);
            return Ok(());
        }
        let options = ReadOptions { format: Some(format), ..ReadOptions::default() };
        for sentence in Reader::new(input, &options)? {
            self.sentences.push(sentence?);
        }
        Ok(())
    }
}
