//! One run of a network over a batch. In training it keeps each layer's backward pass, and replays
//! them in reverse.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use super::product::ByteRows;
use super::weights::Id;
use super::{Gradient, Matrix, Weights};
use crate::simd;

/// The output of a layer.
#[derive(Clone)]
pub struct Value {
    matrix: Rc<Matrix>,
    /// The matrix for int8 products, shared by all the layers that read it.
    bytes: Rc<OnceCell<ByteRows>>,
    step: usize,
}

impl Deref for Value {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        &self.matrix
    }
}

impl Value {
    /// The matrix, copied only if a backward pass or another layer still needs it.
    pub fn into_matrix(self) -> Matrix {
        Rc::unwrap_or_clone(self.matrix)
    }

    pub(super) fn bytes(&self) -> &OnceCell<ByteRows> {
        &self.bytes
    }

    /// What a backward pass needs in order to send a slope to this value.
    pub(super) fn origin(&self) -> Origin {
        Origin(self.step)
    }
}

/// The layer that made a [`Value`].
#[derive(Clone, Copy)]
pub(super) struct Origin(usize);

/// The shares of what training leaves out at random.
#[derive(Debug, Clone, Copy, Default)]
pub struct Dropout {
    /// Of the units between layers.
    pub units: f32,
    /// Of the embeddings of whole words.
    pub words: f32,
    /// Of the embeddings of shapes and affixes.
    pub affixes: f32,
}

type BackwardPass = Box<dyn FnOnce(Matrix, &mut Backward)>;

/// A forward pass in progress.
pub struct Pass<'a> {
    pub(super) weights: &'a Weights,
    pub(super) dropout: Dropout,
    pub(super) random: fastrand::Rng,
    pub(super) training: bool,
    steps: Vec<BackwardPass>,
    slopes: Vec<Option<Matrix>>,
}

impl<'a> Pass<'a> {
    /// A pass that only predicts.
    pub fn new(weights: &'a Weights) -> Self {
        Self { training: false, ..Self::training(weights, Dropout::default(), 0) }
    }

    /// A pass over f32 weights that can be run backward.
    pub fn training(weights: &'a Weights, dropout: Dropout, seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { weights, dropout, random, training: true, steps: Vec::new(), slopes: Vec::new() }
    }

    /// Keeps a layer's output, and its backward pass, which is given the loss's slope by that output.
    pub(super) fn record(
        &mut self,
        output: Matrix,
        backward: impl FnOnce(Matrix, &mut Backward) + 'static,
    ) -> Value {
        let step = self.steps.len();
        if self.training {
            self.steps.push(Box::new(backward));
            self.slopes.push(None);
        }
        Value { matrix: Rc::new(output), bytes: Rc::default(), step }
    }

    /// Adds the derivative of a loss by `value`.
    pub fn add_slope(&mut self, value: &Value, slope: Matrix) {
        add(&mut self.slopes[value.step], slope);
    }

    /// Adds the derivative of the losses by each weight to `gradient`.
    pub fn backward(self, gradient: &mut Gradient) {
        let mut backward = Backward { weights: self.weights, gradient, slopes: self.slopes };
        for (step, backward_pass) in self.steps.into_iter().enumerate().rev() {
            if let Some(slope) = backward.slopes[step].take() {
                backward_pass(slope, &mut backward);
            }
        }
    }
}

/// Where a layer's backward pass puts its results.
pub(super) struct Backward<'a> {
    pub weights: &'a Weights,
    pub gradient: &'a mut Gradient,
    slopes: Vec<Option<Matrix>>,
}

impl Backward<'_> {
    /// Passes on the slope by one of the layer's inputs.
    pub fn send(&mut self, input: Origin, slope: Matrix) {
        add(&mut self.slopes[input.0], slope);
    }

    /// The gradient of one of the layer's tensors, to add to.
    pub fn of(&mut self, id: Id) -> &mut [f32] {
        self.gradient.dense(self.weights, id)
    }
}

fn add(sum: &mut Option<Matrix>, term: Matrix) {
    match sum {
        Some(sum) => simd::add_scaled(&mut sum.data, 1.0, &term.data),
        None => *sum = Some(term),
    }
}
