//! The lists of a report: issues, and differences from the gold.

use std::collections::BTreeMap;

use goldlens_metrics::validation::{ContentsStage, Context, Difference, Issue, IssueStage, Place, Severity};

use super::stages::Extent;
use crate::blocks::{badge, note, pager, words};
use crate::import::findings::without_flags;
use crate::view::*;
use crate::wording::number;

const ON_A_PAGE: usize = 50;

pub(super) fn issues(label: &'static str, stage: &IssueStage, extent: &Extent) -> Html {
    let most = if let Extent::Whole = extent { usize::MAX } else { ON_A_PAGE };
    let (shown, all) = (stage.issues.len().min(most) as u64, stage.errors + stage.warnings);
    let item = |issue: &Issue| {
        let kind = issue.kind.replace('_', " ");
        let kind = match issue.severity {
            Severity::Error => badge("error", &kind),
            Severity::Warning => badge("warning", &format!("warning: {kind}")),
        };
        view! {
            <li>
                <p>{kind}" "{words(&without_flags(&issue.message))}</p>
                {issue.context.as_ref().map(context)}
                {place(&issue.place)}
            </li>
        }
    };
    let list = stage.issues.iter().take(most).map(item).collect_view();
    let list = (shown > 0).then(|| view! { <ol class="validation-list" aria-label=label>{list}</ol> });
    let rest = (shown < all).then(|| {
        let more = if shown < stage.issues.len() as u64 { " The downloads have more." } else { "" };
        note(&format!("These are the first {} of {}.{more}", number(shown), number(all)))
    });
    (list, rest).rendered()
}

pub(super) fn differences(stage: &ContentsStage, extent: &Extent) -> Option<Html> {
    let (listed, all) =
        (stage.differences.len(), stage.layers.iter().map(|layer| layer.differences).sum::<u64>());
    let last = listed.checked_sub(1)?;
    let (shown, pages) = match extent {
        Extent::Whole => (0..listed, None),
        Extent::Page { address, from } => {
            let shown = (*from).min(last)..from.saturating_add(ON_A_PAGE).min(listed);
            let page = |from| format!("{address}?from={from}#differences");
            let pages =
                pager((shown.start > 0).then(|| page(0)), (shown.end < listed).then(|| page(shown.end)));
            (shown, Some(pages))
        }
    };
    let mut kinds: BTreeMap<&str, u64> = BTreeMap::new();
    stage.differences.iter().for_each(|difference| *kinds.entry(&difference.kind).or_default() += 1);
    let kinds: Vec<String> =
        kinds.into_iter().map(|(kind, count)| format!("{kind} {}", number(count))).collect();
    let cut = (all > listed as u64)
        .then(|| format!("The first {} of {} are listed. ", number(listed as u64), number(all)));
    let list = view! {
        <h3 id="differences">"Differences"</h3>
        {note(&format!("{}By kind: {}.", cut.unwrap_or_default(), kinds.join(", ")))}
        <ol class="validation-list" aria-labelledby="differences">{stage.differences[shown].iter().map(difference).collect_view()}</ol>
        {pages}
    };
    Some(list.rendered())
}

fn difference(difference: &Difference) -> impl IntoView + use<> {
    let side = |said: &Option<String>| match said {
        Some(said) => words(said),
        None => view! { <i>"nothing"</i> }.rendered(),
    };
    view! {
        <li>
            {context(&difference.context)}
            <p class="sides">
                <span class="badge">{format!("{}: {}", difference.layer, difference.kind)}</span>
                <span><b>"Gold "</b>{side(&difference.gold)}</span>
                <span><b>"Delivered "</b>{side(&difference.delivered)}</span>
            </p>
            {place(&difference.place)}
        </li>
    }
}

fn context(context: &Context) -> impl IntoView + use<> {
    let Context { before, text, after } = context.clone();
    let class = text.is_empty().then_some("gap");
    view! { <p class="context" dir="auto">{before}<mark class=class>{text}</mark>{after}</p> }
}

fn place(place: &Place) -> impl IntoView + use<> {
    let partition = place.partition.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    view! { <p class="where">{format!("{partition}{place}")}</p> }
}
