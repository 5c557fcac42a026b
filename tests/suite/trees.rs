//! Trees: hard cases for the decoders, the matrix interface, and crossing arcs.

use arcwise::Error;
use arcwise::infer::{ArcScores, ChuLiuEdmonds, Eisner, Local};
use arcwise::parts::{Heads, Tree};
use fastrand::Rng;
use ndarray::{Array2, ShapeBuilder, Slice, array};

use crate::laws::{dominates, is_projective, is_tree, trees};

fn scores(words: usize, mut score: impl FnMut(usize, usize) -> f32) -> ArcScores {
    let matrix = Array2::from_shape_fn((words + 1, words + 1), |(word, head)| score(word, head));
    ArcScores::new(matrix.view()).unwrap()
}

#[test]
fn the_search_keeps_one_root_when_two_words_prefer_it() {
    // Stop . Go .
    let scores = scores(4, |word, head| match (word, head) {
        (1 | 3, 0) => 1e6,
        (2, 1) | (4, 3) => 5.0,
        (3, 1) => 0.01,
        _ => 0.0,
    });
    assert_eq!(*scores.best(Local).unwrap(), [0, 1, 0, 3]);
    assert_eq!(*scores.best(Eisner).unwrap(), [0, 1, 1, 3]);
    assert_eq!(*scores.best(ChuLiuEdmonds).unwrap(), [0, 1, 1, 3]);
}

