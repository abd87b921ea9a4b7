//! What came of an import.

use std::fmt;

use goldlens_formats::{Finding, FindingKind, Outcome};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ImportedRun;
use crate::counted;

const PROBLEMS_SHOWN: usize = 1000;
const SET_ASIDE_LISTED: u64 = 100_000;
const OTHERS_LISTED: u64 = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ImportReport {
    /// New documents, and their units in all layers.
    pub documents: u64,
    pub units: u64,
    /// Units that became gold, new or not.
    pub gold_units: u64,
    /// Of those, or of earlier gold, the units that became hidden tests.
    pub test_units: u64,
    /// Units that were given suggestions.
    pub suggested_units: u64,
    /// Suggestions that were left out, since they cross the edge of a unit.
    pub cut_suggestions: u64,
    /// The share of units that go out without their suggestions, where there are any.
    pub withheld_percent: u32,
    /// Documents that were there already, and are as they were.
    pub unchanged: u64,
    /// Documents left out by `skip_bad`.
    pub skipped: u64,
    /// Why, for the first thousand.
    pub problems: Vec<String>,
    pub added_labels: Vec<String>,
    /// People's own annotations of a unit that were handed to routing.
    pub versions: u64,
    /// Mentions and other rows left out by `skip_bad`, from documents that were not.
    pub set_aside: u64,
    /// Mentions that had no offset and were placed, and those with a wrong one that were moved.
    pub placed: u64,
    pub moved: u64,
    /// Up to 100,000 things that were set aside, and 10,000 that were mended or look odd.
    pub findings: Vec<Finding>,
    /// Files in folders and archives that are of no known format.
    pub passed_over: Vec<String>,
    /// How far the reading has come.
    pub bytes_read: u64,
    pub bytes_total: u64,
    /// For an import as a run. `documents` are then those of the project that it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<ImportedRun>,
}

impl fmt::Display for ImportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(run) = &self.run {
            let set_aside =
                (self.set_aside > 0).then(|| format!(" {} set aside.", counted(self.set_aside, "row")));
            return write!(f, "{run}{}", set_aside.unwrap_or_default());
        }
        write!(f, "Imported {} in {}", counted(self.documents, "document"), counted(self.units, "unit"))?;
        let notes = [
            (self.gold_units, format!("{} became gold", counted(self.gold_units, "unit"))),
            (self.test_units, format!("{} hidden", counted(self.test_units, "test unit"))),
            (self.suggested_units, format!("suggestions for {}", counted(self.suggested_units, "unit"))),
            (
                self.withheld_percent.into(),
                format!("{}% of units go out without them, to measure their effect", self.withheld_percent),
            ),
            (
                self.cut_suggestions,
                format!(
                    "{} left out for crossing the edge of a unit",
                    counted(self.cut_suggestions, "suggestion")
                ),
            ),
            (self.versions, format!("{} sent to routing", counted(self.versions, "version"))),
            (self.placed, format!("{} without an offset placed", counted(self.placed, "mention"))),
            (self.moved, format!("{} with a wrong offset moved", counted(self.moved, "mention"))),
            (self.set_aside, format!("{} set aside", counted(self.set_aside, "row"))),
            (
                self.passed_over.len() as u64,
                format!("{} of no known format passed over", counted(self.passed_over.len() as u64, "file")),
            ),
            (self.unchanged, format!("{} already there", counted(self.unchanged, "document"))),
            (self.skipped, format!("{} left out", counted(self.skipped, "faulty document"))),
            (self.added_labels.len() as u64, format!("labels added: {}", self.added_labels.join(", "))),
        ];
        notes.iter().filter(|(count, _)| *count > 0).try_for_each(|(_, note)| write!(f, "; {note}"))?;
        f.write_str(".")
    }
}

impl ImportReport {
    /// `is_document` tells a document that is lost from a part of one.
    pub(super) fn add(&mut self, finding: Finding, is_document: bool) {
        let set_aside = self.skipped + self.set_aside;
        let others = self.findings.len() as u64 - set_aside.min(SET_ASIDE_LISTED);
        let has_room = if finding.outcome == Outcome::SetAside {
            set_aside < SET_ASIDE_LISTED
        } else {
            others < OTHERS_LISTED
        };
        match (finding.outcome, finding.kind) {
            (Outcome::SetAside, _) => {
                *if is_document { &mut self.skipped } else { &mut self.set_aside } += 1;
                self.problems.extend((self.problems.len() < PROBLEMS_SHOWN).then(|| finding.to_string()));
            }
            (Outcome::Mended, FindingKind::MissingOffset) => self.placed += 1,
            (Outcome::Mended, FindingKind::WrongOffset) => self.moved += 1,
            _ => {}
        }
        self.findings.extend(has_room.then_some(finding));
    }
}
