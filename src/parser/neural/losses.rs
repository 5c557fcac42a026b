//! Attaches a loss to each head of the neural parser.

use super::{ParserNetwork, slots};
use crate::Result;
use crate::infer::transition::{Oracle, System};
use crate::infer::{Decode, Local, Marginalize};
use crate::learn::{Gold, Loss, Step};
use crate::neural::{ActionHead, Encoded, Linear, Pass, Value, gather};
use crate::parser::gold::{Annotation, GoldWord};
use crate::parser::rivals::{Question, Rival};
use crate::parser::{Decoder, steps};
use crate::parts::{Arcs, Choice, Parts, Tree};
use crate::simd;

/// The share of the target that is spread evenly over all outputs, against overconfidence.
const SMOOTHING: f32 = 0.03;
/// The weight of the losses of morphologies and of lemmas, beside 1 for heads and for relations.
const TAG_WEIGHT: f32 = 0.5;

/// The losses of one shard.
pub struct Losses<'a, 'w> {
    pub network: &'a ParserNetwork,
    pub pass: &'a mut Pass<'w>,
    pub encoded: &'a Encoded,
    pub gold: Vec<&'a Annotation>,
}

/// Moves part of a likelihood's target from the gold output to the mean of all outputs.
fn smooth<P: Parts>(
    parts: &P,
    inference: &(impl Decode<P> + Marginalize<P>),
    gold: &P::Output,
    gradient: &mut [f32],
) -> Result<()> {
    let (equal_scores, mut mean) = (vec![0.0; gradient.len()], vec![0.0; gradient.len()]);
    inference.marginals(parts, &equal_scores, &mut mean)?;
    simd::add_scaled(gradient, -SMOOTHING, &mean);
    parts.visit(gold, |part| gradient[part] += SMOOTHING);
    Ok(())
}

/// Moves a rival's share of the target to it from the gold answer.
fn soften(gradient: &mut [f32], gold: usize, rival: &Rival) {
    let share = rival.probability * (1.0 - SMOOTHING);
    gradient[gold] += share;
    gradient[rival.answer] -= share;
}

impl Losses<'_, '_> {
    /// Each word's row, that of its head if known, and its labels.
    fn words(&self) -> impl Iterator<Item = (usize, Option<usize>, GoldWord)> {
        self.gold.iter().zip(&self.encoded.sentences).flat_map(|(gold, rows)| {
            let words = (rows.start + 1..).zip(&gold.heads).zip(&gold.words);
            words.map(|((row, head), &word)| (row, head.map(|head| rows.start + head), word))
        })
    }

    /// The likelihood of the gold option in each row of `scores`. `gold` has the row of each word in
    /// the batch, in order, and its answer to the `question`.
    fn choices(
        &mut self,
        scores: &Value,
        gold: &[(usize, usize)],
        question: Option<Question>,
        weight: f32,
    ) -> Result<f64> {
        let (choice, mut gradient, mut loss) =
            (Choice::new(scores.columns), scores.zeros_like(), 0.0);
        for ((scores, gradient), (_, gold)) in scores.rows().zip(gradient.rows_mut()).zip(gold) {
            loss +=
                Loss::Likelihood.gradient(&choice, &Local, scores, Gold::Output(gold), gradient)?;
            smooth(&choice, &Local, gold, gradient)?;
        }
        for (sentence, rows) in self.gold.iter().zip(&self.encoded.sentences) {
            for rival in question.into_iter().flat_map(|question| sentence.rivals(question)) {
                if let Ok(at) = gold.binary_search_by_key(&(rows.start + rival.word), |gold| gold.0)
                {
                    soften(gradient.row_mut(at), gold[at].1, rival);
                }
            }
        }
        gradient.data.iter_mut().for_each(|gradient| *gradient *= weight);
        self.pass.add_gradient(scores, gradient);
        Ok(loss * f64::from(weight))
    }

