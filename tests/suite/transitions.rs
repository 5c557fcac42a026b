//! Transition systems, their oracles and beam search, against exhaustive search.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use arcwise::Error;
use arcwise::infer::beam;
use arcwise::infer::transition::{
    ACTIONS, Action, Advice, Oracle, State, System, Transitions, parse, trace,
};
use arcwise::parts::{Heads, Tree};
use fastrand::Rng;

use crate::laws::{is_projective, is_tree, trees};

/// A legal action with the arc that it adds and the state after it.
type Successor = (Action, Option<(usize, usize)>, State);

fn successors(state: &State) -> Vec<Successor> {
    let take = |&action: &Action| {
        let mut next = state.clone();
        next.apply(action).ok().map(|arc| (action, arc, next))
    };
    state.system().actions().iter().filter_map(take).collect()
}

/// What the legal actions depend on.
fn key(state: &State) -> (Vec<(usize, bool)>, Vec<usize>) {
    let stack = state.stack_items().map(|item| (item.node, item.has_head));
    (stack.collect(), state.buffer_items().map(|item| item.node).collect())
}

/// Arbitrary scores that depend on the state alone.
fn scorer(seed: u64) -> impl Fn(&State) -> [f32; ACTIONS] + Copy {
    move |state| {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((seed, key(state)));
        let mut random = Rng::with_seed(hash);
        [(); ACTIONS].map(|()| random.f32() - 0.5)
    }
}

fn built(system: System, words: usize, actions: &[Action]) -> Heads {
    let mut arcs: Vec<_> =
        trace(system, words, actions).unwrap().iter().filter_map(|step| step.arc).collect();
    arcs.sort_unstable();
    assert!(arcs.iter().map(|arc| arc.0).eq(1..=words));
    arcs.into_iter().map(|(_, head)| head).collect()
}

/// Every complete sequence of legal actions.
fn sequences(system: System, words: usize) -> Vec<Vec<Action>> {
    let (mut open, mut complete) = (vec![(State::new(system, words), Vec::new())], Vec::new());
    while let Some((state, actions)) = open.pop() {
        let next = successors(&state);
        assert_eq!(next.is_empty(), state.is_final());
        open.extend(
            next.into_iter().map(|(action, _, state)| (state, [&actions[..], &[action]].concat())),
        );
        if state.is_final() {
            complete.push(actions);
        }
    }
    complete
}

fn total(system: System, words: usize, actions: &[Action], seed: u64) -> f64 {
    let mut state = State::new(system, words);
    let gain = |&action: &Action| {
        let score = scorer(seed)(&state)[action.index()];
        state.apply(action).unwrap();
        f64::from(score)
    };
    actions.iter().map(gain).sum()
}

#[test]
fn the_legal_sequences_build_exactly_the_trees_of_the_system() {
    for (system, words) in
        System::ALL.into_iter().flat_map(|system| (0..=4).map(move |n| (system, n)))
    {
        let mut found: Vec<Heads> =
            sequences(system, words).iter().map(|actions| built(system, words, actions)).collect();
        let mut expected = trees(words);
        expected.retain(|tree| !system.is_projective() || is_projective(tree));
        found.sort();
        found.dedup();
        expected.sort();
        assert_eq!(found, expected, "{system:?}");
    }
}

#[test]
fn any_scores_give_a_tree_with_one_root() {
    for (seed, system) in (0..90).zip(System::ALL.into_iter().cycle()) {
        for found in parse(system, 30, 1 + seed as usize % 2, 2, scorer(seed)).unwrap() {
            assert!(if system.is_projective() {
                is_projective(&found.heads)
            } else {
                is_tree(&found.heads)
            });
        }
    }
}

fn assert_oracles_rebuild(tree: &Tree, seed: u64) {
    for system in System::ALL {
        let oracle = Oracle::new(system, tree);
        let expected = if system.is_projective() { tree.lifted() } else { tree.clone() };
        assert_eq!(built(system, tree.len(), &oracle.actions()), *expected, "{system:?}");
        let mut random = Rng::with_seed(seed);
        let walked = oracle.walk(0.0, 0, |_, _| [(); ACTIONS].map(|()| random.f32())).unwrap();
        assert_eq!(walked.heads, *expected, "{system:?}");
    }
}

#[test]
fn the_oracles_rebuild_every_short_tree() {
    for (seed, heads) in (0..).zip((0..=6).flat_map(trees)) {
        assert_oracles_rebuild(&Tree::try_from(heads).unwrap(), seed);
    }
}

