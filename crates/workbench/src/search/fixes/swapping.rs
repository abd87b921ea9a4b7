//! A relinking in which each mention has its own new link, in place of one that it is known to have.

use std::collections::BTreeMap;

use goldlens_model::{LayerKind, Link, Schema, Span};

use super::edit::Edit;
use super::{BulkFix, FixAction, HITS_PER_FIX, HitId, LinkSeat, MentionTally, by_unit, listed};
use crate::db::json;
use crate::{Actor, Error, LayerName, Result, Workbench};

/// For each mention, resolved links and what takes the place of each.
#[derive(Clone, Default)]
pub(crate) struct Swaps(BTreeMap<HitId, Vec<(String, Link)>>);

impl Swaps {
    pub fn add(&mut self, hits: impl IntoIterator<Item = HitId>, from: &str, to: &Link) {
        hits.into_iter().for_each(|hit| self.0.entry(hit).or_default().push((from.into(), to.clone())));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The link may be the mention's own, a further one, or a part's. Whatever else it has stays.
    pub(super) fn apply(&self, hit: &HitId, old: &Span) -> Span {
        let swaps = self.0.get(hit).map_or(&[][..], Vec::as_slice);
        let new = |id: String| swaps.iter().find(|(from, _)| *from == id).map(|(_, to)| to.clone());
        let mut span = old.clone();
        if let Some(link) = old.link.as_ref().and_then(|link| new(link.resolved())) {
            span.set_link(Some(link));
        }
        span.other_links.clear();
        for other in &old.other_links {
            // NIL is no further answer beside an entity.
            let other = match new(other.resolved()) {
                Some(link) if link.is_nil() && !other.is_nil() => continue,
                link => link.unwrap_or_else(|| other.clone()),
            };
            if span.link.iter().chain(&span.other_links).all(|known| known.resolved() != other.resolved()) {
                span.other_links.push(other);
            }
        }
        // A part's plain NIL says nothing about the whole's.
        for link in span
            .parts
            .iter_mut()
            .flatten()
            .filter_map(|part| part.link.as_mut())
            .filter(|link| !link.is_nil())
        {
            *link = new(link.resolved()).unwrap_or_else(|| link.clone());
        }
        span
    }

    /// The ids of some hits and, on a second line, the swaps of each.
    pub(super) fn stored(&self, hits: &[HitId]) -> String {
        match self.is_empty() || hits.is_empty() {
            true => listed(hits),
            false => {
                format!("{}\n{}", listed(hits), json(&Vec::from_iter(hits.iter().map(|hit| self.0.get(hit)))))
            }
        }
    }

    pub(super) fn read(stored: &str) -> Result<(Vec<HitId>, Swaps)> {
        let (hits, swaps) = stored.split_once('\n').unwrap_or((stored, "[]"));
        let hits: Vec<HitId> = hits.split(' ').map(HitId::parse).collect::<Result<_>>()?;
        let swaps: Vec<Vec<(String, Link)>> = serde_json::from_str(swaps).map_err(Error::storage)?;
        let swaps = Swaps(hits.iter().copied().zip(swaps).collect());
        Ok((hits, swaps))
    }

    /// The new links, one a line and the commonest first.
    pub(super) fn targets(&self) -> Option<String> {
        let targets = MentionTally::of(self.0.values().flatten().map(|(_, to)| to.as_str()));
        (!self.is_empty()).then(|| Vec::from_iter(targets.into_iter().map(|target| target.name)).join("\n"))
    }

    /// As many as one fix takes. A unit is never divided, since the first fix would outdate its other hits.
    fn portions(self, most: usize) -> Vec<Swaps> {
        let mut portions: Vec<Swaps> = Vec::new();
        for unit in Vec::from_iter(self.0).chunk_by(|(a, _), (b, _)| a.unit == b.unit) {
            match portions.last_mut().filter(|last| last.0.len() + unit.len() <= most) {
                Some(last) => last.0.extend(unit.iter().cloned()),
                None => portions.push(Swaps(unit.iter().cloned().collect())),
            }
        }
        portions
    }
}

/// A stored fix's first link, and how many more it has.
pub(super) fn first_target<'a>(schema: &Schema, stored: &'a str) -> (&'a str, u64) {
    match stored.split_once('\n').filter(|_| schema.kind == LayerKind::Entities) {
        Some((first, rest)) => (first, rest.lines().count() as u64),
        None => (stored, 0),
    }
}

