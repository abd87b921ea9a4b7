//! Splits versions of a unit into what they share and typed disputes, and merges choices back into one.

use std::collections::{BTreeMap, BTreeSet};

use crate::canonical::{Mention, Place, SpanKey, anchored, mentions, shared_spans};
use crate::{Annotation, Arc, Chain, Link, Range, Schema, Span, Style};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diff {
    /// What every version has. In a MIN layer a mention keeps the parts that anyone marked.
    pub settled: Annotation,
    /// Span disputes in reading order, then arcs, then chains.
    pub disputes: Vec<Dispute>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispute {
    pub kind: DisputeKind,
    /// The text that is in question.
    pub range: Range,
    /// What each version says, in the order of the versions; empty where it says nothing.
    pub options: Vec<Annotation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DisputeKind {
    Missing,
    Boundary,
    Label,
    Link,
    Feature,
    Arc,
    Chain,
}

pub fn diff(schema: &Schema, versions: &[Annotation]) -> Diff {
    let shared = shared_spans(versions);
    let versions: Vec<Annotation> = versions.iter().map(|version| anchored(version, &shared)).collect();
    let mut marked: Vec<Vec<Mention>> = versions.iter().map(|version| mentions(schema, version)).collect();
    share_cluster_names(schema, &mut marked);
    let (spans, leftovers) = settle_spans(marked);
    let mut disputes = span_disputes(leftovers, versions.len());
    let (arcs, arcs_left) = settle(&versions, |version| &version.arcs);
    let (chains, chains_left) = settle(&versions, |version| &version.chains);

    let all_spans = versions.iter().flat_map(|version| &version.spans);
    let places: BTreeMap<&str, Range> =
        all_spans.filter_map(|s| Some((s.id.as_deref()?, s.range()))).collect();
    let dispute = |kind, options: Vec<Annotation>| {
        let ends = options.iter().flat_map(|option| &option.arcs).flat_map(|arc| [&arc.from, &arc.to]);
        let members = options.iter().flat_map(|option| &option.chains).flat_map(|chain| &chain.spans);
        let range =
            ends.chain(members).filter_map(|id| places.get(id.as_str()).copied()).reduce(Range::union);
        Dispute { kind, range: range.unwrap_or_default(), options }
    };
    disputes.extend(group_arcs(arcs_left, versions.len()).map(|options| dispute(DisputeKind::Arc, options)));
    disputes.extend(
        group_chains(chains_left, versions.len()).map(|options| dispute(DisputeKind::Chain, options)),
    );
    Diff { settled: Annotation { spans, arcs, chains }, disputes }
}

impl Diff {
    /// The settled part plus one version's option for each dispute; `None` takes neither.
    pub fn merge(&self, schema: &Schema, choices: &[Option<usize>]) -> Annotation {
        let mut merged = self.settled.clone();
        for (dispute, choice) in self.disputes.iter().zip(choices) {
            if let Some(option) = choice.and_then(|version| dispute.options.get(version)) {
                merged.append(option.clone());
            }
        }
        merged.sort();
        // An arc or a chain cannot outlive a span that was decided away.
        let ids: BTreeSet<&String> =
            merged.spans.iter().flat_map(|span| &span.id).chain(&schema.referents).collect();
        merged.arcs.retain(|arc| ids.contains(&arc.from) && ids.contains(&arc.to));
        merged.chains.iter_mut().for_each(|chain| chain.spans.retain(|id| ids.contains(id)));
        merged.chains.retain(|chain| !chain.spans.is_empty());
        merged
    }
}

impl DisputeKind {
    pub fn name(self) -> &'static str {
        match self {
            DisputeKind::Missing => "missing",
            DisputeKind::Boundary => "boundary",
            DisputeKind::Label => "label",
            DisputeKind::Link => "link",
            DisputeKind::Feature => "feature",
            DisputeKind::Arc => "arc",
            DisputeKind::Chain => "chain",
        }
    }
}

/// Gives a NIL cluster one name in all versions, so that it stays whole when they are mixed.
fn share_cluster_names(schema: &Schema, versions: &mut [Vec<Mention>]) {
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

fn settle_spans(versions: Vec<Vec<Mention>>) -> (Vec<Span>, Vec<Leftover>) {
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

fn span_disputes(leftovers: Vec<Leftover>, versions: usize) -> Vec<Dispute> {
    let mut by_place: BTreeMap<Place, Vec<Leftover>> = BTreeMap::new();
    leftovers.into_iter().for_each(|left| by_place.entry(left.1.key.place.clone()).or_default().push(left));
    // Where every version marks the same place, the boundary is not in question, whatever overlaps it.
    let (mut groups, unmatched): (Vec<_>, Vec<_>) =
        by_place.into_values().partition(|at| voices(at) == versions);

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
    let mut disputes: Vec<Dispute> = groups.into_iter().map(|group| span_dispute(group, versions)).collect();
    disputes.sort_by_key(|dispute| dispute.range.reading_order());
    disputes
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
    Dispute { kind, range, options }
}

/// The items that every version has, and the rest with their version. Each version's items are sorted.
fn settle<T: Ord + Clone>(
    versions: &[Annotation],
    items: fn(&Annotation) -> &Vec<T>,
) -> (Vec<T>, Vec<(usize, T)>) {
    let (mut settled, mut left) = (Vec::new(), Vec::new());
    for (version, annotation) in versions.iter().enumerate() {
        for item in items(annotation) {
            if !versions.iter().all(|other| items(other).binary_search(item).is_ok()) {
                left.push((version, item.clone()));
            } else if version == 0 {
                settled.push(item.clone());
            }
        }
    }
    (settled, left)
}

/// Arcs into one span are rivals: another head, or another relation.
fn group_arcs(left: Vec<(usize, Arc)>, versions: usize) -> impl Iterator<Item = Vec<Annotation>> {
    let mut by_target: BTreeMap<String, Vec<Annotation>> = BTreeMap::new();
    for (version, arc) in left {
        let options =
            by_target.entry(arc.to.clone()).or_insert_with(|| vec![Annotation::default(); versions]);
        options[version].arcs.push(arc);
    }
    by_target.into_values()
}

/// Chains that share a span are rivals.
fn group_chains(left: Vec<(usize, Chain)>, versions: usize) -> impl Iterator<Item = Vec<Annotation>> {
    let mut groups: Vec<(BTreeSet<String>, Vec<Annotation>)> = Vec::new();
    for (version, chain) in left {
        let mut members: BTreeSet<String> = chain.spans.iter().cloned().collect();
        let mut options = vec![Annotation::default(); versions];
        for (others, theirs) in
            groups.extract_if(.., |(others, _)| chain.spans.iter().any(|id| others.contains(id)))
        {
            members.extend(others);
            options.iter_mut().zip(theirs).for_each(|(option, more)| option.append(more));
        }
        options[version].chains.push(chain);
        groups.push((members, options));
    }
    groups.into_iter().map(|(_, options)| options)
}
