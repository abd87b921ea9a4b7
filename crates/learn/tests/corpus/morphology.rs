//! Morphemes, tags and lemmas on the treebanks' test files.

use goldlens_metrics::measures::{Measure, Tallies};
use goldlens_model::LayerKind;

use crate::shared::{evaluate, load, train};

/// The percentages of the gold's words that are found, segmented right and tagged right.
fn accuracies(training: &str, test: &str) -> Option<[f64; 3]> {
    let model = train(LayerKind::Morphology, &load(training)?);
    let tallies: Tallies = evaluate(&model, &load(test)?);
    let percent = |measure| 100.0 * tallies.score(measure).unwrap().recall;
    tallies.iter().for_each(|(measure, _)| println!("{test}: {measure:?} {:.2}", percent(measure)));
    Some([Measure::Words, Measure::Segmentation, Measure::Tags].map(percent))
}

#[test]
fn korean_morphemes() {
    let files = ["train", "test"].map(|part| format!("ud-ko-gsd/ko_gsd-ud-{part}.conllu"));
    let Some([_, segmented, tagged]) = accuracies(&files[0], &files[1]) else { return };
    assert!(segmented >= 90.0 && tagged >= 85.0);
}

/// With universal tags, a word's one segment is its lemma.
#[test]
fn english_words_lemmas_and_tags() {
    let Some([words, lemmas, tags]) = accuracies("ud-en-gum/train", "ud-en-gum/en_gum-ud-test.conllu") else {
        return;
    };
    assert!(words >= 99.0 && lemmas >= 95.0 && tags >= 91.0);
}
