//! One layer of the annotators' files, matched document by document.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, ensure};
use goldlens_metrics::agreement::align;
use goldlens_model::{Annotation, Document, DocumentLayer, limits};
use goldlens_workbench::counted;

use super::files::Files;

pub struct Copies<'a> {
    names: &'a [String],
    /// Each document's annotated copies, in the order of first appearance.
    documents: Vec<Vec<FileCopy<'a>>>,
    skip_bad: bool,
    notes: Vec<String>,
}

struct FileCopy<'a> {
    /// Its file's position.
    file: usize,
    line: u64,
    document: &'a Document,
    layer: &'a DocumentLayer,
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

impl<'a> Copies<'a> {
    pub fn of_layer(files: &'a Files, layer: &str, skip_bad: bool) -> Copies<'a> {
        let (mut positions, mut documents) = (HashMap::new(), Vec::<Vec<_>>::new());
        for (file, records) in files.records.iter().enumerate() {
            // Texts without ids get equal ones when they are equal, and are then matched in order.
            let mut repeats: HashMap<&str, usize> = HashMap::new();
            for record in records {
                let (document, id) = (&record.document, record.document.id.as_str());
                let repeat = *repeats.entry(id).and_modify(|count| *count += 1).or_default();
                if let Some(layer) = document.layers.get(layer) {
                    let position = *positions.entry((id, repeat)).or_insert(documents.len());
                    documents.resize_with(documents.len().max(position + 1), Vec::new);
                    documents[position].push(FileCopy { file, line: record.line, document, layer });
                }
            }
        }
        Copies { names: &files.names, documents, skip_bad, notes: Vec::new() }
    }

    pub fn annotations(&self) -> impl Iterator<Item = &Annotation> {
        self.documents.iter().flatten().map(|copy| &copy.layer.annotation)
    }

    /// Notes those that only one file uses, since they may be another spelling of a label.
    pub fn labels(&mut self) -> Result<Vec<String>> {
        let mut users: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for copy in self.documents.iter().filter(|copies| copies.len() > 1).flatten() {
            for span in &copy.layer.annotation.spans {
                users.entry(&span.label).or_default().insert(copy.file);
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
        let Copies { names, documents, skip_bad, mut notes } = self;
        let mut tallies = vec![Tally::default(); names.len()];
        for copies in documents {
            let mut copies = copies.into_iter().peekable();
            let Some(FileCopy { file: first, document, layer, .. }) = copies.next() else { continue };
            if copies.peek().is_none() {
                tallies[first].unshared += 1;
                if tallies[first].unshared == 1 {
                    tallies[first].first_unshared.clone_from(&document.id);
                }
                continue;
            }
            let mut layers = vec![None; names.len()];
            layers[first] = Some(layer.clone());
            let mut model = Document {
                text: document.text.clone(),
                language: document.language.clone(),
                sentences: document.sentences.clone(),
                tokens: document.tokens.clone(),
                ..Document::default()
            };
            for FileCopy { file, line, document: copy, layer } in copies {
                let mut own = layer.clone();
                match align(&model, copy, &mut own) {
                    Ok(alignment) => {
                        tallies[file].tokens += copy.tokens.len() as u64;
                        tallies[file].respelt += alignment.respelt;
                        layers[file] = Some(own);
                        if model.tokens.is_empty() {
                            model.tokens.clone_from(&copy.tokens);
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
