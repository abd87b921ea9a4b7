//! Layers that have measures of their own. The sample annotations are model-labelled.

use goldlens_model::{Annotation, Arc, Range, Span, Submission};

use super::*;

const RIGHT: &str = "2>nsubj 0>root 2>obj 2>punct";
const WRONG: &str = "2>nsubj 0>root 2>obl:tmod 3>punct";

/// Over the four tokens of `TEXT`, with heads as in CoNLL-U.
fn tree(heads: &str) -> Annotation {
    let mut tree = Annotation::default();
    let tokens = [(0, 4), (5, 9), (10, 14), (14, 15)].map(|(start, end)| Range::new(start, end));
    for (token, word) in tokens.into_iter().zip(heads.split(' ')) {
        let (head, label) = word.split_once('>').unwrap();
        let head = head.parse::<usize>().unwrap().checked_sub(1);
        let from = head.map_or("root".into(), |head| tree.intern(Span::new(tokens[head], "word")));
        let to = tree.intern(Span::new(token, "word"));
        tree.arcs.push(Arc { from, to, label: label.into() });
    }
    tree
}

/// The layer is named as the other tests' is.
async fn of_trees(units: usize) -> World {
    let project = NewProject { layers: vec!["entities=dependencies".into()], ..Default::default() };
    let world = World::with_project(project).await;
    world.add(&documents("d", units)).await;
    world
}

async fn parse_all(world: &World, person: &Actor, heads: &str) {
    while let Some(task) = world.next(person).await {
        world.submit(person, task.id, Submission::new(tree(heads), None)).await.unwrap();
    }
}

fn relation(kind: CellKind, label: &str, other: Option<&str>) -> AgreementCell {
    AgreementCell { choice: Some("relations".into()), ..cell(kind, label, other) }
}

async fn wordings(world: &World, cell: &AgreementCell) -> Vec<String> {
    let case = cases(world, &world.admin, cell).await.units.remove(0);
    case.versions.concat().iter().map(|span| format!("{} {}", span.range(), span.label)).collect()
}

#[tokio::test]
async fn trees_are_measured_by_attachment_everywhere() {
    let world = of_trees(8).await;
    let mut test = crate::notation::document("t", TEXT);
    test.layers.entry("entities".into()).or_default().annotation = tree(RIGHT);
    world.try_add(&[test], ImportOptions { kind: ImportAs::Tests, ..Default::default() }).await.unwrap();
    world.change(LayerChange { test_percent: Some(50), ..Default::default() }).await;
    let ([first, second], judge) = (world.annotators().await, world.judge().await);
    for (person, heads) in [(&first, RIGHT), (&second, WRONG), (&judge, RIGHT)] {
        parse_all(&world, person, heads).await;
    }

    let report = report(&world).await;
    let own =
        report.agreement.measures.layer_measures.iter().map(|own| (&*own.name, own.figure.value.unwrap()));
    assert_eq!(Vec::from_iter(own), [("las", 0.5), ("uas", 0.75), ("las_subtypes", 0.5), ("words", 1.0)]);
    for headline in [&report.agreement.pairs[0].headline, &report.periods[0].headline] {
        assert_eq!((&*headline.name, headline.figure.value), ("las", Some(0.5)));
    }
    for (people, units) in [(&report.against_gold, 8), (&report.on_tests, 1)] {
        let expected = [("annotator1", units, [Some(1.0); 2]), ("annotator2", units, [Some(0.5); 2])];
        assert_eq!(scores(people), expected);
    }
}

#[tokio::test]
async fn cells_of_relations_open_their_units_and_follow_renames_and_merges() {
    let world = of_trees(2).await;
    let [first, second] = world.annotators().await;
    parse_all(&world, &first, RIGHT).await;
    parse_all(&world, &second, WRONG).await;
    let confused = relation(CellKind::Label, "obl", Some("obj"));
    assert_eq!(wordings(&world, &confused).await, ["10..14 obj ← beat", "10..14 obl ← beat"]);
    let other_head = relation(CellKind::Link, "punct", None);
    assert_eq!(wordings(&world, &other_head).await, ["14..15 punct ← Rome", "14..15 punct ← beat"]);

    let annotating_judge = world.member("annotator1", ANNOTATING_JUDGE).await;
    assert!(cases(&world, &annotating_judge, &confused).await.units.is_empty());
    assert_eq!(report_for(&world, &annotating_judge).await.agreement.choices, []);
    let unknown = AgreementCell { choice: Some("roles".into()), ..confused };
    assert_refused(
        world.agreement_cases(&world.admin, &world.entities, &unknown).await,
        "NotFound",
        "no choice",
    );

    let names = |from: &str, to: &str| [(from.to_owned(), to.to_owned())].into();
    let change = async |arcs| world.change(LayerChange { arcs, ..Default::default() }).await;
    change(ArcLabelChanges { rename: names("obj", "dobj"), ..Default::default() }).await;
    assert_eq!(report(&world).await.agreement.choices[0].cell(CellKind::Label, "dobj", "obl"), 2);
    change(ArcLabelChanges { merge: names("obl", "dobj"), ..Default::default() }).await;
    let merged = report(&world).await.agreement;
    assert_eq!(merged.measures.headline.figure.value, Some(0.75));
    assert_eq!(merged.choices[0].cell(CellKind::Same, "dobj", ""), 2);
}
