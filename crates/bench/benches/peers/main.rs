//! Measures Goldlens, Label Studio, Potato and doccano side by side, on Linux:
//!
//! ```sh
//! crates/bench/benches/peers/install.sh ~/peers
//! npm ci --prefix end2end
//! GOLDLENS_CORPORA=… cargo bench -p goldlens-bench --bench peers -- --peers-root ~/peers
//! ```

mod audit;
mod browser;
mod corpus;
mod processes;
mod project;
mod records;
mod rows;
mod session;
mod site;
mod table;
mod tools;
mod work;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use goldlens_bench::Subject;
use serde_json::json;

use corpus::Corpus;
use records::{Part, Records, Run};
use site::Site;
use tools::{ACCOUNTS, Tool, ToolName};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[derive(Parser)]
struct Settings {
    /// The folder that install.sh has filled
    #[arg(long, env = "PEERS_ROOT")]
    peers_root: PathBuf,
    /// The folder that holds in-media-res
    #[arg(long, env = "GOLDLENS_CORPORA")]
    corpora: PathBuf,
    /// With none, and --merge, the saved table is printed
    #[arg(long, value_delimiter = ',', num_args = 0.., default_values = ["goldlens", "ls", "potato", "doccano"])]
    tools: Vec<ToolName>,
    /// A small project, a large one, and any larger ones for Goldlens alone
    #[arg(long, value_delimiter = ',', default_value = "10000,100000,1000000")]
    units: Vec<usize>,
    #[arg(long, default_value_t = ACCOUNTS, value_parser = clap::value_parser!(u8).range(1..=ACCOUNTS.into()))]
    annotators: u8,
    /// The longest that a loop runs; it also ends when the work does
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    /// Only these parts: sizes from --units, or `browser`
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Puts these measurements, marked, in place of the last run's, and keeps the rest of it
    #[arg(long)]
    merge: bool,
    /// The folder for the measurements, the table, the logs and the scratch databases [default: target/peers]
    #[arg(long)]
    results: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    ensure!(settings.subject.postgres.is_none(), "each tool is measured on its embedded store");
    let folder = settings.results.clone().unwrap_or_else(|| PathBuf::from(CHECKOUT).join("target/peers"));
    let corpus = Corpus::read(&settings.corpora)?;
    // Whatever is not installed shows now, and not minutes into the run.
    let tools: Vec<_> = settings.tools.iter().map(|name| find(*name, &settings)).collect::<Result<_>>()?;
    let run = Run::begin(&settings)?;
    let mut records = Records::open(&folder, run.clone())?;

    let mut failures = 0;
    // Figures that are compared are taken close together.
    for part in run.parts().filter(|part| settings.only.is_empty() || settings.only.contains(part)) {
        for (name, tool, version) in &tools {
            if name.is_peer() && matches!(part, Part::Units(units) if units > run.large()) {
                continue;
            }
            let start = Instant::now();
            let site = Site::new(tool.as_ref(), records.folder(), &format!("{name:?}-{part}").to_lowercase());
            let mut sheet = records.sheet(*name, part);
            sheet.save("version", json!(version))?;
            let outcome = site.and_then(|mut site| match part {
                Part::Browser => browser::measure(&mut site, &corpus, &mut sheet),
                Part::Units(units) => project::measure(&mut site, &corpus.repeated(units), &run, &mut sheet),
            });
            if let Err(error) = outcome {
                failures += 1;
                sheet.save("failure", json!(format!("{error:#}")))?;
            }
            sheet.save("seconds_in_all", json!(start.elapsed().as_secs()))?;
        }
    }

    let table = table::render(&records.current()?);
    std::fs::write(records.folder().join("table.md"), &table)?;
    println!("{table}");
    ensure!(failures == 0, "{failures} parts failed; the logs are in {}", records.folder().display());
    Ok(())
}

/// The tool, and its version.
fn find(name: ToolName, settings: &Settings) -> Result<(ToolName, Box<dyn Tool>, String)> {
    let tool = name.find(&settings.peers_root, &settings.subject)?;
    let version = tool.version().with_context(|| format!("{} is not installed", name.title()))?;
    Ok((name, tool, version))
}
