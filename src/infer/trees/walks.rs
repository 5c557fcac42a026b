//! The k best outputs and random ones, for any output that is built by a series of choices.
//!
//! Each choice must come with the exact value of every alternative: the best score, or the total
//! weight, of the outputs that it leads to. A chart gives those, and so do independent heads.

use std::collections::BTreeSet;

use super::semiring::{Max, Weight, sum};
use crate::Result;
use crate::infer::{Decode, KBest, Local, Marginalize, Sample, check_count, local};
use crate::parts::{Arcs, Heads, Parts};

/// The position of the first highest score.
#[inline]
pub(super) fn highest(options: &[Max]) -> usize {
    local::highest(options).unwrap_or(0)
}

/// A position drawn in proportion to its weight.
pub(super) fn draw<W: Weight>(options: &[W], random: &mut fastrand::Rng) -> usize {
    let scale = sum(options).inverse();
    let (mut rest, mut drawn) = (random.f64(), 0);
    for (option, weight) in options.iter().enumerate() {
        let probability = weight.times(scale).to_f64();
        // Rounding can leave a rest at the end, which must not fall to a forbidden option.
        if probability > 0.0 && rest >= 0.0 {
            drawn = option;
        }
        rest -= probability;
    }
    drawn
}

/// A walk not yet taken: it follows an earlier one, takes another option at one step, and takes the
/// best option from there on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Detour {
    /// How much less it scores than the best walk. The bits of a positive float sort as it does.
    regret: u64,
    parent: usize,
    step: usize,
    option: usize,
}

/// The `k` best outputs of `walk`, which builds one by calling its argument at each choice.
pub(super) fn k_best(
    arcs: &Arcs,
    scores: &[f32],
    k: usize,
    walk: impl Fn(&mut dyn FnMut(&[Max]) -> usize) -> Heads,
) -> Result<Vec<(Heads, f64)>> {
    let (mut found, mut detours) = (Vec::new(), BTreeSet::<Detour>::new());
    let mut walks: Vec<Vec<u32>> = Vec::new();
    let (mut choices, mut regret) = (Vec::new(), 0.0);
    while found.len() < k {
        let (parent, mut step) = (found.len(), 0);
        let room = k - parent - 1;
        let heads = walk(&mut |options| {
            if step == choices.len() {
                let best = highest(options);
                choices.push(best as u32);
                for (option, &score) in options.iter().enumerate() {
                    let regret = regret + (f64::from(options[best]) - f64::from(score));
                    let detour = Detour { regret: regret.to_bits(), parent, step, option };
                    let fits =
                        detours.len() < room || detours.last().is_some_and(|last| detour < *last);
                    if option != best && regret.is_finite() && fits {
                        detours.insert(detour);
                        if detours.len() > room {
                            detours.pop_last();
                        }
                    }
                }
            }
            step += 1;
            choices[step - 1] as usize
        });
        let score = arcs.score(&heads, scores)?;
        found.push((heads, score));
        walks.push(choices);
        let Some(detour) = detours.pop_first() else { break };
        choices = walks[detour.parent][..detour.step].to_vec();
        choices.push(detour.option as u32);
        regret = f64::from_bits(detour.regret);
    }
    // Sums taken in another order can differ in their last bits.
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(found)
}

impl KBest<Arcs> for Local {
    fn k_best(&self, arcs: &Arcs, scores: &[f32], k: usize) -> Result<Vec<(Heads, f64)>> {
        check_count(k)?;
        Local.best(arcs, scores)?;
        let mut options: Vec<Max> = scores.to_vec();
        (0..arcs.nodes()).for_each(|node| options[arcs.index(node, node)] = f32::NEG_INFINITY);
        k_best(arcs, scores, k, |choose| options.chunks(arcs.nodes()).skip(1).map(choose).collect())
    }
}

impl Sample<Arcs> for Local {
    fn sample(&self, arcs: &Arcs, scores: &[f32], count: usize, seed: u64) -> Result<Vec<Heads>> {
        check_count(count)?;
        let mut marginals = vec![0.0; scores.len()];
        Local.marginals(arcs, scores, &mut marginals)?;
        let weights: Vec<f64> = marginals.into_iter().map(f64::from).collect();
        let mut random = fastrand::Rng::with_seed(seed);
        let rows = weights.chunks(arcs.nodes()).skip(1);
        Ok((0..count).map(|_| rows.clone().map(|row| draw(row, &mut random)).collect()).collect())
    }
}
