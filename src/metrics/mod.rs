//! Scores for parses, tags and spans. All of them are in per cent.

mod bootstrap;
mod counts;
mod labels;

pub use bootstrap::{Significance, paired_bootstrap};
pub use counts::Counts;
pub use labels::LabelScores;
