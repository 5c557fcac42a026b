//! Precision, recall and F1 from counts.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::ser::{Serialize, SerializeMap, Serializer};

/// What a system got right, of what there was and what it proposed.
///
/// It serialises with its `precision`, `recall` and `f1` as well.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Items in both the gold standard and the system's output.
    pub correct: usize,
    /// Items in the gold standard.
    pub gold: usize,
    /// Items in the system's output.
    pub system: usize,
}

/// Divides before it scales, as the official scorers do, so that rounding agrees with theirs.
pub(crate) fn per_cent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { 100.0 * (part as f64 / whole as f64) }
}

impl Counts {
    /// The per cent of the system's items that are correct; 0 if it has none.
    pub fn precision(&self) -> f64 {
        per_cent(self.correct, self.system)
    }

    /// The per cent of the gold items that were found; 0 if there are none.
    pub fn recall(&self) -> f64 {
        per_cent(self.correct, self.gold)
    }

    /// The harmonic mean of precision and recall. With one item a word, it is the accuracy.
    pub fn f1(&self) -> f64 {
        per_cent(2 * self.correct, self.gold + self.system)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.correct += other.correct;
        self.gold += other.gold;
        self.system += other.system;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total += part);
        total
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(6))?;
        map.serialize_entry("precision", &self.precision())?;
        map.serialize_entry("recall", &self.recall())?;
        map.serialize_entry("f1", &self.f1())?;
        map.serialize_entry("correct", &self.correct)?;
        map.serialize_entry("gold", &self.gold)?;
        map.serialize_entry("system", &self.system)?;
        map.end()
    }
}
