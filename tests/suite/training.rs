//! Training neural parsers: the data that it takes and refuses, and what it promises of the model.

use std::ops::ControlFlow;

use arcwise::corpus::{Sentence, from_conllu};
use arcwise::learn::{Event, Loss};
use arcwise::{Decoder, Error, ParseOptions, Parser, ParserData, ParserTraining};

use crate::support::*;

/// One layer keeps these tests quick.
fn quick(epochs: usize) -> ParserTraining {
    ParserTraining { epochs: Some(epochs), layers: Some(1), ..ParserTraining::default() }
}

fn on(train: &[Sentence]) -> ParserData<'_> {
    ParserData { train, ..ParserData::default() }
}

#[test]
fn one_sentence_or_one_label_is_reproduced_by_default() {
    for gold in [sample()[..1].to_vec(), from_conllu(&tree("a/2/x b/0/x c/2/x")).unwrap()] {
        let (parser, _) = train(on(&gold), &ParserTraining::default()).unwrap();
        assert_reproduces(&parser, &gold);
    }
}

#[test]
fn every_loss_learns_with_every_decoder() {
    let gold = &bare_text(&sample()[..5]);
    for loss in [Loss::Likelihood, Loss::Perceptron, Loss::Hinge] {
        for decoder in Decoder::ALL {
            let (parser, _) =
                train(on(gold), &ParserTraining { loss, decoders: vec![decoder], ..quick(40) })
                    .unwrap();
            let las = accuracy(&parser, gold, &ParseOptions::default());
            assert!(parser.decoders()[0] == decoder && las > 75.0, "{loss:?}, {decoder}: {las}");
        }
    }
}

/// The sentences without their comments, so that no tokenizer is trained.
fn bare_text(sentences: &[Sentence]) -> Vec<Sentence> {
    let mut sentences = sentences.to_vec();
    sentences.iter_mut().for_each(|sentence| sentence.comments.clear());
    sentences
}

#[test]
fn one_seed_gives_one_model_on_any_number_of_threads() {
    let gold = &sample()[..20];
    let bytes = |seed, threads| {
        let options = ParserTraining { seed, threads, decoders: Decoder::ALL.into(), ..quick(2) };
        train(ParserData { dev: gold, ..on(gold) }, &options).unwrap().0.to_bytes().unwrap()
    };
    let first = bytes(1, 1);
    assert!(first == bytes(1, 3) && first == bytes(1, 7) && first != bytes(2, 1));
    assert!(first == Parser::from_bytes(&first).unwrap().to_bytes().unwrap());
}

