//! Inference over projective trees with one root (Eisner 1996), in O(n³) time and O(n²) space.
//!
//! Everything here is the one recurrence of [`Chart`], in the semiring that suits the question.

use super::arc_weights::{ArcWeights, Summation};
use super::chart::Chart;
use super::semiring::{Max, Weight};
use super::walks;
use crate::infer::{Decode, KBest, Local, Marginalize, MarginalizeF64, Sample, check_count};
use crate::parts::float::Float;
use crate::parts::{Arcs, Heads, Parts};
use crate::{Error, Result, simd};

/// Projective trees with one root: no two arcs cross.
#[derive(Debug, Clone, Copy, Default)]
pub struct Eisner;

impl Decode<Arcs> for Eisner {
    fn best(&self, arcs: &Arcs, scores: &[f32]) -> Result<Heads> {
        let greedy = Local.best(arcs, scores)?;
        if is_nested(&greedy) && greedy.defect().is_none() {
            return Ok(greedy);
        }
        Ok(best_chart(arcs, scores)?.walk(walks::highest))
    }
}

/// Whether every word under an arc has its head under that arc too.
fn is_nested(heads: &Heads) -> bool {
    heads.arcs().all(|(dependent, head)| {
        let (left, right) = (dependent.min(head), dependent.max(head));
        heads[left..right - 1].iter().all(|inner| (left..=right).contains(inner))
    })
}

/// The chart of best scores.
///
/// A tree has one arc from each row and one from the root's column, so these can be shifted. With
/// the best of each at 0, a large offset takes no digits from the sums.
fn best_chart(arcs: &Arcs, scores: &[f32]) -> Result<Chart<Max>> {
    /// An exact scaling, under which no sum of finite scores overflows.
    const SCALE: f32 = 1.0 / 65_536.0;
    let mut shifted: Vec<Max> = scores.iter().map(|score| score * SCALE).collect();
    let mut best_root = f32::MIN;
    for (dependent, row) in shifted.chunks_mut(arcs.nodes()).enumerate().skip(1) {
        row[dependent] = f32::NEG_INFINITY;
        let best = row[1..].iter().copied().fold(f32::NEG_INFINITY, simd::larger);
        if best.is_finite() {
            row.iter_mut().for_each(|score| *score -= best);
        }
        best_root = best_root.max(row[0]);
    }
    shifted.iter_mut().step_by(arcs.nodes()).for_each(|score| *score -= best_root);
    let chart = Chart::new(*arcs, shifted);
    if chart.total() == f32::NEG_INFINITY { Err(Error::Impossible) } else { Ok(chart) }
}

impl Marginalize<Arcs> for Eisner {
    fn marginals(&self, arcs: &Arcs, scores: &[f32], marginals: &mut [f32]) -> Result<f64> {
        arcs.check_length(marginals.len())?;
        if arcs.words() == 0 {
            return Local.marginals(arcs, scores, marginals);
        }
        InsideOutside(marginals).on(arcs, scores)
    }
}

impl MarginalizeF64<Arcs> for Eisner {
    fn marginals_f64(&self, arcs: &Arcs, scores: &[f64], marginals: &mut [f64]) -> Result<f64> {
        arcs.check_length(marginals.len())?;
        if arcs.words() == 0 {
            return Local.marginals_f64(arcs, scores, marginals);
        }
        InsideOutside(marginals).on(arcs, scores)
    }
}

struct InsideOutside<'a, F>(&'a mut [F]);

impl<F: Float> Summation for InsideOutside<'_, F> {
    type Output = f64;

    fn run<W: Weight>(&mut self, weights: ArcWeights<W>) -> Option<f64> {
        Some(Chart::marginals(weights.arcs, weights.weights, self.0)? + weights.log_scale)
    }
}

impl KBest<Arcs> for Eisner {
    fn k_best(&self, arcs: &Arcs, scores: &[f32], k: usize) -> Result<Vec<(Heads, f64)>> {
        check_count(k)?;
        if arcs.words() == 0 {
            return Local.k_best(arcs, scores, k);
        }
        arcs.check(scores)?;
        let chart = best_chart(arcs, scores)?;
        walks::k_best(arcs, scores, k, |choose| chart.walk(choose))
    }
}

impl Sample<Arcs> for Eisner {
    fn sample(&self, arcs: &Arcs, scores: &[f32], count: usize, seed: u64) -> Result<Vec<Heads>> {
        check_count(count)?;
        if arcs.words() == 0 {
            return Local.sample(arcs, scores, count, seed);
        }
        ChartSampler { count, seed }.on(arcs, scores)
    }
}

struct ChartSampler {
    count: usize,
    seed: u64,
}

impl Summation for ChartSampler {
    type Output = Vec<Heads>;

    fn run<W: Weight>(&mut self, weights: ArcWeights<W>) -> Option<Vec<Heads>> {
        let chart = Chart::new(weights.arcs, weights.weights);
        let mut random = fastrand::Rng::with_seed(self.seed);
        let tree = |_| chart.walk(|options| walks::draw(options, &mut random));
        chart.total().is_reliable().then(|| (0..self.count).map(tree).collect())
    }
}
