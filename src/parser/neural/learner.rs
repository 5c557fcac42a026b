//! The neural parser in training.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::losses::Losses;
use super::{NeuralScorer, ParserNetwork, Widths};
use crate::corpus::Sentence;
use crate::features::hash;
use crate::learn::{self, Event, Learner, Observer, Step, Trained};
use crate::neural::{
    DenseGradient, Encoder, EncoderInput, NeuralTrainer, Parameters, Prototype, Recipe, Regime,
};
use crate::parser::given_tags::{GivenTags, given_tags};
use crate::parser::gold::Annotation;
use crate::parser::training_set::TrainingSet;
use crate::parser::{Annotator, Temperatures};
use crate::store::Archive;
use crate::{Result, parallel};

/// The share of sentences whose FEATS are hidden when given tags are learned, and of words whose
/// tags are.
const WITHOUT_FEATS: f32 = 0.4;
const WITHOUT_TAGS: f32 = 0.05;

/// A sentence as the encoder reads it, what is to be learned of it, and the tags that it is given.
struct Example<'a> {
    input: EncoderInput,
    gold: Annotation,
    given: Vec<GivenTags<'a>>,
}

/// Some of a teacher's sentences are learned in lower or in upper case, as people write them.
fn recasing(index: usize) -> Option<fn(&str) -> String> {
    match index % 40 {
        19 | 39 => Some(str::to_lowercase),
        29 => Some(str::to_uppercase),
        _ => None,
    }
}

impl Example<'_> {
    fn new(
        encoder: &Encoder,
        sentence: &Sentence,
        mut gold: Annotation,
        recase: Option<fn(&str) -> String>,
    ) -> Result<Self> {
        let input = match recase {
            None => encoder.read(forms(sentence))?,
            Some(recase) => {
                // A script also says what becomes of the capitals.
                gold.words.iter_mut().for_each(|word| word.script = None);
                encoder
                    .read(Vec::from_iter(forms(sentence).map(recase)).iter().map(String::as_str))?
            }
        };
        Ok(Self { input, gold, given: Vec::new() })
    }
}

impl Hash for Example<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.input, &self.gold).hash(state);
    }
}

struct NeuralLearner<'a> {
    set: TrainingSet<'a>,
    network: Arc<ParserNetwork>,
    weights: Parameters,
    trainer: NeuralTrainer<'a>,
    resumed: Option<(usize, Trained<NeuralScorer>)>,
}

fn forms(sentence: &Sentence) -> impl Iterator<Item = &str> {
    sentence.words.iter().map(|word| word.form.as_str())
}

