//! Where part scores come from.

pub mod linear;
