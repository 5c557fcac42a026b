//! Matrix products in f32 and int8: the only module that calls the matrix library.

use std::sync::OnceLock;

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix, PackedBMatrix, QuantParams,
};
use rten_tensor::MatrixLayout;

use super::Matrix;
use crate::simd;

/// A strided view of a matrix.
pub type View<'a> = rten_tensor::Matrix<'a, f32>;

thread_local! {
    static FLOAT: GemmExecutor = GemmExecutor::new();
    static INTEGER: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

const SHAPES_AGREE: &str = "layers check their shapes when they are built";

impl Matrix {
    pub fn view(&self) -> View<'_> {
        View::from_data([self.height(), self.columns], &self.data[..])
    }
}

fn accumulate(output: &mut [f32], left: View, right: GemmInputB<f32>) {
    let options = GemmOptions { beta: 1.0, ..Default::default() };
    FLOAT
        .with(|gemm| gemm.gemm(output, GemmInputA::Unpacked(left), right, options))
        .expect(SHAPES_AGREE);
}

/// `output += left × right`.
pub fn add_product(output: &mut [f32], left: View, right: View) {
    accumulate(output, left, GemmInputB::Unpacked(right));
}

/// Weights in training, with a row for each output.
pub struct Float {
    matrix: Matrix,
    /// The matrix and its transpose in the kernel's layout, kept for products of few rows, which
    /// would spend most of their time laying it out.
    packed: [OnceLock<PackedBMatrix<f32>>; 2],
}

impl Float {
    pub fn new(matrix: Matrix) -> Self {
        Self { matrix, packed: Default::default() }
    }

    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    pub fn matrix_mut(&mut self) -> &mut Matrix {
        self.packed = Default::default();
        &mut self.matrix
    }

    /// `output += input × W`, or `input × Wᵀ` if `transposed`.
    pub fn apply(&self, input: &[f32], transposed: bool, output: &mut [f32]) {
        let right = if transposed { self.matrix.view().transposed() } else { self.matrix.view() };
        let left = View::from_data([input.len() / right.rows(), right.rows()], input);
        if left.rows() >= 64 {
            return add_product(output, left, right);
        }
        let packed = self.packed[usize::from(transposed)]
            .get_or_init(|| FLOAT.with(|gemm| gemm.prepack_b(right)));
        accumulate(output, left, GemmInputB::Packed(packed));
    }
}

/// Weights in a saved model: integers, and a scale for each row.
pub struct Quantized {
    pub values: Vec<i8>,
    pub scales: Vec<f32>,
    pub columns: usize,
    /// The kernel's layout, made on first use so that a head that is not used costs nothing.
    packed: OnceLock<PackedBMatrix<i8>>,
}

impl Quantized {
    /// The largest weight in a product. Without VNNI the CPU adds two products of a byte and a
    /// weight in 16 bits; at 7 bits that never saturates, so every CPU gives the same sums.
    pub const PRODUCT_LIMIT: f32 = 63.0;

    pub fn new(values: Vec<i8>, scales: Vec<f32>, columns: usize) -> Self {
        Self { values, scales, columns, packed: OnceLock::new() }
    }

    /// Rounds each row to integers of at most `limit`.
    pub fn round(matrix: &Matrix, limit: f32) -> Self {
        let largest = |row| simd::reduce(row, row, f32::MIN_POSITIVE, |a, _| a.abs(), simd::larger);
        let scales: Vec<f32> = matrix.rows().map(|row| largest(row) / limit).collect();
        let mut values = Vec::with_capacity(matrix.data.len());
        for (row, scale) in matrix.rows().zip(&scales) {
            values
                .extend(row.iter().map(|weight| (weight / scale + simd::ROUNDER).to_bits() as i8));
        }
        Self::new(values, scales, matrix.columns)
    }

    /// `output += W[row]`.
    #[inline(always)]
    pub fn add_row(&self, row: usize, output: &mut [f32]) {
        let scale = self.scales[row];
        for (output, &value) in output.iter_mut().zip(&self.values[row * self.columns..]) {
            *output += scale * f32::from(value);
        }
    }

    /// `output = input × Wᵀ + bias`.
    pub fn apply(&self, input: &ByteRows, bias: &[f32], output: &mut [f32]) {
        let outputs = self.scales.len();
        let weights = self.packed.get_or_init(|| {
            let matrix = rten_tensor::Matrix::from_data([outputs, self.columns], &self.values[..]);
            INTEGER.with(|gemm| gemm.prepack_b(matrix.transposed()))
        });
        for ((bytes, steps), output) in input.0.iter().zip(output.chunks_mut(BLOCK * outputs)) {
            let (left, right) = (GemmInputA::Packed(bytes), GemmInputB::Packed(weights));
            let totals: &mut [i32] = bytemuck::cast_slice_mut(output);
            INTEGER
                .with(|gemm| gemm.gemm(totals, left, right, GemmOptions::default()))
                .expect(SHAPES_AGREE);
            let (scales, bias) = (&self.scales[..], &bias[..outputs]);
            simd::vectorized(
                #[inline(always)]
                move || {
                    for (row, &step) in output.chunks_exact_mut(outputs).zip(steps) {
                        for ((value, scale), bias) in row.iter_mut().zip(scales).zip(bias) {
                            *value = value.to_bits() as i32 as f32 * (scale * step) + bias;
                        }
                    }
                },
            );
        }
    }
}

