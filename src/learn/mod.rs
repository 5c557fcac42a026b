//! Learning: three losses over any layout, and the one training loop.

mod loss;
mod train;

pub use loss::{Gold, Loss};
pub use train::{Event, Learner, Observer, Schedule, Step, Trained, train};
