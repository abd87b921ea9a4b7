//! Runs public models, which it downloads, when `GOLDLENS_TEST_MODELS` is set.

use goldlens_encoder::{SentenceEncoder, TokenClassifier};

const PARAPHRASES: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

fn is_wanted() -> bool {
    std::env::var_os("GOLDLENS_TEST_MODELS").is_some()
}

#[test]
fn translations_lie_closer_than_other_sentences() {
    if !is_wanted() {
        return;
    }
    let encoder = SentenceEncoder::open(PARAPHRASES, &mut |_, _| ()).unwrap();
    let long = "word ".repeat(100_000);
    let texts = [
        "The dog sleeps in the garden.",
        "Ο σκύλος κοιμάται στον κήπο.",
        "Taxes rose again in March.",
        "",
        &long,
    ];
    let vectors = encoder.embed(&texts).unwrap();
    let likeness = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    assert!(likeness(&vectors[0], &vectors[1]) > 0.9);
    assert!(likeness(&vectors[0], &vectors[2]) < 0.2);
    assert!(
        likeness(&vectors[1], &encoder.embed(&texts[1..2]).unwrap()[0]) > 0.9999,
        "its neighbours do not matter"
    );

    let refusal = TokenClassifier::open(PARAPHRASES, &mut |_, _| ()).err().unwrap();
    assert!(refusal.to_string().contains("not a token-classification model"));
}

#[test]
fn names_are_tagged_also_beyond_the_first_window() {
    if !is_wanted() {
        return;
    }
    let classifier = TokenClassifier::open("dslim/bert-base-NER", &mut |_, _| ()).unwrap();
    let short: Vec<&str> = "My name is Wolfgang and I live in Berlin".split(' ').collect();
    let long = [&["It", "rained", "\u{200b}", "."].repeat(140), &short[..]].concat();
    let classified = classifier.classify(&[&short, &long]).unwrap();
    let chance = |sentence: usize, word: usize, label: &str| {
        let labels = classifier.labels();
        classified[sentence][word * labels.len() + labels.iter().position(|known| known == label).unwrap()]
    };
    // The figures that Transformers gives for the example on the model's card.
    assert!((chance(0, 3, "B-PER") - 0.999_014).abs() < 1e-5, "{}", chance(0, 3, "B-PER"));
    assert!((chance(0, 8, "B-LOC") - 0.999_645).abs() < 1e-5, "{}", chance(0, 8, "B-LOC"));
    for (word, label) in [(563, "B-PER"), (567, "O"), (568, "B-LOC")] {
        assert!(chance(1, word, label) > 0.9, "{}: {}", long[word], chance(1, word, label));
    }
}
