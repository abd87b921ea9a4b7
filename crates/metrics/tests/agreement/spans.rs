//! Cases that agreement figures are known to get wrong.

use goldlens_metrics::agreement::{CellKind, Undefined};
use goldlens_model::Style;

use crate::notation::*;

const FIVE: &str = "0..2 PER; 3..4 PER; 6..7 LOC; 9..11 ORG; 13..14 LOC";

#[test]
fn without_shared_units_there_is_no_number() {
    let agreement = measure(&[(5, vec![layer("0..1 PER"), None]), (5, vec![None, layer("0..1 PER")])]);
    for figure in overall(&agreement).into_iter().chain([agreement.pairs[0].cohen_kappa]) {
        assert_eq!((figure.value, figure.interval, figure.count), (None, None, 0));
        assert_eq!(figure.undefined.unwrap().to_string(), "No shared units");
    }
}

#[test]
fn one_match_in_five_is_a_third_and_a_near_miss_is_nothing() {
    let exact = between(FIVE, "0..2 PER").measures;
    assert_near(exact.exact_f1, 1.0 / 3.0, 1e-12);

    let near = between(FIVE, "0..1 PER").measures;
    assert_near(near.exact_f1, 0.0, 0.0);
    assert_near(near.overlap_f1, 1.0 / 3.0, 1e-12);
    assert_eq!([near.exact_f1.count, near.unitizing_alpha.count, near.nominal_alpha.count], [6, 6, 20]);
}

#[test]
fn one_label_throughout_leaves_chance_corrected_figures_undefined() {
    let agreement = measure(&vec![item("PP"); 10]);
    let of = &agreement.measures;
    assert_eq!((of.token_agreement.value, of.token_agreement.count), (Some(1.0), 10));
    // Ten of ten is no proof of always.
    assert_eq!(of.token_agreement.interval.unwrap().map(|end| (end * 100.0).round()), [69.0, 100.0]);
    let corrected = [agreement.cohen_kappa, of.fleiss_kappa, of.nominal_alpha, of.unitizing_alpha];
    for figure in corrected.into_iter().chain([agreement.labels[0].nominal_alpha]) {
        assert_eq!((figure.value, figure.undefined), (None, Some(Undefined::NoVariation)));
    }
}

#[test]
fn rounding_does_not_give_a_value_to_a_large_study_without_variation() {
    let units: Vec<Unit> = (0..300).map(|unit| (997, vec![layer(""); 7 - unit % 5])).collect();
    let agreement = measure(&units);
    for figure in [agreement.cohen_kappa, agreement.measures.fleiss_kappa, agreement.measures.nominal_alpha] {
        assert_eq!(figure.undefined, Some(Undefined::NoVariation), "{figure:?}");
    }
}

#[test]
fn nothing_marked_is_not_full_agreement_on_spans() {
    let of = between("", "").measures;
    assert_eq!([of.exact_f1.undefined, of.unitizing_alpha.undefined], [Some(Undefined::NothingMarked); 2]);
    assert_eq!(of.link_agreement.undefined, Some(Undefined::NoLinks));
    assert_eq!(of.fleiss_kappa.undefined, Some(Undefined::NoVariation));
}

#[test]
fn the_order_of_entry_does_not_matter() {
    let marks = ["0..2 PER NIL", "0..2 ORG NIL", "3..4 PER dbr:Kim", "6..9 LOC", "7..8 ORG"];
    let reversed: Vec<&str> = marks.into_iter().rev().collect();
    for style in [Style::Min, Style::Nested] {
        let agreement =
            measure_as(style, &[(20, vec![layer(&marks.join("; ")), layer(&reversed.join("; "))])]);
        overall(&agreement).into_iter().for_each(|figure| assert_near(figure, 1.0, 1e-12));
    }
}

#[test]
fn rotating_pairs_give_a_pooled_figure_and_one_for_each_pair() {
    let (both, one) = (layer("0..1 PER; 2..3 LOC"), layer("0..1 PER"));
    let agreement = measure(&[
        (4, vec![both.clone(), both.clone(), None]),
        (4, vec![both.clone(), both.clone(), None]),
        (4, vec![both.clone(), None, one]),
        (4, vec![None, both, layer("")]),
    ]);
    let pairs: Vec<_> =
        agreement.pairs.iter().map(|p| (p.people.concat(), p.units, p.exact_f1.value)).collect();
    assert_eq!(
        pairs,
        [("AB".into(), 2, Some(1.0)), ("AC".into(), 1, Some(2.0 / 3.0)), ("BC".into(), 1, Some(0.0))]
    );
    assert_eq!((agreement.measures.units, agreement.measures.exact_f1.count), (4, 13));
    assert_near(agreement.measures.exact_f1, 10.0 / 13.0, 1e-12);
    // Three tokens differ, where chance would have 5, 2.25 and 2.
    assert_near(agreement.cohen_kappa, 1.0 - 3.0 / 9.25, 1e-12);
}

#[test]
fn a_unit_with_many_versions_counts_each_version_once() {
    let agreement = measure(&[item("PPPP"), item("PL..")]);
    assert_near(agreement.measures.exact_f1, 4.0 / 6.0, 1e-12);
    assert_near(agreement.pairs[0].exact_f1, 0.5, 1e-12);
}

#[test]
fn inner_spans_count_only_in_the_nested_style() {
    let unit = [(9, vec![layer("0..3 ORG; 2..3 LOC"), layer("0..3 ORG")])];
    let min = measure_as(Style::Min, &unit).measures;
    assert_eq!([min.exact_f1.value, min.unitizing_alpha.value, min.nominal_alpha.value], [Some(1.0); 3]);
    assert_eq!(study(Style::Min, &unit).parts, 1);
    assert_near(measure(&unit).measures.exact_f1, 2.0 / 3.0, 1e-12);
}

#[test]
fn a_long_span_overlaps_only_one_short_one() {
    assert_near(between("0..6 PER", "0..2 PER; 3..6 PER").measures.overlap_f1, 2.0 / 3.0, 1e-12);
}

#[test]
fn links_agree_by_entity_and_unlinked_is_not_nil() {
    let agreement = between(
        "0..1 L dbr:Oslo; 1..2 L NIL:a; 2..3 L NIL; 3..4 L dbr:Rome; 4..5 L",
        "0..1 L https://en.wikipedia.org/wiki/Oslo; 1..2 L NIL:b; 2..3 L; 3..4 L dbr:Roma; 4..5 L",
    );
    assert_eq!(
        (agreement.measures.link_agreement.value, agreement.measures.link_agreement.count),
        (Some(0.5), 4)
    );
    assert_eq!(agreement.cell(CellKind::Link, "L", ""), 2);
}

#[test]
fn the_matrix_tells_labels_boundaries_and_omissions_apart() {
    let agreement = between(FIVE, "0..2 PER; 3..4 ORG; 9..10 ORG; 13..15 PER; 17..18 ORG");
    let cells: Vec<_> =
        agreement.confusion.iter().map(|c| (c.kind, c.label.as_str(), c.other.as_deref(), c.count)).collect();
    let expected = [
        (CellKind::NotMarked, "LOC", None, 1),
        (CellKind::Label, "LOC", Some("PER"), 1),
        (CellKind::Boundary, "ORG", None, 1),
        (CellKind::NotMarked, "ORG", None, 1),
        (CellKind::Label, "ORG", Some("PER"), 1),
        (CellKind::Same, "PER", None, 1),
    ];
    assert_eq!(cells, expected);
    assert_eq!(agreement.cell(CellKind::Label, "PER", "ORG"), 1);
}
