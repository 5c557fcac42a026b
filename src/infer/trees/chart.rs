//! Eisner's recurrence over any semiring, in O(n³) time and O(n²) space.
//!
//! The chart covers the words alone. The root is attached last, to one word, which is the one-root rule.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::semiring::{Semiring, Weight, sum};
use super::spans::{ChartSpan, NARROW, Shape, Table, for_each_tile};
use crate::parts::float::Float;
use crate::parts::{Arcs, Heads};

/// The inside values of a sentence of at least one word.
pub(super) struct Chart<S> {
    arcs: Arcs,
    weights: Vec<S>,
    inside: Table<S>,
}

impl<S: Semiring> Chart<S> {
    /// Fills the chart from narrow spans to wide ones.
    pub fn new(arcs: Arcs, weights: Vec<S>) -> Self {
        let mut chart = Self::of_single_words(arcs, weights);
        dispatch!(Level::new(), simd => chart.fill(simd, 1..arcs.words()));
        chart
    }

    fn of_single_words(arcs: Arcs, weights: Vec<S>) -> Self {
        let mut inside = Table::new(arcs.words());
        for shape in [Shape::Left, Shape::Right] {
            inside.row_mut(ChartSpan { shape, first: 1, width: 0 }).fill(S::ONE);
        }
        Self { arcs, weights, inside }
    }

    #[inline(always)]
    fn fill(&mut self, simd: impl Simd, widths: Range<usize>) {
        let Self { arcs, weights, inside } = self;
        for width in widths {
            // The two arcs over a span share their halves.
            inside.sum_over_splits(simd, Shape::LeftArc, width);
            let [left, right] = [Shape::LeftArc, Shape::RightArc]
                .map(|shape| inside.index(ChartSpan { shape, first: 1, width }));
            let (lefts, rights) = inside.cells[left..].split_at_mut(right - left);
            for ((first, left), right) in (1..arcs.nodes() - width).zip(lefts).zip(rights) {
                *right = left.times(weights[arcs.index(first + width, first)]);
                *left = left.times(weights[arcs.index(first, first + width)]);
            }
            inside.sum_over_splits(simd, Shape::Left, width);
            inside.sum_over_splits(simd, Shape::Right, width);
        }
    }

    /// The two spans that make up a sentence whose root is `word`.
    fn sides(&self, word: usize) -> [ChartSpan; 2] {
        [
            ChartSpan { shape: Shape::Left, first: 1, width: word - 1 },
            ChartSpan { shape: Shape::Right, first: word, width: self.arcs.words() - word },
        ]
    }

    #[inline(always)]
    fn product(&self, [a, b]: [ChartSpan; 2]) -> S {
        self.inside.get(a).times(self.inside.get(b))
    }

    /// For each word, the sum over the trees in which it is the root.
    fn by_root(&self) -> Vec<S> {
        let rooted = |word| self.product(self.sides(word)).times(self.root_weight(word));
        (1..self.arcs.nodes()).map(rooted).collect()
    }

    fn root_weight(&self, word: usize) -> S {
        self.weights[self.arcs.index(word, 0)]
    }

    /// The sum over all trees.
    pub fn total(&self) -> S {
        sum(&self.by_root())
    }

    /// Builds a tree from the top down. `choose` picks the root and then each split, given the
    /// value of each alternative.
    pub fn walk(&self, mut choose: impl FnMut(&[S]) -> usize) -> Heads {
        let mut heads = vec![0; self.arcs.words()];
        let mut options = self.by_root();
        let mut open = Vec::with_capacity(self.arcs.nodes());
        open.extend(self.sides(choose(&options) + 1));
        while let Some(span) = open.pop() {
            if let Some((dependent, head)) = span.arc() {
                heads[dependent - 1] = head;
            }
            if span.width > 0 {
                let options = &mut options[..span.width];
                for (split, option) in options.iter_mut().enumerate() {
                    *option = self.product(span.halves(split));
                }
                let [a, b] = span.halves(choose(options));
                open.push(a);
                open.push(b);
            }
        }
        heads.into()
    }
}

