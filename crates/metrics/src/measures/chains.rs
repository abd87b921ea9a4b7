//! The measures of coreference: MUC (Vilain et al. 1995), B³ (Bagga and Baldwin 1998), CEAF (Luo 2005), BLANC
//! (Luo et al. 2014) and LEA (Moosavi and Strube 2016), on mentions as they were marked (Pradhan et al. 2014).

use goldlens_model::{Annotation, Span};

use super::assignment::heaviest_matching;
use super::pairing::{Pair, is_shared, pair_up, place, positions_by_id};
use super::{Facet, Measure, Pick, Scorer, Tally};

/// The likeness of two entities is matched in whole numbers of this fineness.
const FINENESS: f64 = (1u64 << 36) as f64;

#[derive(Clone, Copy)]
struct Mention<'a> {
    span: &'a Span,
    /// Its chain's position or, for a singleton, a number beyond those.
    entity: usize,
}

/// The mentions that an entity of the key and one of the response have in common.
struct Overlap {
    entities: [usize; 2],
    size: i64,
}

impl<'a> Scorer<'a, '_> {
    pub(super) fn chains(&mut self) {
        let sides = self.sides.map(mentions);
        let sizes = [0, 1].map(|side| {
            let mut sizes = vec![0; self.sides[side].chains.len() + self.sides[side].spans.len()];
            sides[side].iter().for_each(|mention| sizes[mention.entity] += 1);
            sizes
        });
        let pairs: Vec<Pair<Mention>> = pair_up(sides, |mention| place(mention.span)).collect();
        self.visit_mentions(&pairs, &sizes);

        let mut shared: Vec<[usize; 2]> =
            pairs.iter().filter_map(|&[key, response]| Some([key?.entity, response?.entity])).collect();
        shared.sort_unstable();
        let runs = shared.chunk_by(|a, b| a == b);
        let overlaps: Vec<Overlap> =
            runs.map(|run| Overlap { entities: run[0], size: run.len() as i64 }).collect();
        self.count_overlaps(&overlaps, &sizes);
    }

    fn count_overlaps(&mut self, overlaps: &[Overlap], sizes: &[Vec<i64>; 2]) {
        let over_entities =
            |of: fn(i64) -> i64| sizes.each_ref().map(|sizes| sizes.iter().copied().map(of).sum());
        let (mentions, entities) = (over_entities(|size| size), over_entities(|size| size.min(1)));
        let common: i64 = overlaps.iter().map(|overlap| overlap.size).sum();
        self.tallies.add(Measure::Mention, Tally::whole(common, mentions));
        let spanning = [0, 1].map(|side| mentions[side] - entities[side]);
        self.tallies.add(Measure::Muc, Tally::whole(common - overlaps.len() as i64, spanning));

        let sizes_of = |overlap: &Overlap| [0, 1].map(|side| sizes[side][overlap.entities[side]]);
        let credit = |of: fn(i64, i64, i64) -> f64| {
            let credit = |side: usize, overlap| {
                let sizes = sizes_of(overlap);
                of(overlap.size, sizes[side], sizes[1 - side])
            };
            [0, 1].map(|side| overlaps.iter().map(|overlap| credit(side, overlap)).sum())
        };
        let b_cubed = credit(|common, own, _| (common * common) as f64 / own as f64);
        self.tallies.add(Measure::BCubed, Tally::partial(b_cubed, mentions));
        // A singleton's one link is to itself.
        let lea = credit(|common, own, other| match own {
            1 => f64::from(other == 1),
            _ => own as f64 * pairs_among(common) as f64 / pairs_among(own) as f64,
        });
        self.tallies.add(Measure::Lea, Tally::partial(lea, mentions));

        let best = |likeness: &dyn Fn(&Overlap) -> i64| {
            let edges: Vec<_> =
                overlaps.iter().map(|overlap| (overlap.entities, likeness(overlap))).collect();
            heaviest_matching(&edges)
        };
        self.tallies.add(Measure::CeafM, Tally::whole(best(&|overlap| overlap.size), mentions));
        let dice =
            |overlap: &Overlap| 2.0 * overlap.size as f64 / sizes_of(overlap).iter().sum::<i64>() as f64;
        let alike = best(&|overlap| (dice(overlap) * FINENESS).round() as i64) as f64 / FINENESS;
        self.tallies.add(Measure::CeafE, Tally::partial([alike; 2], entities));

        // Of the pairs of shared mentions, those that neither side joins are the rest.
        let joined_by_both: i64 = overlaps.iter().map(|overlap| pairs_among(overlap.size)).sum();
        let joined_by_each = [0, 1].map(|side| {
            let mut shared = vec![0; sizes[side].len()];
            overlaps.iter().for_each(|overlap| shared[overlap.entities[side]] += overlap.size);
            shared.into_iter().map(pairs_among).sum::<i64>()
        });
        let apart = pairs_among(common) - joined_by_each[0] - joined_by_each[1] + joined_by_both;
        let links = over_entities(pairs_among);
        self.tallies.add(Measure::Links, Tally::whole(joined_by_both, links));
        let non_links = [0, 1].map(|side| pairs_among(mentions[side]) - links[side]);
        self.tallies.add(Measure::NonLinks, Tally::whole(apart, non_links));
    }

    /// A mention's partner is the one before it in its chain. Partners differ by the mentions that both sides
    /// have, so that one missed mention is one difference.
    fn visit_mentions(&mut self, pairs: &[Pair<Mention<'a>>], sizes: &[Vec<i64>; 2]) {
        let mut latest = sizes.each_ref().map(|sizes| vec![(None, None); sizes.len()]);
        for (position, pair) in pairs.iter().enumerate() {
            let mut shared_before = [None; 2];
            let picks = [0, 1].map(|side| {
                let Mention { span, entity } = pair[side]?;
                let (any, shared) = &mut latest[side][entity];
                shared_before[side] = if is_shared(pair) { shared.replace(position) } else { None };
                let partner = any.replace(span);
                let value = match partner {
                    Some(_) => "later mention",
                    None if sizes[side][entity] > 1 => "first mention",
                    None => "singleton",
                };
                Some(Pick { value, span, partner })
            });
            self.visit_tied(Facet::Chaining, picks, shared_before[0] == shared_before[1]);
        }
    }
}

/// In reading order. Words that are marked twice are one mention, of the first chain; empty mentions may stack.
fn mentions(annotation: &Annotation) -> Vec<Mention<'_>> {
    let singletons = annotation.chains.len()..;
    let mut mentions: Vec<Mention> =
        annotation.spans.iter().zip(singletons).map(|(span, entity)| Mention { span, entity }).collect();
    let positions = positions_by_id(annotation);
    for (entity, chain) in annotation.chains.iter().enumerate().rev() {
        for position in chain.spans.iter().filter_map(|id| positions.get(id.as_str())) {
            mentions[*position].entity = entity;
        }
    }
    mentions.sort_by_key(|&Mention { span, entity }| (place(span), &span.label, &span.features, entity));
    mentions.dedup_by(|next, kept| next.span.is_at(kept.span) && !next.span.range().is_empty());
    mentions
}

fn pairs_among(count: i64) -> i64 {
    count * (count - 1) / 2
}
