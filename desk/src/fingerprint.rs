//! Short numbers that tell work apart. They are stored, so they are the same in every build.

use std::collections::BTreeMap;

use goldlens_model::{Annotation, Feature, Span};

/// Ignores ids, the order of entry, and what the server adds.
pub fn fingerprint(annotation: &Annotation) -> u32 {
    let spans: Vec<u32> = annotation.spans.iter().map(of_span).collect();
    let by_id: BTreeMap<&String, u32> = annotation
        .spans
        .iter()
        .zip(&spans)
        .filter_map(|(span, print)| Some((span.id.as_ref()?, *print)))
        .collect();
    let of_end = |id: &String| by_id.get(id).copied().unwrap_or_else(|| hash(id));
    let arcs =
        annotation.arcs.iter().map(|arc| in_order(&[of_end(&arc.from), of_end(&arc.to), hash(&arc.label)]));
    let chains = annotation.chains.iter().filter(|chain| chain.spans.len() > 1);
    let chains = chains.map(|chain| mixed(chain.spans.iter().map(of_end).fold(0, u32::wrapping_add)));
    spans.iter().copied().chain(arcs).chain(chains).fold(0, u32::wrapping_add)
}

fn of_span(span: &Span) -> u32 {
    let link = span.link.as_ref().map_or("", |link| link.as_str());
    let mut parts = vec![span.start.0 as u32, span.end.0 as u32, hash(&span.label), hash(link)];
    parts.extend(span.morpheme.map(u32::from));
    parts.extend(span.fragments.iter().flat_map(|range| [range.start.0 as u32, range.end.0 as u32]));
    for (name, value) in &span.features {
        parts.push(hash(name));
        match value {
            Feature::Text(text) => parts.push(hash(text)),
            Feature::Segments(segments) => {
                parts.extend(segments.iter().flat_map(|s| [hash(&s.form), hash(&s.tag)]))
            }
        }
    }
    in_order(&parts)
}

fn in_order(parts: &[u32]) -> u32 {
    parts.iter().fold(0, |so_far: u32, part| mixed(so_far.wrapping_mul(31).wrapping_add(*part)))
}

/// FNV-1a.
pub fn hash(text: &str) -> u32 {
    mixed(text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
}

/// Spreads the bits, so that sums of similar inputs differ.
fn mixed(hash: u32) -> u32 {
    let mixed = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    mixed ^ (mixed >> 13)
}
