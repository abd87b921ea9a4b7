//! A local knowledge base: one file that never changes, and is read in place.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Hit, Lookup, NameQuery, Source, Unavailable};

pub struct KnowledgeBase {
    name: String,
    summary: Summary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub entities: u64,
    pub names: u64,
    pub redirects: u64,
    pub same_as: u64,
    pub languages: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BuildOptions {
    /// Keep only names and descriptions in these languages. Empty keeps all.
    pub languages: Vec<String>,
    /// The language of names that state none.
    pub language: Option<String>,
    /// Put before a table's ids that are not links.
    pub id_prefix: Option<String>,
    pub encoding: Option<String>,
    /// Leave out records that cannot be read, instead of stopping at the first.
    pub skip_bad: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildReport {
    pub summary: Summary,
    /// For people: how each file was read, and what was left out.
    pub notes: Vec<String>,
}

/// A file to build from, and what messages call it.
pub struct Input {
    pub name: String,
    pub path: PathBuf,
}

/// Writes `out` whole or not at all. A lone input that is already a knowledge base is checked and copied.
/// `progress` is told the share that is done, and stops the build by returning false (`ErrorKind::Interrupted`).
/// A fault in the input is `ErrorKind::InvalidData`, with a message for people that names its place.
pub fn build(
    _inputs: &[Input],
    _options: &BuildOptions,
    _out: &Path,
    _progress: &mut dyn FnMut(f64) -> bool,
) -> io::Result<BuildReport> {
    Err(io::ErrorKind::Unsupported.into())
}

impl KnowledgeBase {
    pub fn open(_path: &Path, name: &str) -> io::Result<KnowledgeBase> {
        Ok(KnowledgeBase { name: name.into(), summary: Summary::default() })
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }
}

impl Source for KnowledgeBase {
    fn name(&self) -> &str {
        &self.name
    }

    fn find(&self, _query: &NameQuery) -> Result<Vec<Hit>, Unavailable> {
        Ok(Vec::new())
    }

    fn look_up(&self, _id: &str, _language: Option<&str>) -> Result<Lookup, Unavailable> {
        Ok(Lookup::Foreign)
    }
}
