//! What an import is given.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use goldlens_formats::{Format, ReadOptions, Source};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::matching::Matching;
use crate::{Error, Result, RunGranularity};

pub enum ImportFile {
    /// A file, an archive or a folder. `name` is what messages call it, and its extension tells the format.
    OnDisk {
        name: String,
        path: PathBuf,
    },
    InMemory {
        name: String,
        bytes: Vec<u8>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportAs {
    /// Texts to annotate. Annotations in the files are ignored.
    #[default]
    Text,
    /// What the files' annotations cover is gold; the rest is to annotate.
    Gold,
    /// The same, and that gold goes out as hidden test units.
    Tests,
    /// The annotations are shown to annotators as suggestions. Texts that are not there yet are added.
    Suggestions,
    /// People's own annotations, which go straight to routing. A file that names nobody is one person's.
    Versions,
    /// A system's output, to be scored. Write `run:NAME`, or give the name as `run`.
    Run,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportOptions {
    pub kind: ImportAs,
    /// The only layer to import into. By default, each layer of the files goes to the one of its name or kind.
    pub layer: Option<String>,
    /// The name of the run, for an import as one.
    pub run: Option<String>,
    pub granularity: Option<RunGranularity>,
    pub format: Option<Format>,
    pub encoding: Option<String>,
    /// For documents that name none.
    pub language: Option<String>,
    /// For documents that name none.
    pub partition: Option<String>,
    /// Leave faulty documents and mentions out and list them, rather than stop.
    pub skip_bad: bool,
    /// Put the file's name before each id, for files that number their documents alike.
    pub prefix_ids: bool,
    /// From a label, arc label or tag in the files to one of the layer's. `LAYER:LABEL` holds for that layer only.
    pub map_labels: BTreeMap<String, String>,
    /// Add the labels and tags that the layer lacks.
    pub add_labels: bool,
    /// The batch's name. By default, the first file's.
    pub batch: Option<String>,
    pub priority: i32,
    /// People per unit, from 2 (the default) to 26.
    pub annotators: Option<u32>,
    /// Give every unit to every annotator.
    pub pilot: bool,
    /// From the name of a table's column to what it holds.
    pub columns: BTreeMap<String, String>,
    /// From a person's name in the files to a member's.
    pub map_annotators: BTreeMap<String, String>,
    /// Set it to cancel the import, which then leaves nothing behind.
    #[serde(skip)]
    pub stop: Arc<AtomicBool>,
}

impl ImportOptions {
    /// Takes the name of a kind, or `run:NAME`.
    pub fn set_kind(&mut self, kind: &str) -> Result<(), String> {
        match kind.strip_prefix("run:") {
            Some(name) => {
                self.run = Some(crate::run_name(name).map_err(|error| error.to_string())?.into());
                self.kind = ImportAs::Run;
            }
            None => self.kind = kind.parse()?,
        }
        Ok(())
    }

    pub(super) fn reading(&self, matching: &Matching) -> ReadOptions {
        ReadOptions {
            format: self.format,
            encoding: self.encoding.clone(),
            layer: matching.default_layer().into(),
            annotations: self.kind != ImportAs::Text,
            prefix_ids: self.prefix_ids,
            columns: self.columns.clone(),
            texts_optional: self.kind == ImportAs::Run,
            files_are_people: self.kind == ImportAs::Versions,
            kept_kinds: matching.kept_kinds(),
        }
    }

    pub(crate) fn batch_name(&self, files: &[ImportFile]) -> Result<String> {
        let first =
            files.first().ok_or_else(|| Error::invalid("Choose at least one file to import."))?.name();
        let first = first.rsplit(['/', '\\']).next().unwrap_or(first);
        match (self.batch.as_deref().filter(|name| !name.trim().is_empty()), files.len()) {
            (Some(name), _) => crate::short_text("A batch's name", name, 200).map(String::from),
            (None, 1) => Ok(first.into()),
            (None, count) => Ok(format!("{first} and {} more", count - 1)),
        }
    }
}

impl ImportFile {
    pub fn name(&self) -> &str {
        match self {
            ImportFile::OnDisk { name, .. } | ImportFile::InMemory { name, .. } => name,
        }
    }
}

impl ImportAs {
    const ALL: [ImportAs; 6] = [
        ImportAs::Versions,
        ImportAs::Text,
        ImportAs::Gold,
        ImportAs::Tests,
        ImportAs::Suggestions,
        ImportAs::Run,
    ];

    pub fn name(self) -> &'static str {
        match self {
            ImportAs::Text => "text",
            ImportAs::Gold => "gold",
            ImportAs::Tests => "tests",
            ImportAs::Versions => "versions",
            ImportAs::Suggestions => "suggestions",
            ImportAs::Run => "run",
        }
    }
}

impl std::str::FromStr for ImportAs {
    type Err = String;
    fn from_str(name: &str) -> Result<ImportAs, String> {
        let found = ImportAs::ALL.into_iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| {
            format!("\"{name}\" is not a way to import; choose text, gold, suggestions, versions, tests or run:NAME")
        })
    }
}

impl From<ImportFile> for Source {
    fn from(file: ImportFile) -> Source {
        match file {
            ImportFile::OnDisk { name, path } => Source::on_disk(name, path),
            ImportFile::InMemory { name, bytes } => Source::in_memory(name, bytes),
        }
    }
}
