//! The annotators' files, and the layers that they share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use goldlens_formats::{ReadOptions, Reading, Record, Source};
use goldlens_model::LayerKind;

use crate::cli::output::progress;

pub struct Files {
    pub names: Vec<String>,
    pub records: Vec<Vec<Record>>,
    /// On what was left out in reading.
    pub notes: Vec<String>,
}

impl Files {
    pub fn read(paths: &[PathBuf], options: &ReadOptions, skip_bad: bool) -> Result<Files> {
        let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        let (mut files, mut notes, bar) = (Vec::new(), Vec::new(), progress("documents", None));
        for (path, name) in paths.iter().zip(&names) {
            let mut records = Vec::new();
            for record in bar.wrap_iter(Reading::open(vec![Source::on_disk(name, path)], options)?) {
                match record.and_then(Record::whole) {
                    Ok(record) => records.push(record),
                    Err(fault) if skip_bad && !fault.fatal => notes.push(format!("left out: {fault}")),
                    Err(fault) => return Err(fault.into()),
                }
            }
            drop_file_name(path, &mut records);
            files.push(records);
        }
        Ok(Files { names, records: files, notes })
    }

    /// The one that is `wanted`, or all that every file has: the presets' in their order, and then the others.
    pub fn layers(&mut self, wanted: Option<&str>) -> Result<Vec<String>> {
        let own = self.records.iter().map(|records| {
            records.iter().flat_map(|record| record.document.layers.keys()).map(String::as_str).collect()
        });
        let own: Vec<BTreeSet<&str>> = own.collect();
        let list = |layers: &BTreeSet<&str>| Vec::from_iter(layers.iter().copied()).join(", ");
        let mut shared = wanted.map_or_else(|| own[0].clone(), |layer| [layer].into());
        for (name, layers) in self.names.iter().zip(&own) {
            if layers.is_empty() {
                bail!(
                    "{name} holds no annotations; if it was read in the wrong format, give --from, as in --from iob2"
                );
            } else if shared.is_disjoint(layers) {
                let advice =
                    if wanted.is_some() { "choose one with --layer" } else { "the files must share one" };
                let lacking = Vec::from_iter(shared).join("\" or \"");
                bail!("{name} has no layer \"{lacking}\", only {}; {advice}", list(layers));
            }
            shared = &shared & layers;
        }
        let unshared = &BTreeSet::from_iter(own.iter().flatten().copied()) - &shared;
        if wanted.is_none() && !unshared.is_empty() {
            self.notes.push(format!("left out the layers that some file lacks: {}", list(&unshared)));
        }
        let mut layers: Vec<String> = shared.into_iter().map(String::from).collect();
        layers.sort_by_key(|layer| LayerKind::named(layer).ok_or(()));
        Ok(layers)
    }
}

/// Ids of the form `STEM/ID`, as `--prefix-ids` makes them, would match in no other file.
fn drop_file_name(path: &Path, records: &mut [Record]) {
    let prefix = format!("{}/", path.file_stem().unwrap_or_default().display());
    if records.iter().all(|record| record.document.id.starts_with(&prefix)) {
        records.iter_mut().for_each(|record| record.document.id.replace_range(..prefix.len(), ""));
    }
}
