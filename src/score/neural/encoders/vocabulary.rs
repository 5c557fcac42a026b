//! The features that the small encoder has embeddings for.

use rustc_hash::FxHashMap;

use crate::score::features::{hash, lowercase, mix, normalize, prefix, shape, suffix};

/// The id of a feature that has no embedding.
pub const UNKNOWN: u32 = u32::MAX;
/// The id that stands for the root.
pub const ROOT: u32 = 0;
/// The most features that one training adds, which bounds the model's size.
const MOST_FEATURES: usize = 44_000;

/// The word in lower case, its shape, and its prefixes and suffixes.
fn features(form: &str) -> [u64; 9] {
    let form = normalize(form);
    let word = lowercase(&form);
    let starts = [1, 3, 4].map(|length| hash(prefix(&word, length)));
    let ends = [1, 2, 3, 4].map(|length| hash(suffix(&word, length)));
    let values = [
        hash(&word),
        shape(&form),
        starts[0],
        starts[1],
        starts[2],
        ends[0],
        ends[1],
        ends[2],
        ends[3],
    ];
    std::array::from_fn(|template| mix(template as u64, values[template]))
}

#[derive(Clone, Default)]
pub struct Vocabulary {
    keys: Vec<u64>,
    ids: FxHashMap<u64, u32>,
}

impl Vocabulary {
    pub fn from_keys(keys: Vec<u64>) -> Self {
        Self { ids: keys.iter().copied().zip(ROOT + 1..).collect(), keys }
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Adds the commonest new features of `forms`. Those seen once are left out, so that training
    /// meets unknown words too, unless there is hardly any text.
    pub fn extended<'a>(mut self, forms: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = FxHashMap::<u64, usize>::default();
        for key in forms.flat_map(features).filter(|key| !self.ids.contains_key(key)) {
            *counts.entry(key).or_default() += 1;
        }
        let least = if counts.len() < 1000 { 1 } else { 2 };
        let mut ranked: Vec<(u64, usize)> =
            counts.into_iter().filter(|&(_, count)| count >= least).collect();
        ranked.sort_unstable_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
        self.keys.extend(ranked.iter().take(MOST_FEATURES).map(|&(key, _)| key));
        Self::from_keys(self.keys)
    }

    /// The id of each feature of a word, that of the whole word first.
    pub fn ids(&self, form: &str) -> [u32; 9] {
        features(form).map(|key| self.ids.get(&key).copied().unwrap_or(UNKNOWN))
    }
}
