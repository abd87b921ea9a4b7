//! Why a reviewer ruled as they did.

use std::collections::BTreeMap;

use goldlens_model::{Annotation, Range, RulingNote, Stage};
use serde::Serialize;

use super::Work;
use crate::db::{Source, Tx, from_columns, query};
use crate::routing::Phase;
use crate::unit::Unit;
use crate::{Error, Result, Timestamp, Workbench};

const MOST_NOTES: usize = 500;
const MOST_CHARS: usize = 2000;

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct UnitNote {
    /// From the start of the unit.
    pub span: Range,
    pub text: String,
    pub by: String,
    pub at: Timestamp,
}
from_columns!(UnitNote { span, text, by, at });

/// The notes that say something, with document offsets. Of several on the same words, the last stands.
pub(super) fn checked(Work { seat, task, unit }: &Work, notes: Vec<RulingNote>) -> Result<Vec<RulingNote>> {
    let refusal = |fault: String| Err(Error::invalid(format!("Nothing was saved: {fault}.")));
    if task.stage == Stage::Annotate && !notes.is_empty() {
        return refusal("only a review can carry notes".into());
    } else if notes.len() > MOST_NOTES {
        return refusal(format!("a review has at most {MOST_NOTES} notes"));
    }
    let text = unit.range.shifted(-unit.range.start);
    let mut kept = BTreeMap::new();
    for note in notes {
        let range = note.range();
        if range.start > range.end || !text.contains(range) {
            return refusal(format!("the note at {range} lies outside the text, which is {text}"));
        } else if note.text.chars().count() > MOST_CHARS {
            return refusal(format!("the note at {range} is longer than {MOST_CHARS} characters"));
        } else if note.example && !seat.roles.oversees() {
            return refusal("only a judge or a manager can add an example to the guideline".into());
        }
        let (start, end) = range.shifted(unit.range.start).into();
        kept.insert(
            (start, end),
            RulingNote { start, end, text: note.text.trim().into(), example: note.example },
        );
    }
    Ok(kept.into_values().filter(|note| note.example || !note.text.is_empty()).collect())
}

impl Workbench {
    /// The notes of a review that did not settle the unit explain no gold, so they only go on its record.
    pub(super) async fn keep_notes(
        &self,
        tx: &mut Tx,
        Work { seat, task, unit }: &Work,
        version: &Annotation,
        counted: bool,
        notes: Vec<RulingNote>,
    ) -> Result<()> {
        let written = notes.iter().filter(|note| !note.text.is_empty());
        if !counted || unit.state.phase != Phase::Gold {
            written.for_each(|note| {
                self.record(tx, task.account, seat.layer, Some(unit.id), "noted", &note.text)
            });
            return Ok(());
        }
        let now = self.clock.now();
        let row = |note: &RulingNote| {
            [
                unit.id.into(),
                task.id.into(),
                note.start.into(),
                note.end.into(),
                task.account.into(),
                (&note.text).into(),
                now.into(),
            ]
        };
        tx.insert("INSERT INTO ruling_note", written.map(row).collect(), "").await?;
        let examples: Vec<RulingNote> = notes.into_iter().filter(|note| note.example).collect();
        match examples.is_empty() {
            true => Ok(()),
            false => self.add_examples(tx, seat, unit, version, &examples).await,
        }
    }
}

/// Oldest first.
pub(crate) async fn notes_on(source: &mut impl Source, unit: &Unit) -> Result<Vec<UnitNote>> {
    query!(
        "SELECT n.start_at - $2, n.end_at - $2, n.text, a.name, n.created_at
         FROM ruling_note n JOIN account a ON a.id = n.account WHERE n.unit = $1 ORDER BY n.task, n.start_at",
        unit.id,
        unit.range.start
    )
    .all(source)
    .await
}
