//! Sequence labelling, for tags and for spans.
//!
//! Every kind of model writes its scores into a [`Chain`](crate::parts::Chain). A hidden Markov
//! model counts them, the other kinds learn them, and `decode` turns them into labels.

mod column;
mod decode;
mod features;
mod hmm;
mod labels;
mod learned;
mod lexicon;
mod network;
mod predict;
mod sequence;
mod strongest;
mod training;

pub use column::Column;
pub use decode::{Labeller, Scores, TagDecoder};
pub use features::Features;
pub use hmm::{BaumWelch, Hmm};
pub use labels::Labels;
pub use learned::Learned;
pub use lexicon::Lexicon;
pub use network::Network;
pub use predict::{Prediction, Predictor, TagOptions};
pub use sequence::Sequence;
pub use strongest::{Weight, transitions};
pub use training::Training;

use serde::{Deserialize, Serialize};

use crate::corpus::named;

/// Scores a model on held-out data; see [`Learner::evaluate`](crate::learn::Learner::evaluate).
type Evaluate<'a, Model> = &'a (dyn Fn(&Model) -> crate::Result<Vec<(&'static str, f64)>> + Sync);

/// What a tagger's scores mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TaggerKind {
    /// A linear-chain conditional random field: all labels together, given the words.
    #[default]
    Crf,
    /// A hidden Markov model of words and labels.
    Hmm,
    /// Each label on its own, given the words: the unstructured baseline.
    Local,
    /// Each label given the words and the two labels before it.
    Autoregressive,
}

named!(TaggerKind: Crf = "crf", Hmm = "hmm", Local = "local", Autoregressive = "autoregressive");
