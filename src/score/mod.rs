//! Where part scores come from.

pub mod features;
pub mod linear;
pub mod neural;
mod numbering;
