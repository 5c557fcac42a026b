//! Taggers and segmenters, through the library.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use arcwise::corpus::{self, Scheme, Sentence, Span, Tag};
use arcwise::learn::Loss;
use arcwise::{
    Error, Lexicon, Sequence, TagDecoder, TagOptions, Tagger, TaggerKind, TaggerTraining,
};

const KINDS: [TaggerKind; 4] =
    [TaggerKind::Crf, TaggerKind::Hmm, TaggerKind::Local, TaggerKind::Autoregressive];

/// Words and labels, written as `word/label`.
fn sequence(text: &str) -> Sequence<'_> {
    let (words, labels): (Vec<_>, Vec<_>) =
        text.split_whitespace().map(|pair| pair.split_once('/').unwrap()).unzip();
    Sequence::from_words(words).labelled(labels)
}

fn fit(sequences: &[Sequence<'_>], options: &TaggerTraining) -> arcwise::Result<Tagger> {
    Tagger::train_sequences(sequences, &[], options, &mut |_| ControlFlow::Continue(()))
}

fn train(sentences: &[Sentence], dev: &[Sentence], options: &TaggerTraining) -> Tagger {
    Tagger::train(sentences, dev, options, &mut |_| ControlFlow::Continue(())).unwrap()
}

fn segmenter(kind: TaggerKind) -> TaggerTraining {
    TaggerTraining { segmenter: true, kind, ..TaggerTraining::default() }
}

fn entities() -> Vec<Sentence> {
    corpus::read("treebanks/entities.txt").unwrap()
}

fn score(tagger: &Tagger, gold: &[Sentence]) -> f64 {
    tagger.evaluate(gold, &TagOptions::default()).unwrap().overall().f1()
}

#[test]
fn every_kind_scorer_and_loss_reproduces_one_sentence_or_one_label() {
    let mut all = vec![segmenter(TaggerKind::Hmm)];
    for kind in KINDS.into_iter().filter(|&kind| kind != TaggerKind::Hmm) {
        for loss in [Loss::Likelihood, Loss::Perceptron, Loss::Hinge] {
            all.push(TaggerTraining { loss, ..segmenter(kind) });
            all.push(TaggerTraining {
                loss,
                scorer: Some(arcwise::ScorerKind::Neural),
                layers: Some(1),
                ..segmenter(kind)
            });
        }
    }
    for (number, options) in all.into_iter().enumerate() {
        let options = TaggerTraining { segmenter: number % 3 == 0, ..options };
        for text in ["Ada/B-PER Byron/I-PER left/O York/B-LOC ./O", "one/O label/O"] {
            let data = [sequence(text)];
            let tagger = Tagger::from_bytes(&fit(&data, &options).unwrap().to_bytes().unwrap());
            assert_eq!(
                tagger.unwrap().tags(&data[0].words).unwrap(),
                data[0].labels,
                "{options:?}"
            );
        }
        assert!(matches!(fit(&[], &options), Err(Error::Invalid(_))));
    }
}

#[test]
fn one_seed_gives_one_model_on_any_number_of_threads() {
    let sentences = entities();
    let neural = TaggerTraining {
        scorer: Some(arcwise::ScorerKind::Neural),
        epochs: Some(2),
        ..segmenter(TaggerKind::Crf)
    };
    let induced = TaggerTraining { kind: TaggerKind::Hmm, states: Some(4), ..Default::default() };
    for options in KINDS.map(segmenter).into_iter().chain([neural, induced]) {
        let bytes = |threads| {
            let options = TaggerTraining { threads, ..options.clone() };
            train(&sentences, &sentences[..5], &options).to_bytes().unwrap()
        };
        assert!(bytes(1) == bytes(3), "{options:?}");
    }
}

#[test]
fn confidences_equal_sums_over_all_labellings() {
    let data = ["a/B-X b/I-X c/O a/B-Y", "b/B-X a/B-X c/B-Y c/I-Y", "c/O b/O"].map(sequence);
    let input = [Sequence::from_words(["a", "b", "c", "z"])];
    for kind in KINDS {
        let tagger = fit(&data, &TaggerTraining { epochs: Some(3), ..segmenter(kind) }).unwrap();
        let options = TagOptions { confidence: true, ..TagOptions::default() };
        let all = tagger.predict_k_best(&input, 1000, &options).unwrap().remove(0);
        let share = |holds: &dyn Fn(&arcwise::Prediction) -> bool| -> f64 {
            all.iter()
                .filter(|each| holds(each))
                .map(|each| each.log_probability.unwrap().exp())
                .sum()
        };
        assert!((share(&|_| true) - 1.0).abs() < 1e-4, "{kind}");
        assert!(all.is_sorted_by(|a, b| a.log_probability >= b.log_probability));
        // An autoregressive model's confidences are given the labels before.
        for listed in all.iter().take(10).filter(|_| kind != TaggerKind::Autoregressive) {
            for (word, &confidence) in listed.confidences.iter().enumerate() {
                let expected = share(&|other| other.labels[word] == listed.labels[word]);
                assert!((f64::from(confidence) - expected).abs() < 1e-4);
            }
            for span in &listed.spans {
                let same =
                    |other: &Span| (&other.label, &other.words) == (&span.label, &span.words);
                let expected = share(&|other| other.spans.iter().any(same));
                assert!((span.probability.unwrap() - expected).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn every_scheme_is_read_and_only_its_legal_sequences_are_written() {
    let sentences = entities();
    let spans: Vec<_> =
        sentences.iter().map(|each| Span::from_tags(&each.span_tags().unwrap())).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<&str> =
        sentences.iter().flat_map(|each| &each.words).map(|word| &*word.form).collect();
    let noise = [Sequence::from_words((0..300).map(|_| *random.choice(&words).unwrap()))];
    for scheme in [Scheme::Iob1, Scheme::Iob2, Scheme::Iobes] {
        let mut data = sentences.clone();
        for (sentence, spans) in data.iter_mut().zip(&spans) {
            let tags = scheme.tags(spans, sentence.words.len());
            sentence
                .words
                .iter_mut()
                .zip(tags)
                .for_each(|(word, tag)| word.label = tag.to_string().into());
        }
        for kind in KINDS {
            let tagger = train(&data, &[], &segmenter(kind));
            assert!(score(&tagger, &data) > 95.0, "{scheme} {kind}");
            for &decoder in tagger.decoders() {
                let options = TagOptions { decoder: Some(decoder), ..TagOptions::default() };
                let found = tagger.predict(&noise, &options).unwrap().remove(0);
                let tags: Vec<_> =
                    found.labels.iter().map(|label| Tag::parse(label).unwrap()).collect();
                let padded = [&[Tag::OUTSIDE][..], &tags, &[Tag::OUTSIDE]].concat();
                assert!(padded.windows(2).all(|pair| scheme.allows(pair[0], pair[1])));
                assert!(!found.spans.is_empty() && found.spans == Span::from_tags(&tags));
            }
        }
    }
}

#[test]
fn only_structured_models_learn_labels_that_follow_from_labels() {
    let data = [sequence("go/A x/B x/A x/B x/A x/B x/A x/B x/A x/B x/A x/B")];
    for kind in KINDS {
        let tagger = fit(&data, &TaggerTraining { kind, ..TaggerTraining::default() }).unwrap();
        let right = tagger.tags(&data[0].words).unwrap() == data[0].labels;
        assert_eq!(right, kind != TaggerKind::Local, "{kind}");
    }
}

#[test]
fn a_beam_of_one_is_greedy_and_a_wide_one_finds_what_viterbi_does() {
    let sentences = entities();
    let tagger = train(&sentences[..15], &[], &segmenter(TaggerKind::Crf));
    let by = |decoder, beam| {
        let mut copies = sentences.clone();
        let options = TagOptions { decoder: Some(decoder), beam, ..TagOptions::default() };
        tagger.annotate(&mut copies, &options).map(|()| copies).unwrap()
    };
    assert_eq!(by(TagDecoder::Beam, Some(1)), by(TagDecoder::Greedy, None));
    assert_eq!(by(TagDecoder::Beam, Some(200)), by(TagDecoder::Viterbi, None));
}

#[test]
fn a_lexicon_labels_names_that_training_lacked() {
    let data = [
        "to/O bim/B-X bam/I-X now/O",
        "to/O sup/O sap/O now/O",
        "to/O lek/B-X lok/I-X now/O",
        "to/O dif/O daf/O now/O",
    ];
    let lexicons = vec![Lexicon::new("place", ["bim bam", "lek lok", "Wug Zed"])];
    let tagger =
        fit(&data.map(sequence), &TaggerTraining { lexicons, ..segmenter(TaggerKind::Crf) });
    let tagger = Tagger::from_bytes(&tagger.unwrap().to_bytes().unwrap()).unwrap();
    assert_eq!(tagger.tags(&["to", "wug", "zed", "now"]).unwrap(), ["O", "B-X", "I-X", "O"]);
    assert_eq!(tagger.tags(&["to", "zed", "wug", "now"]).unwrap(), ["O"; 4]);
    assert!(tagger.info().to_string().contains("lexicon[0] = place (start)"));
}

#[test]
fn real_valued_features_are_learned_and_bad_ones_are_refused() {
    let item = |value: f32| Sequence::from_features(vec![vec![("height".into(), value)]]);
    let labelled =
        |step: i16| item(f32::from(step) / 10.0).labelled([if step > 0 { "up" } else { "down" }]);
    let tagger = fit(&(-20..=20).map(labelled).collect::<Vec<_>>(), &Default::default()).unwrap();
    let predict = |sequence| tagger.predict(&[sequence], &TagOptions::default());
    assert_eq!(predict(item(1e6)).unwrap()[0].labels, ["up"]);
    assert_eq!(predict(item(-0.77)).unwrap()[0].labels, ["down"]);
    assert!(predict(Sequence::default()).unwrap()[0].labels.is_empty());
    assert!(matches!(predict(item(f32::NAN)), Err(Error::Invalid(_))));
    assert!(matches!(
        predict(Sequence { words: vec!["a", "b"], ..item(1.0) }),
        Err(Error::Shape(_))
    ));
}

#[test]
fn rare_labels_are_kept_unknown_ones_are_context_and_unseen_ones_are_errors() {
    let mut data = vec![sequence("the/D dog/N barks/ ./P"); 30];
    data.push(sequence("wow/RARE ./P"));
    for kind in KINDS {
        let tagger = fit(&data, &TaggerTraining { kind, ..TaggerTraining::default() }).unwrap();
        assert_eq!(tagger.labels().collect::<Vec<_>>(), ["D", "N", "P", "RARE"]);
        assert_eq!(tagger.tags(&["wow", "."]).unwrap(), ["RARE", "P"], "{kind}");
        let mut gold = Sentence::from_words(["the", "dog"]);
        (gold.words[0].upos, gold.words[1].upos) = ("D".into(), "NEW".into());
        assert_eq!(score(&tagger, &[gold]), 50.0);
    }
    let names: Vec<String> = (0..2001).map(|number| number.to_string()).collect();
    let words = || names.iter().map(String::as_str);
    let error = fit(&[Sequence::from_words(words()).labelled(words())], &Default::default());
    assert!(error.unwrap_err().to_string().contains("2001 different labels"));
}

#[test]
fn ten_thousand_words_have_finite_confidences() {
    let sentences = entities();
    let forms = sentences.iter().flat_map(|each| &each.words).map(|word| word.form.as_str());
    let long = [Sequence::from_words(forms.cycle().take(10_000))];
    for kind in KINDS {
        let options = TagOptions { confidence: true, ..TagOptions::default() };
        let found =
            train(&sentences, &[], &segmenter(kind)).predict(&long, &options).unwrap().remove(0);
        assert_eq!(found.confidences.iter().filter(|p| (0.01..=1.0).contains(*p)).count(), 10_000);
        assert!(found.log_probability.unwrap().is_finite());
        assert!(found.spans.iter().all(|span| span.probability.unwrap() > 0.0));
    }
}

#[test]
fn baum_welch_finds_word_classes_without_labels() {
    let classes =
        [("D", ["the", "a", "no"]), ("N", ["dog", "cat", "owl"]), ("V", ["ran", "sat", "hid"])];
    let mut random = fastrand::Rng::with_seed(3);
    let draw = |_| {
        let pairs = classes.map(|(label, words)| (words[random.usize(..3)], label));
        Sequence::from_words(pairs.map(|pair| pair.0)).labelled(pairs.map(|pair| pair.1))
    };
    let data: Vec<_> = (0..100).map(draw).collect();
    let options = TaggerTraining { kind: TaggerKind::Hmm, states: Some(5), ..Default::default() };
    let predictions = fit(&data, &options).unwrap().predict(&data, &TagOptions::default()).unwrap();
    let mut meanings = BTreeMap::new();
    for (gold, prediction) in data.iter().zip(&predictions) {
        for (label, state) in gold.labels.iter().zip(&prediction.labels) {
            assert_eq!(*meanings.entry(state).or_insert(label), label);
        }
    }
}

#[test]
#[ignore = "needs ARCWISE_DATA"]
fn linear_models_reach_their_accuracy_on_real_data() {
    let data = std::path::PathBuf::from(std::env::var_os("ARCWISE_DATA").expect("ARCWISE_DATA"));
    let read = |name: String| corpus::read(data.join(name)).unwrap();
    let [ewt, test] =
        ["train", "test"].map(|part| read(format!("UD_English-EWT/en_ewt-ud-{part}.conllu")));
    for (kind, least) in [(TaggerKind::Crf, 95.0), (TaggerKind::Hmm, 92.3)] {
        let tagger = train(&ewt, &[], &TaggerTraining { kind, ..TaggerTraining::default() });
        assert!(score(&tagger, &test) >= least, "{kind}");
    }
    for (corpus, extension, least) in
        [("conll2000", "txt", 93.9), ("uner_da", "iob2", 70.0), ("wnut17", "txt", 18.0)]
    {
        let [sentences, test] =
            ["train", "test"].map(|part| read(format!("spans/{corpus}/{part}.{extension}")));
        assert!(
            score(&train(&sentences, &[], &segmenter(TaggerKind::Crf)), &test) >= least,
            "{corpus}"
        );
    }
}

#[test]
fn an_interrupted_neural_training_ends_as_it_would_have() {
    let (sentences, folder) = (entities(), tempfile::tempdir().unwrap());
    let plain = TaggerTraining {
        scorer: Some(arcwise::ScorerKind::Neural),
        epochs: Some(3),
        ..segmenter(TaggerKind::Crf)
    };
    let options = TaggerTraining { checkpoint: Some(folder.path().join("state")), ..plain.clone() };
    let run = |stop: bool, sentences: &[Sentence]| {
        let mut epochs = 0;
        let tagger = Tagger::train(sentences, &sentences[..5], &options, &mut |event| {
            epochs += usize::from(matches!(event, arcwise::learn::Event::Epoch { .. }));
            if stop && epochs == 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        tagger.and_then(|tagger| Ok((epochs, tagger.to_bytes()?)))
    };
    assert!(matches!(run(true, &sentences), Err(Error::Interrupted)));
    assert!(matches!(run(false, &sentences[1..]), Err(Error::Model(_))));
    let whole = train(&sentences, &sentences[..5], &plain).to_bytes().unwrap();
    assert!(run(false, &sentences).unwrap() == (2, whole));
}
