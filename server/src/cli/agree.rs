//! `agree`.

mod copies;
mod files;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use goldlens_formats::{Format, ReadOptions};
use goldlens_metrics::agreement::{Agreement, Study};
use goldlens_metrics::measures::schema_for;
use goldlens_model::{Range, Schema, Style};
use goldlens_workbench::counted;
use serde::Serialize;

use super::output::{Output, progress};
use copies::Copies;
use files::Files;

const MOST_FILES: usize = 100;

#[derive(clap::Args)]
pub struct Agree {
    /// One for each annotator. Documents are matched by id
    #[arg(value_name = "FILE", required = true, num_args = 2..)]
    files: Vec<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// The layer to compare [default: every layer that the files share]
    #[arg(long)]
    layer: Option<String>,
    /// Count spans inside other spans as mentions, rather than as their parts
    #[arg(long)]
    nested: bool,
    /// Such as jsonl, iob2 or conllu [default: by each file's name and content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Format>,
    /// For files that are not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// Leave out documents that are faulty or whose texts differ, and list them, rather than stop
    #[arg(long)]
    skip_bad: bool,
}

#[derive(Serialize)]
struct Outcome {
    layer: String,
    /// Those that two or more files annotate.
    documents: u64,
    #[serde(flatten)]
    agreement: Agreement,
    /// What was aligned or left out.
    notes: Vec<String>,
    #[serde(skip)]
    schema: Schema,
}

#[derive(Serialize)]
struct Outcomes<'a> {
    #[serde(flatten)]
    first: &'a Outcome,
    /// The first too.
    layers: BTreeMap<&'a str, &'a Outcome>,
}

impl Agree {
    pub fn run(self) -> Result<()> {
        ensure!(self.files.len() <= MOST_FILES, "up to {MOST_FILES} files can be compared");
        let options = ReadOptions {
            format: self.from,
            encoding: self.encoding.clone(),
            layer: self.layer.clone().unwrap_or_else(|| "entities".into()),
            annotations: true,
            ..ReadOptions::default()
        };
        let mut files = Files::read(&self.files, &options, self.skip_bad)?;
        let layers = files.layers(self.layer.as_deref())?;
        let outcomes: Vec<Outcome> =
            layers.into_iter().map(|layer| self.measure(&files, layer)).collect::<Result<_>>()?;
        let mut noted = HashSet::new();
        let notes = outcomes.iter().flat_map(|outcome| &outcome.notes);
        notes.filter(|note| noted.insert(*note)).for_each(|note| eprintln!("note: {note}"));

        let mut output = Output::create(Path::new("-"))?;
        if self.json {
            let layers = outcomes.iter().map(|outcome| (outcome.layer.as_str(), outcome)).collect();
            writeln!(output, "{}", serde_json::to_string_pretty(&Outcomes { first: &outcomes[0], layers })?)?;
        } else {
            write!(output, "{}", outcomes.iter().map(text::report).collect::<Vec<_>>().join("\n"))?;
        }
        output.finish()
    }

    fn measure(&self, files: &Files, layer: String) -> Result<Outcome> {
        let mut copies = Copies::of_layer(files, &layer, self.skip_bad);
        let style = if self.nested { Style::Nested } else { Style::Min };
        let schema = schema_for(&layer, style, copies.annotations());
        let mut study = Study::of_layer(schema.clone(), copies.labels()?);
        let (mut documents, bar) = (0, progress("documents", None));
        let mut notes = copies.each_shared(|document, layers| {
            goldlens_segmenter::segment(document);
            let layers: Vec<_> = layers.iter().map(Option::as_ref).collect();
            study.add(Range::of(&document.text), &document.tokens, &layers);
            documents += 1;
            bar.inc(1);
        })?;
        let left_out = [
            (study.parts, "inside others; --nested counts them"),
            (study.cut_off, "running past the end of what another file covers"),
        ];
        for (spans, why) in left_out.into_iter().filter(|(spans, _)| *spans > 0) {
            notes.push(format!("left out {} {why}", counted(spans, "span")));
        }
        notes.splice(..0, files.notes.iter().cloned());
        Ok(Outcome { layer, documents, agreement: study.finish(&files.names), notes, schema })
    }
}
