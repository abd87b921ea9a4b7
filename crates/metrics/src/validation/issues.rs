//! Gathers a stage's issues in bounded memory, and words them.

use std::collections::BTreeSet;

use goldlens_model::{IndexedText, Offset, Range};

use super::{Context, ISSUES_LISTED, Issue, IssueStage, Place, Severity, Verdict};

/// In characters: on either side of some words, and of the words themselves.
const AROUND: Offset = Offset(50);
const QUOTED: usize = 120;
const MESSAGE: usize = 600;

#[derive(Default)]
pub(super) struct Issues {
    /// Errors and warnings, apart so that warnings crowd out no error.
    listed: [Vec<Issue>; 2],
    counts: [u64; 2],
    failed: BTreeSet<Option<String>>,
}

impl Issues {
    pub fn add(&mut self, issue: Issue) {
        let at = usize::from(issue.severity == Severity::Warning);
        self.counts[at] += 1;
        if at == 0 && !self.failed.contains(&issue.place.partition) {
            self.failed.insert(issue.place.partition.clone());
        }
        if self.listed[at].len() < ISSUES_LISTED {
            self.listed[at].push(Issue { message: shortened(&issue.message, MESSAGE), ..issue });
        }
    }

    pub fn has_errors(&self) -> bool {
        self.counts[0] > 0
    }

    pub fn failed_partitions(&self) -> &BTreeSet<Option<String>> {
        &self.failed
    }

    pub fn finish(self, if_sound: &str) -> IssueStage {
        let [errors, warnings] = self.counts;
        let (verdict, summary) = match self.counts {
            [0, 0] => (Verdict::Pass, if_sound.to_owned()),
            [0, _] => (Verdict::Pass, format!("{if_sound} {}.", amount(warnings, "warning"))),
            [_, 0] => (Verdict::Fail, format!("{}.", amount(errors, "error"))),
            _ => (Verdict::Fail, format!("{} and {}.", amount(errors, "error"), amount(warnings, "warning"))),
        };
        let issues = self.listed.into_iter().flatten().take(ISSUES_LISTED).collect();
        IssueStage { verdict, summary, errors, warnings, issues }
    }
}

impl Issue {
    pub fn error(kind: &str, place: Place, message: String) -> Issue {
        Issue { severity: Severity::Error, kind: kind.into(), message, place, context: None }
    }

    pub fn warning(kind: &str, place: Place, message: String) -> Issue {
        Issue { severity: Severity::Warning, ..Issue::error(kind, place, message) }
    }
}

impl Context {
    pub(super) fn of(text: &IndexedText, range: Range) -> Context {
        let (start, end) =
            ((range.start - AROUND).max(Offset::ZERO), (range.end + AROUND).min(text.range().end));
        let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default();
        let cut = |is_cut| if is_cut { "…" } else { "" };
        Context {
            before: [cut(start > Offset::ZERO), slice(start, range.start)].concat(),
            text: shortened(slice(range.start, range.end), QUOTED),
            after: [slice(range.end, end), cut(end < text.range().end)].concat(),
        }
    }
}

pub(super) fn amount(count: u64, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}

pub(super) fn quoted(words: &str) -> String {
    format!("\"{}\"", shortened(words.trim(), QUOTED).replace(char::is_control, " "))
}

pub(super) fn shortened(words: &str, most: usize) -> String {
    words.char_indices().nth(most).map_or_else(|| words.into(), |(cut, _)| format!("{}…", &words[..cut]))
}
