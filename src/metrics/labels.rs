//! Scores for tags and spans, overall and for each label.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Counts;
use super::align::different_words;
use crate::Result;
use crate::corpus::{Scheme, Sentence, Span, Tag};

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

    fn add_gold(&mut self, label: &str, found: bool) {
        self.add(label, Counts { correct: usize::from(found), gold: 1, system: 0 });
    }

    fn add_system(&mut self, label: &str) {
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

/// The scores of a labelled column file.
#[derive(Debug, Clone, Default)]
pub struct ColumnScores {
    /// The labels, word by word.
    pub tags: LabelScores,
    /// The spans that they spell, if they are span tags.
    pub spans: Option<LabelScores>,
    /// The scheme that spans were held to, in strict mode.
    pub strict: Option<Scheme>,
}

impl ColumnScores {
    /// Scores the [`label`](crate::corpus::Word::label)s of sentences with the same words.
    ///
    /// The first thousand gold sentences tell whether the labels are span tags, and their scheme.
    /// If `strict`, a span counts only if it is spelled as that scheme asks. A gold tag of `_` is
    /// unknown, and is not scored.
    pub fn read(
        gold: impl IntoIterator<Item = Result<Sentence>>,
        system: impl IntoIterator<Item = Result<Sentence>>,
        strict: bool,
    ) -> Result<Self> {
        let (mut gold, mut system) = (gold.into_iter().fuse(), system.into_iter());
        let sample = gold.by_ref().take(1000).collect::<Result<Vec<_>>>()?;
        let mut scores = Self::default();
        let labels =
            sample.iter().flat_map(|sentence| &sentence.words).map(|word| Tag::parse(&word.label));
        // A few odd labels among typed tags are mistakes; among bare ones, as in BMES, they are tags.
        let (all, tags) = (labels.clone().count(), labels.clone().flatten().count());
        if tags == all || (2 * tags >= all && labels.flatten().any(|tag| !tag.label.is_empty())) {
            let tags = sample.iter().map(Sentence::span_tags).collect::<Result<Vec<_>>>()?;
            scores.strict = strict.then(|| Scheme::detect(tags));
            scores.spans = Some(LabelScores::default());
        }
        let help = "both files must hold the same sentences, in the same order";
        for truth in sample.into_iter().map(Ok).chain(gold) {
            let truth = truth?;
            let ended = || truth.error(None, "the system's file ends before this sentence", help);
            scores.add(&truth, &system.next().ok_or_else(ended)??)?;
        }
        match system.next().transpose()? {
            Some(extra) => Err(extra.error(None, "the gold file ends before this sentence", help)),
            None => Ok(scores),
        }
    }

    /// The name and the scores of what matters most: the spans, or else the tags.
    pub fn headline(&self) -> (&'static str, &LabelScores) {
        self.spans.as_ref().map_or(("Accuracy", &self.tags), |spans| ("Spans", spans))
    }

    /// The scores as `arcwise eval --json` prints them.
    pub fn to_json(&self) -> Value {
        let (headline, labels) = self.headline();
        let mut json = json!({ "Accuracy": self.tags.overall() });
        json[headline] = json!(labels.overall());
        json["labels"] = json!(labels.by_label);
        json["settings"] = json!({ "strict": self.strict });
        json
    }

    fn add(&mut self, gold: &Sentence, system: &Sentence) -> Result<()> {
        let pairs = gold.words.iter().zip(&system.words);
        let same = pairs.clone().take_while(|(gold, system)| gold.form == system.form).count();
        if same < gold.words.len().max(system.words.len()) {
            return Err(different_words((gold, same + 1), (system, same + 1)));
        }
        let known = pairs.filter(|(gold, _)| gold.label != "_");
        self.tags.add_tags(known.map(|(gold, system)| (&*gold.label, &*system.label)));
        if let Some(scores) = &mut self.spans {
            let spans = |tags: Vec<Tag<'_>>| match self.strict {
                Some(scheme) => scheme.strict_spans(&tags),
                None => Span::from_tags(&tags),
            };
            scores.add_spans(&spans(gold.span_tags()?), &spans(system.span_tags()?));
        }
        Ok(())
    }
}
