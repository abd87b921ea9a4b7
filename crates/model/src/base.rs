//! Work in a layer that builds on another stands on that one's words.

use crate::constraints::place;
use crate::vocabulary::WORD;
use crate::{Annotation, IndexedText, Problem, Schema, Span, Word, words};

/// The words that the base's gold gives. There are none without a base, and then any span fits.
pub struct BaseWords(Vec<Word>);

impl BaseWords {
    pub fn of(text: &IndexedText, base: &[Annotation]) -> BaseWords {
        BaseWords(words(text, &[], &base.iter().collect::<Vec<_>>()))
    }

    /// A word of a tree is one of these, and a morpheme that a span points at is one that they have.
    pub fn fit(&self, schema: &Schema, span: &Span) -> bool {
        let from_there = &self.0[self.0.partition_point(|word| word.range.end <= span.start)..];
        let here = &from_there[..from_there.partition_point(|word| word.range.start < span.end)];
        let has_morpheme = |word: &Word| {
            word.range == span.range()
                && span.morpheme.is_some_and(|number| usize::from(number) < word.segments.len())
        };
        match span.label == WORD {
            _ if here.is_empty() || here.iter().any(|word| word.is_under(span)) => true,
            true => !schema.constraints.tree,
            false => span.morpheme.is_none() || here.iter().any(has_morpheme),
        }
    }

    /// Where finished work and the base have different words.
    pub fn misfits(&self, schema: &Schema, text: &IndexedText, work: &Annotation) -> Vec<Problem> {
        let strangers = work.spans.iter().enumerate().filter(|(_, span)| !self.fit(schema, span));
        let strangers = strangers.map(|(index, span)| Problem {
            span: Some(index),
            message: format!(
                "{} is not a word or a morpheme of the layer that this one builds on",
                place(text, span.range())
            ),
        });
        let is_missing = |word: &&Word| {
            schema.constraints.tree
                && word.part.is_some()
                && !work.spans.iter().any(|span| word.is_under(span))
        };
        let missing = self.0.iter().filter(is_missing).map(|word| Problem {
            span: None,
            message: format!("the word \"{}\" in {} is not annotated", word.form, place(text, word.range)),
        });
        strangers.chain(missing).collect()
    }
}
