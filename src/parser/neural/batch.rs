//! The neural parser's scores for a batch of sentences.

use super::{NeuralScorer, ParserNetwork, slots};
use crate::corpus::Sentence;
use crate::infer::transition::{System, masked};
use crate::infer::{Decode, Local, log_softmax};
use crate::neural::{Encoded, Linear, Matrix, Pass, Value, gather};
use crate::parser::given_tags::GivenTags;
use crate::parser::labels::Tags;
use crate::parser::scorer::{ActionScores, Batch, Scorer, WordId, chains, word_ids};
use crate::parser::validity::best_such_that;
use crate::parts::Choice;
use crate::{Error, Result};

struct NeuralBatch<'a> {
    network: &'a ParserNetwork,
    pass: Pass<'a>,
    encoded: Encoded,
    tag_vectors: Option<Value>,
}

impl Scorer for NeuralScorer {
    fn read<'a>(
        &'a self,
        sentences: &[&Sentence],
        given: &[GivenTags<'_>],
    ) -> Result<Box<dyn Batch + 'a>> {
        Ok(Box::new(self.encode(sentences, given)?))
    }

    fn upos_scores(&self, sentences: &[&Sentence]) -> Result<Vec<Vec<f32>>> {
        let scores = self.encode(sentences, &[])?.upos_scores(&word_ids(sentences));
        Ok(chains(&scores, self.network.morphologies.len(), sentences))
    }
}

impl NeuralScorer {
    fn encode(&self, sentences: &[&Sentence], given: &[GivenTags<'_>]) -> Result<NeuralBatch<'_>> {
        let encoder = &self.network.encoder;
        let read = |sentence: &&Sentence| {
            encoder.read(sentence.words.iter().map(|word| word.form.as_str()))
        };
        let inputs = sentences.iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut pass = Pass::new(&self.weights);
        let encoded = self.network.encode(&mut pass, &inputs.iter().collect::<Vec<_>>(), given)?;
        Ok(NeuralBatch { network: &self.network, pass, encoded, tag_vectors: None })
    }
}

impl NeuralBatch<'_> {
    fn row(&self, (sentence, id): WordId) -> usize {
        self.encoded.sentences[sentence].start + id
    }

    /// The scores of one of the tagger's choices, with a row for each word.
    fn choice_scores(&mut self, choice: Linear, words: impl Iterator<Item = WordId>) -> Matrix {
        let rows = words.map(|word| self.row(word)).collect();
        let vectors = self
            .tag_vectors
            .get_or_insert_with(|| self.network.tag_vectors(&mut self.pass, &self.encoded));
        let chosen = gather(&mut self.pass, vectors, rows);
        choice.forward(&mut self.pass, &chosen).into_matrix()
    }
}

fn best(scores: &[f32]) -> Result<usize> {
    Local.best(&Choice::new(scores.len()), scores)
}

impl Batch for NeuralBatch<'_> {
    fn tags(&mut self, words: &[WordId]) -> Result<Vec<Tags>> {
        let mut tags = vec![Tags::default(); words.len()];
        if words.is_empty() {
            return Ok(tags);
        }
        let mut by_upos = vec![Vec::new(); self.network.morphologies.len()];
        for (index, scores) in
            self.choice_scores(self.network.upos, words.iter().copied()).rows().enumerate()
        {
            by_upos[best(scores)?].push(index);
        }
        for (upos, members) in by_upos.iter().enumerate().filter(|(_, members)| !members.is_empty())
        {
            let scores = self.choice_scores(
                self.network.morphologies[upos],
                members.iter().map(|&index| words[index]),
            );
            for (&index, scores) in members.iter().zip(scores.rows()) {
                tags[index] = Tags { upos, morphology: best(scores)? };
            }
        }
        Ok(tags)
    }

    fn other_tags(
        &mut self,
        word: WordId,
        suits: &dyn Fn(usize) -> bool,
    ) -> Result<Option<(Tags, f32)>> {
        let scores = self.upos_scores(&[word]);
        let Some(upos) = best_such_that(&scores, suits) else { return Ok(None) };
        let morphologies = self.choice_scores(self.network.morphologies[upos], [word].into_iter());
        let tags = Tags { upos, morphology: best(&morphologies.data)? };
        Ok(Some((tags, scores[best(&scores)?] - scores[upos])))
    }

    fn upos_scores(&mut self, words: &[WordId]) -> Vec<f32> {
        self.choice_scores(self.network.upos, words.iter().copied()).data
    }

    fn script_scores(&mut self, words: &[WordId]) -> Vec<f32> {
        self.network
            .scripts
            .map_or(Vec::new(), |scripts| self.choice_scores(scripts, words.iter().copied()).data)
    }

    fn arc_scores(&mut self) -> Vec<f32> {
        self.network.arcs.map_or(Vec::new(), |arcs| {
            arcs.forward(&mut self.pass, &self.encoded).into_matrix().data
        })
    }

    /// Each step is normalised on its own, as in training, so that a beam compares probabilities.
    fn action_scores(&mut self, system: System) -> Result<ActionScores<'_>> {
        let found = self.network.actions.iter().find(|(trained, _)| *trained == system);
        let (_, head) =
            found.ok_or_else(|| Error::Invalid("the model lacks this transition system".into()))?;
        let (mut scorer, sentences) =
            (head.forward(&mut self.pass, &self.encoded), &self.encoded.sentences);
        Ok(Box::new(move |sentence, state| {
            let scores = scorer.scores(slots(state, sentences[sentence].start));
            let mut scores = masked(state.legal(), scores);
            log_softmax(&mut scores);
            scores
        }))
    }

    fn relation_scores(&mut self, arcs: &[(WordId, usize)]) -> Vec<f32> {
        let rows =
            arcs.iter().map(|&(word, head)| (self.row(word), self.row((word.0, head)))).collect();
        self.network.relations.forward(&mut self.pass, &self.encoded, rows).into_matrix().data
    }
}
