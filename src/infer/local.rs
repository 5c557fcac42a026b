//! Local prediction, the unstructured baseline: each decision is taken on its own, in O(parts).

use super::{Decode, Marginalize};
use crate::parts::{Arcs, Choice, Heads, Parts};
use crate::{Error, Result, simd};

/// The best option of a [`Choice`], or the best head of each word, whether or not the heads form
/// a tree.
#[derive(Debug, Clone, Copy, Default)]
pub struct Local;

/// The position of the first highest score, unless all are forbidden.
#[inline(always)]
pub(super) fn highest<T: Copy + PartialOrd + From<f32>>(scores: &[T]) -> Option<usize> {
    const LANES: usize = 16;
    let forbidden = T::from(f32::NEG_INFINITY);
    // Of a long list, only the one block with the highest score is searched one by one.
    let mut start = 0;
    if scores.len() > 4 * LANES {
        let larger = |a: T, b: T| if a > b { a } else { b };
        let (blocks, rest) = scores.as_chunks::<LANES>();
        let lanes = blocks.iter().fold([forbidden; LANES], |lanes, block| {
            std::array::from_fn(|lane| larger(lanes[lane], block[lane]))
        });
        let best = rest.iter().copied().fold(lanes.into_iter().fold(forbidden, larger), larger);
        let lacks =
            |block: &&[T; LANES]| block.iter().fold(true, |all, &score| all & (score != best));
        start = LANES * blocks.iter().take_while(lacks).count();
    }
    let end = if scores.len() > 4 * LANES { scores.len().min(start + LANES) } else { scores.len() };
    let (mut found, mut best) = (0, forbidden);
    for (position, &score) in (start..end).zip(&scores[start..end]) {
        found = std::hint::select_unpredictable(score > best, position, found);
        best = if score > best { score } else { best };
    }
    (best > forbidden).then_some(found)
}

#[inline(always)]
fn argmax(scores: &[f32]) -> Result<usize> {
    match highest(scores) {
        Some(position) => Ok(position),
        None => Err(Error::Impossible),
    }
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

/// Turns a few scores into log probabilities, unless all are forbidden.
pub(crate) fn log_softmax(scores: &mut [f32]) {
    let best = simd::max(scores);
    if best.is_finite() {
        let total: f32 = scores.iter().map(|score| simd::exp(score - best)).sum();
        let log_z = best + total.ln();
        scores.iter_mut().for_each(|score| *score -= log_z);
    }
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
