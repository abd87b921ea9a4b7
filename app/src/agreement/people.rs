//! Each person against the gold, and what suggestions do to people's answers.

use goldlens_workbench::figures::{Figure, Measures};
use goldlens_workbench::{PersonAccuracy, SuggestionEffect};
use leptos::prelude::*;

use super::figures::{gauge, in_table};
use crate::blocks::{Column, note, section, table, words};
use crate::wording::{amount, number};

pub fn against_gold(people: &[PersonAccuracy]) -> Option<AnyView> {
    let line = "Each person’s own versions, on the same words and label. The gold was made from these versions, so this flatters everyone.";
    accuracy("Each person against the gold", line, people)
}

pub fn on_tests(people: &[PersonAccuracy]) -> Option<AnyView> {
    let line = "The gold of these units was settled beforehand. The answers count in no other figure.";
    accuracy("Each person on hidden test units", line, people)
}

fn accuracy(title: &'static str, line: &str, people: &[PersonAccuracy]) -> Option<AnyView> {
    let rows = people.iter().map(|PersonAccuracy { person, accuracy }| {
        [
            view! { <div class="gauged">{words(person)}{gauge(&accuracy.f1)}</div> }.into_any(),
            number(accuracy.units).into_any(),
            number(accuracy.recall.count).into_any(),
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
    (!people.is_empty()).then(|| section(title, (note(line), table(title, columns, rows))))
}

pub fn suggestions(effect: &SuggestionEffect) -> AnyView {
    let row = |(name, of): (&'static str, &Measures)| {
        [
            view! { <div class="gauged"><span>{name}</span>{gauge(&of.exact_f1)}</div> }.into_any(),
            number(of.units).into_any(),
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
    let rows = [("Shown", &effect.shown), ("Withheld", &effect.withheld)].into_iter().map(row);
    let line = "Two people who accept the same suggestion agree without having judged. Agreement where suggestions were withheld is their own.";
    let Figure { value, count, .. } = effect.kept;
    let kept = value.map(|kept| {
        note(&format!(
            "People kept {:.1}% of the {} that they saw.",
            100.0 * kept,
            amount(count, "suggested mention")
        ))
    });
    (note(line), table("Agreement with and without suggestions", columns, rows), kept).into_any()
}
