//! Where part scores come from.
