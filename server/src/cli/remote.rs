//! `remote`.

use std::io::Write;

use anyhow::Result;
use goldlens_workbench::{
    Actor, RemoteBase, RemoteBaseKind, RemoteBaseSettings, RemoteTrialQuery, Workbench, counted,
};

use super::by_name;
use super::service::{Secret, failed_trial};

#[derive(clap::Subcommand)]
pub enum RemoteCommand {
    /// Enable a remote base, without calling it
    Add(RemoteSettings),
    /// List the remote bases: name, kind, address, and the projects that use each
    List,
    /// Search for one name, past the cache, and print each candidate: link, name, type and description
    Try {
        name: String,
        /// [default: Oslo]
        words: Option<String>,
        #[arg(long)]
        language: Option<String>,
    },
    /// Remove a remote base from every project. Links that came from it stay
    Remove { name: String },
    /// Switch a base on for a project, whose mentions, searches and ids are then sent to it
    Use {
        project: String,
        name: String,
        /// Switch it off
        #[arg(long)]
        off: bool,
    },
}

#[derive(clap::Args)]
pub struct RemoteSettings {
    /// wikidata, wikipedia, dbpedia or reconciliation
    #[arg(value_parser = by_name::<RemoteBaseKind>)]
    kind: RemoteBaseKind,
    /// [default: the public service]
    #[arg(required_if_eq("kind", "reconciliation"))]
    url: Option<String>,
    /// [default: the kind]
    #[arg(long)]
    name: Option<String>,
    /// The e-mail or web address of whoever runs this installation. Wikidata and Wikipedia require it
    #[arg(long)]
    contact: Option<String>,
    /// Wikipedia's editions, for each of which {language} in the address stands [default: en]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    languages: Vec<String>,
    /// The id of one of a reconciliation service's types [default: any]
    #[arg(long = "type", value_name = "ID")]
    entity_type: Option<String>,
    #[arg(long, value_name = "N", default_value_t = RemoteBaseSettings::USUAL_CALLS_PER_MINUTE)]
    calls_per_minute: u32,
    #[command(flatten)]
    secret: Secret,
    /// Replace the settings of the base of this name. Its credentials stay, unless others are given
    #[arg(long)]
    replace: bool,
}

impl RemoteCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (Actor::command_line(), std::io::stdout());
        match self {
            RemoteCommand::Add(settings) => settings.save(workbench, &actor).await?,
            RemoteCommand::List => {
                for RemoteBase { settings: one, projects, .. } in workbench.remote_bases(&actor).await? {
                    writeln!(out, "{}\t{}\t{}\t{}", one.name, one.kind.name(), one.url, projects.join(","))?;
                }
            }
            RemoteCommand::Try { name, words, language } => {
                let trial =
                    workbench.try_remote_base(&actor, &name, RemoteTrialQuery { words, language }).await?;
                if let Some(fault) = trial.fault {
                    return Err(failed_trial(&fault, trial.reply));
                }
                for one in &trial.entities {
                    writeln!(out, "{}\t{}\t{}\t{}", one.link, one.name, one.kind, one.description)?;
                }
                let found = counted(trial.entities.len() as u64, "candidate");
                eprintln!("It answered in {} ms, with {found}.", trial.milliseconds);
            }
            RemoteCommand::Remove { name } => workbench.remove_remote_base(&actor, &name).await?,
            RemoteCommand::Use { project, name, off } => {
                workbench.use_remote_base(&actor, &project, &name, !off).await?;
            }
        }
        Ok(())
    }
}

impl RemoteSettings {
    async fn save(self, workbench: &Workbench, actor: &Actor) -> Result<()> {
        let name = self.name.as_deref().unwrap_or(self.kind.name());
        let settings = RemoteBaseSettings {
            contact: self.contact.unwrap_or_default(),
            languages: self.languages,
            entity_type: self.entity_type.unwrap_or_default(),
            calls_per_minute: self.calls_per_minute,
            credentials: self.secret.read()?,
            ..RemoteBaseSettings::new(
                name,
                self.kind,
                self.url.as_deref().unwrap_or(self.kind.public_address()),
            )
        };
        match self.replace {
            true => workbench.change_remote_base(actor, name, settings).await?,
            false => workbench.add_remote_base(actor, settings).await?,
        };
        Ok(())
    }
}
