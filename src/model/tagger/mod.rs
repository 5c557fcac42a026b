//! The tagger or segmenter that users load, train and call.

mod info;
mod options;
mod sentences;
mod training;

use std::path::Path;
use std::sync::Arc;

pub use options::TaggerTraining;
use serde::{Deserialize, Serialize};

use super::{Model, Parser, file};
use crate::archive::{Archive, damaged};
use crate::corpus::{Output, Span, Tokenize};
use crate::learn::Loss;
use crate::parts::Chain;
use crate::tasks::parser::ParserTags;
use crate::tasks::tagger::{
    Column, Hmm, Labeller, Labels, Learned, Prediction, Predictor, Sequence, TagDecoder,
    TagOptions, TaggerKind, Weight, transitions,
};
use crate::tasks::tokenizer::Tokenizer;
use crate::{Error, Result};

/// A model that labels each word: a tagger, or a segmenter whose labels spell spans.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use arcwise::{Tagger, TaggerTraining, corpus};
///
/// let sentences = corpus::read("treebanks/entities.txt")?;
/// let options = TaggerTraining { segmenter: true, ..TaggerTraining::default() };
/// let tagger = Tagger::train(&sentences, &[], &options, &mut |_| ControlFlow::Continue(()))?;
/// let spans = tagger.spans(&["Maria", "Costa", "flew", "to", "Nairobi", "."])?;
/// assert_eq!((spans[0].label.as_str(), spans[0].words.clone()), ("PER", 0..2));
/// # Ok::<(), arcwise::Error>(())
/// ```
pub struct Tagger {
    record: Record,
    scorer: Scorer,
}

enum Scorer {
    Counted(Hmm),
    Learned(Box<Learned>),
    Parser(Box<ParserTags>, Option<Arc<Tokenizer>>),
}

impl Scorer {
    fn labeller(&self) -> &dyn Labeller {
        match self {
            Self::Counted(hmm) => hmm,
            Self::Learned(learned) => &**learned,
            Self::Parser(tags, _) => &**tags,
        }
    }
}

/// All of a model but its weights.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Record {
    kind: TaggerKind,
    labels: Labels,
    /// Whether the labels are states that Baum-Welch found by itself.
    induced: bool,
    /// Where its labels stand in CoNLL-U.
    column: Column,
    /// Whether a further column of the training data ever held one of the labels.
    labels_in_columns: bool,
    neural: bool,
    loss: Option<Loss>,
    sentences: usize,
    words: usize,
    seed: u64,
    epoch: usize,
    held_out_scores: Vec<(String, f64)>,
    transitions: Vec<Weight>,
    features: Vec<Weight>,
}

impl Tagger {
    /// The UPOS tagger of the English model that is built into the library.
    #[cfg(feature = "english")]
    pub fn english() -> Result<Self> {
        Self::from_parser(Parser::english()?, Column::Upos)
    }

