//! Loops compiled for each instruction set, with the best one chosen at run time.
//!
//! Kernels are plain Rust that the compiler vectorises. None relies on a lane count or on fused
//! multiply-add, so every instruction set computes the same bits.

use fearless_simd::{Level, dispatch};

/// Runs `kernel` with the widest vectors of this CPU.
///
/// Only code inlined into the closure gains from it: mark the closure, and what it calls in its
/// loops, `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), _simd => kernel())
}

/// Partial results that a reduction keeps, so that it can be vectorised in a fixed order.
const LANES: usize = 16;

/// As many floats as the widest vector holds, within one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Register([f32; LANES]);

/// Reduces `term(a[i], b[i])` over all `i` with `join`, whose neutral element is `unit`.
#[inline(always)]
pub fn reduce(
    a: &[f32],
    b: &[f32],
    unit: f32,
    term: impl Fn(f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [unit; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
        }
    }
    // Hidden from the optimiser, which otherwise narrows the loop above to suit the fold below.
    let Register(lanes) = std::hint::black_box(Register(lanes));
    let eight: [f32; 8] = std::array::from_fn(|lane| join(lanes[lane], lanes[lane + 8]));
    let four: [f32; 4] = std::array::from_fn(|lane| join(eight[lane], eight[lane + 4]));
    let mut total = join(join(four[0], four[2]), join(four[1], four[3]));
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total = join(total, term(a, b));
    }
    total
}

/// The dot product of two slices of one length.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce(a, b, 0.0, |a, b| a * b, |a, b| a + b)
}

/// Fills a row of `table` for each of `queries` with its dot products with the rows of `keys`.
/// Those are `width` long, and the rest of a longer query is ignored.
#[inline(always)]
pub fn dots(queries: &[&[f32]], keys: &[f32], width: usize, table: &mut [f32]) {
    // The lanes are keys, so no sum crosses lanes; four queries at once keep the adders busy.
    let mut columns = vec![Register([0.0; LANES]); width];
    let count = keys.len() / width;
    for (block, keys) in keys.chunks(LANES * width).enumerate() {
        for (lane, key) in keys.chunks(width).enumerate() {
            for (column, &value) in columns.iter_mut().zip(key) {
                column.0[lane % LANES] = value;
            }
        }
        for (queries, table) in queries.chunks(4).zip(table.chunks_mut(4 * count)) {
            let query = |row: usize| &queries[row.min(queries.len() - 1)][..width];
            let (queries, columns) = ([query(0), query(1), query(2), query(3)], &columns[..width]);
            let mut sums = [[0.0; LANES]; 4];
            for unit in 0..width {
                for row in 0..4 {
                    for (sum, key) in sums[row].iter_mut().zip(&columns[unit].0) {
                        *sum += queries[row][unit] * key;
                    }
                }
            }
            for (row, sums) in table.chunks_mut(count).zip(std::hint::black_box(sums)) {
                row[block * LANES..].iter_mut().zip(sums).for_each(|(dot, sum)| *dot = sum);
            }
        }
    }
}

/// The sum of the values.
#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    reduce(values, values, 0.0, |a, _| a, |a, b| a + b)
}

/// The larger value, in one instruction: unlike `f32::max` it does not look for NaN.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The smaller value, likewise.
#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The largest value, or minus infinity if there is none.
#[inline(always)]
pub fn max(values: &[f32]) -> f32 {
    reduce(values, values, f32::NEG_INFINITY, |a, _| a, larger)
}

/// `target += scale * source`.
#[inline(always)]
pub fn add_scaled(target: &mut [f32], scale: f32, source: &[f32]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += scale * source;
    }
}

/// Adding 1.5 × 2²³ to a small float rounds it, and leaves the integer in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// e to the power `x`, without branches, to a relative error of 1e-6. It is exactly 0 below -87,
/// and constant above 87.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // e^x = 2^k e^r, where k is the integer nearest to x / ln 2. ln 2 is split into a part whose
    // product with k is exact, and the rest.
    let clamped = -larger(-larger(x, -87.0), -87.0);
    let shifted = clamped * std::f32::consts::LOG2_E + ROUNDER;
    let k = shifted - ROUNDER;
    let r = clamped - k * (355.0 / 512.0) + k * 2.121_944_4e-4;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * tail));
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    if x < -87.0 { 0.0 } else { series * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_within_its_error_bound() {
        for step in -8600..8600 {
            let x = step as f32 / 100.0;
            assert!((f64::from(exp(x)) / f64::from(x).exp() - 1.0).abs() < 1e-6, "{x}");
        }
        assert_eq!(exp(f32::NEG_INFINITY), 0.0);
    }

    #[test]
    fn the_dispatched_and_portable_paths_give_the_same_bits() {
        let values: Vec<f32> = (0..1001).map(|i| (i as f32).sin() * 9.0).collect();
        let mut powers = values.clone();
        let dispatched = vectorized(
            #[inline(always)]
            || {
                powers.iter_mut().for_each(|x| *x = exp(*x));
                dot(&powers, &values)
            },
        );
        let portable: Vec<f32> = values.iter().map(|&x| exp(x)).collect();
        assert_eq!(dispatched.to_bits(), dot(&portable, &values).to_bits());
    }
}
