//! Questions to the judge: one that parks a task, or an error reported in gold.

use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Source, Tx, from_columns, query};
use crate::routing::Phase;
use crate::unit::Unit;
use crate::work::{LONG_LEASE, TaskRow, TaskState, Work};
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench};

const MOST_CHARS: usize = 4000;
const MOST_PARKED: i64 = 50;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Question {
    pub id: i64,
    pub unit: i64,
    pub document: String,
    /// The unit's opening words.
    pub excerpt: String,
    /// An error reported in gold, rather than a question about a task.
    pub is_report: bool,
    pub asked_by: String,
    /// Null in the inbox of someone who could still annotate the unit, since it may give an answer away.
    pub text: Option<String>,
    pub asked_at: Timestamp,
    pub answer: Option<String>,
}
from_columns!(Question { id, unit, document, excerpt, is_report, asked_by, text, asked_at, answer });

macro_rules! select_questions {
    ($rest:expr) => {
        concat!(
            "SELECT q.id, q.unit, d.name, '', q.task IS NULL, a.name, q.text, q.created_at, q.answer
             FROM question q JOIN unit u ON u.id = q.unit JOIN document d ON d.id = u.document
                JOIN account a ON a.id = q.account ",
            $rest
        )
    };
}

impl Workbench {
    /// Asks the judge. The task keeps its slot, and its holder goes on with other work until the answer.
    pub async fn park(&self, actor: &Actor, task: i64, question: &str) -> Result<()> {
        let question = crate::short_text("A question", question, MOST_CHARS)?;
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        if !self.keep_holding(&mut tx, &mut work).await?.held {
            return Err(Error::conflict("You no longer hold this task."));
        }
        if work.task.state == TaskState::Parked {
            tx.stage(query!(
                "UPDATE question SET text = $3 WHERE unit = $1 AND task = $2 AND answer IS NULL",
                work.unit.id,
                task,
                question
            ));
        } else if count_parked(&mut tx, &work.seat).await? >= MOST_PARKED {
            return Err(Error::conflict(format!(
                "You have {MOST_PARKED} questions open; wait for some answers."
            )));
        } else {
            work.task.set_state(&mut tx, TaskState::Parked, None);
            self.ask(&mut tx, &work.seat, &work.unit, Some(task), question);
        }
        tx.commit().await
    }

    /// Anyone in the layer can report an error in its gold.
    pub async fn report_error(&self, actor: &Actor, layer: &LayerName, unit: i64, text: &str) -> Result<()> {
        let text = crate::short_text("A report", text, MOST_CHARS)?;
        let mut tx = self.db.write().await?;
        let (seat, unit) = Unit::find(&mut tx, actor, layer, unit).await?;
        if unit.state.phase != Phase::Gold {
            return Err(Error::conflict("This unit is not gold."));
        }
        let is_repeat = query!(
            "SELECT COUNT(*) FROM question WHERE unit = $1 AND account = $2 AND text = $3 AND answer IS NULL",
            unit.id,
            actor.id,
            text
        );
        if !is_repeat.one::<bool>(&mut tx).await? {
            self.ask(&mut tx, &seat, &unit, None, text);
        }
        tx.commit().await
    }

    /// The oldest hundred that wait for an answer.
    pub async fn open_questions(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<Question>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let open = query!(
            select_questions!("WHERE q.layer = $1 AND q.answer IS NULL ORDER BY q.id LIMIT 100"),
            seat.layer
        );
        let mut questions = with_excerpts(open.all(&mut reader).await?, &mut reader).await?;
        if seat.roles.annotator {
            questions
                .iter_mut()
                .filter(|question| !question.is_report)
                .for_each(|question| question.text = None);
        }
        Ok(questions)
    }

    /// Answers a question, which brings its task back, or closes a report with the gold left as it is.
    pub async fn answer(&self, actor: &Actor, layer: &LayerName, question: i64, answer: &str) -> Result<()> {
        let answer = crate::short_text("An answer", answer, MOST_CHARS)?;
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        let asked =
            query!("SELECT task, answer FROM question WHERE id = $1 AND layer = $2", question, seat.layer);
        match asked.optional::<(Option<i64>, Option<String>)>(&mut tx).await? {
            None => return Err(Error::not_found(format!("The layer has no question {question}."))),
            Some((_, Some(given))) if given == answer => {}
            Some((_, Some(_))) => return Err(Error::conflict("This question has been closed already.")),
            Some((task, None)) => {
                let now = self.clock.now();
                tx.stage(query!(
                    "UPDATE question SET answer = $2, answered_by = $3, answered_at = $4 WHERE id = $1",
                    question,
                    answer,
                    actor.id,
                    now
                ));
                tx.stage(query!(
                    "UPDATE task SET state = 'held', expires_at = $2 WHERE id = $1 AND state = 'parked'",
                    task,
                    now + LONG_LEASE
                ));
            }
        }
        tx.commit().await
    }

    fn ask(&self, tx: &mut Tx, seat: &Seat, unit: &Unit, task: Option<i64>, text: &str) {
        tx.stage(query!(
            "INSERT INTO question (id, layer, unit, task, account, text, created_at)
             VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM question), $1, $2, $3, $4, $5, $6)",
            seat.layer,
            unit.id,
            task,
            seat.account,
            text,
            self.clock.now()
        ));
    }

    pub(crate) fn close_reports(&self, tx: &mut Tx, seat: &Seat, unit: &Unit, outcome: &str) {
        tx.stage(query!(
            "UPDATE question SET answer = $2, answered_by = $3, answered_at = $4 WHERE unit = $1 AND task IS NULL AND answer IS NULL",
            unit.id, outcome, seat.account, self.clock.now()
        ));
    }
}

pub(crate) async fn count_parked(source: &mut impl Source, seat: &Seat) -> Result<i64> {
    let parked = query!(
        "SELECT COUNT(*) FROM task
         WHERE layer = $1 AND account = $2 AND (state = 'held' OR state = 'parked') AND expires_at IS NULL",
        seat.layer,
        seat.account
    );
    parked.one(source).await
}

/// Closes the question of a parked task that is ending.
pub(crate) fn withdraw_question(tx: &mut Tx, task: &TaskRow, unit: &Unit) {
    if task.state == TaskState::Parked {
        tx.stage(query!(
            "UPDATE question SET answer = 'Closed without an answer.' WHERE unit = $1 AND task = $2 AND answer IS NULL",
            unit.id, task.id
        ));
    }
}

pub(crate) async fn questions_about(source: &mut impl Source, unit: &Unit) -> Result<Vec<Question>> {
    let asked = query!(select_questions!("WHERE q.unit = $1 ORDER BY q.id"), unit.id);
    with_excerpts(asked.all(source).await?, source).await
}

async fn with_excerpts(mut questions: Vec<Question>, source: &mut impl Source) -> Result<Vec<Question>> {
    for question in &mut questions {
        question.excerpt = Unit::by_id(source, question.unit).await?.opening_words(source).await?;
    }
    Ok(questions)
}
