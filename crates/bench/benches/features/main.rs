//! Times every feature through its page, its API call and its command, at several sizes:
//! `cargo bench -p goldlens-bench --bench features -- --help`.

mod commands;
mod corpus;
mod crowd;
mod lead;
mod pages;
mod people;
mod project;
mod table;

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use goldlens_bench::{Installation, Subject};

use crate::project::Project;
use crate::table::{Table, grouped};

#[derive(Parser)]
struct Settings {
    #[arg(long, value_delimiter = ',', default_value = "1000,100000,1000000")]
    #[arg(value_parser = clap::value_parser!(u32).range(1000..))]
    units: Vec<u32>,
    #[arg(long, value_delimiter = ',', default_value = "pages,commands,annotators")]
    parts: Vec<Part>,
    /// For how long, at least, annotators are timed beside each kind of work
    #[arg(long, default_value_t = 4)]
    seconds: u64,
    /// After how many seconds a command is stopped
    #[arg(long, default_value_t = 45)]
    limit: u64,
    /// Keep each size's folder and database
    #[arg(long)]
    keep: bool,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Pages,
    Commands,
    Annotators,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    let (binary, began) = (settings.subject.binary()?, Instant::now());
    let mut tables = [
        "Page, in ms: first / later / after new gold / API",
        "Long work",
        "An annotator's cycle, in ms: p50 / p99",
    ]
    .map(Table::new);
    for units in settings.units.iter().map(|units| *units as usize) {
        eprintln!("{} units, after {} s", grouped(units), began.elapsed().as_secs());
        tables.iter_mut().for_each(|table| table.begin_column(units));
        let site = Installation::new(&binary, settings.subject.postgres.as_deref())?;
        if let Err(error) = measure(&site, units, &settings, &mut tables) {
            tables[1].record("Building the project", Err(error));
        }
        if settings.keep {
            eprintln!("Kept in {}", site.path("").display());
            std::mem::forget(site);
        }
    }
    tables.iter().for_each(|table| print!("{table}"));
    println!("\nBold is over the bar: 200 ms for a page, and 100 ms for a cycle.");
    println!("† The page showed its progress. ‡ It showed earlier figures, and said so.");
    eprintln!("Done after {} s", began.elapsed().as_secs());
    Ok(())
}

fn measure(site: &Installation, units: usize, settings: &Settings, tables: &mut [Table; 3]) -> Result<()> {
    let [pages, long, cycles] = tables;
    let mut project = Project::build(site, units, long)?;
    if settings.parts.contains(&Part::Pages)
        && let Err(error) = pages::time_pages(&mut project, units, pages, long)
    {
        pages.record("Finding the pages", Err(error));
    }
    let mut project = project.restart(site, long)?;
    if settings.parts.contains(&Part::Commands) {
        commands::time_commands(site, units, Duration::from_secs(settings.limit), long);
        commands::time_long_calls(site, &project.lead, units, long);
    }
    let window = Duration::from_secs(settings.seconds);
    if settings.parts.contains(&Part::Annotators)
        && let Err(error) = crowd::time_crowd(site, &mut project, (units, window), cycles)
    {
        cycles.record("Preparing the work", Err(error));
    }
    Ok(())
}
