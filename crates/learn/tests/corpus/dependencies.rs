//! Trees for Korean and English, given the gold morphology and without it.

use goldlens_learn::Model;
use goldlens_metrics::measures::Measure;
use goldlens_model::{Document, LayerKind};

use crate::shared::{evaluate, load, train};

/// UAS and LAS, punctuation included.
fn scores(name: &str, model: &Model, documents: &[Document]) -> [f64; 2] {
    let tallies = evaluate(model, documents);
    let [uas, las] = [Measure::Uas, Measure::Las].map(|measure| 100.0 * tallies.score(measure).unwrap().f1);
    println!("{name}: UAS {uas:.1}, LAS {las:.1}");
    [uas, las]
}

/// With the morphology, and then without.
fn measure(name: &str, training: &str, test: &str) -> Option<[[f64; 2]; 2]> {
    let (model, mut test) = (train(LayerKind::Dependencies, &load(training)?), load(test)?);
    let given = scores(&format!("{name}, given morphology"), &model, &test);
    for document in &mut test {
        document.layers.remove(LayerKind::Morphology.name());
    }
    Some([given, scores(&format!("{name}, from tokens"), &model, &test)])
}

#[test]
fn korean_gsd() {
    let figures =
        measure("Korean GSD", "ud-ko-gsd/ko_gsd-ud-train.conllu", "ud-ko-gsd/ko_gsd-ud-test.conllu");
    let Some([[uas, _], [bare_uas, _]]) = figures else { return };
    assert!(uas >= 80.0 && bare_uas >= 70.0);
}

#[test]
fn english_gum() {
    let figures = measure("GUM", "ud-en-gum/train", "ud-en-gum/en_gum-ud-test.conllu");
    let Some([[_, las], [_, bare_las]]) = figures else { return };
    assert!(las >= 75.0 && bare_las >= 60.0);
}
