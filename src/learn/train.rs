//! The training loop that every model shares.
//!
//! Each batch is cut into a fixed number of shards. Threads compute the shards' gradients and the
//! learner sums them in order, so one seed gives one model for any number of threads.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::{Error, Result, parallel};

/// A model in training.
pub trait Learner: Sync {
    /// A training example.
    type Example: Sync;
    /// A sum of gradients.
    type Gradient: Send;
    /// The finished model.
    type Model;

    /// How much of a batch an example fills.
    fn words(&self, example: &Self::Example) -> usize;

    /// A gradient of zero.
    fn new_gradient(&self) -> Self::Gradient;

    /// Adds the gradient of the examples' loss to `gradient`, and returns that loss.
    fn add_gradient(
        &self,
        examples: &[&Self::Example],
        step: Step,
        gradient: &mut Self::Gradient,
    ) -> Result<f64>;

    /// Moves the weights against the sum of the shards' gradients, and sets those to zero.
    fn update(&mut self, gradients: &mut [Self::Gradient], step: Step);

    /// The model as it would be saved now.
    fn model(&self) -> Result<Self::Model>;

    /// Named scores of `model` on held-out data. The first, where higher is better, chooses the
    /// epoch to keep. With none, the last epoch is kept.
    fn evaluate(&self, _model: &Self::Model) -> Result<Vec<(&'static str, f64)>> {
        Ok(Vec::new())
    }

    /// How far below the best score the last epoch may be, and still be kept. Its learning rate
    /// has run out, so in a near tie it is more likely the better one.
    fn tolerance(&self) -> f64 {
        0.0
    }

    /// Called after each epoch with the best model so far, to save a checkpoint.
    fn checkpoint(&self, _epochs_done: usize, _best: &Trained<Self::Model>) -> Result<()> {
        Ok(())
    }

    /// The number of epochs done and the best model among them, if this learner was restored
    /// from a checkpoint.
    fn resumed(&mut self) -> Option<(usize, Trained<Self::Model>)> {
        None
    }
}

/// How the examples are presented.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// Passes over the examples.
    pub epochs: usize,
    /// Words between two updates.
    pub batch_words: usize,
    /// Pieces that a batch is cut into. Any further threads share their matrix products.
    pub shards: usize,
    /// The seed of all randomness.
    pub seed: u64,
    /// Threads to use; 0 for all cores.
    pub threads: usize,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { epochs: 10, batch_words: 500, shards: 4, seed: 0, threads: 0 }
    }
}

/// Where in the training an update falls.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// The epoch, from 0.
    pub epoch: usize,
    /// The number of earlier updates.
    pub index: usize,
    /// The number of updates in the whole training.
    pub total: usize,
    /// The words in this batch.
    pub words: usize,
    /// A seed for this step and shard alone.
    pub seed: u64,
}

