//! Short ways to write a study. Every position of a text is one token.

use goldlens_metrics::agreement::{Agreement, Figure, Study};
use goldlens_model::{Annotation, DocumentLayer, Link, Range, Span, Style};

/// A text's length, and what each person marked in it; `None` where they did not annotate it.
pub type Unit = (i32, Vec<Option<DocumentLayer>>);

/// `0..2 PER; 4..5 LOC dbr:Oslo`.
pub fn layer(marks: &str) -> Option<DocumentLayer> {
    let span = |mark: &str| {
        let fields: Vec<&str> = mark.split(' ').collect();
        let (start, end) = fields[0].split_once("..").unwrap();
        Span::new(Range::new(start.parse().unwrap(), end.parse().unwrap()), fields[1])
            .linked(fields.get(2).map(|link| Link::parse(link).unwrap()))
    };
    of_spans(marks.split("; ").filter(|mark| !mark.is_empty()).map(span).collect())
}

pub fn of_spans(spans: Vec<Span>) -> Option<DocumentLayer> {
    Some(DocumentLayer { annotation: Annotation::of_spans(spans), covered: None })
}

/// One token, and each person's label for it; a dot is no answer.
pub fn item(labels: &str) -> Unit {
    (1, labels.chars().map(|label| layer(&format!("0..1 {label}")).filter(|_| label != '.')).collect())
}

pub fn study(style: Style, units: &[Unit]) -> Study {
    let layers = units.iter().flat_map(|(_, layers)| layers.iter().flatten());
    let labels = layers.flat_map(|layer| &layer.annotation.spans).map(|span| span.label.clone());
    let mut study =
        Study::new(style, labels.collect::<std::collections::BTreeSet<_>>().into_iter().collect());
    for (length, layers) in units {
        let tokens: Vec<Range> = (0..*length).map(|start| Range::new(start, start + 1)).collect();
        study.add(Range::new(0, *length), &tokens, &layers.iter().map(Option::as_ref).collect::<Vec<_>>());
    }
    study
}

/// The people are called A, B, C and so on.
pub fn measure_as(style: Style, units: &[Unit]) -> Agreement {
    let people: Vec<String> = ('A'..).take(units[0].1.len()).map(String::from).collect();
    study(style, units).finish(&people)
}

pub fn measure(units: &[Unit]) -> Agreement {
    measure_as(Style::Nested, units)
}

/// One text of 20 tokens.
pub fn between(first: &str, second: &str) -> Agreement {
    measure(&[(20, vec![layer(first), layer(second)])])
}

pub fn overall(agreement: &Agreement) -> [Figure; 8] {
    let of = &agreement.measures;
    let on_tokens = [of.token_agreement, agreement.cohen_kappa, of.fleiss_kappa, of.nominal_alpha];
    let on_spans = [of.exact_f1, of.overlap_f1, of.link_agreement, of.unitizing_alpha];
    [on_spans, on_tokens].concat().try_into().unwrap()
}

#[track_caller]
pub fn assert_near(figure: Figure, expected: f64, within: f64) {
    assert!(
        figure.value.is_some_and(|value| (value - expected).abs() <= within),
        "{figure:?}, not {expected}"
    );
}
