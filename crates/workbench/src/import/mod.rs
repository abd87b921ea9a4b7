//! An import fills an unreleased batch in short transactions, and appears in one. Until then nobody sees
//! it, and if it fails or is interrupted it is cleared away.

mod checking;
mod cutting;
mod document;
mod filling;
mod fitting;
mod labelling;
mod matching;
mod options;
mod preparing;
mod preview;
mod recovery;
mod repeats;
mod report;
mod run;
mod sharing;
mod stored;
mod suggestions;
mod versions;

use std::sync::atomic::Ordering;
use std::time::Duration;

use goldlens_model::Schema;
use tokio::sync::mpsc;

pub(crate) use self::checking::is_indivisible;
use self::filling::Filling;
pub use self::labelling::ImportLabelSet;
pub use self::options::*;
use self::preparing::{Preparer, Step};
pub use self::preview::*;
pub use self::report::*;
pub use self::run::{ImportedRun, ImportedRunLayer, RunSuggestions};
pub(crate) use self::sharing::{Reach, positions};
use crate::access::Seat;
use crate::db::{Tx, query};
use crate::routing::People;
use crate::test_units::check_test_limit;
use crate::unit::{add_to_partition, add_to_tally};
use crate::{Actor, Error, JobResult, Result, Workbench};

const HEARTBEAT: Duration = Duration::from_millis(500);
/// An import that stops lists this many of its faults.
const FAULTS_SHOWN: usize = 20;

impl Workbench {
    /// Happens whole or not at all. `on_progress` is given the running counts.
    pub async fn import(
        &self,
        actor: &Actor,
        project: &str,
        files: Vec<ImportFile>,
        options: ImportOptions,
        on_progress: impl Fn(&ImportReport) + Send + Sync,
    ) -> Result<ImportReport> {
        if options.kind == ImportAs::Run {
            return self.import_run(actor, project, files, &options, on_progress).await;
        }
        let (seats, mut preparer) = self.preparer(actor, project, &options).await?;
        let name = options.batch_name(&files)?;
        let mut links = crate::LinkResolver::default();
        if options.kind != ImportAs::Text {
            links = self.local_links(seats[0].project, seats[0].layer).await?;
            preparer.links = self.with_cached_links(seats[0].project, links.clone()).await?;
        }
        self.finish_added_layers(project).await?;

        let batch = self.open_batch(actor, seats[0].project, &name, &options).await?;
        let mut filling = Filling::new(batch, seats, &options);
        filling.links = links;
        let importing = async {
            let schemas = self.fill(&mut filling, preparer, files, on_progress).await?;
            let (summary, details) = self.summarise_import(&filling.report).await?;
            let (mut tx, added) = self.stage_release(actor, &filling, &schemas).await?;
            let result = JobResult::Import(ImportReport { added_labels: added.clone(), ..summary });
            self.note_job_result(&mut tx, &result, &details);
            tx.commit().await.map(|()| added)
        };
        let outcome = importing.await;
        if outcome.is_err() {
            self.abandon(batch).await?;
        }
        // Clears an abandoned batch away, or hands a released one's gold to the units that were there before.
        self.finish_batch(batch).await?;
        outcome.map(|added_labels| ImportReport { added_labels, ..filling.report })
    }

    /// Whether the actor may import, so that an upload can be refused before it is received.
    pub async fn check_can_import(&self, actor: &Actor, project: &str) -> Result<()> {
        Seat::managing_project(&mut self.db.read().await?, actor, project).await.map(drop)
    }

    async fn preparer(
        &self,
        actor: &Actor,
        project: &str,
        options: &ImportOptions,
    ) -> Result<(Vec<Seat>, Preparer)> {
        let mut reader = self.db.read().await?;
        let seats = Seat::managing_project(&mut reader, actor, project).await?;
        let mut layers = Vec::new();
        for seat in &seats {
            let schema = Schema::clone(&*self.schema_of(&mut reader, seat).await?);
            layers.push((seat.clone(), schema, seat.team(&mut reader).await?));
        }
        for member in options.map_annotators.values() {
            versions::require_member(&mut reader, &seats, member).await?;
        }
        Ok((seats, Preparer::new(layers, options.clone())?))
    }

