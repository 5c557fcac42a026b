//! Training a parser: the steps that every scorer shares.

use std::path::PathBuf;

use super::gold::{self, Annotation};
use super::labels::Tags;
use super::{AnyScorer, Decoder, Inventory, Record, Temperatures, WordParser, linear, neural};
use crate::corpus::Sentence;
use crate::learn::{Event, Loss, Observer, Trained};
use crate::tasks::MOST_HYPOTHESES;
use crate::{Error, Result};

/// Without a dev set, one sentence in this many is held out from a treebank that can spare them.
const HELD_OUT_SHARE: usize = 25;
/// In words. A smaller treebank would miss them, and so few would choose an epoch by chance.
const FEWEST_TO_HOLD_OUT_FROM: usize = 50_000;

/// Where a model's scores come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ScorerKind {
    /// A neural encoder: the most accurate for trees.
    Neural,
    /// Weights of sparse features: the quickest to train.
    Linear,
}

/// How to train a parser. The defaults suit any UD treebank.
#[derive(Debug, Clone, Default)]
pub struct ParserTraining {
    /// The scorer, if not the neural one or that of the model that is continued.
    pub scorer: Option<ScorerKind>,
    /// The decoders to train for; the first becomes the model's own. Empty means `mst`, or those
    /// of the model that is continued.
    pub decoders: Vec<Decoder>,
    /// The beam that the linear scorer's transitions are trained with, if not 8. With 1 they are
    /// trained step by step, as the neural scorer's always are.
    pub beam: Option<usize>,
    /// The loss on trees.
    pub loss: Loss,
    /// Passes over the data, if not the number that suits its size.
    pub epochs: Option<usize>,
    /// The seed of all randomness.
    pub seed: u64,
    /// Threads to use; 0 for all cores. They do not change the result.
    pub threads: usize,
    /// The pieces that a neural batch is cut into, if not 2: the most threads that it can use.
    pub shards: Option<usize>,
    /// Hangs a sentence's later roots on its first, instead of refusing it.
    pub join_roots: bool,
    /// A transformer to fine-tune, by its Hugging Face id or its folder.
    pub encoder: Option<String>,
    /// The encoder's layers, if not 3 for the small encoder or the first 8 of a transformer.
    pub layers: Option<usize>,
    /// A file to save the state of a neural training in after each epoch. The same training goes
    /// on from there when it is started again. See [`Self::remove_checkpoint`].
    pub checkpoint: Option<PathBuf>,
}

impl ParserTraining {
    /// Removes the checkpoint's files, once the model is safely stored.
    pub fn remove_checkpoint(&self) -> Result<()> {
        let files = self.checkpoint.clone().into_iter().chain(self.labelled_text());
        let remove = |path: PathBuf| {
            std::fs::remove_file(&path).map_err(|cause| Error::io(path.display(), cause))
        };
        files.filter(|path| path.exists()).try_for_each(remove)
    }

    /// The file beside the checkpoint that holds a teacher's labels.
    pub(crate) fn labelled_text(&self) -> Option<PathBuf> {
        self.checkpoint.as_ref().map(|path| path.with_added_extension("labelled"))
    }

    fn scorer_for(&self, init: Option<&WordParser>) -> ScorerKind {
        match init.map(|init| &init.scorer) {
            Some(AnyScorer::Linear(_)) => ScorerKind::Linear,
            Some(AnyScorer::Neural(_)) => ScorerKind::Neural,
            None => self.scorer.unwrap_or(ScorerKind::Neural),
        }
    }

    fn decoders_for(&self, init: Option<&WordParser>) -> Vec<Decoder> {
        match (&self.decoders[..], init) {
            ([], Some(init)) => init.record.decoders.clone(),
            ([], None) => vec![Decoder::Mst],
            (chosen, _) => chosen.to_vec(),
        }
    }

