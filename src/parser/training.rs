//! Training a parser, stage by stage.

use std::sync::Arc;

use super::distill::Silver;
use super::inventory::WordSources;
use super::training_set::TrainingSet;
use super::{
    AnyScorer, Decoder, Parser, ParserMetadata, ParserTraining, Temperatures, distill, gold,
    linear, neural,
};
use crate::Needs::{With, Without};
use crate::OptionName::{KeepScorer, MostLabelled, Teacher, Unlabelled};
use crate::corpus::{Sentence, Tokenize, Word};
use crate::learn::{Event, Observer, ScorerKind};
use crate::tokenizer::{Tokenizer, TokenizerData, WordCounts};
use crate::{Error, Result};

/// Without a dev set, one sentence in this many is held out from a treebank that can spare them.
const HELD_OUT_SHARE: usize = 25;
/// In words. A smaller treebank would miss them, and so few would choose an epoch by chance.
const FEWEST_TO_HOLD_OUT_FROM: usize = 50_000;

/// The LAS that `mst` must gain on the dev set. In a tie its crossing arcs are right about as often
/// as they are wrong, and on other kinds of text they are mostly wrong.
const EISNER_MARGIN: f64 = 0.05;

/// What a parser learns from.
#[derive(Debug, Clone, Copy, Default)]
pub struct ParserData<'a> {
    /// Annotated sentences. A `_` as UPOS, HEAD or LEMMA means unknown.
    pub train: &'a [Sentence],
    /// Annotated sentences that choose the best epoch and calibrate confidences. Without any, a
    /// large treebank has some held out.
    pub dev: &'a [Sentence],
    /// A parser to continue from. Its tokenizer is adapted too.
    pub init: Option<&'a Parser>,
    /// A neural parser, of any language, whose layers the new one starts from. Its words and labels
    /// are not taken.
    pub layers_from: Option<&'a Parser>,
    /// A parser whose analyses of `unlabelled` are learned too.
    pub teacher: Option<&'a Parser>,
    /// Sentences in which abbreviations and words are counted, and which the teacher labels.
    pub unlabelled: &'a [Sentence],
    /// Raw texts that are used likewise. The new parser's tokenizer splits them, or else the
    /// teacher's.
    pub unlabelled_text: &'a [String],
    /// More forms with their LEMMA and UPOS, such as those of a [`LemmaList`](super::LemmaList).
    pub lemmas: &'a [Word],
}

/// Checked sentences to train on.
struct Corpus<'a> {
    pub train: Vec<Sentence>,
    pub dev: Vec<Sentence>,
    pub silver: Option<Silver<'a>>,
}

impl Corpus<'_> {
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
        Ok(Self { train, dev, silver: None })
    }
}

pub(super) fn count_words(sentences: &[Sentence]) -> usize {
    sentences.iter().map(|sentence| sentence.words.len()).sum()
}

impl Parser {
    /// Trains a parser. The data is checked before the first epoch, and the best epoch is kept.
    pub fn train(
        data: ParserData<'_>,
        options: &ParserTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        options.validate(data.init)?;
        data.layers_from
            .iter()
            .try_for_each(|lender| options.validate_lender(lender, data.init))?;
        let mut corpus = Corpus::new(data.train, data.dev, options.join_roots)?;
        let has_text = !(data.unlabelled.is_empty() && data.unlabelled_text.is_empty());
        Teacher.refuse_if(data.teacher.is_some() && !has_text, With(Unlabelled.into()))?;
        MostLabelled.refuse_if(
            options.most_labelled.is_some() && data.teacher.is_none(),
            With(Teacher.into()),
        )?;
        KeepScorer
            .refuse_if(options.keep_scorer && data.teacher.is_some(), Without(Teacher.into()))?;
        let counts = WordCounts::of(data.train.iter().chain(data.unlabelled), data.unlabelled_text);
        let sources = WordSources { lemmas: data.lemmas, counts: &counts };
        let tokenizer = tokenizer(&data, &counts, options, observer)?;
        if let Some(init) = data.init.filter(|_| options.keep_scorer) {
            return Ok(Self { tokenizer, ..init.relearned(&corpus, sources, options, observer)? });
        }
        if let Some(teacher) = data.teacher {
            let own = tokenizer.clone().map(|own| own as Arc<dyn Tokenize>);
            let splitter = own.or_else(|| teacher.tokenizer());
            let unlabelled = distill::sample(
                data.unlabelled,
                data.unlabelled_text,
                splitter,
                options.most_labelled,
            )?;
            Teacher.refuse_if(unlabelled.is_empty(), With(Unlabelled.into()))?;
            corpus.silver = Some(distill::label(teacher, unlabelled, options, observer)?);
        }
        let mut earlier = [data.init, data.teacher, data.layers_from].into_iter().flatten();
        let credits = earlier.find_map(|model| model.credits.clone());
        let parser = Self::train_on_words(corpus, data, sources, options, observer)?;
        Ok(Self { tokenizer, credits, ..parser })
    }

