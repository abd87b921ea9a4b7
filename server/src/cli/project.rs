//! `project`.

use std::io::Write;

use anyhow::{Result, ensure};
use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{LayerKind, Style, UnitKind};
use goldlens_workbench::{
    Actor, Adjudicators, LabelChange, Layer, LayerChange, LayerName, MemberChange, NewProject, Progress,
    Roles, Workbench, counted, units_of,
};

use super::archive::{Archive, Open};
use super::by_name;
use super::layer::{named_definition, names_a_file};
use super::output::{is_sqlite, spare_database};
use crate::http::label_mapping;

#[derive(clap::Subcommand)]
pub enum ProjectCommand {
    /// Create a project
    Create {
        name: String,
        /// A preset, a definition's file, NAME=PRESET or NAME=FILE; may be repeated. The presets are entities (the
        /// default), morphology, morphology-sejong, morphology-ud, senses, zero-anaphora, coreference, dependencies
        /// and roles
        #[arg(long, value_name = "PRESET")]
        layer: Vec<String>,
        #[command(flatten)]
        settings: Settings,
        /// Fixes the order in which units go out
        #[arg(long)]
        seed: Option<u32>,
    },
    /// Change a layer's labels or settings
    Set {
        #[command(flatten)]
        layers: Layers,
        #[command(flatten)]
        settings: Settings,
        /// Who settles disputes: auto, judges or members
        #[arg(long, value_parser = by_name::<Adjudicators>)]
        adjudicators: Option<Adjudicators>,
        /// Rename a label, on earlier work too; may be repeated
        #[arg(long, value_name = "OLD=NEW", value_parser = label_mapping)]
        rename_label: Vec<(String, String)>,
        /// Retire a label, and have its work read as another; may be repeated
        #[arg(long, value_name = "FROM=INTO", value_parser = label_mapping)]
        merge_label: Vec<(String, String)>,
        /// Undo a merge; may be repeated
        #[arg(long, value_name = "LABEL")]
        unmerge_label: Vec<String>,
        /// Draw gold units at random until there are this many hidden test units
        #[arg(long, value_name = "N")]
        test_units: Option<u64>,
        /// The share of annotation tasks that are hidden tests, from 0 (at first) to 50
        #[arg(long, value_name = "N")]
        test_percent: Option<u32>,
        /// The share of units that go out without their suggestions, from 0 to 100; at first 10
        #[arg(long, value_name = "N")]
        withheld_percent: Option<u32>,
    },
    /// Give someone a role, beside those that they have
    Member {
        #[command(flatten)]
        layers: Layers,
        user: String,
        /// annotator, judge or manager; may be repeated
        #[arg(long, value_parser = role, value_delimiter = ',', required_unless_present_any = ["remove", "cap", "languages"])]
        role: Vec<Roles>,
        /// The languages that they work in, such as en,el [default: all]
        #[arg(long, value_delimiter = ',')]
        languages: Option<Vec<String>>,
        /// The most units that they annotate; 0 lifts the cap
        #[arg(long, value_name = "N")]
        cap: Option<u32>,
        /// Take all their roles away. Their leases are freed, and their work stays
        #[arg(long, conflicts_with_all = ["role", "languages"])]
        remove: bool,
    },
    /// Show progress by stage and by person, and what is stuck
    Status {
        #[command(flatten)]
        layers: Layers,
        #[arg(long)]
        json: bool,
    },
    /// List the projects, each with its layers
    List,
    /// Write a project with all its work to one file, for any installation to open
    Archive(Archive),
    /// Add the project in an archive, whole or not at all
    Open(Open),
}

#[derive(clap::Args)]
pub struct Layers {
    /// The project
    name: String,
    /// Only this layer
    #[arg(long)]
    layer: Option<String>,
}

