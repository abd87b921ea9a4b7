//! A layer's home: one's own work and, for those who oversee it, how far the whole has come.

mod pace;
mod people;

use goldlens_workbench::{Activity, Batch, Layer, MOST_PARTITIONS, PilotBatch, Progress, Workload};

use crate::blocks::{
    Column, badge, button_link, gold_bar, heading, link, note, row, section, table, tiles, words,
};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::marked::label_badge;
use crate::view::*;
use crate::wording::{amount, number, percent, time};
use crate::{Feedback, Page, address, stage_chart};

pub struct Overview {
    pub workload: Workload,
    /// Why there is no task, when there is none.
    pub why_idle: String,
    /// For judges and managers.
    pub oversight: Option<(Progress, Activity)>,
    pub batches: Vec<Batch>,
    pub pilots: Vec<PilotBatch>,
}

pub fn page(layer: &Layer, overview: &Overview, feedback: &Feedback) -> Page {
    let Overview { workload, oversight, batches, pilots, .. } = overview;
    let pilots = crate::history::pilot::links(layer, pilots);
    let body = match oversight {
        None => (own_work(layer, overview), own_counts(workload), pilots, section("Labels", labels(layer)))
            .rendered(),
        Some((progress, activity)) => {
            let mut parts = Vec::new();
            if layer.roles.manager && workload.total == 0 {
                parts.push(first_steps(layer, progress));
            } else {
                parts.extend(layer.roles.works().then(|| own_work(layer, overview)));
                parts.push(needs_attention(layer, progress));
                parts.extend((workload.total > 0).then(|| dashboard(layer, activity)));
            }
            parts.extend(pilots);
            parts.extend((!batches.is_empty()).then(|| section("Batches", batch_table(batches, feedback))));
            view! { <div id="dashboard" data-live="">{parts}</div> }.rendered()
        }
    };
    Page::of_layer(layer, Tab::Overview, "Overview", (heading("Overview", "", None), body).rendered())
}

fn dashboard(layer: &Layer, activity: &Activity) -> Html {
    let Activity { stages, layers, partitions, people, .. } = activity;
    let rest = if partitions.len() > MOST_PARTITIONS { "All others" } else { "No partition" };
    let by_partition = (!partitions.is_empty()).then(|| {
        let groups = partitions.iter().map(|one| (one.name.as_deref().unwrap_or(rest), None, &one.stages));
        stage_chart::compare("By partition", "Partition", groups)
    });
    let by_layer = (layers.len() > 1).then(|| stage_chart::of_layers(&layer.project, layers));
    let has_groups = by_partition.is_some() || by_layer.is_some();
    let groups = has_groups
        .then(|| section("Side by side", view! { <div class="charts">{by_partition}{by_layer}</div> }));
    (
        section("Progress", (stage_chart::draw(stages), pace::outlook(activity))),
        pace::over_time(layer, activity),
        groups,
        (!people.is_empty()).then(|| people::progress(people)),
        people::times(activity),
    )
        .rendered()
}

pub(crate) fn waiting_line(workload: &Workload) -> String {
    let kinds = [
        (workload.annotate, "annotate"),
        (workload.cross_check, "cross-check"),
        (workload.adjudicate, "adjudicate"),
    ];
    let waiting: Vec<_> = kinds
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, verb)| format!("{} to {verb}", number(*count)))
        .collect();
    if waiting.is_empty() { "Nothing waits for you".into() } else { waiting.join(" · ") }
}

pub(crate) fn start_button(layer: &Layer, workload: &Workload) -> Option<Html> {
    let has_work = workload.annotate + workload.cross_check + workload.adjudicate > 0;
    has_work.then(|| button_link("primary", address::within(layer, "work"), "Start"))
}

fn own_work(layer: &Layer, Overview { workload, why_idle, .. }: &Overview) -> Html {
    let start = start_button(layer, workload);
    let below =
        if start.is_some() { "Your work is saved as you go, so you can stop at any time." } else { why_idle };
    view! {
        <section class="card own-work">
            <div><h2>{waiting_line(workload)}</h2>{note(below)}</div>
            {start}
        </section>
    }
    .rendered()
}

fn own_counts(workload: &Workload) -> Html {
    tiles(vec![
        (workload.annotated, "annotated by you", None),
        (workload.reviewed, "reviewed by you", None),
        (
            workload.gold,
            "gold",
            Some(note(&format!(
                "{} of {}",
                percent(workload.gold, workload.total),
                amount(workload.total, "unit")
            ))),
        ),
    ])
}

