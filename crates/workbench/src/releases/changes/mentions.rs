//! Compares one layer of one document on two sides, with the diff that reviews use.

use goldlens_model::{
    Annotation, Diff, DisputeKind, Document, Feature, IndexedText, Offset, Quotation, Range, Schema, Span,
    Style, diff,
};

use super::{ChangeExample, MentionChange, ReleaseLayerChanges, definitions};
use crate::export::GoldDocument;
use crate::releases::storage::FrozenLayer;

const EXAMPLES_PER_KIND: usize = 5;
/// Code points that an example quotes on each side.
const REACH: i32 = 60;
/// Longer disputes make no example.
const MOST_QUOTED: usize = 1000;
const MOST_DETAILS: usize = 12;

pub(super) struct Comparison {
    /// The layer's name and schema on each side.
    sides: [Option<(String, Schema)>; 2],
    /// The newer schema, in the style under which an inner mention counts too.
    schema: Schema,
    changes: ReleaseLayerChanges,
}

impl Comparison {
    pub fn new(sides: [Option<&FrozenLayer>; 2]) -> Option<Comparison> {
        let newer = sides.into_iter().flatten().max_by_key(|layer| layer.schema.version)?;
        let changes = ReleaseLayerChanges {
            layer: newer.name.clone(),
            kind: newer.schema.kind,
            definitions: definitions::of_layer(sides),
            guideline: definitions::of_guideline(sides),
            ..ReleaseLayerChanges::default()
        };
        let sides = sides.map(|side| side.map(|layer| (layer.name.clone(), layer.schema.clone())));
        Some(Comparison { sides, schema: Schema { style: Style::Nested, ..newer.schema.clone() }, changes })
    }

    /// Whether the gold differs, and whether MAX or OMAX does.
    pub fn compare(&mut self, documents: [Option<&GoldDocument>; 2]) -> (bool, bool) {
        let found = [0, 1].map(|side| {
            let ((name, schema), gold) = (self.sides[side].as_ref()?, documents[side]?);
            let layer = gold.document.layers.get(name)?;
            let renamed = |annotation: &Annotation| {
                let mut annotation = annotation.clone();
                if schema.version != self.schema.version {
                    schema.encode_labels(&mut annotation);
                    self.schema.decode_labels(&mut annotation);
                }
                annotation.spans.iter_mut().for_each(|span| span.parts = None);
                annotation
            };
            let split: Vec<Annotation> = gold.split.get(name).into_iter().flatten().map(renamed).collect();
            Some((renamed(&layer.annotation), (&layer.covered, split)))
        });
        let [(was, old), (is, new)] = found.map(|side| side.unzip());
        let covers_other_units = old.as_ref().map(|old| old.0) != new.as_ref().map(|new| new.0);
        let versions = [was.unwrap_or_default(), is.unwrap_or_default()];
        let document = documents.into_iter().flatten().next().filter(|_| versions[0] != versions[1]);
        let has_changes = document.is_some_and(|gold| self.count(&gold.document, &versions));
        (has_changes || covers_other_units, old != new)
    }

    fn count(&mut self, document: &Document, versions: &[Annotation; 2]) -> bool {
        let Diff { settled, disputes, .. } = diff(&self.schema, versions);
        let text = IndexedText::new(&document.text);
        for dispute in &disputes {
            let [before, after] = [0, 1].map(|side| &dispute.options[side].spans);
            let kind = match dispute.kind {
                DisputeKind::Missing if before.is_empty() => MentionChange::Added,
                DisputeKind::Missing => MentionChange::Removed,
                DisputeKind::Boundary => MentionChange::Boundary,
                DisputeKind::Label => MentionChange::Label,
                DisputeKind::Link => MentionChange::Link,
                DisputeKind::Feature => MentionChange::Feature,
                DisputeKind::Arc => MentionChange::Arc,
                DisputeKind::Chain => MentionChange::Chain,
            };
            let option = dispute.options.iter().rfind(|option| !option.is_empty());
            let labels: Vec<&String> = match kind {
                MentionChange::Arc => {
                    option.iter().flat_map(|option| &option.arcs).map(|arc| &arc.label).collect()
                }
                _ => if after.is_empty() { before } else { after }.iter().map(|span| &span.label).collect(),
            };
            *self.changes.kinds.entry(kind).or_default() += labels.len().max(1) as u64;
            for label in labels {
                let counts = self.changes.labels.entry(label.clone()).or_default();
                match (kind, [0, 1].map(|side| dispute.options[side].is_empty())) {
                    (MentionChange::Added, _) | (MentionChange::Arc, [true, _]) => counts.added += 1,
                    (MentionChange::Removed, _) | (MentionChange::Arc, [_, true]) => counts.removed += 1,
                    _ => counts.changed += 1,
                }
            }
            let shown = self.changes.examples.iter().filter(|example| example.kind == kind).count();
            if shown < EXAMPLES_PER_KIND && dispute.range.len() <= MOST_QUOTED {
                let quotation = Quotation::of(&text, text.range(), dispute.range, REACH);
                let [before, after] = [before, after].map(|spans| within(&quotation, dispute.range, spans));
                self.changes.examples.push(ChangeExample {
                    kind,
                    document: document.id.clone(),
                    quotation,
                    before,
                    after,
                    details: [0, 1].map(|side| in_words(&text, &settled, &dispute.options[side])),
                });
            }
        }
        !disputes.is_empty()
    }

    pub fn finish(mut self) -> ReleaseLayerChanges {
        self.changes.examples.sort_by_key(|example| example.kind);
        self.changes
    }
}

/// The spans, with offsets that count from the start of a quotation of `quoted`.
fn within(quotation: &Quotation, quoted: Range, spans: &[Span]) -> Vec<Span> {
    let near = spans.iter().filter(|span| quoted.contains(span.range()));
    let mut moved = Annotation::of_spans(near.map(|span| Span { id: None, ..span.clone() }).collect());
    moved.shift(Offset::end_of(&quotation.before) - quoted.start);
    moved.spans
}

/// What marked words cannot show of one side of a dispute.
fn in_words(text: &IndexedText, settled: &Annotation, option: &Annotation) -> Vec<String> {
    let name = |id: &String| match option
        .span(id)
        .or_else(|| settled.span(id))
        .and_then(|span| text.slice(span.range()))
    {
        Some("") => "∅".into(),
        Some(words) => words.chars().take(REACH as usize).collect(),
        None => id.clone(),
    };
    let feature = |(name, value): (&String, &Feature)| match value {
        Feature::Text(value) => format!("{name}: {value}"),
        Feature::Segments(segments) => segments
            .iter()
            .map(|segment| format!("{}/{}", segment.form, segment.tag))
            .collect::<Vec<_>>()
            .join("+"),
    };
    let features = option.spans.iter().flat_map(|span| &span.features).map(feature);
    let arcs = option.arcs.iter().map(|arc| format!("{}({}, {})", arc.label, name(&arc.from), name(&arc.to)));
    let chains =
        option.chains.iter().map(|chain| chain.spans.iter().map(name).collect::<Vec<_>>().join(" = "));
    features.chain(arcs).chain(chains).take(MOST_DETAILS).collect()
}
