//! Withdrawing, restoring and purging a document.

use goldlens_workbench::{DOCUMENTS_PER_PAGE, Layer, RemovedDocument, Standing};

use crate::blocks::{Column, badge, columns, empty, heading, link, note, pager, row, section, table, words};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page, address};

pub struct Documents {
    /// The id that was asked for, and the standing of the document that has it.
    pub id: String,
    pub standing: Option<Standing>,
    pub can_purge: bool,
    pub removed: Vec<RemovedDocument>,
    pub is_first_page: bool,
}

pub fn page(layer: &Layer, documents: &Documents, feedback: &Feedback) -> Page {
    let search = view! {
        <form class="find" role="search">
            <input type="search" name="id" aria-label="Document id" placeholder="Document id" value=documents.id.clone() />
            <button class="button">"Find"</button>
        </form>
    };
    let found = match documents.standing {
        Some(standing) => Some(actions(layer, documents, standing, feedback)),
        None => (!documents.id.is_empty())
            .then(|| empty("Nothing found", "No document of the project has exactly that id.", None)),
    };
    let lead = "What you do to a document holds in all the project's layers.";
    let body = (
        heading("Withdraw a document", lead, Some(search.rendered())),
        found,
        section("Withdrawn and purged", removed(layer, documents)),
    );
    Page::of_layer(layer, Tab::Units, "Documents", body.rendered())
}

fn actions(
    layer: &Layer,
    Documents { id, can_purge, .. }: &Documents,
    standing: Standing,
    feedback: &Feedback,
) -> Html {
    let (action, label, meaning) = match standing {
        Standing::Present => (
            "withdraw",
            "Withdraw",
            "It leaves the work, the counts, the statistics and the exports. All work on it is kept, and you can restore it.",
        ),
        _ => ("restore", "Restore", "It is withdrawn. Restored, its units go on from where they were."),
    };
    let form = feedback.form("standing");
    let units = address::within(layer, &format!("units?show=all&document={}", address::escaped(id)));
    let change = form.post(
        "card stack",
        (
            note(meaning),
            hidden("id", id),
            form.input(Input::optional("reason", "Why", "")),
            row((
                submit("primary", action, label),
                (standing == Standing::Present).then(|| link(units, "See its units")),
            )),
        ),
    );
    let form = feedback.form("purge");
    let purge = match can_purge {
        true => form.post("card stack", (
            note("Purging deletes its text and all work on it, for good. Only its id, your name and the reason stay."),
            hidden("id", id),
            form.input(Input::new("reason", "Why it must be deleted")),
            form.input(Input::new("confirmation", "Type its id, to be sure")),
            row(submit("danger", "purge", "Purge for good")),
        )),
        false => view! { <div class="card">{note("To have its text deleted for good, ask an administrator to purge it.")}</div> }.rendered(),
    };
    view! { <section class="part"><h2>"Document “"{words(id)}"”"</h2>{columns((change, purge))}</section> }
        .rendered()
}

fn removed(layer: &Layer, Documents { removed, is_first_page, .. }: &Documents) -> Html {
    if removed.is_empty() && *is_first_page {
        return empty(
            "Every document is present",
            "Find one by its id, or open it from one of its units.",
            None,
        );
    }
    let rows = removed.iter().map(|document| {
        let (name, standing) = match document.standing {
            Standing::Purged => (words(&document.id), badge("error", "purged")),
            _ => (link(address::document(layer, &document.id), &document.id), badge("", "withdrawn")),
        };
        [name, standing, words(&document.reason), words(&document.by), time(document.at)]
    });
    let columns = [
        Column::Text("Document"),
        Column::Text("Standing"),
        Column::Wide("Why"),
        Column::Text("Who"),
        Column::Text("When"),
    ];
    let first = address::within(layer, "documents");
    let next = removed
        .last()
        .filter(|_| removed.len() == DOCUMENTS_PER_PAGE)
        .map(|last| format!("{first}?after={}", last.number));
    (table("Withdrawn and purged documents", columns, rows), pager((!is_first_page).then_some(first), next))
        .rendered()
}
