//! The figures of the whole team.

use goldlens_model::{LayerKind, Schema};
use goldlens_workbench::figures::{Agreement, Figure, LabelAgreement};
use goldlens_workbench::{AgreementReport, CrossCheckOutcomes};

use super::figures::{gauge, in_table, spread, value};
use crate::blocks::{Column, note, table, tiles};
use crate::charts::{Point, Scale, Series, TimeChart};
use crate::marked::label_badge;
use crate::view::*;
use crate::wording::{amount, number};

pub fn headline(schema: &Schema, agreement: &Agreement) -> Html {
    let of = &agreement.measures;
    let of_mentions: [(&str, &Figure, &str, &str); 8] = [
        (
            "Span F1, exact",
            &of.exact_f1,
            "mention",
            "The share of mentions that the other person marked just so.",
        ),
        ("Span F1, overlapping", &of.overlap_f1, "mention", "The same, but the boundaries may differ."),
        ("Link agreement", &of.link_agreement, "shared mention", "How often both chose the same entity."),
        ("Unitizing α", &of.unitizing_alpha, "mention", "Spans, beyond chance. A near miss costs little."),
        (
            "Token agreement",
            &of.token_agreement,
            "token",
            "Tokens labelled alike. Unmarked text keeps it high.",
        ),
        (
            "Cohen’s κ",
            &agreement.cohen_kappa,
            "token",
            "Tokens, beyond chance, given each person’s own habits.",
        ),
        ("Fleiss’s κ", &of.fleiss_kappa, "token", "Tokens, beyond chance, given the whole team’s habits."),
        ("Nominal α", &of.nominal_alpha, "token", "Tokens, beyond chance. Krippendorff asks for 0.80."),
    ];
    let of_mentions = of_mentions.into_iter().filter(|(_, figure, ..)| match schema.kind {
        LayerKind::Entities => true,
        _ => std::ptr::eq(*figure, &of.link_agreement) && figure.value.is_some(),
    });
    let of_mentions = of_mentions
        .map(|(name, figure, noun, meaning)| card(name, figure, amount(figure.count, noun), meaning));
    let own = of.layer_measures.iter().filter(|own| !own.is_idle());
    let own = own.map(|own| {
        let is_of_each = own.measure.is_some_and(|measure| !measure.is_accuracy());
        let count = amount(own.figure.count, own.noun) + if is_of_each { " in all versions" } else { "" };
        card(&own.title, &own.figure, count, own.meaning)
    });
    let beyond_chance = agreement.choices.iter().filter_map(|choices| {
        let name = format!("Nominal α: {}", choices.facet.noun(schema));
        let meaning = "Beyond chance, where both made the choice. Krippendorff asks for 0.80.";
        choices.nominal_alpha.map(|alpha| card(&name, &alpha, amount(alpha.count, "choice"), meaning))
    });
    let cards: Vec<Html> = match schema.kind {
        LayerKind::Entities => of_mentions.chain(own).chain(beyond_chance).collect(),
        _ => own.chain(beyond_chance).chain(of_mentions).collect(),
    };
    view! { <ul class="measures">{cards}</ul> }.rendered()
}

fn card(name: &str, figure: &Figure, count: String, meaning: &'static str) -> Html {
    view! {
        <li class="card">
            <h2>{name.to_owned()}</h2>
            <p><strong>{value(figure)}</strong>" "<span>{spread(figure)}</span></p>
            {gauge(figure)}
            <p>{meaning}</p>
            <p>{count}</p>
        </li>
    }
    .rendered()
}

/// Nothing until there are two periods.
pub fn over_time(report: &AgreementReport) -> Option<Html> {
    let [first, .., last] = &report.periods[..] else { return None };
    let (step_name, pattern) = match report.period_hours {
        1 => ("Hour (UTC)", "%a %H:%M"),
        24 => ("Day (UTC)", "%-d %b"),
        _ => ("From", "%-d %b %y"),
    };
    let starts = (first.start.0..=last.start.0).step_by(report.period_hours as usize * 3_600_000);
    let name =
        |start| jiff::Timestamp::from_millisecond(start).unwrap_or_default().strftime(pattern).to_string();
    let point = |start| {
        let figure = report.periods.iter().find(|period| period.start.0 == start)?.headline.figure;
        Some(Point { value: figure.value?, interval: figure.interval.map(Into::into) })
    };
    let title = first.headline.measure.map_or("Exact span F1", |measure| measure.heading());
    let chart = TimeChart {
        title: &format!("{title} over time"),
        step_name,
        steps: starts.clone().map(name).collect(),
        series: vec![Series { name: title.into(), tone: "hue-0", points: starts.map(point).collect() }],
        scale: Scale::Fraction,
    };
    Some(view! { <div class="part">{chart.lines()}</div> }.rendered())
}

pub fn labels(schema: &Schema, labels: &[LabelAgreement]) -> Html {
    let rows = labels.iter().map(|label| {
        [
            view! { <div class="gauged">{label_badge(schema, &label.label)}{gauge(&label.exact_f1)}</div> }
                .rendered(),
            number(label.exact_f1.count).rendered(),
            in_table(&label.exact_f1),
            in_table(&label.overlap_f1),
            in_table(&label.link_agreement),
            in_table(&label.nominal_alpha),
            in_table(&label.unitizing_alpha),
        ]
    });
    let columns = [
        Column::Wide("Label"),
        Column::Number("Mentions"),
        Column::Number("Exact F1"),
        Column::Number("Overlapping F1"),
        Column::Number("Links"),
        Column::Number("Nominal α"),
        Column::Number("Unitizing α"),
    ];
    table("Agreement by label", columns, rows)
}

pub fn cross_checks(checks: &CrossCheckOutcomes) -> Html {
    let share = &checks.overturned_share;
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let Some(overturned) = share.value else {
        return note(
            "No cross-check is decided yet. Here you will see how often two who agreed were both wrong.",
        );
    };
    let interval = share.interval.map(|[low, high]| format!(" ({} to {})", percent(low), percent(high)));
    let line = format!(
        "Two people who agree can both be wrong. Of {} that a third person checked, {}{} were overturned.",
        amount(share.count, "agreed unit"),
        percent(overturned),
        interval.unwrap_or_default()
    );
    let counts = tiles(vec![
        (checks.confirmed, "confirmed", None),
        (checks.overturned, "overturned", None),
        (checks.upheld, "challenged, but kept", None),
        (checks.in_dispute, "challenged, and still open", None),
    ]);
    (note(&line), counts).rendered()
}
