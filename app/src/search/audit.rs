//! The words that the gold treats in more than one way, as a list to work down.

use goldlens_workbench::{AUDIT_ROWS_PER_PAGE, AuditList, AuditRow, GoldAudit, Layer, SearchQuery};

use super::treatments::bars;
use super::{Part, catching_up, frame, has_links, is_linguistic, search_address};
use crate::blocks::{button_link, empty, pager, switch, words};
use crate::form::hidden;
use crate::view::*;
use crate::wording::number;
use crate::{Feedback, Page, address};

pub fn page(layer: &Layer, list: AuditList, page: u32, audit: &GoldAudit, feedback: &Feedback) -> Page {
    if !audit.applies {
        let advice = "In this layer the same words are rightly annotated in different ways, by their sentence, so a \
            difference is no sign of a slip. The concordance counts what was chosen for any word.";
        let search = button_link("", address::within(layer, "search"), "Open the concordance");
        return frame(
            layer,
            Part::Audit,
            "Audit",
            "",
            empty("The audit does not apply here", advice, Some(search)),
        );
    }
    let counts = audit.counts;
    let lists = [
        (AuditList::Open, "open", "All", counts.open),
        (AuditList::Labels, "labels", "Labels", counts.labels),
        (AuditList::Links, "links", "Links", counts.links),
        (AuditList::Unmarked, "unmarked", "Unmarked", counts.unmarked),
        (AuditList::Intended, "intended", "Intended", counts.intended),
    ];
    let at = |key: &str| address::within(layer, &format!("search/audit?list={key}"));
    let offered = lists.into_iter().filter(|(own, ..)| match own {
        AuditList::Links => has_links(&layer.schema),
        AuditList::Labels | AuditList::Unmarked => !is_linguistic(&layer.schema),
        AuditList::Open | AuditList::Intended => true,
    });
    let views =
        offered.map(|(own, key, name, count)| (at(key), format!("{name} {}", number(count)), own == list));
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
    // The list is worked with the keys of the lens queue.
    let body = view! {
        {catching_up(audit.not_yet_searchable)}
        <div data-queue tabindex="-1">
            <div class="list-controls">
                {switch("Which words", views.collect())}
                <small class="muted key-hint"><kbd>"J"</kbd>" "<kbd>"K"</kbd>" next, previous"</small>
            </div>
            {rows}
        </div>
        {pager((page > 0).then(|| at(key)), has_more.then(|| format!("{}&page={}", at(key), page + 1)))}
    };
    frame(
        layer,
        Part::Audit,
        "Audit",
        "The same words, treated in different ways. The likeliest slips come first.",
        body,
    )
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
