//! Agreement by each layer's own measures, over several people and units.

use goldlens_metrics::agreement::{Agreement, CellKind, Counts, Figure, Marking, Study, compare};
use goldlens_model::{Annotation, DocumentLayer, LayerKind, Offset, Range, Schema, Style};

use crate::layers::*;
use crate::notation::assert_near;

fn study(kind: LayerKind, length: i32, documents: &[Vec<DocumentLayer>]) -> Agreement {
    let schema = Schema::of_kind(kind);
    let mut study = Study::of_layer(schema.clone(), schema.label_names());
    let tokens: Vec<Range> = (0..length).map(|start| Range::new(start, start + 1)).collect();
    for layers in documents {
        study.add(Range::new(0, length), &tokens, &layers.iter().map(Some).collect::<Vec<_>>());
    }
    study.finish(&('A'..).take(documents[0].len()).map(String::from).collect::<Vec<_>>())
}

fn whole(annotation: Annotation) -> DocumentLayer {
    DocumentLayer { annotation, covered: None }
}

fn between(kind: LayerKind, write: fn(&str) -> Annotation, versions: &[&str]) -> Agreement {
    study(kind, 26, &[versions.iter().map(|version| whole(write(version))).collect()])
}

fn figure(agreement: &Agreement, name: &str) -> Figure {
    agreement.measures.layer_measures.iter().find(|measure| measure.name == name).unwrap().figure
}

#[test]
fn three_trees_are_pooled_over_their_pairs() {
    let versions = ["2>nsubj 0>root 2>obj", "2>nsubj 0>root 2>obl:tmod", "3>nsubj 0>root 2>obj"];
    let agreement = between(LayerKind::Dependencies, tree, &versions);
    let headline = &agreement.measures.headline;
    assert_eq!((headline.name.as_str(), headline.figure.count), ("las", 9));
    assert_near(headline.figure, 5. / 9., 1e-9);
    assert_near(figure(&agreement, "uas"), 7. / 9., 1e-9);
    assert_near(agreement.pairs[2].headline.figure, 1. / 3., 1e-9);

    let relations = &agreement.choices[0];
    let cells =
        [(CellKind::Label, "obl", "obj"), (CellKind::Link, "nsubj", ""), (CellKind::Same, "root", "")];
    assert_eq!(cells.map(|(kind, value, other)| relations.cell(kind, value, other)), [2, 2, 3]);
    // Nine values, of which seven coincide: 3 nsubj, 3 root, 2 obj and 1 obl.
    assert_near(relations.nominal_alpha.unwrap(), 1. - 8. * 2. / 58., 1e-9);
    assert_near(relations.values.iter().find(|of| of.value == "obj").unwrap().f1, 0.5, 1e-9);
}

#[test]
fn tags_are_confused_where_the_morphemes_line_up() {
    let agreement =
        between(LayerKind::Morphology, morphology, &["배/NNG 하/VV+았/EP+다/EF", "배/NNP 했/VV+다/EC"]);
    let cells =
        [(CellKind::Label, "NNG", "NNP"), (CellKind::Label, "EF", "EC"), (CellKind::NotMarked, "VV", "")];
    assert_eq!(cells.map(|(kind, value, other)| agreement.choices[0].cell(kind, value, other)), [1, 1, 2]);
}

#[test]
fn between_peers_accuracy_is_over_the_words_that_both_gave_a_sense() {
    for versions in [["a b|c d e", "a c x -"], ["a c x -", "a b|c d e"]] {
        let agreement = between(LayerKind::Senses, senses, &versions);
        assert_near(figure(&agreement, "accuracy"), 2. / 3., 1e-9);
        assert_near(figure(&agreement, "senses"), 4. / 7., 1e-9);
        let senses = &agreement.choices[0];
        assert_eq!(
            (senses.confusion.len(), senses.cell(CellKind::Label, "x", "d"), senses.nominal_alpha),
            (2, 1, None)
        );
    }
}

#[test]
fn one_missed_mention_is_one_difference() {
    let agreement = between(LayerKind::Coreference, chains, &["abc de", "ac de"]);
    let differing = agreement.choices[0].confusion.iter().filter(|cell| cell.kind != CellKind::Same);
    assert_eq!(differing.map(|cell| (cell.kind, cell.count)).collect::<Vec<_>>(), [(CellKind::NotMarked, 1)]);
}

#[test]
fn a_long_document_is_never_cut_through_an_arc_or_a_chain() {
    let far = [0, 1].map(|_| {
        let mut far = chains("ab");
        far.spans[1].shift(Offset(2500));
        whole(far)
    });
    let agreement = study(LayerKind::Coreference, 3000, &[far.into()]);
    assert_eq!((agreement.measures.units, figure(&agreement, "muc").value), (1, Some(1.0)));

    let sentence = |at: usize| format!("{}>nsubj 0>root {0}>obj", 3 * at + 2);
    let words: Vec<String> = (0..400).map(sentence).collect();
    let agreement = study(LayerKind::Dependencies, 1200, &[vec![whole(tree(&words.join(" "))); 2]]);
    let las = figure(&agreement, "las");
    assert_eq!((agreement.measures.units, las.value, las.count), (2, Some(1.0), 2400));
}

#[test]
fn an_antecedent_may_lie_outside_what_was_covered() {
    let partial = DocumentLayer { annotation: zeros("12>1 15>2"), covered: Some(vec![Range::new(10, 20)]) };
    let agreement = study(LayerKind::ZeroAnaphora, 20, &[vec![whole(zeros("5>1 12>1 15>1")), partial]]);
    assert_eq!(
        ["detection", "antecedent"].map(|name| figure(&agreement, name).value),
        [Some(1.0), Some(0.5)]
    );
}

#[test]
fn many_documents_give_an_interval() {
    let document =
        |n: usize| ["abc de", ["abc de", "ab cde", "a bc d"][n % 3]].map(|text| whole(chains(text))).into();
    let agreement = study(LayerKind::Coreference, 9, &(0..60).map(document).collect::<Vec<_>>());
    for measure in agreement.measures.layer_measures {
        let (value, [low, high]) = (measure.figure.value.unwrap(), measure.figure.interval.unwrap());
        assert!(low < value && value < high && high - low < 0.4, "{measure:?}");
    }
}

#[test]
fn counts_with_names_are_stored_whole() {
    let versions = ["배/NNG 하/VV", "배/NNP 하/VV"].map(morphology);
    let markings = versions.each_ref().map(|version| Marking::new(version, Style::Nested, |_| 1));
    let mut comparison = compare(1, &[], &markings);
    let plain = comparison.overall.to_bytes();
    comparison.add_layer(1, &Schema::of_kind(LayerKind::Morphology), &versions);
    let bytes = comparison.overall.to_bytes();
    assert_eq!(Counts::from_bytes(&bytes), comparison.overall);
    assert!(bytes.len() > plain.len() && bytes.starts_with(&plain));
}

/// Two units in the first group, and three mentions of label 1.
#[test]
fn counts_without_names_keep_their_stored_form() {
    let bytes =
        [[0x80; 7].as_slice(), &[0x01, 2], &[0x80, 0x80, 0x80, 0x80, 0x82, 0x80, 0x80, 0x80, 0x08, 3]]
            .concat();
    let counts = Counts::from_bytes(&bytes);
    assert_eq!((counts.units(), counts.exact_f1().count, counts.to_bytes()), (2, 3, bytes));
}
