//! Imports a system's output as a run: one under the same name for each layer that the files hold. A run fills
//! in short transactions and appears in one. Its preview goes the same way, and stores nothing.

mod arrivals;
mod placing;
mod suggesting;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use goldlens_formats::{Fault, Finding, Outcome, Source};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use utoipa::ToSchema;

use self::arrivals::{ArrivalStep, Arrivals};
use self::placing::{Placed, Placing};
pub use self::suggesting::RunSuggestions;
use super::{FAULTS_SHOWN, HEARTBEAT, ImportFile, ImportOptions, ImportPreview, ImportReport};
use crate::access::Seat;
use crate::db::{Tx, json, query};
use crate::runs::{NewRun, begin_run, documents_in, finish_run, runs_of, store_written};
use crate::{Actor, Error, JobResult, LayerName, RUN_NAME_CHARS, Result, Workbench, counted, run_name};

/// An import that shows no life for this long is cleared away.
const SILENT: Duration = Duration::from_secs(300);
const NO_NAME: &str = "Name the run, as in --as run:NAME.";
const NO_MATCH: &str = "none of its documents has the id or the text of one in the project; a run adds no documents, so import the texts first";

/// What an import as a run stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ImportedRun {
    pub name: String,
    pub layers: Vec<ImportedRunLayer>,
    /// Documents of the files that are none of the project's, and were left out.
    pub unknown: u64,
    /// Documents of the project that the files say nothing about.
    pub missing: u64,
    /// How documents were paired and aligned, where ids or texts differ.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ImportedRunLayer {
    pub layer: String,
    pub documents: u64,
    /// Documents whose text differs from the project's beyond aligning. The run holds them as failed.
    pub failed: u64,
    pub spans: u64,
    /// Whether the layer had a run of this name.
    pub replaces: bool,
}

struct RunImport<'a> {
    workbench: &'a Workbench,
    options: &'a ImportOptions,
    source: String,
    /// The layers that may get a run. Each has its counts, and its run once there is something to store.
    layers: Vec<(Seat, ImportedRunLayer, Option<i64>)>,
    is_preview: bool,
    outcome: ImportedRun,
    report: ImportReport,
    has_failed: bool,
    /// Something is wrong that skipping does not get past.
    is_blocked: bool,
}

impl Workbench {
    pub(super) async fn import_run(
        &self,
        actor: &Actor,
        project: &str,
        files: Vec<ImportFile>,
        options: &ImportOptions,
        on_progress: impl Fn(&ImportReport) + Send + Sync,
    ) -> Result<ImportReport> {
        let name = run_name(options.run.as_deref().ok_or_else(|| Error::invalid(NO_NAME))?)?;
        let (mut import, arrivals) = RunImport::new(self, actor, project, &files, options, name).await?;
        let importing = async {
            import.read(arrivals, files, on_progress).await?;
            import.finish().await
        };
        if let Err(error) = importing.await {
            let mut tx = self.db.write().await?;
            // A run is ready if only the answer to its last commit was lost, and the one that it replaced is gone.
            tx.stage(query!(
                "UPDATE run SET state = 'discarded', expires_at = NULL WHERE id = ANY($1) AND state = 'under_way'",
                import.runs()
            ));
            return tx.commit().await.and(Err(error));
        }
        Ok(import.whole_report())
    }

    pub(super) async fn preview_run(
        &self,
        actor: &Actor,
        project: &str,
        files: Vec<ImportFile>,
        options: &ImportOptions,
    ) -> Result<ImportPreview> {
        let name = options.run.as_deref().map(run_name).transpose()?.map(String::from);
        let name = name.unwrap_or_else(|| name_after(files[0].name()));
        let (mut import, mut arrivals) = RunImport::new(self, actor, project, &files, options, &name).await?;
        (import.is_preview, arrivals.preview) = (true, Some(ImportPreview::default()));
        let preview = import.read(arrivals, files, |_| {}).await?.unwrap_or_default();
        Ok(ImportPreview { is_blocked: import.is_blocked, report: import.whole_report(), ..preview })
    }
}

