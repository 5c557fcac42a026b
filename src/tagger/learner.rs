//! Training the learned models, in the common loop.
//!
//! A local model learns each label as a choice of its own. So does an autoregressive one, with the
//! right earlier labels among its features.

use std::path::Path;

use super::learned::History;
use super::{Evaluate, Features, LabelSet, Learned, Sequence, TaggerKind, TaggerNetwork};
use crate::Result;
use crate::learn::{Learner, Loss, Observer, Step, Trained, train};
use crate::linear::{
    ChainExample, ChainLearner, FeatureCounts, FeatureRows, LinearChain, OptimizerSettings,
    SparseGradient,
};
use crate::neural::{DenseGradient, EncoderInput, NeuralTrainer, Recipe, Regime};
use crate::store::Archive;

/// From this many words on, features that are seen once or stay weak are left out. They are most
/// of the features and of the cache misses, and add nothing to the accuracy.
const PLENTY_OF_WORDS: usize = 100_000;
/// The rarest features are left out past so many weights, and so many more for each word, so that
/// memory follows the data however many labels there are.
const WEIGHTS: usize = 12_000_000;
const WEIGHTS_FOR_A_WORD: usize = 150;
/// The share of the sparse features that is hidden at each step.
const FEATURE_DROPOUT: f32 = 0.2;

/// How a model is trained.
pub struct Estimator<'a> {
    pub loss: Loss,
    /// By default, more for less data.
    pub epochs: Option<usize>,
    pub seed: u64,
    pub threads: usize,
    pub labels: &'a LabelSet,
    /// Where a neural training saves its state.
    pub checkpoint: Option<&'a Path>,
    /// What `evaluate` scores on, by which a checkpoint is known.
    pub dev: &'a [Sequence<'a>],
    pub evaluate: Evaluate<'a, Learned>,
}

impl Estimator<'_> {
    /// Trains `start`, whose network if it has one is in f32, to give `sequences` the labels `gold`.
    pub fn run(
        &self,
        start: Learned,
        sequences: &[Sequence<'_>],
        gold: &[Vec<Option<usize>>],
        observer: Observer<'_>,
    ) -> Result<Trained<Learned>> {
        let Learned { kind, features, linear, network, .. } = start;
        let words = gold.iter().map(Vec::len).sum::<usize>().max(1);
        let usual = OptimizerSettings::new(self.loss);
        let weakest = if words >= PLENTY_OF_WORDS { 6.0 * usual.smallest } else { 0.0 };
        let settings = OptimizerSettings { l2: 0.2 / words as f32, weakest, ..usual };
        let mut chain = ChainLearner::new(linear, settings);
        chain.local = kind != TaggerKind::Crf;
        chain.dropout = if network.is_some() { 0.0 } else { FEATURE_DROPOUT };

        let (mut rows, mut chains, mut inputs) = (FeatureRows::default(), Vec::new(), Vec::new());
        let extract = |sequence: &Sequence<'_>, gold: &[Option<usize>], rows: &mut FeatureRows| {
            let hashes =
                (kind == TaggerKind::Autoregressive).then(|| History::hashes(&sequence.words));
            features.extract(sequence, rows, |position, rows| {
                hashes.iter().for_each(|hashes| push_history(hashes, gold, position, rows));
            });
        };
        let mut counts = FeatureCounts::default();
        for (sequence, gold) in sequences.iter().zip(gold) {
            extract(sequence, gold, &mut rows);
            rows.rows().flatten().for_each(|&(feature, _)| counts.add(feature));
        }
        let most = (WEIGHTS + WEIGHTS_FOR_A_WORD * words) / self.labels.count();
        let kept = counts.commonest(most, if words >= PLENTY_OF_WORDS { 2 } else { 1 });
        for (sequence, gold) in sequences.iter().zip(gold) {
            let words = || sequence.words.iter().copied();
            extract(sequence, gold, &mut rows);
            rows.retain(|feature| kept.find(feature).is_some());
            chains.push(chain.example(&rows, gold.iter().copied()));
            let input = network.as_ref().map(|network| network.encoder.read(words()));
            inputs.push(input.transpose()?.unwrap_or_default());
        }

        let epochs = self.epochs.unwrap_or((600_000 / words).clamp(6, 20));
        let mut schedule = ChainLearner::schedule(words, epochs, self.seed, self.threads);
        let examples: Vec<_> = chains.into_iter().zip(inputs).collect();
        let (mut neural, mut resumed) = (None, None);
        if let Some(mut network) = network {
            let pretrained = network.encoder.is_pretrained();
            let mut recipe =
                Recipe::new(if pretrained { Regime::FineTuning } else { Regime::Scratch }, words);
            // Labels are learned sooner than trees.
            recipe.epochs =
                self.epochs.unwrap_or(recipe.epochs.div_ceil(if pretrained { 1 } else { 2 }));
            let mut trainer =
                NeuralTrainer::new(&network.weights, recipe, None, self.seed, self.threads);
            let identity = ((kind, self.loss, self.labels, self.dev), &examples[..]);
            let load = |archive: &Archive<'_>| {
                chain.optimizer.restore(archive)?;
                Learned::load(archive, kind, self.labels, true)
            };
            resumed =
                trainer.resume(self.checkpoint, identity, &mut network.weights, load, observer)?;
            schedule = trainer.schedule;
            neural = Some((trainer, network));
        }
        let outside = self.labels.scheme.and(self.labels.number("O"));
        let miss = outside.map(|outside| (outside, cost_of_a_miss(gold, outside)));
        let evaluate = self.evaluate;
        let mut learner =
            TaggerLearner { kind, features, chain, network: neural, miss, evaluate, resumed };
        train(&mut learner, &examples, &schedule, observer)
    }
}

