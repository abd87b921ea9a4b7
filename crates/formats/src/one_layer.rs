//! Which of a document's layers a format of one layer writes.

use std::borrow::Cow;

use goldlens_model::{Document, LayerKind};

use crate::losses::Losses;

/// `entities`, else `coreference`, else the first that does not mark every word. A layer that is alone was asked for.
pub(crate) fn chosen<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Option<&'a String> {
    let named = |kind: LayerKind| names.clone().find(|name| *name == kind.name());
    let marks_every_word =
        |name: &str| matches!(LayerKind::named(name), Some(LayerKind::Morphology | LayerKind::Dependencies));
    named(LayerKind::Entities)
        .or_else(|| named(LayerKind::Coreference))
        .or_else(|| names.clone().find(|name| !marks_every_word(name)))
        .or_else(|| names.clone().next().filter(|first| names.clone().all(|name| name == *first)))
}

/// Leaves each document its chosen layer, so that encoders, coverage and losses see no other.
#[derive(Default)]
pub(crate) struct Narrowing {
    first: Option<String>,
}

impl Narrowing {
    pub fn apply<'a>(&mut self, document: &'a Document, losses: &mut Losses) -> Cow<'a, Document> {
        let name = chosen(document.layers.keys());
        if let Some(name) = name {
            let differs = self.first.get_or_insert_with(|| name.clone()) != name;
            losses.add("holds one layer, and mixes in a document's layer of another name", differs.into());
        }
        let mut narrowed = Cow::Borrowed(document);
        let others = document.layers.len() - usize::from(name.is_some());
        if others > 0 {
            losses.add("holds one layer, and leaves out the others", others);
            narrowed.to_mut().layers.retain(|other, _| Some(other) == name);
        }
        narrowed
    }
}
