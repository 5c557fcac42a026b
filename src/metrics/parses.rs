//! Scoring a file of parses against the gold standard.
//!
//! The two files are read in step and scored wherever their sentences end together, so time is
//! linear and memory does not grow with their size.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Counts;
use super::align::{Side, shared_ranges};
use super::breakdown::Breakdown;
use super::counts::per_cent;
use super::metric::{Judge, Metric};
use crate::Result;
use crate::corpus::{Sentence, Word};
use crate::parts::{Defect, Heads};

/// What counts. The default is the official setting.
#[derive(Debug, Clone, Copy, Default)]
pub struct ParseSettings {
    /// Leaves out of UAS and LAS the words whose gold UPOS is `PUNCT` or relation is `punct`.
    pub without_punctuation: bool,
    /// Tells `nsubj:pass` from `nsubj`.
    pub subtypes: bool,
    /// What to break LAS down by.
    pub by: Option<Breakdown>,
}

/// The scores of a system's parses, whose tokens and sentences may differ from the gold ones.
///
/// They equal the official scorer's. Where that stops at heads that are no tree, or are missing,
/// this scores them word by word.
///
/// ```
/// use arcwise::metrics::{Metric, ParseScores};
///
/// let gold = arcwise::corpus::from_conllu("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n")?;
/// let scores = ParseScores::of(&gold, &gold, Default::default())?;
/// assert_eq!(scores.counts(Metric::Las).f1(), 100.0);
/// # Ok::<(), arcwise::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ParseScores {
    settings: ParseSettings,
    counts: [Counts; 13],
    aligned: [usize; 13],
    groups: BTreeMap<(usize, String), Counts>,
    /// The system's sentences whose heads have a cycle or several roots.
    pub non_trees: usize,
    /// The gold and the system's words that have no head. They count as wrongly attached.
    pub headless: (usize, usize),
    /// LAS for each gold sentence, for [`paired_bootstrap`](super::paired_bootstrap).
    pub las_by_sentence: Vec<Counts>,
}

/// What keeps the known heads from being a tree. A head out of range is an error.
fn defect(sentence: &Sentence) -> Result<Option<Defect>> {
    let heads: Heads = sentence.words.iter().map(|word| word.head.unwrap_or(0)).collect();
    match heads.defect() {
        Some(defect @ Defect::OutOfRange(_)) => Err(sentence.defect_error(&defect)),
        Some(Defect::Roots(_)) if sentence.children(0).count() < 2 => Ok(None),
        defect => Ok(defect),
    }
}

impl ParseScores {
    /// Scores sentences in memory.
    pub fn of(gold: &[Sentence], system: &[Sentence], settings: ParseSettings) -> Result<Self> {
        Self::read(gold.iter().cloned().map(Ok), system.iter().cloned().map(Ok), settings)
    }

    /// Scores sentences as they are read. Different texts, a head out of range and a cycle in the
    /// gold heads are errors.
    pub fn read(
        gold: impl IntoIterator<Item = Result<Sentence>>,
        system: impl IntoIterator<Item = Result<Sentence>>,
        settings: ParseSettings,
    ) -> Result<Self> {
        let mut scores = Self { settings, ..Self::default() };
        let (mut gold_file, mut system_file) = (gold.into_iter().fuse(), system.into_iter().fuse());
        let (mut gold, mut system, mut agreed) = (Side::default(), Side::default(), 0);
        let headless =
            |sentence: &Sentence| sentence.words.iter().filter(|word| word.head.is_none()).count();
        loop {
            if gold.text.len() <= system.text.len()
                && let Some(sentence) = gold_file.next().transpose()?
            {
                if let Some(cycle @ Defect::Cycle(_)) = defect(&sentence)? {
                    return Err(sentence.defect_error(&cycle));
                }
                scores.headless.0 += headless(&sentence);
                gold.push(sentence);
            } else if system.text.len() <= gold.text.len()
                && let Some(sentence) = system_file.next().transpose()?
            {
                scores.non_trees += usize::from(defect(&sentence)?.is_some());
                scores.headless.1 += headless(&sentence);
                system.push(sentence);
            } else if gold.text.len() == system.text.len() {
                scores.add(&gold, &system)?;
                return Ok(scores);
            } else {
                return Err(gold.mismatch(&system, agreed));
            }
            let bytes =
                gold.text.as_bytes()[agreed..].iter().zip(&system.text.as_bytes()[agreed..]);
            agreed += bytes.take_while(|(gold, system)| gold == system).count();
            if agreed < gold.text.len().min(system.text.len()) {
                return Err(gold.mismatch(&system, agreed));
            }
            if gold.ends_with(&system) {
                scores.add(&gold, &system)?;
                gold.clear();
                system.clear();
                agreed = 0;
            }
        }
    }

