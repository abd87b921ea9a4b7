//! What an operator watches: whether this server can take requests, and figures that are cheap to read.

use std::time::Duration;

use crate::db::{LATEST_MIGRATION, query};
use crate::progress::stage_counts;
use crate::webhooks::all_webhooks;
use crate::{Actor, Error, LayerName, Result, StageCounts, Webhook, Workbench};

/// Someone who has worked within this time is active.
const LATELY: Duration = Duration::from_secs(300);

/// Of the whole installation, so every server gives the same.
#[derive(Clone, Debug)]
pub struct Vitals {
    pub layers: Vec<LayerVitals>,
    pub active_people: u64,
    pub queued_jobs: u64,
    pub running_jobs: u64,
    /// Those that are still kept.
    pub failed_jobs: u64,
    pub trainings: u64,
    pub webhooks: Vec<Webhook>,
}

#[derive(Clone, Debug)]
pub struct LayerVitals {
    pub name: LayerName,
    pub stages: StageCounts,
    pub annotations: u64,
    pub reviews: u64,
    pub open_questions: u64,
}

impl Workbench {
    /// A `Conflict` says why this server should be sent no requests, in words that anyone may read.
    pub async fn check_ready(&self) -> Result<()> {
        if self.is_stopping() {
            return Err(Error::conflict("the server is stopping"));
        }
        let migration = query!("SELECT MAX(version) FROM _sqlx_migrations");
        match migration.one::<i64>(&mut self.db.read().await?).await? {
            LATEST_MIGRATION => Ok(()),
            _ => Err(Error::conflict("the database has been migrated by another version of Goldlens")),
        }
    }

    /// It reads tallies, so it costs the same for any size of corpus.
    pub async fn vitals(&self, actor: &Actor) -> Result<Vitals> {
        actor.require_admin()?;
        let (mut reader, now) = (self.db.read().await?, self.clock.now());
        let all = query!(
            "SELECT l.id, p.name, l.name,
                (SELECT CAST(COALESCE(SUM(annotated), 0) AS BIGINT) FROM member WHERE layer = l.id),
                (SELECT CAST(COALESCE(SUM(reviewed), 0) AS BIGINT) FROM member WHERE layer = l.id),
                (SELECT COUNT(*) FROM question WHERE layer = l.id AND answer IS NULL)
             FROM layer l JOIN project p ON p.id = l.project ORDER BY l.id"
        );
        let all: Vec<(i64, String, String, u64, u64, u64)> = all.all(&mut reader).await?;
        let mut layers = Vec::new();
        for (id, project, layer, annotations, reviews, open_questions) in all {
            let (name, stages) = (LayerName { project, layer }, stage_counts(&mut reader, id).await?);
            layers.push(LayerVitals { name, stages, annotations, reviews, open_questions });
        }
        let counts = query!(
            "SELECT (SELECT COUNT(DISTINCT account) FROM member WHERE active_at > $1),
                (SELECT COUNT(*) FROM job WHERE state = 'queued'), (SELECT COUNT(*) FROM job WHERE state = 'running'),
                (SELECT COUNT(*) FROM job WHERE state = 'failed'), (SELECT COUNT(*) FROM model_training WHERE expires_at > $2)",
            now - LATELY, now
        );
        let (active_people, queued_jobs, running_jobs, failed_jobs, trainings) =
            counts.one(&mut reader).await?;
        let webhooks = all_webhooks(&mut reader).await?;
        Ok(Vitals { layers, active_people, queued_jobs, running_jobs, failed_jobs, trainings, webhooks })
    }
}
