//! How the units of a pilot batch were ruled, for the whole team to learn from. It names no annotator.

use goldlens_model::{Annotation, Offset, Range, Schema, canonical, diff};
use serde::Serialize;
use utoipa::ToSchema;

use super::telling::Teller;
use super::{GoldComparison, MOST_COMPARED};
use crate::access::Seat;
use crate::db::{Json, Source, from_columns, query};
use crate::guidelines::quoted_places;
use crate::routing::{AccountId, Queue};
use crate::unit::{Unit, select_unit};
use crate::{Actor, Error, LayerName, Result, Workbench};

const UNITS_PER_PAGE: usize = 25;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PilotBatch {
    pub id: i64,
    pub name: String,
    pub units: u64,
    pub gold: u64,
}
from_columns!(PilotBatch { id, name, units, gold });

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PilotRulings {
    pub batch: PilotBatch,
    /// Up to 25 gold units, in reading order.
    pub units: Vec<PilotUnit>,
    /// The `after` of the next page, if there is one.
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PilotUnit {
    pub unit: i64,
    pub document: String,
    #[serde(flatten)]
    pub comparison: GoldComparison,
    /// How many people's versions counted.
    pub annotators: usize,
    /// Wherever any of them differs from the gold.
    pub disputes: Vec<PilotDispute>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PilotDispute {
    pub range: Range,
    /// The gold's way first, then the commonest.
    pub options: Vec<PilotOption>,
    /// The guideline quotes it.
    pub is_example: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PilotOption {
    /// Empty for leaving the words unmarked.
    pub annotation: Annotation,
    /// The same in words. Absent in a layer of plain mentions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub says: Option<String>,
    pub annotators: usize,
    pub is_gold: bool,
    pub is_own: bool,
}

impl Workbench {
    /// Newest first, for any member.
    pub async fn pilot_batches(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<PilotBatch>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        pilots(&mut reader, &seat).await
    }

    /// Should one of the units that are shown be reopened, the actor cannot annotate it.
    pub async fn pilot_rulings(
        &self,
        actor: &Actor,
        layer: &LayerName,
        batch: i64,
        after: Option<i64>,
    ) -> Result<PilotRulings> {
        let mut reader = self.db.snapshot().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let missing = Error::not_found(format!("The layer has no pilot batch {batch}."));
        let batch =
            pilots(&mut reader, &seat).await?.into_iter().find(|pilot| pilot.id == batch).ok_or(missing)?;
        let found = gold_units(&mut reader, &seat, batch.id, after).await?;
        let quoted = quoted_places(&mut reader, found.iter().map(|unit| unit.id).collect()).await?;
        let (mut units, mut shown, mut compared) = (Vec::new(), Vec::new(), 0);
        for unit in found.iter().take(UNITS_PER_PAGE) {
            if compared < MOST_COMPARED {
                units.push(ruled_unit(self, &mut reader, &seat, &schema, unit, &quoted).await?);
                shown.push(unit);
                compared += unit.range.len();
            }
        }
        drop(reader);
        let next = shown.last().map(|unit| unit.id).filter(|_| shown.len() < found.len());
        let gone = self.note_units_seen(&seat, &shown).await?;
        units.retain(|ruled| !gone.contains(&ruled.unit));
        Ok(PilotRulings { batch, units, next })
    }
}

async fn pilots(source: &mut impl Source, seat: &Seat) -> Result<Vec<PilotBatch>> {
    query!(
        "SELECT b.id, b.name, CAST(SUM(t.units) AS BIGINT),
            CAST(SUM(CASE WHEN t.queue = $3 THEN t.units ELSE 0 END) AS BIGINT)
                - (SELECT COUNT(*) FROM unit WHERE $5 = 0 AND layer = $2 AND test = 1 AND batch = b.id AND queue = $3)
         FROM batch b JOIN tally t ON t.batch = b.id AND t.layer = $2 AND t.queue <> $4
         WHERE b.project = $1 AND b.pilot = 1 AND b.state = 'released'
         GROUP BY b.id, b.name HAVING SUM(t.units) > 0 ORDER BY b.id DESC",
        seat.project,
        seat.layer,
        Queue::Gold,
        Queue::Withdrawn,
        seat.roles.oversees()
    )
    .all(source)
    .await
}

/// One more than a page holds. No index has a batch's gold, but its documents lie together.
async fn gold_units(
    source: &mut impl Source,
    seat: &Seat,
    batch: i64,
    after: Option<i64>,
) -> Result<Vec<Unit>> {
    let extent = query!(
        "SELECT COALESCE((SELECT id FROM document WHERE batch >= $1 ORDER BY batch, id LIMIT 1), 0),
            COALESCE((SELECT id FROM document WHERE batch <= $1 ORDER BY batch DESC, id DESC LIMIT 1), 0)",
        batch
    );
    let (first, last): (i64, i64) = extent.one(source).await?;
    let after = query!("SELECT document, start_at FROM unit WHERE id = $1 AND batch = $2", after, batch);
    let (first, start) = after.optional(source).await?.unwrap_or((first, Offset(-1)));
    query!(
        select_unit!(
            "",
            "WHERE u.layer = $1 AND u.document BETWEEN $2 AND $3 AND (u.document > $2 OR u.start_at > $4)
                AND u.decision IS NOT NULL AND u.batch + 0 = $5 AND (u.test = 0 OR $6 = 1)
             ORDER BY u.document, u.start_at LIMIT $7"
        ),
        seat.layer,
        first,
        last,
        start,
        batch,
        seat.roles.oversees(),
        UNITS_PER_PAGE + 1
    )
    .all(source)
    .await
}

async fn ruled_unit(
    workbench: &Workbench,
    source: &mut impl Source,
    seat: &Seat,
    schema: &Schema,
    unit: &Unit,
    quoted: &[(i64, Range)],
) -> Result<PilotUnit> {
    // The order of `shuffle` is random, so the order of options tells nothing about who chose them.
    let latest = query!(
        "SELECT t.id, t.account, v.body FROM task t JOIN version v ON v.task = t.id AND v.revision = t.revision
         WHERE t.unit = $1 ORDER BY t.shuffle",
        unit.id
    );
    let mut counted: Vec<(i64, AccountId, Json<Annotation>)> = latest.all(source).await?;
    counted.retain(|(task, ..)| unit.state.authors.iter().any(|author| author.task == *task));
    let own = counted.iter().position(|(_, account, _)| *account == seat.account);
    let mut comparison =
        workbench.compare(source, (seat, schema), unit, own.map(|own| counted[own].2.0.clone())).await?;
    let versions = counted.into_iter().map(|(.., Json(version))| unit.comparable(schema, version));
    let versions: Vec<Annotation> = versions.chain([comparison.gold.clone()]).collect();
    comparison.backdrop =
        workbench.backdrop(source, (seat, schema), unit, &Vec::from_iter(&versions)).await?;
    let found = diff(schema, &versions);
    let tellers: Vec<Option<Teller>> = versions
        .iter()
        .map(|version| Some(Teller::new(schema, comparison.backdrop.as_ref()?, &found, version)))
        .collect();
    let disputes = found.disputes.iter().map(|dispute| {
        let options = dispute.options.iter().zip(&tellers);
        let options = options.map(|(option, teller)| {
            (option.clone(), teller.as_ref().map(|teller| teller.tell(dispute, option)))
        });
        let (range, options) = (dispute.range, options.collect());
        let place = range.shifted(unit.range.start);
        let is_example = quoted.iter().any(|(quoted, words)| *quoted == unit.id && words.overlaps(place));
        PilotDispute { range, options: tally_options(schema, options, own), is_example }
    });
    let disputes = disputes.collect();
    Ok(PilotUnit {
        unit: unit.id,
        document: unit.document_name.clone(),
        annotators: versions.len() - 1,
        disputes,
        comparison,
    })
}

/// `options` are the annotators', and last the gold's.
fn tally_options(
    schema: &Schema,
    options: Vec<(Annotation, Option<String>)>,
    own: Option<usize>,
) -> Vec<PilotOption> {
    let gold = options.len() - 1;
    let mut distinct: Vec<(_, PilotOption)> = Vec::new();
    for (version, (annotation, says)) in options.into_iter().enumerate().rev() {
        // An option's arcs and links end on spans outside it, which only its words name.
        let form = (canonical(schema, &annotation), says.clone());
        let position = distinct.iter().position(|(known, _)| *known == form).unwrap_or_else(|| {
            let is_gold = version == gold;
            distinct.push((form, PilotOption { annotation, says, annotators: 0, is_gold, is_own: false }));
            distinct.len() - 1
        });
        distinct[position].1.annotators += usize::from(version != gold);
        distinct[position].1.is_own |= Some(version) == own;
    }
    let mut options: Vec<PilotOption> = distinct.into_iter().map(|(_, option)| option).collect();
    options.sort_by_key(|option| std::cmp::Reverse((option.is_gold, option.annotators)));
    options
}
