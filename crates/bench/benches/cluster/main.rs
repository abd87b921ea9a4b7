//! Measures how many annotators a server carries, and puts two servers through a trial of failures:
//! `cargo bench -p goldlens-bench --bench cluster -- --help`. It starts a PostgreSQL server of its own.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use goldlens_bench::{
    Balancer, Client, Crowd, Habits, Installation, LAYER, OwnPostgres, Server, Shift, Subject, Trial,
    milliseconds, percentile, timed,
};

/// Once more than one request in a hundred is slower, no larger crowd is tried.
const SLOW: Duration = Duration::from_millis(100);
const UNITS: usize = 30_000;

#[derive(Parser)]
struct Settings {
    /// The crowds to try. An annotator takes 20 s for a unit, and saves four drafts of it
    #[arg(long, value_delimiter = ',', default_value = "1000,2000,4000,8000,16000,32000")]
    annotators: Vec<u32>,
    /// Signed-in people, each with a connection to each server. They work faster to stand for a larger crowd
    #[arg(long, default_value_t = 400)]
    desks: u32,
    /// For how long each crowd is timed
    #[arg(long, default_value_t = 5)]
    seconds: u64,
    /// Leave out the trial of failures
    #[arg(long)]
    no_trial: bool,
    #[command(flatten)]
    subject: Subject,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    let binary = settings.subject.binary()?;
    println!("| Database | Servers | Annotators | Requests/s | Units/s | p50 | p99 | Memory per server |");
    println!("|---|---:|---:|---:|---:|---:|---:|---:|");
    measure(&settings, &binary, None)?;
    match &settings.subject.postgres {
        Some(url) => measure(&settings, &binary, Some(url))?,
        None => measure(&settings, &binary, Some(&OwnPostgres::new()?.url))?,
    }
    if !settings.no_trial {
        let report = Trial { people: 200, units: 2_000, documents: 20_000 }.run(&binary)?;
        println!(
            "\nIn the trial all {} submissions were kept. {} requests were sent again, and {} of 4 jobs were taken up \
             again. Without the database a refusal took {} at most, and both servers answered {} after its return.",
            report.submissions,
            report.retries,
            report.jobs_taken_up_again,
            milliseconds(report.refusal),
            milliseconds(report.recovery),
        );
    }
    Ok(())
}

fn measure(settings: &Settings, binary: &Path, postgres: Option<&str>) -> Result<()> {
    let site = Installation::new(binary, postgres)?;
    let (mut crowd, first) = Crowd::gather(&site, settings.desks as usize, UNITS)?;
    // Hashing everyone's password at once is no part of working, and would show in its memory.
    drop(first);
    let mut servers = vec![site.start(&["serve"])?];
    raise(settings, &mut crowd, if postgres.is_some() { "PostgreSQL" } else { "SQLite" }, &servers)?;
    if postgres.is_some() {
        servers.push(site.start(&["serve"])?);
        raise(settings, &mut crowd, "PostgreSQL", &servers)?;
    }
    Ok(())
}

/// Prints a row for each crowd, up to the first that is served slowly.
fn raise(settings: &Settings, crowd: &mut Crowd, database: &str, servers: &[Server]) -> Result<()> {
    let (balancer, manager) =
        (Balancer::over(servers), Client::with_token(&servers[0].url, &crowd.manager_token));
    let standing_for = |annotators| Habits {
        pause: Habits::ORDINARY.pause * settings.desks / annotators,
        ..Habits::ORDINARY
    };
    // Everyone connects, and takes their first tasks.
    crowd.work(&balancer, standing_for(2 * settings.desks), |shift| {
        shift.wait_for_submissions(settings.desks as usize / 3)
    })?;
    for &annotators in &settings.annotators {
        let timing = |shift: &Shift| {
            let (elapsed, ()) = timed(|| watch(&manager, settings.seconds))?;
            ensure!(shift.retries.load(Relaxed) == 0, "some requests were not answered");
            Ok((elapsed.as_secs_f64(), shift.take_times(), shift.submissions.load(Relaxed)))
        };
        let (seconds, times, units) = crowd.work(&balancer, standing_for(annotators), timing)?;
        let memory = servers.iter().filter_map(|server| server.memory("VmRSS")).reduce(f64::max);
        println!(
            "| {database} | {} | {annotators} | {:.0} | {:.0} | {} | {} | {} |",
            servers.len(),
            times.len() as f64 / seconds,
            units as f64 / seconds,
            percentile(&times, 50),
            percentile(&times, 99),
            memory.map_or("n/a".into(), |memory| format!("{memory:.0} MiB")),
        );
        if times.iter().filter(|time| **time > SLOW).count() * 100 > times.len() {
            break;
        }
    }
    Ok(())
}

/// As four managers would, whose open overviews each ask every four seconds.
fn watch(manager: &Client, seconds: u64) -> Result<()> {
    for _ in 0..seconds {
        std::thread::sleep(Duration::from_secs(1));
        manager.get(&format!("/api/v1{LAYER}/progress"))?.ok()?;
    }
    Ok(())
}
