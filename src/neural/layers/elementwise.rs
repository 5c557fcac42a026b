//! Layers without weights.

use std::ops::Range;

use crate::neural::{Matrix, Pass, Value};
use crate::simd;

/// The derivative of the leaky rectifier below zero.
pub const LEAK: f32 = 0.1;

/// Applies to each value a `function` that gives its result and its derivative.
pub(super) fn activate(
    pass: &mut Pass,
    input: Value,
    function: impl Fn(f32) -> (f32, f32) + 'static,
) -> Value {
    let kept = pass.training.then(|| input.clone());
    let mut output = input.into_matrix();
    simd::vectorized(
        #[inline(always)]
        || {
            for value in &mut output.data {
                *value = function(*value).0;
            }
        },
    );
    pass.record(output, move |mut gradient, backward| {
        let Some(input) = kept else { return };
        simd::vectorized(
            #[inline(always)]
            || {
                for (gradient, &input) in gradient.data.iter_mut().zip(&input.data) {
                    *gradient *= function(input).1;
                }
            },
        );
        backward.send(input.origin(), gradient);
    })
}

pub fn leaky_relu(pass: &mut Pass, input: Value) -> Value {
    activate(pass, input, |x| (x.max(LEAK * x), if x > 0.0 { 1.0 } else { LEAK }))
}

/// The sum of a layer's output and its input: a residual connection.
pub fn add(pass: &mut Pass, first: Value, second: &Value) -> Value {
    let origins = [first.origin(), second.origin()];
    let mut output = first.into_matrix();
    simd::vectorized(
        #[inline(always)]
        || simd::add_scaled(&mut output.data, 1.0, &second.data),
    );
    pass.record(output, move |gradient, backward| {
        backward.send(origins[0], gradient.clone());
        backward.send(origins[1], gradient);
    })
}

/// The chosen rows, in the order given.
pub fn gather(pass: &mut Pass, input: &Value, rows: Vec<usize>) -> Value {
    let (origin, height, columns) = (input.origin(), input.height(), input.columns);
    let mut data = Vec::with_capacity(rows.len() * columns);
    rows.iter().for_each(|&row| data.extend_from_slice(input.row(row)));
    pass.record(Matrix { columns, data }, move |gradient, backward| {
        let mut input_gradient = Matrix::zeros(height, columns);
        for (row, gradient) in rows.into_iter().zip(gradient.rows()) {
            simd::add_scaled(input_gradient.row_mut(row), 1.0, gradient);
        }
        backward.send(origin, input_gradient);
    })
}

/// In training, silences units at random: the same ones for all the words of a sentence.
pub fn dropout(pass: &mut Pass, input: Value, sentences: &[Range<usize>]) -> Value {
    let rate = pass.dropout.units;
    if rate == 0.0 {
        return input;
    }
    let mut masks = Matrix::zeros(sentences.len(), input.columns);
    masks.data.fill_with(|| if pass.random.f32() < rate { 0.0 } else { 1.0 / (1.0 - rate) });
    let sentences = sentences.to_vec();
    let apply = move |mut matrix: Matrix| {
        for (rows, mask) in sentences.iter().zip(masks.rows()) {
            for row in rows.clone() {
                matrix.row_mut(row).iter_mut().zip(mask).for_each(|(value, mask)| *value *= mask);
            }
        }
        matrix
    };
    let origin = input.origin();
    pass.record(apply(input.into_matrix()), move |gradient, backward| {
        backward.send(origin, apply(gradient))
    })
}
