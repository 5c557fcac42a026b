//! The parser that users call.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{Info, file};
use crate::archive::Archive;
use crate::corpus::{Output, Sentence, Tokenize, from_text};
use crate::tasks::parser::WordParser;
use crate::tasks::tokenizer::Tokenizer;
use crate::{Decoder, Error, ParseOptions, Result};

/// A dependency parser, which also tags and lemmatizes. Threads may share one.
pub struct Parser {
    pub(super) tokenizer: Option<Arc<Tokenizer>>,
    pub(super) words: WordParser,
}

impl Parser {
    /// The English model that is built into the library.
    #[cfg(feature = "english")]
    pub fn english() -> Result<Self> {
        Self::from_bytes(include_bytes!("../../parsers/english.arcwise"))
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref(), Self::from_bytes)
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let archive = Archive::from_bytes(bytes)?;
        if archive.json::<String>("kind")? != "parser" {
            return Err(Error::Model("this model is a tagger or a segmenter, not a parser".into()));
        }
        Self::from_archive(&archive)
    }

    pub(super) fn from_archive(archive: &Archive) -> Result<Self> {
        let tokenizer = Tokenizer::load(archive)?.map(Arc::new);
        Ok(Self { tokenizer, words: WordParser::load(archive)? })
    }

    /// The bytes of its model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut archive = Archive::default();
        archive.put_json("kind", &"parser")?;
        self.words.save(&mut archive)?;
        if let Some(tokenizer) = &self.tokenizer {
            tokenizer.save(&mut archive)?;
        }
        archive.to_bytes()
    }

    /// Writes its model file. An existing file is replaced only by a complete one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Output::write_whole(path, &self.to_bytes()?)
    }

    /// The decoders that it can use, its own first.
    pub fn decoders(&self) -> Vec<Decoder> {
        self.words.decoders()
    }

    /// Splits raw text into sentences and parses them, with the default options.
    ///
    /// ```
    /// # #[cfg(feature = "english")] {
    /// let parser = arcwise::Parser::english()?;
    /// for sentence in parser.parse("I can't go. She can.")? {
    ///     for word in &sentence.words {
    ///         let head = sentence.head_of(word).map_or("the root", |head| &head.form);
    ///         println!("{} is the {} of {head}", word.form, word.deprel);
    ///     }
    /// }
    /// # }
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn parse(&self, text: &str) -> Result<Vec<Sentence>> {
        let mut sentences = self.tokenize(text)?;
        self.annotate(&mut sentences, &ParseOptions::default())?;
        Ok(sentences)
    }

    /// Splits raw text into sentences of words with their offsets, ready for [`Parser::annotate`].
    pub fn tokenize(&self, text: &str) -> Result<Vec<Sentence>> {
        from_text(text, self.tokenizer())
    }

    /// Its tokenizer, for [`ReadOptions`](crate::corpus::ReadOptions). It has none if its treebank
    /// had no text.
    pub fn tokenizer(&self) -> Option<Arc<dyn Tokenize>> {
        Some(self.tokenizer.clone()?)
    }

    /// Writes heads and relations into sentences, and fills the lemmas and tags of words that have
    /// no UPOS. If a sentence is refused, none is changed.
    pub fn annotate(&self, sentences: &mut [Sentence], options: &ParseOptions) -> Result<()> {
        if !options.keep_arcs {
            return self.words.parse(sentences, options, None).map(drop);
        }
        // Only the search finds out that no tree holds the kept arcs.
        let mut copies = sentences.to_vec();
        self.words.parse(&mut copies, options, None)?;
        sentences.swap_with_slice(&mut copies);
        Ok(())
    }

    /// For each sentence, copies with its `k` best unlabelled trees, best first, or with as many as
    /// there are. Each has its best relations, and the comments `rank` and `log_prob`.
    pub fn k_best(
        &self,
        sentences: &[Sentence],
        k: usize,
        options: &ParseOptions,
    ) -> Result<Vec<Vec<Sentence>>> {
        let mut best = sentences.to_vec();
        let mut lists = self.words.parse(&mut best, options, Some(k))?;
        lists.iter_mut().zip(best).for_each(|(list, best)| list.insert(0, best));
        Ok(lists)
    }

    /// What it is, and how it was trained.
    pub fn info(&self) -> Info {
        let (record, labels) = (&self.words.record, &self.words.inventory.labels);
        let (scorer, weights) = self.words.describe_scorer();
        Info::new("parser")
            .with("scorer", scorer)
            .with("weights", weights)
            .with("decoders", self.decoders())
            .with("tokenizer", self.tokenizer.is_some())
            .with("beam", record.beam)
            .with("loss", record.loss)
            .with("training_sentences", record.sentences)
            .with("training_words", record.words)
            .with("teacher_labelled_words", record.teacher_labelled_words)
            .with("seed", record.seed)
            .with("epoch", record.epoch)
            .with_scores("dev_scores", &record.held_out_scores)
            .with("upos", labels.upos.iter().map(|upos| &upos.name).collect::<Vec<_>>())
            .with(
                "relations",
                labels.relations.iter().map(|relation| &relation.name).collect::<Vec<_>>(),
            )
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Parser").field(&self.words.describe_scorer().0).finish()
    }
}
