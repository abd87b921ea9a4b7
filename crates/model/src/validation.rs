//! Checks an annotation against its text and its layer's schema, and says where and how it fails.

use std::collections::BTreeSet;
use std::fmt;

use crate::constraints::check_arcs;
use crate::{Annotation, Feature, FeatureKind, IndexedText, Label, Range, Schema, Span, Style, limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The index of the span at fault, if it is one.
    pub span: Option<usize>,
    pub message: String,
}

/// Everything that is wrong with the annotation of the range `unit`, finished or not. `text` may include the context.
pub fn validate(schema: &Schema, text: &IndexedText, unit: Range, annotation: &Annotation) -> Vec<Problem> {
    if annotation.spans.len().max(annotation.arcs.len()).max(annotation.chains.len()) > limits::UNIT_SPANS {
        let message = format!("a unit has at most {} spans, arcs or chains", limits::UNIT_SPANS);
        return vec![Problem { span: None, message }];
    }
    let mut problems = span_problems(annotation, |span| {
        let may_lie_before = schema.constraints.attached.is_empty() || schema.constraints.is_attached(span);
        let in_context = schema.context_spans && may_lie_before && span.end <= unit.start;
        if span.start <= span.end && !in_context && !unit.contains(span.range()) {
            return Err(format!("lies outside the text, which is {unit}"));
        }
        check_offsets(text, span)?;
        check_span(schema, span)
    });
    if problems.is_empty() {
        problems.extend(check_overlaps(schema, text, &annotation.spans));
        problems.extend(
            check_references(schema, annotation).err().map(|message| Problem { span: None, message }),
        );
    }
    if problems.is_empty() && !annotation.arcs.is_empty() {
        problems.extend(check_arcs(schema, text, annotation));
    }
    problems
}

/// What is wrong whatever the schema: offsets that leave the text, or miss the words they claim.
pub fn validate_offsets(text: &IndexedText, annotation: &Annotation) -> Vec<Problem> {
    span_problems(annotation, |span| check_offsets(text, span))
}

type Check = Result<(), String>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn span_problems(annotation: &Annotation, check: impl Fn(&Span) -> Check) -> Vec<Problem> {
    let faults = annotation
        .spans
        .iter()
        .enumerate()
        .filter_map(|(index, span)| Some((index, span, check(span).err()?)));
    faults
        .map(|(index, span, fault)| Problem {
            span: Some(index),
            message: format!("span {} {fault}", span.range()),
        })
        .collect()
}

fn check_offsets(text: &IndexedText, span: &Span) -> Check {
    require(span.start <= span.end, || "ends before it starts".into())?;
    require(text.range().contains(span.range()), || {
        format!("lies outside the text, which is {}", text.range())
    })?;
    if let (Some(first), Some(last)) = (span.fragments.first(), span.fragments.last()) {
        let fits =
            first.start == span.start && last.end == span.end && are_in_order(span.fragments.iter().copied());
        require(fits, || "has fragments that do not run in order from its start to its end".into())?;
    }
    if let Some(claimed) = &span.text
        && let Some(words) = text.slice(span.range()).filter(|words| words != claimed)
    {
        return Err(format!(
            "holds {}, not {}; offsets count Unicode code points",
            quoted(words),
            quoted(claimed)
        ));
    }
    let Some(parts) = &span.parts else { return Ok(()) };
    let whole = span.range().shifted(-span.start);
    let fit = parts.iter().all(|part| whole.contains(part.range()))
        && are_in_order(parts.iter().map(|p| p.range()));
    require(fit, || "has parts that are empty, overlap or leave it".into())?;
    require(parts.iter().filter(|part| part.head).count() <= 1, || "has more than one head".into())
}

fn are_in_order(ranges: impl Iterator<Item = Range> + Clone) -> bool {
    ranges.clone().all(|range| !range.is_empty())
        && ranges.clone().zip(ranges.skip(1)).all(|(a, b)| a.end <= b.start)
}

fn check_span(schema: &Schema, span: &Span) -> Check {
    require(schema.empty_spans || !span.range().is_empty(), || "is empty".into())?;
    require(schema.fragments || span.fragments.is_empty(), || {
        "has fragments, and this layer has none".into()
    })?;
    check_label(&schema.labels, &span.label)?;
    span.parts.iter().flatten().try_for_each(|part| check_label(&schema.labels, &part.label))?;
    require(schema.links || span.link.is_none(), || "has a link, and this layer has none".into())?;
    require(span.link.is_some() || span.other_links.is_empty(), || "has other links but no link".into())?;
    span.features.iter().try_for_each(|(name, value)| check_feature(schema, &span.label, name, value))
}

fn check_label(labels: &[Label], name: &str) -> Check {
    let usable = || labels.iter().filter(|label| !label.retired).map(|label| label.name.as_str());
    require(usable().any(|label| label == name), || {
        let names = usable().collect::<Vec<_>>().join(", ");
        format!("has the label {}, which is not one of this layer's: {names}", quoted(name))
    })
}