impl<'a> RunImport<'a> {
    async fn new(
        workbench: &'a Workbench,
        actor: &Actor,
        project: &str,
        files: &[ImportFile],
        options: &'a ImportOptions,
        name: &str,
    ) -> Result<(RunImport<'a>, Arrivals)> {
        let mut reader = workbench.db.read().await?;
        let seats = match &options.layer {
            Some(layer) => {
                vec![Seat::find(&mut reader, actor, &LayerName::new(project, layer)).await?.managing()?]
            }
            None => Seat::managing_project(&mut reader, actor, project).await?,
        };
        let (mut layers, mut schemas) = (Vec::new(), Vec::new());
        for seat in seats {
            let replaces = runs_of(&mut reader, seat.layer)
                .await?
                .iter()
                .any(|run| run.name == name && !run.is_importing);
            let counts = ImportedRunLayer { layer: seat.layer_name.clone(), replaces, ..Default::default() };
            schemas
                .push((seat.layer_name.clone(), Arc::clone(&workbench.schema_of(&mut reader, &seat).await?)));
            layers.push((seat, counts, None));
        }
        let missing = documents_in(&mut reader, layers[0].0.project).await?;
        let import = RunImport {
            workbench,
            options,
            source: options.batch_name(files)?,
            layers,
            is_preview: false,
            outcome: ImportedRun { name: name.into(), missing, ..ImportedRun::default() },
            report: ImportReport::default(),
            has_failed: false,
            is_blocked: false,
        };
        Ok((import, Arrivals::new(schemas, options.clone())?))
    }

    /// The files are read on a thread of their own, beside the writing. Gives what a preview shows of them.
    async fn read(
        &mut self,
        arrivals: Arrivals,
        files: Vec<ImportFile>,
        on_progress: impl Fn(&ImportReport),
    ) -> Result<Option<ImportPreview>> {
        let first_file = files[0].name().to_owned();
        let mut placing = Placing::new(self.layers[0].0.project);
        let (sender, mut steps) = mpsc::channel(2);
        let reading = tokio::task::spawn_blocking(move || arrivals.run(files, &sender));
        while self.is_preview || !self.has_failed || self.report.problems.len() < FAULTS_SHOWN {
            let ArrivalStep { documents, faults, findings, passed_over, progress, .. } =
                match tokio::time::timeout(4 * HEARTBEAT, steps.recv()).await {
                    Ok(Some(step)) => step,
                    Ok(None) => break,
                    Err(_) => ArrivalStep::default(),
                };
            faults.into_iter().for_each(|fault| self.lose(fault));
            findings.into_iter().for_each(|finding| self.note(finding));
            self.report.passed_over.extend(passed_over);
            if let Some(progress) = progress {
                (self.report.bytes_read, self.report.bytes_total) = progress;
            }
            let placed = placing.place_alike(self.workbench, documents).await?;
            self.store(placed).await?;
            on_progress(&self.report);
        }
        drop(steps);
        let preview = reading.await.map_err(Error::storage)?;
        if self.has_failed && !self.is_preview {
            return Ok(None);
        }
        let mut rest = placing.place_the_rest(self.workbench).await?;
        (self.outcome.unknown, self.outcome.notes) = (rest.unknown, rest.notes);
        while !rest.placed.is_empty() {
            let from = rest.placed.len().saturating_sub(arrivals::DOCUMENTS_PER_STEP);
            self.store(rest.placed.split_off(from)).await?;
        }
        // The rest of the files may hold what seems to be lacking, or be needed to place what was read.
        if preview.as_ref().is_some_and(|preview| preview.is_partial) {
            (self.outcome.unknown, self.outcome.missing) = (0, 0);
            return Ok(preview);
        }
        if self.report.documents == 0 && !self.is_blocked && self.report.skipped == 0 {
            self.lose(Fault { file: first_file, line: None, message: NO_MATCH.into(), fatal: true });
        }
        // What cannot be placed is named, and stops nothing: a system's output may well be of more texts, or fewer.
        rest.findings.into_iter().for_each(|finding| self.report.add(finding, true));
        Ok(preview)
    }

    /// Also shows that the import is alive.
    async fn store(&mut self, placed: Vec<Placed>) -> Result<()> {
        let mut rows: Vec<Vec<_>> = self.layers.iter().map(|_| Vec::new()).collect();
        for Placed { row, is_present, answers } in placed {
            let mut is_answered = false;
            for (name, answer) in answers {
                let Some(at) = self.layers.iter().position(|(seat, ..)| seat.layer_name == name) else {
                    continue;
                };
                let counts = &mut self.layers[at].1;
                match &answer {
                    _ if !is_present => {}
                    Ok(layer) => {
                        (counts.documents, is_answered) = (counts.documents + 1, true);
                        counts.spans += layer.annotation.spans.len() as u64;
                    }
                    Err(_) => counts.failed += 1,
                }
                if !self.is_preview && !self.has_failed {
                    rows[at].push((row, answer.map(|layer| json(&layer))));
                }
            }
            self.report.documents += u64::from(is_answered);
            self.outcome.missing = self.outcome.missing.saturating_sub(is_present.into());
        }
        if self.is_preview || self.has_failed {
            return Ok(());
        }
        let mut tx = self.write().await?;
        let (pace, now) = (self.workbench.pace(&mut tx).await?, self.workbench.clock.now());
        let mut runs = Vec::new();
        for ((seat, _, run), rows) in self.layers.iter().zip(rows) {
            let (name, source, granularity) = (&self.outcome.name, &self.source, self.options.granularity);
            let new = NewRun { name, source, granularity, expected: None };
            let run = if run.is_none() && !rows.is_empty() {
                Some(begin_run(&mut tx, seat, new, now).await?)
            } else {
                *run
            };
            if let Some(run) = run {
                store_written(&mut tx, run, rows).await?.then_some(()).ok_or_else(overtaken)?;
                tx.stage(query!("UPDATE run SET expires_at = $2 WHERE id = $1", run, now + SILENT));
            }
            runs.push(run);
        }
        pace.commit(tx).await?;
        // Only now, since the id of a run that was not committed is given out again.
        self.layers.iter_mut().zip(runs).for_each(|((.., own), run)| *own = run);
        Ok(())
    }

