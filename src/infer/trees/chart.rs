//! Eisner's recurrence over any semiring, in O(n³) time and O(n²) space.
//!
//! The chart is stored by width, so spans of equal width fill a vector register together. It
//! covers the words alone. The root is attached last, to one word, which is the one-root rule.

use super::semiring::{Semiring, Weight, sum};
use crate::parts::{Arcs, Heads};
use crate::simd;

/// Rows are padded with zeros to a multiple of this, so that no loop ends in scalar steps.
const LANES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// The last word heads all the others (a complete span).
    Left,
    /// The first word heads all the others.
    Right,
    /// An arc from the last word to the first, with all that lies under it (an incomplete span).
    LeftArc,
    /// An arc from the first word to the last.
    RightArc,
}

/// The words `first..=first + width`.
#[derive(Debug, Clone, Copy)]
struct Span {
    shape: Shape,
    first: usize,
    width: usize,
}

impl Span {
    /// The recurrence: a span is the sum, over each `split` below its width, of the product of
    /// these two smaller spans, times the weight of its arc if it has one.
    #[inline(always)]
    fn halves(self, split: usize) -> [Span; 2] {
        let Self { shape, first, width } = self;
        let left = |shape, width| Span { shape, first, width };
        let right = |shape, skip| Span { shape, first: first + skip, width: width - skip };
        match shape {
            Shape::Left => [left(Shape::Left, split), right(Shape::LeftArc, split)],
            Shape::Right => [left(Shape::RightArc, split + 1), right(Shape::Right, split + 1)],
            _ => [left(Shape::Right, split), right(Shape::Left, split + 1)],
        }
    }

    /// The `(dependent, head)` of an incomplete span.
    #[inline(always)]
    fn arc(self) -> Option<(usize, usize)> {
        match self.shape {
            Shape::LeftArc => Some((self.first, self.first + self.width)),
            Shape::RightArc => Some((self.first + self.width, self.first)),
            Shape::Left | Shape::Right => None,
        }
    }
}

/// A value for each span.
struct Table<S> {
    words: usize,
    cells: Vec<S>,
}

impl<S: Semiring> Table<S> {
    fn new(words: usize) -> Self {
        Self { words, cells: vec![S::ZERO; 2 * words * (words + 2 * LANES + 1)] }
    }

    /// Each width has four rows, and rows are one cell shorter than those of the width before.
    #[inline(always)]
    fn index(&self, Span { shape, first, width }: Span) -> usize {
        let longest = self.words + LANES;
        2 * width * (2 * longest + 1 - width) + shape as usize * (longest - width) + first - 1
    }

    #[inline(always)]
    fn get(&self, span: Span) -> S {
        self.cells[self.index(span)]
    }

    /// `span` and those like it that start further right.
    #[inline(always)]
    fn row(&self, span: Span, length: usize) -> &[S] {
        &self.cells[self.index(span)..][..length]
    }

    #[inline(always)]
    fn row_mut(&mut self, span: Span, length: usize) -> &mut [S] {
        let index = self.index(span);
        &mut self.cells[index..][..length]
    }

    /// The recurrence for the row of `span`, without arcs. `halves` is scratch space.
    #[inline(always)]
    fn sum_over_splits(&self, span: Span, halves: &mut [[usize; 2]], totals: &mut [S]) {
        /// Splits that are summed in registers. Their rows are few enough to be prefetched.
        const TILE: usize = 12;
        let halves = &mut halves[..span.width];
        for (split, indices) in halves.iter_mut().enumerate() {
            let [a, b] = span.halves(split);
            *indices = [self.index(a), self.index(b)];
        }
        totals.fill(S::ZERO);
        for tile in halves.chunks(TILE) {
            for (block, totals) in totals.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let (cells, mut sums) = (&self.cells[block * LANES..], *totals);
                for &[a, b] in tile {
                    add_products(&mut sums, &cells[a..a + LANES], &cells[b..b + LANES]);
                }
                *totals = sums;
            }
        }
    }
}

/// `target += a × b`.
#[inline(always)]
fn add_products<S: Semiring>(target: &mut [S], a: &[S], b: &[S]) {
    for ((target, &a), &b) in target.iter_mut().zip(a).zip(b) {
        *target = target.plus(a.times(b));
    }
}

