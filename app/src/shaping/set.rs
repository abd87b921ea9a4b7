//! One set: how it was made, what it holds, and what can be done with it.

use goldlens_workbench::{Layer, SetDetails, SetOrigin};

use super::closeness;
use crate::blocks::{button_link, columns, heading, link, note, row, section, tucked_away, words};
use crate::form::submit;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::{amount, number, time};
use crate::{Feedback, Page, address};

pub fn page(
    layer: &Layer,
    SetDetails { set, first_documents, report }: &SetDetails,
    feedback: &Feedback,
) -> Page {
    let back = button_link("", address::within(layer, "corpus"), "Back to the corpus");
    let body = (
        heading(&set.name, &amount(set.documents, "document"), Some(back)),
        origin(set.origin.as_ref()),
        report
            .as_ref()
            .map(|report| section("How close it was when chosen", closeness::report(layer, report))),
        section("Documents", documents(layer, first_documents, set.documents)),
        section("Manage", actions(feedback)),
    );
    Page::of_layer(layer, Tab::Corpus, &set.name, view! { <div class="corpus">{body}</div> }.rendered())
}

fn origin(origin: Option<&SetOrigin>) -> Html {
    let Some(SetOrigin { recipe, candidates, by, at }) = origin else {
        return view! { <p>"It came with its documents, in an import."</p> }.rendered();
    };
    let drawn = format!(". Drawn from {} by ", amount(*candidates, "document"));
    view! { <p>{words(&recipe.to_string())}{drawn}{words(by)}", "{time(*at)}"."</p> }.rendered()
}

fn documents(layer: &Layer, ids: &[String], all: u64) -> Html {
    let item = |id: &String| {
        let units = address::within(layer, &format!("units?show=all&document={}", address::escaped(id)));
        view! { <li>{link(units, id)}</li> }
    };
    let more =
        (all > ids.len() as u64).then(|| note(&format!("These are the first {}.", number(ids.len() as u64))));
    view! { <ul class="set-documents">{ids.iter().map(item).collect_view()}</ul>{more} }.rendered()
}

fn actions(feedback: &Feedback) -> Html {
    let order = (
        note(
            "Its units can go out before the others of their batch and language, in this layer. \
             Batches still go by their priority, and units that are half done come before fresh ones.",
        ),
        row((submit("", "first", "Annotate it first"), submit("quiet", "usual", "Back to the usual order"))),
    );
    let deletion = (
        note("The set goes from all the project's layers. Its documents and their gold stay."),
        tucked_away("Delete this set", false, row(submit("danger", "delete", "Delete it"))),
    );
    columns((
        feedback.form("order").post("card stack", order),
        feedback.form("delete").post("card stack", deletion),
    ))
}
