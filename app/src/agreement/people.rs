//! Each person against the gold, and what suggestions do to people's answers.

use goldlens_workbench::figures::{Figure, LayerFigure, Measures};
use goldlens_workbench::{PersonAccuracy, SuggestionEffect};

use super::figures::{gauge, in_table, measures_table};
use crate::blocks::{Column, note, section, table, words};
use crate::view::*;
use crate::wording::{amount, number};

pub fn against_gold(headline: &LayerFigure, people: &[PersonAccuracy]) -> Option<Html> {
    let line =
        "Each person’s own versions. The gold was made from these versions, so this flatters everyone.";
    accuracy("Each person against the gold", line, headline, people)
}

pub fn on_tests(headline: &LayerFigure, people: &[PersonAccuracy]) -> Option<Html> {
    let line = "The gold of these units was settled beforehand. The answers count in no other figure.";
    accuracy("Each person on hidden test units", line, headline, people)
}

fn accuracy(
    title: &'static str,
    line: &str,
    headline: &LayerFigure,
    people: &[PersonAccuracy],
) -> Option<Html> {
    let rows = people.iter().map(|PersonAccuracy { person, accuracy }| {
        let own = accuracy.layer_measures.iter().find(|own| own.measure == headline.measure);
        let start = own.map_or_else(|| words(person), |own| gauged(words(person), &own.figure));
        (start, accuracy.units, &accuracy.layer_measures[..])
    });
    let is_of_mentions = headline.measure.is_none();
    let label = if is_of_mentions { "Arcs and chains by person" } else { title };
    let list =
        (is_of_mentions.then(|| on_mentions(title, people)), measures_table(label, "Person", rows.collect()));
    (!people.is_empty()).then(|| section(title, (note(line), list)))
}

fn gauged(name: Html, figure: &Figure) -> Html {
    view! { <div class="gauged">{name}{gauge(figure)}</div> }.rendered()
}

fn on_mentions(title: &'static str, people: &[PersonAccuracy]) -> Html {
    let rows = people.iter().map(|PersonAccuracy { person, accuracy }| {
        [
            gauged(words(person), &accuracy.f1),
            number(accuracy.units).rendered(),
            number(accuracy.recall.count).rendered(),
            in_table(&accuracy.precision),
            in_table(&accuracy.recall),
            in_table(&accuracy.f1),
        ]
    });
    let columns = [
        Column::Wide("Person"),
        Column::Number("Units"),
        Column::Number("Gold mentions"),
        Column::Number("Precision"),
        Column::Number("Recall"),
        Column::Number("F1"),
    ];
    table(title, columns, rows)
}

pub fn suggestions(effect: &SuggestionEffect) -> Html {
    let row = |(name, of): (&str, &Measures)| {
        [
            gauged(words(name), &of.exact_f1),
            number(of.units).rendered(),
            in_table(&of.exact_f1),
            in_table(&of.overlap_f1),
            in_table(&of.link_agreement),
            in_table(&of.nominal_alpha),
        ]
    };
    let columns = [
        Column::Wide("Suggestions"),
        Column::Number("Units"),
        Column::Number("Exact F1"),
        Column::Number("Overlapping F1"),
        Column::Number("Links"),
        Column::Number("Nominal α"),
    ];
    let (label, headline) = ("Agreement with and without suggestions", &effect.shown.headline);
    let sides = [("Shown", &effect.shown), ("Withheld", &effect.withheld)];
    let list = match headline.measure {
        Some(_) => {
            let rows = sides.map(|(name, of)| {
                (gauged(words(name), &of.headline.figure), of.units, &of.layer_measures[..])
            });
            measures_table(label, "Suggestions", rows.into())
        }
        None => table(label, columns, sides.into_iter().map(row)),
    };
    let line = "Two people who accept the same suggestion agree without having judged. Agreement where suggestions were withheld is their own.";
    let Figure { value, count, .. } = effect.kept;
    let kept = value.map(|kept| {
        note(&format!(
            "People kept {:.1}% of the {} that they saw{}.",
            100.0 * kept,
            amount(count, &format!("suggested {}", headline.noun)),
            headline.measure.map(|_| format!(", as {} counts them", headline.title)).unwrap_or_default()
        ))
    });
    (note(line), list, kept).rendered()
}
