//! What must hold for any input. The fuzz targets and the seeded property tests share it.

mod models;
mod readers;

pub use models::model;
pub use readers::{columns, conllu, copy_conllu, text};
