//! `validate`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use goldlens_formats::Format;
use goldlens_metrics::validation::{IssueStage, Report, Verdict};
use goldlens_model::Document;
use goldlens_workbench::{
    ImportFile, LayerDefinition, ValidationFiles, ValidationOptions, counted, validate_files,
};

use super::output::{Output, Target, share_bar, spare_inputs};

/// Of each stage's issues, in the summary.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Validate {
    /// The gold, which may be a sample: a file, a folder or an archive
    gold: PathBuf,
    /// The delivery: its layers' files, folders or archives
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// Print the whole report as JSON, in place of the summary
    #[arg(long)]
    json: bool,
    /// Write the report for the supplier, as one HTML file
    #[arg(short, long, value_name = "REPORT")]
    output: Option<PathBuf>,
    /// A system's annotations of the same texts, for the consistency stage [default: those of a model that learns from the gold]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    silver: Vec<PathBuf>,
    /// Train no model, and leave the consistency stage out
    #[arg(long, conflicts_with = "silver")]
    no_silver: bool,
    /// Also write the silver set that the model makes, as JSON Lines
    #[arg(long, value_name = "FILE", conflicts_with_all = ["silver", "no_silver"])]
    write_silver: Option<PathBuf>,
    /// The raw texts that the supplier was given
    #[arg(long, value_name = "FILE", num_args = 1..)]
    texts: Vec<PathBuf>,
    /// Validate only this layer [default: every layer of the delivery]
    #[arg(long)]
    layer: Option<String>,
    /// What a layer may hold, as `layer show` prints it; may be repeated [default: its preset, and what the gold has]
    #[arg(long, value_name = "[LAYER=]FILE")]
    definition: Vec<String>,
    /// The least score against the gold that passes, from 0 to 100 [default: any difference fails]
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f64>,
    /// A regular expression that every document's id must match, whole
    #[arg(long, value_name = "PATTERN")]
    ids: Option<String>,
    /// The same for the ids of sentences
    #[arg(long, value_name = "PATTERN")]
    sentence_ids: Option<String>,
    /// file, folder, or a field of the metadata [default: each document's own partition]
    #[arg(long, value_name = "FIELD")]
    partition_by: Option<String>,
    /// The delivery's format [default: recognised from each file]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Format>,
    /// For files that are not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// Put the file's name before each id, for files that number their documents alike
    #[arg(long)]
    prefix_ids: bool,
}

