//! What stands beside a task to help with it: the guideline, and how the same words were decided before.

use serde::{Deserialize, Serialize};

use crate::{IndexedText, Link, Offset, Range};

/// A layer's guideline as one person is shown it. The `html` fields are sanitised; all others are plain text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Guideline {
    /// 0 before anything has been written.
    pub version: u32,
    pub html: String,
    /// Every usable label, in the order of its key.
    pub labels: Vec<LabelGuide>,
    /// Examples of words that are not marked.
    pub unmarked: Vec<GuideExample>,
    /// What has changed since the version that this person last saw, newest first.
    pub unseen: Vec<GuidelineChange>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LabelGuide {
    pub name: String,
    pub description: String,
    pub html: String,
    pub examples: Vec<GuideExample>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GuideExample {
    pub id: i64,
    pub quotation: Quotation,
    pub link: Option<Link>,
    pub note: String,
}

/// Some words, with a little of what surrounds them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Quotation {
    pub before: String,
    pub words: String,
    pub after: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GuidelineChange {
    pub version: u32,
    /// One line about it.
    pub summary: String,
    /// What was added and removed, as `ins` and `del`.
    pub html: String,
}

/// How some words stand elsewhere in the gold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Precedents {
    pub words: String,
    /// Commonest first. Empty when the gold does not hold the words.
    pub treatments: Vec<Treatment>,
}

/// One way in which the gold treats some words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Treatment {
    /// Null where they were left unmarked.
    pub label: Option<String>,
    pub link: Option<Link>,
    /// The words are only a part of the mention that has this label.
    pub within_longer: bool,
    pub count: u64,
    /// One occurrence: one that carries a reviewer's note, where any does.
    pub unit: i64,
    pub quotation: Quotation,
    pub note: Option<String>,
}

/// A wish for a label that the layer lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewLabelRequest {
    pub name: String,
    /// What it is for.
    pub reason: String,
}

impl Quotation {
    /// `range` of `text`, with up to `reach` code points on each side, cut between words where there are any.
    pub fn of(text: &IndexedText, within: Range, range: Range, reach: i32) -> Quotation {
        let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default();
        let start = within.start.max(range.start - Offset(reach)).min(range.start);
        let end = within.end.min(range.end + Offset(reach)).max(range.end);
        let (before, after) = (slice(start, range.start), slice(range.end, end));
        let before = match start > within.start {
            true => format!("…{}", before.split_once(' ').map_or(before, |(_, rest)| rest)),
            false => before.into(),
        };
        let after = match end < within.end {
            true => format!("{}…", after.rsplit_once(' ').map_or(after, |(rest, _)| rest)),
            false => after.into(),
        };
        Quotation { before, words: slice(range.start, range.end).into(), after }
    }
}
