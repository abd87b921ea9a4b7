//! How the words of a dispute stand elsewhere in the gold.

use std::cmp::Reverse;

use goldlens_model::{IndexedText, LayerKind, Precedents, Range, Schema, Stage, Treatment};
use rustc_hash::{FxHashMap, FxHashSet};

use super::HitStanding;
use super::choices::word_at;
use super::concordance::MOST_CHARS;
use super::gold::{GoldUnit, quote};
use super::index::{Hit, Index, Labels, Phrase, Way};
use crate::access::Seat;
use crate::db::{Json, query};
use crate::routing::UnitState;
use crate::unit::{Unit, select_unit};
use crate::work::Work;
use crate::{Actor, Error, Result, Workbench};

const MOST_TREATMENTS: usize = 12;

/// A treatment that still lacks its quotation, with its example's decision and place.
type Found = (Treatment, Option<i64>, Range);

impl Workbench {
    /// For the holder of a review. `range` counts from the start of the task's text.
    pub async fn precedents(&self, actor: &Actor, task: i64, range: Range) -> Result<Precedents> {
        let mut reader = self.db.read().await?;
        let Work { seat, task, unit } = Work::find(&mut reader, actor, task).await?;
        if task.stage == Stage::Annotate {
            return Err(Error::forbidden("Precedents are shown only in reviews."));
        }
        let text = unit.text(&mut reader).await?;
        let outside = || Error::invalid(format!("{range} lies outside the text, which is {}.", text.range()));
        let schema = self.schema_of(&mut reader, &seat).await?;
        let place = if schema.kind == LayerKind::Entities { range } else { word_at(&text.indexed(), range) };
        let words = text.indexed().slice(place).ok_or_else(outside)?.to_owned();
        let phrase = Phrase::exact(if range.len() > MOST_CHARS { "" } else { &words });
        if phrase.is_empty() {
            return Ok(Precedents { words, treatments: Vec::new() });
        }
        let mut hidden = FxHashSet::from_iter([unit.id]);
        if !seat.roles.oversees() {
            let tests = query!("SELECT id FROM unit WHERE layer = $1 AND test = 1", seat.layer);
            hidden.extend(tests.all::<i64>(&mut reader).await?);
        }
        drop(reader);

        let index = self.current_index(seat.layer).await?;
        let found = index.read(move |index| treatments(index, &schema, &phrase, &hidden)).await?;
        let examples: Vec<i64> = found.iter().map(|(treatment, ..)| treatment.unit).collect();
        self.note_examples_seen(&seat, &examples).await?;
        let units = GoldUnit::read(&mut self.db.read().await?, examples).await?;
        let quoted = found.into_iter().filter_map(|(treatment, decision, range)| {
            let unit = units.get(&treatment.unit).filter(|unit| Some(unit.decision) == decision)?;
            let quotation = quote(&IndexedText::new(&unit.text), range);
            Some(Treatment { quotation, note: unit.note_on(range), ..treatment })
        });
        Ok(Precedents { words, treatments: quoted.collect() })
    }

    /// Whoever is shown an example cannot annotate its unit if that is reopened. A count gives no unit away, and
    /// to bar reviewers from all the gold would leave a small team nobody for a reopened unit.
    async fn note_examples_seen(&self, seat: &Seat, examples: &[i64]) -> Result<()> {
        let states = query!("SELECT id, state FROM unit WHERE id = ANY($1)", examples.to_vec());
        let mut unseen: Vec<(i64, Json<UnitState>)> = states.all(&mut self.db.read().await?).await?;
        unseen.retain(|(_, Json(state))| !state.seen.contains(&seat.account));
        if unseen.is_empty() {
            return Ok(());
        }
        let mut tx = self.db.write().await?;
        let unseen: Vec<i64> = unseen.into_iter().map(|(unit, _)| unit).collect();
        let units = query!(select_unit!("", "WHERE u.id = ANY($1) AND u.decision IS NOT NULL"), unseen);
        for mut unit in units.all::<Unit>(&mut tx).await? {
            unit.state.show_to(seat.account);
            unit.save(&mut tx);
        }
        tx.commit().await
    }
}

fn treatments(index: &Index, schema: &Schema, phrase: &Phrase, hidden: &FxHashSet<i64>) -> Vec<Found> {
    let labels = Labels::new(schema);
    let mut ways: FxHashMap<Way, (u64, Hit)> = FxHashMap::default();
    index.each_hit(phrase, |hit| {
        // "us" is no precedent for "US".
        if hidden.contains(&hit.entry.unit) || (hit.standing == HitStanding::Lowercase && phrase.has_capital)
        {
            return;
        }
        let way = if hit.mark.is_some() { hit.way(&labels) } else { Way::bare(HitStanding::Unmarked) };
        let (count, example) = ways.entry(way).or_insert((0, hit));
        *count += 1;
        let merit = |hit: &Hit| (hit.noted_at(), hit.standing != HitStanding::PartlyMarked);
        if merit(&hit) > merit(example) {
            *example = hit;
        }
    });
    let is_within = |way: &Way| way.standing == HitStanding::WithinLonger;
    let mut ways = Vec::from_iter(ways);
    ways.sort_unstable_by_key(|(way, (count, hit))| (is_within(way), Reverse(*count), hit.entry.unit, *way));
    ways.truncate(MOST_TREATMENTS);
    ways.sort_by_key(|(_, (count, _))| Reverse(*count));
    let found = ways.into_iter().map(|(way, (count, hit))| {
        let (label, link, within_longer) =
            (way.name(index, &labels), index.link(way.entity), is_within(&way));
        let treatment =
            Treatment { label, link, within_longer, count, unit: hit.entry.unit, ..Treatment::default() };
        (treatment, hit.entry.decision, hit.range)
    });
    found.collect()
}
