//! Questions to the judge: one that parks a task, or an error reported in gold.

use goldlens_model::{Asking, Offset, Quotation, Range};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Columns, FromRow, Source, Tx, query};
use crate::unit::Unit;
use crate::work::{LONG_LEASE, TaskRow, TaskState, Work};
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench};

const MOST_CHARS: usize = 4000;
const MOST_PARKED: i64 = 50;
/// Code points of a unit that stand beside a question.
const QUOTED: i32 = 400;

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
    /// The words that were asked about, counted from the unit's start. Null whenever `text` is.
    pub span: Option<Range>,
    /// Those words, with what surrounds them.
    pub quotation: Option<Quotation>,
    /// The task is a hidden test. Only the inbox says so, and never to the asker.
    pub is_test: bool,
}

impl FromRow for Question {
    fn from_row(columns: &mut Columns) -> Result<Question> {
        let (id, unit, document, is_report, asked_by, text) = columns.take()?;
        let (asked_at, answer, start, end, is_test): (_, _, Option<_>, Option<_>, _) = columns.take()?;
        let span = start.zip(end).map(Range::from);
        let (excerpt, quotation) = (String::new(), None);
        Ok(Question {
            id,
            unit,
            document,
            excerpt,
            is_report,
            asked_by,
            text,
            asked_at,
            answer,
            span,
            quotation,
            is_test,
        })
    }
}

macro_rules! select_questions {
    ($is_test:expr, $rest:expr) => {
        concat!(
            "SELECT q.id, q.unit, d.name, q.task IS NULL, a.name, q.text, q.created_at, q.answer,
                q.start_at - u.start_at, q.end_at - u.start_at, ",
            $is_test,
            " FROM question q JOIN unit u ON u.id = q.unit JOIN document d ON d.id = u.document
                JOIN account a ON a.id = q.account ",
            $rest
        )
    };
}

impl Workbench {
    /// Asks the judge about a whole unit.
    pub async fn park(&self, actor: &Actor, task: i64, question: &str) -> Result<()> {
        self.park_on(actor, task, &Asking { question: question.into(), span: None }).await
    }

    /// Asks the judge. The task keeps its slot, and its holder goes on with other work until the answer.
    pub async fn park_on(&self, actor: &Actor, task: i64, asking: &Asking) -> Result<()> {
        let question = crate::short_text("A question", &asking.question, MOST_CHARS)?;
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        let words = asking.span.map(|span| work.unit.place_of(span)).transpose()?;
        if !self.keep_holding(&mut tx, &mut work).await?.held {
            return Err(Error::conflict("You no longer hold this task."));
        }
        if work.task.state == TaskState::Parked {
            tx.stage(query!(
                "UPDATE question SET text = $3, start_at = $4, end_at = $5
                 WHERE unit = $1 AND task = $2 AND answer IS NULL",
                work.unit.id,
                task,
                question,
                words.map(|words| i64::from(words.start.0)),
                words.map(|words| i64::from(words.end.0))
            ));
        } else if count_parked(&mut tx, &work.seat).await? >= MOST_PARKED {
            return Err(Error::conflict(format!(
                "You have {MOST_PARKED} questions open; wait for some answers."
            )));
        } else {
            work.task.set_state(&mut tx, TaskState::Parked, None);
            self.ask(&mut tx, &work.seat, &work.unit, Some(task), question, words);
        }
        tx.commit().await
    }

    /// Anyone in the layer can report an error in its gold.
    pub async fn report_error(&self, actor: &Actor, layer: &LayerName, unit: i64, text: &str) -> Result<()> {
        let text = crate::short_text("A report", text, MOST_CHARS)?;
        let mut tx = self.db.write().await?;
        let (seat, unit) = Unit::find(&mut tx, actor, layer, unit).await?;
        if !unit.shows_gold_to(&seat) {
            return Err(Error::conflict("This unit is not gold."));
        }
        let is_repeat = query!(
            "SELECT COUNT(*) FROM question WHERE unit = $1 AND account = $2 AND text = $3 AND answer IS NULL",
            unit.id,
            actor.id,
            text
        );
        if !is_repeat.one::<bool>(&mut tx).await? {
            self.ask(&mut tx, &seat, &unit, None, text, None);
        }
        tx.commit().await
    }

    /// The oldest hundred that wait for an answer.
    pub async fn open_questions(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<Question>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        unanswered(&mut reader, &seat, None, 100).await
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

    pub(crate) fn ask(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        unit: &Unit,
        task: Option<i64>,
        text: &str,
        words: Option<Range>,
    ) {
        tx.stage(query!(
            "INSERT INTO question (id, layer, unit, task, account, text, created_at, start_at, end_at)
             VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM question), $1, $2, $3, $4, $5, $6, $7, $8)",
            seat.layer,
            unit.id,
            task,
            seat.account,
            text,
            self.clock.now(),
            words.map(|words| i64::from(words.start.0)),
            words.map(|words| i64::from(words.end.0))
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
    let asked = query!(select_questions!("0", "WHERE q.unit = $1 ORDER BY q.id"), unit.id);
    let mut questions: Vec<Question> = asked.all(source).await?;
    for question in &mut questions {
        question.quote(source, unit).await?;
    }
    Ok(questions)
}

/// Oldest first, as a judge or a manager may read them. `reports` narrows them to one kind.
pub(crate) async fn unanswered(
    source: &mut impl Source,
    seat: &Seat,
    reports: Option<bool>,
    most: usize,
) -> Result<Vec<Question>> {
    let open = query!(
        select_questions!(
            "COALESCE((SELECT test FROM task WHERE id = q.task AND account <> $2), 0)",
            "WHERE q.layer = $1 AND q.answer IS NULL
                AND (($3 = 1 AND q.task IS NULL) OR ($4 = 1 AND q.task IS NOT NULL)) ORDER BY q.id LIMIT $5"
        ),
        seat.layer,
        seat.account,
        reports != Some(false),
        reports != Some(true),
        most
    );
    let mut questions: Vec<Question> = open.all(source).await?;
    for question in &mut questions {
        let unit = Unit::by_id(source, question.unit).await?;
        if seat.roles.annotator && !question.is_report && !unit.state.seen.contains(&seat.account) {
            (question.text, question.span) = (None, None);
        }
        question.quote(source, &unit).await?;
    }
    Ok(questions)
}

impl Question {
    async fn quote(&mut self, source: &mut impl Source, unit: &Unit) -> Result<()> {
        let opening = Range { end: unit.range.start, ..unit.range };
        self.excerpt = unit.quote(source, opening, QUOTED).await?.after;
        if let Some(asked) = self.span.map(|span| span.shifted(unit.range.start)) {
            let shown = Range { end: asked.end.min(asked.start + Offset(QUOTED)), ..asked };
            self.quotation = Some(unit.quote(source, shown, QUOTED / 2).await?);
        }
        Ok(())
    }
}
