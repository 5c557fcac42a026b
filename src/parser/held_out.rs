//! The scores on held-out sentences that choose the best epoch.

use super::{Annotator, Decoder, ParseOptions, Request};
use crate::Result;
use crate::corpus::{Sentence, Word};
use crate::metrics::{Metric, ParseScores, per_cent};

impl Annotator<'_> {
    /// LAS, UAS and UPOS accuracy over the words that have gold values, in per cent.
    pub fn evaluate(
        &self,
        gold: &[Sentence],
        decoder: Decoder,
        beam: usize,
        threads: usize,
    ) -> Result<Vec<(&'static str, f64)>> {
        if gold.is_empty() {
            return Ok(Vec::new());
        }
        let mut parsed = gold.to_vec();
        let options = ParseOptions { retag: true, threads, ..ParseOptions::default() };
        self.parse(
            &mut parsed,
            Request { decoder, beam, k_best: None, rivals: false, options: &options },
        )?;
        let scores = ParseScores::of(gold, &parsed, Default::default())?;
        let accuracy = |metric: Metric, known: fn(&&Word) -> bool| {
            let known = gold.iter().flat_map(|sentence| &sentence.words).filter(known).count();
            (metric.name(), per_cent(scores.counts(metric).correct, known))
        };
        Ok(vec![
            accuracy(Metric::Las, |word| word.head.is_some()),
            accuracy(Metric::Uas, |word| word.head.is_some()),
            accuracy(Metric::Upos, |word| word.upos != "_"),
        ])
    }
}
