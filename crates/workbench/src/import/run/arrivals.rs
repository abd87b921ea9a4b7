//! Reads a run's files, a step at a time and away from the database. Labels are mapped, and never checked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use goldlens_formats::{Fault, Finding, FindingKind, Outcome, Reading, Record};
use goldlens_model::{Annotation, Document, Feature, FeatureKind, LayerKind, Schema};
use tokio::sync::mpsc::Sender;

use crate::import::document::{digest_of, document_fault};
use crate::import::fitting::Census;
use crate::import::labelling::Labelling;
use crate::import::matching::Matching;
use crate::import::preparing::{BYTES_PER_SPAN, BYTES_PER_STEP};
use crate::import::preview::{FILES_SHOWN, READING};
use crate::import::{FAULTS_SHOWN, ImportFile, ImportLabelSet, ImportOptions, ImportPreview, PreviewLabel};
use crate::{Error, Result};

pub(super) const DOCUMENTS_PER_STEP: usize = 2048;
const NO_ANSWERS: &str =
    "it holds no annotations for the layers that it is imported into; give the file that the system wrote";

/// A document of the files. Its layers are under the names of the project's.
pub(super) struct Arrival {
    pub file: String,
    pub line: u64,
    pub document: Document,
    /// Of its text; `None` where the files hold only a stand-in for that.
    pub digest: Option<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct ArrivalStep {
    pub documents: Vec<Arrival>,
    pub faults: Vec<Fault>,
    pub findings: Vec<Finding>,
    pub passed_over: Vec<String>,
    /// Bytes read, and in all.
    pub progress: Option<(u64, u64)>,
    pub bytes: usize,
}

pub(super) struct Arrivals {
    /// Where there is one, only the start of large files is read.
    pub preview: Option<ImportPreview>,
    names: Vec<String>,
    schemas: Vec<Arc<Schema>>,
    /// By layer, for a preview.
    census: Vec<Census>,
    options: ImportOptions,
    matching: Matching,
    has_answers: bool,
    /// The layers of the files that the project has no place for.
    left_out: BTreeSet<String>,
}

impl Arrival {
    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        let spans: usize = self.document.layers.values().map(|layer| layer.annotation.spans.len()).sum();
        self.document.text.len() + spans * BYTES_PER_SPAN
    }
}

impl ArrivalStep {
    fn is_full(&self) -> bool {
        self.documents.len().max(self.findings.len()) >= DOCUMENTS_PER_STEP
            || self.bytes >= BYTES_PER_STEP
            || self.faults.len() >= FAULTS_SHOWN
    }
}

impl Arrivals {
    pub fn new(layers: Vec<(String, Arc<Schema>)>, options: ImportOptions) -> Result<Arrivals> {
        let kinds = layers.iter().map(|(name, schema)| (name.clone(), schema.kind)).collect();
        let matching =
            Matching::new(kinds, &options).ok_or_else(|| Error::invalid("There is no such layer."))?;
        let census = vec![Census::new(); layers.len()];
        let (names, schemas) = layers.into_iter().unzip();
        let left_out = BTreeSet::new();
        Ok(Arrivals {
            preview: None,
            names,
            schemas,
            census,
            options,
            matching,
            has_answers: false,
            left_out,
        })
    }

    /// Stops early when nobody listens.
    pub fn run(mut self, files: Vec<ImportFile>, steps: &Sender<ArrivalStep>) -> Option<ImportPreview> {
        let (first, mut step) = (files[0].name().to_owned(), ArrivalStep::default());
        let options = self.options.reading(&self.matching);
        match Reading::open(files.into_iter().map(Into::into).collect(), &options) {
            Err(fault) => step.faults.push(fault),
            Ok(reading) => {
                let has_faults = self.read(reading, &mut step, steps);
                if !self.has_answers && !has_faults {
                    let unmatched = self.left_out.first().map(|name| self.matching.unmatched(name));
                    let message = unmatched.unwrap_or_else(|| NO_ANSWERS.into());
                    step.faults.push(Fault { file: first, line: None, message, fatal: true });
                }
            }
        }
        steps.blocking_send(step).ok();
        let labels = self.labels();
        self.preview.map(|preview| ImportPreview { labels, ..preview })
    }

    /// Whether there were faults.
    fn read(&mut self, mut reading: Reading, step: &mut ArrivalStep, steps: &Sender<ArrivalStep>) -> bool {
        step.passed_over = reading.passed_over();
        if let Some(preview) = &mut self.preview {
            preview.files = reading.outline(FILES_SHOWN);
        }
        let (mut start, mut has_faults) = (None, false);
        while let Some(record) = reading.next() {
            if let Some(preview) = &mut self.preview {
                // Some formats are read whole before their first document, and the rest then costs little.
                preview.is_partial =
                    start.get_or_insert_with(Instant::now).elapsed() > READING && self.has_answers;
                if preview.is_partial {
                    break;
                }
            }
            if let Err(fault) = record.and_then(|record| self.add(step, record)) {
                step.faults.push(fault);
                has_faults = true;
            }
            step.progress = Some(reading.progress());
            if step.is_full() && steps.blocking_send(std::mem::take(step)).is_err() {
                break;
            }
        }
        step.progress = Some(reading.progress());
        has_faults
    }

