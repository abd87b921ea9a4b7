//! Validates a delivered corpus in four stages, after Noh et al. 2020: format, contents, consistency, integration.
//!
//! A [`Validation`] is given the gold and any raw texts, and then the delivery a document at a time. It keeps each
//! document's text and counts, and none of its annotations.

mod carrying;
mod conformity;
mod consistency;
mod contents;
mod delivered;
mod integration;
mod issues;
mod library;
mod report;
mod sections;
mod silver;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;

use goldlens_model::{LayerKind, Schema};

use self::conformity::{check_layer, first_schema, widen};
pub use self::consistency::{Series, Stretch};
use self::contents::Contents;
pub use self::contents::measured;
pub use self::delivered::{Delivered, Marks};
pub use self::integration::IdRule;
use self::integration::{Integration, Sheets, integrate};
use self::issues::{Issues, amount, quoted};
pub use self::library::{Annotator, DocumentStore, Library};
pub use self::report::*;
use self::silver::{Consistency, has_words_without_gold};

pub const MOST_PARTITIONS: usize = 100;

/// A partition and a layer.
type Part = (Option<String>, String);

#[derive(Default)]
pub struct Rules {
    /// By the layer's name in the files. Any other layer may hold what its preset and its gold do.
    pub definitions: BTreeMap<String, Schema>,
    /// Only layers with a definition are checked for format and contents.
    pub only_defined: bool,
    /// As a fraction. Without one, any difference from the gold fails.
    pub min_score: Option<f64>,
    /// For documents, and for sentences.
    pub ids: [Option<IdRule>; 2],
}

pub struct Validation<S> {
    rules: Rules,
    /// Those that have no definition.
    schemas: BTreeMap<String, Schema>,
    gold: Library<S>,
    has_silver: bool,
    silver_layers: HashSet<String>,
    /// Of the delivery, the raw texts and the gold.
    sheets: [Sheets; 3],
    /// The layers that were delivered, and whether each is checked.
    layers: BTreeMap<String, bool>,
    partitions: BTreeSet<Option<String>>,
    documents: u64,
    format: Issues,
    contents: Contents,
    consistency: Consistency,
}

impl<S: DocumentStore> Validation<S> {
    /// The gold is kept in `store`.
    pub fn new(rules: Rules, store: S) -> Validation<S> {
        let (schemas, silver_layers, sheets, layers, partitions, format, contents, consistency) =
            Default::default();
        let (gold, documents) = (Library::new(store), 0);
        Validation {
            rules,
            schemas,
            gold,
            has_silver: false,
            silver_layers,
            sheets,
            layers,
            partitions,
            documents,
            format,
            contents,
            consistency,
        }
    }

    pub fn add_gold(&mut self, gold: Delivered) -> io::Result<()> {
        for (name, layer) in
            gold.document.layers.iter().filter(|(name, _)| !self.rules.definitions.contains_key(*name))
        {
            let schema = self.schemas.entry(name.clone()).or_insert_with(|| first_schema(name));
            // A layer under a project's own name shows its kind in the first document that has anything in it.
            if let Some(kind) =
                LayerKind::in_file(name, &layer.annotation).filter(|_| schema.labels.is_empty())
            {
                *schema = first_schema(kind.name());
            }
            widen(schema, &layer.annotation);
        }
        self.sheets[2].add(&gold);
        self.gold.add(gold.document)
    }

    pub fn has_gold(&self) -> bool {
        !self.gold.is_empty()
    }

    pub fn add_text(&mut self, raw: &Delivered) {
        self.sheets[1].add(raw);
    }

    /// What a reader found.
    pub fn add_issue(&mut self, issue: Issue) {
        self.format.add(issue);
    }

