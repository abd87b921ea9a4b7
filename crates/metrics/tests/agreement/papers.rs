//! The worked examples of the papers that define the measures.

use goldlens_model::{Range, Span};

use crate::notation::*;

fn table(counts: [[usize; 3]; 3]) -> Vec<Unit> {
    let cells = (0..9).map(|cell| (format!("{}{}", cell / 3, cell % 3), counts[cell / 3][cell % 3]));
    cells.flat_map(|(labels, count)| vec![item(&labels); count]).collect()
}

#[test]
fn cohen_1960() {
    let agreement = measure(&table([[88, 14, 18], [10, 40, 10], [2, 6, 12]]));
    assert_near(agreement.measures.token_agreement, 0.70, 1e-9);
    assert_near(agreement.cohen_kappa, 0.492, 5e-4);
    assert_eq!(agreement.cohen_kappa, agreement.pairs[0].cohen_kappa);
    // The paper's 95% limits are 0.384 and 0.600.
    let [low, high] = agreement.cohen_kappa.interval.unwrap();
    assert!(low < 0.492 && 0.492 < high && high - low < 0.3, "{low} to {high}");

    let below_chance = measure(&table([[25, 12, 3], [13, 2, 15], [12, 16, 2]]));
    assert_near(below_chance.cohen_kappa, (0.29 - 0.35) / (1.0 - 0.35), 1e-9);
}

#[test]
fn fleiss_1971() {
    let diagnoses = "444444 222555 233335 555555 222444 113333 333355 113334 114444 555555
        144444 124444 222333 144444 224445 333335 111455 111112 224444 133555
        555555 244444 224555 114444 144445 222224 111155 224444 133333 555555";
    let agreement = measure(&diagnoses.split_whitespace().map(item).collect::<Vec<_>>());
    assert_near(agreement.measures.token_agreement, 0.5556, 5e-5);
    assert_near(agreement.measures.fleiss_kappa, 0.430, 5e-4);
}

/// Computing Krippendorff's Alpha-Reliability (2011), example C.
#[test]
fn krippendorff_nominal_with_missing_data() {
    let values = "11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 .3..";
    let agreement = measure(&values.split(' ').map(item).collect::<Vec<_>>());
    assert_near(agreement.measures.nominal_alpha, 0.743, 5e-4);
    assert_eq!(agreement.measures.nominal_alpha.count, 11);
}

#[test]
fn krippendorff_2004_unitizing() {
    // The continuum of the book starts at 150.
    let first = layer("75..145 c; 220..250 c; 30..90 k; 150..200 k");
    let second = layer("70..150 c; 205..225 c; 250..270 c; 30..90 k; 150..200 k");
    let agreement = measure(&[(300, vec![first, second])]);
    assert_near(agreement.labels[0].unitizing_alpha, 0.7286, 1e-4);
    assert_near(agreement.labels[1].unitizing_alpha, 1.0, 0.0);
    assert_near(agreement.measures.unitizing_alpha, 0.8591, 5e-4);
}

/// The 1995 paper's values are for an endless resolution, and its formula was mended in 2004.
#[test]
fn krippendorff_1995_unitizing() {
    const STRETCH: i32 = 40;
    let marked = |ranges: &[(i32, i32)]| {
        let span = |(start, end): &(i32, i32)| Span::new(Range::new(start * STRETCH, end * STRETCH), "x");
        of_spans(ranges.iter().map(span).collect())
    };
    let check = |first, second, expected| {
        let agreement = measure(&[(24 * STRETCH, vec![marked(first), marked(second)])]);
        assert_near(agreement.measures.unitizing_alpha, expected, 0.02);
    };
    check(&[(2, 10), (14, 20)], &[(4, 8), (15, 17)], 0.553);
    check(&[(0, 18)], &[(0, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 9), (9, 10)], -0.926);
    check(&[(2, 8), (10, 12), (14, 18), (20, 22)], &[(0, 2), (4, 8), (10, 14), (16, 18), (20, 22)], 0.679);
    check(
        &[(0, 2), (2, 10), (10, 14), (14, 20), (20, 24)],
        &[(0, 4), (4, 8), (8, 15), (15, 17), (17, 24)],
        0.066,
    );
}

#[test]
fn krippendorff_1995_tokens() {
    let agreement = measure(&[(24, vec![layer("2..10 x; 14..20 x"), layer("4..8 x; 15..17 x")])]);
    assert_near(agreement.cohen_kappa, 0.385, 1e-3);
    assert_near(agreement.measures.fleiss_kappa, 0.314, 1e-3);
    assert_near(agreement.measures.nominal_alpha, 0.329, 1e-3);
    assert_near(agreement.labels[0].nominal_alpha, 0.329, 1e-3);
}
