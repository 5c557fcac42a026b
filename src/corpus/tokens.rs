//! Lines that are already split into tokens.

use super::{Sentence, Word};

/// Whether a character parts tokens and is no part of one.
pub(crate) fn is_gap(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(character, '\u{200b}' | '\u{feff}')
}

/// The sentence on a line. A no-break space inside a token stays there, as in `2 000`.
pub(super) fn split(line: &str) -> Sentence {
    let mut offset = 0;
    let parts = |character| is_gap(character) && !matches!(character, '\u{a0}' | '\u{202f}');
    let mut sentence = Sentence::default();
    for piece in line.split(parts) {
        let (length, form) = (piece.chars().count(), piece.trim());
        if !form.is_empty() {
            let start = offset + length - piece.trim_start().chars().count();
            let offsets = Some(start..start + form.chars().count());
            sentence.words.push(Word { offsets, ..Word::new(form) });
        }
        offset += length + 1;
    }
    sentence
}