#[test]
fn the_oracles_rebuild_one_long_chain_on_a_small_stack() {
    let rebuild = || {
        for heads in [(0..2000).collect::<Heads>(), (2..=2000).chain([0]).collect()] {
            assert_oracles_rebuild(&Tree::try_from(heads).unwrap(), 0);
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(rebuild).unwrap().join().unwrap();
}

#[test]
#[ignore = "needs ARCWISE_DATA"]
fn the_oracles_rebuild_every_tree_of_the_treebanks() {
    let entries = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let data = std::path::PathBuf::from(std::env::var_os("ARCWISE_DATA").expect("ARCWISE_DATA"));
    let treebanks =
        entries(data).filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("UD_"));
    let mut count = 0;
    for file in treebanks
        .flat_map(entries)
        .filter(|path| path.extension().is_some_and(|end| end == "conllu"))
    {
        for sentence in std::fs::read_to_string(file).unwrap().split_terminator("\n\n") {
            let heads: Heads = sentence
                .lines()
                .filter(|line| !line.starts_with('#'))
                .filter_map(|line| line.split('\t').nth(6)?.parse().ok())
                .collect();
            assert_oracles_rebuild(&Tree::try_from(heads).unwrap(), count);
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn dynamic_costs_equal_exhaustive_search() {
    type Known = HashMap<(Vec<(usize, bool)>, Vec<usize>), usize>;
    /// The most gold arcs that any continuation without a swap adds.
    fn attainable(oracle: &Oracle, state: &State, known: &mut Known) -> usize {
        if let Some(&most) = known.get(&key(state)) {
            return most;
        }
        let mut arcs = [None; ACTIONS];
        for (action, arc, next) in
            successors(state).into_iter().filter(|step| step.0 != Action::Swap)
        {
            let right = arc.is_some_and(|(word, head)| oracle.tree()[word - 1] == head);
            arcs[action.index()] = Some(usize::from(right) + attainable(oracle, &next, known));
        }
        let most = arcs.into_iter().flatten().max().unwrap_or(0);
        let costs = arcs.map(|arcs| arcs.map(|arcs| most - arcs));
        assert_eq!(oracle.costs(state), costs, "{oracle:?} {:?}", key(state));
        known.insert(key(state), most);
        most
    }
    for heads in (1..=6).flat_map(trees).filter(is_projective) {
        for system in [System::ArcEager, System::ArcHybrid] {
            let oracle = Oracle::new(system, &Tree::try_from(heads.clone()).unwrap());
            let start = State::new(system, heads.len());
            assert_eq!(attainable(&oracle, &start, &mut Known::new()), heads.len());
        }
    }
}

#[test]
fn exploration_makes_mistakes_and_always_has_a_best_legal_action() {
    let mut wrong = 0;
    for (seed, heads) in (0..).zip(trees(5)) {
        for system in System::ALL {
            let oracle = Oracle::new(system, &Tree::try_from(heads.clone()).unwrap());
            let walked = oracle.walk(1.0, seed, |state, Advice { choices, best }| {
                assert!(best.contains(&true));
                let legal = state.legal();
                assert!((0..ACTIONS).all(|at| best[at] <= choices[at] && choices[at] <= legal[at]));
                scorer(seed)(state)
            });
            let right = walked.unwrap().heads == **oracle.tree();
            assert!(right || system.has_dynamic_oracle());
            wrong += usize::from(!right);
        }
    }
    assert!(wrong > 625);
}

#[test]
fn a_word_that_was_swapped_wrongly_is_not_expected_back_in_the_buffer() {
    use Action::{LeftArc, Shift, Swap};
    let oracle =
        Oracle::new(System::ArcHybrid, &Tree::try_from(Heads::from(vec![2, 3, 0])).unwrap());
    let mut state = State::new(System::ArcHybrid, 3);
    for action in [Shift, Swap, Shift, Shift, Swap] {
        state.apply(action).unwrap();
    }
    // The stack holds word 2, and the buffer its head and then its dependent.
    assert_eq!(
        oracle.costs(&state)[LeftArc.index()],
        oracle.costs(&state).into_iter().flatten().min()
    );
}

#[test]
fn exploring_walks_teach_a_crossing_tree_with_swaps_or_its_lifted_tree_without() {
    let tree = Tree::try_from(Heads::from(vec![3, 0, 2, 1])).unwrap();
    let oracle = Oracle::new(System::ArcHybrid, &tree);
    let obedient = |_: &State, advice: Advice| advice.best.map(f32::from);
    let walks: Vec<_> = (0..40).map(|seed| oracle.walk(1.0, seed, obedient).unwrap()).collect();
    let (swapping, plain): (Vec<_>, Vec<_>) =
        walks.iter().partition(|walk| walk.actions.contains(&Action::Swap));
    assert!(swapping.len() >= 10 && swapping.iter().all(|walk| walk.heads == *tree));
    assert!(plain.len() >= 10 && plain.iter().all(|walk| walk.heads == *tree.lifted()));
}

#[test]
fn a_beam_of_one_is_greedy_and_a_wide_one_is_exact() {
    for (seed, system) in (0..30).zip(System::ALL.into_iter().cycle()) {
        let greedy = &parse(system, 12, 1, 1, scorer(seed)).unwrap()[0];
        let narrow =
            beam::search(&mut Transitions { system, words: 12, score: scorer(seed) }, 1).unwrap();
        assert_eq!(
            narrow,
            [(greedy.actions.iter().map(|action| action.index()).collect(), greedy.score)]
        );

        let mut best: HashMap<Heads, f64> = HashMap::new();
        for actions in sequences(system, 3) {
            let score = best.entry(built(system, 3, &actions)).or_insert(f64::MIN);
            *score = score.max(total(system, 3, &actions, seed));
        }
        let found = parse(system, 3, 1000, 1000, scorer(seed)).unwrap();
        assert_eq!(found.len(), best.len());
        assert!(found.is_sorted_by(|a, b| a.score >= b.score));
        assert!(found.iter().all(|parse| parse.score == best[&parse.heads]));
    }
}

#[test]
fn a_violation_is_a_wrong_prefix_that_outscores_the_gold_one() {
    for ((seed, system), heads) in (0..).zip(System::ALL.into_iter().cycle()).zip(trees(5)) {
        let gold = Oracle::new(system, &Tree::try_from(heads).unwrap()).actions();
        let mut problem = Transitions { system, words: 5, score: scorer(seed) };
        let width = 1 + seed as usize % 4;
        let (best, best_score) = beam::search(&mut problem, width).unwrap().remove(0);
        assert_eq!(beam::max_violation(&mut problem, width, &best).unwrap(), None);
        let indices: Vec<usize> = gold.iter().map(|action| action.index()).collect();
        let Some(violation) = beam::max_violation(&mut problem, width, &indices).unwrap() else {
            assert_eq!(best, indices);
            continue;
        };
        let predicted: Vec<Action> =
            violation.predicted.iter().map(|&i| system.actions()[i]).collect();
        let prefix = &gold[..violation.gold_steps];
        assert_ne!(predicted, prefix);
        assert_eq!(
            violation.margin,
            total(system, 5, &predicted, seed) - total(system, 5, prefix, seed)
        );
        assert!(violation.margin >= (best_score - total(system, 5, &gold, seed)).max(0.0));
    }
}

#[test]
fn a_stack_of_a_hundred_thousand_words_needs_no_recursion() {
    for (system, width) in System::ALL.into_iter().zip([1, 1, 2]) {
        let found = parse(system, 100_000, width, 1, |_| [1.0, 0.0, 0.0, -9.0]).unwrap();
        assert_eq!(found[0].heads.defect(), None);
        let mut state = State::new(system, 100_000);
        while state.apply(Action::Shift).is_ok() {}
        assert!(state.stack(99_998).is_some());
    }
}

#[test]
fn bad_widths_scores_and_actions_are_errors() {
    let system = System::ArcEager;
    for width in [0, beam::MAX_WIDTH + 1] {
        assert!(matches!(parse(system, 3, width, 1, scorer(0)), Err(Error::Invalid(_))));
    }
    for width in [1, 2] {
        assert!(matches!(
            parse(system, 3, width, 1, |_| [f32::NAN; ACTIONS]),
            Err(Error::NotANumber)
        ));
        assert!(matches!(
            parse(system, 3, width, 1, |_| [f32::NEG_INFINITY; ACTIONS]),
            Err(Error::Impossible)
        ));
    }
    assert!(trace(system, 3, &[Action::Shift, Action::RightArc, Action::Swap]).is_err());
    assert!(
        beam::max_violation(&mut Transitions { system, words: 3, score: scorer(0) }, 2, &[1])
            .is_err()
    );
}
