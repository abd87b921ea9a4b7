//! Shares an annotation out among units, with its arcs and chains.

use std::collections::{BTreeMap, HashMap};

use goldlens_model::{Annotation, Chain, Range, Schema, Span};

use crate::unit::REACH;

/// Which spans a layer lets lie before their unit, and which are there only as the end of an arc.
pub(crate) struct Reach {
    into_context: bool,
    attached: Vec<String>,
}

/// An arc, by the positions of its spans.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    /// The arc goes with this one's unit.
    pub later: usize,
    /// The same, where the other end is a referent.
    pub earlier: usize,
    /// Whether `earlier` may lie in the context.
    pub reaches_back: bool,
}

#[derive(Default)]
pub(crate) struct Share {
    pub annotation: Annotation,
    /// Where an arc or a chain of it was cut, and how.
    pub cut: Option<(Range, Cut)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Arc,
    Chain,
    OutOfReach,
}

#[derive(Default)]
pub(crate) struct Shares {
    /// One for each unit.
    pub units: Vec<Share>,
    /// Spans that lie in none.
    pub strays: Vec<Range>,
    /// Arcs and chains that were cut.
    pub cuts: u64,
    /// Whether an arc or a chain names no span at all.
    pub has_loose_ends: bool,
}

impl Reach {
    pub fn of(schema: &Schema) -> Reach {
        Reach { into_context: schema.context_spans, attached: schema.constraints.attached.clone() }
    }

    /// For work whose labels are ids.
    pub fn of_stored(schema: &Schema) -> Reach {
        let is_attached = |id: &u32| {
            schema.label(*id).is_some_and(|label| schema.constraints.attached.contains(&label.name))
        };
        let attached = schema.labels.iter().map(|label| label.id).filter(is_attached);
        Reach { into_context: schema.context_spans, attached: attached.map(|id| id.to_string()).collect() }
    }

    pub(super) fn is_attached(&self, span: &Span) -> bool {
        self.attached.contains(&span.label)
    }

    /// One for each arc, unless neither of its ends is a span.
    pub(super) fn ties(&self, annotation: &Annotation) -> Vec<Option<Tie>> {
        if annotation.arcs.is_empty() {
            return Vec::new();
        }
        let (spans, positions) = (&annotation.spans, positions(annotation));
        let tie = |from: Option<usize>, to: Option<usize>| {
            let (from, to) = (from.or(to)?, to.or(from)?);
            let (earlier, later) = if spans[to].start <= spans[from].start { (to, from) } else { (from, to) };
            let reaches_back = self.into_context
                && earlier != later
                && spans[earlier].end <= spans[later].start
                && (self.attached.is_empty() || self.is_attached(&spans[earlier]));
            Some(Tie { later, earlier, reaches_back })
        };
        let position = |id: &String| positions.get(id.as_str()).copied();
        annotation.arcs.iter().map(|arc| tie(position(&arc.from), position(&arc.to))).collect()
    }

