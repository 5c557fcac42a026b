//! The actions that lead to a gold tree, or as close to it as a state still allows.
//!
//! An action's cost is the number of gold arcs that it puts out of reach (Goldberg and Nivre 2013).
//! Counting them takes O(n) for each action.

use super::search::{best_of, follow};
use super::{ACTIONS, Action, Item, Parse, State, System};
use crate::Result;
use crate::parts::Tree;

/// The static and dynamic oracle of a system for one gold tree.
#[derive(Debug, Clone)]
pub struct Oracle {
    system: System,
    gold: Tree,
    /// Each node's place in an order of the words in which no gold arcs cross.
    order: Vec<usize>,
}

/// What an oracle says of a state in training, by [`Action::index`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Advice {
    /// The actions to choose from.
    pub choices: [bool; ACTIONS],
    /// The best of them.
    pub best: [bool; ACTIONS],
}

/// Where a node is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Removed,
    /// On the stack, this far above the root.
    Stack(usize),
    Buffer,
}

impl Oracle {
    /// The oracle for `gold`, whose crossing arcs are lifted if the system is projective.
    pub fn new(system: System, gold: &Tree) -> Self {
        let gold = if system.is_projective() { gold.lifted() } else { gold.clone() };
        Self { system, order: projective_order(&gold), gold }
    }

    /// The tree that it leads to.
    pub fn tree(&self) -> &Tree {
        &self.gold
    }

    /// The static oracle: one sequence that builds the tree, with each arc as early as it can be.
    pub fn actions(&self) -> Vec<Action> {
        let mut state = State::new(self.system, self.gold.len());
        let next = || {
            let action = self.system.actions()[preferred(self.best(&state))?];
            state.advance(action);
            Some(action)
        };
        std::iter::from_fn(next).collect()
    }

    /// The dynamic oracle: the actions of least cost, by [`Action::index`].
    ///
    /// Arc-standard has a static oracle only: this gives its one action, which is right as long as
    /// no mistake has been made.
    pub fn best(&self, state: &State) -> [bool; ACTIONS] {
        let costs = self.costs(state);
        let least = costs.iter().flatten().min();
        let best = costs.map(|cost| cost.is_some() && cost.as_ref() == least);
        if self.system.has_dynamic_oracle() {
            return best;
        }
        std::array::from_fn(|action| Some(action) == preferred(best))
    }

    /// How many more wrong heads each action makes unavoidable; `None` for an illegal one, and for
    /// all in a state of another system or sentence.
    ///
    /// This is exact for arc-eager, and for arc-hybrid on a projective tree among the sequences
    /// without a swap. Swaps are static (de Lhoneux et al. 2017): where the order of the words
    /// calls for one it is the only action, unless a right arc can take the word away instead.
    /// Elsewhere it counts as illegal.
    pub fn costs(&self, state: &State) -> [Option<usize>; ACTIONS] {
        let mut costs = [None; ACTIONS];
        if state.system() != self.system || state.words() != self.gold.len() {
            return costs;
        }
        if self.must_swap(state) {
            let action = if self.is_finished(state) { Action::RightArc } else { Action::Swap };
            costs[action.index()] = Some(0);
            return costs;
        }
        let (legal, before) = (state.legal(), self.reachable(state));
        for &action in self.system.actions() {
            if legal[action.index()] && action != Action::Swap {
                let mut next = state.clone();
                let gained =
                    next.advance(action).is_some_and(|(word, head)| self.head(word) == head);
                let after = self.reachable(&next) + usize::from(gained);
                costs[action.index()] = Some(before.saturating_sub(after));
            }
        }
        costs
    }

    /// Parses as in training. `score` gets each state with the oracle's advice, and returns the
    /// model's scores. The best action that the model prefers is taken; or, with probability
    /// `exploration` and a dynamic oracle, the model's own choice.
    ///
    /// A model misses most swaps on new text, so it must also learn to do well without them. Half
    /// the walks that explore a tree with crossing arcs therefore aim for that tree lifted, and
    /// have no swap to choose.
    pub fn walk(
        &self,
        exploration: f32,
        seed: u64,
        mut score: impl FnMut(&State, Advice) -> [f32; ACTIONS],
    ) -> Result<Parse> {
        let mut random = fastrand::Rng::with_seed(seed);
        let lifts = exploration > 0.0 && !self.order.is_sorted() && random.bool();
        let lifted = lifts.then(|| Self::new(self.system, &self.gold.lifted()));
        follow(self.system, self.gold.len(), |state| {
            let (mut choices, best) = (state.legal(), lifted.as_ref().unwrap_or(self).best(state));
            choices[Action::Swap.index()] &= !lifts;
            let explores = self.system.has_dynamic_oracle() && random.f32() < exploration;
            let allowed = if explores { choices } else { best };
            best_of(self.system, allowed, score(state, Advice { choices, best }))
        })
    }

