use goldlens_model::LayerKind::{Dependencies as TREES, Morphology};
use proptest::prelude::*;

use super::samples::*;
use super::*;

fn assert_parses(model: &Dependencies, gold: &Document, hidden: &[LayerKind]) {
    for sentence in &gold.sentences {
        let mut key = gold.layers[TREES.name()].annotation.clone();
        key.retain_spans(|span| sentence.contains(span.range()));
        let found = model.predict(&without(gold, hidden), *sentence, &Knowledge::default()).unwrap();
        assert_eq!(arcs(&found), arcs(&key));
    }
}

#[test]
fn twenty_sentences_teach_trees_with_morphology_and_without() {
    let (gold, new) = (clauses(0..20), clauses(20..26));
    let model = train(&gold);
    assert_parses(&model, &new, &[TREES]);
    assert_parses(&model, &new, &[TREES, Morphology]);
    assert_parses(&train(&without(&gold, &[Morphology])), &new, &[TREES]);
}

#[test]
fn training_repeats_and_reads_only_what_is_covered() {
    let mut rows: Vec<_> = (0..20).map(clause).collect();
    rows[10..].iter_mut().flatten().filter(|row| row.3 > 0).for_each(|row| row.4 = "dep");
    let mut partly = document(&rows);
    let covered = partly.sentences[0].union(partly.sentences[9]);
    partly.layers.get_mut(TREES.name()).unwrap().covered = Some(vec![covered]);
    let bytes = |document| postcard::to_allocvec(&train::<Dependencies>(document)).unwrap();
    assert!(bytes(&partly) == bytes(&clauses(0..10)));
}

#[test]
fn its_own_layer_is_not_read() {
    let model: Dependencies = train(&clauses(0..20));
    let bare = without(&clauses(3..4), &[TREES]);
    let mut misled = bare.clone();
    put(&mut misled, TREES, Annotation::of_spans(vec![Span::new(bare.sentences[0], WORD)]));
    assert_eq!(predict(&model, TREES, &misled), predict(&model, TREES, &bare));
}

#[test]
fn a_crossing_arc_is_lifted_to_the_nearest_ancestor() {
    // A hearing is scheduled on the issue today.
    let heads = [Some(1), Some(3), Some(3), None, Some(6), Some(6), Some(1), Some(3)];
    let lifted = [Some(1), Some(3), Some(3), None, Some(6), Some(6), Some(3), Some(3)];
    assert_eq!(Tree::new(heads.into()).lifted(), lifted);
    assert_eq!(Tree::new(lifted.into()).lifted(), lifted);
}

#[test]
fn strange_text_is_less_sure() {
    let model: Dependencies = train(&clauses(0..40));
    let mean = |rows| {
        let spans = predict(&model, TREES, &document(&[rows])).spans;
        spans.iter().map(|span| f64::from(span.confidence.unwrap())).sum::<f64>() / spans.len() as f64
    };
    let (usual, strange) = (mean(clause(41)), mean(clause(41).into_iter().rev().collect()));
    assert!(usual > strange + 0.1, "{usual} {strange}");
}

#[test]
fn a_sentence_of_twenty_thousand_words_is_learnt_and_parsed() {
    let chain = document(&[(0..20_000)
        .map(|head| ("on", "on", "ADP", head, if head == 0 { ROOT } else { "conj" }))
        .collect()]);
    let found = predict(&train::<Dependencies>(&chain), TREES, &chain);
    assert_eq!(found.arcs.iter().filter(|arc| arc.label == "conj").count(), 19_999);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_gold_gives_one_valid_tree(gold in jumble(0..8), new in jumble(1..2), bare: [bool; 2]) {
        let shown = |document, bare: bool| without(document, if bare { &[Morphology] } else { &[] });
        let found = predict(&train::<Dependencies>(&shown(&gold, bare[0])), TREES, &shown(&new, bare[1]));
        prop_assert_eq!(found.arcs.iter().filter(|arc| arc.from == ROOT).count(), 1);
    }
}
