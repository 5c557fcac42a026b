//! `arcwise train parser`.

use std::path::PathBuf;

use arcwise::learn::Loss;
use arcwise::{Decoder, LemmaList, Parser, ParserData, ParserTraining, ScorerKind};

use crate::input::from_one_to;
use crate::input::one_of;
use crate::train::TrainOptions;
use crate::{models, output, progress};

/// A training on more words than this takes minutes, and saves a checkpoint after each epoch.
const LONG_TRAINING: usize = 500_000;

/// Train a parser, with its tokenizer, tagger and lemmatizer, on a treebank
#[derive(clap::Args)]
#[command(after_help = "Examples:
  arcwise train parser train.conllu --dev dev.conllu -o my.model
  arcwise train parser mine.conllu --init english -o adapted.model
  arcwise train parser train.conllu --scorer linear --decoder arc-eager --beam 8 -o beam.model")]
pub struct Args {
    #[command(flatten)]
    common: TrainOptions,
    /// Where scores come from [default: neural]
    #[arg(long, value_parser = one_of::<ScorerKind>())]
    scorer: Option<ScorerKind>,
    /// The decoders to train for, with commas between them; the first is the model's own
    /// [default: mst, or eisner as its own if that is as accurate on the dev set]
    #[arg(long, short, value_delimiter = ',', value_parser = one_of::<Decoder>())]
    decoder: Vec<Decoder>,
    /// The beam that the linear scorer's transitions are trained with [default: 8]
    #[arg(long, value_name = "K", value_parser = from_one_to(1000))]
    beam: Option<usize>,
    /// How the scores of arcs and transitions are learned
    #[arg(long, default_value_t, value_parser = one_of::<Loss>())]
    loss: Loss,
    /// Continue from this model; `english` is the embedded one
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["encoder", "layers"])]
    init: Option<PathBuf>,
    /// Keep the scorer of --init as it is, and learn the tokenizer, the tables and the use of
    /// given tags anew
    #[arg(long, requires = "init", conflicts_with = "teacher")]
    keep_scorer: bool,
    /// Lists of lemmas and irregular forms: on each line a form, its lemma and its UPOS, with tabs
    #[arg(long, value_name = "FILE", num_args = 1..)]
    lemmas: Vec<PathBuf>,
    /// Hang a sentence's later roots on its first, instead of refusing it
    #[arg(long)]
    join_roots: bool,
    /// Fine-tune a BERT, RoBERTa or XLM-R checkpoint, from Hugging Face or a folder
    #[arg(long, value_name = "NAME_OR_FOLDER")]
    encoder: Option<String>,
    /// The encoder's layers [default: 3, or the first 8 of a transformer]
    #[arg(long, value_name = "N", value_parser = from_one_to(48))]
    layers: Option<usize>,
    /// Start from the layers of this model, of any language, such as `english`
    #[arg(long, value_name = "MODEL")]
    layers_from: Option<PathBuf>,
    /// The most words and affixes to get embeddings, at 140 bytes each [default: 44000]
    #[arg(long, value_name = "N", value_parser = from_one_to(10_000_000))]
    vocabulary: Option<usize>,
    /// Also learn from this model's analyses of the unlabelled files
    #[arg(long, value_name = "MODEL", requires = "unlabelled")]
    teacher: Option<PathBuf>,
    /// Text in which to count abbreviations and words, and for the teacher to label: raw,
    /// CoNLL-U, or a tokenised sentence a line in *.tokens
    #[arg(long, value_name = "FILE", num_args = 1..)]
    unlabelled: Vec<PathBuf>,
    /// The most words of it that the teacher labels, in equal shares of its files [default: all]
    #[arg(long, value_name = "N", requires = "teacher", value_parser = from_one_to(1_000_000_000))]
    most_labelled: Option<usize>,
    /// The pieces that a neural batch is cut into; more are faster on many cores [default: 2]
    #[arg(long, value_name = "N", value_parser = from_one_to(64))]
    shards: Option<usize>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let common = &self.common;
        let file = output::model_file(&common.output)?;
        let load = |name: &Option<PathBuf>| {
            name.as_deref().map(|name| models::parser(Some(name))).transpose()
        };
        let (init, teacher) = (load(&self.init)?, load(&self.teacher)?);
        let layers_from = load(&self.layers_from)?;
        let [train, dev] = common.read()?;
        let unlabelled = common.read_unlabelled(&self.unlabelled)?;
        let mut lemmas = LemmaList::default();
        for path in &self.lemmas {
            lemmas.read(common.input.open(path, &indicatif::ProgressBar::hidden())?)?;
        }

        let words: usize = train.iter().map(|sentence| sentence.words.len()).sum();
        let long = self.encoder.is_some() || teacher.is_some() || words > LONG_TRAINING;
        let options = ParserTraining {
            scorer: self.scorer,
            decoders: self.decoder,
            beam: self.beam,
            loss: self.loss,
            epochs: common.epochs,
            seed: common.seed,
            threads: common.run.threads,
            shards: self.shards,
            join_roots: self.join_roots,
            keep_scorer: self.keep_scorer,
            encoder: self.encoder,
            layers: self.layers,
            vocabulary: self.vocabulary,
            most_labelled: self.most_labelled,
            checkpoint: common.checkpoint().filter(|_| long),
        };
        options.validate(init.as_ref())?;
        let data = ParserData {
            train: &train,
            dev: &dev,
            init: init.as_ref(),
            layers_from: layers_from.as_ref(),
            teacher: teacher.as_ref(),
            unlabelled: &unlabelled.sentences,
            unlabelled_text: &unlabelled.texts,
            lemmas: &lemmas.words,
        };
        let parser = Parser::train(data, &options, &mut progress::training(common.run.quiet))?;
        common.finish(file, &parser.to_bytes()?)?;
        Ok(options.remove_checkpoint()?)
    }
}
