//! `predict`.

mod predictor;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use goldlens_formats::{Format, Writer};
use goldlens_linker::{Linker, Settings};
use goldlens_model::{Document, LayerKind};
use goldlens_workbench::counted;

use self::predictor::Predictor;
use super::convert::Convert;
use super::link::{Job, open_bases};
use super::output::{Destination, Target, spare_inputs, writable};
use super::sources::{Skipping, Sources};
use super::train::aids::Aids;
use super::train::check_can_be_given;
use crate::http::label_mapping;

/// Documents are annotated once they have this many bytes of text.
const BATCH_BYTES: usize = 1 << 18;
/// A transformer is so much slower that the same would show no progress for minutes.
const TRANSFORMER_BATCH_BYTES: usize = 1 << 14;

#[derive(clap::Args)]
pub struct Predict {
    /// A file made by `goldlens train`, or a token-classification model by its folder or its Hugging Face name
    model: String,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    skipping: Skipping,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Any format that `convert` writes [default: by the name of OUT, or jsonl]
    #[arg(long, value_name = "FORMAT", value_parser = writable)]
    to: Option<Format>,
    /// The name to give the layer [default: the one that the model learnt, or entities]
    #[arg(long)]
    layer: Option<String>,
    /// Keep the files' predicates, mentions, targets or dropped subjects, and predict the rest of the layer
    #[arg(long)]
    given: bool,
    /// A file made by `goldlens kb build`, to link the mentions to; may be repeated
    #[arg(long, value_name = "KB")]
    kb: Vec<PathBuf>,
    #[command(flatten)]
    aids: Aids,
    /// Write one of the model's labels as another or, with nothing after =, leave it out; may be repeated
    #[arg(long, value_name = "FROM=TO", value_parser = label_mapping)]
    map_label: Vec<(String, String)>,
}

struct Annotating {
    predictor: Predictor,
    layer: String,
    completes: bool,
    renamed: BTreeMap<String, String>,
    linking: Option<Job>,
    to: Format,
    writer: Writer<Destination>,
    /// The model's own, as far as it has given them.
    labels: BTreeSet<String>,
    documents: u64,
    annotated: u64,
    replaced: u64,
    spans: u64,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let target = Target::named(&self.output, self.to);
        target.spare_databases()?;
        let model = PathBuf::from(&self.model);
        spare_inputs(
            &self.output,
            self.sources.files.iter().chain([&model]).chain(&self.kb).chain(&self.aids.inventory),
        )?;
        let bases = open_bases(&self.kb)?;
        let predictor = Predictor::open(&self.model, self.aids, &bases)?;
        let (own, kind) = predictor.layer();
        let layer = self.layer.unwrap_or(own.into());
        ensure!(
            LayerKind::named(&layer).is_none_or(|named| named == kind),
            "a model of {} cannot make a layer named \"{layer}\"",
            kind.name()
        );
        let has_mentions = matches!(kind, LayerKind::Entities | LayerKind::Coreference);
        ensure!(has_mentions || bases.is_empty(), "--kb links mentions, and {layer} has none");
        ensure!(
            kind == LayerKind::Entities || self.map_label.iter().all(|(_, to)| !to.is_empty()),
            "only a label of entities can be left out"
        );
        self.given.then(|| check_can_be_given(kind)).transpose()?;

        let is_slow = matches!(predictor, Predictor::Transformer(_));
        let linking = (!bases.is_empty())
            .then(|| Job::new(Linker::new(bases, Settings::default()), Some(layer.clone()), target.to));
        let mut work = Annotating {
            predictor,
            layer,
            completes: self.given,
            renamed: self.map_label.into_iter().collect(),
            linking,
            to: target.to,
            writer: target.writer()?,
            labels: BTreeSet::new(),
            documents: 0,
            annotated: 0,
            replaced: 0,
            spans: 0,
        };
        let reading = Convert { sources: self.sources, skipping: self.skipping, target, layer: None };
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let findings = reading.each_document(false, |document| {
            bytes += 100 + document.text.len();
            batch.push(document);
            if bytes >= if is_slow { TRANSFORMER_BATCH_BYTES } else { BATCH_BYTES } {
                bytes = 0;
                work.write(std::mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        work.write(batch)?;
        reading.skipping.tell(&findings)?;
        work.finish()
    }
}

impl Annotating {
    fn write(&mut self, mut documents: Vec<Document>) -> Result<()> {
        let had =
            documents.iter().filter(|document| !self.completes && document.layers.contains_key(&self.layer));
        self.replaced += had.count() as u64;
        self.predictor.annotate_all(&mut documents, &self.layer, self.completes)?;
        for mut document in documents {
            self.documents += 1;
            if let Some(layer) = document.layers.get_mut(&self.layer) {
                for label in layer.annotation.labels_mut() {
                    if !self.labels.contains(label) {
                        self.labels.insert(label.clone());
                    }
                    if let Some(other) = self.renamed.get(label) {
                        label.clone_from(other);
                    }
                }
                layer.annotation.retain_spans(|span| !span.label.is_empty());
                self.annotated += 1;
                self.spans += layer.annotation.spans.len() as u64;
                self.link(&mut document)?;
            }
            document.layers.retain(|name, _| self.to.holds_many_layers() || *name == self.layer);
            self.writer.write(&document)?;
        }
        Ok(())
    }

    /// A confidence is for the span with its link, so the model's and the linker's are multiplied.
    fn link(&mut self, document: &mut Document) -> Result<()> {
        let Some(linking) = &mut self.linking else { return Ok(()) };
        let spans =
            document.layers.get_mut(&self.layer).into_iter().flat_map(|layer| &mut layer.annotation.spans);
        let recognised: Vec<_> = spans.map(|span| span.confidence.take()).collect();
        linking.link(document)?;
        let spans =
            document.layers.get_mut(&self.layer).into_iter().flat_map(|layer| &mut layer.annotation.spans);
        for (span, recognised) in spans.zip(recognised) {
            let both = [recognised, span.confidence].into_iter().flatten().map(f64::from);
            span.confidence = both.reduce(|a, b| a * b).map(Into::into);
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        let Annotating { layer, documents, annotated, replaced, .. } = self;
        ensure!(
            annotated > 0 || !self.completes,
            "--given completes a layer \"{layer}\", and no document has one"
        );
        self.writer.losses().iter().for_each(|loss| eprintln!("note: {loss}"));
        self.writer.finish()?.finish()?;
        for label in self.renamed.keys().filter(|label| !self.labels.contains(*label)) {
            let known = Vec::from_iter(self.labels.iter().map(String::as_str)).join(", ");
            eprintln!("note: --map-label names {label}, which the model did not give; it gave: {known}");
        }
        if replaced > 0 {
            eprintln!(
                "note: the model's {layer} took the place of the files' own in {}",
                counted(replaced, "document")
            );
        }
        if annotated < documents {
            eprintln!(
                "note: nothing was given in {}, written without {layer}",
                counted(documents - annotated, "document")
            );
        }
        let links =
            self.linking.map(|job| format!(": {} linked, {} NIL", job.linked, job.nil)).unwrap_or_default();
        eprintln!(
            "Wrote {} with {} of {layer}{links}.",
            counted(documents, "document"),
            counted(self.spans, "span")
        );
        Ok(())
    }
}
