//! The command line. Results go to standard output; progress and notes go to standard error.

mod agree;
mod archive;
mod backup;
mod check;
mod completions;
mod convert;
mod document;
mod export;
mod import;
mod inventory;
mod kb;
mod layer;
mod lens;
mod link;
mod links;
mod model;
mod output;
mod predict;
mod project;
mod provider;
mod release;
mod remote;
mod run;
mod score;
mod serve;
mod service;
mod set;
mod sources;
mod train;
mod user;
mod validate;
mod webhook;

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::{Parser, Subcommand};
use goldlens_workbench::Workbench;

/// A web workbench for building gold-standard corpora.
#[derive(Parser)]
#[command(name = "goldlens", version)]
pub struct Cli {
    /// A SQLite file, or a postgres:// URL
    #[arg(
        long,
        global = true,
        env = "GOLDLENS_DATABASE",
        hide_env_values = true,
        default_value = "goldlens.db"
    )]
    database: String,
    #[command(flatten)]
    log: crate::logging::LogOptions,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve a sample project with work at every stage, from a scratch database
    Demo(serve::Address),
    /// Serve the site and the API
    Serve(serve::Address),
    /// Manage accounts
    #[command(subcommand)]
    User(user::UserCommand),
    /// Manage projects
    #[command(subcommand)]
    Project(project::ProjectCommand),
    /// Add layers to a project, and show or change their definitions
    #[command(subcommand)]
    Layer(layer::LayerCommand),
    /// Withdraw, restore or purge documents
    #[command(subcommand)]
    Document(document::DocumentCommand),
    /// Add texts, gold, suggestions or a run to a project, whole or not at all
    Import(import::Import),
    /// Write a project's gold to a file
    Export(export::Export),
    /// Write the whole installation to one file, also while it is being served
    Backup(backup::Backup),
    /// Fill an empty database from a backup. It may be of the other kind
    Restore(backup::Restore),
    /// Draw samples, splits and core sets, and show a corpus's statistics
    #[command(subcommand)]
    Set(set::SetCommand),
    /// Freeze the gold under a name, and download or compare releases
    #[command(subcommand)]
    Release(release::ReleaseCommand),
    /// List, download or delete systems' runs, or offer one as suggestions
    #[command(subcommand)]
    Run(run::RunCommand),
    /// Define lenses that filter or map the gold
    #[command(subcommand)]
    Lens(lens::LensCommand),
    /// Load the senses that a layer offers
    #[command(subcommand)]
    Inventory(inventory::InventoryCommand),
    /// Show, train, set or download the model that learns from a layer's gold
    #[command(subcommand)]
    Model(model::ModelCommand),
    /// Build and search knowledge bases, and give them to projects
    #[command(subcommand)]
    Kb(kb::KbCommand),
    /// Audit and mend the gold's links, and merge or split its NIL clusters
    #[command(subcommand)]
    Links(links::LinksCommand),
    /// Enable knowledge bases on other machines, and switch them on for projects
    #[command(subcommand)]
    Remote(remote::RemoteCommand),
    /// Register outside systems, and call them on a project's documents
    #[command(subcommand)]
    Service(service::ServiceCommand),
    /// Have signed messages sent when gold or a release is made
    #[command(subcommand)]
    Webhook(webhook::WebhookCommand),
    /// Convert files to another format or lens, without a database
    Convert(convert::Convert),
    /// Link the mentions in files to entities, or find them too, without a database
    Link(link::LinkFiles),
    /// Learn a layer from annotated files, without a database
    Train(train::Train),
    /// Annotate files with a trained model or a transformer, without a database
    Predict(predict::Predict),
    /// List what is wrong with files, without a database. Exits with 1 where it finds errors
    Check(check::Check),
    /// Measure how far files of the same texts agree, one file per annotator, without a database
    Agree(agree::Agree),
    /// Score systems' output against the gold, without a database
    Score(score::Score),
    /// Validate a delivered corpus against gold, without a database. Exits with 1 where it fails
    Validate(validate::Validate),
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
}

impl Cli {
    pub async fn run(self) -> Result<()> {
        self.log.start(matches!(self.command, Command::Serve(_)));
        let database = &self.database;
        match self.command {
            Command::Demo(address) => serve::demo(address).await,
            Command::Backup(backup) => backup.run(database).await,
            Command::Restore(restore) => restore.run(database).await,
            Command::Convert(convert) => convert.run(),
            Command::Link(link) => link.run(),
            Command::Train(train) => train.run(),
            Command::Predict(predict) => predict.run(),
            Command::Kb(command) => command.run(database).await,
            Command::Check(check) => check.run(),
            Command::Agree(agree) => agree.run(),
            Command::Score(score) => score.run(),
            Command::Validate(validate) => validate.run(),
            Command::Completions(completions) => completions.run(),
            Command::Serve(address) => {
                on_database(database, true, async |workbench| serve::serve(workbench, address).await).await
            }
            Command::User(command) => {
                on_database(database, command.creates(), async |workbench| command.run(workbench).await).await
            }
            Command::Project(command) => {
                command.spare_databases()?;
                on_database(database, command.creates(), async |workbench| command.run(workbench).await).await
            }
            Command::Layer(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Document(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Set(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Release(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Run(command) => {
                command.spare_databases()?;
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Lens(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Links(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Inventory(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Model(command) => {
                command.spare_databases()?;
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Remote(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Service(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Webhook(command) => {
                on_database(database, false, async |workbench| command.run(workbench).await).await
            }
            Command::Import(import) => {
                on_database(database, false, async |workbench| import.run(workbench).await).await
            }
            Command::Export(export) => {
                export.target.spare_databases()?;
                on_database(database, false, async |workbench| export.run(workbench).await).await
            }
        }
    }
}

/// Unless `create` is set, a mistyped path is an error rather than a new, empty database.
async fn on_database(
    database: &str,
    create: bool,
    work: impl AsyncFnOnce(&Workbench) -> Result<()>,
) -> Result<()> {
    if !create {
        require_database(database)?;
    } else if require_database(database).is_err() && std::io::stderr().is_terminal() {
        eprintln!("Creating the database {database}.");
    }
    let workbench = Workbench::open(database).await.with_context(|| cannot_open(database))?;
    let outcome = work(&workbench).await;
    tokio::time::timeout(std::time::Duration::from_secs(10), workbench.close()).await.ok();
    outcome
}

fn require_database(database: &str) -> Result<()> {
    if !database.contains("://") && !Path::new(database).exists() {
        bail!("there is no database at {database}; name one with --database or GOLDLENS_DATABASE");
    }
    Ok(())
}

/// A URL may hold a password, so it is not repeated.
fn cannot_open(database: &str) -> String {
    format!("cannot open {}", if database.contains("://") { "the database" } else { database })
}

/// Reads one of a plain enum's values by the name that it has in JSON.
fn by_name<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.into())
}
