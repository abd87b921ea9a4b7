//! What holds for any annotations, and how the estimates behave on simulated ones.

use goldlens_metrics::agreement::{CellKind, Counts, Marking, RunningCounts, compare};
use goldlens_model::{Annotation, Range, Span, Style};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::notation::*;

const LENGTH: i32 = 12;

fn spans() -> impl Strategy<Value = Vec<Span>> {
    let span = (0..LENGTH, 0..4, 1..3u8);
    let span = span.prop_map(|(start, length, label): (_, i32, u8)| {
        Span::new(Range::new(start, LENGTH.min(start + length)), label.to_string())
    });
    prop::collection::vec(span, 0..6)
}

/// The largest matching, by trying them all.
fn most_pairs(first: &[Span], second: &[Span]) -> usize {
    let Some((span, rest)) = first.split_first() else { return 0 };
    let fits = |at: &usize| second[*at].label == span.label && second[*at].range().overlaps(span.range());
    let paired = (0..second.len())
        .filter(fits)
        .map(|at| 1 + most_pairs(rest, &[&second[..at], &second[at + 1..]].concat()));
    paired.fold(most_pairs(rest, second), usize::max)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn swapping_the_people_changes_nothing(first in spans(), second in spans()) {
        let [one, other] = [[&first, &second], [&second, &first]]
            .map(|versions| measure(&[(LENGTH, versions.map(|spans| of_spans(spans.clone())).into())]));
        prop_assert_eq!(&one.confusion, &other.confusion);
        for (a, b) in overall(&one).into_iter().zip(overall(&other)) {
            prop_assert_eq!((a.count, a.undefined), (b.count, b.undefined));
            prop_assert!(a.value.zip(b.value).is_none_or(|(a, b)| (a - b).abs() < 1e-9 && a <= 1.0 + 1e-9));
        }
        let mentions = |kind| match kind { CellKind::NotMarked => 1, CellKind::Link => 0, _ => 2 };
        let in_matrix: u64 = one.confusion.iter().map(|cell| cell.count * mentions(cell.kind)).sum();
        prop_assert_eq!(in_matrix as usize, first.len() + second.len());
    }

    #[test]
    fn overlaps_are_paired_as_well_as_can_be(mut first in spans(), mut second in spans()) {
        first.retain(|span| !span.range().is_empty() && !second.contains(span));
        second.retain(|span| !span.range().is_empty());
        let best = most_pairs(&first, &second);
        let f1 = measure(&[(LENGTH, vec![of_spans(first), of_spans(second)])]).measures.overlap_f1;
        prop_assert_eq!((f1.value.unwrap_or(0.0) * f1.count as f64).round() as usize, 2 * best);
    }

    #[test]
    fn counts_survive_storage_and_subtraction(units in prop::collection::vec([spans(), spans(), spans()], 1..5)) {
        let tokens: Vec<Range> = (0..LENGTH).map(|start| Range::new(start, start + 1)).collect();
        let marking = |spans| Marking::new(&Annotation::of_spans(spans), Style::Nested, |label| label.parse().unwrap());
        let counts: Vec<Counts> =
            (0..).zip(units).map(|(unit, versions)| compare(unit, &tokens, &versions.map(marking)).overall).collect();
        let mut sum = RunningCounts::default();
        sum.add(&Counts::from_bytes(&counts.iter().sum::<Counts>().to_bytes()));
        sum.subtract(&counts[0]);
        prop_assert_eq!(sum.total(), counts[1..].iter().sum());
    }
}

/// Two people who each find a true span four times in five, so their F1 tends to 0.8.
fn simulated(random: &mut StdRng, units: usize, length: i32, longest: i32, density: f64) -> Vec<Unit> {
    let unit = |_| {
        let (mut truth, mut at) = (Vec::new(), 0);
        while at < length {
            let end = length.min(at + random.random_range(1..=longest));
            truth.extend(random.random_bool(density).then(|| Span::new(Range::new(at, end), "x")));
            at = end;
        }
        let mut found = || of_spans(truth.iter().filter(|_| random.random_bool(0.8)).cloned().collect());
        (length, vec![found(), found()])
    };
    (0..units).map(unit).collect()
}

#[test]
fn intervals_hold_the_true_value_about_95_times_in_100() {
    let mut random = StdRng::seed_from_u64(1);
    let tokens = [];
    let holds_truth = |_: &usize| {
        let marking = |layer: &Option<goldlens_model::DocumentLayer>| {
            Marking::new(&layer.as_ref().unwrap().annotation, Style::Min, |_| 1)
        };
        let counts = (0..).zip(simulated(&mut random, 60, 12, 3, 0.4)).map(|(unit, (_, layers))| {
            compare(unit, &tokens, &layers.iter().map(marking).collect::<Vec<_>>()).overall
        });
        let [low, high] = counts.collect::<Vec<_>>().iter().sum::<Counts>().exact_f1().interval.unwrap();
        (low..=high).contains(&0.8)
    };
    let held = (0..300).filter(holds_truth).count();
    assert!((273..=295).contains(&held), "{held} of 300");
}

#[test]
fn unitizing_alpha_over_units_is_that_of_the_units_laid_end_to_end() {
    let mut random = StdRng::seed_from_u64(1);
    for (longest, density) in [(3, 0.1), (3, 0.6), (12, 0.3), (40, 0.5)] {
        let units = simulated(&mut random, 60, 16, longest, density);
        let joined = [0, 1].map(|person| {
            let mut all = Annotation::default();
            for (position, (length, layers)) in (0..).zip(&units) {
                let mut own = layers[person].clone().unwrap().annotation;
                own.shift(goldlens_model::Offset(position * length));
                all.append(own);
            }
            of_spans(all.spans)
        });
        let exact = measure(&[(60 * 16, joined.into())]).measures.unitizing_alpha.value.unwrap();
        assert_near(measure(&units).measures.unitizing_alpha, exact, if longest <= 3 { 0.002 } else { 0.03 });
    }
}
