//! The layout of label sequences.

use super::Parts;

/// Parts for a word with its label, the first label, the last label and each label bigram, stored
/// in that order. Positions and labels count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Chain {
    words: usize,
    labels: usize,
    positional: bool,
}

impl Chain {
    /// A chain whose bigrams share one table of scores.
    pub fn new(words: usize, labels: usize) -> Self {
        Self { words, labels, positional: false }
    }

    /// A chain with a table of bigram scores between each two neighbouring words.
    pub fn positional(words: usize, labels: usize) -> Self {
        Self { words, labels, positional: true }
    }

    /// The length of the sequence.
    pub fn words(&self) -> usize {
        self.words
    }

    /// The number of labels.
    pub fn labels(&self) -> usize {
        self.labels
    }

    /// Whether each position has a bigram table of its own.
    pub(crate) fn is_positional(&self) -> bool {
        self.positional
    }

    /// The part that gives `label` to the word at `position`.
    pub fn emission(&self, position: usize, label: usize) -> usize {
        position * self.labels + label
    }

    /// The part that starts the sequence with `label`.
    pub fn start(&self, label: usize) -> usize {
        self.words * self.labels + label
    }

    /// The part that ends the sequence with `label`.
    pub fn stop(&self, label: usize) -> usize {
        (self.words + 1) * self.labels + label
    }

    /// The part in which `label` at `position` (1 or more) follows `previous`.
    pub fn bigram(&self, position: usize, previous: usize, label: usize) -> usize {
        let table = if self.positional { position - 1 } else { 0 };
        (self.words + 2 + table * self.labels + previous) * self.labels + label
    }
}

impl Parts for Chain {
    type Output = Vec<usize>;

    fn count(&self) -> usize {
        let tables = if self.positional { self.words.saturating_sub(1) } else { 1 };
        let rows = tables.saturating_mul(self.labels).saturating_add(self.words);
        rows.saturating_add(2).saturating_mul(self.labels)
    }

    fn fits(&self, labels: &Vec<usize>) -> bool {
        labels.len() == self.words && labels.iter().all(|&label| label < self.labels)
    }

    fn visit(&self, labels: &Vec<usize>, mut each: impl FnMut(usize)) {
        for (position, &label) in labels.iter().enumerate() {
            each(self.emission(position, label));
            match position {
                0 => each(self.start(label)),
                _ => each(self.bigram(position, labels[position - 1], label)),
            }
        }
        if let Some(&last) = labels.last() {
            each(self.stop(last));
        }
    }

    fn has_cost(&self, part: usize) -> bool {
        part < self.words * self.labels
    }
}