    /// Reads a model file. That of a parser gives its UPOS tagger.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), Self::from_bytes)
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match Model::from_bytes(bytes)? {
            Model::Tagger(tagger) => Ok(tagger),
            Model::Parser(parser) => Self::from_parser(parser, Column::Upos),
        }
    }

    /// A parser's tagger for UPOS, XPOS or FEATS. Only the first gives probabilities.
    pub fn from_parser(parser: Parser, column: Column) -> Result<Self> {
        let tags = ParserTags::new(parser.words, column.clone())?;
        let trained = &tags.parser.record;
        let transitions = transitions(&tags, &tags.labels)?;
        let record = Record {
            kind: if transitions.is_empty() { TaggerKind::Local } else { TaggerKind::Crf },
            labels: tags.labels.clone(),
            column,
            sentences: trained.sentences,
            words: trained.words,
            seed: trained.seed,
            epoch: trained.epoch,
            transitions,
            ..Record::default()
        };
        Ok(Self { record, scorer: Scorer::Parser(Box::new(tags), parser.tokenizer) })
    }

    pub(super) fn from_archive(archive: &Archive<'_>) -> Result<Self> {
        let record: Record = archive.json("tagger")?;
        if archive.contains("parser") {
            return Self::from_parser(Parser::from_archive(archive)?, record.column);
        }
        let Record { kind, labels, neural, .. } = &record;
        if !labels.are_sound() {
            return Err(damaged("its labels are malformed"));
        }
        let scorer = if *kind == TaggerKind::Hmm {
            Scorer::Counted(Hmm::load(archive, labels.count())?)
        } else {
            Scorer::Learned(Box::new(Learned::load(archive, *kind, labels, *neural)?))
        };
        Ok(Self { record, scorer })
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut archive = Archive::default();
        archive.put_json("kind", &"tagger")?;
        archive.put_json("tagger", &self.record)?;
        match &self.scorer {
            Scorer::Counted(hmm) => hmm.save(&mut archive)?,
            Scorer::Learned(learned) => learned.save(&mut archive)?,
            Scorer::Parser(tags, tokenizer) => {
                tags.parser.save(&mut archive)?;
                tokenizer.iter().try_for_each(|tokenizer| tokenizer.save(&mut archive))?;
            }
        }
        archive.to_bytes()
    }

    /// Writes its model file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Output::write_whole(path, &self.to_bytes()?)
    }

    /// What its scores mean.
    pub fn kind(&self) -> TaggerKind {
        self.record.kind
    }

    /// Whether its labels spell spans.
    pub fn is_segmenter(&self) -> bool {
        self.record.labels.scheme.is_some()
    }

    /// Where it writes its labels in CoNLL-U, unless [`TagOptions::column`] says otherwise.
    pub fn column(&self) -> &Column {
        &self.record.column
    }

    /// The tokenizer of the parser that it came from, if it did.
    pub fn tokenizer(&self) -> Option<Arc<dyn Tokenize>> {
        let Scorer::Parser(_, tokenizer) = &self.scorer else { return None };
        Some(tokenizer.clone()?)
    }

    /// Its labels, in the order of their numbers. A segmenter's are in IOB2.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.record.labels.names.iter().map(|name| name.as_str())
    }

    /// The decoders that it can use, its own first.
    pub fn decoders(&self) -> &'static [TagDecoder] {
        use TagDecoder::{Beam, Greedy, Posterior, Viterbi};
        match self.record.kind {
            TaggerKind::Autoregressive => &[Beam, Greedy],
            _ => &[Viterbi, Posterior, Greedy, Beam],
        }
    }

    /// Whether its probabilities mean what they say: not after perceptron or hinge training.
    pub fn is_probabilistic(&self) -> bool {
        self.record.loss.is_none_or(|loss| loss == Loss::Likelihood)
    }

    /// The best label for each word.
    pub fn tags(&self, words: &[impl AsRef<str>]) -> Result<Vec<String>> {
        Ok(self.best(words, false)?.labels.into_iter().map(String::from).collect())
    }

    /// A segmenter's best spans, with their probabilities.
    pub fn spans(&self, words: &[impl AsRef<str>]) -> Result<Vec<Span>> {
        if !self.is_segmenter() {
            return Err(Error::Invalid("this model is a tagger; spans need a segmenter".into()));
        }
        Ok(self.best(words, true)?.spans)
    }

    fn best(&self, words: &[impl AsRef<str>], confidence: bool) -> Result<Prediction> {
        let sequence = Sequence::from_words(words.iter().map(AsRef::as_ref));
        let options = TagOptions { confidence, ..TagOptions::default() };
        self.predict(&[sequence], &options)?.pop().ok_or(Error::Impossible)
    }

    /// The best labelling of each sequence.
    pub fn predict(
        &self,
        sequences: &[Sequence<'_>],
        options: &TagOptions,
    ) -> Result<Vec<Prediction>> {
        sequences.iter().try_for_each(|sequence| self.check(sequence))?;
        Ok(self.ranked(sequences, options, None, false)?.into_iter().flatten().collect())
    }

    /// The `k` best labellings of each sequence, best first, or as many as there are.
    pub fn predict_k_best(
        &self,
        sequences: &[Sequence<'_>],
        k: usize,
        options: &TagOptions,
    ) -> Result<Vec<Vec<Prediction>>> {
        sequences.iter().try_for_each(|sequence| self.check(sequence))?;
        self.ranked(sequences, options, Some(k), false)
    }

    /// The scores of a sequence's parts, for any algorithm of [`infer`](crate::infer): marginals,
    /// sampling, entropy or decoding under a mask. A hidden Markov model's log Z is log p(words).
    pub fn scores(&self, sequence: &Sequence<'_>) -> Result<(Chain, Vec<f32>)> {
        self.check(sequence)?;
        self.require_scores()?;
        if self.record.kind == TaggerKind::Autoregressive {
            return Err(Error::Invalid(
                "an autoregressive model's scores are not a chain's".into(),
            ));
        }
        let values = self.scorer.labeller().scores(sequence)?;
        Ok((Chain::new(sequence.words.len(), self.record.labels.count()), values))
    }

    fn ranked(
        &self,
        sequences: &[Sequence<'_>],
        options: &TagOptions,
        k_best: Option<usize>,
        keep: bool,
    ) -> Result<Vec<Vec<Prediction>>> {
        if options.confidence || k_best.is_some() {
            self.require_scores()?;
        }
        self.predictor().predict(sequences, options, k_best, keep)
    }

    fn require_scores(&self) -> Result<()> {
        if matches!(self.scorer, Scorer::Parser(..)) && self.record.column != Column::Upos {
            return Err(Error::Invalid(
                "a parser's model gives probabilities and k-best lists for upos only".into(),
            ));
        }
        Ok(())
    }

    fn check(&self, sequence: &Sequence<'_>) -> Result<()> {
        sequence.check(self.further_columns(), self.record.labels.count())
    }

    fn further_columns(&self) -> usize {
        match &self.scorer {
            Scorer::Counted(_) | Scorer::Parser(..) => 0,
            Scorer::Learned(learned) => learned.features.columns(),
        }
    }

    fn predictor(&self) -> Predictor<'_> {
        Predictor {
            labeller: self.scorer.labeller(),
            labels: &self.record.labels,
            kind: self.record.kind,
        }
    }
}

impl std::fmt::Debug for Tagger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Record { kind, labels, .. } = &self.record;
        f.debug_struct("Tagger").field("kind", kind).field("labels", labels).finish_non_exhaustive()
    }
}
