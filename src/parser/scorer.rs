//! What a parser asks of its scorer. The decoders and options are written once, against this.

use super::given_tags::GivenTags;
use super::labels::Tags;
use crate::Result;
use crate::corpus::Sentence;
use crate::infer::transition::{ACTIONS, State, System};

/// Gives the score of each action in a state of one of a batch's sentences.
pub type ActionScores<'a> = Box<dyn FnMut(usize, &State) -> [f32; ACTIONS] + 'a>;

/// A word of a batch: its sentence, from 0, and its id, from 1.
pub type WordId = (usize, usize);

pub trait Scorer: Sync {
    /// Reads the forms of a batch of sentences and the `given` tags, which are in the words' order.
    fn read<'a>(
        &'a self,
        sentences: &[&Sentence],
        given: &[GivenTags<'_>],
    ) -> Result<Box<dyn Batch + 'a>>;

    /// For each sentence, the scores of its UPOS tags in the [`crate::parts::Chain`] layout.
    fn upos_scores(&self, sentences: &[&Sentence]) -> Result<Vec<Vec<f32>>>;
}

/// Cuts [`Batch::upos_scores`] for all words into chains, whose starts, stops and bigrams score nothing.
pub fn chains(mut scores: &[f32], labels: usize, sentences: &[&Sentence]) -> Vec<Vec<f32>> {
    let chain = |sentence: &&Sentence| {
        let emissions;
        (emissions, scores) = scores.split_at(sentence.words.len() * labels);
        [emissions, &vec![0.0; (labels + 2) * labels]].concat()
    };
    sentences.iter().map(chain).collect()
}

/// All the words of a batch, in order.
pub fn word_ids(sentences: &[&Sentence]) -> Vec<WordId> {
    let ids = |(index, sentence): (usize, &&Sentence)| {
        (1..=sentence.words.len()).map(move |id| (index, id))
    };
    sentences.iter().enumerate().flat_map(ids).collect()
}

/// The scores of one batch. Each is computed only when it is asked for.
pub trait Batch {
    /// The best tags of the given words.
    fn tags(&mut self, words: &[WordId]) -> Result<Vec<Tags>>;

    /// A word's best tags among the parts of speech that suit, and how far their UPOS scores below
    /// the best. A scorer whose arcs are scored from its tags offers none.
    fn other_tags(
        &mut self,
        _word: WordId,
        _suits: &dyn Fn(usize) -> bool,
    ) -> Result<Option<(Tags, f32)>> {
        Ok(None)
    }

    /// For each given word in turn, a score for each UPOS; none if tags are not chosen one by one.
    fn upos_scores(&mut self, _words: &[WordId]) -> Vec<f32> {
        Vec::new()
    }

    /// For each given word in turn, a score for each of the lemmatizer's classes.
    fn script_scores(&mut self, words: &[WordId]) -> Vec<f32>;

    /// For each sentence in turn, its scores in the [`crate::parts::Arcs`] layout.
    fn arc_scores(&mut self) -> Vec<f32>;

    /// The scorer of a transition system that the parser was trained for.
    fn action_scores(&mut self, system: System) -> Result<ActionScores<'_>>;

    /// For each given dependent and head in turn, a score for each relation.
    fn relation_scores(&mut self, arcs: &[(WordId, usize)]) -> Vec<f32>;
}
