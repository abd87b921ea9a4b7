//! The consistency verdict, over seeded trials on generated corpora.

use goldlens_metrics::measures::Measure;
use goldlens_metrics::validation::{PaperInterval, Series, Stretch, Verdict};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

/// Documents of 1 to 25 times `scale` sentences, mostly short, of which the silver set gets 75 to 95% right.
/// A sentence has up to eight mentions. In the `spoilt` section, a fifth of them are given another label.
fn corpus(seed: u64, documents: usize, scale: f64, spoilt: Option<usize>) -> Series {
    let mut random = StdRng::seed_from_u64(seed);
    let shape = |_| ((scale * 25f64.powf(random.random())) as usize, random.random_range(0.75..0.95));
    let shapes: Vec<(usize, f64)> = (0..documents).map(shape).collect();
    let (mut series, mut sentence) = (Series::default(), 0);
    let sentences = shapes.iter().map(|(length, _)| length).sum::<usize>();
    for (number, (length, ease)) in shapes.into_iter().enumerate() {
        let part = |_| {
            let section = if documents < 50 { 10 * sentence / sentences } else { 10 * number / documents };
            let chance = if spoilt == Some(section) { 0.8 * ease } else { ease };
            let mentions = random.random_range(0..=8);
            let right = (0..mentions).filter(|_| random.random_bool(chance)).count() as f64;
            let sums = std::array::from_fn(|at| [right, f64::from(mentions)][at % 2] * f64::from(at < 4));
            sentence += 1;
            Stretch { document: number.to_string().into(), words: 20, sums }
        };
        series.add((0..length).map(part).collect());
        series.words += 20 * length as u64;
    }
    series
}

/// How many of the trials pass, cannot tell, and fail.
fn verdicts(trials: u64, documents: usize, scale: f64, is_spoilt: bool) -> [u64; 3] {
    let mut counts = [0; 3];
    for seed in 0..trials {
        let spoilt = is_spoilt.then_some(seed as usize % 10);
        let outcome = corpus(seed, documents, scale, spoilt).judge(Measure::Mention, 1);
        let is_misplaced = spoilt
            .is_some_and(|section| outcome.verdict == Verdict::Fail && !outcome.sections[section].departs);
        counts[match outcome.verdict {
            Verdict::Pass => 0,
            Verdict::Fail if !is_misplaced => 2,
            _ => 1,
        }] += 1;
    }
    counts
}

#[test]
fn the_papers_interval_has_its_printed_values() {
    let scores = [22.04, 22.10, 21.99, 22.58, 22.10, 22.18, 22.26, 21.97, 22.37, 22.69];
    let PaperInterval { mean, deviation, half_width } = PaperInterval::of(&scores).unwrap();
    assert_eq!(format!("{mean:.3} {deviation:.3} {half_width:.3}"), "22.228 0.248 0.202");
}

#[test]
fn at_most_one_uniform_corpus_in_fifty_is_flagged() {
    let [passed, _, failed] = verdicts(100, 200, 1.0, false);
    assert!(failed <= 2 && passed >= 90, "{passed} passed and {failed} failed");
}

#[test]
fn nine_spoilt_sections_in_ten_are_caught() {
    let [_, _, failed] = verdicts(50, 200, 1.0, true);
    assert!(failed >= 45, "{failed}");
}

#[test]
fn a_few_documents_of_unlike_difficulty_are_not_flagged_and_a_spoilt_section_does_not_pass() {
    let [_, _, failed] = verdicts(50, 15, 2.0, false);
    let [passed, ..] = verdicts(20, 15, 2.0, true);
    assert!(failed <= 1 && passed <= 2, "{failed} flagged and {passed} passed");
}

#[test]
fn too_little_data_never_passes() {
    for documents in [0, 1, 3] {
        assert_eq!(verdicts(10, documents, 1.0, false)[0], 0, "{documents} documents");
    }
    let mut unanswered = corpus(1, 300, 1.0, None);
    assert_eq!(unanswered.judge(Measure::Mention, 1).verdict, Verdict::Pass);
    unanswered.words *= 2;
    assert_eq!(unanswered.judge(Measure::Mention, 1).verdict, Verdict::CannotTell);
}

/// The table in docs/validating.md.
#[test]
#[ignore = "takes minutes unless built with --release"]
fn sizes_at_which_the_verdict_holds() {
    let few = [(1, 100.0), (5, 20.0), (10, 10.0), (20, 5.0), (40, 5.0)];
    for (documents, scale) in
        few.into_iter().chain([50, 100, 150, 200, 500, 2000].map(|documents| (documents, 1.0)))
    {
        let [uniform, spoilt] = [false, true].map(|is_spoilt| verdicts(1000, documents, scale, is_spoilt));
        println!("{documents} documents of scale {scale}: uniform {uniform:?}, spoilt {spoilt:?}");
        assert!(uniform[2] <= 20);
    }
}
