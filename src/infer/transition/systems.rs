//! The rules of the three systems.
//!
//! In each, a word is attached to the root only by the last action, which is the one-root rule.

use super::{ACTIONS, Action, State};

/// What makes a transition system.
pub(super) trait Rules {
    /// Which of shift, left-arc, right-arc and the fourth action may be taken.
    fn legal(&self, state: &State) -> [bool; ACTIONS];

    /// Takes a legal action, and returns the `(dependent, head)` that it attaches, if any.
    fn apply(&self, state: &mut State, action: Action) -> Option<(usize, usize)>;
}

pub(super) struct ArcStandard;

impl Rules for ArcStandard {
    fn legal(&self, state: &State) -> [bool; ACTIONS] {
        [state.buffer(0).is_some(), state.headless > 1, can_attach_below(state), false]
    }

    fn apply(&self, state: &mut State, action: Action) -> Option<(usize, usize)> {
        match action {
            Action::LeftArc => {
                let (mut head, dependent) = (state.pop()?, state.pop()?);
                let arc = head.govern(dependent);
                state.push(head);
                Some(arc)
            }
            Action::RightArc => attach_below(state),
            _ => shift(state),
        }
    }
}

pub(super) struct ArcEager;

impl Rules for ArcEager {
    fn legal(&self, state: &State) -> [bool; ACTIONS] {
        let has_head = state.stack_items().next().is_some_and(|top| top.has_head);
        let headless = state.headless;
        match (state.buffer(0), state.buffer(1)) {
            (None, _) => [false, false, headless == 1 && !has_head, has_head],
            // No word can find a head once the buffer is empty, so the last to leave it must leave
            // just one word without a head.
            (_, None) => [headless == 0, headless > 0 && !has_head, headless == 1, has_head],
            _ => [true, headless > 0 && !has_head, headless > 0, has_head],
        }
    }

    fn apply(&self, state: &mut State, action: Action) -> Option<(usize, usize)> {
        match action {
            Action::Shift => shift(state),
            Action::LeftArc => attach_to_buffer(state),
            Action::RightArc if state.buffer(0).is_none() => attach_below(state),
            Action::RightArc => {
                let mut dependent = state.take_first();
                dependent.has_head = true;
                let arc = state.stack.top_mut()?.govern(dependent);
                state.push(dependent);
                Some(arc)
            }
            _ => state.pop().and(None),
        }
    }
}

pub(super) struct ArcHybrid;

impl Rules for ArcHybrid {
    fn legal(&self, state: &State) -> [bool; ACTIONS] {
        let first = state.buffer(0);
        let both = state.headless > 0 && first.is_some();
        // Only words in their first order may be swapped, so that every parse ends.
        [first.is_some(), both, can_attach_below(state), both && state.stack(0) < first]
    }

    fn apply(&self, state: &mut State, action: Action) -> Option<(usize, usize)> {
        match action {
            Action::Shift => shift(state),
            Action::LeftArc => attach_to_buffer(state),
            Action::RightArc => attach_below(state),
            _ => {
                let (top, first) = (state.pop()?, state.take_first());
                state.put_first(top);
                state.put_first(first);
                None
            }
        }
    }
}

fn shift(state: &mut State) -> Option<(usize, usize)> {
    let first = state.take_first();
    state.push(first);
    None
}

fn can_attach_below(state: &State) -> bool {
    state.headless > 1 || (state.headless == 1 && state.buffer(0).is_none())
}

/// Pops the top of the stack, as a dependent of the node below it.
fn attach_below(state: &mut State) -> Option<(usize, usize)> {
    let dependent = state.pop()?;
    Some(state.stack.top_mut()?.govern(dependent))
}

/// Pops the top of the stack, as a dependent of the first word of the buffer.
fn attach_to_buffer(state: &mut State) -> Option<(usize, usize)> {
    let (dependent, mut head) = (state.pop()?, state.take_first());
    let arc = head.govern(dependent);
    state.put_first(head);
    Some(arc)
}
