//! People who mostly get it right. About one unit in four ends in a dispute.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use goldlens_bench::{Annotator, Task, run_loop};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::corpus::{self, LABELS, Mention, Text};

/// How often a mention is missed, mislabelled, taken for NIL or marked too short.
const SLIPS: f64 = 0.04;
/// How often a reviewer takes a version as it is, without working the answer out.
const DEFERENCE: f64 = 0.5;

pub fn seeded(url: &str, token: &str, seed: u64) -> Annotator {
    let mut random = StdRng::seed_from_u64(seed);
    Annotator::new(url, token, move |task| answer(&mut random, task))
}

/// Without pause, and fewer if the work ends.
pub fn run_cycles(annotators: &mut [Annotator], cycles: usize) -> Result<()> {
    let begun = AtomicUsize::new(0);
    run_loop(annotators, || begun.fetch_add(1, Relaxed) < cycles).map(drop)
}

fn answer(random: &mut StdRng, mut task: Task) -> Value {
    let slips = match task.versions.pop() {
        Some(version) if random.random_bool(DEFERENCE) => return version,
        Some(_) => 0.0,
        None => SLIPS,
    };
    annotation(random, corpus::text(task.document.parse().expect("an id is a number")), slips)
}

pub fn annotation(random: &mut StdRng, Text { text, mentions }: Text, slips: f64) -> Value {
    let span = |Mention { mut start, end, mut label, mut link }| {
        match random.random_bool(slips).then(|| random.random_range(0..4)) {
            None => {}
            Some(0) => return None,
            Some(1) if link != "NIL" => link = "NIL".into(),
            Some(2) if text[start..end].contains(' ') => start += text[start..end].find(' ')? + 1,
            Some(_) => label = LABELS[random.random_range(0..LABELS.len())],
        }
        Some(json!({ "start": start, "end": end, "label": label, "link": link }))
    };
    json!({ "spans": mentions.into_iter().filter_map(span).collect::<Vec<_>>() })
}
