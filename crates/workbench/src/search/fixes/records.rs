//! The record of fixes: who changed what, and what came of it in each unit.

use goldlens_model::{LabelId, LayerKind, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::swapping::first_target;
use super::{FixAction, FixChange};
use crate::db::{Source, from_columns, query, stored_as_text};
use crate::search::choices::wording;
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench};

pub const FIXES_PER_PAGE: usize = 20;
const MOST_WORDS: usize = 4;
const NAMED_IN_A_LIST: usize = 10;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BulkFix {
    pub id: i64,
    pub by: String,
    pub at: Timestamp,
    pub change: FixChange,
    /// Where mentions were given different links, `change` has the commonest, and this counts the others.
    pub more_links: u64,
    pub note: String,
    /// The commonest of the words that it changed.
    pub words: Vec<String>,
    pub changed_hits: u64,
    pub changed_units: u64,
    /// Units that have not had their turn yet.
    pub waiting_units: u64,
    /// Units that the fix or its undoing left alone, wholly or in part.
    pub units_left_alone: u64,
    pub undone_by: Option<String>,
    pub undone_at: Option<Timestamp>,
    /// Those that were left alone come first. In a list of fixes there are only those, and at most 10.
    pub units: Vec<FixedUnit>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FixedUnit {
    pub unit: i64,
    pub document: String,
    pub state: FixState,
    /// Why it was left alone, or one of its hits was.
    pub reason: Option<String>,
}
from_columns!(FixedUnit { unit, document, state, reason });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FixState {
    Waiting,
    Changed,
    LeftOut,
    Undoing,
    Restored,
    /// The undoing left it alone.
    Kept,
}
stored_as_text!(FixState);

impl Workbench {
    /// Latest first, from the one before `before`.
    pub async fn fixes(&self, actor: &Actor, layer: &LayerName, before: Option<i64>) -> Result<Vec<BulkFix>> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let ids = (0, before.map_or(i64::MAX, |before| before.saturating_sub(1)));
        let fixes = read(&mut self.db.read().await?, seat.layer, &schema, ids, false).await?;
        self.note_gold_seen_up_to(&seat, fixes.first().map(|fix| fix.at)).await?;
        Ok(fixes)
    }

    /// One fix, with all its units.
    pub async fn fix_record(&self, actor: &Actor, layer: &LayerName, id: i64) -> Result<BulkFix> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let fix = read(&mut self.db.read().await?, seat.layer, &schema, (id, id), true).await?.pop();
        let fix = fix.ok_or_else(|| Error::not_found(format!("The layer has no fix {id}.")))?;
        self.note_gold_seen_up_to(&seat, Some(fix.at)).await?;
        Ok(fix)
    }
}

async fn read(
    source: &mut impl Source,
    layer: i64,
    schema: &Schema,
    (first, last): (i64, i64),
    names_all: bool,
) -> Result<Vec<BulkFix>> {
    let rows = query!(
        "SELECT f.id, a.name, f.created_at, f.note, (SELECT name FROM account WHERE id = f.undone_by), f.undone_at,
            f.action, f.label, f.link
         FROM fix f JOIN account a ON a.id = f.account
         WHERE f.layer = $1 AND f.id BETWEEN $2 AND $3 AND EXISTS (SELECT 1 FROM fix_unit x WHERE x.fix = f.id)
         ORDER BY f.id DESC LIMIT $4",
        layer, first, last, FIXES_PER_PAGE
    );
    type Change = (FixAction, Option<LabelId>, Option<String>);
    let rows: Vec<((i64, _, _, _, _, _), Change)> = rows.all(source).await?;
    let mut fixes = Vec::new();
    for ((id, by, at, note, undone_by, undone_at), (action, label, link)) in rows {
        let counts = query!(
            "SELECT CAST(COALESCE(SUM(changed), 0) AS BIGINT), COUNT(old_decision),
                COUNT(CASE WHEN state IN ('waiting', 'undoing') THEN 1 END), COUNT(reason) FROM fix_unit WHERE fix = $1",
            id
        );
        let (changed_hits, changed_units, waiting_units, units_left_alone) = counts.one(source).await?;
        let words = query!(
            "SELECT words FROM fix_unit WHERE fix = $1 AND words <> '' GROUP BY words ORDER BY COUNT(*) DESC, MIN(unit) LIMIT $2",
            id,
            MOST_WORDS
        );
        let units = query!(
            "SELECT x.unit, d.name, x.state, x.reason FROM fix_unit x JOIN unit u ON u.id = x.unit
                JOIN document d ON d.id = u.document
             WHERE x.fix = $1 AND ($2 = 1 OR x.reason IS NOT NULL) ORDER BY x.reason IS NULL, x.unit LIMIT $3",
            id,
            names_all,
            if names_all { super::HITS_PER_FIX } else { NAMED_IN_A_LIST }
        );
        let label = label.and_then(|id| schema.label(id)).map(|label| label.name.clone());
        let (link, more_links) = link.as_deref().map(|link| first_target(schema, link)).unzip();
        let (label, link) = match link.map(String::from) {
            Some(value) if schema.kind != LayerKind::Entities => {
                (Some(wording(schema.kind, &label.unwrap_or_default(), &value)), None)
            }
            link => (label, link),
        };
        fixes.push(BulkFix {
            id,
            by,
            at,
            change: FixChange { action, label, link },
            more_links: more_links.unwrap_or(0),
            note,
            words: words.all(source).await?,
            changed_hits,
            changed_units,
            waiting_units,
            units_left_alone,
            undone_by,
            undone_at,
            units: units.all(source).await?,
        });
    }
    Ok(fixes)
}
