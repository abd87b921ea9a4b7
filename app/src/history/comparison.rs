//! One's own version beside the gold.

use goldlens_model::{Annotation, IndexedText, Offset, Range, Schema, Span};
use goldlens_workbench::{GoldComparison, GoldDifference};

use crate::blocks::{badge, note, words};
use crate::marked::Marker;
use crate::marked::picture::{MOST_LISTED, told, unit_picture};
use crate::view::*;
use crate::wording::amount;

/// Of a longer unit, only the stretches around its differences are drawn.
const LONGEST_WHOLE: i32 = 600;
const AROUND: Offset = Offset(120);

pub(super) fn verdict(comparison: &GoldComparison) -> Option<Html> {
    comparison.own.as_ref().map(|_| match comparison.differences.len() {
        0 => badge("success", "as you marked it"),
        count => badge("warning", &format!("changed: {}", amount(count as u64, "difference"))),
    })
}

pub(super) fn draw(schema: &Schema, comparison: &GoldComparison) -> Html {
    let text = IndexedText::new(&comparison.text);
    let differences = &comparison.differences[..comparison.differences.len().min(MOST_LISTED)];
    let stretches = stretches(text.range(), differences.iter().map(|difference| difference.range));
    if let Some(backdrop) = &comparison.backdrop {
        // A tree is drawn whole, however long its sentence.
        let stretches = if schema.constraints.tree { vec![text.range()] } else { stretches };
        let setting = (schema, backdrop, comparison.language.as_deref());
        let side = |version| unit_picture(setting, version, &stretches, differences);
        let drawn = match comparison.own.as_ref().filter(|_| !differences.is_empty()) {
            Some(own) => both_sides(side(own), side(&comparison.gold)),
            None => side(&comparison.gold),
        };
        return (drawn, told(schema, &comparison.differences, ("Yours", "Gold")), notes(&text, comparison))
            .rendered();
    }
    let side = |version: &Annotation, of: fn(&GoldDifference) -> &Annotation| {
        let differs = |span: &Span| {
            let mut differing = differences.iter().flat_map(|difference| &of(difference).spans);
            differing.any(|other| (other.range(), &other.label) == (span.range(), &span.label))
        };
        let drawn = stretches.iter().map(|stretch| {
            view! {
                <p class="marked" dir="auto" lang=comparison.language.clone()>
                    {(stretch.start > text.range().start).then_some("…")}
                    {Marker { schema, shows_links: false }.draw_stretch(&text, *stretch, &version.spans, differs)}
                    {(stretch.end < text.range().end).then_some("…")}
                </p>
            }
        });
        drawn.collect_view().rendered()
    };
    let gold = side(&comparison.gold, |difference| &difference.gold);
    let Some(own) = comparison.own.as_ref().filter(|_| !differences.is_empty()) else {
        return (gold, notes(&text, comparison)).rendered();
    };
    let named = differences.iter().map(|difference| {
        let (own, gold) = (option(schema, &text, &difference.own), option(schema, &text, &difference.gold));
        let sides = match (difference.own.is_empty(), difference.gold.is_empty()) {
            (true, _) => gold,
            (_, true) => own,
            _ => (own, view! { <span class="muted">" became "</span> }, gold).rendered(),
        };
        view! { <li><strong>{name(difference)}</strong><span>{sides}</span></li> }
    });
    let unlisted = comparison.differences.len() - differences.len();
    view! {
        {both_sides(side(own, |difference| &difference.own), gold)}
        <ul class="differences">{named.collect_view()}</ul>
        {(unlisted > 0).then(|| note(&format!("And {unlisted} more.")))}
        {notes(&text, comparison)}
    }
    .rendered()
}

fn both_sides(own: Html, gold: Html) -> Html {
    view! {
        <dl class="side-by-side">
            <div><dt>"Yours"</dt><dd>{own}</dd></div>
            <div><dt>"Gold"</dt><dd>{gold}</dd></div>
        </dl>
    }
    .rendered()
}

fn name(difference: &GoldDifference) -> &'static str {
    match difference.kind {
        _ if difference.own.is_empty() => "Added",
        _ if difference.gold.is_empty() => "Removed",
        "boundary" => "Other edges",
        "label" => "Other label",
        _ => "Other link",
    }
}

/// What one version says in a dispute over mentions.
pub(super) fn option(schema: &Schema, text: &IndexedText, option: &Annotation) -> Html {
    let extent = option.spans.iter().map(Span::range).reduce(Range::union);
    let spans = extent.map(|extent| {
        Marker { schema, shows_links: true }.draw_stretch(text, extent, &option.spans, |_| false)
    });
    let nothing = option.is_empty().then(|| view! { <span class="muted">"not marked"</span> });
    view! { <bdi class="marked">{spans}{nothing}</bdi> }.rendered()
}

fn notes(text: &IndexedText, comparison: &GoldComparison) -> Html {
    let notes = comparison.notes.iter().map(|note| {
        let about = text.slice(note.range).unwrap_or_default();
        view! {
            <p class="reviewer-note said">
                <strong>"The reviewer, on “"{words(about)}"”: "</strong>{words(&note.text)}
            </p>
        }
    });
    notes.collect_view().rendered()
}

pub(crate) fn stretches(whole: Range, places: impl Iterator<Item = Range>) -> Vec<Range> {
    let around = |place: Range| Range {
        start: whole.start.max(place.start - AROUND),
        end: whole.end.min(place.end + AROUND),
    };
    let mut stretches: Vec<Range> = places.map(around).collect();
    if stretches.is_empty() || whole.end <= Offset(LONGEST_WHOLE) {
        return vec![Range { end: whole.end.min(Offset(LONGEST_WHOLE)), ..whole }];
    }
    stretches.sort();
    stretches.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            *kept = kept.union(*next);
        }
        joins
    });
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_unit_is_shown_around_its_differences() {
        let places = [Range::new(4000, 4010), Range::new(10, 20), Range::new(200, 210)];
        assert_eq!(
            stretches(Range::new(0, 4050), places.into_iter()),
            [Range::new(0, 330), Range::new(3880, 4050)]
        );
        assert_eq!(stretches(Range::new(0, 500), [Range::new(0, 5)].into_iter()), [Range::new(0, 500)]);
    }
}
