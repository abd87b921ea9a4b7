//! An opening's hold on the ids that its rows will take.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::plan::Plan;
use super::rules::{NUMBERED, Numbered, Reservation};
use crate::db::{Cell, ColumnType, Dialect, Page, Source, Tx, query};
use crate::{Error, Result, Timestamp};

/// An opening that shows no sign of life for this long has died.
const SILENT: Duration = Duration::from_secs(120);

/// The next free id of a table whose rows an opening adds only at its end.
pub(crate) async fn next_id(tx: &mut Tx, table: &'static str) -> Result<i64> {
    let next = format!(
        "SELECT COALESCE(MAX(id), 0) + 1 FROM (SELECT MAX(id) AS id FROM {table}
            UNION ALL SELECT MAX(last_id) FROM reserved_range WHERE subject = '{table}') taken"
    );
    query!(next).one(tx).await
}

pub(super) struct Hold {
    pub token: i64,
    /// By table.
    ranges: HashMap<String, RangeInclusive<i64>>,
}

impl Hold {
    pub fn begin(tx: &mut Tx, now: Timestamp) -> Hold {
        let token = rand::random_range(1..i64::MAX);
        tx.stage(query!("INSERT INTO project_opening VALUES ($1, $2)", token, now + SILENT));
        Hold { token, ranges: HashMap::new() }
    }

    pub async fn read(source: &mut impl Source, token: i64) -> Result<Hold> {
        let ranges =
            query!("SELECT subject, first_id, last_id FROM reserved_range WHERE opening = $1", token);
        let ranges: Vec<(String, i64, i64)> = ranges.all(source).await?;
        let ranges = ranges.into_iter().map(|(table, first, last)| (table, first..=last)).collect();
        Ok(Hold { token, ranges })
    }

    /// Gives the first of them.
    pub async fn reserve(&mut self, tx: &mut Tx, numbered: Numbered, count: i64) -> Result<i64> {
        let first = match numbered.reservation {
            Reservation::Random => rand::random_range(1 << 32..1 << 62),
            _ => next_id(tx, numbered.table).await?,
        };
        let last = first + count - 1;
        tx.stage(query!(
            "INSERT INTO reserved_range VALUES ($1, $2, $3, $4)",
            self.token,
            numbered.table,
            first,
            last
        ));
        self.ranges.insert(numbered.table.into(), first..=last);
        Ok(first)
    }

    pub fn range(&self, numbered: Numbered) -> Result<RangeInclusive<i64>> {
        let range = self.ranges.get(numbered.table).cloned();
        range.ok_or_else(|| Error::storage(format!("no ids of {} are reserved", numbered.table)))
    }

    /// Each marked table, with the id of its marker.
    fn markers(&self) -> Vec<(&'static str, i64)> {
        let marked = NUMBERED.into_iter().filter(|numbered| numbered.reservation == Reservation::Marked);
        marked
            .filter_map(|numbered| Some((numbered.table, self.ranges.get(numbered.table)?.end() + 1)))
            .collect()
    }

    /// A marker is blank, and so belongs to no layer. The project's row must be there.
    pub async fn mark(&self, tx: &mut Tx, plan: &Plan, dialect: Dialect, project: i64) -> Result<()> {
        let markers = self.markers();
        for (name, id) in &markers {
            let table = plan.of(name)?.table.clone();
            let cells =
                table.columns.iter().map(|column| match (column.holds, column.refers_to.as_deref()) {
                    _ if column.name == "id" => Cell::Integer(*id),
                    _ if column.is_optional => Cell::Null,
                    (ColumnType::Integer, Some("project")) => Cell::Integer(project),
                    (ColumnType::Integer, parent) => Cell::Integer(
                        markers.iter().find(|(name, _)| Some(*name) == parent).map_or(0, |(_, id)| *id),
                    ),
                    (ColumnType::Text, _) => Cell::Text(self.token.to_string()),
                    (ColumnType::Bytes, _) => Cell::Bytes(Vec::new()),
                });
            let rows = vec![cells.collect()];
            Page { table, rows }.insert(tx, dialect).await?;
        }
        Ok(())
    }

    /// Refuses once the opening has been given up, since its rows are then being deleted.
    pub async fn renew(&self, tx: &mut Tx, now: Timestamp) -> Result<()> {
        let is_held =
            query!("SELECT COUNT(*) FROM project_opening WHERE token = $1 AND expires_at > 0", self.token);
        if !is_held.one::<bool>(tx).await? {
            return Err(Error::conflict("Opening the project stalled, and was given up. Open it again."));
        }
        tx.stage(query!(
            "UPDATE project_opening SET expires_at = $2 WHERE token = $1",
            self.token,
            now + SILENT
        ));
        Ok(())
    }

    pub async fn release(&self, tx: &mut Tx) -> Result<()> {
        for (table, id) in self.markers().into_iter().rev() {
            tx.stage(query!(format!("DELETE FROM {table} WHERE id = $1"), id));
        }
        tx.stage(query!("DELETE FROM reserved_range WHERE opening = $1", self.token));
        tx.stage(query!("DELETE FROM project_opening WHERE token = $1", self.token));
        crate::webhooks::rewind_webhooks(tx).await
    }
}
