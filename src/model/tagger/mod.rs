//! The tagger or segmenter that users load, train and call.

mod info;
mod sentences;
mod training;

use std::path::Path;

use serde::{Deserialize, Serialize};
pub use training::TaggerTraining;

use super::file;
use crate::archive::{Archive, damaged};
use crate::corpus::{Output, Span};
use crate::learn::Loss;
use crate::parts::Chain;
use crate::tasks::tagger::{
    Column, Hmm, Labeller, Labels, Learned, Network, Prediction, Predictor, Scores, Sequence,
    TagDecoder, TagOptions, TaggerKind, Weight,
};
use crate::{Error, Result, parallel};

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
}

impl Scorer {
    fn labeller(&self) -> &dyn Labeller {
        match self {
            Self::Counted(hmm) => hmm,
            Self::Learned(learned) => &**learned,
        }
    }
}

/// All of a model but its weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), Self::from_bytes)
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let archive = Archive::from_bytes(bytes)?;
        match archive.json::<String>("kind")?.as_str() {
            "tagger" => Self::from_archive(&archive),
            _ => Err(Error::Model(
                "this is a parser's model, not a tagger's or a segmenter's".into(),
            )),
        }
    }

    pub(super) fn from_archive(archive: &Archive<'_>) -> Result<Self> {
        let record: Record = archive.json("tagger")?;
        let Record { kind, labels, neural, .. } = &record;
        if !labels.are_sound() {
            return Err(damaged("its labels are malformed"));
        }
        let scorer = if *kind == TaggerKind::Hmm {
            Scorer::Counted(Hmm::load(archive, labels.count())?)
        } else {
            let network = neural.then(|| Network::load(archive, labels.count())).transpose()?;
            let linear = Learned::load(archive, "linear", *kind, labels.count(), labels.legal())?;
            Scorer::Learned(Box::new(Learned { network, ..linear }))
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
            Scorer::Learned(learned) => learned.save(&mut archive, "linear")?,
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
        Ok(self
            .predictor()
            .predict(sequences, options, None, false)?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The `k` best labellings of each sequence, best first, or as many as there are.
    pub fn predict_k_best(
        &self,
        sequences: &[Sequence<'_>],
        k: usize,
        options: &TagOptions,
    ) -> Result<Vec<Vec<Prediction>>> {
        sequences.iter().try_for_each(|sequence| self.check(sequence))?;
        self.predictor().predict(sequences, options, Some(k), false)
    }

    /// The scores of a sequence's parts, for any algorithm of [`infer`](crate::infer): marginals,
    /// sampling, entropy or decoding under a mask. A hidden Markov model's log Z is log p(words).
    pub fn scores(&self, sequence: &Sequence<'_>) -> Result<(Chain, Vec<f32>)> {
        self.check(sequence)?;
        if self.record.kind == TaggerKind::Autoregressive {
            return Err(Error::Invalid(
                "an autoregressive model's scores are not a chain's".into(),
            ));
        }
        let results = parallel::map(1, [sequence], |sequence| {
            let mut values = Vec::new();
            let take = &mut |_, scores: &mut Scores<'_>| {
                values = std::mem::take(&mut scores.values);
                Ok(())
            };
            self.scorer.labeller().score(&[sequence], take).map(|()| values)
        });
        let values = results.into_iter().collect::<Result<Vec<_>>>()?.concat();
        Ok((Chain::new(sequence.words.len(), self.record.labels.count()), values))
    }

    fn check(&self, sequence: &Sequence<'_>) -> Result<()> {
        sequence.check(self.further_columns(), self.record.labels.count())
    }

    fn further_columns(&self) -> usize {
        match &self.scorer {
            Scorer::Counted(_) => 0,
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
