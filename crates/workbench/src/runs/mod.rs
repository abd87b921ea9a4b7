//! A run is one system's output for one layer, under a name. It keeps the system's own labels, and has offsets
//! into the project's texts. Judges and managers see runs, and managers change them.

mod reading;
mod storing;
mod upkeep;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::reading::*;
pub(crate) use self::storing::*;
pub(crate) use self::upkeep::forget_in_runs;
use crate::access::Seat;
use crate::db::{Source, from_columns, query, stored_as_text};
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench};

pub const RUN_NAME_CHARS: usize = 64;

/// What a system was given at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunGranularity {
    Sentence,
    Document,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    UnderWay,
    Ready,
}
stored_as_text!(RunGranularity, RunState);

/// Withdrawn documents are out of its counts.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Run {
    pub id: i64,
    pub name: String,
    /// A file's name, or a service's.
    pub source: String,
    pub granularity: Option<RunGranularity>,
    pub state: RunState,
    /// Those that the system answered.
    pub documents: u64,
    pub failed: u64,
    /// The documents that it set out to answer, where that is known.
    pub expected: Option<u64>,
    /// Changes whenever its content does.
    pub revision: u64,
    pub created_at: Timestamp,
    pub by: Option<String>,
    /// Its files are still being read, and nothing of it can be used yet.
    pub is_importing: bool,
}
from_columns!(Run {
    id,
    name,
    source,
    granularity,
    state,
    documents,
    failed,
    expected,
    revision,
    created_at,
    by,
    is_importing
});

/// What a system said about one document, or why it said nothing.
pub type RunAnswer = std::result::Result<goldlens_model::DocumentLayer, String>;

/// The few documents that were ever removed are looked up in the run, never the other way round.
macro_rules! select_run {
    (@removed $column:literal) => {
        concat!(
            "(SELECT COUNT(*) FROM document d WHERE d.project = l.project AND d.standing <> 'present'
                AND (SELECT 1 FROM run_document x WHERE x.run = r.id AND x.document = d.id AND x.failure ",
            $column,
            ") = 1)"
        )
    };
    ($rest:literal) => {
        concat!(
            "SELECT r.id, r.name, r.source, r.granularity, r.state, r.documents - ",
            select_run!(@removed "IS NULL"),
            ", r.failed - ",
            select_run!(@removed "IS NOT NULL"),
            ", r.expected, r.revision + (SELECT COALESCE(MAX(c.created_at), 0) FROM document_change c
                WHERE (SELECT 1 FROM run_document x WHERE x.run = r.id AND x.document = c.document) = 1),
                r.created_at, a.name, r.expires_at IS NOT NULL
             FROM run r JOIN layer l ON l.id = r.layer JOIN account a ON a.id = r.account
             WHERE r.state IN ('under_way', 'ready') AND ",
            $rest
        )
    };
}

impl RunGranularity {
    pub fn name(self) -> &'static str {
        match self {
            RunGranularity::Sentence => "sentence",
            RunGranularity::Document => "document",
        }
    }
}

impl std::str::FromStr for RunGranularity {
    type Err = String;
    fn from_str(name: &str) -> Result<RunGranularity, String> {
        let found =
            [RunGranularity::Sentence, RunGranularity::Document].into_iter().find(|it| it.name() == name);
        found.ok_or_else(|| format!("\"{name}\" is neither sentence nor document"))
    }
}

/// Trims a run's name, and refuses one that would need escaping in an address or a file's name.
pub fn run_name(name: &str) -> Result<&str> {
    let name = name.trim();
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if is_plain && name.len() <= RUN_NAME_CHARS && name.starts_with(char::is_alphanumeric) {
        return Ok(name);
    }
    Err(Error::invalid(format!(
        "A run's name needs 1 to {RUN_NAME_CHARS} characters: a letter from A to Z or a digit, then those, \"-\", \"_\" or \".\"."
    )))
}

/// `None` once it has been deleted or replaced.
pub(crate) async fn run_by_id(source: &mut impl Source, run: i64) -> Result<Option<Run>> {
    query!(select_run!("r.id = $1"), run).optional(source).await
}

/// Of a run and the one that is going to replace it, the first. An import is no run until it is whole.
pub(crate) async fn run_named(source: &mut impl Source, layer: i64, name: &str) -> Result<Run> {
    let first = query!(
        select_run!("r.layer = $1 AND r.name = $2 AND r.expires_at IS NULL ORDER BY r.id LIMIT 1"),
        layer,
        name
    );
    first.optional(source).await?.ok_or_else(|| missing(name))
}

/// By name. A run under way follows the one that it is going to replace.
pub(crate) async fn runs_of(source: &mut impl Source, layer: i64) -> Result<Vec<Run>> {
    let mut runs: Vec<Run> = query!(select_run!("r.layer = $1"), layer).all(source).await?;
    runs.sort_by_cached_key(|run| (run.name.to_lowercase(), run.name.clone(), run.id));
    Ok(runs)
}

/// How many documents a project has, without walking them.
pub(crate) async fn documents_in(source: &mut impl Source, project: i64) -> Result<u64> {
    let imported = query!("SELECT documents FROM batch WHERE project = $1 AND state = 'released'", project);
    let imported: u64 = imported.all::<u64>(source).await?.into_iter().sum();
    let removed =
        query!("SELECT COUNT(*) FROM document WHERE project = $1 AND standing <> 'present'", project);
    Ok(imported.saturating_sub(removed.one(source).await?))
}

fn missing(name: &str) -> Error {
    Error::not_found(format!("The layer has no run \"{name}\"."))
}

impl Workbench {
    pub async fn runs(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<Run>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        runs_of(&mut reader, seat.layer).await
    }

    pub async fn run(&self, actor: &Actor, layer: &LayerName, name: &str) -> Result<Run> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        run_named(&mut reader, seat.layer, name).await
    }

    /// How many documents a run that left none out would have.
    pub async fn documents_to_answer(&self, actor: &Actor, layer: &LayerName) -> Result<u64> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        documents_in(&mut reader, seat.project).await
    }

    /// So that an upload can be refused before it is received.
    pub async fn check_can_change_runs(&self, actor: &Actor, layer: &LayerName) -> Result<()> {
        Seat::find(&mut self.db.read().await?, actor, layer).await?.managing().map(drop)
    }

    /// Also one of that name that is under way. Suggestions that came from it stay.
    pub async fn delete_run(&self, actor: &Actor, layer: &LayerName, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        let named = query!(
            "SELECT id FROM run WHERE layer = $1 AND name = $2 AND state IN ('under_way', 'ready')",
            seat.layer,
            name
        );
        let named: Vec<i64> = named.all(&mut tx).await?;
        if named.is_empty() {
            return Err(missing(name));
        }
        for run in named {
            discard_run(&mut tx, run);
        }
        tx.commit().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_safe_in_an_address() {
        assert_eq!(run_name(" mic-cis_v1.2 ").unwrap(), "mic-cis_v1.2");
        for name in ["", "..", "-a", "a/b", "a b", "a?", "é", &"a".repeat(65)] {
            assert!(run_name(name).is_err(), "{name}");
        }
    }
}
