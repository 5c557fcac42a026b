//! Fine-tuning a transformer, on a tiny checkpoint with random weights that the tests write.

use crate::support::*;

#[cfg(not(feature = "pretrained"))]
#[test]
fn a_build_without_transformers_says_how_to_get_them() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model");
    let error = fails(
        1,
        &["train", "parser", SAMPLE, "--encoder", "a/b", "-o", model.to_str().unwrap()],
        "",
    );
    assert!(error.contains("--features pretrained"), "{error}");
}

#[cfg(feature = "pretrained")]
mod with_the_feature {
    use std::path::Path;

    use arcwise::corpus::Sentence;
    use arcwise::{ParseOptions, Parser, ParserData, ParserTraining};
    use safetensors::tensor::TensorView;
    use serde_json::json;

    use super::*;

    const WIDTH: usize = 32;

    /// A BERT of one layer and 64 positions, whose pieces are these words.
    fn write_checkpoint(folder: &Path, words: &[&str]) {
        let config = json!({"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "hidden_size": WIDTH, "intermediate_size": WIDTH});
        let pieces = ["[UNK]", "[CLS]", "[SEP]"].iter().chain(words).collect::<Vec<_>>();
        let vocabulary: serde_json::Map<_, _> =
            pieces.iter().zip(0..).map(|(piece, id)| (piece.to_string(), json!(id))).collect();
        let tokenizer = json!({
            "version": "1.0", "truncation": null, "padding": null, "added_tokens": [], "normalizer": null, "decoder": null,
            "pre_tokenizer": {"type": "WhitespaceSplit"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": vocabulary},
        });
        let (mut tensors, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
        let mut add = |name: String, shape: Vec<usize>, centre: f32| {
            let values = (0..shape.iter().product())
                .flat_map(|_| (centre + 0.2 * (random.f32() - 0.5)).to_le_bytes());
            tensors.push((name, shape.clone(), values.collect::<Vec<u8>>()));
        };
        for (name, rows) in [("word", pieces.len()), ("position", 64), ("token_type", 2)] {
            add(format!("embeddings.{name}_embeddings.weight"), vec![rows, WIDTH], 0.0);
        }
        let dense = [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
            "intermediate.dense",
            "output.dense",
        ];
        for name in dense {
            add(format!("encoder.layer.0.{name}.weight"), vec![WIDTH, WIDTH], 0.0);
            add(format!("encoder.layer.0.{name}.bias"), vec![WIDTH], 0.0);
        }
        for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
            add(format!("{name}.LayerNorm.weight"), vec![WIDTH], 1.0);
            add(format!("{name}.LayerNorm.bias"), vec![WIDTH], 0.0);
        }
        let views = tensors.iter().map(|(name, shape, bytes)| {
            (name, TensorView::new(safetensors::Dtype::F32, shape.clone(), bytes).unwrap())
        });
        std::fs::write(
            folder.join("model.safetensors"),
            safetensors::serialize(views, None).unwrap(),
        )
        .unwrap();
        std::fs::write(folder.join("config.json"), config.to_string()).unwrap();
        std::fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
    }

    #[test]
    fn a_fine_tuned_model_stands_alone_teaches_and_reads_past_its_window() {
        let gold = &sample()[..3];
        let mut words: Vec<&str> = gold
            .iter()
            .flat_map(|sentence| &sentence.words)
            .map(|word| word.form.as_str())
            .collect();
        words.sort_unstable();
        words.dedup();
        let folder = tempfile::tempdir().unwrap();
        write_checkpoint(folder.path(), &words);
        let options = ParserTraining {
            encoder: folder.path().to_str().map(Into::into),
            epochs: Some(150),
            ..ParserTraining::default()
        };
        let bytes = train(ParserData { train: gold, ..ParserData::default() }, &options)
            .unwrap()
            .0
            .to_bytes()
            .unwrap();
        drop(folder);

        let parser = Parser::from_bytes(&bytes).unwrap();
        assert!(accuracy(&parser, gold, &ParseOptions::default()) > 80.0);
        let data = ParserData {
            train: gold,
            teacher: Some(&parser),
            unlabelled: gold,
            ..Default::default()
        };
        let (student, _) =
            train(data, &ParserTraining { epochs: Some(60), ..Default::default() }).unwrap();
        assert!(accuracy(&student, gold, &ParseOptions::default()) > 60.0);
        let known = &gold[0].words;
        let mut long =
            [Sentence::from_words(known.iter().cycle().take(300).map(|word| &word.form))];
        parser.annotate(&mut long, &ParseOptions::default()).unwrap();
        let right = long[0]
            .words
            .iter()
            .zip(known.iter().cycle())
            .skip(200)
            .filter(|(a, b)| a.upos == b.upos)
            .count();
        assert!(long[0].tree().is_ok() && right > 50, "{right} of the last 100 tags are right");
    }

    #[test]
    fn an_unusable_checkpoint_is_refused_with_the_reason() {
        let folder = tempfile::tempdir().unwrap();
        let (path, model) = (folder.path(), folder.path().join("model"));
        let refusal = || {
            fails(
                1,
                &[
                    "train",
                    "parser",
                    SAMPLE,
                    "--encoder",
                    path.to_str().unwrap(),
                    "-o",
                    model.to_str().unwrap(),
                ],
                "",
            )
        };
        write_checkpoint(path, &["a"]);
        std::fs::remove_file(path.join("model.safetensors")).unwrap();
        assert!(refusal().contains("model.safetensors"));
        std::fs::write(path.join("config.json"), r#"{"model_type": "gpt2"}"#).unwrap();
        assert!(refusal().contains("its architecture is gpt2") && !model.exists());
    }
}
