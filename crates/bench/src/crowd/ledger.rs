//! What the server has acknowledged, and whether the database holds it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Gives the rules that the rows break.
const INVARIANTS: &str = include_str!("../../../workbench/tests/storage/invariants.sql");

/// By task, where each span starts and ends.
type Marks = BTreeMap<i64, Vec<[Option<i64>; 2]>>;

#[derive(Default)]
pub(super) struct Ledger {
    drafts: Marks,
    versions: Marks,
    decisions: Marks,
}

impl Ledger {
    pub fn note_draft(&mut self, task: i64, draft: &Value) {
        self.drafts.insert(task, places(draft));
    }

    pub fn note_submission(&mut self, task: i64, version: &Value, is_review: bool) -> Result<()> {
        self.drafts.remove(&task);
        self.decisions.extend(is_review.then(|| (task, places(version))));
        let earlier = self.versions.insert(task, places(version));
        ensure!(earlier.is_none(), "task {task} was handed out again after it had been submitted");
        Ok(())
    }
}

pub(super) fn audit<'a>(
    ledgers: impl Iterator<Item = &'a Ledger> + Clone,
    ask: impl Fn(&str) -> Result<Vec<String>>,
) -> Result<()> {
    let compare = |what: &str, part: fn(&Ledger) -> &Marks, query: &str| {
        let mut stored = Marks::new();
        for row in ask(query)? {
            let (task, body) = row.split_once(' ').context("a row has a task and a body")?;
            let earlier = stored.insert(task.parse()?, places(&serde_json::from_str(body)?));
            ensure!(earlier.is_none(), "task {task} has a second {what}");
        }
        for (task, marks) in ledgers.clone().flat_map(part) {
            ensure!(stored.remove(task).as_ref() == Some(marks), "the {what} of task {task} is lost");
        }
        ensure!(stored.is_empty(), "a {what} was stored and never acknowledged: {stored:?}");
        Ok(())
    };
    compare("draft", |ledger| &ledger.drafts, "SELECT id || ' ' || draft FROM task WHERE draft IS NOT NULL")?;
    compare("version", |ledger| &ledger.versions, "SELECT task || ' ' || body FROM version")?;
    compare(
        "decision",
        |ledger| &ledger.decisions,
        "SELECT task || ' ' || body FROM decision WHERE task IS NOT NULL",
    )?;
    let broken = ask(INVARIANTS)?;
    ensure!(broken.is_empty(), "it does not hold that {}", broken.join("; nor that "));
    Ok(())
}

fn places(annotation: &Value) -> Vec<[Option<i64>; 2]> {
    let spans = annotation["spans"].as_array().into_iter().flatten();
    spans.map(|span| [span["start"].as_i64(), span["end"].as_i64()]).collect()
}
