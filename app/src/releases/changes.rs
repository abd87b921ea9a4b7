//! What changed between two releases.

use goldlens_model::{LayerKind, Quotation, Span};
use goldlens_workbench::{
    ChangeExample, ChangedDocuments, Layer, MentionChange, RecentReleaseChanges, Release, ReleaseChanges,
    ReleaseLayerChanges, ScoreProgress,
};

use super::side_by_side;
use crate::blocks::{button_link, empty, heading, section, tucked_away};
use crate::charts::{Bar, stacked_bars};
use crate::form::{Input, submit};
use crate::frame::Tab;
use crate::marked::Marker;
use crate::scores::reading_gold;
use crate::view::*;
use crate::wording::{amount, number, time};
use crate::{Feedback, Page, address};

pub fn under_way(layer: &Layer, progress: ScoreProgress) -> Page {
    let back = button_link("", address::within(layer, "releases"), "All releases");
    let body = (heading("Changes", "", Some(back)), reading_gold("Comparing", progress));
    Page::of_layer(layer, Tab::Corpus, "Changes", body.rendered())
}

pub fn page(layer: &Layer, releases: &[Release], found: &RecentReleaseChanges) -> Page {
    let changes = &found.changes;
    let sides = [changes.from.as_str(), changes.to.as_deref().unwrap_or("now")];
    let title = format!("From {} to {}", sides[0], sides[1]);
    let back = button_link("", address::within(layer, "releases"), "All releases");
    let mut parts = vec![heading(&title, "", Some(back)), choice(releases, changes)];
    parts.extend(found.is_stale.then(|| {
        let warning = ". The gold may have changed since: reload for newer figures.";
        view! { <p class="notice" role="status">"Compared "{time(found.compared_at)}{warning}</p> }.rendered()
    }));
    if changes.is_empty() {
        parts.push(empty(
            "Nothing differs",
            "The gold, sets, lenses, labels and guideline are the same.",
            None,
        ));
    } else {
        let groups = changes.documents().into_iter().filter(|(_, documents)| documents.count > 0);
        let groups: Vec<Html> = groups.map(|(what, documents)| document_line(what, documents)).collect();
        parts.extend((!groups.is_empty()).then(|| section("Documents", view! { <ul>{groups}</ul> })));
        parts.extend(changes.layers.iter().map(|changed| of_layer(layer, changed, sides)));
    }
    Page::of_layer(layer, Tab::Corpus, &title, parts.rendered())
}

fn choice(releases: &[Release], changes: &ReleaseChanges) -> Html {
    let feedback = Feedback::default();
    let form = feedback.form("compare");
    let names: Vec<(String, String)> =
        releases.iter().map(|release| (release.name.clone(), release.name.clone())).collect();
    let from = form.select(Input { value: &changes.from, ..Input::new("from", "From") }, names.clone());
    let to = Input { value: changes.to.as_deref().unwrap_or_default(), ..Input::new("to", "To") };
    let to = form.select(to, [(String::new(), "The gold now".to_owned())].into_iter().chain(names).collect());
    view! { <form class="release-choice">{from}{to}{submit("", "compare", "Compare")}</form> }.rendered()
}

fn document_line(what: &str, ChangedDocuments { count, first }: &ChangedDocuments) -> Html {
    let ids = first.join(", ") + if *count > first.len() as u64 { ", …" } else { "" };
    view! { <li><strong>{format!("{} {what}: ", amount(*count, "document"))}</strong><bdi class="muted">{ids}</bdi></li> }.rendered()
}

fn of_layer(layer: &Layer, changes: &ReleaseLayerChanges, sides: [&str; 2]) -> Html {
    let bars = changes.labels.iter().map(|(label, of)| Bar {
        name: label.clone(),
        href: None,
        counts: vec![of.added, of.removed, of.changed],
        summary: format!(
            "{} added, {} removed, {} changed",
            number(of.added),
            number(of.removed),
            number(of.changed)
        ),
    });
    let bars: Vec<Bar> = bars.collect();
    let tones = [("Added", "hue-2"), ("Removed", "hue-1"), ("Changed", "hue-0")];
    let title = if changes.kind == LayerKind::Entities { "Mentions by label" } else { "Changes by label" };
    let mut parts = Vec::from_iter((!bars.is_empty()).then(|| stacked_bars(title, "Label", &tones, &bars)));
    for (kind, count) in &changes.kinds {
        let examples = changes.examples.iter().filter(|example| example.kind == *kind);
        let examples: Vec<Html> = examples.map(|shown| example(layer, shown, sides)).collect();
        parts.push(tucked_away(&format!("{}: {}", kind.title(), number(*count)), true, examples));
    }
    if !changes.definitions.is_empty() {
        let sentences = changes.definitions.iter().map(|sentence| view! { <li>{sentence.clone()}</li> });
        parts.push(view! { <h3>"Labels and lenses"</h3><ul>{sentences.collect_view()}</ul> }.rendered());
    }
    if !changes.guideline.is_empty() {
        let lines = changes.guideline.iter().map(|line| match line.strip_prefix('+') {
            Some(added) => view! { <p dir="auto"><ins>{added.to_owned()}</ins></p> }.rendered(),
            None => view! { <p dir="auto"><del>{line[1..].to_owned()}</del></p> }.rendered(),
        });
        parts.push(
            view! { <h3>"Guideline"</h3><div class="guideline-change">{lines.collect_view()}</div> }
                .rendered(),
        );
    }
    let title = format!("Layer {}", changes.layer);
    (!parts.is_empty()).then(|| section(&title, view! { <div class="stack">{parts}</div> })).rendered()
}

fn example(layer: &Layer, example: &ChangeExample, sides: [&str; 2]) -> Html {
    let Quotation { before, words, after } = &example.quotation;
    let (text, marker) =
        (format!("{before}{words}{after}"), Marker { schema: &layer.schema, shows_links: true });
    let side = |name: &str, spans: &[Span], details: &[String]| {
        let details = details.iter().map(|detail| view! { <br /><code dir="auto">{detail.clone()}</code> });
        (name.to_owned(), (marker.draw(&text, spans), details.collect_view()).rendered())
    };
    // A side without the mention may lack the whole document, so it is not drawn as bare text.
    let is_of_spans = !matches!(example.kind, MentionChange::Arc | MentionChange::Chain);
    let marked = sides.into_iter().zip([&example.before, &example.after]).zip(&example.details);
    let marked =
        marked.filter(|((_, spans), _)| !spans.is_empty() || !is_of_spans || example.before == example.after);
    let both = side_by_side(marked.map(|((name, spans), details)| side(name, spans, details)));
    view! { <div class="card release-example"><bdi class="muted">{example.document.clone()}</bdi>{both}</div> }.rendered()
}
