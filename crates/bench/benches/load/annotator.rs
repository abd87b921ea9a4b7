//! An annotator who marks four spans, and as a reviewer takes one of the versions.

use goldlens_bench::Annotator;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

/// How often an annotator's version has a wrong label, which sends the unit to adjudication.
const MISTAKES: f64 = 0.1;

pub fn seeded(url: &str, token: &str, seed: u64) -> Annotator {
    let mut random = StdRng::seed_from_u64(seed);
    Annotator::new(url, token, move |mut task| {
        task.versions.pop().unwrap_or_else(|| annotate(&mut random, &task.tokens))
    })
}

fn annotate(random: &mut StdRng, tokens: &[(i32, i32)]) -> Value {
    let first = if random.random_bool(MISTAKES) { "OTHER" } else { "PER" };
    let spans = tokens.chunks_exact(2).step_by(2).zip([first, "ORG", "LOC", "WORK"]);
    let spans: Vec<Value> =
        spans.map(|(pair, label)| json!({ "start": pair[0].0, "end": pair[1].1, "label": label })).collect();
    json!({ "spans": spans })
}
