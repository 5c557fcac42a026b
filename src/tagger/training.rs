//! Training a tagger: checking the data, and choosing the estimator.

use super::sentences::{read_gold, require_labels};
use super::{
    BaumWelch, Estimator, Features, Hmm, LabelSet, Labeller, Learned, Predictor, Sequence,
    TagOptions, Tagger, TaggerKind, TaggerMetadata, TaggerNetwork, TaggerScorer, TaggerTraining,
    transitions,
};
use crate::corpus::{Sentence, require_text};
use crate::learn::{Event, Observer, Trained};
use crate::linear::{LinearChain, SparseWeights};
use crate::neural::Prototype;
use crate::{DataError, Error, OptionName, Result};

const BAUM_WELCH_STEPS: usize = 50;
/// Beyond this many labels, a CRF's labels² steps a word are worth a warning.
const MANY_LABELS: usize = 200;

impl Tagger {
    /// Trains on sentences of CoNLL-U or column files, and keeps the epoch that is best on `dev`,
    /// or the last if that is empty. A tag of `_` is unknown.
    pub fn train(
        train: &[Sentence],
        dev: &[Sentence],
        options: &TaggerTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        let place = options.place();
        require_labels(if options.states.is_none() { train } else { &[] }, &place)?;
        require_labels(dev, &place)?;
        let reads_columns = options.reads_columns();
        let columns = train.first().filter(|_| reads_columns).map_or(0, Sentence::further_columns);
        let read = |sentence| {
            let found = Sentence::further_columns(sentence);
            if reads_columns && found != columns {
                let message = format!(
                    "{found} columns stand between word and label here, and {columns} in the first sentence"
                );
                return Err(sentence
                    .error(Some(1), message, "give all files the same columns, or leave them out")
                    .suggest([OptionName::WordsOnly]));
            }
            read_gold(sentence, columns, &place, options.segmenter)
        };
        if columns == 0 {
            require_text(train).and(require_text(dev))?;
        }
        let [train, dev] =
            [train, dev].map(|sentences| sentences.iter().map(read).collect::<Result<Vec<_>>>());
        Self::train_sequences(&train?, &dev?, options, observer)
    }

    /// The same for sequences, which may have features of their own.
    pub fn train_sequences(
        train: &[Sequence<'_>],
        dev: &[Sequence<'_>],
        options: &TaggerTraining,
        observer: Observer<'_>,
    ) -> Result<Self> {
        options.validate()?;
        let unlabelled =
            options.unlabelled.iter().map(|sentence| super::sentences::read(sentence, 0));
        let unlabelled = unlabelled.collect::<Result<Vec<_>>>()?;
        let text = train.iter().chain(unlabelled.iter().filter(|_| options.states.is_some()));
        if text.clone().all(|sequence| sequence.words.is_empty()) {
            return Err(Error::Invalid("there is no sentence to train on".into()));
        }
        let (labels, gold) = match options.states {
            Some(states) => (LabelSet::states(states)?, Vec::new()),
            None => LabelSet::of(train, options.segmenter)?,
        };
        let reads_columns = options.reads_columns();
        let columns =
            train.first().filter(|_| reads_columns).map_or(0, |first| first.columns.len());
        train.iter().chain(dev).try_for_each(|sequence| sequence.check(columns, labels.count()))?;
        dev.iter()
            .filter(|_| options.segmenter)
            .try_for_each(|sequence| sequence.span_tags().map(drop))?;

        let repeats =
            |column: &usize| train.iter().all(|each| each.columns[*column] == each.labels);
        if let Some(column) = (0..columns).find(repeats).filter(|_| !train.is_empty()) {
            let message = format!(
                "further column {} repeats the label, so a model would only copy it",
                column + 1
            );
            return Err(DataError {
                message,
                help: "remove it, or leave such columns out".into(),
                options: vec![OptionName::WordsOnly.into()],
                ..DataError::default()
            }
            .into());
        }
        options.lexicons.iter().try_for_each(|lexicon| lexicon.require_a_match(train))?;

        let data = TrainingSequences { train, gold: &gold, dev, labels: &labels, options };
        data.report(observer)?;
        let (scorer, transitions, features, epoch, held_out_scores) = if options.kind
            == TaggerKind::Hmm
        {
            let Trained { model, epoch, scores } = data.count(&unlabelled, observer)?;
            let (transitions, features) = (transitions(&model, &labels)?, model.strongest(&labels));
            (TaggerScorer::Counted(model), transitions, features, epoch, scores)
        } else {
            let Trained { model, epoch, scores } = data.learn(columns, observer)?;
            let features = model.strongest(train, &labels, options.threads);
            let transitions = transitions(&model, &labels)?;
            (TaggerScorer::Learned(Box::new(model)), transitions, features, epoch, scores)
        };
        let last_columns = train.iter().filter_map(|sequence| sequence.columns[..columns].last());
        let metadata = TaggerMetadata {
            kind: options.kind,
            induced: options.states.is_some(),
            column: options.place(),
            labels_in_columns: last_columns.flatten().any(|cell| labels.number(cell).is_some()),
            transitions,
            labels,
            neural: options.is_neural(),
            loss: (options.kind != TaggerKind::Hmm).then_some(options.loss),
            sentences: train.len() + unlabelled.len(),
            words: train.iter().chain(&unlabelled).map(|sequence| sequence.words.len()).sum(),
            seed: options.seed,
            epoch,
            held_out_scores,
            features,
        };
        Ok(Self { metadata, scorer })
    }
}

/// Checked data, and what to do with it.
struct TrainingSequences<'a> {
    train: &'a [Sequence<'a>],
    gold: &'a [Vec<Option<usize>>],
    dev: &'a [Sequence<'a>],
    labels: &'a LabelSet,
    options: &'a TaggerTraining,
}