    /// One with the same scorer, and all else but the tokenizer learned anew.
    fn relearned(
        &self,
        corpus: &Corpus<'_>,
        sources: WordSources<'_>,
        options: &ParserTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        let inventory = self.inventory.relearned(&corpus.train, sources);
        let mut parser = Self { inventory, ..Self::from_bytes(&self.to_bytes()?)? };
        let (inventory, metadata) = (&parser.inventory, &parser.metadata);
        if let AnyScorer::Neural(scorer) = parser.scorer {
            let lift = metadata.decoders.iter().any(|decoder| decoder.is_projective());
            let annotations = gold::annotations(&corpus.train, inventory, lift, options.threads)?;
            let set = TrainingSet {
                options: &ParserTraining { loss: metadata.loss, ..options.clone() },
                decoders: &metadata.decoders,
                beam: metadata.beam,
                inventory,
                gold: corpus.train.iter().zip(annotations).collect(),
                silver: Vec::new(),
                teacher: None,
                dev: &[],
            };
            parser.scorer =
                AnyScorer::Neural(neural::learn_given_tags(scorer, None, set, observer)?);
        }
        if !corpus.dev.is_empty() {
            parser.tune(&corpus.dev, options)?;
        }
        Ok(parser)
    }

    /// Chooses its own decoder on `dev`, unless the user did, and calibrates its confidences.
    fn tune(&mut self, dev: &[Sentence], options: &ParserTraining) -> Result<()> {
        if options.decoders.is_empty() && self.metadata.decoders[0] == Decoder::Mst {
            let scores = |decoder| self.annotator().evaluate(dev, decoder, 1, options.threads);
            let (mst, eisner) = (scores(Decoder::Mst)?, scores(Decoder::Eisner)?);
            let is_better = eisner[0].1 + EISNER_MARGIN >= mst[0].1;
            self.metadata.chosen_decoder = is_better.then_some(Decoder::Eisner);
            let scores = if is_better { eisner } else { mst };
            self.metadata.held_out_scores =
                scores.into_iter().map(|(name, score)| (name.into(), score)).collect();
        }
        if let Some(&decoder) =
            self.metadata.decoders.iter().find(|decoder| decoder.is_graph_based())
        {
            self.metadata.temperatures =
                self.annotator().calibrate(dev, decoder, options.threads)?;
        }
        Ok(())
    }

    /// Trains all but the tokenizer, from nothing or from `init`.
    fn train_on_words(
        corpus: Corpus<'_>,
        ParserData { init, layers_from, teacher, .. }: ParserData<'_>,
        sources: WordSources<'_>,
        options: &ParserTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        let Corpus { mut train, mut dev, silver } = corpus;
        let (scorer, decoders) = (options.scorer_for(init), options.decoders_for(init));
        let searching = init
            .filter(|init| !init.metadata.decoders.iter().all(|decoder| decoder.is_graph_based()));
        let beam = match scorer {
            ScorerKind::Linear if !decoders.iter().all(|decoder| decoder.is_graph_based()) => {
                options.beam.or(searching.map(|init| init.metadata.beam)).unwrap_or(linear::BEAM)
            }
            _ => 1,
        };
        init.iter().try_for_each(|init| init.fill_empty_columns(&mut train, options.threads))?;
        let mut inventory = init.map(|init| init.inventory.clone()).unwrap_or_default();
        inventory.extend(&train, sources, observer)?;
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
        let annotations = gold::annotations(&train, &inventory, lift, options.threads)?;
        let labelled =
            silver.as_ref().map(|silver| silver.annotated(&inventory, lift, options.threads));
        let set = TrainingSet {
            options,
            decoders: &decoders,
            beam,
            inventory: &inventory,
            gold: train.iter().zip(annotations).collect(),
            silver: labelled.transpose()?.unwrap_or_default(),
            teacher,
            dev: &dev,
        };
        set.report(scorer, observer)?;
        let trained = set.fit(init, layers_from, observer)?;

        let metadata = ParserMetadata {
            decoders,
            chosen_decoder: init
                .filter(|_| options.decoders.is_empty())
                .and_then(|init| init.metadata.chosen_decoder),
            beam,
            loss: options.loss,
            sentences: train.len(),
            words: count_words(&train),
            teacher_labelled_words: silver.map_or(0, |silver| count_words(&silver.sentences)),
            seed: options.seed,
            epoch: trained.epoch,
            held_out_scores: trained.scores,
            temperatures: init.map_or(Temperatures::default(), |init| init.metadata.temperatures),
        };
        let mut parser =
            Self { tokenizer: None, credits: None, inventory, metadata, scorer: trained.model };
        if !dev.is_empty() {
            parser.tune(&dev, options)?;
        } else if parser.metadata.decoders.iter().any(|decoder| decoder.is_graph_based()) {
            let notice =
                "there is no dev set, so the last epoch is kept and confidences are not calibrated";
            Event::Notice(notice.into()).send(observer)?;
        }
        Ok(parser)
    }
}

fn tokenizer(
    data: &ParserData<'_>,
    counts: &WordCounts,
    options: &ParserTraining,
    observer: Observer<'_>,
) -> Result<Option<Arc<Tokenizer>>> {
    let kept = data.init.and_then(|init| init.tokenizer.clone());
    let init = kept.as_deref().filter(|_| !options.keep_scorer);
    let data =
        TokenizerData { train: data.train, dev: data.dev, counts, listed: data.lemmas, init };
    let learned = Tokenizer::train(data, options.seed, options.threads, observer)?;
    let tokenizer = learned.map(Arc::new).or(kept);
    if tokenizer.is_none() {
        let notice =
            "the treebank has neither `# text` nor SpaceAfter, so the model gets no tokenizer";
        Event::Notice(notice.into()).send(observer)?;
    }
    Ok(tokenizer)
}
