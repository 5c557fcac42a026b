//! The large encoder: a BERT-style transformer. A word's vector is that of its first piece, and the
//! root's is that of the opening piece.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use super::{Encoded, EncoderInput};
use crate::Result;
use crate::features::normalize;
use crate::neural::layers::{Embedding, LayerNorm, Linear, add, attention, dropout, gather, gelu};
use crate::neural::{Builder, Parameters, Pass, Value};
use crate::store::damaged;

/// The learning rate of pretrained layers 768 wide, beside 1 for the heads. It goes inversely with
/// the width, so that a step moves each output about as far.
const RATE: f32 = 0.06;
/// Later pieces of a word, such as a long URL, are left out.
const MOST_PIECES: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct TransformerConfig {
    pub name: String,
    pub layers: usize,
    pub width: usize,
    pub inner_width: usize,
    pub heads: usize,
    pub pieces: usize,
    pub positions: usize,
    pub epsilon: f32,
    /// The checkpoint's `tokenizer.json`.
    pub tokenizer: Arc<String>,
    /// The piece that is only a space, if it is left out.
    pub space: Option<u32>,
}

#[derive(Clone, Copy)]
struct Block {
    queries_keys_values: Linear,
    merge: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

#[derive(Clone)]
pub struct Transformer {
    settings: TransformerConfig,
    tokenizer: Arc<Tokenizer>,
    /// The pieces that open and close a window.
    brackets: [u32; 2],
    pieces: Embedding,
    positions: Embedding,
    norm: LayerNorm,
    blocks: Vec<Block>,
}

fn encode(tokenizer: &Tokenizer, text: &str, add_special_tokens: bool) -> Result<Vec<u32>> {
    let mut options = EncodeOptions::default();
    options.add_special_tokens = add_special_tokens;
    // A word such as `<s>` is text, not the piece that opens a window.
    options.encode_special_tokens = true;
    (options.padding, options.truncation) = (Override::Off, Override::Off);
    let encodings = tokenizer.encode(text, &options).wait().map_err(damaged)?;
    Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
}

/// The piece that stands before a word which has no first piece with a space in it. Most Chinese
/// words would start with it, and it says nothing of them.
pub fn space_piece(tokenizer: &str) -> Result<Option<u32>> {
    let pieces = encode(&tokenizers::from_str(tokenizer).map_err(damaged)?, " \u{10fffd}", false)?;
    Ok((pieces.len() > 1).then(|| pieces[0]))
}

impl Transformer {
    pub fn new(builder: &mut Builder, settings: TransformerConfig) -> Result<Self> {
        let TransformerConfig { width, inner_width, epsilon, .. } = settings;
        let tokenizer = tokenizers::from_str(&settings.tokenizer).map_err(damaged)?;
        let brackets = encode(&tokenizer, "a", true)?;
        let [open, _, .., close] = brackets[..] else {
            return Err(damaged("the tokenizer adds no special pieces"));
        };
        let fits =
            open.max(close) < settings.pieces as u32 && settings.positions >= 4 * MOST_PIECES;
        if !fits || settings.heads == 0 || width % settings.heads != 0 {
            return Err(damaged("the transformer's sizes do not fit together"));
        }
        // Frozen, so that the pieces that training never meets stay comparable with those it does.
        builder.rate = 0.0;
        let pieces = Embedding::new(builder, "pieces", settings.pieces, width)?;
        let positions = Embedding::new(builder, "positions", settings.positions, width)?;
        builder.rate = RATE * 768.0 / width as f32;
        let norm = LayerNorm::new(builder, "pieces.norm", width, epsilon)?;
        let mut blocks = Vec::new();
        for layer in 0..settings.layers {
            let name = |part: &str| format!("block.{layer}.{part}");
            blocks.push(Block {
                queries_keys_values: Linear::new(builder, &name("attention"), width, 3 * width)?,
                merge: Linear::new(builder, &name("merge"), width, width)?,
                attention_norm: LayerNorm::new(builder, &name("attention_norm"), width, epsilon)?,
                widen: Linear::new(builder, &name("widen"), width, inner_width)?,
                narrow: Linear::new(builder, &name("narrow"), inner_width, width)?,
                output_norm: LayerNorm::new(builder, &name("output_norm"), width, epsilon)?,
            });
        }
        builder.rate = 1.0;
        Ok(Self {
            settings,
            tokenizer: Arc::new(tokenizer),
            brackets: [open, close],
            pieces,
            positions,
            norm,
            blocks,
        })
    }

