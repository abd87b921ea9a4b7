//! The second stage: the delivery against the gold, where their texts coincide.

use std::collections::{BTreeMap, HashMap, HashSet};

use goldlens_model::{DocumentLayer, IndexedText, LayerKind, Range, Schema, Span};

use super::carrying::ranges_of;
use super::delivered::tokens_in;
use super::issues::{amount, shortened};
use super::{
    ContentsStage, Context, DIFFERENCES_LISTED, Delivered, Difference, LayerContents, MeasuredScore, Part,
    Verdict,
};
use crate::measures::Measure;
use crate::scoring::{
    Answer, EntityMeasure, Metric, Mistake, MistakeKind, Said, Scores, Scoring, ScoringRules, Subset,
};

/// In characters, of what one side says.
const SAID: usize = 200;

#[derive(Default)]
pub(super) struct Contents {
    parts: BTreeMap<Part, Compared>,
    listed: Vec<Difference>,
}

struct Compared {
    scoring: Scoring,
    words: u64,
    differences: u64,
}

/// What the delivery leaves out of `covered` counts as missed.
fn rules(schema: &Schema) -> ScoringRules {
    ScoringRules { schema: schema.clone(), ..ScoringRules::default() }
}

/// Those that are shown. Between them, they see every difference.
fn metrics(schema: &Schema) -> Vec<Metric> {
    let is_shown = |metric: &Metric| match metric {
        Metric::Entity(EntityMeasure::Linked) => schema.links,
        Metric::Entity(own) => matches!(own, EntityMeasure::Typed | EntityMeasure::Mention),
        Metric::Layer(_) => true,
    };
    let headline = Measure::headline(schema).map_or(Metric::Entity(EntityMeasure::Typed), Metric::Layer);
    let mut metrics: Vec<Metric> = Metric::of(schema).into_iter().filter(is_shown).collect();
    metrics.sort_by_key(|metric| *metric != headline);
    metrics
}

impl Contents {
    /// `gold` is in the delivered document's offsets.
    pub fn add(&mut self, delivered: &Delivered, name: &str, schema: &Schema, gold: &DocumentLayer) {
        let (document, text) = (&delivered.document, IndexedText::new(&delivered.document.text));
        let own = &document.layers[name];
        let fresh = || Compared { scoring: Scoring::new(rules(schema)), words: 0, differences: 0 };
        let compared = self.parts.entry((document.partition.clone(), name.into())).or_insert_with(fresh);
        compared.scoring.add(document, gold, Answer::Given(own));
        let covered = ranges_of(gold, text.range());
        compared.words +=
            covered.iter().map(|range| tokens_in(&document.tokens, *range).len() as u64).sum::<u64>();
        if gold == own {
            return;
        }
        let mistakes = mistakes(delivered, schema, gold, own);
        compared.differences += mistakes.len() as u64;
        let lines = delivered.span_lines.get(name).into_iter().flatten().copied();
        let lines: HashMap<_, _> = own.annotation.spans.iter().map(|span| span.range()).zip(lines).collect();
        let said = |said: &Option<Said>| said.as_ref().map(|said| shortened(&said.to_string(), SAID));
        let difference = |mistake: &Mistake| Difference {
            layer: name.into(),
            kind: mistake.kind.name().into(),
            gold: said(&mistake.gold),
            delivered: said(&mistake.system),
            place: delivered.place_at(
                mistake.range.start,
                mistake.system.as_ref().and_then(|it| lines.get(&it.range).copied()),
            ),
            context: Context::of(&text, mistake.range),
        };
        let room = DIFFERENCES_LISTED - self.listed.len();
        self.listed.extend(mistakes.iter().take(room).map(difference));
    }

    pub fn finish(self, min_score: Option<f64>) -> ContentsStage {
        let judge = |((partition, layer), Compared { scoring, words, differences }): (Part, Compared)| {
            let measures = measured(&scoring.finish());
            let reaches =
                |least: f64| measures.first().is_some_and(|headline| headline.value >= least - 1e-12);
            let verdict = if differences == 0 || min_score.is_some_and(reaches) {
                Verdict::Pass
            } else {
                Verdict::Fail
            };
            LayerContents { partition, layer, verdict, words, measures, differences }
        };
        let layers: Vec<LayerContents> = self.parts.into_iter().map(judge).collect();
        let verdict = layers.iter().map(|layer| layer.verdict).max().unwrap_or(Verdict::CannotTell);
        let count = layers.iter().map(|layer| layer.differences).sum::<u64>();
        let found = format!("{} from the gold", amount(count, "difference"));
        let summary = match (verdict, min_score.map(|least| (1e4 * least).round() / 100.0)) {
            (Verdict::CannotTell, _) => "No text coincides with gold of the same layer.".into(),
            _ if count == 0 => "The same as the gold, wherever the texts coincide.".into(),
            (_, None) => format!("{found}. No least score was set, so any difference fails."),
            (Verdict::Pass, Some(least)) => format!("{found}. Every score is at least {least}."),
            (_, Some(least)) => format!("{found}, and a score below {least}."),
        };
        ContentsStage { verdict, summary, min_score, layers, differences: self.listed }
    }
}

