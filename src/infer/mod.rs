//! Inference: the best output of a layout, or the sum over all of them.
//!
//! Every algorithm takes a layout and a flat buffer of part scores. It returns an error for a
//! wrong length, for NaN, and where minus-infinite scores leave no structure.

mod arc_weights;
pub mod beam;
mod chart;
mod chu_liu_edmonds;
mod eisner;
mod local;
mod matrix_tree;
mod semiring;
pub mod transition;
mod viterbi;

pub use chu_liu_edmonds::ChuLiuEdmonds;
pub use eisner::Eisner;
pub use local::Local;
pub use viterbi::Viterbi;

use crate::Result;
use crate::parts::Parts;

/// Finds the best output.
pub trait Decode<P: Parts> {
    /// The output with the highest score.
    fn best(&self, parts: &P, scores: &[f32]) -> Result<P::Output>;
}

/// Sums over all outputs, each weighted by the exponential of its score.
pub trait Marginalize<P: Parts> {
    /// Overwrites `marginals` with the expected count of each part, and returns log Z.
    fn marginals(&self, parts: &P, scores: &[f32], marginals: &mut [f32]) -> Result<f64>;
}

/// Lists the best outputs.
pub trait KBest<P: Parts> {
    /// The `k` best outputs with their scores, best first; fewer if fewer are possible.
    fn k_best(&self, parts: &P, scores: &[f32], k: usize) -> Result<Vec<(P::Output, f64)>>;
}

/// Draws outputs at random.
pub trait Sample<P: Parts> {
    /// `count` independent outputs, each drawn in proportion to the exponential of its score.
    fn sample(&self, parts: &P, scores: &[f32], count: usize, seed: u64) -> Result<Vec<P::Output>>;
}
