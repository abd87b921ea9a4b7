//! Systems' runs: importing, reading, removing, and offering them as suggestions.

use std::collections::BTreeMap;
use std::time::Duration;

use goldlens_model::{Document, Range};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

const MATCH: &str = "Oslo beat Rome.";

fn as_run(name: &str) -> ImportOptions {
    ImportOptions { kind: ImportAs::Run, run: Some(name.into()), ..ImportOptions::default() }
}

fn mapping(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|(from, to)| (from.to_string(), to.to_string())).collect()
}

async fn with_texts(texts: &[(&str, &str)]) -> World {
    let world = World::new().await;
    world.add(&texts.iter().map(|(id, text)| document(id, text)).collect::<Vec<_>>()).await;
    world
}

/// Each document's id, then its mentions or why it failed.
async fn held(world: &World, name: &str) -> Vec<String> {
    let mut reader = world.read_run(&world.admin, &world.entities, name).await.unwrap();
    let mut lines = Vec::new();
    while let Some(documents) = reader.next().await.unwrap() {
        for RunDocument { document, failure, .. } in documents {
            lines.push(format!("{}: {}", document.id, failure.unwrap_or_else(|| entity_marks(&document))));
        }
    }
    lines
}

async fn listed(world: &World) -> Vec<Run> {
    world.runs(&world.admin, &world.entities).await.unwrap()
}

async fn rows_after_tidying(world: &World) -> u64 {
    while world.tidy_runs().await.unwrap() {}
    world.database.count("run_document").await
}

#[tokio::test]
async fn a_run_keeps_its_own_labels_and_answers_and_touches_nothing_else() {
    let world = World::new().await;
    world.add_gold(&[gold_document("a", MATCH, BOTH), gold_document("b", "Rome lost.", ROME)]).await;
    let gold = world.exported(None).await;
    let own = "Oslo beat|team; Oslo|place|dbr:Oslo; Oslo|place|dbr:Oslo_FK; Rome|city";
    let output = [gold_document("a", MATCH, own), gold_document("new", "Bergen won.", "Bergen|LOC")];
    let options = ImportOptions { map_labels: mapping(&[("city", "GPE")]), ..as_run("tagger") };

    let preview =
        world.preview_import(&world.admin, PROJECT, vec![file("o.jsonl", &jsonl(&output))], options.clone());
    let preview = preview.await.unwrap();
    assert_eq!(listed(&world).await, []);
    let report = world.try_add(&output, options).await.unwrap();

    assert_eq!((&preview.report.run, preview.is_blocked), (&report.run, false));
    assert_eq!(
        report.to_string(),
        "Stored the run tagger in entities: 1 document, 4 spans. Left out: 1 document that the project lacks. \
         The files say nothing about 1 document of the project."
    );
    assert!(
        report.problems[0].contains("sample.jsonl line 2") && report.problems[0].contains("\"new\""),
        "{report:?}"
    );
    let expected = marks(MATCH, &marked(MATCH, &own.replace("city", "GPE")));
    assert_eq!(held(&world, "tagger").await, [format!("a: {expected}")]);
    assert_eq!((world.exported(None).await, world.database.count("document").await), (gold, 2));
}

#[tokio::test]
async fn texts_are_aligned_where_that_is_certain_and_otherwise_named() {
    let world = with_texts(&[
        ("same", "Kim left."),
        ("spaced", "Oslo  beat Rome."),
        ("renamed", "Bergen won at home."),
        ("long", "Ada wrote. Bo read it."),
        ("other", "Paris is far away."),
    ])
    .await;
    let output = [
        gold_document("same", "Kim left.", "Kim|PER"),
        gold_document("spaced", "Oslo beat Rome .", ROME),
        gold_document("7", "Bergen won at home.", "Bergen|LOC"),
        gold_document("s1", "Ada wrote.", "Ada|PER"),
        gold_document("s2", "Bo read it.", "Bo|PER"),
        gold_document("other", "Lima has nothing to do with that.", "Lima|LOC"),
    ];
    let report = world.try_add(&output, as_run("r")).await.unwrap();

    let held = held(&world, "r").await;
    assert_eq!(
        held[..4],
        ["same: Kim|PER", "spaced: Rome|LOC", "renamed: Bergen|LOC", "long: Ada|PER; Bo|PER"]
    );
    assert!(held[4].starts_with("other: the texts differ") && held[4].contains("Lima"), "{held:?}");
    assert!(report.problems.len() == 1 && report.problems[0].contains("\"other\""), "{report:?}");
    let failures = world.run_failures(&world.admin, &world.entities, "r", None).await.unwrap();
    let run = &listed(&world).await[0];
    assert_eq!((run.documents, run.failed, failures[0].document.as_str()), (4, 1, "other"));
}

