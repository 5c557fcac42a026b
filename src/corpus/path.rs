//! Dependency paths between words and phrases, as relation extraction uses them.

use std::fmt;
use std::ops::RangeInclusive;

use super::Sentence;
use crate::parts::Tree;
use crate::{Error, Result};

/// The way through a tree from one word to another: up to their lowest common ancestor, then down.
///
/// It displays with arrows from heads to dependents:
/// `Sam <-nsubj:pass- named -xcomp-> CEO -nmod-> AITech`.
#[derive(Debug, Clone)]
pub struct DependencyPath<'a> {
    sentence: &'a Sentence,
    words: Vec<usize>,
    /// The position in `words` of the common ancestor.
    top: usize,
}

/// One arc of a [`DependencyPath`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PathStep<'a> {
    /// The number of the word that it leads to.
    pub word: usize,
    /// The arc's relation.
    pub relation: &'a str,
    /// Whether it leads from a dependent to its head.
    pub upward: bool,
}

impl<'a> DependencyPath<'a> {
    fn new(sentence: &'a Sentence, tree: &Tree, from: usize, to: usize) -> Self {
        let (mut up, mut down) = (ancestry(tree, from), ancestry(tree, to));
        let shared = up.iter().rev().zip(down.iter().rev()).take_while(|(a, b)| a == b).count();
        up.truncate(up.len() - shared + 1);
        down.truncate(down.len() - shared);
        let top = up.len() - 1;
        up.extend(down.iter().rev());
        Self { sentence, words: up, top }
    }

    /// The numbers of its words, with both ends.
    pub fn words(&self) -> &[usize] {
        &self.words
    }

    /// The number of the lowest word that dominates both ends.
    pub fn common_ancestor(&self) -> usize {
        self.words[self.top]
    }

    /// Its arcs, in order.
    pub fn steps(&self) -> impl Iterator<Item = PathStep<'a>> + '_ {
        self.words.windows(2).enumerate().map(|(position, pair)| {
            let upward = position < self.top;
            let dependent = if upward { pair[0] } else { pair[1] };
            PathStep { word: pair[1], relation: &self.sentence.words[dependent - 1].deprel, upward }
        })
    }
}

impl fmt::Display for DependencyPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = |word: usize| &self.sentence.words[word - 1].form;
        f.write_str(form(self.words[0]))?;
        self.steps().try_for_each(|PathStep { word, relation, upward }| match upward {
            true => write!(f, " <-{relation}- {}", form(word)),
            false => write!(f, " -{relation}-> {}", form(word)),
        })
    }
}

impl Sentence {
    /// The path between two words, by their numbers from 1. The heads must form a tree.
    pub fn path(&self, from: usize, to: usize) -> Result<DependencyPath<'_>> {
        let words = self.words.len();
        if let Some(word) = [from, to].into_iter().find(|word| !(1..=words).contains(word)) {
            return Err(Error::Invalid(format!("no word {word}: they count from 1 to {words}")));
        }
        Ok(DependencyPath::new(self, &self.tree()?, from, to))
    }

    /// The path from each occurrence of one phrase to each separate occurrence of the other. A
    /// phrase is entered at its head, the word nearest the root.
    pub fn paths_between(&self, from: &str, to: &str) -> Result<Vec<DependencyPath<'_>>> {
        const MOST: usize = 10_000;
        let (sources, targets) = (self.find(from), self.find(to));
        if sources.is_empty() || targets.is_empty() {
            return Ok(Vec::new());
        }
        if sources.len().saturating_mul(targets.len()) > MOST {
            let message = format!("the phrases pair up more often than the limit of {MOST}");
            return Err(self.error(None, message, "choose rarer phrases"));
        }
        let tree = self.tree()?;
        let head = |phrase: &RangeInclusive<usize>| {
            phrase
                .clone()
                .min_by_key(|&word| ancestry(&tree, word).len())
                .unwrap_or(*phrase.start())
        };
        let mut paths = Vec::new();
        for source in &sources {
            for target in &targets {
                if source.end() < target.start() || target.end() < source.start() {
                    paths.push(DependencyPath::new(self, &tree, head(source), head(target)));
                }
            }
        }
        Ok(paths)
    }

    /// The word numbers of each place where whole words or tokens spell `phrase`. Case counts and
    /// spaces do not, so `Smith's` finds the words `Smith` and `'s`.
    pub fn find(&self, phrase: &str) -> Vec<RangeInclusive<usize>> {
        let words: Vec<_> = (1..).zip(&self.words).map(|(n, word)| (&*word.form, n, n)).collect();
        let tokens: Vec<_> = self
            .tokens()
            .map(|token| (token.form, token.words.start + 1, token.words.end))
            .collect();
        let mut found = Vec::new();
        for units in [words, tokens] {
            for (start, &(_, first, _)) in units.iter().enumerate() {
                let mut wanted = visible(phrase).peekable();
                for &(form, _, last) in &units[start..] {
                    if !visible(form).all(|character| wanted.next() == Some(character)) {
                        break;
                    }
                    if wanted.peek().is_none() {
                        found.push(first..=last);
                        break;
                    }
                }
            }
        }
        found.sort_by_key(|range| (*range.start(), *range.end()));
        found.dedup();
        found
    }
}

/// The characters of a text without its spaces, the same whether accents are composed or not.
fn visible(text: &str) -> impl Iterator<Item = char> + '_ {
    unicode_normalization::UnicodeNormalization::nfd(text).filter(|c| !c.is_whitespace())
}

/// A word and its ancestors, up to the word on the root.
fn ancestry(tree: &Tree, word: usize) -> Vec<usize> {
    std::iter::successors(Some(word), |&word| Some(tree[word - 1]).filter(|&head| head != 0))
        .collect()
}
