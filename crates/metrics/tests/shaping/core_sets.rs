use goldlens_metrics::CoreProperty;
use goldlens_model::{Annotation, Document, DocumentLayer, Link, Offset, Range, Span};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::trials::{self, choose};

/// Each mention is its words, its label and its link, and is one token.
fn document(id: &str, partition: &str, mentions: &[(&str, &str, &str)]) -> Document {
    let mut document = Document { id: id.into(), partition: Some(partition.into()), ..Document::default() };
    let mut spans = Vec::new();
    for (words, label, link) in mentions {
        let range = Range::of(words).shifted(Offset::end_of(&document.text));
        document.text += &format!("{words} ");
        document.tokens.push(range);
        spans.push(Span::new(range, *label).linked(Link::parse(link).ok()));
    }
    let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered: None };
    Document { layers: [("entities".into(), layer)].into(), ..document }
}

/// Partitions that differ in length and types, and documents that differ in how obscure their names are.
fn generated(count: usize) -> Vec<Document> {
    let mut random = StdRng::seed_from_u64(7);
    let generate = |number| {
        let (partition, obscurity) = (random.random_range(0..3usize), random.random_range(0.0..0.8));
        let mention = |_| {
            let (label, name) = (partition + random.random_range(0..3usize), random.random_range(0..20));
            let (words, link) = match random.random_bool(obscurity) {
                true => (format!("Rare{}", random.random_range(0..5000)), "NIL".into()),
                false if name < 4 => {
                    (format!("Name{label}x{name}"), format!("dbr:Other{}", random.random_range(0..2)))
                }
                false => (format!("Name{label}x{name}"), format!("dbr:Name{label}x{name}")),
            };
            (words, format!("T{label}"), link)
        };
        let mentions: Vec<_> = (0..1 + number % 7 + 3 * partition).map(mention).collect();
        let mentions: Vec<_> =
            mentions.iter().map(|(a, b, c)| (a.as_str(), b.as_str(), c.as_str())).collect();
        document(&format!("d{number}"), &format!("p{partition}"), &mentions)
    };
    (0..count).map(generate).collect()
}

#[test]
fn over_many_seeds_it_is_closer_than_random_also_in_what_it_does_not_aim_at() {
    let trials = trials::run(&generated(300), 30, 30);
    assert_eq!(trials.distances.len(), 5);
    for (property, (core, random)) in &trials.distances {
        let factor = if *property == CoreProperty::Rarity { 1.5 } else { 4.0 };
        assert!(core * factor < *random, "{trials:?}");
    }
    assert!(trials.linker_error.0 * 4.0 < trials.linker_error.1, "{trials:?}");
}

#[test]
fn the_seed_decides_and_the_order_does_not() {
    let documents = generated(80);
    let (core, reversed) = (choose(&documents, 8, 1), choose(documents.iter().rev(), 8, 1));
    assert_eq!((&core.documents, &core.report), (&reversed.documents, &reversed.report));
    assert_eq!(core.documents.len(), 8);
    assert_ne!(core.documents, choose(&documents, 8, 2).documents);
}

#[test]
fn the_report_has_the_distances_worked_out_by_hand() {
    let mut partly_gold = document("c", "news", &[("Rome", "LOC", "NIL")]);
    partly_gold.layers.get_mut("entities").unwrap().covered = Some(Vec::new());
    let mentions = [("Oslo", "LOC", "dbr:Oslo"), ("Rome", "LOC", "dbr:Rome"), ("Ola", "PER", "NIL")];
    let documents = [
        document("a", "news", &mentions),
        document("b", "news", &[("OSLO", "ORG", "dbr:Oslo"), ("Rome", "LOC", "")]),
        partly_gold,
    ];
    let core = choose(&documents, 1, 1);
    let of =
        |property| core.report.properties.iter().find(|closeness| closeness.property == property).unwrap();
    let classes = of(CoreProperty::Ambiguity).classes.iter().map(|class| (class.name.as_str(), class.whole));
    assert_eq!(classes.collect::<Vec<_>>(), [("Plain", 2), ("Ambiguous", 2), ("NIL", 1)]);
    // The whole is 3 LOC, 1 ORG and 1 PER.
    let types = if core.documents == ["a"] { 0.2 } else { 0.3 };
    let distances =
        [CoreProperty::Partitions, CoreProperty::Types, CoreProperty::Lengths].map(|p| of(p).distance);
    assert_eq!((core.report.candidates, distances), (2, [0.0, types, 0.5]));

    let all = choose(&documents, 9, 1);
    assert!(
        all.documents == ["a", "b"]
            && all.report.properties.iter().all(|closeness| closeness.distance == 0.0)
    );
    assert!(choose(&[], 3, 1).documents.is_empty());
}
