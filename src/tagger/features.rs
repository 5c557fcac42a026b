//! The sparse features of each word: templates over its neighbours, lexicons, and the user's own.
//!
//! A template such as `word[-1] shape[0]` joins views of the words at some offsets. Each view of
//! each word is hashed once, so a feature costs only the mixing of integers. A model stores its
//! templates, and can spell out the feature behind a weight.

use super::Sequence;
use super::lexicon::{Gazetteer, Lexicon, Match};
use crate::Result;
use crate::features::{hash, lowercase, mix, normalize, prefix, shape, suffix};
use crate::linear::FeatureRows;
use crate::store::{Archive, damaged};

/// The templates of every linear model. The empty one is the bias.
const WORDS: &str = ", word[0], word[-1], word[1], word[-2], word[2], word[-1] word[0], \
    word[0] word[1], shape[0], shape[-1], shape[1], prefix3[0], suffix2[0], suffix3[0]";

/// More for a model that has only the words to go by.
const SPELLING: &str = "form[0], prefix1[0], prefix2[0], prefix4[0], prefix5[0], suffix1[0], \
    suffix4[0], suffix5[0], shape[0] suffix2[0], shape[-1] shape[0], shape[0] shape[1], \
    shape[-1] shape[0] shape[1], word[-1] shape[0], shape[0] word[1], word[0] shape[1], \
    suffix3[-1], suffix3[1], suffix2[-1], suffix2[1], word[-1] word[1], word[-2] word[-1], \
    word[1] word[2], word[0] suffix2[1], word[-1] suffix2[0], suffix2[0] word[1]";

/// Those of each further column, whose number replaces `#`.
const COLUMN: &str = "#[0], #[-1], #[1], #[-2], #[2], #[-2] #[-1], #[-1] #[0], #[0] #[1], \
    #[1] #[2], #[-2] #[-1] #[0], #[-1] #[0] #[1], #[0] #[1] #[2]";
const COLUMN_AND_WORDS: &str = "word[0] #[0], #[-1] word[0], word[0] #[1], word[-1] #[0], \
    #[0] word[1]";

/// The largest offset.
pub const REACH: usize = 2;
/// The words that the features of one word look at.
pub const WINDOW: usize = 2 * REACH + 1;

/// One thing about a word.
#[derive(Debug, Clone, Copy, PartialEq)]
enum View {
    /// In lower case.
    Word,
    Form,
    Shape,
    Prefix(usize),
    Suffix(usize),
    /// A further column, from 1.
    Column(usize),
}

impl View {
    fn parse(name: &str) -> Option<Self> {
        let (kind, number) = name.split_at(name.find(char::is_numeric).unwrap_or(name.len()));
        Some(match kind {
            "word" => Self::Word,
            "form" => Self::Form,
            "shape" => Self::Shape,
            "prefix" => Self::Prefix(number.parse().ok()?),
            "suffix" => Self::Suffix(number.parse().ok()?),
            "column" => Self::Column(number.parse().ok().filter(|&number| number > 0)?),
            _ => return None,
        })
    }

    /// The text that this view hashes, or takes the shape of.
    #[inline]
    fn text<'a>(self, form: &'a str, lower: &'a str, cell: impl Fn(usize) -> &'a str) -> &'a str {
        match self {
            Self::Word => lower,
            Self::Form | Self::Shape => form,
            Self::Prefix(length) => prefix(lower, length),
            Self::Suffix(length) => suffix(lower, length),
            Self::Column(number) => cell(number - 1),
        }
    }
}

#[derive(Debug, Clone)]
struct Template {
    name: String,
    seed: u64,
    /// Where each of its views stands in a window: the views of [`WINDOW`] words in a row.
    places: Vec<usize>,
    /// The word of the window that it looks at, if there is only one.
    slot: Option<usize>,
}

impl Template {
    /// Its feature in a window whose first `skipped` places are left out of `views`.
    #[inline]
    fn feature(&self, views: &[u64], skipped: usize) -> u64 {
        self.places.iter().fold(self.seed, |sum, &place| mix(sum, views[place - skipped]))
    }
}

