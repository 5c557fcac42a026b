//! A tagger described for people.

use super::{Scorer, Tagger};
use crate::model::Info;

impl Tagger {
    /// What it is, how it was trained, and its strongest transitions and features.
    pub fn info(&self) -> Info {
        let record = &self.record;
        let ((scorer, weights), lexicons) = match &self.scorer {
            Scorer::Counted(hmm) => (("counts".into(), hmm.size()), &[][..]),
            Scorer::Parser(tags, _) => (tags.parser.describe_scorer(), &[][..]),
            Scorer::Learned(learned) => (learned.describe(), learned.features.lexicons()),
        };
        Info::new(if self.is_segmenter() { "segmenter" } else { "tagger" })
            .with("model", record.kind)
            .with("scorer", scorer)
            .with("weights", weights)
            .with("decoders", self.decoders())
            .with("loss", record.loss)
            .with("training_sentences", record.sentences)
            .with("training_words", record.words)
            .with("seed", record.seed)
            .with("epoch", record.epoch)
            .with_scores("dev_scores", &record.held_out_scores)
            .with("labels", &record.labels.names)
            .with("scheme", record.labels.scheme.map(|scheme| scheme.to_string()))
            .with("column", &record.column)
            .with("further_columns", self.further_columns())
            .with("lexicons", lexicons)
            .with("transitions", &record.transitions)
            .with("features", &record.features)
    }
}