    fn head(&self, word: usize) -> usize {
        self.gold[word - 1]
    }

    fn must_swap(&self, state: &State) -> bool {
        let pair = state.stack(0).zip(state.buffer(0));
        pair.is_some_and(|(top, first)| top < first && self.order[top] > self.order[first])
    }

    /// Whether the top of the stack has all its dependents, and its head below it.
    fn is_finished(&self, state: &State) -> bool {
        let Some((top, below)) = state.stack(0).zip(state.stack(1)) else { return false };
        let mut others = state.stack_items().chain(state.buffer_items()).map(|item| item.node);
        below > 0
            && self.head(top) == below
            && others.all(|node| node == 0 || self.head(node) != top)
    }

    /// The most gold arcs that can still be added.
    fn reachable(&self, state: &State) -> usize {
        let mut stack: Vec<Item> = state.stack_items().collect();
        stack.reverse();
        let mut places = vec![Place::Removed; self.order.len()];
        // For each node, the earliest place in the order among the buffer's words after it.
        let mut earliest = vec![usize::MAX; self.order.len()];
        for item in state.buffer_items() {
            places[item.node] = Place::Buffer;
            earliest[item.node - 1] = self.order[item.node];
        }
        for node in (1..earliest.len()).rev() {
            earliest[node - 1] = earliest[node - 1].min(earliest[node]);
        }
        // A word that will be swapped is as good as in the buffer.
        for (height, item) in stack.iter().enumerate() {
            let returns = self.order[item.node] > earliest[item.node];
            places[item.node] = if returns { Place::Buffer } else { Place::Stack(height) };
        }
        let can_attach = |&(word, head): &(usize, usize)| match (places[word], places[head]) {
            (Place::Removed, _) | (_, Place::Removed) => false,
            (Place::Stack(height), _) if stack[height].has_head => false,
            (Place::Stack(height), Place::Stack(below)) => match self.system {
                System::ArcStandard => true,
                System::ArcEager => height == 1 && below == 0,
                System::ArcHybrid => height == below + 1,
            },
            _ => true,
        };
        let reachable = self.gold.arcs().filter(can_attach).count();
        reachable
            - usize::from(self.system == System::ArcEager && self.is_stranded(&stack, &places))
    }

    /// Whether the gold arcs would hang the last word under a headless word that is not the lowest
    /// on the stack. That word would find no head in arc-eager, so one of those arcs must go.
    fn is_stranded(&self, stack: &[Item], places: &[Place]) -> bool {
        let mut node = self.gold.len();
        while places[node] == Place::Buffer {
            node = self.head(node);
        }
        let Place::Stack(height) = places[node] else { return false };
        node != self.gold.len() && stack[..=height].iter().skip(2).any(|item| !item.has_head)
    }
}

/// The static choice among equally good actions: an arc, else a shift, else the fourth action.
fn preferred(best: [bool; ACTIONS]) -> Option<usize> {
    let actions = [Action::LeftArc, Action::RightArc, Action::Shift, Action::Reduce];
    actions.map(Action::index).into_iter().find(|&action| best[action])
}

/// Each node's place in the in-order traversal of `tree`.
fn projective_order(tree: &Tree) -> Vec<usize> {
    // Each node's dependents with the node itself among them, from left to right.
    let mut families = vec![Vec::new(); tree.len() + 1];
    for (word, head) in tree.arcs() {
        families[head].push(word);
        families[word].push(word);
    }
    let (mut order, mut placed) = (vec![0; tree.len() + 1], 0);
    let mut open = std::mem::take(&mut families[0]);
    while let Some(word) = open.pop() {
        if families[word].is_empty() {
            placed += 1;
            order[word] = placed;
        }
        open.extend(families[word].drain(..).rev());
    }
    order
}
