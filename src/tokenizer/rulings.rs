//! What the conventions say of the places between tokens. The model decides the others.

use super::conventions::{Convention, Conventions};
use super::glyphs::{Class, Glyph, Piece};
use super::habits::Habits;
use super::lines::Lines;
use super::lists;
use super::patterns::{Match, Pattern};

/// Added to the score of an end that has no punctuation: in careful writing, and after a short line.
const CAUTION: f32 = -2.0;
const SHORT_LINE: f32 = 4.0;

/// What is known of the place after a token.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ruling {
    /// The model decides, with this added to the score of an end.
    Open(f32),
    /// Whether a sentence ends, and the convention that says so, if it takes one.
    Fixed(bool, Option<Convention>),
}

/// Whether the stop before the glyph `at` is that of an abbreviation inside a sentence.
pub fn goes_on(matches: &[Match], at: usize) -> bool {
    let found = matches.binary_search_by_key(&at, |found| found.glyphs.end);
    found
        .is_ok_and(|found| matches[found].pattern == Pattern::Abbreviation { ends_sentence: false })
}

/// A ruling for the place after each token.
pub fn rulings(
    glyphs: &[Glyph],
    tokens: &[Piece],
    matches: &[Match],
    conventions: Conventions,
    habits: &Habits,
) -> Vec<Ruling> {
    let rulings = vec![Ruling::Open(0.0); tokens.len()];
    let mut places = Places { glyphs, tokens, conventions, habits, rulings, is_careful: false };
    places.is_careful = places.looks_careful(matches);
    // The first ruling on a place stands.
    places.rule_lists(matches);
    places.rule_stops(matches);
    places.rule_marks();
    places.weigh_the_rest();
    places.rulings
}

struct Places<'a> {
    glyphs: &'a [Glyph],
    tokens: &'a [Piece],
    conventions: Conventions,
    habits: &'a Habits,
    rulings: Vec<Ruling>,
    /// Whether the writer seems to mark each sentence with a capital and a stop.
    is_careful: bool,
}

