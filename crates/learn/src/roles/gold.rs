//! The predicates and arguments of an annotation, placed on a sentence's words.

use goldlens_model::vocabulary::PREDICATE;
use goldlens_model::{Annotation, Range, Span};
use rustc_hash::FxHashMap;

use crate::sentences::{Sentence, Word};

pub struct Proposition<'a> {
    pub span: &'a Span,
    /// The predicate's head.
    pub word: usize,
    pub arguments: Vec<Argument<'a>>,
}

pub struct Argument<'a> {
    pub role: &'a str,
    pub head: usize,
    /// Its first and its last word.
    pub edges: [usize; 2],
}

/// An annotation's predicates in reading order, each with its roles and their spans.
pub struct Propositions<'a>(Vec<(&'a Span, Vec<(&'a str, &'a Span)>)>);

impl<'a> Propositions<'a> {
    pub fn of(annotation: &'a Annotation) -> Propositions<'a> {
        let spans: FxHashMap<_, _> =
            annotation.spans.iter().filter_map(|span| Some((span.id.as_ref()?, span))).collect();
        let mut roles: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for arc in &annotation.arcs {
            roles
                .entry(&arc.from)
                .or_default()
                .extend(spans.get(&arc.to).map(|&to| (arc.label.as_str(), to)));
        }
        let mut predicates: Vec<_> = annotation.spans.iter().filter(|span| span.label == PREDICATE).collect();
        predicates.sort_by_key(|span| (span.range(), span.morpheme));
        let with_roles =
            |span: &'a Span| (span, span.id.as_ref().and_then(|id| roles.remove(id)).unwrap_or_default());
        Propositions(predicates.into_iter().map(with_roles).collect())
    }

    /// Those that start in the sentence, without the arguments that lie outside it.
    pub fn within(&self, sentence: &Sentence) -> Vec<Proposition<'a>> {
        let (words, Range { start, end }) = (&sentence.words, sentence.range);
        let [from, to] = [start, end].map(|edge| self.0.partition_point(|(span, _)| span.start < edge));
        let argument = |&(role, span): &(&'a str, &Span)| {
            let edges = edges(words, span)?;
            // Without a tree, the last word is the likeliest to show what the phrase is.
            Some(Argument { role, head: head(words, edges).unwrap_or(edges[1]), edges })
        };
        let placed = self.0[from..to].iter().filter_map(|(span, roles)| {
            let edges = edges(words, span)?;
            let arguments = roles.iter().filter_map(argument).collect();
            Some(Proposition { span, word: head(words, edges).unwrap_or(edges[0]), arguments })
        });
        placed.collect()
    }
}

fn edges(words: &[Word], span: &Span) -> Option<[usize; 2]> {
    let mut touched = words.partition_point(|word| word.range.end <= span.start)
        ..words.partition_point(|word| word.range.start < span.end);
    let whole = [touched.clone().next()?, touched.end - 1];
    let part = span.morpheme.and_then(|part| touched.find(|&at| words[at].part == Some(part)));
    Some(part.map_or(whole, |at| [at; 2]))
}

/// Of the words that depend on none of the others, the one with the most dependents among them.
fn head(words: &[Word], [first, last]: [usize; 2]) -> Option<usize> {
    let inner_head = |at: usize| words[at].attachment?.0.filter(|head| (first..=last).contains(head));
    let mut dependents = vec![0; last + 1 - first];
    (first..=last).filter_map(inner_head).for_each(|head| dependents[head - first] += 1);
    let tops = (first..=last).filter(|&at| words[at].attachment.is_some() && inner_head(at).is_none());
    tops.max_by_key(|&at| dependents[at - first])
}
