//! Layer normalisation: each row gets mean 0 and variance 1, then a learned gain and bias.

use crate::score::neural::weights::{Id, Role};
use crate::score::neural::{Builder, Pass, Value};
use crate::{Result, simd};

#[derive(Debug, Clone, Copy)]
pub struct LayerNorm {
    gain: Id,
    bias: Id,
    epsilon: f32,
}

impl LayerNorm {
    pub fn new(builder: &mut Builder, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let gain = builder.tensor(format!("{name}.weight"), Role::Exact, (width, 1), (1.0, 0.0))?;
        let bias = builder.tensor(format!("{name}.bias"), Role::Exact, (width, 1), (0.0, 0.0))?;
        Ok(Self { gain, bias, epsilon })
    }

    pub fn forward(self, pass: &mut Pass, input: Value) -> Value {
        let (gain, bias) = (pass.weights.exact(self.gain), pass.weights.exact(self.bias));
        let kept = pass.training.then(|| input.clone());
        let mut output = input.into_matrix();
        simd::vectorized(
            #[inline(always)]
            || {
                for row in output.rows_mut() {
                    self.standardize(row);
                    for ((value, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
                        *value = *value * gain + bias;
                    }
                }
            },
        );
        pass.record(output, move |mut slope, backward| {
            let Some(input) = kept else { return };
            let (gain, width) = (backward.weights.exact(self.gain), input.columns as f32);
            let mut standard = vec![0.0; input.columns];
            simd::vectorized(
                #[inline(always)]
                || {
                    for (slope, input) in slope.rows_mut().zip(input.rows()) {
                        standard.copy_from_slice(input);
                        let scale = self.standardize(&mut standard);
                        simd::add_scaled(backward.of(self.bias), 1.0, slope);
                        let sums = backward.of(self.gain).iter_mut().zip(gain);
                        for ((slope, standard), (sum, gain)) in
                            slope.iter_mut().zip(&standard).zip(sums)
                        {
                            *sum += *slope * standard;
                            *slope *= gain;
                        }
                        // Standardising removes the slope's mean, and its part along the row itself.
                        let (mean, along) =
                            (simd::sum(slope) / width, simd::dot(slope, &standard) / width);
                        for (slope, standard) in slope.iter_mut().zip(&standard) {
                            *slope = scale * (*slope - mean - along * standard);
                        }
                    }
                },
            );
            backward.send(input.origin(), slope);
        })
    }

    /// Centres and scales a row, and returns the scale.
    #[inline(always)]
    fn standardize(self, row: &mut [f32]) -> f32 {
        let mean = simd::sum(row) / row.len() as f32;
        for value in row.iter_mut() {
            *value -= mean;
        }
        let scale = (simd::dot(row, row) / row.len() as f32 + self.epsilon).sqrt().recip();
        for value in row.iter_mut() {
            *value *= scale;
        }
        scale
    }
}
