//! The ten sections as points, over the paper's interval. Positions are percentages, so text keeps its size.

use goldlens_metrics::validation::{LayerConsistency, PaperInterval, Section};

use super::stages::part_name;
use super::{points, verdict_badge};
use crate::blocks::{Column, badge, note, table, words};
use crate::view::*;
use crate::wording::{amount, number};

pub(super) fn figure(layer: &LayerConsistency) -> Html {
    let drawn = layer.interval.map(|interval| {
        let legend = format!(
            "The line is the sections' mean, {}, and the band is its 99% interval, ± {} (Noh et al. 2020). Single sections \
             often lie outside it by chance, so the verdict comes from resampling the {}. A diamond departs.",
            points(interval.mean),
            points(interval.half_width),
            amount(layer.units as u64, &layer.unit)
        );
        (drawing(layer, interval), note(&legend), numbers(&layer.sections))
    });
    view! {
        <figure class="card validation-sections">
            <figcaption>
                <strong>{part_name(&layer.layer, &layer.partition)}</strong>
                {format!(": {} by section ", layer.measure)}
                {verdict_badge(layer.verdict)}
            </figcaption>
            <p>{layer.reason.clone()}</p>
            {drawn}
        </figure>
    }
    .rendered()
}

fn drawing(layer: &LayerConsistency, PaperInterval { mean, half_width, .. }: PaperInterval) -> Html {
    let values = || {
        layer
            .sections
            .iter()
            .filter_map(|section| section.score)
            .chain([mean - half_width, mean + half_width])
    };
    let (low, high) = (values().fold(1.0, f64::min), values().fold(0.0, f64::max));
    let step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2]
        .into_iter()
        .find(|step| high - low <= 4.0 * step)
        .unwrap_or(0.5);
    let first = (low / step - 0.1).floor().max(0.0);
    let last = (high / step + 0.1).ceil().min((1.0 / step).round()).max(first + 1.0);
    let depth = move |value: f64| 100.0 * ((last - value / step) / (last - first)).clamp(0.0, 1.0);
    let y = move |value: f64| format!("{:.2}%", depth(value));
    let rules = (first as i64..=last as i64).map(|tick| {
        let value = tick as f64 * step;
        let label = format!("{:.*}", usize::from(step < 0.01), 100.0 * value);
        view! {
            <line class="rule" x1="0" x2="100%" y1=y(value) y2=y(value)></line>
            <text class="level" x="-8" y=y(value)>{label}</text>
        }
    });
    let marks = (0..).zip(&layer.sections).map(|(at, section): (u32, _)| {
        let x = format!("{}%", 5 + 10 * at);
        let (class, shape) = match section.departs {
            true => ("departs", "M0 -9L9 0L0 9L-9 0Z"),
            false => ("section", "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"),
        };
        let mark = section
            .score
            .map(|score| view! { <svg x=x.clone() y=y(score)><path class=class d=shape></path></svg> });
        view! { {mark}<text class="position" x=x y="100%" dy="22">{at + 1}</text> }
    });
    let label = format!(
        "{} of ten sections, from {} to {}. The table below has each.",
        layer.measure,
        points(low.max(0.0)),
        points(high.min(1.0))
    );
    let height = format!("{:.2}%", depth(mean - half_width) - depth(mean + half_width));
    view! {
        <div class="validation-plot">
            <svg role="img" aria-label=label>
                <rect class="band" x="0" width="100%" y=y(mean + half_width) height=height></rect>
                {rules.collect_view()}
                <line class="mean" x1="0" x2="100%" y1=y(mean) y2=y(mean)></line>
                {marks.collect_view()}
            </svg>
        </div>
    }
    .rendered()
}

fn numbers(sections: &[Section]) -> Html {
    let rows = (1..).zip(sections).map(|(position, section): (u32, _)| {
        let last = (section.last_document != section.first_document)
            .then(|| (" to ", words(&section.last_document)));
        [
            position.to_string().rendered(),
            (words(&section.first_document), last, section.departs.then(|| (" ", badge("error", "departs"))))
                .rendered(),
            number(section.words).rendered(),
            section.score.map_or("none".into(), points).rendered(),
            format!("{:.3}", section.p.max(0.001)).rendered(),
        ]
    });
    let columns = [
        Column::Text("Section"),
        Column::Wide("Documents"),
        Column::Number("Words"),
        Column::Number("Score"),
        Column::Number("Corrected p"),
    ];
    table("Sections", columns, rows)
}
