//! Cuts a document's annotation into units, with its arcs and chains.

use std::collections::{HashMap, HashSet};

use goldlens_model::{Annotation, Chain, Range, Schema, Span};

/// The stretches in which a cut would part what belongs together.
pub(crate) fn ties(schema: &Schema, annotation: &Annotation, text: Range) -> Vec<Range> {
    if schema.chains {
        return vec![text];
    }
    let spans = by_id(annotation);
    let range = |id: &str| {
        spans.get(id).filter(|span| !schema.constraints.is_attached(span)).map(|span| span.range())
    };
    annotation.arcs.iter().filter_map(|arc| Some(range(&arc.from)?.union(range(&arc.to)?))).collect()
}

/// One annotation for each of the `units`, which are in order. An attached span goes wherever its arcs do.
pub(crate) fn split(
    schema: &Schema,
    annotation: &Annotation,
    units: &[Range],
    text: Range,
) -> Vec<Annotation> {
    let is_attached = |span: &Span| schema.constraints.is_attached(span);
    let unit_of = |span: &Span| {
        let position = units.partition_point(|unit| unit.start <= span.start).checked_sub(1)?;
        let end = units[position].end;
        (span.end <= end && (span.start < end || end == text.end)).then_some(position)
    };
    let mut parts = vec![Annotation::default(); units.len()];
    for span in annotation.spans.iter().filter(|span| !is_attached(span)) {
        if let Some(unit) = unit_of(span) {
            parts[unit].spans.push(span.clone());
        }
    }
    let (spans, mut attached) = (by_id(annotation), HashSet::new());
    for arc in &annotation.arcs {
        let ends = || [&arc.from, &arc.to].into_iter().filter_map(|id| spans.get(id.as_str()).copied());
        let mut homes = ends().filter(|span| !is_attached(span)).map(unit_of);
        let Some(unit) = homes.next().flatten().filter(|unit| homes.all(|other| other == Some(*unit))) else {
            continue;
        };
        parts[unit].arcs.push(arc.clone());
        let new = ends().filter(|span| is_attached(span) && attached.insert((unit, &span.id)));
        parts[unit].spans.extend(new.cloned());
    }
    for chain in &annotation.chains {
        let members = chain.spans.iter().filter_map(|id| Some((unit_of(spans.get(id.as_str())?)?, id)));
        let mut members: Vec<(usize, &String)> = members.collect();
        members.sort_by_key(|(unit, _)| *unit);
        for run in members.chunk_by(|a, b| a.0 == b.0) {
            parts[run[0].0].chains.push(Chain { spans: run.iter().map(|(_, id)| id.to_string()).collect() });
        }
    }
    parts
}

fn by_id(annotation: &Annotation) -> HashMap<&str, &Span> {
    annotation.spans.iter().filter_map(|span| Some((span.id.as_deref()?, span))).collect()
}
