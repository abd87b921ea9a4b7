//! How a pilot batch was ruled, and how the team had marked it.

use goldlens_model::{IndexedText, LayerKind};
use goldlens_workbench::{Layer, PilotBatch, PilotDispute, PilotOption, PilotRulings, PilotUnit};

use super::comparison;
use crate::blocks::{badge, empty, heading, link, note, pager, section, switch, words};
use crate::form::{hidden, submit};
use crate::frame::Tab;
use crate::marked::picture::MOST_LISTED;
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Page, address};

const TITLE: &str = "Pilot rulings";

fn at(layer: &Layer, batch: &PilotBatch) -> String {
    address::within(layer, &format!("pilots/{}", batch.id))
}

fn progress(batch: &PilotBatch) -> String {
    format!("{} of {} decided", number(batch.gold), amount(batch.units, "unit"))
}

pub(crate) fn links(layer: &Layer, batches: &[PilotBatch]) -> Option<Html> {
    let items = batches.iter().map(|batch| {
        view! { <li class="row">{link(at(layer, batch), &batch.name)}{note(&progress(batch))}</li> }
    });
    (!batches.is_empty())
        .then(|| section(TITLE, view! { <ul class="card plain-list">{items.collect_view()}</ul> }))
}

pub fn none(layer: &Layer) -> Page {
    let advice = "A pilot batch goes to every annotator, and its rulings are shown here. A manager makes one under Import.";
    let body = (heading(TITLE, "", None), empty("No pilot batch", advice, None));
    Page::of_layer(layer, Tab::Guideline, TITLE, body.rendered())
}

pub fn page(
    layer: &Layer,
    rulings: &PilotRulings,
    batches: &[PilotBatch],
    is_first_page: bool,
    feedback: &Feedback,
) -> Page {
    let PilotRulings { batch, units, next } = rulings;
    let views = batches.iter().map(|other| (at(layer, other), other.name.clone(), other.id == batch.id));
    let views = (batches.len() > 1)
        .then(|| view! { <div class="list-controls">{switch("Which batch", views.collect())}</div> });
    let list = match units.is_empty() {
        true => empty(
            "No rulings yet",
            "A unit appears here once everyone has annotated it and it has been reviewed.",
            None,
        ),
        false => {
            let items = units.iter().map(|unit| ruled_unit(layer, unit, feedback));
            view! { <ul class="item-list">{items.collect_view()}</ul> }.rendered()
        }
    };
    let body = (
        heading(TITLE, &format!("{}: {}.", batch.name, progress(batch)), None),
        views,
        list,
        pager(
            (!is_first_page).then(|| at(layer, batch)),
            next.map(|next| format!("{}?after={next}", at(layer, batch))),
        ),
    );
    Page::of_layer(layer, Tab::Guideline, TITLE, body.rendered())
}

fn ruled_unit(layer: &Layer, unit: &PilotUnit, feedback: &Feedback) -> Html {
    let text = IndexedText::new(&unit.comparison.text);
    let disputes = unit.disputes.iter().take(MOST_LISTED).enumerate();
    let disputes = disputes.map(|(position, found)| dispute(layer, unit, &text, (position, found), feedback));
    let unlisted = unit.disputes.len().saturating_sub(MOST_LISTED);
    let agreement = match unit.disputes.len() {
        0 if unit.annotators > 1 => format!("all {} annotators marked it so", unit.annotators),
        _ => amount(unit.annotators as u64, "annotator"),
    };
    view! {
        <li id=format!("unit-{}", unit.unit)>
            <p class="row byline">
                {comparison::verdict(&unit.comparison)}
                {link(address::unit(layer, unit.unit), &format!("Unit {}", unit.unit))}
                {words(&unit.document)}
                <span>{agreement}</span>
            </p>
            {comparison::draw(&layer.schema, &unit.comparison)}
            {disputes.collect_view()}
            {(unlisted > 0).then(|| note(&format!("And {unlisted} more disputed places.")))}
            {super::report(&format!("report-{}", unit.unit), unit.unit, feedback)}
        </li>
    }
    .rendered()
}

fn dispute(
    layer: &Layer,
    unit: &PilotUnit,
    text: &IndexedText,
    (position, dispute): (usize, &PilotDispute),
    feedback: &Feedback,
) -> Html {
    let options = dispute.options.iter().map(|PilotOption { annotation, says, annotators, is_gold, is_own }| {
        let option = match says {
            Some(says) => view! { <span>{says.clone()}</span> }.rendered(),
            None => comparison::option(&layer.schema, text, annotation),
        };
        view! {
            <li class=is_gold.then_some("ruled")>
                <progress aria-hidden="true" value=annotators.to_string() max=unit.annotators.max(1).to_string()></progress>
                <span class="share">{format!("{annotators} of {}", unit.annotators)}</span>
                {option}
                {is_gold.then(|| badge("gold", "gold"))}
                {is_own.then(|| badge("", "yours"))}
            </li>
        }
    });
    let why = unit.comparison.notes.iter().rfind(|note| note.range.overlaps(dispute.range));
    let action = match dispute.is_example {
        true => Some(badge("success", "in the guideline")),
        false => (layer.roles.oversees() && layer.schema.kind == LayerKind::Entities).then(|| {
            let controls = (
                hidden("unit", unit.unit),
                hidden("start", dispute.range.start),
                hidden("end", dispute.range.end),
                hidden("note", why.map_or("", |note| &note.text)),
                submit("", "example", "Make it an example"),
            );
            feedback.form(format!("example-{}-{position}", unit.unit)).post("", controls)
        }),
    };
    view! {
        <div class="with-action votes">
            <div>
                <p class="note">"How the team marked “"{words(text.slice(dispute.range).filter(|words| !words.is_empty()).unwrap_or("∅"))}"”"</p>
                <ul>{options.collect_view()}</ul>
            </div>
            {action}
        </div>
    }
    .rendered()
}
