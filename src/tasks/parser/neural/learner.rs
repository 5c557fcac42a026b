//! The neural parser in training.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::losses::Losses;
use super::{Network, NeuralScorer, Widths};
use crate::archive::Archive;
use crate::corpus::{Output, Sentence};
use crate::learn::{self, Event, Learner, Observer, Schedule, Step, Trained};
use crate::score::features::{hash, mix};
use crate::score::neural::{
    AdamW, Encoder, Gradient, Input, Pass, Prototype, Recipe, Regime, Weights,
};
use crate::tasks::parser::gold::Annotation;
use crate::tasks::parser::training::Lesson;
use crate::tasks::parser::{Annotator, Temperatures};
use crate::{Error, Result, parallel};

type Example = (Input, Annotation);

struct NeuralLearner<'a> {
    lesson: Lesson<'a>,
    network: Arc<Network>,
    weights: Weights,
    optimizer: AdamW,
    recipe: Recipe,
    /// Tells this training's checkpoint from that of any other.
    fingerprint: u64,
    resumed: Option<(usize, Trained<NeuralScorer>)>,
}

/// What a checkpoint holds besides the optimiser's state and the best model.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    fingerprint: u64,
    epochs_done: usize,
    best_epoch: usize,
    best_scores: Vec<(String, f64)>,
}

fn forms(sentence: &Sentence) -> impl Iterator<Item = &str> {
    sentence.words.iter().map(|word| word.form.as_str())
}

pub fn train(
    mut lesson: Lesson,
    init: Option<&NeuralScorer>,
    observer: Observer<'_>,
) -> Result<Trained<NeuralScorer>> {
    let options = lesson.options;
    let mut data = std::mem::take(&mut lesson.gold);
    let distilling = !lesson.silver.is_empty();
    if distilling {
        // Gold data is seen twice an epoch, so that the teacher's does not drown it.
        data.extend_from_within(..);
        data.append(&mut lesson.silver);
    }
    let prototype = match (init, &options.encoder) {
        (Some(init), _) => Prototype::Trained(&init.network.encoder, &init.weights),
        (None, Some(name)) => Prototype::Pretrained { name, layers: options.layers.unwrap_or(8) },
        (None, None) => Prototype::Recurrent { layers: options.layers.unwrap_or(3) },
    };
    let (encoder, mut builder) = Encoder::new(
        prototype,
        data.iter().flat_map(|(sentence, _)| forms(sentence)),
        options.seed,
    )?;
    let regime = match (encoder.is_pretrained(), distilling, init) {
        (true, ..) => Regime::FineTuning,
        (_, true, _) => Regime::Distillation,
        (.., Some(_)) => Regime::Adaptation,
        (.., None) => Regime::Scratch,
    };
    let read = |(sentence, annotation)| Ok((encoder.read(forms(sentence))?, annotation));
    let examples =
        parallel::map(options.threads, data, read).into_iter().collect::<Result<Vec<Example>>>()?;
    let recipe = Recipe::new(regime, examples.iter().map(|(input, _)| input.words()).sum());
    let schedule = Schedule {
        epochs: options.epochs.unwrap_or(recipe.epochs),
        batch_words: recipe.batch_words,
        shards: options.shards.unwrap_or(2),
        seed: options.seed,
        threads: options.threads,
    };

    let widths = init.map_or(Widths::for_encoder(&encoder), |init| init.network.widths);
    let network =
        Arc::new(Network::new(encoder, &mut builder, widths, lesson.inventory, lesson.decoders)?);
    let weights = builder.finish();
    let optimizer = AdamW::new(&weights, recipe.rate, options.threads);
    let mut learner = NeuralLearner {
        lesson,
        network,
        weights,
        optimizer,
        recipe,
        fingerprint: 0,
        resumed: None,
    };
    if let Some(path) = &options.checkpoint {
        learner.fingerprint = learner.fingerprint(&examples, Schedule { threads: 0, ..schedule });
        if path.exists() {
            Event::Notice(learner.resume(path)?).send(observer)?;
        }
    }
    learn::train(&mut learner, &examples, &schedule, observer)
}