fn check_feature(schema: &Schema, label: &str, name: &str, value: &Feature) -> Check {
    let spec = schema.feature(name);
    let spec = spec.ok_or_else(|| format!("has the feature {}, which this layer lacks", quoted(name)))?;
    require(spec.is_for(label), || format!("has the feature {name}, which {label} does not take"))?;
    require(value.size() <= limits::FEATURE_BYTES, || {
        format!("has more than {} bytes for {name}", limits::FEATURE_BYTES)
    })?;
    let check_tag = |tag: &String| {
        require(spec.tags.contains(tag), || format!("has {} for {name}, which is not a tag", quoted(tag)))
    };
    match (spec.kind, value) {
        (FeatureKind::Text, Feature::Text(_)) => Ok(()),
        (FeatureKind::Tag, Feature::Text(tag)) => check_tag(tag),
        (FeatureKind::Segments, Feature::Segments(segments)) => {
            require(segments.iter().all(|s| !s.form.is_empty()), || format!("has an empty form in {name}"))?;
            segments.iter().try_for_each(|s| check_tag(&s.tag))
        }
        _ => Err(format!("has the wrong kind of value for {name}")),
    }
}

fn check_overlaps(schema: &Schema, text: &IndexedText, spans: &[Span]) -> Option<Problem> {
    let mut order: Vec<usize> = (0..spans.len()).collect();
    order.sort_by_key(|&index| spans[index].range().reading_order());
    let name =
        |span: &Span| format!("{} ({})", quoted(text.slice(span.range()).unwrap_or_default()), span.range());
    let mut open: Vec<&Span> = Vec::new();
    for index in order {
        let span = &spans[index];
        open.retain(|earlier| earlier.end > span.start || earlier.range() == span.range());
        let fault = open.iter().find_map(|earlier| {
            let stacked = earlier.range() == span.range();
            let same = (&earlier.label, &earlier.fragments, earlier.morpheme, &earlier.features)
                == (&span.label, &span.fragments, span.morpheme, &span.features);
            let are_siblings = stacked && earlier.morpheme.zip(span.morpheme).is_some_and(|(a, b)| a != b);
            match schema.style {
                _ if are_siblings && schema.style == Style::Nested => None,
                _ if schema.constraints.flat && !stacked => Some(format!("overlaps {}", name(earlier))),
                _ if schema.constraints.flat => Some("is marked twice".to_string()),
                Style::Nested if !(stacked && same) => None,
                _ if stacked => Some("is marked twice".to_string()),
                _ if earlier.end < span.end => Some(format!(
                    "crosses {}; one mention must lie inside the other, or beside it",
                    name(earlier)
                )),
                _ => None,
            }
        });
        let too_deep =
            || (open.len() >= limits::NESTING).then(|| format!("lies under {} others", limits::NESTING));
        if let Some(fault) = fault.or_else(too_deep) {
            return Some(Problem { span: Some(index), message: format!("{} {fault}", name(span)) });
        }
        open.push(span);
    }
    None
}

fn check_references(schema: &Schema, annotation: &Annotation) -> Check {
    require(annotation.arcs.is_empty() || !schema.arc_labels.is_empty(), || "this layer has no arcs".into())?;
    require(annotation.chains.is_empty() || schema.chains, || "this layer has no chains".into())?;
    let mut ids = BTreeSet::new();
    for id in annotation.spans.iter().flat_map(|span| &span.id) {
        require(ids.insert(id) && !schema.referents.contains(id), || {
            format!("the id {} is used twice", quoted(id))
        })?;
    }
    for arc in &annotation.arcs {
        let name = || format!("the arc from {} to {}", quoted(&arc.from), quoted(&arc.to));
        let is_known = |end: &String| ids.contains(end) || schema.referents.contains(end);
        require(is_known(&arc.from) && is_known(&arc.to), || {
            format!("{} has an end that is no span's id", name())
        })?;
        let (label, subtype) = schema.split_subtype(&arc.label);
        check_label(&schema.arc_labels, label).map_err(|fault| format!("{} {fault}", name()))?;
        let is_word = |part: &str| !part.is_empty() && part.chars().all(char::is_alphanumeric);
        require(subtype.len() <= limits::LABEL_CHARS && subtype.split(':').skip(1).all(is_word), || {
            format!("{} has the label {}, whose subtype is not one short word", name(), quoted(&arc.label))
        })?;
    }
    for id in annotation.chains.iter().flat_map(|chain| &chain.spans) {
        require(ids.remove(id), || {
            format!("a chain names {}, which is no span's id or is in a chain", quoted(id))
        })?;
    }
    Ok(())
}

pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("\"{}…\"", &text[..cut]),
        None => format!("\"{text}\""),
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
