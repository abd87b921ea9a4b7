//! Counts a layer's own measures sentence by sentence, so that a few long documents can be resampled too.

use goldlens_model::{Annotation, Document, LayerKind, Range, Schema, Span};

use super::Scores;
use crate::agreement::{split, ties};
use crate::measures::{Choice, Facet, Measure, Standing, score_choices};

const EVERYTHING: Range = Range::new(i32::MIN, i32::MAX);

/// A tag, relation, role or referent that the gold or the run chose. It is right where both did.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chosen {
    pub sentence: u32,
    pub label: u32,
    pub by: [bool; 2],
}

pub(super) fn count(document: &Document, sides: [&Annotation; 2], scores: &mut Scores) {
    let schema = &scores.rules.schema;
    if Measure::of(schema).is_empty() {
        return;
    }
    let typed = facet_of_types(schema.kind);
    let mut count = |sentence: u32, sides: [&Annotation; 2]| {
        let mut visit = |choice: Choice| {
            let values =
                choice.picks.map(|pick| pick.filter(|_| Some(choice.facet) == typed).map(|it| it.value));
            let mut note = |value: Option<&str>, by| {
                scores.chosen.extend(value.map(|value| Chosen {
                    sentence,
                    label: scores.labels.number(value),
                    by,
                }))
            };
            if values[0] == values[1] && !choice.partners_differ {
                note(values[0], [true; 2]);
            } else {
                note(values[0], [true, false]);
                note(values[1], [false, true]);
            }
        };
        let tallies = score_choices(schema, Standing::Key, sides, &mut visit);
        scores.tallies.extend(tallies.iter().map(|(measure, tally)| (sentence, measure, tally)));
    };
    let (sentences, ranges) = units(schema, &document.sentences, sides);
    if sentences.len() == 1 {
        return count(0, sides);
    }
    let [gold, run] = sides.map(|side| split(schema, side, &ranges, EVERYTHING));
    sentences
        .into_iter()
        .zip(gold.iter().zip(&run))
        .for_each(|(sentence, (gold, run))| count(sentence, [gold, run]));
}

fn facet_of_types(kind: LayerKind) -> Option<Facet> {
    match kind {
        LayerKind::Morphology => Some(Facet::Tags),
        LayerKind::Dependencies => Some(Facet::Relations),
        LayerKind::Roles => Some(Facet::Roles),
        LayerKind::ZeroAnaphora => Some(Facet::Referents),
        LayerKind::Entities | LayerKind::Senses | LayerKind::Coreference => None,
    }
}

/// The first sentence and the range of each unit. Sentences are joined where anything runs across them.
fn units(schema: &Schema, sentences: &[Range], sides: [&Annotation; 2]) -> (Vec<u32>, Vec<Range>) {
    let (mut firsts, mut ranges) = (vec![0], vec![EVERYTHING]);
    if sentences.len() > 1 {
        let spans =
            sides.iter().flat_map(|side| &side.spans).filter(|span| !schema.constraints.is_attached(span));
        let ties = sides.iter().flat_map(|side| ties(schema, side, EVERYTHING));
        let mut whole: Vec<Range> = spans.map(Span::range).chain(ties).collect();
        whole.sort_unstable();
        let (mut ahead, mut reached) = (whole.into_iter().peekable(), EVERYTHING.start);
        for (number, sentence) in (0..).zip(sentences).skip(1) {
            while let Some(range) = ahead.next_if(|range| range.start < sentence.start) {
                reached = reached.max(range.end);
            }
            // What ends just here may be an empty span, which belongs to the sentence that starts.
            if let Some(last) = ranges
                .last_mut()
                .filter(|_| reached < sentence.start || !schema.empty_spans && reached == sentence.start)
            {
                last.end = sentence.start;
                ranges.push(Range { start: sentence.start, ..EVERYTHING });
                firsts.push(number);
            }
        }
    }
    (firsts, ranges)
}