    /// The counts behind a metric, which give its precision, recall and F1.
    pub fn counts(&self, metric: Metric) -> Counts {
        self.counts[metric as usize]
    }

    /// A metric's accuracy over the words that align; `None` for those that measure segmentation.
    pub fn aligned_accuracy(&self, metric: Metric) -> Option<f64> {
        let accuracy = per_cent(self.counts(metric).correct, self.aligned[metric as usize]);
        (!matches!(metric, Metric::Tokens | Metric::Sentences | Metric::Words)).then_some(accuracy)
    }

    /// LAS for each group of [`ParseSettings::by`], in order.
    pub fn groups(&self) -> impl Iterator<Item = (&str, Counts)> {
        self.groups.iter().map(|((_, name), &counts)| (name.as_str(), counts))
    }

    /// The scores as `arcwise eval --json` prints them.
    pub fn to_json(&self) -> Value {
        let ParseSettings { without_punctuation, subtypes, by } = self.settings;
        let settings = json!({ "punctuation": !without_punctuation, "subtypes": subtypes });
        let mut json = json!({ "settings": settings, "non_trees": self.non_trees });
        for metric in Metric::ALL {
            json[metric.name()] = json!(self.counts(metric));
            if let Some(accuracy) = self.aligned_accuracy(metric) {
                json[metric.name()]["aligned_accuracy"] = json!(accuracy);
            }
        }
        if by.is_some() {
            json["by"] = self.groups().map(|(name, counts)| (name, json!(counts))).collect();
        }
        json
    }

    /// Scores two sides that have the same text.
    fn add(&mut self, gold: &Side, system: &Side) -> Result<()> {
        for (metric, gold, system) in [
            (Metric::Tokens, &gold.token_ranges, &system.token_ranges),
            (Metric::Sentences, &gold.sentence_ranges, &system.sentence_ranges),
        ] {
            let correct = shared_ranges(gold, system);
            self.counts[metric as usize] +=
                Counts { correct, gold: gold.len(), system: system.len() };
        }
        let (earlier, settings) = (self.las_by_sentence.len(), self.settings);
        self.las_by_sentence.resize(earlier + gold.sentences.len(), Counts::default());
        let is_scored = |word: &Word| {
            !(settings.without_punctuation
                && (word.upos == "PUNCT" || word.universal_relation() == "punct"))
        };
        let group = |side: &Side, node: usize| {
            let place = &side.nodes[node];
            Some(settings.by?.group(
                &side.sentences[place.sentence],
                place.position,
                settings.subtypes,
            ))
        };

        for (node, place) in gold.nodes.iter().enumerate() {
            let word = gold.word(node);
            for metric in Metric::of_word(word, is_scored(word)) {
                self.counts[metric as usize].gold += 1;
            }
            if is_scored(word) {
                let one = Counts { gold: 1, ..Counts::default() };
                self.count_las(earlier + place.sentence, group(gold, node), one);
            }
        }

        let judge = Judge::new(gold, system, settings.subtypes)?;
        for (node, &twin) in judge.matches.iter().enumerate() {
            let scored = is_scored(twin.map_or(system.word(node), |twin| gold.word(twin)));
            for metric in Metric::of_word(system.word(node), scored) {
                self.counts[metric as usize].system += 1;
            }
            let mut correct_twin = None;
            if let Some(twin) = twin {
                let is_right = judge.verdict(twin, node);
                for metric in Metric::of_word(gold.word(twin), scored) {
                    self.aligned[metric as usize] += 1;
                    self.counts[metric as usize].correct += usize::from(is_right(metric));
                }
                correct_twin = is_right(Metric::Las).then_some(twin);
            }
            if scored {
                let start = system.nodes[node].range.start;
                let begun = gold.sentence_ranges.partition_point(|range| range.start <= start);
                let group =
                    correct_twin.map_or_else(|| group(system, node), |twin| group(gold, twin));
                let counts =
                    Counts { correct: usize::from(correct_twin.is_some()), gold: 0, system: 1 };
                self.count_las(earlier + begun.saturating_sub(1), group, counts);
            }
        }
        Ok(())
    }

    fn count_las(&mut self, sentence: usize, group: Option<(usize, String)>, counts: Counts) {
        if let Some(total) = self.las_by_sentence.get_mut(sentence) {
            *total += counts;
        }
        if let Some(group) = group {
            *self.groups.entry(group).or_default() += counts;
        }
    }
}
