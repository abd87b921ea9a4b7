//! The first stage's own part: a delivered layer against its schema.

use std::collections::HashMap;

use goldlens_model::{
    Annotation, Feature, FeatureKind, FeatureSpec, IndexedText, Label, LayerKind, Range, Schema, Span, Style,
    limits, unfinished, validate,
};

use super::carrying::{common, ranges_of};
use super::delivered::tokens_in;
use super::issues::Issues;
use super::{Context, Delivered, Issue};
use crate::agreement::{split, ties};

/// What a layer may hold before its gold has been seen: a linguistic layer's preset, and otherwise nothing.
pub fn first_schema(layer: &str) -> Schema {
    match LayerKind::named(layer).filter(|kind| *kind != LayerKind::Entities) {
        Some(kind) => Schema::of_kind(kind),
        None => Schema { style: Style::Nested, ..Schema::default() },
    }
}

/// Lets the schema take whatever this gold has.
pub(super) fn widen(schema: &mut Schema, gold: &Annotation) {
    for span in &gold.spans {
        let labels = span.parts.iter().flatten().map(|part| &part.label).chain([&span.label]);
        labels.for_each(|label| admit(&mut schema.labels, label));
        schema.links |= span.link.is_some();
        schema.fragments |= !span.fragments.is_empty();
        schema.empty_spans |= span.range().is_empty();
        span.features.iter().for_each(|(name, value)| admit_feature(&mut schema.features, name, value));
    }
    for arc in &gold.arcs {
        let (label, _) = schema.split_subtype(&arc.label);
        admit(&mut schema.arc_labels, label);
    }
    schema.chains |= !gold.chains.is_empty();
}

fn admit(labels: &mut Vec<Label>, name: &str) {
    if labels.len() < limits::LABELS && labels.iter().all(|label| label.name != name) {
        labels.push(Label::new(0, name, ""));
    }
}

fn admit_feature(features: &mut Vec<FeatureSpec>, name: &str, value: &Feature) {
    if features.len() < limits::LABELS && features.iter().all(|spec| spec.name != name) {
        let kind = if matches!(value, Feature::Text(_)) { FeatureKind::Text } else { FeatureKind::Segments };
        features.push(FeatureSpec::new(name, kind));
    }
    let spec = features.iter_mut().find(|spec| spec.name == name);
    let Some(spec) = spec.filter(|spec| spec.kind != FeatureKind::Text) else { return };
    let tags = match value {
        Feature::Text(tag) => vec![tag],
        Feature::Segments(segments) => segments.iter().map(|segment| &segment.tag).collect(),
    };
    for tag in tags {
        if spec.tags.len() < 10 * limits::LABELS && !spec.tags.contains(tag) {
            spec.tags.push(tag.clone());
        }
    }
}

/// Sentences, joined wherever one of the annotations runs from one into the next. Together they are the whole text.
pub(super) fn pieces(
    schema: &Schema,
    annotations: &[&Annotation],
    sentences: &[Range],
    text: Range,
) -> Vec<Range> {
    let spans = annotations.iter().flat_map(|annotation| &annotation.spans).map(Span::range);
    let mut bonds: Vec<Range> =
        annotations.iter().flat_map(|it| ties(schema, it, text)).chain(spans).collect();
    bonds.sort();
    let (mut bonds, mut reached, mut cuts) = (bonds.into_iter().peekable(), text.start, vec![text.start]);
    for sentence in sentences.iter().skip(1) {
        while let Some(bond) = bonds.next_if(|bond| bond.start < sentence.start) {
            reached = reached.max(bond.end);
        }
        cuts.extend((reached <= sentence.start).then_some(sentence.start));
    }
    cuts.push(text.end);
    cuts.windows(2).map(|ends| Range { start: ends[0], end: ends[1] }).collect()
}

pub(super) fn check_layer(delivered: &Delivered, name: &str, schema: &Schema, issues: &mut Issues) {
    let document = &delivered.document;
    let (text, layer) = (IndexedText::new(&document.text), &document.layers[name]);
    let (whole, covered) = (&layer.annotation, ranges_of(layer, text.range()));
    let mut lines: Option<HashMap<_, u64>> = None;
    let mut check = |range: Range, annotation: &Annotation| {
        let mut problems = validate(schema, &text, text.range(), annotation);
        if problems.is_empty() {
            let annotated = common(&[range], &covered).into_iter().filter(|_| schema.constraints.every_word);
            let tokens: Vec<Range> =
                annotated.flat_map(|range| tokens_in(&document.tokens, range)).copied().collect();
            problems = unfinished(schema, &text, &tokens, annotation);
        }
        for problem in problems {
            let span = problem
                .span
                .map(|at| &annotation.spans[at])
                .or_else(|| end_named(annotation, &problem.message));
            let lines = lines.get_or_insert_with(|| {
                let own = delivered.span_lines.get(name).into_iter().flatten().copied();
                whole.spans.iter().map(|span| (span.range(), span.morpheme)).zip(own).collect()
            });
            let line = span.and_then(|span| lines.get(&(span.range(), span.morpheme)).copied());
            let place = delivered.place_at(span.map_or(range.start, |span| span.start), line);
            let issue = Issue::error("not_in_definition", place, format!("in {name}, {problem}"));
            issues.add(Issue { context: span.map(|span| Context::of(&text, span.range())), ..issue });
        }
    };
    // The model judges one unit, and stops at its first faulty arc.
    let has_own_arcs =
        schema.constraints.tree || schema.kind != LayerKind::Entities && !whole.arcs.is_empty();
    if has_own_arcs || whole.spans.len().max(whole.arcs.len()) > limits::UNIT_SPANS {
        let ranges = pieces(schema, &[whole], &document.sentences, text.range());
        ranges
            .iter()
            .zip(split(schema, whole, &ranges, text.range()))
            .for_each(|(range, part)| check(*range, &part));
    } else {
        check(text.range(), whole);
    }
}

/// The model tells of a faulty arc only by the ids of its ends, which mean nothing in most files.
fn end_named<'a>(annotation: &'a Annotation, message: &str) -> Option<&'a Span> {
    let quoted: Vec<&str> = message.strip_prefix("the arc from ")?.split('"').collect();
    [3, 1].into_iter().find_map(|at| annotation.span(quoted.get(at)?))
}
