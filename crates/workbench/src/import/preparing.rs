//! Turns files into rows, away from the database: reading, segmenting, cutting into units, checking gold.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use goldlens_formats::{Fault, ReadOptions, Record};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Range, Schema, limits, validate};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc::Sender;

use super::cutting::{fit_units, share_out};
use super::{ImportAs, ImportFile, ImportOptions, suggestions};
use crate::access::Seat;
use crate::db::json;
use crate::passages::{self, Passage};
use crate::projects::relabelled;
use crate::routing::{Team, routing_language};
use crate::unit::stored_form;
use crate::{Error, LabelChange, Result};

/// A step is one transaction, so these bound how long an import holds the write lock.
pub(super) const UNITS_PER_STEP: usize = 2048;
const BYTES_PER_STEP: usize = 1 << 20;
const MOST_ANNOTATORS: u32 = 26;
const NO_GOLD: &str = "it holds no annotations. A table needs the columns start, end and label, and JSONL needs \"layers\"; \
                       texts alone are imported as text";

#[derive(Default)]
pub(super) struct Step {
    pub documents: Vec<Prepared>,
    pub faults: Vec<Fault>,
}

pub(super) struct Prepared {
    pub file: Arc<str>,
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
    pub schema: Arc<Schema>,
}

pub(super) struct Preparer {
    layers: Vec<(Seat, Arc<Schema>, Team)>,
    options: ImportOptions,
    read_options: ReadOptions,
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
        };
        let layers = layers.into_iter().map(|(seat, schema, team)| (seat, Arc::new(schema), team)).collect();
        Ok(Preparer { layers, options, read_options })
    }

    /// Stops early when nobody listens. Returns the schemas, with any labels that were added.
    pub fn run(mut self, files: Vec<ImportFile>, steps: &Sender<Step>) -> Vec<Schema> {
        let (mut step, mut units, mut bytes) = (Step::default(), 0, 0);
        'files: for file in files {
            let name: Arc<str> = file.name().into();
            // Texts alone, where gold was meant, are most likely annotations that were not understood.
            let (mut has_texts, mut is_explained) = (false, self.options.kind == ImportAs::Text);
            for record in self.records(file) {
                has_texts = true;
                is_explained |= !record.as_ref().is_ok_and(|record| record.document.layers.is_empty());
                match record.and_then(|record| self.prepare(&name, record)) {
                    Ok(prepared) => {
                        units += prepared.layers.iter().map(|layer| layer.units.len().max(1)).sum::<usize>();
                        bytes += prepared.document.text.len();
                        step.documents.push(prepared);
                    }
                    Err(fault) => step.faults.push(fault),
                }
                if units >= UNITS_PER_STEP
                    || bytes >= BYTES_PER_STEP
                    || step.faults.len() >= super::FAULTS_SHOWN
                {
                    (units, bytes) = (0, 0);
                    if steps.blocking_send(std::mem::take(&mut step)).is_err() {
                        break 'files;
                    }
                }
            }
            if has_texts && !is_explained {
                step.faults.push(Fault {
                    file: name.to_string(),
                    line: None,
                    message: NO_GOLD.into(),
                    fatal: true,
                });
            }
        }
        steps.blocking_send(step).ok();
        self.layers.into_iter().map(|(_, schema, _)| Arc::unwrap_or_clone(schema)).collect()
    }

    fn records(&self, file: ImportFile) -> Box<dyn Iterator<Item = Result<Record, Fault>>> {
        let name = file.name().to_owned();
        let input: std::io::Result<Box<dyn Read + Send>> = match file {
            ImportFile::OnDisk { path, .. } => std::fs::File::open(path).map(|file| Box::new(file) as _),
            ImportFile::InMemory { bytes, .. } => Ok(Box::new(std::io::Cursor::new(bytes))),
        };
        let fault = |message, fatal| Fault { file: name.clone(), line: None, message, fatal };
        let input = input.map_err(|error| fault(error.to_string(), true));
        match input.and_then(|input| goldlens_formats::read(&name, input, &self.read_options)) {
            Ok(mut records) => {
                let first =
                    records.next().unwrap_or_else(|| Err(fault("it holds no documents".into(), false)));
                Box::new(std::iter::once(first).chain(records))
            }
            Err(fault) => Box::new(std::iter::once(Err(fault))),
        }
    }

    fn prepare(&mut self, file: &Arc<str>, Record { mut document, line }: Record) -> Result<Prepared, Fault> {
        let id = document.id.clone();
        let fault = |message| document_fault(file, line, &id, message);
        document.language = document.language.or_else(|| self.options.language.clone());
        document.partition = document.partition.or_else(|| self.options.partition.clone());
        goldlens_segmenter::segment(&mut document);
        let mut imported = self.match_layers(std::mem::take(&mut document.layers)).map_err(fault)?;

        let text = IndexedText::new(&document.text);
        let mut layers = Vec::new();
        for (seat, schema, team) in &mut self.layers {
            let mut imported = imported.remove(&seat.layer_name);
            let mut ranges = goldlens_segmenter::units(&document, seat.unit);
            let mut gold = vec![None; ranges.len()];
            if let Some(layer) = &mut imported {
                adopt_labels(&self.options, seat, schema, &mut layer.annotation).map_err(fault)?;
                if self.options.kind == ImportAs::Suggestions {
                    suggestions::check(schema, &text, &mut layer.annotation).map_err(fault)?;
                } else {
                    ranges = fit_units(&text, ranges, layer);
                    gold = checked_gold(schema, &text, &ranges, layer.clone()).map_err(fault)?;
                }
            }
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
                schema: schema.clone(),
            });
        }
        let passages = passages::split(&document, &text);
        (document.tokens, document.sentences) = Default::default();
        let digest = Sha256::digest(&document.text)[..16].to_vec();
        Ok(Prepared { file: file.clone(), line, document, digest, passages, layers })
    }

    /// The file's layers under the names of the project's.
    fn match_layers(
        &self,
        mut found: BTreeMap<String, DocumentLayer>,
    ) -> Result<BTreeMap<String, DocumentLayer>, String> {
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
            None => match found
                .keys()
                .find(|name| !self.layers.iter().any(|(seat, ..)| seat.layer_name == **name))
            {
                Some(name) => Err(unknown(name)),
                None => Ok(found),
            },
        }
    }
}

impl Prepared {
    pub fn fault(&self, message: String) -> String {
        document_fault(&self.file, self.line, &self.document.id, message).to_string()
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

/// Maps the file's labels to the layer's, or adds them to `schema`, as the options say.
fn adopt_labels(
    options: &ImportOptions,
    seat: &Seat,
    schema: &mut Arc<Schema>,
    annotation: &mut Annotation,
) -> Result<(), String> {
    let span_labels = annotation.labels_mut().count() - annotation.arcs.len();
    for label in annotation.labels_mut().take(span_labels) {
        if let Some(mapped) = options.map_labels.get(label) {
            label.clone_from(mapped);
        }
        if schema.usable_labels().any(|known| known.name == *label) {
            continue;
        }
        let mut names = schema.label_names();
        if !options.add_labels {
            return Err(format!(
                "the label \"{label}\" is not one of the layer's ({}); map it to one (--map-label '{label}=…') or add it (--add-labels)",
                names.join(", ")
            ));
        }
        names.push(label.clone());
        let grown = relabelled(schema, &names.into_iter().map(LabelChange::named).collect::<Vec<_>>())
            .map_err(|error| error.to_string())?;
        *schema = Arc::new(Schema { version: seat.schema_version + 1, ..grown });
    }
    Ok(())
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
