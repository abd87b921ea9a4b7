//! A simulated person in the project `bench`. A cycle is "get my next task, submit it", whatever its stage.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::Client;

/// The path of the layer's page, and of its API below `/api/v1`.
pub const LAYER: &str = "/projects/bench/layers/entities";

pub struct Annotator {
    client: Client,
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
        Annotator { client: Client::with_token(url, token), answer: Box::new(answer), only_annotates: false }
    }

    /// How long it took; `None` when there is no work.
    pub fn cycle(&mut self) -> Result<Option<Duration>> {
        let start = Instant::now();
        let stage = if self.only_annotates { "?stage=annotate" } else { "" };
        let reply = self.client.send("POST", &format!("/api/v1{LAYER}/next{stage}"), b"")?.ok()?;
        if reply.status == 204 {
            return Ok(None);
        }
        let task: Task = serde_json::from_slice(&reply.body)?;
        let path = format!("/api/v1/tasks/{}/submit", task.id);
        let receipt = self.client.post(&path, &(self.answer)(task))?.ok()?;
        ensure!(receipt.json()["counted"] == true, "a submission was not counted: {}", receipt.text());
        Ok(Some(start.elapsed()))
    }
}

/// Each annotator works without pause, while there is work and `goes_on`. Gives the time of every cycle.
pub fn run_loop(annotators: &mut [Annotator], goes_on: impl Fn() -> bool + Sync) -> Result<Vec<Duration>> {
    let work = |annotator: &mut Annotator| {
        std::iter::from_fn(|| goes_on().then(|| annotator.cycle().transpose())?).collect::<Result<Vec<_>>>()
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            annotators.iter_mut().map(|annotator| scope.spawn(|| work(annotator))).collect();
        let mut cycles = Vec::new();
        for thread in threads {
            cycles.extend(thread.join().map_err(|_| anyhow!("an annotator panicked"))??);
        }
        Ok(cycles)
    })
}
