//! Copies an archive's rows in short transactions, unseen. The last one adds the layers, and with them the project.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::people::{self, ArrivedPerson, Placed};
use super::plan::{Plan, TablePlan};
use super::renumbering::{Numbering, unsound};
use super::reserving::{Hold, next_id};
use super::rewriting::Row;
use super::rules::{Arrival, NUMBERED, PROJECT, Reservation};
use crate::access::Seat;
use crate::backups::FileKind;
use crate::db::{Cell, Connection, Page, Pager, Source, Tx, query};
use crate::projects::checked_name;
use crate::{Actor, BackupSource, Error, Result, UploadSpool, Workbench};

/// Rows in a step while people are working. Otherwise it takes eight times as many.
const SMALL_STEP: usize = 512;

#[derive(Clone, Debug, Default)]
pub struct OpeningOptions {
    /// By default, the name that the project had.
    pub name: Option<String>,
    /// Takes each person to be the account of the same name here, which gets their work and their roles.
    pub match_names: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OpenedProject {
    pub name: String,
    pub people: Vec<ArrivedPerson>,
}

#[derive(Clone, Copy, Debug)]
pub enum OpeningProgress {
    Unpacking { rows: u64 },
    Copying { rows: u64, of: u64 },
}

/// An archive in its scratch database, and what has been copied of it.
struct Unpacked {
    archive: Connection,
    plan: Plan,
    project: i64,
    numbering: Numbering,
    /// Units by batch, layer, queue, language and people.
    tally: BTreeMap<(i64, i64, i64, String, String), i64>,
}

impl Workbench {
    pub fn check_can_open_project(&self, actor: &Actor) -> Result<()> {
        actor.require_admin()
    }

    /// Adds the project in an archive, whole or not at all.
    pub async fn open_project(
        &self,
        actor: &Actor,
        file: impl Read + Send + 'static,
        options: OpeningOptions,
        mut progress: impl FnMut(OpeningProgress) + Send,
    ) -> Result<OpenedProject> {
        self.check_can_open_project(actor)?;
        if let Some(name) = &options.name {
            require_unused(&mut self.db.read().await?, checked_name("A project's name", name)?).await?;
        }
        self.clear_dead_openings().await?;
        let (source, folder) = (BackupSource::of_kind(file, FileKind::Archive).await?, UploadSpool::new()?);
        let location = folder.folder().join("archive.db").to_string_lossy().into_owned();
        let unpacking = source.restore(&location, |rows| progress(OpeningProgress::Unpacking { rows }));
        let of = unpacking.await.map_err(not_unpacked)?;
        let scratch = Workbench::open(&location).await?;
        let copied = |rows| progress(OpeningProgress::Copying { rows, of });
        let opened = self.open_from(&scratch, options, copied).await;
        scratch.close().await;
        let opened = opened?;
        let seats = Seat::in_project(&mut self.db.read().await?, actor, &opened.name, None).await?;
        for seat in &seats {
            self.note_gold_seen(seat).await?;
        }
        Ok(opened)
    }

    async fn open_from(
        &self,
        scratch: &Workbench,
        options: OpeningOptions,
        progress: impl FnMut(u64) + Send,
    ) -> Result<OpenedProject> {
        let mut archive = scratch.db.read().await?;
        let projects: Vec<(i64, String)> =
            query!("SELECT id, name FROM project LIMIT 2").all(&mut archive).await?;
        let [(project, old_name)] = &projects[..] else { return Err(unsound("it must hold one project")) };
        let name = checked_name("A project's name", options.name.as_ref().unwrap_or(old_name))?;
        require_unused(&mut self.db.read().await?, name).await?;
        // A layer that cannot be described would spoil everyone's list of projects.
        let described = scratch.project(&Actor::command_line(), old_name).await;
        let layers: i64 = query!("SELECT COUNT(*) FROM layer").one(&mut archive).await?;
        if described.map_err(unsound)?.layers.len() as i64 != layers {
            return Err(unsound("a layer is hidden"));
        }
        let (plan, people) = (Plan::read(&mut archive).await?, people::read(&mut archive).await?);
        let numbering = Numbering::read(&mut archive, &plan, *project).await?;
        let mut unpacked = Unpacked { archive, plan, project: *project, numbering, tally: BTreeMap::new() };

        let mut tx = self.db.write().await?;
        let mut hold = Hold::begin(&mut tx, self.clock.now());
        let people = people::place(&mut tx, &mut hold, people, options.match_names).await?;
        unpacked.numbering.accounts = Arc::new(people::ids(&people));
        self.reserve_ids(&mut tx, &mut hold, &mut unpacked).await?;
        tx.commit().await?;

        let copying = async {
            self.copy_early_rows(&hold, &mut unpacked, progress).await?;
            self.reveal(&hold, &mut unpacked, name, people).await
        };
        let copied = copying.await;
        if copied.is_err()
            && let Err(error) = self.give_up_opening(hold.token).await
        {
            tracing::warn!("the rows of a project that was not opened will be cleared later: {error}");
        }
        Ok(OpenedProject { name: name.into(), people: copied? })
    }

