//! Offers a run's answers to annotators, as a batch of suggestions like any that is imported.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use goldlens_formats::{FindingKind, Record};
use goldlens_model::Schema;
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Tx, query};
use crate::import::document::Prepared;
use crate::import::filling::Filling;
use crate::import::fitting::Census;
use crate::import::labelling::Labelling;
use crate::import::preparing::{Preparer, Step};
use crate::import::{ImportAs, ImportLabelSet, ImportOptions, ImportReport, PreviewLabel, suggestions};
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, RunDocument, RunReader, RunState, Workbench, counted};

/// A message lists this many labels.
const LABELS_LISTED: usize = 20;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunSuggestions {
    /// Units that were given suggestions.
    pub units: u64,
    /// The share of units that go out without them.
    pub withheld_percent: u32,
    /// The run's labels. Whatever has one that is read as none of the layer's was left out.
    pub labels: Vec<PreviewLabel>,
    /// Suggestions that cross the edge of a unit, and were left out.
    pub cut: u64,
    /// What else the layer could not take.
    pub set_aside: u64,
    /// Why, for the first thousand.
    pub problems: Vec<String>,
}

impl Workbench {
    /// Happens whole or not at all, and takes the place of earlier suggestions in the units that the run answered.
    /// A label goes where `map_labels` says, and nowhere if that is empty; otherwise to itself, or to the one that
    /// it most likely means.
    pub async fn suggest_run(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        map_labels: BTreeMap<String, String>,
    ) -> Result<RunSuggestions> {
        self.suggest_run_and(actor, layer, name, map_labels, |_, _| {}).await
    }

    /// `also` adds to the transaction in which the suggestions appear.
    pub(crate) async fn suggest_run_and(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        map_labels: BTreeMap<String, String>,
        also: impl FnOnce(&mut Tx, &RunSuggestions) + Send,
    ) -> Result<RunSuggestions> {
        let (seat, mut preparer) = self.run_preparer(actor, layer, map_labels).await?;
        let run = self.run(actor, layer, name).await?;
        if run.state != RunState::Ready {
            return Err(Error::conflict("The run is still under way."));
        } else if crate::services::was_given_gold(&mut self.db.read().await?, run.id).await? {
            return Err(Error::conflict(
                "This run was given the gold's mentions to link, so it would show the gold to annotators.",
            ));
        }
        self.finish_added_layers(&layer.project).await?;
        let batch = self.open_batch(actor, seat.project, &format!("run {name}"), &preparer.options).await?;
        let mut filling = Filling::new(batch, vec![seat], &preparer.options);
        let suggesting = async {
            let mut reader = self.read_run(actor, layer, name).await?;
            if reader.run.id != run.id {
                return Err(Error::conflict("The run has just been replaced. Try again."));
            }
            while let Some(documents) = reader.next().await? {
                let step;
                (preparer, step) = prepared(preparer, documents).await?;
                self.store_suggested(&mut filling, step).await?;
            }
            let labels = labels_of(&preparer);
            check_some_are_left(&filling.report, &labels)?;
            let schema = Schema::clone(&preparer.layers[0].1);
            let offered = RunSuggestions::of(&filling.report, labels);
            let (mut tx, _) = self.stage_release(actor, &filling, &[schema]).await?;
            also(&mut tx, &offered);
            tx.commit().await.map(|()| offered)
        };
        let outcome = suggesting.await;
        if outcome.is_err() {
            self.abandon(batch).await?;
        }
        self.finish_batch(batch).await?;
        outcome
    }

    /// How `suggest_run` would read the labels of the run's first documents.
    pub async fn run_labels(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        map_labels: BTreeMap<String, String>,
    ) -> Result<Vec<PreviewLabel>> {
        let (_, preparer) = self.run_preparer(actor, layer, map_labels).await?;
        let mut reader: RunReader = self.read_run(actor, layer, name).await?;
        let documents = reader.next().await?.unwrap_or_default();
        drop(reader);
        Ok(labels_of(&prepared(preparer, documents).await?.0))
    }

    async fn run_preparer(
        &self,
        actor: &Actor,
        layer: &LayerName,
        map_labels: BTreeMap<String, String>,
    ) -> Result<(Seat, Preparer)> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        let schema = Schema::clone(&*self.schema_of(&mut reader, &seat).await?);
        let is_known = |name: &str| {
            let base = schema.split_subtype(name).0;
            ImportLabelSet::all_of(&schema).any(|set| set.has(&schema, name) || set.has(&schema, base))
        };
        if let Some(unknown) = map_labels.values().find(|to| !to.is_empty() && !is_known(to)) {
            return Err(Error::invalid(format!("The layer has no label \"{unknown}\".")));
        }
        let (kind, layer) = (ImportAs::Suggestions, Some(seat.layer_name.clone()));
        let options = ImportOptions { kind, layer, map_labels, skip_bad: true, ..ImportOptions::default() };
        let team = seat.team(&mut reader).await?;
        let mut preparer = Preparer::new(vec![(seat.clone(), schema, team)], options)?;
        preparer.census = Some(vec![Census::new()]);
        Ok((seat, preparer))
    }

    async fn store_suggested(&self, filling: &mut Filling, (rows, step): (Vec<i64>, Step)) -> Result<()> {
        step.faults.into_iter().for_each(|fault| filling.lose(fault));
        // The table of labels tells of those.
        let findings = step.findings.into_iter().filter(|finding| finding.kind != FindingKind::UnknownLabel);
        findings.for_each(|finding| filling.note(finding));
        let mut tx = self.continue_batch(filling).await?;
        let pace = self.pace(&mut tx).await?;
        // The run is read from a snapshot, and a document may have been purged since.
        let present =
            query!("SELECT id FROM document WHERE id = ANY($1) AND standing = 'present'", rows.clone());
        let present: HashSet<i64> = present.all(&mut tx).await?.into_iter().collect();
        let documents = rows.into_iter().zip(step.documents).filter(|(row, _)| present.contains(row));
        let documents: Vec<(i64, Prepared)> = documents.collect();
        suggestions::store(&mut tx, filling, documents).await?;
        pace.commit(tx).await
    }
}

