//! The choices of a parser's training.

use std::path::PathBuf;

use super::{AnyScorer, Decoder, Parser};
use crate::Needs::{TransitionDecoder, With, Without};
use crate::OptionName::{
    Beam, Encoder, Epochs, Init, KeepScorer, Layers, MostLabelled, Scorer, Shards, Vocabulary,
};
use crate::Result;
use crate::ScorerKind::{Linear, Neural};
use crate::infer::MOST_HYPOTHESES;
use crate::learn::Loss;
use crate::learn::ScorerKind;
use crate::neural::Checkpoint;

/// How to train a parser. The defaults suit any UD treebank.
#[derive(Debug, Clone, Default)]
pub struct ParserTraining {
    /// The scorer, if not the neural one or that of the model that is continued.
    pub scorer: Option<ScorerKind>,
    /// The decoders to train for; the first becomes the model's own. Empty means `mst`, or those
    /// of the model that is continued; the dev set may then make `eisner` its own instead of `mst`.
    pub decoders: Vec<Decoder>,
    /// The beam that the linear scorer's transitions are trained with, if not 8. With 1 they are
    /// trained step by step, as the neural scorer's always are.
    pub beam: Option<usize>,
    /// The loss on trees.
    pub loss: Loss,
    /// Passes over the data, if not the number that suits its size.
    pub epochs: Option<usize>,
    /// The seed of all randomness.
    pub seed: u64,
    /// Threads to use; 0 for all cores. They do not change the result.
    pub threads: usize,
    /// The pieces that a neural batch is cut into, if not 2. More are faster on many cores, but
    /// give another model.
    pub shards: Option<usize>,
    /// Hangs a sentence's later roots on its first, instead of refusing it.
    pub join_roots: bool,
    /// Keeps the scorer of the model that is continued as it is, and learns all else anew, from the data
    /// alone: the tokenizer, the tables of lemmas, features and valid trees, and the use of given tags.
    pub keep_scorer: bool,
    /// A transformer to fine-tune, by its Hugging Face id or its folder.
    pub encoder: Option<String>,
    /// The encoder's layers, if not 3 for the small encoder or the first 8 of a transformer.
    pub layers: Option<usize>,
    /// The most words and affixes that the small encoder gets embeddings for, if not 44,000. Each
    /// adds 140 bytes to the model.
    pub vocabulary: Option<usize>,
    /// The most words of the unlabelled text that a teacher labels, if not all. Each text gives an
    /// equal share, as far as it can. Words are still counted in the whole.
    pub most_labelled: Option<usize>,
    /// A file to save the state of a neural training in after each epoch. The same training goes
    /// on from there when it is started again. See [`Self::remove_checkpoint`].
    pub checkpoint: Option<PathBuf>,
}

impl ParserTraining {
    /// Removes the checkpoint's files, once the model is safely stored.
    pub fn remove_checkpoint(&self) -> Result<()> {
        self.checkpoint.iter().chain(&self.labelled_text()).try_for_each(Checkpoint::remove)
    }

    /// The file beside the checkpoint that holds a teacher's labels.
    pub(crate) fn labelled_text(&self) -> Option<PathBuf> {
        self.checkpoint.as_ref().map(|path| path.with_added_extension("labelled"))
    }

    pub(super) fn scorer_for(&self, init: Option<&Parser>) -> ScorerKind {
        match init.map(|init| &init.scorer) {
            Some(AnyScorer::Linear(_)) => ScorerKind::Linear,
            Some(AnyScorer::Neural(_)) => ScorerKind::Neural,
            None => self.scorer.unwrap_or(ScorerKind::Neural),
        }
    }

    pub(super) fn decoders_for(&self, init: Option<&Parser>) -> Vec<Decoder> {
        match (&self.decoders[..], init) {
            ([], Some(init)) => init.metadata.decoders.clone(),
            ([], None) => vec![Decoder::Mst],
            (chosen, _) => chosen.to_vec(),
        }
    }

    /// Refuses a parser whose layers cannot start this training.
    pub(super) fn validate_lender(&self, lender: &Parser, init: Option<&Parser>) -> Result<()> {
        let option = crate::OptionName::LayersFrom;
        option.refuse_if(init.is_some(), Without(Init.into()))?;
        option.refuse_if(self.encoder.is_some(), Without(Encoder.into()))?;
        option.refuse_if(self.layers.is_some(), Without(Layers.into()))?;
        option.refuse_if(self.scorer == Some(Linear), With(Scorer.set(Neural)))?;
        option.refuse_if(lender.neural_scorer().is_none(), crate::Needs::Other("a neural model"))
    }

    /// Refuses settings that are out of range, or that contradict each other or `init`.
    /// [`Parser::train`] does so too.
    pub fn validate(&self, init: Option<&Parser>) -> Result<()> {
        let scorer = self.scorer_for(init);
        Epochs.check_count(self.epochs, 100_000)?;
        Layers.check_count(self.layers, 48)?;
        MostLabelled.check_count(self.most_labelled, 1_000_000_000)?;
        Shards.check_count(self.shards, 64)?;
        Vocabulary.check_count(self.vocabulary, 10_000_000)?;
        Vocabulary.refuse_if(
            self.vocabulary.is_some() && self.encoder.is_some(),
            Without(Encoder.into()),
        )?;
        Beam.check_count(self.beam, MOST_HYPOTHESES)?;
        // A model that is continued keeps its scorer and its encoder.
        Scorer
            .refuse_if(self.scorer.is_some_and(|chosen| chosen != scorer), Without(Init.into()))?;
        for (option, given) in [
            (Encoder, self.encoder.is_some()),
            (Layers, self.layers.is_some()),
            (Shards, self.shards.is_some()),
            (Vocabulary, self.vocabulary.is_some()),
        ] {
            option.refuse_if(given && scorer == Linear, With(Scorer.set(Neural)))?;
            option.refuse_if(
                given && init.is_some() && matches!(option, Encoder | Layers),
                Without(Init.into()),
            )?;
        }
        KeepScorer.refuse_if(self.keep_scorer && init.is_none(), With(Init.into()))?;
        for (option, given) in [
            (Epochs, self.epochs.is_some()),
            (Beam, self.beam.is_some()),
            (crate::OptionName::Decoder, !self.decoders.is_empty()),
        ] {
            option.refuse_if(given && self.keep_scorer, Without(KeepScorer.into()))?;
        }
        let graph = self.decoders_for(init).into_iter().all(Decoder::is_graph_based);
        Beam.refuse_if(self.beam.is_some() && graph, TransitionDecoder)?;
        Beam.refuse_if(self.beam > Some(1) && scorer == Neural, With(Scorer.set(Linear)))
    }
}
