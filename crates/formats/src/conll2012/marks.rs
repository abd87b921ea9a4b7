//! Turns the spans of a layer into the cells of its column.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use goldlens_model::vocabulary::{MENTION, PREDICATE, SENSE};
use goldlens_model::{Annotation, Span};

use super::brackets::{MORE_OF_VERB, VERB};
use crate::losses::Losses;
use crate::token_grid::{Extent, TokenGrid};

pub(super) type Marks<'a> = Vec<(Extent, Cow<'a, str>)>;

pub(super) struct Predicate<'a> {
    pub extent: Extent,
    pub sense: Option<Cow<'a, str>>,
    /// Itself and its arguments, in reading order.
    pub marks: Marks<'a>,
}

fn reading_order((first, last): Extent) -> (usize, Reverse<usize>) {
    (first, Reverse(last))
}

fn one_cell<'a>(value: &'a str, losses: &mut Losses) -> Cow<'a, str> {
    let is_unfit = |letter: char| letter.is_whitespace() || "()*".contains(letter);
    let fits = !value.is_empty() && !value.contains(is_unfit);
    losses.add("writes _ for white space, a bracket or a star in a label", (!fits).into());
    match value {
        _ if fits => value.into(),
        "" => "_".into(),
        _ => value.replace(is_unfit, "_").into(),
    }
}

fn count_details(span: &Span, held_features: usize, losses: &mut Losses) {
    losses.add("cannot hold the link of a mention", span.link.is_some().into());
    losses.add("cannot hold the features of a span", (span.features.len() > held_features).into());
}

/// Of extents in reading order, whether this one nests with those before it. `open` holds their last tokens.
fn nests(open: &mut Vec<usize>, (first, last): Extent) -> bool {
    while open.pop_if(|end| *end < first).is_some() {}
    let fits = open.last().is_none_or(|end| last <= *end);
    open.extend(fits.then_some(last));
    fits
}

/// A cell for each token; empty where no mention starts or ends.
pub(super) fn coreference(grid: &TokenGrid, annotation: &Annotation, losses: &mut Losses) -> Vec<String> {
    let chains = annotation.chains.iter().enumerate();
    let chain_of: HashMap<_, _> =
        chains.flat_map(|(at, chain)| chain.spans.iter().map(move |id| (id, at))).collect();
    let mut mentions = Vec::new();
    for (at, span) in annotation.spans.iter().enumerate() {
        count_details(span, 0, losses);
        losses.add("cannot hold the type of a mention in coreference", (span.label != MENTION).into());
        let chain = span.id.as_ref().and_then(|id| chain_of.get(id)).copied();
        mentions.extend(
            grid.extent(span, losses).map(|extent| (extent, chain.unwrap_or(annotation.chains.len() + at))),
        );
    }
    losses.add("cannot hold arcs", annotation.arcs.len());
    mentions.sort_by_key(|&(extent, chain)| (reading_order(extent), chain));
    let all = mentions.len();
    mentions.dedup_by_key(|(extent, _)| *extent);
    let mut entities = HashMap::new();
    let mut marks = Vec::new();
    for (extent, chain) in mentions {
        let next = entities.len();
        let (number, open) = entities.entry(chain).or_insert((next, Vec::new()));
        marks.extend(nests(open, extent).then_some((extent, *number)));
    }
    losses.add(
        "leaves out a mention in the place of another, or across one of its own chain",
        all - marks.len(),
    );
    let mut cells = vec![String::new(); grid.tokens.len()];
    let mut add = |at: usize, mark: String| {
        let bar = if cells[at].is_empty() { "" } else { "|" };
        cells[at].extend([bar, &mark]);
    };
    for &((first, last), number) in &marks {
        add(first, if first == last { format!("({number})") } else { format!("({number}") });
    }
    for ((_, last), number) in marks.into_iter().rev().filter(|((first, last), _)| first != last) {
        add(last, format!("{number})"));
    }
    cells
}

pub(super) fn names<'a>(grid: &TokenGrid, annotation: &'a Annotation, losses: &mut Losses) -> Marks<'a> {
    let mut marks = Marks::new();
    for span in &annotation.spans {
        count_details(span, 0, losses);
        marks.extend(grid.extent(span, losses).map(|extent| (extent, one_cell(&span.label, losses))));
    }
    losses.add("cannot hold arcs", annotation.arcs.len());
    losses.add("cannot hold chains of named entities", annotation.chains.len());
    marks.sort_by_key(|(extent, _)| reading_order(*extent));
    let all = marks.len();
    marks.dedup_by(|later, kept| later.0.0 <= kept.0.1);
    let loss = "leaves out a mention inside or across another, which the MIN and MAX lenses avoid";
    losses.add(loss, all - marks.len());
    marks
}

/// In reading order.
pub(super) fn predicates<'a>(
    grid: &TokenGrid,
    annotation: &'a Annotation,
    losses: &mut Losses,
) -> Vec<Predicate<'a>> {
    let (mut predicates, mut by_id) = (Vec::new(), HashMap::new());
    for span in &annotation.spans {
        let Some(extent) = grid.extent(span, losses) else { continue };
        let is_predicate = span.label == PREDICATE;
        let sense = span.feature(SENSE).filter(|_| is_predicate).map(|sense| one_cell(sense, losses));
        count_details(span, sense.iter().len(), losses);
        by_id.extend(span.id.as_ref().map(|id| (id, (extent, is_predicate.then_some(predicates.len())))));
        predicates.extend(is_predicate.then(|| Predicate {
            extent,
            sense,
            marks: vec![(extent, VERB.into())],
        }));
    }
    let crosses = |a: Extent, b: Extent| a.0 < b.0 && b.0 <= a.1 && a.1 < b.1;
    for arc in &annotation.arcs {
        if let (Some(&(own, Some(at))), Some(&(extent, _))) = (by_id.get(&arc.from), by_id.get(&arc.to))
            && !crosses(extent, own)
        {
            let label = if arc.label == VERB { MORE_OF_VERB } else { &arc.label };
            predicates[at].marks.push((extent, one_cell(label, losses)));
        }
    }
    let mut written = 0;
    for Predicate { marks, .. } in &mut predicates {
        marks.sort_by_key(|(extent, _)| reading_order(*extent));
        let mut open = Vec::new();
        marks.retain(|(extent, _)| nests(&mut open, *extent));
        written += marks.len() - 1;
    }
    losses.add("leaves out a role that crosses another, or lacks an end", annotation.arcs.len() - written);
    predicates.sort_by_key(|predicate| predicate.extent);
    predicates
}

/// The cells of one sentence's column. `marks` lie within it, and nest.
pub(super) fn bracketed(
    (first, last): Extent,
    marks: &[(Extent, Cow<str>)],
    is_of_names: bool,
) -> Vec<String> {
    let mut cells = vec![(String::new(), 0); last + 1 - first];
    for ((start, end), label) in marks {
        cells[start - first].0.extend(["(", label]);
        cells[end - first].1 += 1;
    }
    let finish = |(cell, closings): (String, usize)| {
        // OntoNotes writes a name of one word as (GPE), and an argument as (ARG0*).
        let star = if is_of_names && !cell.is_empty() && closings > 0 { "" } else { "*" };
        cell + star + &")".repeat(closings)
    };
    cells.into_iter().map(finish).collect()
}
