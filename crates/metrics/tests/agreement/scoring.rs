//! Each layer's measures between a key and a response, worked by hand.

use goldlens_metrics::measures::Measure::{self, *};
use goldlens_metrics::measures::{Tallies, score};
use goldlens_model::{Annotation, Chain, FeatureKind, FeatureSpec, Label, LayerKind, Range, Schema, Span};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::layers::*;

fn scored(kind: LayerKind, write: fn(&str) -> Annotation, key: &str, response: &str) -> Tallies {
    score(&Schema::of_kind(kind), &write(key), &write(response))
}

/// Each with its recall and its precision.
#[track_caller]
fn check(tallies: &Tallies, expected: &[(Measure, f64, f64)]) {
    for &(measure, recall, precision) in expected {
        let score = tallies.score(measure).unwrap();
        let error = (score.recall - recall).abs() + (score.precision - precision).abs();
        assert!(error < 1e-6, "{measure:?}: {score:?}");
    }
}

#[test]
fn segmentation_and_tags_are_scored_apart() {
    let key = "나/NP+는/JX 하/VV+았/EP+다/EF 배/NNG 들/VV+어/EC";
    let response = "날/NP+ㄴ/JX 했/VV+다/EF 배/NNP \u{1103}\u{1173}\u{11af}/VV+어/EC";
    let tallies = scored(LayerKind::Morphology, morphology, key, response);
    check(
        &tallies,
        &[(Segmentation, 0.5, 0.5), (Tags, 0.5, 0.5), (Morphemes, 3. / 8., 3. / 7.), (Words, 1., 1.)],
    );
}

#[test]
fn words_are_aligned_by_place() {
    let key = morphology("del/ADP mar/NOUN");
    let mut split = morphology("de/ADP mar/NOUN");
    split.spans[0].morpheme = Some(0);
    split.spans.push(Span { morpheme: Some(1), ..morphology("el/DET").spans.remove(0) });
    let tallies = score(&Schema::of_kind(LayerKind::Morphology), &key, &split);
    check(&tallies, &[(Words, 0.5, 1. / 3.), (Tags, 0.5, 1. / 3.)]);
}

#[test]
fn any_accepted_sense_is_right_and_several_answers_share_the_credit() {
    let tallies = scored(LayerKind::Senses, senses, "a|b c d e - NONE", "b c|x x - y NONE");
    check(&tallies, &[(Accuracy, 2.5 / 5., 2.5 / 4.), (Senses, 2.5 / 5., 2.5 / 5.)]);
}

#[test]
fn a_dropped_subject_is_detected_and_then_resolved() {
    let tallies =
        scored(LayerKind::ZeroAnaphora, zeros, "2>0 4>0 6>speaker 8>-5", "2>0 4>1 6>hearer 7>0 8>-5");
    check(&tallies, &[(Detection, 1., 0.8), (Antecedent, 0.5, 0.4)]);
}

#[test]
fn subtypes_count_only_where_they_are_asked_for() {
    let (key, response) = ("2>nmod:poss 3>nsubj 0>root 3>obj 3>punct", "2>nmod 3>obj 0>root 3>obj 4>punct");
    let tallies = scored(LayerKind::Dependencies, tree, key, response);
    check(&tallies, &[(Uas, 0.8, 0.8), (Las, 0.6, 0.6), (LasSubtypes, 0.4, 0.4)]);
}

#[test]
fn an_argument_counts_once_for_each_of_its_predicates() {
    let (key, response) =
        ("1 go.01 0=ARG0 2=ARG4; 3 see.01 0=ARG0", "1 go.02 0=ARG0 2=ARG1; 3 see.01; 5 be.01 0=ARG1 4=ARG2");
    let expected = [
        (Predicates, 1., 2. / 3.),
        (Senses, 0.5, 1. / 3.),
        (ArgumentIdentification, 2. / 3., 0.5),
        (ArgumentClassification, 1. / 3., 0.25),
    ];
    check(&scored(LayerKind::Roles, roles, key, response), &expected);
}

/// The example of Pradhan et al. (2014), whose LEA is worked in Moosavi and Strube (2016).
#[test]
fn chains_have_the_published_values() {
    let tallies = scored(LayerKind::Coreference, chains, "abc defg", "ab cd fghi");
    let expected = [
        (Mention, 6. / 7., 6. / 8.),
        (Muc, 0.4, 0.4),
        (BCubed, 35. / 84., 0.5),
        (CeafM, 4. / 7., 0.5),
        (CeafE, 0.65, 1.3 / 3.),
        (Blanc, (2. / 9. + 8. / 12.) / 2., (2. / 8. + 8. / 20.) / 2.),
        (Lea, 5. / 21., 1. / 3.),
    ];
    check(&tallies, &expected);
    assert!((tallies.score(Conll).unwrap().f1 - (0.4 + 5. / 11. + 0.52) / 3.).abs() < 1e-6);
}

#[test]
fn singletons_alone_have_no_muc_and_a_full_mean() {
    let tallies = scored(LayerKind::Coreference, chains, "a b", "a b");
    assert_eq!((tallies.score(Muc), tallies.score(Conll).unwrap().f1), (None, 1.0));
}

