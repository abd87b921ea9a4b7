//! Writes one sentence's predicates and arguments into an annotation.

use goldlens_model::limits::NESTING;
use goldlens_model::vocabulary::ARGUMENT;
use goldlens_model::{Annotation, Arc, Range, Span};
use rustc_hash::FxHashMap;

use crate::sentences::Word;

pub struct Sheet<'a> {
    annotation: &'a mut Annotation,
    words: &'a [Word<'a>],
    /// Predicates share an argument's span.
    arguments: FxHashMap<(Range, Option<u16>), usize>,
    /// How many arguments lie over each word's token.
    depths: Vec<usize>,
}

fn id(position: usize) -> String {
    format!("r{}", position + 1)
}

impl<'a> Sheet<'a> {
    pub fn new(annotation: &'a mut Annotation, words: &'a [Word<'a>]) -> Sheet<'a> {
        Sheet { annotation, words, arguments: FxHashMap::default(), depths: vec![0; words.len()] }
    }

    /// Gives its position.
    pub fn add(&mut self, span: Span, chance: f32) -> usize {
        let (position, confidence) = (self.annotation.spans.len(), Some(f64::from(chance).into()));
        self.annotation.spans.push(Span { id: Some(id(position)), confidence, ..span });
        position
    }

    /// Whether one more phrase over the word could pass the limit of nesting, once single words are counted too.
    pub fn is_full(&self, word: usize) -> bool {
        self.depths[word] >= NESTING / 2
    }

    /// A shared argument is as sure as the least sure of its roles.
    pub fn add_role(&mut self, predicate: usize, role: &str, [first, last]: [usize; 2], chance: f32) {
        let span = match first == last {
            true => self.words[first].span(ARGUMENT),
            false => Span::new(self.words[first].range.union(self.words[last].range), ARGUMENT),
        };
        let place = (span.range(), span.morpheme);
        let position = self.arguments.get(&place).copied().unwrap_or_else(|| {
            let start = self.words.partition_point(|word| word.range.end <= span.start);
            let end = self.words.partition_point(|word| word.range.start < span.end);
            self.depths[start.min(first)..end.max(last)].iter_mut().for_each(|depth| *depth += 1);
            self.add(span, chance)
        });
        self.arguments.insert(place, position);
        let confidence = &mut self.annotation.spans[position].confidence;
        *confidence = (*confidence).min(Some(f64::from(chance).into()));
        self.annotation.arcs.push(Arc { from: id(predicate), to: id(position), label: role.into() });
    }
}
