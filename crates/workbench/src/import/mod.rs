//! An import fills an unreleased batch in short transactions, and appears in one. Until then nobody sees
//! it, and if it fails or is interrupted it is cleared away.

mod cutting;
mod filling;
mod preparing;
mod recovery;
mod repeats;
mod suggestions;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use goldlens_formats::Format;
use goldlens_model::Schema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use utoipa::ToSchema;

use self::filling::Filling;
use self::preparing::{Preparer, Step};
use crate::access::Seat;
use crate::db::query;
use crate::routing::People;
use crate::test_units::check_test_limit;
use crate::unit::{add_to_partition, add_to_tally};
use crate::{Actor, Error, Result, Workbench, counted};

const HEARTBEAT: Duration = Duration::from_millis(500);
/// An import that stops lists this many of its faults.
const FAULTS_SHOWN: usize = 20;
/// With `skip_bad`, this many are listed, and the rest counted.
const SKIPS_SHOWN: usize = 1000;

pub enum ImportFile {
    /// `name` is what messages call it, and its extension tells the format.
    OnDisk {
        name: String,
        path: PathBuf,
    },
    InMemory {
        name: String,
        bytes: Vec<u8>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportAs {
    /// Texts to annotate. Annotations in the files are ignored.
    #[default]
    Text,
    /// What the files' annotations cover is gold; the rest is to annotate.
    Gold,
    /// The same, and that gold goes out as hidden test units.
    Tests,
    /// The annotations are shown to annotators as suggestions. Texts that are not there yet are added.
    Suggestions,
}

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub kind: ImportAs,
    /// The layer that takes the gold. By default, the one that the file names.
    pub layer: Option<String>,
    pub format: Option<Format>,
    pub encoding: Option<String>,
    /// For documents that name none.
    pub language: Option<String>,
    /// For documents that name none.
    pub partition: Option<String>,
    /// Leave faulty documents out and list them, rather than stop.
    pub skip_bad: bool,
    /// Put the file's name before each id, for files that number their documents alike.
    pub prefix_ids: bool,
    /// From a label in the files to one of the layer's.
    pub map_labels: BTreeMap<String, String>,
    /// Add the labels that the layer lacks.
    pub add_labels: bool,
    /// The batch's name. By default, the first file's.
    pub batch: Option<String>,
    pub priority: i32,
    /// People per unit, from 2 (the default) to 26.
    pub annotators: Option<u32>,
    /// Give every unit to every annotator.
    pub pilot: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct ImportReport {
    /// New documents, and their units in all layers.
    pub documents: u64,
    pub units: u64,
    /// Units that became gold, new or not.
    pub gold_units: u64,
    /// Of those, or of earlier gold, the units that became hidden tests.
    pub test_units: u64,
    /// Units that were given suggestions.
    pub suggested_units: u64,
    /// Suggestions that were left out, since they cross the edge of a unit.
    pub cut_suggestions: u64,
    /// The share of units that go out without their suggestions, where there are any.
    pub withheld_percent: u32,
    /// Documents that were there already, and are as they were.
    pub unchanged: u64,
    /// Documents left out by `skip_bad`.
    pub skipped: u64,
    /// Why, for the first thousand.
    pub problems: Vec<String>,
    pub added_labels: Vec<String>,
}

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
        let mut reader = self.db.read().await?;
        let seats = Seat::managing_project(&mut reader, actor, project).await?;
        let mut layers = Vec::new();
        for seat in &seats {
            layers.push((
                seat.clone(),
                Schema::clone(&*self.schema_of(&mut reader, seat).await?),
                seat.team(&mut reader).await?,
            ));
        }
        drop(reader);
        let name = options.batch_name(&files)?;
        let preparer = Preparer::new(layers, options.clone())?;

        let batch = self.open_batch(actor, seats[0].project, &name, &options).await?;
        let mut filling = Filling::new(batch, seats, &options);
        let outcome = match self.fill(&mut filling, preparer, files, on_progress).await {
            Ok(schemas) => self.release_batch(actor, &filling, &schemas).await,
            Err(error) => Err(error),
        };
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
                Ok(Some(Step { documents, faults })) => {
                    faults.into_iter().for_each(|fault| filling.note(fault.to_string(), fault.fatal));
                    self.store(filling, documents).await?;
                    on_progress(&filling.report);
                }
                Ok(None) => break,
                Err(_) => self.continue_batch(filling).await?.commit().await?,
            }
            if filling.has_failed && filling.report.problems.len() >= FAULTS_SHOWN {
                break;
            }
        }
        drop(steps);
        let schemas = preparing.await.map_err(Error::storage)?;
        let ImportReport { documents, gold_units, test_units, suggested_units, unchanged, skipped, .. } =
            filling.report;
        if filling.has_failed
            || (skipped > 0 && documents + gold_units + test_units + suggested_units + unchanged == 0)
        {
            let problems = filling.report.problems.iter().take(FAULTS_SHOWN).cloned().collect();
            return Err(Error::Invalid { message: "Nothing was imported.".into(), problems });
        }
        Ok(schemas)
    }

    /// Returns the labels that it added.
    async fn release_batch(
        &self,
        actor: &Actor,
        filling: &Filling,
        schemas: &[Schema],
    ) -> Result<Vec<String>> {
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
                let old = before.label_names();
                added.extend(schema.label_names().into_iter().filter(|name| !old.contains(name)));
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
        tx.commit().await.map(|()| added)
    }
}

