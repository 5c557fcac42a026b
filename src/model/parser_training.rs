//! Training the whole of a parser, stage by stage.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Parser, distill};
use crate::corpus::{Sentence, Tokenize, from_text};
use crate::learn::{Event, Observer};
use crate::tasks::parser::{Corpus, WordParser};
use crate::tasks::tokenizer::Tokenizer;
use crate::{Error, ParserTraining, Result};

/// What a parser learns from.
#[derive(Debug, Clone, Copy, Default)]
pub struct ParserData<'a> {
    /// Annotated sentences. A `_` as UPOS, HEAD or LEMMA means unknown.
    pub train: &'a [Sentence],
    /// Annotated sentences that choose the best epoch and calibrate confidences. Without any, a
    /// large treebank has some held out.
    pub dev: &'a [Sentence],
    /// A parser to continue from. Its tokenizer is kept.
    pub init: Option<&'a Parser>,
    /// A parser whose analyses of `unlabelled` are learned too.
    pub teacher: Option<&'a Parser>,
    /// Sentences for the teacher to label.
    pub unlabelled: &'a [Sentence],
    /// Raw texts for it to label too. Its tokenizer splits them, or else the new parser's.
    pub unlabelled_text: &'a [String],
}

impl ParserTraining {
    /// Refuses settings that are out of range, or that contradict each other or `init`.
    /// [`Parser::train`] does so too.
    pub fn validate(&self, init: Option<&Parser>) -> Result<()> {
        self.check(init.map(|init| &init.words))
    }
}

impl Parser {
    /// Trains a parser. The data is checked before the first epoch, and the best epoch is kept.
    pub fn train(
        data: ParserData<'_>,
        options: &ParserTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        let init = data.init.map(|init| &init.words);
        options.check(init)?;
        let mut corpus = Corpus::new(data.train, data.dev, options.join_roots)?;
        let tokenizer = tokenizer(&data, options, observer)?;
        let mut unlabelled = Cow::Borrowed(data.unlabelled);
        for text in data.unlabelled_text {
            let own = || Some(tokenizer.clone()? as Arc<dyn Tokenize>);
            let splitter = data.teacher.and_then(Parser::tokenizer).or_else(own);
            unlabelled.to_mut().extend(from_text(text, splitter)?);
        }
        match data.teacher {
            Some(teacher) if !unlabelled.is_empty() => {
                corpus.silver = distill::label(teacher, &unlabelled, options, observer)?
            }
            None if unlabelled.is_empty() => {}
            _ => {
                return Err(Error::Invalid(
                    "distillation needs both a teacher and some unlabelled text".into(),
                ));
            }
        }
        drop(unlabelled);
        Ok(Self { tokenizer, words: WordParser::train(corpus, init, options, observer)? })
    }
}

fn tokenizer(
    data: &ParserData<'_>,
    options: &ParserTraining,
    observer: Observer<'_>,
) -> Result<Option<Arc<Tokenizer>>> {
    if let Some(kept) = data.init.and_then(|init| init.tokenizer.clone()) {
        return Ok(Some(kept));
    }
    let learned = Tokenizer::train(data.train, data.dev, options.seed, options.threads, observer)?;
    if learned.is_none() {
        let notice =
            "the treebank has neither `# text` nor SpaceAfter, so the model gets no tokenizer";
        Event::Notice(notice.into()).send(observer)?;
    }
    Ok(learned.map(Arc::new))
}
