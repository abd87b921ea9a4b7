//! What a layer links with: its project's local knowledge bases, its settings, and the installation's model.
//!
//! A base's file is kept in the database, and each process maps a copy of it (`copies`). One small query says which
//! bases are in use, so a change by a command or by another server counts at once.

mod adding;
mod catalogue;
mod copies;
mod loading;
mod model;
mod settings;
mod upkeep;

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use goldlens_linker::{Embedder, KnowledgeBase, Part, Settings};

pub use self::adding::{MOST_KNOWLEDGE_BASES, NewKnowledgeBase};
pub use self::catalogue::{KnowledgeBaseReport, LocalKnowledgeBase};
pub(crate) use self::copies::BaseCopies;
use self::copies::StoredBase;
pub use self::loading::Readiness;
pub use self::model::EmbeddingModel;
pub(crate) use self::model::LoadedModel;
use crate::db::query;
use crate::{Error, Result, Workbench};

/// A base up to this size is copied while its first caller waits.
const SMALL_BYTES: u64 = 16 << 20;
/// Enough to open a larger one that has been copied before.
const MOMENT: Duration = Duration::from_millis(200);

/// What a layer links with, apart from its gold and the remote bases.
#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    /// In the order in which they are asked.
    pub bases: Vec<Arc<KnowledgeBase>>,
    /// Absent until the model, if there is one, has been loaded.
    pub embedder: Option<Embedder>,
    pub settings: Settings,
    /// Changes whenever any of these does. It is a hash, and so has no order.
    pub revision: i64,
}

/// What the database says that a layer links with.
#[derive(PartialEq)]
struct Listing {
    bases: Vec<StoredBase>,
    settings: Option<String>,
}

impl Workbench {
    /// Quick enough for every keystroke and every submission. A base that is still being fetched is left out.
    pub(crate) async fn knowledge(&self, project: i64, layer: i64) -> Result<Knowledge> {
        let (listing, mut bases) = (self.listing(project, layer).await?, Vec::new());
        let copies: Vec<_> = listing.bases.iter().map(|stored| (stored, self.copy_of(stored))).collect();
        for (stored, copy) in copies {
            let base = match stored.bytes <= SMALL_BYTES {
                true => copy.finished().await.ok(),
                false => copy.within(MOMENT).await,
            };
            bases.extend(base.map(|base| (stored.id, base)));
        }
        Ok(listing.knowledge(listing.settings()?, bases, self.model.at_hand()))
    }

    /// The same for long work, which waits for every base and for the model. It goes without a model that fails.
    pub(crate) async fn all_knowledge(&self, project: i64, layer: i64) -> Result<Knowledge> {
        'listing: loop {
            let (listing, mut bases) = (self.listing(project, layer).await?, Vec::new());
            for stored in &listing.bases {
                match self.copy_of(stored).finished().await {
                    Ok(base) => bases.push((stored.id, base)),
                    Err(_) if self.listing(project, layer).await? != listing => continue 'listing,
                    Err(reason) => {
                        let name = &stored.name;
                        return Err(Error::conflict(format!(
                            "The knowledge base \"{name}\" cannot be used: {reason}"
                        )));
                    }
                }
            }
            let settings = listing.settings()?;
            let model =
                if settings.off.contains(&Part::Embeddings) { None } else { self.await_model().await? };
            return Ok(listing.knowledge(settings, bases, model));
        }
    }

    async fn listing(&self, project: i64, layer: i64) -> Result<Listing> {
        let rows = query!(
            "SELECT (SELECT body FROM linker_settings WHERE layer = $2), COALESCE(b.id, 0), COALESCE(b.name, ''), COALESCE(b.bytes, 0)
             FROM project p LEFT JOIN knowledge_base b ON b.project = p.id AND b.state = 'ready'
             WHERE p.id = $1 ORDER BY b.position",
            project,
            layer
        );
        let rows: Vec<(Option<String>, StoredBase)> = rows.all(&mut self.db.read().await?).await?;
        let settings = rows.first().and_then(|(settings, _)| settings.clone());
        Ok(Listing {
            bases: rows.into_iter().map(|(_, base)| base).filter(|base| base.id != 0).collect(),
            settings,
        })
    }
}

impl Listing {
    fn settings(&self) -> Result<Settings> {
        let stored = self.settings.as_deref().map(serde_json::from_str).transpose();
        Ok(stored.map_err(Error::storage)?.unwrap_or_default())
    }

    fn knowledge(
        &self,
        settings: Settings,
        bases: Vec<(i64, Arc<KnowledgeBase>)>,
        model: Option<(i64, Embedder)>,
    ) -> Knowledge {
        let (ids, bases): (Vec<i64>, _) = bases.into_iter().unzip();
        let (model, embedder) = model.filter(|_| !settings.off.contains(&Part::Embeddings)).unzip();
        let revision = rustc_hash::FxBuildHasher.hash_one((ids, model, &self.settings)) as i64;
        Knowledge { bases, embedder, settings, revision }
    }
}

fn random_id() -> i64 {
    rand::random_range(1..i64::MAX)
}
