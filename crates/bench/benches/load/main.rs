//! Measures the work loop over loopback: `cargo bench -p goldlens-bench -- --help`.

mod annotator;
mod corpus;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use goldlens_bench::{Annotator, Client, Installation, Subject, milliseconds, percentile, run_loop, timed};

#[derive(Parser)]
struct Settings {
    /// The corpus sizes to measure
    #[arg(long, value_delimiter = ',', default_value = "10000,100000,1000000")]
    units: Vec<usize>,
    #[arg(long, default_value_t = 16)]
    annotators: u64,
    /// The longest that the loop runs; it also ends when the work does
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    /// Units that one annotator does alone beforehand
    #[arg(long, default_value_t = 0)]
    head_start: usize,
    #[command(flatten)]
    subject: Subject,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    let binary = settings.subject.binary()?;
    println!(
        "| Units | Import | Start | Idle memory | Cycles/s | p50 | p99 | Peak memory | Progress | Export |"
    );
    println!("|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|");
    settings.units.iter().try_for_each(|units| measure(&settings, &binary, *units))
}

fn measure(settings: &Settings, binary: &Path, units: usize) -> Result<()> {
    let site = Installation::new(binary, settings.subject.postgres.as_deref())?;
    corpus::write(&site.path("units.jsonl"), units)?;
    site.run(&["project", "create", "bench", "--unit", "document", "--seed", "1"])?;
    let (import, _) = timed(|| site.run(&["import", "bench", "units.jsonl"]))?;
    let manager = site.add_member("bench", "manager", "manager")?;
    let tokens = (1..=settings.annotators)
        .map(|number| site.add_member("bench", &format!("annotator-{number}"), "annotator"));
    let tokens: Vec<String> = tokens.collect::<Result<_>>()?;

    let (start, server) = timed(|| {
        let server = site.start(&["serve"])?;
        Client::new(&server.url).get("/healthz")?.ok().map(|_| server)
    })?;
    let idle = server.memory("VmRSS");
    let mut annotators: Vec<Annotator> =
        (0..).zip(&tokens).map(|(seed, token)| annotator::seeded(&server.url, token, seed)).collect();
    let alone: Vec<Duration> =
        (0..settings.head_start).map_while(|_| annotators[0].cycle().transpose()).collect::<Result<_>>()?;

    let end = Instant::now() + Duration::from_secs(settings.seconds);
    let (elapsed, cycles) = timed(|| run_loop(&mut annotators, || Instant::now() < end))?;
    let peak = server.memory("VmHWM");
    let manager = Client::with_token(&server.url, &manager);
    let (progress_time, progress) =
        timed(|| manager.get("/api/v1/projects/bench/layers/entities/progress")?.ok())?;
    let (export, file) = timed(|| manager.get("/api/v1/projects/bench/export?lens=omax")?.ok())?;
    let gold = &progress.json()["stages"]["gold"];
    ensure!(*gold == file.text().lines().count(), "the export lacks some of the {gold} gold units");

    let mebibytes = |memory: Option<f64>| memory.map_or("n/a".into(), |memory| format!("{memory:.0} MiB"));
    println!(
        "| {units} | {:.2} s | {} | {} | {:.0} | {} | {} | {} | {} | {gold} units in {:.2} s |",
        import.as_secs_f64(),
        milliseconds(start),
        mebibytes(idle),
        cycles.len() as f64 / elapsed.as_secs_f64(),
        percentile(&cycles, 50),
        percentile(&cycles, 99),
        mebibytes(peak),
        milliseconds(progress_time),
        export.as_secs_f64(),
    );
    if !alone.is_empty() {
        let tenth = alone.len().div_ceil(10);
        let (first, last) = (percentile(&alone[..tenth], 50), percentile(&alone[alone.len() - tenth..], 50));
        eprintln!("alone for {} units: p50 {first} in the first tenth, {last} in the last", alone.len());
    }
    Ok(())
}