    /// Reading and segmenting run on a thread of their own, beside the writing.
    async fn fill(
        &self,
        filling: &mut Filling,
        preparer: Preparer,
        files: Vec<ImportFile>,
        on_progress: impl Fn(&ImportReport),
    ) -> Result<Vec<Schema>> {
        let (sender, mut steps) = mpsc::channel(2);
        let preparing = tokio::task::spawn_blocking(move || preparer.run(files, &sender));
        loop {
            match tokio::time::timeout(HEARTBEAT, steps.recv()).await {
                Ok(Some(Step { documents, faults, findings, passed_over, progress, .. })) => {
                    faults.into_iter().for_each(|fault| filling.lose(fault));
                    findings.into_iter().for_each(|finding| filling.note(finding));
                    filling.report.passed_over.extend(passed_over);
                    (filling.report.bytes_read, filling.report.bytes_total) = progress;
                    self.store(filling, documents).await?;
                    on_progress(&filling.report);
                }
                Ok(None) => break,
                Err(_) => self.continue_batch(filling).await?.commit().await?,
            }
            if filling.stop.load(Ordering::Relaxed) {
                return Err(Error::conflict("The import was cancelled, and nothing was imported."));
            } else if filling.has_failed && filling.report.problems.len() >= FAULTS_SHOWN {
                break;
            }
        }
        drop(steps);
        let schemas = preparing.await.map_err(Error::storage)?;
        let report = &filling.report;
        let gained = report.documents
            + report.gold_units
            + report.test_units
            + report.suggested_units
            + report.versions;
        if filling.has_failed || (report.skipped + report.set_aside > 0 && gained + report.unchanged == 0) {
            let problems = filling.report.problems.iter().take(FAULTS_SHOWN).cloned().collect();
            return Err(Error::Invalid { message: "Nothing was imported.".into(), problems });
        }
        Ok(schemas)
    }

    /// The transaction that releases the batch, and the labels that it adds.
    async fn stage_release(
        &self,
        actor: &Actor,
        filling: &Filling,
        schemas: &[Schema],
    ) -> Result<(Tx, Vec<String>)> {
        let mut tx = self.continue_batch(filling).await?;
        let mut added = Vec::new();
        for (seat, schema) in filling.seats.iter().zip(schemas) {
            let current = Seat::of(&mut tx, actor.id, seat.layer).await?;
            let before = self.schema_of(&mut tx, seat).await?;
            let adds_labels = schema.version != seat.schema_version;
            if self.schema_of(&mut tx, &current).await?.style != before.style
                || (adds_labels && current.schema_version != seat.schema_version)
            {
                return Err(Error::conflict(
                    "The layer's schema changed during the import, so nothing was imported. Try again.",
                ));
            } else if adds_labels {
                added.extend(labelling::added_names(&before, schema));
                self.save_schema(&mut tx, actor, seat.layer, schema);
            }
            if filling.suggested_layers.contains(&seat.layer) {
                tx.stage(query!("UPDATE layer SET has_suggestions = 1 WHERE id = $1", seat.layer));
            } else if filling.kind == ImportAs::Tests {
                let arriving = query!(
                    "SELECT COUNT(*) FROM arriving_gold g JOIN unit u ON u.id = g.unit WHERE g.batch = $1 AND u.layer + 0 = $2",
                    filling.batch,
                    seat.layer
                );
                let arriving = arriving.one(&mut tx).await?;
                check_test_limit(&mut tx, seat.layer, arriving).await?;
            }
        }
        for ((layer, queue, language), units) in &filling.tallies {
            add_to_tally(&mut tx, (filling.batch, *layer), *queue, language, &People::default(), *units);
        }
        for ((layer, partition, status), units) in &filling.partitions {
            add_to_partition(&mut tx, *layer, partition, *status, *units);
        }
        tx.stage(query!("UPDATE batch SET state = 'released' WHERE id = $1", filling.batch));
        if filling.kind != ImportAs::Tests && filling.report.gold_units > 0 {
            self.announce_import(&mut tx, &filling.seats[0], filling.batch, filling.report.gold_units)
                .await?;
        }
        Ok((tx, added))
    }
}
