//! Joins sentences that an annotation, or a token that came with the text, runs across.

use std::collections::HashMap;

use goldlens_model::{Annotation, Document, Range};

pub fn keep_whole(sentences: Vec<Range>, document: &Document) -> Vec<Range> {
    let of_layers = document.layers.values().flat_map(|layer| extents(&layer.annotation));
    let ties: Vec<Range> = of_layers.chain(document.tokens.iter().copied()).collect();
    if ties.is_empty() || sentences.is_empty() {
        return sentences;
    }
    // A tie that lies in white space between sentences goes with the one before it.
    let attached = ties.into_iter().map(|tie| {
        let next = sentences.partition_point(|sentence| sentence.end <= tie.start);
        match sentences.get(next) {
            Some(sentence) if sentence.overlaps(tie) || sentence.contains(tie) => tie.union(*sentence),
            _ => tie.union(sentences[next.saturating_sub(1)]),
        }
    });
    let mut joined: Vec<Range> = attached.chain(sentences.iter().copied()).collect();
    joined.sort_unstable();
    joined.dedup_by(|next, kept| {
        let overlaps = kept.overlaps(*next);
        if overlaps {
            *kept = kept.union(*next);
        }
        overlaps
    });
    joined
}

/// The text that each span, arc and chain reaches over.
fn extents(annotation: &Annotation) -> Vec<Range> {
    let places: HashMap<&String, Range> =
        annotation.spans.iter().filter_map(|span| Some((span.id.as_ref()?, span.range()))).collect();
    let place = |id| places.get(id).copied();
    let arcs = annotation.arcs.iter().filter_map(|arc| Some(place(&arc.from)?.union(place(&arc.to)?)));
    let chains =
        annotation.chains.iter().filter_map(|c| c.spans.iter().filter_map(place).reduce(Range::union));
    annotation.spans.iter().map(|span| span.range()).chain(arcs).chain(chains).collect()
}
