//! What follows from marginals and decoding, for any layout.

use super::{Decode, Marginalize};
use crate::parts::Parts;
use crate::{Error, Result};

/// The marginal of each part, and log Z.
pub fn marginals<P: Parts>(
    inference: &impl Marginalize<P>,
    parts: &P,
    scores: &[f32],
) -> Result<(Vec<f32>, f64)> {
    let mut marginals = vec![0.0; scores.len()];
    let log_z = inference.marginals(parts, scores, &mut marginals)?;
    Ok((marginals, log_z))
}

/// The entropy of the distribution over outputs, in nats: log Z less the expected score.
///
/// Marginals are `f32`, so its error is about 1e-7 times the spread of the likely parts' scores.
pub fn entropy<P: Parts>(
    inference: &(impl Decode<P> + Marginalize<P>),
    parts: &P,
    scores: &[f32],
) -> Result<f64> {
    let (marginals, log_z) = marginals(inference, parts, scores)?;
    // Scores are measured from the mean of the best output's, so that an offset common to all of
    // them does not multiply the marginals' rounding errors.
    let (best, mut size) = (inference.best(parts, scores)?, 0.0);
    parts.visit(&best, |_| size += 1.0);
    let origin = parts.score(&best, scores)? / f64::max(size, 1.0);
    let (mut expected_size, mut expected_score) = (0.0, 0.0);
    for (&marginal, &score) in marginals.iter().zip(scores).filter(|(_, score)| score.is_finite()) {
        expected_size += f64::from(marginal);
        expected_score += f64::from(marginal) * (f64::from(score) - origin);
    }
    // In most layouts all outputs are of one size, and any difference is rounding.
    if (expected_size - size).abs() < 1e-6 * size {
        expected_size = size;
    }
    Ok((log_z - origin * expected_size - expected_score).max(0.0))
}

/// The log probability of `output`. It is minus infinity if `inference` cannot give that output,
/// as for a crossing tree under [`Eisner`](super::Eisner).
pub fn log_probability<P: Parts>(
    inference: &(impl Decode<P> + Marginalize<P>),
    parts: &P,
    scores: &[f32],
    output: &P::Output,
) -> Result<f64> {
    let (score, (_, log_z)) = (parts.score(output, scores)?, marginals(inference, parts, scores)?);
    let mut only = vec![f32::NEG_INFINITY; scores.len()];
    parts.visit(output, |part| only[part] = 0.0);
    match inference.best(parts, &only) {
        Err(Error::Impossible) => Ok(f64::NEG_INFINITY),
        other => other.map(|_| (score - log_z).min(0.0)),
    }
}

/// The output with the most right parts to be expected, counting those that have a cost: the most
/// right heads of a tree, or labels of a chain. It holds no forbidden part.
pub fn minimum_bayes_risk<P: Parts>(
    inference: &(impl Decode<P> + Marginalize<P>),
    parts: &P,
    scores: &[f32],
) -> Result<P::Output> {
    least_risk(inference, parts, scores, marginals(inference, parts, scores)?.0)
}

/// [`minimum_bayes_risk`] where the marginals, `gains`, are at hand.
pub(crate) fn least_risk<P: Parts>(
    inference: &impl Decode<P>,
    parts: &P,
    scores: &[f32],
    mut gains: Vec<f32>,
) -> Result<P::Output> {
    for (part, (gain, &score)) in gains.iter_mut().zip(scores).enumerate() {
        if score == f32::NEG_INFINITY {
            *gain = score;
        } else if !parts.has_cost(part) {
            *gain = 0.0;
        }
    }
    inference.best(parts, &gains)
}
