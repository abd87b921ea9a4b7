//! One change to many hits: previewed, recorded, carried out in short steps, and undone the same way.

mod by_link;
mod edit;
mod preview;
mod rechoosing;
mod records;
mod steps;
mod swapping;

use std::collections::BTreeMap;
use std::fmt;

use goldlens_model::Range;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use by_link::{LinkSeat, MentionUnits};
pub use by_link::{MentionLine, MentionTally};
pub use preview::{FixPreview, FixPreviewLine, FixPreviewRequest, FixSide};
pub use rechoosing::relabelled_in;
pub use records::{BulkFix, FIXES_PER_PAGE, FixState, FixedUnit};
pub(crate) use swapping::Swaps;

pub(crate) use super::concordance::parse_link;
pub(crate) use super::index::link_uses::{LinkUse, LinkedMention, is_nil};
use crate::db::stored_as_text;
use crate::{Error, Result};

pub const HITS_PER_FIX: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FixAction {
    Relabel,
    Relink,
    Mark,
    Unmark,
    /// Sends the hits' units round again, which cannot be undone.
    Reopen,
}
stored_as_text!(FixAction);

impl FixAction {
    pub fn takes_label(self) -> bool {
        matches!(self, FixAction::Relabel | FixAction::Mark)
    }

    pub fn takes_link(self) -> bool {
        matches!(self, FixAction::Relink | FixAction::Mark)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FixChange {
    pub action: FixAction,
    /// For `relabel` and `mark`. In a linguistic layer, the new analysis, sense, relation or role.
    pub label: Option<String>,
    /// For `relink` and `mark`. Without one the mentions are unlinked.
    pub link: Option<String>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct FixRequest {
    pub change: FixChange,
    /// Ids from a search or a preview.
    pub hits: Vec<String>,
    #[serde(default)]
    pub note: String,
}

/// A hit in one state of a unit's gold, so that a fix can tell when that has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct HitId {
    pub unit: i64,
    pub decision: i64,
    /// From the start of the unit.
    pub range: Range,
    /// The position of the span or the choice that it is.
    pub span: Option<u32>,
}

impl HitId {
    fn parse(id: &str) -> Result<HitId> {
        let parsed = || {
            let mut fields = id.split('_');
            let (unit, decision) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            let range = Range::new(fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            let span = fields.next().map(str::parse).transpose().ok()?;
            fields.next().is_none().then_some(HitId { unit, decision, range, span })
        };
        parsed().ok_or_else(|| {
            Error::invalid(format!("\"{id:.40}\" is not the id of a hit; take those from a search."))
        })
    }
}

impl fmt::Display for HitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}_{}", self.unit, self.decision, self.range.start, self.range.end)?;
        self.span.map_or(Ok(()), |span| write!(f, "_{span}"))
    }
}

/// Each unit's hits, in order and each once.
type Chosen = BTreeMap<i64, Vec<HitId>>;

fn by_unit(mut hits: Vec<HitId>) -> Chosen {
    hits.sort_unstable();
    hits.dedup();
    hits.chunk_by(|a, b| a.unit == b.unit).map(|hits| (hits[0].unit, hits.to_vec())).collect()
}

fn chosen(ids: &[String]) -> Result<Chosen> {
    match ids.len() {
        0 => Err(Error::invalid("Choose at least one hit.")),
        1..=HITS_PER_FIX => ids.iter().map(|id| HitId::parse(id)).collect::<Result<_>>().map(by_unit),
        _ => Err(Error::TooLarge(format!("One fix takes at most {HITS_PER_FIX} hits."))),
    }
}

fn listed<'a>(hits: impl IntoIterator<Item = &'a HitId>) -> String {
    hits.into_iter().map(HitId::to_string).collect::<Vec<_>>().join(" ")
}
