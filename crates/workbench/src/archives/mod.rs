//! One project as a file, to be opened on any installation.
//!
//! An archive is a backup of a database that holds only that project. Opening restores it into a scratch database,
//! which checks it and migrates it, and then copies the rows under new ids.

mod clearing;
mod opening;
mod people;
mod plan;
mod renumbering;
mod reserving;
mod rewriting;
mod rules;

use std::collections::{BTreeSet, VecDeque};

pub use opening::{OpenedProject, OpeningOptions, OpeningProgress};
pub use people::ArrivedPerson;
pub(crate) use reserving::next_id;

use self::plan::Plan;
use self::rules::{ACCOUNT, Treatment};
use crate::access::Seat;
use crate::backups::{FileKind, Snapshot};
use crate::db::{Connection, LATEST_MIGRATION, PAGE_ROWS, query};
use crate::routing::{AccountId, UnitState};
use crate::{Actor, BackupStream, Error, Result, Workbench};

impl Workbench {
    /// For an administrator. It only reads, from one snapshot.
    pub async fn archive_project(&self, actor: &Actor, project: &str) -> Result<BackupStream> {
        actor.require_admin()?;
        let seats = Seat::in_project(&mut self.db.read().await?, actor, project, None).await?;
        if seats.iter().any(|seat| seat.roles.annotator) {
            return Err(Error::forbidden(
                "An archive holds your colleagues' open answers, and you annotate in this project. Ask another \
                 administrator, or use `goldlens project archive`.",
            ));
        }
        let turn = self.exporters.clone().acquire_owned().await.map_err(Error::storage)?;
        let mut connection = self.db.snapshot().await?;
        let (plan, project) = (Plan::read(&mut connection).await?, seats[0].project);
        // After the snapshot, so that it covers all the gold in it.
        for seat in &seats {
            self.note_gold_seen(seat).await?;
        }
        let people = people_in(&mut connection, &plan, project).await?;
        let people = Vec::from_iter(people.iter().map(AccountId::to_string)).join(", ");
        let mut pagers = VecDeque::new();
        for table in &plan.0 {
            pagers.push_back(table.pager(match table.rule.table {
                "account" => format!("t.id IN ({people})"),
                _ => plan.belonging(table, project)?,
            }));
        }
        let snapshot = Snapshot { connection, migration: LATEST_MIGRATION, pagers };
        Ok(BackupStream::new(snapshot, FileKind::Archive, Some(turn)))
    }
}

/// Everyone whom the project's rows name.
async fn people_in(snapshot: &mut Connection, plan: &Plan, project: i64) -> Result<BTreeSet<AccountId>> {
    let mut people = BTreeSet::from([Actor::command_line().id]);
    for table in &plan.0 {
        for (at, treatment) in &table.treatments {
            if matches!(treatment, Treatment::Id(ACCOUNT)) && table.rule.table != ACCOUNT.table {
                let (name, column) = (&table.table.name, &table.table.columns[*at].name);
                let named = format!(
                    "SELECT DISTINCT t.{column} + 0 FROM {name} t WHERE t.{column} IS NOT NULL AND {}",
                    plan.belonging(table, project)?
                );
                people.extend(query!(named).all::<AccountId>(snapshot).await?);
            }
        }
    }
    // Someone who was only shown a unit's answers has no row of their own.
    let units = plan.of("unit")?;
    let state = units.table.place_of("state")?;
    let condition = format!("t.state LIKE '%\"seen\"%' AND {}", plan.belonging(units, project)?);
    let mut pager = units.pager(condition).only(&[state]);
    while let Some(page) = pager.next(snapshot, PAGE_ROWS).await? {
        for state in page.rows.iter().filter_map(|row| row[state].text()) {
            people.extend(serde_json::from_str::<UnitState>(state).map_err(Error::storage)?.seen);
        }
    }
    Ok(people)
}
