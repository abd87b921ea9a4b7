//! As much of a document and of its two annotations as it takes to show one error.

use std::collections::HashSet;

use goldlens_metrics::scoring::Mistake;
use goldlens_model::{Annotation, Document, IndexedText, LayerKind, Offset, Range, Span};
use serde::Serialize;
use utoipa::ToSchema;

use crate::unit::REACH;

/// A sentence is cut this many code points from the error.
const AROUND: Offset = Offset(600);

/// Offsets count from the start of the document.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ErrorExcerpt {
    pub language: Option<String>,
    /// The stretches, and whatever their arcs reach.
    pub text: String,
    /// Where `text` starts.
    pub start: Offset,
    /// The error's sentence and, in coreference, those of the mentions that it is about.
    pub stretches: Vec<Range>,
    pub tokens: Vec<Range>,
    pub gold: Annotation,
    pub system: Annotation,
}

impl ErrorExcerpt {
    pub(super) fn of(
        kind: LayerKind,
        document: &Document,
        sides: [&Annotation; 2],
        mistake: &Mistake,
    ) -> ErrorExcerpt {
        let (text, place) = (IndexedText::new(&document.text), mistake.range);
        let near = Range { start: place.start - REACH, end: place.start + REACH };
        let partners = [&mistake.gold, &mistake.system].into_iter().flatten().filter_map(|said| said.partner);
        let partners = partners.filter(|partner| kind == LayerKind::Coreference && near.contains(*partner));
        let mut stretches: Vec<Range> =
            partners.chain([place]).map(|range| sentence_of(document, text.range(), range)).collect();
        stretches.sort_by_key(|stretch| stretch.reading_order());
        stretches.dedup_by(|later, earlier| {
            let joins = later.start < earlier.end;
            *earlier = if joins { earlier.union(*later) } else { *earlier };
            joins
        });

        let [gold, system] = sides.map(|side| cut(side, &stretches, near));
        let spans =
            gold.spans.iter().chain(&system.spans).map(Span::range).filter(|span| near.contains(*span));
        let window = spans.fold(stretches[0].union(stretches[stretches.len() - 1]), Range::union);
        let window = Range { start: window.start.max(Offset::ZERO), end: window.end.min(text.range().end) };
        let is_shown = |token: &Range| stretches.iter().any(|stretch| stretch.contains(*token));
        ErrorExcerpt {
            language: document.language.clone(),
            text: text.slice(window).unwrap_or_default().into(),
            start: window.start,
            tokens: document.tokens.iter().copied().filter(is_shown).collect(),
            stretches,
            gold,
            system,
        }
    }
}

fn holds(stretch: Range, range: Range) -> bool {
    stretch.overlaps(range)
        || stretch.start == range.start
        || (range.is_empty() && stretch.end > range.start && stretch.contains(range))
}

fn sentence_of(document: &Document, whole: Range, range: Range) -> Range {
    let sentences = document.sentences.iter().copied().filter(|sentence| holds(*sentence, range));
    let sentences = sentences.reduce(Range::union).unwrap_or(whole).union(range);
    let end = range.end.min(range.start + AROUND) + AROUND;
    Range { start: sentences.start.max(range.start - AROUND), end: sentences.end.min(end).min(whole.end) }
}

/// The spans of the stretches, those `near` that their arcs reach, and the first two of their chains.
fn cut(whole: &Annotation, stretches: &[Range], near: Range) -> Annotation {
    let is_inside = |span: &Span| stretches.iter().any(|stretch| holds(*stretch, span.range()));
    let own: HashSet<&String> =
        whole.spans.iter().filter(|span| is_inside(span)).flat_map(|span| &span.id).collect();
    let reached: HashSet<&String> =
        whole.arcs.iter().filter(|arc| own.contains(&arc.from)).map(|arc| &arc.to).collect();
    let is_reached =
        |span: &Span| near.contains(span.range()) && span.id.as_ref().is_some_and(|id| reached.contains(id));
    // A mention that is left alone in its chain would look like a singleton.
    let chains = whole.chains.iter().filter(|chain| chain.spans.iter().any(|id| own.contains(id)));
    let chained: HashSet<&String> = chains.flat_map(|chain| chain.spans.iter().take(2)).collect();
    let is_chained = |span: &Span| span.id.as_ref().is_some_and(|id| chained.contains(id));
    let mut part = whole.clone();
    part.retain_spans(|span| is_inside(span) || is_reached(span) || is_chained(span));
    part
}