impl Validate {
    pub fn run(self) -> Result<()> {
        let Validate {
            layer,
            min_score,
            ids,
            sentence_ids,
            partition_by,
            from,
            encoding,
            prefix_ids,
            no_silver,
            ..
        } = self;
        let options = ValidationOptions {
            layer,
            min_score,
            ids,
            sentence_ids,
            partition_by,
            from,
            encoding,
            prefix_ids,
            no_silver,
            ..ValidationOptions::default()
        };
        let definitions =
            self.definition.iter().map(|entry| definition(entry)).collect::<Result<Vec<_>>>()?;
        let given = [&[self.gold][..], &self.corpus, &self.silver, &self.texts].map(<[PathBuf]>::to_vec);
        for path in given.iter().flatten().filter(|path| *path != Path::new("-")) {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        for output in self.output.iter().chain(&self.write_silver) {
            Target::named(output, None).spare_databases()?;
            spare_inputs(output, given.iter().flatten())?;
        }
        if self
            .write_silver
            .as_ref()
            .is_some_and(|path| path == Path::new("-") || self.output.as_ref() == Some(path))
        {
            bail!("--write-silver needs a file of its own");
        }
        let is_report_printed = self.output.as_deref() == Some(Path::new("-"));
        if is_report_printed && self.json {
            bail!("--json and -o - both want standard output; name a file for the report");
        }
        let page = self.output.as_deref().map(Output::create).transpose()?;
        let on_disk = |path: PathBuf| ImportFile::OnDisk { name: path.display().to_string(), path };
        let [gold, delivery, silver, texts] = given.map(|paths| paths.into_iter().map(on_disk).collect());
        let bar = share_bar().with_message("validated");
        let mut watcher = |done: u64, total: u64| {
            bar.set_position(1000 * done / total.max(1));
            Ok(())
        };
        let target = self.write_silver.as_deref().map(|path| Target::named(path, Some(Format::Jsonl)));
        let (mut writer, mut written) = (target.as_ref().map(Target::writer).transpose()?, 0);
        let mut keep = |document: &Document| {
            written += 1;
            writer.iter_mut().try_for_each(|writer| writer.write(document))
        };
        let keep_silver = target.is_some().then_some(&mut keep as _);
        let files = ValidationFiles { gold, delivery, silver, texts, keep_silver };
        let report = validate_files(files, &definitions, &options, &mut watcher)?;
        bar.finish_and_clear();
        match writer {
            Some(writer) if written > 0 && report.format.verdict != Verdict::Fail => {
                writer.finish()?.finish()?
            }
            Some(_) => eprintln!("note: no silver set was made, so none was written"),
            None => {}
        }

        if let Some(mut page) = page {
            page.write_all(goldlens_app::validating::report_file(&report).as_bytes())?;
            page.finish()?;
        }
        let mut out = Output::create(Path::new("-"))?;
        if self.json {
            serde_json::to_writer(&mut out, &report)?;
            writeln!(out)?;
        } else if !is_report_printed {
            summarise(&report, &mut out)?;
        }
        out.finish()?;
        let failed = report.stages().into_iter().filter(|(_, verdict, _)| *verdict == Verdict::Fail);
        let failed: Vec<String> = failed.map(|(stage, ..)| stage.to_lowercase()).collect();
        if !failed.is_empty() {
            let advice =
                if self.output.is_some() || self.json { "" } else { "; -o report.html lists everything" };
            bail!("the corpus fails in {}{advice}", failed.join(", "));
        }
        Ok(())
    }
}

fn definition(entry: &str) -> Result<(Option<String>, LayerDefinition)> {
    let named = entry.split_once('=').filter(|_| !Path::new(entry).exists());
    let (layer, path) = named.map_or((None, entry), |(layer, path)| (Some(layer.into()), path));
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {path}"))?;
    Ok((layer, LayerDefinition::read(&bytes).with_context(|| path.to_owned())?))
}

fn summarise(report: &Report, out: &mut impl Write) -> std::io::Result<()> {
    let named = |layer: &str, partition: &Option<String>| match partition {
        Some(partition) => format!("{layer} in {partition}"),
        None => layer.to_owned(),
    };
    let contents = report.contents.layers.iter().map(|it| {
        let score = it.measures.first().map(|first| format!("{} {:.2}, ", first.title, 100.0 * first.value));
        let (differences, words) = (counted(it.differences, "difference"), counted(it.words, "word"));
        format!("{}: {}{differences} in {words}", named(&it.layer, &it.partition), score.unwrap_or_default())
    });
    let consistency = report.consistency.layers.iter().map(|it| {
        let scores = it.sections.iter().map(|section| match section.score {
            Some(score) => format!(" {:.1}{}", 100.0 * score, if section.departs { "!" } else { "" }),
            None => " -".into(),
        });
        format!(
            "{}: {}{}",
            named(&it.layer, &it.partition),
            it.verdict.title().to_lowercase(),
            scores.collect::<String>()
        )
    });
    let details = [
        issues(&report.format),
        contents.collect(),
        consistency.chain(report.consistency.notes.iter().cloned()).collect(),
        issues(&report.integration.found),
    ];
    for ((stage, verdict, summary), details) in report.stages().into_iter().zip(details) {
        writeln!(out, "{stage:<13}{:<13}{summary}", verdict.title())?;
        details.iter().try_for_each(|line| writeln!(out, "  {}", line.replace(char::is_control, " ")))?;
    }
    writeln!(out, "{:<13}{}", "Verdict", report.verdict.title())
}

fn issues(stage: &IssueStage) -> Vec<String> {
    let shown = stage.issues.iter().take(SHOWN).map(|issue| format!("{}: {}", issue.place, issue.message));
    let more = (stage.errors + stage.warnings).checked_sub(SHOWN as u64).filter(|more| *more > 0);
    shown.chain(more.map(|more| format!("and {more} more"))).collect()
}
