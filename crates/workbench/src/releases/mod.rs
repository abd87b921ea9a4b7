//! Releases: the gold, frozen under a name with everything that is needed to show it under any lens.
//!
//! A release shares no rows with the live data, so nothing that happens there can change it. `freezing` copies one
//! snapshot into compressed chunks (`storage`), and only a purge ever rewrites one (`forgetting`).

mod changes;
mod custom_lenses;
mod download;
mod forgetting;
mod freezing;
mod guideline;
mod provenance;
mod storage;
mod versions;

use std::collections::BTreeMap;
use std::time::Duration;

use goldlens_formats::Format;
use goldlens_model::LayerKind;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use changes::{
    ChangeCounts, ChangeExample, ChangedDocuments, MentionChange, RecentReleaseChanges, ReleaseChanges,
    ReleaseLayerChanges,
};
pub(crate) use custom_lenses::StoredLens;
pub use custom_lenses::{CustomLens, CustomLensExample, CustomLensPreview, CustomLensRule, LINK_TABLE_BYTES};
pub use download::ReleaseDownload;
pub(crate) use forgetting::forget_in_releases;
pub(crate) use storage::{ChunkReader, Manifest, StoredRelease};

use crate::access::Seat;
use crate::db::{Json, from_columns, query};
use crate::{Actor, Error, Result, Timestamp, Workbench};

/// A release that has taken no step for this long was interrupted.
const INTERRUPTED: Duration = Duration::from_secs(600);

