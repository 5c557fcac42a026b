//! The dependency parser, with the tagger and the lemmatizer that share its scorer.

mod annotate;
mod assess;
mod calibration;
mod closed_classes;
mod constraints;
mod decoder;
mod dictionary;
mod distill;
mod given_tags;
mod gold;
mod held_out;
mod inventory;
mod labelling;
mod labels;
mod lemma_list;
mod lemmas;
mod linear;
mod neural;
mod options;
mod respelling;
mod rivals;
mod scorer;
mod script;
mod search;
mod self_training;
mod steps;
mod storage;
mod tagger;
mod tally;
mod trace;
mod training;
mod training_options;
mod training_set;
mod validity;

use std::fmt;
use std::sync::Arc;

use annotate::{Alternatives, Annotator};
pub use assess::WordProbabilities;
pub(crate) use assess::bare;
pub(crate) use constraints::known_heads;
pub use decoder::Decoder;
use inventory::Inventory;
pub use lemma_list::LemmaList;
use linear::LinearScorer;
use neural::NeuralScorer;
pub use options::ParseOptions;
use options::Request;
use scorer::Scorer;
use serde::{Deserialize, Serialize};

pub use training::ParserData;
pub use training_options::ParserTraining;

use crate::corpus::{MAX_WORDS, Sentence, Tokenize, from_text};
use crate::learn::Loss;
use crate::store::Credits;
use crate::tokenizer::Tokenizer;
use crate::{Error, Result};

/// What scores are divided by before they become probabilities.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Temperatures {
    arcs: f32,
    /// That of arcs under `eisner`, if it has its own: with fewer trees, the same scores are surer.
    #[serde(default)]
    projective_arcs: Option<f32>,
    relations: f32,
}

impl Temperatures {
    fn of_arcs(self, decoder: Decoder) -> f32 {
        self.projective_arcs.filter(|_| decoder.is_projective()).unwrap_or(self.arcs)
    }
}

impl Default for Temperatures {
    fn default() -> Self {
        Self { arcs: 1.0, projective_arcs: None, relations: 1.0 }
    }
}

/// How a parser was trained.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ParserMetadata {
    /// The decoders that it was trained for.
    pub decoders: Vec<Decoder>,
    /// Its own decoder, if the dev set chose another than the first of those.
    #[serde(default)]
    pub chosen_decoder: Option<Decoder>,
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

/// A dependency parser, which also tags and lemmatizes. Threads may share one.
pub struct Parser {
    tokenizer: Option<Arc<Tokenizer>>,
    /// The terms of the published model that it is, or that it was derived from.
    credits: Option<Credits>,
    inventory: Inventory,
    metadata: ParserMetadata,
    scorer: AnyScorer,
}

fn check_length(sentence: &Sentence) -> Result<()> {
    match sentence.words.len() {
        words if words > MAX_WORDS => Err(sentence.error(
            None,
            format!("the sentence has {words} words, and the limit is {MAX_WORDS}"),
            "split it",
        )),
        _ => Ok(()),
    }
}

