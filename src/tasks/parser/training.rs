//! Training a parser: the steps that every scorer shares.

use super::gold::{self, Annotation};
use super::labels::Tags;
use super::{
    AnyScorer, Decoder, Inventory, ParserTraining, Record, Temperatures, WordParser, linear, neural,
};
use crate::corpus::Sentence;
use crate::learn::{Event, Observer, Trained};
use crate::tasks::ScorerKind;
use crate::{Error, Result};

/// Without a dev set, one sentence in this many is held out from a treebank that can spare them.
const HELD_OUT_SHARE: usize = 25;
/// In words. A smaller treebank would miss them, and so few would choose an epoch by chance.
const FEWEST_TO_HOLD_OUT_FROM: usize = 50_000;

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
