//! Beam search over sequences of actions: inexact, in O(steps × width × actions).
//!
//! A sequence's score is the sum of the scores of its actions. Hypotheses share their history, so
//! a step costs the same however long they are. A width of 1 is greedy search.

use crate::parts::{Choice, Parts};
use crate::{Error, Result};

/// The widest beam.
pub const MAX_WIDTH: usize = 10_000;

/// States, and the scored actions that lead from one to the next.
pub trait Search {
    /// All that the scores of later actions depend on.
    type State;

    /// How many actions there are. Each step is a [`Choice`] among them.
    fn actions(&self) -> usize;

    /// The state before the first action.
    fn start(&self) -> Self::State;

    /// Whether a sequence ends at `state`. Every sequence must end, though not at the same step.
    fn is_final(&self, state: &Self::State) -> bool;

    /// Overwrites `scores` with the score of each action; minus infinity forbids one.
    fn score(&mut self, state: &Self::State, scores: &mut [f32]);

    /// The state after an action that is not forbidden.
    fn advance(&self, state: &Self::State, action: usize) -> Self::State;
}

/// The finished sequences of a beam of `width`, with their scores, best first. Among equals, the
/// earlier action wins.
pub fn search(problem: &mut impl Search, width: usize) -> Result<Vec<(Vec<usize>, f64)>> {
    let mut beam = Beam::new(problem, width)?;
    while beam.step(problem)? {}
    Ok(beam.hypotheses.iter().map(|found| (beam.actions(found.link), found.score)).collect())
}

/// A prefix that the beam prefers to the gold one.
#[derive(Debug, Clone, PartialEq)]
pub struct Violation {
    /// The actions of the beam's best prefix.
    pub predicted: Vec<usize>,
    /// The length of the gold prefix that it is compared with.
    pub gold_steps: usize,
    /// How much higher it scores.
    pub margin: f64,
}

/// The step at which the beam's best prefix most outscores the prefix of `gold` (Huang et al.
/// 2012), or `None` if the search finds `gold`. A perceptron moves towards that gold prefix and
/// away from the predicted one.
pub fn max_violation(
    problem: &mut impl Search,
    width: usize,
    gold: &[usize],
) -> Result<Option<Violation>> {
    let mut beam = Beam::new(problem, width)?;
    let (mut state, mut gold_score, mut gold_steps) = (problem.start(), 0.0, 0);
    // The gold prefix's place in the history, for as long as it is in the beam.
    let mut gold_link = Some(START);
    let mut worst: Option<(usize, usize, f64)> = None;
    let mut scores = vec![0.0; problem.actions()];
    let illegal = || Error::Invalid("the gold actions are not a legal sequence".into());
    while beam.step(problem)? || gold_steps < gold.len() {
        if let Some(&action) = gold.get(gold_steps) {
            if problem.is_final(&state) {
                return Err(illegal());
            }
            problem.score(&state, &mut scores);
            let score = scores.get(action).filter(|score| score.is_finite()).ok_or_else(illegal)?;
            gold_score += f64::from(*score);
            state = problem.advance(&state, action);
            gold_steps += 1;
            let mut links = beam.hypotheses.iter().map(|hypothesis| hypothesis.link);
            gold_link = gold_link.and_then(|before| {
                links.find(|&link| link != START && beam.history[link] == (before, action))
            });
        }
        let best = &beam.hypotheses[0];
        let margin = best.score - gold_score;
        if gold_link != Some(best.link) && worst.is_none_or(|(_, _, worst)| margin >= worst) {
            worst = Some((best.link, gold_steps, margin));
        }
    }
    let wrong = worst.filter(|_| gold_link != Some(beam.hypotheses[0].link));
    Ok(wrong.map(|(link, gold_steps, margin)| Violation {
        predicted: beam.actions(link),
        gold_steps,
        margin,
    }))
}

/// The link of the empty sequence.
const START: usize = 0;

struct Hypothesis<State> {
    state: State,
    score: f64,
    /// Its last action's place in the history.
    link: usize,
}

/// A hypothesis, by its rank, with its next action or with none if it is finished.
#[derive(Clone, Copy)]
struct Candidate {
    score: f64,
    rank: usize,
    action: Option<usize>,
}

struct Beam<State> {
    width: usize,
    /// Best first.
    hypotheses: Vec<Hypothesis<State>>,
    /// The link before each link, and the action between them.
    history: Vec<(usize, usize)>,
    // Buffers that each step reuses.
    previous: Vec<Option<Hypothesis<State>>>,
    candidates: Vec<Candidate>,
    scores: Vec<f32>,
}

impl<State> Beam<State> {
    fn new(problem: &impl Search<State = State>, width: usize) -> Result<Self> {
        if !(1..=MAX_WIDTH).contains(&width) {
            let message = format!("the beam's width must be from 1 to {MAX_WIDTH}, not {width}");
            return Err(Error::Invalid(message));
        }
        let mut history = Vec::with_capacity(64);
        history.push((START, 0));
        Ok(Self {
            width,
            hypotheses: vec![Hypothesis { state: problem.start(), score: 0.0, link: START }],
            history,
            previous: Vec::new(),
            candidates: Vec::new(),
            scores: vec![0.0; problem.actions()],
        })
    }

    /// Extends each unfinished hypothesis and keeps the best. Returns false if all had finished.
    fn step(&mut self, problem: &mut impl Search<State = State>) -> Result<bool> {
        let Self { width, hypotheses, history, previous, candidates, scores } = self;
        if hypotheses.iter().all(|hypothesis| problem.is_final(&hypothesis.state)) {
            return Ok(false);
        }
        candidates.clear();
        for (rank, Hypothesis { state, score, .. }) in hypotheses.iter().enumerate() {
            if problem.is_final(state) {
                offer(candidates, *width, Candidate { score: *score, rank, action: None });
                continue;
            }
            problem.score(state, scores);
            Choice::new(scores.len()).check(scores)?;
            for (action, &gain) in scores.iter().enumerate().filter(|(_, gain)| gain.is_finite()) {
                let score = score + f64::from(gain);
                offer(candidates, *width, Candidate { score, rank, action: Some(action) });
            }
        }
        previous.clear();
        previous.extend(hypotheses.drain(..).map(Some));
        hypotheses.extend(candidates.iter().filter_map(|&Candidate { score, rank, action }| {
            let Some(action) = action else { return previous[rank].take() };
            let parent = previous[rank].as_ref()?;
            history.push((parent.link, action));
            let state = problem.advance(&parent.state, action);
            Some(Hypothesis { state, score, link: history.len() - 1 })
        }));
        if hypotheses.is_empty() { Err(Error::Impossible) } else { Ok(true) }
    }

    /// The actions that lead to `link`.
    fn actions(&self, mut link: usize) -> Vec<usize> {
        let mut actions = Vec::with_capacity(self.history.len() / self.width);
        while link != START {
            actions.push(self.history[link].1);
            link = self.history[link].0;
        }
        actions.reverse();
        actions
    }
}

/// Puts `candidate` in its place among the `width` best, if it is one of them.
#[inline]
fn offer(best: &mut Vec<Candidate>, width: usize, candidate: Candidate) {
    if best.len() == width {
        if candidate.score <= best[width - 1].score {
            return;
        }
        best.pop();
    }
    best.insert(best.partition_point(|other| other.score >= candidate.score), candidate);
}
