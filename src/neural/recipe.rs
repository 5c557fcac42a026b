//! Training settings that suit an encoder and the amount of data.

use super::Dropout;

/// What a network starts from and learns from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Regime {
    /// The small encoder, from nothing, on gold data.
    Scratch,
    /// The small encoder, from a trained model.
    Adaptation,
    /// The small encoder, mostly on text that a teacher labelled.
    Distillation,
    /// Likewise, from a trained model.
    Refinement,
    /// A pretrained transformer.
    FineTuning,
    /// Only the hints to a trained encoder, which is frozen.
    Hints,
}

#[derive(Debug, Clone, Copy)]
pub struct Recipe {
    pub epochs: usize,
    pub batch_words: usize,
    /// The highest learning rate.
    pub rate: f32,
    pub dropout: Dropout,
    /// The weight of a parser's loss on UPOS, beside 1 for heads; 0 if it learns no tags.
    pub upos_weight: f32,
}

impl Recipe {
    /// Less data takes more passes, smaller batches and more dropout.
    pub fn new(regime: Regime, words: usize) -> Self {
        let words = words as f64;
        let scarcity = 200_000.0 / words;
        let epochs = |usual: f64, power: f64, most: f64| {
            (usual * scarcity.powf(power)).clamp(2.0, most).round() as usize
        };
        let batch = |factor: f64, most: f64| (factor * words.sqrt()).clamp(50.0, most) as usize;
        let dropout = |units, words, affixes| Dropout { units, words, affixes };
        let (epochs, batch_words, rate, dropout) = match regime {
            Regime::Scratch => {
                let units = if words < 100_000.0 { 0.33 } else { 0.25 };
                (epochs(30.0, 0.33, 150.0), batch(2.0, 600.0), 4e-3, dropout(units, 0.25, 0.15))
            }
            Regime::Adaptation => {
                (epochs(6.0, 0.3, 60.0), batch(2.0, 600.0), 1e-3, dropout(0.15, 0.15, 0.1))
            }
            Regime::Distillation => {
                (epochs(16.0, 0.4, 100.0), batch(1.0, 1000.0), 3e-3, dropout(0.1, 0.15, 0.1))
            }
            Regime::Refinement => {
                // Much new text is worth moving further from the old model.
                let rate = (7e-7 * words.sqrt()).clamp(7e-4, 2e-3) as f32;
                (epochs(4.0, 0.4, 30.0), batch(2.0, 1000.0), rate, dropout(0.1, 0.15, 0.1))
            }
            Regime::FineTuning => {
                (epochs(5.0, 0.5, 40.0), batch(1.5, 480.0), 1.5e-3, dropout(0.1, 0.0, 0.0))
            }
            // Much is hidden of the words, so that the network errs as it will on new ones.
            Regime::Hints => {
                (epochs(2.0, 0.55, 30.0), batch(1.0, 400.0), 1e-2, dropout(0.15, 0.5, 0.3))
            }
        };
        // A student cannot fit all that it is shown, and UPOS is what it should fit first.
        let upos_weight = match regime {
            Regime::Distillation | Regime::Refinement => 1.0,
            Regime::Hints => 0.0,
            _ => 0.5,
        };
        Self { epochs, batch_words, rate, dropout, upos_weight }
    }
}
