//! `train`.

pub(super) mod aids;
mod testing;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use goldlens_formats::Format;
use goldlens_learn::{ModelFile, bases_of, name_in, words_covered};
use goldlens_model::{Document, LayerKind};
use goldlens_workbench::counted;

use self::aids::Aids;
use super::convert::Convert;
use super::link::open_bases;
use super::output::{Output, Target, share_bar, spare_inputs};
use super::sources::{Skipping, Sources};

#[derive(clap::Args)]
pub struct Train {
    /// entities, morphology, senses, zero-anaphora, coreference, dependencies or roles. Any other name is a layer in the files, such as one of a project
    #[arg(long)]
    layer: String,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    skipping: Skipping,
    /// The file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The same files, options and seed give the same model
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// For entities: a file made by `goldlens kb build`, whose names are features; may be repeated
    #[arg(long, value_name = "KB")]
    kb: Vec<PathBuf>,
    #[command(flatten)]
    aids: Aids,
    /// Do not learn the layers that it builds on, so that it can annotate only files that have them
    #[arg(long)]
    no_bases: bool,
    /// Print the model's scores on this gold; may be repeated
    #[arg(long, value_name = "FILE", group = "tested")]
    test: Vec<PathBuf>,
    /// Keep this share of the documents out of the training, and print the scores on them
    #[arg(long, value_name = "SHARE", group = "tested", num_args = 0..=1, default_missing_value = "0.1", value_parser = share)]
    hold_out: Option<f64>,
    /// Test as `predict --given` annotates: with the gold's predicates, mentions, targets or dropped subjects
    #[arg(long, requires = "tested")]
    given: bool,
}

fn share(given: &str) -> Result<f64, &'static str> {
    given
        .parse()
        .ok()
        .filter(|share| 0.0 < *share && *share < 1.0)
        .ok_or("write a share between 0 and 1, such as 0.2")
}

pub(super) fn check_can_be_given(kind: LayerKind) -> Result<()> {
    ensure!(
        !matches!(kind, LayerKind::Entities | LayerKind::Morphology | LayerKind::Dependencies),
        "--given is for senses, roles, coreference and zero-anaphora; a model of {} finds its own spans",
        kind.name()
    );
    Ok(())
}

impl Train {
    pub fn run(self) -> Result<()> {
        let layer = self.layer.as_str();
        let target = Target::named(&self.output, Some(Format::Jsonl));
        target.spare_databases()?;
        let inputs = self.sources.files.iter().chain(&self.test).chain(&self.kb).chain(&self.aids.inventory);
        spare_inputs(&self.output, inputs)?;
        ensure!(self.output != Path::new("-"), "a model is not text; name a file for it");

        let mut output = Output::create(&self.output)?;
        let mut reading = Convert { sources: self.sources, skipping: self.skipping, target, layer: None };
        let mut findings = Vec::new();
        let mut read = |reading: &Convert, what: &str| -> Result<Vec<Document>> {
            let (mut documents, mut seen) = (Vec::new(), BTreeSet::new());
            let keep = |document| {
                documents.extend(lesson(document, layer, &mut seen));
                Ok(())
            };
            findings.extend(reading.each_document(false, keep)?);
            match Vec::from_iter(seen.iter().map(String::as_str)).join(", ") {
                _ if seen.contains(layer) => Ok(documents),
                names if names.is_empty() => bail!("{what} have no annotations"),
                names => bail!("{what} have no layer \"{layer}\"; they have {names}"),
            }
        };
        let mut documents = read(&reading, "the files")?;
        reading.sources.files = self.test;
        let mut tests = match reading.sources.files.is_empty() {
            true => Vec::new(),
            false => read(&reading, "the test files")?,
        };
        let shown =
            documents.iter().find_map(|it| LayerKind::in_file(layer, &it.layers.get(layer)?.annotation));
        let kind = shown.unwrap_or_default();
        ensure!(self.kb.is_empty() || kind == LayerKind::Entities, "--kb is for a model of entities");
        self.aids.suit(kind)?;
        self.given.then(|| check_can_be_given(kind)).transpose()?;
        for documents in [&mut documents, &mut tests] {
            documents.retain_mut(|document| keep_to(document, layer, kind));
        }
        if let Some(share) = self.hold_out {
            tests = testing::hold_out(&mut documents, kind.name(), share, self.seed)?;
        }
        reading.skipping.tell(&findings)?;

        let knowledge = self.aids.knowledge(open_bases(&self.kb)?)?;
        let (bar, mut in_hand) = (share_bar(), None);
        let mut tell = |kind: LayerKind, share: f64| {
            if in_hand.replace(kind) != Some(kind) {
                bar.set_message(format!("of {} learnt", kind.name()));
            }
            bar.set_position((share * 1000.0) as u64);
            true
        };
        let mut model = ModelFile::train((layer, kind), &mut documents, &knowledge, self.seed, &mut tell)?;
        if !self.no_bases {
            model.add_bases(&mut documents, &mut tell)?;
        }
        bar.finish_and_clear();
        // A folder is found again from wherever the model is used.
        let whole_path =
            |name: String| Path::new(&name).canonicalize().map_or(name, |path| path.display().to_string());
        model.provenance.encoder = self.aids.encoder.map(whole_path);
        output.write_all(&model.to_bytes())?;
        output.finish()?;

        eprintln!("{}", described(&model));
        if tests.is_empty() { Ok(()) } else { testing::print_scores(&model, tests, self.given, &knowledge) }
    }
}

/// Segmented, and with only the layers that cover something. `seen` gathers their names.
fn lesson(mut document: Document, layer: &str, seen: &mut BTreeSet<String>) -> Option<Document> {
    goldlens_segmenter::segment(&mut document);
    let annotated: Vec<String> =
        document.layers.keys().filter(|name| words_covered(&document, name) > 0).cloned().collect();
    document.layers.retain(|name, _| annotated.contains(name));
    if let Some(kind) = LayerKind::named(layer).filter(|_| !document.layers.contains_key(layer)) {
        let own = name_in(&document, kind).to_owned();
        let renamed = document.layers.remove(&own).map(|own| (layer.into(), own));
        document.layers.extend(renamed);
    }
    seen.extend(document.layers.keys().cloned());
    (document.kept, document.versions) = Default::default();
    (!document.layers.is_empty()).then_some(document)
}

/// Leaves only the layer and its bases, each under its kind's name, and says whether there is any.
fn keep_to(document: &mut Document, layer: &str, kind: LayerKind) -> bool {
    let bases = bases_of(kind).iter().map(|base| (name_in(document, *base).to_owned(), *base));
    let wanted = Vec::from_iter(bases.chain([(layer.into(), kind)]));
    let mut own = std::mem::take(&mut document.layers);
    let kept = wanted.iter().filter_map(|(name, kind)| Some((kind.name().into(), own.remove(name)?)));
    document.layers.extend(kept);
    !document.layers.is_empty()
}

fn described(ModelFile { layer, provenance, bases, .. }: &ModelFile) -> String {
    let reads = Vec::from_iter(provenance.reads.iter().map(|base| base.name())).join(" and ");
    let reads = match (reads.is_empty(), bases.is_empty()) {
        (true, _) => String::new(),
        (false, true) => format!(" It reads {reads}, which files must have."),
        (false, false) => format!(" It reads {reads}, which it has learnt too."),
    };
    format!(
        "Learnt {layer} from {} in {} of {}.{reads}",
        counted(provenance.words, "word"),
        counted(provenance.sentences, "sentence"),
        counted(provenance.documents, "document")
    )
}