impl<'a> Places<'a> {
    /// The glyphs of a token; none beyond the ends.
    fn token(&self, at: usize) -> &'a [Glyph] {
        self.tokens.get(at).map_or(&[], |token| &self.glyphs[token.glyphs.clone()])
    }

    /// The character of a token that has only one. Two apostrophes are a quote.
    fn mark(&self, at: usize) -> char {
        match self.token(at) {
            [glyph] => glyph.character(),
            [first, second] if first.ascii() == b'\'' && second.ascii() == b'\'' => '"',
            _ => '\0',
        }
    }

    fn class(&self, at: usize) -> Option<Class> {
        self.token(at).first().map(|first| first.class)
    }

    fn is_attached(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.attached)
    }

    fn is_stop(&self, at: usize) -> bool {
        at < self.tokens.len() && self.token(at).iter().all(Glyph::is_stop)
    }

    /// The token that holds a glyph.
    fn holding(&self, glyph: usize) -> usize {
        self.tokens.partition_point(|token| token.glyphs.end <= glyph)
    }

    fn looks_careful(&self, matches: &[Match]) -> bool {
        let lacks_capital = |at: usize| {
            self.mark(at) == '.'
                && self.class(at + 1) == Some(Class::Lower)
                && self.is_attached(at)
                && !goes_on(matches, self.tokens[at].glyphs.end)
        };
        let first = self.glyphs.iter().find(|glyph| glyph.class.is_letter());
        let last = self.glyphs.iter().rev().find(|glyph| !glyph.is_enclosing());
        first.is_some_and(|first| first.class == Class::Upper)
            && last.is_some_and(Glyph::is_stop)
            && !(0..self.tokens.len()).any(lacks_capital)
    }

    fn rule(&mut self, at: usize, ends: bool, convention: Option<Convention>) {
        if let Some(ruling @ Ruling::Open(_)) = self.rulings.get_mut(at)
            && convention.is_none_or(|convention| self.conventions.has(convention))
        {
            *ruling = Ruling::Fixed(ends, convention);
        }
    }

    fn rule_lists(&mut self, matches: &[Match]) {
        if !self.conventions.has(Convention::Lists) {
            return;
        }
        for (mark, starts_sentence) in lists::marks(self.glyphs, |at| goes_on(matches, at)) {
            let (first, last) = (self.holding(mark.start), self.holding(mark.end - 1));
            if starts_sentence && first > 0 {
                self.rule(first - 1, true, Some(Convention::Lists));
            }
            (first..=last).for_each(|at| self.rule(at, false, Some(Convention::Lists)));
        }
    }

    /// An emoji goes with what stands before it, and an opening quote with what follows.
    fn rule_marks(&mut self) {
        for at in 1..self.tokens.len() {
            let (last, next) = (self.token(at - 1), &self.token(at)[0]);
            let opens = last[0].spaced && !next.spaced && last.iter().all(Glyph::is_enclosing);
            if opens || (next.class == Class::Emoji && !next.starts_line) {
                self.rule(at - 1, false, Some(Convention::Closers));
            }
        }
    }

    fn rule_stops(&mut self, matches: &[Match]) {
        // For the last token of each abbreviation, whether it ends a sentence.
        let mut abbreviations = vec![None; self.tokens.len()];
        for Match { glyphs, pattern } in matches {
            if *pattern == Pattern::Shape(Convention::OrdinalStops) {
                // Training also tries the pattern on treebanks that part the stop from the number.
                let last = self.holding(glyphs.end - 1);
                if !self.is_stop(last) {
                    self.rule(last, false, None);
                }
            }
            if let Pattern::Abbreviation { ends_sentence } = *pattern {
                let (first, last) = (self.holding(glyphs.start), self.holding(glyphs.end - 1));
                let inside = first..last + usize::from(!ends_sentence);
                abbreviations[inside.clone()].fill(Some(false));
                abbreviations[last] = Some(ends_sentence);
                inside.for_each(|at| self.rule(at, false, None));
            }
        }
        let (mut at, mut quoting) = (0, false);
        while at < self.tokens.len() {
            if !abbreviations[at].unwrap_or_else(|| self.is_stop(at)) {
                quoting = if self.mark(at) == '"' { !self.closes(at, quoting) } else { quoting };
                at += 1;
                continue;
            }
            let mut last = at;
            while let Some(length) = self.closer(last + 1, quoting) {
                quoting &= self.mark(last + 1) != '"';
                last += length;
            }
            (at..last).for_each(|inside| self.rule(inside, false, Some(Convention::Closers)));
            let ruling = match abbreviations[at] {
                Some(_) => Some((true, Convention::Stops)),
                None => self.after_stop(at, last, quoting),
            };
            if let Some((ends, convention)) = ruling.filter(|_| !self.is_floating(last + 1)) {
                self.rule(last, ends, Some(convention));
            }
            at = last + 1;
        }
    }

    /// Whether a token is a quote between two spaces, which may belong to either side.
    fn is_floating(&self, at: usize) -> bool {
        self.mark(at) == '"'
            && at + 1 < self.tokens.len()
            && !self.is_attached(at)
            && !self.is_attached(at + 1)
    }

    /// Whether a quote closes a quotation: by its spaces, or else by whether one is open.
    fn closes(&self, at: usize, quoting: bool) -> bool {
        let before_word = self.is_attached(at + 1) && self.class(at + 1) != Some(Class::Symbol);
        match (self.is_attached(at), before_word) {
            (true, false) => true,
            (false, true) => false,
            _ => quoting,
        }
    }

    /// The number of tokens from `at` on that belong to the stop before them, if any do.
    fn closer(&self, at: usize, quoting: bool) -> Option<usize> {
        let is_attached = self.is_attached(at);
        let closes = match self.mark(at) {
            '"' => !self.is_floating(at) && self.closes(at, quoting),
            '[' => {
                // A footnote mark: `[12]`, `[3, 4]`, `[citation needed]`.
                let inside = (1..8).find(|&step| self.mark(at + step) == ']')?;
                let is_number = self.class(at + 1) == Some(Class::Digit);
                return (is_attached && (is_number || inside <= 3)).then_some(inside + 1);
            }
            ')' | ']' | '}' | '」' | '』' | '）' | '》' | '】' => true,
            '»' | '›' => is_attached || !self.is_attached(at + 1),
            '\'' | '«' | '‹' | '_' | '*' => is_attached && self.closes(at, false),
            '¹' | '²' | '³' | '⁴'..='⁹' | '†' | '‡' => is_attached,
            _ => self.is_stop(at),
        };
        closes.then_some(1)
    }

    /// Whether a sentence ends with the stop at `first`, whose closers reach to
    /// `last`, and by which convention.
    fn after_stop(&self, first: usize, last: usize, quoting: bool) -> Option<(bool, Convention)> {
        let word_from = |from: usize| {
            (from..from + 4).find(|&at| !self.token(at).iter().all(Glyph::is_enclosing))
        };
        let (before, next) = (first.wrapping_sub(1), word_from(last + 1)?);
        let run = &self.glyphs[self.tokens[first].glyphs.start..self.tokens[last].glyphs.end];
        let has = |marks: &[char]| run.iter().any(|glyph| marks.contains(&glyph.character()));
        let dots = run.iter().filter(|glyph| glyph.ascii() == b'.').count();
        let is_ellipsis = has(&['…']) || (2..=3).contains(&dots);
        let (is_enclosed, exclaims) = (run.iter().any(Glyph::is_enclosing), has(&['!', '?']));
        // `I` has its capital anywhere.
        let opens = self.habits.opens(self.token(next)) && self.token(next).len() > 1;

        let in_brackets = matches!(self.mark(before), '(' | '[');
        if first == 0
            || (in_brackets && !(opens && is_enclosed))
            || self.token(last + 1).first()?.is_comma()
        {
            return Some((false, Convention::Closers));
        }
        match self.class(next)? {
            Class::Lower if is_enclosed => Some((false, Convention::SpeechTags)),
            Class::Lower => {
                // A question is seldom an aside, unless it is quoted.
                let is_aside = self.is_careful && (has(&['!']) || (exclaims && quoting));
                (is_aside || (is_ellipsis && !exclaims)).then_some((false, Convention::LowerCase))
            }
            Class::Symbol if matches!(self.mark(next), '—' | '―') && self.is_attached(next) => {
                (!self.habits.opens(self.token(next + 1))).then_some((false, Convention::LowerCase))
            }
            // In Japanese, a particle after a quotation is its speech tag.
            Class::Unspaced if is_enclosed && "とっ".contains(self.token(next)[0].character()) => {
                Some((false, Convention::SpeechTags))
            }
            // So is one in Korean, which follows with no space.
            Class::Letter if is_enclosed && self.is_attached(last + 1) => {
                Some((false, Convention::SpeechTags))
            }
            // This stop has no other use.
            _ if has(&['。']) => Some((true, Convention::Stops)),
            Class::Symbol | Class::Emoji | Class::Digit => None,
            _ if is_enclosed && (exclaims || is_ellipsis) && self.is_speech_tag(last + 1) => {
                Some((false, Convention::SpeechTags))
            }
            _ if is_ellipsis && !is_enclosed => {
                let is_spaced = self.mark(first) == '.';
                (is_spaced || opens).then_some((opens, Convention::Stops))
            }
            _ if self.conventions.has(Convention::Ordinals)
                && (first == last && dots == 1 && !opens)
                && self.class(before) == Some(Class::Digit)
                && self.token(before).len() <= 2 =>
            {
                Some((false, Convention::Ordinals))
            }
            // What follows in brackets may be a source, and a stop between two words a slip.
            _ if self.mark(last + 1) == '(' && self.cites(last + 1) => {
                Some((false, Convention::Closers))
            }
            Class::Upper if run.len() == 1 && self.is_attached(next) && !opens => None,
            _ => Some((true, Convention::Stops)),
        }
    }

    /// Whether the bracket at `at` holds a few words with no stop, and one follows: `(Hale 55).`
    fn cites(&self, at: usize) -> bool {
        let end = (at..at + 8).find(|&end| self.mark(end) == ')' || self.is_stop(end));
        end.is_some_and(|end| self.mark(end) == ')' && self.is_stop(end + 1))
    }

    /// Whether the tokens from `at` on are a name or `I`, and then a verb of speech.
    fn is_speech_tag(&self, at: usize) -> bool {
        let is_name = |at: &usize| self.class(*at) == Some(Class::Upper);
        let verb = at + (at..at + 4).take_while(is_name).count();
        let is_word = self.habits.opens(self.token(at)) && self.token(at).len() > 1;
        let is_verb = |at: usize| {
            self.class(at) == Some(Class::Lower)
                && self.habits.speech_verbs.contains(self.tokens[at].word)
        };
        // One word and a stop are a tag even if the verb is a rare one.
        let is_short = self.class(verb) == Some(Class::Lower) && self.mark(verb + 1) == '.';
        verb > at && (!is_word || verb > at + 1) && (is_verb(verb) || is_short)
    }

    /// Weighs the open places that have no punctuation to go by.
    fn weigh_the_rest(&mut self) {
        if self.is_careful && self.conventions.has(Convention::Caution) {
            for (ruling, token) in self.rulings.iter_mut().zip(self.tokens) {
                let last = &self.glyphs[token.glyphs.end - 1];
                if let Ruling::Open(weight) = ruling
                    && (last.is_alphanumeric() || ",;)]<>=+×".contains(last.character()))
                    && !self.habits.opens(&self.glyphs[token.glyphs.end..])
                {
                    *weight = CAUTION;
                }
            }
        }
        if self.conventions.has(Convention::Lines) {
            for glyph in Lines::new(self.glyphs).after_short() {
                let at = self.holding(glyph - 1);
                if let Ruling::Open(weight) = &mut self.rulings[at]
                    && !self.glyphs[glyph - 1].is_comma()
                    && self.glyphs[glyph - 1].ascii() != b':'
                {
                    *weight = SHORT_LINE;
                }
            }
        }
    }
}
