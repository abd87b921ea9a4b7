//! Two systems, and whether their difference could be chance.

use goldlens_workbench::{Layer, MeasureComparison, RunComparison, ScoreQuery};

use super::choices::{basis, named_as_they_are, setting_form};
use super::figures::{estimate, footing, interval, points, table};
use super::trail::Trail;
use crate::Page;
use crate::blocks::{badge, button_link, heading, note, section};
use crate::view::*;
use crate::wording::amount;

const SIGNIFICANT: f64 = 0.05;

pub fn page(
    layer: &Layer,
    query: &ScoreQuery,
    RunComparison { setting, runs, measures }: &RunComparison,
) -> Page {
    let trail = &Trail::new(layer, query, setting);
    let choices = [("run", "System"), ("against", "Against")]
        .map(|(name, label)| (name, label, named_as_they_are(&setting.runs)));
    let verdict = measures.iter().find(|row| row.measure == setting.measure).map(|row| {
        let (answer, reason) = verdict(runs, row);
        view! { <div class="card score-verdict"><h2>{answer}</h2><p>{reason}</p></div> }
    });
    let rows = measures.iter().map(|MeasureComparison { measure, first, second, test }| {
        let of = |run: &String| trail.with("measure", &measure.name).with("run", run);
        let difference = test.as_ref().map(|test| {
            let (value, spread) = (points(test.difference), test.interval.map(interval));
            view! { <span class="estimate"><strong>{value}</strong>" "<small>{spread}</small></span> }
        });
        let p = test.as_ref().and_then(|test| test.p_value);
        let reading =
            p.map(
                |p| if p < SIGNIFICANT { badge("hue-2", "Clear") } else { badge("fresh", "Could be chance") },
            );
        vec![
            view! { <strong>{measure.title.clone()}</strong>{note(measure.meaning)} }.rendered(),
            estimate(&of(&runs[0]), first),
            estimate(&of(&runs[1]), second),
            difference.rendered(),
            p.map_or("–".into(), p_value).rendered(),
            reading.rendered(),
        ]
    });
    let headings = ["Measure", &runs[0], &runs[1], "Difference", "p", "Reading"].map(String::from);
    let remark = "The difference is in points, with its 95% interval, on the documents that both were scored on. \
        Among many measures one can look clear by chance, so choose yours beforehand.";
    let title = format!("{} against {}", runs[0], runs[1]);
    let body = (
        heading(&title, "", Some(button_link("", trail.systems(), "All systems"))),
        setting_form(trail, setting, choices.into()),
        verdict,
        section(
            "By measure",
            (table("Comparison", headings.into(), rows.collect()), footing(trail, "comparison", remark)),
        ),
        basis(trail, setting),
    );
    super::page(layer, &title, body)
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{:.3}", (p * 1000.0 + 1e-9).floor() / 1000.0) }
}

/// The answer, and what it rests on.
fn verdict(
    [first, second]: &[String; 2],
    MeasureComparison { measure, test, .. }: &MeasureComparison,
) -> (String, String) {
    let Some(test) = test else {
        return (
            "They cannot be compared".into(),
            format!("No document was scored for both on {}.", measure.title),
        );
    };
    let on = format!("on {}, over {}", measure.title, amount(test.documents, "document"));
    if test.difference.abs() < 1e-9 {
        return ("They are level".into(), format!("Both have the same score {on}."));
    }
    let (better, worse) = if test.difference > 0.0 { (first, second) } else { (second, first) };
    let lead = format!("{better} leads by {} points {on}.", points(test.difference.abs()));
    let Some(p) = test.p_value else {
        return ("There is too little gold to tell".into(), format!("{lead} That is too few for a test."));
    };
    let often = if p < 0.01 {
        "less than once".into()
    } else {
        format!("about {}", amount((p * 100.0).round() as u64, "time"))
    };
    let reason = format!(
        "{lead} If the two were equally good, a gap this large would turn up {often} in 100 by chance."
    );
    match p < SIGNIFICANT {
        true => (format!("{better} is better than {worse}"), reason),
        false => (
            "The difference could be chance".into(),
            format!("{reason} More gold would tell them apart, if they differ."),
        ),
    }
}
