//! A document's layers, made ready to be merged into its rows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use goldlens_model::{Annotation, Document, DocumentLayer, LayerKind, Range, Span};

use super::coreference::{self, Fields};
use super::kept::Kept;
use super::placement::Words;
use super::table::Table;
use crate::coverage::Coverage;
use crate::losses::Losses;

/// A layer under any other name is taken for entities, where there are none.
pub fn by_kind<'d>(document: &'d Document, losses: &mut Losses) -> BTreeMap<LayerKind, &'d DocumentLayer> {
    let named = document.layers.iter().filter_map(|(name, layer)| Some((LayerKind::named(name)?, layer)));
    let mut layers: BTreeMap<_, _> = named.collect();
    if let Some((_, layer)) = document.layers.iter().find(|(name, _)| LayerKind::named(name).is_none()) {
        layers.entry(LayerKind::Entities).or_insert(layer);
    }
    losses.add("has no place for a layer", document.layers.len() - layers.len());
    layers
}

/// Kept columns never fill the gaps of a layer that the document has. One that covers nothing says only that, and
/// is not written.
pub fn over_kept<'d>(
    mut layers: BTreeMap<LayerKind, &'d DocumentLayer>,
    kept: &mut Kept,
) -> BTreeMap<LayerKind, &'d DocumentLayer> {
    static TAKEN_AWAY: LazyLock<DocumentLayer> =
        LazyLock::new(|| DocumentLayer { covered: Some(Vec::new()), ..Default::default() });
    // What became a layer goes with that layer.
    let replaces = |kind| layers.contains_key(&kind) != kept.given.contains(&kind);
    let (has_morphology, has_trees) = (replaces(LayerKind::Morphology), replaces(LayerKind::Dependencies));
    for sentence in &mut kept.table.sentences {
        sentence.keeps_morphology &= !has_morphology;
        sentence.keeps_tree &= !has_trees;
    }
    for &kind in &kept.given {
        layers.entry(kind).or_insert(&TAKEN_AWAY);
    }
    layers.retain(|&kind, layer| {
        if layer.covered.as_deref() != Some(&[]) {
            return true;
        }
        kept.given.push(kind);
        // Only a layer takes `Entity=` away.
        let fields = Fields::of(kept.entity_fields, &kept.table);
        let bracketed = if fields.is_typed { LayerKind::Entities } else { LayerKind::Coreference };
        kind == bracketed && !coreference::read(&kept.table, &fields).annotation.is_empty()
    });
    layers
}

/// A layer that goes into MISC or into the columns of roles.
pub struct Marked {
    /// In an order that does not depend on how it was stored.
    pub annotation: Annotation,
    /// For each sentence.
    pub annotated: Vec<bool>,
}

impl Marked {
    pub fn new(
        table: &Table,
        annotation: &Annotation,
        covered: Option<&[Range]>,
        losses: &mut Losses,
    ) -> Marked {
        let (coverage, words) = (covered.map(Coverage::new), Words::new(table));
        let is_annotated = |sentence: usize| {
            let mut tokens = table.rows_of(sentence).iter().filter(|row| row.is_token());
            coverage.as_ref().is_none_or(|coverage| tokens.all(|row| coverage.position(row.token).is_some()))
        };
        let annotated: Vec<bool> = (0..table.sentences.len()).map(is_annotated).collect();
        let (mut annotation, all) = (annotation.clone(), annotation.spans.len());
        annotation.retain_spans(|span| {
            let node = span.range().is_empty().then(|| words.empty_node(table, span)).flatten();
            let row = node.or_else(|| Some(words.under(table, span.range(), None)?.0));
            span.label == goldlens_model::vocabulary::ANTECEDENT
                || row.is_some_and(|at| annotated[table.rows[at].sentence])
        });
        losses.add(
            "cannot hold a span in a sentence that is only partly annotated",
            all - annotation.spans.len(),
        );
        Marked { annotation: in_order(annotation), annotated }
    }

    pub fn says_the_same_as(&self, other: &Annotation) -> bool {
        self.annotation == in_order(other.clone())
    }
}

/// Annotations that say the same come out equal.
fn in_order(mut annotation: Annotation) -> Annotation {
    fn order(span: &Span) -> impl Ord + use<'_> {
        (
            span.range().reading_order(),
            span.morpheme,
            &span.label,
            &span.fragments,
            &span.features,
            &span.link,
        )
    }
    annotation.spans.sort_by(|one, other| order(one).cmp(&order(other)));
    annotation.spans.iter_mut().for_each(|span| (span.text, span.entity) = (None, None));
    let old_ids = annotation.spans.iter().enumerate().filter_map(|(at, span)| Some((span.id.clone()?, at)));
    let known: HashMap<String, usize> = old_ids.collect();
    let mut seen = HashSet::new();
    annotation
        .chains
        .iter_mut()
        .for_each(|chain| chain.spans.retain(|id| known.contains_key(id) && seen.insert(id.clone())));
    annotation.rename_spans(|at, _| format!("{at:08}"));
    annotation.arcs.sort();
    annotation.chains.retain(|chain| chain.spans.len() > 1);
    annotation.chains.iter_mut().for_each(|chain| chain.spans.sort());
    annotation.chains.sort();
    annotation
}
