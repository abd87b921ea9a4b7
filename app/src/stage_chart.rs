//! Units by stage, as bars that fill with gold from the left.

use goldlens_workbench::{LayerProgress, StageCounts, UnitStatus};

use crate::address;
use crate::charts::{Bar, stacked_bar, stacked_bars, swatch};
use crate::view::*;
use crate::wording::{amount, number, percent, status_name, status_tone};

pub fn draw(counts: &StageCounts) -> Html {
    let legend = counts
        .by_status()
        .into_iter()
        .enumerate()
        .filter(|(_, stage)| *stage != (UnitStatus::Waiting, 0))
        .map(|(position, (status, units))| {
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
            {stacked_bar(&counts.by_status().map(|(status, units)| (status_tone(status), units)))}
            <dl>{legend.collect_view()}</dl>
        </div>
    }
    .rendered()
}

/// A bar for each of several groups of units: its name, where that leads, and its counts.
pub fn compare<'a>(
    title: &str,
    kind: &str,
    groups: impl Iterator<Item = (&'a str, Option<String>, &'a StageCounts)>,
) -> Html {
    let groups: Vec<_> = groups.collect();
    let any_wait = groups.iter().any(|(.., counts)| counts.waiting > 0);
    let stages = |counts: &StageCounts| {
        counts.by_status().into_iter().filter(|(status, _)| any_wait || *status != UnitStatus::Waiting)
    };
    let parts: Vec<_> = stages(&StageCounts::default())
        .map(|(status, _)| (status_name(status), status_tone(status)))
        .collect();
    let bars = groups.into_iter().map(|(name, href, counts)| Bar {
        name: name.into(),
        href,
        counts: stages(counts).map(|(_, units)| units).collect(),
        summary: match counts.total {
            0 => "No texts yet".into(),
            total => format!("{} of {} gold", percent(counts.gold, total), number(total)),
        },
    });
    stacked_bars(title, kind, &parts, &bars.collect::<Vec<_>>())
}

pub fn of_layers(project: &str, layers: &[LayerProgress]) -> Html {
    let home = |name| format!("{}/layers/{}", address::project(project), address::escaped(name));
    compare(
        "By layer",
        "Layer",
        layers.iter().map(|layer| (layer.name.as_str(), Some(home(&layer.name)), &layer.stages)),
    )
}
