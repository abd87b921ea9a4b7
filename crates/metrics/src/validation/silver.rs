//! Measures the silver set against each delivered document, for the third stage.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use goldlens_model::{Annotation, Document, DocumentLayer, Range, Schema, Span};

use super::carrying::{common, narrowed, outside, ranges_of};
use super::conformity::pieces;
use super::delivered::{digest, tokens_in};
use super::sections::Sums;
use super::{ConsistencyStage, LayerConsistency, Part, Series, Stretch, Verdict};
use crate::agreement::split;
use crate::measures::{Measure, score};

#[derive(Default)]
pub(super) struct Consistency {
    parts: BTreeMap<Part, Measured>,
    /// A layer may be in several files, and its second copy is no further evidence.
    seen: HashSet<u64>,
}

#[derive(Default)]
struct Measured {
    schema: Schema,
    /// A silver set that was trained on the gold knows it by heart, so text with gold is left out.
    without_gold: Series,
    /// For gold that is no sample, and leaves next to nothing. Not for a silver set that is known to be so trained.
    everywhere: Series,
}

impl Consistency {
    /// `gold` and `silver` are in the document's offsets.
    pub fn add(
        &mut self,
        document: &Document,
        name: &str,
        schema: &Schema,
        [gold, silver]: [Option<&DocumentLayer>; 2],
        is_learnt: bool,
    ) {
        if !self.seen.insert(digest((name, &document.id, &document.text))) {
            return;
        }
        let fresh = || Measured { schema: schema.clone(), ..Measured::default() };
        let measured = self.parts.entry((document.partition.clone(), name.into())).or_insert_with(fresh);
        let (text, own) = (Range::of(&document.text), &document.layers[name]);
        let (all, of_silver) =
            (ranges_of(own, text), silver.map(|silver| ranges_of(silver, text)).unwrap_or_default());
        let sides = silver.map(|silver| [&own.annotation, &silver.annotation]);
        let stretches = |series: &Series, ranges: &[Range]| {
            let (ranges, by_sentence) = (common(ranges, &of_silver), series.wants_sentences());
            sides.map(|sides| stretches(document, schema, sides, &ranges, by_sentence)).unwrap_or_default()
        };
        let (everywhere, without_gold) = (&mut measured.everywhere, &mut measured.without_gold);
        let rest = gold.map(|gold| without(&all, gold, text));
        let apart = stretches(without_gold, rest.as_ref().unwrap_or(&all));
        if !is_learnt {
            everywhere.add(if rest.is_some() { stretches(everywhere, &all) } else { apart.clone() });
            everywhere.words += words_in(document, &all);
        }
        without_gold.add(apart);
        without_gold.words += words_in(document, rest.as_ref().unwrap_or(&all));
    }

    /// Only the `layers` that the silver set has an opinion on are judged.
    pub fn finish(mut self, layers: &HashSet<String>) -> ConsistencyStage {
        self.parts.retain(|(_, layer), _| layers.contains(layer));
        let tests = self.parts.values().filter(|measured| measured.series().can_be_cut()).count();
        let judge = |((partition, layer), measured): (Part, Measured)| {
            let headline = Measure::headline(&measured.schema);
            let measure = headline.map_or("Typed F1".into(), |measure| measure.heading().into());
            let outcome = measured.series().judge(headline.unwrap_or(Measure::Mention), tests);
            LayerConsistency { partition, layer, measure, ..outcome }
        };
        let layers: Vec<LayerConsistency> = self.parts.into_iter().map(judge).collect();
        let Some(worst) = layers.iter().rev().max_by_key(|layer| layer.verdict) else {
            let summary = "The silver set has none of the delivered layers for these texts.".into();
            return ConsistencyStage { verdict: Verdict::CannotTell, summary, layers, notes: Vec::new() };
        };
        let summary = match (&layers[..], worst.verdict) {
            ([_], _) => worst.reason.clone(),
            (_, Verdict::Pass) => "No section departs from the others.".into(),
            _ => {
                let partition =
                    worst.partition.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
                format!("{}{partition}: {}", worst.layer, worst.reason)
            }
        };
        ConsistencyStage { verdict: worst.verdict, summary, layers, notes: Vec::new() }
    }
}

impl Measured {
    fn series(&self) -> &Series {
        if 10 * self.without_gold.words < self.everywhere.words {
            &self.everywhere
        } else {
            &self.without_gold
        }
    }
}

pub(super) fn has_words_without_gold(document: &Document, name: &str, gold: Option<&DocumentLayer>) -> bool {
    let text = Range::of(&document.text);
    gold.is_none_or(|gold| {
        words_in(document, &without(&ranges_of(&document.layers[name], text), gold, text)) > 0
    })
}

fn without(ranges: &[Range], gold: &DocumentLayer, text: Range) -> Vec<Range> {
    common(ranges, &outside(&ranges_of(gold, text), text))
}

fn words_in(document: &Document, ranges: &[Range]) -> u64 {
    ranges.iter().map(|range| tokens_in(&document.tokens, *range).len() as u64).sum()
}

fn stretches(
    document: &Document,
    schema: &Schema,
    sides: [&Annotation; 2],
    ranges: &[Range],
    by_sentence: bool,
) -> Vec<Stretch> {
    let (text, id) = (Range::of(&document.text), Arc::<str>::from(document.id.as_str()));
    let stretch = |piece: Range, sides: [&Annotation; 2]| {
        let words = words_in(document, &common(&[piece], ranges));
        (words > 0).then(|| Stretch { document: id.clone(), words, sums: sums(schema, sides) })
    };
    let narrow = (ranges != [text]).then(|| sides.map(|side| narrowed(schema, side, ranges)));
    let sides = narrow.as_ref().map_or(sides, |narrow| narrow.each_ref());
    if !by_sentence {
        return stretch(text, sides).into_iter().collect();
    }
    let pieces = pieces(schema, &sides, &document.sentences, text);
    let [keys, responses] = sides.map(|side| split(schema, side, &pieces, text));
    let parts = pieces.iter().zip(keys.iter().zip(&responses));
    parts.filter_map(|(piece, (key, response))| stretch(*piece, [key, response])).collect()
}

/// Those of the layer's headline measure or, for mentions, of the same words with the same label.
fn sums(schema: &Schema, [key, response]: [&Annotation; 2]) -> Sums {
    let numbers: Vec<i64> = match Measure::headline(schema) {
        Some(measure) => {
            let tallies = score(schema, key, response);
            measure.parts().iter().flat_map(|part| tallies.get(*part).numbers()).collect()
        }
        None => {
            let typed = |span: &Span| digest((span.range(), &span.fragments, &span.label));
            let [key, response] =
                [key, response].map(|side| side.spans.iter().map(typed).collect::<HashSet<_>>());
            let right = key.intersection(&response).count();
            [right, key.len(), right, response.len()].map(|count| count as i64).into()
        }
    };
    std::array::from_fn(|at| numbers.get(at).map_or(0.0, |number| *number as f64))
}
