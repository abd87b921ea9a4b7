//! How unsure a model is of a unit: the share of its answers there that it can be expected to have wrong.
//!
//! A sum would prefer long units, and a plain mean those with one span. So the mean is drawn towards the model's usual
//! doubt. Marking nothing is an answer without a confidence, so it is judged by how often it proves wrong on gold.

use goldlens_model::Annotation;
use serde::{Deserialize, Serialize};

/// The usual doubt counts as this many more answers.
const PRIOR_WEIGHT: f64 = 2.0;

/// What a model did on gold that it has not learnt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    spans: u32,
    /// The sum over those spans.
    doubt: f64,
    /// Units in which it marked nothing, and those of them in which the gold has something.
    silent: u32,
    missed: u32,
}

impl Scale {
    pub fn note(&mut self, predicted: &Annotation, gold: &Annotation) {
        let (doubt, spans) = summed(predicted);
        self.doubt += doubt;
        self.spans += spans;
        self.silent += u32::from(spans == 0);
        self.missed += u32::from(spans == 0 && !gold.is_empty());
    }

    /// From 0 to 1.
    pub fn doubt(&self, predicted: &Annotation) -> f64 {
        let (wrong, answers) = match summed(predicted) {
            (_, 0) => (f64::from(self.missed), self.silent),
            marked => marked,
        };
        let usual = (self.doubt + 0.5) / f64::from(self.spans + 1);
        (wrong + PRIOR_WEIGHT * usual) / (f64::from(answers) + PRIOR_WEIGHT)
    }
}

fn summed(predicted: &Annotation) -> (f64, u32) {
    let confidences = predicted.spans.iter().filter_map(|span| span.confidence);
    confidences.fold((0.0, 0), |(sum, count), confidence| (sum + 1.0 - f64::from(confidence), count + 1))
}

#[cfg(test)]
mod tests {
    use goldlens_model::Span;
    use proptest::prelude::*;

    use super::*;

    fn sure(confidences: &[f64]) -> Annotation {
        let span = |confidence: &f64| Span { confidence: Some((*confidence).into()), ..Span::default() };
        Annotation::of_spans(confidences.iter().map(span).collect())
    }

    /// A model that is usually 0.9 sure, and has marked nothing in 20 units.
    fn scale(missed: usize) -> Scale {
        let mut scale = Scale::default();
        scale.note(&sure(&[0.9; 500]), &sure(&[1.0]));
        (0..20).for_each(|unit| scale.note(&sure(&[]), &sure(&[1.0][..usize::from(unit < missed)])));
        scale
    }

    #[test]
    fn length_alone_adds_no_doubt() {
        let doubt = |confidences: &[f64]| scale(0).doubt(&sure(confidences));
        assert!((doubt(&[0.9; 200]) - doubt(&[0.9])).abs() < 0.002);
        assert!(doubt(&[0.5]) > doubt(&[0.85; 200]));
        assert!(doubt(&[0.6; 8]) > doubt(&[0.55]), "nor does a lone span outweigh many that are as weak");
    }

    #[test]
    fn marking_nothing_is_as_doubtful_as_it_has_proved_wrong() {
        let (reliable, careless) = (scale(0), scale(12));
        assert!(reliable.doubt(&sure(&[])) < reliable.doubt(&sure(&[0.95])));
        assert!(careless.doubt(&sure(&[])) > careless.doubt(&sure(&[0.6; 3])));
    }

    proptest! {
        #[test]
        fn a_surer_span_never_adds_doubt(mut spans in prop::collection::vec(0.0..=1.0, 1..30), missed in 0..20_usize) {
            let before = scale(missed).doubt(&sure(&spans));
            spans[0] = 1.0;
            prop_assert!((0.0..=before + 1e-9).contains(&scale(missed).doubt(&sure(&spans))) && before <= 1.0);
        }
    }
}
