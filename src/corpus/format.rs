//! The formats of input and output.

use super::Sentence;
use super::columns::DOCUMENT_MARKER;

/// How sentences are written in an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// CoNLL-U or CoNLL-X.
    Conllu,
    /// Running text.
    Text,
    /// A sentence a line.
    Lines,
    /// A sentence a line, with spaces between its tokens.
    Tokens,
    /// A token a line, with a blank line after each sentence.
    Columns,
}

/// How sentences are written out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    /// CoNLL-U.
    Conllu,
    /// A JSON object a line.
    Jsonl,
    /// Each word's line of a column file, or else its form, followed by its label.
    Columns,
}

/// Gives an enum the names that it parses from and displays as.
macro_rules! named {
    ($type:ident: $($variant:ident = $name:literal),*) => {
        impl $type {
            /// The names that it parses from and displays as.
            pub const NAMES: &[&str] = &[$($name),*];
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $name),* })
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => Err($crate::Error::Invalid(format!("{name:?} is not one of {}", Self::NAMES.join(", ")))),
                }
            }
        }
    };
}
pub(crate) use named;
named!(Format: Conllu = "conllu", Text = "text", Lines = "lines", Tokens = "tokens", Columns = "columns");
named!(OutputFormat: Conllu = "conllu", Jsonl = "jsonl", Columns = "columns");

impl OutputFormat {
    /// Appends `sentence` to `out`, with the line end or blank line that closes it.
    pub fn push(self, sentence: &Sentence, out: &mut String) {
        match self {
            Self::Conllu => sentence.push_conllu(out),
            Self::Jsonl => sentence.push_jsonl(out),
            Self::Columns => sentence.push_columns(out),
        }
    }

    /// The lines of an [`Entry::Verbatim`](super::Entry::Verbatim), as this format can carry them.
    /// Those of a `refused` sentence are never left out.
    pub fn verbatim(self, text: String, from: Format, refused: bool) -> String {
        match (from, self) {
            (Format::Conllu, Self::Conllu) => text,
            // conlleval wants the same columns on every line, so a marker gets a label too.
            (Format::Columns, Self::Columns)
                if text.starts_with(DOCUMENT_MARKER) && text.trim_end().lines().count() == 1 =>
            {
                let marker = text.trim_end();
                let separator = if marker.contains(' ') { ' ' } else { '\t' };
                format!("{marker}{separator}O{}", text[marker.len()..].replace([' ', '\t'], ""))
            }
            (Format::Columns, Self::Columns) => text,
            _ if !refused => String::new(),
            (_, Self::Jsonl) => format!("{}\n", serde_json::json!({ "refused": text })),
            _ => text
                .lines()
                .filter(|line| !line.is_empty())
                .map(|line| format!("# refused = {line}\n"))
                .collect(),
        }
    }
}
