//! The search form, the lines that it finds, and the form that starts a fix from them.

use goldlens_model::Link;
use goldlens_workbench::{
    Concordance, ConcordanceLine, HITS_PER_FIX, HITS_PER_PAGE, HitStanding, Layer, SearchQuery,
};

use super::treatments::{bars, in_context, treatment};
use super::{Part, catching_up, choices, frame, has_links, is_linguistic, search_address, widened};
use crate::blocks::{button_link, empty, pager, words};
use crate::form::{Input, submit};
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Page, address, reading};

/// `found` is absent before the first search, and where the search was refused.
pub fn page(layer: &Layer, query: &SearchQuery, found: Option<&Concordance>, feedback: &Feedback) -> Page {
    let results = match found {
        Some(found) => {
            (catching_up(found.not_yet_searchable), results(layer, query, found, feedback)).rendered()
        }
        None if is_linguistic(&layer.schema) => choices::invitation(layer),
        None => {
            let advice = "Case and accents do not matter, and Wash* finds every word that starts so. \
                The audit lists the words that are treated in more than one way.";
            let audit = button_link("", address::within(layer, "search/audit"), "Open the audit");
            empty("Look up words, a label or a link", advice, Some(audit))
        }
    };
    let lead = "Every place in the gold, marked or not, to read and to fix.";
    frame(
        layer,
        Part::Concordance,
        "Search",
        lead,
        (search_form(layer, query, found.is_none(), feedback), results),
    )
}

fn search_form(layer: &Layer, query: &SearchQuery, takes_focus: bool, feedback: &Feedback) -> Html {
    let form = feedback.form("search");
    let labels = layer.schema.labels.iter().filter(|label| label.merged_into.is_none());
    let labels = labels.map(|label| (label.name.clone(), label.name.clone()));
    let words = Input { value: &query.words, focus: takes_focus, ..Input::optional("words", "Words", "") };
    let label = Input { value: &query.label, ..Input::new("label", "Label") };
    let narrowing = match is_linguistic(&layer.schema) {
        true => choices::filters(&layer.schema, query, &form),
        false => form.select(label, [(String::new(), "Any".into())].into_iter().chain(labels).collect()),
    };
    let link = Input {
        value: &query.link,
        placeholder: Some("An address, NIL or unlinked"),
        ..Input::optional("link", "Link", "")
    };
    view! {
        <form class="row gold-search" role="search">
            {form.input(words)}
            {narrowing}
            {has_links(&layer.schema).then(|| form.input(link))}
            <button class="button primary">"Search"</button>
        </form>
    }
    .rendered()
}

fn results(layer: &Layer, query: &SearchQuery, found: &Concordance, feedback: &Feedback) -> Html {
    let bars =
        (!found.treatments.is_empty()).then(|| bars(layer, query, &found.treatments, found.more_treatments));
    let first = u64::from(query.page) * HITS_PER_PAGE as u64;
    let on_page = |page| search_address(layer, &SearchQuery { page, ..query.clone() });
    let has_more = found.total > first + HITS_PER_PAGE as u64;
    let pager = pager((query.page > 0).then(|| on_page(0)), has_more.then(|| on_page(query.page + 1)));
    if found.lines.is_empty() {
        let (title, advice) = match (found.total, &bars) {
            (0, None) => (
                "Nothing found",
                "Only the gold is searched, and only whole words. A star widens one: Wash*.",
            ),
            (0, Some(_)) => {
                ("Nothing found", "The words occur, but not in this way. Choose one of their treatments.")
            }
            _ => ("That was all", "There are no more hits."),
        };
        return (bars, empty(title, advice, None), pager).rendered();
    }
    let count = match found.total > HITS_PER_PAGE as u64 {
        true => format!(
            "{}–{} of {}",
            number(first + 1),
            number(first + found.lines.len() as u64),
            amount(found.total, "hit")
        ),
        false => amount(found.total, "hit"),
    };
    let all = widened(query);
    let widen = (is_narrowed(query) && has_subject(query))
        .then(|| view! { <a href=search_address(layer, &all)>"Show every treatment"</a> });
    let form = feedback.form("fix");
    let is_ticked = |id: &str| form.typed().is_some_and(|typed| typed.all("hit").any(|sent| sent == id));
    let lines =
        found.lines.iter().zip(first + 1..).map(|(hit, place)| line(layer, hit, place, is_ticked(&hit.id)));
    let lines = view! { <ul class="keyword-lines" aria-label="Hits">{lines.collect_view()}</ul> };
    view! {
        {bars}
        <div class="row hit-count"><h2>{count}</h2>{widen}</div>
        {form.post("", (fix_controls(layer, query, found, feedback), lines))}
        {pager}
    }
    .rendered()
}

