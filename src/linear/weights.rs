//! The table of weights, and its place in a model file.

use std::array::from_fn;

use super::in_blocks;
use crate::Result;
use crate::features::numbering::{Numbering, SPREAD};
use crate::store::{Archive, damaged};

/// A feature whose row has been looked up, with its value.
#[derive(Debug, Clone, Copy, Default)]
pub struct Row {
    pub(super) index: u32,
    pub(super) value: f32,
}

impl std::hash::Hash for Row {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.index, self.value.to_bits()).hash(state);
    }
}

/// A hash (`u64`) with the value 1, a hash with a value (`(u64, f32)`), or a [`Row`].
pub trait Feature: Copy {
    /// Its row, unless the table does not know it.
    fn find(self, weights: &SparseWeights) -> Option<Row>;

    /// The hash that has to be looked up for that, if there is one.
    #[inline(always)]
    fn key(self) -> Option<u64> {
        None
    }
}

impl Feature for Row {
    #[inline(always)]
    fn find(self, _: &SparseWeights) -> Option<Row> {
        Some(self)
    }
}

impl Feature for u64 {
    #[inline(always)]
    fn key(self) -> Option<u64> {
        Some(self)
    }

    #[inline(always)]
    fn find(self, weights: &SparseWeights) -> Option<Row> {
        (self, 1.0).find(weights)
    }
}

impl Feature for (u64, f32) {
    #[inline(always)]
    fn key(self) -> Option<u64> {
        Some(self.0)
    }

    #[inline(always)]
    fn find(self, weights: &SparseWeights) -> Option<Row> {
        let (feature, value) = self;
        let index = match &weights.index {
            Index::Exact(rows) => rows.find(feature)?,
            Index::Hashed { bits } => (feature.wrapping_mul(SPREAD) >> (64 - bits)) as u32,
        };
        Some(Row { index, value })
    }
}

/// The length of a [`SparseWeights::run`].
pub const RUN: usize = 32;

/// One place in the run of a key.
#[derive(Debug, Clone, Copy)]
pub struct InRun(pub u64, pub usize);

impl Feature for InRun {
    #[inline(always)]
    fn find(self, weights: &SparseWeights) -> Option<Row> {
        let index = weights.run_start(self.0) + self.1;
        (index < weights.values.len()).then_some(Row { index: index as u32, value: 1.0 })
    }
}

/// How a feature finds its row.
#[derive(Debug, Clone)]
enum Index {
    Exact(Numbering),
    Hashed { bits: u32 },
}

/// One row of weights for each feature, and one weight in a row for each label.
#[derive(Debug, Clone)]
pub struct SparseWeights {
    index: Index,
    width: usize,
    /// The width, padded with zeros to whole blocks.
    pub(super) stride: usize,
    pub(super) values: Vec<f32>,
}

impl SparseWeights {
    /// An empty table in which each feature given to [`Self::insert`] has a row of its own, and
    /// any other counts for nothing. For features that can be listed before training.
    pub fn exact(width: usize) -> Self {
        Self::zeros(Index::Exact(Numbering::default()), width, 0)
    }

    /// A table of 2^`bits` rows of zeros, which all possible features share by their hashes.
    pub fn hashed(width: usize, bits: u32) -> Self {
        Self::zeros(Index::Hashed { bits }, width, 1 << bits)
    }

    /// The table to start a training from: an empty exact one, or `old` with zeros for the labels
    /// that were added after its own.
    pub fn for_labels(old: Option<&Self>, width: usize) -> Self {
        let Some(old) = old else { return Self::exact(width) };
        let mut new = Self::zeros(old.index.clone(), width, old.rows());
        let kept = old.width.min(width);
        for (new, old) in new.values.chunks_mut(new.stride).zip(old.values.chunks(old.stride)) {
            new[..kept].copy_from_slice(&old[..kept]);
        }
        new
    }

    /// A copy with each weight multiplied by `factor`.
    pub fn scaled(&self, factor: f32) -> Self {
        let values = self.values.iter().map(|weight| weight * factor).collect();
        Self { index: self.index.clone(), values, ..*self }
    }

