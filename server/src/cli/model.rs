//! `model`.

mod doubts;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use goldlens_workbench::{Actor, ModelSettingsChange, ModelStanding, SuggestionUptake, Workbench, counted};

use super::lens::Place;
use super::output::{Output, Target, progress};

#[derive(clap::Subcommand)]
pub enum ModelCommand {
    /// Show whether a layer's model suggests, its learning curve, and how often suggestions are accepted
    Show {
        #[command(flatten)]
        place: Place,
        #[arg(long)]
        json: bool,
    },
    /// Train a layer's model now. A server does this by itself as the gold grows
    Train {
        #[command(flatten)]
        place: Place,
    },
    /// Switch a layer's models on or off, or set the score at which one suggests
    Settings {
        #[command(flatten)]
        place: Place,
        #[arg(long)]
        on: bool,
        #[arg(long, conflicts_with = "on")]
        off: bool,
        /// From 0 to 1
        #[arg(long)]
        threshold: Option<f64>,
    },
    /// Write a layer's model to a file that `predict` reads
    Download {
        #[command(flatten)]
        place: Place,
        /// A file, or - for standard output
        #[arg(short, long)]
        output: PathBuf,
    },
    #[command(flatten)]
    Doubts(doubts::DoubtCommand),
}

impl ModelCommand {
    pub fn spare_databases(&self) -> Result<()> {
        if let ModelCommand::Download { output, .. } = self {
            Target::named(output, None).spare_databases()
        } else {
            Ok(())
        }
    }

    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (&Actor::command_line(), std::io::stdout());
        match self {
            ModelCommand::Show { place, json } => {
                let layer = place.find(workbench, actor).await?;
                let standing = workbench.model_standing(actor, &layer).await?;
                let uptake = workbench.suggestion_uptake(actor, &layer).await?;
                if json {
                    let mut whole = serde_json::to_value(standing)?;
                    whole["uptake"] = serde_json::to_value(uptake)?;
                    writeln!(out, "{whole:#}")?;
                } else {
                    print_state(&mut out, &standing)?;
                    print_tables(&mut out, &standing, &uptake)?;
                }
            }
            ModelCommand::Train { place } => {
                let (layer, bar) = (place.find(workbench, actor).await?, progress("percent", Some(100)));
                let standing = workbench
                    .train_model(actor, &layer, |done| bar.set_position((done * 100.0) as u64))
                    .await?;
                bar.finish_and_clear();
                match &standing.failure {
                    Some(failure) => bail!("{failure}"),
                    None => print_state(&mut out, &standing)?,
                }
            }
            ModelCommand::Settings { place, on, off, threshold } => {
                let change = ModelSettingsChange { enabled: (on || off).then_some(on), threshold };
                let standing = workbench
                    .change_model_settings(actor, &place.find(workbench, actor).await?, change)
                    .await?;
                let settings = standing.settings;
                writeln!(
                    out,
                    "{}, threshold {}",
                    if settings.enabled { "On" } else { "Off" },
                    settings.threshold
                )?;
                eprintln!("{}", standing.summary);
            }
            ModelCommand::Download { place, output } => {
                let bytes = workbench.model_file(actor, &place.find(workbench, actor).await?).await?;
                let mut file = Output::create(&output)?;
                file.write_all(&bytes)?;
                file.finish()?;
            }
            ModelCommand::Doubts(command) => command.run(workbench).await?,
        }
        Ok(())
    }
}

fn print_state(out: &mut impl Write, standing: &ModelStanding) -> Result<()> {
    let state = if standing.is_suggesting { "Suggesting" } else { "Not suggesting" };
    writeln!(out, "{state}. {}", standing.summary)?;
    if let Some(model) = &standing.model {
        let (learnt, held) =
            (counted(model.learnt_units, "unit"), counted(model.score.held_out_items, standing.item));
        let seconds = model.milliseconds as f64 / 1000.0;
        writeln!(
            out,
            "Model {} learnt from {learnt} in {seconds:.1} s, and was scored on {held}.",
            model.id
        )?;
    }
    match standing.training {
        Some(done) => writeln!(out, "Training: {:.0}%", done * 100.0)?,
        None if standing.is_due => {
            writeln!(out, "A training is due. A server will start it, or use `model train`.")?
        }
        None => {}
    }
    Ok(standing.failure.iter().try_for_each(|failure| writeln!(out, "{failure}"))?)
}

fn print_tables(out: &mut impl Write, standing: &ModelStanding, uptake: &[SuggestionUptake]) -> Result<()> {
    let mut table = |headings: &str, rows: Vec<String>| match rows.is_empty() {
        true => Ok(()),
        false => writeln!(out, "\n{headings}\n{}", rows.join("\n")),
    };
    let curve = standing.curve.iter().map(|point| format!("{}\t{:.3}", point.learnt_units, point.score));
    table(&format!("Units\t{}", standing.measure), curve.collect())?;
    let labels = standing.model.iter().flat_map(|model| &model.score.labels).map(|it| {
        format!("{}\t{:.3}\t{}", it.label, 2.0 * it.right as f64 / (it.gold + it.predicted) as f64, it.gold)
    });
    table("Label\tF1\tHeld out", labels.collect())?;
    let sources = uptake
        .iter()
        .map(|it| format!("{}\t{}\t{}\t{}\t{}", it.source, it.kept, it.changed, it.dropped, it.added));
    Ok(table("Suggestions\tKept\tChanged\tDropped\tAdded", sources.collect())?)
}