/// Every entity overlaps two of the other side's, so all are one component.
#[test]
fn a_long_tangled_document_is_matched() {
    let paired_from = |first: usize| {
        let span =
            |at: i32| Span { id: Some(at.to_string()), ..Span::new(Range::new(at, at + 1), "mention") };
        let chain = |at: usize| Chain { spans: vec![at.to_string(), (at + 1).to_string()] };
        let chains = (first..19_999).step_by(2).map(chain).collect();
        Annotation { chains, ..Annotation::of_spans((0..20_000).map(span).collect()) }
    };
    let tallies = score(&Schema::of_kind(LayerKind::Coreference), &paired_from(0), &paired_from(1));
    let alike = 9_998. * 0.5 + 2. * 2. / 3.;
    check(&tallies, &[(CeafM, 0.5, 0.5), (CeafE, alike / 10_000., alike / 10_001.)]);
}

#[test]
fn a_layer_of_ones_own_has_measures_for_its_arcs_and_features() {
    let schema = Schema {
        arc_labels: vec![Label::new(1, "causes", "")],
        features: vec![FeatureSpec::new("polarity", FeatureKind::Tag)],
        ..Schema::default()
    };
    let mut sides =
        ["0>1=causes 0>1=before 1>2=before 3>4=causes", "0>1=causes 1>2=causes 4>3=causes"].map(relations);
    for (side, values) in sides.iter_mut().zip([["+", "-", "+"], ["+", "+", ""]]) {
        side.spans.iter_mut().zip(values).for_each(|(span, value)| span.set_feature("polarity", value));
    }
    let expected =
        [(UnlabelledArcs, 0.5, 2. / 3.), (LabelledArcs, 0.25, 1. / 3.), (Feature(0), 1. / 3., 1. / 3.)];
    check(&score(&schema, &sides[0], &sides[1]), &expected);
    let names: Vec<String> =
        Measure::of(&schema).iter().map(|measure| measure.describe(&schema).name).collect();
    assert_eq!(names, ["labelled_arcs", "unlabelled_arcs", "feature:polarity"]);
}

/// An annotation of each kind, from the same random numbers.
fn of_each_kind(numbers: &[usize]) -> [(LayerKind, Annotation); 6] {
    let each = |between: &str, write: &dyn Fn(usize, usize) -> String| {
        numbers.iter().enumerate().map(|(at, number)| write(at, *number)).collect::<Vec<_>>().join(between)
    };
    let entity = |entity| ('a'..).zip(numbers).filter(|(_, n)| **n == entity).map(|(at, _)| at).collect();
    let entities: Vec<String> = (0..5).map(entity).collect();
    [
        (
            LayerKind::Morphology,
            morphology(&each(" ", &|_, n| format!("f{}/T{}{}", n % 2, n % 3, "+g/U".repeat(n / 4)))),
        ),
        (
            LayerKind::Senses,
            senses(&each(" ", &|_, n| if n == 0 { "-".into() } else { format!("s{}", n % 3) })),
        ),
        (LayerKind::ZeroAnaphora, zeros(&each(" ", &|at, n| format!("{}>{}", 2 * at + n / 4, n % 3)))),
        (LayerKind::Coreference, chains(&entities.join(" "))),
        (
            LayerKind::Dependencies,
            tree(&each(" ", &|at, n| format!("{}>r{}:s{}", n % (at + 1), n % 2, n % 3))),
        ),
        (LayerKind::Roles, roles(&each("; ", &|at, n| format!("{at} p{} {}=A{}", n % 2, n % 3, n / 3)))),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn measures_are_bounded_mirrored_and_blind_to_order(
        first in prop::collection::vec(0..6usize, 1..14),
        second in prop::collection::vec(0..6usize, 1..14),
    ) {
        for ((kind, key), (_, response)) in of_each_kind(&first).into_iter().zip(of_each_kind(&second)) {
            let schema = Schema::of_kind(kind);
            let [tallies, mirrored, full] =
                [(&key, &response), (&response, &key), (&key, &key)].map(|(a, b)| score(&schema, a, b));
            for measure in Measure::of(&schema) {
                prop_assert!(full.score(measure).is_none_or(|score| (score.f1 - 1.0).abs() < 1e-6));
                let Some((score, mirrored)) = tallies.score(measure).zip(mirrored.score(measure)) else { continue };
                prop_assert!([score.precision, score.recall].iter().all(|ratio| (0.0..=1.0).contains(ratio)));
                prop_assert!(matches!(measure, Accuracy | Blanc) || (score.recall - mirrored.precision).abs() < 1e-6);
            }

            let mut shuffled = response.clone();
            shuffled.spans.reverse();
            shuffled.arcs.reverse();
            shuffled.chains.reverse();
            shuffled.rename_spans(|at, _| format!("other{at}"));
            prop_assert_eq!(&score(&schema, &key, &shuffled), &tallies);

            let mut sum = full.clone();
            sum += &tallies;
            sum -= &full;
            prop_assert_eq!(sum, tallies);
        }
    }
}
