//! Inference over trees on a plain `ndarray` matrix.

use ndarray::{Array2, ArrayView2};

use super::{Decode, KBest, Marginalize, Sample};
use crate::parts::{Arcs, Heads, Mask, Parts};
use crate::{Error, Result};

/// A square matrix of arc scores, with a row for each dependent and a column for each head.
///
/// Node 0 is the root. Row 0 and the diagonal are ignored, and minus infinity forbids an arc.
///
/// ```
/// use arcwise::infer::{ArcScores, ChuLiuEdmonds, Local};
/// use arcwise::ndarray::array;
///
/// // Both words prefer the root.
/// let scores = ArcScores::new(array![[0.0, 0.0, 0.0], [5.0, 0.0, 1.0], [4.0, 2.0, 0.0]].view())?;
/// assert_eq!(*scores.best(Local)?, [0, 0]);
/// assert_eq!(*scores.best(ChuLiuEdmonds)?, [0, 1]);
/// # Ok::<(), arcwise::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct ArcScores {
    arcs: Arcs,
    scores: Vec<f32>,
}

impl ArcScores {
    /// Copies a matrix of any memory order. It must be square, and hold no NaN or plus infinity.
    pub fn new(matrix: ArrayView2<'_, f32>) -> Result<Self> {
        let (rows, columns) = matrix.dim();
        if rows != columns || rows == 0 {
            return Err(Error::Shape(format!(
                "arc scores need a row and a column for the root and for each word, \
                 but the matrix is {rows} by {columns}"
            )));
        }
        let scores = matrix.to_slice().map_or_else(|| matrix.iter().copied().collect(), Vec::from);
        let arcs = Arcs::new(rows - 1);
        arcs.check(&scores)?;
        Ok(Self { arcs, scores })
    }

    /// Forbids the arcs for which `allowed` is false.
    pub fn masked(mut self, allowed: ArrayView2<'_, bool>) -> Result<Self> {
        let (nodes, (rows, columns)) = (self.arcs.nodes(), allowed.dim());
        if (rows, columns) != (nodes, nodes) {
            let message = format!("a mask of {rows} by {columns} for scores of {nodes} by {nodes}");
            return Err(Error::Shape(message));
        }
        Mask::new(&self.arcs, |part| allowed[(part / nodes, part % nodes)])
            .apply(&mut self.scores)?;
        Ok(self)
    }

    /// Allows only the heads that are known; `heads[0]` is that of the first word.
    pub fn keeping(mut self, heads: &[Option<usize>]) -> Result<Self> {
        let (words, found) = (self.arcs.words(), heads.len());
        if words != found {
            return Err(Error::Shape(format!("{found} heads for {words} words")));
        }
        Mask::from_heads(heads).apply(&mut self.scores)?;
        Ok(self)
    }

    /// The heads with the highest score.
    pub fn best(&self, inference: impl Decode<Arcs>) -> Result<Heads> {
        inference.best(&self.arcs, &self.scores)
    }

    /// The `k` best with their scores, best first; fewer if fewer are possible.
    pub fn k_best(&self, inference: impl KBest<Arcs>, k: usize) -> Result<Vec<(Heads, f64)>> {
        inference.k_best(&self.arcs, &self.scores, k)
    }

    /// `count` independent draws.
    pub fn sample(
        &self,
        inference: impl Sample<Arcs>,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Heads>> {
        inference.sample(&self.arcs, &self.scores, count, seed)
    }

    /// The probability of each arc, and log Z.
    pub fn marginals(&self, inference: impl Marginalize<Arcs>) -> Result<(Array2<f32>, f64)> {
        let (marginals, log_z) = super::marginals(&inference, &self.arcs, &self.scores)?;
        let matrix = Array2::from_shape_vec((self.arcs.nodes(), self.arcs.nodes()), marginals);
        Ok((matrix.map_err(|error| Error::Shape(error.to_string()))?, log_z))
    }

    /// The sum of the scores of the arcs of `heads`.
    pub fn score(&self, heads: &Heads) -> Result<f64> {
        self.arcs.score(heads, &self.scores)
    }

    /// The entropy in nats; see [`entropy`](super::entropy).
    pub fn entropy(&self, inference: impl Decode<Arcs> + Marginalize<Arcs>) -> Result<f64> {
        super::entropy(&inference, &self.arcs, &self.scores)
    }

    /// The log probability of `heads`; minus infinity if `inference` cannot give them.
    pub fn log_probability(
        &self,
        inference: impl Decode<Arcs> + Marginalize<Arcs>,
        heads: &Heads,
    ) -> Result<f64> {
        super::log_probability(&inference, &self.arcs, &self.scores, heads)
    }

    /// The output with the most right heads to be expected.
    pub fn minimum_bayes_risk(
        &self,
        inference: impl Decode<Arcs> + Marginalize<Arcs>,
    ) -> Result<Heads> {
        super::minimum_bayes_risk(&inference, &self.arcs, &self.scores)
    }
}