/// Gives the row of each document that could be prepared.
async fn prepared(
    mut preparer: Preparer,
    documents: Vec<RunDocument>,
) -> Result<(Preparer, (Vec<i64>, Step))> {
    let preparing = off_thread(move || {
        let (mut rows, mut step) = (Vec::new(), Step::default());
        for RunDocument { number, document, .. } in documents.into_iter().filter(|one| one.failure.is_none())
        {
            let schema = &preparer.layers[0].1;
            for span in document.layers.values().flat_map(|layer| &layer.annotation.spans) {
                let (set, label) = (ImportLabelSet::Spans, &span.label);
                if !set.has(schema, label) && !preparer.options.map_labels.contains_key(label) {
                    let likely = set.likely(schema, label).unwrap_or_default();
                    preparer.options.map_labels.insert(label.clone(), likely.into());
                }
            }
            let mut record = Record::default();
            (record.file, record.document) = (document.id.clone(), document);
            preparer.add(&mut step, Ok(record));
            rows.resize(step.documents.len(), number);
        }
        (preparer, (rows, step))
    });
    preparing.await
}

fn labels_of(Preparer { layers, first_schemas, options, census, .. }: &Preparer) -> Vec<PreviewLabel> {
    let (seat, schema, _) = &layers[0];
    let labelling =
        Labelling { options, layer: &seat.layer_name, base_version: schema.version, schemas: first_schemas };
    census.iter().flatten().flat_map(|census| labelling.read(schema, census.clone())).collect()
}

/// Suggestions with nothing in them would only hide the ones that are there.
fn check_some_are_left(report: &ImportReport, labels: &[PreviewLabel]) -> Result<()> {
    let of_spans = || labels.iter().filter(|label| label.of == ImportLabelSet::Spans);
    let is_none_read = of_spans().next().is_some() && of_spans().all(|label| label.read_as.is_none());
    if is_none_read && of_spans().all(|label| label.name.is_empty()) {
        return Err(Error::invalid(
            "The run's mentions have no labels, so nothing was suggested. Choose one of the layer's for them.",
        ));
    } else if is_none_read {
        let names: Vec<String> =
            of_spans().take(LABELS_LISTED).map(|label| format!("\"{}\"", label.name)).collect();
        return Err(Error::invalid(format!(
            "None of the run's labels ({}) is one of the layer's, so nothing was suggested. Map them to the layer's labels.",
            names.join(", ")
        )));
    } else if report.suggested_units == 0 {
        let problems = report.problems.iter().take(LABELS_LISTED).cloned().collect();
        return Err(Error::Invalid { message: "The run has nothing to suggest.".into(), problems });
    }
    Ok(())
}

impl RunSuggestions {
    fn of(report: &ImportReport, labels: Vec<PreviewLabel>) -> RunSuggestions {
        RunSuggestions {
            units: report.suggested_units,
            withheld_percent: report.withheld_percent,
            labels,
            cut: report.cut_suggestions,
            set_aside: report.set_aside + report.skipped,
            problems: report.problems.clone(),
        }
    }

    /// A sentence for each thing that was changed or left out.
    pub fn notes(&self) -> Vec<String> {
        let listed = |is_left_out: bool| {
            let changed = self.labels.iter().filter(|label| label.read_as.as_ref() != Some(&label.name));
            let shown = changed.filter(|label| label.read_as.is_none() == is_left_out).map(|label| {
                let name = if label.name.is_empty() { "no label" } else { &label.name };
                let target = label.read_as.as_ref().map(|to| format!(" as {to}")).unwrap_or_default();
                format!("{name}{target} ({})", label.mentions)
            });
            let mut shown: Vec<String> = shown.take(LABELS_LISTED + 1).collect();
            shown.iter_mut().skip(LABELS_LISTED).for_each(|last| *last = "…".into());
            shown.join(", ")
        };
        let (mapped, left_out) = (listed(false), listed(true));
        let notes = [
            (!mapped.is_empty(), format!("Read: {mapped}.")),
            (!left_out.is_empty(), format!("Left out: {left_out}.")),
            (
                self.cut > 0,
                format!("{} left out for crossing the edge of a unit.", counted(self.cut, "suggestion")),
            ),
            (
                self.set_aside > 0,
                format!("{} that the layer cannot take left out.", counted(self.set_aside, "answer")),
            ),
            (
                self.withheld_percent > 0,
                format!(
                    "{}% of units go out without suggestions, to measure their effect.",
                    self.withheld_percent
                ),
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note).collect()
    }
}

impl fmt::Display for RunSuggestions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Suggestions for {}.", counted(self.units, "unit"))?;
        self.notes().iter().try_for_each(|note| write!(f, " {note}"))
    }
}
