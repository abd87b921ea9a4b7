//! One run: the few figures that matter, then all the others.

use goldlens_workbench::{
    Layer, MeasureScore, Resampled, RunScores, ScoreCoverage, ScoreQuery, ScoreReport, ScoreSplit,
};

use super::choices::{basis, chooser, named_as_they_are, rules_form, setting_form};
use super::figures::{self, INTERVALS, estimate, footing, interval, opening, table};
use super::trail::Trail;
use crate::blocks::{button_link, heading, link, note, section, tucked_away, words};
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Page, address};

const LEADING: usize = 4;
/// The measures of mentions by what they are about. Each group's first leads the page.
const STEPS: [(&str, &[&str]); 4] = [
    ("Recognition", &["mention", "mention_overlap"]),
    ("Typing", &["typed", "typed_overlap", "type_accuracy"]),
    ("Linking", &["linked", "linked_overlap", "linked_in_kb", "linked_nil", "link_accuracy", "typed_linked"]),
    ("Clustering", &["b_cubed_plus", "b_cubed_plus_in_kb", "b_cubed_plus_nil", "b_cubed", "ceaf_m"]),
];

type Group<'a> = (&'static str, Vec<&'a MeasureScore>);

pub fn page(layer: &Layer, query: &ScoreQuery, scores: &RunScores) -> Page {
    let RunScores { setting, run, report, .. } = scores;
    let trail = &Trail::new(layer, query, setting);
    let groups = grouped(report, setting.lenses.len() > 1);
    let ScoreCoverage { scored, documents, .. } = report.coverage;
    let lead = format!(
        "From {}. Scored on {} of {} with gold.",
        run.source,
        number(scored),
        amount(documents, "document")
    );
    let cautions = report.notes.iter().map(|note| view! { <li>{note.clone()}</li> }).collect_view();
    let body = (
        heading(&run.name, &lead, Some(button_link("", trail.systems(), "All systems"))),
        setting_form(trail, setting, vec![("run", "System", named_as_they_are(&setting.runs))]),
        leading(trail, &groups),
        (!report.notes.is_empty()).then(
            || view! { <div class="card score-cautions"><ul class="score-notes note">{cautions}</ul></div> },
        ),
        splits(trail, scores),
        scores.by_set.as_ref().map(|sets| figures::sets(trail, setting, sets)),
        scores.by_language.as_ref().map(|languages| figures::languages(trail, setting, languages)),
        section(
            "Every measure",
            (groups.iter().map(|group| measures(trail, group)).collect_view(), method(trail, report)),
        ),
        section(
            "What was scored",
            (basis(trail, setting), unscored(layer, &report.coverage), rules_form(trail)),
        ),
    );
    super::page(layer, &format!("Scores of {}", run.name), body)
}

fn grouped(report: &ScoreReport, has_mentions: bool) -> Vec<Group<'_>> {
    let steps = || STEPS.iter().filter(move |_| has_mentions);
    let named = |name: &&str| report.measures.iter().find(|measure| measure.name == *name);
    let mut groups: Vec<Group> =
        steps().map(|(title, names)| (*title, names.iter().filter_map(named).collect())).collect();
    let others = report
        .measures
        .iter()
        .filter(|measure| steps().all(|(_, names)| !names.contains(&measure.name.as_str())));
    groups.push((if has_mentions { "Other measures" } else { "Measures" }, others.collect()));
    groups.retain(|(_, measures)| !measures.is_empty());
    groups
}

fn leading(trail: &Trail, groups: &[Group]) -> Html {
    let each = if groups.len() == 1 && groups[0].0 != STEPS[0].0 { LEADING } else { 1 };
    let chosen = groups.iter().flat_map(|(_, measures)| measures.iter().take(each)).take(LEADING);
    let cards = chosen.map(|MeasureScore { name, title, meaning, figure, .. }| {
        let below = figure.undefined.map(String::from).or(figure.interval.map(interval));
        view! {
            <li class="card">
                <h2>{title.clone()}</h2>
                <p><strong>{opening(&trail.with("measure", name), figure.value)}</strong>" "<span>{below}</span></p>
                <p>{*meaning}</p>
            </li>
        }
    });
    view! { <ul class="measures">{cards.collect_view()}</ul> }.rendered()
}

