//! Releases, and the lenses that managers define.

pub mod changes;
pub mod lenses;
pub mod list;

use crate::Feedback;
use crate::form::hidden;
use crate::view::*;

pub(crate) fn delete_form(feedback: &Feedback, name: &str, consequence: &str) -> Html {
    let (label, warning) = (format!("Delete {name}"), format!("Delete {name}? {consequence}"));
    let button = view! {
        <button class="button quiet danger" name="do" value="delete" aria-label=label data-confirm=warning>"Delete"</button>
    };
    feedback.form(format!("delete-{name}")).post("", (hidden("name", name), button))
}

/// One text under several annotations, each with its name.
fn side_by_side(sides: impl IntoIterator<Item = (String, Html)>) -> Html {
    let side =
        |(name, text): (String, Html)| view! { <dt>{name}</dt><dd class="marked" dir="auto">{text}</dd> };
    view! { <dl class="side-by-side">{sides.into_iter().map(side).collect_view()}</dl> }.rendered()
}
