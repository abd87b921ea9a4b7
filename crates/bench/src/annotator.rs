//! A simulated person in the project `bench`. A cycle is "get my next task, submit it", whatever its stage.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::{Connection, in_parallel};

/// The path of the layer's page, and of its API below `/api/v1`.
pub const LAYER: &str = "/projects/bench/layers/entities";

pub struct Annotator {
    connection: Connection,
    authorization: String,
    answer: Box<dyn FnMut(Task) -> Value + Send>,
    /// Takes no reviews, and so leaves them waiting.
    pub only_annotates: bool,
}

#[derive(Deserialize)]
pub struct Task {
    id: i64,
    pub document: String,
    pub tokens: Vec<(i32, i32)>,
    /// Only in a review.
    #[serde(default)]
    pub versions: Vec<Value>,
}

impl Annotator {
    /// `answer` gives the version to submit.
    pub fn new(url: &str, token: &str, answer: impl FnMut(Task) -> Value + Send + 'static) -> Annotator {
        let (connection, authorization) =
            (Connection::new(url), format!("authorization: Bearer {token}\r\n"));
        Annotator { connection, authorization, answer: Box::new(answer), only_annotates: false }
    }

    /// How long it took; `None` when there is no work.
    pub fn cycle(&mut self) -> Result<Option<Duration>> {
        let start = Instant::now();
        let stage = if self.only_annotates { "?stage=annotate" } else { "" };
        let reply = self
            .connection
            .send("POST", &format!("/api/v1{LAYER}/next{stage}"), &self.authorization, b"")?
            .ok()?;
        if reply.status == 204 {
            return Ok(None);
        }
        let task: Task = serde_json::from_slice(&reply.body)?;
        let path = format!("/api/v1/tasks/{}/submit", task.id);
        let version = serde_json::to_vec(&(self.answer)(task))?;
        let receipt = self.connection.send("POST", &path, &self.authorization, &version)?.ok()?;
        ensure!(receipt.json()["counted"] == true, "a submission was not counted: {}", receipt.text());
        Ok(Some(start.elapsed()))
    }
}

/// Each annotator works without pause, while there is work and `goes_on`. Gives the time of every cycle.
pub fn run_loop(annotators: &mut [Annotator], goes_on: impl Fn() -> bool + Sync) -> Result<Vec<Duration>> {
    let work = |annotator: &mut Annotator| {
        std::iter::from_fn(|| goes_on().then(|| annotator.cycle().transpose())?).collect::<Result<Vec<_>>>()
    };
    Ok(in_parallel(annotators, work)?.concat())
}
