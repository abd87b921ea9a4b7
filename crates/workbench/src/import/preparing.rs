//! Turns files into rows, a step at a time and away from the database.

use std::collections::BTreeSet;
use std::sync::Arc;

use goldlens_formats::{
    Fault, Finding, FindingKind, Format, KeptColumns, ReadOptions, Reading, Record, Survey,
};
use goldlens_model::{Document, LayerKind, Schema};
use tokio::sync::mpsc::Sender;

use super::document::Prepared;
use super::fitting::Census;
use super::labelling::OTHER_TAG_SET;
use super::matching::Matching;
use super::{ImportAs, ImportFile, ImportOptions};
use crate::access::Seat;
use crate::routing::Team;
use crate::{Error, LinkResolver, Result};

/// A step is one transaction, so these bound how long an import holds the write lock.
pub(super) const UNITS_PER_STEP: usize = 2048;
pub(super) const BYTES_PER_STEP: usize = 1 << 20;
pub(super) const BYTES_PER_SPAN: usize = 48;
const MOST_ANNOTATORS: u32 = 26;
const NO_GOLD: &str = "it holds no annotations. A table needs a column of mentions or their offsets, and JSONL needs \"layers\"; \
                       texts alone are imported as text";

const NO_LAYER: &str = "it holds no annotations for the layers that it is imported into; add a layer of a kind that it holds, or import it with --as text";

const WHOLE_TOKENS: &str = "it has multiword tokens, whose words would not reach those who draw the trees; \
                            add a morphology layer first, or import it with --as gold";

#[derive(Default)]
pub(super) struct Step {
    pub documents: Vec<Prepared>,
    pub faults: Vec<Fault>,
    pub findings: Vec<Finding>,
    pub passed_over: Vec<String>,
    /// Bytes read, and in all.
    pub progress: (u64, u64),
    pub units: usize,
    pub bytes: usize,
}

impl Step {
    fn is_full(&self) -> bool {
        self.units.max(self.findings.len()) >= UNITS_PER_STEP
            || self.bytes >= BYTES_PER_STEP
            || self.faults.len() >= super::FAULTS_SHOWN
    }
}

pub(super) struct Preparer {
    /// Each with its schema, which gains the labels that are added.
    pub layers: Vec<(Seat, Arc<Schema>, Team)>,
    pub first_schemas: Vec<Arc<Schema>>,
    pub options: ImportOptions,
    pub matching: Matching,
    pub survey: Survey,
    pub links: LinkResolver,
    /// By layer. Only a preview takes one.
    pub census: Option<Vec<Census>>,
    pub left_out: BTreeSet<String>,
    /// Whether any layer of the files has gone to one of the project's.
    pub has_matched: bool,
    /// The first that has not.
    pub unmatched: Option<String>,
    read_options: ReadOptions,
    has_annotations: bool,
    has_kept: bool,
    /// The first document whose multiword tokens no layer could split.
    unsplit: Option<Fault>,
    unknown_labels: u64,
}

impl Preparer {
    pub fn new(layers: Vec<(Seat, Schema, Team)>, mut options: ImportOptions) -> Result<Preparer> {
        if options.annotators.is_some_and(|count| !(2..=MOST_ANNOTATORS).contains(&count)) {
            return Err(Error::invalid(format!(
                "A unit goes to between 2 and {MOST_ANNOTATORS} annotators."
            )));
        }
        options.language = options
            .language
            .as_deref()
            .map(goldlens_formats::language_tag)
            .transpose()
            .map_err(Error::invalid)?;
        let first = &layers[0].0;
        let kinds = layers.iter().map(|(seat, schema, _)| (seat.layer_name.clone(), schema.kind)).collect();
        let matching = Matching::new(kinds, &options).ok_or_else(|| {
            crate::LayerName::new(&first.project_name, options.layer.as_deref().unwrap_or_default()).missing()
        })?;
        let read_options = options.reading(&matching);
        let layers: Vec<_> =
            layers.into_iter().map(|(seat, schema, team)| (seat, Arc::new(schema), team)).collect();
        Ok(Preparer {
            first_schemas: layers.iter().map(|(_, schema, _)| schema.clone()).collect(),
            layers,
            options,
            matching,
            census: None,
            has_matched: false,
            unmatched: None,
            read_options,
            survey: Survey::default(),
            links: LinkResolver::default(),
            has_annotations: false,
            has_kept: false,
            unsplit: None,
            unknown_labels: 0,
            left_out: BTreeSet::new(),
        })
    }

    pub fn open(&self, files: Vec<ImportFile>) -> Result<Reading, Fault> {
        Reading::open(files.into_iter().map(Into::into).collect(), &self.read_options)
    }