fn line(layer: &Layer, hit: &ConcordanceLine, place: u64, is_ticked: bool) -> Html {
    let (schema, label) = (&layer.schema, hit.label.as_deref());
    let hue = label.filter(|_| hit.standing == HitStanding::Marked).map(|label| schema.hue(label));
    let name = format!("Hit {place}, in {}", hit.document);
    view! {
        <li>
            <label class="pick">
                <input type="checkbox" name="hit" value=hit.id.clone() checked=is_ticked aria-label=name />
            </label>
            {in_context(layer, (hit.unit, &hit.document), hit.language.as_deref(), &hit.quotation, hue)}
            <span class="standing" title=hit.link.as_ref().map(ToString::to_string)>
                {treatment(schema, hit.standing, label, hit.link.as_ref())}
                {hit.partner.as_deref().map(|partner| (view! { <span class="muted">" of "</span> }, words(partner)))}
                {hit.within.as_deref().map(|longer| (" ", words(longer)))}
            </span>
            <a class="all-layers" href=reading::address_of(layer, &hit.document, hit.unit_start) aria-label=format!("Read hit {place} in all layers")>
                "Read"
            </a>
            {hit.note.as_deref().map(|note| view! { <p class="remark"><span class="muted">"Ruling: "</span>{words(note)}</p> })}
        </li>
    }
    .rendered()
}

/// They start at what would bring the hits in line with the usual treatment.
fn fix_controls(layer: &Layer, query: &SearchQuery, found: &Concordance, feedback: &Feedback) -> Html {
    let form = feedback.form("fix");
    let usual = found.treatments.iter().find(|counted| counted.standing == HitStanding::Marked);
    let usual = usual.filter(|_| has_subject(query));
    let label = usual.and_then(|usual| usual.label.as_deref()).unwrap_or(&query.label);
    let link = usual.and_then(|usual| usual.link.as_ref());
    let action = likely_action(query, found, label, link);
    let actions = [
        ("relabel", "Relabel"),
        ("relink", "Relink"),
        ("mark", "Mark"),
        ("unmark", "Unmark"),
        ("reopen", "Reopen units"),
    ];
    let actions = actions.into_iter().filter(|(key, _)| layer.schema.links || *key != "relink");
    let actions = actions.map(|(key, name)| (key.into(), name.into())).collect();
    let labels = layer.schema.label_names().into_iter().map(|name| (name.clone(), name)).collect();
    let link = Input {
        value: link.map_or("", |link| link.as_str()),
        placeholder: Some("Empty leaves them unlinked"),
        ..Input::optional("link", "New link", "")
    };
    let all = match found.total <= HITS_PER_FIX as u64 {
        true => submit("", "all", &format!("Preview all {}", number(found.total))),
        false => {
            let limit = format!("A fix takes up to {} hits.", number(HITS_PER_FIX as u64));
            view! { <small class="muted">{limit}</small> }.rendered()
        }
    };
    let fields = match is_linguistic(&layer.schema) {
        true => choices::fix_fields(&layer.schema, usual.and_then(|usual| usual.label.as_deref()), &form),
        false => (
            form.select(Input { value: action, ..Input::new("action", "Fix") }, actions),
            form.select(Input { value: label, ..Input::new("label", "New label") }, labels),
            layer.schema.links.then(|| form.input(link)),
        )
            .rendered(),
    };
    view! {
        <div class="fix-controls">
            {fields}
            <div class="row">{submit("", "ticked", "Preview ticked")}{all}</div>
        </div>
    }
    .rendered()
}

fn likely_action(query: &SearchQuery, found: &Concordance, label: &str, link: Option<&Link>) -> &'static str {
    // The counts cover every page, but not only what was asked for.
    let seen: Vec<_> = match is_narrowed(query) {
        true => found.lines.iter().map(|line| (line.standing, &line.label, &line.link)).collect(),
        false => {
            found.treatments.iter().map(|counted| (counted.standing, &counted.label, &counted.link)).collect()
        }
    };
    let marked = || seen.iter().filter(|(standing, ..)| *standing == HitStanding::Marked);
    if query.words.trim().is_empty() || marked().any(|(_, own, _)| own.as_deref() != Some(label)) {
        "relabel"
    } else if marked().any(|(.., own)| own.as_ref().map(Link::resolved) != link.map(Link::resolved)) {
        "relink"
    } else if marked().next().is_none() || seen.iter().any(|(_, label, _)| label.is_none()) {
        "mark"
    } else {
        "relabel"
    }
}

fn has_subject(query: &SearchQuery) -> bool {
    !query.words.trim().is_empty() || !query.lemma.trim().is_empty()
}

fn is_narrowed(query: &SearchQuery) -> bool {
    query.standing.is_some() || !query.label.is_empty() || !query.link.is_empty()
}
