//! The series of versions, and the Markdown that each holds.

use std::collections::BTreeMap;

use goldlens_model::{LabelId, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Json, Source, Tx, from_columns, json, query};
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench};

pub const GUIDELINE_VERSIONS_PER_PAGE: usize = 50;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GuidelineVersion {
    pub version: u32,
    pub summary: String,
    pub by: String,
    pub at: Timestamp,
}
from_columns!(GuidelineVersion { version, summary, by, at });

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Wording {
    pub text: String,
    /// Never empty strings.
    pub help: BTreeMap<LabelId, String>,
}

impl Wording {
    /// The help of a label that has been merged follows that of the label which took its place.
    pub async fn at(source: &mut impl Source, seat: &Seat, schema: &Schema, version: u32) -> Result<Wording> {
        let body = query!(
            "SELECT body FROM guideline WHERE layer = $1 AND version <= $2 AND body IS NOT NULL
             ORDER BY version DESC LIMIT 1",
            seat.layer,
            version
        );
        let stored = body.optional::<Json<Wording>>(source).await?.map(|body| body.0).unwrap_or_default();
        let today = |id: LabelId| schema.label(id).map_or(id, |label| label.id);
        let (mut help, merged): (BTreeMap<_, _>, BTreeMap<_, _>) =
            stored.help.into_iter().partition(|(id, _)| today(*id) == *id);
        for (id, more) in merged {
            help.entry(today(id)).and_modify(|own| *own = format!("{own}\n\n{more}")).or_insert(more);
        }
        Ok(Wording { text: stored.text, help })
    }

    pub fn help_for(&self, label: LabelId) -> &str {
        self.help.get(&label).map_or("", String::as_str)
    }
}

impl Workbench {
    /// Up to 50, newest first, from the one before `before` on.
    pub async fn guideline_versions(
        &self,
        actor: &Actor,
        layer: &LayerName,
        before: Option<u32>,
    ) -> Result<Vec<GuidelineVersion>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        query!(
            "SELECT g.version, g.summary, a.name, g.created_at FROM guideline g JOIN account a ON a.id = g.account
             WHERE g.layer = $1 AND g.version < $2 ORDER BY g.version DESC LIMIT $3",
            seat.layer, before.unwrap_or(u32::MAX), GUIDELINE_VERSIONS_PER_PAGE
        )
        .all(&mut reader)
        .await
    }

    /// A summary never quotes a document, since it would outlast that document's purge.
    pub(super) async fn add_guideline_version(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        summary: &str,
        wording: Option<&Wording>,
    ) -> Result<u32> {
        let version =
            query!("SELECT guideline_version + 1 FROM layer WHERE id = $1", seat.layer).one(tx).await?;
        tx.stage(query!(
            "INSERT INTO guideline VALUES ($1, $2, $3, $4, $5, $6)",
            seat.layer,
            version,
            summary,
            seat.account,
            self.clock.now(),
            wording.map(json)
        ));
        tx.stage(query!("UPDATE layer SET guideline_version = $2 WHERE id = $1", seat.layer, version));
        Ok(version)
    }
}

pub(super) fn existing(seat: &Seat, version: u32) -> Result<u32> {
    match seat.guideline_version {
        latest if version <= latest => Ok(version),
        latest => {
            Err(Error::not_found(format!("The guideline has no version {version}; its latest is {latest}.")))
        }
    }
}
