//! The canonical form of an annotation drops what never matters to agreement: ids, order of entry, the
//! spelling of links, the names of NIL clusters, the Unicode form of typed text, and the parts of mentions.

use std::collections::{BTreeMap, BTreeSet};

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::{Annotation, Arc, Chain, Feature, Link, Offset, Range, Schema, Segment, Span, Style, nests};

/// Whether all the versions say the same.
pub fn agree(schema: &Schema, versions: &[Annotation]) -> bool {
    let mut forms = versions.iter().map(|version| canonical(schema, version));
    forms.next().is_none_or(|first| forms.all(|other| other == first))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canonical {
    spans: Vec<SpanKey>,
    arcs: Vec<Arc>,
    chains: Vec<Chain>,
}

pub fn canonical(schema: &Schema, annotation: &Annotation) -> Canonical {
    let annotation = anchored(schema, annotation, &BTreeSet::new());
    let spans = mentions(schema, &annotation).into_iter().map(|mention| mention.key).collect();
    Canonical { spans, arcs: annotation.arcs, chains: annotation.chains }
}

/// Where a span lies. Sorts in reading order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    order: (Offset, Offset),
    fragments: Vec<Range>,
    morpheme: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpanKey {
    pub place: Place,
    pub label: String,
    pub features: BTreeMap<String, Feature>,
    pub entities: Vec<String>,
}

/// A span that counts towards agreement, with the parts that come along with it.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub key: SpanKey,
    pub span: Span,
    pub inner: Vec<Span>,
}

/// The spans that count, sorted by key.
pub(crate) fn mentions(schema: &Schema, annotation: &Annotation) -> Vec<Mention> {
    let mention = |span: &Span, inner: Vec<&Span>| Mention {
        key: span_key(span),
        span: span.clone(),
        inner: inner.into_iter().cloned().collect(),
    };
    let mut mentions: Vec<Mention> = match schema.style {
        Style::Min => {
            nests(&annotation.spans).into_iter().map(|nest| mention(nest.outer, nest.inner)).collect()
        }
        Style::Nested => annotation.spans.iter().map(|span| mention(span, Vec::new())).collect(),
    };
    mentions.sort_by(|a, b| a.key.cmp(&b.key));
    // A NIL cluster is known by its first member, and a cluster of one is plain NIL.
    // One that has been resolved to an entity of its own compares as any other link.
    let mut clusters: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (position, mention) in mentions.iter().enumerate() {
        let is_unknown = mention.span.entity.as_ref().is_none_or(|entity| entity.starts_with("NIL"));
        if let Some(name) = mention.span.link.as_ref().and_then(Link::nil_cluster).filter(|_| is_unknown) {
            clusters.entry(name.into()).or_default().push(position);
        }
    }
    let mut clusters: Vec<Vec<usize>> = clusters.into_values().filter(|members| members.len() > 1).collect();
    clusters.sort();
    // Stacked spans can open different clusters.
    let mut opened: BTreeMap<Range, usize> = BTreeMap::new();
    for members in clusters {
        let first = mentions[members[0]].span.range();
        let name =
            format!("NIL:{first}/{}", opened.entry(first).and_modify(|count| *count += 1).or_insert(1));
        members.iter().for_each(|&member| mentions[member].key.entities = vec![name.clone()]);
    }
    mentions.sort_by(|a, b| a.key.cmp(&b.key));
    mentions
}

/// The spans that every version has.
pub(crate) fn shared_spans(versions: &[Annotation]) -> BTreeSet<SpanKey> {
    let keys = versions.iter().map(|version| version.spans.iter().map(span_key).collect::<BTreeSet<_>>());
    keys.reduce(|shared, more| &shared & &more).unwrap_or_default()
}

/// Names each span after its place, so that arcs and chains compare across versions. In a stack the
/// `shared` spans are numbered first, so each has one name in all versions.
pub(crate) fn anchored(schema: &Schema, annotation: &Annotation, shared: &BTreeSet<SpanKey>) -> Annotation {
    let mut annotation = annotation.clone();
    annotation.spans.sort_by_cached_key(|span| {
        let key = span_key(span);
        (key.place.clone(), !shared.contains(&key), key)
    });
    let mut stacked: BTreeMap<String, usize> = BTreeMap::new();
    annotation.rename_spans(|_, span| {
        let mut place = span.range().to_string();
        place.extend(span.fragments.iter().map(|fragment| format!("+{fragment}")));
        place.extend(span.morpheme.map(|morpheme| format!("#{morpheme}")));
        if schema.constraints.is_attached(span) {
            place = format!("{place}@{}", span.label);
        }
        let height = stacked.entry(place.clone()).or_default();
        *height += 1;
        format!("{place}/{height}")
    });
    // A mention alone in a chain is the same as one in none.
    annotation.chains.retain(|chain| chain.spans.len() > 1);
    annotation.chains.iter_mut().for_each(|chain| chain.spans.sort());
    annotation.chains.sort();
    annotation.arcs.sort();
    annotation.arcs.dedup();
    annotation
}

fn span_key(span: &Span) -> SpanKey {
    let entity = span.entity().map(|entity| if entity.starts_with("NIL:") { "NIL".into() } else { entity });
    let mut entities: Vec<String> =
        entity.into_iter().chain(span.other_links.iter().map(Link::resolved)).collect();
    entities.sort();
    entities.dedup();
    let place = Place {
        order: span.range().reading_order(),
        fragments: span.fragments.clone(),
        morpheme: span.morpheme,
    };
    let features = span.features.iter().map(|(name, value)| (name.clone(), composed(value))).collect();
    SpanKey { place, label: span.label.clone(), features, entities }
}

fn composed(feature: &Feature) -> Feature {
    let nfc = |text: &str| ComposingNormalizerBorrowed::new_nfc().normalize(text).into_owned();
    match feature {
        Feature::Text(text) => Feature::Text(nfc(text)),
        Feature::Segments(segments) => Feature::Segments(
            segments.iter().map(|s| Segment { form: nfc(&s.form), tag: s.tag.clone() }).collect(),
        ),
    }
}
