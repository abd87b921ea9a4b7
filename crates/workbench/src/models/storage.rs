//! A layer's latest model, in the database and in each process's memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use goldlens_learn::ModelFile;
use goldlens_model::Schema;
use tokio::sync::OnceCell;

use crate::access::Seat;
use crate::db::{Source, Tx, query};
use crate::threads::locked;
use crate::unit::Unit;
use crate::{Actor, Error, LayerName, Result, Workbench};

const UNUSED_AFTER: Duration = Duration::from_secs(3600);

pub(crate) struct LayerModel {
    pub id: i64,
    /// Whether it suggests.
    pub is_good_enough: bool,
    pub(super) loaded: Arc<Loaded>,
}

pub(super) struct Loaded {
    pub file: ModelFile,
    /// Whose names the model knows the labels by.
    pub schema: Arc<Schema>,
    /// In order, each with its decision.
    units: Vec<(i64, Option<i64>)>,
}

/// By model, with the time of its last use. `None` is one that cannot be read.
type Shelf = HashMap<i64, (Instant, Arc<OnceCell<Option<Arc<Loaded>>>>)>;

#[derive(Clone, Default)]
pub(crate) struct LoadedModels(Arc<Mutex<Shelf>>);

impl LayerModel {
    /// Whether it was trained on the unit's present gold.
    pub fn has_learnt(&self, unit: &Unit) -> bool {
        self.loaded.units.binary_search(&(unit.id, unit.decision)).is_ok()
    }

    /// Whether it was trained on any gold that the unit has had.
    pub(crate) fn has_seen(&self, unit: &Unit) -> bool {
        self.loaded.units.binary_search_by_key(&unit.id, |(id, _)| *id).is_ok()
    }
}

impl LoadedModels {
    fn open(&self) -> MutexGuard<'_, Shelf> {
        locked(&self.0)
    }
}

impl Workbench {
    /// None while the layer's models are switched off. The caller must hold no connection.
    pub(crate) async fn latest_model(&self, layer: i64) -> Result<Option<Arc<LayerModel>>> {
        // Once more, if it was replaced or retired while it was being read.
        for _ in 0..2 {
            let latest = query!(
                "SELECT f.model, f.model = COALESCE(l.suggesting_model, 0) FROM model_file f JOIN layer l ON l.id = f.layer
                 WHERE f.layer = $1 AND NOT EXISTS (SELECT 1 FROM model_settings s WHERE s.layer = $1 AND s.enabled = 0)",
                layer
            );
            let Some((id, is_good_enough)) = latest.optional(&mut self.db.read().await?).await? else {
                break;
            };
            let cell = {
                let mut shelf = self.loaded_models.open();
                let (used, cell) = shelf.entry(id).or_insert_with(|| (Instant::now(), Arc::default()));
                *used = Instant::now();
                cell.clone()
            };
            if let Some(loaded) = cell.get_or_try_init(|| self.load_model(layer, id)).await?.clone() {
                return Ok(Some(Arc::new(LayerModel { id, is_good_enough, loaded })));
            }
        }
        Ok(None)
    }

    async fn load_model(&self, layer: i64, id: i64) -> Result<Option<Arc<Loaded>>> {
        let mut snapshot = self.db.snapshot().await?;
        let stored = query!(
            "SELECT m.schema_version, f.units FROM model_file f JOIN model m ON m.id = f.model WHERE f.layer = $1 AND f.model = $2",
            layer,
            id
        );
        let Some((schema_version, units)) = stored.optional::<(u32, String)>(&mut snapshot).await? else {
            return Ok(None);
        };
        let seat = Seat { schema_version, ..Seat::of(&mut snapshot, Actor::command_line().id, layer).await? };
        let (schema, bytes) =
            (self.schema_of(&mut snapshot, &seat).await?, file_of(&mut snapshot, layer).await?);
        drop(snapshot);
        let parsing = move || {
            let (file, units) = (ModelFile::from_bytes(&bytes).ok()?, serde_json::from_str(&units).ok()?);
            Some(Arc::new(Loaded { file, schema, units }))
        };
        let loaded = tokio::task::spawn_blocking(parsing).await.ok().flatten();
        if loaded.is_none() {
            tracing::warn!(
                "the model of the layer {} cannot be read, and will be trained again",
                seat.layer_name
            );
            let mut tx = self.db.write().await?;
            if query!("SELECT COUNT(*) FROM model_file WHERE model = $1", id).one(&mut tx).await? {
                retire(&mut tx, layer, id);
            }
            tx.commit().await?;
        }
        Ok(loaded)
    }

    pub(super) async fn unload_unused_models(&self) -> Result<()> {
        if !self.loaded_models.open().is_empty() {
            let latest: Vec<i64> =
                query!("SELECT model FROM model_file").all(&mut self.db.read().await?).await?;
            self.loaded_models
                .open()
                .retain(|id, (used, _)| latest.contains(id) && used.elapsed() < UNUSED_AFTER);
        }
        Ok(())
    }

    /// The file that `goldlens predict` reads. For a manager, who has then seen the gold.
    pub async fn model_file(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<u8>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        let bytes = file_of(&mut reader, seat.layer).await?;
        drop(reader);
        if bytes.is_empty() {
            return Err(Error::not_found("This layer has no model yet."));
        }
        self.note_gold_seen(&seat).await.map(|()| bytes)
    }
}

async fn file_of(source: &mut impl Source, layer: i64) -> Result<Vec<u8>> {
    let chunks = query!(
        "SELECT bytes FROM model_chunk WHERE token = (SELECT token FROM model_file WHERE layer = $1) ORDER BY place",
        layer
    );
    Ok(chunks.all::<Vec<u8>>(source).await?.concat())
}

/// Deletes the models that have learnt from a document, which is being withdrawn or purged.
pub(crate) async fn retire_models_of(tx: &mut Tx, project: i64, document: i64) -> Result<()> {
    let learnt = query!(
        "SELECT layer, model FROM model_file WHERE layer IN (SELECT id FROM layer WHERE project = $1) AND documents LIKE $2",
        project,
        format!("%,{document},%")
    );
    learnt.all(tx).await?.into_iter().for_each(|(layer, model)| retire(tx, layer, model));
    delete_stray_chunks(tx);
    Ok(())
}

fn retire(tx: &mut Tx, layer: i64, model: i64) {
    tx.stage(query!("UPDATE model SET retired = 1 WHERE layer = $1 AND id >= $2", layer, model));
    tx.stage(query!("UPDATE layer SET suggesting_model = NULL WHERE id = $1", layer));
    delete_file(tx, layer);
}

pub(super) fn delete_file(tx: &mut Tx, layer: i64) {
    tx.stage(query!(
        "DELETE FROM model_chunk WHERE token = (SELECT token FROM model_file WHERE layer = $1)",
        layer
    ));
    tx.stage(query!("DELETE FROM model_file WHERE layer = $1", layer));
}

/// What a training that was cut short has left.
pub(super) fn delete_stray_chunks(tx: &mut Tx) {
    tx.stage(query!(
        "DELETE FROM model_chunk WHERE token NOT IN (SELECT token FROM model_file UNION ALL SELECT token FROM model_training)
            AND NOT EXISTS (SELECT 1 FROM reserved_range WHERE subject = 'model_file' AND token BETWEEN first_id AND last_id)"
    ));
}
