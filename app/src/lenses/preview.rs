//! What each lens makes of a mention, worked out by the code that exports use.

use goldlens_lenses::Lens;
use goldlens_model::{Annotation, IndexedText, Part, Range, Schema, Span, Style};
use goldlens_workbench::{Example, Proposal};

use crate::marked::Marker;
use crate::view::*;

pub fn meaning(lens: Lens) -> &'static str {
    match lens {
        Lens::Min => "The fewest mentions, with no overlap.",
        Lens::Max => "The most mentions, with no overlap.",
        Lens::Omax => "The most mentions, with overlap.",
    }
}

/// `mention` covers the whole of `surface`, and carries its parts.
pub fn mentions_under(lens: Lens, schema: &Schema, surface: &str, mention: &Span) -> Html {
    let gold = Annotation::of_spans(vec![mention.clone()]);
    let seen =
        goldlens_lenses::view(lens, Style::Min, &gold, |nest| nest.outer.parts.clone().unwrap_or_default());
    let text = IndexedText::new(surface);
    let marker = Marker { schema, shows_links: true };
    let items = seen.spans.into_iter().map(|mut span| {
        let words = text.slice(span.range()).unwrap_or_default();
        span.shift(-span.start);
        view! { <li dir="auto">{marker.draw(words, &[span])}</li> }
    });
    view! { <ul class="marked lens-mentions">{items.collect_view()}</ul> }.rendered()
}

pub fn all_lenses(schema: &Schema, proposal: &Proposal, parts: &[Part]) -> Html {
    let mention = Span { parts: Some(parts.to_vec()), ..whole(proposal) };
    let lens = |lens: Lens| {
        view! {
            <div>
                <dt title=meaning(lens)>{lens.name().to_uppercase()}</dt>
                <dd>{mentions_under(lens, schema, &proposal.surface, &mention)}</dd>
            </div>
        }
    };
    view! { <dl class="lens-preview">{Vec::from(Lens::ALL.map(lens))}</dl> }.rendered()
}

pub fn in_context(proposal: &Proposal, Example { before, after, .. }: &Example) -> Html {
    let side = |words: &String| (!words.is_empty()).then(|| words.clone());
    view! {
        <p class="in-context" dir="auto">
            {side(before)}
            <strong>{proposal.surface.clone()}</strong>
            {side(after)}
        </p>
    }
    .rendered()
}

fn whole(proposal: &Proposal) -> Span {
    Span::new(Range::of(&proposal.surface), &proposal.label).linked(proposal.link.clone())
}
