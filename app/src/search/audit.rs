//! The words that the gold treats in more than one way, as a list to work down.

use goldlens_workbench::{
    AUDIT_ROWS_PER_PAGE, AuditCounts, AuditList, AuditRow, GoldAudit, Layer, SearchQuery,
};

use super::treatments::bars;
use super::{Part, catching_up, frame, has_links, is_linguistic, search_address};
use crate::blocks::{empty, pager, switch, words};
use crate::doubts::contradicted;
use crate::form::hidden;
use crate::view::*;
use crate::wording::number;
use crate::{Feedback, Page, address};

/// One of the audit's lists.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    Words(AuditList),
    Contradicted { upheld: bool },
}

/// Each with its key in an address, its name and its length.
fn word_lists(counts: AuditCounts) -> [(AuditList, &'static str, &'static str, u64); 5] {
    [
        (AuditList::Open, "open", "All", counts.open),
        (AuditList::Labels, "labels", "Labels", counts.labels),
        (AuditList::Links, "links", "Links", counts.links),
        (AuditList::Unmarked, "unmarked", "Unmarked", counts.unmarked),
        (AuditList::Intended, "intended", "Intended", counts.intended),
    ]
}

fn list_address(layer: &Layer, key: &str) -> String {
    address::within(layer, &format!("search/audit?list={key}"))
}

pub fn page(layer: &Layer, list: AuditList, page: u32, audit: &GoldAudit, feedback: &Feedback) -> Page {
    let lists = word_lists(audit.counts);
    let (_, key, _, total) = lists.into_iter().find(|(own, ..)| *own == list).unwrap_or(lists[0]);
    let has_more = total > (u64::from(page) + 1) * AUDIT_ROWS_PER_PAGE as u64;
    let cards =
        audit.rows.iter().enumerate().map(|(position, row)| card(layer, list, position, row, feedback));
    let rows = match list {
        _ if !audit.rows.is_empty() => {
            view! { <ul class="cards proposals audit">{cards.collect_view()}</ul> }.rendered()
        }
        _ if audit.not_yet_searchable > 0 => ().rendered(),
        _ if total > 0 => empty("That was all", "There are no more words in this list.", None),
        AuditList::Intended => empty(
            "Nothing is set aside",
            "Words that are rightly treated in several ways are kept here.",
            None,
        ),
        _ => empty(
            "Nothing to look at",
            "Words appear here when the gold treats them in more than one way.",
            None,
        ),
    };
    let first = list_address(layer, key);
    let pager =
        pager((page > 0).then(|| first.clone()), has_more.then(|| format!("{first}&page={}", page + 1)));
    let lead = "The same words, treated in different ways. The likeliest slips come first.";
    list_page(layer, audit, Shown::Words(list), lead, rows, pager)
}

pub(crate) fn list_page(
    layer: &Layer,
    audit: &GoldAudit,
    shown: Shown,
    lead: &str,
    rows: Html,
    pager: Html,
) -> Page {
    let offered = word_lists(audit.counts).into_iter().filter(|(own, ..)| match own {
        _ if !audit.applies => false,
        AuditList::Links => has_links(&layer.schema),
        AuditList::Labels | AuditList::Unmarked => !is_linguistic(&layer.schema),
        AuditList::Open | AuditList::Intended => true,
    });
    let of_words =
        offered.map(|(own, key, name, count)| (list_address(layer, key), name, count, Shown::Words(own)));
    let of_model =
        [(false, "Contradicted", audit.contradicted.open), (true, "Upheld", audit.contradicted.upheld)];
    let of_model = of_model.map(|(upheld, name, count)| {
        (contradicted::list_address(layer, upheld), name, count, Shown::Contradicted { upheld })
    });
    let views = of_words
        .chain(of_model)
        .filter(|&(_, _, count, own)| {
            own == shown || count > 0 || own != Shown::Contradicted { upheld: true }
        })
        .map(|(address, name, count, own)| (address, format!("{name} {}", number(count)), own == shown));
    let behind = if matches!(shown, Shown::Words(_)) { audit.not_yet_searchable } else { 0 };
    // The list is worked with the keys of the lens queue.
    let body = view! {
        {catching_up(behind)}
        <div data-queue tabindex="-1">
            <div class="list-controls">
                {switch("Which list", views.collect())}
                <small class="muted key-hint"><kbd>"J"</kbd>" "<kbd>"K"</kbd>" next, previous"</small>
            </div>
            {rows}
        </div>
        {pager}
    };
    frame(layer, Part::Audit, "Audit", lead, body)
}

fn card(layer: &Layer, list: AuditList, position: usize, row: &AuditRow, feedback: &Feedback) -> Html {
    let query = SearchQuery { words: row.search.clone(), ..SearchQuery::default() };
    let differences = row.differs.iter().map(|kind| match kind {
        AuditList::Labels if is_linguistic(&layer.schema) => "analyses differ".to_owned(),
        AuditList::Labels => "labels differ".to_owned(),
        AuditList::Links => "links differ".to_owned(),
        _ => "not always marked".to_owned(),
    });
    let is_aside = list == AuditList::Intended;
    let aside = row.set_aside_by.as_ref().map(|name| match is_aside {
        true => format!("set aside by {name}"),
        false => format!("a new treatment since {name} set it aside"),
    });
    let (action, name, key) =
        if is_aside { ("back", "Bring back", "B") } else { ("intended", "Intended", "I") };
    let buttons = view! {
        {hidden("row", &row.id)}
        {hidden("position", position)}
        <a class="button accept" href=search_address(layer, &query) aria-keyshortcuts="F">
            "Look and fix"
            <kbd aria-hidden="true">"F"</kbd>
        </a>
        <button class="button" name="do" value=action aria-keyshortcuts=key>
            {name}
            <kbd aria-hidden="true">{key}</kbd>
        </button>
    };
    view! {
        <li class="card" id=format!("proposal-{position}") tabindex="-1">
            <div>
                <h2>{words(&row.words)}</h2>
                <p class="muted note">{differences.chain(aside).collect::<Vec<_>>().join(" · ")}</p>
            </div>
            {feedback.form(format!("row-{}", row.id)).post("row", buttons)}
            {bars(layer, &query, &row.treatments, row.more_treatments)}
        </li>
    }
    .rendered()
}
