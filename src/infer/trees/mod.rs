//! Exact inference over dependency trees with one root, one file for each algorithm.
//!
//! | | Projective ([`Eisner`]) | Any tree ([`ChuLiuEdmonds`]) |
//! |---|---|---|
//! | Best | `chart`, O(n³) | `chu_liu_edmonds`, O(n²) |
//! | Marginals | `chart`, O(n³) | `matrix_tree`, O(n³) |
//! | Each of the k best | `walks`, O(n²) | `camerini`, O(n²) |
//! | Each sample | `walks`, O(n²) | `colbourn`, O(n³) |

mod arc_weights;
mod camerini;
mod chart;
mod chu_liu_edmonds;
mod colbourn;
mod eisner;
mod matrix_tree;
mod semiring;
mod spans;
mod walks;

pub use chu_liu_edmonds::ChuLiuEdmonds;
pub use eisner::Eisner;
