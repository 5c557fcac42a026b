//! Distillation: a slow, accurate parser labels text for a small one to learn from.

use std::path::Path;
use std::sync::Arc;

use super::gold::{self, Annotation};
use super::rivals::Rival;
use super::training::count_words;
use super::{Inventory, Parser, Request, bare};
use crate::corpus::{MAX_WORDS, Sentence, Tokenize, from_conllu, from_text};
use crate::features::{hash, mix};
use crate::learn::{Event, Observer};
use crate::store::{self, Archive, Output, damaged};
use crate::{Decoder, Error, ParseOptions, ParserTraining, Result};

/// Sentences between two reports of progress.
const STRIDE: usize = 2000;

/// Sentences that a teacher labelled, and for each the other answers that it weighed.
pub struct Silver<'a> {
    pub sentences: Vec<Sentence>,
    rivals: Vec<Vec<Rival>>,
    teacher: &'a Parser,
}

impl Silver<'_> {
    /// Each sentence with its labels as a student numbers them; see [`gold::annotations`].
    pub fn annotated(
        &self,
        student: &Inventory,
        lift: bool,
        threads: usize,
    ) -> Result<Vec<(&Sentence, Annotation)>> {
        let mut annotations = gold::annotations(&self.sentences, student, lift, threads)?;
        let renumbered =
            |rival: &Rival| rival.renumbered(&self.teacher.inventory.labels, &student.labels);
        for (annotation, rivals) in annotations.iter_mut().zip(&self.rivals) {
            annotation.rivals = rivals.iter().filter_map(renumbered).collect();
        }
        Ok(self.sentences.iter().zip(annotations).collect())
    }
}

/// The forms of `sentences` and of `texts`, or about `most` words of them: an equal share of each,
/// spread evenly over it. What a short one leaves of its share goes to the longer ones.
pub fn sample(
    sentences: &[Sentence],
    texts: &[String],
    tokenizer: Option<Arc<dyn Tokenize>>,
    most: Option<usize>,
) -> Result<Vec<Sentence>> {
    // A text takes far more memory once it is split, so only one is at a time.
    let bytes =
        sentences.iter().flat_map(|sentence| &sentence.words).map(|word| word.form.len() + 1);
    let mut sources: Vec<_> = texts.iter().map(|text| (text.len(), Some(text))).collect();
    sources.insert(0, (bytes.sum(), None));
    sources.sort_by_key(|&(bytes, _)| bytes);
    let (mut chosen, mut left) = (Vec::new(), most.unwrap_or(usize::MAX));
    for (remaining, (_, text)) in (1..=sources.len()).rev().zip(sources) {
        let split = text.map(|text| from_text(text, tokenizer.clone())).transpose()?;
        let source = split.as_deref().unwrap_or(sentences);
        let (words, share) = (count_words(source) as u128, (left / remaining) as u128);
        let (mut seen, mut taken) = (0, 0);
        for sentence in source {
            seen += sentence.words.len() as u128;
            if taken * words < seen * share {
                taken += sentence.words.len() as u128;
                chosen.push(bare(sentence));
            }
        }
        left = left.saturating_sub(taken as usize);
    }
    Ok(chosen)
}

/// The teacher's analyses of bare sentences. They are kept beside the checkpoint, so that a
/// training that is started again need not wait for them.
pub fn label<'a>(
    teacher: &'a Parser,
    mut sentences: Vec<Sentence>,
    options: &ParserTraining,
    observer: Observer<'_>,
) -> Result<Silver<'a>> {
    let unfit = |sentence: &mut Sentence| !(1..=MAX_WORDS).contains(&sentence.words.len());
    let skipped = sentences.extract_if(.., unfit).count();
    if skipped > 0 {
        Event::Notice(format!(
            "left out {skipped} unlabelled sentences that are empty or over {MAX_WORDS} words"
        ))
        .send(observer)?;
    }
    let cache = match options.labelled_text() {
        Some(path) => Some((path, fingerprint(teacher, &sentences)?)),
        None => None,
    };
    if let Some((path, fingerprint)) = cache.as_ref().filter(|(path, _)| path.exists()) {
        drop(sentences);
        let silver = cached(path, *fingerprint, teacher)?;
        Event::Notice("the teacher's labels are taken from the checkpoint".into())
            .send(observer)?;
        return Ok(silver);
    }

    Event::Stage("teacher").send(observer)?;
    // A student must be shown trees, which `local` does not promise.
    let decoder = teacher.decoders().into_iter().find(|&decoder| decoder != Decoder::Local);
    let parse = ParseOptions { decoder, threads: options.threads, ..ParseOptions::default() };
    let request = Request { rivals: true, ..teacher.request(&parse, None)? };
    let (total, mut rivals) = (sentences.len().div_ceil(STRIDE), Vec::new());
    for (done, stride) in (1..).zip(sentences.chunks_mut(STRIDE)) {
        let found = teacher.annotator().parse(stride, request)?;
        rivals.extend(found.into_iter().map(|found| found.rivals));
        Event::Progress { done, total }.send(observer)?;
    }
    if let Some((path, fingerprint)) = cache {
        let mut archive = Archive::default();
        archive.put_json("fingerprint", &fingerprint)?;
        archive.put_json("rivals", &rivals)?;
        archive
            .put_json("labelled", &sentences.iter().map(Sentence::to_string).collect::<String>())?;
        Output::write_model(path, &archive.to_bytes()?)?;
    }
    Ok(Silver { sentences, rivals, teacher })
}

fn fingerprint(teacher: &Parser, sentences: &[Sentence]) -> Result<u64> {
    let sentence =
        |sentence: &Sentence| sentence.words.iter().map(|word| hash(&word.form)).fold(0, mix);
    Ok(sentences.iter().map(sentence).fold(crc32fast::hash(&teacher.to_bytes()?).into(), mix))
}

/// The labels at `path`. Those of another teacher or text are refused, not overwritten.
fn cached<'a>(path: &Path, fingerprint: u64, teacher: &'a Parser) -> Result<Silver<'a>> {
    store::load(path, |bytes| {
        let archive = Archive::from_bytes(bytes)?;
        if archive.json::<u64>("fingerprint")? != fingerprint {
            let why = "it is of a training with other data or settings";
            return Err(Error::Model(format!("{why}; remove this checkpoint to start afresh")));
        }
        let sentences = from_conllu(&archive.json::<String>("labelled")?)?;
        let rivals: Vec<Vec<Rival>> = archive.json("rivals")?;
        let fits = |(sentence, rivals): (&Sentence, &Vec<Rival>)| {
            rivals.iter().all(|rival| rival.fits(sentence))
        };
        sentences.iter().zip(&rivals).all(fits).ok_or_else(|| damaged("a label is of no word"))?;
        Ok(Silver { sentences, rivals, teacher })
    })
}

#[cfg(all(test, feature = "english"))]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_is_taken_whole_and_the_long_ones_share_the_rest() {
        let tokenizer = Parser::english().unwrap().tokenizer();
        let sentences = vec![Sentence::from_words(["a", "."]); 500];
        let texts = ["b .\n\n".repeat(10), "c .\n\n".repeat(2000)];
        let chosen = sample(&sentences, &texts, tokenizer, Some(220)).unwrap();
        let count = |form| chosen.iter().filter(|sentence| sentence.words[0].form == form).count();
        assert_eq!(["a", "b", "c"].map(count), [50, 10, 50]);
    }
}