impl<W: Weight> Chart<W> {
    /// Fills in the probability of each arc and returns log Z, unless `W` lacks the range.
    ///
    /// A product of many weights would underflow. So whenever wide spans grow small, all weights are
    /// raised by one factor, which changes no probability.
    pub fn marginals<F: Float>(arcs: Arcs, weights: Vec<W>, marginals: &mut [F]) -> Option<f64> {
        let (mut chart, mut log_factor) = (Self::of_single_words(arcs, weights), 0.0);
        for start in (0..arcs.words()).step_by(NARROW) {
            let widths = start.max(1)..arcs.words().min(start + NARROW);
            log_factor += chart.raise(widths.start - 1);
            dispatch!(Level::new(), simd => chart.fill(simd, widths));
        }
        let total = chart.total();
        total.is_reliable().then_some(())?;
        let outside = chart.outside(marginals);
        // What underflow took from a span counts for nothing, unless a huge value multiplies it.
        let is_moderate = |table: &Table<W>| sum(&table.cells).plus(W::ONE).inverse().is_reliable();
        (log_factor == 0.0 || (is_moderate(&chart.inside) && is_moderate(&outside)))
            .then(|| total.ln() - log_factor * arcs.words() as f64)
    }

    /// Brings the spans of `width`, the widest so far, to about 1 if they are small. Returns the log
    /// of the factor on each weight. A span has as many arcs as its width.
    fn raise(&mut self, width: usize) -> f64 {
        let log_sum =
            sum(self.inside.row_mut(ChartSpan { shape: Shape::Right, first: 1, width })).ln();
        if !(-600.0..-20.0).contains(&log_sum) {
            return 0.0;
        }
        let log_factor = -log_sum / width as f64;
        let multiply = |values: &mut [W], arcs: usize| {
            let factor = W::from_score(log_factor * arcs as f64);
            values.iter_mut().for_each(|value| *value = value.times(factor));
        };
        multiply(&mut self.weights, 1);
        for (width, [row, next]) in self.inside.rows[..width + 2].array_windows().enumerate() {
            multiply(&mut self.inside.cells[row[0]..next[0]], width);
        }
        log_factor
    }

    /// The outside pass: the recurrence run backwards, which gives the derivative of log Z by each
    /// span. A span's probability is that derivative times its inside value.
    fn outside<F: Float>(&self, marginals: &mut [F]) -> Table<W> {
        let Self { arcs, inside, .. } = self;
        let (mut outside, scale) = (Table::new(arcs.words()), self.total().inverse());
        marginals.fill(F::rounded(0.0));
        for word in 1..arcs.nodes() {
            let ([a, b], above) = (self.sides(word), self.root_weight(word).times(scale));
            outside.row_mut(a)[0] = above.times(inside.get(b));
            outside.row_mut(b)[0] = above.times(inside.get(a));
            marginals[arcs.index(word, 0)] = F::rounded(above.times(self.product([a, b])).to_f64());
        }
        dispatch!(Level::new(), simd => self.descend(simd, &mut outside, marginals));
        outside
    }

    #[inline(always)]
    fn descend<F: Float>(&self, simd: impl Simd, outside: &mut Table<W>, marginals: &mut [F]) {
        let Self { arcs, weights, inside } = self;
        for width in (1..arcs.words()).rev() {
            self.pass_to_halves(simd, outside, Shape::Right, width);
            self.pass_to_halves(simd, outside, Shape::Left, width);

            for first in 1..arcs.nodes() - width {
                let mut through_arc = |shape, part: usize| {
                    let span = ChartSpan { shape, first, width };
                    marginals[part] =
                        F::rounded(outside.get(span).times(inside.get(span)).to_f64());
                    outside.get(span).times(weights[part])
                };
                let left = through_arc(Shape::LeftArc, arcs.index(first, first + width));
                let right = through_arc(Shape::RightArc, arcs.index(first + width, first));
                // The left arc's cell now stands for the halves that both arcs share.
                outside.row_mut(ChartSpan { shape: Shape::LeftArc, first, width })[0] =
                    left.plus(right);
            }
            self.pass_to_halves(simd, outside, Shape::LeftArc, width);
        }
    }

    /// Each half of each span of a row gains the span's derivative times the other half's value.
    #[inline(always)]
    fn pass_to_halves(&self, simd: impl Simd, outside: &mut Table<W>, shape: Shape, width: usize) {
        for_each_tile(
            self.arcs.words(),
            shape,
            width,
            #[inline(always)]
            |span, splits| {
                let above = *outside.block(span);
                for split in splits {
                    let [a, b] = span.halves(split);
                    W::add_products(simd, outside.block_mut(a), &above, self.inside.block(b));
                    W::add_products(simd, outside.block_mut(b), &above, self.inside.block(a));
                }
            },
        );
    }
}
