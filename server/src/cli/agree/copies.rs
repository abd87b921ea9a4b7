//! The annotators' files, matched document by document.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use goldlens_formats::{ReadOptions, Reading, Record, Source};
use goldlens_metrics::agreement::align;
use goldlens_model::{Document, DocumentLayer, limits};
use goldlens_workbench::counted;

use crate::cli::output::progress;

pub struct Copies {
    pub names: Vec<String>,
    pub layer: String,
    /// Each document's annotated copies with the positions of their files, in the order of first appearance.
    documents: Vec<Vec<(usize, Record)>>,
    skip_bad: bool,
    notes: Vec<String>,
}

/// What became of one file's documents.
#[derive(Clone, Default)]
struct Tally {
    unshared: u64,
    first_unshared: String,
    /// In the documents that an earlier file has too.
    tokens: u64,
    respelt: u64,
}

impl Copies {
    pub fn read(
        paths: &[PathBuf],
        options: &ReadOptions,
        is_layer_given: bool,
        skip_bad: bool,
    ) -> Result<Copies> {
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
        let layers: BTreeSet<&String> =
            files.iter().flatten().flat_map(|record| record.document.layers.keys()).collect();
        let layer = layers.first().filter(|_| layers.len() == 1 && !is_layer_given);
        let layer = layer.copied().unwrap_or(&options.layer).clone();

        let (mut positions, mut documents) = (HashMap::new(), Vec::<Vec<_>>::new());
        for (file, records) in files.into_iter().enumerate() {
            require_layer(&names[file], &records, &layer)?;
            // Texts without ids get equal ones when they are equal, and are then matched in order.
            let mut repeats: HashMap<String, usize> = HashMap::new();
            for record in records {
                let id = record.document.id.clone();
                let repeat = *repeats.entry(id.clone()).and_modify(|count| *count += 1).or_default();
                if record.document.layers.contains_key(&layer) {
                    let position = *positions.entry((id, repeat)).or_insert(documents.len());
                    documents.resize_with(documents.len().max(position + 1), Vec::new);
                    documents[position].push((file, record));
                }
            }
        }
        Ok(Copies { names, layer, documents, skip_bad, notes })
    }

    /// Notes those that only one file uses, since they may be another spelling of a label.
    pub fn labels(&mut self) -> Result<Vec<String>> {
        let mut users: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for (file, copy) in self.documents.iter().filter(|copies| copies.len() > 1).flatten() {
            for span in &copy.document.layers[&self.layer].annotation.spans {
                users.entry(&span.label).or_default().insert(*file);
            }
        }
        let (count, most) = (users.len(), limits::LABELS);
        ensure!(count <= most, "the files use {count} labels, and up to {most} can be compared");
        for (file, name) in self.names.iter().enumerate() {
            let own = users.iter().filter(|(_, users)| users.iter().eq([&file]));
            let own: Vec<String> = own.map(|(label, _)| format!("{label:?}")).collect();
            self.notes.extend(
                (!own.is_empty()).then(|| format!("only {name} uses {} as a label", own.join(" or "))),
            );
        }
        Ok(users.into_keys().map(String::from).collect())
    }

    /// Visits each document that two or more files annotate, with every file's layer in its offsets. Gives
    /// notes on what was aligned or left out.
    pub fn each_shared(
        self,
        mut visit: impl FnMut(&mut Document, &[Option<DocumentLayer>]),
    ) -> Result<Vec<String>> {
        let Copies { names, layer, documents, skip_bad, mut notes } = self;
        let mut tallies = vec![Tally::default(); names.len()];
        for copies in documents {
            let mut copies = copies.into_iter().peekable();
            let Some((first, Record { document: mut model, .. })) = copies.next() else { continue };
            if copies.peek().is_none() {
                tallies[first].unshared += 1;
                if tallies[first].unshared == 1 {
                    tallies[first].first_unshared = model.id;
                }
                continue;
            }
            let mut layers = vec![None; names.len()];
            layers[first] = model.layers.remove(&layer);
            for (file, Record { document: mut copy, line, .. }) in copies {
                let mut own = copy.layers.remove(&layer).unwrap_or_default();
                match align(&model, &copy, &mut own) {
                    Ok(alignment) => {
                        tallies[file].tokens += copy.tokens.len() as u64;
                        tallies[file].respelt += alignment.respelt;
                        layers[file] = Some(own);
                        if model.tokens.is_empty() {
                            model.tokens = copy.tokens;
                        }
                    }
                    Err(cause) => {
                        let (name, id, other) = (&names[file], &copy.id, &names[first]);
                        let fault =
                            format!("{name} line {line}: document \"{id}\" is not as in {other}: {cause}");
                        ensure!(skip_bad, "{fault}; mend it, or leave it out with --skip-bad");
                        notes.push(format!("left out: {fault}"));
                    }
                }
            }
            if layers.iter().flatten().count() > 1 {
                visit(&mut model, &layers);
            }
        }
        for (name, tally) in names.iter().zip(tallies) {
            notes.extend(tally.notes(name)?);
        }
        Ok(notes)
    }
}

impl Tally {
    fn notes(self, name: &str) -> Result<Vec<String>> {
        let Tally { unshared, first_unshared, tokens, respelt } = self;
        ensure!(
            respelt * 2 <= tokens,
            "{name} differs from the files before it in {respelt} of {tokens} tokens, so these are not the same texts"
        );
        let aligned = (respelt > 0).then(|| {
            format!(
                "{name} spells {} differently; its documents have as many tokens as the others', so they are aligned by position",
                counted(respelt, "token")
            )
        });
        let alone = (unshared > 0).then(|| {
            let documents = counted(unshared, "document");
            format!("left out {documents} that only {name} annotates, such as the id \"{first_unshared}\"")
        });
        Ok(aligned.into_iter().chain(alone).collect())
    }
}

/// Ids of the form `STEM/ID`, as `--prefix-ids` makes them, would match in no other file.
fn drop_file_name(path: &Path, records: &mut [Record]) {
    let prefix = format!("{}/", path.file_stem().unwrap_or_default().display());
    if records.iter().all(|record| record.document.id.starts_with(&prefix)) {
        records.iter_mut().for_each(|record| record.document.id.replace_range(..prefix.len(), ""));
    }
}

fn require_layer(name: &str, records: &[Record], layer: &str) -> Result<()> {
    let layers: BTreeSet<&str> =
        records.iter().flat_map(|record| record.document.layers.keys()).map(String::as_str).collect();
    match Vec::from_iter(layers) {
        layers if layers.contains(&layer) => Ok(()),
        layers if layers.is_empty() => {
            bail!(
                "{name} holds no annotations; if it was read in the wrong format, give --from, as in --from iob2"
            )
        }
        layers => {
            bail!("{name} has no layer \"{layer}\", only {}; choose one with --layer", layers.join(", "))
        }
    }
}
