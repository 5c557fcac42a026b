//! The scores that each word adds on its own, summed once for all its occurrences.
//!
//! Most templates look at one word, and most words are repeats. Saved weights are small multiples of
//! one unit, so their sums are exact in any order.

use rustc_hash::FxHashMap;

use super::features::{REACH, WINDOW, places};
use super::{Features, Sequence};
use crate::features::{hash, mix};
use crate::linear::{FeatureRows, LinearChain};
use crate::parts::Chain;
use crate::{Result, simd};

/// It starts afresh once it holds this many scores.
const MOST_SCORES: usize = 1 << 20;

/// What one model makes of the words that it has met.
#[derive(Default)]
pub struct Memo {
    /// The number of each word with its further columns, and of the edge of a sequence.
    numbers: FxHashMap<Option<u64>, usize>,
    /// For each number, the hashes of its views.
    views: Vec<u64>,
    /// For each number, a score for each label in each place of a window.
    scores: Vec<f32>,
    rows: FeatureRows,
}

impl Memo {
    /// Overwrites `scores` with those of a sequence, and returns their layout.
    pub fn score(
        &mut self,
        features: &Features,
        linear: &LinearChain,
        sequence: &Sequence<'_>,
        scores: &mut Vec<f32>,
    ) -> Result<Chain> {
        let (words, labels, views) =
            (sequence.words.len(), linear.weights.width(), features.views());
        let mut table = Vec::with_capacity((words + 2 * REACH) * views);
        let mut sums = vec![0.0; (words + 4 * REACH) * labels];
        for (place, position) in places(sequence).enumerate() {
            let number = self.number(features, linear, sequence, position);
            table.extend_from_slice(&self.views[number * views..][..views]);
            let own = &self.scores[number * WINDOW * labels..][..WINDOW * labels];
            simd::add_scaled(&mut sums[place * labels..], 1.0, own);
        }
        features.extract_joint(sequence, &table, &mut self.rows);
        let chain = linear.scores(&self.rows, scores)?;
        simd::add_scaled(scores, 1.0, &sums[2 * REACH * labels..][..words * labels]);
        Ok(chain)
    }

    /// The number of the word at `position`, or of the edge. A new one is scored first.
    fn number(
        &mut self,
        features: &Features,
        linear: &LinearChain,
        sequence: &Sequence<'_>,
        position: Option<usize>,
    ) -> usize {
        let key = position.map(|position| {
            let cells = sequence.columns.iter().map(|column| hash(column[position]));
            cells.fold(hash(sequence.words[position]), mix)
        });
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        if self.scores.len() >= MOST_SCORES {
            *self = Self::default();
        }
        let (number, labels) = (self.numbers.len(), linear.weights.width());
        self.numbers.insert(key, number);
        features.push_views(sequence, position, &mut self.views);
        self.scores.resize((number + 1) * WINDOW * labels, 0.0);
        // The first word that it adds to is the one that has it last in its window.
        let scores = self.scores[number * WINDOW * labels..].rchunks_mut(labels);
        for (slot, scores) in scores.enumerate() {
            self.rows.clear();
            self.rows.extend(features.of_one_word(slot, &self.views[number * features.views()..]));
            self.rows.end_row();
            self.rows.rows().for_each(|row| linear.weights.add_scores(row, scores));
        }
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear::SparseWeights;

    #[test]
    fn its_scores_are_those_of_all_the_features() {
        let mut random = fastrand::Rng::with_seed(1);
        for (columns, labels) in [(0, 3), (1, 9)] {
            let (features, mut memo) = (Features::new(true, columns).unwrap(), Memo::default());
            let mut linear = LinearChain { weights: SparseWeights::exact(labels), legal: None };
            let mut cells = |length| {
                Vec::from_iter(
                    (0..length).map(|_| ["a", "A", "café", "1", "to", "it"][random.usize(..6)]),
                )
            };
            let sequences = [0, 1, 2, 9, 9].map(|length| Sequence {
                columns: (0..columns).map(|_| cells(length)).collect(),
                ..Sequence::from_words(cells(length))
            });
            let mut rows = FeatureRows::default();
            features.extract(&sequences[3], &mut rows, |_, _| {});
            for &(feature, _) in rows.rows().flatten() {
                let row = Vec::from_iter((0..labels).map(|_| f32::from(random.i8(..))));
                linear.weights.set_row(feature, &row);
            }
            for sequence in &sequences {
                let (mut expected, mut found) = (Vec::new(), Vec::new());
                features.extract(sequence, &mut rows, |_, _| {});
                linear.scores(&rows, &mut expected).unwrap();
                memo.score(&features, &linear, sequence, &mut found).unwrap();
                assert_eq!(found, expected);
            }
        }
    }
}
