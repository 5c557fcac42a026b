//! The spans of Eisner's chart, how each is made of two others, and where their values lie.
//!
//! Values are stored by width, so spans of equal width fill a vector register together.

use std::ops::Range;

use fearless_simd::Simd;

use super::semiring::{LANES, Semiring};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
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
pub struct ChartSpan {
    pub shape: Shape,
    pub first: usize,
    pub width: usize,
}

impl ChartSpan {
    /// The recurrence: a span is the sum, over each `split` below its width, of the product of
    /// these two smaller spans, times the weight of its arc if it has one.
    #[inline(always)]
    pub fn halves(self, split: usize) -> [ChartSpan; 2] {
        let Self { shape, first, width } = self;
        let left = |shape, width| ChartSpan { shape, first, width };
        let right = |shape, skip| ChartSpan { shape, first: first + skip, width: width - skip };
        match shape {
            Shape::Left => [left(Shape::Left, split), right(Shape::LeftArc, split)],
            Shape::Right => [left(Shape::RightArc, split + 1), right(Shape::Right, split + 1)],
            _ => [left(Shape::Right, split), right(Shape::Left, split + 1)],
        }
    }

    /// The `(dependent, head)` of an incomplete span.
    #[inline(always)]
    pub fn arc(self) -> Option<(usize, usize)> {
        match self.shape {
            Shape::LeftArc => Some((self.first, self.first + self.width)),
            Shape::RightArc => Some((self.first + self.width, self.first)),
            Shape::Left | Shape::Right => None,
        }
    }
}

/// A value for each span, in a row for each width and shape.
///
/// Rows are padded with zeros, so that no loop ends in scalar steps. The recurrence keeps them
/// zero: a span that passes the last word has a half that does.
pub struct Table<S> {
    words: usize,
    /// Where each row starts.
    pub rows: Vec<[usize; 4]>,
    pub cells: Vec<S>,
}

impl<S: Semiring> Table<S> {
    pub fn new(words: usize) -> Self {
        let (mut rows, mut size) = (Vec::with_capacity(words), 0);
        for length in (1..=words).rev().map(|spans| spans + LANES) {
            rows.push([size, size + length, size + 2 * length, size + 3 * length]);
            size += 4 * length;
        }
        Self { words, rows, cells: vec![S::ZERO; size] }
    }

    #[inline(always)]
    pub fn index(&self, ChartSpan { shape, first, width }: ChartSpan) -> usize {
        self.rows[width][shape as usize] + first - 1
    }

    #[inline(always)]
    pub fn get(&self, span: ChartSpan) -> S {
        self.cells[self.index(span)]
    }

    /// `span` and those like it that start further right.
    #[inline(always)]
    pub fn row_mut(&mut self, span: ChartSpan) -> &mut [S] {
        let index = self.index(span);
        &mut self.cells[index..][..self.words + 1 - span.width - span.first]
    }

    /// The first [`LANES`] of them.
    #[inline(always)]
    pub fn block(&self, span: ChartSpan) -> &[S; LANES] {
        &self.cells[self.index(span)..].as_chunks().0[0]
    }

    #[inline(always)]
    pub fn block_mut(&mut self, span: ChartSpan) -> &mut [S; LANES] {
        let index = self.index(span);
        &mut self.cells[index..].as_chunks_mut().0[0]
    }

    /// The recurrence for a whole row, without the weights of arcs, once all narrower ones are done.
    #[inline(always)]
    pub fn sum_over_splits(&mut self, simd: impl Simd, shape: Shape, width: usize) {
        for_each_tile(
            self.words,
            shape,
            width,
            #[inline(always)]
            |span, splits| {
                let mut sums = *self.block(span);
                for split in splits {
                    let [a, b] = span.halves(split);
                    S::add_products(simd, &mut sums, self.block(a), self.block(b));
                }
                *self.block_mut(span) = sums;
            },
        );
    }
}

/// The widths whose rows are worked on together, from [`NARROW`] on.
const BAND: usize = 16;
/// The rows below this width fit the cache.
pub const NARROW: usize = 8 * BAND;

/// Visits the terms that go with a row, as the first of [`LANES`] spans and a few of their splits.
///
/// A wide chart does not fit the cache. So the first row of a band also takes, from the others, the
/// terms whose halves are narrower than the band, and those halves are fetched once for all.
#[inline(always)]
pub fn for_each_tile(
    words: usize,
    shape: Shape,
    width: usize,
    mut visit: impl FnMut(ChartSpan, Range<usize>),
) {
    /// Splits that are summed in registers. Their rows are few enough to be prefetched.
    const TILE: usize = 16;
    let band = width - width % BAND;
    let shared = if width < NARROW { width..width } else { BAND..band - 1 };
    let taken = if width == band { shared.clone() } else { 0..0 };
    for (rows, splits) in [(1, 0..shared.start), (1, shared.end..width), (BAND, taken)] {
        for tile in 0..splits.len().div_ceil(TILE) {
            let start = splits.start + tile * TILE;
            for block in 0..(words - width).div_ceil(LANES) {
                for width in width..(width + rows).min(words - block * LANES) {
                    let span = ChartSpan { shape, first: 1 + block * LANES, width };
                    visit(span, start..splits.end.min(start + TILE));
                }
            }
        }
    }
}
