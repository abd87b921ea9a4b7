//! Which of a layer's gold a training reads, and which of that it holds out.

use std::collections::HashSet;

use goldlens_model::{LayerKind, Offset, Range};

use super::pieces::{Place, Reading, Stretch, stretches};
use crate::db::{Source, query};
use crate::routing::draw;
use crate::{Result, Workbench};

const LISTED_AT_ONCE: usize = 20_000;
/// One of these is held out, and the next one at the next training.
const FOLDS: u64 = 5;
/// With fewer, one document's quirks would decide the score.
const FEWEST_DOCUMENTS: usize = 20;

pub(super) struct Sample {
    /// In a random order, so that its first part is a sample too.
    pub stretches: Vec<Stretch>,
    pub held_out: HashSet<i64>,
    pub is_by_document: bool,
    pub is_capped: bool,
}

impl Reading {
    /// Code points, with their context. A span on every word takes far more memory than a few mentions.
    pub fn most_text(&self) -> usize {
        let is_sparse = matches!(self.schema.kind, LayerKind::Entities | LayerKind::ZeroAnaphora);
        if is_sparse && self.bases.is_empty() { 4_000_000 } else { 1_000_000 }
    }
}

impl Sample {
    /// `round` counts the layer's trainings.
    pub fn draw(mut stretches: Vec<Stretch>, most_text: usize, seed: i64, round: u64) -> Sample {
        stretches.sort_by_cached_key(|stretch| draw(seed, "learnt", stretch.units[0].unit));
        let (all, mut text, mut units) = (stretches.len(), 0, 0);
        stretches.retain(|stretch| {
            let is_kept = text < most_text || units < 2;
            (text, units) = (text + stretch.text_size(), units + stretch.units.len());
            is_kept
        });
        let places: Vec<&Place> = stretches.iter().flat_map(|stretch| &stretch.units).collect();
        let whole: usize = places.iter().map(|place| place.range.len()).sum();
        // A fold that is far from a fifth of the text is passed over.
        let fair_fold = |group: fn(&Place) -> i64| {
            let fold_of = |place: &&Place| u64::from(draw(seed, "held out", group(place))) % FOLDS;
            let folds: Vec<u64> = places.iter().map(fold_of).collect();
            (round..round + FOLDS).find_map(|turn| {
                let held = || places.iter().zip(&folds).filter(|(_, fold)| **fold == turn % FOLDS);
                let size: usize = held().map(|(place, _)| place.range.len()).sum();
                (whole <= size * 12 && size * 5 <= whole * 2)
                    .then(|| held().map(|(place, _)| place.unit).collect())
            })
        };
        let documents = places.iter().map(|place| place.document).collect::<HashSet<_>>().len();
        let by_document: Option<HashSet<i64>> =
            (documents >= FEWEST_DOCUMENTS).then(|| fair_fold(|place| place.document)).flatten();
        let is_by_document = by_document.is_some();
        let in_turn = || places.iter().cycle().skip(round as usize).take(1).map(|place| place.unit).collect();
        let held_out = by_document.or_else(|| fair_fold(|place| place.unit)).unwrap_or_else(in_turn);
        Sample { is_capped: stretches.len() < all, stretches, held_out, is_by_document }
    }

    pub fn learnt(&self) -> impl Iterator<Item = &Place> {
        self.stretches
            .iter()
            .flat_map(|stretch| &stretch.units)
            .filter(|place| !self.held_out.contains(&place.unit))
    }
}

impl Workbench {
    /// All the gold that may be learnt from, in reading order.
    pub(super) async fn gold_stretches(&self, reading: &Reading) -> Result<Vec<Stretch>> {
        let removed = removed_documents(&mut self.db.read().await?, reading.seat.project).await?;
        let (mut places, mut after) = (Vec::new(), (0, Offset::ZERO));
        loop {
            let page = query!(
                "SELECT u.id, u.document, u.start_at, u.end_at, u.decision,
                    u.test = 0 AND (SELECT state FROM batch WHERE id = u.batch) = 'released'
                 FROM unit u WHERE u.layer = $1 AND u.decision IS NOT NULL AND (u.document, u.start_at) > ($2, $3)
                 ORDER BY u.document, u.start_at LIMIT $4",
                reading.seat.layer, after.0, after.1, LISTED_AT_ONCE
            );
            let page: Vec<(i64, i64, Range, Option<i64>, bool)> =
                page.all(&mut self.db.read().await?).await?;
            let Some(&(_, document, range, ..)) = page.last() else { break };
            after = (document, range.start);
            let usable =
                page.into_iter().filter(|(_, document, .., is_open)| *is_open && !removed.contains(document));
            places.extend(usable.map(|(unit, document, range, decision, _)| Place {
                unit,
                document,
                range,
                decision,
            }));
        }
        Ok(stretches(&reading.schema, places))
    }
}

pub(super) async fn removed_documents(source: &mut impl Source, project: i64) -> Result<HashSet<i64>> {
    let removed = query!("SELECT id FROM document WHERE project = $1 AND standing <> 'present'", project);
    Ok(removed.all(source).await?.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use goldlens_model::Schema;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Documents with these numbers of units, each of 100 code points.
    fn corpus(sizes: &[i32]) -> Vec<Stretch> {
        let units =
            (1..).zip(sizes).flat_map(|(document, size)| (0..*size).map(move |at| (document, at * 100)));
        let place = |(unit, (document, start))| Place {
            unit,
            document,
            range: Range::new(start, start + 100),
            decision: Some(unit),
        };
        stretches(&Schema::of_kind(LayerKind::Entities), (1..).zip(units).map(place).collect())
    }

    #[test]
    fn whole_documents_are_held_out_and_each_in_its_turn() {
        let mut held = HashSet::new();
        for round in 0..FOLDS {
            let sample = Sample::draw(corpus(&[3; 200]), usize::MAX, 1, round);
            let learnt: HashSet<i64> = sample.learnt().map(|place| place.document).collect();
            assert!(sample.is_by_document && learnt.len() * 3 + sample.held_out.len() == 600);
            held.extend(sample.held_out);
        }
        assert_eq!(held.len(), 600);
    }

    #[test]
    fn a_capped_sample_is_spread_over_the_books() {
        let sample = Sample::draw(corpus(&[2000; 3]), 100_000, 1, 0);
        let text: usize = sample.stretches.iter().map(Stretch::text_size).sum();
        assert!(sample.is_capped && !sample.is_by_document && (100_000..105_000).contains(&text));
        assert_eq!(sample.learnt().map(|place| place.document).collect::<HashSet<_>>().len(), 3);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn something_is_learnt_and_something_held_out(
            sizes in prop::collection::vec(prop_oneof![1..3, 1..200], 2..30),
            most_text in 0..50_000_usize,
            round in 0..12_u64,
        ) {
            let sample = Sample::draw(corpus(&sizes), most_text, 7, round);
            prop_assert!(!sample.held_out.is_empty() && sample.learnt().count() >= sample.held_out.len());
        }
    }
}
