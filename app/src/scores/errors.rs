//! The errors behind a figure, each in its text.

use goldlens_drawing::Scene;
use goldlens_model::{Annotation, IndexedText, LayerKind, Range};
use goldlens_workbench::{ErrorExcerpt, Layer, RunError, RunErrors, Said, ScoreQuery, scored_lens_title};

use super::choices::basis;
use super::figures::footing;
use super::trail::Trail;
use crate::blocks::{badge, button_link, empty, heading, link, row, switch, words};
use crate::form::hidden;
use crate::marked::picture::picture;
use crate::view::*;
use crate::wording::number;
use crate::{Page, address};

pub fn page(layer: &Layer, query: &ScoreQuery, found: &RunErrors) -> Page {
    let RunErrors { setting, counts, errors, previous, next } = found;
    let trail = &Trail::new(layer, query, setting);
    let kind = |name: &str, title: &str, count| {
        (trail.with("kind", name).errors(), format!("{title} {}", number(count)), query.kind == name)
    };
    let all = kind("", "All", counts.iter().map(|count| count.errors).sum());
    let kinds = counts.iter().map(|count| kind(count.kind.name(), count.kind.title(), count.errors));
    let cards = errors.iter().enumerate().map(|(position, error)| card(layer, &query.run, position, error));
    let list = match (errors.is_empty(), counts.is_empty()) {
        (false, _) => view! { <ul class="cards">{cards.collect_view()}</ul> }.rendered(),
        (true, true) => empty("No errors", "This measure finds nothing wrong here.", None),
        (true, false) => empty("No errors here", "Choose a kind above.", None),
    };
    let turns = [(previous, "Previous page"), (next, "Next page")].into_iter();
    let turns: Vec<_> = turns
        .filter_map(|(from, name)| Some(button_link("", trail.starting_at((*from)?).errors(), name)))
        .collect();

    let group = query.group.as_ref().map(|group| if group.is_empty() { "none" } else { group });
    let facts = [
        Some(setting.measure.title.clone()),
        (setting.lenses.len() > 1).then(|| format!("lens: {}", scored_lens_title(&setting.lens))),
        (!query.release.is_empty()).then(|| format!("release: {}", query.release)),
        (!query.set.is_empty()).then(|| format!("set: {}", query.set)),
        group.map(|group| format!("{}: {group}", query.by)),
    ];
    let lead = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let back = row((
        button_link("", trail.run(&query.run), "Its scores"),
        button_link("", trail.systems(), "All systems"),
    ));
    let title = format!("Errors of {}", query.run);
    let body = (
        heading(&title, &lead, Some(back)),
        view! { <div class="list-controls">{switch("Kind of error", [all].into_iter().chain(kinds).collect())}</div> },
        list,
        (!turns.is_empty()).then(|| view! { <nav class="row pager" aria-label="Pages">{turns}</nav> }),
        (!errors.is_empty()).then(|| footing(trail, "errors", "A download holds all pages.")),
        basis(trail, setting),
    );
    super::page(layer, &title, body)
}

fn card(layer: &Layer, run: &str, position: usize, error: &RunError) -> Html {
    let RunError { mistake, excerpt, .. } = error;
    let said = [&mistake.gold, &mistake.system].into_iter().flatten();
    let partners =
        said.clone().filter_map(|said| said.partner).filter(|_| layer.schema.kind == LayerKind::Coreference);
    let stressed: Vec<Range> = said.map(|said| said.range).chain(partners).collect();
    let side = |name: &str, said: &Option<Said>, annotation| {
        let says = said.as_ref().map_or_else(
            || view! { <span class="muted">"Nothing"</span> }.rendered(),
            |said| words(&said.to_string()),
        );
        // In coreference, words that are pointed out look like a mention.
        let is_plain = said.is_none() && layer.schema.kind == LayerKind::Coreference;
        let drawn = drawn(layer, excerpt, annotation, if is_plain { &[] } else { &stressed });
        view! { <div><dt>{words(name)}</dt><dd><p class="score-said">{says}</p>{drawn}</dd></div> }
    };
    let action = match error.unit {
        None => view! { <span>"Not gold now"</span> }.rendered(),
        Some(_) if error.reported => badge("gold", "Sent to the judge"),
        Some(unit) => view! {
            <form method="post">
                {hidden("unit", unit)}{hidden("text", &error.report)}{hidden("place", position)}
                <button class="button">"The gold is wrong here"</button>
            </form>
        }
        .rendered(),
    };
    view! {
        <li class="card score-error" id=format!("error-{position}")>
            <div class="row byline">
                <strong>{mistake.kind.title()}</strong>
                {words(&mistake.document)}
                {error.unit.map(|unit| link(address::unit(layer, unit), "Open the unit"))}
                {action}
            </div>
            <dl>{side("Gold", &mistake.gold, &excerpt.gold)}{side(run, &mistake.system, &excerpt.system)}</dl>
        </li>
    }
    .rendered()
}

fn drawn(layer: &Layer, excerpt: &ErrorExcerpt, annotation: &Annotation, stressed: &[Range]) -> Html {
    let (schema, text) = (&layer.schema, &IndexedText::starting_at(&excerpt.text, excerpt.start));
    let words = &goldlens_model::words(text, &excerpt.tokens, &[annotation, &excerpt.gold]);
    let one = |&range| {
        picture(Scene { schema, text, range, words, annotation, stressed }, excerpt.language.as_deref())
    };
    excerpt.stretches.iter().map(one).collect_view().rendered()
}