/// The ids by which Hugging Face knows common licences, and their names. Any other text is taken too.
pub const RELEASE_LICENCES: [(&str, &str); 8] = [
    ("cc-by-4.0", "Creative Commons Attribution 4.0"),
    ("cc-by-sa-4.0", "Creative Commons Attribution-ShareAlike 4.0"),
    ("cc-by-nc-4.0", "Creative Commons Attribution-NonCommercial 4.0"),
    ("cc-by-nc-sa-4.0", "Creative Commons Attribution-NonCommercial-ShareAlike 4.0"),
    ("cc0-1.0", "Creative Commons Zero 1.0"),
    ("odc-by", "Open Data Commons Attribution"),
    ("apache-2.0", "Apache License 2.0"),
    ("mit", "MIT License"),
];

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewRelease {
    /// Letters, digits, dots, hyphens and underscores, such as `v1.0`.
    pub name: String,
    /// Plain text for the data card.
    #[serde(default)]
    pub description: String,
    /// An id such as `cc-by-4.0`, or your own words.
    #[serde(default)]
    pub licence: String,
    /// Those of its download. By default, `jsonl`.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub formats: Vec<Format>,
    /// Also freeze each annotator's own version of the gold units, under a pseudonym.
    #[serde(default)]
    pub versions: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Release {
    pub name: String,
    pub by: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub outline: ReleaseOutline,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReleaseOutline {
    pub description: String,
    pub licence: String,
    #[schema(value_type = Vec<String>)]
    pub formats: Vec<Format>,
    pub versions: bool,
    pub documents: u64,
    /// Gold units, in all layers.
    pub units: u64,
    /// Spans, in all layers.
    pub mentions: u64,
    /// Those that have gold, with their kinds.
    #[serde(default)]
    pub layers: BTreeMap<String, LayerKind>,
    /// By layer, the gold units that went out because a model was least certain of them. In any layer that is not
    /// named, the order of work was random.
    #[serde(default)]
    pub least_certain_first: BTreeMap<String, u64>,
    /// Lens proposals that no judge had verified.
    pub unverified: u64,
    /// The manager's own lenses that it holds.
    pub lenses: Vec<String>,
    /// One for each document that was purged from it. While there is none, its bytes are as they were.
    pub alterations: Vec<ReleaseAlteration>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseAlteration {
    /// In UTC, as `2030-01-31`.
    pub date: String,
    /// What the administrator gave as the reason for the purge.
    pub reason: String,
}

/// A release that is still being frozen.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ReleaseProgress {
    pub name: String,
    pub units_done: u64,
    pub units: u64,
}
from_columns!(ReleaseProgress { name, units_done, units });

impl ReleaseOutline {
    /// How much it holds, as a count and a noun. Mentions say little where words are spans too.
    pub fn extent(&self) -> (u64, &'static str) {
        match self.layers.values().all(|kind| *kind == LayerKind::Entities) {
            true => (self.mentions, "mention"),
            false => (self.units, "gold unit"),
        }
    }
}

impl Workbench {
    /// Newest first, for a manager of any of the project's layers.
    pub async fn releases(&self, actor: &Actor, project: &str) -> Result<Vec<Release>> {
        let project = self.managed_project(actor, project).await?;
        self.tidy_releases().await?;
        let rows = query!(
            "SELECT r.name, a.name, r.created_at, r.outline FROM corpus_release r JOIN account a ON a.id = r.account
             WHERE r.project = $1 AND r.state = 'frozen' ORDER BY r.created_at DESC, r.name DESC",
            project
        );
        let rows = rows.all(&mut self.db.read().await?).await?;
        Ok(rows.into_iter().map(|(name, by, at, Json(outline))| Release { name, by, at, outline }).collect())
    }

    pub async fn release_named(&self, actor: &Actor, project: &str, name: &str) -> Result<Release> {
        let found = self.releases(actor, project).await?.into_iter().find(|release| release.name == name);
        found.ok_or_else(|| no_release(name))
    }

    pub async fn releases_under_way(&self, actor: &Actor, project: &str) -> Result<Vec<ReleaseProgress>> {
        let project = self.managed_project(actor, project).await?;
        let rows = query!(
            "SELECT name, units_done, units FROM corpus_release WHERE project = $1 AND state = 'filling'
             ORDER BY created_at",
            project
        );
        rows.all(&mut self.db.read().await?).await
    }

    pub async fn delete_release(&self, actor: &Actor, project: &str, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::managing_project(&mut tx, actor, project).await?.remove(0);
        let id = storage::id_of(&mut tx, seat.project, name).await?.ok_or_else(|| no_release(name))?;
        tx.stage(query!("UPDATE corpus_release SET state = 'discarded' WHERE id = $1", id));
        self.record(&mut tx, actor.id, seat.layer, None, "release deleted", name);
        tx.commit().await?;
        self.tidy_releases().await
    }

    /// Deletes what is left of releases that were discarded or interrupted, a few chunks at a time.
    pub(crate) async fn tidy_releases(&self) -> Result<()> {
        const ENDED: &str = "(state = 'discarded' OR (state = 'filling' AND heartbeat_at < $1))";
        let lapsed = self.clock.now() - INTERRUPTED;
        let ended = query!(format!("SELECT id FROM corpus_release WHERE {ENDED}"), lapsed);
        let ended: Vec<i64> = ended.all(&mut self.db.read().await?).await?;
        for id in ended {
            let discard = format!("UPDATE corpus_release SET state = 'discarded' WHERE {ENDED} AND id = $2");
            self.db.execute(query!(discard, lapsed, id)).await?;
            while self.delete_some_chunks(id).await? {}
        }
        Ok(())
    }

    async fn delete_some_chunks(&self, release: i64) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let some = query!(
            "SELECT c.last_document FROM release_chunk c JOIN corpus_release r ON r.id = c.release_id
             WHERE c.release_id = $1 AND r.state = 'discarded' LIMIT 8",
            release
        );
        let some: Vec<i64> = some.all(&mut tx).await?;
        let has_more = !some.is_empty();
        tx.stage(match has_more {
            true => query!(
                "DELETE FROM release_chunk WHERE release_id = $1 AND last_document = ANY($2)",
                release,
                some
            ),
            false => query!("DELETE FROM corpus_release WHERE id = $1 AND state = 'discarded'", release),
        });
        pace.commit(tx).await.map(|()| has_more)
    }

    async fn managed_project(&self, actor: &Actor, project: &str) -> Result<i64> {
        let seats = Seat::in_project(&mut self.db.read().await?, actor, project, None).await?;
        let managed = seats.iter().find(|seat| seat.roles.manager);
        managed
            .map(|seat| seat.project)
            .ok_or_else(|| Error::forbidden("Only a manager can see the releases."))
    }
}

pub(crate) fn no_release(name: &str) -> Error {
    Error::not_found(format!("The project has no release \"{name}\"."))
}

/// Such a name can stand unescaped in an address, a file name and a data card.
fn plain_name<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    let name = crate::short_text(what, name, 48)?;
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    match is_plain && name.starts_with(char::is_alphanumeric) && name.ends_with(char::is_alphanumeric) {
        true => Ok(name),
        false => Err(Error::invalid(format!(
            "{what} holds letters and digits, with dots, hyphens or underscores between them, so \"{name}\" does not fit."
        ))),
    }
}

/// Without repeats, and in one order however they were given.
fn writable(formats: &[Format]) -> Result<Vec<Format>> {
    if let Some(format) = formats.iter().find(|format| !Format::WRITABLE.contains(format)) {
        let choices = Format::list(&Format::WRITABLE);
        return Err(Error::invalid(format!("{format} cannot be written; choose among {choices}.")));
    }
    let is_chosen =
        |format: &Format| formats.contains(format) || (formats.is_empty() && *format == Format::Jsonl);
    Ok(Format::WRITABLE.into_iter().filter(is_chosen).collect())
}

fn date(at: Timestamp) -> String {
    at.to_string().chars().take_while(|c| *c != 'T').collect()
}
