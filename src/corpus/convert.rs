//! Sentences as the types of other crates.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Sentence, Word};
use crate::Result;

impl Sentence {
    /// The sentence as a `petgraph` graph, with an edge from each head to each of its dependents
    /// that carries the relation. Node `n` is word `n`, and node 0, the root, has no word.
    pub fn to_graph(&self) -> Result<DiGraph<Option<&Word>, &str>> {
        let mut graph = DiGraph::new();
        for word in [None].into_iter().chain(self.words.iter().map(Some)) {
            graph.add_node(word);
        }
        for (dependent, head) in self.heads()?.arcs() {
            let relation = self.words[dependent - 1].deprel.as_str();
            graph.add_edge(NodeIndex::new(head), NodeIndex::new(dependent), relation);
        }
        Ok(graph)
    }
}

/// Both directions go through CoNLL-U, so that each crate's own reader decides what a column means.
#[cfg(feature = "conllu")]
mod conllu_crate {
    use conllu::display::ConlluSentence;
    use conllu::io::{ReadSentence, Reader};

    use crate::corpus::{Sentence, from_conllu};
    use crate::{Error, Result};

    /// That type has no place for multiword tokens and empty nodes, so they are left out.
    impl TryFrom<&Sentence> for udgraph::graph::Sentence {
        type Error = Error;

        fn try_from(sentence: &Sentence) -> Result<Self> {
            let mut words_only = sentence.clone();
            words_only.multiword_tokens.clear();
            words_only.empty_nodes.clear();
            match Reader::new(words_only.to_string().as_bytes()).read_sentence() {
                Ok(converted) => Ok(converted.unwrap_or_default()),
                Err(cause) => {
                    Err(sentence.error(None, format!("the conllu crate refuses it: {cause}"), ""))
                }
            }
        }
    }

    impl TryFrom<&udgraph::graph::Sentence> for Sentence {
        type Error = Error;

        fn try_from(sentence: &udgraph::graph::Sentence) -> Result<Self> {
            let mut read = from_conllu(&ConlluSentence::borrowed(sentence).to_string())?;
            if read.len() > 1 {
                return Err(Error::Invalid("a column of the sentence holds line breaks".into()));
            }
            Ok(read.pop().unwrap_or_default())
        }
    }
}
