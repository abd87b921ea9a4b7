//! The names under which a project's layers go into a file, and what is kept beside them.

use std::collections::BTreeMap;

use goldlens_formats::{Format, KeptColumns, columns_of};
use goldlens_model::{Document, DocumentLayer, LayerKind};

use crate::counted;

#[derive(Default)]
pub(crate) struct Lineup {
    format: Option<Format>,
    /// Documents, by the kept columns that they have in the file, and by those that they have not.
    from_files: BTreeMap<&'static str, u64>,
    left_out: BTreeMap<LayerKind, u64>,
    /// From the name of a layer that is written to its name in the file.
    names: BTreeMap<String, String>,
    /// The names in the file of all the project's layers that kept content could stand in for.
    claimed: Vec<String>,
    /// Whether kept content goes out.
    pub keeps: bool,
    /// One for each layer that the format has no place for.
    losses: Vec<String>,
}

/// Whether it holds at most one layer of each kind, under the kind's name.
fn knows_kinds(format: Format) -> bool {
    format.holds_many_layers() && format != Format::Jsonl
}

/// Whether a layer of this kind comes out of the format as people expect it.
pub fn format_suits(format: Format, kind: LayerKind) -> bool {
    use LayerKind::*;
    match format.name() {
        "jsonl" => true,
        "conllu" => matches!(kind, Morphology | Dependencies | Coreference),
        "up" => kind == Roles,
        "conll2012" => matches!(kind, Coreference | Roles | Entities),
        "wsd" | "semeval2015" => kind == Senses,
        _ => kind == Entities,
    }
}

impl Lineup {
    /// `written` are among the layers of the `project`. Kept content can hold the answers to any of those, so it is
    /// only for someone who `manages_all`.
    pub fn new(
        format: Format,
        written: &[(&str, LayerKind)],
        project: &[(&str, LayerKind)],
        manages_all: bool,
    ) -> Lineup {
        let name_in_file = |&(name, kind): &(&str, LayerKind)| {
            let by_kind = knows_kinds(format) || (format != Format::Jsonl && kind != LayerKind::Entities);
            if by_kind { kind.name() } else { name }.to_owned()
        };
        let mut lineup = Lineup { format: Some(format), keeps: manages_all, ..Lineup::default() };
        let mut written = written.to_vec();
        written.sort_by_key(|(name, kind)| *name != kind.name());
        for layer in &written {
            let wanted = name_in_file(layer);
            match lineup.names.values().any(|taken| *taken == wanted) {
                true => lineup.losses.push(format!(
                    "{} holds one layer of each kind, so {} is left out; export it on its own, or as JSONL.",
                    format.title(),
                    layer.0
                )),
                false => drop(lineup.names.insert(layer.0.into(), wanted)),
            }
        }
        let standing_in = project.iter().filter(|_| format.holds_many_layers());
        lineup.claimed = standing_in.map(name_in_file).collect();
        lineup
    }

    pub fn has(&self, layer: &str) -> bool {
        self.names.contains_key(layer)
    }

    /// The document with these layers, which are under the project's names. `None` where none is written.
    pub fn arrange(
        &mut self,
        document: Document,
        layers: BTreeMap<String, DocumentLayer>,
    ) -> Option<Document> {
        let renamed =
            layers.into_iter().filter_map(|(name, layer)| Some((self.names.get(&name)?.clone(), layer)));
        let mut layers = Some(renamed.collect::<BTreeMap<_, _>>()).filter(|layers| !layers.is_empty())?;
        let kept = if self.keeps { document.kept } else { BTreeMap::new() };
        // A layer that covers nothing says that what is kept is not its gold.
        for name in self.claimed.iter().filter(|_| !kept.is_empty()) {
            layers
                .entry(name.clone())
                .or_insert_with(|| DocumentLayer { covered: Some(Vec::new()), ..Default::default() });
        }
        self.count_kept(&kept, &layers);
        Some(Document { layers, kept, versions: BTreeMap::new(), ..document })
    }

    fn count_kept(&mut self, kept: &BTreeMap<String, String>, layers: &BTreeMap<String, DocumentLayer>) {
        let Some(format) = self.format else { return };
        let columns = KeptColumns::of(kept, format);
        for &kind in &columns.kinds {
            match layers.get(kind.name()).filter(|_| format != Format::Jsonl) {
                None => *self.from_files.entry(columns_of(kind)).or_default() += 1,
                Some(layer) if layer.covered.is_some() => *self.left_out.entry(kind).or_default() += 1,
                Some(_) => {}
            }
        }
        let trees = layers.get(LayerKind::Dependencies.name());
        if columns.has_enhanced_edges && trees.is_some_and(|trees| !trees.annotation.is_empty()) {
            *self.from_files.entry("DEPS").or_default() += 1;
        }
    }

    /// What has been left out so far.
    pub fn losses(&self) -> Vec<String> {
        let of_kept = self.left_out.iter().map(|(&kind, &documents)| {
            format!(
                "The {} of the imported files are left out of {}, since the project has a layer for them, and only \
                 its gold is exported. To fill that layer, import the files again as gold or as suggestions.",
                columns_of(kind),
                counted(documents, "document")
            )
        });
        self.losses.iter().cloned().chain(of_kept).collect()
    }

    /// What has been written so far that is not gold.
    pub fn notes(&self) -> Vec<String> {
        let note = |(columns, &documents)| {
            let documents = counted(documents, "document");
            format!("In {documents}, the {columns} come from the imported files, and not from gold.")
        };
        self.from_files.iter().map(note).collect()
    }
}
