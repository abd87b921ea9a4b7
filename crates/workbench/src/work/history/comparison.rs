//! A version beside its unit's gold, and the record of who has been shown that gold.

use goldlens_model::{Annotation, Range, Schema, Span, diff};
use serde::Serialize;
use utoipa::ToSchema;

use super::telling::Teller;
use super::{Backdrop, has_only_mentions};
use crate::access::Seat;
use crate::db::{Json, Source, query};
use crate::guidelines::spans_ruled_on;
use crate::routing::Phase;
use crate::unit::{Unit, select_unit};
use crate::{Result, Workbench};

/// Offsets count from the start of `text`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GoldComparison {
    pub text: String,
    pub language: Option<String>,
    pub gold: Annotation,
    /// Null for someone who did not work on the unit.
    pub own: Option<Annotation>,
    /// Empty where the gold is as you marked it.
    pub differences: Vec<GoldDifference>,
    pub notes: Vec<ReviewerNote>,
    /// Absent in a layer of plain mentions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backdrop: Option<Backdrop>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GoldDifference {
    /// `missing`, `boundary`, `label`, `link`, `feature`, `arc` or `chain`.
    pub kind: &'static str,
    pub range: Range,
    /// Each side is empty where it has nothing there.
    pub own: Annotation,
    pub gold: Annotation,
    /// Each side in words. Absent in a layer of plain mentions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_says: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gold_says: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct ReviewerNote {
    pub range: Range,
    pub text: String,
}

impl GoldDifference {
    /// How one annotation of a unit differs from another, which takes the gold's side.
    pub fn between(
        schema: &Schema,
        backdrop: Option<&Backdrop>,
        own: &Annotation,
        gold: &Annotation,
    ) -> Vec<GoldDifference> {
        let found = diff(schema, &[own.clone(), gold.clone()]);
        let backdrop = backdrop.filter(|_| !found.disputes.is_empty());
        let tellers = backdrop
            .map(|backdrop| [own, gold].map(|version| Teller::new(schema, backdrop, &found, version)));
        let differences = found.disputes.iter().map(|dispute| {
            let [own_says, gold_says] =
                [0, 1].map(|side| Some(tellers.as_ref()?[side].tell(dispute, &dispute.options[side])));
            let [own, gold] = dispute.options.clone().try_into().unwrap_or_default();
            GoldDifference { kind: dispute.kind.name(), range: dispute.range, own, gold, own_says, gold_says }
        });
        differences.collect()
    }
}

impl Workbench {
    /// `own` is in stored form.
    pub(super) async fn compare(
        &self,
        source: &mut impl Source,
        (seat, schema): (&Seat, &Schema),
        unit: &Unit,
        own: Option<Annotation>,
    ) -> Result<GoldComparison> {
        let gold = unit.comparable(schema, unit.gold(source).await?.unwrap_or_default());
        let own = own.map(|own| unit.comparable(schema, own));
        let shown: Vec<&Annotation> = own.iter().chain([&gold]).collect();
        let backdrop = self.backdrop(source, (seat, schema), unit, &shown).await?;
        let differences =
            own.iter().flat_map(|own| GoldDifference::between(schema, backdrop.as_ref(), own, &gold));
        let differences = differences.collect();
        let text =
            unit.excerpt(source, unit.range).await?.indexed().slice(unit.range).unwrap_or_default().into();
        let notes = standing_notes(source, schema, unit, &gold).await?;
        Ok(GoldComparison {
            text,
            language: unit.document_language.clone(),
            gold,
            own,
            differences,
            notes,
            backdrop,
        })
    }
}

/// A note on a ruling that was overturned would mislead, so only those that the gold still follows are given.
async fn standing_notes(
    source: &mut impl Source,
    schema: &Schema,
    unit: &Unit,
    gold: &Annotation,
) -> Result<Vec<ReviewerNote>> {
    let notes = query!(
        "SELECT n.task, n.start_at, n.end_at, n.text FROM ruling_note n WHERE n.unit = $1 AND n.text <> ''
         ORDER BY n.task",
        unit.id
    );
    let notes: Vec<(i64, Range, String)> = notes.all(source).await?;
    let ruling = |annotation: &Annotation, words| -> Vec<_> {
        let key = |span: &Span| (span.range(), span.label.clone(), span.entity());
        spans_ruled_on(annotation, words).into_iter().map(key).collect()
    };
    let mut standing = Vec::new();
    for by_one in notes.chunk_by(|a, b| a.0 == b.0) {
        let review =
            query!("SELECT body FROM version WHERE task = $1 ORDER BY revision DESC LIMIT 1", by_one[0].0);
        let review = unit.comparable(
            schema,
            review.optional(source).await?.map_or_else(Annotation::default, |Json(body)| body),
        );
        let notes = by_one.iter().map(|(_, place, text)| ReviewerNote {
            range: place.shifted(-unit.range.start),
            text: text.clone(),
        });
        // Features, arcs and chains are rulings too.
        let changes = match has_only_mentions(schema) {
            true => Vec::new(),
            false => diff(schema, &[review.clone(), gold.clone()]).disputes,
        };
        let is_changed =
            |words: Range| changes.iter().any(|change| change.range.overlaps(words) || change.range == words);
        standing.extend(notes.filter(|note| {
            ruling(&review, note.range) == ruling(gold, note.range) && !is_changed(note.range)
        }));
    }
    standing.sort_by_key(|note| note.range.reading_order());
    Ok(standing)
}

impl Unit {
    /// To anyone but a judge or a manager, a hidden test unit is not gold yet.
    pub(crate) fn shows_gold_to(&self, seat: &Seat) -> bool {
        self.state.phase == Phase::Gold && (!self.is_test || seat.roles.oversees())
    }
}

impl Workbench {
    /// Records that the seat's holder is about to be shown the gold of these units. Unlike `note_gold_seen`,
    /// it leaves them free to annotate any other unit that is reopened. Returns those that have left the gold
    /// since they were read, which must not be shown.
    pub(crate) async fn note_units_seen(&self, seat: &Seat, units: &[&Unit]) -> Result<Vec<i64>> {
        let unrecorded = units.iter().filter(|unit| !unit.state.seen.contains(&seat.account));
        let mut gone: Vec<i64> = unrecorded.map(|unit| unit.id).collect();
        if gone.is_empty() {
            return Ok(gone);
        }
        let mut tx = self.db.write().await?;
        let units = query!(select_unit!("", "WHERE u.id = ANY($1)"), gone.clone());
        for mut unit in units.all::<Unit>(&mut tx).await?.into_iter().filter(|unit| unit.shows_gold_to(seat))
        {
            unit.state.show_to(seat.account);
            unit.save(&mut tx);
            gone.retain(|id| *id != unit.id);
        }
        tx.commit().await.map(|()| gone)
    }
}
