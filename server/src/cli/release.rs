//! `release`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use goldlens_formats::Format;
use goldlens_model::Span;
use goldlens_workbench::{Actor, NewRelease, Release, ReleaseChanges, Workbench, counted};

use super::output::{Destination, progress};

#[derive(clap::Subcommand)]
pub enum ReleaseCommand {
    /// Freeze the gold, schemas, guideline and lenses as they are now
    Create {
        project: String,
        /// Such as v1.0
        name: String,
        /// An id such as cc-by-4.0, or your own words
        #[arg(long, alias = "license")]
        licence: Option<String>,
        /// Plain text for the data card
        #[arg(long)]
        description: Option<String>,
        /// The formats of its download [default: jsonl]
        #[arg(long, alias = "to", value_delimiter = ',', value_name = "A,B")]
        formats: Vec<Format>,
        /// Also freeze each annotator's own version, under a pseudonym
        #[arg(long)]
        versions: bool,
    },
    /// List a project's releases, newest first
    List {
        project: String,
        #[arg(long)]
        json: bool,
    },
    /// Write every lens, with checksums, the guideline and a data card
    Download {
        project: String,
        name: String,
        /// In place of the release's own formats
        #[arg(long, alias = "to", value_delimiter = ',', value_name = "A,B")]
        formats: Vec<Format>,
        /// A new folder, or a file that ends in .zip; - is standard output
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Show what changed between two releases
    Diff {
        project: String,
        /// [default: the latest]
        from: Option<String>,
        /// [default: the gold as it is now]
        to: Option<String>,
        #[arg(long)]
        json: bool,
    },
    /// Delete a release for good
    Delete { project: String, name: String },
}

impl ReleaseCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (Actor::command_line(), std::io::stdout());
        match self {
            ReleaseCommand::Create { project, name, licence, description, formats, versions } => {
                let (licence, description) = (licence.unwrap_or_default(), description.unwrap_or_default());
                let new = NewRelease { name, description, licence, formats, versions };
                let bar = progress("units", Some(0));
                let show = |done, units| {
                    bar.set_length(units);
                    bar.set_position(done);
                };
                let release = workbench.create_release(&actor, &project, new, show).await?;
                drop(bar);
                eprintln!("Released {}: {}.", release.name, contents(&release));
            }
            ReleaseCommand::List { project, json: true } => {
                writeln!(
                    out,
                    "{}",
                    serde_json::to_string_pretty(&workbench.releases(&actor, &project).await?)?
                )?;
            }
            ReleaseCommand::List { project, .. } => {
                for release in workbench.releases(&actor, &project).await? {
                    writeln!(out, "{}\t{}\t{}", release.name, release.at, contents(&release))?;
                }
            }
            ReleaseCommand::Download { project, name, formats, output } => {
                // A release has several files, as this format does.
                let mut output = Destination::create(&output, Format::Brat)?;
                let mut download = workbench.download_release(&actor, &project, &name, &formats).await?;
                let bar = progress("documents, over all lenses", Some(download.steps));
                while let Some(chunk) = download.next_chunk().await? {
                    output.write_all(&chunk)?;
                    bar.set_position(download.done());
                }
                output.finish()?;
            }
            ReleaseCommand::Diff { project, from, to, json } => {
                let latest = workbench.releases(&actor, &project).await?.into_iter().next();
                let Some(from) = from.or(latest.map(|release| release.name)) else {
                    anyhow::bail!("the project has no release yet");
                };
                let changes = workbench.release_changes(&actor, &project, &from, to.as_deref()).await?;
                let text = if json { serde_json::to_string_pretty(&changes)? } else { describe(&changes) };
                writeln!(out, "{text}")?;
            }
            ReleaseCommand::Delete { project, name } => {
                workbench.delete_release(&actor, &project, &name).await?
            }
        }
        Ok(())
    }
}

fn contents(Release { outline, .. }: &Release) -> String {
    let mut parts =
        vec![counted(outline.documents, "document"), counted(outline.extent().0, outline.extent().1)];
    parts.extend((outline.unverified > 0).then(|| counted(outline.unverified, "unverified lens proposal")));
    parts.extend(
        outline
            .alterations
            .iter()
            .map(|purge| format!("altered by a purge on {} ({:?})", purge.date, purge.reason)),
    );
    parts.join(", ")
}

fn describe(changes: &ReleaseChanges) -> String {
    let to = changes.to.as_deref().unwrap_or("the gold now");
    if changes.is_empty() {
        return format!("Nothing differs between {} and {to}.", changes.from);
    }
    let mut lines = vec![format!("From {} to {to}", changes.from)];
    for (what, documents) in changes.documents().into_iter().filter(|(_, documents)| documents.count > 0) {
        let more = if documents.count > documents.first.len() as u64 { ", …" } else { "" };
        lines.push(format!(
            "{} {what}: {}{more}",
            counted(documents.count, "document"),
            documents.first.join(", ")
        ));
    }
    let marks = |spans: &[Span]| {
        let link = |span: &Span| span.link.as_ref().map(|link| format!(" {link}")).unwrap_or_default();
        format!(
            "[{}]",
            spans.iter().map(|span| span.label.clone() + &link(span)).collect::<Vec<_>>().join("; ")
        )
    };
    for layer in &changes.layers {
        lines.push(format!("\nLayer {}", layer.layer));
        for (kind, count) in &layer.kinds {
            lines.push(format!("  {}: {count}", kind.title()));
            for example in layer.examples.iter().filter(|example| example.kind == *kind) {
                let side = |spans: &[Span], details: &[String]| [&[marks(spans)], details].concat().join(" ");
                let (before, after) =
                    (side(&example.before, &example.details[0]), side(&example.after, &example.details[1]));
                lines.push(format!(
                    "    {}: {:?} {before} -> {after}",
                    example.document, example.quotation.words
                ));
            }
        }
        for (label, of) in &layer.labels {
            lines.push(format!(
                "  {label}: {} added, {} removed, {} changed",
                of.added, of.removed, of.changed
            ));
        }
        lines.extend(layer.definitions.iter().map(|sentence| format!("  {sentence}")));
        lines.extend(layer.guideline.iter().map(|line| format!("  Guideline: {line}")));
    }
    lines.join("\n")
}
