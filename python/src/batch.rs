//! Running a model over many inputs without the GIL, in windows between which Ctrl-C is heard.

use arcwise::corpus::Sentence;
use pyo3::prelude::*;

use crate::document::Document;
use crate::errors::Result;
use crate::input::{Reading, Source};

/// Enough words to keep many cores busy, and few enough for one core to finish in a moment.
const WINDOW_WORDS: usize = 20_000;

/// Sentences, each with the index of its source.
#[derive(Default)]
struct Window {
    sentences: Vec<Sentence>,
    owners: Vec<usize>,
    is_full: bool,
}

impl Window {
    fn fill(stream: &mut impl Iterator<Item = (usize, Result<Sentence>)>) -> Result<Self> {
        let (mut window, mut words) = (Self::default(), 0);
        while !window.is_full
            && let Some((owner, sentence)) = stream.next()
        {
            let sentence = sentence?;
            words += sentence.words.len();
            window.sentences.push(sentence);
            window.owners.push(owner);
            window.is_full = words >= WINDOW_WORDS;
        }
        Ok(window)
    }
}

/// A call's inputs, and how to read them.
pub struct Batch {
    pub sources: Vec<Source>,
    pub reading: Reading,
    pub threads: usize,
}

impl Batch {
    /// For each source, what `job` gives for each of its sentences.
    fn map<T: Send>(
        mut self,
        py: Python<'_>,
        job: impl Fn(Vec<Sentence>) -> arcwise::Result<Vec<T>> + Sync,
    ) -> Result<Vec<Vec<T>>> {
        let mut results: Vec<Vec<T>> = self.sources.iter().map(|_| Vec::new()).collect();
        let read = |(owner, source)| std::iter::repeat(owner).zip(self.reading.sentences(source));
        let mut stream = self.sources.iter_mut().enumerate().flat_map(read);
        py.detach(|| {
            let mut window = Window::fill(&mut stream)?;
            loop {
                let Window { sentences, owners, is_full } = window;
                let (done, next) = match is_full && self.threads != 1 {
                    // The next window is read and tokenised meanwhile.
                    true => std::thread::scope(|scope| {
                        let next = scope.spawn(|| Window::fill(&mut stream));
                        (
                            job(sentences),
                            next.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                        )
                    }),
                    false => (job(sentences), Window::fill(&mut stream)),
                };
                owners
                    .into_iter()
                    .zip(done?)
                    .for_each(|(owner, result)| results[owner].push(result));
                window = next?;
                if window.sentences.is_empty() {
                    return Ok(results);
                }
                Python::attach(|py| py.check_signals())?;
            }
        })
    }

    /// A document for each source.
    pub fn annotate(
        self,
        py: Python<'_>,
        job: impl Fn(&mut [Sentence]) -> arcwise::Result<()> + Sync,
    ) -> Result<Vec<Document>> {
        let results = self.map(py, |mut sentences| job(&mut sentences).map(|()| sentences))?;
        results.into_iter().map(|sentences| Document::of(py, sentences)).collect()
    }

    /// For each sentence, a document of its analyses.
    pub fn rank(
        self,
        py: Python<'_>,
        job: impl Fn(&[Sentence]) -> arcwise::Result<Vec<Vec<Sentence>>> + Sync,
    ) -> Result<Vec<Document>> {
        let results = self.map(py, |sentences| job(&sentences))?;
        results.into_iter().flatten().map(|ranked| Document::of(py, ranked)).collect()
    }
}