fn labels(layer: &Layer) -> Html {
    let entries = layer.schema.usable_labels().map(|label| {
        view! {
            <div><dt>{label_badge(&layer.schema, &label.name)}</dt><dd>{words(&label.description)}</dd></div>
        }
    });
    view! { <dl class="card label-guide">{entries.collect_view()}</dl> }.rendered()
}

fn first_steps(layer: &Layer, progress: &Progress) -> Html {
    let has_team = progress.team_warning.is_none();
    let step = |title: &'static str, is_done: bool, detail: Html, action: Html| {
        let done = is_done.then(|| badge("success", "done"));
        view! {
            <li class=is_done.then_some("is-done")><div><h3>{title}" "{done}</h3>{detail}</div>{action}</li>
        }
        .rendered()
    };
    let go = |is_next: bool, page, text| {
        button_link(if is_next { "primary" } else { "" }, address::within(layer, page), text)
    };
    let names: Vec<_> =
        layer.schema.usable_labels().map(|label| label_badge(&layer.schema, &label.name)).collect();
    let team = progress.team_warning.as_deref().unwrap_or("The team is complete.");
    let steps = vec![
        step("Choose the labels", true, row(names), go(false, "settings", "Edit labels")),
        step("Add people", has_team, note(team), go(!has_team, "people", "Add people")),
        step(
            "Import texts",
            false,
            note("Plain text, Word, tables, JSONL or another tool's files. Work begins at once."),
            go(has_team, "import", "Import texts"),
        ),
    ];
    section("First steps", view! { <ol class="card first-steps">{steps}</ol> })
}

fn needs_attention(layer: &Layer, progress: &Progress) -> Html {
    let people = || layer.roles.manager.then(|| link(address::within(layer, "people"), "Add people"));
    let team = progress
        .team_warning
        .clone()
        .map(|warning| view! { <p class="notice warning">{warning}" "{people()}</p> });
    let reasons = progress.stuck.iter().map(
        |stuck| view! { <li><strong>{amount(stuck.units, "unit")}": "</strong>{stuck.reason.clone()}</li> },
    );
    let remedy = match layer.roles.manager {
        true => {
            "Open a unit to decide it yourself or give it to someone. Where people are lacking, adding one frees it. "
        }
        false => "A manager can decide these, or give them to someone. ",
    };
    let stuck = (!progress.stuck.is_empty()).then(|| {
        view! {
            <section class="notice warning stuck">
                <h2>"Stuck"</h2>
                <ul>{reasons.collect_view()}</ul>
                <p>{remedy}{link(address::within(layer, "units?show=stuck"), "See the stuck units")}</p>
            </section>
        }
    });
    let questions = (progress.questions > 0).then(|| {
        let text = format!("{} to answer", amount(progress.questions, "question"));
        view! {
            <p class="notice">
                {link(address::within(layer, "review#questions"), &text)}
                ", reported errors included."
            </p>
        }
    });
    (team, stuck, questions).rendered()
}

fn batch_table(batches: &[Batch], feedback: &Feedback) -> Html {
    let rows = batches.iter().map(|batch| {
        let kinds = vec![
            (!batch.released).then(|| badge("warning", "importing")),
            batch.pilot.then(|| badge("", "pilot")),
            (!batch.pilot && batch.annotators != 2)
                .then(|| badge("", &format!("{} annotators", batch.annotators))),
        ];
        let form = feedback.form(format!("batch-{}", batch.id));
        let (label, value) = (format!("Priority of {}", batch.name), batch.priority.to_string());
        let priority =
            Input { kind: Some("number"), value: &value, hide_label: true, ..Input::new("priority", &label) };
        [
            row((words(&batch.name), kinds)),
            time(batch.created_at),
            number(batch.documents).rendered(),
            number(batch.units).rendered(),
            (gold_bar(batch.gold, batch.units), " ", percent(batch.gold, batch.units)).rendered(),
            form.post(
                "priority",
                (hidden("batch", batch.id), form.input(priority), submit("", "priority", "Set")),
            ),
        ]
    });
    let [imported, gold, priority] = ["Imported", "Gold", "Priority"].map(Column::Text);
    let columns = [
        Column::Wide("Batch"),
        imported,
        Column::Number("Documents"),
        Column::Number("Units"),
        gold,
        priority,
    ];
    (
        note("Each import is a batch. The one with the highest priority goes out first."),
        table("Batches", columns, rows),
    )
        .rendered()
}
