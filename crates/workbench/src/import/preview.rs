//! What an import would do, without storing anything.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use goldlens_formats::FileOutline;
use goldlens_model::{Annotation, Document, IndexedText, LayerKind, Offset, Range, validate};
use serde::Serialize;
use utoipa::ToSchema;

use super::checking::within;
use super::document::{Prepared, PreparedLayer};
use super::fitting::Census;
use super::labelling::{Labelling, added_names};
use super::preparing::{Preparer, Step};
use super::{ImportAs, ImportFile, ImportLabelSet, ImportOptions, ImportReport};
use crate::threads::off_thread;
use crate::{Actor, Result, Workbench};

/// Large files are read for this long, and the rest is left to the import.
pub(super) const READING: Duration = Duration::from_secs(1);
pub(super) const FILES_SHOWN: usize = 50;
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
    /// Spans of any kind.
    pub mentions: u64,
    /// The layers that take annotations.
    pub layers: Vec<PreviewLayer>,
    pub labels: Vec<PreviewLabel>,
    /// People whose own annotations the files hold, with their number of documents.
    pub annotators: BTreeMap<String, u64>,
    pub samples: Vec<PreviewSample>,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct PreviewLayer {
    pub name: String,
    pub spans: u64,
    pub arcs: u64,
    pub chains: u64,
    pub units: u64,
    pub gold_units: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PreviewLabel {
    /// The layer that takes it.
    pub layer: String,
    pub of: ImportLabelSet,
    /// As the files have it; empty for mentions without one.
    pub name: String,
    /// How often it is used.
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
    /// Of a layer of mentions.
    pub annotation: Option<Annotation>,
    /// The first sentence, if it is not cut.
    pub sentence: Option<Range>,
    /// That sentence's tokens.
    pub tokens: Vec<Range>,
    /// What layers of the other kinds hold in that sentence.
    pub layers: BTreeMap<String, Annotation>,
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
        if options.kind == ImportAs::Run {
            return self.preview_run(actor, project, files, &options).await;
        }
        let (_, preparer) = self.preparer(actor, project, &options).await?;
        off_thread(move || preview(preparer, files)).await
    }
}

fn preview(mut preparer: Preparer, files: Vec<ImportFile>) -> ImportPreview {
    let (mut preview, first) = (ImportPreview::default(), files[0].name().to_owned());
    preparer.census = Some(vec![Census::new(); preparer.layers.len()]);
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
                    let kind = |name: &str| preparer.matching.kind_of(name).unwrap_or_default();
                    preview.look_at(&record.document, |name| kind(name) == LayerKind::Entities);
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
    let census = preparer.census.take().unwrap_or_default();
    let Preparer { layers, first_schemas, options, .. } = &preparer;
    for (((seat, grown, _), schema), census) in layers.iter().zip(first_schemas).zip(census) {
        preview.report.added_labels.extend(added_names(schema, grown));
        let layer = &seat.layer_name;
        let labelling =
            Labelling { options, layer, base_version: seat.schema_version, schemas: first_schemas };
        preview.labels.extend(labelling.read(schema, census));
    }
    preview.layers.sort_by_key(|shown| layers.iter().position(|(seat, ..)| seat.layer_name == shown.name));
    preview
}

impl ImportPreview {
    pub(super) fn look_at(&mut self, document: &Document, holds_mentions: impl Fn(&str) -> bool) {
        document.versions.keys().for_each(|person| *self.annotators.entry(person.clone()).or_default() += 1);
        if self.samples.len() < SAMPLES {
            let text = IndexedText::new(&document.text);
            let shown = Range { start: Offset::ZERO, end: text.range().end.min(SAMPLE_CHARS) };
            let mut layers = document.layers.iter().chain(document.versions.values().flatten());
            let of_mentions = layers.find(|(name, _)| holds_mentions(name));
            let mut annotation = of_mentions.map(|(_, layer)| layer.annotation.clone());
            annotation
                .iter_mut()
                .for_each(|annotation| annotation.retain_spans(|span| shown.contains(span.range())));
            let (id, is_cut) = (document.id.clone(), shown != text.range());
            self.samples.push(PreviewSample {
                id,
                text: text.slice(shown).unwrap_or_default().into(),
                is_cut,
                annotation,
                sentence: None,
                tokens: Vec::new(),
                layers: BTreeMap::new(),
            });
        }
    }

    fn show_first_sentence(&mut self, Prepared { document, layers, .. }: &Prepared) {
        let Some(sample) = self.samples.last_mut().filter(|sample| sample.id == document.id) else { return };
        sample.sentence = document.sentences.first().copied().filter(|first| first.end <= SAMPLE_CHARS);
        let Some(sentence) = sample.sentence else { return };
        sample.tokens = within(&document.tokens, sentence).to_vec();
        let others = layers.iter().filter(|layer| layer.schema.kind != LayerKind::Entities);
        for own in others.filter_map(|layer| layer.imported.first()) {
            let mut annotation = own.layer.annotation.clone();
            annotation.retain_spans(|span| sentence.contains(span.range()));
            if !annotation.is_empty()
                && validate(&own.schema, &IndexedText::new(&sample.text), sentence, &annotation).is_empty()
            {
                sample.layers.insert(own.name.clone(), annotation);
            }
        }
    }

    fn count(&mut self, layer: &PreparedLayer) {
        let (units, gold) =
            (layer.units.len() as u64, layer.units.iter().filter(|(_, gold)| gold.is_some()).count() as u64);
        self.report.units += units;
        self.report.gold_units += gold;
        let Some(name) = layer.imported.first().map(|own| &own.name) else { return };
        let known = self.layers.iter().position(|shown| shown.name == *name);
        let at = known.unwrap_or(self.layers.len());
        self.layers
            .extend(known.is_none().then(|| PreviewLayer { name: name.clone(), ..PreviewLayer::default() }));
        let shown = &mut self.layers[at];
        (shown.units, shown.gold_units) = (shown.units + units, shown.gold_units + gold);
        for Annotation { spans, arcs, chains } in layer.imported.iter().map(|own| &own.layer.annotation) {
            shown.spans += spans.len() as u64;
            shown.arcs += arcs.len() as u64;
            shown.chains += chains.len() as u64;
        }
    }

    fn take(&mut self, Step { documents, faults, findings, .. }: Step) {
        self.is_blocked |= faults.iter().any(|fault| fault.fatal);
        faults.into_iter().for_each(|fault| self.report.add(fault.into(), true));
        findings.into_iter().for_each(|finding| self.report.add(finding, false));
        self.report.documents += documents.len() as u64;
        for prepared in documents {
            self.show_first_sentence(&prepared);
            prepared.layers.iter().for_each(|layer| self.count(layer));
            prepared.findings.into_iter().for_each(|finding| self.report.add(finding, false));
        }
    }
}
