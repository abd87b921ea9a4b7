//! How close a core set is to the whole, beside random samples of its size.

use goldlens_workbench::{ClassCounts, Closeness, CoreProperty, CoreReport, Layer};

use super::figures::label_hue;
use crate::blocks::{Column, note, table};
use crate::charts::{Bar, stacked_bars};
use crate::view::*;
use crate::wording::{amount, number};

/// A chart of more classes than this cannot be read.
const MOST_CLASSES: usize = 40;

pub(super) fn report(layer: &Layer, report: &CoreReport) -> Html {
    let points = |distance: f64| format!("{:.1}%", distance * 100.0).rendered();
    let rows = report.telling_properties().map(|closeness| {
        let beaten = format!("{} of {}", closeness.closer_than, report.random_samples);
        [
            closeness.property.name().rendered(),
            points(closeness.distance),
            points(closeness.random_distance),
            beaten.rendered(),
        ]
    });
    let [own, random, beaten] = ["This set", "Random, on average", "Closer than"].map(Column::Number);
    let meaning = format!(
        "A distance is the share of the set that would have to change class to match the {} that it was chosen from, \
         so less is closer. It is compared with {} random samples of its size. Ambiguous words are those that the gold \
         labels or links in several ways; rarity is how often the words are a mention.",
        amount(report.candidates as u64, "gold document"),
        number(report.random_samples as u64)
    );
    let drawable = report.telling_properties().filter(|closeness| closeness.classes.len() <= MOST_CLASSES);
    view! {
        {table("Distance from the whole", [Column::Wide("Property"), own, random, beaten], rows)}
        {note(&meaning)}
        <div class="charts">{drawable.map(|closeness| mixes(layer, closeness)).collect_view()}</div>
    }
    .rendered()
}

fn mixes(layer: &Layer, Closeness { property, classes, .. }: &Closeness) -> Html {
    let hue = |(place, class): (usize, &ClassCounts)| match property {
        CoreProperty::Types => label_hue(layer, &class.name, place),
        _ => format!("hue-{}", place % 12),
    };
    let hues: Vec<String> = classes.iter().enumerate().map(hue).collect();
    let parts: Vec<(&str, &str)> =
        classes.iter().zip(&hues).map(|(class, hue)| (&*class.name, &**hue)).collect();
    let noun = if matches!(property, CoreProperty::Partitions | CoreProperty::Lengths) {
        "document"
    } else {
        "mention"
    };
    let bar = |name: &str, count: fn(&ClassCounts) -> u64| {
        let counts: Vec<u64> = classes.iter().map(count).collect();
        Bar { name: name.into(), href: None, summary: amount(counts.iter().sum(), noun), counts }
    };
    let bars = [bar("Whole", |class| class.whole), bar("Core set", |class| class.chosen)];
    stacked_bars(property.name(), "Documents", &parts, &bars)
}
