//! A parser's configuration. Cloning it and taking an action both cost constant time.

use super::list::List;
use super::{ACTIONS, Action, System};
use crate::{Error, Result};

/// A node in the stack or the buffer, with what has been attached to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Item {
    /// 0 for the root, or a word's number from 1.
    pub node: usize,
    /// Whether its head is the item below it. Only arc-eager keeps such words on the stack.
    pub has_head: bool,
    /// The number of its dependents on the left and on the right.
    pub valency: [u32; 2],
    /// On each side, the last two dependents attached, or 0.
    dependents: [[u32; 2]; 2],
}

impl Item {
    fn new(node: usize) -> Self {
        Self { node, ..Self::default() }
    }

    /// The outermost dependent on the left (`rank` 0), or the next one (`rank` 1).
    pub fn left(&self, rank: usize) -> Option<usize> {
        self.dependent(0, rank)
    }

    /// The outermost dependent on the right (`rank` 0), or the next one (`rank` 1).
    pub fn right(&self, rank: usize) -> Option<usize> {
        self.dependent(1, rank)
    }

    fn dependent(&self, side: usize, rank: usize) -> Option<usize> {
        self.dependents[side].get(rank).filter(|&&word| word != 0).map(|&word| word as usize)
    }

    /// Records a dependent, and returns the arc as `(dependent, head)`.
    pub(super) fn govern(&mut self, dependent: Item) -> (usize, usize) {
        let side = usize::from(dependent.node > self.node);
        self.dependents[side] = [dependent.node as u32, self.dependents[side][0]];
        self.valency[side] += 1;
        (dependent.node, self.node)
    }
}

/// A stack and a buffer.
#[derive(Clone)]
pub struct State {
    system: System,
    words: usize,
    pub(super) stack: List<Item>,
    /// The words on the stack that have no head.
    pub(super) headless: usize,
    /// The front of the buffer: words that have dependents or were swapped.
    front: List<Item>,
    /// The first word of the rest of the buffer.
    next: usize,
}

impl State {
    /// The start of a parse of `words` words.
    pub fn new(system: System, words: usize) -> Self {
        let mut stack = List::new();
        stack.push(Item::new(0));
        Self { system, words, stack, headless: 0, front: List::new(), next: 1 }
    }

    /// The system whose rules apply.
    pub fn system(&self) -> System {
        self.system
    }

    /// The length of the sentence.
    pub fn words(&self) -> usize {
        self.words
    }

    /// The stack from its top down to the root.
    pub fn stack_items(&self) -> impl Iterator<Item = Item> + '_ {
        self.stack.iter()
    }

    /// The buffer from its front.
    pub fn buffer_items(&self) -> impl Iterator<Item = Item> + '_ {
        self.front.iter().chain((self.next - 1..self.words).map(|before| Item::new(before + 1)))
    }

    /// The node at `depth` below the top of the stack.
    pub fn stack(&self, depth: usize) -> Option<usize> {
        self.stack_items().nth(depth).map(|item| item.node)
    }

    /// The word at `position` behind the front of the buffer.
    pub fn buffer(&self, position: usize) -> Option<usize> {
        self.buffer_items().nth(position).map(|item| item.node)
    }

    /// Whether every word has been attached and removed.
    pub fn is_final(&self) -> bool {
        self.headless == 0 && self.buffer(0).is_none()
    }

    /// Which actions may be taken, by [`Action::index`]. One always may, until the state is final.
    pub fn legal(&self) -> [bool; ACTIONS] {
        self.system.rules().legal(self)
    }

    /// Takes an action, and returns the `(dependent, head)` that it attaches, if any.
    pub fn apply(&mut self, action: Action) -> Result<Option<(usize, usize)>> {
        if !self.system.actions().contains(&action) || !self.legal()[action.index()] {
            return Err(Error::Invalid(format!("{action} is not legal in this state")));
        }
        Ok(self.advance(action))
    }

    /// Takes an action that is known to be legal.
    pub(super) fn advance(&mut self, action: Action) -> Option<(usize, usize)> {
        self.system.rules().apply(self, action)
    }

    pub(super) fn push(&mut self, item: Item) {
        self.headless += usize::from(!item.has_head);
        self.stack.push(item);
    }

    pub(super) fn pop(&mut self) -> Option<Item> {
        self.stack.pop().inspect(|item| self.headless -= usize::from(!item.has_head))
    }

    /// Removes the first word of a buffer that is not empty.
    pub(super) fn take_first(&mut self) -> Item {
        self.front.pop().unwrap_or_else(|| {
            self.next += 1;
            Item::new(self.next - 1)
        })
    }

    pub(super) fn put_first(&mut self, item: Item) {
        self.front.push(item);
    }
}
