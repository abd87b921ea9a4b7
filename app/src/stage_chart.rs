//! A layer's units by stage, as one bar that fills with gold from the left.

use goldlens_workbench::{StageCounts, UnitStatus};
use leptos::prelude::*;

use crate::wording::{amount, number, percent, status_name};

pub fn draw(counts: &StageCounts) -> AnyView {
    let stages = [
        (UnitStatus::Gold, "stage-gold", counts.gold),
        (UnitStatus::Adjudication, "hue-3", counts.adjudication),
        (UnitStatus::CrossCheck, "hue-2", counts.cross_check),
        (UnitStatus::Annotating, "hue-0", counts.annotating),
        (UnitStatus::SetAside, "hue-1", counts.set_aside),
        (UnitStatus::Fresh, "stage-fresh", counts.fresh),
    ];
    let share = |units: u64| format!("{:.3}%", units as f64 * 100.0 / counts.total.max(1) as f64);
    let mut before = 0;
    let bars = stages.map(|(_, class, units)| {
        let x = share(before);
        before += units;
        view! { <rect class=class x=x width=share(units) height="100%"></rect> }
    });
    let legend = stages.map(|(status, class, units)| view! { <div class=class><dt>{status_name(status)}</dt><dd>{number(units)}</dd></div> });
    view! {
        <div class="card stage-chart">
            <p>
                <strong>{percent(counts.gold, counts.total)}" gold"</strong>" "
                <span class="muted">{format!("{} of {}", number(counts.gold), amount(counts.total, "unit"))}</span>
            </p>
            <svg aria-hidden="true">{Vec::from(bars)}</svg>
            <dl>{Vec::from(legend)}</dl>
        </div>
    }
    .into_any()
}