    async fn reserve_ids(&self, tx: &mut Tx, hold: &mut Hold, unpacked: &mut Unpacked) -> Result<()> {
        for numbered in NUMBERED {
            if numbered == PROJECT
                || !matches!(numbered.reservation, Reservation::Taken | Reservation::AtTheEnd)
            {
                let first = hold.reserve(tx, numbered, unpacked.numbering.count(numbered)).await?;
                unpacked.numbering.start_at(numbered, first);
            }
        }
        let projects = unpacked.plan.of(PROJECT.table)?.clone();
        let mut pager = unpacked.pager(&projects, "1 = 1")?;
        while let Some(mut page) = unpacked.next_page(&projects, &mut pager, SMALL_STEP).await? {
            // No one can choose a name that starts with a dot.
            let hidden = Cell::Text(format!(".{}", hold.token));
            Row { table: &projects.table, cells: &mut page.rows[0] }.set("name", hidden)?;
            page.insert(tx, self.db.dialect()).await?;
        }
        hold.mark(tx, &unpacked.plan, self.db.dialect(), *hold.range(PROJECT)?.start()).await
    }

    async fn copy_early_rows(
        &self,
        hold: &Hold,
        unpacked: &mut Unpacked,
        mut progress: impl FnMut(u64) + Send,
    ) -> Result<()> {
        unpacked.numbering.hash_mentions(&mut unpacked.archive, &unpacked.plan, unpacked.project).await?;
        let (mut step, mut rows) = (SMALL_STEP, 0);
        for table in unpacked.plan.0.clone() {
            let mut pager = match table.rule.arrival {
                Arrival::Early => unpacked.pager(&table, "1 = 1")?,
                Arrival::LastIf(condition) => unpacked.pager(&table, &format!("NOT ({condition})"))?,
                Arrival::First | Arrival::Last => continue,
            };
            while let Some(page) = unpacked.next_page(&table, &mut pager, step).await? {
                rows += page.rows.len() as u64;
                let mut tx = self.db.write().await?;
                let pace = self.pace(&mut tx).await?;
                hold.renew(&mut tx, self.clock.now()).await?;
                page.insert(&mut tx, self.db.dialect()).await?;
                step = if pace.people_are_working { SMALL_STEP } else { 8 * SMALL_STEP };
                pace.commit(tx).await?;
                progress(rows);
            }
        }
        Ok(())
    }

    async fn reveal(
        &self,
        hold: &Hold,
        unpacked: &mut Unpacked,
        name: &str,
        people: Vec<Placed>,
    ) -> Result<Vec<ArrivedPerson>> {
        let mut tx = self.db.write().await?;
        hold.renew(&mut tx, self.clock.now()).await?;
        require_unused(&mut tx, name).await?;
        for numbered in NUMBERED.into_iter().filter(|numbered| numbered.reservation == Reservation::AtTheEnd)
        {
            unpacked.numbering.start_at(numbered, next_id(&mut tx, numbered.table).await?);
        }
        for table in unpacked.plan.0.clone() {
            let mut pager = match table.rule.arrival {
                Arrival::Last => unpacked.pager(&table, "1 = 1")?,
                Arrival::LastIf(condition) => unpacked.pager(&table, condition)?,
                Arrival::First | Arrival::Early => continue,
            };
            while let Some(page) = unpacked.next_page(&table, &mut pager, 8 * SMALL_STEP).await? {
                page.insert(&mut tx, self.db.dialect()).await?;
            }
        }
        for ((batch, layer, queue, language, people), units) in std::mem::take(&mut unpacked.tally) {
            tx.stage(query!(
                "INSERT INTO tally (batch, layer, queue, language, people, priority, units)
                 SELECT id, $2, $3, $4, $5, priority, $6 FROM batch WHERE id = $1 AND state = 'released'",
                batch,
                layer,
                queue,
                language,
                people,
                units
            ));
        }
        let people = people::name(&mut tx, people).await?;
        tx.stage(query!("UPDATE project SET name = $2 WHERE id = $1", *hold.range(PROJECT)?.start(), name));
        hold.release(&mut tx).await?;
        tx.commit().await.map(|()| people)
    }
}

impl Unpacked {
    fn pager(&self, table: &TablePlan, condition: &str) -> Result<Pager> {
        Ok(table.pager(format!("{} AND {condition}", self.plan.belonging(table, self.project)?)))
    }

    /// With its new ids.
    async fn next_page(
        &mut self,
        table: &Arc<TablePlan>,
        pager: &mut Pager,
        most: usize,
    ) -> Result<Option<Page>> {
        let Some(mut page) = pager.next(&mut self.archive, most).await? else { return Ok(None) };
        let (numbering, plan) = (self.numbering.clone(), table.clone());
        let rewriting =
            tokio::task::spawn_blocking(move || numbering.rewrite(&plan, &mut page).map(|()| page));
        let mut page = rewriting.await.map_err(Error::storage)??;
        for cells in page.rows.iter_mut().filter(|_| table.rule.table == "unit") {
            let unit = Row { table: &table.table, cells };
            let (batch, layer, queue) =
                (unit.integer("batch")?, unit.integer("layer")?, unit.integer("queue")?);
            let (language, people) = (unit.text("language")?.into(), unit.text("people")?.into());
            *self.tally.entry((batch, layer, queue, language, people)).or_default() += 1;
        }
        Ok(Some(page))
    }
}

async fn require_unused(source: &mut impl Source, name: &str) -> Result<()> {
    match query!("SELECT COUNT(*) FROM project WHERE name = $1", name).one(source).await? {
        true => Err(Error::conflict(format!(
            "There is already a project named \"{name}\". Give this one another name."
        ))),
        false => Ok(()),
    }
}

/// Rows that break the tables' rules are the file's fault, and a full temporary folder is worth telling too.
fn not_unpacked(error: Error) -> Error {
    match error {
        Error::Storage(cause) => Error::invalid(format!("The archive cannot be unpacked: {cause}.")),
        other => other,
    }
}
