//! Has `end2end/bench/peers.ts` annotate in Chromium, and then looks for its marks in the export.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::corpus::Corpus;
use crate::records::Sheet;
use crate::site::Site;
use crate::tools::annotators;
use crate::{CHECKOUT, audit};

/// So few that no tool's page waits for its database.
const UNITS: usize = 200;
/// With more emoji than line ends, miscounting both cannot come out right.
const OPENING: &str = "🎉🎉🎉 Today\r\nin Lisbon : ";
const WORD: &str = "Lisbon";

pub fn measure(site: &mut Site, corpus: &Corpus, sheet: &mut Sheet) -> Result<()> {
    let (tool, corpus) = (site.tool, corpus.repeated(UNITS).each_after(OPENING));
    tool.set_up(site)?;
    tool.import(site, &corpus)?;
    let cookies = site.sign_in(&annotators()[0])?.cookies;
    site.settle(Duration::ZERO);

    let report = site.folder.join("browser.json");
    let order =
        json!({ "tool": sheet.tool, "url": site.url, "cookies": cookies, "word": WORD, "report": report });
    let mut playwright = Command::new("node_modules/.bin/playwright");
    playwright.current_dir(format!("{CHECKOUT}/end2end")).env("GOLDLENS_PEER", order.to_string());
    playwright
        .args(["test", "-c", "bench", "bench/peers.ts", "--output"])
        .arg(site.folder.with_file_name("playwright"));
    let outcome = site.run(&mut playwright);

    // What was measured before a failure is kept.
    let report: Map<String, Value> = match std::fs::read(report) {
        Ok(report) => serde_json::from_slice(&report)?,
        Err(error) => return outcome.and(Err(error.into())),
    };
    report.iter().try_for_each(|(name, value)| sheet.save(name, value.clone()))?;
    outcome?;
    let marked: Vec<usize> =
        serde_json::from_value(report.get("marked").context("nothing was marked")?.clone())?;
    tool.conclude(site)?;
    let exported = tool.export(site, &[]).context("exporting")?;
    sheet.save("offsets", audit::of_offsets(&corpus, WORD, &marked, &exported))
}
