//! One cluster with all its mentions, or the plain NILs.

use goldlens_workbench::{BulkFix, HITS_PER_PAGE, Layer, MentionTally, NilClusterDetail, NilGroup};

use super::{PATH, address, cluster_address, extent};
use crate::blocks::{button_link, columns, empty, heading, note, pager, row, section, tucked_away};
use crate::form::{Input, submit};
use crate::knowledge::links_page;
use crate::link_audit::parts::{candidates, last_fix, mention};
use crate::search::catching_up;
use crate::view::*;
use crate::wording::number;
use crate::{Feedback, Page};

/// `last` is the fix that was just made.
pub fn page(
    layer: &Layer,
    detail: &NilClusterDetail,
    page: u32,
    last: Option<&BulkFix>,
    feedback: &Feedback,
) -> Page {
    let cluster = &detail.cluster;
    let is_cluster = cluster.link.nil_cluster().is_some();
    let title = if is_cluster { cluster.link.as_str() } else { "Plain NILs" };
    let here = cluster_address(layer, &cluster.link);
    let has_more = cluster.mentions > (u64::from(page) + 1) * HITS_PER_PAGE as u64;
    let mentions = match cluster.lines.is_empty() {
        true => empty("That was all", "There are no more mentions.", None),
        false => splitting(layer, cluster, page, feedback),
    };
    let body = (
        heading(title, "", Some(button_link("", address(layer), "All clusters"))),
        catching_up(detail.not_yet_searchable),
        last_fix(layer, last, feedback),
        view! { <p class="muted">{extent(layer, cluster)}</p> },
        is_cluster.then(|| as_a_whole(detail, feedback)),
        section("Mentions", mentions),
        pager((page > 0).then(|| here.clone()), has_more.then(|| format!("{here}&page={}", page + 1))),
    );
    links_page(layer, PATH, title, body.rendered())
}

fn as_a_whole(detail: &NilClusterDetail, feedback: &Feedback) -> Html {
    let asking = |action: &'static str, input: Input, button: &str| {
        let form = feedback.form(action);
        form.post("row", (form.input(input), submit("", action, button)))
    };
    let name =
        Input { value: detail.cluster.link.nil_cluster().unwrap_or_default(), ..Input::new("name", "Name") };
    let link = Input { placeholder: Some("An address or an id"), ..Input::new("with", "Link") };
    let naming =
        (asking("rename", name, "Rename"), asking("merge", Input::new("into", "Merge it into"), "Merge"));
    let linking = (
        asking("link", link, "Link all"),
        (!detail.candidates.is_empty())
            .then(|| feedback.form("use").post("", candidates(&detail.candidates, false))),
    );
    columns(view! { <div class="card stack">{naming}</div><div class="card stack">{linking}</div> })
}

/// More would push the mentions off the screen.
const SPELLINGS_ON_SHOW: usize = 12;

fn splitting(layer: &Layer, cluster: &NilGroup, page: u32, feedback: &Feedback) -> Html {
    let form = feedback.form("split");
    let is_ticked = |name: &'static str, value: &str| {
        form.typed().is_some_and(|typed| typed.all(name).any(|sent| sent == value))
    };
    let tick = |MentionTally { name, count }: &MentionTally| {
        view! {
            <label>
                <input type="checkbox" name="spelling" value=name.clone() checked=is_ticked("spelling", name) />
                <bdi>{name.clone()}</bdi>" "<span class="muted">{number(*count)}</span>
            </label>
        }
        .rendered()
    };
    let ticks = |legend: &'static str, spellings: &[MentionTally]| {
        let ticks = spellings.iter().map(tick).collect_view();
        view! { <fieldset class="spelling-ticks"><legend>{legend}</legend>{ticks}</fieldset> }.rendered()
    };
    let (common, rare) = cluster.spellings.split_at(cluster.spellings.len().min(SPELLINGS_ON_SHOW));
    let more = (!rare.is_empty()).then(|| {
        let rest = cluster.more_spellings;
        let rest = (rest > 0).then(|| note(&format!("And {} rarer.", number(rest))));
        let is_open = rare.iter().any(|spelling| is_ticked("spelling", &spelling.name));
        tucked_away("More spellings", is_open, (ticks("Rarer spellings", rare), rest))
    });
    let lines = cluster.lines.iter().zip(u64::from(page) * HITS_PER_PAGE as u64 + 1..).map(|(line, place)| {
        let name = format!("Mention {place}, in {}", line.document);
        view! {
            <li>
                <label class="pick">
                    <input type="checkbox" name="mention" value=line.id.clone() checked=is_ticked("mention", &line.id) aria-label=name />
                </label>
                {mention(layer, line)}
            </li>
        }
    });
    let into = Input {
        placeholder: Some("Empty makes a new one, named after them"),
        ..Input::optional("into", "Into the cluster", "")
    };
    let controls = view! {
        {ticks("Tick whole spellings, or single mentions below", common)}
        {more}
        <div class="fix-controls">{form.input(into)}{row(submit("", "split", "Split off ticked"))}</div>
        <ul class="keyword-lines" aria-label="Mentions">{lines.collect_view()}</ul>
    };
    form.post("", controls)
}
