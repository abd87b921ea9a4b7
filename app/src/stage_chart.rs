//! Units by stage, as bars that fill with gold from the left.

use goldlens_workbench::{StageCounts, UnitStatus};
use leptos::prelude::*;

use crate::charts::{Bar, stacked_bar, stacked_bars, swatch};
use crate::wording::{amount, number, percent, status_name, status_tone};

fn stages(counts: &StageCounts) -> [(UnitStatus, u64); 6] {
    [
        (UnitStatus::Gold, counts.gold),
        (UnitStatus::Adjudication, counts.adjudication),
        (UnitStatus::CrossCheck, counts.cross_check),
        (UnitStatus::Annotating, counts.annotating),
        (UnitStatus::SetAside, counts.set_aside),
        (UnitStatus::Fresh, counts.fresh),
    ]
}

pub fn draw(counts: &StageCounts) -> AnyView {
    let legend = stages(counts).into_iter().enumerate().map(|(position, (status, units))| {
        let key = swatch(position, status_tone(status));
        view! { <div><dt>{key}{status_name(status)}</dt><dd>{number(units)}</dd></div> }
    });
    view! {
        <div class="card stage-chart">
            <p>
                <strong>{percent(counts.gold, counts.total)}" gold"</strong>" "
                <span class="muted">
                    {format!("{} of {}", number(counts.gold), amount(counts.total, "unit"))}
                </span>
            </p>
            {stacked_bar(&stages(counts).map(|(status, units)| (status_tone(status), units)))}
            <dl>{legend.collect_view()}</dl>
        </div>
    }
    .into_any()
}

/// A bar for each of several groups of units: its name, where that leads, and its counts.
pub fn compare<'a>(
    title: &str,
    kind: &str,
    groups: impl Iterator<Item = (&'a str, Option<String>, &'a StageCounts)>,
) -> AnyView {
    let parts = stages(&StageCounts::default()).map(|(status, _)| (status_name(status), status_tone(status)));
    let bars = groups.map(|(name, href, counts)| Bar {
        name: name.into(),
        href,
        counts: stages(counts).map(|(_, units)| units).into(),
        summary: match counts.total {
            0 => "No texts yet".into(),
            total => format!("{} of {} gold", percent(counts.gold, total), number(total)),
        },
    });
    stacked_bars(title, kind, &parts, &bars.collect::<Vec<_>>())
}
