//! How a hit and its treatment are drawn, wherever they appear.

use goldlens_model::{Link, Quotation, Schema};
use goldlens_workbench::{HitStanding, Layer, SearchQuery, TreatmentCount, UNLINKED};

use super::{has_links, is_linguistic, search_address, widened};
use crate::address;
use crate::blocks::badge;
use crate::view::*;
use crate::wording::number;

/// A label, or what was chosen in a linguistic layer.
pub fn choice_badge(schema: &Schema, label: &str) -> Html {
    match is_linguistic(schema) {
        true => {
            view! { <bdi class="badge choice" title=label.to_owned()>{label.to_owned()}</bdi> }.rendered()
        }
        false => crate::marked::label_badge(schema, label),
    }
}

pub fn treatment(schema: &Schema, standing: HitStanding, label: Option<&str>, link: Option<&Link>) -> Html {
    let label = label.map(|label| choice_badge(schema, label));
    let drawn = match standing {
        HitStanding::Marked => {
            let target = match link {
                Some(link) => view! { <bdi title=link.to_string()>{link.short_name()}</bdi> }.rendered(),
                None => has_links(schema).then(|| view! { <span class="muted">{UNLINKED}</span> }).rendered(),
            };
            (label, " ", target).rendered()
        }
        HitStanding::WithinLonger => (view! { <span class="muted">"within"</span> }, " ", label).rendered(),
        HitStanding::PartlyMarked => badge("bare", "partly marked"),
        HitStanding::Unmarked => badge("bare", "unmarked"),
        HitStanding::Lowercase => badge("bare", "unmarked, lower case"),
    };
    view! { <span class="treatment">{drawn}</span> }.rendered()
}

/// Bars that each narrow `query` to their treatment. The one that is chosen widens it again.
pub fn bars(layer: &Layer, query: &SearchQuery, treatments: &[TreatmentCount], more: u64) -> Html {
    let most = treatments.first().map_or(1, |first| first.count);
    let all = widened(query);
    let bar = |counted: &TreatmentCount| {
        let link = match (&counted.link, counted.standing) {
            (Some(link), _) => link.to_string(),
            (None, HitStanding::Marked) if !is_linguistic(&layer.schema) => UNLINKED.into(),
            (None, _) => String::new(),
        };
        let label = counted.label.clone().unwrap_or_default();
        let own = SearchQuery { label, link, standing: Some(counted.standing), ..all.clone() };
        let is_chosen = (&own.label, &own.link, own.standing) == (&query.label, &query.link, query.standing);
        let hue = counted.label.as_deref().map(|label| layer.schema.hue(label));
        view! {
            <li class=hue>
                <a
                    href=search_address(layer, if is_chosen { &all } else { &own })
                    aria-current=is_chosen.then_some("true")
                >
                    {treatment(&layer.schema, counted.standing, counted.label.as_deref(), counted.link.as_ref())}
                    " "
                    <strong>{number(counted.count)}</strong>
                    <progress aria-hidden="true" value=counted.count.to_string() max=most.to_string()></progress>
                </a>
            </li>
        }
    };
    let more =
        (more > 0).then(|| view! { <li class="muted more">{format!("and {} rarer", number(more))}</li> });
    view! { <ul class="treatments" aria-label="Treatments">{treatments.iter().map(bar).collect_view()}{more}</ul> }
        .rendered()
}

/// A line with its hit in the middle, which opens the unit. `hue` is that of the hit's label.
pub fn in_context(
    layer: &Layer,
    (unit, document): (i64, &str),
    language: Option<&str>,
    quotation: &Quotation,
    hue: Option<String>,
) -> Html {
    let flat = |text: &str| text.replace(char::is_whitespace, " ");
    view! {
        <a
            class="keyword-line"
            href=address::unit(layer, unit)
            dir="auto"
            lang=language.map(String::from)
            title=document.to_owned()
        >
            <span class="before"><span>{flat(&quotation.before)}</span></span>
            <mark class=hue>{flat(&quotation.words)}</mark>
            <span class="after">{flat(&quotation.after)}</span>
        </a>
    }
    .rendered()
}
