//! One layer under one lens, of whichever kind.

use goldlens_lenses::{Lens, LensMapping};
use goldlens_model::{DocumentLayer, LayerKind, Schema, Style};

use super::{GoldDocument, numbered};
use crate::lenses::LensChoice;
use crate::releases::StoredLens;
use crate::{LinkResolver, counted};

pub(crate) struct LayerView {
    pub layer: String,
    pub kind: LayerKind,
    style: Style,
    base: LensChoice,
    mapping: Option<LensMapping>,
}

impl LayerView {
    pub fn new(layer: &str, schema: &Schema, base: LensChoice, custom: Option<StoredLens>) -> LayerView {
        let mapping = custom.map(|lens| LensMapping::new(&lens.rule, lens.pairs, schema));
        LayerView { layer: layer.into(), kind: schema.kind, style: schema.style, base, mapping }
    }

    /// For the gold as it is now. A release has its own pairs.
    pub fn with_bases(self, bases: &LinkResolver) -> LayerView {
        LayerView { mapping: self.mapping.map(|mapping| mapping.with_bases(bases.other_ids())), ..self }
    }

    pub fn takes_proposals(&self) -> bool {
        matches!(self.base.lens, Some(Lens::Max | Lens::Omax)) && !self.base.verified_only
    }

    /// Takes the layer out of a release's document, under MIN, MAX or OMAX if one is chosen.
    pub fn take_base(&self, gold: &mut GoldDocument) -> Option<DocumentLayer> {
        let mut layer = gold.document.layers.remove(&self.layer)?;
        let Some(lens) = self.base.lens else { return Some(layer) };
        layer.annotation = match gold.split.remove(&self.layer).filter(|_| self.takes_proposals()) {
            Some([max, _]) if lens == Lens::Max => max,
            Some([_, omax]) => omax,
            None => numbered(goldlens_lenses::view(lens, self.style, &layer.annotation, |nest| {
                nest.outer.parts.clone().unwrap_or_default()
            })),
        };
        Some(layer)
    }

    /// The same with the manager's lens applied, from a document that further views will read.
    pub fn copy_of(&self, gold: &GoldDocument) -> Option<DocumentLayer> {
        let name = &self.layer;
        let mut copy = GoldDocument {
            number: gold.number,
            document: Default::default(),
            units: Default::default(),
            split: Default::default(),
        };
        copy.document.layers.insert(name.clone(), gold.document.layers.get(name)?.clone());
        if self.takes_proposals() {
            copy.split.extend(gold.split.get(name).map(|split| (name.clone(), split.clone())));
        }
        Some(self.mapped(self.take_base(&mut copy)?, &mut 0))
    }

    /// Applies the manager's lens, if there is one, and counts the links that it could not map.
    pub fn mapped(&self, mut layer: DocumentLayer, unmapped: &mut u64) -> DocumentLayer {
        if let Some(mapping) = &self.mapping {
            *unmapped += mapping.apply(&mut layer.annotation);
            layer.annotation = numbered(layer.annotation);
        }
        layer
    }
}

pub(crate) fn unmapped_note(links: u64) -> Option<String> {
    (links > 0).then(|| format!("the lens has no counterpart for {}, left as given", counted(links, "link")))
}
