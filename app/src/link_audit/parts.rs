//! What the link audit and the NIL clusters both show.

use goldlens_workbench::{BulkFix, Layer, MentionLine, MentionTally, SearchQuery, SuggestedLink};

use crate::blocks::{link, words};
use crate::form::{hidden, keyed};
use crate::marked::entity;
use crate::search::search_address;
use crate::search::treatments::in_context;
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, address};

/// A list that is worked with the keys of the lens queue. It must hold no text box, which would lose those letters.
pub(crate) fn queue(last: Html, views: Html, beside: Html, cards: Vec<Html>, otherwise: Html) -> Html {
    let has_cards = !cards.is_empty();
    let keys = has_cards.then(
        || view! { <small class="muted key-hint"><kbd>"J"</kbd>" "<kbd>"K"</kbd>" next, previous"</small> },
    );
    let list = if has_cards {
        view! { <ul class="cards proposals link-rows">{cards}</ul> }.rendered()
    } else {
        otherwise
    };
    view! {
        <div data-queue tabindex="-1">
            {last}
            <div class="list-controls">{views}<div class="row">{keys}{beside}</div></div>
            {list}
        </div>
    }
    .rendered()
}

pub(crate) fn card(position: usize, content: impl Rendered) -> Html {
    view! { <li class="card" id=format!("proposal-{position}") tabindex="-1">{content.rendered()}</li> }
        .rendered()
}

/// The fix that was just made, with its way back.
pub(crate) fn last_fix(layer: &Layer, fix: Option<&BulkFix>, feedback: &Feedback) -> Html {
    let told = |fix: &BulkFix| {
        let record = address::within(layer, &format!("search/fixes?fix={}", fix.id));
        let reach =
            format!("{} in {}", amount(fix.changed_hits, "mention"), amount(fix.changed_units, "unit"));
        let left = (fix.units_left_alone > 0).then(|| {
            let why = fix.units.iter().find_map(|unit| unit.reason.clone());
            view! { <strong>{format!(" {} left alone. ", amount(fix.units_left_alone, "unit"))}</strong>{why} }
        });
        let undo = fix.undone_at.is_none().then(|| (hidden("fix", fix.id), keyed("", "undo", "Undo", "U")));
        let told = view! { <p>{words(&fix.note)}" "{link(record, &reach)}"."{left}</p> };
        feedback.form("undo").post("row last-fix", (told, undo))
    };
    fix.map(told).rendered()
}

pub(crate) fn mentions_address(layer: &Layer, link: &goldlens_model::Link) -> String {
    search_address(layer, &SearchQuery { link: link.to_string(), ..SearchQuery::default() })
}

pub(crate) fn spellings(spellings: &[MentionTally], more: u64) -> Html {
    let spelling = |MentionTally { name, count }: &MentionTally| {
        view! { <li>{words(name)}{(*count > 1).then(|| view! { " "<span class="muted">{number(*count)}</span> })}</li> }
    };
    let more = (more > 0).then(|| view! { <li class="muted">{format!("and {} more", number(more))}</li> });
    view! { <ul class="spellings" aria-label="Spellings">{spellings.iter().map(spelling).collect_view()}{more}</ul> }.rendered()
}

pub(crate) fn mention(layer: &Layer, line: &MentionLine) -> Html {
    let hue = Some(layer.schema.hue(&line.label));
    (
        in_context(layer, (line.unit, &line.document), line.language.as_deref(), &line.quotation, hue),
        view! { <span class="standing muted">{words(&line.document)}</span> },
    )
        .rendered()
}

pub(crate) fn samples(layer: &Layer, lines: &[MentionLine]) -> Html {
    let lines = Vec::from_iter(lines.iter().map(|line| view! { <li>{mention(layer, line)}</li> }));
    (!lines.is_empty())
        .then(|| view! { <ul class="keyword-lines samples" aria-label="Samples">{lines}</ul> })
        .rendered()
}

pub(crate) fn described(suggested: &SuggestedLink) -> Html {
    let about = [&suggested.kind, &suggested.description].into_iter().filter(|text| !text.is_empty());
    let about = Vec::from_iter(about.map(|text| format!("{text:.200}"))).join(" · ");
    let name = (suggested.name != suggested.link.short_name())
        .then(|| (view! { <strong>{words(&suggested.name)}</strong> }, " "));
    view! { <span class="suggested-link">{name}{entity(Some(&suggested.link))}" "<bdi class="muted">{about}</bdi></span> }.rendered()
}

/// Buttons that each send their link as the field `with`. In a queue, the first has a key.
pub(crate) fn candidates(candidates: &[SuggestedLink], has_key: bool) -> Html {
    let offers = candidates.iter().enumerate().map(|(place, candidate)| {
        let key = (has_key && place == 0).then_some("A");
        let look = if key.is_some() { "button accept" } else { "button" };
        view! {
            <li>
                <button
                    class=look
                    name="with"
                    value=candidate.link.to_string()
                    aria-label=format!("Use {}", candidate.name)
                    aria-keyshortcuts=key
                >
                    "Use"{key.map(|key| view! { <kbd aria-hidden="true">{key}</kbd> })}
                </button>
                {described(candidate)}
            </li>
        }
    });
    let offers = Vec::from_iter(offers);
    (!offers.is_empty())
        .then(|| view! { <ul class="suggested-links" aria-label="Candidates">{offers}</ul> })
        .rendered()
}
