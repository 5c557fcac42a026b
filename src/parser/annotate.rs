//! Parsing: batches sentences, and writes tags, lemmas, heads and relations into them.

use super::given_tags::given_tags;
use super::rivals::Rival;
use super::scorer::{Scorer, WordId};
use super::search::Analysis;
use super::{Inventory, Request, Temperatures, check_length};
use crate::corpus::{Layer, Sentence};
use crate::parallel::batches;
use crate::{Result, parallel};

/// What a parse finds beside a sentence's best annotation, as far as it is asked to.
#[derive(Clone, Default)]
pub struct Alternatives {
    /// Copies of the sentence with the next best parses.
    pub next_best: Vec<Sentence>,
    pub rivals: Vec<Rival>,
}

/// A sentence with its index, and the place for its alternatives.
struct Work<'a> {
    index: usize,
    sentence: &'a mut Sentence,
    others: &'a mut Alternatives,
}

/// A scorer with all that is needed to turn its scores into annotation.
pub struct Annotator<'a> {
    pub scorer: &'a dyn Scorer,
    pub inventory: &'a Inventory,
    pub temperatures: Temperatures,
}

impl Annotator<'_> {
    /// Gives each sentence its best parse.
    pub fn parse(&self, sentences: &mut [Sentence], request: Request) -> Result<Vec<Alternatives>> {
        for (index, sentence) in sentences.iter().enumerate() {
            check_length(sentence).map_err(|error| error.in_sentence(index))?;
        }
        let mut others = vec![Alternatives::default(); sentences.len()];
        let mut work: Vec<Work> = sentences
            .iter_mut()
            .zip(&mut others)
            .enumerate()
            .map(|(index, (sentence, others))| Work { index, sentence, others })
            .collect();
        work.retain(|work| !work.sentence.words.is_empty());
        let batches = batches(&mut work, |work| work.sentence.words.len() + 1);
        let results = parallel::map(request.options.threads, batches, |batch| {
            self.parse_batch(batch, request)
        });
        results.into_iter().collect::<Result<()>>()?;
        Ok(others)
    }

    fn parse_batch(&self, work: &mut [Work], request: Request) -> Result<()> {
        let options = request.options;
        let sentences: Vec<&Sentence> = work.iter().map(|work| &*work.sentence).collect();
        let reads_tags: Vec<bool> =
            sentences.iter().map(|sentence| options.reads_tags_of(sentence)).collect();
        let given = (0..sentences.len()).filter(|&index| reads_tags[index]);
        let given: Vec<_> = given
            .flat_map(|index| given_tags(index, sentences[index], &self.inventory.labels))
            .collect();
        let mut batch =
            self.inventory.respelling.read(&sentences, |read| self.scorer.read(read, &given))?;
        let found = self.search(&mut *batch, &sentences, request)?.into_iter().zip(&*work);
        let found =
            found.map(|(parses, work)| parses.map_err(|error| error.in_sentence(work.index)));
        let found = found.collect::<Result<Vec<_>>>()?;

        let mut arcs = Vec::new();
        for (index, parses) in found.iter().enumerate() {
            // The trees of a sentence share most of their arcs, and each is scored once.
            let mut own: Vec<_> = parses.iter().flat_map(|parse| parse.heads.arcs()).collect();
            own.sort_unstable();
            own.dedup();
            arcs.extend(own.into_iter().map(|(dependent, head)| ((index, dependent), head)));
        }
        let scores = self.relation_scores(&mut *batch, &arcs);
        let width = self.inventory.labels.relations.len();
        let starts: Vec<usize> =
            (0..=work.len()).map(|index| arcs.partition_point(|arc| arc.0.0 < index)).collect();
        let scores_of = |(index, dependent): WordId, head| {
            // Each earlier word has one arc, and perhaps some of the spare ones.
            let spare =
                (starts[index + 1] - starts[index]).saturating_sub(found[index][0].heads.len());
            let (earliest, wanted) = (starts[index] + dependent - 1, ((index, dependent), head));
            let row = earliest + arcs[earliest..][..spare].partition_point(|&arc| arc < wanted);
            &scores[row * width..][..width]
        };
        let mut sentences: Vec<&mut Sentence> =
            work.iter_mut().map(|work| &mut *work.sentence).collect();
        let in_best_tree = |word: WordId| scores_of(word, found[word.0][0].heads[word.1 - 1]);
        let upos =
            self.tag(&mut *batch, &mut sentences, &reads_tags, options.retag, in_best_tree)?;

        for (index, (Work { sentence, others, .. }, parses)) in
            work.iter_mut().zip(&found).enumerate()
        {
            let scores_of = |dependent, head| scores_of((index, dependent), head);
            let has_misc = !sentence.is_conllx();
            sentence.discard_derived(if options.keep_arcs {
                Layer::MissingArcs
            } else {
                Layer::Tree
            });
            let others = &mut others.next_best;
            others.resize_with(parses.len().saturating_sub(1), || sentence.clone());
            for (rank, (copy, parse)) in
                (1..).zip([&mut **sentence].into_iter().chain(others).zip(parses))
            {
                self.attach(copy, parse, scores_of, &upos[index], request, has_misc)?;
                comment(copy, parse, rank);
            }
        }
        if request.rivals {
            let parsed: Vec<&Sentence> = work.iter().map(|work| &*work.sentence).collect();
            let rivals = self.rivals(&mut *batch, &parsed, request.decoder)?;
            work.iter_mut().zip(rivals).for_each(|(work, rivals)| work.others.rivals = rivals);
        }
        Ok(())
    }
}

/// Adds a parse's rank, probability and steps as comments.
fn comment(sentence: &mut Sentence, parse: &Analysis, rank: usize) {
    if let Some(log_probability) = parse.log_probability {
        sentence.set_rank(rank, log_probability);
    }
    sentence.comments.extend(parse.trace.iter().map(|step| format!("# {step}")));
}
