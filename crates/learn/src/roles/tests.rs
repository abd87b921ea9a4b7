use goldlens_model::LayerKind::{Dependencies, Morphology, Roles as ROLES};
use goldlens_model::vocabulary::ARGUMENT;
use goldlens_model::{Arc, IndexedText};
use proptest::prelude::*;

use super::*;
use crate::dependencies::samples::*;
use crate::dependencies::tree::Tree;
use crate::sentences::Sentence;

#[derive(Clone, Copy, Debug)]
enum Width {
    Head,
    Subtree,
    /// The subtree without a leading preposition.
    Trimmed,
}

/// Each verb is a predicate, and its dependents have roles by their relations.
fn labelled(mut document: Document, width: Width) -> Document {
    let mut roles = Annotation::default();
    for Sentence { words, .. } in sentences(&document, &[Range::of(&document.text)], Depth::Dependencies) {
        let tree = Tree::of(&words);
        for (place, verb) in words.iter().enumerate().filter(|(_, word)| word.tag() == "VERB") {
            let (mut span, from) = (verb.span(PREDICATE), roles.spans.len().to_string());
            let is_passive = tree.children[place].iter().any(|&child| words[child].tag() == "AUX");
            let number = if verb.lemma() == "call" && is_passive { 2 } else { 1 };
            span.set_feature(SENSE, &format!("v:{}#{number}", verb.lemma()));
            roles.spans.push(Span { id: Some(from.clone()), ..span });
            for &child in &tree.children[place] {
                let label = match words[child].attachment.map(|(_, relation)| relation) {
                    Some("nsubj" | "obl:agent") => "ARG0",
                    Some("obj" | "nsubj:pass") => "ARG1",
                    _ => continue,
                };
                let [first, last] = match (width, tree.edges[child]) {
                    (Width::Head, _) => [child; 2],
                    (Width::Trimmed, [first, last]) if words[first].tag() == "ADP" => [first + 1, last],
                    (_, edges) => edges,
                };
                let (range, to) =
                    (words[first].range.union(words[last].range), roles.spans.len().to_string());
                roles.spans.push(Span { id: Some(to.clone()), ..Span::new(range, ARGUMENT) });
                roles.arcs.push(Arc { from: from.clone(), to, label: label.into() });
            }
        }
    }
    put(&mut document, ROLES, roles);
    document
}

fn senses(annotation: &Annotation) -> Vec<&str> {
    annotation.spans.iter().filter_map(|span| span.feature(SENSE)).collect()
}

#[test]
fn twenty_sentences_teach_roles_as_wide_as_the_gold_has_them() {
    let hidden: [&[LayerKind]; 4] = [&[], &[Dependencies], &[Morphology], &[Dependencies, Morphology]];
    for width in [Width::Head, Width::Subtree, Width::Trimmed] {
        let (gold, new) = (labelled(clauses(0..20), width), labelled(clauses(20..30), width));
        let (key, full) = (&new.layers[ROLES.name()].annotation, train::<Roles>(&gold));
        for hidden in hidden {
            let shown = without(&new, &[hidden, &[ROLES]].concat());
            for model in [&full, &train(&without(&gold, hidden))] {
                let found = predict(model, ROLES, &shown);
                assert_eq!((arcs(&found), senses(&found)), (arcs(key), senses(key)), "{width:?} {hidden:?}");
            }
        }
    }
}

#[test]
fn an_unseen_lemma_gets_a_sense_in_the_notation_of_the_gold() {
    let model: Roles = train(&labelled(clauses(0..20), Width::Head));
    let mut rows = clause(0);
    (rows[2].0, rows[2].1) = ("Greeted", "greet");
    for hidden in [&[][..], &[Morphology]] {
        let shown = without(&document(&[rows.clone()]), hidden);
        assert_eq!(senses(&predict(&model, ROLES, &shown)), ["v:greet#1"]);
    }
}

#[test]
fn only_the_given_predicates_are_completed_and_they_keep_their_senses() {
    let (model, new) = (train::<Roles>(&labelled(clauses(0..20), Width::Head)), clauses(20..23));
    let mut given = labelled(new.clone(), Width::Head).layers[ROLES.name()].annotation.clone();
    given.retain_spans(|span| span.label == PREDICATE && span.start < new.sentences[2].start);
    given.spans[0].set_feature(SENSE, "shove");
    given.spans[1].set_feature(SENSE, "");
    let found = model.complete(&new, Range::of(&new.text), &given, &Knowledge::default()).unwrap();
    assert_eq!(senses(&found), ["shove", "v:call#2"]);
    assert_eq!(arcs(&found), arcs(&labelled(clauses(20..22), Width::Head).layers[ROLES.name()].annotation));
}

#[test]
fn training_repeats_and_reads_only_what_is_covered() {
    let mut partly = labelled(clauses(0..20), Width::Subtree);
    let covered = partly.sentences[0].union(partly.sentences[9]);
    partly.layers.get_mut(ROLES.name()).unwrap().covered = Some(vec![covered]);
    let bytes = |document| postcard::to_allocvec(&train::<Roles>(document)).unwrap();
    assert!(bytes(&partly) == bytes(&labelled(clauses(0..10), Width::Subtree)));
}

#[test]
fn phrases_in_a_long_sentence_stay_within_the_limit_of_nesting() {
    let chain = |words| document(&[(0..words).map(|head| ("says", "say", "VERB", head, "obj")).collect()]);
    let (model, long) = (train::<Roles>(&labelled(chain(12), Width::Subtree)), chain(150));
    let found = predict(&model, ROLES, &long);
    let widest = found.spans.iter().map(Span::range).max_by_key(|range| range.len()).unwrap();
    assert_eq!((widest.end, senses(&found).len()), (IndexedText::new(long.text.trim_end()).range().end, 150));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_gold_gives_valid_roles_whatever_the_layer_held(
        gold in jumble(0..8),
        new in jumble(0..3),
        width in prop::sample::select(&[Width::Head, Width::Subtree][..]),
        hidden in prop::array::uniform2(prop::sample::subsequence(&[Morphology, Dependencies][..], 0..=2)),
    ) {
        let model: Roles = train(&without(&labelled(gold, width), &hidden[0]));
        let [bare, held] = [new.clone(), labelled(new, width)].map(|it| without(&it, &hidden[1]));
        prop_assert_eq!(predict(&model, ROLES, &bare), predict(&model, ROLES, &held));
    }
}