impl Workbench {
    /// One fix, or several where there are more mentions than one takes.
    pub(crate) async fn swap_links(
        &self,
        (actor, layer): (&Actor, &LayerName),
        LinkSeat { seat, schema }: &LinkSeat,
        swaps: Swaps,
        note: &str,
    ) -> Result<Vec<BulkFix>> {
        let (mut fixes, mut refusal) = (Vec::new(), Error::conflict("There is nothing to change."));
        for swaps in swaps.portions(HITS_PER_FIX) {
            let hits = by_unit(swaps.0.keys().copied().collect());
            let edit = Edit::of(schema, FixAction::Relink, None, None)?.swapping(swaps);
            match self.make_fix(seat, &edit, hits, &format!("{note:.1000}")).await {
                Ok(id) => fixes.push(self.fix_record(actor, layer, id).await?),
                Err(nothing @ Error::Conflict(_)) => refusal = nothing,
                Err(error) => return Err(error),
            }
        }
        if fixes.is_empty() { Err(refusal) } else { Ok(fixes) }
    }
}

#[cfg(test)]
mod tests {
    use goldlens_model::{Part, Range};
    use proptest::prelude::*;

    use super::*;

    fn hit(unit: i64, span: u32) -> HitId {
        HitId { unit, decision: unit, range: Range::new(0, 4), span: Some(span) }
    }

    fn link(text: &str) -> Link {
        Link::parse(text).unwrap()
    }

    fn swapped(links: &[&str], from: &str, to: &str) -> Span {
        let mut span = Span::new(Range::new(0, 4), "1").linked(Some(link(links[0])));
        span.other_links = links[1..].iter().map(|other| link(other)).collect();
        span.parts = Some(vec![Part { link: Some(link(from)), ..Part::default() }]);
        let mut swaps = Swaps::default();
        swaps.add([hit(1, 0)], &link(from).resolved(), &link(to));
        Swaps::read(&swaps.stored(&[hit(1, 0)])).unwrap().1.apply(&hit(1, 0), &span)
    }

    #[test]
    fn only_the_named_link_of_a_mention_changes() {
        let cases: [(&[&str], &str, &str); 5] = [
            (&["https://en.wikipedia.org/wiki/A", "dbr:C"], "dbr:B", "dbr:B dbr:C"),
            (&["dbr:C", "dbr:A"], "dbr:B", "dbr:C dbr:B"),
            (&["dbr:A", "dbr:B"], "dbr:B", "dbr:B"),
            (&["dbr:B", "dbr:A"], "dbr:B", "dbr:B"),
            (&["dbr:C", "dbr:A"], "NIL", "dbr:C"),
        ];
        for (links, to, expected) in cases {
            let span = swapped(links, "dbr:A", to);
            let found = Vec::from_iter(span.link.iter().chain(&span.other_links).map(Link::as_str));
            assert_eq!(found.join(" "), expected);
            assert_eq!(span.parts.unwrap()[0].link, Some(link(to)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]
        #[test]
        fn portions_hold_every_hit_and_divide_no_unit(hits in prop::collection::btree_set((0..9i64, 0..4u32), 0..30)) {
            let mut swaps = Swaps::default();
            swaps.add(hits.iter().map(|(unit, span)| hit(*unit, *span)), "NIL", &link("NIL:1"));
            let portions = Vec::from_iter(swaps.portions(5).into_iter().map(|part| Vec::from_iter(part.0.into_keys())));
            prop_assert_eq!(portions.concat().len(), hits.len());
            prop_assert!(portions.iter().all(|portion| portion.len() <= 5));
            prop_assert!(portions.windows(2).all(|pair| pair[0].last().unwrap().unit < pair[1][0].unit));
        }
    }
}
