//! No annotation is lost or counted twice: retries, second tabs, late work and revisions.

use goldlens_model::{Receipt, Stage, Submission};

use crate::notation::{marked, marks};
use crate::world::*;

const FIRST: Receipt = Receipt { counted: true, revision: 1, reason: None };

#[tokio::test]
async fn a_retry_after_a_dropped_response_makes_one_submission() {
    let (world, [_, _, third], unit) = World::after_two([BOTH, BOTH]).await;
    let task = world.claim(&third).await;
    assert_eq!(world.send(&third, &task, BOTH).await, FIRST);
    assert_eq!(world.send(&third, &task, "Rome|LOC; Oslo|LOC").await, FIRST);

    let record = world.record_of(unit).await;
    assert_eq!((record.versions.len(), record.decisions.len()), (3, 1));
    assert_refused(world.revise(&third, &task, OSLO, 1).await, "Conflict", "A review is final");
}

#[tokio::test]
async fn of_two_tabs_that_save_on_one_revision_the_second_gets_a_conflict() {
    let world = World::with_units(1).await;
    let [person] = world.annotators().await;
    let task = world.claim(&person).await;
    assert_eq!(world.save(&person, &task, OSLO, 0).await.unwrap().revision, 1);
    assert_eq!(world.save(&person, &task, OSLO, 0).await.unwrap().revision, 1);

    assert_refused(world.save(&person, &task, ROME, 0).await, "Conflict", "somewhere else");
    assert_eq!(world.draft_of(&person, &task).await.unwrap(), OSLO);
}

#[tokio::test]
async fn a_delayed_autosave_after_submit_does_not_replace_the_submission() {
    let world = World::with_units(1).await;
    let [person] = world.annotators().await;
    let task = world.work(&person, BOTH).await;
    assert_refused(world.save(&person, &task, OSLO, 0).await, "Conflict", "has been submitted");

    let reloaded = world.task(&person, task.id).await.unwrap();
    assert_eq!(
        (reloaded.draft, marks(&task.text, &reloaded.submitted.unwrap().annotation)),
        (None, BOTH.into())
    );
}

#[tokio::test]
async fn a_delayed_save_goes_to_its_own_unit() {
    let world = World::with_units(2).await;
    let [person] = world.annotators().await;
    let first = world.claim(&person).await;
    let second = world.prefetch(&person, &first).await.unwrap();
    world.save(&person, &second, ROME, 0).await.unwrap();
    world.save(&person, &first, OSLO, 0).await.unwrap();

    assert_eq!(world.draft_of(&person, &first).await.unwrap(), OSLO);
    assert_eq!(world.draft_of(&person, &second).await.unwrap(), ROME);
}

#[tokio::test]
async fn an_unknown_label_or_a_span_out_of_range_changes_nothing() {
    let world = World::with_units(1).await;
    let [person] = world.annotators().await;
    let task = world.claim(&person).await;
    let beyond = Submission::new(marked("A much longer text about Oslo", OSLO), None);

    assert_refused(world.submit(&person, task.id, beyond).await, "Invalid", "25..29");
    assert_refused(world.revise(&person, &task, "Oslo|CITY", 0).await, "Invalid", "CITY");
    assert_refused(world.save(&person, &task, "Oslo|CITY", 0).await, "Invalid", "CITY");
    assert_eq!(world.send(&person, &task, OSLO).await, FIRST);
}

#[tokio::test]
async fn a_late_submission_counts_while_the_slot_is_free() {
    let world = World::with_units(1).await;
    let [late, second, third] = world.annotators().await;
    let task = world.claim(&late).await;
    world.let_leases_expire();
    world.work(&second, OSLO).await;

    assert_eq!(world.send(&late, &task, OSLO).await, FIRST);
    assert_eq!(world.claim(&third).await.stage, Stage::CrossCheck);
}

#[tokio::test]
async fn a_slot_whose_next_lease_has_run_out_too_is_free_for_a_late_submission() {
    let world = World::with_units(1).await;
    let [late, second, absent] = world.annotators().await;
    let task = world.claim(&late).await;
    world.let_leases_expire();
    world.work(&second, OSLO).await;
    world.claim(&absent).await;
    world.let_leases_expire();

    assert_eq!(world.send(&late, &task, OSLO).await, FIRST);
    world.check_invariants().await;
}

#[tokio::test]
async fn a_late_submission_to_a_full_unit_is_kept_but_not_counted() {
    let world = World::with_units(1).await;
    let [late, second, third] = world.annotators().await;
    let task = world.claim(&late).await;
    world.let_leases_expire();
    world.work(&second, OSLO).await;
    world.work(&third, OSLO).await;

    let receipt = world.send(&late, &task, ROME).await;
    assert!(!receipt.counted && receipt.reason.as_ref().unwrap().contains("kept but not counted"));
    assert_eq!(world.send(&late, &task, ROME).await, receipt);
    assert!(!world.history(&late, &world.entities, None, 9).await.unwrap()[0].counted);
    assert_eq!(world.next(&late).await, None, "nobody reviews a unit that they annotated");
    assert_eq!(shown(&world.claim(&world.judge().await).await), [OSLO]);
    let versions = world.record_of(task.unit).await.versions;
    assert_eq!((versions.len(), versions.iter().filter(|version| version.counts).count()), (3, 2));
}

#[tokio::test]
async fn a_late_review_does_not_overrule_the_one_that_came_first() {
    let (world, [_, _, late, fourth], unit) = World::after_two([OSLO, ROME]).await;
    let task = world.claim(&late).await;
    world.let_leases_expire();
    world.work(&fourth, BOTH).await;

    assert!(!world.send(&late, &task, OSLO).await.counted);
    assert_eq!(world.outcome(unit).await.0, BOTH);
}

#[tokio::test]
async fn a_revision_reroutes_the_unit_and_a_delayed_retry_cannot_undo_it() {
    let world = World::with_units(1).await;
    let [author, second, third] = world.annotators().await;
    let task = world.work(&author, ROME).await;
    world.let_leases_expire();
    world.work(&second, OSLO).await;
    assert_eq!(world.stages().await.adjudication, 1);

    assert_refused(world.revise(&author, &task, OSLO, 0).await, "Conflict", "\"replaces\": 1");
    assert_eq!(world.revise(&author, &task, OSLO, 1).await.unwrap().revision, 2);
    assert_eq!(world.send(&author, &task, ROME).await, FIRST);
    assert_refused(world.revise(&author, &task, BOTH, 1).await, "Conflict", "\"replaces\": 2");

    let review = world.claim(&third).await;
    assert_eq!((review.stage, shown(&review)), (Stage::CrossCheck, vec![OSLO.into()]));
    world.release(&third, review.id).await.unwrap();
    assert_refused(world.revise(&author, &task, BOTH, 2).await, "Conflict", "A reviewer has taken");
    assert!(!world.history(&author, &world.entities, None, 9).await.unwrap()[0].revisable);
}

#[tokio::test]
async fn history_pages_from_the_newest_task_back() {
    let world = World::with_units(5).await;
    let [person] = world.annotators().await;
    let mut tasks = Vec::new();
    for _ in 0..5 {
        tasks.insert(0, world.work(&person, OSLO).await.id);
    }
    for (before, expected) in [(None, &tasks[..3]), (Some(tasks[2]), &tasks[3..])] {
        let page = world.history(&person, &world.entities, before, 3).await.unwrap();
        assert_eq!(page.iter().map(|entry| entry.task).collect::<Vec<_>>(), expected);
    }
}
