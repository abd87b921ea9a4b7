//! The entity tagger on elNER-18: `GOLDLENS_CORPORA=… cargo bench -p goldlens-learn`.
//! Where GOLDLENS_BENCH_PYTHON names a Python that has python-crfsuite, that runs too.

#[path = "../tests/corpus/elner.rs"]
mod elner;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/corpus/shared.rs"]
mod shared;

use std::process::{Command, Stdio};
use std::time::Instant;

use goldlens_model::LayerKind;
use serde::Deserialize;

#[derive(Deserialize)]
struct Figures {
    f1: f64,
    training_seconds: f64,
    tagging_seconds: f64,
}

/// In processor time where the system tells it, since that holds on a busy machine.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let nanoseconds = || -> Option<f64> {
        // The figure is brought up to date when the thread gives way.
        std::thread::yield_now();
        std::fs::read_to_string("/proc/thread-self/schedstat").ok()?.split(' ').next()?.parse().ok()
    };
    let (before, clock) = (nanoseconds(), Instant::now());
    let result = work();
    let used = before.zip(nanoseconds()).map(|(before, after)| (after - before) / 1e9);
    (result, used.unwrap_or_else(|| clock.elapsed().as_secs_f64()))
}

fn crfsuite() -> Option<Figures> {
    let output = Command::new(std::env::var_os("GOLDLENS_BENCH_PYTHON")?)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/crfsuite_peer.py"))
        .arg(shared::corpus(elner::ARCHIVE)?)
        .stderr(Stdio::inherit())
        .output()
        .expect("GOLDLENS_BENCH_PYTHON names a program");
    Some(serde_json::from_slice(&output.stdout).expect("the script prints its figures"))
}

fn main() {
    let Some([training, test]) = elner::load() else {
        return eprintln!("GOLDLENS_CORPORA must name the folder that has {}", elner::ARCHIVE);
    };
    let tokens: usize = test.iter().map(|document| document.tokens.len()).sum();
    let print = |name: &str, Figures { f1, training_seconds, tagging_seconds }: &Figures| {
        let speed = tokens as f64 / tagging_seconds;
        println!("{name:16} F1 {f1:.2}, trained in {training_seconds:.2} s, {speed:.0} tokens/s");
    };
    let measure = |sentences: usize| {
        let (bytes, training_seconds) =
            timed(|| shared::train(LayerKind::Entities, &training[..sentences]).to_bytes());
        let model = goldlens_learn::Model::from_bytes(&bytes).unwrap();
        let (found, tagging_seconds) = timed(|| elner::tag(&model, &test));
        let f1 = elner::f1(&test, &elner::outcomes(&test, &found));
        let figures = Figures { f1, training_seconds, tagging_seconds };
        print(&format!("{sentences} sentences"), &figures);
        println!("{:16} a model of {:.1} MB", "", bytes.len() as f64 / 1e6);
        figures
    };
    let [.., own] = [20, 200, 2000, training.len()].map(measure);
    if let Some(peer) = crfsuite() {
        print("python-crfsuite", &peer);
        println!(
            "Goldlens trains {:.1} times and tags {:.1} times as fast",
            peer.training_seconds / own.training_seconds,
            peer.tagging_seconds / own.tagging_seconds
        );
    }
}