    /// Refuses settings that are out of range or contradict each other.
    pub(crate) fn check(&self, init: Option<&WordParser>) -> Result<()> {
        let scorer = self.scorer_for(init);
        let outside =
            |value: Option<usize>, most| value.is_some_and(|value| !(1..=most).contains(&value));
        let problem = if outside(self.epochs, 100_000) {
            "the epochs must be from 1 to the limit of 100000"
        } else if outside(self.layers, 48) || outside(self.shards, 64) {
            "the layers must be from 1 to 48, and the shards from 1 to 64"
        } else if outside(self.beam, MOST_HYPOTHESES) {
            "the beam must be from 1 to the limit of 1000"
        } else if self.scorer.is_some_and(|chosen| chosen != scorer) {
            "a model that is continued keeps its scorer; leave out --scorer or --init"
        } else if scorer == ScorerKind::Linear
            && (self.encoder.is_some() || self.layers.or(self.shards).is_some())
        {
            "--encoder, --layers and --shards are for the neural scorer, not the linear one"
        } else if self.beam.is_some()
            && self.decoders_for(init).into_iter().all(Decoder::is_graph_based)
        {
            "--beam needs a transition decoder, such as --decoder arc-eager"
        } else if scorer == ScorerKind::Neural && self.beam > Some(1) {
            "only --scorer linear is trained with a beam; a neural model takes --beam when it parses"
        } else if init.is_some() && (self.encoder.is_some() || self.layers.is_some()) {
            "a model that is continued keeps its encoder, so --init does not go with --encoder or --layers"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem.into()))
    }
}

/// Checked sentences to train on.
pub struct Corpus {
    pub train: Vec<Sentence>,
    pub dev: Vec<Sentence>,
    /// Sentences that a teacher labelled.
    pub silver: Vec<Sentence>,
}

impl Corpus {
    pub fn new(train: &[Sentence], dev: &[Sentence], join_roots: bool) -> Result<Self> {
        let (train, dev) = (gold::checked(train, join_roots)?, gold::checked(dev, join_roots)?);
        let Some(first) = train.first() else {
            return Err(Error::Invalid("there is no sentence to train on".into()));
        };
        if train.iter().flat_map(|sentence| &sentence.words).all(|word| word.head.is_none()) {
            return Err(first.error(
                None,
                "no word of the training data has a HEAD",
                "train a parser on annotated trees",
            ));
        }
        Ok(Self { train, dev, silver: Vec::new() })
    }
}

