//! The probability that a parser gives to each part of an annotation that it did not make.

use serde::Serialize;

use super::scorer::{WordId, chains, word_ids};
use super::{Annotator, Decoder, Parser, check_length};
use crate::corpus::{Sentence, Word};
use crate::infer::{Viterbi, marginals, softmax};
use crate::parts::{Arcs, Chain, Parts};
use crate::{Error, Result, parallel};

/// The probability of each part of a word's annotation; `None` where the word or the model has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordProbabilities {
    /// The marginal of its arc, over all trees with one root. Arcs may cross.
    #[serde(rename = "head_probability")]
    pub head: Option<f32>,
    /// That of its relation, given its annotated head.
    #[serde(rename = "deprel_probability")]
    pub deprel: Option<f32>,
    /// The marginal of its UPOS.
    #[serde(rename = "upos_probability")]
    pub upos: Option<f32>,
}

impl Parser {
    /// For each word of each sentence, the probabilities of its annotation, given only the forms.
    /// The heads need not form a tree.
    pub(crate) fn assess(
        &self,
        sentences: &[&Sentence],
        threads: usize,
    ) -> Result<Vec<Vec<WordProbabilities>>> {
        if !self.decoders().contains(&Decoder::Mst) {
            let message = "this model has only transitions, which give no marginals; \
                a review needs one that was trained for mst or eisner";
            return Err(Error::Invalid(message.into()));
        }
        sentences.iter().try_for_each(|sentence| check_length(sentence))?;
        let mut found = vec![Vec::new(); sentences.len()];
        let mut work: Vec<_> = sentences.iter().copied().zip(&mut found).collect();
        work.retain(|(sentence, _)| !sentence.words.is_empty());
        let batches = parallel::batches(&mut work, |(sentence, _)| sentence.words.len() + 1);
        let results = parallel::map(threads, batches, |batch| {
            let sentences: Vec<&Sentence> = batch.iter().map(|(sentence, _)| *sentence).collect();
            for ((_, place), words) in batch.iter_mut().zip(self.annotator().assess(&sentences)?) {
                **place = words;
            }
            Ok(())
        });
        results.into_iter().collect::<Result<()>>().map(|()| found)
    }
}

impl Annotator<'_> {
    fn assess(&self, sentences: &[&Sentence]) -> Result<Vec<Vec<WordProbabilities>>> {
        let labels = &self.inventory.labels;
        let bare: Vec<Sentence> = sentences.iter().map(|sentence| bare(sentence)).collect();
        let bare: Vec<&Sentence> = bare.iter().collect();
        let mut batch = self.scorer.read(&bare, &[])?;
        let mut arc_scores = batch.arc_scores().into_iter();
        let upos_scores = match &batch.upos_scores(&word_ids(&bare))[..] {
            [] => self.scorer.upos_scores(&bare)?,
            scores => chains(scores, labels.upos.len(), &bare),
        };
        let is_tagger = labels.upos.iter().any(|upos| upos.name != "_");
        let is_labeller = labels.relations.iter().any(|relation| relation.name != "_");

        let mut found = Vec::new();
        let mut labelled: Vec<(WordId, usize)> = Vec::new();
        for (index, (sentence, upos_scores)) in sentences.iter().zip(upos_scores).enumerate() {
            let length = sentence.words.len();
            let (arcs, chain) = (Arcs::new(length), Chain::new(length, labels.upos.len()));
            let scores = arc_scores.by_ref().take(arcs.count());
            let scores: Vec<f32> = scores.map(|score| score / self.temperatures.arcs).collect();
            let (heads, _) = marginals(&Decoder::Mst, &arcs, &scores)?;
            let (tags, _) = marginals(&Viterbi, &chain, &upos_scores)?;
            let mut words = vec![WordProbabilities::default(); length];
            for ((id, word), probabilities) in (1..).zip(&sentence.words).zip(&mut words) {
                if is_tagger && word.upos != "_" {
                    let (upos, _) = labels.find(word);
                    probabilities.upos =
                        Some(upos.map_or(0.0, |upos| tags[chain.emission(id - 1, upos)]));
                }
                match word.head {
                    Some(head) if head > length || head == id => probabilities.head = Some(0.0),
                    Some(head) => {
                        probabilities.head = Some(heads[arcs.index(id, head)].clamp(0.0, 1.0));
                        if is_labeller && word.deprel != "_" {
                            labelled.push(((index, id), head));
                        }
                    }
                    None if sentence.unreadable_heads.iter().any(|(word, _)| *word == id) => {
                        probabilities.head = Some(0.0);
                    }
                    None => {}
                }
            }
            found.push(words);
        }

        let mut scores = self.relation_scores(&mut *batch, &labelled);
        let rows = scores.chunks_mut(labels.relations.len());
        for (scores, &((index, id), _)) in rows.zip(&labelled) {
            scores.iter_mut().for_each(|score| *score /= self.temperatures.relations);
            softmax(scores)?;
            let word = &sentences[index].words[id - 1];
            found[index][id - 1].deprel = Some(self.relation_probability(word, scores));
        }
        Ok(found)
    }

    /// Treebanks differ in their subtypes, so one that the model lacks counts as any of its kind.
    fn relation_probability(&self, word: &Word, probabilities: &[f32]) -> f32 {
        let labels = &self.inventory.labels;
        if let Some(relation) = labels.relation(&word.deprel) {
            return probabilities[relation];
        }
        let of_its_kind = (labels.relations.iter().zip(probabilities))
            .filter(|(known, _)| known.name.split(':').next() == Some(word.universal_relation()));
        of_its_kind.fold(0.0, |sum: f32, (_, probability)| sum + probability).min(1.0)
    }
}

/// The forms of a sentence, and nothing else.
pub(crate) fn bare(sentence: &Sentence) -> Sentence {
    Sentence::from_words(sentence.words.iter().map(|word| &word.form))
}
