//! `set`.

mod printing;

use std::io::Write;

use anyhow::{Result, bail};
use goldlens_workbench::{
    Actor, LayerName, PartitionMove, SetRecipe, SetSize, SplitShares, Workbench, counted,
};

#[derive(clap::Subcommand)]
pub enum SetCommand {
    /// List the sets, with how each was made
    List {
        project: String,
        #[arg(long)]
        json: bool,
    },
    /// Show a set and, for a core set, how close it is to the whole
    Show {
        project: String,
        name: String,
        #[arg(long)]
        json: bool,
    },
    /// Draw a sample, stratified by partition and language
    Sample {
        #[command(flatten)]
        draw: Draw,
        name: String,
        /// A number of documents, or a share such as 7%
        #[arg(long)]
        size: SetSize,
        /// Also stratify by this field of the metadata
        #[arg(long)]
        field: Option<String>,
    },
    /// Split documents into the sets train, dev and test. Identical texts stay together
    Split {
        #[command(flatten)]
        draw: Draw,
        /// Percentages for train, dev and test
        #[arg(long, default_value = "80/10/10")]
        shares: SplitShares,
        /// Name the sets PREFIX-train and so on
        #[arg(long)]
        prefix: Option<String>,
        /// Also stratify by this field of the metadata
        #[arg(long)]
        field: Option<String>,
    },
    /// Choose gold documents that keep the whole's mix of partitions, types, lengths and ambiguity
    Core {
        #[command(flatten)]
        draw: Draw,
        name: String,
        /// A number of documents, or a share such as 10%
        #[arg(long)]
        size: SetSize,
        /// Needed where the project has several
        #[arg(long)]
        layer: Option<String>,
    },
    /// Have a set's units go out before the others of their batch
    First {
        project: String,
        name: String,
        /// Needed where the project has several
        #[arg(long)]
        layer: Option<String>,
        /// Return them to their usual turn
        #[arg(long)]
        undo: bool,
    },
    /// Delete a set. Its documents stay
    Delete { project: String, name: String },
    /// Move documents to a partition
    Move {
        project: String,
        #[arg(value_name = "ID", required_unless_present = "set")]
        ids: Vec<String>,
        /// Move all this set's documents
        #[arg(long)]
        set: Option<String>,
        /// "" takes them out of any
        #[arg(long, value_name = "PARTITION")]
        to: String,
    },
    /// Show the statistics of the whole, each partition and each set, under each lens
    Stats {
        project: String,
        /// Needed where the project has several
        #[arg(long)]
        layer: Option<String>,
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct Draw {
    project: String,
    /// The same seed and documents give the same choice
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Draw from this set [default: the whole project]
    #[arg(long, value_name = "SET")]
    from: Option<String>,
    /// Replace a set of the same name
    #[arg(long)]
    replace: bool,
}

impl SetCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, out) = (&Actor::command_line(), &mut std::io::stdout());
        match self {
            SetCommand::List { project, json } => match workbench.sets(actor, &project).await? {
                sets if json => print_json(&sets)?,
                sets => printing::sets(out, &sets)?,
            },
            SetCommand::Show { project, name, json: true } => {
                print_json(&workbench.set_details(actor, &project, &name).await?)?
            }
            SetCommand::Show { project, name, json: false } => show(workbench, &project, &name).await?,
            SetCommand::Sample { draw, name, size, field } => {
                draw.run(workbench, |seed, from| SetRecipe::Sample { name, size, seed, from, field }).await?;
            }
            SetCommand::Split { draw, shares, prefix, field } => {
                draw.run(workbench, |seed, from| SetRecipe::Split { prefix, shares, seed, from, field })
                    .await?;
            }
            SetCommand::Core { draw, name, size, layer } => {
                let layer = layer_of(workbench, &draw.project, layer).await?.layer;
                draw.run(workbench, |seed, from| SetRecipe::Core { name, layer, size, seed, from }).await?;
            }
            SetCommand::First { project, name, layer, undo } => {
                workbench
                    .send_set_first(actor, &layer_of(workbench, &project, layer).await?, &name, !undo)
                    .await?;
                let turn = if undo { "in their usual turn" } else { "before the others of their batch" };
                eprintln!("The units of {name} go out {turn}.");
            }
            SetCommand::Delete { project, name } => {
                workbench.delete_set(actor, &project, &name).await?;
                eprintln!("Deleted {name}.");
            }
            SetCommand::Move { project, ids, set, to } => {
                let change = PartitionMove { partition: to, documents: ids, set };
                eprintln!(
                    "Moved {}.",
                    counted(workbench.move_to_partition(actor, &project, change).await?, "document")
                );
            }
            SetCommand::Stats { project, layer, json } => {
                let report =
                    workbench.fresh_corpus(actor, &layer_of(workbench, &project, layer).await?).await?;
                match &report.figures {
                    Some(figures) if !json => printing::statistics(out, figures)?,
                    _ => print_json(&report)?,
                }
            }
        }
        Ok(())
    }
}

impl Draw {
    async fn run(
        self,
        workbench: &Workbench,
        recipe: impl FnOnce(u32, Option<String>) -> SetRecipe,
    ) -> Result<()> {
        let recipe = recipe(self.seed, self.from);
        for set in workbench.draw_sets(&Actor::command_line(), &self.project, recipe, self.replace).await? {
            show(workbench, &self.project, &set.name).await?;
        }
        Ok(())
    }
}

async fn show(workbench: &Workbench, project: &str, name: &str) -> Result<()> {
    let (details, out) =
        (workbench.set_details(&Actor::command_line(), project, name).await?, &mut std::io::stdout());
    printing::sets(out, &[details.set])?;
    details.report.map_or(Ok(()), |report| printing::closeness(out, &report))
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// The layer that is named, or else the project's only one.
async fn layer_of(workbench: &Workbench, project: &str, layer: Option<String>) -> Result<LayerName> {
    if let Some(layer) = layer {
        return Ok(LayerName::new(project, layer));
    }
    match &workbench.project(&Actor::command_line(), project).await?.layers[..] {
        [only] => Ok(LayerName::new(project, &only.name)),
        _ => bail!("{project} has several layers: say which with --layer"),
    }
}