    /// With what its reader found. All the gold must have been added.
    pub fn add(
        &mut self,
        mut delivered: Delivered,
        findings: Vec<Issue>,
        mut silver: Option<&mut dyn Annotator>,
    ) -> io::Result<()> {
        self.documents += 1;
        if !self.partitions.contains(&delivered.document.partition) {
            if self.partitions.len() == MOST_PARTITIONS {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidInput,
                    format!("a delivery has at most {MOST_PARTITIONS} partitions"),
                ));
            }
            self.partitions.insert(delivered.document.partition.clone());
        }
        // A layer that covers nothing was not annotated.
        delivered
            .document
            .layers
            .retain(|_, layer| layer.covered.as_ref().is_none_or(|covered| !covered.is_empty()));
        let is_whole = findings.iter().all(|issue| issue.severity == Severity::Warning);
        findings.into_iter().for_each(|issue| self.format.add(issue));
        for name in delivered.document.layers.keys() {
            if !self.admits(&delivered, name) {
                continue;
            }
            let schema = self.rules.definitions.get(name).unwrap_or_else(|| &self.schemas[name]);
            // What is left of a faulty document would only show the same fault again.
            if is_whole {
                check_layer(&delivered, name, schema, &mut self.format);
            }
            if self.format.has_errors() {
                continue;
            }
            let gold = self.gold.annotate(&delivered.document, name)?;
            gold.iter().for_each(|gold| self.contents.add(&delivered, name, schema, gold));
            if let Some(annotator) = &mut silver {
                let (document, is_learnt) = (&delivered.document, annotator.has_learnt_gold());
                let is_wanted = !is_learnt || has_words_without_gold(document, name, gold.as_ref());
                let silver = if is_wanted { annotator.annotate(document, name)? } else { None };
                self.has_silver |= !is_learnt || silver.is_some();
                self.silver_layers.extend(silver.as_ref().map(|_| name.clone()));
                self.consistency.add(document, name, schema, [gold.as_ref(), silver.as_ref()], is_learnt);
            }
        }
        if !self.format.has_errors() {
            self.sheets[0].add(&delivered);
        }
        Ok(())
    }

    /// Whether the layer has a schema. If not, that is said at its first document.
    fn admits(&mut self, delivered: &Delivered, name: &str) -> bool {
        if let Some(is_checked) = self.layers.get(name) {
            return *is_checked;
        }
        let (kind, is_open) = (LayerKind::named(name), !self.rules.only_defined);
        if is_open && kind.is_some_and(|kind| kind != LayerKind::Entities) {
            self.schemas.entry(name.into()).or_insert_with(|| first_schema(name));
        }
        let is_checked =
            self.rules.definitions.contains_key(name) || is_open && self.schemas.contains_key(name);
        let (place, layer) = (delivered.place(), quoted(name));
        if !is_checked {
            // A format such as CoNLL-U brings layers that nobody asked for.
            self.format.add(match kind {
                Some(_) => Issue::warning(
                    "unchecked_layer",
                    place,
                    format!("the layer {layer} has no definition here, so only its text is checked"),
                ),
                None => Issue::error(
                    "extra_layer",
                    place,
                    format!("the layer {layer} was not asked for; remove it, or give it the agreed name"),
                ),
            });
        }
        self.layers.insert(name.into(), is_checked);
        is_checked
    }

    /// `title` and `gold` name the delivery and the gold.
    pub fn finish(mut self, title: &str, gold: &str) -> Report {
        let checked: Vec<&str> = self
            .layers
            .iter()
            .filter(|(_, is_checked)| **is_checked)
            .map(|(name, _)| name.as_str())
            .collect();
        if checked.is_empty() && !self.format.has_errors() {
            let wanted =
                Vec::from_iter(self.rules.definitions.keys().chain(self.schemas.keys()).map(String::as_str));
            let message = format!(
                "holds none of the layers {}; check its format, and the names of its layers",
                wanted.join(", ")
            );
            self.format.add(Issue::error(
                "no_layer",
                Place { file: title.into(), ..Place::default() },
                message,
            ));
        }
        let mut report = Report { title: title.into(), gold: gold.into(), ..Report::default() };
        let malformed = self.format.failed_partitions().clone();
        report.format = self.format.finish(&format!(
            "{} well formed, in {}.",
            amount(self.documents, "document"),
            checked.join(", ")
        ));
        let mut broken = BTreeSet::new();
        if report.format.verdict == Verdict::Fail {
            let summaries = [
                &mut report.contents.summary,
                &mut report.consistency.summary,
                &mut report.integration.found.summary,
            ];
            summaries.into_iter().for_each(|summary| *summary = "The format must be mended first.".into());
        } else {
            report.contents = self.contents.finish(self.rules.min_score);
            report.consistency = match self.has_silver {
                true => self.consistency.finish(&self.silver_layers),
                false => ConsistencyStage {
                    summary: "No silver set was given.".into(),
                    ..ConsistencyStage::default()
                },
            };
            let [delivery, texts, gold] = self.sheets;
            let integration = integrate(delivery, texts, gold, &self.rules.ids);
            broken = integration.issues.failed_partitions().clone();
            report.integration = integration.into();
        }
        report.verdict = report.stages().map(|(_, verdict, _)| verdict).into_iter().max().unwrap_or_default();
        report.partitions = self
            .partitions
            .iter()
            .map(|name| report.of_partition(name, &self.partitions, [&malformed, &broken]))
            .collect();
        report
    }
}

impl From<Integration> for IntegrationStage {
    fn from(Integration { issues, counts, models }: Integration) -> IntegrationStage {
        let mut found =
            issues.finish(&format!("The files' text, counts and ids agree with {}.", models.join(" and ")));
        if models.is_empty() && found.verdict == Verdict::Pass {
            let summary =
                "The ids are sound, but there is no text to compare with. Give the raw texts.".into();
            found = IssueStage { verdict: Verdict::CannotTell, summary, ..found };
        }
        IntegrationStage { found, counts }
    }
}

impl Report {
    /// `failed` are the partitions with errors of format, and of integration.
    fn of_partition(
        &self,
        name: &Option<String>,
        all: &BTreeSet<Option<String>>,
        failed: [&BTreeSet<Option<String>>; 2],
    ) -> PartitionVerdicts {
        // An error that lies in no partition counts against them all.
        let by_errors = |stage: Verdict, failed: &BTreeSet<Option<String>>| match stage {
            Verdict::Fail if !failed.contains(name) && failed.is_subset(all) => Verdict::Pass,
            verdict => verdict,
        };
        let by_layers = |stage: Verdict, own: Option<Verdict>| match stage {
            Verdict::NotRun => stage,
            _ => own.unwrap_or(Verdict::CannotTell),
        };
        let contents = self.contents.layers.iter().filter(|it| it.partition == *name).map(|it| it.verdict);
        let consistency =
            self.consistency.layers.iter().filter(|it| it.partition == *name).map(|it| it.verdict);
        PartitionVerdicts {
            partition: name.clone(),
            format: by_errors(self.format.verdict, failed[0]),
            contents: by_layers(self.contents.verdict, contents.max()),
            consistency: by_layers(self.consistency.verdict, consistency.max()),
            integration: by_errors(self.integration.found.verdict, failed[1]),
        }
    }
}