#[test]
fn a_thousand_nested_cycles_need_no_stack() {
    // Words 1 and 2 form a cycle, which forms one with word 3, and so on. Only the last likes the root.
    const WORDS: usize = 1001;
    let scores = scores(WORDS, |word, head| match head {
        0 if word == WORDS => 0.0,
        0 => -1e4,
        _ if head + 1 == word => 2.0,
        _ if head == word + 1 => 1.0,
        _ => -1e4,
    });
    let chain: Heads = (2..=WORDS).chain([0]).collect();
    let decode = move || {
        assert_eq!(scores.best(ChuLiuEdmonds).unwrap(), chain);
        assert_eq!(scores.best(Eisner).unwrap(), chain);
        assert_eq!(scores.k_best(ChuLiuEdmonds, 2).unwrap()[0].0, chain);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(decode).unwrap().join().unwrap();
}

#[test]
fn the_largest_floats_do_not_overflow() {
    let mut random = Rng::with_seed(1);
    for _ in 0..50 {
        let scores = scores(4, |_, _| (random.f32() * 2.0 - 1.0) * f32::MAX);
        let top = |trees: Vec<Heads>| {
            trees
                .into_iter()
                .max_by(|a, b| scores.score(a).unwrap().total_cmp(&scores.score(b).unwrap()))
        };
        assert_eq!(scores.best(ChuLiuEdmonds).ok(), top(trees(4)));
        assert_eq!(
            scores.best(Eisner).ok(),
            top(trees(4).into_iter().filter(is_projective).collect())
        );
        for result in [scores.marginals(Eisner), scores.marginals(ChuLiuEdmonds)] {
            match result {
                Ok((marginals, _)) => assert!((marginals.sum() - 4.0).abs() < 1e-4),
                Err(error) => assert!(error.to_string().contains("too far apart")),
            }
        }
    }
}

#[test]
fn a_large_constant_masks_as_minus_infinity_does() {
    let mut random = Rng::with_seed(2);
    let plain = Array2::from_shape_fn((7, 7), |_| random.f32());
    // Word 3 must be the root, and word 5 its dependent.
    let allowed = Array2::from_shape_fn((7, 7), |arc| {
        ![3, 5].contains(&arc.0) || [(3, 0), (5, 3)].contains(&arc)
    });
    let masked = ArcScores::new(plain.view()).unwrap().masked(allowed.view()).unwrap();
    for constant in [-1e9, -1e30, f32::MIN] {
        let scores = scores(
            6,
            |word, head| if allowed[(word, head)] { plain[(word, head)] } else { constant },
        );
        assert_eq!(scores.best(Eisner).unwrap(), masked.best(Eisner).unwrap());
        assert_eq!(scores.best(ChuLiuEdmonds).unwrap(), masked.best(ChuLiuEdmonds).unwrap());
        assert_eq!(
            scores.marginals(ChuLiuEdmonds).unwrap(),
            masked.marginals(ChuLiuEdmonds).unwrap()
        );
    }
}

#[test]
fn the_root_of_a_sample_is_not_drawn_by_its_own_weight() {
    let scores = scores(2, |word, head| if (word, head) == (2, 1) { 9f32.ln() } else { 0.0 });
    let samples = scores.sample(ChuLiuEdmonds, 10_000, 3).unwrap();
    assert!((8850..9150).contains(&samples.iter().filter(|heads| heads[0] == 0).count()));
}

#[test]
fn samples_of_longer_sentences_have_the_arc_marginals() {
    let mut random = Rng::with_seed(4);
    // Pairs of words that strongly prefer each other trap a random walk.
    for bond in [0.0, 500.0] {
        let paired =
            |word: usize, head: usize| f32::from(head > 0 && word.div_ceil(2) == head.div_ceil(2));
        let scores = scores(20, |word, head| random.f32() * 6.0 + bond * paired(word, head));
        for (samples, marginals) in [
            (scores.sample(Eisner, 1000, 5), scores.marginals(Eisner)),
            (scores.sample(ChuLiuEdmonds, 1000, 5), scores.marginals(ChuLiuEdmonds)),
        ] {
            let mut rest = marginals.unwrap().0;
            for heads in samples.unwrap() {
                assert!(is_tree(&heads));
                heads.arcs().for_each(|arc| rest[arc] -= 0.001);
            }
            assert!(rest.iter().all(|difference| difference.abs() < 0.07));
        }
    }
}

#[test]
fn equal_scores_count_the_trees_of_a_long_sentence() {
    let (scores, words) = (scores(200, |_, _| 0.0), 200.0_f64);
    // There are n^(n-1) trees, and C(3n - 2, n - 1) / n projective ones.
    let binomial: f64 = (1..200).map(|i| ((2.0 * words - 1.0) / f64::from(i) + 1.0).ln()).sum();
    assert!((scores.marginals(ChuLiuEdmonds).unwrap().1 - 199.0 * words.ln()).abs() < 1e-8);
    assert!((scores.marginals(Eisner).unwrap().1 - (binomial - words.ln())).abs() < 1e-8);
}

#[test]
fn a_long_sentence_and_its_mirror_image_have_the_same_projective_marginals() {
    let (words, mut random) = (211, Rng::with_seed(6));
    let mirrored = |node: usize| (words + 1 - node) % (words + 1);
    // Wide scores leave the range of a double.
    for spread in [3.0, 300.0] {
        let values = Array2::from_shape_simple_fn((words + 1, words + 1), || spread * random.f32());
        let forward = scores(words, |word, head| values[(word, head)]);
        let backward = scores(words, |word, head| values[(mirrored(word), mirrored(head))]);
        let [(first, log_z), (second, other_log_z)] =
            [forward, backward].map(|scores| scores.marginals(Eisner).unwrap());
        assert!((log_z - other_log_z).abs() < 1e-6);
        for ((word, head), marginal) in first.indexed_iter() {
            assert!((marginal - second[(mirrored(word), mirrored(head))]).abs() < 1e-5);
        }
        assert!((first.sum() - words as f32).abs() < 1e-2);
    }
}

#[test]
fn heads_that_a_decoder_cannot_give_have_no_probability() {
    let (scores, crossing) = (scores(3, |_, _| 0.0), Heads::from(vec![3, 0, 2]));
    assert_eq!(scores.log_probability(Eisner, &crossing).unwrap(), f64::NEG_INFINITY);
    assert!((scores.log_probability(ChuLiuEdmonds, &crossing).unwrap() + 9f64.ln()).abs() < 1e-9);
    let cycle = Heads::from(vec![2, 1, 0]);
    assert_eq!(scores.log_probability(ChuLiuEdmonds, &cycle).unwrap(), f64::NEG_INFINITY);
    assert!(matches!(scores.log_probability(Local, &vec![9, 0, 0].into()), Err(Error::Shape(_))));
}

#[test]
fn a_matrix_may_have_any_memory_order() {
    let value = |(word, head)| (word * 7 + head * 3) as f32;
    let expected = ArcScores::new(Array2::from_shape_fn((4, 4), value).view()).unwrap();
    let by_columns = Array2::from_shape_fn((4, 4).f(), value);
    let spaced = Array2::from_shape_fn((4, 8), |(row, column)| value((3 - row, column / 2)));
    assert_eq!(ArcScores::new(by_columns.view()).unwrap(), expected);
    let view = spaced.slice_each_axis(|axis| Slice::new(0, None, [-1, 2][axis.axis.0]));
    assert_eq!(ArcScores::new(view).unwrap(), expected);
}

#[test]
fn bad_matrices_and_masks_are_typed_errors() {
    for shape in [(0, 0), (2, 3)] {
        assert!(matches!(ArcScores::new(Array2::zeros(shape).view()), Err(Error::Shape(_))));
    }
    assert!(matches!(
        ArcScores::new(array![[0.0, 0.0], [f32::NAN, 0.0]].view()),
        Err(Error::NotANumber)
    ));
    let even = || scores(3, |_, _| 0.0);
    assert!(matches!(even().masked(Array2::default((2, 8)).view()), Err(Error::Shape(_))));
    assert!(matches!(even().keeping(&[None]), Err(Error::Shape(_))));
    let crossing = even().keeping(&[Some(3), Some(0), None]).unwrap();
    assert!(matches!(crossing.best(Eisner), Err(Error::Impossible)));
    assert_eq!(*crossing.best(ChuLiuEdmonds).unwrap(), [3, 0, 2]);
}

#[test]
fn crossing_and_lifting_follow_their_definitions() {
    for heads in (0..=6).flat_map(trees) {
        let tree = Tree::try_from(heads.clone()).unwrap();
        let crosses = |&(word, head): &(usize, usize)| {
            (word.min(head) + 1..word.max(head)).any(|inner| !dominates(&heads, head, inner))
        };
        let crossing: Vec<usize> = heads.arcs().filter(crosses).map(|(word, _)| word).collect();
        assert_eq!(tree.crossing(), crossing);
        let lifted = tree.lifted();
        assert!(is_projective(&lifted));
        assert_eq!(lifted == tree, crossing.is_empty());
        assert!(lifted.arcs().all(|(word, head)| dominates(&heads, head, heads[word - 1])));
    }
}