    fn add(&mut self, step: &mut ArrivalStep, record: Record) -> Result<(), Fault> {
        let Record { mut document, file, line, findings, lacks_text, .. } = record;
        // A system may break a layer's rules, and give several answers. Its texts are the project's.
        let is_expected = |finding: &Finding| {
            use FindingKind::*;
            finding.outcome == Outcome::Kept
                && matches!(finding.kind, BrokenConstraint | DuplicateMention | MissingText)
        };
        step.findings.extend(findings.into_iter().filter(|finding| !is_expected(finding)));
        let fault = |message| document_fault(&file, line, &document.id, message);
        let mut found = std::mem::take(&mut document.layers);
        let mut versions = std::mem::take(&mut document.versions);
        if found.is_empty() && versions.len() > 1 {
            return Err(fault("it holds several people's annotations; a run is one system's".into()));
        } else if found.is_empty() {
            found = versions.pop_first().map(|(_, layers)| layers).unwrap_or_default();
        }
        let names: Vec<&str> = found.keys().map(String::as_str).collect();
        let taken = self.matching.pair(&names).map_err(fault)?;
        let taken: Vec<Option<String>> = taken.into_iter().map(|name| name.map(String::from)).collect();
        for (at, name) in taken.into_iter().enumerate() {
            let Some(mut layer) = name.and_then(|name| found.remove(&name)) else { continue };
            if layer.covered.as_deref() != Some(&[]) {
                self.map_labels(at, &mut layer.annotation);
                layer.annotation.spans.iter_mut().for_each(|span| span.text = None);
                document.layers.insert(self.names[at].clone(), layer);
            }
        }
        self.left_out.extend(found.into_keys().take(usize::from(self.left_out.is_empty())));
        if document.layers.is_empty() {
            return Ok(());
        }
        self.has_answers = true;
        if let Some(preview) = &mut self.preview {
            preview.mentions +=
                document.layers.values().map(|layer| layer.annotation.spans.len() as u64).sum::<u64>();
            if !lacks_text {
                preview.look_at(&document, |name| self.matching.kind_of(name) == Some(LayerKind::Entities));
            }
        }
        document.kept = BTreeMap::new();
        let digest = (!lacks_text).then(|| digest_of(&document.text));
        let arrival = Arrival { file, line, document, digest };
        step.bytes += arrival.bytes();
        step.documents.push(arrival);
        Ok(())
    }

    fn map_labels(&mut self, at: usize, annotation: &mut Annotation) {
        if self.options.map_labels.is_empty() && self.preview.is_none() {
            return;
        }
        let (schema, mut census) = (&self.schemas[at], std::mem::take(&mut self.census[at]));
        let labelling = self.labelling(at);
        let mut map = |set: ImportLabelSet, name: &mut String| {
            let mapped = labelling.mapped(schema, &set, name);
            if self.preview.is_some() {
                *census.entry((set, name.clone())).or_default() += 1;
            }
            mapped.into_iter().for_each(|mapped| name.clone_from(mapped));
        };
        for span in &mut annotation.spans {
            map(ImportLabelSet::Spans, &mut span.label);
            span.parts.iter_mut().flatten().for_each(|part| map(ImportLabelSet::Spans, &mut part.label));
            for (feature, value) in &mut span.features {
                let set = || ImportLabelSet::Tags(feature.clone());
                match (schema.feature(feature).map(|spec| spec.kind), value) {
                    (Some(FeatureKind::Tag), Feature::Text(tag)) => map(set(), tag),
                    (_, Feature::Segments(all)) => all.iter_mut().for_each(|one| map(set(), &mut one.tag)),
                    _ => {}
                }
            }
        }
        annotation.arcs.iter_mut().for_each(|arc| map(ImportLabelSet::Arcs, &mut arc.label));
        self.census[at] = census;
    }

    fn labelling(&self, at: usize) -> Labelling<'_> {
        let (options, schemas) = (&self.options, &self.schemas);
        Labelling { options, layer: &self.names[at], base_version: schemas[at].version, schemas }
    }

    /// A label that is not mapped is read as itself.
    fn labels(&self) -> Vec<PreviewLabel> {
        let of_layer = |at: usize| {
            let (labelling, schema) = (self.labelling(at), &self.schemas[at]);
            labelling.read(schema, self.census[at].clone()).into_iter().map(move |label| {
                let read_as = labelling.mapped(schema, &label.of, &label.name).unwrap_or(&label.name).clone();
                PreviewLabel { read_as: Some(read_as), ..label }
            })
        };
        (0..self.names.len()).flat_map(of_layer).collect()
    }
}