    /// Stops early when nobody listens. Returns the schemas, with any labels that were added.
    pub fn run(mut self, files: Vec<ImportFile>, steps: &Sender<Step>) -> Vec<Schema> {
        let first = files.first().map(|file| file.name().to_owned()).unwrap_or_default();
        let mut step = Step::default();
        match self.open(files) {
            Err(fault) => step.faults.push(fault),
            Ok(mut reading) => {
                step.passed_over = reading.passed_over();
                while let Some(record) = reading.next() {
                    self.add(&mut step, record);
                    step.progress = reading.progress();
                    if step.is_full() && steps.blocking_send(std::mem::take(&mut step)).is_err() {
                        break;
                    }
                }
                step.progress = reading.progress();
                self.conclude(&mut step, &first);
            }
        }
        steps.blocking_send(step).ok();
        self.layers.into_iter().map(|(_, schema, _)| Arc::unwrap_or_clone(schema)).collect()
    }

    pub fn add(&mut self, step: &mut Step, record: Result<Record, Fault>) {
        let is_bare = |document: &Document| document.layers.is_empty() && document.versions.is_empty();
        self.has_annotations |=
            !record.as_ref().is_ok_and(|record| is_bare(&record.document) && !record.lacks_text);
        let prepared = record.and_then(|mut record| {
            let from = step.findings.len();
            // The layer's own schema decides, unit by unit, and not its kind's preset.
            record.findings.retain(|finding| finding.kind != FindingKind::BrokenConstraint);
            step.findings.append(&mut record.findings);
            if record.lacks_text {
                return Ok(None);
            }
            self.survey.count(&record);
            self.has_kept |= !record.document.kept.is_empty();
            self.check_words(&record);
            let prepared = self.prepare(record, &mut step.findings, from)?;
            let is_unknown = |finding: &&Finding| finding.kind == FindingKind::UnknownLabel;
            self.unknown_labels += step.findings[from..].iter().filter(is_unknown).count() as u64;
            let is_told = |found: &mut Finding| {
                found.remedy.ends_with(OTHER_TAG_SET) && !self.left_out.insert(found.message.clone())
            };
            step.findings.extract_if(from.., is_told).for_each(drop);
            Ok(Some(prepared))
        });
        match prepared {
            Ok(None) => {}
            Ok(Some(prepared)) => {
                step.units += prepared.unit_count();
                step.bytes += prepared.document.text.len();
                // A tree or a grid of morphemes takes far more room than its text.
                let spans = prepared.layers.iter().flat_map(|layer| &layer.imported);
                step.bytes +=
                    spans.map(|own| own.layer.annotation.spans.len() * BYTES_PER_SPAN).sum::<usize>();
                step.documents.push(prepared);
            }
            Err(fault) => step.faults.push(fault),
        }
    }

    fn check_words(&mut self, Record { document, file, line, .. }: &Record) {
        if self.options.kind == ImportAs::Text
            && self.unsplit.is_none()
            && self.matching.has(LayerKind::Dependencies)
            && !self.matching.has(LayerKind::Morphology)
            && KeptColumns::of(&document.kept, Format::Conllu).has_multiword_tokens
        {
            let message = WHOLE_TOKENS.into();
            self.unsplit = Some(Fault { file: file.clone(), line: Some(*line), message, fatal: true });
        }
    }

    /// Adds what shows only once everything has been read.
    pub fn conclude(&self, step: &mut Step, first_file: &str) {
        step.faults.extend(self.unsplit.clone());
        // Texts alone, where annotations were meant, are most likely annotations that were not understood.
        if !self.has_annotations && self.options.kind != ImportAs::Text {
            step.faults.push(Fault {
                file: first_file.into(),
                line: None,
                message: if self.has_kept { NO_LAYER } else { NO_GOLD }.into(),
                fatal: true,
            });
        } else if let Some(name) = self.unmatched.as_ref().filter(|_| !self.has_matched) {
            let message = self.matching.unmatched(name);
            step.faults.push(Fault { file: first_file.into(), line: None, message, fatal: true });
        }
        // A few are slips. So many are labels in their own right, and gold without them would be wrong.
        let (unknown, all) = (self.unknown_labels, self.survey.mentions);
        if self.options.skip_bad && unknown > 10 && unknown * 10 > all {
            let message = format!(
                "{unknown} of {all} mentions have no label, or one that the layer lacks, which is too many to set aside; map those labels, or add them"
            );
            step.faults.push(Fault { file: first_file.into(), line: None, message, fatal: true });
        }
        let is_settled =
            |label: &str| self.options.map_labels.contains_key(label) || !self.options.add_labels;
        step.findings
            .extend(self.survey.mistyped_labels().into_iter().filter(|finding| !is_settled(&finding.value)));
    }
}
