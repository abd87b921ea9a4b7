//! All of a layer's systems, side by side.

use goldlens_workbench::{
    Layer, SAME_AS_LENS, ScoreGrid, ScoreQuery, ScoreSetting, SystemScores, scored_lens_title,
};

use super::chart::intervals;
use super::choices::{basis, controls, named_as_they_are, rules_form, setting_form};
use super::figures::{self, INTERVALS, footing, grid, points, spread};
use super::top;
use super::trail::Trail;
use crate::blocks::{button_link, empty, link, note, row, section, tucked_away};
use crate::view::*;
use crate::wording::amount;
use crate::{Feedback, Page, address};

/// MIN, MAX and OMAX, which differ in style alone.
const STYLES: usize = 3;
const MEASURES_IN_CHART: usize = 4;

pub fn page(layer: &Layer, query: &ScoreQuery, scores: &SystemScores, feedback: &Feedback) -> Page {
    let setting = &scores.setting;
    let trail = &Trail::new(layer, query, setting);
    let body = if setting.runs.is_empty() {
        let advice = match setting.runs_under_way.is_empty() {
            true => {
                "Upload a system’s output, or have Goldlens call the system. It is then scored against the gold."
            }
            false => "A run is under way. It is scored once it is ready.",
        };
        empty(
            "No runs to score yet",
            advice,
            Some(button_link("primary", address::within(layer, "runs"), "Go to the runs")),
        )
    } else if setting.gold.units == 0 {
        let advice = "Only what the gold covers is scored. Scores appear here with the first gold unit.";
        (setting_form(trail, setting, Vec::new()), empty("No gold yet", advice, None)).rendered()
    } else {
        (
            setting_form(trail, setting, Vec::new()),
            scores.by_lens.as_ref().map(|lenses| by_lens(trail, setting, lenses)),
            by_measure(trail, scores),
            comparing(trail, &scores.by_measure),
            scores.by_set.as_ref().map(|sets| figures::sets(trail, setting, sets)),
            scores.by_language.as_ref().map(|languages| figures::languages(trail, setting, languages)),
            section(
                "What was scored",
                (
                    basis(trail, setting),
                    notes(trail, scores),
                    rules_form(trail),
                    same_as(layer, setting, feedback),
                ),
            ),
        )
            .rendered()
    };
    super::page(layer, "Scores", (top(layer, "How well each system matches the gold."), body))
}

fn by_lens(trail: &Trail, setting: &ScoreSetting, lenses: &ScoreGrid) -> Html {
    let spreads =
        lenses.rows.iter().filter_map(|row| Some((spread(row.figures.iter().take(STYLES))?, &row.run)));
    let finding = match spreads.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((apart, run)) if apart >= 0.0005 => {
            format!("Annotation style alone moves a score by up to {} points, that of {run}.", points(apart))
        }
        Some(_) => "MIN, MAX and OMAX give the same scores here.".into(),
        None => String::new(),
    };
    let title = &setting.measure.title;
    let remark = format!("{INTERVALS} The spread is from the lowest to the highest of MIN, MAX and OMAX.");
    let body = (
        view! { <p>{finding}" "<span class="muted">{format!("{title}: {}", setting.measure.meaning)}</span></p> },
        grid(trail, "Systems by lens", lenses, Some(STYLES)),
        footing(trail, "lenses", &remark),
        intervals(&format!("{title}, under each lens"), lenses, lenses.columns.len()),
    );
    section("Systems by lens", body)
}

fn by_measure(trail: &Trail, SystemScores { setting, by_measure, by_lens, .. }: &SystemScores) -> Html {
    let remark = match by_lens {
        Some(_) => format!("Lens: {}. A system’s page has every measure.", scored_lens_title(&setting.lens)),
        None => format!("{INTERVALS} A system’s page says what each measure means."),
    };
    let chart = by_lens.is_none().then(|| intervals("Each system’s scores", by_measure, MEASURES_IN_CHART));
    let table = grid(trail, "Systems by measure", by_measure, None);
    section("Systems by measure", (table, footing(trail, "measures", &remark), chart))
}

/// It offers the best two.
fn comparing(trail: &Trail, ranked: &ScoreGrid) -> Option<Html> {
    let runs: Vec<String> = ranked.rows.iter().map(|row| row.run.clone()).collect();
    let pair = trail.with("run", runs.first()?).with("against", runs.get(1)?);
    let choices = [("run", "System"), ("against", "Against")]
        .map(|(name, label)| (name, label, named_as_they_are(&runs)));
    let (selects, kept) = controls(&pair, "pair", choices.into());
    let form = view! {
        <form method="get" action=pair.comparison() class="row score-choices">
            {kept}{selects}<button class="button">"Compare"</button>
        </form>
    };
    Some(section("Is a difference real?", form))
}

fn notes(trail: &Trail, SystemScores { setting, notes, .. }: &SystemScores) -> Html {
    let said = notes
        .iter()
        .map(|[run, note]| view! { <li>{link(trail.run(run), run)}": "{note.clone()}</li> }.rendered());
    let waiting = setting.runs_under_way.iter().map(|run| {
        let run = link(address::within(trail.layer, "runs"), run);
        view! { <li>{run}": Under way. It is scored once it is ready."</li> }.rendered()
    });
    let items: Vec<_> = said.chain(waiting).collect();
    let older =
        setting.other_runs.iter().map(|run| view! { <li>{link(trail.run(run), run)}</li> }).collect_view();
    let older = view! { <ul class="set-documents">{older}</ul> };
    (
        (!items.is_empty()).then(|| view! { <ul class="score-notes note">{items}</ul> }),
        (!setting.other_runs.is_empty())
            .then(|| tucked_away("Older runs, which are not in the tables", false, older)),
    )
        .rendered()
}

fn same_as(layer: &Layer, setting: &ScoreSetting, feedback: &Feedback) -> Option<Html> {
    setting.measures.iter().find(|measure| measure.name == "linked")?;
    let held = match setting.same_as_pairs {
        0 => "There is no table yet, which a manager can give.".to_owned(),
        pairs => format!("The table has {}. It is kept as the lens “{SAME_AS_LENS}”.", amount(pairs, "pair")),
    };
    let about = format!(
        "Links to Wikipedia, DBpedia and YAGO are compared as one. Others, such as Wikidata’s, need a knowledge base that knows both, or a same-as table. {held}"
    );
    let form = layer.roles.manager.then(|| {
        view! {
            <form class="card stack corpus-form" method="post" enctype="multipart/form-data">
                <div class="field">
                    <label for="same-as">"CSV or TSV file, with two links to one entity in each row"</label>
                    <input id="same-as" type="file" name="file" required />
                </div>
                {row(view! { <button class="button">"Use this table"</button> })}
            </form>
        }
    });
    Some(tucked_away("Links across knowledge bases", feedback.refusal.is_some(), (note(&about), form)))
}
