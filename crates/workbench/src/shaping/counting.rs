//! What is counted in each kind of layer, and by what it is sorted. Every span of a tree is labelled `word`, so there
//! the relations are what tells one corpus from another.

use std::collections::HashMap;

use goldlens_metrics::CorpusStatistics;
use goldlens_model::vocabulary::{MORPHEMES, NOT_IN_INVENTORY, POS, SENSE, UPOS};
use goldlens_model::{Annotation, Document, DocumentLayer, LayerKind, Range, Span};

/// What `CorpusStatistics::mentions` counts in a layer of this kind, and what its `labels` are.
pub fn counted_in(kind: LayerKind) -> (&'static str, &'static str) {
    match kind {
        LayerKind::Entities | LayerKind::Coreference => ("mention", "type"),
        LayerKind::Morphology => ("word", "tag"),
        LayerKind::Senses => ("word sense", "part of speech"),
        LayerKind::ZeroAnaphora => ("dropped word", "referent"),
        LayerKind::Dependencies => ("word", "relation"),
        LayerKind::Roles => ("argument", "role"),
    }
}

/// One document's figures in one layer.
pub(crate) fn statistics_of(document: &Document, name: &str, kind: LayerKind) -> CorpusStatistics {
    let mut statistics = CorpusStatistics::default();
    let layer = document.layers.get(name);
    let Some((labels, layer)) = layer.and_then(|layer| Some((labels(kind, &layer.annotation)?, layer)))
    else {
        statistics.add(document, name);
        return statistics;
    };
    let side_by_side = (0..).zip(labels).map(|(at, label)| Span::new(Range::new(at, at + 1), label));
    let counted = DocumentLayer {
        annotation: Annotation::of_spans(side_by_side.collect()),
        covered: layer.covered.clone(),
    };
    let (sentences, tokens) = (document.sentences.clone(), document.tokens.clone());
    statistics.add(
        &Document { sentences, tokens, layers: [(name.into(), counted)].into(), ..Document::default() },
        name,
    );
    statistics
}

/// One for each thing that is counted. `None` for mentions, which are counted as they are.
fn labels(kind: LayerKind, Annotation { spans, arcs, .. }: &Annotation) -> Option<Vec<&str>> {
    Some(match kind {
        LayerKind::Entities | LayerKind::Coreference => return None,
        LayerKind::Morphology => spans.iter().map(tag).collect(),
        LayerKind::Senses => spans.iter().map(part_of_speech).collect(),
        LayerKind::ZeroAnaphora => {
            let labels: HashMap<_, _> =
                spans.iter().filter_map(|span| Some((span.id.as_ref()?, &span.label))).collect();
            arcs.iter().map(|arc| labels.get(&arc.to).copied().unwrap_or(&arc.to).as_str()).collect()
        }
        LayerKind::Dependencies => arcs.iter().filter_map(|arc| arc.label.split(':').next()).collect(),
        LayerKind::Roles => arcs.iter().map(|arc| arc.label.as_str()).collect(),
    })
}

fn tag(word: &Span) -> &str {
    let of_stem = word.segments(MORPHEMES).first().map(|first| first.tag.as_str());
    word.feature(UPOS).or(of_stem).unwrap_or(&word.label)
}

fn part_of_speech(span: &Span) -> &str {
    match span.feature(SENSE) {
        Some(NOT_IN_INVENTORY) => "not in the inventory",
        _ => span.feature(POS).unwrap_or("not given"),
    }
}
