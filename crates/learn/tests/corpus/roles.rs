//! Roles in the English file of Universal Propositions. Every fifth document is held out.

use goldlens_learn::Knowledge;
use goldlens_metrics::measures::{Measure, Tallies, score};
use goldlens_model::vocabulary::{PREDICATE, SENSE};
use goldlens_model::{Document, LayerKind, Range, Schema};

use crate::shared::{evaluate, load, train};

/// Prints every figure, and gives the F1 of argument identification.
fn report(name: &str, tallies: &Tallies) -> f64 {
    use Measure::*;
    let [identification, classification, predicates, senses] =
        [ArgumentIdentification, ArgumentClassification, Predicates, Senses]
            .map(|measure| 100.0 * tallies.score(measure).unwrap().f1);
    print!("Roles, {name}: identification {identification:.1}, classification {classification:.1}, ");
    println!("predicates {predicates:.1}, senses {senses:.1}");
    identification
}

#[test]
fn english_propositions() {
    let Some(mut documents) = load("srl-up/UP_English-EWT/en_ewt-up-test.conllu") else { return };
    let mut numbers = 1_usize..;
    let mut test: Vec<Document> =
        documents.extract_if(.., |_| numbers.next().is_some_and(|number| number.is_multiple_of(5))).collect();
    let model = train(LayerKind::Roles, &documents);

    let mut tallies = Tallies::default();
    for mut shown in test.clone() {
        let Some(key) = shown.layers.remove(LayerKind::Roles.name()) else { continue };
        // Only their places are given.
        let mut given = key.annotation.clone();
        given.retain_spans(|span| span.label == PREDICATE);
        given.spans.iter_mut().for_each(|span| span.set_feature(SENSE, ""));
        let response = model.complete(&shown, Range::of(&shown.text), &given, &Knowledge::default()).unwrap();
        tallies += &score(&Schema::of_kind(LayerKind::Roles), &key.annotation, &response);
    }
    assert!(report("given syntax and predicates", &tallies) >= 75.0);
    assert!(report("given syntax", &evaluate(&model, &test)) >= 75.0);
    for (kind, name) in
        [(LayerKind::Dependencies, "given morphology"), (LayerKind::Morphology, "from tokens")]
    {
        for document in &mut test {
            document.layers.remove(kind.name());
        }
        assert!(report(name, &evaluate(&model, &test)) >= 60.0);
    }
}
