//! A small encoder's embeddings of whole words, started from those of a transformer's pieces.
//!
//! A random projection narrows the vectors, and keeps similar words near each other.

use std::collections::BTreeMap;

use super::Encoder;
use super::vocabulary::UNKNOWN;
use crate::neural::{Matrix, Parameters};
use crate::{Result, simd};

/// The root mean square of a borrowed vector: about that of a trained one.
const SIZE: f32 = 0.15;

impl Encoder {
    /// Overwrites in `weights` the embeddings of these forms, if `lender` is a transformer and this
    /// is not.
    pub fn borrow_embeddings<'a>(
        &self,
        weights: &mut Parameters,
        (lender, lent): (&Self, &Parameters),
        forms: impl Iterator<Item = &'a str>,
        seed: u64,
    ) -> Result<()> {
        let (Self::Recurrent(small), Self::Transformer(large)) = (self, lender) else {
            return Ok(());
        };
        let mut words = BTreeMap::new();
        for form in forms {
            let row = self.read([form])?.ids[0];
            words.extend((row != UNKNOWN && !words.contains_key(&row)).then_some((row, form)));
        }
        let table = small.embedding.table_mut(weights);
        let mut projection = Matrix::zeros(table.columns, lender.width());
        let mut random = fastrand::Rng::with_seed(seed);
        projection.data.fill_with(|| random.f32() - 0.5);

        let mut mean = vec![0.0; table.columns];
        for (&row, form) in &words {
            let (wide, own) = (large.embedding(lent, form)?, table.row_mut(row as usize));
            own.iter_mut()
                .zip(projection.rows())
                .for_each(|(own, axis)| *own = simd::dot(axis, &wide));
            simd::add_scaled(&mut mean, 1.0 / words.len() as f32, own);
        }
        for &row in words.keys() {
            let own = table.row_mut(row as usize);
            simd::add_scaled(own, -1.0, &mean);
            let scale = SIZE / (simd::dot(own, own) / own.len() as f32 + 1e-12).sqrt();
            own.iter_mut().for_each(|value| *value *= scale);
        }
        Ok(())
    }
}
