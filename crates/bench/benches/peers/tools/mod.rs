//! What the benchmark needs of a tool. Each is driven by the fewest calls that get and store a unit.

mod doccano;
mod goldlens;
mod label_studio;
mod potato;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use goldlens_bench::Subject;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::corpus::{Corpus, Span};
use crate::session::Session;
use crate::site::Site;
use crate::work::Submitted;

/// How many annotators have accounts.
pub const ACCOUNTS: u8 = 16;
const MANAGER: &str = "manager";
const PASSWORD: &str = "a-password-for-benchmarks";

pub fn annotators() -> Vec<String> {
    (1..=ACCOUNTS).map(|number| format!("annotator-{number}")).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ToolName {
    Goldlens,
    Ls,
    Potato,
    Doccano,
}

pub trait Tool: Sync {
    fn version(&self) -> Result<String>;

    /// Makes the accounts, and an empty project for spans with two annotators a unit.
    fn set_up(&self, site: &mut Site) -> Result<()>;

    /// The programs that together serve on this port of 127.0.0.1.
    fn servers(&self, site: &Site, port: u16) -> Result<Vec<Command>>;

    /// The path of what a visitor sees first.
    fn first_page(&self) -> &'static str;

    fn sign_in(&self, session: &mut Session, name: &str) -> Result<()>;

    /// Starts the server, and gives the time from handing it the file until it has taken the file in.
    fn import(&self, site: &mut Site, corpus: &Corpus) -> Result<Duration>;

    /// `finished` is the unit that this person has just submitted.
    fn next(&self, session: &mut Session, finished: Option<Unit>) -> Result<Option<Unit>>;

    /// In a retry, part of the submission may be stored already.
    fn submit(&self, session: &mut Session, unit: Unit, spans: &[Span], is_retry: bool) -> Result<()>;

    /// Does whatever must follow before the first annotator's spans are exported.
    fn conclude(&self, _: &Site) -> Result<()> {
        Ok(())
    }

    fn export(&self, site: &Site, submitted: &[Submitted]) -> Result<Vec<Exported>>;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    /// What the tool calls it.
    pub id: u64,
    /// What the corpus calls it.
    pub number: usize,
    pub is_review: bool,
}

/// One person's spans in a unit or, with no person, its gold.
pub struct Exported {
    pub number: usize,
    pub person: Option<String>,
    pub text: Option<String>,
    pub spans: Vec<(usize, usize)>,
}

#[derive(Deserialize)]
struct Place {
    start: usize,
    end: usize,
}

/// A peer's folder, as `install.sh` makes it.
struct Installed(PathBuf);

impl ToolName {
    pub fn title(self) -> &'static str {
        match self {
            ToolName::Goldlens => "Goldlens",
            ToolName::Ls => "Label Studio",
            ToolName::Potato => "Potato",
            ToolName::Doccano => "doccano",
        }
    }

    pub fn is_peer(self) -> bool {
        self != ToolName::Goldlens
    }

    pub fn find(self, peers_root: &Path, subject: &Subject) -> Result<Box<dyn Tool>> {
        let installed = |folder| std::path::absolute(peers_root.join(folder)).map(Installed);
        Ok(match self {
            ToolName::Goldlens => Box::new(goldlens::Goldlens(
                subject.binary()?.canonicalize().context("there is no such binary")?,
            )),
            ToolName::Ls => Box::new(label_studio::LabelStudio(installed("ls")?)),
            ToolName::Potato => Box::new(potato::Potato(installed("potato")?)),
            ToolName::Doccano => Box::new(doccano::Doccano(installed("doccano")?)),
        })
    }
}

impl Installed {
    fn program(&self, name: &str) -> PathBuf {
        self.0.join("venv/bin").join(name)
    }

    /// Where an empty database is kept between runs, since making one takes up to a minute.
    fn blank(&self) -> PathBuf {
        self.0.join("blank")
    }

    fn version(&self, package: &str) -> Result<String> {
        self.python(&format!("from importlib.metadata import version; print(version('{package}'))"))
    }

    fn python(&self, program: &str) -> Result<String> {
        printed_by(Command::new(self.program("python")).args(["-c", program]))
    }
}

fn printed_by(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

fn json_lines<T: DeserializeOwned>(file: &[u8]) -> Result<Vec<T>> {
    Ok(serde_json::Deserializer::from_slice(file).into_iter().collect::<Result<_, _>>()?)
}

fn offsets<'a>(places: impl IntoIterator<Item = &'a Place>) -> Vec<(usize, usize)> {
    places.into_iter().map(|place| (place.start, place.end)).collect()
}
