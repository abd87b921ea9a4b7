//! Writing a run, in the caller's transactions. Nothing here checks permission.

use std::collections::{BTreeMap, HashSet};

use goldlens_model::{DocumentLayer, Range};

use super::{RunGranularity, run_name, run_outcomes};
use crate::access::Seat;
use crate::db::{Tx, Value, query};
use crate::{Error, Result, Timestamp};

const RUNS_PER_LAYER: i64 = 1000;
const SOURCE_CHARS: usize = 200;
const REASON_CHARS: usize = 1000;

pub(crate) struct NewRun<'a> {
    pub name: &'a str,
    pub source: &'a str,
    pub granularity: Option<RunGranularity>,
    pub expected: Option<u64>,
}

/// It is under way until it is finished or discarded. An earlier run of its name stays until then.
pub(crate) async fn begin_run(tx: &mut Tx, seat: &Seat, new: NewRun<'_>, now: Timestamp) -> Result<i64> {
    let name = run_name(new.name)?;
    // An import that has died must not stand in the way, and one that lives is overtaken like a finished run.
    tx.stage(query!(
        "UPDATE run SET state = 'discarded', expires_at = NULL WHERE layer = $1 AND name = $2 AND expires_at IS NOT NULL",
        seat.layer,
        name
    ));
    let others = query!(
        "SELECT COUNT(CASE WHEN name = $2 AND state = 'under_way' THEN 1 END), COUNT(CASE WHEN name <> $2 THEN 1 END)
         FROM run WHERE layer = $1 AND state IN ('under_way', 'ready')",
        seat.layer,
        name
    );
    let (is_under_way, others): (bool, i64) = others.one(tx).await?;
    if is_under_way {
        return Err(Error::conflict(format!(
            "A run \"{name}\" is under way. Wait for it, stop it, or choose another name."
        )));
    } else if others >= RUNS_PER_LAYER {
        return Err(Error::conflict(format!("A layer has at most {RUNS_PER_LAYER} runs. Delete one first.")));
    }
    let id = crate::archives::next_id(tx, "run").await?;
    tx.stage(query!(
        "INSERT INTO run (id, layer, name, source, granularity, state, expected, account, created_at)
         VALUES ($1, $2, $3, $4, $5, 'under_way', $6, $7, $8)",
        id,
        seat.layer,
        name,
        shortened(new.source, SOURCE_CHARS),
        new.granularity.map(RunGranularity::name),
        new.expected.map(|count| count as i64),
        seat.account,
        now
    ));
    Ok(id)
}

/// An answer replaces what was there, and a failure only a failure. Purged documents are passed over.
/// False, with nothing stored, once the run has been deleted or replaced.
/// Layers come as JSON, which is made away from the write lock.
pub(crate) async fn store_written(
    tx: &mut Tx,
    run: i64,
    answers: Vec<(i64, Result<String, String>)>,
) -> Result<bool> {
    if !is_alive(tx, run).await? {
        return Ok(false);
    }
    let ids: Vec<i64> = answers.iter().map(|(document, _)| *document).collect();
    let before = run_outcomes(tx, run, &ids).await?;
    let purged = query!("SELECT id FROM document WHERE id = ANY($1) AND standing = 'purged'", ids);
    let purged: HashSet<i64> = purged.all(tx).await?.into_iter().collect();

    let mut kept: BTreeMap<i64, Result<String, String>> = BTreeMap::new();
    for (document, answer) in answers {
        let is_answered =
            before.get(&document) == Some(&true) || kept.get(&document).is_some_and(Result::is_ok);
        if !purged.contains(&document) && (answer.is_ok() || !is_answered) {
            kept.insert(document, answer);
        }
    }
    let (mut answered, mut failed) = (0i64, 0i64);
    let mut rows: Vec<[Value; 4]> = Vec::with_capacity(kept.len());
    for (document, answer) in kept {
        let was_answered = before.get(&document).copied();
        answered += i64::from(answer.is_ok()) - i64::from(was_answered == Some(true));
        failed += i64::from(answer.is_err()) - i64::from(was_answered == Some(false));
        let failure = answer.as_ref().err().map(|reason| shortened(reason, REASON_CHARS));
        rows.push([run.into(), document.into(), failure.into(), answer.ok().into()]);
    }
    if !rows.is_empty() {
        let replacing =
            "ON CONFLICT (run, document) DO UPDATE SET failure = excluded.failure, body = excluded.body";
        tx.insert("INSERT INTO run_document", rows, replacing).await?;
        tx.stage(query!(
            "UPDATE run SET documents = documents + $2, failed = failed + $3, revision = revision + 1 WHERE id = $1",
            run,
            answered,
            failed
        ));
    }
    Ok(true)
}

/// It takes the place of any earlier run of its name. False if it has been deleted or replaced.
pub(crate) async fn finish_run(tx: &mut Tx, run: i64) -> Result<bool> {
    if !is_alive(tx, run).await? {
        return Ok(false);
    }
    tx.stage(query!(
        "UPDATE run SET state = 'discarded' WHERE id < $1 AND state IN ('under_way', 'ready')
            AND (layer, name) = (SELECT layer, name FROM run WHERE id = $1)",
        run
    ));
    tx.stage(query!("UPDATE run SET state = 'ready', expires_at = NULL WHERE id = $1", run));
    Ok(true)
}

/// It is gone at once, and its rows are cleared in the background.
pub(crate) fn discard_run(tx: &mut Tx, run: i64) {
    tx.stage(query!(
        "UPDATE run SET state = 'discarded', expires_at = NULL WHERE id = $1 AND state IN ('under_way', 'ready')",
        run
    ));
}

async fn is_alive(tx: &mut Tx, run: i64) -> Result<bool> {
    query!("SELECT COUNT(*) FROM run WHERE id = $1 AND state IN ('under_way', 'ready')", run).one(tx).await
}

/// A system's words may be of any length, and PostgreSQL cannot store a NUL.
fn shortened(text: &str, most: usize) -> String {
    text.chars().filter(|letter| *letter != '\0').take(most).collect()
}

/// All that is asked of a system's answer: that it lies within a text of this length.
pub(crate) fn check_run_offsets(layer: &DocumentLayer, length: u32) -> Result<(), String> {
    let text = Range::new(0, i32::try_from(length).unwrap_or(i32::MAX));
    let spans = layer.annotation.spans.iter();
    let spans = spans.flat_map(|span| std::iter::once(span.range()).chain(span.fragments.iter().copied()));
    let mut ranges = spans.chain(layer.covered.iter().flatten().copied());
    match ranges.find(|range| range.end < range.start || !text.contains(*range)) {
        Some(range) => Err(format!("the span {range} does not lie within the text, which is {text}")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use goldlens_model::{Annotation, Span};

    use super::*;

    #[test]
    fn only_offsets_are_checked() {
        let check = |start, end| {
            let spans = vec![Span::new(Range::new(0, 4), ""), Span::new(Range::new(start, end), "any label")];
            check_run_offsets(&DocumentLayer { annotation: Annotation::of_spans(spans), covered: None }, 9)
        };
        assert_eq!([check(0, 4), check(2, 9), check(9, 9)], [Ok(()), Ok(()), Ok(())]);
        assert!([check(-1, 4), check(5, 10), check(6, 5)].iter().all(Result::is_err));
    }
}
