//! Scores for tags and spans, overall and for each label.

use std::collections::BTreeMap;

use super::Counts;
use crate::corpus::Span;

/// Running scores of tags or of spans.
///
/// With spans from [`Span::from_tags`] they are those of conlleval and of seqeval's default mode.
/// With spans from [`Scheme::strict_spans`](crate::corpus::Scheme::strict_spans) they are those of
/// its strict mode.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LabelScores {
    /// The counts for each label.
    pub by_label: BTreeMap<String, Counts>,
    /// The counts for each sentence, for [`paired_bootstrap`](super::paired_bootstrap).
    pub by_sentence: Vec<Counts>,
}

impl LabelScores {
    /// The counts over all labels. For tags, their F1 is the accuracy.
    pub fn overall(&self) -> Counts {
        self.by_label.values().copied().sum()
    }

    /// Adds a sentence's tags, as a `(gold, system)` pair for each word.
    pub fn add_tags<'a>(&mut self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.by_sentence.push(Counts::default());
        for (gold, system) in pairs {
            self.add_gold(gold, gold == system);
            self.add_system(system);
        }
    }

    /// Adds a sentence's spans, each list in order. A span is right if its type and ends are.
    pub fn add_spans(&mut self, gold: &[Span], system: &[Span]) {
        self.by_sentence.push(Counts::default());
        for span in gold {
            let found = system.binary_search_by_key(&span.words.start, |other| other.words.start);
            let same = |at: usize| system[at].words == span.words && system[at].label == span.label;
            self.add_gold(&span.label, found.is_ok_and(same));
        }
        for span in system {
            self.add_system(&span.label);
        }
    }

    pub(super) fn add_gold(&mut self, label: &str, found: bool) {
        self.add(label, Counts { correct: usize::from(found), gold: 1, system: 0 });
    }

    pub(super) fn add_system(&mut self, label: &str) {
        self.add(label, Counts { correct: 0, gold: 0, system: 1 });
    }

    fn add(&mut self, label: &str, counts: Counts) {
        match self.by_label.get_mut(label) {
            Some(total) => *total += counts,
            None => _ = self.by_label.insert(label.into(), counts),
        }
        if let Some(sentence) = self.by_sentence.last_mut() {
            *sentence += counts;
        }
    }
}
