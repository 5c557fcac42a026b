//! The models whose scores are learned: CRF, local and autoregressive, linear or neural.
//!
//! The linear scorer is always there, for bigrams, further columns, lexicons and the user's own
//! features. A neural model adds its network's emissions in place of the features of the words.

use std::sync::{Mutex, PoisonError};

use super::memo::Memo;
use super::{Features, LabelSet, Labeller, Scores, Sequence, TaggerKind, TaggerNetwork};
use crate::features::{hash, lowercase, mix, normalize};
use crate::linear::{LinearChain, SparseWeights};
use crate::neural::Pass;
use crate::store::Archive;
use crate::{Result, simd};

/// A trained model.
pub struct Learned {
    pub kind: TaggerKind,
    pub features: Features,
    pub linear: LinearChain,
    pub network: Option<TaggerNetwork>,
    /// Those that no thread is using.
    pub memos: Mutex<Vec<Memo>>,
}

/// What an autoregressive model makes of the earlier labels, beyond the bigram.
pub struct History<'a> {
    weights: &'a SparseWeights,
    words: Vec<u64>,
}

impl History<'_> {
    pub(super) fn hashes(words: &[&str]) -> Vec<u64> {
        words.iter().map(|word| hash(&lowercase(&normalize(word)))).collect()
    }

    /// The last label joined with the one before it, with this word, and with the next.
    pub(super) fn features(
        words: &[u64],
        position: usize,
        last_two: [Option<usize>; 2],
    ) -> [u64; 3] {
        let [before, last] = last_two.map(LinearChain::after);
        let next = words.get(position + 1).copied().unwrap_or(0);
        [mix(last, before), mix(last, words[position]), mix(mix(last, 1), next)]
    }

    pub(super) fn add_scores(
        &self,
        position: usize,
        last_two: [Option<usize>; 2],
        scores: &mut [f32],
    ) {
        self.weights.add_scores(&Self::features(&self.words, position, last_two), scores);
    }
}

impl Labeller for Learned {
    fn score(
        &self,
        batch: &[&Sequence<'_>],
        each: &mut dyn FnMut(usize, &mut Scores<'_>) -> Result<()>,
    ) -> Result<()> {
        let dense = self.network.as_ref().map(|network| {
            let read =
                |sequence: &&Sequence<'_>| network.encoder.read(sequence.words.iter().copied());
            let inputs = batch.iter().map(read).collect::<Result<Vec<_>>>()?;
            network.forward(&mut Pass::new(&network.weights), &inputs.iter().collect::<Vec<_>>())
        });
        let dense = dense.transpose()?;
        let memos = || self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut memo, mut values) = (memos().pop().unwrap_or_default(), Vec::new());
        for (number, sequence) in batch.iter().enumerate() {
            let chain = memo.score(&self.features, &self.linear, sequence, &mut values)?;
            if let Some((emissions, places)) = &dense {
                simd::add_scaled(&mut values, 1.0, &emissions.data[places[number].clone()]);
            }
            let history = (self.kind == TaggerKind::Autoregressive).then(|| History {
                weights: &self.linear.weights,
                words: History::hashes(&sequence.words),
            });
            let mut scores = Scores { chain, values, history };
            each(number, &mut scores)?;
            values = scores.values;
        }
        memos().push(memo);
        Ok(())
    }
}

impl Learned {
    /// The scorer in a few words, and its number of weights.
    pub fn describe(&self) -> (String, usize) {
        let linear = self.linear.weights.count();
        self.network.as_ref().map_or(("linear".into(), linear), |network| {
            (format!("neural ({})", network.encoder.describe()), linear + network.weights.count())
        })
    }

    pub fn save(&self, archive: &mut Archive<'_>) -> Result<()> {
        self.linear.weights.save(archive, "linear");
        self.features.save(archive, "linear")?;
        self.network.as_ref().map_or(Ok(()), |network| network.save(archive))
    }

    pub fn load(
        archive: &Archive<'_>,
        kind: TaggerKind,
        labels: &LabelSet,
        neural: bool,
    ) -> Result<Self> {
        let weights = SparseWeights::load(archive, "linear", labels.count())?;
        let linear = LinearChain { weights, legal: labels.legal() };
        let network = neural.then(|| TaggerNetwork::load(archive, labels.count())).transpose()?;
        Ok(Self {
            kind,
            features: Features::load(archive, "linear")?,
            linear,
            network,
            memos: Mutex::default(),
        })
    }
}
