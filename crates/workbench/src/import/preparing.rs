//! Turns files into rows, away from the database: reading, segmenting, cutting into units, checking gold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use goldlens_formats::{Fault, Finding, FindingKind, Outcome, ReadOptions, Reading, Record, Source, Survey};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Range, Schema, limits, validate};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc::Sender;

use super::cutting::{fit_units, share_out};
use super::fitting::Fitting;
use super::{ImportAs, ImportFile, ImportOptions};
use crate::access::Seat;
use crate::db::json;
use crate::passages::{self, Passage};
use crate::routing::{Team, routing_language};
use crate::unit::stored_form;
use crate::{Error, Result};

/// A step is one transaction, so these bound how long an import holds the write lock.
pub(super) const UNITS_PER_STEP: usize = 2048;
const BYTES_PER_STEP: usize = 1 << 20;
const MOST_ANNOTATORS: u32 = 26;
const NO_GOLD: &str = "it holds no annotations. A table needs a column of mentions or their offsets, and JSONL needs \"layers\"; \
                       texts alone are imported as text";

type Layers = BTreeMap<String, DocumentLayer>;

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

pub(super) struct Prepared {
    pub file: String,
    pub line: u64,
    /// Without its layers, tokens and sentences.
    pub document: Document,
    pub digest: Vec<u8>,
    pub passages: Vec<Passage>,
    /// One for each of the project's layers, in order.
    pub layers: Vec<PreparedLayer>,
}

pub(super) struct PreparedLayer {
    /// People per unit.
    pub wanted: u32,
    /// Each with its gold, in stored form.
    pub units: Vec<(Range, Option<String>)>,
    /// The annotations as the file has them, since a document that is stored already may be cut differently.
    pub imported: Option<DocumentLayer>,
    /// The same for each person's own.
    pub versions: Vec<(String, DocumentLayer)>,
    pub schema: Arc<Schema>,
}

