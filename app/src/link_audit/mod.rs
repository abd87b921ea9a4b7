//! Gold links that are dead, redirected or ambiguous, as lists to work down.

pub(crate) mod parts;

use goldlens_workbench::{
    AUDITED_LINKS_PER_PAGE, AuditedLink, BulkFix, Layer, LinkAudit, LinkAuditQuery, LinkCheckReport,
    LinkCounts, LinkState,
};

use self::parts::{candidates, card, described, last_fix, mentions_address, queue, samples, spellings};
use crate::blocks::{button_link, empty, heading, link, note, notices, pager, row, section, switch};
use crate::form::{Input, hidden, keyed, keyed_link, submit};
use crate::knowledge::links_page;
use crate::marked::entity;
use crate::search::catching_up;
use crate::view::*;
use crate::wording::{amount, number, percent};
use crate::{Feedback, Page, address};

const PATH: &str = "links/audit";
const LISTS: [(LinkState, &str); 5] = [
    (LinkState::Redirected, "Redirected"),
    (LinkState::Ambiguous, "Ambiguous"),
    (LinkState::Dead, "Not found"),
    (LinkState::Unjudged, "Not judged"),
    (LinkState::Fine, "Fine"),
];

pub fn address(layer: &Layer) -> String {
    address::within(layer, PATH)
}

fn list_address(layer: &Layer, list: LinkState) -> String {
    format!("{}?list={}", address(layer), list.key())
}

/// `last` is the fix that was just made.
pub fn page(
    layer: &Layer,
    query: &LinkAuditQuery,
    audit: &LinkAudit,
    last: Option<&BulkFix>,
    feedback: &Feedback,
) -> Page {
    let has_bases = !(audit.local_bases.is_empty() && audit.remote_bases.is_empty());
    let (beside, body) = match audit.list {
        None => {
            let list =
                audit.rows.first().map_or_else(|| address(layer), |row| list_address(layer, row.state));
            (Some(button_link("", list, "All links")), one_link(layer, audit.rows.first(), feedback))
        }
        Some(_) if !has_bases => {
            let add = button_link("primary", address::within(layer, "links"), "Add a knowledge base");
            let advice = format!(
                "The gold has {}, and the project has nothing to look them up in.",
                amount(audit.counts.total(), "distinct link")
            );
            (None, empty("No knowledge base yet", &advice, Some(add)))
        }
        Some(list) => {
            let ask = (!audit.remote_bases.is_empty()).then(|| submit("", "ask", "Ask the remote bases"));
            let download = button_link("", address::within(layer, "links/audit.csv"), "Download CSV");
            let tools = feedback.form("tools").post("row", (ask, download));
            (
                Some(tools),
                (summary(audit), lists(layer, (list, query.page), audit, last, feedback)).rendered(),
            )
        }
    };
    let heading = heading("Link audit", "The gold’s links, looked up in the knowledge bases.", beside);
    links_page(layer, PATH, "Link audit", (heading, catching_up(audit.not_yet_searchable), body).rendered())
}

fn summary(audit: &LinkAudit) -> Html {
    let (counts, total) = (audit.counts, audit.counts.total());
    let remote = audit.remote_bases.iter().map(|name| format!("{name} (its cached answers)"));
    let bases = Vec::from_iter(audit.local_bases.iter().cloned().chain(remote)).join(", ");
    let links = amount(total, "distinct link");
    let share = if counts.unjudged == total {
        format!("{links}, which these bases cannot judge")
    } else {
        format!("{} of {links} fine ({})", number(counts.fine), percent(counts.fine, total))
    };
    let told = view! { <p><strong>{share}</strong><span class="muted">" · looked up in "<bdi>{bases}</bdi></span></p> };
    (total > 0).then(|| view! { <div class="card link-summary">{told}{shares(counts)}</div> }).rendered()
}

/// The lists below give the same figures in words.
fn shares(counts: LinkCounts) -> Html {
    let mut start = 0.0;
    let parts = LISTS.map(|(state, name)| {
        let width = counts.of(state) as f64 * 100.0 / counts.total().max(1) as f64;
        let x = format!("{start:.3}%");
        start += width;
        let key = view! { <li class=state.key()>{format!("{name} {}", percent(counts.of(state), counts.total()))}</li> };
        (width > 0.0).then(|| (view! { <rect class=state.key() x=x width=format!("{width:.3}%") height="100%"></rect> }, key))
    });
    let (bars, keys): (Vec<_>, Vec<_>) = parts.into_iter().flatten().unzip();
    view! { <svg aria-hidden="true">{bars}</svg><ul aria-label="Shares">{keys}</ul> }.rendered()
}

