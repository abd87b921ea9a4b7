//! One unit: its gold, how that came about, and what can be done to it.

mod actions;
mod record;

use goldlens_model::{IndexedText, LayerKind, Nest, nests};
use goldlens_workbench::{Layer, Member, Proposal, ProposalStatus, UnitHistory, UnitStatus};

use crate::blocks::{Column, badge, heading, link, note, row, section, table, words};
use crate::form::{hidden, submit};
use crate::frame::Tab;
use crate::lenses::editor::{is_of, parts_in_force};
use crate::marked::picture::unit_picture;
use crate::marked::{Marker, entity, label_badge};
use crate::view::*;
use crate::wording::status_badge;
use crate::{Feedback, Page, address, reading, review};

pub struct Unit {
    pub history: UnitHistory,
    /// The gold's distinct mentions, for judges and managers.
    pub proposals: Vec<Proposal>,
    /// Whom a manager can give it to.
    pub members: Vec<Member>,
}

pub fn page(layer: &Layer, unit: &Unit, feedback: &Feedback) -> Page {
    let history @ UnitHistory { summary, .. } = &unit.history;
    let title = format!("Unit {}", summary.id);
    let document =
        address::within(layer, &format!("units?show=all&document={}", address::escaped(&summary.document)));
    let facts = (
        status_badge(summary.status),
        summary.is_test.then(|| badge("", "test unit")),
        (history.round > 1).then(|| badge("", &format!("round {}", history.round))),
        summary.language.as_deref().map(|language| badge("", language)),
        link(document, &format!("Document “{}”", summary.document)),
        (summary.status != UnitStatus::Withdrawn).then(|| {
            link(reading::address_of(layer, &summary.document, summary.start), "Read in all layers")
        }),
    );
    let questions = (!history.questions.is_empty()).then(|| {
        let cards =
            history.questions.iter().map(|question| review::question(layer, question, false, feedback));
        section("Questions and reported errors", view! { <ul class="cards">{cards.collect_view()}</ul> })
    });
    let body = vec![
        Some(heading(&title, "", Some(row(facts)))),
        summary.stuck.clone().map(|reason| {
            view! { <p class="notice warning"><strong>"Stuck. "</strong>{reason}</p> }.rendered()
        }),
        lineage(layer, history),
        Some(text(layer, history)),
        mentions(layer, unit, feedback),
        history.withheld.then(|| withheld(feedback)),
        Some(actions::draw(layer, unit, feedback)),
        questions,
        Some(record::draw(layer, history)),
    ];
    Page::of_layer(layer, Tab::Units, &title, body.rendered())
}

/// Where a withdrawn unit went, or a mended one came from.
fn lineage(layer: &Layer, history: &UnitHistory) -> Option<Html> {
    let links = |units: &[i64]| {
        let named = units.iter().enumerate().map(|(place, unit)| {
            ((place > 0).then_some(" and "), link(address::unit(layer, *unit), &format!("unit {unit}")))
        });
        named.collect_view()
    };
    let sentence = if !history.replaced_by.is_empty() {
        ("Its break was mended. In its place: ", links(&history.replaced_by), ".").rendered()
    } else if history.summary.status == UnitStatus::Withdrawn {
        let restore = layer
            .roles
            .manager
            .then(|| link(address::document(layer, &history.summary.document), "Restore it"));
        ("Its document is withdrawn. ", restore).rendered()
    } else if !history.replaces.is_empty() && layer.roles.oversees() {
        ("It came from mending a break. Its earlier record is under ", links(&history.replaces), ".")
            .rendered()
    } else {
        return None;
    };
    Some(view! { <p class="notice">{sentence}</p> }.rendered())
}

