use goldlens_metrics::scoring::{Resampled, Scores, ScoringRules, SplitField, Subset};
use goldlens_model::{Document, Range};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{document, metric, scored};

/// Each document's two mentions are both typed right, with this chance, or both wrong.
fn system(random: &mut StdRng, documents: usize, chance: f64) -> Vec<[Document; 2]> {
    let pair = |id: usize| {
        let run = if random.random_bool(chance) { "[a|X] [b|X]" } else { "[a|Y] [b|Y]" };
        ["[a|X] [b|X]", run].map(|marked| document(&id.to_string(), marked))
    };
    (0..documents).map(pair).collect()
}

fn score(pairs: &[[Document; 2]]) -> Scores {
    scored(ScoringRules::default(), pairs)
}

#[test]
fn intervals_hold_the_truth_and_the_test_is_calibrated() {
    let (mut random, all) = (StdRng::seed_from_u64(6), Subset::all());
    let (mut held, mut alarms, mut found) = (0, 0, 0);
    for _ in 0..40 {
        let [a, b, worse] = [0.7, 0.7, 0.2].map(|chance| score(&system(&mut random, 40, chance)));
        let typed = metric(&a, "typed");
        held +=
            u32::from(a.figure(typed, &all).interval.is_some_and(|[low, high]| low <= 0.7 && 0.7 <= high));
        let differs =
            |other: &Scores| u32::from(a.paired_test(other, typed, &all).unwrap().p_value.unwrap() < 0.05);
        (alarms, found) = (alarms + differs(&b), found + differs(&worse));
    }
    assert!(held >= 35 && alarms <= 4 && found >= 37, "{held} {alarms} {found}");
}

#[test]
fn grouped_documents_give_the_binomial_width_in_any_order() {
    let (mut pairs, all) = (system(&mut StdRng::seed_from_u64(6), 2500, 0.5), Subset::all());
    let scores = score(&pairs);
    let figure = scores.figure(metric(&scores, "typed"), &all);
    let [low, high] = figure.interval.unwrap();
    assert!((0.032..0.047).contains(&(high - low)), "{figure:?}");
    pairs.reverse();
    assert_eq!(score(&pairs).figure(metric(&scores, "typed"), &all), figure);
    let test = scores.paired_test(&score(&pairs[..2000]), metric(&scores, "typed"), &all).unwrap();
    assert_eq!((test.difference, test.p_value, test.documents), (0.0, Some(1.0), 2000));
}

#[test]
fn one_document_is_resampled_by_sentence() {
    let mut pair = ["[a|X] ".repeat(10), "[a|X] a ".repeat(5)].map(|marked| document("d", &marked));
    assert_eq!(score(std::slice::from_ref(&pair)).report(&Subset::all()).measures[0].figure.interval, None);
    pair[0].sentences = (0..10).map(|at| Range::new(at * 2, at * 2 + 1)).collect();
    let report = score(&[pair]).report(&Subset::all());
    assert_eq!(
        (report.resampled, report.measures[0].figure.interval.is_some()),
        (Resampled::Sentences, true)
    );
}

#[test]
fn splits_averages_and_languages() {
    let mut pairs = [
        ["[a|X] [b|X] [c|X] [d|Y]"; 2].map(|marked| document("1", marked)),
        ["[a|X] [b|Y] [c|X]", "[a|X] b c"].map(|marked| document("2", marked)),
        ["a"; 2].map(|marked| document("3", marked)),
    ];
    (pairs[0][0].language, pairs[1][0].language) = (Some("es".into()), Some("en".into()));
    pairs[1][0].sets = vec!["core".into(), "test".into()];
    pairs[0][0].meta.insert("year".into(), 2020.into());
    let (scores, all) = (score(&pairs), Subset::all());
    let typed = metric(&scores, "typed");
    let split = |field: &str| {
        let rows = scores.split(typed, &SplitField::named(field), &all).unwrap().rows;
        Vec::from_iter(rows.iter().map(|row| format!("{}={:.2}", row.group, row.figure.value.unwrap())))
            .join(" ")
    };
    assert_eq!(
        ["set", "year", "type"].map(split),
        ["=1.00 core=0.50 test=0.50", "=0.50 2020=1.00", "X=0.89 Y=0.67"]
    );
    let averaged = &scores.report(&all).measures[1];
    assert_eq!((averaged.macro_by_document.f1, averaged.macro_by_document.count), (Some(0.75), 2));
    assert_eq!(format!("{:.4}", averaged.macro_by_type.unwrap().f1.unwrap()), "0.7778");
    let shares = scores.languages(typed, &all, "es").into_iter().map(|row| (row.language, row.share));
    assert_eq!(Vec::from_iter(shares), [("es".into(), Some(1.0)), ("en".into(), Some(0.5))]);
}

/// Rosales-Méndez, Poblete and Hogan (2017) give 0.620 against 0.721 as 85.99%.
#[test]
fn a_share_is_the_ratio_of_two_f1() {
    let pairs = [("en", 721), ("es", 620)].map(|(language, right)| {
        let marked = ["[a|X] ".repeat(1000), "[a|X] ".repeat(right) + &"[a|Y] ".repeat(1000 - right)];
        marked.map(|marked| Document { language: Some(language.into()), ..document(language, &marked) })
    });
    let scores = score(&pairs);
    let share = scores.languages(metric(&scores, "typed"), &Subset::all(), "en")[1].share;
    assert_eq!(format!("{:.2}", share.unwrap() * 100.0), "85.99");
}