    /// `units` are in order. One for which `is_open` does not hold gets nothing. A span in the context of a unit
    /// is copied into it, and a chain that runs over several is split.
    pub fn share_out(
        &self,
        units: &[Range],
        is_open: impl Fn(usize) -> bool,
        annotation: Annotation,
    ) -> Shares {
        let (ties, chained) = (self.ties(&annotation), members(&annotation));
        let Annotation { spans, arcs, chains } = annotation;
        let mut homes: Vec<_> = spans.iter().map(|span| home_of(units, &is_open, span.range())).collect();
        // Where two units touch, an empty span goes with what it is tied to.
        let pairs = ties.iter().flatten().filter(|tie| !tie.reaches_back).map(|tie| (tie.later, tie.earlier));
        let links = chained.iter().flat_map(|chain| chain.windows(2).map(|pair| (pair[0], pair[1])));
        for (span, other) in pairs.chain(links).flat_map(|(a, b)| [(a, b), (b, a)]) {
            let range = spans[span].range();
            if range.is_empty() && homes[other].is_some_and(|home| units[home].contains(range)) {
                homes[span] = homes[other];
            }
        }

        let mut shares =
            Shares { units: units.iter().map(|_| Share::default()).collect(), ..Shares::default() };
        let mut uses = vec![Uses::default(); spans.len()];
        let mut copies = Vec::new();
        for (arc, tie) in arcs.into_iter().zip(ties) {
            let Some(Tie { later, earlier, reaches_back }) = tie else {
                shares.has_loose_ends = true;
                continue;
            };
            (uses[later].has_arcs, uses[earlier].has_arcs) = (true, true);
            let far = spans[earlier].range();
            match homes[later] {
                Some(home) if homes[earlier] == Some(home) => {
                    (uses[later].at_home, uses[earlier].at_home) = (true, true);
                    shares.units[home].annotation.arcs.push(arc);
                }
                Some(home) if reaches_back && far.end <= units[home].start => {
                    uses[earlier].as_context = true;
                    if far.start < units[home].start - REACH {
                        shares.cut([Some(home)], spans[later].range(), Cut::OutOfReach);
                        continue;
                    }
                    uses[later].at_home = true;
                    copies.push((home, earlier));
                    shares.units[home].annotation.arcs.push(arc);
                }
                home => shares.cut([home, homes[earlier]], far.union(spans[later].range()), Cut::Arc),
            }
        }
        for (chain, members) in chains.into_iter().zip(chained) {
            let mut parts: BTreeMap<Option<usize>, Vec<String>> = BTreeMap::new();
            members.iter().for_each(|&at| parts.entry(homes[at]).or_default().extend(spans[at].id.clone()));
            if let (1, Some(Some(home))) = (parts.len(), parts.keys().next()) {
                shares.units[*home].annotation.chains.push(chain);
            } else if let Some(extent) = members.iter().map(|&at| spans[at].range()).reduce(Range::union) {
                shares.cut(parts.keys().copied(), extent, Cut::Chain);
                for (home, spans) in parts.into_iter().filter(|(_, part)| part.len() > 1) {
                    let Some(home) = home else { continue };
                    shares.units[home].annotation.chains.push(Chain { spans });
                }
            } else {
                shares.has_loose_ends = true;
            }
        }
        copies.sort_unstable();
        copies.dedup();
        copies.into_iter().for_each(|(home, at)| shares.units[home].annotation.spans.push(spans[at].clone()));
        for ((span, home), uses) in spans.into_iter().zip(homes).zip(uses) {
            match home {
                Some(_) if uses.has_arcs && !uses.at_home && self.is_attached(&span) => {}
                Some(home) => shares.units[home].annotation.spans.push(span),
                None if uses.as_context => {}
                None => shares.strays.push(span.range()),
            }
        }
        shares
    }
}

/// What the arcs make of a span.
#[derive(Clone, Copy, Default)]
struct Uses {
    has_arcs: bool,
    at_home: bool,
    as_context: bool,
}

impl Shares {
    fn cut(&mut self, homes: impl IntoIterator<Item = Option<usize>>, extent: Range, cut: Cut) {
        self.cuts += 1;
        for home in homes.into_iter().flatten() {
            self.units[home].cut.get_or_insert((extent, cut));
        }
    }
}

/// An empty span where two units touch goes with the second, whose first word it stands before.
fn home_of(units: &[Range], is_open: impl Fn(usize) -> bool, range: Range) -> Option<usize> {
    let after = units.partition_point(|unit| unit.start <= range.start);
    (after.saturating_sub(2)..after).rev().find(|&unit| units[unit].contains(range) && is_open(unit))
}

pub(crate) fn positions(annotation: &Annotation) -> HashMap<&str, usize> {
    annotation.spans.iter().enumerate().filter_map(|(at, span)| Some((span.id.as_deref()?, at))).collect()
}

/// The positions of each chain's spans.
pub(super) fn members(annotation: &Annotation) -> Vec<Vec<usize>> {
    if annotation.chains.is_empty() {
        return Vec::new();
    }
    let positions = positions(annotation);
    let known =
        |chain: &Chain| chain.spans.iter().filter_map(|id| positions.get(id.as_str()).copied()).collect();
    annotation.chains.iter().map(known).collect()
}