/// Adds the features of the right labels before `position`, if the last of them is known.
fn push_history(words: &[u64], gold: &[Option<usize>], position: usize, rows: &mut FeatureRows) {
    let last_two = [2, 1].map(|back| gold[position.checked_sub(back)?]);
    if position == 0 || last_two[1].is_some() {
        rows.push(LinearChain::after(last_two[1]));
        History::features(words, position, last_two)
            .into_iter()
            .for_each(|feature| rows.push(feature));
    }
}

/// Where spans are rare, a model that fits its data misses most new ones. So in training the right
/// label of a word in a span must beat `outside` by a margin: the log of the odds against spans.
fn cost_of_a_miss(gold: &[Vec<Option<usize>>], outside: usize) -> f32 {
    let labels = || gold.iter().flatten();
    let inside = labels().filter(|&&label| label != Some(outside)).count();
    ((labels().count() - inside) as f32 / inside.max(1) as f32).ln().clamp(0.0, 4.0)
}

struct TaggerLearner<'a> {
    kind: TaggerKind,
    features: Features,
    chain: ChainLearner,
    network: Option<(NeuralTrainer<'a>, TaggerNetwork)>,
    /// The label that misses a span, and what that costs.
    miss: Option<(usize, f32)>,
    evaluate: Evaluate<'a, Learned>,

    resumed: Option<(usize, Trained<Learned>)>,
}

impl TaggerLearner<'_> {
    /// What training adds to each emission of an example.
    fn costs(&self, example: &ChainExample) -> Vec<f32> {
        let width = self.chain.optimizer.weights().width();
        let mut costs = vec![0.0; example.labels.len() * width];
        if let Some((outside, cost)) = self.miss {
            for (row, &label) in costs.chunks_mut(width).zip(&example.labels) {
                row[outside] = if label == Some(outside) { 0.0 } else { cost };
            }
        }
        costs
    }
}

impl Learner for TaggerLearner<'_> {
    type Example = (ChainExample, EncoderInput);
    type Gradient = (SparseGradient, Option<DenseGradient>);
    type Model = Learned;

    fn words(&self, (example, _): &Self::Example) -> usize {
        self.chain.words(example)
    }

    fn new_gradient(&self) -> Self::Gradient {
        let dense = self.network.as_ref().map(|(_, network)| DenseGradient::new(&network.weights));
        (self.chain.new_gradient(), dense)
    }

    fn add_gradient(
        &self,
        examples: &[&Self::Example],
        step: Step,
        (sparse, dense): &mut Self::Gradient,
    ) -> Result<f64> {
        let (chains, inputs): (Vec<_>, Vec<_>) =
            examples.iter().map(|(chain, input)| (chain, input)).unzip();
        let mut emissions: Vec<_> = chains.iter().map(|chain| self.costs(chain)).collect();
        // It leaves the derivative by each emission in that emission's place.
        let mut chain_loss = |emissions: &mut [Vec<f32>]| {
            let pairs = chains.iter().copied().zip(emissions.iter_mut().map(Vec::as_mut_slice));
            self.chain.add_gradient_over(pairs, step, sparse)
        };
        let (Some((trainer, network)), Some(dense)) = (&self.network, dense) else {
            return chain_loss(&mut emissions);
        };
        let mut pass = trainer.pass(&network.weights, step);
        let (scores, places) = network.forward(&mut pass, &inputs)?;
        for (place, emissions) in places.iter().zip(&mut emissions) {
            crate::simd::add_scaled(emissions, 1.0, &scores.data[place.clone()]);
        }
        let (loss, mut gradient) = (chain_loss(&mut emissions)?, scores.zeros_like());
        for (place, by_emission) in places.into_iter().zip(emissions) {
            gradient.data[place].copy_from_slice(&by_emission);
        }
        pass.add_gradient(&scores, gradient);
        pass.backward(dense);
        Ok(loss)
    }

    fn update(&mut self, gradients: &mut [Self::Gradient], step: Step) {
        self.chain.optimizer.update(gradients.iter_mut().map(|(sparse, _)| sparse), step);
        if let Some((trainer, network)) = &mut self.network {
            let mut dense: Vec<_> =
                gradients.iter_mut().filter_map(|(_, dense)| dense.take()).collect();
            trainer.update(&mut network.weights, &mut dense, step);
            gradients.iter_mut().zip(dense).for_each(|((_, slot), zero)| *slot = Some(zero));
        }
    }

    fn model(&self) -> Result<Learned> {
        let network = self.network.as_ref().map(|(_, network)| network.quantized());
        Ok(Learned {
            memos: Default::default(),
            kind: self.kind,
            features: self.features.clone(),
            linear: self.chain.model()?,
            network,
        })
    }

    fn evaluate(&self, model: &Learned) -> Result<Vec<(&'static str, f64)>> {
        (self.evaluate)(model)
    }

    fn checkpoint(&self, epochs_done: usize, best: &Trained<Learned>) -> Result<()> {
        let Some((trainer, network)) = &self.network else { return Ok(()) };
        trainer.checkpoint(&network.weights, epochs_done, best, |archive| {
            self.chain.optimizer.save(archive);
            best.model.save(archive)
        })
    }

    fn resumed(&mut self) -> Option<(usize, Trained<Learned>)> {
        self.resumed.take()
    }
}