#[derive(clap::Args)]
pub struct Settings {
    /// How much text a task holds: sentence (at first), paragraph or document. Dependencies always go by
    /// sentence, and coreference at first by document
    #[arg(long)]
    unit: Option<UnitKind>,
    /// The labels of entities layers, in the order of their keys; for a single layer, also its arc labels or tags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    labels: Option<Vec<String>>,
    /// What a mention inside another is: a part of it (min, at first), or a mention in full (nested)
    #[arg(long, value_parser = by_name::<Style>)]
    style: Option<Style>,
}

fn role(name: &str) -> Result<Roles, &'static str> {
    let all = [Roles::ANNOTATOR, Roles::JUDGE, Roles::MANAGER];
    all.into_iter().find(|role| role.names() == [name]).ok_or("choose annotator, judge or manager")
}

impl ProjectCommand {
    pub fn creates(&self) -> bool {
        matches!(self, ProjectCommand::Create { .. } | ProjectCommand::Open(_))
    }

    pub fn spare_databases(&self) -> Result<()> {
        match self {
            ProjectCommand::Archive(archive) => spare_database(&archive.output)?,
            ProjectCommand::Open(open) => {
                ensure!(
                    !is_sqlite(&open.input),
                    "this is a database; make an archive with `project archive`"
                );
            }
            _ => {}
        }
        Ok(())
    }

    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let operator = Actor::command_line();
        match self {
            ProjectCommand::Create { name, layer, settings: Settings { unit, labels, style }, seed } => {
                let (labels, style) = (labels.unwrap_or_default(), style.unwrap_or_default());
                let mut new =
                    NewProject { name, layers: layer, unit, labels, style, seed, ..NewProject::default() };
                for wanted in new.layers.iter_mut().filter(|wanted| names_a_file(wanted)) {
                    let (name, definition) = named_definition(wanted)?;
                    new.definitions.insert(name.clone(), definition);
                    *wanted = name;
                }
                workbench.create_project(&operator, new).await?;
            }
            ProjectCommand::Set {
                layers,
                settings: Settings { unit, labels, style },
                adjudicators,
                rename_label,
                merge_label,
                unmerge_label,
                test_units,
                test_percent,
                withheld_percent,
            } => {
                let labels = labels.map(|names| names.into_iter().map(LabelChange::named).collect());
                let change = LayerChange {
                    labels,
                    rename: rename_label.into_iter().collect(),
                    merge: merge_label.into_iter().collect(),
                    unmerge: unmerge_label,
                    test_percent,
                    withheld_percent,
                    unit,
                    adjudicators,
                    style,
                    ..LayerChange::default()
                };
                for (layer, change) in shared_out(change, layers.find(workbench).await?)? {
                    workbench.change_layer(&operator, &layer, change).await?;
                    if let Some(wanted) = test_units {
                        let drawn = workbench.draw_test_units(&operator, &layer, wanted).await?;
                        eprintln!("{} has {}.", layer.layer, counted(drawn, "test unit"));
                    }
                }
            }
            ProjectCommand::Member { layers, user, role, languages, cap, remove } => {
                let roles = role.into_iter().fold(Roles::default(), Roles::union);
                let change = MemberChange { roles, add: !remove, languages, cap, invite: false };
                workbench.set_member(&operator, &layers.name, layers.layer.as_deref(), &user, change).await?;
            }
            ProjectCommand::Status { layers, json } => {
                let mut all = serde_json::Map::new();
                for layer in layers.find(workbench).await?.iter().map(name_of) {
                    let progress = workbench.progress(&operator, &layer).await?;
                    if !json {
                        print_progress(&mut std::io::stdout(), &layer, &progress)?;
                    }
                    all.insert(layer.layer, serde_json::to_value(progress)?);
                }
                if json {
                    writeln!(std::io::stdout(), "{}", serde_json::json!({ "layers": all }))?;
                }
            }
            ProjectCommand::Archive(archive) => archive.run(workbench).await?,
            ProjectCommand::Open(open) => open.run(workbench).await?,
            ProjectCommand::List => {
                for project in workbench.projects(&operator).await? {
                    let layers: Vec<String> = project.layers.into_iter().map(|layer| layer.name).collect();
                    writeln!(std::io::stdout(), "{}\t{}", project.name, layers.join(", "))?;
                }
            }
        }
        Ok(())
    }
}

