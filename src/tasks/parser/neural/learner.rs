//! The neural parser in training.

use std::sync::Arc;

use super::losses::Losses;
use super::{Network, NeuralScorer, Widths};
use crate::archive::Archive;
use crate::corpus::Sentence;
use crate::learn::{self, Learner, Observer, Schedule, Step, Trained};
use crate::score::neural::{
    AdamW, Checkpoint, Encoder, Gradient, Input, Pass, Prototype, Recipe, Regime, Weights,
};
use crate::tasks::parser::gold::Annotation;
use crate::tasks::parser::training::Lesson;
use crate::tasks::parser::{Annotator, Temperatures};
use crate::{Result, parallel};

type Example = (Input, Annotation);

struct NeuralLearner<'a> {
    lesson: Lesson<'a>,
    network: Arc<Network>,
    weights: Weights,
    optimizer: AdamW,
    recipe: Recipe,
    checkpoint: Option<Checkpoint<'a>>,
    resumed: Option<(usize, Trained<NeuralScorer>)>,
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
    let mut weights = builder.finish();
    let mut optimizer = AdamW::new(&weights, recipe.rate, options.threads);
    let settings = (
        lesson.decoders,
        options.loss,
        Schedule { threads: 0, ..schedule },
        recipe,
        lesson.dev.len(),
    );
    let checkpoint = options
        .checkpoint
        .as_ref()
        .map(|path| Checkpoint::new(path, settings, &examples, &weights));
    let restore = |archive: &Archive| {
        optimizer.restore(&mut weights, archive)?;
        NeuralScorer::load(archive, lesson.inventory, lesson.decoders)
    };
    let resumed = checkpoint.map_or(Ok(None), |checkpoint| checkpoint.resume(restore, observer))?;
    let mut learner =
        NeuralLearner { lesson, network, weights, optimizer, recipe, checkpoint, resumed };
    learn::train(&mut learner, &examples, &schedule, observer)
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
        let mut loss = losses.tags(self.recipe.upos_weight)? + losses.relations()?;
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
        let Some(checkpoint) = self.checkpoint else { return Ok(()) };
        let mut archive = Archive::default();
        best.model.save(&mut archive)?;
        self.optimizer.save(&self.weights, &mut archive);
        checkpoint.save(archive, epochs_done, best)
    }

    fn resumed(&mut self) -> Option<(usize, Trained<NeuralScorer>)> {
        self.resumed.take()
    }
}
