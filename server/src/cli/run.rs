//! `run`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use goldlens_formats::Format;
use goldlens_linker::Part;
use goldlens_workbench::{
    Actor, Job, JobResult, LayerName, LinkerMentions, LinkerOrder, LinkerReport, Run, RunState, Workbench,
    counted,
};

use super::by_name;
use super::output::{Output, Target};
use super::service::{Place, attend, follow};
use crate::http::label_mapping;

#[derive(clap::Subcommand)]
pub enum RunCommand {
    /// List a project's runs: layer, name, state, documents answered, documents failed, and source
    List {
        project: String,
        /// Only this layer's
        #[arg(long)]
        layer: Option<String>,
    },
    /// List the documents that a run failed on, each with its reason
    Failures(Named),
    /// Write a run as JSONL, with the project's texts
    Download {
        #[command(flatten)]
        run: Named,
        /// The file to write; - is standard output
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Offer a run to annotators, in place of earlier suggestions
    Suggest {
        #[command(flatten)]
        run: Named,
        /// Read a label of the run as one of the layer's; FROM= leaves it out, and =TO labels what has none. May be repeated
        #[arg(long, value_name = "FROM=TO", value_parser = label_mapping)]
        map_label: Vec<(String, String)>,
    },
    /// Have the linker make a run to be scored, or suggestions
    Link(Linking),
    /// Go on with a run that has stopped, and try its failed documents again
    Resume(Named),
    /// Delete a run. Suggestions that came from it stay
    Delete(Named),
}

#[derive(clap::Args)]
pub struct Named {
    project: String,
    name: String,
    /// [default: the only layer that has a run of this name]
    #[arg(long)]
    layer: Option<String>,
}

#[derive(clap::Args)]
pub struct Linking {
    #[command(flatten)]
    place: Place,
    /// Offer the result to annotators, for the unfinished units, and keep no run
    #[arg(long, conflicts_with_all = ["run", "mentions", "all"])]
    suggest: bool,
    /// [default: after the mentions and the settings]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// find, gold, gold:max, gold:omax, suggestions or run:NAME [default: find]
    #[arg(long, value_name = "FROM")]
    mentions: Option<LinkerMentions>,
    /// The documents of this set [default: those with gold]
    #[arg(long)]
    set: Option<String>,
    /// Every document
    #[arg(long, conflicts_with = "set")]
    all: bool,
    /// The parts to switch off, in place of the layer's choice
    #[arg(long, value_name = "PART,…", value_delimiter = ',', value_parser = by_name::<Part>)]
    off: Option<Vec<Part>>,
    /// From 0 to 1 [default: the layer's]
    #[arg(long, value_name = "FRACTION")]
    nil_threshold: Option<f64>,
    /// For documents that name none
    #[arg(long)]
    language: Option<String>,
}

impl Linking {
    async fn start(self, workbench: &Workbench, actor: &Actor) -> Result<Job> {
        let Linking { place, suggest, run, mentions, set, all, off, nil_threshold, language } = self;
        let (mentions, off) = (mentions.unwrap_or_default(), off.map(FromIterator::from_iter));
        let order = LinkerOrder { suggest, run, mentions, set, all, language, off, nil_threshold };
        Ok(workbench.start_linker(actor, &place.find(workbench, actor).await?, order).await?)
    }
}

async fn follow_suggesting(workbench: &Workbench, actor: &Actor, job: Job) -> Result<()> {
    let job = attend(workbench, actor, job).await?;
    let Some(JobResult::Linker(LinkerReport { suggested_units: Some(units), failed, notes, .. })) =
        job.result
    else {
        bail!("{}", job.message.as_deref().unwrap_or("Cancelled. Nothing was suggested."));
    };
    eprintln!("Suggestions for {}. {}", counted(units, "unit"), notes.join(" "));
    if failed > 0 {
        bail!("{} failed, and got no suggestions.", counted(failed, "document"));
    }
    Ok(())
}

impl Named {
    async fn find(self, workbench: &Workbench, actor: &Actor) -> Result<(LayerName, String)> {
        let mut runs = all_runs(workbench, actor, &self.project, self.layer).await?;
        runs.retain(|(_, run)| run.name == self.name);
        runs.dedup_by(|(layer, _), (other, _)| layer == other);
        match &runs[..] {
            [] => bail!("there is no run \"{}\"; `goldlens run list` names them", self.name),
            [(layer, _)] => Ok((layer.clone(), self.name)),
            _ => bail!("several layers have a run \"{}\"; name one with --layer", self.name),
        }
    }
}

async fn all_runs(
    workbench: &Workbench,
    actor: &Actor,
    project: &str,
    layer: Option<String>,
) -> Result<Vec<(LayerName, Run)>> {
    let layers = match layer {
        Some(layer) => vec![layer],
        None => workbench.project(actor, project).await?.layers.into_iter().map(|layer| layer.name).collect(),
    };
    let mut all = Vec::new();
    for layer in layers.into_iter().map(|layer| LayerName::new(project, layer)) {
        all.extend(workbench.runs(actor, &layer).await?.into_iter().map(|run| (layer.clone(), run)));
    }
    Ok(all)
}

/// A name or a reason must stay in its cell.
fn cell(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl RunCommand {
    /// Call it before the database is opened.
    pub fn spare_databases(&self) -> Result<()> {
        let RunCommand::Download { output, .. } = self else { return Ok(()) };
        Target { to: Format::Jsonl, lens: None, verified_only: false, output: output.clone() }
            .spare_databases()
    }

    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (&Actor::command_line(), std::io::stdout());
        match self {
            RunCommand::List { project, layer } => {
                for (layer, run) in all_runs(workbench, actor, &project, layer).await? {
                    let Run { name, documents, failed, source, .. } = run;
                    let state = if run.state == RunState::Ready { "ready" } else { "under way" };
                    writeln!(
                        out,
                        "{}\t{name}\t{state}\t{documents}\t{failed}\t{}",
                        layer.layer,
                        cell(&source)
                    )?;
                }
            }
            RunCommand::Failures(run) => {
                let ((layer, name), mut after) = (run.find(workbench, actor).await?, None);
                while let page @ [.., last] = &workbench.run_failures(actor, &layer, &name, after).await?[..]
                {
                    page.iter()
                        .try_for_each(|one| writeln!(out, "{}\t{}", one.document, cell(&one.reason)))?;
                    after = Some(last.number);
                }
            }
            RunCommand::Download { run, output } => {
                let (layer, name) = run.find(workbench, actor).await?;
                let mut reader = workbench.read_run(actor, &layer, &name).await?;
                let mut output = Output::create(&output)?;
                while let Some(lines) = reader.next_lines().await? {
                    output.write_all(&lines)?;
                }
                output.finish()?;
            }
            RunCommand::Suggest { run, map_label } => {
                let (layer, name) = run.find(workbench, actor).await?;
                let report =
                    workbench.suggest_run(actor, &layer, &name, map_label.into_iter().collect()).await?;
                report.problems.iter().for_each(|problem| eprintln!("left out: {problem}"));
                eprintln!("{report}");
            }
            RunCommand::Link(linking) if linking.suggest => {
                follow_suggesting(workbench, actor, linking.start(workbench, actor).await?).await?;
            }
            RunCommand::Link(linking) => {
                follow(workbench, actor, linking.start(workbench, actor).await?).await?
            }
            RunCommand::Resume(run) => {
                let (layer, name) = run.find(workbench, actor).await?;
                let job = workbench.resume_call(actor, &layer, &name).await?;
                // The job is named after its run, unless it makes suggestions.
                match job.title == name {
                    true => follow(workbench, actor, job).await?,
                    false => follow_suggesting(workbench, actor, job).await?,
                }
            }
            RunCommand::Delete(run) => {
                let (layer, name) = run.find(workbench, actor).await?;
                workbench.delete_run(actor, &layer, &name).await?;
                while workbench.tidy_runs().await? {}
            }
        }
        Ok(())
    }
}
