//! The affine map `y = W x + b`.

use std::cell::OnceCell;

use crate::score::neural::pass::Backward;
use crate::score::neural::product::{ByteRows, add_product};
use crate::score::neural::weights::{Id, Role, Storage};
use crate::score::neural::{Builder, Matrix, Pass, Value, Weights};
use crate::{Result, simd};

#[derive(Debug, Clone, Copy)]
pub struct Linear {
    weight: Id,
    bias: Id,
    outputs: usize,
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
            Role::Product,
            (outputs, inputs),
            (0.0, spread),
        )?;
        let bias = builder.tensor(format!("{name}.bias"), Role::Exact, (outputs, 1), (0.0, 0.0))?;
        Ok(Self { weight, bias, outputs })
    }

    pub fn forward(self, pass: &mut Pass, input: &Value) -> Value {
        let mut output = Matrix::zeros(input.height(), self.outputs);
        self.apply(pass.weights, &input.data, input.bytes(), &mut output.data);
        let input = input.clone();
        pass.record(output, move |slope, backward| {
            let mut input_slope = input.zeros_like();
            self.add_input_slope(backward.weights, &slope.data, &mut input_slope.data);
            self.add_gradient(backward, &input, &slope);
            backward.send(input.origin(), input_slope);
        })
    }

    /// Overwrites each row of `output` with the image of that row of `input`. `bytes` keeps
    /// the rounded input for other layers.
    pub(super) fn apply(
        self,
        weights: &Weights,
        input: &[f32],
        bytes: &OnceCell<ByteRows>,
        output: &mut [f32],
    ) {
        let bias = weights.exact(self.bias);
        match &weights.tensor(self.weight).storage {
            Storage::Quantized(quantized) => quantized.apply(
                bytes.get_or_init(|| ByteRows::new(input, quantized.columns)),
                bias,
                output,
            ),
            Storage::Float(float) => {
                output.chunks_mut(self.outputs).for_each(|row| row.copy_from_slice(bias));
                float.apply(input, true, output);
            }
        }
    }

    pub(super) fn add_input_slope(self, weights: &Weights, slope: &[f32], input_slope: &mut [f32]) {
        weights.float(self.weight).apply(slope, false, input_slope);
    }

    pub(super) fn add_gradient(self, backward: &mut Backward, input: &Matrix, slope: &Matrix) {
        add_product(backward.of(self.weight), slope.view().transposed(), input.view());
        let bias = backward.of(self.bias);
        slope.rows().for_each(|row| simd::add_scaled(bias, 1.0, row));
    }
}
