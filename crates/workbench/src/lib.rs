//! Everything that Goldlens does with stored data: one method of [`Workbench`] per use case.
//!
//! Each method takes the acting user and checks permission itself, so a page, a REST handler and a command
//! are each a few lines around one call. All SQL lives in this crate.

mod access;
mod accounts;
mod activity;
mod agreement;
mod archives;
mod backups;
mod batches;
mod clock;
mod db;
mod documents;
mod doubts;
mod error;
mod events;
mod export;
mod gold_stamp;
mod guidelines;
mod import;
mod inbox;
mod inventories;
mod jobs;
mod kept_results;
mod knowledge;
mod layers;
mod lenses;
mod link_audit;
mod linker_runs;
mod linking;
mod members;
mod mending;
mod model_knowledge;
mod models;
mod nil_clusters;
mod pace;
mod passages;
mod progress;
mod projects;
mod questions;
mod reading;
mod releases;
mod remote_bases;
mod routing;
mod runs;
mod scores;
mod search;
mod services;
mod shaping;
mod stopping;
mod test_units;
mod threads;
mod transformers;
mod unit;
mod unit_history;
mod unit_lists;
mod validating;
mod vitals;
mod webhooks;
mod work;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use goldlens_model::Schema;
use tokio::sync::Semaphore;

pub use access::{Actor, LayerName};
pub use accounts::*;
pub use activity::*;
pub use agreement::*;
pub use archives::{ArrivedPerson, OpenedProject, OpeningOptions, OpeningProgress};
pub use backups::{BackupSource, BackupStream};
pub use batches::Batch;
pub use clock::{Clock, Timestamp};
pub use documents::{DOCUMENTS_PER_PAGE, RemovedDocument, Standing};
pub use doubts::*;
pub use error::{Error, Result};
pub use events::Event;
pub use export::*;
pub use goldlens_model::counted;
pub use guidelines::*;
pub use import::*;
pub use inbox::*;
pub use inventories::*;
pub use jobs::*;
pub use kept_results::{ScoreProgress, Scored};
pub use knowledge::*;
pub use layers::*;
pub use lenses::{Example, LensQueue, PROPOSALS_PER_PAGE, Proposal, ProposalStatus, Ruling};
pub use link_audit::*;
pub use linker_runs::*;
pub use linking::*;
pub use members::{Member, MemberChange};
pub use mending::{Mend, Neighbour};
pub use model_knowledge::*;
pub use models::*;
pub use nil_clusters::*;
pub use progress::{Progress, StageCounts, Stuck, Workload};
pub use projects::{LabelChange, Layer, LayerChange, NewProject, Project};
pub use questions::Question;
pub use reading::*;
pub use releases::*;
pub use remote_bases::*;
pub use routing::{Adjudicators, Roles};
pub use runs::*;
pub use scores::*;
pub use search::*;
pub use services::*;
pub use shaping::*;
pub use test_units::MOST_TEST_UNITS;
pub use transformers::*;
pub use unit_history::{Decision, DecisionKind, UnitHistory, Version};
pub use unit_lists::{UNITS_PER_PAGE, UnitFilter, UnitList, UnitStatus, UnitSummary};
pub use validating::*;
pub use vitals::{LayerVitals, Vitals};
pub use webhooks::*;
pub use work::*;

/// By layer and version. A version never changes, so an entry cannot go stale.
type SchemaCache = HashMap<(i64, u32), Arc<Schema>>;

/// Cheap to clone. It keeps nothing that a restart would lose.
#[derive(Clone)]
pub struct Workbench {
    db: db::Database,
    clock: Clock,
    schemas: Arc<Mutex<SchemaCache>>,
    search: search::SearchIndexes,
    results: kept_results::KeptResults,
    link_verdicts: PerLayer<KeptVerdicts>,
    jobs: jobs::JobRunners,
    remotes: Arc<remote_bases::Remotes>,
    base_copies: knowledge::BaseCopies,
    model: knowledge::LoadedModel,
    loaded_models: LoadedModels,
    model_upkeep: ModelUpkeep,
    stopping: stopping::Stopping,
    credential_uses: accounts::CredentialUses,
    /// Each password hash takes 19 MiB, so only a few run at once.
    hashers: Arc<Semaphore>,
    /// Each export keeps a connection, so they must not take them all.
    exporters: Arc<Semaphore>,
}

impl Workbench {
    /// Opens a SQLite file or a `postgres://` URL, creating or migrating the tables.
    pub async fn open(database: &str) -> Result<Workbench> {
        Ok(Workbench {
            db: db::Database::open(database).await?,
            clock: Clock::default(),
            schemas: Arc::default(),
            search: Default::default(),
            results: Default::default(),
            link_verdicts: Default::default(),
            jobs: Default::default(),
            remotes: Arc::default(),
            base_copies: knowledge::BaseCopies::new(database),
            model: Default::default(),
            loaded_models: Default::default(),
            model_upkeep: Default::default(),
            stopping: Default::default(),
            credential_uses: Default::default(),
            hashers: Arc::new(Semaphore::new(2)),
            exporters: Arc::new(Semaphore::new(4)),
        })
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Whether the database answers.
    pub async fn ping(&self) -> Result<()> {
        db::query!("SELECT 1").one::<i64>(&mut self.db.read().await?).await.map(drop)
    }

    /// Does the work that no request waits for: it ends what was interrupted, and brings the statistics, the
    /// search and the lenses up to date.
    /// A server calls it every second or so; whatever depends on it also catches up by itself.
    /// Every step gets its turn, and the first failure is returned.
    pub async fn tend(&self) -> Result<()> {
        let outcomes = [
            attempt(self.tidy_imports()).await,
            attempt(self.finish_document_changes()).await,
            attempt(self.resume_added_layers()).await,
            attempt(self.tend_bases()).await,
            attempt(self.tend_jobs()).await,
            attempt(self.tend_webhooks()).await,
            attempt(self.tend_knowledge()).await,
            attempt(self.tidy_releases()).await,
            attempt(self.tidy_inventories()).await,
            attempt(self.tidy_runs()).await,
            attempt(self.tend_openings()).await,
            attempt(self.tidy_remote_replies()).await,
            attempt(self.resume_set_changes()).await,
            attempt(self.store_credential_uses()).await,
            attempt(self.tend_activity()).await,
            attempt(self.tend_agreement()).await,
            attempt(self.tend_search()).await,
            attempt(self.tend_doubts()).await,
            attempt(self.tend_models()).await,
            attempt(self.refresh_all_lenses()).await,
        ];
        outcomes.into_iter().collect()
    }

    pub async fn close(&self) {
        self.db.close().await;
    }
}

/// A panic must not end a server's background work for good.
fn attempt<'a, T: 'a>(step: impl Future<Output = Result<T>> + Send + 'a) -> BoxFuture<'a, Result<()>> {
    let panicked = |_| Err(Error::storage("background work panicked"));
    AssertUnwindSafe(step)
        .catch_unwind()
        .map(move |outcome| outcome.unwrap_or_else(panicked).map(drop))
        .boxed()
}

/// Trims free text from a user, and refuses it when it is empty or too long.
fn short_text<'a>(what: &str, text: &'a str, most: usize) -> Result<&'a str> {
    match text.trim() {
        text if (1..=most).contains(&text.chars().count()) => Ok(text),
        _ => Err(Error::invalid(format!("{what} needs 1 to {most} characters."))),
    }
}
