//! A system's annotations, offered to annotators.

use goldlens_model::{Document, Task};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

fn as_suggestions() -> ImportOptions {
    ImportOptions { kind: ImportAs::Suggestions, ..ImportOptions::default() }
}

fn suggested(task: &Task) -> Option<String> {
    task.suggestions.as_ref().map(|suggestions| marks(&task.text, suggestions))
}

async fn withholding(percent: u32) -> World {
    let world = World::new().await;
    world.change(LayerChange { withheld_percent: Some(percent), ..LayerChange::default() }).await;
    world
}

#[tokio::test]
async fn suggestions_are_shown_to_annotators_only_and_count_for_nothing() {
    let world = withholding(0).await;
    let [a, b, c] = world.annotators().await;
    let report =
        world.try_add(&[gold_document("d", "Oslo beat Rome.", BOTH)], as_suggestions()).await.unwrap();
    assert_eq!((report.documents, report.suggested_units, report.gold_units), (1, 1, 0));

    for person in [&a, &b] {
        let task = world.claim(person).await;
        assert_eq!(suggested(&task).as_deref(), Some(BOTH));
        assert_eq!(suggested(&world.task(person, task.id).await.unwrap()).as_deref(), Some(BOTH));
        world.send(person, &task, OSLO).await;
    }
    let check = world.work(&c, OSLO).await;
    assert_eq!((suggested(&check), shown(&check)), (None, vec![OSLO.to_owned()]));
    assert_eq!(world.exported_marks(None).await, [OSLO]);
    assert_eq!(world.record_of(check.unit).await.versions[0].saw_suggestions, Some(true));
}

#[tokio::test]
async fn the_latest_suggestions_for_stored_text_hold_and_a_task_keeps_its_own() {
    let world = withholding(0).await;
    let text = "Hi there. Oslo beat Rome.";
    world.add(&[document("d", text)]).await;
    let [a, b] = world.annotators().await;
    let claim_both = async |person| {
        let first = world.claim(person).await;
        let second = world.prefetch(person, &first).await.unwrap();
        if first.start > second.start { first } else { second }
    };
    world.try_add(&[gold_document("d", text, OSLO)], as_suggestions()).await.unwrap();
    let early = claim_both(&a).await;
    let report = world
        .try_add(&[gold_document("d", text, "there. Oslo|ORG; Rome|LOC")], as_suggestions())
        .await
        .unwrap();

    assert_eq!((report.documents, report.suggested_units, report.cut_suggestions), (0, 2, 1));
    assert_eq!(suggested(&world.task(&a, early.id).await.unwrap()).as_deref(), Some(OSLO));
    assert_eq!(suggested(&claim_both(&b).await).as_deref(), Some(ROME));
}

#[tokio::test]
async fn a_failed_import_leaves_no_suggestions() {
    let world = withholding(0).await;
    world.add(&documents("d", 2)).await;
    let files = [gold_document("d0", "Oslo beat Rome.", OSLO), gold_document("d1", "Oslo beat Rome!", OSLO)];
    assert_refused(world.try_add(&files, as_suggestions()).await, "Invalid", "another text has this id");
    let unknown = [gold_document("d0", "Oslo beat Rome.", "Oslo|CITY")];
    assert_refused(world.try_add(&unknown, as_suggestions()).await, "Invalid", "\"CITY\" is not one of");
    assert_eq!(world.database.count("suggestion").await, 0);
}

#[tokio::test]
async fn suggestions_are_withheld_on_a_share_of_units_from_both_annotators() {
    let world = withholding(30).await;
    let texts: Vec<Document> =
        (0..100).map(|n| gold_document(&format!("d{n}"), "Oslo beat Rome.", OSLO)).collect();
    world.try_add(&texts, as_suggestions()).await.unwrap();
    let mut withheld = Vec::new();
    for person in world.crowd(2).await {
        let mut units = Vec::new();
        while let Some(task) = world.ask(&person, ANNOTATING).await {
            units.extend(task.suggestions.is_none().then_some(task.unit));
            world.send(&person, &task, "").await;
        }
        units.sort();
        withheld.push(units);
    }
    assert_eq!(withheld[0], withheld[1]);
    assert!((15..=45).contains(&withheld[0].len()), "{}", withheld[0].len());
    assert_eq!(world.record_of(withheld[0][0]).await.versions[0].saw_suggestions, Some(false));
}

#[tokio::test]
async fn suggestions_follow_the_labels() {
    let world = withholding(0).await;
    world
        .try_add(&[gold_document("d", "Oslo beat Rome.", "Oslo|LOC; Rome|ORG")], as_suggestions())
        .await
        .unwrap();
    let labels = vec![LabelChange { id: Some(3), ..LabelChange::named("PLACE") }];
    world.change(LayerChange { labels: Some(labels), ..LayerChange::default() }).await;
    let [a] = world.annotators().await;
    assert_eq!(suggested(&world.claim(&a).await).as_deref(), Some("Oslo|PLACE"));
}
