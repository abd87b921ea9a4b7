//! Lists of units. They show text and status, and never an answer.

use goldlens_model::Offset;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Seat;
use crate::batches::Extent;
use crate::db::{Source, query, stored_as_text};
use crate::progress::all_buckets;
use crate::routing::{Queue, Team};
use crate::unit::{Unit, select_unit};
use crate::{Actor, LayerName, Result, Workbench};

pub const UNITS_PER_PAGE: usize = 50;

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct UnitFilter {
    /// Annotators are always given `gold`.
    #[param(inline, required = false)]
    pub show: UnitList,
    /// Only the units of the document with this id, for `gold` and `all`.
    pub document: Option<String>,
    /// The last unit of the page before, for `gold`, `all` and `tests`.
    pub after: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnitList {
    #[default]
    Gold,
    All,
    Stuck,
    /// Waiting for a cross-check or adjudication, in the order in which they go out.
    Review,
    /// The hidden test units.
    Tests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnitStatus {
    /// For the gold of the layer that it builds on.
    Waiting,
    Fresh,
    Annotating,
    CrossCheck,
    Adjudication,
    SetAside,
    Gold,
    /// Its document was withdrawn, or a mended unit has taken its place.
    Withdrawn,
}
stored_as_text!(UnitStatus);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UnitSummary {
    pub id: i64,
    pub document: String,
    pub start: Offset,
    pub excerpt: String,
    pub language: Option<String>,
    pub status: UnitStatus,
    /// A hidden test unit. Only judges and managers are shown one.
    pub is_test: bool,
    /// Why nobody can take it, if nobody can.
    pub stuck: Option<String>,
}

impl Workbench {
    /// Up to 50 units.
    pub async fn units(
        &self,
        actor: &Actor,
        layer: &LayerName,
        filter: &UnitFilter,
    ) -> Result<Vec<UnitSummary>> {
        let (mut reader, seat) = self.read_current(actor, layer).await?;
        let team = seat.team(&mut reader).await?;
        let show = if seat.roles.oversees() { filter.show } else { UnitList::Gold };
        let mut units: Vec<Unit> = Vec::new();
        if matches!(show, UnitList::Gold | UnitList::All) {
            units = in_reading_order(&mut reader, &seat, show == UnitList::Gold, filter).await?;
        } else if show == UnitList::Tests {
            let tests = select_unit!(
                "",
                "WHERE u.layer = $1 AND u.test = 1 AND u.id > $2 AND u.decision + 0 IS NOT NULL
                    AND (SELECT state FROM batch WHERE id = u.batch) = 'released' ORDER BY u.id LIMIT $3"
            );
            units =
                query!(tests, seat.layer, filter.after.unwrap_or(0), UNITS_PER_PAGE).all(&mut reader).await?;
        } else {
            for bucket in all_buckets(&mut reader, seat.layer).await? {
                let is_wanted = if show == UnitList::Stuck {
                    team.stuck_reason(&bucket).is_some()
                } else {
                    (Queue::Escalated..=Queue::Agreed).contains(&bucket.queue)
                };
                if is_wanted && units.len() < UNITS_PER_PAGE {
                    units.extend(
                        Unit::first_in(
                            &mut reader,
                            seat.layer,
                            &bucket,
                            (UNITS_PER_PAGE - units.len()) as i64,
                        )
                        .await?,
                    );
                }
            }
        }
        let mut summaries = Vec::new();
        for unit in &units {
            summaries.push(unit.summary(&mut reader, &team).await?);
        }
        Ok(summaries)
    }
}

async fn in_reading_order(
    source: &mut impl Source,
    seat: &Seat,
    only_gold: bool,
    filter: &UnitFilter,
) -> Result<Vec<Unit>> {
    let Seat { project, layer, .. } = *seat;
    let after = query!("SELECT document, start_at FROM unit WHERE id = $1", filter.after);
    let (mut first, mut start): (i64, Offset) = after.optional(source).await?.unwrap_or((0, Offset(-1)));
    let mut last = i64::MAX;
    if let Some(name) = filter.document.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
        let found = query!("SELECT id FROM document WHERE project = $1 AND name = $2", project, name)
            .optional(source)
            .await?;
        last = found.unwrap_or(-1);
        if first != last {
            (first, start) = (last, Offset(-1));
        }
    }
    macro_rules! page {
        ($condition:expr) => {
            select_unit!(
                "",
                concat!(
                    "WHERE u.layer = $1 AND u.document BETWEEN $2 AND $3 AND (u.document > $2 OR u.start_at > $4) ",
                    $condition,
                    " ORDER BY u.document, u.start_at LIMIT $5"
                )
            )
        };
    }
    if only_gold {
        let gold = page!(
            "AND u.decision IS NOT NULL AND u.test <= $6 AND (SELECT state FROM batch WHERE id = u.batch) = 'released'"
        );
        return query!(gold, layer, first, last, start, UNITS_PER_PAGE, seat.roles.oversees())
            .all(source)
            .await;
    }
    // No index holds all of one layer's units, so going by batch keeps clear of other projects' documents.
    let mut units = Vec::new();
    for batch in Extent::of_batches(source, project).await? {
        let (from, start) = (first, start).max((batch.first, Offset(-1)));
        let (to, room) = (last.min(batch.last), UNITS_PER_PAGE - units.len());
        if from <= to && room > 0 {
            units.extend(
                query!(page!("AND u.queue + 0 < 11"), layer, from, to, start, room)
                    .all::<Unit>(source)
                    .await?,
            );
        }
    }
    Ok(units)
}

impl Unit {
    pub(crate) async fn summary(&self, source: &mut impl Source, team: &Team) -> Result<UnitSummary> {
        Ok(UnitSummary {
            id: self.id,
            document: self.document_name.clone(),
            start: self.range.start,
            excerpt: self.opening_words(source).await?,
            language: self.document_language.clone(),
            status: self.state.queue().into(),
            is_test: self.is_test,
            stuck: team.stuck_reason(&self.bucket()),
        })
    }
}

impl From<Queue> for UnitStatus {
    fn from(queue: Queue) -> UnitStatus {
        match queue {
            Queue::Unchecked | Queue::Waiting => UnitStatus::Waiting,
            Queue::Fresh => UnitStatus::Fresh,
            Queue::HalfDone | Queue::Annotating => UnitStatus::Annotating,
            Queue::Agreed | Queue::Checking => UnitStatus::CrossCheck,
            Queue::Escalated | Queue::Disputed | Queue::OpenDispute | Queue::Judging => {
                UnitStatus::Adjudication
            }
            Queue::SetAside => UnitStatus::SetAside,
            Queue::Gold => UnitStatus::Gold,
            Queue::Withdrawn => UnitStatus::Withdrawn,
        }
    }
}
