//! Renaming and merging labels while work goes on, and notes on rulings.

use goldlens_model::{Offset, RulingNote, Stage, Style, Submission};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

fn merging(from: &str, into: &str) -> LayerChange {
    LayerChange { merge: [(from.into(), into.into())].into(), ..LayerChange::default() }
}

#[tokio::test]
async fn a_merge_holds_for_gold_and_open_work_and_can_be_undone() {
    let world = World::with_units(1).await;
    world.add_gold(&[gold_document("g", "Oslo beat Rome.", "Oslo|ORG; Rome|LOC")]).await;
    let [a, b, c] = world.annotators().await;
    world.work(&a, "Oslo|ORG").await;
    world.change(merging("ORG", "LOC")).await;
    let version = world.change(merging("ORG", "LOC")).await.schema.version;

    assert_eq!((version, world.exported_marks(None).await), (2, vec![BOTH.to_owned()]));
    let task = world.claim(&b).await;
    let stale = Submission::new(marked(&task.text, "Oslo|ORG"), None);
    assert_refused(world.submit(&b, task.id, stale).await, "Invalid", "not one of this layer's");
    world.send(&b, &task, OSLO).await;
    assert_eq!(world.claim(&c).await.stage, Stage::CrossCheck);

    let rename = [("LOC".into(), "PLACE".into())].into();
    world.change(LayerChange { unmerge: vec!["ORG".into()], rename, ..LayerChange::default() }).await;
    assert_eq!(world.exported_marks(None).await, ["Oslo|ORG; Rome|PLACE"]);
}

#[tokio::test]
async fn merges_chain_and_stacked_mentions_become_one() {
    let world = World::with_project(NewProject { style: Style::Nested, ..NewProject::default() }).await;
    world.add_gold(&[gold_document("g", "Oslo beat Rome.", "Oslo|ORG; Oslo|LOC; Rome|TV")]).await;
    world.change(merging("TV", "ORG")).await;
    world.change(merging("ORG", "LOC")).await;
    assert_eq!(world.exported_marks(None).await, [BOTH]);
    for (from, into, words) in
        [("LOC", "LOC", "itself"), ("LOC", "ORG", "no label \"ORG\""), ("X", "LOC", "no label \"X\"")]
    {
        assert_refused(
            world.change_layer(&world.admin, &world.entities, merging(from, into)).await,
            "Invalid",
            words,
        );
    }
}

fn noted(marks: &str, end: i32, example: bool) -> Submission {
    let note = RulingNote { start: Offset(0), end: Offset(end), text: " The club plays. ".into(), example };
    Submission { notes: vec![note], ..Submission::new(marked("Oslo beat Rome.", marks), None) }
}

#[tokio::test]
async fn a_ruling_keeps_its_note_once() {
    let (world, [_, _, c], unit) = World::after_two([OSLO, "Oslo|ORG"]).await;
    let task = world.claim(&c).await;
    assert_refused(
        world.submit(&c, task.id, noted("Oslo|ORG", 99, false)).await,
        "Invalid",
        "outside the text",
    );
    assert_refused(world.submit(&c, task.id, noted("Oslo|ORG", 4, true)).await, "Invalid", "only a judge");
    for _ in 0..2 {
        assert!(world.submit(&c, task.id, noted("Oslo|ORG", 4, false)).await.unwrap().counted);
    }
    let notes = world.record_of(unit).await.notes;
    assert_eq!(
        notes.iter().map(|note| (note.text.as_str(), note.by.as_str())).collect::<Vec<_>>(),
        [("The club plays.", "annotator3")]
    );
}

#[tokio::test]
async fn the_note_of_a_challenge_explains_no_gold() {
    let (world, [_, _, c], unit) = World::after_two([OSLO, OSLO]).await;
    let task = world.claim(&c).await;
    let judge = world.judge().await;
    world.submit(&c, task.id, noted("Oslo|ORG", 4, false)).await.unwrap();
    world.work(&judge, OSLO).await;
    let record = world.record_of(unit).await;
    assert!(record.notes.is_empty() && record.events.iter().any(|event| event.detail == "The club plays."));
}

#[tokio::test]
async fn work_keeps_its_meaning_when_two_labels_swap_names_meanwhile() {
    let world = World::with_units(1).await;
    let [a] = world.annotators().await;
    let task = world.claim(&a).await;
    let labels =
        [(2, "LOC"), (3, "ORG")].map(|(id, name)| LabelChange { id: Some(id), ..LabelChange::named(name) });
    world.change(LayerChange { labels: Some(labels.into()), ..LayerChange::default() }).await;
    let submission = Submission {
        schema_version: Some(task.schema_version),
        ..Submission::new(marked(&task.text, OSLO), None)
    };
    world.submit(&a, task.id, submission).await.unwrap();
    assert_eq!(marks(&task.text, &world.record_of(task.unit).await.versions[0].annotation), "Oslo|ORG");
}

#[tokio::test]
async fn undoing_a_merge_reaches_gold_that_only_confirmed_the_merged_label() {
    let (world, [_, _, c], unit) = World::after_two(["Oslo|ORG; Rome|ORG", "Oslo|ORG; Rome|LOC"]).await;
    world.change(merging("ORG", "LOC")).await;
    world.work(&c, BOTH).await;
    world.mend_break(&world.admin, &world.entities, unit, Mend::SplitAt(Offset(5))).await.unwrap();
    world.change(LayerChange { unmerge: vec!["ORG".into()], ..LayerChange::default() }).await;
    assert_eq!(world.exported_marks(None).await, ["Oslo|ORG; Rome|LOC"]);
}
