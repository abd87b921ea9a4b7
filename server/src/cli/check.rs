//! `check`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use anyhow::{Result, bail};
use goldlens_formats::{Fault, Finding, FindingKind, Outcome, Survey};
use goldlens_model::LayerKind;
use goldlens_workbench::counted;
use serde::Serialize;

use super::output::progress;
use super::sources::Sources;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    sources: Sources,
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    documents: u64,
    mentions: u64,
    arcs: u64,
    chains: u64,
    labels: BTreeMap<String, u64>,
    errors: u64,
    warnings: u64,
    kinds: BTreeMap<FindingKind, u64>,
    passed_over: Vec<String>,
    problems: Vec<Problem>,
    /// Whether some of the spans are words, predicates or the like.
    #[serde(skip)]
    has_other_kinds: bool,
}

#[derive(Serialize)]
struct Problem {
    severity: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let report = self.examine()?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        match self.json {
            true => writeln!(out, "{}", serde_json::to_string(&report)?)?,
            false => report.print(&mut out)?,
        }
        out.flush()?;
        if report.errors > 0 {
            bail!("found {}", counted(report.errors, "error"));
        }
        Ok(())
    }

    fn examine(&self) -> Result<Report> {
        let (mut report, mut survey) = (Report::default(), Survey::default());
        let reading = match self.sources.open(None, true) {
            Ok(reading) => reading,
            Err(error) => {
                report.add(error.downcast::<Fault>()?.into());
                return Ok(report);
            }
        };
        report.passed_over = reading.passed_over();
        for record in progress("documents", None).wrap_iter(reading) {
            match record {
                Err(fault) => report.add(fault.into()),
                Ok(record) => {
                    survey.count(&record);
                    let mut kinds = record.document.layers.keys().filter_map(|name| LayerKind::named(name));
                    report.has_other_kinds |= kinds.any(|kind| kind != LayerKind::Entities);
                    survey
                        .repeat(&record)
                        .into_iter()
                        .chain(record.findings)
                        .for_each(|finding| report.add(finding));
                }
            }
        }
        survey.mistyped_labels().into_iter().for_each(|finding| report.add(finding));
        let labels = survey.labels().map(|(name, count)| (name.to_owned(), count)).collect();
        let Survey { documents, mentions, arcs, chains, .. } = survey;
        Ok(Report { documents, mentions, arcs, chains, labels, ..report })
    }
}

impl Report {
    fn add(&mut self, finding: Finding) {
        *if finding.is_error() { &mut self.errors } else { &mut self.warnings } += 1;
        *self.kinds.entry(finding.kind).or_default() += 1;
        self.problems
            .push(Problem { severity: if finding.is_error() { "error" } else { "warning" }, finding });
    }

    fn print(&self, out: &mut impl Write) -> std::io::Result<()> {
        let mut groups: BTreeMap<(Outcome, FindingKind), u64> = BTreeMap::new();
        for Problem { severity, finding } in &self.problems {
            writeln!(out, "{severity}: {finding}")?;
            *groups.entry((finding.outcome, finding.kind)).or_default() += 1;
        }
        self.passed_over
            .iter()
            .try_for_each(|name| writeln!(out, "note: {name} is of no known format; passed over"))?;
        let parts = [
            (self.documents, "document"),
            (self.mentions, if self.has_other_kinds { "span" } else { "mention" }),
            (self.arcs, "arc"),
            (self.chains, "chain"),
        ];
        let parts = parts.iter().enumerate().filter(|(place, (count, _))| *place < 2 || *count > 0);
        let read = parts.map(|(_, (count, noun))| counted(*count, noun)).collect::<Vec<_>>().join(", ");
        let gap = if self.problems.is_empty() { "" } else { "\n" };
        writeln!(
            out,
            "{gap}Read {read}: {}, {}.",
            counted(self.errors, "error"),
            counted(self.warnings, "warning")
        )?;
        groups.iter().try_for_each(|((outcome, kind), count)| {
            writeln!(out, "{count:>9}  {} ({})", kind.title(), outcome.title())
        })
    }
}
