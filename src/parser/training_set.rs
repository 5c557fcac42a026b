//! What a scorer is trained on.

use super::gold::Annotation;
use super::{AnyScorer, Decoder, Inventory, Parser, ParserTraining, linear, neural};
use crate::corpus::Sentence;
use crate::learn::{Event, Observer, ScorerKind, Trained};
use crate::{Error, Needs, OptionName, Result};

/// What a scorer's training is given.
pub struct TrainingSet<'a> {
    pub options: &'a ParserTraining,
    pub decoders: &'a [Decoder],
    pub beam: usize,
    pub inventory: &'a Inventory,
    pub gold: Vec<(&'a Sentence, Annotation)>,
    pub silver: Vec<(&'a Sentence, Annotation)>,
    /// The parser that labelled `silver`.
    #[cfg_attr(not(feature = "pretrained"), expect(dead_code))]
    pub teacher: Option<&'a Parser>,
    pub dev: &'a [Sentence],
}

impl TrainingSet<'_> {
    pub(super) fn fit(
        self,
        init: Option<&Parser>,
        layers_from: Option<&Parser>,
        observer: Observer<'_>,
    ) -> Result<Trained<AnyScorer>> {
        if self.options.scorer_for(init) == ScorerKind::Linear {
            let init = init.and_then(|init| match &init.scorer {
                AnyScorer::Linear(scorer) => Some((scorer, init.metadata.loss)),
                AnyScorer::Neural(_) => None,
            });
            return Ok(linear::train(self, init, observer)?.map(AnyScorer::Linear));
        }
        Event::Stage("parser").send(observer)?;
        let [init, lender] = [init, layers_from].map(|parser| parser?.neural_scorer());
        Ok(neural::train(self, init, lender, observer)?.map(AnyScorer::Neural))
    }

    /// The graph-based decoder that arc scores are trained through, if there is one.
    pub fn graph_decoder(&self) -> Option<Decoder> {
        self.decoders.iter().copied().find(|decoder| decoder.is_graph_based())
    }

    /// Tells where training departs from the gold trees.
    pub fn report(&self, scorer: ScorerKind, observer: Observer<'_>) -> Result<()> {
        let lifted: usize = self.gold.iter().map(|(_, annotation)| annotation.lifted_arcs()).sum();
        if lifted > 0 {
            Event::Notice(format!(
                "lifted {lifted} crossing gold arcs, which a projective decoder cannot build"
            ))
            .send(observer)?;
        }
        let partial =
            self.gold.iter().filter(|(_, annotation)| annotation.heads.contains(&None)).count();
        let has_steps = self.decoders.iter().any(|decoder| !decoder.is_graph_based());
        // A neural parser's transitions at least gain from the encoder that its arcs train.
        let shared = scorer == ScorerKind::Neural && self.graph_decoder().is_some();
        if partial == self.gold.len() && has_steps && !shared {
            let needs = Needs::Other("a graph decoder, such as mst, when all trees are partial");
            return Err(Error::Option { option: OptionName::Decoder, needs });
        }
        if partial > 0 && has_steps {
            Event::Notice(format!("{partial} partial trees train everything but the transitions"))
                .send(observer)?;
        }
        Ok(())
    }
}