/// The inside values of a sentence of at least one word.
pub(super) struct Chart<S> {
    arcs: Arcs,
    weights: Vec<S>,
    inside: Table<S>,
}

impl<S: Semiring> Chart<S> {
    /// Fills the chart from narrow spans to wide ones.
    pub fn new(arcs: Arcs, weights: Vec<S>) -> Self {
        let words = arcs.words();
        let mut inside = Table::new(words);
        for shape in [Shape::Left, Shape::Right] {
            inside.row_mut(Span { shape, first: 1, width: 0 }, words).fill(S::ONE);
        }
        let (mut totals, mut halves) = (vec![S::ZERO; words + LANES], vec![[0; 2]; words]);
        simd::vectorized(
            #[inline(always)]
            || {
                for width in 1..words {
                    let length = (words - width).next_multiple_of(LANES);
                    let totals = &mut totals[..length];
                    for shape in [Shape::LeftArc, Shape::RightArc, Shape::Left, Shape::Right] {
                        let span = Span { shape, first: 1, width };
                        // The two arcs over a span share their halves.
                        if shape != Shape::RightArc {
                            inside.sum_over_splits(span, &mut halves, totals);
                        }
                        let cells = inside.row_mut(span, words - width);
                        for ((first, cell), total) in (1..).zip(cells).zip(&*totals) {
                            *cell = total.times(weight(&arcs, &weights, Span { first, ..span }));
                        }
                    }
                }
            },
        );
        Self { arcs, weights, inside }
    }

    /// The two spans that make up a sentence whose root is `word`.
    fn sides(&self, word: usize) -> [Span; 2] {
        [
            Span { shape: Shape::Left, first: 1, width: word - 1 },
            Span { shape: Shape::Right, first: word, width: self.arcs.words() - word },
        ]
    }

    fn product(&self, [a, b]: [Span; 2]) -> S {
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
                options.clear();
                options.extend((0..span.width).map(|split| self.product(span.halves(split))));
                open.extend(span.halves(choose(&options)));
            }
        }
        heads.into()
    }
}

/// The weight of the arc of `span`, if it has one.
#[inline(always)]
fn weight<S: Semiring>(arcs: &Arcs, weights: &[S], span: Span) -> S {
    span.arc().map_or(S::ONE, |(dependent, head)| weights[arcs.index(dependent, head)])
}

impl<W: Weight> Chart<W> {
    /// The outside pass: the recurrence run backwards, which gives the derivative of log Z by each
    /// span. A span's probability is that derivative times its inside value.
    pub fn marginals(&self, marginals: &mut [f32]) {
        let Self { arcs, weights, inside } = self;
        let (words, scale) = (arcs.words(), self.total().inverse());
        let mut outside = Table::new(words);
        marginals.fill(0.0);
        for word in 1..=words {
            let ([a, b], above) = (self.sides(word), self.root_weight(word).times(scale));
            outside.row_mut(a, 1)[0] = above.times(inside.get(b));
            outside.row_mut(b, 1)[0] = above.times(inside.get(a));
            marginals[arcs.index(word, 0)] = above.times(self.product([a, b])).to_f64() as f32;
        }
        let mut above = vec![W::ZERO; words + LANES];
        simd::vectorized(
            #[inline(always)]
            || {
                for width in (1..words).rev() {
                    let length = (words - width).next_multiple_of(LANES);
                    let above = &mut above[..length];
                    for shape in [Shape::Right, Shape::Left, Shape::RightArc, Shape::LeftArc] {
                        let span = Span { shape, first: 1, width };
                        for (first, above) in (1..=words - width).zip(above.iter_mut()) {
                            let span = Span { first, ..span };
                            let derivative: W = outside.get(span);
                            *above = above.plus(derivative.times(weight(arcs, weights, span)));
                            if let Some((dependent, head)) = span.arc() {
                                let probability = derivative.times(inside.get(span)).to_f64();
                                marginals[arcs.index(dependent, head)] = probability as f32;
                            }
                        }
                        if shape != Shape::RightArc {
                            for split in 0..width {
                                let [a, b] = span.halves(split);
                                add_products(
                                    outside.row_mut(a, length),
                                    above,
                                    inside.row(b, length),
                                );
                                add_products(
                                    outside.row_mut(b, length),
                                    above,
                                    inside.row(a, length),
                                );
                            }
                            above.fill(W::ZERO);
                        }
                    }
                }
            },
        );
    }
}
