//! The learning curve, and the latest model's score by label.

use goldlens_workbench::{HeldOutLabel, ModelStanding, TrainedModel};

use crate::blocks::{Column, section, table, tucked_away, words};
use crate::charts::{Point, Scale, Series, TimeChart, stacked_bar};
use crate::view::*;
use crate::wording::{amount, number, time};

/// The rarer ones are tucked away.
const LABELS_SHOWN: usize = 12;

pub(super) fn parts(standing: &ModelStanding) -> Html {
    let latest = standing.model.as_ref();
    let curve = (!standing.curve.is_empty()).then(|| {
        let making = latest.map(|model| making(model, standing.item));
        section("Learning curve", view! { <div class="stack">{curve(standing)}{making}</div> })
    });
    let labels =
        latest.map(|model| &model.score.labels[..]).filter(|labels| !labels.is_empty()).map(|labels| {
            let (common, rare) = labels.split_at(labels.len().min(LABELS_SHOWN));
            let rare = (!rare.is_empty()).then(|| {
                tucked_away(&format!("{} more", rare.len()), false, label_table("Rarer labels", rare))
            });
            section("Score by label", (label_table("Score by label", common), rare))
        });
    (curve, labels).rendered()
}

fn curve(ModelStanding { curve, measure, settings, .. }: &ModelStanding) -> Html {
    let scores = curve
        .iter()
        .map(|point| Some(Point { value: point.score, interval: point.interval.map(Into::into) }));
    let threshold = Some(Point { value: settings.threshold, interval: None });
    let series = vec![
        Series { name: measure.clone(), tone: "hue-0", points: scores.collect() },
        Series { name: "Threshold".into(), tone: "gold", points: vec![threshold; curve.len()] },
    ];
    let steps = curve.iter().map(|point| number(point.learnt_units)).collect();
    let title = "Score on held-out gold, by the units learnt from";
    TimeChart { title, step_name: "Units learnt from", steps, series, scale: Scale::Fraction }.lines()
}

fn making(model: &TrainedModel, item: &str) -> Html {
    let TrainedModel { id, learnt_units, score, .. } = model;
    let how = format!(
        " from {}, in {:.1} s. It was scored on {} in {}{}.{}",
        amount(*learnt_units, "unit"),
        model.milliseconds as f64 / 1000.0,
        amount(score.held_out_items, item),
        amount(score.held_out_units, "other unit"),
        if model.is_held_out_by_document { ", from other documents" } else { "" },
        if model.is_capped {
            " These are a random part of the gold, which is more than one training reads."
        } else {
            ""
        }
    );
    view! { <p class="muted note">{format!("Model {id} was trained on ")}{time(model.trained_at)}{how}</p> }
        .rendered()
}

fn label_table(name: &'static str, labels: &[HeldOutLabel]) -> Html {
    let ratio = |part: u64, whole: u64| match whole {
        0 => "–".to_owned().rendered(),
        _ => format!("{:.2}", part as f64 / whole as f64).rendered(),
    };
    let rows = labels.iter().map(|&HeldOutLabel { ref label, gold, predicted, right }| {
        [
            words(label),
            stacked_bar(&[("hue-0", 2 * right), ("fresh", gold + predicted - 2 * right)]),
            ratio(2 * right, gold + predicted),
            ratio(right, predicted),
            ratio(right, gold),
            number(gold).rendered(),
        ]
    });
    let [f1, precision, recall, gold] = ["F1", "Precision", "Recall", "Held out"].map(Column::Number);
    table(name, [Column::Text("Label"), Column::Wide("F1 as a bar"), f1, precision, recall, gold], rows)
}
