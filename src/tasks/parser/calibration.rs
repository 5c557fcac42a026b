//! The temperatures that make confidences true on held-out sentences.

use super::scorer::WordId;
use super::{Annotator, Decoder, Temperatures};
use crate::corpus::Sentence;
use crate::infer::{Decode, Local, Marginalize};
use crate::parts::{Arcs, Choice, Parts};
use crate::{Result, parallel};

/// The scores of one decision or sentence, and for each part of the best output whether it is right.
struct Trial<P> {
    parts: P,
    scores: Vec<f32>,
    judged: Vec<(usize, bool)>,
}

impl Annotator<'_> {
    /// The temperatures at which the mean confidence in heads, and in relations given the right
    /// head, equals the accuracy on `gold`.
    pub fn calibrate(
        &self,
        gold: &[Sentence],
        decoder: Decoder,
        threads: usize,
    ) -> Result<Temperatures> {
        let (mut trees, mut relations) = (Vec::new(), Vec::new());
        for trials in parallel::map(threads, gold.chunks(32), |gold| self.trials(gold, decoder)) {
            let trials = trials?;
            trees.extend(trials.0);
            relations.extend(trials.1);
        }
        Ok(Temperatures {
            arcs: temperature(&trees, &decoder, threads)?,
            relations: temperature(&relations, &Local, threads)?,
        })
    }

    #[expect(clippy::type_complexity)]
    fn trials(
        &self,
        gold: &[Sentence],
        decoder: Decoder,
    ) -> Result<(Vec<Trial<Arcs>>, Vec<Trial<Choice>>)> {
        let labels = &self.inventory.labels;
        let mut batch = self.scorer.read(&gold.iter().collect::<Vec<_>>())?;
        let mut all_scores = batch.arc_scores().into_iter();
        let (mut trees, mut relations) = (Vec::new(), Vec::new());
        let mut arcs: Vec<(WordId, usize)> = Vec::new();
        for (index, sentence) in gold.iter().enumerate() {
            let parts = Arcs::new(sentence.words.len());
            let scores: Vec<f32> = all_scores.by_ref().take(parts.count()).collect();
            let mut judged = Vec::new();
            for ((dependent, head), word) in
                decoder.best(&parts, &scores)?.arcs().zip(&sentence.words)
            {
                let Some(gold_head) = word.head else { continue };
                judged.push((parts.index(dependent, head), head == gold_head));
                arcs.push(((index, dependent), gold_head));
            }
            trees.push(Trial { parts, scores, judged });
        }
        let parts = Choice::new(labels.relations.len());
        for (scores, &((sentence, id), _)) in
            self.relation_scores(&mut *batch, &arcs).chunks(parts.count()).zip(&arcs)
        {
            let (best, gold) = (Local.best(&parts, scores)?, &gold[sentence].words[id - 1].deprel);
            if gold != "_" {
                let judged = vec![(best, labels.relations[best].name == gold)];
                relations.push(Trial { parts, scores: scores.to_vec(), judged });
            }
        }
        Ok((trees, relations))
    }
}

/// Bisects for the temperature, as confidence falls when it rises.
fn temperature<P: Parts + Sync>(
    trials: &[Trial<P>],
    inference: &(impl Marginalize<P> + Sync),
    threads: usize,
) -> Result<f32> {
    if trials.iter().flat_map(|trial| &trial.judged).all(|&(_, right)| right) {
        return Ok(1.0);
    }
    let (mut low, mut high) = (0.01_f32, 10_000.0_f32);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        let overconfidence = |trial: &Trial<P>| {
            let scores: Vec<f32> = trial.scores.iter().map(|score| score / middle).collect();
            let mut marginals = vec![0.0; scores.len()];
            inference.marginals(&trial.parts, &scores, &mut marginals)?;
            Ok(trial
                .judged
                .iter()
                .map(|&(part, right)| f64::from(marginals[part]) - f64::from(right))
                .sum::<f64>())
        };
        let sums = parallel::map(threads, trials.chunks(256), |trials| {
            trials.iter().map(overconfidence).sum::<Result<f64>>()
        });
        *if sums.into_iter().sum::<Result<f64>>()? > 0.0 { &mut low } else { &mut high } = middle;
    }
    Ok((low * high).sqrt())
}
