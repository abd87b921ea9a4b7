use goldlens_lenses::{FileLenses, Lens};
use goldlens_model::{Document, DocumentLayer, Offset, Part};

use crate::notation::{parse, render};

fn document(marked: &str) -> Document {
    let (text, annotation) = parse(marked);
    let layers = [("entities".into(), DocumentLayer { annotation, covered: None })].into();
    Document { text, layers, ..Document::default() }
}

/// The document under the lens, and the number of unverified proposals in it.
fn convert(mut lenses: FileLenses, lens: Lens, mut document: Document) -> (String, usize) {
    lenses.learn(&document);
    let unverified = lenses.apply(lens, &mut document);
    (render(&document.text, &document.layers["entities"].annotation.spans), unverified)
}

#[track_caller]
fn check_lens(lens: Lens, gold: &str, expected: &str) {
    assert_eq!(convert(FileLenses::default(), lens, document(gold)).0, expected);
}

#[test]
fn the_three_lenses() {
    for (gold, max, omax) in [
        (
            "🎉 born in [Lincoln, Nebraska|LOC|Q1]",
            "🎉 born in [Lincoln|LOC|Q1], [Nebraska|LOC]",
            "🎉 born in [Lincoln, [Nebraska|LOC]|LOC|Q1]",
        ),
        (
            "[Sir Patrick Stewart OBE|PER]",
            "[Sir|ROLE] [Patrick Stewart|PER] [OBE|ROLE]",
            "[[Sir|ROLE] Patrick Stewart [OBE|ROLE]|PER]",
        ),
        ("[Star Trek: Picard|TV|Q2]", "[Star Trek|TV]: [Picard|TV|Q2]", "[[Star Trek|TV]: Picard|TV|Q2]"),
        ("[Facebook, Inc.|ORG]", "[Facebook, Inc.|ORG]", "[Facebook, Inc.|ORG]"),
    ] {
        check_lens(Lens::Min, gold, gold);
        check_lens(Lens::Max, gold, max);
        check_lens(Lens::Omax, gold, omax);
    }
}

#[test]
fn inner_mentions_survive_in_omax_at_any_depth() {
    let gold = "[[University of [Oslo|LOC]|ORG] Press|ORG]";
    check_lens(Lens::Min, gold, "[University of Oslo Press|ORG]");
    check_lens(Lens::Max, gold, "[University of Oslo|ORG] [Press|ORG]");
    check_lens(Lens::Omax, gold, gold);
}

#[test]
fn another_tag_set_gains_no_label() {
    for gold in ["[Sir Tom Quill|PERSON]", "[Sir Tom Quill|PER] is [Welsh|MISC]"] {
        check_lens(Lens::Max, gold, gold);
    }
}

#[test]
fn names_are_known_within_their_language() {
    let max_after_learning = |language: Option<&str>| {
        let mut lenses = FileLenses::default();
        lenses.learn(&Document { language: language.map(String::from), ..document("[Peru|LOC|Q419]") });
        convert(lenses, Lens::Max, document("[Bank of Peru|ORG]")).0
    };
    assert_eq!(max_after_learning(None), "[Bank|ORG] of [Peru|LOC|Q419]");
    assert_eq!(max_after_learning(Some("de")), "[Bank of Peru|ORG]");
}

#[test]
fn verified_parts_win_and_the_rest_are_counted_or_left_out() {
    let mut gold = document("[Lima, Peru|LOC] [Moab, Utah|LOC] [Bern, Switzerland|LOC]");
    let spans = &mut gold.layers.get_mut("entities").unwrap().annotation.spans;
    spans[0].parts = Some(Vec::new());
    spans[1].parts = Some(vec![Part { end: Offset(4), head: true, ..Part::default() }]);
    let all = convert(FileLenses::default(), Lens::Max, gold.clone());
    assert_eq!(all, ("[Lima, Peru|LOC] [Moab|LOC], Utah [Bern|LOC], [Switzerland|LOC]".into(), 1));
    let mut careful = FileLenses::default();
    careful.verified_only = true;
    let verified = convert(careful, Lens::Max, gold);
    assert_eq!(verified, ("[Lima, Peru|LOC] [Moab|LOC], Utah [Bern, Switzerland|LOC]".into(), 0));
}

#[test]
fn a_layer_of_morphemes_is_left_alone() {
    let mut gold = document("[[du|ADP]|DET]");
    gold.layers.get_mut("entities").unwrap().annotation.spans[1].morpheme = Some(1);
    assert_eq!(convert(FileLenses::default(), Lens::Min, gold).0.matches('[').count(), 2);
}
