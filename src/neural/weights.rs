//! A network's weights and their gradient. Layers hold only [`Id`]s, so one network runs on the
//! f32 weights of training and on the int8 weights of a saved model.

use std::collections::BTreeMap;

use super::Matrix;
use super::product::{Float, Quantized};
use crate::simd;
use crate::store::Archive;

/// Names a tensor in [`Parameters`] and in [`DenseGradient`].
#[derive(Debug, Clone, Copy)]
pub struct Id(pub(super) usize);

/// How a tensor is used, which decides how it is updated and stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TensorRole {
    /// Multiplies activations: 7 bits once saved.
    Product,
    /// Is read a few rows at a time: sparse updates, and 8 bits once saved.
    Table,
    /// Is small, like a bias: no weight decay, and always f32.
    Exact,
}

pub enum Storage {
    Float(Float),
    Quantized(Quantized),
}

pub struct Tensor {
    pub name: String,
    pub role: TensorRole,
    /// The factor on the learning rate; 0 freezes the tensor.
    pub rate: f32,
    pub storage: Storage,
}

impl Tensor {
    pub fn shape(&self) -> (usize, usize) {
        match &self.storage {
            Storage::Float(float) => (float.matrix().height(), float.matrix().columns),
            Storage::Quantized(quantized) => (quantized.scales.len(), quantized.columns),
        }
    }

    /// `output += self[row]`.
    #[inline(always)]
    pub fn add_row(&self, row: usize, output: &mut [f32]) {
        match &self.storage {
            Storage::Float(float) => simd::add_scaled(output, 1.0, float.matrix().row(row)),
            Storage::Quantized(quantized) => quantized.add_row(row, output),
        }
    }

    /// Starts to fetch rows of a saved table, in a loop so short that its cache misses overlap.
    pub fn prefetch(&self, rows: impl Iterator<Item = usize>) {
        if let Storage::Quantized(Quantized { values, scales, columns, .. }) = &self.storage {
            let touch = |row: usize| {
                let values = &values[row * columns..][..*columns];
                values[0] ^ values[columns / 2] ^ values[columns - 1] ^ scales[row].to_bits() as i8
            };
            std::hint::black_box(rows.map(touch).fold(0, |any, byte| any ^ byte));
        }
    }

    fn to_matrix(&self) -> Matrix {
        let (rows, columns) = self.shape();
        let mut matrix = Matrix::zeros(rows, columns);
        matrix.rows_mut().enumerate().for_each(|(row, output)| self.add_row(row, output));
        matrix
    }
}

/// All the tensors of a network.
pub struct Parameters(pub(super) Vec<Tensor>);

impl Parameters {
    pub(super) fn tensor(&self, id: Id) -> &Tensor {
        &self.0[id.0]
    }

    pub(super) fn float(&self, id: Id) -> &Float {
        match &self.tensor(id).storage {
            Storage::Float(float) => float,
            Storage::Quantized(_) => {
                unreachable!("quantised tensors are neither exact nor trained")
            }
        }
    }

    #[cfg(feature = "pretrained")]
    pub(super) fn matrix_mut(&mut self, id: Id) -> &mut Matrix {
        match &mut self.0[id.0].storage {
            Storage::Float(float) => float.matrix_mut(),
            Storage::Quantized(_) => unreachable!("quantised tensors are not trained"),
        }
    }

    /// The values of a tensor whose role is [`TensorRole::Exact`].
    pub(super) fn exact(&self, id: Id) -> &[f32] {
        &self.float(id).matrix().data
    }

    /// The number of weights.
    pub fn count(&self) -> usize {
        self.0.iter().map(|tensor| tensor.shape().0 * tensor.shape().1).sum()
    }

    /// A checksum of weights in training.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        (0..self.0.len()).for_each(|index| {
            hasher.update(bytemuck::cast_slice(&self.float(Id(index)).matrix().data))
        });
        hasher.finalize()
    }

    /// Parameters in training, as a saved model holds them.
    pub fn quantized(&self) -> Parameters {
        let quantize = |(index, tensor): (usize, &Tensor)| {
            let matrix = self.float(Id(index)).matrix();
            let storage = match tensor.role {
                TensorRole::Product => {
                    Storage::Quantized(Quantized::round(matrix, Quantized::PRODUCT_LIMIT))
                }
                TensorRole::Table => Storage::Quantized(Quantized::round(matrix, 127.0)),
                TensorRole::Exact => Storage::Float(Float::new(matrix.clone())),
            };
            Tensor { name: tensor.name.clone(), storage, ..*tensor }
        };
        Parameters(self.0.iter().enumerate().map(quantize).collect())
    }

    /// Every tensor in f32 by its name, for a new network to start from.
    pub fn to_matrices(&self) -> BTreeMap<String, Matrix> {
        self.0.iter().map(|tensor| (tensor.name.clone(), tensor.to_matrix())).collect()
    }

    pub fn save(&self, archive: &mut Archive) {
        for Tensor { name, storage, .. } in &self.0 {
            match storage {
                Storage::Float(float) => archive.put_array(name, &float.matrix().data),
                Storage::Quantized(quantized) => {
                    archive.put_array(name, &quantized.values);
                    archive.put_array(&format!("{name}.scales"), &quantized.scales);
                }
            }
        }
    }
}

/// The gradient of one tensor. It is empty until something is added to it.
#[derive(Default)]
pub(super) struct TensorGradient {
    pub dense: Vec<f32>,
    /// For a table, the rows that were read.
    pub rows: BTreeMap<usize, Vec<f32>>,
}

/// The derivative of a loss by each weight.
pub struct DenseGradient(pub(super) Vec<TensorGradient>);

impl DenseGradient {
    pub fn new(weights: &Parameters) -> Self {
        Self(weights.0.iter().map(|_| TensorGradient::default()).collect())
    }

    pub(super) fn dense(&mut self, weights: &Parameters, id: Id) -> &mut [f32] {
        let dense = &mut self.0[id.0].dense;
        dense.resize(weights.float(id).matrix().data.len(), 0.0);
        dense
    }

    pub(super) fn add_to_row(&mut self, id: Id, row: usize, values: &[f32]) {
        let sum = self.0[id.0].rows.entry(row).or_insert_with(|| vec![0.0; values.len()]);
        simd::add_scaled(sum, 1.0, values);
    }
}