#[tokio::test]
async fn answers_without_texts_go_by_id_and_must_lie_in_the_text() {
    let world = with_texts(&[("a", MATCH), ("b", "Hi."), ("c", MATCH)]).await;
    let table = "document,start,end,label\na,10,14,LOC\nb,10,14,LOC\n";
    world.try_import(file("answers.csv", table), as_run("r")).await.unwrap();
    let held = held(&world, "r").await;
    assert!(
        held.len() == 2 && held[0] == "a: Rome|LOC" && held[1].contains("does not lie within"),
        "{held:?}"
    );
}

#[tokio::test]
async fn a_run_is_replaced_only_by_one_that_is_whole() {
    let world = World::with_units(2500).await;
    let output = |marks| -> Vec<Document> {
        (0..2500).map(|n| gold_document(&format!("d{n}"), MATCH, marks)).collect()
    };
    world.try_add(&output(OSLO), as_run("r")).await.unwrap();
    let first = listed(&world).await;

    let broken = || file("broken.jsonl", &(jsonl(&output(ROME)) + "{not json\n"));
    assert_refused(world.try_import(broken(), as_run("r")).await, "Invalid", "broken.jsonl line 2501");
    assert_refused(
        world.try_add(&[gold_document("x", "Hi.", "")], as_run("r")).await,
        "Invalid",
        "adds no documents",
    );
    assert_refused(world.try_add(&documents("d", 1), as_run("r")).await, "Invalid", "no annotations");
    assert_refused(world.try_add(&output(ROME), as_run("a/b")).await, "Invalid", "name");
    assert_eq!((listed(&world).await, rows_after_tidying(&world).await), (first.clone(), 2500));

    let report = world.try_import(broken(), ImportOptions { skip_bad: true, ..as_run("r") }).await.unwrap();
    assert!(report.skipped == 1 && report.run.unwrap().layers[0].replaces);
    let now = listed(&world).await;
    assert!(now.len() == 1 && now[0].id != first[0].id && now[0].source == "broken.jsonl");
    assert_eq!(held(&world, "r").await[2499], "d2499: Rome|LOC");
    assert_eq!(rows_after_tidying(&world).await, 2500);

    world.delete_run(&world.admin, &world.entities, "r").await.unwrap();
    assert_refused(world.run(&world.admin, &world.entities, "r").await, "NotFound", "no run");
    assert_eq!(rows_after_tidying(&world).await, 0);
}

#[tokio::test]
async fn an_import_that_dies_is_never_a_run_and_is_cleared_away() {
    let world = World::with_units(2500).await;
    let output: Vec<Document> = (0..2500).map(|n| gold_document(&format!("d{n}"), MATCH, OSLO)).collect();
    let (workbench, files) = (world.workbench.clone(), vec![file("o.jsonl", &jsonl(&output))]);
    let dying = async move {
        let die = |so_far: &ImportReport| assert_eq!(so_far.documents, 0, "the import dies here");
        workbench.import(&Actor::command_line(), PROJECT, files, as_run("r"), die).await
    };
    assert!(tokio::spawn(dying).await.is_err());

    assert!(listed(&world).await[0].is_importing && rows_after_tidying(&world).await > 0);
    assert_refused(world.run(&world.admin, &world.entities, "r").await, "NotFound", "no run");
    world.clock().advance(Duration::from_secs(600));
    assert_eq!((rows_after_tidying(&world).await, listed(&world).await), (0, vec![]));
}

#[tokio::test]
async fn a_withdrawn_document_is_left_out_and_a_purged_one_is_deleted() {
    let world = with_texts(&[("a", MATCH), ("b", "Kim left.")]).await;
    let output = [gold_document("a", MATCH, OSLO), gold_document("b", "Kim left.", "Kim|PER")];
    world.try_add(&output, as_run("r")).await.unwrap();
    let mut revisions = vec![listed(&world).await[0].revision];
    for (standing, left) in [(Standing::Withdrawn, 1), (Standing::Present, 2), (Standing::Purged, 1)] {
        world.clock().advance(Duration::from_secs(1));
        world.set_standing(&world.admin, PROJECT, "b", standing, "on request").await.unwrap();
        let run = listed(&world).await.remove(0);
        assert_eq!((run.documents, held(&world, "r").await.len() as u64), (left, left));
        assert_eq!(world.documents_to_answer(&world.admin, &world.entities).await.unwrap(), left);
        assert!(!revisions.contains(&run.revision));
        revisions.push(run.revision);
    }
    assert_eq!(world.database.count("run_document").await, 1);
}