/// How a model turns a sequence into features.
#[derive(Debug, Clone, Default)]
pub struct Features {
    views: Vec<View>,
    templates: Vec<Template>,
    gazetteer: Gazetteer,
}

/// The position of each word, with [`REACH`] places for the edge at either end.
pub fn places(sequence: &Sequence<'_>) -> impl Iterator<Item = Option<usize>> + use<> {
    [None; REACH].into_iter().chain((0..sequence.words.len()).map(Some)).chain([None; REACH])
}

/// The matches at a word and at its two neighbours.
#[inline]
fn near(matches: &[Match], position: usize) -> &[Match] {
    let rest = &matches[matches.partition_point(|found| found.position + 1 < position)..];
    &rest[..rest.partition_point(|found| found.position <= position + 1)]
}

impl Features {
    /// Features of `columns` further columns, and if `words`, of the words.
    pub fn new(words: bool, columns: usize) -> Result<Self> {
        let mut lists = vec![String::from(if words { WORDS } else { "" })];
        lists.extend((words && columns == 0).then(|| SPELLING.into()));
        for column in 1..=columns {
            let templates = [COLUMN].into_iter().chain(words.then_some(COLUMN_AND_WORDS));
            lists.extend(templates.map(|list| list.replace('#', &format!("column{column}"))));
        }
        Self::parse(lists.iter().flat_map(|list| list.split(", ")))
    }