/// News from a training run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Event {
    /// Something about the data or the settings that the user should know.
    Notice(String),
    /// A component, such as the tokenizer or the parser, starts to train.
    Stage(&'static str),
    /// Part of a stage's work is done.
    Progress {
        /// Steps done.
        done: usize,
        /// Steps in all.
        total: usize,
    },
    /// An epoch has ended.
    Epoch {
        /// Its number, from 1.
        epoch: usize,
        /// The number of epochs in all.
        epochs: usize,
        /// The mean loss for a word.
        loss: f64,
        /// Named scores on held-out data.
        scores: Vec<(&'static str, f64)>,
        /// Whether it is the best so far.
        best: bool,
        /// An estimate of the time still needed.
        remaining: Duration,
    },
}

/// Receives [`Event`]s. `ControlFlow::Break` stops the training with [`Error::Interrupted`].
pub type Observer<'a> = &'a mut dyn FnMut(Event) -> ControlFlow<()>;

impl Event {
    pub(crate) fn send(self, observer: Observer<'_>) -> Result<()> {
        observer(self).continue_value().ok_or(Error::Interrupted)
    }
}

/// The model of the best epoch.
#[derive(Debug, Clone)]
pub struct Trained<Model> {
    /// The model.
    pub model: Model,
    /// Its epoch, from 1.
    pub epoch: usize,
    /// Its scores on held-out data.
    pub scores: Vec<(String, f64)>,
}

impl<Model> Trained<Model> {
    pub(crate) fn map<Other>(self, convert: impl FnOnce(Model) -> Other) -> Trained<Other> {
        Trained { model: convert(self.model), epoch: self.epoch, scores: self.scores }
    }
}

/// Trains `learner` on `examples`, and returns its best epoch.
pub fn train<L: Learner>(
    learner: &mut L,
    examples: &[L::Example],
    schedule: &Schedule,
    observer: Observer<'_>,
) -> Result<Trained<L::Model>> {
    if examples.is_empty() {
        return Err(Error::Invalid("there is no sentence to train on".into()));
    }
    let sizes: Vec<usize> = examples.iter().map(|example| learner.words(example).max(1)).collect();
    let words: usize = sizes.iter().sum();
    let batches = words.div_ceil(schedule.batch_words.max(1)).min(examples.len());
    let total = batches.saturating_mul(schedule.epochs);
    let mut gradients: Vec<_> =
        (0..schedule.shards.max(1)).map(|_| learner.new_gradient()).collect();
    let (first_epoch, mut best) =
        learner.resumed().map_or((0, None), |(done, best)| (done, Some(best)));
    let started = Instant::now();

    for epoch in first_epoch..schedule.epochs {
        let mut random = fastrand::Rng::with_seed(
            schedule.seed ^ (epoch as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        );
        let mut order: Vec<usize> = (0..examples.len()).collect();
        random.shuffle(&mut order);
        let mut loss = 0.0;
        for number in 0..batches {
            let batch =
                &order[number * order.len() / batches..(number + 1) * order.len() / batches];
            let words = batch.iter().map(|&example| sizes[example]).sum();
            let step =
                Step { epoch, index: epoch * batches + number, total, words, seed: random.u64(..) };
            let shards = deal(batch, &sizes, gradients.len());
            let work = shards
                .iter()
                .zip(&mut gradients)
                .zip(0..)
                .filter(|((shard, _), _)| !shard.is_empty());
            let losses =
                parallel::map_in_teams(schedule.threads, work, |((shard, gradient), number)| {
                    let shard: Vec<_> = shard.iter().map(|&example| &examples[example]).collect();
                    learner.add_gradient(
                        &shard,
                        Step { seed: step.seed.wrapping_add(number), ..step },
                        gradient,
                    )
                });
            loss += losses.into_iter().sum::<Result<f64>>()?;
            learner.update(&mut gradients, step);
            Event::Progress { done: step.index + 1, total }.send(observer)?;
        }

        let model = learner.model()?;
        let scores = learner.evaluate(&model)?;
        let to_beat = best.as_ref().and_then(|best| best.scores.first());
        let (done, epochs) = (epoch + 1, schedule.epochs);
        let slack = if done == epochs { learner.tolerance() } else { 0.0 };
        let improved = scores.first().zip(to_beat).is_none_or(|(new, old)| new.1 + slack >= old.1);
        if improved {
            let scores = scores.iter().map(|&(name, score)| (name.into(), score)).collect();
            best = Some(Trained { model, epoch: done, scores });
        }
        if let Some(best) = best.as_ref().filter(|_| done < epochs) {
            learner.checkpoint(done, best)?;
        }
        let seconds =
            started.elapsed().as_secs_f64() * (epochs - done) as f64 / (done - first_epoch) as f64;
        let remaining = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Event::Epoch {
            epoch: done,
            epochs,
            loss: loss / words as f64,
            scores,
            best: improved,
            remaining,
        }
        .send(observer)?;
    }
    best.ok_or_else(|| Error::Invalid("training needs at least one epoch".into()))
}

/// Deals a batch into shards of nearly equal size, each with its longest example first.
fn deal(batch: &[usize], sizes: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut batch = batch.to_vec();
    batch.sort_by_key(|&example| std::cmp::Reverse(sizes[example]));
    let (mut shards, mut loads) = (vec![Vec::new(); count], vec![0; count]);
    for example in batch {
        let lightest = (0..count).min_by_key(|&shard| loads[shard]).unwrap_or(0);
        shards[lightest].push(example);
        loads[lightest] += sizes[example];
    }
    shards
}
