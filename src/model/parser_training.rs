//! Training the whole of a parser, stage by stage.

use super::{Parser, distill};
use crate::corpus::Sentence;
use crate::learn::Observer;
use crate::tasks::parser::{Corpus, WordParser};
use crate::{Error, ParserTraining, Result};

/// What a parser learns from.
#[derive(Debug, Clone, Copy, Default)]
pub struct ParserData<'a> {
    /// Annotated sentences. A `_` as UPOS, HEAD or LEMMA means unknown.
    pub train: &'a [Sentence],
    /// Annotated sentences that choose the best epoch and calibrate confidences. Without any, a
    /// large treebank has some held out.
    pub dev: &'a [Sentence],
    /// A parser to continue from.
    pub init: Option<&'a Parser>,
    /// A parser whose analyses of `unlabelled` are learned too.
    pub teacher: Option<&'a Parser>,
    /// Sentences for the teacher to label.
    pub unlabelled: &'a [Sentence],
}

impl Parser {
    /// Trains a parser. The data is checked before the first epoch, and the best epoch is kept.
    pub fn train(
        data: ParserData<'_>,
        options: &ParserTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        let init = data.init.map(|init| &init.words);
        options.check(init.is_some())?;
        let mut corpus = Corpus::new(data.train, data.dev, options.join_roots)?;
        match data.teacher {
            Some(teacher) if !data.unlabelled.is_empty() => {
                corpus.silver = distill::label(teacher, data.unlabelled, options, observer)?
            }
            None if data.unlabelled.is_empty() => {}
            _ => {
                return Err(Error::Invalid(
                    "distillation needs both a teacher and some unlabelled text".into(),
                ));
            }
        }
        Ok(Self { words: WordParser::train(corpus, init, options, observer)? })
    }
}
