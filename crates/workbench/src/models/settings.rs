//! What a manager decides about a layer's models.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::policy::{DEFAULT_MODEL_THRESHOLD, FEWEST_UNITS, Prospect, is_good_enough};
use super::training::{Report, TOO_LITTLE_GOLD};
use crate::access::Seat;
use crate::db::{Json, Source, Tx, query};
use crate::{Actor, Error, LayerName, ModelStanding, Result, Workbench};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct ModelSettings {
    /// Off, nothing is trained and no model suggests.
    pub enabled: bool,
    /// The held-out score, from 0 to 1, at which a model suggests.
    pub threshold: f64,
}

/// What is absent stays as it is.
#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettingsChange {
    pub enabled: Option<bool>,
    pub threshold: Option<f64>,
}

impl ModelSettings {
    pub(super) async fn of(source: &mut impl Source, layer: i64) -> Result<ModelSettings> {
        let stored = query!("SELECT enabled, threshold FROM model_settings WHERE layer = $1", layer);
        let (enabled, threshold): (bool, Option<u32>) =
            stored.optional(source).await?.unwrap_or((true, None));
        Ok(ModelSettings {
            enabled,
            threshold: threshold.map_or(DEFAULT_MODEL_THRESHOLD, |it| f64::from(it) / 1000.0),
        })
    }
}

impl Workbench {
    /// Switching off stops a training that is under way. Tasks keep the suggestions that they have.
    pub async fn change_model_settings(
        &self,
        actor: &Actor,
        layer: &LayerName,
        ModelSettingsChange { enabled, threshold }: ModelSettingsChange,
    ) -> Result<ModelStanding> {
        let mut tx = self.db.write().await?;
        let id = Seat::find(&mut tx, actor, layer).await?.managing()?.layer;
        if threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(Error::invalid("The threshold is a number from 0 to 1, such as 0.7."));
        }
        tx.stage(query!("INSERT INTO model_settings (layer) VALUES ($1) ON CONFLICT DO NOTHING", id));
        tx.stage(query!(
            "UPDATE model_settings SET enabled = COALESCE($2, enabled), threshold = COALESCE($3, threshold) WHERE layer = $1",
            id,
            enabled.map(i64::from),
            threshold.map(|threshold| (threshold * 1000.0).round() as i64)
        ));
        if threshold.is_some() {
            tx.stage(query!("UPDATE layer SET suggesting_model = NULL WHERE id = $1", id));
        }
        if enabled == Some(false) {
            tx.stage(query!("UPDATE model_settings SET requested = 0 WHERE layer = $1", id));
            tx.stage(query!("DELETE FROM model_training WHERE layer = $1", id));
        }
        choose_suggesting_model(&mut tx, id).await?;
        tx.commit().await?;
        self.model_standing(actor, layer).await
    }

    /// The layer, if the actor may have it trained now.
    pub(super) async fn trainable_layer(&self, actor: &Actor, layer: &LayerName) -> Result<i64> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        match Prospect::of(&mut reader, seat.layer).await? {
            Prospect { is_enabled: false, .. } => {
                Err(Error::conflict("This layer's models are switched off. Switch them on first."))
            }
            Prospect { now, .. } if now.gold < FEWEST_UNITS => Err(Error::conflict(TOO_LITTLE_GOLD)),
            _ => Ok(seat.layer),
        }
    }
}

/// Keeps the answer with the layer, so that a claim need not ask.
pub(super) async fn choose_suggesting_model(tx: &mut Tx, layer: i64) -> Result<()> {
    let ModelSettings { enabled, threshold } = ModelSettings::of(tx, layer).await?;
    let latest = query!(
        "SELECT m.id, m.report FROM model_file f JOIN model m ON m.id = f.model WHERE f.layer = $1",
        layer
    );
    let latest: Option<(i64, Json<Report>)> = latest.optional(tx).await?;
    let has_begun: bool =
        query!("SELECT COUNT(suggesting_model) FROM layer WHERE id = $1", layer).one(tx).await?;
    let suggesting =
        latest.filter(|(_, Json(report))| enabled && is_good_enough(&report.score, threshold, has_begun));
    tx.stage(query!(
        "UPDATE layer SET suggesting_model = $2 WHERE id = $1",
        layer,
        suggesting.map(|(id, _)| id)
    ));
    Ok(())
}
