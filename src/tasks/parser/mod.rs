//! The dependency parser, with the tagger and the lemmatizer that share its scorer.

mod annotate;
mod calibration;
mod constraints;
mod decoder;
mod gold;
mod held_out;
mod labels;
mod lemmas;
mod linear;
mod neural;
mod options;
mod scorer;
mod script;
mod search;
mod steps;
mod tags;
mod tally;
mod trace;
mod training;
mod training_options;

use annotate::Annotator;
pub use decoder::Decoder;
use labels::Labels;
use lemmas::Lemmatizer;
use linear::LinearScorer;
use neural::NeuralScorer;
pub use options::ParseOptions;
use options::Request;
use scorer::Scorer;
use serde::{Deserialize, Serialize};
pub use tags::ParserTags;
pub use training::Corpus;
pub use training_options::ParserTraining;

use crate::archive::{Archive, damaged};
use crate::corpus::{MAX_WORDS, Sentence};
use crate::learn::Loss;
use crate::{Error, Result};

/// Everything that a parser can write into a word.
#[derive(Debug, Clone, Default)]
pub struct Inventory {
    pub labels: Labels,
    pub lemmatizer: Lemmatizer,
}

/// What scores are divided by before they become probabilities.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Temperatures {
    arcs: f32,
    relations: f32,
}

impl Default for Temperatures {
    fn default() -> Self {
        Self { arcs: 1.0, relations: 1.0 }
    }
}

/// How a parser was trained.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    /// The decoders that it was trained for, its own first.
    pub decoders: Vec<Decoder>,
    /// The beam that its transitions were trained with.
    pub beam: usize,
    pub loss: Loss,
    pub sentences: usize,
    pub words: usize,
    pub teacher_labelled_words: usize,
    pub seed: u64,
    pub epoch: usize,
    pub held_out_scores: Vec<(String, f64)>,
    pub temperatures: Temperatures,
}

enum AnyScorer {
    Neural(NeuralScorer),
    Linear(LinearScorer),
}

/// A parser of sentences that are already split into words.
pub struct WordParser {
    pub inventory: Inventory,
    pub record: Record,
    scorer: AnyScorer,
}

fn check_length(sentence: &Sentence) -> Result<()> {
    match sentence.words.len() {
        words if words > MAX_WORDS => Err(sentence.error(
            None,
            format!("the sentence has {words} words, and the limit is {MAX_WORDS}"),
            "split it, or pass --keep-going to leave it unparsed",
        )),
        _ => Ok(()),
    }
}

impl WordParser {
    fn annotator(&self) -> Annotator<'_> {
        let scorer: &dyn Scorer = match &self.scorer {
            AnyScorer::Neural(scorer) => scorer,
            AnyScorer::Linear(scorer) => scorer,
        };
        Annotator { scorer, inventory: &self.inventory, temperatures: self.record.temperatures }
    }

    /// The decoders that it can use, its own first. Arc scores serve all three graph-based ones.
    pub fn decoders(&self) -> Vec<Decoder> {
        let trained = &self.record.decoders;
        let has_arcs = trained.iter().any(|decoder| decoder.is_graph_based());
        let usable =
            |decoder: &Decoder| trained.contains(decoder) || (has_arcs && decoder.is_graph_based());
        let mut decoders: Vec<Decoder> = Decoder::ALL.into_iter().filter(usable).collect();
        decoders.sort_by_key(|&decoder| decoder != trained[0]);
        decoders
    }

    /// What `options` ask for, if this parser has that decoder and it can honour them.
    pub fn request<'a>(
        &self,
        options: &'a ParseOptions,
        k_best: Option<usize>,
    ) -> Result<Request<'a>> {
        let (decoder, usable) =
            (options.decoder.unwrap_or(self.record.decoders[0]), self.decoders());
        if !usable.contains(&decoder) {
            let usable = usable.into_iter().map(Decoder::name).collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!(
                "this model was not trained for {decoder}; it has {usable}"
            )));
        }
        // Several sequences can build one tree, so a beam needs to be wider than its list.
        let beam = options.beam.unwrap_or(
            self.record.beam.max(k_best.filter(|&k| k > 1).map_or(1, |k| k.saturating_mul(4))),
        );
        let request = Request { decoder, beam, k_best, options };
        request.check().map(|()| request)
    }

    /// Gives each sentence its best parse, and returns for each the copies with its next best.
    pub fn parse(
        &self,
        sentences: &mut [Sentence],
        options: &ParseOptions,
        k_best: Option<usize>,
    ) -> Result<Vec<Vec<Sentence>>> {
        self.annotator().parse(sentences, self.request(options, k_best)?)
    }

    /// The scorer in a few words, and its number of weights.
    pub fn describe_scorer(&self) -> (String, usize) {
        match &self.scorer {
            AnyScorer::Neural(scorer) => scorer.describe(),
            AnyScorer::Linear(scorer) => scorer.describe(),
        }
    }

    pub fn save(&self, archive: &mut Archive) -> Result<()> {
        archive.put_json("parser", &self.record)?;
        archive.put_json("labels", &self.inventory.labels)?;
        self.inventory.lemmatizer.save(archive)?;
        match &self.scorer {
            AnyScorer::Neural(scorer) => scorer.save(archive),
            AnyScorer::Linear(scorer) => {
                scorer.save(archive);
                Ok(())
            }
        }
    }

    pub fn load(archive: &Archive) -> Result<Self> {
        let record: Record = archive.json("parser")?;
        if record.decoders.is_empty() || record.beam == 0 {
            return Err(damaged("it has no decoder"));
        }
        let inventory =
            Inventory { labels: archive.json("labels")?, lemmatizer: Lemmatizer::load(archive)? };
        inventory.labels.check()?;
        let scorer = match LinearScorer::is_in(archive) {
            true => AnyScorer::Linear(LinearScorer::load(archive, &inventory, &record.decoders)?),
            false => AnyScorer::Neural(NeuralScorer::load(archive, &inventory, &record.decoders)?),
        };
        Ok(Self { inventory, record, scorer })
    }
}
