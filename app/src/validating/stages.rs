//! The report's body: the verdicts, and then each stage.

use goldlens_metrics::validation::{
    ConsistencyStage, ContentsStage, IntegrationStage, LayerContents, Report, Verdict,
};

use super::{chart, findings, points, tone, verdict_badge};
use crate::blocks::{Column, draw_table, note, table, words};
use crate::view::*;
use crate::wording::number;

/// How much of the lists is shown.
pub(super) enum Extent {
    Whole,
    /// `from` is the first difference.
    Page {
        address: String,
        from: usize,
    },
}

const PURPOSES: [&str; 4] = [
    "Whether the files are well formed, and hold only what their layers allow.",
    "The delivery against the gold, wherever their texts coincide.",
    "A silver set against ten sections of the delivery. The level does not matter; a section that departs from the others does.",
    "Whether the text is intact, the counts match, and the ids follow the rule.",
];

pub(super) fn all(report: &Report, extent: &Extent) -> Html {
    let bodies = [
        findings::issues("Format issues", &report.format, extent),
        contents(&report.contents, extent),
        consistency(&report.consistency),
        integration(&report.integration, extent),
    ];
    let stages = (1..).zip(report.stages()).zip(PURPOSES).zip(bodies);
    let stages = stages.map(|(((position, (title, verdict, summary)), purpose), body)| {
        view! {
            <section class="part" id=title.to_lowercase()>
                <h2>{format!("{position}. {title} ")}{verdict_badge(verdict)}</h2>
                {note(purpose)}
                <p>{summary.to_owned()}</p>
                {body}
            </section>
        }
    });
    view! { <div class="validation">{overview(report)}{partitions(report)}{stages.collect_view()}</div> }
        .rendered()
}

fn overview(report: &Report) -> Html {
    let outcome = match report.verdict {
        Verdict::Fail => "The delivery fails.",
        Verdict::Pass if report.consistency.verdict == Verdict::NotRun => {
            "The delivery passes the three stages that were run."
        }
        Verdict::Pass => "The delivery passes.",
        _ => "Nothing fails, but not every stage could be decided.",
    };
    let stage = |(title, verdict, summary): (&'static str, Verdict, &str)| {
        view! {
            <li class="card">
                <p><a href=format!("#{}", title.to_lowercase())>{title}</a>{verdict_badge(verdict)}</p>
                <p class="muted note">{summary.to_owned()}</p>
            </li>
        }
    };
    view! {
        <p class=format!("notice {}", tone(report.verdict))><strong>{outcome}</strong></p>
        <ol class="validation-stages">{report.stages().map(stage).collect_view()}</ol>
    }
    .rendered()
}

fn partitions(report: &Report) -> Option<Html> {
    let [format, contents, consistency, integration] = report.stages().map(|(title, ..)| Column::Text(title));
    let rows = report.partitions.iter().map(|it| {
        let [format, contents, consistency, integration] =
            [it.format, it.contents, it.consistency, it.integration].map(verdict_badge);
        [words(it.partition.as_deref().unwrap_or("No partition")), format, contents, consistency, integration]
    });
    let has_any = report.partitions.iter().any(|it| it.partition.is_some());
    has_any.then(|| {
        table(
            "Verdicts by partition",
            [Column::Wide("Partition"), format, contents, consistency, integration],
            rows,
        )
    })
}

pub(super) fn part_name(name: &str, partition: &Option<String>) -> Html {
    let partition =
        partition.as_ref().map(|partition| view! { <span class="muted">" in "{words(partition)}</span> });
    view! { {words(name)}{partition} }.rendered()
}

fn contents(stage: &ContentsStage, extent: &Extent) -> Html {
    let row = |layer: &LayerContents| {
        let scores =
            layer.measures.iter().map(|it| view! { <li>{it.title.clone()}" "<b>{points(it.value)}</b></li> });
        [
            view! { <strong>{part_name(&layer.layer, &layer.partition)}</strong><ul class="validation-scores">{scores.collect_view()}</ul> }.rendered(),
            number(layer.words).rendered(),
            number(layer.differences).rendered(),
            verdict_badge(layer.verdict),
        ]
    };
    let columns = [
        Column::Wide("Layer"),
        Column::Number("Words compared"),
        Column::Number("Differences"),
        Column::Text("Verdict"),
    ];
    let scores = (!stage.layers.is_empty())
        .then(|| table("Scores against the gold", columns, stage.layers.iter().map(row)));
    (scores, findings::differences(stage, extent)).rendered()
}

fn consistency(stage: &ConsistencyStage) -> Html {
    let notes = stage.notes.iter().map(|said| note(said)).collect_view().rendered();
    (notes, stage.layers.iter().map(chart::figure).collect_view().rendered()).rendered()
}

fn integration(stage: &IntegrationStage, extent: &Extent) -> Html {
    let rows = stage.counts.iter().map(|it| {
        let layers = if it.layers.is_empty() { "Raw text".into() } else { it.layers.join(", ") };
        let counts = [it.documents, it.paragraphs, it.sentences, it.words]
            .map(|count| count.map_or("not marked".into(), number).rendered());
        [(part_name(&it.files, &it.partition), note(&layers)).rendered()].into_iter().chain(counts).collect()
    });
    let columns = [
        &[Column::Wide("Files")][..],
        &["Documents", "Paragraphs", "Sentences", "Words"].map(Column::Number),
    ]
    .concat();
    let counts = (!stage.counts.is_empty()).then(|| draw_table("Counts", &columns, rows.collect()));
    (counts, findings::issues("Integration issues", &stage.found, extent)).rendered()
}
