//! A parser as a tagger of one column, so that every decoder of taggers works on its scores.

use std::sync::Arc;

use compact_str::CompactString;

use super::Parser;
use super::labels::Upos;
use super::scorer::word_ids;
use crate::corpus::{Column, Sentence, Tokenize};
use crate::parts::{Chain, Parts};
use crate::store::{Archive, Credits};
use crate::tagger::{LabelSet, Labeller, Scores, Sequence, Tagger, TaggerMetadata, TaggingHead};
use crate::{Error, Result};

/// The tagger inside a parser.
struct ParserTags {
    parser: Parser,
    column: Column,
    labels: LabelSet,
}

/// What `column` holds for each morphology of a UPOS.
fn values<'a>(upos: &'a Upos, column: &Column) -> impl Iterator<Item = &'a CompactString> {
    upos.morphologies.iter().map(move |[xpos, feats]| match column {
        Column::Xpos => xpos,
        Column::Feats => feats,
        _ => &upos.name,
    })
}

impl Tagger {
    /// A parser's tagger for UPOS, XPOS or FEATS. Only the first gives probabilities.
    pub fn from_parser(parser: Parser, column: Column) -> Result<Self> {
        if !matches!(column, Column::Upos | Column::Xpos | Column::Feats) {
            return Err(Error::Invalid(format!(
                "a parser's model tags upos, xpos or feats, not {column}"
            )));
        }
        let all = parser.inventory.labels.upos.iter().flat_map(|upos| values(upos, &column));
        let mut names: Vec<_> = all.cloned().collect();
        names.sort_unstable();
        names.dedup();
        let (labels, trained) = (LabelSet { names, scheme: None }, &parser.metadata);
        let metadata = TaggerMetadata {
            labels: labels.clone(),
            column: column.clone(),
            sentences: trained.sentences,
            words: trained.words,
            seed: trained.seed,
            epoch: trained.epoch,
            ..TaggerMetadata::default()
        };
        Self::from_head(Box::new(ParserTags { parser, column, labels }), metadata)
    }
}

impl TaggingHead for ParserTags {
    fn describe(&self) -> (String, usize) {
        self.parser.describe_scorer()
    }

    fn tokenizer(&self) -> Option<Arc<dyn Tokenize>> {
        self.parser.tokenizer()
    }

    fn credits(&self) -> Option<&Credits> {
        self.parser.credits.as_ref()
    }

    fn save(&self, archive: &mut Archive<'_>) -> Result<()> {
        self.parser.write_to(archive)
    }
}

impl Labeller for ParserTags {
    fn score(
        &self,
        batch: &[&Sequence<'_>],
        each: &mut dyn FnMut(usize, &mut Scores<'_>) -> Result<()>,
    ) -> Result<()> {
        let respelling = &self.parser.inventory.respelling;
        let read = |sequence: &&Sequence<'_>| {
            Sentence::from_words(sequence.words.iter().map(|word| respelling.form(word)))
        };
        let sentences: Vec<_> = batch.iter().map(read).collect();
        let sentences: Vec<_> = sentences.iter().collect();
        let scores = if self.column == Column::Upos {
            self.upos(&sentences)?
        } else {
            self.votes(&sentences)?
        };
        scores.into_iter().enumerate().try_for_each(|(number, values)| {
            let chain = Chain::new(batch[number].words.len(), self.labels.count());
            each(number, &mut Scores { chain, values, history: None })
        })
    }
}

impl ParserTags {
    /// The scorer's own chains, with their labels put in alphabetical order.
    fn upos(&self, sentences: &[&Sentence]) -> Result<Vec<Vec<f32>>> {
        let tags = &self.parser.inventory.labels.upos;
        let own = |name| tags.iter().position(|upos| upos.name == name).unwrap_or(0);
        let order: Vec<usize> = self.labels.names.iter().map(own).collect();
        let reorder = |scores: Vec<f32>| {
            let bigrams = scores.len() / tags.len() - tags.len();
            let rows = (0..bigrams).chain(order.iter().map(|previous| bigrams + previous));
            let places =
                rows.flat_map(|row| order.iter().map(move |label| row * tags.len() + label));
            places.map(|place| scores[place]).collect()
        };
        Ok(self
            .parser
            .annotator()
            .scorer
            .upos_scores(sentences)?
            .into_iter()
            .map(reorder)
            .collect())
    }

    /// XPOS and FEATS are chosen given the best UPOS, so they have no scores of their own. The
    /// chosen label gets 1.
    fn votes(&self, sentences: &[&Sentence]) -> Result<Vec<Vec<f32>>> {
        let words = word_ids(sentences);
        let tags = self.parser.annotator().scorer.read(sentences, &[])?.tags(&words)?;
        let chain = |sentence: &Sentence| Chain::new(sentence.words.len(), self.labels.count());
        let mut scores: Vec<_> =
            sentences.iter().map(|sentence| vec![0.0; chain(sentence).count()]).collect();
        for ((number, id), tags) in words.into_iter().zip(tags) {
            let tags = self.parser.inventory.checked(&sentences[number].words[id - 1].form, tags);
            let name = values(&self.parser.inventory.labels.upos[tags.upos], &self.column)
                .nth(tags.morphology);
            let label = name.and_then(|name| self.labels.number(name)).ok_or(Error::Impossible)?;
            scores[number][chain(sentences[number]).emission(id - 1, label)] = 1.0;
        }
        Ok(scores)
    }
}