    fn parse<'a>(names: impl Iterator<Item = &'a str>) -> Result<Self> {
        let (mut views, mut parsed) = (Vec::new(), Vec::new());
        for name in names {
            let slot = |slot: &str| {
                let (view, offset) = slot.strip_suffix(']')?.split_once('[')?;
                let (view, word) =
                    (View::parse(view)?, REACH.checked_add_signed(offset.parse().ok()?)?);
                views.extend((!views.contains(&view)).then_some(view));
                (word <= 2 * REACH).then_some((word, views.iter().position(|&old| old == view)?))
            };
            let slots: Option<Vec<_>> = name.split_whitespace().map(slot).collect();
            parsed.push((name, slots.ok_or_else(|| damaged(format!("{name} is no template")))?));
        }
        let templates = parsed.into_iter().map(|(name, slots)| {
            let places = slots.iter().map(|(word, view)| word * views.len() + view).collect();
            let first = slots.first().map_or(REACH, |&(word, _)| word);
            let slot = slots.iter().all(|&(word, _)| word == first).then_some(first);
            Template { name: name.into(), seed: hash(name), places, slot }
        });
        Ok(Self { templates: templates.collect(), views, gazetteer: Gazetteer::default() })
    }

    /// Adds the matches of a lexicon.
    pub fn add_lexicon(&mut self, lexicon: &Lexicon) {
        self.gazetteer.add(lexicon);
    }

    /// The classes of its lexicons.
    pub fn lexicons(&self) -> &[String] {
        &self.gazetteer.classes
    }

    /// How many further columns a sequence needs.
    pub fn columns(&self) -> usize {
        let column = |view: &View| if let View::Column(number) = view { *number } else { 0 };
        self.views.iter().map(column).max().unwrap_or(0)
    }

    /// How many views a word has.
    pub fn views(&self) -> usize {
        self.views.len()
    }

    /// Appends the hash of each view of the word at `position`, or zeros for the edge.
    pub fn push_views(
        &self,
        sequence: &Sequence<'_>,
        position: Option<usize>,
        table: &mut Vec<u64>,
    ) {
        let Some(position) = position else { return table.resize(table.len() + self.views(), 0) };
        let form = normalize(sequence.words[position]);
        let lower = lowercase(&form);
        table.extend(self.views.iter().map(|&view| {
            let text = view.text(&form, &lower, |column| sequence.columns[column][position]);
            if view == View::Shape { shape(text) } else { hash(text) }
        }));
    }

    /// Overwrites `rows` with the features of each word, and those that `more` adds to its row.
    pub fn extract(
        &self,
        sequence: &Sequence<'_>,
        rows: &mut FeatureRows,
        more: impl FnMut(usize, &mut FeatureRows),
    ) {
        let mut table = Vec::with_capacity((sequence.words.len() + 2 * REACH) * self.views());
        for position in places(sequence) {
            self.push_views(sequence, position, &mut table);
        }
        self.fill(sequence, &table, &Vec::from_iter(&self.templates), rows, more);
    }

    /// The features that look only at the word in this `slot` of a window, given its views.
    pub fn of_one_word(&self, slot: usize, views: &[u64]) -> impl Iterator<Item = u64> {
        let templates = self.templates.iter().filter(move |template| template.slot == Some(slot));
        templates.map(move |template| template.feature(views, slot * self.views()))
    }

    /// Overwrites `rows` with all other features, given the views of the sequence's [`places`].
    pub fn extract_joint(&self, sequence: &Sequence<'_>, table: &[u64], rows: &mut FeatureRows) {
        let templates = self.templates.iter().filter(|template| template.slot.is_none());
        self.fill(sequence, table, &Vec::from_iter(templates), rows, |_, _| {});
    }

    fn fill(
        &self,
        sequence: &Sequence<'_>,
        table: &[u64],
        templates: &[&Template],
        rows: &mut FeatureRows,
        mut more: impl FnMut(usize, &mut FeatureRows),
    ) {
        let matches = self.gazetteer.matches(&sequence.words);
        rows.clear();
        for position in 0..sequence.words.len() {
            let window = &table[position * self.views()..];
            rows.extend(templates.iter().map(|template| template.feature(window, 0)));
            for &Match { position: at, class, ends: (first, last) } in near(&matches, position) {
                let role = (at + 1 - position) * 4 + usize::from(first) * 2 + usize::from(last);
                rows.push(mix(mix(hash("lexicon"), class as u64), role as u64));
            }
            for (name, value) in sequence.features.get(position).map_or(&[][..], Vec::as_slice) {
                rows.push_valued(mix(0, hash(name)), *value);
            }
            more(position, rows);
            rows.end_row();
        }
    }

    /// Spells out the feature that is `number`th in the row of `position`.
    pub fn name(&self, sequence: &Sequence<'_>, position: usize, number: usize) -> Option<String> {
        let shown = |&place: &usize| {
            let (view, word) = (self.views[place % self.views.len()], place / self.views.len());
            let at = (position + word).checked_sub(REACH).filter(|&at| at < sequence.words.len());
            let Some(at) = at else { return "<edge>".into() };
            let form = normalize(sequence.words[at]);
            let like = if view == View::Shape { "like " } else { "" };
            like.to_owned()
                + view.text(&form, &lowercase(&form), |column| sequence.columns[column][at])
        };
        let templates =
            self.templates.iter().map(|Template { name, places, .. }| match places[..] {
                [] => "bias".into(),
                _ => {
                    format!("{name} = {}", places.iter().map(shown).collect::<Vec<_>>().join(" | "))
                }
            });
        let matches = self.gazetteer.matches(&sequence.words);
        let listed = near(&matches, position).iter().map(
            |&Match { position: at, class, ends: (first, last) }| {
                let role =
                    [["inside", "end"], ["start", "whole"]][usize::from(first)][usize::from(last)];
                let offset = at as isize - position as isize;
                format!("lexicon[{offset}] = {} ({role})", self.gazetteer.classes[class])
            },
        );
        let own = sequence.features.get(position).into_iter().flatten();
        templates.chain(listed).chain(own.map(|(name, _)| name.clone())).nth(number)
    }

    pub fn save(&self, archive: &mut Archive<'_>, name: &str) -> Result<()> {
        let names: Vec<_> = self.templates.iter().map(|template| &template.name).collect();
        archive.put_json(&format!("{name}.templates"), &names)?;
        self.gazetteer.save(archive, &format!("{name}.lexicon"))
    }

    pub fn load(archive: &Archive<'_>, name: &str) -> Result<Self> {
        let names: Vec<String> = archive.json(&format!("{name}.templates"))?;
        let gazetteer = Gazetteer::load(archive, &format!("{name}.lexicon"))?;
        Ok(Self { gazetteer, ..Self::parse(names.iter().map(String::as_str))? })
    }
}
