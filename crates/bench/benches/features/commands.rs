//! Long work: commands, each with its peak memory, and the API calls that do the same.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use goldlens_bench::{Installation, LAYER, timed};
use serde_json::json;

use crate::lead::{Lead, PROJECT};
use crate::table::{Table, seconds};

/// Above this size, what only repeats another row's work, or learns from a sample of a fixed size, is left out.
const LARGEST_FOR_ALL: usize = 100_000;

/// Runs a command line until it ends, or until `limit`. Gives its cell: the time and the peak memory.
pub fn run(site: &Installation, line: &str, limit: Duration) -> Result<String> {
    let (log, began, mut peak) = (site.path("command.log"), Instant::now(), None);
    let mut command = site.command(&Vec::from_iter(line.split(' ')));
    let mut process = command.stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?;
    while began.elapsed() < limit {
        if let Some(status) = process.try_wait()? {
            ensure!(status.success(), "{line}: {status}: {}", fs::read_to_string(log)?);
            let peak = peak.map(|peak| format!(", {peak} MiB")).unwrap_or_default();
            return Ok(seconds(began.elapsed()) + &peak);
        }
        peak = peak_memory(process.id()).or(peak);
        std::thread::sleep(
            (began.elapsed() / 200).clamp(Duration::from_millis(1), Duration::from_millis(20)),
        );
    }
    process.kill()?;
    process.wait()?;
    Ok(format!("**over {} s**", limit.as_secs()))
}

fn peak_memory(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kib.parse::<u64>().ok()? / 1024)
}

/// Each a name, a command line, and whether it runs at every size.
const ON_THE_PROJECT: [(&str, &str, bool); 12] = [
    ("`export`, JSONL", "export bench --to jsonl -o out.jsonl", true),
    ("`export`, IOB2 under MAX", "export bench --to iob2 --lens max -o out.iob2", true),
    ("`export`, NIF under OMAX", "export bench --to nif --lens omax -o out.ttl", false),
    ("`set split`", "set split bench", false),
    ("`set core`", "set core bench core --size 10%", true),
    ("`set stats`", "set stats bench", false),
    ("`release download`", "release download bench v1 -o v1.zip", true),
    ("`release diff`", "release diff bench", true),
    ("`run download`", "run download bench system -o system.jsonl", true),
    ("`run link`, the gold's mentions", "run link bench --mentions gold --run linker", false),
    ("`links audit`", "links audit bench", true),
    ("`links clusters`", "links clusters bench", false),
];

const KEEPING: [(&str, &str, bool); 4] = [
    ("`backup`", "backup backup.zip", true),
    ("`restore`", "restore backup.zip --database restored.db", true),
    ("`project archive`", "project archive bench -o project.zip", false),
    ("`project open`", "project open project.zip --database opened.db", false),
];

const ON_FILES: [(&str, &str, bool); 8] = [
    ("`check`", "check gold.jsonl", true),
    ("`convert`, to IOB2 under MAX", "convert gold.jsonl --to iob2 --lens max -o converted.iob2", true),
    ("`score`", "score gold.jsonl run.jsonl", true),
    ("`agree`", "agree gold.jsonl run.jsonl", true),
    ("`validate --no-silver`", "validate gold.jsonl run.jsonl --no-silver --min-score 50", true),
    ("`train`", "train gold.jsonl --layer entities -o entities.model", false),
    ("`predict`", "predict entities.model gold.jsonl -o predicted.jsonl", false),
    ("`link`", "link gold.jsonl --relink --kb entities.kb -o linked.jsonl", false),
];

pub fn time_commands(site: &Installation, units: usize, limit: Duration, table: &mut Table) {
    let keeping = KEEPING.iter().filter(|_| site.run(&["backup", "--help"]).is_ok());
    for (name, line, is_for_all) in ON_THE_PROJECT.iter().chain(keeping).chain(&ON_FILES) {
        if *is_for_all || units <= LARGEST_FOR_ALL {
            table.record(name, run(site, line, limit));
        }
    }
}

pub fn time_long_calls(site: &Installation, lead: &Lead, units: usize, table: &mut Table) {
    let mut time = |name: &str, call: &dyn Fn() -> Result<()>| {
        table.record(&format!("API: {name}"), timed(call).map(|(time, ())| seconds(time)));
    };
    let get = |call: &str| lead.get(&format!("{PROJECT}{call}")).map(drop);
    time("export, JSONL under OMAX", &|| get("/export?format=jsonl&lens=omax"));
    if units > LARGEST_FOR_ALL {
        return;
    }
    let post = |call: &str, body| lead.post(&format!("{PROJECT}{call}"), &body).map(drop);
    let upload = |method, path: &str, file| lead.upload(method, path, &site.path(file)).map(drop);
    time("import of the texts", &|| upload("POST", "/projects/other/import", "texts.jsonl"));
    time("import of a run", &|| upload("PUT", &format!("{LAYER}/runs/uploaded"), "run.jsonl"));
    let recipe = json!({ "kind": "sample", "name": "drawn", "size": { "percent": 5 }, "seed": 2 });
    time("a sample", &|| post("/sets", recipe.clone()));
    time("a release", &|| post("/releases", json!({ "name": "v2" })));
    time("its download", &|| get("/releases/v2/download"));
}
