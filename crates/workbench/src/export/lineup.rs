//! The names under which a project's layers go into a file, and what is kept beside them.

use std::collections::BTreeMap;

use goldlens_formats::Format;
use goldlens_model::{Document, DocumentLayer, LayerKind};

#[derive(Default)]
pub(crate) struct Lineup {
    /// From the name of a layer that is written to its name in the file.
    names: BTreeMap<String, String>,
    /// The names in the file of all the project's layers that kept content could stand in for.
    claimed: Vec<String>,
    /// Whether kept content goes out.
    pub keeps: bool,
    /// One for each layer that the format has no place for.
    pub losses: Vec<String>,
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
        let mut lineup = Lineup { keeps: manages_all, ..Lineup::default() };
        let mut written = written.to_vec();
        written.sort_by_key(|(name, kind)| *name != kind.name());
        for layer in &written {
            let wanted = name_in_file(layer);
            match lineup.names.values().any(|taken| *taken == wanted) {
                true => lineup.losses.push(format!(
                    "{} holds one layer of each kind, so {} is left out; export it on its own.",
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
    pub fn arrange(&self, document: Document, layers: BTreeMap<String, DocumentLayer>) -> Option<Document> {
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
        Some(Document { layers, kept, versions: BTreeMap::new(), ..document })
    }
}
