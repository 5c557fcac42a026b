//! The loop under every interface: read a window, annotate it, and hand it on in order.
//!
//! Memory holds a few windows, whatever the size of the input. Reading and writing overlap with the
//! work on threads of their own, which start only once the input outgrows a window. To cancel,
//! drop the stream, or return an error from the writer.
//!
//! ```
//! # #[cfg(feature = "english")] {
//! use arcwise::corpus::{Entry, Sentence};
//! use arcwise::stream::Stream;
//!
//! let parser = arcwise::Parser::english()?;
//! let sentence = Sentence::from_words(["Dogs", "bark"]);
//! let items = (0..3).map(move |id| (id, Ok(Entry::Sentence(sentence.clone()))));
//! let parse = |window: &mut [Sentence]| parser.annotate(window, &Default::default()).map(|()| None);
//! for (id, entry) in Stream::new(items, parse, Default::default()).flatten() {
//!     if let Entry::Sentence(sentence) = entry? {
//!         println!("{id}: {:?}", sentence.heads()?);
//!     }
//! }
//! # }
//! # Ok::<(), arcwise::Error>(())
//! ```

mod windows;

use std::sync::mpsc;

use crate::corpus::{Entry, Sentence};
use crate::{Error, Result};

/// Enough words to share among threads.
const WINDOW_WORDS: usize = 30_000;
/// One thread is quicker with a window that stays in its cache, and still has batches of like lengths.
const LONE_WINDOW_WORDS: usize = 10_000;

/// An entry, or the error that ends the stream, with the caller's context for it, such as an id.
pub type Item<Context> = (Context, Result<Entry>);

/// For each sentence, the copies that take its place, as the k best do; `None` if the sentences
/// were annotated where they are.
pub type Copies = Option<Vec<Vec<Sentence>>>;

/// How a [`Stream`] runs.
#[derive(Debug, Clone, Copy, Default)]
pub struct StreamOptions {
    /// The threads of the annotation; 0 for all cores. With 1, no other is started unless `live`.
    pub threads: usize,
    /// Whether the input may keep the reader waiting, as a terminal or a pipe does. A result then
    /// appears as soon as its input is complete.
    pub live: bool,
    /// The most copies of each sentence, if there are any. Windows shrink to match.
    pub copies: Option<usize>,
    /// Hands on an [`Entry::Refused`] and its sentence as it came, instead of ending there.
    pub keep_going: bool,
}

/// An iterator over annotated windows. An error is the last item of the last one.
pub struct Stream<Context, Annotate> {
    /// The input, until it ends or a thread takes it over.
    unread: Option<Box<dyn Iterator<Item = Item<Context>> + Send>>,
    ahead: Option<Box<dyn Iterator<Item = Vec<Item<Context>>> + Send>>,
    annotate: Annotate,
    options: StreamOptions,
}

/// An item's share of a window: about its words, and more if it holds much else.
fn weight<Context>((_, entry): &Item<Context>) -> usize {
    const BYTES_IN_A_WORD: usize = 300;
    1 + match entry {
        Ok(Entry::Sentence(sentence)) => sentence.memory() / BYTES_IN_A_WORD,
        Ok(Entry::Verbatim(text) | Entry::Unparsed(text)) => text.len() / BYTES_IN_A_WORD,
        _ => 0,
    }
}

