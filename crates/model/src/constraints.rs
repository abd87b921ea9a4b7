//! What a layer asks of its annotations as a whole. Some of it holds at every step, such as "no cycles"; the rest,
//! such as "every word has a head", holds once the work is finished.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::validation::quoted;
use crate::{Annotation, Arc, IndexedText, Problem, Range, Schema, Span};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Constraints {
    /// No spans overlap, other than different words or morphemes of one token.
    pub flat: bool,
    /// Finished work has a span on every token.
    pub every_word: bool,
    /// The arcs give each span one head, without a cycle. One arc comes from the first referent.
    pub tree: bool,
    /// An arc's label may go on after a colon, as in `nmod:poss`.
    pub subtypes: bool,
    /// Labels of spans that are there only as the end of an arc.
    pub attached: Vec<String>,
    /// Labels of spans from which exactly one arc leaves.
    pub one_arc_from: Vec<String>,
    /// An arc must fit one of the rules for its label, if there are any.
    pub arcs: Vec<ArcRule>,
}

/// An empty list allows anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ArcRule {
    /// Arc labels.
    pub labels: Vec<String>,
    /// Span labels and referents.
    pub from: Vec<String>,
    pub to: Vec<String>,
}

impl Constraints {
    /// Whether an arc with this label may run between these span labels or referents.
    pub fn allows_arc(&self, label: &str, from: &str, to: &str) -> bool {
        let admits =
            |names: &[String], name: &str| names.is_empty() || names.iter().any(|known| known == name);
        let mut rules = self.arcs.iter().filter(|rule| admits(&rule.labels, label)).peekable();
        rules.peek().is_none() || rules.any(|rule| admits(&rule.from, from) && admits(&rule.to, to))
    }

    pub fn is_attached(&self, span: &Span) -> bool {
        self.attached.contains(&span.label)
    }
}

/// What keeps valid work from being finished. `tokens` are the unit's.
pub fn unfinished(
    schema: &Schema,
    text: &IndexedText,
    tokens: &[Range],
    annotation: &Annotation,
) -> Vec<Problem> {
    let (rules, mut problems) = (&schema.constraints, Vec::new());
    if rules.every_word {
        let mut ranges: Vec<Range> = annotation.spans.iter().map(Span::range).collect();
        ranges.sort();
        let mut ranges = ranges.into_iter().peekable();
        for &token in tokens {
            while ranges.next_if(|range| range.end <= token.start).is_some() {}
            if !ranges.peek().is_some_and(|range| range.overlaps(token)) {
                problems.push(Problem {
                    span: None,
                    message: format!("{} is not annotated", place(text, token)),
                });
            }
        }
    }
    let ends = |end: fn(&Arc) -> &String| annotation.arcs.iter().map(end).collect::<BTreeSet<_>>();
    let (sources, targets) = (ends(|arc| &arc.from), ends(|arc| &arc.to));
    for (index, span) in annotation.spans.iter().enumerate() {
        let is_among = |ends: &BTreeSet<&String>| span.id.as_ref().is_some_and(|id| ends.contains(id));
        let mut asked = schema.features.iter().filter(|spec| spec.required && spec.is_for(&span.label));
        let fault =
            match asked.find(|spec| span.features.get(&spec.name).is_none_or(|value| value.is_empty())) {
                Some(spec) => format!("has no {}", spec.name),
                None if rules.tree && !is_among(&targets) => "has no head".into(),
                None if rules.one_arc_from.contains(&span.label) && !is_among(&sources) => {
                    "points to nothing".into()
                }
                None if rules.is_attached(span) && !is_among(&sources) && !is_among(&targets) => {
                    format!("is marked as {}, and no arc reaches it", span.label)
                }
                None => continue,
            };
        problems
            .push(Problem { span: Some(index), message: format!("{} {fault}", place(text, span.range())) });
    }
    problems
}

/// The first arc that breaks a constraint. Every end must be a span's id or a referent.
pub(crate) fn check_arcs(schema: &Schema, text: &IndexedText, annotation: &Annotation) -> Option<Problem> {
    let (rules, spans) = (&schema.constraints, &annotation.spans);
    let ids = spans.iter().enumerate().filter_map(|(index, span)| Some((span.id.as_ref()?, index)));
    let index_of: BTreeMap<&String, usize> = ids.collect();
    let name =
        |end: &String| index_of.get(end).map_or_else(|| quoted(end), |&at| place(text, spans[at].range()));
    let (mut heads, mut sources, mut root) = (vec![None; spans.len()], BTreeSet::new(), None);
    for arc in &annotation.arcs {
        let (from, to) = (index_of.get(&arc.from).copied(), index_of.get(&arc.to).copied());
        let from_label = from.map_or(&arc.from, |index| &spans[index].label);
        let to_label = to.map_or(&arc.to, |index| &spans[index].label);
        let label = schema.split_subtype(&arc.label).0;
        let is_root_label = schema.referents.first().is_some_and(|root| root == label);
        let has_root_label =
            || schema.usable_arc_labels().any(|known| Some(&known.name) == schema.referents.first());
        let message = if arc.from == arc.to {
            format!("{} points to itself", name(&arc.to))
        } else if from.is_none() && to.is_none() {
            format!("the arc from {} to {} touches no span", name(&arc.from), name(&arc.to))
        } else if !rules.allows_arc(label, from_label, to_label) {
            format!(
                "{label} cannot run from {from_label} {} to {to_label} {}",
                name(&arc.from),
                name(&arc.to)
            )
        } else if rules.one_arc_from.contains(from_label) && !sources.insert(&arc.from) {
            format!("{} points to more than one thing", name(&arc.from))
        } else if !rules.tree {
            continue;
        } else if to.is_none() {
            format!("{} cannot have a head", name(&arc.to))
        } else if to.is_some_and(|to| heads[to].replace(from).is_some()) {
            format!("{} has two heads", name(&arc.to))
        } else if let Some(first) = from.is_none().then(|| root.replace(&arc.to)).flatten() {
            format!("{} and {} are both the root", name(first), name(&arc.to))
        } else if is_root_label != from.is_none() && has_root_label() {
            format!(
                "{} has the relation {label}, but the root, and only the root, is {}",
                name(&arc.to),
                schema.referents[0]
            )
        } else {
            continue;
        };
        return Some(Problem { span: to.or(from), message });
    }
    let index = in_cycle(&heads.into_iter().map(Option::flatten).collect::<Vec<_>>())?;
    Some(Problem {
        span: Some(index),
        message: format!("{} depends on itself", place(text, spans[index].range())),
    })
}

fn in_cycle(heads: &[Option<usize>]) -> Option<usize> {
    let mut reached_from = vec![None; heads.len()];
    (0..heads.len()).find_map(|start| {
        let mut at = start;
        while reached_from[at].is_none() {
            reached_from[at] = Some(start);
            at = heads[at]?;
        }
        (reached_from[at] == Some(start)).then_some(at)
    })
}

pub(crate) fn place(text: &IndexedText, range: Range) -> String {
    match range.is_empty() {
        true => format!("the gap at {}", range.start),
        false => format!("{} ({range})", quoted(text.slice(range).unwrap_or_default())),
    }
}
