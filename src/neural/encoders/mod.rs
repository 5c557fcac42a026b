//! Encoders: from word forms to a vector for each word in its context.

#[cfg(feature = "pretrained")]
mod borrowing;
#[cfg(feature = "pretrained")]
mod hub;
#[cfg(feature = "pretrained")]
mod pretrained;
mod recurrent;
#[cfg(all(test, feature = "pretrained"))]
mod reference_tests;
#[cfg(feature = "pretrained")]
mod transformer;
mod vocabulary;

use std::collections::BTreeMap;
use std::ops::Range;

use recurrent::Recurrent;
#[cfg(feature = "pretrained")]
use transformer::Transformer;
use vocabulary::Vocabulary;

use super::{Builder, Matrix, Parameters, Pass, Value};
use crate::Result;
use crate::learn::Observer;
use crate::store::Archive;

/// A sentence as an encoder reads it: the features or word pieces of each word.
#[derive(Debug, Clone, Default, Hash)]
pub struct EncoderInput {
    ids: Vec<u32>,
    ends: Vec<u32>,
}

impl EncoderInput {
    pub fn words(&self) -> usize {
        self.ends.len()
    }

    /// The rows of each sentence of a batch: its root, then its words.
    pub fn rows(inputs: &[&Self]) -> Vec<Range<usize>> {
        super::matrix::spans(inputs.iter().map(|input| input.words() + 1))
    }

    /// Where the ids of a word, counted from 0, lie.
    fn span(&self, word: usize) -> Range<usize> {
        word.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[word] as usize
    }
}

/// The vectors of a batch.
pub struct Encoded {
    /// The layer that tags are read from.
    pub lower: Value,
    /// The last layer.
    pub top: Value,
    /// The rows of each sentence: its root, then its words.
    pub sentences: Vec<Range<usize>>,
}

/// What a new encoder starts from.
pub enum Prototype<'a> {
    /// A small BiLSTM of this many layers, with random weights.
    Recurrent { layers: usize },
    /// The first layers of a transformer, named by its Hugging Face id or its folder.
    Pretrained { name: &'a str, layers: usize },
    /// A BiLSTM with the layers of a trained one, and new embeddings. The builder also continues
    /// the head that scores arcs, which has no labels.
    Layers(&'a Encoder, &'a Parameters),
    /// A trained network. The builder then continues its heads too.
    Trained(&'a Encoder, &'a Parameters),
}

impl<'a> Prototype<'a> {
    /// The transformer `name`, by default its first 8 layers, or else a BiLSTM of `usual` layers.
    pub fn new(name: Option<&'a str>, layers: Option<usize>, usual: usize) -> Self {
        match name {
            Some(name) => Self::Pretrained { name, layers: layers.unwrap_or(8) },
            None => Self::Recurrent { layers: layers.unwrap_or(usual) },
        }
    }
}

#[derive(Clone)]
pub enum Encoder {
    Recurrent(Recurrent),
    #[cfg(feature = "pretrained")]
    Transformer(Transformer),
}

#[cfg(not(feature = "pretrained"))]
fn needs_feature() -> crate::Error {
    crate::Error::Invalid(
        "this build has no transformer encoders; install one that has, with \
         `cargo install --path . --features pretrained`"
            .into(),
    )
}

