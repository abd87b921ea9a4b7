//! An annotation in its layer's own view, and how it differs from another.

use std::collections::BTreeSet;

use goldlens_drawing::{Scene, relations};
use goldlens_model::{Annotation, LayerKind, Range, Schema, Span};
use goldlens_workbench::{Backdrop, GoldDifference, has_only_mentions};

use super::Marker;
use crate::blocks::note;
use crate::view::*;

pub const MOST_LISTED: usize = 50;

/// The scene's stretch. Its annotation and its words may be those of a longer unit.
pub fn picture(scene: Scene, language: Option<&str>) -> Html {
    let Scene { schema, text, range, .. } = scene;
    let mentions = (schema.kind == LayerKind::Entities).then(|| {
        let stands_out = |span: &Span| scene.stressed.contains(&span.range());
        let marker = Marker { schema, shows_links: true };
        let drawn = marker.draw_stretch(text, range, &scene.annotation.spans, stands_out);
        view! { <p class="marked" dir="auto">{drawn}</p> }
    });
    let own_view = (!has_only_mentions(schema)).then(|| {
        let first = scene.words.partition_point(|word| word.range.end <= range.start);
        let words =
            &scene.words[first..scene.words.partition_point(|word| word.range.start < range.end).max(first)];
        // Chains take their numbers from the whole unit.
        let part = (schema.kind != LayerKind::Coreference).then(|| within(scene.annotation, range));
        let annotation = part.as_ref().unwrap_or(scene.annotation);
        let scene = Scene { words, annotation, ..scene };
        // The text is drawn already, with its mentions.
        let drawn = match schema.kind {
            LayerKind::Entities => (!annotation.spans.is_empty()).then(|| relations::diagram(&scene)),
            _ => Some(scene.picture()),
        };
        drawn.map(|drawn| view! { <div inner_html=drawn.to_string()></div> })
    });
    view! { <div class="picture" lang=language.map(String::from)>{mentions}{own_view}</div> }.rendered()
}

/// One picture for each of the stretches of a unit.
pub fn unit_picture(
    (schema, backdrop, language): (&Schema, &Backdrop, Option<&str>),
    annotation: &Annotation,
    stretches: &[Range],
    differences: &[GoldDifference],
) -> Html {
    let (text, words) = (&backdrop.indexed(), &backdrop.words(annotation));
    let sides = differences.iter().flat_map(|difference| [&difference.own, &difference.gold]);
    let marked: BTreeSet<Range> = annotation.spans.iter().map(Span::range).collect();
    let disputed = sides.flat_map(|side| &side.spans).map(Span::range).filter(|range| marked.contains(range));
    let stressed: BTreeSet<Range> = disputed.chain(differences.iter().map(|found| found.range)).collect();
    let stressed = &Vec::from_iter(stressed);
    let drawn = |&range| picture(Scene { schema, text, range, words, annotation, stressed }, language);
    stretches.iter().map(drawn).collect_view().rendered()
}

/// Whether a stretch holds some of the span. A gap belongs to the words after it.
pub fn is_in(span: &Span, stretch: Range) -> bool {
    stretch.overlaps(span.range()) || stretch.start == span.start
}

/// The spans of a stretch, and what their arcs reach.
fn within(whole: &Annotation, stretch: Range) -> Annotation {
    let own: BTreeSet<&String> =
        whole.spans.iter().filter(|span| is_in(span, stretch)).flat_map(|span| &span.id).collect();
    let reached: BTreeSet<&String> =
        whole.arcs.iter().filter(|arc| own.contains(&arc.from)).map(|arc| &arc.to).collect();
    let mut part = whole.clone();
    part.retain_spans(|span| is_in(span, stretch) || span.id.as_ref().is_some_and(|id| reached.contains(id)));
    // A chain's place is its number.
    Annotation { chains: whole.chains.clone(), ..part }
}

/// Each difference in words, under the names of its two sides.
pub fn told(schema: &Schema, differences: &[GoldDifference], (own, other): (&str, &str)) -> Html {
    let side = |name: &str, says: &Option<String>| {
        view! { <span class="said-by"><span class="muted">{format!("{name}: ")}</span>{says.clone()}</span> }
    };
    let items = differences.iter().take(MOST_LISTED).map(|difference| {
        view! {
            <li>
                <strong>{subject(schema.kind, difference.kind)}</strong>
                <span>{side(own, &difference.own_says)}" "{side(other, &difference.gold_says)}</span>
            </li>
        }
    });
    let unlisted = differences.len().saturating_sub(MOST_LISTED);
    let list =
        (!differences.is_empty()).then(|| view! { <ul class="differences told">{items.collect_view()}</ul> });
    (list, (unlisted > 0).then(|| note(&format!("And {unlisted} more.")))).rendered()
}

fn subject(layer: LayerKind, dispute: &str) -> &'static str {
    match (layer, dispute) {
        (LayerKind::Morphology, "feature") => "Analysis",
        (LayerKind::Dependencies, "arc") => "Attachment",
        (LayerKind::Morphology | LayerKind::Dependencies, _) => "Words",
        (LayerKind::Senses, _) | (LayerKind::Roles, "feature") => "Sense",
        (LayerKind::Roles, "arc") => "Role",
        (LayerKind::Roles, _) => "Predicate",
        (LayerKind::ZeroAnaphora, "arc") => "Antecedent",
        (LayerKind::ZeroAnaphora, _) => "Dropped word",
        (_, "boundary") => "Edges",
        (_, "label") => "Label",
        (_, "link") => "Link",
        (_, "feature") => "Features",
        (_, "arc") => "Arc",
        (_, "chain") => "Chain",
        _ => "Mention",
    }
}