impl ImportOptions {
    fn batch_name(&self, files: &[ImportFile]) -> Result<String> {
        let first =
            files.first().ok_or_else(|| Error::invalid("Choose at least one file to import."))?.name();
        let first = first.rsplit(['/', '\\']).next().unwrap_or(first);
        match (self.batch.as_deref().filter(|name| !name.trim().is_empty()), files.len()) {
            (Some(name), _) => crate::short_text("A batch's name", name, 200).map(String::from),
            (None, 1) => Ok(first.into()),
            (None, count) => Ok(format!("{first} and {} more", count - 1)),
        }
    }
}

impl ImportFile {
    pub fn name(&self) -> &str {
        match self {
            ImportFile::OnDisk { name, .. } | ImportFile::InMemory { name, .. } => name,
        }
    }
}

impl fmt::Display for ImportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Imported {} in {}", counted(self.documents, "document"), counted(self.units, "unit"))?;
        let notes = [
            (self.gold_units, format!("{} became gold", counted(self.gold_units, "unit"))),
            (self.test_units, format!("{} hidden", counted(self.test_units, "test unit"))),
            (self.suggested_units, format!("suggestions for {}", counted(self.suggested_units, "unit"))),
            (
                self.withheld_percent.into(),
                format!("{}% of units go out without them, to measure their effect", self.withheld_percent),
            ),
            (
                self.cut_suggestions,
                format!(
                    "{} left out for crossing the edge of a unit",
                    counted(self.cut_suggestions, "suggestion")
                ),
            ),
            (self.unchanged, format!("{} already there", counted(self.unchanged, "document"))),
            (self.skipped, format!("{} left out", counted(self.skipped, "faulty document"))),
            (self.added_labels.len() as u64, format!("labels added: {}", self.added_labels.join(", "))),
        ];
        notes.iter().filter(|(count, _)| *count > 0).try_for_each(|(_, note)| write!(f, "; {note}"))?;
        f.write_str(".")
    }
}

impl ImportAs {
    const ALL: [ImportAs; 4] = [ImportAs::Text, ImportAs::Gold, ImportAs::Tests, ImportAs::Suggestions];

    pub fn name(self) -> &'static str {
        match self {
            ImportAs::Text => "text",
            ImportAs::Gold => "gold",
            ImportAs::Tests => "tests",
            ImportAs::Suggestions => "suggestions",
        }
    }
}

impl std::str::FromStr for ImportAs {
    type Err = String;
    fn from_str(name: &str) -> Result<ImportAs, String> {
        let found = ImportAs::ALL.into_iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| {
            format!("\"{name}\" is not a way to import; choose text, gold, suggestions or tests")
        })
    }
}
