//! The arc-factored layout of dependency trees.

use super::{Heads, Parts};

/// One part for each pair of a dependent and a head.
///
/// The buffer is a square matrix with a row for each dependent and a column for each head. Node 0
/// is the root and words count from 1. Row 0 and the diagonal belong to no structure: their scores
/// are ignored and their marginals are 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arcs {
    words: usize,
}

impl Arcs {
    /// The layout for a sentence of `words` words.
    pub fn new(words: usize) -> Self {
        Self { words }
    }

    /// The number of words, without the root.
    pub fn words(&self) -> usize {
        self.words
    }

    /// The number of words and the root: the side of the matrix.
    pub fn nodes(&self) -> usize {
        self.words.saturating_add(1)
    }

    /// The part in which `head` governs `dependent`.
    pub fn index(&self, dependent: usize, head: usize) -> usize {
        dependent * self.nodes() + head
    }
}

impl Parts for Arcs {
    type Output = Heads;

    fn count(&self) -> usize {
        self.nodes().saturating_mul(self.nodes())
    }

    fn fits(&self, heads: &Heads) -> bool {
        heads.len() == self.words && heads.iter().all(|&head| head <= self.words)
    }

    fn visit(&self, heads: &Heads, mut each: impl FnMut(usize)) {
        heads.arcs().for_each(|(dependent, head)| each(self.index(dependent, head)));
    }
}
