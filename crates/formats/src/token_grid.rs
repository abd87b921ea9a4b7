//! Fits a document to a format that marks whole tokens, and counts what such a format loses.

use std::borrow::Cow;

use goldlens_model::{Document, DocumentLayer, IndexedText, Offset, Range, Span};

use crate::coverage::{Coverage, joined};
use crate::losses::Losses;

/// The first and the last token of a span.
pub(crate) type Extent = (usize, usize);

/// Every character but white space is in one of the tokens.
pub(crate) struct TokenGrid {
    pub tokens: Vec<Range>,
    sentences: Vec<Range>,
}

impl TokenGrid {
    /// Tokens end where the layers' spans and coverage do. With `has_spaces`, a token keeps the spaces inside it.
    pub fn new(
        document: &Document,
        text: &IndexedText,
        layers: &[Option<&DocumentLayer>],
        has_spaces: bool,
        losses: &mut Losses,
    ) -> TokenGrid {
        let mut segmented = Cow::Borrowed(document);
        if document.tokens.is_empty() || document.sentences.is_empty() {
            let Document { text, language, sentences, tokens, .. } = document;
            let (text, language, sentences, tokens) =
                (text.clone(), language.clone(), sentences.clone(), tokens.clone());
            segmented = Cow::Owned(Document { text, language, sentences, tokens, ..Document::default() });
            goldlens_segmenter::segment(segmented.to_mut());
        }
        let given = &segmented.tokens;
        let token_at = |at: Offset| {
            given.get(given.partition_point(|token| token.end <= at)).filter(|token| token.start <= at)
        };
        let layers = || layers.iter().flatten();
        let spans = || {
            layers()
                .flat_map(|layer| &layer.annotation.spans)
                .map(Span::range)
                .filter(|range| !range.is_empty())
        };
        let splits = |range: &Range| {
            [range.start, range.end].iter().any(|&at| token_at(at).is_some_and(|token| token.start < at))
        };
        losses.add("splits a token in which a span starts or ends", spans().filter(splits).count());

        let covered = layers().flat_map(|layer| layer.covered.iter().flatten());
        let ranges = given
            .iter()
            .chain(&segmented.sentences)
            .chain(covered)
            .copied()
            .chain(spans())
            .chain([text.range()]);
        let mut cuts: Vec<Offset> = ranges.flat_map(|range| [range.start, range.end]).collect();
        cuts.sort();
        cuts.dedup();
        let mut tokens = Vec::with_capacity(given.len());
        for piece in cuts.windows(2).map(|pair| Range::from((pair[0], pair[1]))) {
            let (stays_whole, mut start) = (has_spaces && token_at(piece.start).is_some(), piece.start);
            for word in
                text.slice(piece).unwrap_or_default().split(|c: char| !stays_whole && c.is_whitespace())
            {
                let end = start + Offset::end_of(word);
                let range = Range::of(word.trim()).shifted(end - Offset::end_of(word.trim_start()));
                tokens.extend(Some(range).filter(|range| !range.is_empty()));
                start = end + Offset(1);
            }
        }
        TokenGrid { tokens, sentences: segmented.sentences.clone() }
    }

    /// `None` has been counted as a loss.
    pub fn extent(&self, span: &Span, losses: &mut Losses) -> Option<Extent> {
        let first = self.tokens.partition_point(|token| token.start < span.start);
        let last = self
            .tokens
            .partition_point(|token| token.end <= span.end)
            .checked_sub(1)
            .filter(|last| first <= *last);
        losses.add("cannot hold a span without words", last.is_none().into());
        let extent = (first, last?);
        losses.add(
            "leaves out the white space at the edge of a span",
            (self.range(extent) != span.range()).into(),
        );
        losses.add("writes a discontinuous span with its gaps filled", (!span.fragments.is_empty()).into());
        losses.add("cannot hold the morpheme that a span points at", span.morpheme.is_some().into());
        losses.add(
            "cannot hold the parts of a mention",
            span.parts.iter().any(|parts| !parts.is_empty()).into(),
        );
        Some(extent)
    }

    pub fn range(&self, (first, last): Extent) -> Range {
        self.tokens[first].union(self.tokens[last])
    }

    /// The tokens of each sentence. Sentences are joined where one of `whole` runs across them.
    pub fn sentences(&self, whole: impl Iterator<Item = Extent>) -> Vec<Extent> {
        let mut reach: Vec<usize> = (0..self.tokens.len()).collect();
        whole.for_each(|(first, last)| reach[first] = reach[first].max(last));
        let sentence_of =
            |at: usize| self.sentences.partition_point(|sentence| sentence.end <= self.tokens[at].start);
        let mut sentences: Vec<Extent> = Vec::new();
        for (at, reach) in reach.into_iter().enumerate() {
            match sentences.last_mut() {
                Some((_, last)) if at <= *last || sentence_of(at - 1) == sentence_of(at) => {
                    *last = reach.max(*last)
                }
                _ => sentences.push((at, reach)),
            }
        }
        sentences
    }

    /// Whether each token was annotated in the layer.
    pub fn covered(&self, layer: &DocumentLayer) -> Vec<bool> {
        let coverage = layer.covered.as_deref().map(Coverage::new);
        self.tokens
            .iter()
            .map(|token| coverage.as_ref().is_none_or(|it| it.position(*token).is_some()))
            .collect()
    }
}

/// What is left of the text without the tokens that were not annotated. A span's tokens always were.
pub(crate) fn covered_without(text: Range, skipped: &[Range], spans: &[Span]) -> Option<Vec<Range>> {
    let starts = [text.start].into_iter().chain(skipped.iter().map(|token| token.end + Offset(1)));
    let ends = skipped.iter().map(|token| token.start - Offset(1)).chain([text.end]);
    let between = starts.zip(ends).filter(|(start, end)| start < end).map(Range::from);
    (!skipped.is_empty()).then(|| joined(between.chain(spans.iter().map(Span::range)).collect()))
}

/// What a format loses of the document around the layers that it takes.
pub(crate) fn count_the_rest(document: &Document, taken: &[Option<&DocumentLayer>], losses: &mut Losses) {
    losses.add("leaves out a layer of another kind", document.layers.len() - taken.iter().flatten().count());
    losses.add("cannot hold the sets of a document", (!document.sets.is_empty()).into());
    losses.add("cannot hold people's own versions", document.versions.len());
    let has_details = document.partition.is_some() || !document.meta.is_empty();
    losses.add("cannot hold the partition or meta of a document", has_details.into());
}

/// The layer of named entities: `entities`, or else one whose name is no kind's.
pub(crate) fn entities_of(document: &Document) -> Option<&DocumentLayer> {
    let own = || document.layers.iter().find(|(name, _)| goldlens_model::LayerKind::named(name).is_none());
    document.layers.get(goldlens_model::LayerKind::Entities.name()).or_else(|| Some(own()?.1))
}
