//! `inventory`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use goldlens_workbench::{Actor, ImportFile, LayerName, NewInventory, Workbench, counted, has_inventory};

#[derive(clap::Subcommand)]
pub enum InventoryCommand {
    /// Load a table or a WordNet-LMF file, in place of the inventory for the same language
    Load {
        #[command(flatten)]
        place: Place,
        file: PathBuf,
        /// Offer it only for texts in this language
        #[arg(long)]
        language: Option<String>,
        /// For a table with no byte order mark [default: utf-8]
        #[arg(long)]
        encoding: Option<String>,
        /// Load it without the rows that are wrong
        #[arg(long)]
        skip_bad: bool,
    },
    /// List a layer's inventories: id, file, language, entries and senses
    List {
        #[command(flatten)]
        place: Place,
    },
    /// Remove an inventory. The senses that were given stay
    Remove {
        #[command(flatten)]
        place: Place,
        id: i64,
    },
}

#[derive(clap::Args)]
pub struct Place {
    project: String,
    /// [default: the project's layer of senses, or else of roles]
    #[arg(long)]
    layer: Option<String>,
}

impl Place {
    async fn find(self, workbench: &Workbench, actor: &Actor) -> Result<LayerName> {
        let mut layers = workbench.project(actor, &self.project).await?.layers;
        layers.retain(|layer| has_inventory(&layer.schema));
        layers.sort_by_key(|layer| layer.schema.kind);
        match (self.layer, &layers[..]) {
            (Some(layer), _) => Ok(LayerName::new(self.project, layer)),
            (None, []) => bail!("the project has no layer of senses or of roles"),
            (None, [a, b, ..]) if a.schema.kind == b.schema.kind => {
                bail!("the project has several such layers; name one with --layer")
            }
            (None, [first, ..]) => Ok(LayerName::new(self.project, &first.name)),
        }
    }
}

impl InventoryCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let actor = Actor::command_line();
        match self {
            InventoryCommand::Load { place, file, language, encoding, skip_bad } => {
                let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let new = NewInventory {
                    file: ImportFile::OnDisk { name, path: file },
                    language,
                    encoding,
                    skip_bad,
                };
                let layer = place.find(workbench, &actor).await?;
                let report = workbench.load_inventory(&actor, &layer, new).await?;
                report.findings.iter().for_each(|finding| eprintln!("{finding}"));
                eprintln!(
                    "Loaded {} of {} into {}.",
                    counted(report.senses, "sense"),
                    counted(report.entries, "lemma"),
                    layer.layer
                );
            }
            InventoryCommand::List { place } => {
                for one in workbench.inventories(&actor, &place.find(workbench, &actor).await?).await? {
                    writeln!(
                        std::io::stdout(),
                        "{}\t{}\t{}\t{}\t{}",
                        one.id,
                        one.name,
                        one.language,
                        one.entries,
                        one.senses
                    )?;
                }
            }
            InventoryCommand::Remove { place, id } => {
                workbench.remove_inventory(&actor, &place.find(workbench, &actor).await?, id).await?;
            }
        }
        Ok(())
    }
}
