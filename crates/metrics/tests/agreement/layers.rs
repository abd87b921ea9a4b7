//! Short ways to write the annotations of each kind of layer. Word `n` lies at offset `n`.

use goldlens_model::vocabulary::*;
use goldlens_model::{Annotation, Arc, Chain, Feature, Range, Segment, Span};

pub fn word(at: i32, label: &str) -> Span {
    Span::new(Range::new(at, at + 1), label)
}

fn join(annotation: &mut Annotation, from: Result<Span, &str>, to: Result<Span, &str>, label: &str) {
    let [from, to] = [from, to].map(|end| end.map_or_else(String::from, |span| annotation.intern(span)));
    annotation.arcs.push(Arc { from, to, label: label.into() });
}

/// `하/VV+았/EP 나/NP`.
pub fn morphology(words: &str) -> Annotation {
    let segment =
        |text: &str| text.split_once('/').map(|(form, tag)| Segment { form: form.into(), tag: tag.into() });
    let span = |(at, text): (i32, &str)| {
        let segments = Feature::Segments(text.split('+').filter_map(segment).collect());
        Span { features: [(MORPHEMES.into(), segments)].into(), ..word(at, WORD) }
    };
    Annotation::of_spans((0..).zip(words.split(' ')).map(span).collect())
}

/// `a - b|c`: a sense, none, and two that are accepted.
pub fn senses(words: &str) -> Annotation {
    let span = |(at, text): (i32, &str)| {
        let (mut span, (first, others)) = (word(at, SENSE), text.split_once('|').unwrap_or((text, "")));
        span.set_feature(SENSE, first);
        span.set_feature(OTHER_SENSES, others);
        span
    };
    Annotation::of_spans((0..).zip(words.split(' ')).filter(|(_, text)| *text != "-").map(span).collect())
}

/// `2>nsubj 0>root`, with heads as in CoNLL-U.
pub fn tree(words: &str) -> Annotation {
    let mut tree = Annotation::default();
    for (at, (head, label)) in (0..).zip(words.split(' ').filter_map(|text| text.split_once('>'))) {
        let head = Some(head.parse::<i32>().unwrap()).filter(|head| *head > 0);
        join(&mut tree, head.map(|head| word(head - 1, WORD)).ok_or(ROOT), Ok(word(at, WORD)), label);
    }
    tree
}

/// `1 go.01 0=ARG0 2=ARG1; 4 see.01`.
pub fn roles(predicates: &str) -> Annotation {
    let mut roles = Annotation::default();
    for fields in predicates.split("; ").map(|text| text.split(' ').collect::<Vec<_>>()) {
        let mut predicate = word(fields[0].parse().unwrap(), PREDICATE);
        predicate.set_feature(SENSE, fields[1]);
        roles.intern(predicate.clone());
        for (at, role) in fields[2..].iter().filter_map(|text| text.split_once('=')) {
            join(&mut roles, Ok(predicate.clone()), Ok(word(at.parse().unwrap(), ARGUMENT)), role);
        }
    }
    roles
}

/// `3>0 5>speaker`: where a subject was dropped, and what it stands for.
pub fn zeros(subjects: &str) -> Annotation {
    let mut zeros = Annotation::default();
    for (at, end) in subjects.split(' ').filter_map(|text| text.split_once('>')) {
        let at = at.parse().unwrap();
        let end = end.parse().map(|at| word(at, ANTECEDENT)).map_err(|_| end);
        join(&mut zeros, Ok(Span::new(Range::new(at, at), SUBJECT)), end, REFERS_TO);
    }
    zeros
}

/// `a bc def`: each letter is a mention.
pub fn chains(entities: &str) -> Annotation {
    let mut chains = Annotation::default();
    for entity in entities.split_whitespace() {
        let spans: Vec<String> =
            entity.chars().map(|at| chains.intern(word(at as i32 - 97, MENTION))).collect();
        chains.chains.extend((spans.len() > 1).then_some(Chain { spans }));
    }
    chains
}

/// `0>1=causes`, between spans labelled `X`.
pub fn relations(arcs: &str) -> Annotation {
    let mut relations = Annotation::default();
    for fields in arcs.split(' ').map(|text| text.split(['>', '=']).collect::<Vec<_>>()) {
        let [from, to] = [0, 1].map(|end| Ok(word(fields[end].parse().unwrap(), "X")));
        join(&mut relations, from, to, fields[2]);
    }
    relations
}
