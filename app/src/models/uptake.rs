//! How often suggestions are accepted.

use goldlens_workbench::{Layer, SuggestionUptake};

use crate::address;
use crate::blocks::empty;
use crate::charts::{Bar, stacked_bars};
use crate::view::*;
use crate::wording::{amount, percent};

const PARTS: [(&str, &str); 4] =
    [("Kept as suggested", "gold"), ("Changed", "hue-0"), ("Dropped", "hue-3"), ("Added by hand", "hue-2")];

pub(super) fn part(layer: &Layer, item: &str, sources: &[SuggestionUptake]) -> Html {
    if sources.is_empty() {
        return empty(
            "Nothing to count yet",
            "A unit counts here once it has had suggestions and is gold.",
            None,
        );
    }
    let bar =
        |&SuggestionUptake { ref source, tasks, kept, changed, dropped, added, .. }: &SuggestionUptake| Bar {
            name: source.clone(),
            href: None,
            counts: vec![kept, changed, dropped, added],
            summary: match kept + changed + dropped {
                0 => format!("None made, in {}", amount(tasks, "task")),
                made => format!("{} kept, in {}", percent(kept, made), amount(tasks, "task")),
            },
        };
    let bars: Vec<Bar> = sources.iter().map(bar).collect();
    let title = format!("Suggested and submitted {item}s, in the latest units that are gold");
    view! {
        <div class="stack">
            {stacked_bars(&title, "Source", &PARTS, &bars)}
            <p class="muted note">
                {format!("{}% of units go out without suggestions, so that ", layer.withheld_percent)}
                <a href=address::within(layer, "agreement")>"agreement"</a>" can show whether they sway people."
            </p>
        </div>
    }
    .rendered()
}
