//! `layer`.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use goldlens_model::{Schema, UnitKind};
use goldlens_workbench::{
    Actor, ArcLabelChanges, DEFINITION_BYTES, LayerChange, LayerDefinition, LayerName, NewLayer, Workbench,
    counted,
};

use super::output::progress;
use crate::http::label_mapping;

#[derive(clap::Subcommand)]
pub enum LayerCommand {
    /// Add a layer to a project, with units for the documents that are there
    Add {
        project: String,
        /// A preset, a definition's file, NAME=PRESET or NAME=FILE
        layer: String,
        #[command(flatten)]
        placing: Placing,
    },
    /// Print a layer's definition, as a file that can be loaded again
    Show { project: String, layer: String },
    /// Change a layer's definition. Once work has begun, it can only be added to or loosened
    Change {
        project: String,
        layer: String,
        /// A whole definition; - is standard input. Labels that it leaves out are retired
        file: Option<String>,
        #[command(flatten)]
        placing: Placing,
        /// Add tags to a feature; may be repeated
        #[arg(long, value_name = "FEATURE=A,B", value_parser = label_mapping)]
        add_tags: Vec<(String, String)>,
        /// Rename an arc label, on earlier work too; may be repeated
        #[arg(long, value_name = "OLD=NEW", value_parser = label_mapping)]
        rename_arc: Vec<(String, String)>,
        /// Retire an arc label, and have its work read as another; may be repeated
        #[arg(long, value_name = "FROM=INTO", value_parser = label_mapping)]
        merge_arc: Vec<(String, String)>,
        /// Undo a merge; may be repeated
        #[arg(long, value_name = "LABEL")]
        unmerge_arc: Vec<String>,
    },
}

/// These take the place of what a definition says.
#[derive(clap::Args)]
pub struct Placing {
    /// How much text a task holds: sentence, paragraph or document
    #[arg(long)]
    unit: Option<UnitKind>,
    /// The layer that must be gold before a unit opens
    #[arg(long, value_name = "LAYER")]
    requires: Option<String>,
    /// Build on no other layer
    #[arg(long, conflicts_with = "requires")]
    standalone: bool,
}

impl Placing {
    fn base(self) -> Option<Option<String>> {
        (self.standalone || self.requires.is_some()).then_some(self.requires)
    }
}

impl LayerCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let operator = Actor::command_line();
        match self {
            LayerCommand::Add { project, layer, placing } => {
                let (name, mut definition) = named_definition(&layer)?;
                definition.unit = placing.unit.or(definition.unit);
                definition.requires = placing.base().or(definition.requires);
                let layer = match workbench.layer(&operator, &LayerName::new(&project, &name)).await {
                    Ok(begun) if begun.preparing.is_some() => {
                        eprintln!(
                            "{name} is there already, and lacks some units. Its definition stays as it is."
                        );
                        begun
                    }
                    _ => {
                        let new = NewLayer { name, definition: Some(definition) };
                        workbench.add_layer(&operator, &project, new).await?
                    }
                };
                let name = LayerName::new(project, &layer.name);
                let bar = progress("documents", layer.preparing.map(|so_far| so_far.documents));
                workbench.prepare_layer(&operator, &name, |so_far| bar.set_position(so_far.done)).await?;
                bar.finish_and_clear();
                let units = counted(workbench.progress(&operator, &name).await?.stages.total, "unit");
                let base = layer.requires.map(|base| format!(" It builds on {base}.")).unwrap_or_default();
                eprintln!("Added {}, with {units}.{base}", layer.name);
                workbench
                    .advice_on_layer(&operator, &name)
                    .await?
                    .iter()
                    .for_each(|it| eprintln!("note: {it}"));
            }
            LayerCommand::Show { project, layer } => {
                let layer = workbench.layer(&operator, &LayerName::new(project, layer)).await?;
                std::io::stdout().write_all(layer.definition().to_file().as_bytes())?;
            }
            LayerCommand::Change {
                project,
                layer,
                file,
                placing,
                add_tags,
                rename_arc,
                merge_arc,
                unmerge_arc,
            } => {
                let (rename, merge) = (rename_arc.into_iter().collect(), merge_arc.into_iter().collect());
                let mut change = LayerChange {
                    definition: file.as_deref().map(read_definition).transpose()?,
                    arcs: ArcLabelChanges { labels: None, rename, merge, unmerge: unmerge_arc },
                    unit: placing.unit,
                    requires: placing.base(),
                    ..LayerChange::default()
                };
                for (feature, tags) in add_tags {
                    change
                        .add_tags
                        .entry(feature)
                        .or_default()
                        .extend(tags.split(',').map(|tag| tag.trim().into()));
                }
                let name = LayerName::new(project, layer);
                let before = workbench.layer(&operator, &name).await?.definition();
                let is_same = workbench.change_layer(&operator, &name, change).await?.definition() == before;
                eprintln!("{}", if is_same { "The layer was like that already." } else { "Changed." });
            }
        }
        Ok(())
    }
}

/// Whether `PRESET`, `FILE`, `NAME=PRESET` or `NAME=FILE` is meant as a file.
pub fn names_a_file(wanted: &str) -> bool {
    let source = wanted.split_once('=').map_or(wanted, |(_, source)| source);
    let looks_so = source == "-" || source.contains(['.', '/', '\\']) || Path::new(source).is_file();
    looks_so && !Schema::PRESETS.contains(&source)
}

pub fn named_definition(wanted: &str) -> Result<(String, LayerDefinition)> {
    let stem = Path::new(wanted).file_stem().and_then(|stem| stem.to_str()).unwrap_or(wanted);
    let (name, source) = wanted.split_once('=').unwrap_or((stem, wanted));
    match names_a_file(wanted) {
        true if wanted == "-" => bail!("a definition from standard input needs a name: write NAME=-"),
        true => Ok((name.into(), read_definition(source)?)),
        false => Ok((name.into(), LayerDefinition::of_preset(source))),
    }
}

fn read_definition(path: &str) -> Result<LayerDefinition> {
    let (mut bytes, most) = (Vec::new(), DEFINITION_BYTES as u64 + 1);
    let read = match path {
        "-" => std::io::stdin().take(most).read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    };
    read.with_context(|| format!("cannot read {path}"))?;
    LayerDefinition::read(&bytes).with_context(|| path.to_owned())
}
