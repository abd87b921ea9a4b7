//! What a model is unsure of, and where it contradicts the gold.

pub mod contradicted;

use goldlens_workbench::{DoubtStanding, Layer, WorkOrder};

use crate::blocks::{button_link, note, row, section, words};
use crate::form::submit;
use crate::view::*;
use crate::wording::{amount, time};
use crate::{Feedback, address};

/// For the model's page.
pub(crate) fn model_section(layer: &Layer, standing: &DoubtStanding) -> Html {
    (
        section("Order of work", order(layer, standing)),
        section("Contradicted gold", contradictions(layer, standing)),
    )
        .rendered()
}

fn order(layer: &Layer, standing: &DoubtStanding) -> Html {
    let state = match standing.order {
        WorkOrder::Random => "Units go out in random order.".into(),
        _ if standing.scored > 0 => {
            format!(
                "The least certain go out first, of {} that the model has scored.",
                amount(standing.scored, "unit")
            )
        }
        _ if standing.has_model => {
            "No fresh unit has a score yet. Those without one go out in random order.".into()
        }
        _ => "Units go out in random order until there is a model.".to_owned(),
    };
    let changed = standing
        .changed
        .as_ref()
        .map(|event| view! { " Chosen by "{words(&event.by)}" on "{time(event.at)}"." });
    let state = view! { <p class="muted note">{state}{changed}</p> }.rendered();
    if !layer.roles.manager {
        return state;
    }
    let choices = [
        (WorkOrder::Random.name(), "Random", "The gold is a fair sample of its documents."),
        (
            WorkOrder::LeastCertain.name(),
            "Least certain first",
            "People get the units that the model is least sure of. Until its batch is finished, the gold then leans \
             towards hard cases, and a release's data card says so.",
        ),
    ];
    let feedback = Feedback::default();
    let radios =
        feedback.form("order").radios("order", "Fresh units go out", standing.order.name(), &choices);
    view! {
        <form method="post" action=address::within(layer, "model/order") class="card stack">
            {radios}
            {state}
            {row(submit("", "order", "Set the order"))}
        </form>
    }
    .rendered()
}

fn contradictions(layer: &Layer, standing: &DoubtStanding) -> Html {
    match standing.contradicted.open {
        0 => note(
            "Nothing waits for a judge. Where a good model confidently contradicts the gold, the unit appears in the audit.",
        ),
        open => {
            let audit =
                button_link("", contradicted::list_address(layer, false), "Look at them in the audit");
            (
                note(&format!("A model confidently contradicts the gold in {}.", amount(open, "unit"))),
                row(audit),
            )
                .rendered()
        }
    }
}
