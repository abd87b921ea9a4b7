//! Starts the trainings that are due, one at a time in an installation.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::policy::Prospect;
use super::training::Pulse;
use crate::db::{Tx, query};
use crate::{Actor, Error, LayerName, ModelStanding, Result, Workbench};

/// Between looks at every layer's gold. A manager's request does not wait for one.
const LOOKING_PAUSE: Duration = Duration::from_secs(15);
const HEARTBEAT: Duration = Duration::from_secs(1);
const LEASE: Duration = Duration::from_secs(30);

/// When this process last looked. It is locked while a training that it found is under way.
#[derive(Clone, Default)]
pub(crate) struct ModelUpkeep(Arc<tokio::sync::Mutex<Option<Instant>>>);

pub(super) struct TrainingLease {
    pub layer: i64,
    pub token: i64,
}

/// Stops the thread, however the training ends.
struct Stopper(Arc<Pulse>);

impl Drop for Stopper {
    fn drop(&mut self) {
        self.0.is_stopped.store(true, Relaxed);
    }
}

impl TrainingLease {
    /// Switching a layer's models off ends the lease too.
    pub async fn check(&self, tx: &mut Tx) -> Result<()> {
        match query!("SELECT COUNT(*) FROM model_training WHERE token = $1", self.token).one(tx).await? {
            true => Ok(()),
            false => Err(Error::conflict("The training was stopped.")),
        }
    }
}

impl Workbench {
    /// Only starts work, and returns.
    pub(crate) async fn tend_models(&self) -> Result<()> {
        let Ok(mut looked) = self.model_upkeep.0.clone().try_lock_owned() else { return Ok(()) };
        if looked.get_or_insert_with(Instant::now).elapsed() < LOOKING_PAUSE {
            let requested = query!("SELECT COUNT(*) FROM model_settings WHERE requested = 1");
            if !requested.one(&mut self.db.read().await?).await? {
                return Ok(());
            }
        }
        let workbench = self.clone();
        tokio::spawn(async move {
            if let Err(error) = workbench.train_due_models().await {
                tracing::warn!("a model will be trained later: {error}");
                // A request would otherwise be tried every second.
                tokio::time::sleep(LOOKING_PAUSE).await;
            }
            *looked = Some(Instant::now());
        });
        Ok(())
    }

    /// Trains the models that are due, unless a training is under way, and counts them. A server does this by itself.
    pub async fn train_due_models(&self) -> Result<usize> {
        self.unload_unused_models().await?;
        let mut trained = 0;
        while let Some(layer) = self.first_due_layer().await?
            && let Some(lease) = self.lease_training(layer, Prospect::is_due).await?
        {
            self.train_under(lease, &|_| {}).await?;
            trained += 1;
        }
        Ok(trained)
    }

    /// Trains in this process, after any training that is under way. `watch` is told the share that is done.
    pub async fn train_model(
        &self,
        actor: &Actor,
        layer: &LayerName,
        watch: impl Fn(f64) + Sync,
    ) -> Result<ModelStanding> {
        let lease = loop {
            let id = self.trainable_layer(actor, layer).await?;
            match self.lease_training(id, |prospect| prospect.is_enabled).await? {
                Some(lease) => break lease,
                None => tokio::time::sleep(HEARTBEAT).await,
            }
        };
        self.train_under(lease, &watch).await?;
        self.model_standing(actor, layer).await
    }

    /// Asks a server to train now.
    pub async fn request_training(&self, actor: &Actor, layer: &LayerName) -> Result<ModelStanding> {
        let id = self.trainable_layer(actor, layer).await?;
        let asking = "INSERT INTO model_settings (layer, requested) VALUES ($1, 1)
            ON CONFLICT (layer) DO UPDATE SET requested = model_settings.enabled";
        self.db.execute(query!(asking, id)).await?;
        self.model_standing(actor, layer).await
    }

    async fn first_due_layer(&self) -> Result<Option<i64>> {
        let mut reader = self.db.read().await?;
        let taken = query!("SELECT COUNT(*) FROM model_training WHERE expires_at > $1", self.clock.now());
        if taken.one(&mut reader).await? { Ok(None) } else { Prospect::first_due(&mut reader).await }
    }

    async fn lease_training(
        &self,
        layer: i64,
        is_wanted: fn(&Prospect) -> bool,
    ) -> Result<Option<TrainingLease>> {
        let (mut tx, now) = (self.db.write().await?, self.clock.now());
        let taken = query!("SELECT COUNT(*) FROM model_training WHERE expires_at > $1", now);
        if taken.one(&mut tx).await? || !is_wanted(&Prospect::of(&mut tx, layer).await?) {
            return Ok(None);
        }
        let token = rand::random_range(1..i64::MAX);
        tx.stage(query!("DELETE FROM model_training"));
        tx.stage(query!("INSERT INTO model_training VALUES ($1, $2, 0, $3)", token, layer, now + LEASE));
        super::storage::delete_stray_chunks(&mut tx);
        tx.commit().await.map(|()| Some(TrainingLease { layer, token }))
    }

    async fn train_under(&self, lease: TrainingLease, watch: &(dyn Fn(f64) + Sync)) -> Result<()> {
        let (stopper, mut duty) = (Stopper(Arc::default()), self.duty());
        let keeping = async {
            loop {
                watch(f64::from(stopper.0.done.load(Relaxed)) / 1000.0);
                // A busy database may answer the next time.
                if let Err(lost @ Error::Conflict(_)) = self.renew_training(&lease, &stopper.0).await {
                    return lost;
                }
                tokio::time::sleep(HEARTBEAT).await;
            }
        };
        let outcome = tokio::select! {
            outcome = self.train(&lease, &stopper.0) => outcome,
            lost = keeping => Err(lost),
            () = duty.called_off() => Err(Error::conflict("The server is stopping.")),
        };
        drop(stopper);
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM model_training WHERE token = $1", lease.token));
        super::storage::delete_stray_chunks(&mut tx);
        tx.commit().await.and(outcome)
    }

    async fn renew_training(&self, lease: &TrainingLease, pulse: &Pulse) -> Result<()> {
        let mut tx = self.db.write().await?;
        lease.check(&mut tx).await?;
        pulse.people_are_working.store(self.pace(&mut tx).await?.people_are_working, Relaxed);
        let renewing = "UPDATE model_training SET done = $2, expires_at = $3 WHERE token = $1";
        tx.stage(query!(renewing, lease.token, pulse.done.load(Relaxed), self.clock.now() + LEASE));
        tx.commit().await
    }
}
