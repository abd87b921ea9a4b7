//! A fix before it is made: each hit before and after, and what is left out.

use goldlens_workbench::{
    FixAction, FixChange, FixPreview, FixPreviewLine, FixSide, HitStanding, Layer, SearchQuery, has_lemmas,
};

use super::fixes::destination;
use super::treatments::{in_context, treatment};
use super::{Part, catching_up, frame, search_address};
use crate::blocks::{button_link, empty, note, section};
use crate::form::{Input, hidden, submit};
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Page};

pub fn page(
    layer: &Layer,
    query: &SearchQuery,
    change: &FixChange,
    preview: &FixPreview,
    feedback: &Feedback,
) -> Page {
    let back = button_link("", search_address(layer, query), "Back to the search");
    let changes = match preview.hits.is_empty() {
        true => empty("Nothing would change", "No hit can be changed in this way.", Some(back)),
        false => {
            let lines = lines(layer, &preview.changes, preview.hits.len() as u64);
            (confirmation(layer, change, preview, back, feedback), section("What changes", lines)).rendered()
        }
    };
    let left_out = (preview.left_out_count > 0).then(|| {
        let title = format!("{} left out", amount(preview.left_out_count, "hit"));
        section(&title, lines(layer, &preview.left_out, preview.left_out_count))
    });
    let body = (catching_up(preview.not_yet_searchable), changes, left_out);
    frame(layer, Part::Concordance, "Preview", "Nothing has changed yet.", body)
}

fn confirmation(
    layer: &Layer,
    change: &FixChange,
    preview: &FixPreview,
    back: Html,
    feedback: &Feedback,
) -> Html {
    let (hits, units) = (amount(preview.hits.len() as u64, "hit"), amount(preview.units, "unit"));
    let (key, deed) = match change.action {
        FixAction::Relabel => ("relabel", format!("Relabel {hits}")),
        FixAction::Relink => ("relink", format!("Relink {hits}")),
        FixAction::Mark => ("mark", format!("Mark {hits}")),
        FixAction::Unmark => ("unmark", format!("Unmark {hits}")),
        FixAction::Reopen => ("reopen", format!("Reopen {units}")),
    };
    let mut effect = match change.action {
        FixAction::Reopen => "They leave the gold and go round again. This cannot be undone.".to_owned(),
        _ => format!("This changes {units}, as one step that you can undo."),
    };
    if change.action == FixAction::Relabel && has_lemmas(layer.schema.kind) {
        effect += " The words keep their other features.";
    }
    if preview.left_out_count > 0 {
        effect += &format!(" It leaves out {}, listed below.", amount(preview.left_out_count, "hit"));
    }
    let form = feedback.form("confirm");
    let why = Input {
        focus: true,
        placeholder: Some("Why, for the record"),
        ..Input::optional("note", "Note", "")
    };
    let controls = view! {
        {hidden("action", key)}
        {hidden("label", change.label.as_deref().unwrap_or_default())}
        {hidden("link", change.link.as_deref().unwrap_or_default())}
        {hidden("hits", preview.hits.join(" "))}
        {form.input(why)}
        {submit("primary", "fix", &deed)}
        {back}
    };
    view! {
        <div class="card fix-summary">
            <h2>{deed.clone()}{destination(layer, change)}</h2>
            <p class="muted note">{effect}</p>
            {form.post("row", controls)}
        </div>
    }
    .rendered()
}

fn lines(layer: &Layer, lines: &[FixPreviewLine], total: u64) -> Html {
    let side =
        |side: &FixSide| treatment(&layer.schema, side.standing, side.label.as_deref(), side.link.as_ref());
    let line = |line: &FixPreviewLine| {
        let after = line.after.as_ref().map(|after| {
            view! {
                <span class="muted" aria-hidden="true">" → "</span>
                <span class="visually-hidden">" becomes "</span>
                {side(after)}
            }
        });
        let reason = line.reason.clone().map(|reason| view! { <p class="muted remark">{reason}</p> });
        let shown = Some(line.after.as_ref().unwrap_or(&line.before))
            .filter(|side| side.standing == HitStanding::Marked);
        let hue = shown.and_then(|side| side.label.as_deref()).map(|label| layer.schema.hue(label));
        view! {
            <li>
                {in_context(layer, (line.unit, &line.document), None, &line.quotation, hue)}
                <div class="standing">{side(&line.before)}{after}{reason}</div>
            </li>
        }
    };
    let shown = lines.len() as u64;
    let rest = (total > shown).then(|| note(&format!("These are {shown} of the {}.", number(total))));
    view! { <ul class="keyword-lines compared">{lines.iter().map(line).collect_view()}</ul>{rest} }.rendered()
}
