//! Writing tags, lemmas and relations into the words of a batch.

use compact_str::CompactString;

use super::labels::Tags;
use super::scorer::{Batch, WordId};
use super::search::Analysis;
use super::validity::{Node, best_such_that};
use super::{Annotator, Decoder, Inventory, Request};
use crate::corpus::{Layer, Probability, Sentence};
use crate::infer::{Decode, Local, softmax};
use crate::parts::Choice;
use crate::{Result, simd};

fn fill(column: &mut CompactString, value: &CompactString, retag: bool) {
    if retag || *column == "_" {
        column.clone_from(value);
    }
}

impl Annotator<'_> {
    /// Fills the empty lemmas and tags of the words that have no UPOS, or all if `retag`.
    ///
    /// Returns the UPOS that each word's relation must suit: its own in a sentence whose tags the
    /// parse `reads`, and otherwise the predicted one. `relations` gives the scores of a word's arc.
    pub(super) fn tag<'s>(
        &self,
        batch: &mut dyn Batch,
        sentences: &mut [&mut Sentence],
        reads: &[bool],
        retag: bool,
        relations: impl Fn(WordId) -> &'s [f32],
    ) -> Result<Vec<Vec<Option<usize>>>> {
        let Inventory { labels, lemmatizer, respelling, validity, .. } = self.inventory;
        let (mut predicted, mut external) = (Vec::new(), Vec::new());
        for (index, sentence) in sentences.iter_mut().enumerate() {
            if retag {
                sentence.discard_derived(Layer::Tags);
            }
            let external = external.push_mut(vec![None; sentence.words.len()]);
            for (id, word) in (1..).zip(&sentence.words) {
                if retag || word.upos == "_" || !(reads[index] || validity.is_empty()) {
                    predicted.push((index, id));
                } else if !validity.is_empty() {
                    external[id - 1] = labels.external_upos(&word.upos, &word.feats);
                }
            }
        }
        let mut unseen = Vec::new();
        for (&(sentence, id), tags) in predicted.iter().zip(batch.tags(&predicted)?) {
            let word = &mut sentences[sentence].words[id - 1];
            let form = respelling.form(&word.form);
            let (tags, relation) =
                self.agreeing(batch, (sentence, id), &form, tags, relations((sentence, id)))?;
            let upos = &labels.upos[tags.upos];
            let [xpos, feats] = &upos.morphologies[tags.morphology];
            external[sentence][id - 1] = labels.external_upos(&upos.name, feats);
            if !retag && word.upos != "_" {
                continue;
            }
            let lemma = lemmatizer.look_up(&form, tags);
            fill(&mut word.upos, &upos.name, retag);
            fill(&mut word.xpos, xpos, retag);
            fill(&mut word.feats, feats, retag);
            match lemma {
                _ if relation.is_some_and(|relation| !validity.allows_lemma(relation)) => {
                    fill(&mut word.lemma, &"_".into(), retag)
                }
                Some(lemma) => fill(&mut word.lemma, &lemma, retag),
                None if lemmatizer.classes().is_empty() => {
                    fill(&mut word.lemma, &"_".into(), retag)
                }
                None => unseen.push(((sentence, id), tags)),
            }
        }
        self.guess_lemmas(batch, sentences, &unseen, retag);
        Ok(external)
    }

    /// The best pair of tags and a relation that go together, given the best `tags` and the scores of
    /// the word's relations. Without constraints, only the tags.
    fn agreeing(
        &self,
        batch: &mut dyn Batch,
        word: WordId,
        form: &str,
        tags: Tags,
        scores: &[f32],
    ) -> Result<(Tags, Option<usize>)> {
        let Inventory { labels, validity, .. } = self.inventory;
        let tags = self.inventory.checked(form, tags);
        if validity.is_empty() {
            return Ok((tags, None));
        }
        let suits = |Tags { upos, morphology }, relation| {
            let upos = &labels.upos[upos];
            validity.allows_upos(
                labels.external_upos(&upos.name, &upos.morphologies[morphology][1]),
                relation,
            )
        };
        let best = Local.best(&Choice::new(scores.len()), scores)?;
        if suits(tags, best) {
            return Ok((tags, Some(best)));
        }
        let second = best_such_that(scores, |relation| suits(tags, relation));
        let loss = second.map_or(f32::INFINITY, |second| scores[best] - scores[second]);
        let other = batch.other_tags(word, &|upos| validity.allows_upos(Some(upos), best))?;
        let other = other
            .filter(|&(_, own_loss)| own_loss < loss)
            .map(|(tags, _)| self.inventory.checked(form, tags));
        Ok(other
            .filter(|&other| suits(other, best))
            .map_or((tags, second), |other| (other, Some(best))))
    }

    fn guess_lemmas(
        &self,
        batch: &mut dyn Batch,
        sentences: &mut [&mut Sentence],
        unseen: &[(WordId, Tags)],
        retag: bool,
    ) {
        let Inventory { labels, lemmatizer, respelling, .. } = self.inventory;
        if unseen.is_empty() {
            return;
        }
        let scores = batch.script_scores(&Vec::from_iter(unseen.iter().map(|&(id, _)| id)));
        for (&((sentence, id), tags), scores) in
            unseen.iter().zip(scores.chunks(lemmatizer.classes().len()))
        {
            let word = &mut sentences[sentence].words[id - 1];
            let lemma =
                lemmatizer.guess(&respelling.form(&word.form), tags, scores, labels.upos.len());
            fill(&mut word.lemma, &lemma, retag);
        }
    }

    /// For each dependent and head in turn, a score for each relation that the arc may have.
    pub(super) fn relation_scores(
        &self,
        batch: &mut dyn Batch,
        arcs: &[(WordId, usize)],
    ) -> Vec<f32> {
        let labels = &self.inventory.labels;
        let penalties = [false, true].map(|from_root| labels.relation_penalties(from_root));
        let mut scores = batch.relation_scores(arcs);
        for (scores, &(_, head)) in scores.chunks_mut(labels.relations.len()).zip(arcs) {
            simd::add_scaled(scores, 1.0, &penalties[usize::from(head == 0)]);
        }
        scores
    }

    /// Writes a parse's heads, with the best relations that make a valid tree.
    pub(super) fn attach<'s>(
        &self,
        sentence: &mut Sentence,
        parse: &Analysis,
        scores_of: impl Fn(usize, usize) -> &'s [f32],
        upos: &[Option<usize>],
        request: Request,
        has_misc: bool,
    ) -> Result<()> {
        let Inventory { labels, validity, .. } = self.inventory;
        let (mut nodes, mut choices) =
            (Vec::with_capacity(upos.len()), Vec::with_capacity(upos.len()));
        for ((word, (dependent, head)), &upos) in
            sentence.words.iter().zip(parse.heads.arcs()).zip(upos)
        {
            let is_kept = request.options.keep_arcs && word.deprel != "_";
            let scores = *choices.push_mut(if is_kept { &[] } else { scores_of(dependent, head) });
            let relation = match scores {
                [] => labels.relation(&word.deprel),
                _ => Some(Local.best(&Choice::new(scores.len()), scores)?),
            };
            nodes.push(Node { head, upos, relation });
        }
        // The baseline decides for each word on its own.
        if request.decoder != Decoder::Local && !validity.is_empty() {
            validity.enforce(&mut nodes, &choices);
        }
        let confidences = if has_misc { &parse.confidences[..] } else { &[] };
        for (at, (word, node)) in sentence.words.iter_mut().zip(nodes).enumerate() {
            let chosen = node.relation.filter(|_| !choices[at].is_empty());
            word.head = Some(node.head);
            chosen.inspect(|&chosen| word.deprel.clone_from(&labels.relations[chosen].name));
            if let Some(&confidence) = confidences.get(at) {
                let probability = chosen.map_or(Ok(1.0), |chosen| {
                    let tempered =
                        choices[at].iter().map(|score| score / self.temperatures.relations);
                    let mut probabilities: Vec<f32> = tempered.collect();
                    softmax(&mut probabilities).map(|_| probabilities[chosen])
                })?;
                word.set_misc("HeadProb", Probability(confidence));
                word.set_misc("LabelProb", Probability(probability));
            }
        }
        Ok(())
    }
}
