//! Whether a difference between two systems is more than the luck of the test set.
//!
//! The paired bootstrap (Koehn 2004) draws test sets of the same size from the sentences, with
//! replacement, and scores both systems on each. It costs O(samples × sentences).

use super::Counts;
use crate::{Error, Result};

/// How a second system's F1 differs from a first's, in points.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Significance {
    /// The second system's F1 minus the first's.
    pub difference: f64,
    /// The lower end of the difference's 95% confidence interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The two-sided p-value: how often equal systems would differ by as much.
    pub p_value: f64,
}

/// Compares two systems by their counts on the same sentences, over `samples` resampled test sets.
pub fn paired_bootstrap(
    first: &[Counts],
    second: &[Counts],
    samples: usize,
    seed: u64,
) -> Result<Significance> {
    if first.len() != second.len() || first.is_empty() || !(1..=1_000_000).contains(&samples) {
        let needs = "both systems' counts on the same sentences, and 1 to 1,000,000 samples";
        return Err(Error::Invalid(format!("a paired bootstrap needs {needs}")));
    }
    let gap = |sentences: &mut dyn Iterator<Item = usize>| {
        let (mut of_first, mut of_second) = (Counts::default(), Counts::default());
        for sentence in sentences {
            of_first += first[sentence];
            of_second += second[sentence];
        }
        of_second.f1() - of_first.f1()
    };
    let difference = gap(&mut (0..first.len()));
    let mut random = fastrand::Rng::with_seed(seed);
    let mut gaps: Vec<f64> = (0..samples)
        .map(|_| gap(&mut (0..first.len()).map(|_| random.usize(..first.len()))))
        .collect();
    gaps.sort_by(f64::total_cmp);
    // The samples centre on the observed difference; moved to zero, they are the null hypothesis.
    let extreme = gaps.iter().filter(|&gap| (gap - difference).abs() >= difference.abs()).count();
    Ok(Significance {
        difference,
        low: gaps[samples / 40],
        high: gaps[samples - 1 - samples / 40],
        p_value: (extreme + 1) as f64 / (samples + 1) as f64,
    })
}
