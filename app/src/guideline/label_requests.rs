//! Asking for a label, and what came of it.

use goldlens_workbench::{LabelRequest, LabelRequestState};

use crate::Feedback;
use crate::blocks::{badge, section, words};
use crate::form::{Input, submit};
use crate::view::*;

/// Open ones come first, and then the latest.
const MOST_SHOWN: usize = 5;

pub(super) fn form(noun: &str, feedback: &Feedback) -> Html {
    let form = feedback.form("request");
    let controls = (
        form.input(Input::new("name", "Its name")),
        form.input(Input::optional("reason", "What it is for", "")),
        submit("", "request", "Ask a manager"),
    );
    section(&format!("Ask for a {noun}"), form.post("card stack", controls))
}

pub(crate) fn own(requests: &[LabelRequest]) -> Option<Html> {
    let open = requests.iter().filter(|request| request.state == LabelRequestState::Open).count();
    let items = requests.iter().take(open + MOST_SHOWN).map(|request| {
        let answer = request.answer.as_deref().unwrap_or_default();
        let (state, detail) = match request.state {
            LabelRequestState::Open => (badge("", "waiting"), None),
            LabelRequestState::Granted => {
                (badge("success", "granted"), (answer != request.name).then(|| format!("as {answer}")))
            }
            LabelRequestState::Declined => (badge("warning", "declined"), Some(answer.to_owned())),
        };
        view! {
            <li class="row"><strong>{words(&request.name)}</strong>{state}{detail.as_deref().map(words)}</li>
        }
    });
    let list = view! { <ul class="card plain-list">{items.collect_view()}</ul> };
    (!requests.is_empty()).then(|| section("Labels that you asked for", list))
}
