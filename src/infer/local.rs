//! Local prediction, the unstructured baseline: each decision is taken on its own, in O(parts).

use super::{Decode, Marginalize};
use crate::parts::{Arcs, Choice, Heads, Parts};
use crate::{Error, Result, simd};

/// The best option of a [`Choice`], or the best head of each word, whether or not the heads form
/// a tree.
#[derive(Debug, Clone, Copy, Default)]
pub struct Local;

/// The position of the first highest score.
#[inline(always)]
fn argmax(scores: &[f32]) -> Result<usize> {
    let best = simd::max(scores);
    if best == f32::NEG_INFINITY { Err(Error::Impossible) } else { Ok(position_of(best, scores)) }
}

/// The first position of a `value` that is among `values`.
#[inline(always)]
pub(super) fn position_of<T: Copy + PartialEq>(value: T, values: &[T]) -> usize {
    // A branch for each block, not for each value: an early exit is always mispredicted.
    const BLOCK: usize = 32;
    for (number, block) in values.chunks(BLOCK).enumerate() {
        let found =
            block.iter().rev().fold(0_u32, |bits, &other| bits << 1 | u32::from(other == value));
        if found != 0 {
            return number * BLOCK + found.trailing_zeros() as usize;
        }
    }
    0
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
        let (mut row, mut heads) = (vec![0.0; arcs.nodes()], vec![0; arcs.words()]);
        simd::vectorized(
            #[inline(always)]
            || {
                for (dependent, scores) in scores.chunks(arcs.nodes()).enumerate().skip(1) {
                    row.copy_from_slice(scores);
                    row[dependent] = f32::NEG_INFINITY;
                    heads[dependent - 1] = argmax(&row)?;
                }
                Ok(heads.into())
            },
        )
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
