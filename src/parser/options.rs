//! The choices of a parsing run.

use super::Decoder;
use crate::OptionName::{Beam, Confidence, KBest, KeepArcs, Mbr, Retag, Trace, UseTags};
use crate::infer::MOST_HYPOTHESES;
use crate::{Needs, Result};

/// How to parse. The default gives the best tree by the model's own decoder, on all cores.
#[derive(Debug, Clone, Default)]
pub struct ParseOptions {
    /// The decoder, if not the model's own.
    pub decoder: Option<Decoder>,
    /// The beam width of a transition decoder, if not the one it was trained with.
    pub beam: Option<usize>,
    /// Gives the tree with the most right heads in expectation (minimum Bayes risk).
    pub mbr: bool,
    /// Adds `HeadProb` and `LabelProb` to MISC.
    pub confidence: bool,
    /// Replaces the lemmas and tags of words that already have a UPOS.
    pub retag: bool,
    /// Lets the input's UPOS and FEATS help the parse even where it has a tree that is replaced.
    /// Elsewhere they always help.
    pub use_tags: bool,
    /// Keeps the heads and relations that the input has, and finds the best tree around them.
    pub keep_arcs: bool,
    /// Adds a transition decoder's steps to the sentence as comments. With `keep_arcs`, they are
    /// the steps that build the input's own tree.
    pub trace: bool,
    /// Threads to use; 0 for all cores.
    pub threads: usize,
}

/// The options of a run, with what the model adds to them.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub decoder: Decoder,
    /// The width of a transition decoder's beam.
    pub beam: usize,
    /// How many trees to rank for each sentence, if any.
    pub k_best: Option<usize>,
    /// Whether to list the rivals of each answer, for a student.
    pub rivals: bool,
    pub options: &'a ParseOptions,
}

impl Request<'_> {
    /// Refuses options that the decoder cannot honour.
    pub fn check(&self) -> Result<()> {
        let Self { decoder, k_best, options, .. } = *self;
        let graph = decoder.is_graph_based();
        KBest.check_count(k_best, MOST_HYPOTHESES)?;
        Beam.check_count(options.beam, MOST_HYPOTHESES)?;
        Mbr.refuse_if(options.mbr && k_best.is_some(), Needs::Without(KBest.into()))?;
        UseTags.refuse_if(options.use_tags && options.retag, Needs::Without(Retag.into()))?;
        Beam.refuse_if(graph && options.beam.is_some(), Needs::TransitionDecoder)?;
        Trace.refuse_if(graph && options.trace, Needs::TransitionDecoder)?;
        // Transitions give no sum over all trees, and cannot promise to reach given arcs.
        Mbr.refuse_if(!graph && options.mbr, Needs::GraphDecoder)?;
        Confidence.refuse_if(!graph && options.confidence, Needs::GraphDecoder)?;
        KeepArcs.refuse_if(!graph && options.keep_arcs && !options.trace, Needs::GraphDecoder)?;
        Beam.refuse_if(options.beam.is_some() && options.beam < k_best, Needs::AtLeast(KBest))
    }
}
