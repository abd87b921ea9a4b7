//! The files that a command reads, and how it tells what was wrong with them.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use goldlens_formats::{ColumnOutline, Finding, Format, Outcome, ReadOptions, Reading, Source, findings_csv};

use super::output::Output;
use crate::http::label_mapping;

/// Of what was mended or only looks odd, a terminal is shown this many of each kind.
const SHOWN_OF_A_KIND: usize = 100;

#[derive(clap::Args)]
pub struct Sources {
    /// Files, folders, or zip, gzip or tar archives; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Any format that can be written, or text, hipe, elevant, html or docx [default: recognised from the file]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<Format>,
    /// For files that are not UTF-8, such as windows-1252
    #[arg(long)]
    pub encoding: Option<String>,
    /// What a table's column holds, as in Body=text; may be repeated
    #[arg(long, value_name = "NAME=ROLE", value_parser = column_role)]
    pub column: Vec<(String, String)>,
    /// Put the file's name before each id, for files that number their documents alike
    #[arg(long)]
    pub prefix_ids: bool,
}

#[derive(clap::Args)]
pub struct Skipping {
    /// Set faulty mentions and documents aside and list them, rather than stop
    #[arg(long)]
    pub skip_bad: bool,
    /// Write what was set aside, mended or odd to this CSV file
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

pub(crate) fn column_role(entry: &str) -> Result<(String, String), String> {
    let (name, role) = label_mapping(entry)?;
    match ColumnOutline::ROLES.contains(&role.as_str()) {
        true => Ok((name, role)),
        false => Err(format!("a column holds one of: {}", ColumnOutline::ROLES.join(", "))),
    }
}

impl Sources {
    pub fn open(&self, layer: Option<&str>, texts_optional: bool) -> Result<Reading> {
        let options = ReadOptions {
            format: self.from,
            encoding: self.encoding.clone(),
            layer: layer.unwrap_or("entities").into(),
            annotations: true,
            prefix_ids: self.prefix_ids,
            columns: self.column.iter().cloned().collect(),
            texts_optional,
            files_are_people: false,
            kept_kinds: Vec::new(),
        };
        let sources = self.files.iter().map(|path| Source::on_disk(path.display().to_string(), path));
        Ok(Reading::open(sources.collect(), &options)?)
    }
}

impl Skipping {
    /// On standard error, or in the report where one was asked for.
    pub fn tell(&self, findings: &[Finding]) -> Result<()> {
        if let Some(path) = &self.report {
            let mut output = Output::create(path)?;
            output.write_all(&findings_csv(findings))?;
            return output.finish();
        }
        let (mut shown, mut hidden) = (std::collections::BTreeMap::new(), 0);
        let mut out = std::io::BufWriter::new(std::io::stderr().lock());
        for finding in findings {
            let count: &mut usize = shown.entry(finding.kind).or_default();
            *count += 1;
            match finding.outcome {
                Outcome::SetAside => writeln!(out, "left out: {finding}")?,
                _ if *count > SHOWN_OF_A_KIND => hidden += 1,
                _ => writeln!(out, "note: {finding}")?,
            }
        }
        if hidden > 0 {
            writeln!(out, "note: and {hidden} more of those kinds; --report FILE lists them")?;
        }
        Ok(out.flush()?)
    }
}
