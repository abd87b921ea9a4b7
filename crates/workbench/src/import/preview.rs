//! What an import would do, without storing anything.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use goldlens_formats::{FileOutline, likely_label};
use goldlens_model::{Annotation, Document, IndexedText, Offset, Range};
use serde::Serialize;
use utoipa::ToSchema;

use super::preparing::{Preparer, Step};
use super::{ImportFile, ImportOptions, ImportReport};
use crate::{Actor, Error, Result, Workbench};

/// Large files are read for this long, and the rest is left to the import.
const READING: Duration = Duration::from_secs(1);
const FILES_SHOWN: usize = 50;
const SAMPLES: usize = 5;
const SAMPLE_CHARS: Offset = Offset(600);

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct ImportPreview {
    /// The first fifty, with their formats and columns.
    pub files: Vec<FileOutline>,
    /// Only the start of the files was read; `report` says how many bytes.
    pub is_partial: bool,
    /// As if none of the documents were stored yet, and what is bad were skipped.
    pub report: ImportReport,
    /// Something is wrong that skipping does not get past.
    pub is_blocked: bool,
    pub mentions: u64,
    pub labels: Vec<PreviewLabel>,
    /// People whose own annotations the files hold, with their number of documents.
    pub annotators: BTreeMap<String, u64>,
    pub samples: Vec<PreviewSample>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PreviewLabel {
    /// As the files have it; empty for mentions without one.
    pub name: String,
    pub mentions: u64,
    /// The layer's label that it is read as, if any.
    pub read_as: Option<String>,
    /// Otherwise, the one that was probably meant.
    pub likely: Option<String>,
}

/// The start of a document, with the labels of the files.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PreviewSample {
    pub id: String,
    pub text: String,
    pub is_cut: bool,
    pub annotation: Option<Annotation>,
}

impl Workbench {
    pub async fn preview_import(
        &self,
        actor: &Actor,
        project: &str,
        files: Vec<ImportFile>,
        options: ImportOptions,
    ) -> Result<ImportPreview> {
        options.batch_name(&files)?;
        let (_, preparer) = self.preparer(actor, project, &options).await?;
        tokio::task::spawn_blocking(move || preview(preparer, files, &options)).await.map_err(Error::storage)
    }
}

fn preview(mut preparer: Preparer, files: Vec<ImportFile>, options: &ImportOptions) -> ImportPreview {
    let (mut preview, first, known) =
        (ImportPreview::default(), files[0].name().to_owned(), preparer.label_names());
    let mut step = Step::default();
    match preparer.open(files) {
        Err(fault) => step.faults.push(fault),
        Ok(mut reading) => {
            (preview.files, preview.report.passed_over) =
                (reading.outline(FILES_SHOWN), reading.passed_over());
            let start = Instant::now();
            for record in reading.by_ref() {
                preview.is_partial = start.elapsed() > READING && preview.report.documents > 0;
                if preview.is_partial {
                    break;
                }
                if let Some(record) = record.as_ref().ok().filter(|record| !record.lacks_text) {
                    preview.look_at(&record.document);
                }
                preparer.add(&mut step, record);
                preview.take(std::mem::take(&mut step));
            }
            (preview.report.bytes_read, preview.report.bytes_total) = reading.progress();
            if !preview.is_partial {
                preparer.conclude(&mut step, &first);
            }
        }
    }
    preview.take(step);
    preview.mentions = preparer.survey.mentions;
    preview.report.added_labels =
        preparer.label_names().into_iter().filter(|name| !known.contains(name)).collect();
    for (name, mentions) in preparer.survey.labels() {
        let mapped = options.map_labels.get(name).map_or(name, String::as_str);
        let read_as = known.iter().find(|label| *label == mapped).cloned();
        let likely = likely_label(name, known.iter().map(String::as_str)).filter(|_| read_as.is_none());
        preview.labels.push(PreviewLabel {
            name: name.into(),
            mentions,
            likely: likely.map(String::from),
            read_as,
        });
    }
    preview
}

impl ImportPreview {
    fn look_at(&mut self, document: &Document) {
        document.versions.keys().for_each(|person| *self.annotators.entry(person.clone()).or_default() += 1);
        if self.samples.len() < SAMPLES {
            let text = IndexedText::new(&document.text);
            let shown = Range { start: Offset::ZERO, end: text.range().end.min(SAMPLE_CHARS) };
            let mut layers =
                document.layers.values().chain(document.versions.values().flat_map(BTreeMap::values));
            let mut annotation = layers.next().map(|layer| layer.annotation.clone());
            annotation
                .iter_mut()
                .for_each(|annotation| annotation.retain_spans(|span| shown.contains(span.range())));
            let (id, is_cut) = (document.id.clone(), shown != text.range());
            self.samples.push(PreviewSample {
                id,
                text: text.slice(shown).unwrap_or_default().into(),
                is_cut,
                annotation,
            });
        }
    }

    fn take(&mut self, Step { documents, faults, findings, .. }: Step) {
        self.is_blocked |= faults.iter().any(|fault| fault.fatal);
        faults.into_iter().for_each(|fault| self.report.add(fault.into(), true));
        findings.into_iter().for_each(|finding| self.report.add(finding, false));
        self.report.documents += documents.len() as u64;
        for (_, gold) in documents.iter().flat_map(|prepared| &prepared.layers).flat_map(|layer| &layer.units)
        {
            self.report.units += 1;
            self.report.gold_units += u64::from(gold.is_some());
        }
    }
}
