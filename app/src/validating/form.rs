//! Choosing a delivery, and the validations so far.

use goldlens_workbench::{Job, JobResult, Layer, Run};

use super::{address, verdict_badge};
use crate::blocks::{Column, columns, heading, link, note, section, table, tucked_away};
use crate::form::{Input, hidden};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page};

/// `layers` are those that the person manages.
pub fn page(layer: &Layer, (layers, runs): (&[Layer], &[Run]), jobs: &[Job], feedback: &Feedback) -> Page {
    let form = feedback.form("upload");
    let lead = "Check a corpus that someone else annotated: its format, accuracy and consistency.";
    let mut runs: Vec<_> = runs.iter().map(|run| (run.name.clone(), run.name.clone())).collect();
    runs.dedup();
    let run = (!runs.is_empty()).then(|| {
        let hint = "It must cover the delivered texts.";
        form.select(
            Input::optional("silver_run", "Or a run as the silver set", hint),
            [vec![(String::new(), "None".into())], runs].concat(),
        )
    });
    let scope = (layers.len() > 1).then(|| {
        let each = layers.iter().map(|layer| (layer.name.clone(), layer.name.clone()));
        form.select(
            Input::optional("layer", "Layers", ""),
            [(String::new(), "All that are delivered".into())].into_iter().chain(each).collect(),
        )
    });
    let text = |name, label, hint| form.input(Input::optional(name, label, hint));
    let rules = columns((
        text("ids", "Document ids", r"A regular expression, such as NW\d{4}"),
        text("sentence_ids", "Sentence ids", "The same, where the format has them"),
        text("partition_by", "Partitions", "file, folder, or a field of the metadata"),
        text("set", "Only the gold of a set", "Such as sample"),
        text("encoding", "Encoding", "If it is not UTF-8, such as windows-1252"),
    ));
    let skip = form.checkbox(
        "no_silver",
        ("on", "Skip the consistency stage", "It is quicker, since no model is trained."),
        false,
    );
    let more = view! { <div class="stack">{rules}{skip}</div> }.rendered();
    let body = view! {
        {heading("Validate", lead, Some(crate::runs::switch(layer, "validate")))}
        <form class="card stack delivery" method="post" enctype="multipart/form-data">
            {form.notice()}
            {hidden("form", "upload")}
            {files("file", "Delivered files", "Each layer's files, in any format that can be imported, or an archive. Nothing enters the project.")}
            {columns((
                files("silver", "Silver set (optional)", "A system's annotations of the same texts. Without one, a model learns from your gold and makes it."),
                files("texts", "Raw texts (optional)", "What the supplier was given. Without them, only text that has gold or is in two files is checked."),
            ))}
            {columns((run, text("min_score", "Least score that passes", "From 0 to 100. Without one, any difference from the gold fails."), scope))}
            {tucked_away("Ids, partitions and more", form.typed().is_some(), more)}
            {note("The report shows gold, so you will not be given this gold to annotate again.")}
            <div class="row"><button class="button primary">"Validate"</button></div>
        </form>
        {recent(layer, jobs)}
    };
    Page::of_layer(layer, Tab::Scores, "Validate", body.rendered())
}

fn files(name: &'static str, label: &'static str, hint: &'static str) -> Html {
    let (id, hint_id) = (format!("delivery-{name}"), format!("delivery-{name}-hint"));
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            <input id=id type="file" name=name multiple required={name == "file"} aria-describedby=hint_id.clone() />
            <small id=hint_id class="hint">{hint}</small>
        </div>
    }
    .rendered()
}

fn recent(layer: &Layer, jobs: &[Job]) -> Option<Html> {
    let rows = jobs.iter().map(|job| {
        let state = match &job.result {
            Some(JobResult::Validation(summary)) => verdict_badge(summary.verdict),
            _ => crate::jobs::state(job),
        };
        [link(address(layer, job.id), &job.title), state, time(job.created_at)]
    });
    let list = table(
        "Your validations",
        [Column::Wide("Delivery"), Column::Text("Verdict"), Column::Text("Made")],
        rows,
    );
    let live = jobs.iter().any(Job::is_under_way).then_some("");
    (!jobs.is_empty())
        .then(|| section("Your validations", view! { <div id="jobs" data-live=live>{list}</div> }))
}
