//! `lens`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use goldlens_lenses::{Lens, LinkForm};
use goldlens_workbench::{Actor, CustomLensRule, LayerName, Workbench};

#[derive(clap::Subcommand)]
pub enum LensCommand {
    /// Make a lens, or replace its rule
    #[command(alias = "create")]
    Save {
        #[command(flatten)]
        place: Place,
        name: String,
        /// min, max or omax [default: the gold as it was decided]
        #[arg(long)]
        base: Option<Lens>,
        /// Only these labels
        #[arg(long, value_delimiter = ',', value_name = "A,B")]
        keep: Option<Vec<String>>,
        /// New names for labels
        #[arg(long, value_delimiter = ',', value_name = "FROM=TO")]
        map: Vec<String>,
        /// Drop mentions that have neither a link nor NIL
        #[arg(long)]
        drop_unlinked: bool,
        /// Drop NIL mentions
        #[arg(long)]
        drop_nil: bool,
        /// How to spell links; table keeps the lens's table
        #[arg(long, value_parser = ["wikipedia", "dbpedia", "wikidata", "table"], conflicts_with = "table")]
        links: Option<String>,
        /// Map links to this language's Wikipedia or DBpedia, by the project's knowledge bases
        #[arg(long, value_name = "CODE", requires = "links")]
        link_language: Option<String>,
        /// Map links through a CSV or TSV file of pairs
        #[arg(long, value_name = "FILE")]
        table: Option<PathBuf>,
    },
    /// List a layer's own lenses
    List {
        #[command(flatten)]
        place: Place,
        #[arg(long)]
        json: bool,
    },
    /// Delete a lens. Releases keep their own copies
    Delete {
        #[command(flatten)]
        place: Place,
        name: String,
    },
}

#[derive(clap::Args)]
pub struct Place {
    project: String,
    /// Needed where the project has several
    #[arg(long)]
    layer: Option<String>,
}

impl Place {
    pub(super) async fn find(self, workbench: &Workbench, actor: &Actor) -> Result<LayerName> {
        match (self.layer, &workbench.project(actor, &self.project).await?.layers[..]) {
            (Some(layer), _) => Ok(LayerName::new(self.project, layer)),
            (None, [only]) => Ok(LayerName::new(self.project, &only.name)),
            (None, _) => bail!("the project has several layers; name one with --layer"),
        }
    }
}

impl LensCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (Actor::command_line(), std::io::stdout());
        match self {
            LensCommand::Save {
                place,
                name,
                base,
                keep,
                map,
                drop_unlinked,
                drop_nil,
                links,
                link_language,
                table,
            } => {
                let pair = |entry: &String| match entry.split_once('=') {
                    Some((from, to)) => Ok((from.to_owned(), to.to_owned())),
                    None => Err(anyhow::anyhow!("\"{entry}\" does not fit --map; write FROM=TO")),
                };
                let links =
                    links.map_or(Ok(LinkForm::AsGiven), |name| serde_json::from_value(name.into()))?;
                let map = map.iter().map(pair).collect::<Result<_>>()?;
                let rule = CustomLensRule { base, keep, map, drop_unlinked, drop_nil, links, link_language };
                let read = |path: PathBuf| {
                    std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
                };
                let (table, layer) = (table.map(read).transpose()?, place.find(workbench, &actor).await?);
                let lens = workbench.save_custom_lens(&actor, &layer, &name, &rule, table).await?;
                eprintln!("Saved {}: {}", lens.name, lens.summary);
            }
            LensCommand::List { place, json } => {
                let lenses = workbench.custom_lenses(&actor, &place.find(workbench, &actor).await?).await?;
                if json {
                    writeln!(out, "{}", serde_json::to_string_pretty(&lenses)?)?;
                } else {
                    lenses.iter().try_for_each(|lens| writeln!(out, "{}\t{}", lens.name, lens.summary))?;
                }
            }
            LensCommand::Delete { place, name } => {
                workbench.delete_custom_lens(&actor, &place.find(workbench, &actor).await?, &name).await?;
            }
        }
        Ok(())
    }
}
