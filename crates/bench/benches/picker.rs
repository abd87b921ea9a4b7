//! Times the link picker's requests over loopback: `cargo bench -p goldlens-bench --bench picker -- FOLDER`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use goldlens_bench::{Client, Installation, Subject, percentile, timed};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

const UNITS: usize = 250;
const JOINTS: [&str; 4] = [" met ", " at ", " with ", "."];

#[derive(Parser)]
struct Settings {
    /// Where the linker's benchmark `bases` has kept names.csv and names.kb
    folder: PathBuf,
    #[command(flatten)]
    subject: Subject,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    let site = Installation::new(&settings.subject.binary()?, settings.subject.postgres.as_deref())?;
    let (folder, mut random) = (settings.folder.canonicalize()?, StdRng::seed_from_u64(1));
    let table = fs::read_to_string(folder.join("names.csv"))?;
    let labels: Vec<&str> = table.lines().skip(1).filter_map(|row| row.split(',').nth(1)).collect();
    let units: Vec<Vec<&str>> =
        (0..UNITS).map(|_| labels.sample(&mut random, JOINTS.len()).copied().collect()).collect();
    let lines = units.iter().enumerate().map(|(id, names)| {
        let text: String = names.iter().zip(JOINTS).flat_map(|(name, joint)| [name, joint]).collect();
        json!({ "id": id.to_string(), "text": text, "language": "en" }).to_string() + "\n"
    });
    fs::write(site.path("units.jsonl"), lines.collect::<String>())?;
    site.run(&["project", "create", "bench", "--unit", "document"])?;
    site.run(&["import", "bench", "units.jsonl"])?;
    let (adding, _) =
        timed(|| site.run(&["kb", "add", "bench", "names", &folder.join("names.kb").to_string_lossy()]))?;
    let (token, server) = (site.add_member("bench", "annotator", "annotator")?, site.start(&["serve"])?);
    let (client, layer) = (Client::with_token(&server.url, &token), "/api/v1/projects/bench/layers/entities");
    let (warming, ()) = timed(|| {
        while client.get(&format!("{layer}/entities?id=Q1"))?.ok()?.json()["entities"][0].is_null() {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        Ok(())
    })?;
    println!("The base is added in {adding:.1?}, and in use {warming:.1?} after the start.\n");

    let mut times = [
        ("Opening", Vec::new()),
        ("Typing the start of a name", Vec::new()),
        ("Typing a name with a slip", Vec::new()),
    ];
    for _ in 0..UNITS {
        let task = client.post(&format!("{layer}/next"), &json!(null))?.ok()?.json();
        let names =
            &units[task["document"].as_str().context("a task names its document")?.parse::<usize>()?];
        let mut start = 0;
        let spans = Vec::from_iter(names.iter().zip(JOINTS).map(|(name, joint)| {
            let end = start + name.chars().count();
            json!({ "start": std::mem::replace(&mut start, end + joint.len()), "end": end, "label": "ORG" })
        }));
        for span in &spans {
            let mut letters: Vec<char> =
                labels.choose(&mut random).context("the table is empty")?.chars().collect();
            let at = random.random_range(1..letters.len());
            let begun = String::from_iter(&letters[..at]);
            letters.swap(at - 1, at);
            for (typed, (_, times)) in
                [String::new(), begun, String::from_iter(letters)].into_iter().zip(&mut times)
            {
                let mut query = span.clone();
                (query["spans"], query["typed"]) = (json!(spans), json!(typed));
                times.push(
                    timed(|| client.post(&format!("/api/v1/tasks/{}/candidates", task["id"]), &query)?.ok())?
                        .0,
                );
            }
        }
        client.post(&format!("/api/v1/tasks/{}/submit", task["id"]), &json!({ "spans": spans }))?.ok()?;
    }
    println!("| | p50 | p99 |\n|---|---:|---:|");
    for (what, times) in times {
        println!("| {what} | {} | {} |", percentile(&times, 50), percentile(&times, 99));
    }
    Ok(())
}