/// In reading order. What several measures see is told as the first of them sees it.
fn mistakes(
    delivered: &Delivered,
    schema: &Schema,
    gold: &DocumentLayer,
    own: &DocumentLayer,
) -> Vec<Mistake> {
    let mut scoring = Scoring::new(rules(schema));
    scoring.add(&delivered.document, gold, Answer::Given(own));
    let (scores, mut told, mut all) = (scoring.finish(), HashSet::new(), Vec::new());
    let key = |mistake: &Mistake| {
        (mistake.range, [&mistake.gold, &mistake.system].map(|said| said.as_ref()?.partner))
    };
    for metric in metrics(schema).into_iter().filter(|metric| !is_implied(*metric)) {
        if scores.documents_with_mistakes(metric, &Subset::all()).is_empty() {
            continue;
        }
        let mut found =
            scores.mistakes(metric, &Subset::all(), &delivered.document, gold, Answer::Given(own));
        if found.is_empty() && metric == Metric::Entity(EntityMeasure::Linked) {
            found = foreign_links(delivered, gold, own);
        }
        if let Metric::Layer(Measure::Feature(position)) = metric {
            let name = &schema.features[usize::from(position)].name;
            let sides =
                found.iter_mut().flat_map(|mistake| [&mut mistake.gold, &mut mistake.system]).flatten();
            sides.for_each(|said| said.value = format!("{name}={}", said.value));
        } else {
            found.retain(|mistake| !told.contains(&key(mistake)));
            told.extend(found.iter().map(key));
        }
        all.extend(found);
    }
    all.sort_by_key(|mistake| mistake.range.reading_order());
    all
}

/// Scoring says nothing of links to another knowledge base than the gold's. In a delivery they are differences.
fn foreign_links(delivered: &Delivered, gold: &DocumentLayer, own: &DocumentLayer) -> Vec<Mistake> {
    let text = IndexedText::new(&delivered.document.text);
    let said = |span: &Span| Said {
        range: span.range(),
        text: text.slice(span.range()).unwrap_or_default().into(),
        value: span.label.clone(),
        link: span.link.as_ref().map(ToString::to_string),
        partner: None,
        partner_text: None,
    };
    let given: HashMap<Range, &Span> = own.annotation.spans.iter().map(|span| (span.range(), span)).collect();
    let linked = gold.annotation.spans.iter().filter(|span| span.link.is_some());
    let pairs = linked.filter_map(|span| Some((span, *given.get(&span.range())?)));
    let mistake = |(gold, own): (&Span, &Span)| Mistake {
        kind: MistakeKind::Link,
        document: delivered.document.id.clone(),
        range: gold.range(),
        gold: Some(said(gold)),
        system: Some(said(own)),
    };
    pairs.filter(|(gold, own)| gold.entity() != own.entity()).map(mistake).collect()
}

/// Whether another of the layer's measures sees all that this one does.
fn is_implied(metric: Metric) -> bool {
    use Measure::*;
    match metric {
        Metric::Entity(own) => own == EntityMeasure::Mention,
        Metric::Layer(own) if own.is_of_chains() => own != Conll,
        Metric::Layer(own) => {
            matches!(own, Segmentation | Tags | Uas | Detection | ArgumentIdentification | UnlabelledArcs)
        }
    }
}

/// The measures that are shown, the one that stands for the layer first.
pub fn measured(scores: &Scores) -> Vec<MeasuredScore> {
    let schema = &scores.rules().schema;
    let measure = |metric: Metric| {
        let (figure, about) = (scores.figure(metric, &Subset::all()), metric.describe(schema));
        let is_bare = schema.kind == LayerKind::Entities && matches!(metric, Metric::Entity(_));
        Some(MeasuredScore {
            name: about.name,
            title: if is_bare { format!("{} F1", about.title) } else { about.title },
            value: figure.value?,
            precision: figure.precision.unwrap_or_default(),
            recall: figure.recall.unwrap_or_default(),
        })
    };
    metrics(schema).into_iter().filter_map(measure).collect()
}
