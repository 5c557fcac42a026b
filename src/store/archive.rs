//! The model file: named arrays and JSON documents, versioned and checksummed.
//!
//! Eight magic bytes, the format version and the CRC-32 of the rest (both little-endian `u32`)
//! are followed by a safetensors container. The checksum finds damage; it does not make the
//! contents trustworthy, so each component checks its own sizes and indices as it loads.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub const MAGIC: &[u8; 8] = b"ARCWISE\0";
/// The newest format that this release reads, and the one it writes.
pub const FORMAT_VERSION: u32 = 1;

/// A type of array element.
pub trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($element:ty => $dtype:ident),*) => {
        $(impl Element for $element { const DTYPE: Dtype = Dtype::$dtype; })*
    };
}
elements!(u8 => U8, i8 => I8, i16 => I16, u32 => U32, u64 => U64, f32 => F32);

/// The contents of a model file.
#[derive(Default)]
pub struct Archive<'a> {
    entries: BTreeMap<String, (Dtype, Cow<'a, [u8]>)>,
}

/// The error for a model whose contents do not fit together.
pub fn damaged(what: impl std::fmt::Display) -> Error {
    Error::Model(format!(
        "the model is damaged: {}",
        crate::error::escape_controls(&what.to_string())
    ))
}

impl<'a> Archive<'a> {
    /// Opens the bytes of a model file, without copying them.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let foreign = || Error::Model("this is not an arcwise model".into());
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(foreign)?;
        let (header, body) = rest.split_at_checked(8).ok_or_else(|| damaged("it is cut short"))?;
        let [version, checksum]: [u32; 2] = bytemuck::pod_read_unaligned(header);
        if version > FORMAT_VERSION {
            return Err(Error::Model(format!(
                "the model has format {version}, and this arcwise reads up to {FORMAT_VERSION}; \
                 install a newer arcwise"
            )));
        }
        if version == 0 || checksum != crc32fast::hash(body) {
            return Err(damaged("it was cut short or altered; copy or train it again"));
        }
        let tensors = SafeTensors::deserialize(body).map_err(damaged)?.tensors();
        let entry =
            |(name, view): (String, TensorView<'a>)| (name, (view.dtype(), view.data().into()));
        Ok(Self { entries: tensors.into_iter().map(entry).collect() })
    }

    /// The bytes of the model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut views = Vec::new();
        for (name, (dtype, bytes)) in &self.entries {
            let shape = vec![bytes.len() * 8 / dtype.bitsize()];
            views.push((name, TensorView::new(*dtype, shape, bytes).map_err(damaged)?));
        }
        let mut body = safetensors::serialize(views, None).map_err(damaged)?;
        let checksum = crc32fast::hash(&body).to_le_bytes();
        // In place, since a checkpoint may take a gigabyte.
        body.splice(..0, [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &checksum].concat());
        Ok(body)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// What `read` gives for an entry that a model may lack. If it is absent, that is empty.
    pub fn optional<T: Default>(
        &self,
        name: &str,
        read: impl Fn(&Self, &str) -> Result<T>,
    ) -> Result<T> {
        if self.contains(name) { read(self, name) } else { Ok(T::default()) }
    }

    pub fn put_array<T: Element>(&mut self, name: &str, values: &[T]) {
        let bytes = bytemuck::cast_slice(values).to_vec();
        self.entries.insert(name.into(), (T::DTYPE, bytes.into()));
    }

    pub fn array<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        match self.entries.get(name) {
            Some((dtype, bytes)) if *dtype == T::DTYPE => Ok(bytemuck::pod_collect_to_vec(bytes)),
            _ => Err(damaged(format!("{name} is missing"))),
        }
    }

    /// Stores a JSON document. Keep hash maps out of it: their order would make equal models
    /// differ.
    pub fn put_json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.put_array(name, &serde_json::to_vec(value).map_err(damaged)?);
        Ok(())
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.array::<u8>(name)?)
            .map_err(|why| damaged(format!("{name}: {why}")))
    }
}
