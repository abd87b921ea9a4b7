//! A layer's units by stage, as one bar that fills with gold from the left.

use goldlens_workbench::{StageCounts, UnitStatus};
use leptos::prelude::*;

use crate::wording::{amount, number, percent, status_name, status_tone};

pub fn draw(counts: &StageCounts) -> AnyView {
    let stages = [
        (UnitStatus::Gold, counts.gold),
        (UnitStatus::Adjudication, counts.adjudication),
        (UnitStatus::CrossCheck, counts.cross_check),
        (UnitStatus::Annotating, counts.annotating),
        (UnitStatus::SetAside, counts.set_aside),
        (UnitStatus::Fresh, counts.fresh),
    ];
    let share = |units: u64| format!("{:.3}%", units as f64 * 100.0 / counts.total.max(1) as f64);
    let mut before = 0;
    let bars = stages.map(|(status, units)| {
        let x = share(before);
        before += units;
        view! { <rect class=status_tone(status) x=x width=share(units) height="100%"></rect> }
    });
    let legend = stages.map(|(status, units)| {
        view! { <div class=status_tone(status)><dt>{status_name(status)}</dt><dd>{number(units)}</dd></div> }
    });
    view! {
        <div class="card stage-chart">
            <p>
                <strong>{percent(counts.gold, counts.total)}" gold"</strong>" "
                <span class="muted">
                    {format!("{} of {}", number(counts.gold), amount(counts.total, "unit"))}
                </span>
            </p>
            <svg aria-hidden="true">{Vec::from(bars)}</svg>
            <dl>{Vec::from(legend)}</dl>
        </div>
    }
    .into_any()
}
