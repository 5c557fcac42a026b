//! A table of vectors, one for each feature.

use crate::neural::weights::{Id, TensorRole};
use crate::neural::{Builder, Matrix, Pass, Value};
use crate::{Result, simd};

#[derive(Debug, Clone, Copy)]
pub struct Embedding {
    table: Id,
    width: usize,
}

impl Embedding {
    pub fn new(builder: &mut Builder, name: &str, features: usize, width: usize) -> Result<Self> {
        Self::with_spread(builder, name, (features, width), 0.1)
    }

    /// A table whose fresh values are uniform within `spread` of zero.
    pub fn with_spread(
        builder: &mut Builder,
        name: &str,
        (features, width): (usize, usize),
        spread: f32,
    ) -> Result<Self> {
        let table =
            builder.tensor(name.into(), TensorRole::Table, (features, width), (0.0, spread))?;
        Ok(Self { table, width })
    }

    /// Its table, among weights in training.
    #[cfg(feature = "pretrained")]
    pub fn table_mut(self, weights: &mut crate::neural::Parameters) -> &mut Matrix {
        weights.matrix_mut(self.table)
    }

    /// Makes `rows` rows, and adds a feature's vector to a row for each `(row, feature)`.
    pub fn forward(self, pass: &mut Pass, rows: usize, features: Vec<(usize, u32)>) -> Value {
        let table = pass.weights.tensor(self.table);
        table.prefetch(features.iter().map(|&(_, feature)| feature as usize));
        let mut output = Matrix::zeros(rows, self.width);
        simd::vectorized(
            #[inline(always)]
            || {
                for &(row, feature) in &features {
                    table.add_row(feature as usize, output.row_mut(row));
                }
            },
        );
        let frozen = table.rate == 0.0;
        pass.record(output, move |gradient, backward| {
            for (row, feature) in features.into_iter().filter(|_| !frozen) {
                backward.gradient.add_to_row(self.table, feature as usize, gradient.row(row));
            }
        })
    }
}
