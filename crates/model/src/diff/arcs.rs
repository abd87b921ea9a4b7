//! Disputes over arcs. An arc that needs a disputed span is decided with that span.

use std::collections::{BTreeMap, BTreeSet};

use super::{Diff, Dispute, DisputeKind, Side, Subject};
use crate::canonical::{Mention, SpanKey};
use crate::{Annotation, Arc, Range, Schema};

/// Takes out the spans that come and go with their arcs, and gives their ids. One whose features are in question,
/// or that has no arc, stays to be decided by itself.
pub(super) fn take_attached(
    schema: &Schema,
    versions: &[Annotation],
    marked: &mut [Vec<Mention>],
) -> BTreeSet<String> {
    let mut keys: BTreeMap<&String, Option<&SpanKey>> = BTreeMap::new();
    for (version, mentions) in
        versions.iter().zip(&*marked).filter(|_| !schema.constraints.attached.is_empty())
    {
        let ends: BTreeSet<&String> = version.arcs.iter().flat_map(|arc| [&arc.from, &arc.to]).collect();
        for Mention { key, span, .. } in mentions.iter().filter(|m| schema.constraints.is_attached(&m.span)) {
            let Some(id) = &span.id else { continue };
            keys.entry(id).or_insert(Some(key)).take_if(|first| *first != key || !ends.contains(id));
        }
    }
    let carried: BTreeSet<String> =
        keys.into_iter().filter_map(|(id, key)| key.map(|_| id.clone())).collect();
    for mentions in marked {
        mentions.retain(|mention| mention.span.id.as_ref().is_none_or(|id| !carried.contains(id)));
    }
    carried
}

pub(super) fn compare(schema: &Schema, sides: &[Side], carried: &BTreeSet<String>, diff: &mut Diff) {
    let add = |to: &mut Annotation, side: &Side, arc: &Arc| {
        let ends = [&arc.from, &arc.to].into_iter().filter(|id| carried.contains(*id));
        to.spans.extend(ends.filter_map(|id| side.spans.get(id.as_str()).map(|span| (*span).clone())));
        to.arcs.push(arc.clone());
    };
    let is_everywhere = |id: &String| sides.iter().all(|side| side.spans.contains_key(id.as_str()));
    let mut left: Vec<(Subject, usize, &Arc)> = Vec::new();
    for (version, side) in sides.iter().enumerate() {
        for arc in &side.annotation.arcs {
            let is_shared = sides.iter().all(|other| other.annotation.arcs.binary_search(arc).is_ok());
            let subject = subject_of(schema, side, arc, carried);
            let ends = match &subject {
                Subject::ArcsInto(id) | Subject::ArcsFrom(id) if !is_shared && is_everywhere(id) => {
                    Vec::new()
                }
                _ => vec![&arc.from, &arc.to],
            };
            let needed = ends.into_iter().filter(|id| is_shared || !is_everywhere(id));
            let carriers: BTreeSet<usize> = needed.filter_map(|id| side.disputed.get(id).copied()).collect();
            carriers.iter().for_each(|&index| add(&mut diff.disputes[index].options[version], side, arc));
            match (carriers.is_empty(), is_shared) {
                (true, true) if version == 0 => add(&mut diff.settled, side, arc),
                (true, false) => left.push((subject, version, arc)),
                _ => {}
            }
        }
    }
    left.sort();
    let mut disputes: Vec<Dispute> = Vec::new();
    for (subject, version, arc) in left {
        if !disputes.last_mut().is_some_and(|last| takes_in(&mut last.subject, &subject)) {
            let options = vec![Annotation::default(); sides.len()];
            disputes.push(Dispute { kind: DisputeKind::Arc, range: Range::default(), subject, options });
        }
        let Some(dispute) = disputes.last_mut() else { continue };
        dispute.range = range_of(&dispute.subject, &sides[version]);
        add(&mut dispute.options[version], &sides[version], arc);
    }
    // A predicate's disputes come one after another.
    disputes.sort_by_cached_key(|dispute| match &dispute.subject {
        Subject::ArcsOver(from, over) => {
            (sides.iter().find_map(|side| place(side, from)).unwrap_or(*over), *over)
        }
        _ => (dispute.range, dispute.range),
    });
    diff.disputes.append(&mut disputes);
    let options = diff.disputes.iter_mut().flat_map(|dispute| &mut dispute.options);
    for part in options.chain([&mut diff.settled]).filter(|_| !carried.is_empty()) {
        let mut ids = BTreeSet::new();
        part.spans.retain(|span| ids.insert(span.id.clone()));
    }
}

/// Which arcs are this one's rivals.
fn subject_of(schema: &Schema, side: &Side, arc: &Arc, carried: &BTreeSet<String>) -> Subject {
    let (from, to) = (arc.from.clone(), arc.to.clone());
    let has_one_arc = side
        .spans
        .get(from.as_str())
        .is_some_and(|span| schema.constraints.one_arc_from.contains(&span.label));
    match place(side, &to) {
        _ if schema.constraints.tree => Subject::ArcsInto(to),
        _ if has_one_arc => Subject::ArcsFrom(from),
        Some(over) if carried.contains(&to) => Subject::ArcsOver(from, over),
        _ if from < to => Subject::ArcsBetween(from, to),
        _ => Subject::ArcsBetween(to, from),
    }
}

/// Whether `next` is the same subject. One over some words grows to hold those that overlap them.
fn takes_in(subject: &mut Subject, next: &Subject) -> bool {
    match (subject, next) {
        (Subject::ArcsOver(from, over), Subject::ArcsOver(other, more))
            if from == other && over.overlaps(*more) =>
        {
            *over = over.union(*more);
            true
        }
        (subject, _) => subject == next,
    }
}

fn place(side: &Side, id: &str) -> Option<Range> {
    side.spans.get(id).map(|span| span.range())
}

fn range_of(subject: &Subject, side: &Side) -> Range {
    let ends = match subject {
        Subject::ArcsOver(_, over) => return *over,
        Subject::ArcsInto(id) | Subject::ArcsFrom(id) => vec![id],
        Subject::ArcsBetween(a, b) => vec![a, b],
        Subject::Spans | Subject::Mentions(_) => Vec::new(),
    };
    ends.into_iter().filter_map(|id| place(side, id)).reduce(Range::union).unwrap_or_default()
}

pub(super) fn is_about(
    diff: &Diff,
    schema: &Schema,
    subject: &Subject,
    arc: &Arc,
    work: &Annotation,
) -> bool {
    let fits = match subject {
        Subject::ArcsInto(id) => arc.to == *id,
        Subject::ArcsFrom(id) => arc.from == *id,
        Subject::ArcsOver(id, over) => {
            let is_there = |span: &crate::Span| span.range().overlaps(*over) || span.range() == *over;
            arc.from == *id
                && work.span(&arc.to).is_some_and(|to| schema.constraints.is_attached(to) && is_there(to))
        }
        Subject::ArcsBetween(a, b) => [(a, b), (b, a)].contains(&(&arc.from, &arc.to)),
        Subject::Spans | Subject::Mentions(_) => false,
    };
    // Where a span has room for one arc, none is settled beside the disputed ones.
    let is_sole = matches!(subject, Subject::ArcsInto(_) | Subject::ArcsFrom(_));
    let is_carried = || {
        let mut of_spans = diff.disputes.iter().take_while(|dispute| dispute.subject == Subject::Spans);
        of_spans.any(|dispute| dispute.options.iter().any(|option| option.arcs.contains(arc)))
    };
    fits && (is_sole || diff.settled.arcs.binary_search(arc).is_err() && !is_carried())
}
