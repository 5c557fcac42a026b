//! Sentences from a file, one at a time.
//!
//! The reader gathers the lines up to a blank one and then parses them. So a bad sentence spoils
//! only itself, and its lines can be handed on as they are.

use std::collections::VecDeque;
use std::path::Path;

use super::sentence::Origin;
use super::{Encoding, Input, MAX_BYTES, MAX_SENTENCE_LINES, Sentence, conllu};
use crate::{Error, Result};

/// Reads a whole CoNLL-U or CoNLL-X file in UTF-8, or in UTF-16 with a byte-order mark.
pub fn read_conllu(path: impl AsRef<Path>) -> Result<Vec<Sentence>> {
    Reader::conllu(Input::open(path, Encoding::default())?).collect()
}

/// Reads the sentences of a CoNLL-U or CoNLL-X string.
pub fn from_conllu(text: &str) -> Result<Vec<Sentence>> {
    Reader::conllu(Input::from_text(text)).collect()
}

/// The next thing in a file, for programs that write all of it back.
#[derive(Debug)]
pub enum Entry {
    /// A sentence, with at least one word.
    Sentence(Sentence),
    /// Why a sentence could not be read. Its lines follow as [`Entry::Verbatim`].
    Refused(Error),
    /// Text that holds no sentence, with its line ends: comments on their own, a document marker,
    /// or a part of a refused sentence.
    Verbatim(String),
}

/// What is wrong with a line of a sentence.
pub(super) struct Fault {
    /// The line's position in the sentence, from 0.
    index: usize,
    message: String,
    help: String,
}

impl Fault {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { index: 0, message: message.into(), help: help.into() }
    }

    pub fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }
}

/// An iterator over the sentences of a file. It goes on after a bad sentence, and ends after a
/// failure to read or decode.
pub struct Reader<'a> {
    input: Input<'a>,
    /// The lines gathered, each with a line feed, and the number of the first.
    block: String,
    first_line: usize,
    lines: usize,
    /// Whether the line being gathered has been blank so far.
    blank: bool,
    /// Whether the block is a later part of a sentence that was too large.
    overflowed: bool,
    ready: VecDeque<Entry>,
    ended: bool,
}

impl<'a> Reader<'a> {
    /// Reads CoNLL-U or CoNLL-X.
    pub fn conllu(input: Input<'a>) -> Self {
        let (block, ready) = Default::default();
        let (overflowed, ended) = (false, false);
        Self { input, block, first_line: 1, lines: 0, blank: true, overflowed, ready, ended }
    }

    /// The next entry, or `None` at the end. An error here is one that reading cannot go on from.
    pub fn entry(&mut self) -> Result<Option<Entry>> {
        while self.ready.is_empty() && !self.ended {
            let complete = self.gather().inspect_err(|_| self.ended = true)?;
            if std::mem::replace(&mut self.overflowed, !complete) {
                self.pass_on(complete);
            } else if !complete {
                let message = format!(
                    "this sentence is over the limit of {MAX_SENTENCE_LINES} lines or {} MB",
                    MAX_BYTES >> 20
                );
                self.refuse(Fault::new(message, "a blank line must separate sentences"));
                self.pass_on(false);
            } else if self.lines > 0 {
                self.parse();
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Gathers the lines of the next sentence, and tells whether all of them fitted.
    fn gather(&mut self) -> Result<bool> {
        self.block.clear();
        (self.first_line, self.lines) = (self.input.line(), 0);
        let mut line_start = 0;
        while self.block.len() <= MAX_BYTES && self.lines <= MAX_SENTENCE_LINES {
            let Some(piece) = self.input.piece()? else {
                self.ended = true;
                return Ok(true);
            };
            self.block.push_str(piece.text);
            self.blank &= piece.text.trim_start().is_empty();
            if !piece.ends_line {
                continue;
            }
            if !std::mem::replace(&mut self.blank, true) {
                self.block.push('\n');
                (line_start, self.lines) = (self.block.len(), self.lines + 1);
                continue;
            }
            self.block.truncate(line_start);
            if self.lines > 0 || self.overflowed {
                return Ok(true);
            }
            self.first_line = self.input.line();
        }
        Ok(false)
    }

    fn parse(&mut self) {
        match conllu::parse(&self.block, self.lines) {
            Ok(sentence) if sentence.words.is_empty() => self.pass_on(true),
            Ok(mut sentence) => {
                let line = self.first_line + sentence.comments.len();
                let file = self.input.name().clone();
                sentence.origin = Some(Origin { file, line, vertical: true });
                self.ready.push_back(Entry::Sentence(sentence));
            }
            Err(fault) => {
                self.refuse(fault);
                self.pass_on(true);
            }
        }
    }

    fn refuse(&mut self, Fault { index, message, help }: Fault) {
        let text = self.block.split('\n').nth(index).unwrap_or_default();
        let error = self.input.error(self.first_line + index, text, &message, &help);
        self.ready.push_back(Entry::Refused(error));
    }

    fn pass_on(&mut self, complete: bool) {
        let mut text = std::mem::take(&mut self.block);
        text.extend(complete.then_some('\n'));
        self.ready.push_back(Entry::Verbatim(text));
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Result<Sentence>> {
        loop {
            match self.entry().transpose()? {
                Ok(Entry::Sentence(sentence)) => return Some(Ok(sentence)),
                Ok(Entry::Refused(error)) | Err(error) => return Some(Err(error)),
                Ok(Entry::Verbatim(_)) => {}
            }
        }
    }
}
