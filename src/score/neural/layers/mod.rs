//! Layers. Each forward pass ends by recording its own backward pass.

#[cfg(any(test, feature = "pretrained"))]
mod attention;
mod elementwise;
mod embedding;
mod linear;
mod lstm;
mod norm;

#[cfg(any(test, feature = "pretrained"))]
pub use attention::{attention, gelu};
pub use elementwise::{LEAK, add, dropout, gather, leaky_relu};
pub use embedding::Embedding;
pub use linear::Linear;
pub use lstm::BiLstm;
pub use norm::LayerNorm;
