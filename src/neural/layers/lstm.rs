//! A bidirectional LSTM with coupled input and forget gates, which needs a quarter fewer products
//! than the usual cell:
//!
//! ```text
//! [write, candidate, read] = [σ, tanh, σ](W x + U h)
//! c ← c + write × (candidate − c)
//! h ← read × c
//! ```
//!
//! The memory `c` stays within ±1, so it needs no squashing. All the sentences of a batch advance
//! together, which makes `U h` a matrix product. A ratio of polynomials stands in for tanh and σ:
//! it has their shape, at a third of the cost.

use std::cell::OnceCell;
use std::ops::Range;

use super::Linear;
use crate::neural::pass::Backward;
use crate::neural::{Builder, Matrix, Pass, Value};
use crate::{Result, simd};

#[derive(Debug, Clone, Copy)]
pub struct BiLstm {
    directions: [Direction; 2],
}

#[derive(Debug, Clone, Copy)]
struct Direction {
    input: Linear,
    recurrent: Linear,
    width: usize,
    /// Where its half of an output row starts: 0 for the direction that reads from the left.
    offset: usize,
}

/// What the backward pass needs of each word: its gates' inputs, and the state that it met.
struct Trace {
    gates: Matrix,
    memory: Matrix,
    hidden: Matrix,
}

/// A function like tanh that reaches ±1 at ±3, and its derivative.
#[inline(always)]
fn squash(x: f32) -> (f32, f32) {
    let x = simd::smaller(simd::larger(x, -3.0), 3.0);
    let (square, denominator) = (x * x, 27.0 + 9.0 * (x * x));
    let root = (27.0 - 3.0 * square) / denominator;
    (x * (27.0 + square) / denominator, root * root)
}

/// A function like the logistic one, and its derivative.
#[inline(always)]
fn gate(x: f32) -> (f32, f32) {
    let (value, derivative) = squash(0.5 * x);
    (0.5 + 0.5 * value, 0.25 * derivative)
}

#[inline(always)]
fn thirds(row: &mut [f32], width: usize) -> [&mut [f32]; 3] {
    let (first, rest) = row.split_at_mut(width);
    let (second, third) = rest.split_at_mut(width);
    [first, second, &mut third[..width]]
}

impl BiLstm {
    /// A layer whose output is `2 × width` wide.
    pub fn new(builder: &mut Builder, name: &str, inputs: usize, width: usize) -> Result<Self> {
        let mut direction = |side: &str, offset| -> Result<Direction> {
            let gates = width.saturating_mul(3);
            let input = Linear::new(builder, &format!("{name}.{side}.input"), inputs, gates)?;
            let recurrent =
                Linear::new(builder, &format!("{name}.{side}.recurrent"), width, gates)?;
            Ok(Direction { input, recurrent, width, offset })
        };
        Ok(Self { directions: [direction("forward", 0)?, direction("backward", width)?] })
    }

    /// Outside training, `shared` may name the row of `input` that each word reads.
    pub fn forward(
        self,
        pass: &mut Pass,
        input: &Value,
        shared: Option<&[usize]>,
        sentences: &[Range<usize>],
    ) -> Value {
        // With the longest first, the sentences that are still running are always a prefix.
        let mut sentences = sentences.to_vec();
        sentences.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        let mut output =
            Matrix::zeros(shared.map_or(input.height(), <[_]>::len), 2 * self.directions[0].width);
        let traces = self
            .directions
            .map(|direction| direction.run(pass, input, shared, &sentences, &mut output));
        let input = input.clone();
        pass.record(output, move |gradient, backward| {
            let mut input_gradient = input.zeros_like();
            for (direction, trace) in self.directions.into_iter().zip(traces.into_iter().flatten())
            {
                let gate_gradients = direction.run_back(backward, trace, &sentences, &gradient);
                direction.input.add_gradient(backward, &input, &gate_gradients);
                direction.input.add_input_gradient(
                    backward.weights,
                    &gate_gradients.data,
                    &mut input_gradient.data,
                );
            }
            backward.send(input.origin(), input_gradient);
        })
    }
}

impl Direction {
    /// Overwrites `rows` with the row that each running sentence reads at `time`.
    fn rows_at(self, sentences: &[Range<usize>], time: usize, rows: &mut Vec<usize>) {
        let running = sentences.iter().take_while(|sentence| time < sentence.len());
        rows.clear();
        rows.extend(
            running
                .map(|rows| if self.offset == 0 { rows.start + time } else { rows.end - 1 - time }),
        );
    }

