//! A simulated annotator. A cycle is "get my next task, submit four spans", whatever the task's stage.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use goldlens_bench::Client;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::{Value, json};

/// How often an annotator's version has a wrong label, which sends the unit to adjudication.
const MISTAKES: f64 = 0.1;

pub struct Annotator {
    client: Client,
    random: StdRng,
}

#[derive(Deserialize)]
struct Task {
    id: i64,
    tokens: Vec<(i32, i32)>,
    #[serde(default)]
    versions: Vec<Value>,
}

impl Annotator {
    pub fn new(url: &str, token: &str, seed: u64) -> Annotator {
        Annotator { client: Client::with_token(url, token), random: StdRng::seed_from_u64(seed) }
    }

    /// How long it took; `None` when there is no work.
    pub fn cycle(&mut self) -> Result<Option<Duration>> {
        let start = Instant::now();
        let reply = self.client.send("POST", "/api/v1/projects/bench/layers/entities/next", b"")?.ok()?;
        if reply.status == 204 {
            return Ok(None);
        }
        let mut task: Task = serde_json::from_slice(&reply.body)?;
        let version = task.versions.pop().unwrap_or_else(|| self.annotate(&task.tokens));
        let receipt = self.client.post(&format!("/api/v1/tasks/{}/submit", task.id), &version)?.ok()?;
        ensure!(receipt.json()["counted"] == true, "a submission was not counted: {}", receipt.text());
        Ok(Some(start.elapsed()))
    }

    fn annotate(&mut self, tokens: &[(i32, i32)]) -> Value {
        let first = if self.random.random_bool(MISTAKES) { "OTHER" } else { "PER" };
        let spans = tokens.chunks_exact(2).step_by(2).zip([first, "ORG", "LOC", "WORK"]);
        let spans: Vec<Value> = spans
            .map(|(pair, label)| json!({ "start": pair[0].0, "end": pair[1].1, "label": label }))
            .collect();
        json!({ "spans": spans })
    }
}
