//! The guideline, as everyone reads it.

pub mod editor;
pub mod examples;
pub(crate) mod label_requests;
pub mod versions;

use goldlens_model::{GuideExample, Guideline, GuidelineChange, LabelGuide, LayerKind};
use goldlens_workbench::{HiddenExample, LabelRequest, Layer, PilotBatch};

use crate::blocks::{button_link, empty, heading, link, note, row, section, words};
use crate::frame::Tab;
use crate::history::pilot;
use crate::view::*;
use crate::{Feedback, Page, address};

pub struct Reading {
    pub guideline: Guideline,
    /// The number of the latest version, where an older one is shown.
    pub superseded_by: Option<u32>,
    pub hidden: Vec<HiddenExample>,
    /// The reader's own.
    pub requests: Vec<LabelRequest>,
    pub pilots: Vec<PilotBatch>,
}

pub fn page(layer: &Layer, reading: &Reading, feedback: &Feedback) -> Page {
    let Reading { guideline, superseded_by, .. } = reading;
    let at = |rest: &str| address::within(layer, &format!("guideline{rest}"));
    let can_edit = layer.roles.oversees() && superseded_by.is_none();
    let has_begun = guideline.version > 0;
    let lead = if has_begun { format!("Version {}", guideline.version) } else { String::new() };
    let actions = row((
        (has_begun || superseded_by.is_some()).then(|| button_link("", at("/versions"), "Versions")),
        can_edit.then(|| button_link("primary", at("/edit"), if has_begun { "Edit" } else { "Write it" })),
    ));
    let outdated = superseded_by.map(|latest| {
        view! {
            <p class="notice warning">
                "This is an older version. "
                {link(at(""), "Read the latest")}
                ", or "
                {link(at(&format!("/changes?from={}&to={latest}", guideline.version)), "see what has changed since")}
                "."
            </p>
        }
    });
    let rules = match (guideline.html.is_empty(), can_edit) {
        (false, _) => view! { <div class="card">{prose(&guideline.html)}</div> }.rendered(),
        (true, true) => empty(
            "No rules yet",
            "Say what to mark and what to leave out. It stands beside the text at the desk.",
            None,
        ),
        (true, false) => {
            note("No rules are written in this version. When in doubt, ask the judge from the desk.")
        }
    };
    let examples =
        |examples: &[GuideExample], label| examples::list(layer, examples, label, can_edit, feedback);
    let labels = guideline.labels.iter().enumerate().map(|(position, label)| {
        view! {
            <li id=format!("label-{position}")>
                {label_help(layer, label)}
                {examples(&label.examples, Some(label.name.clone()))}
            </li>
        }
    });
    let title = match layer.schema.kind {
        LayerKind::Morphology => "Tags",
        LayerKind::Dependencies => "Relations",
        LayerKind::Roles => "Roles",
        LayerKind::ZeroAnaphora => "Subjects and referents",
        _ => "Labels",
    };
    let unmarked = (!guideline.unmarked.is_empty()).then(|| {
        section("Not marked", view! { <div class="card">{examples(&guideline.unmarked, None)}</div> })
    });
    let body = view! {
        {heading("Guideline", &lead, Some(actions))}
        {outdated}
        <div class="guideline-page">
            <div>
                {news(&guideline.unseen)}
                {section("Rules", rules)}
                {section(title, view! { <ul class="card label-guides">{labels.collect_view()}</ul> })}
                {unmarked}
            </div>
            {superseded_by.is_none().then(|| beside(layer, reading, feedback))}
        </div>
    };
    Page::of_layer(layer, Tab::Guideline, "Guideline", body.rendered())
}

fn beside(layer: &Layer, reading: &Reading, feedback: &Feedback) -> Html {
    let parts = (
        pilot::links(layer, &reading.pilots),
        layer.roles.oversees().then(|| examples::form(layer, feedback)),
        examples::hidden_ones(layer, &reading.hidden, feedback),
        (layer.schema.kind != LayerKind::Senses).then(|| label_requests::form(layer.choice_noun(), feedback)),
        label_requests::own(&reading.requests),
    );
    view! { <div>{parts}</div> }.rendered()
}

/// A newcomer's invitation has no content, and is not needed here.
fn news(unseen: &[GuidelineChange]) -> Option<Html> {
    let changes: Vec<Html> = unseen.iter().filter(|change| !change.html.is_empty()).map(change).collect();
    (!changes.is_empty()).then(|| {
        section("Changed since you last looked", view! { <div class="cards unseen">{changes}</div> })
    })
}

fn change(change: &GuidelineChange) -> Html {
    view! {
        <div class="card">
            <p class="row byline">
                <strong>{words(&change.summary)}</strong>
                <span>{format!("version {}", change.version)}</span>
            </p>
            <div class="guideline-change" inner_html=change.html.clone()></div>
        </div>
    }
    .rendered()
}

fn label_help(layer: &Layer, label: &LabelGuide) -> Html {
    let description = (!label.description.is_empty()).then(|| words(&label.description));
    view! {
        <h3 class=format!("label-title {}", layer.schema.hue(&label.name))>
            <strong>{words(&label.name)}</strong>" "{description}
        </h3>
        {(!label.html.is_empty()).then(|| prose(&label.html))}
    }
    .rendered()
}

/// `html` must come from the workbench, which sanitises it.
fn prose(html: &str) -> Html {
    view! { <div class="guideline-prose" inner_html=html.to_owned()></div> }.rendered()
}