#[tokio::test]
async fn judges_see_runs_and_managers_change_them() {
    let world = with_texts(&[("a", MATCH)]).await;
    let ([annotator], judge, layer) = (world.annotators().await, world.judge().await, &world.entities);
    let output = jsonl(&[gold_document("a", MATCH, OSLO)]);
    world.try_import(file("o.jsonl", &output), as_run("r")).await.unwrap();

    assert_eq!(world.runs(&judge, layer).await.unwrap().len(), 1);
    assert_refused(world.runs(&annotator, layer).await, "Forbidden", "judge");
    assert_refused(world.read_run(&annotator, layer, "r").await.map(drop), "Forbidden", "judge");
    assert_refused(world.run_failures(&annotator, layer, "r", None).await, "Forbidden", "judge");
    assert_refused(world.delete_run(&judge, layer, "r").await, "Forbidden", "manager");
    assert_refused(world.suggest_run(&judge, layer, "r", mapping(&[])).await, "Forbidden", "manager");
    for options in [as_run("r"), ImportOptions { layer: Some("entities".into()), ..as_run("r") }] {
        let importing = world.import(&judge, PROJECT, vec![file("o.jsonl", &output)], options, |_| {});
        assert_refused(importing.await, "Forbidden", "manager");
    }
}

#[tokio::test]
async fn a_run_serves_as_suggestions_under_the_layers_labels() {
    let text = "Kim saw Oslo beat Rome on Monday.";
    let world = with_texts(&[("a", text)]).await;
    world.change(LayerChange { withheld_percent: Some(0), ..LayerChange::default() }).await;
    let suggest =
        async |name, pairs| world.suggest_run(&world.admin, &world.entities, name, mapping(pairs)).await;
    world
        .try_add(&[gold_document("a", text, "Kim|person; Oslo|city; Rome|LOC; Monday|date")], as_run("r"))
        .await
        .unwrap();
    world.try_add(&[gold_document("a", text, "Monday|date")], as_run("dates")).await.unwrap();

    assert_refused(suggest("r", &[("city", "TOWN")]).await, "Invalid", "no label \"TOWN\"");
    let report = suggest("r", &[("city", "ORG")]).await.unwrap();
    assert_eq!(
        report.to_string(),
        "Suggestions for 1 unit. Read: city as ORG (1), person as PER (1). Left out: date (1)."
    );
    assert_refused(suggest("dates", &[]).await, "Invalid", "None of the run's labels");

    let [annotator] = world.annotators().await;
    let task = world.claim(&annotator).await;
    assert_eq!(marks(text, &task.suggestions.unwrap()), "Kim|PER; Oslo|ORG; Rome|LOC");
    assert_eq!(held(&world, "r").await, ["a: Kim|person; Oslo|city; Rome|LOC; Monday|date"]);
    world.check_invariants().await;
}

#[tokio::test]
async fn each_layer_of_a_file_gets_a_run() {
    let layers = ["morphology", "dependencies"].map(String::from).into();
    let world = World::with_project(NewProject { layers, ..NewProject::default() }).await;
    let tree = "# newdoc id = d\n# text = Kim left\n1\tKim\tKim\tPROPN\t_\t_\t2\tmy-own\t_\t_\n\
                2\tleft\tleave\tVERB\t_\t_\t0\troot\t_\t_\n\n";
    world.try_import(file("texts.conllu", tree), ImportOptions::default()).await.unwrap();
    let report = world.try_import(file("parsed.conllu", tree), as_run("parser")).await.unwrap();
    assert_eq!(report.run.unwrap().layers.iter().map(|layer| layer.documents).collect::<Vec<_>>(), [1, 1]);

    let mut reader =
        world.read_run(&world.admin, &LayerName::new(PROJECT, "dependencies"), "parser").await.unwrap();
    let document = reader.next().await.unwrap().unwrap().remove(0).document;
    let mut labels: Vec<&str> =
        document.layers["dependencies"].annotation.arcs.iter().map(|arc| &*arc.label).collect();
    labels.sort();
    assert_eq!((labels, document.tokens[1]), (vec!["my-own", "root"], Range::new(4, 8)));
}
