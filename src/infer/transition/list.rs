//! A stack whose clones share their cells, so that cloning takes constant time.

use std::rc::Rc;

#[derive(Clone)]
pub(super) struct List<T>(Option<Rc<Cell<T>>>);

#[derive(Clone)]
struct Cell<T> {
    value: T,
    below: List<T>,
}

impl<T: Copy> List<T> {
    pub fn new() -> Self {
        Self(None)
    }

    pub fn push(&mut self, value: T) {
        let below = Self(self.0.take());
        self.0 = Some(Rc::new(Cell { value, below }));
    }

    pub fn pop(&mut self) -> Option<T> {
        let Cell { value, below } = Rc::unwrap_or_clone(self.0.take()?);
        *self = below;
        Some(value)
    }

    /// The top value, copied first if a clone shares it.
    pub fn top_mut(&mut self) -> Option<&mut T> {
        self.0.as_mut().map(|cell| &mut Rc::make_mut(cell).value)
    }

    /// From the top down.
    pub fn iter(&self) -> impl Iterator<Item = T> + '_ {
        std::iter::successors(self.0.as_deref(), |cell| cell.below.0.as_deref())
            .map(|cell| cell.value)
    }
}

/// The derived drop would recurse once for each cell.
impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while let Some(mut cell) = self.0.take().and_then(Rc::into_inner) {
            self.0 = cell.below.0.take();
        }
    }
}
