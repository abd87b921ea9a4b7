//! The audit's list of gold that a model contradicts.

use goldlens_workbench::{
    CONTRADICTIONS_PER_PAGE, ContradictedUnit, ContradictionQuery, Contradictions, GoldAudit, Layer,
};

use crate::blocks::{badge, button_link, empty, pager, words};
use crate::form::hidden;
use crate::history::comparison::stretches;
use crate::marked::picture::{MOST_LISTED, told, unit_picture};
use crate::search::audit::{Shown, list_page};
use crate::view::*;
use crate::{Feedback, Page, address};

pub fn list_address(layer: &Layer, upheld: bool) -> String {
    address::within(
        layer,
        &format!("search/audit/contradicted?list={}", if upheld { "upheld" } else { "open" }),
    )
}

pub fn page(
    layer: &Layer,
    ContradictionQuery { upheld, page }: ContradictionQuery,
    (found, audit): (&Contradictions, &GoldAudit),
    feedback: &Feedback,
) -> Page {
    let total = if upheld { found.counts.upheld } else { found.counts.open };
    let cards = found.units.iter().enumerate().map(|(position, unit)| card(layer, position, unit, feedback));
    let rows = match found.units[..] {
        [_, ..] => view! { <ul class="cards proposals contradicted">{cards.collect_view()}</ul> }.rendered(),
        _ if total > 0 => empty("That was all", "There are no more units in this list.", None),
        _ if upheld => {
            empty("Nothing is upheld", "Units whose gold a judge has found right are kept here.", None)
        }
        _ if found.has_good_model => empty(
            "Nothing is contradicted",
            "A unit appears here when the model is at least 90% sure of something else, and has not learnt from it.",
            None,
        ),
        _ => empty(
            "No model is good enough yet",
            "A model learns as the gold grows. Once it is good enough, it checks the gold that it has not learnt from.",
            layer.roles.manager.then(|| button_link("", address::within(layer, "model"), "See the model")),
        ),
    };
    let has_more = total > (u64::from(page) + 1) * CONTRADICTIONS_PER_PAGE as u64;
    let first = list_address(layer, upheld);
    let pager =
        pager((page > 0).then(|| first.clone()), has_more.then(|| format!("{first}&page={}", page + 1)));
    let lead = "Gold that a model contradicts without having learnt from it. The most confident come first.";
    list_page(layer, audit, Shown::Contradicted { upheld }, lead, rows, pager)
}

fn card(layer: &Layer, position: usize, found: &ContradictedUnit, feedback: &Feedback) -> Html {
    let (schema, whole) = (&layer.schema, found.backdrop.range());
    let drawn = &found.differences[..found.differences.len().min(MOST_LISTED)];
    // A tree is drawn whole, however long its sentence.
    let stretches = match schema.constraints.tree {
        true => vec![whole],
        false => stretches(whole, drawn.iter().map(|difference| difference.range)),
    };
    let side = |version| {
        unit_picture((schema, &found.backdrop, found.language.as_deref()), version, &stretches, drawn)
    };
    let (action, name, key) = match found.upheld_by {
        Some(_) => ("back", "Bring back", "B"),
        None => ("uphold", "Gold is right", "G"),
    };
    let buttons = view! {
        {hidden("finding", &found.id)}
        {hidden("unit", found.unit)}
        {hidden("position", position)}
        <button class="button accept" name="do" value="correct" aria-keyshortcuts="C">
            "Correct the gold"
            <kbd aria-hidden="true">"C"</kbd>
        </button>
        <button class="button" name="do" value=action aria-keyshortcuts=key>
            {name}
            <kbd aria-hidden="true">{key}</kbd>
        </button>
    };
    let upheld = found.upheld_by.as_ref().map(|name| view! { " · upheld by "{words(name)} });
    // No model is ever certain, though its confidence may round to 1.
    let sure = format!(" · {:.0}% sure", (found.confidence * 100.0).min(99.0));
    view! {
        <li class="card" id=format!("proposal-{position}") tabindex="-1">
            <div>
                <h2><a href=address::unit(layer, found.unit) aria-keyshortcuts="O">{format!("Unit {}", found.unit)}</a></h2>
                <p class="muted note">{words(&found.document)}{sure}{upheld}</p>
                {found.is_test.then(|| badge("warning", "hidden test"))}
            </div>
            {feedback.form(format!("finding-{}", found.id)).post("row", buttons)}
            <div>
                {told(schema, &found.differences, ("Model", "Gold"))}
                <dl class="side-by-side">
                    <div><dt>"Gold"</dt><dd>{side(&found.gold)}</dd></div>
                    <div><dt>"Model"</dt><dd>{side(&found.model)}</dd></div>
                </dl>
            </div>
        </li>
    }
    .rendered()
}