/// What a scorer's training is given.
pub struct Lesson<'a> {
    pub options: &'a ParserTraining,
    pub decoders: &'a [Decoder],
    pub beam: usize,
    pub inventory: &'a Inventory,
    pub gold: Vec<(&'a Sentence, Annotation)>,
    pub silver: Vec<(&'a Sentence, Annotation)>,
    pub dev: &'a [Sentence],
}

fn count_words(sentences: &[Sentence]) -> usize {
    sentences.iter().map(|sentence| sentence.words.len()).sum()
}

impl Inventory {
    fn extend(&mut self, sentences: &[Sentence], observer: Observer<'_>) -> Result<()> {
        if let Some(notice) = self.labels.extend(sentences)? {
            Event::Notice(notice).send(observer)?;
        }
        let words =
            sentences.iter().flat_map(|sentence| &sentence.words).filter(|word| word.lemma != "_");
        self.lemmatizer.extend(words.map(|word| {
            let (upos, morphology) = self.labels.find(word);
            let tags =
                Tags { upos: upos.unwrap_or(0), morphology: morphology.unwrap_or(usize::MAX) };
            (word.form.as_str(), tags, word.lemma.as_str())
        }));
        Ok(())
    }
}

impl WordParser {
    /// Trains a parser from nothing, or continues from `init`.
    pub fn train(
        corpus: Corpus,
        init: Option<&Self>,
        options: &ParserTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        let Corpus { mut train, mut dev, silver } = corpus;
        let (scorer, decoders) = (options.scorer_for(init), options.decoders_for(init));
        let searching = init
            .filter(|init| !init.record.decoders.iter().all(|decoder| decoder.is_graph_based()));
        let beam = match scorer {
            ScorerKind::Linear if !decoders.iter().all(|decoder| decoder.is_graph_based()) => {
                options.beam.or(searching.map(|init| init.record.beam)).unwrap_or(linear::BEAM)
            }
            _ => 1,
        };
        let mut inventory = init.map(|init| init.inventory.clone()).unwrap_or_default();
        inventory.extend(&train, observer)?;
        if dev.is_empty() && count_words(&train) >= FEWEST_TO_HOLD_OUT_FROM {
            let mut numbers = 1..;
            dev = train
                .extract_if(.., |_| {
                    numbers.next().is_some_and(|number| number % HELD_OUT_SHARE == 0)
                })
                .collect();
            Event::Notice(format!(
                "there is no dev set, so {} training sentences are held out as one",
                dev.len()
            ))
            .send(observer)?;
        }

        let lift = decoders.iter().any(|decoder| decoder.is_projective());
        let annotations =
            |sentences| gold::annotations(sentences, &inventory, lift, options.threads);
        let lesson = Lesson {
            options,
            decoders: &decoders,
            beam,
            inventory: &inventory,
            gold: train.iter().zip(annotations(&train)?).collect(),
            silver: silver.iter().zip(annotations(&silver)?).collect(),
            dev: &dev,
        };
        lesson.report(scorer, observer)?;
        let trained = lesson.teach(init, observer)?;

        let record = Record {
            decoders,
            beam,
            loss: options.loss,
            sentences: train.len(),
            words: count_words(&train),
            teacher_labelled_words: count_words(&silver),
            seed: options.seed,
            epoch: trained.epoch,
            held_out_scores: trained.scores,
            temperatures: init.map_or(Temperatures::default(), |init| init.record.temperatures),
        };
        let mut parser = Self { inventory, record, scorer: trained.model };
        if let Some(&decoder) =
            parser.record.decoders.iter().find(|decoder| decoder.is_graph_based())
        {
            if dev.is_empty() {
                let notice = "there is no dev set, so the last epoch is kept and confidences are not calibrated";
                Event::Notice(notice.into()).send(observer)?;
            } else {
                parser.record.temperatures =
                    parser.annotator().calibrate(&dev, decoder, options.threads)?;
            }
        }
        Ok(parser)
    }
}

impl Lesson<'_> {
    fn teach(
        self,
        init: Option<&WordParser>,
        observer: Observer<'_>,
    ) -> Result<Trained<AnyScorer>> {
        let (neural, linear) = match init.map(|init| (&init.scorer, init.record.loss)) {
            Some((AnyScorer::Neural(init), _)) => (Some(init), None),
            Some((AnyScorer::Linear(init), loss)) => (None, Some((init, loss))),
            None => (None, None),
        };
        if self.options.scorer_for(init) == ScorerKind::Linear {
            return Ok(linear::train(self, linear, observer)?.map(AnyScorer::Linear));
        }
        Event::Stage("parser").send(observer)?;
        Ok(neural::train(self, neural, observer)?.map(AnyScorer::Neural))
    }

    /// The graph-based decoder that arc scores are trained through, if there is one.
    pub fn graph_decoder(&self) -> Option<Decoder> {
        self.decoders.iter().copied().find(|decoder| decoder.is_graph_based())
    }

    /// Tells where training departs from the gold trees.
    fn report(&self, scorer: ScorerKind, observer: Observer<'_>) -> Result<()> {
        let lifted: usize = self.gold.iter().map(|(_, annotation)| annotation.lifted_arcs()).sum();
        if lifted > 0 {
            Event::Notice(format!(
                "lifted {lifted} crossing gold arcs, which a projective decoder cannot build"
            ))
            .send(observer)?;
        }
        let partial =
            self.gold.iter().filter(|(_, annotation)| annotation.heads.contains(&None)).count();
        let has_steps = self.decoders.iter().any(|decoder| !decoder.is_graph_based());
        // A neural parser's transitions at least gain from the encoder that its arcs train.
        let shared = scorer == ScorerKind::Neural && self.graph_decoder().is_some();
        if partial == self.gold.len() && has_steps && !shared {
            return Err(Error::Invalid("a transition decoder learns only from whole trees, and these are all partial; use --decoder mst".into()));
        }
        if partial > 0 && has_steps {
            Event::Notice(format!("{partial} partial trees train everything but the transitions"))
                .send(observer)?;
        }
        Ok(())
    }
}
