//! Mentions with their features, arcs and chains, as a manager's own layer may have them.

use goldlens_model::{Feature, Span};

use crate::arcs::{Bow, Column, Diagram};
use crate::{Element, Scene, element};

/// A diagram of more mentions than this shows those around the first stressed one.
const COLUMNS: usize = 60;

/// Such as `ROLE=owner`.
pub fn features(span: &Span) -> Vec<String> {
    let value = |feature: &Feature| match feature {
        Feature::Text(text) => text.clone(),
        Feature::Segments(segments) => segments
            .iter()
            .map(|segment| format!("{}/{}", segment.form, segment.tag))
            .collect::<Vec<_>>()
            .join("+"),
    };
    span.features.iter().map(|(name, feature)| format!("{name}={}", value(feature))).collect()
}

/// The mentions in a row, and after them the referents that arcs reach.
pub fn diagram(scene: &Scene) -> Element {
    let work = scene.annotation;
    let stressed = work.spans.iter().position(|span| scene.is_stressed(span.range())).unwrap_or(0);
    let first = stressed.saturating_sub(COLUMNS / 2).min(work.spans.len().saturating_sub(COLUMNS));
    let mut diagram = Diagram { right_to_left: scene.is_right_to_left(), ..Diagram::default() };
    let mut ids: Vec<Option<&String>> = Vec::new();
    for span in work.spans.iter().skip(first).take(COLUMNS) {
        let chain =
            work.chains.iter().position(|chain| span.id.as_ref().is_some_and(|id| chain.spans.contains(id)));
        let mut notes = vec![span.label.clone()];
        notes.extend(
            chain
                .map(|chain| format!("chain {}", chain + 1))
                .into_iter()
                .chain(features(span))
                .map(shortened),
        );
        let class = if scene.stressed.contains(&span.range()) { "stressed" } else { "" }.into();
        diagram.columns.push(Column {
            form: shortened(scene.slice(span.range()).into()),
            notes,
            class,
            attributes: Vec::new(),
        });
        ids.push(span.id.as_ref());
    }
    for referent in &scene.schema.referents {
        if work.arcs.iter().any(|arc| arc.from == *referent || arc.to == *referent) {
            diagram.columns.push(Column { form: format!("({referent})"), ..Column::default() });
            ids.push(Some(referent));
        }
    }
    let mut said = format!("Mentions: {}. ", work.spans.len());
    for arc in &work.arcs {
        let column = |end| ids.iter().position(|id| *id == Some(end));
        let (Some(from), Some(to)) = (column(&arc.from), column(&arc.to)) else { continue };
        let (source, target) = (&diagram.columns[from], &diagram.columns[to]);
        said += &format!("{}: {} to {}. ", arc.label, source.form, target.form);
        let class = source.class.clone().max(target.class.clone());
        diagram.bows.push(Bow { from: Some(from), to, label: arc.label.clone(), class, ..Bow::default() });
    }
    diagram.draw("Mentions and their relations", &said)
}

pub fn picture(scene: &Scene) -> Element {
    let text = element("p", "").set("dir", &"auto").text(scene.slice(scene.range));
    element("div", "relations")
        .child(text)
        .children(Vec::from_iter((!scene.annotation.spans.is_empty()).then(|| diagram(scene))))
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(28) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}