    async fn finish(&self) -> Result<()> {
        if self.has_failed || self.report.documents == 0 {
            let problems = self.report.problems.iter().take(FAULTS_SHOWN).cloned().collect();
            return Err(Error::Invalid { message: "Nothing was imported.".into(), problems });
        }
        let (summary, details) = self.workbench.summarise_import(&self.whole_report()).await?;
        let mut tx = self.write().await?;
        self.workbench.note_job_result(&mut tx, &JobResult::Import(summary), &details);
        for run in self.runs() {
            finish_run(&mut tx, run).await?.then_some(()).ok_or_else(overtaken)?;
        }
        tx.commit().await
    }

    async fn write(&self) -> Result<Tx> {
        match self.options.stop.load(Ordering::Relaxed) {
            true => Err(Error::conflict("The import was cancelled, and nothing was imported.")),
            false => self.workbench.db.write().await,
        }
    }

    fn runs(&self) -> Vec<i64> {
        self.layers.iter().filter_map(|(.., run)| *run).collect()
    }

    fn lose(&mut self, fault: Fault) {
        self.is_blocked |= fault.fatal;
        self.has_failed |= fault.fatal || !self.options.skip_bad;
        self.report.add(fault.into(), true);
    }

    fn note(&mut self, finding: Finding) {
        self.has_failed |= finding.outcome == Outcome::SetAside && !self.options.skip_bad;
        self.report.add(finding, false);
    }

    fn whole_report(&self) -> ImportReport {
        let layers = self.layers.iter().map(|(_, counts, _)| counts.clone());
        let layers = layers.filter(|counts| counts.documents + counts.failed > 0).collect();
        ImportReport { run: Some(ImportedRun { layers, ..self.outcome.clone() }), ..self.report.clone() }
    }
}

impl fmt::Display for ImportedRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, ImportedRunLayer { layer, documents, failed, spans, replaces }) in
            self.layers.iter().enumerate()
        {
            let (gap, verb) =
                (if position > 0 { " " } else { "" }, if *replaces { "Replaced" } else { "Stored" });
            let (documents, spans) = (counted(*documents, "document"), counted(*spans, "span"));
            let failed = if *failed > 0 {
                format!("; {failed} failed, since the texts differ")
            } else {
                String::new()
            };
            write!(f, "{gap}{verb} the run {} in {layer}: {documents}, {spans}{failed}.", self.name)?;
        }
        self.remarks().iter().try_for_each(|remark| write!(f, " {remark}"))
    }
}

impl ImportedRun {
    /// Sentences on how the files and the project differ.
    pub fn remarks(&self) -> Vec<String> {
        let counts = [
            (self.unknown, "Left out: ", " that the project lacks."),
            (self.missing, "The files say nothing about ", " of the project."),
        ];
        let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
        let counts =
            counts.map(|(count, before, after)| format!("{before}{}{after}", counted(count, "document")));
        self.notes.iter().cloned().chain(counts).collect()
    }
}

fn overtaken() -> Error {
    Error::conflict("The run was deleted, or another import took its name, so nothing was imported.")
}

/// A name for a preview to offer.
fn name_after(file: &str) -> String {
    let stem = Source::in_memory(file, []).stem().to_owned();
    let words = stem.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_' && letter != '.');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    run_name(&name[..name.len().min(RUN_NAME_CHARS)]).unwrap_or("run").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_gives_a_name_that_a_run_can_have() {
        let names = ["out/mic-cis.txt", "AIDA KORE50 (2).ttl", "결과.jsonl"].map(name_after);
        assert_eq!(names, ["mic-cis", "AIDA-KORE50-2", "run"]);
    }
}
