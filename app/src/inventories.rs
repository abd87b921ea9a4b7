//! A layer's sense inventories: looking a word up, and loading them.

use goldlens_model::Entry;
use goldlens_workbench::{Inventory, Layer};

use crate::blocks::{Column, badge, empty, heading, note, row, section, table, words};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::{number, time};
use crate::{Feedback, Page};

pub fn page(
    layer: &Layer,
    all: &[Inventory],
    lemma: &str,
    entries: Option<&[Entry]>,
    feedback: &Feedback,
) -> Page {
    let search = view! {
        <form class="find" role="search">
            <input type="search" name="lemma" aria-label="Word" placeholder="Word" dir="auto" value=lemma.to_owned() />
            <button class="button">"Look up"</button>
        </form>
    };
    let found = entries.map(|entries| match entries {
        [] => empty("Not in the inventory", "Try the word's dictionary form.", None),
        _ => entries.iter().map(entry).collect_view().rendered(),
    });
    let body = (
        heading(
            "Inventory",
            "The senses that annotators choose among.",
            (!all.is_empty()).then(|| search.rendered()),
        ),
        found,
        view! { <div id="inventories" data-live>{loaded(layer, all, feedback)}</div> },
        layer.roles.manager.then(|| section("Load an inventory", upload(feedback))),
    );
    Page::of_layer(layer, Tab::Inventory, "Inventory", body.rendered())
}

fn entry(Entry { lemma, pos, senses }: &Entry) -> Html {
    let rows = (1..).zip(senses).map(|(position, sense)| {
        let examples = sense
            .examples
            .iter()
            .map(|example| view! { <p class="muted note" dir="auto">{example.clone()}</p> });
        [
            number(position).rendered(),
            words(&sense.id),
            (words(&sense.gloss), examples.collect_view()).rendered(),
        ]
    });
    let senses = table("Senses", [Column::Number("Number"), Column::Text("Id"), Column::Wide("Gloss")], rows);
    view! { <section class="part"><h2>{words(lemma)}" "{(!pos.is_empty()).then(|| badge("", pos))}</h2>{senses}</section> }.rendered()
}

fn loaded(layer: &Layer, all: &[Inventory], feedback: &Feedback) -> Html {
    if all.is_empty() {
        let advice = match layer.roles.manager {
            true => "Load one below. Until then, annotators type each sense.",
            false => "A manager loads one. Until then, you type each sense.",
        };
        return empty("No inventory yet", advice, None);
    }
    let rows = all.iter().map(|one| {
        let remove = layer.roles.manager.then(|| {
            let controls = (
                hidden("inventory", one.id),
                submit("quiet", "remove", if one.is_ready { "Remove" } else { "Cancel" }),
            );
            feedback.form(format!("remove-{}", one.id)).post("", controls)
        });
        [
            words(&one.name),
            words(if one.language.is_empty() { "any" } else { &one.language }),
            number(one.entries).rendered(),
            number(one.senses).rendered(),
            if one.is_ready { time(one.loaded_at) } else { badge("warning", "loading") },
            remove.rendered(),
        ]
    });
    let columns = [
        Column::Wide("File"),
        Column::Text("Language"),
        Column::Number("Lemmas"),
        Column::Number("Senses"),
        Column::Text("Loaded"),
        Column::Actions,
    ];
    section("In use", table("Inventories", columns, rows))
}

fn upload(feedback: &Feedback) -> Html {
    let form = feedback.form("load");
    let advice = "A table (CSV, TSV or Excel) with the columns lemma and id, and optionally pos, gloss and example; or a WordNet-LMF file. It replaces the one for the same language.";
    view! {
        <form class="card stack" method="post" enctype="multipart/form-data">
            {note(advice)}
            <div class="field">
                <label for="inventory-file">"File"</label>
                <input id="inventory-file" type="file" name="file" required />
            </div>
            {form.input(Input::optional("language", "Language", "Such as ko. Leave it empty to offer these senses for every text."))}
            {form.checkbox("skip_bad", ("true", "Leave out rows that are wrong", ""), false)}
            {row(view! { <button class="button primary">"Load"</button> })}
        </form>
    }
    .rendered()
}