impl Encoder {
    /// An encoder to train on text with these word forms, and the builder to add its heads to.
    /// The small encoder gets embeddings for at most `most_features` new features.
    pub fn new<'a>(
        prototype: Prototype,
        forms: impl Iterator<Item = &'a str>,
        most_features: Option<usize>,
        seed: u64,
        #[cfg_attr(not(feature = "pretrained"), expect(unused_variables))] observer: Observer<'_>,
    ) -> Result<(Self, Builder<'static>)> {
        let (mut builder, vocabulary, layers) = match prototype {
            Prototype::Recurrent { layers } => {
                (Builder::fresh(seed, BTreeMap::new()), Vocabulary::default(), layers)
            }
            Prototype::Layers(Self::Recurrent(old), weights) => {
                let mut initial = weights.to_matrices();
                initial.retain(|name, _| name.starts_with("lstm.") || name.starts_with("arcs."));
                (Builder::fresh(seed, initial), Vocabulary::default(), old.depth())
            }
            #[cfg(feature = "pretrained")]
            Prototype::Layers(..) => {
                return Err(crate::Error::Invalid("a transformer cannot lend its layers".into()));
            }
            Prototype::Trained(Self::Recurrent(old), weights) => {
                (Builder::fresh(seed, weights.to_matrices()), old.vocabulary().clone(), old.depth())
            }
            #[cfg(feature = "pretrained")]
            Prototype::Pretrained { name, layers } => {
                let (settings, initial) = pretrained::load(name, layers, observer)?;
                let mut builder = Builder::fresh(seed, initial);
                return Ok((Self::Transformer(Transformer::new(&mut builder, settings)?), builder));
            }
            #[cfg(feature = "pretrained")]
            Prototype::Trained(old, weights) => return old.continued(weights.to_matrices(), seed),
            #[cfg(not(feature = "pretrained"))]
            Prototype::Pretrained { name: _name, layers: _layers } => return Err(needs_feature()),
        };
        let vocabulary = vocabulary.extended(forms, most_features);
        let recurrent = Recurrent::new(&mut builder, vocabulary, layers, recurrent::WIDTH)?;
        Ok((Self::Recurrent(recurrent), builder))
    }

    /// An encoder of the same shape to train from the `initial` tensors, and its builder.
    pub fn continued(
        &self,
        initial: BTreeMap<String, Matrix>,
        seed: u64,
    ) -> Result<(Self, Builder<'static>)> {
        let mut builder = Builder::fresh(seed, initial);
        let encoder = match self {
            Self::Recurrent(old) => Self::Recurrent(Recurrent::new(
                &mut builder,
                old.vocabulary().clone(),
                old.depth(),
                old.width() / 2,
            )?),
            #[cfg(feature = "pretrained")]
            Self::Transformer(old) => {
                Self::Transformer(Transformer::new(&mut builder, old.settings().clone())?)
            }
        };
        Ok((encoder, builder))
    }

    /// A saved encoder, and the builder to load its heads from.
    pub fn load<'a>(archive: &'a Archive<'a>) -> Result<(Self, Builder<'a>)> {
        let mut builder = Builder::saved(archive);
        if archive.contains("transformer") {
            #[cfg(feature = "pretrained")]
            return Ok((
                Self::Transformer(Transformer::new(&mut builder, archive.json("transformer")?)?),
                builder,
            ));
            #[cfg(not(feature = "pretrained"))]
            return Err(needs_feature());
        }
        Ok((Self::Recurrent(Recurrent::load(&mut builder, archive)?), builder))
    }

    /// Stores all but the weights.
    pub fn save(&self, archive: &mut Archive) -> Result<()> {
        match self {
            Self::Recurrent(encoder) => encoder.save(archive),
            #[cfg(feature = "pretrained")]
            Self::Transformer(encoder) => archive.put_json("transformer", encoder.settings()),
        }
    }

    pub fn is_pretrained(&self) -> bool {
        !matches!(self, Self::Recurrent(_))
    }

    /// The length of a word's vector.
    pub fn width(&self) -> usize {
        match self {
            Self::Recurrent(encoder) => encoder.width(),
            #[cfg(feature = "pretrained")]
            Self::Transformer(encoder) => encoder.settings().width,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Recurrent(encoder) => format!("BiLSTM, {} layers", encoder.depth()),
            #[cfg(feature = "pretrained")]
            Self::Transformer(encoder) => {
                format!("{}, {} layers", encoder.settings().name, encoder.settings().layers)
            }
        }
    }

    pub fn read<'a>(&self, forms: impl IntoIterator<Item = &'a str>) -> Result<EncoderInput> {
        match self {
            Self::Recurrent(encoder) => Ok(encoder.vocabulary().read(forms.into_iter())),
            #[cfg(feature = "pretrained")]
            Self::Transformer(encoder) => {
                let mut input = EncoderInput::default();
                for form in forms {
                    input.ids.extend(encoder.pieces(form)?);
                    input.ends.push(input.ids.len() as u32);
                }
                Ok(input)
            }
        }
    }

    /// The width of each hint that [`Self::forward`] takes. A transformer takes none.
    pub fn hint_widths(&self) -> Vec<usize> {
        match self {
            Self::Recurrent(encoder) => encoder.level_widths(),
            #[cfg(feature = "pretrained")]
            Self::Transformer(_) => Vec::new(),
        }
    }

    /// `hints`, if there are any, are added to the embeddings and to each layer's output.
    ///
    /// Call it inside `parallel::map`, so that its products stay on one thread.
    pub fn forward(
        &self,
        pass: &mut Pass,
        inputs: &[&EncoderInput],
        hints: &[Value],
    ) -> Result<Encoded> {
        let sentences = EncoderInput::rows(inputs);
        match self {
            Self::Recurrent(encoder) => Ok(encoder.forward(pass, inputs, sentences, hints)),
            #[cfg(feature = "pretrained")]
            Self::Transformer(encoder) => encoder.forward(pass, inputs, sentences),
        }
    }
}