impl Layers {
    async fn find(self, workbench: &Workbench) -> Result<Vec<Layer>> {
        let operator = Actor::command_line();
        Ok(match self.layer {
            Some(layer) => vec![workbench.layer(&operator, &LayerName::new(self.name, layer)).await?],
            None => workbench.project(&operator, &self.name).await?.layers,
        })
    }
}

fn name_of(layer: &Layer) -> LayerName {
    LayerName::new(&layer.project, &layer.name)
}

/// Of several layers, each takes what suits its kind. For a single one, "labels" are what its annotators choose.
fn shared_out(change: LayerChange, layers: Vec<Layer>) -> Result<Vec<(LayerName, LayerChange)>> {
    let is_single = layers.len() == 1;
    let relabels =
        change.labels.is_some() || change.rename.len() + change.merge.len() + change.unmerge.len() > 0;
    let is_entities = |layer: &Layer| layer.schema.kind == LayerKind::Entities;
    let takes_style = |layer: &Layer| is_entities(layer) && !layer.schema.has_references();
    let takes_unit = |layer: &Layer| units_of(layer.schema.kind) == UnitKind::ALL;
    let is_placed = (!relabels || layers.iter().any(is_entities))
        && (change.style.is_none() || layers.iter().any(takes_style))
        && (change.unit.is_none() || layers.iter().any(takes_unit));
    ensure!(
        is_single || is_placed,
        "that suits none of the layers as a matter of course; name one with --layer"
    );
    let mut changes = Vec::new();
    for layer in &layers {
        let mut own = change.clone();
        own.unit.take_if(|_| !is_single && !takes_unit(layer));
        own.style.take_if(|_| !is_single && !takes_style(layer));
        match layer.schema.kind {
            LayerKind::Entities => {}
            _ if !is_single => (own.labels, own.rename, own.merge, own.unmerge) = Default::default(),
            LayerKind::Dependencies | LayerKind::Roles => {
                (own.arcs.labels, own.arcs.rename) = (own.labels.take(), std::mem::take(&mut own.rename));
                (own.arcs.merge, own.arcs.unmerge) =
                    (std::mem::take(&mut own.merge), std::mem::take(&mut own.unmerge));
            }
            LayerKind::Morphology => {
                let tags =
                    own.labels.take().map(|labels| labels.into_iter().map(|label| label.name).collect());
                own.tags.extend(tags.map(|tags| (MORPHEMES.into(), tags)));
            }
            _ => {}
        }
        changes.push((name_of(layer), own));
    }
    Ok(changes)
}

fn print_progress(out: &mut impl Write, layer: &LayerName, progress: &Progress) -> std::io::Result<()> {
    let stages = progress.stages;
    writeln!(out, "{} / {}: {}", layer.project, layer.layer, counted(stages.total, "unit"))?;
    for (stage, units) in [
        ("waiting", stages.waiting),
        ("fresh", stages.fresh),
        ("annotating", stages.annotating),
        ("cross-check", stages.cross_check),
        ("adjudication", stages.adjudication),
        ("set aside", stages.set_aside),
        ("gold", stages.gold),
    ] {
        if stage != "waiting" || units > 0 {
            writeln!(out, "  {stage:<14}{units:>9}")?;
        }
    }
    if !progress.people.is_empty() {
        writeln!(out, "\n  annotated  reviewed   skipped   holding")?;
    }
    for person in &progress.people {
        let roles = if person.roles.any() { person.roles.names().join(", ") } else { "left".into() };
        let counts = [person.annotated, person.reviewed, person.skipped, person.holding]
            .map(|count| format!("{count:>10}"));
        writeln!(out, " {}  {} ({roles})", counts.concat(), person.name)?;
    }
    for stuck in &progress.stuck {
        writeln!(out, "\nStuck: {}. {}", counted(stuck.units, "unit"), stuck.reason)?;
    }
    progress.team_warning.iter().try_for_each(|warning| writeln!(out, "\n{warning}"))
}
