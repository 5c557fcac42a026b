//! Greedy and beam search over a transition system.

use super::{ACTIONS, Action, State, System};
use crate::Result;
use crate::infer::beam::{self, Search};
use crate::infer::{Decode, Local};
use crate::parts::{Choice, Heads};

/// A finished parse.
#[derive(Debug, Clone, PartialEq)]
pub struct Parse {
    /// A tree with one root.
    pub heads: Heads,
    /// The sum of the scores of the actions.
    pub score: f64,
    /// The actions that built it.
    pub actions: Vec<Action>,
}

/// Parses `words` words, and returns up to `k` different trees from a beam of `width`, best first.
///
/// `score` gives the score of each action by its [`Action::index`]; those of illegal actions are
/// ignored. Several sequences can build one tree, so a beam may hold fewer trees than its width.
pub fn parse(
    system: System,
    words: usize,
    width: usize,
    k: usize,
    mut score: impl FnMut(&State) -> [f32; ACTIONS],
) -> Result<Vec<Parse>> {
    if width == 1 && k > 0 {
        let greedy = |state: &State| best_of(system, state.legal(), score(state));
        return Ok(vec![follow(system, words, greedy)?]);
    }
    let mut parses: Vec<Parse> = Vec::new();
    for (actions, score) in beam::search(&mut Transitions { system, words, score }, width)? {
        if parses.len() == k {
            break;
        }
        let mut actions = actions.into_iter();
        let next = |_: &State| Ok((system.actions()[actions.next().unwrap_or(0)], 0.0));
        let parse = follow(system, words, next)?;
        if parses.iter().all(|better| better.heads != parse.heads) {
            parses.push(Parse { score, ..parse });
        }
    }
    Ok(parses)
}

/// Parses with the legal action, and its score, that `choose` gives in each state.
pub(super) fn follow(
    system: System,
    words: usize,
    mut choose: impl FnMut(&State) -> Result<(Action, f32)>,
) -> Result<Parse> {
    let (mut state, mut heads) = (State::new(system, words), vec![0; words]);
    let (mut actions, mut score) = (Vec::with_capacity(2 * words), 0.0);
    while !state.is_final() {
        let (action, gain) = choose(&state)?;
        if let Some((dependent, head)) = state.advance(action) {
            heads[dependent - 1] = head;
        }
        actions.push(action);
        score += f64::from(gain);
    }
    Ok(Parse { heads: heads.into(), score, actions })
}

/// The allowed action with the highest score, and that score.
pub(super) fn best_of(
    system: System,
    allowed: [bool; ACTIONS],
    scores: [f32; ACTIONS],
) -> Result<(Action, f32)> {
    let best = Local.best(&Choice::new(ACTIONS), &masked(allowed, scores))?;
    Ok((system.actions()[best], scores[best]))
}

/// The scores with minus infinity for each action that is not allowed.
pub fn masked(allowed: [bool; ACTIONS], scores: [f32; ACTIONS]) -> [f32; ACTIONS] {
    std::array::from_fn(|action| if allowed[action] { scores[action] } else { f32::NEG_INFINITY })
}

/// A sentence and a scorer as a problem for [`beam`], whose actions are [`Action::index`]es.
#[derive(Debug)]
pub struct Transitions<Scorer> {
    /// The transition system.
    pub system: System,
    /// The length of the sentence.
    pub words: usize,
    /// Gives the score of each action in a state.
    pub score: Scorer,
}

impl<Scorer: FnMut(&State) -> [f32; ACTIONS]> Search for Transitions<Scorer> {
    type State = State;

    fn actions(&self) -> usize {
        ACTIONS
    }

    fn start(&self) -> State {
        State::new(self.system, self.words)
    }

    fn is_final(&self, state: &State) -> bool {
        state.is_final()
    }

    fn score(&mut self, state: &State, scores: &mut [f32]) {
        scores.copy_from_slice(&masked(state.legal(), (self.score)(state)));
    }

    fn advance(&self, state: &State, action: usize) -> State {
        let mut next = state.clone();
        next.advance(self.system.actions()[action]);
        next
    }
}
