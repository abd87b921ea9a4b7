//! The `kb` commands that work on a database.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use goldlens_encoder::SentenceEncoder;
use goldlens_linker::{Part, Settings};
use goldlens_workbench::{Actor, KnowledgeBaseReport, LayerName, NewKnowledgeBase, Workbench};

use super::{Building, tell};
use crate::cli::by_name;
use crate::cli::output::progress;

#[derive(clap::Subcommand)]
pub enum StoredCommand {
    /// Build a project's knowledge base, or add a ready one. One of the same name is replaced
    Add {
        project: String,
        name: String,
        #[command(flatten)]
        building: Building,
    },
    /// List a project's knowledge bases as they are asked: name, entities, names, redirects, same-as links and bytes
    List {
        project: String,
        #[arg(long)]
        json: bool,
    },
    /// Move a knowledge base in the order. Where several know an entity, the first one's id is offered
    Move {
        project: String,
        name: String,
        /// From 1
        position: usize,
    },
    /// Remove a knowledge base. The links that were made with it stay
    Remove { project: String, name: String },
    /// Show a layer's linker settings as JSON, after any changes
    Settings(SettingsChange),
    /// Set the sentence-embedding model of all projects, or show which it is
    Embeddings {
        /// A Hugging Face name, or a folder. It is loaded first, to check it
        model: Option<String>,
        /// Go without a model
        #[arg(long, conflicts_with = "model")]
        none: bool,
    },
}

#[derive(clap::Args)]
pub struct SettingsChange {
    project: String,
    /// [default: the project's layer that has links]
    #[arg(long)]
    layer: Option<String>,
    /// Switch parts off, as in acronyms,embeddings
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = by_name::<Part>)]
    off: Vec<Part>,
    /// Switch parts on
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = by_name::<Part>)]
    on: Vec<Part>,
    /// From 0 to 1. A mention whose first candidate scores less is NIL
    #[arg(long, value_name = "SCORE")]
    nil_threshold: Option<f64>,
    /// Start from the defaults
    #[arg(long)]
    defaults: bool,
}

impl StoredCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let actor = Actor::command_line();
        match self {
            StoredCommand::Add { project, name, building } => {
                let (inputs, options) = building.into_parts();
                for input in &inputs {
                    input.path.metadata().with_context(|| format!("cannot read {}", input.name))?;
                }
                let (new, bar) = (NewKnowledgeBase { name, options }, progress("per cent", Some(100)));
                let mut watcher = move |share: f64| {
                    bar.set_position((share * 100.0) as u64);
                    true
                };
                let built = workbench.build_knowledge_base(&actor, &project, new, inputs, &mut watcher).await;
                drop(watcher);
                tell(&built?);
                workbench.clear_old_knowledge().await?;
            }
            StoredCommand::List { project, json } => list(workbench, &actor, &project, json).await?,
            StoredCommand::Move { project, name, position } => {
                workbench.move_knowledge_base(&actor, &project, &name, position).await?;
            }
            StoredCommand::Remove { project, name } => {
                workbench.remove_knowledge_base(&actor, &project, &name).await?;
                workbench.clear_old_knowledge().await?;
            }
            StoredCommand::Settings(change) => change.run(workbench, &actor).await?,
            StoredCommand::Embeddings { none: true, .. } => {
                workbench.set_embedding_model(&actor, None).await?
            }
            StoredCommand::Embeddings { model: Some(model), .. } => {
                workbench.set_embedding_model(&actor, Some(&checked_model(model)?)).await?;
                eprintln!("The model works. Each server loads it in the background.");
            }
            StoredCommand::Embeddings { .. } => match workbench.embedding_model_name(&actor).await? {
                Some(name) => writeln!(std::io::stdout(), "{name}")?,
                None => eprintln!("No model is set."),
            },
        }
        Ok(())
    }
}

async fn list(workbench: &Workbench, actor: &Actor, project: &str, as_json: bool) -> Result<()> {
    let bases = workbench.knowledge_bases(actor, project).await?;
    let mut out = std::io::stdout().lock();
    if as_json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&bases)?)?);
    }
    for base in bases {
        let KnowledgeBaseReport { entities, names, redirects, same_as, .. } = base.report;
        writeln!(out, "{}\t{entities}\t{names}\t{redirects}\t{same_as}\t{}", base.name, base.bytes)?;
    }
    Ok(())
}

/// A folder is given in full, since a server may have been started elsewhere.
fn checked_model(model: String) -> Result<String> {
    let model = match Path::new(&model).is_dir() {
        true => std::path::absolute(&model)?.to_string_lossy().into_owned(),
        false => model,
    };
    let bar = progress("bytes", Some(0));
    let opened = SentenceEncoder::open(&model, &mut |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    });
    opened.with_context(|| format!("cannot load {model}, so nothing has changed"))?;
    Ok(model)
}

impl SettingsChange {
    async fn run(self, workbench: &Workbench, actor: &Actor) -> Result<()> {
        let mut layers = workbench.project(actor, &self.project).await?.layers;
        layers.retain(|layer| layer.schema.links);
        let layer = match (self.layer, &layers[..]) {
            (Some(layer), _) => LayerName::new(self.project, layer),
            (None, [only]) => LayerName::new(self.project, &only.name),
            (None, []) => bail!("the project has no layer with links"),
            (None, _) => bail!("the project has several layers with links; name one with --layer"),
        };
        if let Some(part) = self.on.iter().find(|part| self.off.contains(part)) {
            bail!("{} cannot be both on and off", part.name());
        }
        let before = workbench.linker_settings(actor, &layer).await?;
        let mut settings = if self.defaults { Settings::default() } else { before.clone() };
        settings.off.extend(self.off);
        settings.off.retain(|part| !self.on.contains(part));
        settings.nil_threshold = self.nil_threshold.unwrap_or(settings.nil_threshold);
        if settings != before {
            workbench.set_linker_settings(actor, &layer, settings.clone()).await?;
        }
        Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&settings)?)?)
    }
}
