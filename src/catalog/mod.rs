//! Models by name: those that are built in, and those that the user has added.

mod built_in;
mod language;

use std::path::{Path, PathBuf};

use built_in::{BUILT_IN, BuiltIn, LICENCE};
pub use language::Language;
use serde::{Deserialize, Serialize};

use crate::parser::ParserMetadata;
use crate::store::{self, Archive, Credits, Output};
use crate::{Error, Model, Parser, Result};

const EXTENSION: &str = "arcwise";

/// What a [`Catalog`] says of a model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// The name that selects it.
    pub name: String,
    /// The English name of its language.
    pub language: String,
    /// The treebank that it learned from.
    pub treebank: String,
    /// Its LAS on that treebank's dev set, with gold tokens.
    pub las: Option<f64>,
    /// The size of its file.
    pub bytes: u64,
    /// Its terms.
    pub licence: String,
    /// Whether it is part of the program.
    pub built_in: bool,
}

/// The built-in models, and a folder of added ones.
#[derive(Debug, Clone)]
pub struct Catalog {
    folder: PathBuf,
}

impl Default for Catalog {
    /// The folder `$ARCWISE_MODELS`, or else `arcwise/models` among the user's data.
    fn default() -> Self {
        let variable =
            |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let data = variable("XDG_DATA_HOME").or_else(|| variable("LOCALAPPDATA"));
        let data =
            data.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".local/share"));
        Self::new(variable("ARCWISE_MODELS").unwrap_or_else(|| data.join("arcwise/models")))
    }
}

impl Catalog {
    /// The catalog whose added models are in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The model that `name` stands for: an existing file, a model's name, or a language's code or
    /// English name.
    pub fn load(&self, name: impl AsRef<Path>) -> Result<Model> {
        let path = name.as_ref();
        let Some(name) = path.to_str().filter(|name| is_name(name) && !path.is_file()) else {
            return Model::load(path);
        };
        match name.parse() {
            _ if self.path(name).is_file() => Model::load(self.path(name)),
            Ok(language) => self.parser_for(language).map(Model::Parser),
            Err(_) => Model::load(path),
        }
    }

    /// The language of the built-in model that `name` stands for, if it stands for one.
    pub fn built_in(&self, name: impl AsRef<Path>) -> Option<Language> {
        let name = name.as_ref().to_str().filter(|_| !name.as_ref().is_file())?;
        let language = name.parse().ok().filter(|_| !self.path(name).is_file())?;
        self.in_use(language).map(|_| language)
    }

    /// A language's built-in model, unless an added one has its code as a name.
    fn in_use(&self, language: Language) -> Option<&'static BuiltIn> {
        let replaced = language != Language::ENGLISH && self.path(language.code()).is_file();
        BuiltIn::of(language).filter(|_| !replaced)
    }

    /// The parser for a language: the added one that is named by its code, or else the built-in one,
    /// or else the added one that scores best. English always gets the built-in one.
    pub fn parser_for(&self, language: Language) -> Result<Parser> {
        if let Some(built_in) = self.in_use(language) {
            return built_in.load();
        }
        if self.path(language.code()).is_file() {
            return Parser::load(self.path(language.code()));
        }
        let cards =
            self.added()?.into_iter().filter(|card| card.language.parse().ok() == Some(language));
        let card = cards
            .max_by_key(|card| card.las.map(f64::to_bits))
            .ok_or_else(|| Error::NoModel { language: language.to_string() })?;
        Parser::load(self.path(&card.name))
    }

    /// Every model, the built-in ones first.
    pub fn cards(&self) -> Result<Vec<Card>> {
        let languages = BUILT_IN.iter().filter_map(|built_in| built_in.code.parse().ok());
        let in_use = languages.filter_map(|language| Some((language, self.in_use(language)?)));
        let built_in = in_use.map(|(language, built_in)| {
            Ok(Card {
                name: built_in.code.into(),
                language: language.to_string(),
                treebank: built_in.treebank.into(),
                las: las(&Archive::from_bytes(built_in.model)?),
                bytes: built_in.model.len() as u64,
                licence: LICENCE.into(),
                built_in: true,
            })
        });
        built_in.chain(self.added()?.into_iter().map(Ok)).collect()
    }

    /// Refuses a name that is malformed or taken.
    pub fn check_free(&self, name: &str) -> Result<()> {
        let refusal = |why| Error::Invalid(format!("{name:?} {why}"));
        is_name(name)
            .ok_or(refusal("is no model's name, which has only letters, digits, - and _"))?;
        (self.built_in(name) != Some(Language::ENGLISH) && !self.path(name).exists())
            .ok_or(refusal("is the name of a model already; choose another, or remove that one"))
    }

    /// Stores a parser under the name, language, treebank and licence of `card`, whole or not at all.
    pub fn add(&self, parser: &Parser, card: Card) -> Result<()> {
        self.check_free(&card.name)?;
        let bytes = parser.to_bytes()?;
        let mut archive = Archive::from_bytes(&bytes)?;
        archive.put_json(
            "credits",
            &Credits::new(&card.licence, &format!("Trained on {}.", card.treebank)),
        )?;
        archive.put_json("card", &Card { las: las(&archive), ..card.clone() })?;
        std::fs::create_dir_all(&self.folder)
            .map_err(|cause| Error::io(self.folder.display(), cause))?;
        Output::write_model(self.path(&card.name), &archive.to_bytes()?)
    }

    /// Deletes an added model.
    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path(name);
        (is_name(name) && path.is_file())
            .ok_or_else(|| Error::Invalid(format!("no added model has the name {name:?}")))?;
        std::fs::remove_file(&path).map_err(|cause| Error::io(path.display(), cause))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name).with_added_extension(EXTENSION)
    }

    fn added(&self) -> Result<Vec<Card>> {
        let paths = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut paths: Vec<PathBuf> =
            paths.filter(|path| path.extension().is_some_and(|end| end == EXTENSION)).collect();
        paths.sort();
        let card = |path: &PathBuf| {
            store::load(path, |bytes| {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                // A file that was copied into the folder has no card, and its name may tell its language.
                let language =
                    name.parse().map_or_default(|language: Language| language.to_string());
                let card = Archive::from_bytes(bytes)?
                    .json("card")
                    .unwrap_or(Card { language, ..Card::default() });
                Ok(Card { name, bytes: bytes.len() as u64, ..card })
            })
        };
        paths.iter().map(card).collect()
    }
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

fn las(parser: &Archive<'_>) -> Option<f64> {
    let scores = parser.json::<ParserMetadata>("parser").ok()?.held_out_scores;
    scores.into_iter().find_map(|(name, score)| (name == "LAS").then_some(score))
}