pub fn train(
    mut set: TrainingSet,
    init: Option<&NeuralScorer>,
    layers_from: Option<&NeuralScorer>,
    observer: Observer<'_>,
) -> Result<Trained<NeuralScorer>> {
    let (options, gold) = (set.options, set.gold.clone());
    let mut data = std::mem::take(&mut set.gold);
    let (distilling, first_silver) = (!set.silver.is_empty(), 2 * data.len());
    if distilling {
        // Gold data is seen twice an epoch, so that the teacher's does not drown it.
        data.extend_from_within(..);
        data.append(&mut set.silver);
    }
    let prototype = match (init, layers_from) {
        (Some(init), _) => Prototype::Trained(&init.network.encoder, &init.weights),
        (_, Some(lender)) => Prototype::Layers(&lender.network.encoder, &lender.weights),
        (None, None) => Prototype::new(options.encoder.as_deref(), options.layers, 3),
    };
    let (encoder, mut builder) = Encoder::new(
        prototype,
        data.iter().flat_map(|(sentence, _)| forms(sentence)),
        options.vocabulary,
        options.seed,
        observer,
    )?;
    let regime = match (encoder.is_pretrained(), distilling, init) {
        (true, ..) => Regime::FineTuning,
        (_, true, None) => Regime::Distillation,
        (_, true, Some(_)) => Regime::Refinement,
        (.., Some(_)) => Regime::Adaptation,
        (.., None) => Regime::Scratch,
    };
    #[cfg(feature = "pretrained")]
    let sentences: Vec<&Sentence> = data.iter().map(|&(sentence, _)| sentence).collect();
    let read = |(index, (sentence, gold)): (usize, _)| {
        Example::new(&encoder, sentence, gold, index.checked_sub(first_silver).and_then(recasing))
    };
    let examples = parallel::map(options.threads, data.into_iter().enumerate(), read);
    let examples = examples.into_iter().collect::<Result<Vec<_>>>()?;
    let mut recipe =
        Recipe::new(regime, examples.iter().map(|example| example.input.words()).sum());
    recipe.epochs = options.epochs.unwrap_or(recipe.epochs);

    let widths = init.map_or(Widths::for_encoder(&encoder), |init| init.network.widths);
    let network =
        Arc::new(ParserNetwork::new(encoder, &mut builder, widths, set.inventory, set.decoders)?);
    let mut weights = builder.finish();
    #[cfg(feature = "pretrained")]
    if let (Some(teacher), None) = (set.teacher.and_then(crate::Parser::neural_scorer), init) {
        let (lender, forms) =
            ((&teacher.network.encoder, &teacher.weights), sentences.into_iter().flat_map(forms));
        network.encoder.borrow_embeddings(&mut weights, lender, forms, options.seed)?;
    }
    let mut trainer =
        NeuralTrainer::new(&weights, recipe, options.shards, options.seed, options.threads);
    let dev: Vec<u64> = set.dev.iter().map(|sentence| hash(&sentence.to_string())).collect();
    let identity = ((set.decoders, options.loss, &set.inventory.labels, dev), &examples[..]);
    let load = |archive: &Archive| NeuralScorer::load(archive, set.inventory, set.decoders);
    let resumed =
        trainer.resume(options.checkpoint.as_deref(), identity, &mut weights, load, observer)?;
    let schedule = trainer.schedule;
    let mut learner = NeuralLearner { set, network, weights, trainer, resumed };
    let trained = learn::train(&mut learner, &examples, &schedule, observer)?;
    let model =
        learn_given_tags(trained.model, init, TrainingSet { gold, ..learner.set }, observer)?;
    Ok(Trained { model, ..trained })
}

/// Adds embeddings of given tags to a trained scorer, starting from those of `init`. Nothing else
/// learns, so its parse of bare words stays as it is.
pub fn learn_given_tags(
    scorer: NeuralScorer,
    init: Option<&NeuralScorer>,
    mut set: TrainingSet,
    observer: Observer<'_>,
) -> Result<NeuralScorer> {
    let (options, labels, old) = (set.options, &set.inventory.labels, &scorer.network);
    let mut gold = std::mem::take(&mut set.gold);
    gold.retain(|(sentence, _)| given_tags(0, sentence, labels).next().is_some());
    if old.encoder.hint_widths().is_empty() || (gold.is_empty() && init.is_none()) {
        return Ok(scorer);
    }
    let mut initial = init.map_or_default(|init| init.weights.to_matrices());
    initial.extend(scorer.weights.to_matrices());
    let (encoder, mut builder) = old.encoder.continued(initial, options.seed)?;
    let mut network =
        ParserNetwork::new(encoder, &mut builder, old.widths, set.inventory, set.decoders)?;
    builder.freeze();
    let (earlier, sentences) =
        (&init.unwrap_or(&scorer).network.given_tags, gold.iter().map(|pair| pair.0));
    network.given_tags = earlier.extended(sentences, labels, &network.encoder, &mut builder)?;
    let (network, weights) = (Arc::new(network), builder.finish());
    if gold.is_empty() {
        return Ok(NeuralScorer { network, weights: weights.quantized() });
    }

    Event::Stage("given tags").send(observer)?;
    let read = |(sentence, gold)| {
        let given = given_tags(0, sentence, labels).collect();
        Ok(Example { given, ..Example::new(&network.encoder, sentence, gold, None)? })
    };
    let examples = gold.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let mut recipe =
        Recipe::new(Regime::Hints, examples.iter().map(|example| example.input.words()).sum());
    recipe.epochs = recipe.epochs.min(options.epochs.unwrap_or(usize::MAX));
    let trainer =
        NeuralTrainer::new(&weights, recipe, options.shards, options.seed, options.threads);
    let (schedule, set) = (trainer.schedule, TrainingSet { dev: &[], ..set });
    let mut learner = NeuralLearner { set, network, weights, trainer, resumed: None };
    let quiet: Observer<'_> = &mut |event| match event {
        Event::Epoch { .. } => ControlFlow::Continue(()),
        other => observer(other),
    };
    Ok(learn::train(&mut learner, &examples, &schedule, quiet)?.model)
}