#[test]
fn heads_that_are_no_tree_are_refused_before_training() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model");
    let arguments = ["train", "parser", "-", "--epochs", "1", "-o", model.to_str().unwrap()];
    let two_roots = "a/0/root b/0/root";
    for (words, place, cause) in [
        ("a/2/x b/1/x c/0/root", ":2:", "cycle"),
        (two_roots, ":3:", "--join-roots"),
        ("a/0/root b/7/x", ":3:", "head"),
    ] {
        let error = fails(1, &arguments, &format!("# sent_id = s7\n{}", tree(words)));
        assert!([place, cause, "s7"].iter().all(|part| error.contains(part)), "{error}");
    }
    assert!(fails(1, &arguments, "").contains("no sentence"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    succeeds(&[&arguments[..], &["--join-roots"]].concat(), &tree(two_roots));
    let refusal = fails(2, &["parse", "--model", arguments[6], "--decoder", "arc-eager"], "");
    assert!(refusal.contains("it has mst, eisner, local"), "{refusal}");
}

#[test]
fn crossing_arcs_are_lifted_and_counted_only_for_projective_decoders() {
    let gold = from_conllu(&tree("a/3/x b/0/root c/2/y d/1/z")).unwrap();
    for decoder in Decoder::ALL {
        let (parser, notices) =
            train(on(&gold), &ParserTraining { decoders: vec![decoder], ..quick(60) }).unwrap();
        assert_eq!(
            notices.contains("lifted 2 crossing"),
            decoder.is_projective(),
            "{decoder}: {notices}"
        );
        assert_eq!(
            accuracy(&parser, &gold, &ParseOptions::default()) == 100.0,
            !decoder.is_projective(),
            "{decoder}"
        );
    }
}

#[test]
fn partial_trees_teach_what_they_know() {
    let known =
        ["the/2/det dog/_/_ barks/_/_", "the/_/_ dog/3/nsubj barks/0/root"].map(tree).concat();
    let gold = from_conllu(&tree("the/2/det dog/3/nsubj barks/0/root")).unwrap();
    for decoder in [Decoder::Mst, Decoder::Eisner] {
        let (parser, _) = train(
            on(&from_conllu(&known).unwrap()),
            &ParserTraining { decoders: vec![decoder], ..quick(60) },
        )
        .unwrap();
        assert_eq!(accuracy(&parser, &gold, &ParseOptions::default()), 100.0);
    }
}

#[test]
fn a_huge_tag_set_is_pruned_and_an_unseen_dev_label_is_an_error() {
    let mut gold = bare_text(&[sample(), sample()].concat());
    let words = gold.iter_mut().flat_map(|sentence| &mut sentence.words);
    words.zip(0..).for_each(|(word, number)| word.xpos = format!("X{number}").into());
    let dev = from_conllu(&tree("Go/0/unseen")).unwrap();
    let (parser, notices) = train(ParserData { dev: &dev, ..on(&gold) }, &quick(3)).unwrap();
    assert!(notices.contains("pruned the rarest XPOS"), "{notices}");
    assert!(parser.info().to_string().contains("LAS 0.0"));
    assert!(accuracy(&parser, &gold, &ParseOptions::default()) > 25.0);
}

#[test]
fn the_embedded_model_learns_new_words_and_labels_and_keeps_its_english() {
    let lines = [
        "We/2/nsubj frobnicate/0/root zorbs/2/patient",
        "Zorbs/2/nsubj frobnicate/0/root glims/2/patient",
    ];
    let mine = from_conllu(&lines.map(tree).concat().repeat(8)).unwrap();
    let (parser, _) =
        train(ParserData { init: Some(&ENGLISH), ..on(&mine) }, &ParserTraining::default())
            .unwrap();
    assert_eq!(accuracy(&parser, &mine, &ParseOptions::default()), 100.0);
    assert_eq!(parser.decoders(), ENGLISH.decoders());
    let las = accuracy(&parser, &sample(), &ParseOptions::default());
    assert!(las > 70.0, "{las}");
}

#[test]
fn a_student_learns_from_text_that_only_its_teacher_labelled() {
    let all = bare_text(&sample());
    let (gold, rest) = all.split_at(3);
    let (alone, _) = train(on(gold), &quick(10)).unwrap();
    let (distilled, _) = train(
        ParserData { teacher: Some(&ENGLISH), unlabelled: &bare(rest), ..on(gold) },
        &quick(10),
    )
    .unwrap();
    let [alone, distilled] =
        [alone, distilled].map(|parser| accuracy(&parser, rest, &ParseOptions::default()));
    assert!(distilled > alone + 30.0, "{alone} against {distilled}");
}

#[test]
fn a_student_is_unsure_where_its_teacher_is() {
    let all = bare_text(&sample());
    let (gold, text) = (&all[..3], bare(&all[3..30]));
    let data = ParserData { teacher: Some(&ENGLISH), unlabelled: &text, ..on(gold) };
    let (student, _) = train(data, &quick(50)).unwrap();
    let local = ParseOptions { decoder: Some(Decoder::Local), ..Default::default() };
    assert!(accuracy(&student, &all[3..30], &local) > 70.0);
    let [taught, learned] = [&*ENGLISH, &student].map(|parser| {
        let mut parsed = text.clone();
        parser
            .annotate(&mut parsed, &ParseOptions { confidence: true, ..Default::default() })
            .unwrap();
        let words = parsed.iter().flat_map(|sentence| &sentence.words);
        Vec::from_iter(
            words.map(|word| word.misc_value("HeadProb").unwrap().parse::<f32>().unwrap()),
        )
    });
    let doubted: Vec<_> =
        taught.into_iter().zip(learned).filter(|&(taught, _)| taught < 0.8).collect();
    let excess: f32 = doubted.iter().map(|(taught, learned)| learned - taught).sum();
    assert!(doubted.len() >= 3 && excess.abs() < 0.15 * doubted.len() as f32, "{doubted:?}");
}

#[test]
fn borrowed_layers_come_without_their_models_words_and_labels() {
    let all = bare_text(&sample());
    let data = ParserData { layers_from: Some(&ENGLISH), ..on(&all[..5]) };
    let options = ParserTraining { epochs: Some(1), ..Default::default() };
    let [borrowing, alone] =
        [data, on(&all[..5])].map(|data| train(data, &options).unwrap().0.to_bytes().unwrap());
    assert!(borrowing.len().abs_diff(alone.len()) < 20_000);
    // A few steps leave the weights near where they started.
    let weights = |model: &[u8]| {
        let tensors = safetensors::SafeTensors::deserialize(&model[16..]).unwrap();
        tensors.tensor("lstm.2.forward.input.weight").unwrap().data().to_vec()
    };
    let english = weights(&ENGLISH.to_bytes().unwrap());
    let same_signs = |model: &[u8]| {
        let same = weights(model).into_iter().zip(&english).filter(|&(a, b)| (a ^ b) < 128);
        same.count() as f64 / english.len() as f64
    };
    assert!(same_signs(&borrowing) > 0.9 && same_signs(&alone) < 0.6);
    let refusal = train(ParserData { init: Some(&ENGLISH), ..data }, &options).unwrap_err();
    assert!(matches!(refusal, arcwise::Error::Option { .. }), "{refusal}");
}

#[test]
fn an_interrupted_training_resumes_to_the_same_model() {
    let (folder, all) = (tempfile::tempdir().unwrap(), bare_text(&sample()));
    let unlabelled = bare(&all[10..20]);
    let data = ParserData {
        train: &all[..10],
        dev: &all[20..25],
        teacher: Some(&ENGLISH),
        unlabelled: &unlabelled,
        ..on(&[])
    };
    let options = ParserTraining { checkpoint: Some(folder.path().join("checkpoint")), ..quick(4) };
    let mut stop = |event| {
        if matches!(event, Event::Epoch { epoch: 2, .. }) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    assert!(matches!(Parser::train(data, &options, &mut stop), Err(Error::Interrupted)));

    let other = train(data, &ParserTraining { seed: 9, ..options.clone() }).unwrap_err();
    assert!(other.to_string().contains("other data or settings"));
    let (resumed, notices) = train(data, &options).unwrap();
    assert!(
        notices.contains("resuming after epoch 2") && notices.contains("teacher's labels"),
        "{notices}"
    );
    assert!(resumed.to_bytes().unwrap() == train(data, &quick(4)).unwrap().0.to_bytes().unwrap());
    options.remove_checkpoint().unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