fn text(layer: &Layer, history: &UnitHistory) -> Html {
    let spans = history.gold.as_ref().map_or(&[][..], |gold| &gold.spans);
    let around =
        |words: &str| (!words.is_empty()).then(|| view! { <span class="around">{words.to_owned()}</span> });
    if let Some((backdrop, gold)) = history.backdrop.as_ref().zip(history.gold.as_ref()) {
        let setting = (&layer.schema, backdrop, history.summary.language.as_deref());
        let side = |words: &str| {
            (!words.is_empty()).then(|| view! { <p class="marked" dir="auto">{around(words)}</p> })
        };
        // A picture with antecedents draws what comes before it.
        let before = if backdrop.start.0 < 0 { "" } else { history.context.before.trim() };
        return view! {
            <div class="card unit-gold">
                {side(before)}
                {unit_picture(setting, gold, &[backdrop.range()], &[])}
                {side(history.context.after.trim())}
                {gold.is_empty().then(|| note("The gold has nothing to mark here."))}
            </div>
        }
        .rendered();
    }
    view! {
        <div class="card unit-gold">
            <p class="marked" dir="auto">
                {around(history.context.before.trim_start())}
                <span lang=history.summary.language.clone()>
                    {Marker { schema: &layer.schema, shows_links: false }.draw(&history.text, spans)}
                </span>
                {around(history.context.after.trim_end())}
            </p>
            {(history.gold.is_some() && spans.is_empty()).then(|| note("The gold has no mentions here."))}
        </div>
    }
    .rendered()
}

fn mentions(layer: &Layer, Unit { history, proposals, .. }: &Unit, feedback: &Feedback) -> Option<Html> {
    let gold = history
        .gold
        .as_ref()
        .filter(|gold| !gold.spans.is_empty() && layer.schema.kind == LayerKind::Entities)?;
    let text = IndexedText::new(&history.text);
    let rows = nests(&gold.spans).into_iter().flat_map(|Nest { outer, inner }| {
        [(outer, true)].into_iter().chain(inner.into_iter().map(|span| (span, false)))
    });
    let rows = rows.map(|(span, is_outer)| {
        let surface = text.slice(span.range()).unwrap_or_default();
        let parts =
            proposals.iter().find(|proposal| is_outer && is_of(proposal, surface, span)).map(|proposal| {
                let mention = IndexedText::new(surface);
                let parts: Vec<&str> = parts_in_force(proposal, Some(span))
                    .iter()
                    .filter_map(|part| mention.slice(part.range()))
                    .collect();
                let is_unverified = span.parts.is_none() && proposal.status == ProposalStatus::Pending;
                let edit = address::occurrence(layer, &proposal.id, history.summary.id, span.start);
                let name = format!("Edit the parts of {surface}");
                let edit = view! { <a href=edit aria-label=name>"Edit the parts"</a> };
                row((
                    (!parts.is_empty()).then(|| words(&parts.join(" + "))),
                    is_unverified.then(|| badge("warning", "unverified")),
                    edit,
                ))
            });
        let name = view! { <span class=(!is_outer).then_some("inner-mention")>{words(surface)}</span> };
        let example = layer.roles.oversees().then(|| {
            let name = format!("Make an example of {surface}");
            let button = view! { <button class="button quiet" name="do" value="example" aria-label=name>"Make an example"</button> };
            feedback.form("example").post("", (hidden("start", span.start), hidden("end", span.end), button))
        });
        let links: Vec<_> = span.other_links.iter().map(|other| entity(Some(other))).collect();
        [
            name.rendered(),
            label_badge(&layer.schema, &span.label),
            row((entity(span.link.as_ref()), links)),
            row((parts, example)),
        ]
    });
    Some(table(
        "Gold mentions",
        [Column::Wide("Mention"), Column::Text("Label"), Column::Text("Link"), Column::Actions],
        rows,
    ))
}

fn withheld(feedback: &Feedback) -> Html {
    let warning = view! {
        <p>
            <strong>"Other people's answers are hidden, "</strong>
            "since you are an annotator. Once you have seen them you can never annotate or revise this unit."
        </p>
    };
    feedback.form("reveal").post("notice warning", (warning, submit("", "reveal", "Show the answers")))
}
