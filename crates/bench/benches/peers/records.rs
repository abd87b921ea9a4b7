//! The raw measurements, in `measurements.jsonl`. Each is added as soon as it is taken, and none is removed.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::fs::File;
use std::io::Write;
use std::num::ParseIntError;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Settings;
use crate::processes::mebibytes;
use crate::tools::ToolName;

const FILE: &str = "measurements.jsonl";

/// What is measured on one fresh installation of a tool.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Units(usize),
    Browser,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub units: Vec<usize>,
    pub annotators: u8,
    pub seconds: u64,
    pub machine: String,
    /// It is merged into the run before it.
    merges: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Run(Run),
    Measurement { tool: ToolName, part: Part, name: String, value: Value },
}

pub struct Records {
    folder: PathBuf,
    file: File,
}

/// Takes the measurements of one part.
pub struct Sheet<'a> {
    records: &'a mut Records,
    pub tool: ToolName,
    part: Part,
}

/// The last whole run, with what has been merged into it.
pub struct Results {
    pub run: Run,
    pub parts: BTreeMap<(ToolName, Part), Measured>,
}

#[derive(Default)]
pub struct Measured {
    /// Each measurement, under its name.
    pub values: Value,
    /// How many merges after the run it was taken.
    pub merge: usize,
}

impl Run {
    pub fn begin(settings: &Settings) -> Result<Run> {
        let Settings { ref units, annotators, seconds, merge: merges, .. } = *settings;
        ensure!(units.is_sorted_by(|smaller, larger| smaller < larger), "--units must rise");
        let processors = std::fs::read_to_string("/proc/cpuinfo")?;
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let machine = format!(
            "{} cores ({}), {:.0} GiB, Linux {}",
            std::thread::available_parallelism()?,
            model.map_or(std::env::consts::ARCH, |(_, name)| name),
            mebibytes("/proc/meminfo", "MemTotal:").context("the memory has a size")? / 1024.0,
            std::fs::read_to_string("/proc/sys/kernel/osrelease")?.trim_end(),
        );
        Ok(Run { units: units.clone(), annotators, seconds, machine, merges })
    }

    pub fn small(&self) -> usize {
        self.units[0]
    }

    /// The largest size that the peers are given.
    pub fn large(&self) -> usize {
        self.units.get(1).copied().unwrap_or(self.small())
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.units.iter().copied().map(Part::Units).chain([Part::Browser])
    }
}

impl Records {
    pub fn open(folder: &Path, run: Run) -> Result<Records> {
        std::fs::create_dir_all(folder)?;
        let file = File::options().create(true).append(true).open(folder.join(FILE))?;
        file.try_lock().context("another run is using the results folder")?;
        let mut records = Records { folder: folder.canonicalize()?, file };
        if run.merges {
            let saved = Run { merges: true, ..records.current()?.run };
            ensure!(saved == run, "the saved run had other settings: {saved:?}");
        }
        records.add(&Line::Run(run))?;
        Ok(records)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn sheet(&mut self, tool: ToolName, part: Part) -> Sheet<'_> {
        Sheet { records: self, tool, part }
    }

    pub fn current(&self) -> Result<Results> {
        let (mut results, mut merge) = (None, 0);
        for line in std::fs::read_to_string(self.folder.join(FILE))?.lines() {
            match serde_json::from_str(line)? {
                Line::Run(Run { merges: true, .. }) => merge += 1,
                Line::Run(run) => (results, merge) = (Some(Results { run, parts: BTreeMap::new() }), 0),
                Line::Measurement { tool, part, name, value } => {
                    let parts = &mut results.as_mut().context("a measurement belongs to a run")?.parts;
                    let measured = parts.entry((tool, part)).or_default();
                    if measured.merge != merge {
                        *measured = Measured { values: Value::Null, merge };
                    }
                    measured.values[name] = value;
                }
            }
        }
        results.context("there is no saved run to merge into")
    }

    fn add(&mut self, line: &Line) -> Result<()> {
        Ok(self.file.write_all(format!("{}\n", serde_json::to_string(line)?).as_bytes())?)
    }
}

impl Sheet<'_> {
    pub fn save(&mut self, name: &str, value: Value) -> Result<()> {
        eprintln!("{}, {}: {name} {value}", self.tool.title(), self.part);
        self.records.add(&Line::Measurement { tool: self.tool, part: self.part, name: name.into(), value })
    }
}

impl FromStr for Part {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Part, ParseIntError> {
        if text == "browser" { Ok(Part::Browser) } else { text.parse().map(Part::Units) }
    }
}

impl Display for Part {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Part::Units(units) => write!(formatter, "{units}"),
            Part::Browser => write!(formatter, "browser"),
        }
    }
}
