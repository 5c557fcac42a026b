//! Training data: checked before the first epoch, and turned into numbers.

use rustc_hash::FxHashMap;

use super::rivals::{Question, Rival};
use super::script::Script;
use super::{Decoder, Inventory, check_length, constraints};
use crate::corpus::{Sentence, require_text};
use crate::features::normalize;
use crate::infer::{ChuLiuEdmonds, Decode, Eisner};
use crate::learn::{Gold, Loss};
use crate::parts::{Arcs, Heads, Mask, Parts, Tree};
use crate::{Result, parallel};

/// The heads of a sentence, where `None` is unknown.
pub type KnownHeads = Vec<Option<usize>>;

/// What is known of a word besides its head.
#[derive(Debug, Clone, Copy, Hash)]
pub struct GoldWord {
    pub upos: Option<usize>,
    pub morphology: Option<usize>,
    /// The lemmatizer's class.
    pub script: Option<usize>,
    pub relation: Option<usize>,
}

/// What is known of a sentence.
#[derive(Debug, Clone, Hash)]
pub struct Annotation {
    pub words: Vec<GoldWord>,
    pub heads: KnownHeads,
    /// The heads with crossing arcs lifted, if any cross and a projective decoder is trained.
    lifted: Option<KnownHeads>,
    /// The other answers that a teacher weighed.
    pub rivals: Vec<Rival>,
}

impl Annotation {
    /// The heads that a decoder is trained on. Crossing arcs would make a projective loss unbounded.
    pub fn heads_for(&self, projective: bool) -> &[Option<usize>] {
        self.lifted.as_ref().filter(|_| projective).unwrap_or(&self.heads)
    }

    /// The same, if every head is known.
    pub fn all_heads_for(&self, projective: bool) -> Option<Heads> {
        self.heads_for(projective).iter().copied().collect()
    }

    /// The loss of arc scores under `decoder`, given the known heads; see [`Loss::gradient`].
    pub fn arc_loss(
        &self,
        loss: Loss,
        decoder: Decoder,
        scores: &[f32],
        gradient: &mut [f32],
    ) -> Result<f64> {
        let (arcs, projective) = (Arcs::new(self.heads.len()), decoder.is_projective());
        if let Some(heads) = self.all_heads_for(projective) {
            return loss.gradient(&arcs, &decoder, scores, Gold::Output(&heads), gradient);
        }
        let mask = Mask::from_heads(self.heads_for(projective));
        loss.gradient(&arcs, &decoder, scores, Gold::Allowed(&mask), gradient)
    }

    pub fn rivals(&self, question: Question) -> impl Iterator<Item = &Rival> {
        self.rivals.iter().filter(move |rival| rival.question == question)
    }

    pub fn lifted_arcs(&self) -> usize {
        self.heads.iter().zip(self.heads_for(true)).filter(|(gold, lifted)| gold != lifted).count()
    }
}

/// Copies the sentences that have words, refusing any whose heads no tree can hold.
pub fn checked(sentences: &[Sentence], join_roots: bool) -> Result<Vec<Sentence>> {
    require_text(sentences)?;
    let mut sentences: Vec<Sentence> =
        sentences.iter().filter(|sentence| !sentence.words.is_empty()).cloned().collect();
    for sentence in &mut sentences {
        check_length(sentence)?;
        let root = sentence.words.iter().position(|word| word.head == Some(0));
        if let Some(root) = root.filter(|_| join_roots) {
            let root_relation = sentence.words[root].deprel.clone();
            for word in sentence.words[root + 1..].iter_mut().filter(|word| word.head == Some(0)) {
                word.head = Some(root + 1);
                // The root's label must stay off other arcs.
                if word.deprel == root_relation {
                    word.deprel = if word.upos == "PUNCT" { "punct" } else { "dep" }.into();
                }
            }
        }
        constraints::known_heads(sentence, true)?;
    }
    Ok(sentences)
}

/// Numbers the labels of checked sentences.
pub fn annotations(
    sentences: &[Sentence],
    inventory: &Inventory,
    lift: bool,
    threads: usize,
) -> Result<Vec<Annotation>> {
    let classes: FxHashMap<&Script, usize> =
        inventory.lemmatizer.classes().iter().zip(0..).collect();
    let annotate = |sentence: &Sentence| {
        let words = sentence.words.iter().map(|word| {
            let (upos, morphology) = inventory.labels.find(word);
            let script = (word.lemma != "_")
                .then(|| Script::between(&normalize(&word.form), &normalize(&word.lemma)));
            let script = script.and_then(|script| classes.get(&script).copied());
            GoldWord { upos, morphology, script, relation: inventory.labels.relation(&word.deprel) }
        });
        let heads: KnownHeads = sentence.words.iter().map(|word| word.head).collect();
        let lifted =
            if lift { Some(lifted(&heads)?).filter(|lifted| *lifted != heads) } else { None };
        Ok(Annotation { words: words.collect(), heads, lifted, rivals: Vec::new() })
    };
    parallel::map(threads, sentences, annotate).into_iter().collect()
}

/// Known heads that a projective tree can hold.
fn lifted(heads: &[Option<usize>]) -> Result<KnownHeads> {
    let complete = match heads.iter().copied().collect::<Option<Heads>>() {
        Some(complete) => complete,
        None => {
            let arcs = Arcs::new(heads.len());
            let mut scores = vec![0.0; arcs.count()];
            Mask::from_heads(heads).apply(&mut scores)?;
            Eisner.best(&arcs, &scores).or_else(|_| ChuLiuEdmonds.best(&arcs, &scores))?
        }
    };
    let projective = Tree::try_from(complete)?.lifted();
    Ok(heads.iter().zip(projective.iter()).map(|(known, &head)| known.map(|_| head)).collect())
}
