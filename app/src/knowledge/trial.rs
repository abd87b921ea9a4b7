//! Trying a name against the layer's sources.

use goldlens_model::LinkOffers;
use goldlens_workbench::Layer;

use super::KnowledgeView;
use crate::address;
use crate::blocks::{Column, badge, empty, notices, table, words};
use crate::view::*;
use crate::wording::number;

pub(super) fn part(layer: &Layer, shown: &KnowledgeView) -> Html {
    let typed = |name| shown.query.get(name).to_owned();
    let outcome = shown.trial.as_ref().map(|trial| match trial {
        Ok(trial) => candidates(trial),
        Err(refusal) => view! { <p class="notice error" role="alert">{refusal.clone()}</p> }.rendered(),
    });
    view! {
        <section id="try" class="part stack name-trial">
            <h2>"Try a name"</h2>
            <form class="find" role="search" action=address::within(layer, "links#try")>
                <input type="search" name="try" aria-label="Name, id or address" placeholder="Name, id or address" dir="auto" required value=typed("try") />
                <input name="language" aria-label="Language tag" placeholder="Language" size="9" value=typed("language") />
                <button class="button">"Look up"</button>
            </form>
            {outcome}
        </section>
    }
    .rendered()
}

fn candidates(trial: &LinkOffers) -> Html {
    let rows = trial.entities.iter().map(|candidate| {
        let entity = view! {
            <div>
                <strong>{words(&candidate.name)}</strong>" "{(!candidate.kind.is_empty()).then(|| badge("", &candidate.kind))}
                {(!candidate.description.is_empty()).then(|| view! { <p class="note" dir="auto">{candidate.description.clone()}</p> })}
                <p class="muted note">{words(candidate.link.as_str())}</p>
            </div>
        };
        [entity.rendered(), words(&candidate.source), number(candidate.uses.into()).rendered()]
    });
    let list = match trial.entities.is_empty() {
        true => empty("No source knows this name", "Try a part of it, or another spelling.", None),
        false => table(
            "Candidates",
            [Column::Wide("Entity"), Column::Text("Source"), Column::Number("Gold uses of this name")],
            rows,
        ),
    };
    let silent: Vec<String> =
        trial.unavailable.iter().map(|name| format!("{name} did not answer.")).collect();
    (notices(&silent), list).rendered()
}
