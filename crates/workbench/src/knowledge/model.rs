//! The installation's sentence-embedding model, which each process loads in the background.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use goldlens_encoder::SentenceEncoder;
use goldlens_linker::Embedder;
use serde::Serialize;
use tokio::sync::oneshot;
use utoipa::ToSchema;

use super::loading::{Gauge, Loading};
use super::{Readiness, random_id};
use crate::db::query;
use crate::threads::locked;
use crate::{Actor, Result, Workbench, short_text};

const NAME_CHARS: usize = 1000;
const RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct EmbeddingModel {
    /// A Hugging Face name, or a folder on the server.
    pub name: String,
    pub readiness: Readiness,
}

#[derive(Clone)]
struct Chosen {
    id: i64,
    name: String,
    loading: Loading<Embedder>,
}

#[derive(Clone, Default)]
pub(crate) struct LoadedModel(Arc<Mutex<Option<Chosen>>>);

impl LoadedModel {
    fn lock(&self) -> MutexGuard<'_, Option<Chosen>> {
        locked(&self.0)
    }

    pub(super) fn at_hand(&self) -> Option<(i64, Embedder)> {
        self.lock().as_ref().and_then(|chosen| Some((chosen.id, chosen.loading.at_hand()?)))
    }

    fn follow(&self, wanted: Option<(i64, String)>) -> Option<Chosen> {
        let mut held = self.lock();
        *held = wanted.map(|(id, name)| {
            let same =
                held.take().filter(|held| held.id == id && !held.loading.is_worth_retrying(RETRY_AFTER));
            same.unwrap_or_else(|| Chosen {
                id,
                loading: Loading::start(|gauge| load(name.clone(), gauge)),
                name,
            })
        });
        held.clone()
    }
}

/// On a thread of its own, since the runtime would wait for a download before it let the server stop.
async fn load(name: String, gauge: Gauge) -> Result<Embedder, String> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || {
        let opened = SentenceEncoder::open(&name, &mut |done, total| gauge.set(done, total));
        if let Err(error) = &opened {
            tracing::warn!("linking goes without the embedding model {name}: {error}");
        }
        sender.send(opened).ok();
    });
    let opened = receiver.await.map_err(|_| "it is not a model that can be run".to_owned())?;
    let encoder = opened.map_err(|error| error.to_string())?;
    Ok(Embedder::new(move |texts| encoder.embed(texts).map_err(|error| error.to_string())))
}

impl Workbench {
    /// For administrators, since its name and its faults may tell of the server's files.
    pub async fn embedding_model(&self, actor: &Actor) -> Result<Option<EmbeddingModel>> {
        actor.require_admin()?;
        let chosen = self.chosen_model().await?;
        Ok(chosen.map(|Chosen { name, loading, .. }| EmbeddingModel { name, readiness: loading.readiness() }))
    }

    /// Unlike `embedding_model`, it loads nothing.
    pub async fn embedding_model_name(&self, actor: &Actor) -> Result<Option<String>> {
        actor.require_admin()?;
        query!("SELECT name FROM embedding_model").optional(&mut self.db.read().await?).await
    }

    /// Whether this server ranks with a model just now.
    pub fn has_embedding_model(&self) -> bool {
        self.model.at_hand().is_some()
    }

    /// Every server then loads it, also where it is the one that was set before.
    pub async fn set_embedding_model(&self, actor: &Actor, name: Option<&str>) -> Result<()> {
        actor.require_admin()?;
        let name = name.map(|name| short_text("The model's name or folder", name, NAME_CHARS)).transpose()?;
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM embedding_model"));
        if let Some(name) = name {
            tx.stage(query!("INSERT INTO embedding_model VALUES ($1, $2)", random_id(), name));
        }
        tx.commit().await
    }

    pub(super) async fn follow_model(&self) -> Result<()> {
        self.chosen_model().await.map(drop)
    }

    pub(super) async fn await_model(&self) -> Result<Option<(i64, Embedder)>> {
        let Some(Chosen { id, loading, .. }) = self.chosen_model().await? else { return Ok(None) };
        Ok(loading.finished().await.ok().map(|embedder| (id, embedder)))
    }

    async fn chosen_model(&self) -> Result<Option<Chosen>> {
        let wanted =
            query!("SELECT id, name FROM embedding_model").optional(&mut self.db.read().await?).await?;
        Ok(self.model.follow(wanted))
    }
}
