//! Splits versions of a unit into what they share and typed disputes, and merges choices back into one.

mod arcs;
mod chains;
mod spans;

use std::collections::{BTreeMap, BTreeSet};

use crate::canonical::{Mention, SpanKey, anchored, mentions, shared_spans};
use crate::{Annotation, Range, Schema, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diff {
    /// What every version has. In a MIN layer a mention keeps the parts that anyone marked.
    pub settled: Annotation,
    /// Span disputes in reading order, then arcs, then chains.
    pub disputes: Vec<Dispute>,
    shared: BTreeSet<SpanKey>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispute {
    pub kind: DisputeKind,
    /// The text that is in question.
    pub range: Range,
    pub subject: Subject,
    /// What each version says, in the order of the versions; empty where it says nothing. A span comes with the
    /// arcs and the chain link that need it, and an arc with its attached spans. A chain here is a link: its
    /// first span belongs with the others.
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

/// What a dispute is about, by span ids. Whatever an annotation says about that is its answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The spans in its range.
    Spans,
    /// A word's head.
    ArcsInto(String),
    /// What a span points to.
    ArcsFrom(String),
    /// What a span has to do with attached spans over some words.
    ArcsOver(String, Range),
    /// In either direction.
    ArcsBetween(String, String),
    /// The chain of these mentions, which every version has together.
    Mentions(Vec<String>),
}

pub fn diff(schema: &Schema, versions: &[Annotation]) -> Diff {
    let shared = shared_spans(versions);
    let versions: Vec<Annotation> =
        versions.iter().map(|version| anchored(schema, version, &shared)).collect();
    let mut marked: Vec<Vec<Mention>> = versions.iter().map(|version| mentions(schema, version)).collect();
    spans::share_cluster_names(schema, &mut marked);
    let carried = arcs::take_attached(schema, &versions, &mut marked);
    let (spans, leftovers) = spans::settle_spans(marked);
    let disputes = spans::span_disputes(schema, leftovers, versions.len());
    let mut diff = Diff { settled: Annotation::of_spans(spans), disputes, shared };
    if schema.has_references() {
        let sides: Vec<Side> =
            (0..).zip(&versions).map(|(at, version)| Side::new(&diff, at, version)).collect();
        arcs::compare(schema, &sides, &carried, &mut diff);
        chains::compare(&sides, &mut diff);
        diff.settled.sort();
    }
    diff
}

/// A version, with its spans by id.
struct Side<'a> {
    annotation: &'a Annotation,
    spans: BTreeMap<&'a str, &'a Span>,
    /// The dispute that each of its unsettled spans is in.
    disputed: BTreeMap<String, usize>,
}

impl<'a> Side<'a> {
    fn new(diff: &Diff, version: usize, annotation: &'a Annotation) -> Side<'a> {
        let spans = annotation.spans.iter().filter_map(|span| Some((span.id.as_deref()?, span))).collect();
        let mut disputed = BTreeMap::new();
        for (index, dispute) in diff.disputes.iter().enumerate() {
            disputed.extend(
                dispute.options[version].spans.iter().filter_map(|span| Some((span.id.clone()?, index))),
            );
        }
        Side { annotation, spans, disputed }
    }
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
        merged.knit(schema);
        merged
    }

    /// The same work with its spans named as they are in the disputes.
    pub fn anchor(&self, schema: &Schema, annotation: &Annotation) -> Annotation {
        anchored(schema, annotation, &self.shared)
    }

    /// What anchored work says about a dispute over arcs or a chain, in the form of an option.
    pub fn answer_in(&self, schema: &Schema, index: usize, work: &Annotation) -> Annotation {
        match &self.disputes[index].subject {
            Subject::Spans => Annotation::default(),
            Subject::Mentions(_) => {
                Annotation { chains: chains::link_in(self, index, work), ..Annotation::default() }
            }
            subject => {
                let claimed = work.arcs.iter().filter(|arc| arcs::is_about(self, schema, subject, arc, work));
                Annotation { arcs: claimed.cloned().collect(), ..Annotation::default() }
            }
        }
    }

    /// Takes that answer out.
    pub fn withdraw_answer(&self, schema: &Schema, index: usize, work: &mut Annotation) {
        let answer = self.answer_in(schema, index, work);
        work.arcs.retain(|arc| !answer.arcs.contains(arc));
        if !answer.chains.is_empty() {
            chains::detach(self, index, work);
        }
    }
}

impl Annotation {
    /// Makes one whole of pieces that were put together or taken apart. Nothing stands twice, chains that share a
    /// span are one, and what has lost its other end is gone.
    pub fn knit(&mut self, schema: &Schema) {
        let mut ids = BTreeSet::new();
        self.spans.retain(|span| {
            span.id.clone().is_none_or(|id| ids.insert(id)) || !schema.constraints.is_attached(span)
        });
        let is_there = |id: &String| ids.contains(id) || schema.referents.contains(id);
        self.arcs.retain(|arc| is_there(&arc.from) && is_there(&arc.to));
        self.arcs.sort();
        self.arcs.dedup();
        let ends: BTreeSet<&String> = self.arcs.iter().flat_map(|arc| [&arc.from, &arc.to]).collect();
        let is_loose = |span: &Span| span.id.as_ref().is_none_or(|id| !ends.contains(id));
        self.spans.retain(|span| !(schema.constraints.is_attached(span) && is_loose(span)));
        self.sort();
        self.chains = chains::joined(self);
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
