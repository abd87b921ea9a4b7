//! One person's desk, which talks to the server as the real one does: one call at a time, with one task on the desk
//! and one in hand, drafts as they work, and each call sent again until it is answered.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::{Value, json};

use super::ledger::Ledger;
use super::{Balancer, Shift};
use crate::{Client, LAYER, Reply};

const TIMEOUT: Duration = Duration::from_secs(30);
const LABELS: [&str; 4] = ["PER", "ORG", "LOC", "WORK"];
/// How often a version has a wrong label, which sends the unit to adjudication.
const MISTAKES: f64 = 0.1;
/// Five minutes' worth, at an ordinary pace.
const RENEW_AFTER_STEPS: u32 = 75;

#[derive(Clone, Copy)]
pub struct Habits {
    /// Before each draft and each submission, on average.
    pub pause: Duration,
    /// For each unit; four at most.
    pub drafts: usize,
    /// Between looks for work, while there is none.
    pub idle_pause: Duration,
    /// Before the first retry. It doubles, up to twenty times as long.
    pub backoff: Duration,
}

impl Habits {
    /// Twenty seconds for a unit, and the desk's own pauses.
    pub const ORDINARY: Habits = Habits {
        pause: Duration::from_secs(4),
        drafts: 4,
        idle_pause: Duration::from_secs(5),
        backoff: Duration::from_millis(500),
    };
}

#[derive(Deserialize)]
struct Task {
    id: i64,
    tokens: Vec<(i32, i32)>,
    /// Only in a review.
    #[serde(default)]
    versions: Vec<Value>,
}

pub(super) struct Desk {
    pub ledger: Ledger,
    client: Client,
    random: StdRng,
    current: Option<Task>,
    upcoming: Option<Task>,
    /// The next task is asked for once for each task on the desk.
    has_asked_ahead: bool,
    /// Of the task on the desk.
    drafts: usize,
    revision: u64,
    steps: u32,
}

/// The way to the servers, for one shift.
#[derive(Clone, Copy)]
struct Line<'a> {
    servers: &'a Balancer,
    habits: Habits,
    shift: &'a Shift,
}

impl Desk {
    pub fn new(cookie: &str, seed: u64) -> Desk {
        let mut random = StdRng::seed_from_u64(seed);
        Desk {
            ledger: Ledger::default(),
            client: Client::giving_up_after("", Some(TIMEOUT)).with("cookie", cookie),
            current: None,
            upcoming: None,
            has_asked_ahead: false,
            // People are not in step.
            drafts: random.random_range(0..=LABELS.len()),
            revision: 0,
            steps: random.random_range(0..RENEW_AFTER_STEPS),
            random,
        }
    }

    pub fn work(&mut self, servers: &Balancer, habits: Habits, shift: &Shift) -> Result<()> {
        let line = Line { servers, habits, shift };
        let mut pause = habits.pause.mul_f64(self.random.random());
        loop {
            std::thread::park_timeout(pause);
            if shift.is_over() {
                return Ok(());
            }
            self.act(line)?;
            self.fetch(line)?;
            let usual = if self.current.is_some() { habits.pause } else { habits.idle_pause };
            pause = usual.mul_f64(self.random.random_range(0.5..1.5));
        }
    }

    /// Saves a draft of the task on the desk, or submits it.
    fn act(&mut self, line: Line) -> Result<()> {
        let Some(mut task) = self.current.take() else { return Ok(()) };
        self.steps += 1;
        if self.steps.is_multiple_of(RENEW_AFTER_STEPS) {
            let held = [Some(task.id), self.upcoming.as_ref().map(|task| task.id)];
            for id in held.into_iter().flatten() {
                let lease = self.call(line, "POST", &format!("/tasks/{id}/renew"), &Value::Null)?.json();
                ensure!(lease["held"] == true, "the lease on task {id} was lost");
            }
        }
        if self.drafts < line.habits.drafts {
            self.drafts += 1;
            let draft = json!({ "revision": self.revision, "spans": marked(&task, &LABELS[..self.drafts]) });
            let lease = self.call(line, "POST", &format!("/tasks/{}/draft", task.id), &draft)?.json();
            self.revision += 1;
            ensure!(lease["revision"] == self.revision, "a draft of task {} was lost or doubled", task.id);
            self.ledger.note_draft(task.id, &draft);
            self.current = Some(task);
            return Ok(());
        }
        let (is_review, mut labels) = (!task.versions.is_empty(), LABELS);
        if self.random.random_bool(MISTAKES) {
            labels[0] = "OTHER";
        }
        let version = task.versions.pop().unwrap_or_else(|| json!({ "spans": marked(&task, &labels) }));
        let receipt = self.call(line, "POST", &format!("/tasks/{}/submit", task.id), &version)?.json();
        ensure!(receipt["counted"] == true, "task {} was not counted: {receipt}", task.id);
        self.ledger.note_submission(task.id, &version, is_review)?;
        line.shift.submissions.fetch_add(1, Relaxed);
        (self.current, self.has_asked_ahead, self.drafts, self.revision) =
            (self.upcoming.take(), false, 0, 0);
        Ok(())
    }

    fn fetch(&mut self, line: Line) -> Result<()> {
        if self.current.is_none() {
            self.current = self.next(line, "")?;
        }
        match self.current.as_ref().map(|task| task.id) {
            None => drop(self.call(line, "GET", &format!("{LAYER}/waiting"), &Value::Null)?),
            Some(_) if self.has_asked_ahead => {}
            Some(id) => {
                (self.upcoming, self.has_asked_ahead) = (self.next(line, &format!("?besides={id}"))?, true)
            }
        }
        Ok(())
    }

    fn next(&mut self, line: Line, query: &str) -> Result<Option<Task>> {
        let reply = self.call(line, "POST", &format!("{LAYER}/next{query}"), &Value::Null)?;
        Ok((reply.status != 204).then(|| serde_json::from_slice(&reply.body)).transpose()?)
    }

    /// The real desk also waits out a 500, but here that is a fault to report.
    fn call(
        &mut self,
        Line { servers, habits, shift }: Line,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Result<Reply> {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let mut backoff = habits.backoff;
        loop {
            let start = Instant::now();
            if let Some(url) = servers.choose(self.random.random_range(0..usize::MAX)) {
                let client = self.client.at(&url).with("origin", &url);
                match client.send(method, &format!("/api/v1{path}"), body.as_bytes()) {
                    Ok(reply) if reply.status != 503 => {
                        shift.add_time(start.elapsed());
                        return reply.ok().with_context(|| format!("{method} {path}"));
                    }
                    _ => shift.retries.fetch_add(1, Relaxed),
                };
            }
            ensure!(!shift.is_over(), "{method} {path} was never answered");
            std::thread::park_timeout(backoff);
            backoff = (backoff * 2).min(habits.backoff * 20);
        }
    }
}

/// A span of two tokens for each label.
fn marked(task: &Task, labels: &[&str]) -> Vec<Value> {
    let pairs = task.tokens.chunks_exact(2).step_by(2).zip(labels);
    pairs.map(|(pair, label)| json!({ "start": pair[0].0, "end": pair[1].1, "label": label })).collect()
}