pub(super) struct Preparer {
    layers: Vec<(Seat, Arc<Schema>, Team)>,
    options: ImportOptions,
    read_options: ReadOptions,
    pub survey: Survey,
    has_annotations: bool,
    unknown_labels: u64,
    left_out: BTreeSet<String>,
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
        let layer = options.layer.clone().unwrap_or_else(|| first.layer_name.clone());
        if !layers.iter().any(|(seat, ..)| seat.layer_name == layer) {
            return Err(crate::LayerName::new(&first.project_name, layer).missing());
        }
        let annotations = options.kind != ImportAs::Text;
        let read_options = ReadOptions {
            format: options.format,
            encoding: options.encoding.clone(),
            layer,
            annotations,
            prefix_ids: options.prefix_ids,
            columns: options.columns.clone(),
            texts_optional: false,
            files_are_people: options.kind == ImportAs::Versions,
            kept_kinds: Vec::new(),
        };
        let layers = layers.into_iter().map(|(seat, schema, team)| (seat, Arc::new(schema), team)).collect();
        Ok(Preparer {
            layers,
            options,
            read_options,
            survey: Survey::default(),
            has_annotations: false,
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
            step.findings.append(&mut record.findings);
            if record.lacks_text {
                return Ok(None);
            }
            self.survey.count(&record);
            let mut prepared = self.prepare(record, &mut step.findings)?;
            let is_unknown = |finding: &&Finding| finding.kind == FindingKind::UnknownLabel;
            self.unknown_labels += step.findings[from..].iter().filter(is_unknown).count() as u64;
            // What the gold lacks must not pass for "nothing there".
            let lacking =
                step.findings[from..].iter().filter(|finding| finding.outcome == Outcome::SetAside).count();
            if lacking > 0 && self.options.kind == ImportAs::Gold {
                prepared.document.meta.insert("mentions_set_aside".into(), lacking.into());
            }
            Ok(Some(prepared))
        });
        match prepared {
            Ok(None) => {}
            Ok(Some(prepared)) => {
                step.units += prepared.layers.iter().map(|layer| layer.units.len().max(1)).sum::<usize>();
                step.bytes += prepared.document.text.len();
                step.documents.push(prepared);
            }
            Err(fault) => step.faults.push(fault),
        }
    }

    /// Adds what shows only once everything has been read.
    pub fn conclude(&self, step: &mut Step, first_file: &str) {
        // Texts alone, where annotations were meant, are most likely annotations that were not understood.
        if !self.has_annotations && self.options.kind != ImportAs::Text {
            step.faults.push(Fault {
                file: first_file.into(),
                line: None,
                message: NO_GOLD.into(),
                fatal: true,
            });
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

    /// The labels of the layer that takes the annotations.
    pub fn label_names(&self) -> Vec<String> {
        let layer = self.layers.iter().find(|(seat, ..)| seat.layer_name == self.read_options.layer);
        layer.map(|(_, schema, _)| schema.label_names()).unwrap_or_default()
    }

    /// By person, their layers under the file's names. Annotations that are not versions are nobody's.
    fn annotations_of(&self, record: &mut Record) -> Result<Vec<(String, Layers)>, String> {
        let own = std::mem::take(&mut record.document.layers);
        let mut versions = std::mem::take(&mut record.document.versions);
        if self.options.kind == ImportAs::Versions {
            if versions.is_empty() {
                versions.insert(Source::in_memory(record.place_of("", 0).0, []).stem().into(), own);
            }
            let named = |(name, layers): (String, _)| {
                (self.options.map_annotators.get(&name).cloned().unwrap_or(name), layers)
            };
            return Ok(versions.into_iter().map(named).collect());
        } else if own.is_empty() && versions.len() > 1 {
            let people = versions.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(format!(
                "it holds several people's annotations ({people}); import it with --as versions"
            ));
        }
        Ok(vec![(
            String::new(),
            if own.is_empty() { versions.into_values().next().unwrap_or_default() } else { own },
        )])
    }

    fn prepare(&mut self, mut record: Record, findings: &mut Vec<Finding>) -> Result<Prepared, Fault> {
        let (id, file, line) = (record.document.id.clone(), record.file.clone(), record.line);
        let fault = |message| document_fault(&file, line, &id, message);
        let given = &mut record.document;
        given.language = given.language.take().or_else(|| self.options.language.clone());
        given.partition = given.partition.take().or_else(|| self.options.partition.clone());
        goldlens_segmenter::segment(given);
        let mut people = Vec::new();
        for (person, layers) in self.annotations_of(&mut record).map_err(fault)? {
            let only = layers.keys().next().filter(|_| layers.len() == 1).cloned();
            people.push((person, only, self.match_layers(layers).map_err(fault)?));
        }
        let mut document = std::mem::take(&mut record.document);

        let text = IndexedText::new(&document.text);
        let mut layers = Vec::new();
        for (seat, schema, team) in &mut self.layers {
            let mut ranges = goldlens_segmenter::units(&document, seat.unit);
            let mut versions = Vec::new();
            for (person, name_in_file, found) in &mut people {
                let Some(mut layer) = found.remove(&seat.layer_name) else { continue };
                let mut fitting = Fitting {
                    options: &self.options,
                    base_version: seat.schema_version,
                    left_out: &mut self.left_out,
                    findings: Vec::new(),
                };
                fitting.fit(schema, &text, &mut layer.annotation).map_err(fault)?;
                findings.extend(fitting.findings.into_iter().map(|(span, finding)| {
                    let (file, line) =
                        record.place_of(name_in_file.as_ref().unwrap_or(&seat.layer_name), span);
                    Finding { file: file.into(), line: Some(line), document: id.clone(), ..finding }
                }));
                if self.options.kind != ImportAs::Suggestions {
                    ranges = fit_units(&text, ranges, &layer);
                }
                versions.push((person.clone(), layer));
            }
            let imported =
                versions.pop_if(|_| self.options.kind != ImportAs::Versions).map(|(_, layer)| layer);
            let gold = match imported.as_ref().filter(|_| self.options.kind != ImportAs::Suggestions) {
                Some(layer) => checked_gold(schema, &text, &ranges, layer.clone()).map_err(fault)?,
                None => vec![None; ranges.len()],
            };
            if let Some(long) = ranges.iter().find(|range| range.len() > limits::UNIT_CHARS) {
                let (unit, most) = (seat.unit.name(), limits::UNIT_CHARS);
                return Err(fault(format!(
                    "the {unit} at {long} is longer than {most} characters; use a smaller unit"
                )));
            }
            let wanted = match self.options.pilot {
                true => team.everyone(&routing_language(document.language.as_deref())),
                false => self.options.annotators.unwrap_or(2),
            };
            layers.push(PreparedLayer {
                wanted,
                units: ranges.into_iter().zip(gold).collect(),
                imported,
                versions,
                schema: schema.clone(),
            });
        }
        for name in people
            .iter()
            .flat_map(|(.., left)| left.keys())
            .filter(|name| self.left_out.insert(format!("layer {name}")))
        {
            let message = format!(
                "the project has no layer \"{name}\"; left out, here and wherever else the files have it"
            );
            findings.push(Finding {
                file: file.clone(),
                ..Finding::new(FindingKind::NotRead, Outcome::Kept, line, name, &message)
            });
        }
        let passages = passages::split(&document, &text);
        (document.tokens, document.sentences) = Default::default();
        let digest = Sha256::digest(&document.text)[..16].to_vec();
        Ok(Prepared { file, line, document, digest, passages, layers })
    }

    /// The file's layers under the names of the project's.
    fn match_layers(&self, mut found: Layers) -> Result<Layers, String> {
        let unknown = |name: &String| {
            format!("the project has no layer \"{name}\"; name the layer to import into with --layer")
        };
        match &self.options.layer {
            _ if self.options.kind == ImportAs::Text => Ok(BTreeMap::new()),
            Some(wanted) if found.len() <= 1 || found.contains_key(wanted) => {
                let layer = found.remove(wanted).or_else(|| found.into_values().next());
                Ok(layer.map(|layer| (wanted.clone(), layer)).into_iter().collect())
            }
            Some(wanted) => Err(format!("it has several layers, and none is named \"{wanted}\"")),
            None => {
                let is_known = |name: &String| self.layers.iter().any(|(seat, ..)| seat.layer_name == *name);
                match found.keys().next().filter(|_| !found.keys().any(is_known)) {
                    Some(name) => Err(unknown(name)),
                    None => Ok(found),
                }
            }
        }
    }
}

impl Prepared {
    pub fn fault(&self, message: String) -> Fault {
        document_fault(&self.file, self.line, &self.document.id, message)
    }
}

fn document_fault(file: &str, line: u64, id: &str, message: String) -> Fault {
    Fault {
        file: file.into(),
        line: Some(line),
        message: format!("document \"{id}\": {message}"),
        fatal: false,
    }
}

/// Each unit's gold in stored form, or `None` where the layer does not cover it.
pub(super) fn checked_gold(
    schema: &Schema,
    text: &IndexedText,
    units: &[Range],
    layer: DocumentLayer,
) -> Result<Vec<Option<String>>, String> {
    let check = |(gold, unit): (Option<Annotation>, &Range)| {
        let Some(gold) = gold else { return Ok(None) };
        match validate(schema, text, *unit, &gold).into_iter().next() {
            Some(problem) => Err(problem.message),
            None => Ok(Some(json(&stored_form(schema, gold)))),
        }
    };
    share_out(text, units, layer)?.into_iter().zip(units).map(check).collect()
}
