//! Agreement over whole documents, one copy for each annotator, as files hold them.

use std::collections::BTreeMap;

use goldlens_model::{
    Annotation, Document, DocumentLayer, IndexedText, LabelId, Offset, Range, Schema, Span, Style,
};

use super::splitting::{split, ties};
use super::{Agreement, Marking, RunningCounts, compare};
use crate::measures::Measure;

/// A long document is cut after about this many tokens, so that there are units to resample.
const UNIT_TOKENS: usize = 1000;

/// Annotators' layers, added up document by document.
pub struct Study {
    schema: Schema,
    /// In order; a label's id is its position from 1.
    labels: Vec<String>,
    units: u64,
    overall: RunningCounts,
    pairs: BTreeMap<[usize; 2], RunningCounts>,
    /// Spans that were left out as parts of others.
    pub parts: u64,
    /// Spans that were left out since they run past the end of what some annotator covered.
    pub cut_off: u64,
}

impl Study {
    /// Of plain mentions. `labels` are all that the layers use.
    pub fn new(style: Style, labels: Vec<String>) -> Study {
        Study::of_layer(Schema { style, ..Schema::default() }, labels)
    }

    /// The schema chooses the measures. Labels and tags need not be in it.
    pub fn of_layer(schema: Schema, mut labels: Vec<String>) -> Study {
        labels.sort();
        let (overall, pairs) = Default::default();
        Study { schema, labels, units: 0, overall, pairs, parts: 0, cut_off: 0 }
    }

    /// One document's layer by each annotator, `None` where they did not annotate it. Every stretch of the text
    /// counts for those who covered it.
    pub fn add(&mut self, text: Range, tokens: &[Range], layers: &[Option<&DocumentLayer>]) {
        let has_measures = !Measure::of(&self.schema).is_empty();
        let wholes: Vec<&Annotation> =
            layers.iter().flatten().filter(|_| has_measures).map(|layer| &layer.annotation).collect();
        let layers: Vec<(usize, Vec<Range>, Vec<&Span>)> = (0..)
            .zip(layers)
            .filter_map(|(person, layer)| {
                let layer = layer.as_ref()?;
                let mut spans: Vec<&Span> = layer.annotation.spans.iter().collect();
                spans.sort_by_key(|span| span.start);
                Some((person, layer.covered.clone().unwrap_or_else(|| vec![text]), spans))
            })
            .collect();
        let covered: Vec<&[Range]> = layers.iter().map(|(_, covered, _)| covered.as_slice()).collect();
        let mut spans: Vec<Range> =
            layers.iter().flat_map(|layer| &layer.2).map(|span| span.range()).collect();
        spans.extend(wholes.iter().flat_map(|whole| ties(&self.schema, whole, text)));
        spans.sort();
        let units = units(&covered, &spans, tokens);
        let ranges: Vec<Range> = units.iter().map(|(range, _)| *range).collect();
        let mut parts: Vec<_> =
            wholes.iter().map(|whole| split(&self.schema, whole, &ranges, text)).collect();
        for (unit, (range, present)) in units.into_iter().enumerate() {
            let mut versions = Vec::new();
            for (.., spans) in present.iter().map(|position| &layers[*position]) {
                let starts_inside = |span: &&Span| span.start < range.end || range.end == text.end;
                let from = spans.partition_point(|span| span.start < range.start);
                let starting = &spans[from..spans.partition_point(starts_inside)];
                let inside = starting.iter().filter(|span| span.end <= range.end);
                let inside = Annotation::of_spans(inside.map(|&span| span.clone()).collect());
                let marking = Marking::new(&inside, self.schema.style, |label| self.label_id(label));
                self.cut_off += (starting.len() - inside.spans.len()) as u64;
                self.parts += (inside.spans.len() - marking.0.len()) as u64;
                versions.push(marking);
            }
            let from = |offset| tokens.partition_point(|token| token.start < offset);
            self.units += 1;
            let mut comparison = compare(self.units, &tokens[from(range.start)..from(range.end)], &versions);
            if has_measures {
                let own = present.iter().map(|position| std::mem::take(&mut parts[*position][unit]));
                comparison.add_layer(self.units, &self.schema, &own.collect::<Vec<_>>());
            }
            self.overall.add(&comparison.overall);
            for (pair, counts) in &comparison.pairs {
                self.pairs.entry(pair.map(|version| layers[present[version]].0)).or_default().add(counts);
            }
        }
    }

