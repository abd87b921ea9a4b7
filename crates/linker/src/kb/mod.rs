//! A local knowledge base: one file that never changes, and is read in place.
//!
//! `inputs` turns files into facts, and `building` sorts those on disk into entities and indexes. `file`, `record`
//! and `index` lay the result out; `base` answers from it, with `stems` and `search`.

mod base;
mod building;
mod bytes;
mod file;
mod ids;
mod index;
mod inputs;
mod record;
mod search;
mod stems;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::base::KnowledgeBase;
use self::building::Pace;
pub use self::building::{Builder, NewEntity};
pub use self::file::is_knowledge_base;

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
    inputs: &[Input],
    options: &BuildOptions,
    out: &Path,
    progress: &mut dyn FnMut(f64) -> bool,
) -> io::Result<BuildReport> {
    let mut pace = Pace::new(progress);
    pace.tell(0.0)?;
    if let [only] = inputs
        && is_knowledge_base(&only.path)
    {
        return adopt(only, out);
    }
    // The system's folder for temporary files is often small, or held in memory.
    let mut builder =
        Builder::in_folder(options, file::folder_of(out)).map_err(|error| unwritable(out, error))?;
    pace.stage(0.5);
    inputs::read(inputs, &mut builder, &mut pace)?;
    if builder.is_empty() {
        let notes: String = builder.notes().iter().map(|note| format!("\n{note}")).collect();
        return Err(invalid(format!(
            "no entity was found; give a Wikidata dump, DBpedia N-Triples, a table with the columns id and label, \
             or a corpus with links{notes}"
        )));
    }
    builder.write_paced(out, &mut pace)
}

fn adopt(input: &Input, out: &Path) -> io::Result<BuildReport> {
    // The copy is what is checked, since the original might change.
    let mut draft = file::draft(out).map_err(|error| unwritable(out, error))?;
    io::copy(&mut std::fs::File::open(&input.path)?, draft.as_file_mut())?;
    let checked =
        KnowledgeBase::open(draft.path(), "").and_then(|base| base.verify().map(|()| base.summary().clone()));
    let summary =
        checked.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", input.name)))?;
    file::keep(draft, out)?;
    Ok(BuildReport {
        summary,
        notes: vec![format!("{} is a knowledge base, and is taken as it is.", input.name)],
    })
}

fn invalid(message: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

fn unwritable(out: &Path, error: io::Error) -> io::Error {
    // The error's own words name a temporary file.
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".into(),
        kind => kind.to_string(),
    };
    io::Error::new(error.kind(), format!("cannot write {}: {reason}", out.display()))
}
