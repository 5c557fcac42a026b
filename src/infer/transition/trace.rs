//! A parse written out step by step.

use super::{Action, Item, State, System};
use crate::Result;

/// A state and the action taken in it. Nodes are 0 for the root, or words' numbers from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TraceStep {
    /// The stack, from the root up.
    pub stack: Vec<usize>,
    /// The buffer, from its front.
    pub buffer: Vec<usize>,
    /// The action.
    pub action: Action,
    /// The `(dependent, head)` that it attaches, if any.
    pub arc: Option<(usize, usize)>,
}

/// The steps of `actions`, which come from a [`Parse`](super::Parse) or, for a gold tree, from
/// [`Oracle::actions`](super::Oracle::actions).
pub fn trace(system: System, words: usize, actions: &[Action]) -> Result<Vec<TraceStep>> {
    let mut state = State::new(system, words);
    let node = |item: Item| item.node;
    let step = |&action: &Action| {
        let mut stack: Vec<usize> = state.stack_items().map(node).collect();
        stack.reverse();
        let buffer = state.buffer_items().map(node).collect();
        Ok(TraceStep { stack, buffer, action, arc: state.apply(action)? })
    };
    actions.iter().map(step).collect()
}
