//! What a unit's share is worked out from, read for many units at once.

use std::collections::HashMap;

use goldlens_metrics::agreement::Marking;
use goldlens_model::{Annotation, Offset, Range, Schema};

use crate::db::{Source, from_columns, json, query};
use crate::routing::{AccountId, Phase};
use crate::unit::Unit;
use crate::{DecisionKind, Error, Result, Timestamp};

/// Code points shown on each side of the words in question.
const AROUND: Offset = Offset(100);

pub(super) struct Evidence {
    pub unit: Unit,
    pub tokens: Vec<Range>,
    /// Of every task on the unit.
    pub answers: Vec<Answer>,
    /// Oldest first.
    pub verdicts: Vec<Verdict>,
}

/// A task's latest version.
pub(super) struct Answer {
    pub task: i64,
    pub account: AccountId,
    pub submitted_at: Timestamp,
    pub is_test: bool,
    /// Whether suggestions were shown; `None` where there were none.
    pub was_prompted: Option<bool>,
    pub suggested: Option<Body>,
    pub body: Body,
}
from_columns!(Answer { task, account, submitted_at, is_test, was_prompted, suggested, body });

pub(super) struct Verdict {
    pub id: i64,
    pub round: u32,
    pub kind: DecisionKind,
    pub body: Body,
}
from_columns!(Verdict { id, round, kind, body });

/// A stored annotation, which is parsed only if it is needed.
pub(super) struct Body {
    json: String,
}
from_columns!(Body { json });

impl Evidence {
    /// Each unit's row was read before this, so a version may be newer than its unit but never older.
    pub async fn gather(source: &mut impl Source, units: Vec<Unit>) -> Result<Vec<Evidence>> {
        let ids: Vec<i64> = units.iter().map(|unit| unit.id).collect();
        let answers = query!(
            "SELECT t.unit, t.id, t.account, t.submitted_at, t.test, t.suggestions,
                (SELECT s.body FROM suggestion s WHERE s.unit = t.unit AND s.batch = t.suggestions), v.body
             FROM task t JOIN version v ON v.task = t.id AND v.revision = t.revision
             WHERE t.unit = ANY($1) AND t.stage = 'annotate' AND v.uncounted_because IS NULL",
            ids.clone()
        );
        let mut answers = by_unit(answers.all(source).await?);
        let verdicts = query!(
            "SELECT unit, id, round, kind, body FROM decision WHERE unit = ANY($1) ORDER BY unit, id",
            ids
        );
        let mut verdicts = by_unit(verdicts.all(source).await?);

        let mut gathered = Vec::with_capacity(units.len());
        for unit in units {
            let mut tokens = unit.excerpt(source, unit.range).await?.tokens;
            tokens.retain(|token| token.overlaps(unit.range));
            let mut answers: Vec<Answer> = answers.remove(&unit.id).unwrap_or_default();
            let mut verdicts: Vec<Verdict> = verdicts.remove(&unit.id).unwrap_or_default();
            let bodies = answers.iter_mut().flat_map(|it| it.suggested.iter_mut().chain([&mut it.body]));
            let bodies = bodies.chain(verdicts.iter_mut().map(|verdict| &mut verdict.body));
            for body in bodies.filter(|_| !unit.state.same_links.is_empty()) {
                let mut annotation = body.stored()?;
                unit.state.same_links.apply(&mut annotation);
                body.json = json(&annotation);
            }
            gathered.push(Evidence { tokens, answers, verdicts, unit });
        }
        Ok(gathered)
    }

    /// The versions that count, by account. None do while the unit waits for one, or is withdrawn.
    pub fn authors(&self) -> Vec<&Answer> {
        let state = &self.unit.state;
        let counts = |answer: &&Answer| {
            !matches!(state.phase, Phase::Annotate | Phase::Withdrawn)
                && state.authors.iter().any(|author| author.task == answer.task)
        };
        let mut authors: Vec<&Answer> = self.answers.iter().filter(counts).collect();
        authors.sort_by_key(|answer| answer.account);
        authors
    }

    /// The stretch with the whole tokens that lie near it.
    pub fn window_around(&self, focus: Range) -> Range {
        let near = Range { start: focus.start - AROUND, end: focus.end + AROUND };
        let words = self.tokens.iter().filter(|token| near.contains(**token));
        words.fold(focus, |window, token| window.union(*token))
    }
}

fn by_unit<T>(rows: Vec<(i64, T)>) -> HashMap<i64, Vec<T>> {
    let mut grouped: HashMap<i64, Vec<T>> = HashMap::new();
    rows.into_iter().for_each(|(unit, row)| grouped.entry(unit).or_default().push(row));
    grouped
}

impl Body {
    /// With today's label names.
    pub fn annotation(&self, schema: &Schema) -> Result<Annotation> {
        let mut annotation = self.stored()?;
        schema.decode_labels(&mut annotation);
        Ok(annotation)
    }

    /// A merged label reads as the one that it went into.
    pub fn marking(&self, schema: &Schema) -> Result<Marking> {
        let today = |stored: &str| stored.parse().ok().and_then(|id| schema.label(id)).map(|label| label.id);
        let mut annotation = self.stored()?;
        annotation.spans.retain(|span| today(&span.label).is_some());
        Ok(Marking::new(&annotation, schema.style, |stored| today(stored).unwrap_or_default()))
    }

    fn stored(&self) -> Result<Annotation> {
        serde_json::from_str(&self.json).map_err(Error::storage)
    }
}