impl TrainingSequences<'_> {
    fn report(&self, observer: Observer<'_>) -> Result<()> {
        let labels = self.labels.count();
        if labels > MANY_LABELS && self.options.kind == TaggerKind::Crf {
            let notice = format!(
                "a CRF with {labels} labels is slow to train; an autoregressive model is much faster"
            );
            Event::Notice(notice).send(observer)?;
        }
        let unknown = self.gold.iter().flatten().filter(|label| label.is_none()).count();
        if unknown > 0 {
            Event::Notice(format!("{unknown} words have no label, and serve only as context"))
                .send(observer)?;
        }
        Ok(())
    }

    /// A model's score on `gold`, if that has any label.
    fn evaluate(
        &self,
        labeller: &dyn Labeller,
        gold: &[Sequence<'_>],
    ) -> Result<Vec<(&'static str, f64)>> {
        if gold.iter().flat_map(|sequence| &sequence.labels).all(|label| label.is_empty()) {
            return Ok(Vec::new());
        }
        let TaggerTraining { kind, threads, segmenter, states, .. } = *self.options;
        let predictor = Predictor { labeller, labels: self.labels, kind };
        let scores = predictor.evaluate(
            gold,
            &TagOptions { threads, ..TagOptions::default() },
            states.is_some(),
        )?;
        let name = match (segmenter, states) {
            (true, _) => "F1",
            (_, Some(_)) => "many-to-one",
            (_, None) => "accuracy",
        };
        Ok(vec![(name, scores.overall().f1())])
    }

    fn learn(&self, columns: usize, observer: Observer<'_>) -> Result<Trained<Learned>> {
        let TaggerTraining { kind, loss, epochs, seed, threads, layers, .. } = *self.options;
        let forms = || self.train.iter().flat_map(|sequence| sequence.words.iter().copied());
        let prototype = Prototype::new(self.options.encoder.as_deref(), layers, 2);
        let labels = self.labels.count();
        let network = self
            .options
            .is_neural()
            .then(|| TaggerNetwork::new(prototype, forms(), labels, seed, observer));
        let network = network.transpose()?;
        let mut features =
            Features::new(network.is_none() && forms().any(|form| !form.is_empty()), columns)?;
        self.options.lexicons.iter().for_each(|lexicon| features.add_lexicon(lexicon));
        let weights = SparseWeights::exact(labels);
        let start = Learned {
            memos: Default::default(),
            kind,
            features,
            linear: LinearChain { weights, legal: self.labels.legal() },
            network,
        };
        Event::Stage(if self.options.segmenter { "segmenter" } else { "tagger" }).send(observer)?;
        let evaluate = &|model: &Learned| self.evaluate(model, self.dev);
        let (labels, checkpoint) = (self.labels, self.options.checkpoint.as_deref());
        Estimator { loss, epochs, seed, threads, labels, checkpoint, dev: self.dev, evaluate }
            .run(start, self.train, self.gold, observer)
    }

    fn count(&self, unlabelled: &[Sequence<'_>], observer: Observer<'_>) -> Result<Trained<Hmm>> {
        let TaggerTraining { states, epochs, seed, threads, .. } = *self.options;
        let text = self.train.iter().filter(|_| states.is_some()).chain(unlabelled);
        let text: Vec<_> =
            text.map(|sequence| &sequence.words[..]).filter(|words| !words.is_empty()).collect();
        let mut report = |model, gold, what: &str| {
            let scores = self.evaluate(&model, gold)?;
            for (name, score) in &scores {
                Event::Notice(format!("{name} {score:.2} {what}")).send(observer)?;
            }
            let scores = scores.into_iter().map(|(name, score)| (name.into(), score)).collect();
            Ok::<_, Error>(Trained { model, epoch: 0, scores })
        };
        let start = match states {
            Some(states) => report(Hmm::random(&text, states, seed), &[][..], "")?,
            None => {
                let labelled = self
                    .train
                    .iter()
                    .zip(self.gold)
                    .map(|(sequence, gold)| (&sequence.words[..], &gold[..]));
                let hmm = Hmm::count(labelled, self.labels.count(), self.labels.legal().as_ref());
                report(hmm, self.dev, "on dev, from counts")?
            }
        };
        if text.is_empty() {
            return Ok(start);
        }
        let learner =
            BaumWelch { hmm: start.model.clone(), evaluate: &|hmm| self.evaluate(hmm, self.dev) };
        let trained = learner.run(&text, epochs.unwrap_or(BAUM_WELCH_STEPS), threads, observer)?;
        if start
            .scores
            .first()
            .zip(trained.scores.first())
            .is_some_and(|(before, after)| before.1 > after.1)
        {
            Event::Notice("no step of Baum-Welch did better on dev, so the counts are kept".into())
                .send(observer)?;
            return Ok(start);
        }
        for (name, score) in
            self.evaluate(&trained.model, if states.is_some() { self.train } else { &[] })?
        {
            Event::Notice(format!("{name} {score:.2} on the labels of the training data"))
                .send(observer)?;
        }
        Ok(trained)
    }
}
