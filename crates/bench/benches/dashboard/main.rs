//! Measures what judges and managers look at, on a corpus of which a tenth is gold:
//! `cargo bench -p goldlens-bench --bench dashboard -- --help`.

mod corpus;
mod lead;
mod people;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use goldlens_bench::{Annotator, Installation, Subject, percentile, run_loop, timed};

use crate::lead::{Lead, views};

#[derive(Parser)]
struct Settings {
    #[arg(long, default_value_t = 1_000_000)]
    units: u64,
    #[arg(long, default_value_t = 16)]
    annotators: u64,
    /// How often each page and call is timed
    #[arg(long, default_value_t = 15)]
    repeats: usize,
    /// How long the work loop is timed, both with and without a lead who looks on
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    /// The lead's pause between pages, in milliseconds. An open dashboard asks every 4,000
    #[arg(long, default_value_t = 500)]
    pause: u64,
    #[command(flatten)]
    subject: Subject,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    let binary = settings.subject.binary()?;
    let site = Installation::new(&binary, settings.subject.postgres.as_deref())?;
    corpus::write(&site.path("units.jsonl"), settings.units.try_into()?)?;
    site.run(&["project", "create", "bench", "--unit", "document", "--seed", "1"])?;
    let (import, _) = timed(|| site.run(&["import", "bench", "units.jsonl"]))?;
    println!("Imported {} units in {:.1} s.", settings.units, import.as_secs_f64());
    let server = site.start(&["serve"])?;
    let lead = Lead::sign_in(&site, &server.url)?;
    let person = |number| {
        let token = site.add_member("bench", &format!("annotator-{number}"), "annotator")?;
        Ok(people::seeded(&server.url, &token, number))
    };
    let mut annotators: Vec<Annotator> = (1..=settings.annotators).map(person).collect::<Result<_>>()?;

    let (work, cycles) = timed(|| reach_gold(&lead, &mut annotators, settings.units / 10))?;
    println!("Worked for {:.1} s, in {cycles} cycles.", work.as_secs_f64());
    // Reviews go out first, so otherwise the inbox would be all but empty.
    let waiting = settings.units / 200;
    annotators.iter_mut().for_each(|annotator| annotator.only_annotates = true);
    run_cycles(&mut annotators, 2 * waiting)?;
    annotators.iter_mut().for_each(|annotator| annotator.only_annotates = false);
    let (settling, ()) = timed(|| lead.wait_for_background())?;
    println!("Background work had settled {:.1} s later.", settling.as_secs_f64());
    println!("Units by stage: {}", lead.ask("/progress")?["stages"]);

    time_views(&lead, settings.repeats)?;
    run_cycles(&mut annotators, waiting)?;
    time_work(&lead, &mut annotators, &settings)?;
    if let Some(peak) = server.memory("VmHWM") {
        println!("\nThe server's peak memory was {peak:.0} MiB.");
    }
    Ok(())
}

/// Gives the number of cycles that it took.
fn reach_gold(lead: &Lead, annotators: &mut [Annotator], wanted: u64) -> Result<usize> {
    let mut cycles = 0;
    loop {
        let gold = lead.ask("/progress")?["stages"]["gold"].as_u64().context("progress counts the gold")?;
        if gold >= wanted {
            return Ok(cycles);
        }
        eprintln!("{gold} of {wanted} units are gold");
        // A unit takes at least three cycles.
        let done = run_cycles(annotators, 3 * (wanted - gold).clamp(10, 10_000))?;
        ensure!(done > 0, "the work has stopped short; it needs at least three annotators");
        cycles += done;
    }
}

fn run_cycles(annotators: &mut [Annotator], cycles: u64) -> Result<usize> {
    let begun = AtomicU64::new(0);
    Ok(run_loop(annotators, || begun.fetch_add(1, Ordering::Relaxed) < cycles)?.len())
}

fn time_views(lead: &Lead, repeats: usize) -> Result<()> {
    println!("\n| | Page, median | Page, worst | API, median | API, worst |\n|---|---:|---:|---:|---:|");
    for (name, page, call) in views() {
        let pages: Vec<Duration> = (0..repeats).map(|_| lead.time_page(&page)).collect::<Result<_>>()?;
        let calls: Vec<Duration> = (0..repeats).map(|_| lead.time_call(&call)).collect::<Result<_>>()?;
        let cells =
            [pages, calls].map(|times| [50, 100].map(|percent| percentile(&times, percent)).join(" | "));
        let found = lead.ask(&call)?["total"].as_u64().map(|total| format!(" ({total} found)"));
        let name = name.to_owned() + &found.unwrap_or_default();
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}

/// The two cases take turns, so that neither has the smaller database or the quieter machine.
fn time_work(lead: &Lead, annotators: &mut [Annotator], settings: &Settings) -> Result<()> {
    let (mut cycles, mut elapsed, mut pages) = ([Vec::new(), Vec::new()], [Duration::ZERO; 2], Vec::new());
    let mut addresses = views().into_iter().map(|(_, page, _)| page).cycle();
    for is_watched in [false, true, true, false] {
        let end = Instant::now() + Duration::from_secs(settings.seconds) / 2;
        let (time, turn) = std::thread::scope(|scope| {
            let work = scope.spawn(|| timed(|| run_loop(annotators, || Instant::now() < end)));
            while is_watched && !work.is_finished() {
                pages.push(lead.time_page(&addresses.next().unwrap_or_default())?);
                std::thread::sleep(Duration::from_millis(settings.pause));
            }
            work.join().map_err(|_| anyhow!("the work loop panicked"))?
        })?;
        elapsed[usize::from(is_watched)] += time;
        cycles[usize::from(is_watched)].extend(turn);
    }
    println!("\n| Annotators | Cycles/s | p50 | p99 |\n|---|---:|---:|---:|");
    for ((name, cycles), elapsed) in
        ["Alone", "While a lead opens those pages"].into_iter().zip(cycles).zip(elapsed)
    {
        let rate = cycles.len() as f64 / elapsed.as_secs_f64();
        println!("| {name} | {rate:.0} | {} | {} |", percentile(&cycles, 50), percentile(&cycles, 99));
    }
    let (median, worst) = (percentile(&pages, 50), percentile(&pages, 100));
    println!(
        "\nThe {} pages opened meanwhile took {median} at the median, and {worst} at worst.",
        pages.len()
    );
    Ok(())
}
