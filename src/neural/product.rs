//! Matrix products in f32 and int8: the only module that calls the matrix library.

use std::sync::OnceLock;

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedAMatrix,
    PackedBMatrix, QuantParams,
};
use rten_tensor::{Layout, MatrixLayout};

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
    if left.rows() > 1 || right.is_empty() {
        return accumulate(output, left, GemmInputB::Unpacked(right));
    }
    // The library's own way with a single row rounds differently for each number of threads.
    accumulate(output, left, GemmInputB::Packed(&FLOAT.with(|gemm| gemm.prepack_b(right))));
}

/// Parameters in training, with a row for each output.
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

    /// `input × Wᵀ`, in `scratch`.
    pub fn multiply<'a>(&self, input: &[f32], scratch: &'a mut Vec<i32>) -> &'a [i32] {
        scratch.clear();
        scratch.resize(input.len() / self.matrix.columns * self.matrix.height(), 0);
        self.apply(input, true, bytemuck::cast_slice_mut(scratch));
        scratch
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

/// Parameters in a saved model: integers, and a scale for each row.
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

    /// The integer sums of `input × Wᵀ`, in the memory of `scratch`.
    pub fn multiply<'a>(&self, input: &ByteRows, scratch: &'a mut Vec<i32>) -> &'a [i32] {
        let outputs = self.scales.len();
        let weights = self.packed.get_or_init(|| {
            let matrix = rten_tensor::Matrix::from_data([outputs, self.columns], &self.values[..]);
            INTEGER.with(|gemm| gemm.prepack_b(matrix.transposed()))
        });
        let size = input.steps.len() * outputs;
        scratch.reserve_exact(size);
        let sums = &mut scratch.spare_capacity_mut()[..size];
        let (left, right) = (GemmInputA::Packed(&input.packed), GemmInputB::Packed(weights));
        INTEGER
            .with(|gemm| gemm.gemm_uninit(sums, left, right, GemmUninitOptions::default()))
            .expect(SHAPES_AGREE)
    }
}

/// Activations rounded to bytes, in the kernel's layout.
///
/// Each row has a grid of its own, so a sentence's parse never depends on its neighbours in the
/// batch.
pub struct ByteRows {
    packed: PackedAMatrix<u8>,
    /// What 1 stands for in each row.
    pub steps: Vec<f32>,
}

impl ByteRows {
    pub fn new(values: &[f32], columns: usize) -> Self {
        let height = values.len() / columns;
        let (mut bytes, mut zeros, mut steps) =
            (vec![0; values.len()], Vec::with_capacity(height), Vec::with_capacity(height));
        simd::vectorized(
            #[inline(always)]
            || {
                let size = GRIDS * columns;
                for (values, bytes) in values.chunks(size).zip(bytes.chunks_mut(size)) {
                    let Grids { offsets, steps: own, inverses } = Grids::new(values, columns);
                    let rows = values.chunks(columns).zip(bytes.chunks_mut(columns));
                    for (row, (values, bytes)) in rows.enumerate() {
                        let (inverse, offset) = (inverses[row], offsets[row]);
                        for (byte, value) in bytes.iter_mut().zip(values) {
                            *byte = (value * inverse + offset).to_bits() as u8;
                        }
                        zeros.push(offset.to_bits() as u8);
                        steps.push(own[row]);
                    }
                }
            },
        );
        let matrix = rten_tensor::Matrix::from_data([height, columns], &bytes[..]);
        let zeros = QuantParams { zero_point: &zeros };
        let packed = INTEGER.with(|gemm| gemm.prepack_a_quantized(matrix, zeros));
        Self { packed: packed.expect(SHAPES_AGREE), steps }
    }
}

/// The rows whose grids are found together, so that one division serves them all.
const GRIDS: usize = 16;

/// For each of a few rows, a grid of 256 points that covers it.
struct Grids {
    /// The byte that stands for zero, plus [`simd::ROUNDER`].
    offsets: [f32; GRIDS],
    steps: [f32; GRIDS],
    inverses: [f32; GRIDS],
}

impl Grids {
    #[inline(always)]
    fn new(values: &[f32], columns: usize) -> Self {
        let (mut above, mut below) = ([0.0; GRIDS], [0.0; GRIDS]);
        for ((row, above), below) in values.chunks(columns).zip(&mut above).zip(&mut below) {
            // Read as signed integers the largest float is the highest, and read as unsigned ones
            // the most negative is. Unlike those of floats, their maxima may be taken in any order.
            let (mut highest, mut lowest) = (0_i32, (-0.0_f32).to_bits());
            for value in row {
                highest = highest.max(value.to_bits() as i32);
                lowest = lowest.max(value.to_bits());
            }
            (*above, *below) = (f32::from_bits(highest as u32), -f32::from_bits(lowest));
        }
        let [mut offsets, mut steps, mut inverses] = [[0.0; GRIDS]; 3];
        for row in 0..GRIDS {
            // One step is spare, since zero is moved up to a point of the grid.
            steps[row] = simd::larger(above[row] + below[row], 1e-20) / 254.0;
            offsets[row] = (below[row] / steps[row] + 0.5) + simd::ROUNDER;
            inverses[row] = 1.0 / steps[row];
        }
        Self { offsets, steps, inverses }
    }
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
            let (quantized, mut scratch) =
                (Quantized::round(&weights, Quantized::PRODUCT_LIMIT), Vec::new());
            let sums = quantized.multiply(&ByteRows::new(&input.data, inputs), &mut scratch);
            for (input, output) in input.rows().zip(sums.chunks(outputs)) {
                for (weights, &found) in weights.rows().zip(output) {
                    let expected: i32 =
                        input.iter().zip(weights).map(|(a, b)| (a * b) as i32).sum();
                    assert_eq!(found, expected);
                }
            }
        }
    }
}
