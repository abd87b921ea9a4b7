//! A format that cannot say "not annotated" gets only the stretches that were annotated.

use std::borrow::Cow;

use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Offset, Range, Span};

/// Covered ranges, with those that touch joined.
pub struct Coverage(Vec<Range>);

impl Coverage {
    pub fn new(covered: &[Range]) -> Coverage {
        let runs = covered.chunk_by(|a, b| a.end == b.start);
        Coverage(runs.map(|run| run[0].union(run[run.len() - 1])).collect())
    }

    /// Which stretch holds all of `range`.
    pub fn position(&self, range: Range) -> Option<usize> {
        let position = self.0.partition_point(|stretch| stretch.end < range.end);
        self.0.get(position).is_some_and(|stretch| stretch.contains(range)).then_some(position)
    }

    /// White space between covered sentences holds nothing that could have been missed.
    pub fn leaves_out_words(&self, text: &IndexedText) -> bool {
        let starts = [Offset::ZERO].into_iter().chain(self.0.iter().map(|stretch| stretch.end));
        let ends = self.0.iter().map(|stretch| stretch.start).chain([text.range().end]);
        starts.zip(ends).any(|gap| text.slice(gap.into()).is_some_and(|gap| !gap.trim().is_empty()))
    }
}

/// The document itself if all of it was annotated, or none; otherwise a document for each covered stretch.
pub fn stretches(document: &Document) -> Cow<'_, [Document]> {
    let whole = Cow::Borrowed(std::slice::from_ref(document));
    let Some((name, DocumentLayer { annotation, covered: Some(covered) })) =
        document.layers.first_key_value()
    else {
        return whole;
    };
    let (text, coverage) = (IndexedText::new(&document.text), Coverage::new(covered));
    if !coverage.leaves_out_words(&text) {
        return whole;
    }
    let mut spans: Vec<Vec<Span>> = vec![Vec::new(); coverage.0.len()];
    for span in &annotation.spans {
        if let Some(position) = coverage.position(span.range()) {
            spans[position].push(span.clone());
        }
    }
    let stretch = |(range, spans): (Range, Vec<Span>)| {
        let mut annotation = Annotation::of_spans(spans);
        annotation.shift(-range.start);
        Document {
            id: format!("{}#{}-{}", document.id, range.start, range.end),
            text: text.slice(range).unwrap_or_default().into(),
            language: document.language.clone(),
            partition: document.partition.clone(),
            meta: document.meta.clone(),
            sentences: within(&document.sentences, range),
            tokens: within(&document.tokens, range),
            layers: [(name.clone(), DocumentLayer { annotation, covered: None })].into(),
            ..Document::default()
        }
    };
    coverage.0.into_iter().zip(spans).map(stretch).collect()
}

/// What lies in `stretch` of these ordered ranges, counted from its start.
fn within(ranges: &[Range], stretch: Range) -> Vec<Range> {
    let from = &ranges[ranges.partition_point(|range| range.end <= stretch.start)..];
    let clipped = |range: &Range| Range::from((range.start.max(stretch.start), range.end.min(stretch.end)));
    let inside = from.iter().take_while(|range| range.start < stretch.end);
    inside.map(|range| clipped(range).shifted(-stretch.start)).collect()
}

/// The id of the document that this one was cut from, if it is named and sized like a stretch.
pub fn whole_of_stretch(document: &Document) -> Option<&str> {
    let (whole, range) = document.id.rsplit_once('#')?;
    let (start, end) = range.split_once('-')?;
    (Range::new(start.parse().ok()?, end.parse().ok()?).len() == document.text.chars().count())
        .then_some(whole)
}

/// Ranges in order, with those that overlap joined.
pub fn joined(mut ranges: Vec<Range>) -> Vec<Range> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    ranges
}
