//! Sequence labelling, for tags and for spans.
//!
//! Every kind of model writes its scores into a [`Chain`](crate::parts::Chain). A hidden Markov
//! model counts them, the other kinds learn them, and `decode` turns them into labels.

mod decode;
mod features;
mod hmm;
mod kind;
mod labels;
mod learned;
mod learner;
mod lexicon;
mod memo;
mod network;
mod predict;
mod sentences;
mod sequence;
mod storage;
mod strongest;
mod training;
mod training_options;

use std::sync::Arc;

pub use decode::{Labeller, Scores, TagDecoder};
pub use features::Features;
pub use hmm::{BaumWelch, Hmm};
pub use kind::TaggerKind;
pub use labels::LabelSet;
pub use learned::Learned;
use learner::Estimator;
pub use lexicon::Lexicon;
pub use network::TaggerNetwork;
pub use predict::{Prediction, Predictor, TagOptions};
pub use sequence::Sequence;
pub use strongest::{NamedWeight, transitions};
pub use training_options::TaggerTraining;

use serde::{Deserialize, Serialize};

use crate::corpus::{Column, Span, Tokenize};
use crate::learn::Loss;
use crate::parts::Chain;
use crate::store::{Archive, Credits};
use crate::{Error, Result};

/// Scores a model on held-out data; see [`Learner::evaluate`](crate::learn::Learner::evaluate).
type Evaluate<'a, Model> = &'a (dyn Fn(&Model) -> crate::Result<Vec<(&'static str, f64)>> + Sync);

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
    metadata: TaggerMetadata,
    scorer: TaggerScorer,
}

enum TaggerScorer {
    Counted(Hmm),
    Learned(Box<Learned>),
    Head(Box<dyn TaggingHead>),
}

/// The tagging head of a larger model, such as a parser.
pub trait TaggingHead: Labeller + Send {
    /// The scorer in a few words, and its number of weights.
    fn describe(&self) -> (String, usize);
    fn tokenizer(&self) -> Option<Arc<dyn Tokenize>>;
    fn credits(&self) -> Option<&Credits>;
    /// Stores the whole model.
    fn save(&self, archive: &mut Archive<'_>) -> Result<()>;
}

impl TaggerScorer {
    fn labeller(&self) -> &dyn Labeller {
        match self {
            Self::Counted(hmm) => hmm,
            Self::Learned(learned) => &**learned,
            Self::Head(head) => &**head,
        }
    }
}

/// All of a model but its weights.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TaggerMetadata {
    pub kind: TaggerKind,
    pub labels: LabelSet,
    /// Whether the labels are states that Baum-Welch found by itself.
    pub induced: bool,
    /// Where its labels stand in CoNLL-U.
    pub column: Column,
    /// Whether a further column of the training data ever held one of the labels.
    pub labels_in_columns: bool,
    pub neural: bool,
    pub loss: Option<Loss>,
    pub sentences: usize,
    pub words: usize,
    pub seed: u64,
    pub epoch: usize,
    pub held_out_scores: Vec<(String, f64)>,
    pub transitions: Vec<NamedWeight>,
    pub features: Vec<NamedWeight>,
}

impl Tagger {
    /// A tagger that reads its scores off `head`.
    pub(crate) fn from_head(head: Box<dyn TaggingHead>, metadata: TaggerMetadata) -> Result<Self> {
        let transitions = transitions(&*head, &metadata.labels)?;
        let kind = if transitions.is_empty() { TaggerKind::Local } else { TaggerKind::Crf };
        Ok(Self {
            metadata: TaggerMetadata { kind, transitions, ..metadata },
            scorer: TaggerScorer::Head(head),
        })
    }

    /// What its scores mean.
    pub fn kind(&self) -> TaggerKind {
        self.metadata.kind
    }

    /// Whether its labels spell spans.
    pub fn is_segmenter(&self) -> bool {
        self.metadata.labels.scheme.is_some()
    }

    /// Where it writes its labels in CoNLL-U, unless [`TagOptions::column`] says otherwise.
    pub fn column(&self) -> &Column {
        &self.metadata.column
    }

    /// The tokenizer of the parser that it came from, if it did.
    pub fn tokenizer(&self) -> Option<Arc<dyn Tokenize>> {
        let TaggerScorer::Head(head) = &self.scorer else { return None };
        head.tokenizer()
    }

    /// Its labels, in the order of their numbers. A segmenter's are in IOB2.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.metadata.labels.names.iter().map(|name| name.as_str())
    }

    /// The decoders that it can use, its own first.
    pub fn decoders(&self) -> &'static [TagDecoder] {
        use TagDecoder::{Beam, Greedy, Posterior, Viterbi};
        match self.metadata.kind {
            TaggerKind::Autoregressive => &[Beam, Greedy],
            _ => &[Viterbi, Posterior, Greedy, Beam],
        }
    }

    /// Whether its probabilities mean what they say: not after perceptron or hinge training.
    pub fn is_probabilistic(&self) -> bool {
        self.metadata.loss.is_none_or(|loss| loss == Loss::Likelihood)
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
        if self.metadata.kind == TaggerKind::Autoregressive {
            return Err(Error::Invalid(
                "an autoregressive model's scores are not a chain's".into(),
            ));
        }
        let values = self.scorer.labeller().scores(sequence)?;
        Ok((Chain::new(sequence.words.len(), self.metadata.labels.count()), values))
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
        if matches!(self.scorer, TaggerScorer::Head(_)) && self.metadata.column != Column::Upos {
            return Err(Error::Invalid(
                "a parser's model gives probabilities and k-best lists for upos only".into(),
            ));
        }
        Ok(())
    }

    fn check(&self, sequence: &Sequence<'_>) -> Result<()> {
        sequence.check(self.further_columns(), self.metadata.labels.count())
    }

    fn further_columns(&self) -> usize {
        match &self.scorer {
            TaggerScorer::Counted(_) | TaggerScorer::Head(_) => 0,
            TaggerScorer::Learned(learned) => learned.features.columns(),
        }
    }

    fn predictor(&self) -> Predictor<'_> {
        Predictor {
            labeller: self.scorer.labeller(),
            labels: &self.metadata.labels,
            kind: self.metadata.kind,
        }
    }
}

impl std::fmt::Debug for Tagger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let TaggerMetadata { kind, labels, .. } = &self.metadata;
        f.debug_struct("Tagger").field("kind", kind).field("labels", labels).finish_non_exhaustive()
    }
}
