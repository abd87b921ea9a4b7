//! One problem in a file: where it is, the value at fault, what became of it, and the remedy.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Fault;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    pub file: String,
    pub line: Option<u64>,
    /// Empty where it is not about one document.
    pub document: String,
    pub kind: FindingKind,
    pub outcome: Outcome,
    pub value: String,
    pub message: String,
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = FindingOutcome))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Left out. It stops an import, unless that is told to skip what is bad.
    SetAside,
    /// Put right in the only way that it could be.
    Mended,
    /// Read as it stands.
    Kept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// A document, or the rest of a file.
    Unreadable,
    MissingText,
    DuplicateId,
    WrongOffset,
    MissingOffset,
    AmbiguousMention,
    AbsentMention,
    DuplicateMention,
    /// A row that is no mention, arc or chain as it stands.
    BadAnnotation,
    /// Such as a cycle in a tree. It is read as it stands, and no project takes it as finished work.
    BrokenConstraint,
    StraySpace,
    MistypedLabel,
    UnknownLabel,
    MalformedLink,
    /// Something that the file holds, and Goldlens has no place for.
    NotRead,
}

impl FindingKind {
    pub fn title(self) -> &'static str {
        match self {
            FindingKind::Unreadable => "cannot be read",
            FindingKind::MissingText => "no text",
            FindingKind::DuplicateId => "id used twice",
            FindingKind::WrongOffset => "wrong offset",
            FindingKind::MissingOffset => "no offset",
            FindingKind::AmbiguousMention => "could be in several places",
            FindingKind::AbsentMention => "not in the text",
            FindingKind::DuplicateMention => "marked twice",
            FindingKind::BadAnnotation => "faulty annotation",
            FindingKind::BrokenConstraint => "breaks its layer's rules",
            FindingKind::StraySpace => "stray space",
            FindingKind::MistypedLabel => "label looks mistyped",
            FindingKind::UnknownLabel => "unknown label",
            FindingKind::MalformedLink => "malformed link",
            FindingKind::NotRead => "not read",
        }
    }
}

impl Outcome {
    pub fn title(self) -> &'static str {
        match self {
            Outcome::SetAside => "set aside",
            Outcome::Mended => "mended",
            Outcome::Kept => "kept",
        }
    }
}

impl Finding {
    /// `message` says what is wrong, then `; ` and the remedy. The record that takes it fills in the place.
    pub fn new(kind: FindingKind, outcome: Outcome, line: u64, value: &str, message: &str) -> Finding {
        // A quoted value may hold a semicolon too.
        let is_outside_quotes = |at: &usize| message[..*at].matches('"').count().is_multiple_of(2);
        let cut =
            message.match_indices("; ").map(|(at, _)| at).find(is_outside_quotes).or(message.rfind("; "));
        let (message, remedy) = cut.map_or((message, ""), |at| (&message[..at], &message[at + 2..]));
        let value = value[..value.floor_char_boundary(500)].into();
        let (file, document) = Default::default();
        Finding {
            file,
            line: Some(line),
            document,
            kind,
            outcome,
            value,
            message: message.into(),
            remedy: remedy.into(),
        }
    }

    /// Whether the file is wrong, rather than odd or incomplete.
    pub fn is_error(&self) -> bool {
        self.outcome == Outcome::SetAside
            || matches!(self.kind, FindingKind::WrongOffset | FindingKind::BrokenConstraint)
    }

    fn sentence(&self) -> String {
        if self.remedy.is_empty() {
            self.message.clone()
        } else {
            format!("{}; {}", self.message, self.remedy)
        }
    }
}

impl From<Fault> for Finding {
    fn from(Fault { file, line, message, .. }: Fault) -> Finding {
        let value = message.split('"').nth(1).unwrap_or_default();
        Finding { file, line, ..Finding::new(FindingKind::Unreadable, Outcome::SetAside, 0, value, &message) }
    }
}

impl From<&Finding> for Fault {
    fn from(finding: &Finding) -> Fault {
        Fault { file: finding.file.clone(), line: finding.line, message: finding.sentence(), fatal: false }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Fault::from(self).fmt(f)
    }
}

/// A table for a spreadsheet, in which no cell runs as a formula.
pub fn findings_csv<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<u8> {
    let mut out = Vec::new();
    crate::table::write_row(
        &mut out,
        b',',
        &["file", "line", "document", "outcome", "kind", "value", "problem", "remedy"],
    );
    for Finding { file, line, document, kind, outcome, value, message, remedy } in findings {
        let line = line.map(|line| line.to_string()).unwrap_or_default();
        crate::table::write_row(
            &mut out,
            b',',
            &[file, &line, document, outcome.title(), kind.title(), value, message, remedy],
        );
    }
    out
}