    pub fn settings(&self) -> &TransformerConfig {
        &self.settings
    }

    /// The pieces of a word that follows a space. There is always at least one.
    pub fn pieces(&self, form: &str) -> Result<Vec<u32>> {
        let mut pieces = encode(&self.tokenizer, &format!(" {}", normalize(form)), false)?;
        let TransformerConfig { pieces: known, space, .. } = self.settings;
        pieces.retain(|&piece| (piece as usize) < known && Some(piece) != space);
        pieces.resize(pieces.len().clamp(1, MOST_PIECES), self.brackets[1]);
        Ok(pieces)
    }

    /// The mean embedding of a word's pieces.
    pub fn embedding(&self, weights: &Parameters, form: &str) -> Result<Vec<f32>> {
        let pieces = self.pieces(form)?;
        let features = pieces.iter().map(|&piece| (0, piece)).collect();
        let sum = self.pieces.forward(&mut Pass::new(weights), 1, features);
        Ok(sum.data.iter().map(|sum| sum / pieces.len() as f32).collect())
    }

    pub fn forward(
        &self,
        pass: &mut Pass,
        inputs: &[&EncoderInput],
        sentences: Vec<Range<usize>>,
    ) -> Result<Encoded> {
        let (mut pieces, mut windows, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
        for input in inputs {
            chosen.push(pieces.len());
            let mut word = 0;
            for (seen, answered) in
                overlapping_windows(input.ids.len(), self.settings.positions - 2)
            {
                let start = pieces.len();
                pieces.push(self.brackets[0]);
                pieces.extend(&input.ids[seen.clone()]);
                pieces.push(self.brackets[1]);
                windows.push(start..pieces.len());
                while word < input.words() && input.span(word).start < answered {
                    chosen.push(start + 1 + input.span(word).start - seen.start);
                    word += 1;
                }
            }
        }
        let rows = pieces.len();
        let positions = windows.iter().flat_map(|rows| rows.clone().zip(0..)).collect();
        let positions = self.positions.forward(pass, rows, positions);
        let embedded = self.pieces.forward(pass, rows, pieces.into_iter().enumerate().collect());
        let embedded = add(pass, embedded, &positions);
        let mut stream = self.norm.forward(pass, embedded);
        for block in &self.blocks {
            stream = block.forward(pass, &stream, &windows, self.settings.heads)?;
        }
        let words = gather(pass, &stream, chosen);
        let top = dropout(pass, words, &sentences);
        Ok(Encoded { lower: top.clone(), top, sentences })
    }
}

impl Block {
    fn forward(
        self,
        pass: &mut Pass,
        input: &Value,
        windows: &[Range<usize>],
        heads: usize,
    ) -> Result<Value> {
        let join = |pass: &mut Pass, change: Value, stream: &Value, norm: LayerNorm| {
            let change = dropout(pass, change, windows);
            let sum = add(pass, change, stream);
            norm.forward(pass, sum)
        };
        let projected = self.queries_keys_values.forward(pass, input);
        let attended = attention(pass, &projected, windows, heads)?;
        let merged = self.merge.forward(pass, &attended);
        let middle = join(pass, merged, input, self.attention_norm);
        let wide = self.widen.forward(pass, &middle);
        let wide = gelu(pass, wide);
        let narrow = self.narrow.forward(pass, &wide);
        Ok(join(pass, narrow, &middle, self.output_norm))
    }
}

/// Covers `pieces` pieces with windows of at most `size`. Each comes with the end of the pieces
/// whose vectors are taken from it: those with a quarter of a window of context on either side.
fn overlapping_windows(pieces: usize, size: usize) -> Vec<(Range<usize>, usize)> {
    let (mut windows, mut start) = (Vec::new(), 0);
    while start + size < pieces {
        windows.push((start..start + size, start + size - size / 4));
        start += size / 2;
    }
    windows.push((start..pieces, pieces));
    windows
}
