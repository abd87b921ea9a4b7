//! The administrator's page for the sentence-embedding model.

use goldlens_workbench::{EmbeddingModel, Readiness};

use crate::blocks::{badge, button_link, empty, heading, note, row, section, words};
use crate::form::{Input, submit};
use crate::jobs::size;
use crate::view::*;
use crate::wording::percent;
use crate::{Feedback, Page};

const SUGGESTED: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

pub fn page(model: Option<&EmbeddingModel>, feedback: &Feedback) -> Page {
    let lead = "With a model, the linker also compares the meaning of a mention’s context with each candidate’s description. It serves all projects and runs in the server, so no text leaves the machine.";
    let form = feedback.form("model");
    let name = Input {
        hint: "A name is downloaded from Hugging Face once, by each server. A folder must be on every server.",
        value: model.map_or(SUGGESTED, |model| &model.name),
        ..Input::new("name", "Hugging Face name or folder")
    };
    let buttons = row((
        submit("primary", "set", "Load the model"),
        model.map(|_| view! { <button class="button quiet" name="do" value="none" formnovalidate>"Go without a model"</button> }),
    ));
    let is_loading = model.is_some_and(|model| matches!(model.readiness, Readiness::Loading { .. }));
    let state =
        model.map_or_else(|| empty("No model is set", "Linking works well without one.", None), state);
    let body = (
        heading("Embedding model", lead, Some(button_link("", "/services".into(), "Services"))),
        view! { <div id="model" data-live=is_loading.then_some("")>{state}</div> },
        section("Choose a model", form.post("card stack", (form.input(name), buttons))),
    );
    Page::column("Embedding model", body.rendered())
}

fn state(EmbeddingModel { name, readiness }: &EmbeddingModel) -> Html {
    let (sign, detail) = match *readiness {
        Readiness::Ready => (
            badge("success", "Ready"),
            note("Every layer uses it, unless its settings switch embeddings off."),
        ),
        Readiness::Failed { ref reason } => (
            badge("error", "Failed"),
            view! { <p class="notice error" role="status">{reason.clone()}</p> }.rendered(),
        ),
        Readiness::Loading { done, total } if done < total => {
            let bar = view! { <progress aria-label="Download" value=done.to_string() max=total.to_string()></progress> };
            let words = format!(
                "{}: {} of {}. Annotation goes on meanwhile.",
                percent(done, total),
                size(done),
                size(total)
            );
            (badge("warning", "Downloading"), (bar, note(&words)).rendered())
        }
        Readiness::Loading { .. } => (badge("warning", "Loading"), note("Annotation goes on meanwhile.")),
    };
    view! { <div class="card stack job-progress"><p><strong>{words(name)}</strong>" "{sign}</p>{detail}</div> }.rendered()
}
