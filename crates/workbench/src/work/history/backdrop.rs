//! What it takes, beside a unit's text, to draw its annotations and to put them in words.

use std::collections::BTreeSet;

use goldlens_model::vocabulary::{FORM, MORPHEMES, WORD};
use goldlens_model::{Annotation, Feature, IndexedText, LayerKind, Offset, Range, Schema, Word};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::Source;
use crate::unit::Unit;
use crate::{Result, Workbench};

/// Code points that are given before the earliest span.
const LEAD: Offset = Offset(80);

/// Offsets count from the start of the unit.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Backdrop {
    /// The unit, after as much of the context as its spans lie in.
    pub text: String,
    /// Where `text` starts: at 0 or below.
    pub start: Offset,
    pub tokens: Vec<Range>,
    /// The forms of the words or morphemes that spans point to by `morpheme`. They have no tags.
    pub pieces: Annotation,
}

/// Whether a layer holds no more than labelled, linked mentions.
pub fn has_only_mentions(schema: &Schema) -> bool {
    schema.kind == LayerKind::Entities && !schema.has_references() && schema.features.is_empty()
}

impl Backdrop {
    pub fn indexed(&self) -> IndexedText<'_> {
        IndexedText::starting_at(&self.text, self.start)
    }

    pub fn range(&self) -> Range {
        Range { start: Offset::ZERO, end: self.start + Offset::end_of(&self.text) }
    }

    /// The unit's words, as this annotation has them.
    pub fn words(&self, annotation: &Annotation) -> Vec<Word> {
        goldlens_model::words(&self.indexed(), &self.tokens, &[annotation, &self.pieces])
    }
}

impl Workbench {
    /// `None` for a layer of plain mentions. `shown` are as a task shows them.
    pub(crate) async fn backdrop(
        &self,
        source: &mut impl Source,
        (seat, schema): (&Seat, &Schema),
        unit: &Unit,
        shown: &[&Annotation],
    ) -> Result<Option<Backdrop>> {
        if has_only_mentions(schema) {
            return Ok(None);
        }
        let around = unit.text_for(source, schema).await?;
        let earliest = shown.iter().flat_map(|shown| &shown.spans).map(|span| span.start).min();
        let start = earliest.filter(|start| *start < Offset::ZERO).map_or(Offset::ZERO, |start| start - LEAD);
        let text = around.indexed();
        let start = start.max(text.range().start);
        let text = text.slice(Range { start, ..around.range() }).unwrap_or_default().to_owned();
        let pieces = self.pieces_under(source, seat, unit, shown).await?;
        Ok(Some(Backdrop { text, start, tokens: around.tokens(), pieces }))
    }

    /// The reader may have no right to the gold below, so this takes only what names the spans above it.
    pub(crate) async fn pieces_under(
        &self,
        source: &mut impl Source,
        seat: &Seat,
        unit: &Unit,
        shown: &[&Annotation],
    ) -> Result<Annotation> {
        let spans = shown.iter().flat_map(|shown| &shown.spans);
        let inside = spans.filter(|span| span.morpheme.is_some() && span.feature(FORM).is_none());
        let meant: BTreeSet<(Range, u16)> =
            inside.filter_map(|span| Some((span.range(), span.morpheme?))).collect();
        let tokens: BTreeSet<Range> = meant.iter().map(|(token, _)| *token).collect();
        if tokens.is_empty() {
            return Ok(Annotation::default());
        }
        let bases = self.base_gold(source, seat, unit).await?;
        let has_words = |base: &Annotation| base.spans.iter().any(|span| span.label == WORD);
        let mut words = bases.into_iter().rfind(has_words).unwrap_or_default().spans;
        words.retain(|word| word.label == WORD && tokens.contains(&word.range()));
        for word in &mut words {
            word.id = None;
            let (token, kept) = (word.range(), if word.morpheme.is_some() { FORM } else { MORPHEMES });
            word.features.retain(|name, _| name == kept);
            if let Some(Feature::Segments(segments)) = word.features.get_mut(MORPHEMES) {
                for (number, segment) in (0..).zip(segments.iter_mut()) {
                    segment.tag.clear();
                    if !meant.contains(&(token, number)) {
                        segment.form.clear();
                    }
                }
                while segments.pop_if(|segment| segment.form.is_empty()).is_some() {}
            }
        }
        Ok(Annotation::of_spans(words))
    }
}
