//! Disputes over spans.

use std::collections::{BTreeMap, BTreeSet};

use super::{Dispute, DisputeKind, Subject};
use crate::canonical::{Mention, Place, SpanKey};
use crate::{Annotation, Link, Offset, Range, Schema, Span, Style};

/// Gives a NIL cluster one name in all versions, so that it stays whole when they are mixed.
pub(super) fn share_cluster_names(schema: &Schema, versions: &mut [Vec<Mention>]) {
    let mut names: BTreeMap<String, Link> = BTreeMap::new();
    let mut taken: BTreeSet<Link> = BTreeSet::new();
    let mut lone: Vec<(Link, &mut Span)> = Vec::new();
    for mention in versions.iter_mut().flatten() {
        let Some(link) = mention.span.link.clone().filter(|link| link.nil_cluster().is_some()) else {
            continue;
        };
        let Some(cluster) = mention.key.entities.first().filter(|entity| entity.starts_with("NIL:")) else {
            lone.push((link, &mut mention.span));
            continue;
        };
        let name = names.entry(cluster.clone()).or_insert_with(|| {
            let numbered = (2..).map_while(|number| Link::parse(&format!("{link}-{number}")).ok());
            let mut candidates = std::iter::once(link.clone()).chain(numbered);
            candidates.find(|name| taken.insert(name.clone())).unwrap_or_else(|| link.clone())
        });
        mention.span.set_link(Some(name.clone()));
    }
    // A cluster of one gives up its name where a merge could join it to another of that name.
    let mut holders: BTreeMap<Link, Span> = BTreeMap::new();
    for (link, span) in lone {
        let holder = holders.entry(link.clone()).or_insert_with(|| span.clone());
        let is_rival =
            holder.id == span.id || schema.style == Style::Min && holder.range().overlaps(span.range());
        if taken.contains(&link) || !is_rival {
            span.set_link(Some(Link::nil()));
        }
    }
}

/// A mention, and the index of the version that has it.
type Leftover = (usize, Mention);

pub(super) fn settle_spans(versions: Vec<Vec<Mention>>) -> (Vec<Span>, Vec<Leftover>) {
    let count = versions.len();
    let mut by_key: BTreeMap<SpanKey, Vec<Leftover>> = BTreeMap::new();
    for (version, mentions) in versions.into_iter().enumerate() {
        mentions.into_iter().for_each(|m| by_key.entry(m.key.clone()).or_default().push((version, m)));
    }
    let (mut settled, mut leftovers) = (Vec::new(), Vec::new());
    for holders in by_key.into_values() {
        if holders.len() != count {
            leftovers.extend(holders);
            continue;
        }
        settled.push(holders[0].1.span.clone());
        let mut parts: Vec<Span> = Vec::new();
        for (_, mention) in holders {
            let fits = |part: &Span| parts.iter().all(|kept| !kept.range().overlaps(part.range()));
            let added: Vec<Span> = mention.inner.into_iter().filter(fits).collect();
            parts.extend(added);
        }
        settled.extend(parts);
    }
    (settled, leftovers)
}

pub(super) fn span_disputes(schema: &Schema, leftovers: Vec<Leftover>, versions: usize) -> Vec<Dispute> {
    let mut by_place: BTreeMap<Place, Vec<Leftover>> = BTreeMap::new();
    leftovers.into_iter().for_each(|left| by_place.entry(left.1.key.place.clone()).or_default().push(left));
    // Where every version marks the same place, the boundary is not in question, whatever overlaps it.
    let (mut groups, unmatched): (Vec<_>, Vec<_>) =
        by_place.into_values().partition(|at| voices(at) == versions);

    let nests_freely = schema.has_references() && schema.style == Style::Nested && !schema.constraints.flat;
    groups.extend(if nests_freely { rivals_by_edge(unmatched) } else { rivals_by_overlap(unmatched) });
    let mut disputes: Vec<Dispute> = groups.into_iter().map(|group| span_dispute(group, versions)).collect();
    disputes.sort_by_key(|dispute| dispute.range.reading_order());
    disputes
}

/// Overlapping leftovers are one dispute.
fn rivals_by_overlap(unmatched: Vec<Vec<Leftover>>) -> Vec<Vec<Leftover>> {
    let mut groups = Vec::new();
    let mut runs: Vec<(Range, Vec<Vec<Leftover>>)> = Vec::new();
    for place in unmatched {
        let range = place[0].1.span.range();
        match runs.last_mut() {
            Some((extent, places)) if extent.overlaps(range) || *extent == range => {
                *extent = extent.union(range);
                places.push(place);
            }
            _ => runs.push((range, vec![place])),
        }
    }
    for (_, places) in runs {
        let run = places.concat();
        // Nested mentions from one person alone are separate omissions by the others.
        if voices(&run) == 1 { groups.extend(places) } else { groups.push(run) }
    }
    groups
}

/// Where phrases lie deep in each other, one is the rival only of the nearest that shares its start or its end.
fn rivals_by_edge(unmatched: Vec<Vec<Leftover>>) -> Vec<Vec<Leftover>> {
    let mut groups: Vec<Vec<Leftover>> = Vec::new();
    let mut by_edge: BTreeMap<(Offset, bool), Vec<usize>> = BTreeMap::new();
    for place in unmatched {
        let range = place[0].1.span.range();
        let edges = [(range.start, false), (range.end, true)];
        let range_of = |group: usize| groups[group][0].1.span.range();
        let is_free = |group: &usize| groups[*group].iter().all(|a| place.iter().all(|b| a.0 != b.0));
        let near = edges.iter().flat_map(|edge| by_edge.get(edge)).flatten().copied();
        let rivals =
            near.filter(is_free).filter(|&group| range_of(group).overlaps(range) || range_of(group) == range);
        match rivals.min_by_key(|&group| range_of(group).len().abs_diff(range.len())) {
            Some(group) => groups[group].extend(place),
            None => {
                edges.into_iter().for_each(|edge| by_edge.entry(edge).or_default().push(groups.len()));
                groups.push(place);
            }
        }
    }
    groups
}

fn voices(group: &[Leftover]) -> usize {
    group.iter().map(|(version, _)| version).collect::<BTreeSet<_>>().len()
}

fn span_dispute(group: Vec<Leftover>, versions: usize) -> Dispute {
    let first = &group[0].1;
    let differ =
        |same: fn(&SpanKey, &SpanKey) -> bool| group.iter().any(|(_, other)| !same(&first.key, &other.key));
    let kind = if differ(|a, b| a.place == b.place) {
        DisputeKind::Boundary
    } else if voices(&group) < versions {
        DisputeKind::Missing
    } else if differ(|a, b| a.label == b.label) {
        DisputeKind::Label
    } else if differ(|a, b| a.entities == b.entities) {
        DisputeKind::Link
    } else {
        DisputeKind::Feature
    };
    let range =
        group.iter().fold(first.span.range(), |range, (_, mention)| range.union(mention.span.range()));
    let mut options = vec![Annotation::default(); versions];
    for (version, mention) in group {
        options[version].spans.push(mention.span);
        options[version].spans.extend(mention.inner);
    }
    Dispute { kind, range, subject: Subject::Spans, options }
}
