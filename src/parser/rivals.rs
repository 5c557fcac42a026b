//! Soft targets: the answers that a teacher weighed beside those that it wrote.
//!
//! A student's gradient is its own probabilities less the target. Moving some of the target from the
//! teacher's answer to each rival makes that the teacher's probabilities, but for their long tail.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::labels::ParserLabels;
use super::scorer::{Batch, WordId, word_ids};
use super::{Annotator, Decoder};
use crate::Result;
use crate::corpus::Sentence;
use crate::infer::{marginals, softmax};
use crate::parts::{Arcs, Parts};

/// Less probable answers are left out.
const LEAST_PROBABILITY: f32 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    Head,
    /// The relation to the head that was written.
    Relation,
    Upos,
}

/// Another answer to a question about a word.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rival {
    /// The word's id, from 1.
    pub word: usize,
    pub question: Question,
    /// A head, or the number of a label.
    pub answer: usize,
    pub probability: f32,
}

impl Hash for Rival {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.word, self.question, self.answer, self.probability.to_bits()).hash(state);
    }
}

impl Rival {
    pub fn fits(&self, sentence: &Sentence) -> bool {
        let words = sentence.words.len();
        (1..=words).contains(&self.word)
            && (self.question != Question::Head || self.answer <= words)
    }

    /// The same answer in a student's labels, if it has that label.
    pub fn renumbered(self, teacher: &ParserLabels, student: &ParserLabels) -> Option<Self> {
        let answer = match self.question {
            Question::Head => self.answer,
            Question::Relation => student.relation(&teacher.relations.get(self.answer)?.name)?,
            Question::Upos => student.upos_named(&teacher.upos.get(self.answer)?.name)?,
        };
        Some(Self { answer, ..self })
    }
}

impl Annotator<'_> {
    /// For each of a batch's parsed sentences, the rivals of its annotation.
    pub(super) fn rivals(
        &self,
        batch: &mut dyn Batch,
        parsed: &[&Sentence],
        decoder: Decoder,
    ) -> Result<Vec<Vec<Rival>>> {
        let labels = &self.inventory.labels;
        let mut rivals = vec![Vec::new(); parsed.len()];
        let mut add = |(index, word): WordId, question, written, probabilities: &[f32]| {
            for (answer, &probability) in probabilities.iter().enumerate() {
                if probability >= LEAST_PROBABILITY && Some(answer) != written {
                    rivals[index].push(Rival { word, question, answer, probability });
                }
            }
        };
        let word = |(index, id): WordId| &parsed[index].words[id - 1];

        let mut scores = batch.arc_scores().into_iter();
        for index in (0..parsed.len()).filter(|_| decoder.is_graph_based()) {
            let arcs = Arcs::new(parsed[index].words.len());
            let own = scores.by_ref().take(arcs.count());
            let own: Vec<f32> =
                own.map(|score| score / self.temperatures.of_arcs(decoder)).collect();
            let (heads, _) = marginals(&decoder, &arcs, &own)?;
            for (id, heads) in heads.chunks(arcs.nodes()).enumerate().skip(1) {
                add((index, id), Question::Head, word((index, id)).head, heads);
            }
        }

        let words = word_ids(parsed);
        let arcs: Vec<_> = words.iter().map(|&id| (id, word(id).head.unwrap_or(0))).collect();
        let mut scores = self.relation_scores(batch, &arcs);
        for (&id, scores) in words.iter().zip(scores.chunks_mut(labels.relations.len())) {
            scores.iter_mut().for_each(|score| *score /= self.temperatures.relations);
            softmax(scores)?;
            add(id, Question::Relation, labels.relation(&word(id).deprel), scores);
        }
        let mut scores = batch.upos_scores(&words);
        for (&id, scores) in words.iter().zip(scores.chunks_mut(labels.upos.len())) {
            softmax(scores)?;
            add(id, Question::Upos, labels.upos_named(&word(id).upos), scores);
        }
        Ok(rivals)
    }
}
