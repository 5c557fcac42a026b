//! Matrix products in f32 and int8: the only module that calls the matrix library.

use std::ops::Range;
use std::sync::OnceLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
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

    pub fn block(&self, rows: Range<usize>, columns: Range<usize>) -> View<'_> {
        self.view().slice((rows, columns))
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

/// `left × right`.
pub fn product(left: View, right: View) -> Matrix {
    let mut output = Matrix::zeros(left.rows(), right.cols());
    add_product(&mut output.data, left, right);
    output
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
    /// The kernel's layout and the sum of each row, made on first use so that a head that is not
    /// used costs nothing.
    packed: OnceLock<(PackedBMatrix<i8>, Vec<f32>)>,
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
    ///
    /// The input is quantised row by row, so a sentence's parse never depends on its neighbours
    /// in the batch.
    pub fn apply(&self, input: &[f32], bias: &[f32], output: &mut [f32]) {
        /// Rows that go through all three steps together, while they are in the cache.
        const BLOCK: usize = 60;
        let (inputs, outputs) = (self.columns, self.scales.len());
        let (packed, sums) = self.packed.get_or_init(|| self.pack());
        let mut bytes = vec![0; input.len().min(BLOCK * inputs)];
        let mut grids = [(0.0, 0.0); BLOCK];
        for (input, output) in input.chunks(BLOCK * inputs).zip(output.chunks_mut(BLOCK * outputs))
        {
            simd::vectorized(
                #[inline(always)]
                || {
                    for ((row, bytes), grid) in
                        input.chunks(inputs).zip(bytes.chunks_mut(inputs)).zip(&mut grids)
                    {
                        *grid = to_bytes(row, bytes);
                    }
                },
            );
            let left = rten_tensor::Matrix::from_data(
                [input.len() / inputs, inputs],
                &bytes[..input.len()],
            );
            let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Packed(packed));
            let totals: &mut [i32] = bytemuck::cast_slice_mut(output);
            INTEGER
                .with(|gemm| gemm.gemm(totals, left, right, GemmOptions::default()))
                .expect(SHAPES_AGREE);
            // x = least + step × byte, so w·x = step × (w·bytes) + least × Σw.
            simd::vectorized(
                #[inline(always)]
                || {
                    for (row, (least, step)) in output.chunks_mut(outputs).zip(grids) {
                        for (((value, scale), sum), bias) in
                            row.iter_mut().zip(&self.scales).zip(sums).zip(bias)
                        {
                            let total = value.to_bits() as i32 as f32;
                            *value = scale * (step * total + least * sum) + bias;
                        }
                    }
                },
            );
        }
    }

    fn pack(&self) -> (PackedBMatrix<i8>, Vec<f32>) {
        let matrix =
            rten_tensor::Matrix::from_data([self.scales.len(), self.columns], &self.values[..]);
        let sum = |row: &[i8]| row.iter().map(|&value| i32::from(value)).sum::<i32>() as f32;
        let sums = self.values.chunks(self.columns).map(sum).collect();
        (INTEGER.with(|gemm| gemm.prepack_b(matrix.transposed())), sums)
    }
}

/// Rounds a row to a grid of 256 points, and returns the grid's first point and its step.
#[inline(always)]
fn to_bytes(row: &[f32], bytes: &mut [u8]) -> (f32, f32) {
    let least = -simd::reduce(row, row, f32::NEG_INFINITY, |a, _| -a, simd::larger);
    let step = simd::larger(simd::max(row) - least, 1e-20) / 255.0;
    let inverse = 1.0 / step;
    for (byte, value) in bytes.iter_mut().zip(row) {
        *byte = ((value - least) * inverse + simd::ROUNDER).to_bits() as u8;
    }
    (least, step)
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
            input.data.fill_with(|| [255.0, 255.0, 17.0][random.usize(..3)]);
            input.rows_mut().for_each(|row| row[..2].copy_from_slice(&[0.0, 255.0]));
            let mut output = Matrix::zeros(rows, outputs);
            let quantized = Quantized::round(&weights, Quantized::PRODUCT_LIMIT);
            quantized.apply(&input.data, &vec![0.0; outputs], &mut output.data);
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
