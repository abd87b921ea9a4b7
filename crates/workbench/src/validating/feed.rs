//! Reads files on a thread of their own, a little ahead of the stages.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use goldlens_formats::{Finding, Outcome, ReadOptions, Reading};
use goldlens_learn::bases_of;
use goldlens_metrics::validation::{Delivered, Issue, Place, Severity};
use goldlens_model::{Document, LayerKind};

use super::Documents;
use super::learning::NamedLayers;
use super::origin::{Origins, partition};
use crate::{Error, ImportFile, Result};

/// Documents are handed over once they have this many bytes of text.
const BATCH_BYTES: usize = 1 << 15;

/// Which of a file's layers are wanted, and under what names.
#[derive(Clone, Default)]
pub(super) struct Layers {
    pub renamed: BTreeMap<String, String>,
    pub only: Option<String>,
}

pub(super) enum Step {
    /// With its reader's findings, and the bytes that have been read of all.
    Document(Box<Delivered>, Vec<Finding>, [u64; 2]),
    Issue(Box<Issue>),
}

pub(super) struct Feed {
    batches: Receiver<Vec<Step>>,
    at_hand: std::vec::IntoIter<Step>,
    reader: Option<JoinHandle<()>>,
}

impl Layers {
    fn apply<T>(&self, layers: &mut BTreeMap<String, T>) {
        for (from, to) in &self.renamed {
            if !layers.contains_key(to) {
                let moved = layers.remove(from);
                layers.extend(moved.map(|layer| (to.clone(), layer)));
            }
        }
        let bases = self.only.as_deref().and_then(LayerKind::named).map(bases_of).unwrap_or_default();
        layers.retain(|name, _| self.wants(name) || bases.iter().any(|base| base.name() == name));
    }

    fn wants(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only == name)
    }

    /// Those that were read only because the wanted layer builds on them.
    pub fn take_bases(&self, document: &mut Document) -> NamedLayers {
        document.layers.extract_if(.., |name, _| !self.wants(name)).collect()
    }
}

impl Feed {
    pub fn open(
        files: Vec<ImportFile>,
        options: ReadOptions,
        layers: &Layers,
        partition_by: Option<String>,
    ) -> Feed {
        let ((sender, batches), layers) = (sync_channel(4), layers.clone());
        let reader =
            std::thread::spawn(move || _ = read(files, &options, &layers, partition_by.as_deref(), &sender));
        Feed { batches, at_hand: Vec::new().into_iter(), reader: Some(reader) }
    }

    /// For files that are the yardstick, and so must have nothing left out. `what` names them in an error.
    pub fn sound(
        files: Vec<ImportFile>,
        options: ReadOptions,
        layers: &Layers,
        what: &'static str,
    ) -> Documents<'static> {
        let refusal = move |issue: &Issue| {
            Error::invalid(format!("{what} cannot be read: {}: {}", issue.place, issue.message))
        };
        Box::new(Feed::open(files, options, layers, None).filter_map(move |step| match step {
            Ok(Step::Issue(issue)) => (issue.severity == Severity::Error).then(|| Err(refusal(&issue))),
            Ok(Step::Document(document, findings, _)) => {
                let lost = findings.into_iter().find(|finding| finding.outcome == Outcome::SetAside);
                Some(lost.map_or(Ok(*document), |finding| Err(refusal(&issue(finding, None)))))
            }
            Err(error) => Some(Err(error)),
        }))
    }
}

impl Iterator for Feed {
    type Item = Result<Step>;

    fn next(&mut self) -> Option<Result<Step>> {
        loop {
            if let Some(step) = self.at_hand.next() {
                return Some(Ok(step));
            }
            match self.batches.recv() {
                Ok(batch) => self.at_hand = batch.into_iter(),
                // Part of a delivery must not pass for the whole.
                Err(_) => {
                    return self
                        .reader
                        .take()?
                        .join()
                        .err()
                        .map(|_| Err(Error::storage("a reader panicked")));
                }
            }
        }
    }
}

/// Ends early once nobody is listening.
fn read(
    files: Vec<ImportFile>,
    options: &ReadOptions,
    layers: &Layers,
    partition_by: Option<&str>,
    sender: &SyncSender<Vec<Step>>,
) -> Option<()> {
    let stray = |finding: Finding| Step::Issue(Box::new(issue(finding, None)));
    let mut reading = match Reading::open(files.into_iter().map(Into::into).collect(), options) {
        Ok(reading) => reading,
        Err(fault) => return sender.send(vec![stray(fault.into())]).ok(),
    };
    let passed_over = |file| {
        let message = "is of no known format, and was passed over".into();
        Step::Issue(Box::new(Issue::warning("extra_file", Place { file, ..Place::default() }, message)))
    };
    let (mut batch, mut bytes): (Vec<Step>, usize) =
        (reading.passed_over().into_iter().map(passed_over).collect(), 0);
    let formats: HashMap<_, _> =
        reading.outline(usize::MAX).into_iter().filter_map(|file| Some((file.name, file.format?))).collect();
    let mut origins = Origins::new(formats);
    while let Some(record) = reading.next() {
        bytes += 100 + record.as_ref().map_or(0, |record| record.document.text.len());
        batch.push(match record {
            Err(fault) => stray(fault.into()),
            Ok(mut record) => {
                let findings = std::mem::take(&mut record.findings);
                let mut delivered = origins.describe(record);
                layers.apply(&mut delivered.document.layers);
                layers.apply(&mut delivered.span_lines);
                if let Some(field) = partition_by {
                    delivered.document.partition = partition(&delivered, field);
                }

                Step::Document(Box::new(delivered), findings, reading.progress().into())
            }
        });
        if bytes >= BATCH_BYTES {
            sender.send(std::mem::take(&mut batch)).ok()?;
            bytes = 0;
        }
    }
    sender.send(batch).ok()
}

pub(super) fn issue(finding: Finding, document: Option<&Document>) -> Issue {
    let kind = serde_json::to_value(finding.kind).unwrap_or_default();
    let new = if finding.is_error() { Issue::error } else { Issue::warning };
    let Finding { file, line, message, remedy, .. } = finding;
    let (partition, id) = (document.and_then(|it| it.partition.clone()), document.map(|it| it.id.clone()));
    let place = Place { partition, file, line, document: id, ..Place::default() };
    new(
        kind.as_str().unwrap_or_default(),
        place,
        if remedy.is_empty() { message } else { format!("{message}; {remedy}") },
    )
}
