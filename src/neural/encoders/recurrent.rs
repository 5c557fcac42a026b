//! The small encoder: summed embeddings of a word's features, under a stack of BiLSTMs.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::vocabulary::{ROOT, UNKNOWN, Vocabulary};
use super::{Encoded, EncoderInput};
use crate::Result;
use crate::neural::layers::{BiLstm, Embedding, LayerNorm, add, dropout};
use crate::neural::{Builder, Pass, Value};
use crate::store::{Archive, damaged};

/// The width of an embedding, and of each direction of a layer.
pub const WIDTH: usize = 128;
const EPSILON: f32 = 1e-5;

#[derive(Serialize, Deserialize)]
struct RecurrentConfig {
    layers: usize,
    width: usize,
}

#[derive(Clone)]
pub struct Recurrent {
    vocabulary: Arc<Vocabulary>,
    width: usize,
    pub(super) embedding: Embedding,
    norm: LayerNorm,
    layers: Vec<(BiLstm, LayerNorm)>,
}

impl Recurrent {
    pub fn new(
        builder: &mut Builder,
        vocabulary: Vocabulary,
        depth: usize,
        width: usize,
    ) -> Result<Self> {
        if depth == 0 {
            return Err(damaged("the encoder has no layer"));
        }
        let embedding = Embedding::new(builder, "embedding", vocabulary.keys().len() + 1, width)?;
        let norm = LayerNorm::new(builder, "embedding.norm", width, EPSILON)?;
        let mut layers = Vec::new();
        for layer in 0..depth {
            let inputs = if layer == 0 { width } else { 2 * width };
            let lstm = BiLstm::new(builder, &format!("lstm.{layer}"), inputs, width)?;
            layers.push((
                lstm,
                LayerNorm::new(builder, &format!("lstm.{layer}.norm"), 2 * width, EPSILON)?,
            ));
        }
        Ok(Self { vocabulary: Arc::new(vocabulary), width, embedding, norm, layers })
    }

    pub fn load(builder: &mut Builder, archive: &Archive) -> Result<Self> {
        let RecurrentConfig { layers, width } = archive.json("recurrent")?;
        Self::new(
            builder,
            Vocabulary::from_keys(archive.array("recurrent.features")?),
            layers,
            width,
        )
    }

    pub fn save(&self, archive: &mut Archive) -> Result<()> {
        archive.put_array("recurrent.features", self.vocabulary.keys());
        archive.put_json("recurrent", &RecurrentConfig { layers: self.depth(), width: self.width })
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    pub fn width(&self) -> usize {
        2 * self.width
    }

    /// The widths of the embeddings and of each layer's output.
    pub fn level_widths(&self) -> Vec<usize> {
        [vec![self.width], vec![self.width(); self.depth()]].concat()
    }

    pub fn forward(
        &self,
        pass: &mut Pass,
        inputs: &[&EncoderInput],
        sentences: Vec<Range<usize>>,
        hints: &[Value],
    ) -> Encoded {
        let hinted = |pass: &mut Pass, value: Value, level: usize| match hints.get(level) {
            Some(hint) => add(pass, value, hint),
            None => value,
        };
        // Equal words enter the first layer alike, unless dropout or a hint tells them apart.
        let mut shared = (!pass.training && hints.is_empty()).then(Vec::new);
        let (mut seen, mut rows) = (FxHashMap::default(), 0);
        let mut features = Vec::with_capacity(inputs.iter().map(|input| input.ids.len() + 1).sum());
        for input in inputs {
            let words = (0..input.words()).map(|word| &input.ids[input.span(word)]);
            for ids in [&[ROOT][..]].into_iter().chain(words) {
                if let Some(shared) = &mut shared
                    && *shared.push_mut(*seen.entry(ids).or_insert(rows)) < rows
                {
                    continue;
                }
                for (template, &id) in ids.iter().enumerate() {
                    let rate =
                        if template == 0 { pass.dropout.words } else { pass.dropout.affixes };
                    if id == ROOT || (id != UNKNOWN && (rate == 0.0 || pass.random.f32() >= rate)) {
                        features.push((rows, id));
                    }
                }
                rows += 1;
            }
        }
        let embedded = self.embedding.forward(pass, rows, features);
        let embedded = hinted(pass, embedded, 0);
        let mut stream = self.norm.forward(pass, embedded);
        let mut top = dropout(pass, stream.clone(), &sentences);
        let mut lower = top.clone();
        for (layer, (lstm, norm)) in self.layers.iter().enumerate() {
            let mut output = lstm.forward(pass, &top, shared.take().as_deref(), &sentences);
            if layer > 0 {
                output = add(pass, output, &stream);
            }
            let output = hinted(pass, output, layer + 1);
            stream = norm.forward(pass, output);
            top = dropout(pass, stream.clone(), &sentences);
            if layer < 2 {
                lower = top.clone();
            }
        }
        Encoded { lower, top, sentences }
    }
}
