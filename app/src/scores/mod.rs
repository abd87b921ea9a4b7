//! Runs scored against the gold: side by side, one by one, in pairs, and down to their errors.

mod chart;
mod choices;
pub mod comparison;
pub mod errors;
mod figures;
pub mod run;
pub mod systems;
mod trail;

use goldlens_workbench::{Layer, ScoreProgress};

pub use self::trail::query_of;
use crate::Page;
use crate::blocks::heading;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::{amount, number};

fn page(layer: &Layer, title: &str, body: impl Rendered) -> Page {
    let body = view! { <div class="scores">{body.rendered()}</div> };
    Page::of_layer(layer, Tab::Scores, title, body.rendered())
}

fn top(layer: &Layer, lead: &str) -> Html {
    heading("Scores", lead, Some(crate::runs::switch(layer, "scores")))
}

pub fn under_way(layer: &Layer, progress: ScoreProgress) -> Page {
    page(layer, "Scores", (top(layer, ""), reading_gold("Scoring", progress)))
}

/// It gives way to the page that was asked for once the work has ended.
pub(crate) fn reading_gold(work: &'static str, ScoreProgress { units_done, units }: ScoreProgress) -> Html {
    let so_far = match units {
        0 => "Getting ready.".to_owned(),
        _ => format!("{} of {} read.", number(units_done), amount(units, "gold unit")),
    };
    let value = (units > 0).then(|| units_done.to_string());
    view! {
        <div id="scoring" class="empty" data-live="until-done">
            <p><strong>{work}</strong></p>
            <p><progress aria-label=work value=value max=units.max(1).to_string()></progress></p>
            <p>{so_far}" The work goes on if you leave."</p>
            <p class="without-script">"Reload the page to see how far it has come."</p>
        </div>
    }
    .rendered()
}
