//! Given tags as input: a vector for each UPOS and each feature, added at each level of the encoder.
//!
//! They are learned last, while all else is frozen. So one model serves input with and without
//! tags, and pays nothing for that where there are none.

use crate::Result;
use crate::corpus::Sentence;
use crate::features::numbering::Numbering;
use crate::features::{hash, mix};
use crate::neural::{Builder, Embedding, Encoder, EncoderInput, Pass, Value};
use crate::parser::given_tags::{GivenTags, given_tags};
use crate::parser::labels::ParserLabels;
use crate::parser::tally::Tally;
use crate::store::Archive;

const FEATURES_NAME: &str = "given_tags.features";
/// Bounds the model's size, at about a kilobyte each.
const MOST_FEATURES: usize = 200;

/// The UPOS; and if FEATS are known, that they are, and each of them.
fn features(tags: &GivenTags<'_>) -> impl Iterator<Item = u64> {
    let each = tags.feats.into_iter().flat_map(|feats| feats.split('|').map(hash).chain([0]));
    each.map(|feature| mix(1, feature)).chain([mix(0, tags.upos as u64)])
}

/// A table for each level of the encoder; none in a network that takes no tags.
#[derive(Default)]
pub struct TagEmbeddings {
    features: Numbering,
    tables: Vec<Embedding>,
}

impl TagEmbeddings {
    fn new(features: Numbering, encoder: &Encoder, builder: &mut Builder) -> Result<Self> {
        let rows = features.features().len();
        let widths = encoder.hint_widths().into_iter().enumerate().filter(|_| rows > 0);
        let tables = widths.map(|(level, width)| {
            Embedding::with_spread(builder, &format!("given_tags.{level}"), (rows, width), 0.0)
        });
        Ok(Self { features, tables: tables.collect::<Result<_>>()? })
    }

    /// Tables for its own features and for the commonest of `sentences`.
    pub fn extended<'a>(
        &self,
        sentences: impl Iterator<Item = &'a Sentence>,
        labels: &ParserLabels,
        encoder: &Encoder,
        builder: &mut Builder,
    ) -> Result<Self> {
        let tags: Vec<_> = sentences.flat_map(|sentence| given_tags(0, sentence, labels)).collect();
        let mut all = self.features.clone();
        let ranked = Tally::from_iter(tags.iter().flat_map(features)).ranked();
        ranked.into_iter().take(MOST_FEATURES).for_each(|(feature, _)| _ = all.insert(feature));
        Self::new(all, encoder, builder)
    }

    /// The encoder's hints for a batch; none if no tag is given.
    pub fn forward(
        &self,
        pass: &mut Pass,
        inputs: &[&EncoderInput],
        given: &[GivenTags<'_>],
    ) -> Vec<Value> {
        if given.is_empty() {
            return Vec::new();
        }
        let sentences = EncoderInput::rows(inputs);
        let (rows, mut found) = (sentences.last().map_or(0, |rows| rows.end), Vec::new());
        for tags in given {
            let known = features(tags).filter_map(|feature| self.features.find(feature));
            found
                .extend(known.map(|feature| (sentences[tags.word.0].start + tags.word.1, feature)));
        }
        self.tables.iter().map(|table| table.forward(pass, rows, found.clone())).collect()
    }

    pub fn save(&self, archive: &mut Archive) {
        archive.put_array(FEATURES_NAME, self.features.features());
    }

    pub fn load(archive: &Archive, encoder: &Encoder, builder: &mut Builder) -> Result<Self> {
        Self::new(
            Numbering::new(archive.optional(FEATURES_NAME, Archive::array)?),
            encoder,
            builder,
        )
    }
}