impl<'a> Learner for NeuralLearner<'a> {
    type Example = Example<'a>;
    type Gradient = DenseGradient;
    type Model = NeuralScorer;

    fn words(&self, example: &Example) -> usize {
        example.input.words()
    }

    fn new_gradient(&self) -> DenseGradient {
        DenseGradient::new(&self.weights)
    }

    fn add_gradient(
        &self,
        examples: &[&Example],
        step: Step,
        gradient: &mut DenseGradient,
    ) -> Result<f64> {
        let (inputs, gold): (Vec<_>, Vec<_>) =
            examples.iter().map(|example| (&example.input, &example.gold)).unzip();
        let (mut random, mut given) = (fastrand::Rng::with_seed(!step.seed), Vec::new());
        for (index, example) in examples.iter().enumerate() {
            let with_feats = random.f32() >= WITHOUT_FEATS;
            for tags in example.given.iter().filter(|_| random.f32() >= WITHOUT_TAGS) {
                let feats = tags.feats.filter(|_| with_feats);
                given.push(GivenTags { word: (index, tags.word.1), feats, ..*tags });
            }
        }
        let mut pass = self.trainer.pass(&self.weights, step);
        let encoded = self.network.encode(&mut pass, &inputs, &given)?;
        let mut losses =
            Losses { network: &self.network, pass: &mut pass, encoded: &encoded, gold };
        let upos_weight = self.trainer.recipe.upos_weight;
        let mut loss = if upos_weight > 0.0 { losses.tags(upos_weight)? } else { 0.0 };
        loss += losses.relations()?;
        if let Some(decoder) = self.set.graph_decoder() {
            loss += losses.arcs(decoder, self.set.options.loss)?;
        }
        // A shard trains one system, so three cost no more than one.
        if let Some(&(system, head)) =
            fastrand::Rng::with_seed(step.seed).choice(&self.network.actions)
        {
            loss += losses.actions(system, head, self.set.options.loss, step)?;
        }
        pass.backward(gradient);
        Ok(loss)
    }

    fn update(&mut self, gradients: &mut [DenseGradient], step: Step) {
        self.trainer.update(&mut self.weights, gradients, step);
    }

    fn model(&self) -> Result<NeuralScorer> {
        Ok(NeuralScorer { network: self.network.clone(), weights: self.weights.quantized() })
    }

    fn evaluate(&self, scorer: &NeuralScorer) -> Result<Vec<(&'static str, f64)>> {
        let TrainingSet { inventory, dev, decoders, options, .. } = &self.set;
        Annotator { scorer, inventory, temperatures: Temperatures::default() }.evaluate(
            dev,
            decoders[0],
            1,
            options.threads,
        )
    }

    /// Half the standard error of LAS, for a parser that is right nine times in ten.
    fn tolerance(&self) -> f64 {
        15.0 / (self.set.dev.iter().map(|sentence| sentence.words.len()).sum::<usize>() as f64)
            .sqrt()
    }

    fn checkpoint(&self, epochs_done: usize, best: &Trained<NeuralScorer>) -> Result<()> {
        self.trainer
            .checkpoint(&self.weights, epochs_done, best, |archive| best.model.save(archive))
    }

    fn resumed(&mut self) -> Option<(usize, Trained<NeuralScorer>)> {
        self.resumed.take()
    }
}
