//! The layout of a single decision.

use super::Parts;

/// One of a number of options: a tag, a relation or a parser's next action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Choice {
    options: usize,
}

impl Choice {
    /// A choice among `options` options.
    pub fn new(options: usize) -> Self {
        Self { options }
    }
}

impl Parts for Choice {
    type Output = usize;

    fn count(&self) -> usize {
        self.options
    }

    fn fits(&self, option: &usize) -> bool {
        *option < self.options
    }

    fn visit(&self, option: &usize, mut each: impl FnMut(usize)) {
        each(*option);
    }
}
