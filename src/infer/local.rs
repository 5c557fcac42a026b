//! Local prediction, the unstructured baseline: each decision is taken on its own, in O(parts).

use super::{Decode, Marginalize};
use crate::parts::{Arcs, Choice, Heads, Parts};
use crate::{Error, Result, simd};

/// The best option of a [`Choice`], or the best head of each word, whether or not the heads form
/// a tree.
#[derive(Debug, Clone, Copy, Default)]
pub struct Local;

/// The position of the first highest score.
fn argmax(scores: &[f32]) -> Result<usize> {
    let best = simd::max(scores);
    let possible = |&score: &f32| score == best && best > f32::NEG_INFINITY;
    scores.iter().position(possible).ok_or(Error::Impossible)
}

/// Turns scores into probabilities, and returns the log of their normaliser.
pub(crate) fn softmax(values: &mut [f32]) -> Result<f64> {
    simd::vectorized(
        #[inline(always)]
        || {
            let best = simd::max(values);
            if best == f32::NEG_INFINITY {
                return Err(Error::Impossible);
            }
            for value in values.iter_mut() {
                *value = simd::exp(*value - best);
            }
            let total = simd::sum(values);
            for value in values.iter_mut() {
                *value /= total;
            }
            Ok(f64::from(best) + f64::from(total).ln())
        },
    )
}

impl Decode<Choice> for Local {
    fn best(&self, choice: &Choice, scores: &[f32]) -> Result<usize> {
        choice.check(scores)?;
        argmax(scores)
    }
}

impl Marginalize<Choice> for Local {
    fn marginals(&self, choice: &Choice, scores: &[f32], marginals: &mut [f32]) -> Result<f64> {
        choice.check(scores)?;
        choice.check_length(marginals.len())?;
        marginals.copy_from_slice(scores);
        softmax(marginals)
    }
}

impl Decode<Arcs> for Local {
    fn best(&self, arcs: &Arcs, scores: &[f32]) -> Result<Heads> {
        arcs.check(scores)?;
        let mut row = vec![0.0; arcs.nodes()];
        let best_head = |(dependent, scores): (usize, &[f32])| {
            row.copy_from_slice(scores);
            row[dependent] = f32::NEG_INFINITY;
            argmax(&row)
        };
        scores.chunks(arcs.nodes()).enumerate().skip(1).map(best_head).collect()
    }
}

impl Marginalize<Arcs> for Local {
    fn marginals(&self, arcs: &Arcs, scores: &[f32], marginals: &mut [f32]) -> Result<f64> {
        arcs.check(scores)?;
        arcs.check_length(marginals.len())?;
        marginals.copy_from_slice(scores);
        marginals[..arcs.nodes()].fill(0.0);
        let normalize = |(dependent, row): (usize, &mut [f32])| {
            row[dependent] = f32::NEG_INFINITY;
            softmax(row)
        };
        marginals.chunks_mut(arcs.nodes()).enumerate().skip(1).map(normalize).sum()
    }
}
