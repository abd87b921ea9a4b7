//! An import happens whole or not at all.

use std::time::Duration;

use goldlens_model::{Document, Range, Stage};
use goldlens_workbench::*;

use crate::concurrency::{break_off, hang_up_after, until_broken_off};
use crate::notation::{document, documents, file, gold_document, jsonl};
use crate::world::*;

/// More than one transaction's worth.
const MANY: usize = 2500;
const TWO_SENTENCES: &str = "Oslo won. Rome lost.";

async fn assert_empty(world: &World) {
    for table in ["document", "passage", "unit", "decision", "tally"] {
        assert_eq!(world.database.count(table).await, 0, "{table}");
    }
    assert!(world.batches(&world.admin, &world.entities).await.unwrap().is_empty());
}

fn covering(range: Range, mut document: Document) -> Document {
    document.layers.get_mut("entities").unwrap().covered = Some(vec![range]);
    document
}

#[tokio::test]
async fn a_bad_line_late_in_the_file_leaves_nothing_behind() {
    let world = World::new().await;
    let good: Vec<_> = (0..MANY).map(|number| gold_document(&format!("d{number}"), "Oslo", OSLO)).collect();
    let outcome = world.try_import(file("big.jsonl", &(jsonl(&good) + "{oops\n")), as_gold()).await;
    assert_refused(outcome, "Invalid", "big.jsonl line 2501");
    assert_empty(&world).await;
}

#[tokio::test]
async fn an_interrupted_import_is_unseen_and_its_retry_makes_no_duplicates() {
    let world = World::new().await;
    let [person] = world.annotators().await;
    let files = || vec![file("big.jsonl", &jsonl(&documents("d", MANY)))];
    until_broken_off(world.import(&world.admin, PROJECT, files(), Default::default(), |_| break_off())).await;
    assert!(world.database.count("document").await > 0);
    assert_eq!(world.wait_code(&person).await, "no_work_yet");
    assert!(world.list(UnitList::All).await.is_empty());

    world.clock().advance(Duration::from_secs(10));
    let report = world.import(&world.admin, PROJECT, files(), Default::default(), |_| {}).await.unwrap();
    assert_eq!((report.documents, report.unchanged), (MANY as u64, 0));
    assert_eq!(world.database.count("unit").await, MANY as u64);
    world.check_invariants().await;
}

#[tokio::test]
async fn wherever_an_import_is_dropped_it_ends_up_whole_or_absent() {
    let world = World::new().await;
    for waits in 0.. {
        let (old, new) = (format!("old{waits}"), format!("new{waits}"));
        world.add(&[document(&old, "Oslo")]).await;
        let before = world.stages().await.gold;
        let gold = [gold_document(&old, "Oslo", OSLO), gold_document(&new, "Oslo", OSLO)];
        let has_ended = hang_up_after(waits, world.add_gold(&gold)).await.is_some();
        // A write waits for any commit that was under way.
        world.change(LayerChange::default()).await;
        world.clock().advance(Duration::from_secs(600));
        world.tend().await.unwrap();

        let stages = world.stages().await;
        assert!([before, before + 2].contains(&stages.gold), "after {waits} waits");
        assert_eq!(world.database.count("unit").await, stages.total, "after {waits} waits");
        if has_ended {
            break;
        }
    }
    world.check_invariants().await;
}

#[tokio::test]
async fn two_imports_of_one_file_at_once_store_it_once() {
    let (world, same) = (World::new().await, documents("d", 20));
    let (one, other) = tokio::join!(world.add(&same), world.add(&same));
    assert_eq!((one.documents + other.documents, one.unchanged + other.unchanged), (20, 20));
}

#[tokio::test]
async fn importing_again_changes_nothing_and_another_text_for_an_id_is_an_error() {
    let world = World::with_units(2).await;
    assert_eq!(world.add(&documents("d", 2)).await, ImportReport { unchanged: 2, ..ImportReport::default() });

    for clash in ["d1", "new"] {
        let outcome =
            world.try_add(&[document("new", "Hi."), document(clash, "Other.")], Default::default()).await;
        assert_refused(
            outcome,
            "Invalid",
            &format!("line 2: document \"{clash}\": another text has this id"),
        );
    }
    assert_eq!(world.stages().await.total, 2);
    assert_eq!(world.batches(&world.admin, &world.entities).await.unwrap().len(), 1);
}

#[tokio::test]
async fn skip_bad_leaves_faulty_documents_out_and_lists_them() {
    let world = World::new().await;
    let content =
        jsonl(&documents("a", 1)) + "{oops\n" + &jsonl(&[document("a0", "Other."), document("b", "Hi.")]);
    let options = ImportOptions { skip_bad: true, ..ImportOptions::default() };
    let report = world.try_import(file("mixed.jsonl", &content), options).await.unwrap();

    assert_eq!(report.to_string(), "Imported 2 documents in 2 units; 2 faulty documents left out.");
    assert!(report.problems[0].contains("line 2") && report.problems[1].contains("line 3"), "{report:?}");
}