impl NeuralLearner<'_> {
    fn fingerprint(&self, examples: &[Example], schedule: Schedule) -> u64 {
        let Lesson { decoders, options, dev, .. } = &self.lesson;
        let settings = format!("{:?}", (decoders, options.loss, schedule, self.recipe, dev.len()));
        let data = examples.iter().map(|example| FxBuildHasher.hash_one(example));
        data.fold(mix(hash(&settings), self.weights.checksum().into()), mix)
    }

    /// Goes on from the checkpoint at `path`, and says so.
    fn resume(&mut self, path: &Path) -> Result<String> {
        let bytes = std::fs::read(path).map_err(|cause| Error::io(path.display(), cause))?;
        let unusable = |why: &dyn std::fmt::Display| {
            Error::Model(format!(
                "{}: {why}; remove this checkpoint to start afresh",
                path.display()
            ))
        };
        let archive = Archive::from_bytes(&bytes).map_err(|error| unusable(&error))?;
        let checkpoint: Checkpoint =
            archive.json("checkpoint").map_err(|error| unusable(&error))?;
        if checkpoint.fingerprint != self.fingerprint {
            return Err(unusable(&"it is of a training with other data or settings"));
        }
        self.optimizer.restore(&mut self.weights, &archive)?;
        let model = NeuralScorer::load(&archive, self.lesson.inventory, self.lesson.decoders)?;
        let best = Trained { model, epoch: checkpoint.best_epoch, scores: checkpoint.best_scores };
        self.resumed = Some((checkpoint.epochs_done, best));
        Ok(format!("resuming after epoch {} from {}", checkpoint.epochs_done, path.display()))
    }
}

impl Learner for NeuralLearner<'_> {
    type Example = Example;
    type Gradient = Gradient;
    type Model = NeuralScorer;

    fn words(&self, (input, _): &Example) -> usize {
        input.words()
    }

    fn new_gradient(&self) -> Gradient {
        Gradient::new(&self.weights)
    }

    fn add_gradient(
        &self,
        examples: &[&Example],
        step: Step,
        gradient: &mut Gradient,
    ) -> Result<f64> {
        let (inputs, gold): (Vec<_>, Vec<_>) =
            examples.iter().map(|(input, gold)| (input, gold)).unzip();
        let mut pass = Pass::training(&self.weights, self.recipe.dropout, step.seed);
        let encoded = self.network.encoder.forward(&mut pass, &inputs)?;
        let mut losses =
            Losses { network: &self.network, pass: &mut pass, encoded: &encoded, gold };
        let mut loss = losses.tags()? + losses.relations()?;
        if let Some(decoder) = self.lesson.graph_decoder() {
            loss += losses.arcs(decoder, self.lesson.options.loss)?;
        }
        // A shard trains one system, so three cost no more than one.
        if let Some(&(system, head)) =
            fastrand::Rng::with_seed(step.seed).choice(&self.network.actions)
        {
            loss += losses.actions(system, head, self.lesson.options.loss, step)?;
        }
        pass.backward(gradient);
        Ok(loss)
    }

    fn update(&mut self, gradients: &mut [Gradient], step: Step) {
        self.optimizer.update(&mut self.weights, gradients, step);
    }

    fn model(&self) -> Result<NeuralScorer> {
        Ok(NeuralScorer { network: self.network.clone(), weights: self.weights.quantized() })
    }

    fn evaluate(&self, scorer: &NeuralScorer) -> Result<Vec<(&'static str, f64)>> {
        let Lesson { inventory, dev, decoders, options, .. } = &self.lesson;
        Annotator { scorer, inventory, temperatures: Temperatures::default() }.evaluate(
            dev,
            decoders[0],
            1,
            options.threads,
        )
    }

    fn checkpoint(&self, epochs_done: usize, best: &Trained<NeuralScorer>) -> Result<()> {
        let Some(path) = &self.lesson.options.checkpoint else { return Ok(()) };
        let (fingerprint, best_epoch, best_scores) =
            (self.fingerprint, best.epoch, best.scores.clone());
        let mut archive = Archive::default();
        archive.put_json(
            "checkpoint",
            &Checkpoint { fingerprint, epochs_done, best_epoch, best_scores },
        )?;
        best.model.save(&mut archive)?;
        self.optimizer.save(&self.weights, &mut archive);
        Output::write_whole(path, &archive.to_bytes()?)
    }

    fn resumed(&mut self) -> Option<(usize, Trained<NeuralScorer>)> {
        self.resumed.take()
    }
}