fn lists(
    layer: &Layer,
    (list, page): (LinkState, u32),
    audit: &LinkAudit,
    last: Option<&BulkFix>,
    feedback: &Feedback,
) -> Html {
    let (counts, total) = (audit.counts, audit.counts.of(list));
    let views = LISTS.map(|(own, name)| {
        (list_address(layer, own), format!("{name} {}", number(counts.of(own))), own == list)
    });
    let mend_all = (list == LinkState::Redirected && total > 1).then(|| {
        feedback.form("all").post("row", submit("", "mend-all", &format!("Mend all {}", number(total))))
    });
    let cards = audit
        .rows
        .iter()
        .enumerate()
        .map(|(position, row)| card(position, listed(layer, row, position, feedback)));
    let nothing = match list {
        _ if total > 0 => empty("That was all", "There are no more links in this list.", None),
        _ if counts.total() == 0 => {
            empty("No links yet", "Links are audited once their units are gold.", None)
        }
        LinkState::Redirected => {
            empty("No redirects", "No base knows a gold link as an old name of another.", None)
        }
        LinkState::Ambiguous => {
            empty("Nothing is ambiguous", "No base knows a gold link as a disambiguation page.", None)
        }
        LinkState::Dead => empty("Nothing is missing", "Every link that could be judged is in a base.", None),
        LinkState::Unjudged => empty("All were judged", "The bases have an answer for every link.", None),
        LinkState::Fine => empty("None is fine", "No base holds any of the gold’s links as it stands.", None),
    };
    let caution = (list == LinkState::Dead && total > 0).then(|| {
        note("A base may hold only a part of its source, so a link that it lacks can still be right.")
    });
    let here = list_address(layer, list);
    let has_more = total > (u64::from(page) + 1) * AUDITED_LINKS_PER_PAGE as u64;
    (
        queue(
            last_fix(layer, last, feedback),
            switch("Which links", views.into()),
            mend_all.rendered(),
            cards.collect(),
            nothing,
        ),
        caution,
        pager((page > 0).then(|| here.clone()), has_more.then(|| format!("{here}&page={}", page + 1))),
    )
        .rendered()
}

fn about(layer: &Layer, row: &AuditedLink) -> Html {
    let target = row
        .target
        .as_ref()
        .map(|target| view! { <p><span class="muted">"Leads to "</span>{described(target)}</p> });
    view! {
        <div class="about">
            <h2 title=row.link.to_string()>{entity(Some(&row.link))}</h2>
            <p class="muted note">
                <bdi>{row.finding.clone()}</bdi>" · "{link(mentions_address(layer, &row.link), &amount(row.mentions, "mention"))}
            </p>
            {target}
            {spellings(&row.spellings, 0)}
        </div>
    }
    .rendered()
}

fn listed(layer: &Layer, row: &AuditedLink, position: usize, feedback: &Feedback) -> Html {
    let which = || (hidden("link", &row.link), hidden("position", position), hidden("list", row.state.key()));
    let own = format!("{}?link={}", address(layer), address::escaped(row.link.as_str()));
    let buttons = (
        row.target.is_some().then(|| keyed("accept", "mend", "Mend", "A")),
        keyed_link(own, "Other link…", "O"),
    );
    let offers = (!row.candidates.is_empty()).then(|| {
        feedback.form(format!("use-{}", row.link)).post("", (which(), candidates(&row.candidates, true)))
    });
    let buttons = feedback.form(format!("mend-{}", row.link)).post("row", (which(), buttons));
    (about(layer, row), buttons, samples(layer, &row.samples), offers).rendered()
}

fn one_link(layer: &Layer, row: Option<&AuditedLink>, feedback: &Feedback) -> Html {
    let Some(row) = row else {
        return empty("Not in the gold", "No mention has this link. It may have been replaced.", None);
    };
    let which = || (hidden("link", &row.link), hidden("list", row.state.key()));
    let offered = Vec::from_iter(row.target.iter().chain(&row.candidates).cloned());
    let form = feedback.form("typed");
    let typed = Input {
        focus: true,
        placeholder: Some("An address, an id or NIL"),
        ..Input::new("with", "New link")
    };
    let replacing = (
        feedback.form("use").post("", (which(), candidates(&offered, false))),
        form.post(
            "row",
            (
                which(),
                form.input(typed),
                submit("primary", "replace", &format!("Replace in {}", amount(row.mentions, "mention"))),
            ),
        ),
        note(
            "Where the mentions stand for different entities, open them in the concordance and relink the ones that you tick.",
        ),
    );
    (
        view! { <div class="card stack link-rows">{about(layer, row)}{samples(layer, &row.samples)}</div> },
        section("Replace it", replacing),
    )
        .rendered()
}

/// The end of the job that asks the remote bases.
pub(crate) fn check_report(report: &LinkCheckReport) -> Html {
    let told = match report.failures.is_empty() {
        true => format!("The remote bases have answered for {}.", amount(report.links, "link")),
        false => "The answers that came are kept, and a link without one is not counted as missing. Ask again for the rest.".into(),
    };
    (notices(&report.failures), row(view! { <p role="status">{told}</p> })).rendered()
}
