//! Scoring a run against the gold.

mod layers;
mod mentions;
mod pairing;
mod statistics;
mod tables;

use goldlens_metrics::scoring::{Answer, Metric, Scores, Scoring, ScoringRules, Subset};
use goldlens_model::{Document, DocumentLayer, Link, Offset, Range, Span};

/// From `born in [Oslo|LOC|dbr:Oslo] [today]`. Further links follow after further bars.
fn document(id: &str, marked: &str) -> Document {
    let (mut text, mut layer) = (String::new(), DocumentLayer::default());
    for (position, piece) in marked.split(['[', ']']).enumerate() {
        let (mut parts, start) = (piece.split('|'), Offset::end_of(&text));
        text.push_str(parts.next().unwrap());
        if position % 2 == 1 {
            let span =
                Span::new(Range { start, end: Offset::end_of(&text) }, parts.next().unwrap_or_default());
            let mut links = parts.map(|link| Link::parse(link).unwrap());
            layer.annotation.spans.push(Span { link: links.next(), other_links: links.collect(), ..span });
        }
    }
    Document { id: id.into(), text, layers: [("entities".into(), layer)].into(), ..Document::default() }
}

fn layer(document: &Document) -> &DocumentLayer {
    &document.layers["entities"]
}

fn scored(rules: ScoringRules, pairs: &[[Document; 2]]) -> Scores {
    let mut scoring = Scoring::new(rules);
    pairs.iter().for_each(|[gold, run]| scoring.add(gold, layer(gold), Answer::Given(layer(run))));
    scoring.finish()
}

fn metric(scores: &Scores, name: &str) -> Metric {
    Metric::named(&scores.rules().schema, name).expect(name)
}

/// Precision, recall and the one figure, to two places.
fn figures(scores: &Scores, name: &str) -> String {
    let figure = scores.figure(metric(scores, name), &Subset::all());
    let shown = |ratio: Option<f64>| ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"));
    [figure.precision, figure.recall, figure.value].map(shown).join(" ")
}

/// Each error's kind, and what the gold and the run say.
fn errors(scores: &Scores, name: &str, [gold, run]: &[Document; 2]) -> Vec<String> {
    let found =
        scores.mistakes(metric(scores, name), &Subset::all(), gold, layer(gold), Answer::Given(layer(run)));
    let lines = found.into_iter().map(|mistake| {
        let sides = [mistake.gold, mistake.system].into_iter().flatten().map(|said| said.to_string());
        format!("{}: {}", mistake.kind.name(), Vec::from_iter(sides).join(" / "))
    });
    lines.collect()
}
