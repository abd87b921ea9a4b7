//! The local bases: those in use, adding one, and what a build reports.

use goldlens_workbench::{KnowledgeBaseReport, Layer, LocalKnowledgeBase, Readiness};

use super::KnowledgeView;
use crate::blocks::{Column, badge, columns, empty, note, row, table, tiles, tucked_away, words};
use crate::form::{Input, hidden, submit};
use crate::jobs::size;
use crate::view::*;
use crate::wording::{number, percent, time};
use crate::{Feedback, address};

const TABLE: &str = "id,label,aliases,description,type
Q585,Oslo,Christiania|Kristiania,capital of Norway,LOC";
const LANGUAGES_SHOWN: usize = 6;

pub(super) fn in_use(layer: &Layer, shown: &KnowledgeView, feedback: &Feedback) -> Html {
    let KnowledgeView { bases, can_change, .. } = *shown;
    let rows = bases.iter().enumerate().map(|(index, base)| {
        let KnowledgeBaseReport { entities, names, redirects, same_as, .. } = base.report;
        [
            description(base),
            number(entities).rendered(),
            number(names).rendered(),
            number(redirects).rendered(),
            number(same_as).rendered(),
            can_change.then(|| controls(layer, &base.name, index, feedback)).rendered(),
        ]
    });
    let headings = [
        Column::Wide("Knowledge base"),
        Column::Number("Entities"),
        Column::Number("Names"),
        Column::Number("Redirects"),
        Column::Number("Same-as"),
        Column::Actions,
    ];
    let order = "They are asked in this order. Where several know an entity, annotators are offered the first one’s id.";
    let list = match bases {
        [] => {
            let next = if can_change { "Add one below." } else { "A manager of the project adds one." };
            let advice = format!(
                "A knowledge base lists entities with their names and descriptions, so that annotators pick a link \
                 instead of looking it up. {next} Until then, the picker offers what the gold already links to."
            );
            empty("No local knowledge base yet", &advice, None)
        }
        _ => (table("Knowledge bases", headings, rows), (bases.len() > 1).then(|| note(order))).rendered(),
    };
    let is_changing = shown.jobs.iter().any(|job| job.is_under_way())
        || bases.iter().any(|base| matches!(base.readiness, Some(Readiness::Loading { .. })));
    let live = is_changing.then_some("");
    view! { <div id="bases" class="knowledge-bases" data-live=live>{list}</div> }.rendered()
}

fn description(base: &LocalKnowledgeBase) -> Html {
    let (state, fault) = match &base.readiness {
        Some(Readiness::Loading { done, total }) => {
            (Some(badge("warning", &format!("Opening, {}", percent(*done, *total)))), None)
        }
        Some(Readiness::Failed { reason }) => (Some(badge("error", "Not in use")), Some(note(reason))),
        _ => (None, None),
    };
    let languages = match base.report.languages.len() {
        0 => String::new(),
        1..=LANGUAGES_SHOWN => format!("{} · ", base.report.languages.join(", ")),
        many => format!("{many} languages · "),
    };
    let notes = notes(&base.report).map(|notes| tucked_away("How its files were read", false, notes));
    view! {
        <div>
            <strong>{words(&base.name)}</strong>" "{state}
            <p class="muted note">{format!("{languages}{} · added ", size(base.bytes))}{time(base.added_at)}</p>
            {fault}
            {notes}
        </div>
    }
    .rendered()
}

fn notes(report: &KnowledgeBaseReport) -> Option<Html> {
    let items = report.notes.iter().map(|line| view! { <li dir="auto">{line.clone()}</li> });
    (!report.notes.is_empty()).then(|| view! { <ul class="note">{items.collect_view()}</ul> }.rendered())
}

fn controls(layer: &Layer, name: &str, index: usize, feedback: &Feedback) -> Html {
    let file = format!(
        "/api/v1{}/knowledge-bases/{}/file",
        address::project(&layer.project),
        address::escaped(name)
    );
    let warning = format!("Remove the knowledge base \"{name}\"? The links that were made with it stay.");
    let controls = view! {
        {hidden("name", name)}
        {hidden("position", index)}
        {(index > 0).then(|| submit("quiet", "move", "Move up"))}
        <a class="button quiet" href=file download>"Download"</a>
        <button class="button quiet" name="do" value="remove" data-confirm=warning>"Remove"</button>
    };
    feedback.form(format!("base-{name}")).post("row", controls)
}

pub(super) fn upload(feedback: &Feedback) -> Html {
    let form = feedback.form("upload");
    let text = |name, label, hint| form.input(Input::optional(name, label, hint));
    let options = (
        columns((
            text("languages", "Only these languages", "Such as en, el. By default, all are kept."),
            text("language", "Language of the names", "Where the file states none"),
            text("id_prefix", "Prefix for ids", "For a table whose ids are not links, such as urn:staff:"),
            text("encoding", "Encoding", "If it is not UTF-8, such as windows-1252"),
        )),
        form.checkbox("skip_bad", ("true", "Leave out records that cannot be read", ""), false),
    );
    let name = Input {
        hint: "A base of the same name is replaced, once the new one is whole.",
        ..Input::new("name", "Name")
    };
    view! {
        <form class="card knowledge-upload" method="post" enctype="multipart/form-data">
            <div class="stack run-upload">
                {form.notice()}
                {hidden("form", "upload")}
                {form.input(name)}
                <div class="field">
                    <label for="base-files">"Files"</label>
                    <input id="base-files" type="file" name="file" multiple required aria-describedby="base-files-hint" />
                    <small id="base-files-hint" class="hint">"One or several, up to 4 GiB in all. They may be compressed."</small>
                </div>
                {tucked_away("Languages, ids and encoding", form.typed().is_some(), view! { <div class="stack">{options}</div> })}
                {row(view! { <button class="button primary">"Build"</button> })}
            </div>
            <div class="note knowledge-files">
                <p><strong>"Files that are taken"</strong></p>
                <ul>
                    <li>"A table with the columns id and label, and any of aliases, description, type and language:"<pre>{TABLE}</pre></li>
                    <li>"A Wikidata JSON dump, or DBpedia N-Triples"</li>
                    <li>"Any linked corpus, which teaches names and how often they mean what"</li>
                    <li>"A ready base, from "<code>"goldlens kb build"</code>" or another project"</li>
                </ul>
            </div>
        </form>
    }
    .rendered()
}

pub(crate) fn build_report(report: &KnowledgeBaseReport) -> Html {
    let counts = tiles(vec![
        (report.entities, "entities", None),
        (report.names, "names", None),
        (report.redirects, "redirects", None),
        (report.same_as, "same-as links", None),
    ]);
    view! {
        <p class="notice success" role="status">"The knowledge base is built."</p>
        {counts}
        {notes(report).map(|notes| crate::blocks::section("How its files were read", notes))}
    }
    .rendered()
}
