//! Scores the same generated files with `goldlens score` and with seqeval, by turns:
//! `cargo bench -p goldlens-bench --bench scoring -- --help`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use goldlens_bench::{Installation, Subject, milliseconds, timed};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const LABELS: [&str; 4] = ["PER", "ORG", "LOC", "MISC"];

#[derive(Parser)]
struct Settings {
    #[arg(long, default_value_t = 1_000_000)]
    tokens: usize,
    /// Of each side; the median counts
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// One that has seqeval 1.2.2
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    #[command(flatten)]
    subject: Subject,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    let site = Installation::new(&settings.subject.binary()?, None)?;
    let paths = ["gold.iob2", "run.iob2"];
    for (path, content) in paths.into_iter().zip(corpus(settings.tokens)?) {
        std::fs::write(site.path(path), content)?;
    }
    let mut times: [Vec<Duration>; 3] = Default::default();
    for _ in 0..settings.rounds {
        let (own, report) = timed(|| site.run(&["score", paths[0], paths[1], "--json"]))?;
        let mut python = Command::new(&settings.python);
        python.args(["-c", include_str!("with_seqeval.py")]).args(paths.map(|path| site.path(path)));
        let (whole, output) = timed(|| Ok(python.output()?))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout)?;
        let (f1, seconds) = printed.trim().split_once(' ').context("seqeval printed no figures")?;

        let report: serde_json::Value = serde_json::from_str(&report)?;
        let own_f1 = report["layers"]["entities"]["typed"]["f1"].as_f64().context("there is no F1")?;
        ensure!((own_f1 - f1.parse::<f64>()?).abs() < 1e-9, "F1 is {own_f1}, and seqeval's {f1}");
        let round = [own, whole, Duration::from_secs_f64(seconds.parse()?)];
        times.iter_mut().zip(round).for_each(|(times, time)| times.push(time));
    }
    let medians = times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    });
    println!("| {} tokens | Time | Against Goldlens |\n|---|---:|---:|", settings.tokens);
    let names =
        ["goldlens score, the whole command", "seqeval, the whole command", "seqeval, reading and F1 alone"];
    for (name, time) in names.into_iter().zip(medians) {
        println!("| {name} | {} | {:.1}× |", milliseconds(time), time.div_duration_f64(medians[0]));
    }
    Ok(())
}

/// Sentences of about 20 tokens, each a document, with a mention to every 10 tokens. The run has 4 in 5 right.
fn corpus(tokens: usize) -> Result<[String; 2]> {
    let (mut random, mut files, mut written) =
        (StdRng::seed_from_u64(2017), [String::new(), String::new()], 0);
    while written < tokens {
        let end = tokens.min(written + random.random_range(5..35));
        while written < end {
            let label = random.random_bool(0.11).then(|| LABELS[random.random_range(0..LABELS.len())]);
            let length = label.map_or(1, |_| random.random_range(1..=3)).min(end - written);
            let (answer, answer_length) = match random.random_range(0..100) {
                0..2 => (Some(LABELS[0]), length),
                2..10 => (None, length),
                10..20 => (label, 1),
                _ => (label, length),
            };
            for at in 0..length {
                let word: String =
                    (0..random.random_range(1..9)).map(|_| random.random_range('a'..='z')).collect();
                for (file, label) in files.iter_mut().zip([label, answer.filter(|_| at < answer_length)]) {
                    match label {
                        Some(label) => writeln!(file, "{word}\t{}-{label}", if at == 0 { 'B' } else { 'I' })?,
                        None => writeln!(file, "{word}\tO")?,
                    }
                }
            }
            written += length;
        }
        files.iter_mut().for_each(|file| file.push('\n'));
    }
    Ok(files)
}
