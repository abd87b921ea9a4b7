//! Lenses over files, in two passes: the first learns what a project would know from its gold and its
//! schema, and the second applies a lens.

use std::collections::{BTreeSet, HashMap};

use goldlens_model::{Document, IndexedText, Nest, Style, nests};

use crate::labels::{Kind, PRESET_LABELS};
use crate::{Lens, Mention, Name, Names, best_name, marked_parts, propose, view};

#[derive(Debug, Default)]
pub struct FileLenses {
    /// Use only the decompositions that spans carry as their `parts`.
    pub verified_only: bool,
    layers: HashMap<String, LearntLayer>,
}

#[derive(Debug, Default)]
struct LearntLayer {
    labels: BTreeSet<String>,
    names_by_language: HashMap<Option<String>, NameUses>,
    /// Morphemes and dropped subjects share their place with other spans by design; a lens would lose them.
    is_below_words: bool,
}

/// How often each surface is used in each way.
#[derive(Debug, Default)]
struct NameUses(HashMap<String, HashMap<Name, u64>>);

impl FileLenses {
    pub fn learn(&mut self, document: &Document) {
        let text = IndexedText::new(&document.text);
        for (layer_name, layer) in &document.layers {
            let learnt = self.layers.entry(layer_name.clone()).or_default();
            for span in &layer.annotation.spans {
                learnt.labels.insert(span.label.clone());
                learnt.is_below_words |= span.morpheme.is_some() || span.range().is_empty();
            }
            let names = learnt.names_by_language.entry(document.language.clone()).or_default();
            for Nest { outer, .. } in nests(&layer.annotation.spans) {
                if let Some(surface) = text.slice(outer.range()).filter(|_| outer.fragments.is_empty()) {
                    let name = Name { label: outer.label.clone(), link: outer.link.clone() };
                    *names.0.entry(surface.into()).or_default().entry(name).or_default() += 1;
                }
            }
        }
    }

    /// Returns how many mentions were split by an unverified proposal.
    pub fn apply(&self, lens: Lens, document: &mut Document) -> usize {
        let text = IndexedText::new(&document.text);
        let (unlearnt, no_names) = (LearntLayer::default(), NameUses::default());
        // Without a schema, an inner span may be a mention in full, so OMAX keeps it in any case.
        let style = if lens == Lens::Omax { Style::Nested } else { Style::Min };
        let mut unverified = 0;
        for (layer_name, layer) in &mut document.layers {
            let learnt = self.layers.get(layer_name).unwrap_or(&unlearnt);
            if learnt.is_below_words {
                continue;
            }
            let names = learnt.names_by_language.get(&document.language).unwrap_or(&no_names);
            let labels = learnt.allowed_labels();
            let proposal = |nest: &Nest| {
                let mention = Mention {
                    language: document.language.as_deref(),
                    surface: text.slice(nest.outer.range())?,
                    label: &nest.outer.label,
                    link: nest.outer.link.as_ref(),
                };
                propose(&mention, &marked_parts(nest), names, &labels)
            };
            layer.annotation = view(lens, style, &layer.annotation, |nest| match &nest.outer.parts {
                Some(verified) => verified.clone(),
                None if self.verified_only => Vec::new(),
                None => {
                    proposal(nest).inspect(|_| unverified += 1).map(|found| found.parts).unwrap_or_default()
                }
            });
        }
        unverified
    }
}

impl LearntLayer {
    /// The labels in use, and the preset's too unless one of them, such as PERSON, shows another tag set.
    fn allowed_labels(&self) -> Vec<String> {
        let is_foreign = |label: &String| Kind::of(label).is_some() && !PRESET_LABELS.contains(label);
        let preset = if self.labels.iter().any(is_foreign) { &[][..] } else { &PRESET_LABELS };
        self.labels.iter().chain(preset).cloned().collect()
    }
}

impl Names for NameUses {
    fn get(&self, surface: &str) -> Option<Name> {
        best_name(self.0.get(surface)?.iter().map(|(name, count)| (name.clone(), *count)))
    }
}