/// Rows that are multiplied and scaled back together, while they are in the cache.
const BLOCK: usize = 48;

/// Activations rounded to bytes, in blocks in the kernel's layout, with the step of each row.
///
/// Each row has a grid of its own, so a sentence's parse never depends on its neighbours in the
/// batch.
pub struct ByteRows(Vec<(PackedAMatrix<u8>, [f32; BLOCK])>);

impl ByteRows {
    pub fn new(values: &[f32], columns: usize) -> Self {
        let mut bytes = vec![0; values.len().min(BLOCK * columns)];
        let block = |values: &[f32]| {
            let (rows, bytes) = (values.len() / columns, &mut bytes[..values.len()]);
            let (mut zeros, mut steps) = ([0; BLOCK], [0.0; BLOCK]);
            simd::vectorized(
                #[inline(always)]
                || {
                    for ((row, zero), step) in
                        values.chunks_exact(columns).zip(&mut zeros).zip(&mut steps)
                    {
                        (*zero, *step) = grid(row);
                    }
                    let rows = values.chunks_exact(columns).zip(bytes.chunks_exact_mut(columns));
                    for ((row, bytes), (&zero, step)) in rows.zip(zeros.iter().zip(&steps)) {
                        let (inverse, offset) = (1.0 / step, simd::ROUNDER + f32::from(zero));
                        for (byte, value) in bytes.iter_mut().zip(row) {
                            *byte = (value * inverse + offset).to_bits() as u8;
                        }
                    }
                },
            );
            let matrix = rten_tensor::Matrix::from_data([rows, columns], &*bytes);
            let zeros = QuantParams { zero_point: &zeros[..rows] };
            (
                INTEGER.with(|gemm| gemm.prepack_a_quantized(matrix, zeros)).expect(SHAPES_AGREE),
                steps,
            )
        };
        Self(values.chunks(BLOCK * columns).map(block).collect())
    }
}

/// The byte that stands for zero, and the step, of a grid of 256 points that covers a row.
#[inline(always)]
fn grid(row: &[f32]) -> (u8, f32) {
    // Read as signed integers the largest float is the highest, and read as unsigned ones the most
    // negative is. Unlike those of floats, maxima of integers may be taken in any order.
    let (mut highest, mut lowest) = (0_i32, (-0.0_f32).to_bits());
    for value in row {
        highest = highest.max(value.to_bits() as i32);
        lowest = lowest.max(value.to_bits());
    }
    let (above, below) = (f32::from_bits(highest as u32), -f32::from_bits(lowest));
    // One step is spare, since zero is moved up to a point of the grid.
    let step = simd::larger(above + below, 1e-20) / 254.0;
    (((below / step + 0.5) + simd::ROUNDER).to_bits() as u8, step)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Inputs on the grid and integer weights lose nothing to rounding, so the kernel that this CPU
    /// selects must give exactly what a portable loop gives, at the extremes too.
    #[test]
    fn int8_products_equal_a_portable_loop() {
        let mut random = fastrand::Rng::with_seed(1);
        for (rows, inputs, outputs) in [(1, 2, 1), (7, 128, 384), (130, 37, 19), (3, 3072, 5)] {
            let mut weights = Matrix::zeros(outputs, inputs);
            weights.data.fill_with(|| [-63.0, 63.0, 63.0, 5.0][random.usize(..4)]);
            weights.rows_mut().for_each(|row| row[0] = 63.0);
            let mut input = Matrix::zeros(rows, inputs);
            input.data.fill_with(|| [253.0, 253.0, -1.0, 17.0][random.usize(..4)]);
            input.rows_mut().for_each(|row| row[..2].copy_from_slice(&[-1.0, 253.0]));
            let mut output = Matrix::zeros(rows, outputs);
            let quantized = Quantized::round(&weights, Quantized::PRODUCT_LIMIT);
            quantized.apply(
                &ByteRows::new(&input.data, inputs),
                &vec![0.0; outputs],
                &mut output.data,
            );
            for (input, output) in input.rows().zip(output.rows()) {
                for (weights, &found) in weights.rows().zip(output) {
                    let expected: i32 =
                        input.iter().zip(weights).map(|(a, b)| (a * b) as i32).sum();
                    assert_eq!(found, expected as f32);
                }
            }
        }
    }
}