impl<Context, Annotate> Stream<Context, Annotate>
where
    Context: Clone + Send + 'static,
    Annotate: FnMut(&mut [Sentence]) -> Result<Copies>,
{
    /// Streams `items` through `annotate`, which should work on its sentences in parallel.
    ///
    /// If that returns [`Error::Data`], it is called again on parts of the window to find the
    /// sentences to blame. So it must leave sentences as they are when it refuses one.
    pub fn new(
        items: impl Iterator<Item = Item<Context>> + Send + 'static,
        annotate: Annotate,
        options: StreamOptions,
    ) -> Self {
        Self { unread: Some(Box::new(items)), ahead: None, annotate, options }
    }

    /// Hands each window to `write`, which works on one while the next is annotated.
    pub fn write(
        mut self,
        mut write: impl FnMut(Vec<Item<Context>>) -> Result<()> + Send,
    ) -> Result<()> {
        let Some(first) = self.next() else { return Ok(()) };
        let overlaps = self.ahead.is_some();
        let mut windows = std::iter::chain([first], self);
        if !overlaps {
            return windows.try_for_each(write);
        }
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(0);
            let writer = std::thread::Builder::new()
                .spawn_scoped(scope, move || receiver.into_iter().try_for_each(&mut write))
                .map_err(no_thread)?;
            // Sending fails only once the writer has, and that error is the one to report.
            _ = windows.try_for_each(|window| sender.send(window));
            drop(sender);
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn read(&mut self) -> Option<Vec<Item<Context>>> {
        let StreamOptions { threads, live, copies, .. } = self.options;
        let words = if threads == 1 { LONE_WINDOW_WORDS } else { WINDOW_WORDS };
        let limit = (words / copies.unwrap_or(1).max(1)).max(1);
        let Some(mut items) = self.unread.take() else { return self.ahead.as_mut()?.next() };
        let mut window = windows::fill(&mut items, weight, if live { 1 } else { limit });
        let context = window.last()?.0.clone();
        if live || (threads != 1 && window.iter().map(weight).sum::<usize>() >= limit) {
            match windows::ahead(items, weight, limit) {
                Ok(ahead) => self.ahead = Some(Box::new(ahead)),
                Err(cause) => window.push((context, Err(no_thread(cause)))),
            }
        } else {
            self.unread = Some(items);
        }
        Some(window)
    }

    /// Annotates a run of sentences into `done`, halving it until each refusal has its sentence.
    fn annotate(
        &mut self,
        contexts: &[Context],
        mut run: Vec<Sentence>,
        done: &mut Vec<Item<Context>>,
    ) {
        let Some(first) = contexts.first().filter(|_| !has_failed(done)) else { return };
        let item =
            |(context, sentence): (&Context, _)| (context.clone(), Ok(Entry::Sentence(sentence)));
        match (self.annotate)(&mut run) {
            Ok(None) => done.extend(contexts.iter().zip(run).map(item)),
            Ok(Some(lists)) => {
                for (context, copies) in contexts.iter().zip(lists) {
                    done.extend(std::iter::repeat(context).zip(copies).map(item));
                }
            }
            Err(Error::Data(_)) if run.len() > 1 => {
                let (left, right) = contexts.split_at(run.len() / 2);
                let rest = run.split_off(left.len());
                self.annotate(left, run, done);
                self.annotate(right, rest, done);
            }
            Err(Error::Data(mut error)) => {
                // Its index was in the run, which the caller never sees.
                error.sentence = None;
                self.pass_on((first.clone(), Ok(Entry::Refused(Error::Data(error)))), done);
                self.pass_on(item((first, run.remove(0))), done);
            }
            Err(error) => done.push((first.clone(), Err(error))),
        }
    }

    fn pass_on(&self, (context, entry): Item<Context>, done: &mut Vec<Item<Context>>) {
        match entry {
            _ if has_failed(done) => {}
            Ok(Entry::Refused(error)) if !self.options.keep_going => {
                done.push((context, Err(error)))
            }
            entry => done.push((context, entry)),
        }
    }
}

fn has_failed<Context>(done: &[Item<Context>]) -> bool {
    done.last().is_some_and(|(_, entry)| entry.is_err())
}

fn no_thread(cause: std::io::Error) -> Error {
    Error::io("a new thread", cause)
}

impl<Context, Annotate> Iterator for Stream<Context, Annotate>
where
    Context: Clone + Send + 'static,
    Annotate: FnMut(&mut [Sentence]) -> Result<Copies>,
{
    type Item = Vec<Item<Context>>;

    fn next(&mut self) -> Option<Self::Item> {
        let window = self.read()?;
        let (mut contexts, mut run, mut done) =
            (Vec::new(), Vec::new(), Vec::with_capacity(window.len()));
        for item in window {
            if let (context, Ok(Entry::Sentence(sentence))) = item {
                contexts.push(context);
                run.push(sentence);
            } else {
                self.annotate(&std::mem::take(&mut contexts), std::mem::take(&mut run), &mut done);
                self.pass_on(item, &mut done);
            }
        }
        self.annotate(&contexts, run, &mut done);
        if has_failed(&done) {
            (self.unread, self.ahead) = (None, None);
        }
        Some(done)
    }
}