    fn zeros(index: Index, width: usize, rows: usize) -> Self {
        let stride = match width {
            0..=1 => 1,
            2..=4 => 4,
            _ => width.next_multiple_of(8),
        };
        Self { index, width, stride, values: vec![0.0; rows * stride] }
    }

    /// The number of weights in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.stride
    }

    /// The number of weights that are not zero.
    pub fn count(&self) -> usize {
        self.values.iter().filter(|&&weight| weight != 0.0).count()
    }

    /// The row of `feature`, which is added as zeros if it is new.
    pub fn insert(&mut self, feature: u64, value: f32) -> Row {
        let Index::Exact(rows) = &mut self.index else {
            return (feature, value).find(self).unwrap_or_default();
        };
        let index = rows.insert(feature);
        self.values.resize(rows.features().len() * self.stride, 0.0);
        Row { index, value }
    }

    /// The weights of one feature.
    pub fn row(&self, feature: u64) -> Option<&[f32]> {
        let index = feature.find(self)?.index as usize;
        Some(&self.values[index * self.stride..][..self.width])
    }

    /// Sets the weights of `feature`, which gets a row if it is new.
    pub fn set_row(&mut self, feature: u64, weights: &[f32]) {
        let index = self.insert(feature, 1.0).index as usize;
        self.values[index * self.stride..][..self.width].copy_from_slice(weights);
    }

    /// Starts to fetch what looking up `features` will read.
    pub fn prefetch(&self, features: &[impl Feature]) {
        if let Index::Exact(rows) = &self.index {
            rows.prefetch(features.iter().filter_map(|feature| feature.key()));
        }
    }

    /// In a hashed table of width 1, the weights that follow the one that `key` hashes to. Features
    /// that differ only in a small number are given as [`InRun`], and so share a cache line.
    #[inline(always)]
    pub fn run(&self, key: u64) -> &[f32; RUN] {
        self.values[self.run_start(key)..].first_chunk().unwrap_or(&[0.0; RUN])
    }

    #[inline(always)]
    fn run_start(&self, key: u64) -> usize {
        let starts = self.values.len().saturating_sub(RUN) as u64;
        ((key.wrapping_mul(SPREAD) >> 32).wrapping_mul(starts) >> 32) as usize
    }

    /// Adds the features' rows, times their values, to `scores`, which has the width of a row.
    #[inline]
    pub fn add_scores(&self, features: &[impl Feature], scores: &mut [f32]) {
        // All rows are found before any is read, so that their cache misses overlap.
        let mut rows = [Row::default(); 64];
        for features in features.chunks(rows.len()) {
            let count = crate::simd::vectorized(
                #[inline(always)]
                || {
                    let mut count = 0;
                    for feature in features {
                        let row = feature.find(self);
                        rows[count] = row.unwrap_or_default();
                        count += usize::from(row.is_some());
                    }
                    count
                },
            );
            in_blocks!(self.stride, self.add_rows(&rows[..count], scores));
        }
    }

    #[inline(always)]
    fn add_rows<const LANES: usize>(&self, rows: &[Row], scores: &mut [f32]) {
        let (blocks, _) = self.values.as_chunks::<LANES>();
        let blocks_in_row = self.stride / LANES;
        for (block, scores) in scores.chunks_mut(LANES).enumerate() {
            let mut sum = [0.0; LANES];
            for row in rows {
                let weights = blocks[row.index as usize * blocks_in_row + block];
                sum = from_fn(|lane| sum[lane] + row.value * weights[lane]);
            }
            let sum = if LANES > 1 { std::hint::black_box(sum) } else { sum };
            scores.iter_mut().zip(sum).for_each(|(score, sum)| *score += sum);
        }
    }

    /// The features of an exact table, in the order of their rows.
    fn features(&self) -> &[u64] {
        if let Index::Exact(rows) = &self.index { rows.features() } else { &[] }
    }

    /// The table in which `adjust` has changed each row, given by its number, and which is rounded
    /// as in a file. Weights smaller than `smallest` become zero, and an exact table drops the
    /// features that then have none above `weakest`.
    pub(super) fn finished(
        &self,
        smallest: f32,
        weakest: f32,
        adjust: impl Fn(usize, &mut [f32]),
    ) -> Self {
        let features = self.features();
        let mut kept = Vec::new();
        let mut values = Vec::with_capacity(self.values.len());
        for (number, row) in self.values.chunks_exact(self.stride).enumerate() {
            let start = values.len();
            values.extend_from_slice(row);
            adjust(number, &mut values[start..]);
            let mut is_empty = true;
            for weight in &mut values[start..] {
                *weight = if weight.abs() >= smallest { *weight } else { 0.0 };
                is_empty &= weight.abs() <= weakest;
            }
            match features.get(number) {
                Some(_) if is_empty => values.truncate(start),
                Some(&feature) => kept.push(feature),
                None => {}
            }
        }
        values.shrink_to_fit();
        let unit = unit(&values);
        let round = |units: f32| units + crate::simd::ROUNDER - crate::simd::ROUNDER;
        values.iter_mut().for_each(|weight| *weight = round(*weight / unit) * unit);
        let index = match self.index {
            Index::Exact(_) => Index::Exact(Numbering::new(kept)),
            Index::Hashed { bits } => Index::Hashed { bits },
        };
        Self { index, values, ..*self }
    }

    /// Stores the table under `name`: a bit for each weight, and 16 more for each that is not zero.
    pub fn save(&self, archive: &mut Archive<'_>, name: &str) {
        let unit = unit(&self.values);
        let (mut present, mut units) = (vec![0_u64; self.values.len().div_ceil(64)], Vec::new());
        for (position, &weight) in self.values.iter().enumerate() {
            if weight != 0.0 {
                present[position / 64] |= 1 << (position % 64);
                units.push((weight / unit) as i16);
            }
        }
        let bits = if let Index::Hashed { bits } = self.index { bits } else { 0 };
        archive.put_array(&format!("{name}.header"), &[self.width as u32, bits, unit.to_bits()]);
        archive.put_array(&format!("{name}.features"), self.features());
        archive.put_array(&format!("{name}.present"), &present);
        archive.put_array(&format!("{name}.units"), &units);
    }

    /// Whether a table is stored under `name`.
    pub fn is_in(archive: &Archive<'_>, name: &str) -> bool {
        archive.contains(&format!("{name}.header"))
    }

    /// Reads the table stored under `name`, which must have rows of `width` weights.
    pub fn load(archive: &Archive<'_>, name: &str, width: usize) -> Result<Self> {
        let wrong = || damaged(format!("the weights of {name} do not fit together"));
        let features: Vec<u64> = archive.array(&format!("{name}.features"))?;
        let present: Vec<u64> = archive.array(&format!("{name}.present"))?;
        let units: Vec<i16> = archive.array(&format!("{name}.units"))?;
        let [stored_width, bits @ 0..32, unit] =
            archive.array::<u32>(&format!("{name}.header"))?[..]
        else {
            return Err(wrong());
        };
        let (rows, index) = match bits {
            0 => (features.len(), Index::Exact(Numbering::new(features))),
            _ => (1 << bits, Index::Hashed { bits }),
        };
        let mut weights = Self::zeros(index, width, 0);
        let (unit, length) = (f32::from_bits(unit), rows.saturating_mul(weights.stride));
        if stored_width as usize != width
            || !(unit > 0.0 && unit < 1e20)
            || present.len() != length.div_ceil(64)
        {
            return Err(wrong());
        }
        weights.values = vec![0.0; length];
        let mut units = units.into_iter();
        for (values, mut bits) in weights.values.chunks_mut(64).zip(present) {
            while bits != 0 {
                let value = values.get_mut(bits.trailing_zeros() as usize).ok_or_else(wrong)?;
                *value = f32::from(units.next().ok_or_else(wrong)?) * unit;
                bits &= bits - 1;
            }
        }
        Ok(weights)
    }
}

/// A power of two of which every weight is at most 2¹⁴ times as much. Rounding weights to its
/// multiples leaves them multiples of their new unit.
fn unit(values: &[f32]) -> f32 {
    let largest = crate::simd::reduce(values, values, 1e-20, |a, _| a.abs(), crate::simd::larger);
    (largest.log2().ceil() - 14.0).exp2()
}
