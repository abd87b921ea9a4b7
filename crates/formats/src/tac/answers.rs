//! The table of answers: a query's id and an entity, then usually a type and a score.

use std::collections::HashMap;

use goldlens_model::Span;

use crate::fault::excerpt;
use crate::neleval::candidates::{Candidate, Candidates, Chooser, score};
use crate::neleval::entity::is_kb_id;
use crate::neleval::rows::{content, no_row, sample};
use crate::{Finding, FindingKind, Outcome};

pub struct Answers<'a> {
    file: &'a str,
    by_query: HashMap<&'a str, Answer<'a>>,
    chooser: Chooser,
    findings: Vec<Finding>,
}

struct Answer<'a> {
    line: u64,
    candidates: Candidates<'a>,
    is_taken: bool,
}

/// Such rows look like many others, so it takes ids that end in a number, and some sign of TAC.
pub fn recognises(head: &str) -> bool {
    let head = head.trim_start();
    let rows = if is_header(head) { head.split_once(['\n', '\r']).unwrap_or_default().1 } else { head };
    let is_id = |id: &str| id.trim().ends_with(|c: char| c.is_ascii_digit()) && !id.trim().contains(' ');
    let is_sign = |line: &str| {
        let (id, rest) = line.split_once('\t').unwrap_or_default();
        let entity = rest.split('\t').next().unwrap_or_default();
        ["EL", "EDL"].iter().any(|start| id.starts_with(start))
            || entity.starts_with("NIL")
            || is_kb_id(entity)
    };
    let fits = |cells: &[&str]| match cells {
        [id, entity, rest @ ..] => {
            let has_offsets =
                [Some(entity), rest.first()].iter().all(|cell| cell.is_some_and(|c| score(c).is_some()));
            is_id(id) && !has_offsets
        }
        _ => false,
    };
    sample(rows, fits) && rows.split(['\n', '\r']).any(is_sign)
}

fn is_header(line: &str) -> bool {
    let mut names = line.splitn(3, '\t').map(|name| name.replace(['_', ' ', '-'], "").to_ascii_lowercase());
    names.next().is_some_and(|first| first == "queryid")
        && names
            .next()
            .is_some_and(|second| ["entity", "kb", "link"].iter().any(|start| second.starts_with(start)))
}

impl<'a> Answers<'a> {
    pub fn parse(file: &'a str, text: &'a str) -> Answers<'a> {
        let mut answers =
            Answers { file, by_query: HashMap::new(), chooser: Chooser::default(), findings: Vec::new() };
        let (lines, mut has_noted_columns) = (text.lines().flat_map(|line| line.split('\r')).zip(1..), false);
        for (position, (row, line)) in lines.filter_map(|(row, line)| Some((content(row)?, line))).enumerate()
        {
            let cells: Vec<&str> = row.split('\t').map(str::trim).collect();
            let [id, entity, rest @ ..] = &cells[..] else {
                answers.findings.push(no_row(
                    row,
                    line,
                    "give a query's id and an entity, with a tab between them",
                ));
                continue;
            };
            if position == 0 && is_header(row) {
                continue;
            }
            // Some years give a score and no type, and others put notes where the score would be.
            let (label, score, unread) = match *rest {
                [only] if score(only).is_some() => ("", only, &[][..]),
                [label, next, ref unread @ ..] if score(next).is_some() => (label, next, unread),
                [label, ref unread @ ..] => (label, "", unread),
                [] => ("", "", rest),
            };
            if let Some(value) = unread.first().filter(|_| !has_noted_columns) {
                let message = "there is no place for columns beyond the type and the score; keep the file if you need them";
                answers.findings.push(Finding::new(
                    FindingKind::NotRead,
                    Outcome::Kept,
                    line,
                    value,
                    message,
                ));
                has_noted_columns = true;
            }
            let answer = answers.by_query.entry(id).or_insert(Answer {
                line,
                candidates: Vec::new(),
                is_taken: false,
            });
            answer.candidates.push(Candidate { entity, score, label });
        }
        answers
    }

    pub fn has(&self, query: &str) -> bool {
        self.by_query.contains_key(query)
    }

    /// Gives a query's mention its label and links. `None` where it is to be left out.
    pub fn answer(&mut self, query: &str, span: Span, findings: &mut Vec<Finding>) -> Option<Span> {
        let Some(answer) = self.by_query.get_mut(query) else { return Some(span) };
        answer.is_taken = true;
        let known = findings.len();
        let span = self.chooser.choose(span, &answer.candidates, answer.line, findings);
        findings[known..].iter_mut().for_each(|finding| finding.file = self.file.into());
        span
    }

    /// Faulty rows, and answers that no query took.
    pub fn left_over(mut self) -> Vec<Finding> {
        for (id, Answer { line, .. }) in self.by_query.iter().filter(|(_, answer)| !answer.is_taken) {
            let message = format!("no sound query has the id {}; mend the id or the query", excerpt(id));
            self.findings.push(Finding::new(
                FindingKind::BadAnnotation,
                Outcome::SetAside,
                *line,
                id,
                &message,
            ));
        }
        self.findings.sort_by_key(|finding| finding.line);
        self.findings.into_iter().map(|finding| Finding { file: self.file.into(), ..finding }).collect()
    }
}
