//! Coreference on GUM.

use goldlens_learn::{Knowledge, Model};
use goldlens_metrics::measures::{Measure, Tallies, score};
use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Annotation, Document, LayerKind, Range, Schema, Span};

use crate::shared::{evaluate, load, train};

const KIND: LayerKind = LayerKind::Coreference;

/// The model is shown the mentions' places, and their types if `with_types`.
fn given_mentions(model: &Model, documents: &[Document], with_types: bool) -> Tallies {
    let (schema, mut tallies) = (Schema::of_kind(KIND), Tallies::default());
    for document in documents {
        let mut shown = document.clone();
        let key = shown.layers.remove(KIND.name()).unwrap().annotation;
        let mention = |span: &Span| Span {
            fragments: span.fragments.clone(),
            morpheme: span.morpheme,
            ..Span::new(span.range(), if with_types { &span.label } else { MENTION })
        };
        let given = Annotation::of_spans(key.spans.iter().map(mention).collect());
        let response = model.complete(&shown, Range::of(&shown.text), &given, &Knowledge::default()).unwrap();
        tallies += &score(&schema, &key, &response);
    }
    tallies
}

/// Prints the figures, and gives the MUC F1.
fn report(setting: &str, tallies: &Tallies) -> f64 {
    use Measure::*;
    let f1 = |measure| 100.0 * tallies.score(measure).unwrap().f1;
    let figures =
        [Muc, BCubed, CeafE, Lea, Conll, Mention].map(|it| format!("{} {:.1}", it.heading(), f1(it)));
    println!("GUM, {setting}: {}", figures.join(", "));
    f1(Muc)
}

#[test]
fn chains_the_mentions_of_gum() {
    let Some(documents) = load("ud-en-gum/train") else { return };
    let (model, mut test) = (train(KIND, &documents), load("ud-en-gum/en_gum-ud-test.conllu").unwrap());
    assert!(report("given mentions", &given_mentions(&model, &test, false)) >= 70.0);
    assert!(report("given mentions and types", &given_mentions(&model, &test, true)) >= 70.0);
    assert!(report("end to end", &evaluate(&model, &test)) >= 55.0);
    test.iter_mut().for_each(|document| document.layers.retain(|name, _| name == KIND.name()));
    assert!(report("given mentions, bare text", &given_mentions(&model, &test, false)) >= 65.0);
    assert!(report("end to end, bare text", &evaluate(&model, &test)) >= 40.0);
}