impl Parser {
    fn annotator(&self) -> Annotator<'_> {
        let scorer: &dyn Scorer = match &self.scorer {
            AnyScorer::Neural(scorer) => scorer,
            AnyScorer::Linear(scorer) => scorer,
        };
        Annotator { scorer, inventory: &self.inventory, temperatures: self.metadata.temperatures }
    }

    fn neural_scorer(&self) -> Option<&NeuralScorer> {
        match &self.scorer {
            AnyScorer::Neural(scorer) => Some(scorer),
            AnyScorer::Linear(_) => None,
        }
    }

    /// The decoders that it can use, its own first. Arc scores serve all three graph-based ones.
    pub fn decoders(&self) -> Vec<Decoder> {
        let trained = &self.metadata.decoders;
        let has_arcs = trained.iter().any(|decoder| decoder.is_graph_based());
        let usable =
            |decoder: &Decoder| trained.contains(decoder) || (has_arcs && decoder.is_graph_based());
        let mut decoders: Vec<Decoder> = Decoder::ALL.into_iter().filter(usable).collect();
        decoders
            .sort_by_key(|&decoder| decoder != self.metadata.chosen_decoder.unwrap_or(trained[0]));
        decoders
    }

    /// What `options` ask for, if this parser has that decoder and it can honour them.
    fn request<'a>(&self, options: &'a ParseOptions, k_best: Option<usize>) -> Result<Request<'a>> {
        // Kept arcs may cross, which the decoder that was chosen for a whole parse need not allow.
        let usable = self.decoders();
        let own = if options.keep_arcs { self.metadata.decoders[0] } else { usable[0] };
        let decoder = options.decoder.unwrap_or(own);
        if !usable.contains(&decoder) {
            let usable = usable.into_iter().map(Decoder::name).collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!(
                "this model was not trained for {decoder}; it has {usable}"
            )));
        }
        // Several sequences can build one tree, so a beam needs to be wider than its list.
        let beam = options.beam.unwrap_or(
            self.metadata.beam.max(k_best.filter(|&k| k > 1).map_or(1, |k| k.saturating_mul(4))),
        );
        let request = Request { decoder, beam, k_best, rivals: false, options };
        request.check().map(|()| request)
    }

    /// Gives each sentence its best parse.
    fn analyse(
        &self,
        sentences: &mut [Sentence],
        options: &ParseOptions,
        k_best: Option<usize>,
    ) -> Result<Vec<Alternatives>> {
        self.annotator().parse(sentences, self.request(options, k_best)?)
    }

    /// Splits raw text into sentences and parses them, with the default options.
    ///
    /// ```
    /// # #[cfg(feature = "english")] {
    /// let parser = arcwise::Parser::english()?;
    /// for sentence in parser.parse("I can't go. She can.")? {
    ///     for word in &sentence.words {
    ///         let head = sentence.head_of(word).map_or("the root", |head| &head.form);
    ///         println!("{} is the {} of {head}", word.form, word.deprel);
    ///     }
    /// }
    /// # }
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn parse(&self, text: &str) -> Result<Vec<Sentence>> {
        let mut sentences = self.tokenize(text)?;
        self.annotate(&mut sentences, &ParseOptions::default())?;
        Ok(sentences)
    }

    /// Splits raw text into sentences of words with their offsets, ready for [`Parser::annotate`].
    pub fn tokenize(&self, text: &str) -> Result<Vec<Sentence>> {
        from_text(text, self.tokenizer())
    }

    /// Its tokenizer, for [`ReadOptions`](crate::corpus::ReadOptions). It has none if its treebank
    /// had no text.
    pub fn tokenizer(&self) -> Option<Arc<dyn Tokenize>> {
        Some(self.tokenizer.clone()?)
    }

    /// Makes its tokenizer know a user's own abbreviations and strings to keep whole, as
    /// [`Tokenize::with_words`] describes. They are not saved in its model file.
    ///
    /// ```
    /// # #[cfg(feature = "english")] {
    /// let mut parser = arcwise::Parser::english()?;
    /// parser.add_words(&["Obj."], &["New York"])?;
    /// let sentences = parser.tokenize("See Obj. Seven in New York.")?;
    /// assert_eq!(sentences[0].words[4].form, "New York");
    /// # }
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn add_words(&mut self, abbreviations: &[&str], keep_whole: &[&str]) -> Result<()> {
        let tokenizer = (self.tokenizer.as_mut())
            .ok_or_else(|| Error::Invalid("the model has no tokenizer to add words to".into()))?;
        *tokenizer = Arc::new(tokenizer.knowing(abbreviations, keep_whole));
        Ok(())
    }

    /// Writes heads and relations into sentences, and fills the lemmas and tags of words that have
    /// no UPOS. If a sentence is refused, none is changed.
    pub fn annotate(&self, sentences: &mut [Sentence], options: &ParseOptions) -> Result<()> {
        if !options.keep_arcs {
            return self.analyse(sentences, options, None).map(drop);
        }
        // Only the search finds out that no tree holds the kept arcs.
        let mut copies = sentences.to_vec();
        self.analyse(&mut copies, options, None)?;
        sentences.swap_with_slice(&mut copies);
        Ok(())
    }

    /// For each sentence, copies with its `k` best unlabelled trees, best first, or with as many as
    /// there are. Each has its best relations, and the comments `rank` and `log_prob`.
    pub fn k_best(
        &self,
        sentences: &[Sentence],
        k: usize,
        options: &ParseOptions,
    ) -> Result<Vec<Vec<Sentence>>> {
        let mut best = sentences.to_vec();
        let found = self.analyse(&mut best, options, Some(k))?;
        let list = |(best, found): (_, Alternatives)| {
            std::iter::once(best).chain(found.next_best).collect()
        };
        Ok(best.into_iter().zip(found).map(list).collect())
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Parser").field(&self.describe_scorer().0).finish()
    }
}