#[tokio::test]
async fn a_file_with_no_documents_is_an_error() {
    let world = World::new().await;
    for (name, content) in
        [("empty.jsonl", ""), ("blank.jsonl", "\n\n"), ("header.csv", "id,text\n"), ("empty.ttl", "")]
    {
        assert_refused(world.try_import(file(name, content), Default::default()).await, "Invalid", name);
    }
    let missing = ImportFile::OnDisk { name: "gone.txt".into(), path: "no such folder/gone.txt".into() };
    assert_refused(world.try_import(missing, Default::default()).await, "Invalid", "gone.txt");
    assert_empty(&world).await;
}

#[tokio::test]
async fn an_unknown_label_stops_an_import_until_it_is_mapped_or_added() {
    let world = World::new().await;
    let gold = [gold_document("d", "Oslo beat Rome.", "Oslo|CITY; Rome|CLUB")];
    let mapped = ImportOptions { map_labels: [("CITY".into(), "LOC".into())].into(), ..as_gold() };
    assert_refused(world.try_add(&gold, as_gold()).await, "Invalid", "\"CITY\" is not one of the layer's");
    assert_refused(world.try_add(&gold, mapped.clone()).await, "Invalid", "\"CLUB\"");

    let report = world.try_add(&gold, ImportOptions { add_labels: true, ..mapped }).await.unwrap();
    assert_eq!(report.added_labels, ["CLUB"]);
    assert_eq!(world.exported_marks(None).await, ["Oslo|LOC; Rome|CLUB"]);
}

#[tokio::test]
async fn a_failed_import_adds_no_label() {
    let world = World::new().await;
    let content = jsonl(&[gold_document("d", "Oslo", "Oslo|CITY")]) + "{oops\n";
    let outcome =
        world.try_import(file("bad.jsonl", &content), ImportOptions { add_labels: true, ..as_gold() }).await;
    assert_refused(outcome, "Invalid", "line 2");
    assert_eq!(world.layer(&world.admin, &world.entities).await.unwrap().schema.version, 1);
}

#[tokio::test]
async fn only_what_imported_gold_covers_is_gold_and_the_rest_is_to_annotate() {
    let world = World::new().await;
    let partly = covering(Range::new(0, 9), gold_document("partly", TWO_SENTENCES, OSLO));
    let report = world.add_gold(&[partly]).await;
    let [person] = world.annotators().await;

    assert_eq!((report.units, report.gold_units), (2, 1));
    let task = world.claim(&person).await;
    assert_eq!(
        (task.stage, &*task.text, &*task.context.before),
        (Stage::Annotate, "Rome lost.", "Oslo won. ")
    );
}

#[tokio::test]
async fn importing_as_text_ignores_annotations() {
    let world = World::new().await;
    assert_eq!(world.add(&[gold_document("d", "Oslo", "Oslo|CITY")]).await.gold_units, 0);
    assert_eq!(world.stages().await.fresh, 1);
}

#[tokio::test]
async fn gold_arrives_for_a_stored_document_but_never_replaces_other_gold() {
    let world = World::new().await;
    world.add(&[document("d", TWO_SENTENCES)]).await;
    let [person] = world.annotators().await;
    let task = world.claim(&person).await;

    let gold = [gold_document("d", TWO_SENTENCES, BOTH)];
    assert_eq!(world.add_gold(&gold).await, ImportReport { gold_units: 2, ..ImportReport::default() });
    assert!(!world.send(&person, &task, "").await.counted);
    assert_eq!(world.add_gold(&gold).await, ImportReport { unchanged: 1, ..ImportReport::default() });
    let other = world.try_add(&[gold_document("d", TWO_SENTENCES, OSLO)], as_gold()).await;
    assert_refused(other, "Invalid", "already has other gold");
    assert_eq!(world.exported_marks(None).await, [BOTH]);
    world.check_invariants().await;
}

#[tokio::test]
async fn units_are_listed_in_reading_order_page_by_page() {
    let world = World::new().await;
    world.add(&[document("a", &"Oslo won. ".repeat(60))]).await;
    world
        .create_project(&world.admin, NewProject { name: "other".into(), ..NewProject::default() })
        .await
        .unwrap();
    world
        .import(&world.admin, "other", vec![file("c.txt", "Hi.")], Default::default(), |_| {})
        .await
        .unwrap();
    world.add(&[document("b", TWO_SENTENCES)]).await;
    let list = async |document: Option<&str>, after| {
        let filter = UnitFilter { show: UnitList::All, document: document.map(String::from), after };
        world.units(&world.admin, &world.entities, &filter).await.unwrap()
    };

    let first = list(None, None).await;
    let rest = list(None, first.last().map(|unit| unit.id)).await;
    assert_eq!((first.len(), rest.len(), rest[0].start.0, &*rest[11].excerpt), (50, 12, 500, "Rome lost."));
    assert_eq!((list(Some("b"), None).await.len(), list(Some("c"), None).await.len()), (2, 0));
}