fn measures(trail: &Trail, (title, measures): &Group) -> Html {
    let has_types = measures.iter().any(|measure| measure.macro_by_type.is_some());
    let headings = [*title, "Precision", "Recall", "Score", "Macro by document"].into_iter();
    let headings = headings.chain(has_types.then_some("Macro by type")).map(String::from).collect();
    let rows = measures.iter().map(|measure| {
        let (trail, figure) = (&trail.with("measure", &measure.name), &measure.figure);
        let by_type = measure.macro_by_type.as_ref().and_then(|averages| averages.f1);
        vec![
            view! { <strong>{measure.title.clone()}</strong>{note(measure.meaning)} }.rendered(),
            opening(trail, figure.precision),
            opening(trail, figure.recall),
            estimate(trail, figure),
            opening(trail, measure.macro_by_document.f1),
            opening(trail, by_type),
        ]
    });
    table(title, headings, rows.collect())
}

fn method(trail: &Trail, report: &ScoreReport) -> Html {
    let drawn = match report.resampled {
        Resampled::Documents => "documents",
        Resampled::Sentences => "sentences",
    };
    let remark = format!(
        "The score is the micro F1, or the accuracy. A macro F1 weighs each document, or each type, alike. Intervals come from resampling {drawn}."
    );
    footing(trail, "report", &remark)
}

fn splits(
    trail: &Trail,
    RunScores { setting, fields, field, split, split_refusal, .. }: &RunScores,
) -> Option<Html> {
    let field = field.as_ref()?;
    let trail = &trail.with("by", field);
    let unlisted = Some(field).filter(|field| !fields.contains(field));
    let fields: Vec<String> = fields.iter().chain(unlisted).cloned().collect();
    let choice = chooser(trail, ("split", "Split"), vec![("by", "Split by", named_as_they_are(&fields))]);
    let refusal = split_refusal.as_ref().map(|why| note(&format!("There is no such table: {why}.")));
    let table = split.as_ref().map(|split| (split_table(trail, split), footing(trail, "split", INTERVALS)));
    Some(section(&format!("{}, by {field}", setting.measure.title), (choice, refusal, table)))
}

fn split_table(trail: &Trail, ScoreSplit { field, rows, .. }: &ScoreSplit) -> Html {
    let rows = rows.iter().map(|row| {
        let (trail, figure) = (&trail.in_group(field, &row.group), &row.figure);
        let name = if row.group.is_empty() { view! { <span class="muted">"None"</span> }.rendered() } else { words(&row.group) };
        let width = format!("{:.1}%", figure.value.unwrap_or_default() * 100.0);
        let bar = view! { <svg class="chart-bar" aria-hidden="true"><rect class="chart-fill hue-0" width=width height="100%"></rect></svg> };
        vec![
            view! { <div class="gauged">{name}{bar}</div> }.rendered(),
            number(figure.gold).rendered(),
            number(figure.system).rendered(),
            opening(trail, figure.precision),
            opening(trail, figure.recall),
            estimate(trail, figure),
        ]
    });
    let headings = ["Group", "In the gold", "In the run", "Precision", "Recall", "Score"];
    table("Split", headings.map(String::from).into(), rows.collect())
}

fn unscored(layer: &Layer, coverage: &ScoreCoverage) -> Html {
    let list = |title: String, count: u64, documents: Vec<(&String, Option<String>)>| {
        let more = count - documents.len() as u64;
        let items = documents.into_iter().map(|(id, why)| {
            let units = address::within(layer, &format!("units?show=all&document={}", address::escaped(id)));
            view! { <li>{link(units, id)}{why}</li> }
        });
        let items = view! { <ul class="score-notes note">{items.collect_view()}</ul> };
        (count > 0).then(|| {
            tucked_away(
                &title,
                false,
                (items, (more > 0).then(|| note(&format!("And {} more.", number(more))))),
            )
        })
    };
    let ScoreCoverage { failed, failures, missing, missing_ids, .. } = coverage;
    let failures = failures.iter().map(|[id, why]| (id, Some(format!(": {why}")))).collect();
    let lacking = missing_ids.iter().map(|id| (id, None)).collect();
    (
        list(format!("The run failed on {}", amount(*failed, "document")), *failed, failures),
        list(format!("The run lacks {}", amount(*missing, "document")), *missing, lacking),
    )
        .rendered()
}