    pub fn tags(&mut self, upos_weight: f32) -> Result<f64> {
        let network = self.network;
        let vectors = network.tag_vectors(self.pass, self.encoded);
        let mut learn =
            |choice: Linear, question, weight, label: &dyn Fn(GoldWord) -> Option<usize>| {
                let gold: Vec<_> =
                    self.words().filter_map(|(row, _, word)| Some((row, label(word)?))).collect();
                if gold.is_empty() {
                    return Ok(0.0);
                }
                let chosen =
                    gather(self.pass, &vectors, gold.iter().map(|&(row, _)| row).collect());
                let scores = choice.forward(self.pass, &chosen);
                self.choices(&scores, &gold, question, weight)
            };
        let mut loss = learn(network.upos, Some(Question::Upos), upos_weight, &|word| word.upos)?;
        for (upos, &choice) in network.morphologies.iter().enumerate() {
            loss += learn(choice, None, TAG_WEIGHT, &|word| {
                word.morphology.filter(|_| word.upos == Some(upos))
            })?;
        }
        let scripts =
            network.scripts.map(|choice| learn(choice, None, TAG_WEIGHT, &|word| word.script));
        Ok(loss + scripts.unwrap_or(Ok(0.0))?)
    }

    pub fn relations(&mut self) -> Result<f64> {
        let (arcs, gold): (Vec<_>, Vec<_>) = self
            .words()
            .filter_map(|(row, head, word)| Some(((row, head?), (row, word.relation?))))
            .unzip();
        if arcs.is_empty() {
            return Ok(0.0);
        }
        let scores = self.network.relations.forward(self.pass, self.encoded, arcs);
        self.choices(&scores, &gold, Some(Question::Relation), 1.0)
    }

    pub fn arcs(&mut self, decoder: Decoder, loss: Loss) -> Result<f64> {
        let Some(head) = self.network.arcs else { return Ok(0.0) };
        let all_scores = head.forward(self.pass, self.encoded);
        let (mut gradients, mut start, mut total) = (all_scores.zeros_like(), 0, 0.0);
        for gold in &self.gold {
            let arcs = Arcs::new(gold.heads.len());
            let own = start..start + arcs.count();
            start = own.end;
            let (scores, gradient) = (&all_scores.data[own.clone()], &mut gradients.data[own]);
            total += gold.arc_loss(loss, decoder, scores, gradient)?;
            if let Some(heads) =
                gold.all_heads_for(decoder.is_projective()).filter(|_| loss == Loss::Likelihood)
            {
                smooth(&arcs, &decoder, &heads, gradient)?;
                // Every tree has one root, so a target with more or less than one can never be met,
                // and would push the scores of all root arcs up or down without end.
                let keeps_root = |rival: &&Rival| rival.answer != 0 && heads[rival.word - 1] != 0;
                for rival in gold.rivals(Question::Head).filter(keeps_root) {
                    soften(
                        &mut gradient[arcs.index(rival.word, 0)..],
                        heads[rival.word - 1],
                        rival,
                    );
                }
            }
        }
        self.pass.add_gradient(&all_scores, gradients);
        Ok(total)
    }

    /// Parses each whole tree with its oracle, and takes the loss of each step that had a choice.
    pub fn actions(
        &mut self,
        system: System,
        head: ActionHead,
        loss: Loss,
        step: Step,
    ) -> Result<f64> {
        let exploration = steps::exploration(step);
        let mut scorer = head.forward(self.pass, self.encoded);
        let (mut seen, mut advised) = (Vec::new(), Vec::new());
        for (gold, rows) in self.gold.iter().zip(&self.encoded.sentences) {
            let Some(heads) = gold.all_heads_for(false) else { continue };
            let seed = step.seed.wrapping_add(rows.start as u64);
            Oracle::new(system, &Tree::try_from(heads)?).walk(
                exploration,
                seed,
                |state, advice| {
                    let slots = slots(state, rows.start);
                    if advice.best != advice.choices {
                        seen.push(slots);
                        advised.push(advice);
                    }
                    scorer.scores(slots)
                },
            )?;
        }
        let scores = scorer.record(self.pass, seen);
        let (mut gradients, mut total) = (scores.zeros_like(), 0.0);
        let steps = scores.data.as_chunks().0.iter().zip(gradients.rows_mut());
        for ((&scores, gradient), advice) in steps.zip(advised) {
            total += steps::loss(loss, scores, advice, gradient)?;
        }
        self.pass.add_gradient(&scores, gradients);
        Ok(total)
    }
}
