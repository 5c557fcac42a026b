//! The affine map `y = W x + b`.

use std::cell::OnceCell;

use crate::neural::pass::Backward;
use crate::neural::product::{ByteRows, add_product};
use crate::neural::weights::{Id, Storage, TensorRole};
use crate::neural::{Builder, Matrix, Parameters, Pass, Value};
use crate::{Result, simd};

#[derive(Debug, Clone, Copy)]
pub struct Linear {
    weight: Id,
    bias: Id,
    outputs: usize,
}

/// The outputs of a [`Linear`]. They are scaled back and get their bias only as they are read,
/// which saves a pass through memory.
pub(super) struct Image<'a> {
    /// Integers; or, without `steps`, the bits of floats that need no scaling.
    sums: &'a [i32],
    /// The scale of each row.
    steps: Option<&'a [f32]>,
    /// The scale of each column.
    scales: &'a [f32],
    bias: &'a [f32],
}

impl Image<'_> {
    /// Calls `put` with each place of `output` and its value in one row.
    #[inline(always)]
    pub fn put_row(&self, row: usize, output: &mut [f32], put: impl Fn(&mut f32, f32)) {
        let sums = &self.sums[row * self.bias.len()..];
        let entries = output.iter_mut().zip(sums).zip(self.scales).zip(self.bias);
        let Some(step) = self.steps.map(|steps| steps[row]) else {
            for (((place, &sum), _), bias) in entries {
                put(place, f32::from_bits(sum as u32) + bias);
            }
            return;
        };
        for (((place, &sum), scale), bias) in entries {
            put(place, sum as f32 * (scale * step) + bias);
        }
    }
}

impl Linear {
    pub fn new(builder: &mut Builder, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Self::with_spread(builder, name, inputs, outputs, (inputs as f32).sqrt().recip())
    }

    /// A map to scores, which starts with no preference.
    pub fn scorer(
        builder: &mut Builder,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        Self::with_spread(builder, name, inputs, outputs, 0.0)
    }

    fn with_spread(
        builder: &mut Builder,
        name: &str,
        inputs: usize,
        outputs: usize,
        spread: f32,
    ) -> Result<Self> {
        let weight = builder.tensor(
            format!("{name}.weight"),
            TensorRole::Product,
            (outputs, inputs),
            (0.0, spread),
        )?;
        let bias =
            builder.tensor(format!("{name}.bias"), TensorRole::Exact, (outputs, 1), (0.0, 0.0))?;
        Ok(Self { weight, bias, outputs })
    }

    pub fn forward(self, pass: &mut Pass, input: &Value) -> Value {
        let mut scratch = Vec::new();
        let image = self.apply(pass.weights, &input.data, input.bytes(), &mut scratch);
        let mut output = Matrix::zeros(input.height(), self.outputs);
        simd::vectorized(
            #[inline(always)]
            || {
                for (row, output) in output.rows_mut().enumerate() {
                    image.put_row(row, output, |place, value| *place = value);
                }
            },
        );
        let input = input.clone();
        pass.record(output, move |gradient, backward| {
            let mut input_gradient = input.zeros_like();
            self.add_input_gradient(backward.weights, &gradient.data, &mut input_gradient.data);
            self.add_gradient(backward, &input, &gradient);
            backward.send(input.origin(), input_gradient);
        })
    }

    /// Maps each row of `input`. `bytes` keeps the rounded input for other layers.
    pub(super) fn apply<'a>(
        self,
        weights: &'a Parameters,
        input: &[f32],
        bytes: &'a OnceCell<ByteRows>,
        scratch: &'a mut Vec<i32>,
    ) -> Image<'a> {
        let bias = weights.exact(self.bias);
        match &weights.tensor(self.weight).storage {
            // The matrix library cannot lay out no rows.
            _ if input.is_empty() => Image { sums: &[], steps: None, scales: bias, bias },
            Storage::Quantized(quantized) => {
                let input = bytes.get_or_init(|| ByteRows::new(input, quantized.columns));
                let sums = quantized.multiply(input, scratch);
                Image { sums, steps: Some(&input.steps), scales: &quantized.scales, bias }
            }
            Storage::Float(float) => {
                Image { sums: float.multiply(input, scratch), steps: None, scales: bias, bias }
            }
        }
    }

    pub(super) fn add_input_gradient(
        self,
        weights: &Parameters,
        gradient: &[f32],
        input_gradient: &mut [f32],
    ) {
        weights.float(self.weight).apply(gradient, false, input_gradient);
    }

    pub(super) fn add_gradient(self, backward: &mut Backward, input: &Matrix, gradient: &Matrix) {
        if backward.weights.tensor(self.weight).rate == 0.0 {
            return;
        }
        add_product(backward.of(self.weight), gradient.view().transposed(), input.view());
        let bias = backward.of(self.bias);
        gradient.rows().for_each(|row| simd::add_scaled(bias, 1.0, row));
    }
}