    fn run(
        self,
        pass: &Pass,
        input: &Value,
        shared: Option<&[usize]>,
        sentences: &[Range<usize>],
        output: &mut Matrix,
    ) -> Option<Trace> {
        let width = self.width;
        let zeros = |rows| Matrix::zeros(rows, width);
        let mut trace = pass.training.then(|| Trace {
            gates: Matrix::zeros(input.height(), 3 * width),
            memory: zeros(input.height()),
            hidden: zeros(input.height()),
        });
        let [mut for_input, mut for_hidden] = [Vec::new(), Vec::new()];
        let from_input = self.input.apply(pass.weights, &input.data, input.bytes(), &mut for_input);
        let (mut memory, mut hidden) = (zeros(sentences.len()), zeros(sentences.len()));
        let (mut gates, mut rows) = (vec![0.0; 3 * width], Vec::new());
        for time in 0..sentences.first().map_or(0, Range::len) {
            self.rows_at(sentences, time, &mut rows);
            // All sentences start from the same state.
            let states = if time == 0 { 1 } else { rows.len() };
            let (running, bytes) = (&hidden.data[..states * width], OnceCell::new());
            let from_hidden = self.recurrent.apply(pass.weights, running, &bytes, &mut for_hidden);
            simd::vectorized(
                #[inline(always)]
                || {
                    for (sentence, &row) in rows.iter().enumerate() {
                        let (memory, hidden) = (memory.row_mut(sentence), hidden.row_mut(sentence));
                        let read = shared.map_or(row, |shared| shared[row]);
                        let state = sentence.min(states - 1);
                        from_hidden.put_row(state, &mut gates, |gate, term| *gate = term);
                        from_input.put_row(read, &mut gates, |gate, term| *gate += term);
                        if let Some(trace) = &mut trace {
                            trace.gates.row_mut(row).copy_from_slice(&gates);
                            trace.memory.row_mut(row).copy_from_slice(memory);
                            trace.hidden.row_mut(row).copy_from_slice(hidden);
                        }
                        let output = &mut output.row_mut(row)[self.offset..];
                        advance(thirds(&mut gates, width), memory, [hidden, output]);
                    }
                },
            );
        }
        trace
    }

    /// Adds the gradient of the recurrent map, and returns the gradient by the gates' inputs.
    fn run_back(
        self,
        backward: &mut Backward,
        mut trace: Trace,
        sentences: &[Range<usize>],
        gradient: &Matrix,
    ) -> Matrix {
        let width = self.width;
        let mut by_memory = Matrix::zeros(sentences.len(), width);
        let mut by_hidden = by_memory.clone();
        let (mut by_gates, mut rows) = (Vec::new(), Vec::new());
        for time in (0..sentences.first().map_or(0, Range::len)).rev() {
            self.rows_at(sentences, time, &mut rows);
            by_gates.clear();
            simd::vectorized(
                #[inline(always)]
                || {
                    for (sentence, &row) in rows.iter().enumerate() {
                        let (by_memory, by_hidden) =
                            (by_memory.row_mut(sentence), by_hidden.row_mut(sentence));
                        simd::add_scaled(by_hidden, 1.0, &gradient.row(row)[self.offset..]);
                        let before = &trace.memory.row(row)[..width];
                        // Each gate's input is replaced by the gradient by it.
                        let [writes, candidates, reads] = thirds(trace.gates.row_mut(row), width);
                        for unit in 0..width {
                            let (write, by_write) = gate(writes[unit]);
                            let (candidate, by_candidate) = squash(candidates[unit]);
                            let (read, by_read) = gate(reads[unit]);
                            let change = candidate - before[unit];
                            let by_output = std::mem::take(&mut by_hidden[unit]);
                            let by_after = by_memory[unit] + by_output * read;
                            reads[unit] = by_output * (before[unit] + write * change) * by_read;
                            writes[unit] = by_after * change * by_write;
                            candidates[unit] = by_after * write * by_candidate;
                            by_memory[unit] = by_after * (1.0 - write);
                        }
                        by_gates.extend_from_slice(trace.gates.row(row));
                    }
                },
            );
            self.recurrent.add_input_gradient(
                backward.weights,
                &by_gates,
                &mut by_hidden.data[..rows.len() * width],
            );
        }
        self.recurrent.add_gradient(backward, &trace.hidden, &trace.gates);
        trace.gates
    }
}

/// One step of the recurrence, from the gates' inputs.
#[inline(always)]
fn advance(
    [writes, candidates, reads]: [&mut [f32]; 3],
    memory: &mut [f32],
    [hidden, output]: [&mut [f32]; 2],
) {
    let gates = writes.iter().zip(&*candidates).zip(&*reads);
    for (((memory, hidden), output), ((&write, &candidate), &read)) in
        memory.iter_mut().zip(hidden).zip(output).zip(gates)
    {
        *memory += gate(write).0 * (squash(candidate).0 - *memory);
        let value = gate(read).0 * *memory;
        (*hidden, *output) = (value, value);
    }
}
