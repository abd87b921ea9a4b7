//! `agree`.

mod copies;
mod text;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use goldlens_formats::{Format, ReadOptions};
use goldlens_metrics::agreement::{Agreement, Study};
use goldlens_model::{Range, Style};
use goldlens_workbench::counted;
use serde::Serialize;

use super::output::{Output, progress};
use copies::Copies;

const MOST_FILES: usize = 100;

#[derive(clap::Args)]
pub struct Agree {
    /// One for each annotator. Documents are matched by id
    #[arg(value_name = "FILE", required = true, num_args = 2..)]
    files: Vec<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// The layer to compare [default: entities, or the only one]
    #[arg(long)]
    layer: Option<String>,
    /// Count spans inside other spans as mentions, rather than as their parts
    #[arg(long)]
    nested: bool,
    /// jsonl, iob2, csv, tsv or nif [default: by each file's name and content]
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
        let copies = Copies::read(&self.files, &options, self.layer.is_some(), self.skip_bad)?;
        let outcome = self.measure(copies)?;
        outcome.notes.iter().for_each(|note| eprintln!("note: {note}"));
        let mut output = Output::create(Path::new("-"))?;
        match self.json {
            true => writeln!(output, "{}", serde_json::to_string_pretty(&outcome)?)?,
            false => {
                write!(output, "{}", text::report(&outcome.layer, outcome.documents, &outcome.agreement))?
            }
        }
        output.finish()
    }

    fn measure(&self, mut copies: Copies) -> Result<Outcome> {
        let (layer, names) = (copies.layer.clone(), copies.names.clone());
        let mut study = Study::new(if self.nested { Style::Nested } else { Style::Min }, copies.labels()?);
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
        Ok(Outcome { layer, documents, agreement: study.finish(&names), notes })
    }
}