    /// Every two people are listed, also those who share nothing.
    pub fn finish(mut self, people: &[String]) -> Agreement {
        let mut pairs = Vec::new();
        for first in 0..people.len() {
            for second in first + 1..people.len() {
                let counts = self.pairs.remove(&[first, second]).unwrap_or_default().total();
                pairs.push(([people[first].clone(), people[second].clone()], counts));
            }
        }
        Agreement::new(&self.schema, &self.overall.total(), &pairs, |id| self.labels[id as usize - 1].clone())
    }

    fn label_id(&self, label: &str) -> LabelId {
        self.labels.partition_point(|known| known.as_str() < label) as LabelId + 1
    }
}

/// The stretches that the same two or more people covered, with their positions. `spans` are in order.
fn units(covered: &[&[Range]], spans: &[Range], tokens: &[Range]) -> Vec<(Range, Vec<usize>)> {
    let mut cuts: Vec<Offset> = covered.concat().iter().flat_map(|range| [range.start, range.end]).collect();
    let (mut ahead, mut reached, mut last_cut) = (spans, Offset::ZERO, 0);
    for (position, token) in tokens.iter().enumerate() {
        while let Some(span) = ahead.first().filter(|span| span.start < token.start) {
            (reached, ahead) = (reached.max(span.end), &ahead[1..]);
        }
        if position >= last_cut + UNIT_TOKENS && reached <= token.start {
            cuts.push(token.start);
            last_cut = position;
        }
    }
    cuts.sort();
    cuts.dedup();
    let furthest: Vec<Offset> = spans
        .iter()
        .scan(Offset::ZERO, |reached, span| {
            *reached = span.end.max(*reached);
            Some(*reached)
        })
        .collect();
    let is_in_span = |cut| furthest[..spans.partition_point(|span| span.start < cut)].last() > Some(&cut);

    let mut units: Vec<(Range, Vec<usize>)> = Vec::new();
    for range in cuts.windows(2).map(|ends| Range { start: ends[0], end: ends[1] }) {
        let covers = |own: &[Range]| {
            own.get(own.partition_point(|own| own.end < range.end)).is_some_and(|own| own.contains(range))
        };
        let present: Vec<usize> = (0..covered.len()).filter(|person| covers(covered[*person])).collect();
        match units.last_mut() {
            Some((last, people)) if *people == present && is_in_span(range.start) => last.end = range.end,
            _ => units.push((range, present)),
        }
    }
    units.retain(|(_, present)| present.len() > 1);
    units
}

/// How a copy of a document was brought to the offsets of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    /// Tokens that it spells differently.
    pub respelt: u64,
}

/// Moves the layer of `copy` to the offsets of `model`, token by token. The error says where they part.
pub fn align(model: &Document, copy: &Document, layer: &mut DocumentLayer) -> Result<Alignment, String> {
    if model.text == copy.text {
        return Ok(Alignment::default());
    }
    if model.tokens.is_empty() || copy.tokens.is_empty() {
        let at = model.text.chars().zip(copy.text.chars()).take_while(|(a, b)| a == b).count();
        let [own, other] = [copy, model].map(|of| of.text.chars().skip(at).take(20).collect::<String>());
        return Err(format!("at offset {at} it reads {own:?}, not {other:?}"));
    }
    let [expected, found] = [model, copy].map(|document| {
        let text = IndexedText::new(&document.text);
        document.tokens.iter().map(|token| text.slice(*token).unwrap_or_default()).collect::<Vec<_>>()
    });
    if expected.len() != found.len() {
        let at = expected.iter().zip(&found).take_while(|(a, b)| a == b).count();
        let [own, other] = [&found, &expected].map(|words| words.get(at).copied().unwrap_or_default());
        let (has, wanted, at) = (found.len(), expected.len(), at + 1);
        return Err(format!("it has {has} tokens, not {wanted}, and token {at} is {own:?}, not {other:?}"));
    }
    let moved = |range: Range| {
        let first = copy.tokens.binary_search_by_key(&range.start, |token| token.start);
        let last = copy.tokens.binary_search_by_key(&range.end, |token| token.end);
        let ends =
            first.ok().zip(last.ok()).map(|(first, last)| model.tokens[first].union(model.tokens[last]));
        ends.ok_or_else(|| format!("the spelling differs, and {range} does not lie on whole tokens"))
    };
    for span in &mut layer.annotation.spans {
        (span.start, span.end) = moved(span.range())?.into();
        span.fragments = span.fragments.iter().copied().map(moved).collect::<Result<_, _>>()?;
    }
    for range in layer.covered.iter_mut().flatten() {
        *range = moved(*range)?;
    }
    Ok(Alignment { respelt: expected.iter().zip(&found).filter(|(a, b)| a != b).count() as u64 })
}
