//! The Python package: it converts arguments, results and errors, and calls the library.
//!
//! `arcwise/_native.pyi` holds the types of everything here.

mod batch;
mod convert;
mod document;
mod errors;
mod evaluation;
mod input;
mod layers;
mod parser;
mod pipe;
mod progress;
mod review;
mod sentence;
mod spacy;
mod tagger;

use std::path::PathBuf;

use arcwise::{Catalog, Model};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::errors::Result;

/// A Parser or a Tagger, from a file or by a model's name or language. By default, English.
#[pyfunction]
#[pyo3(signature = (path=None))]
fn load(py: Python<'_>, path: Option<PathBuf>) -> Result<Py<PyAny>> {
    let is_stored = |path: &PathBuf| Catalog::default().built_in(path).is_none();
    let Some(path) = path.clone().filter(is_stored) else {
        return Ok(parser::Parser::new(py, path)?.into_py_any(py)?);
    };
    Ok(match py.detach(|| Catalog::default().load(path))? {
        Model::Parser(parser) => parser::Parser(parser.into()).into_py_any(py)?,
        Model::Tagger(tagger) => tagger::Tagger(tagger.into()).into_py_any(py)?,
        _ => return Err(errors::invalid("Python has no class for this kind of model")),
    })
}

/// A fast, accurate dependency parser, tagger and segmenter.
#[pymodule(name = "_native")]
mod module {
    #[pymodule_export]
    use super::{
        document::{Document, from_conllu, read},
        errors::{DataError, ModelError},
        evaluation::{Comparison, compare, evaluate},
        load,
        parser::{Parser, train_parser},
        review::{Review, review},
        sentence::{Sentence, Span, Word},
        tagger::{Tagger, train_segmenter, train_tagger},
    };

    /// As a pool of one, the importing thread is among the library's workers, which saves a short
    /// call the wait for another. The pool is private to this module.
    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
        super::layers::register(module)
    }

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
