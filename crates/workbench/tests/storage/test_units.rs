//! Hidden test units, and caps.

use goldlens_model::{Document, Purpose, Stage, Task};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

const TEST_TEXT: &str = "Rome beat Oslo.";

fn as_tests() -> ImportOptions {
    ImportOptions { kind: ImportAs::Tests, ..ImportOptions::default() }
}

fn tests(count: usize) -> Vec<Document> {
    (0..count).map(|n| gold_document(&format!("t{n}"), TEST_TEXT, ROME)).collect()
}

async fn testing(units: usize, test_units: usize, percent: u32) -> World {
    let world = World::with_units(units).await;
    assert_eq!(world.try_add(&tests(test_units), as_tests()).await.unwrap().test_units, test_units as u64);
    world.change(LayerChange { test_percent: Some(percent), ..LayerChange::default() }).await;
    world
}

/// Everything that the person is given to annotate.
async fn annotate_all(world: &World, person: &Actor) -> Vec<Task> {
    let mut tasks = Vec::new();
    while let Some(task) = world.ask(person, ANNOTATING).await {
        assert!(world.send(person, &task, OSLO).await.counted);
        tasks.push(task);
    }
    tasks
}

async fn next_test(world: &World, person: &Actor) -> Task {
    loop {
        match world.claim(person).await {
            task if task.text == TEST_TEXT => return task,
            task => drop(world.send(person, &task, "").await),
        }
    }
}

#[tokio::test]
async fn tests_come_at_about_their_rate_once_to_each_and_change_nothing() {
    let world = testing(80, 60, 20).await;
    for person in world.crowd(2).await {
        let tasks = annotate_all(&world, &person).await;
        let mut tested: Vec<i64> =
            tasks.iter().filter(|task| task.text == TEST_TEXT).map(|task| task.unit).collect();
        assert!((8..=35).contains(&tested.len()), "{}", tested.len());
        tested.sort();
        tested.dedup();
        assert_eq!(tasks.len(), 80 + tested.len());
        assert!(tasks.iter().all(|task| (task.stage, task.purpose) == (Stage::Annotate, Purpose::Routed)
            && task.versions.is_empty()));
    }
    let stages = world.stages().await;
    assert_eq!((stages.gold, stages.cross_check), (60, 80));
    assert_eq!(world.exported_marks(None).await, [ROME; 60]);
    assert_eq!(world.database.count("pairing WHERE units <> 80").await, 0);
    world.check_invariants().await;
}

#[tokio::test]
async fn an_annotator_cannot_tell_a_test_or_read_its_gold() {
    let world = testing(30, 1, 50).await;
    let [a] = world.annotators().await;
    let task = next_test(&world, &a).await;
    let before = world.workload(&a, &world.entities).await.unwrap();
    world.send(&a, &task, OSLO).await;
    assert_eq!(
        (world.workload(&a, &world.entities).await.unwrap().annotate, before.gold),
        (before.annotate - 1, 0)
    );
    let split =
        world.mend_break(&world.admin, &world.entities, task.unit, Mend::SplitBefore("beat".into())).await;
    assert_refused(split, "Conflict", "hidden test");

    assert!(world.revise(&a, &task, BOTH, 1).await.unwrap().counted);
    assert_refused(
        world.unit_history(&a, &world.entities, task.unit, true).await,
        "Forbidden",
        "until it is gold",
    );
    for show in [UnitList::Gold, UnitList::All, UnitList::Tests] {
        assert!(
            world
                .units(&a, &world.entities, &UnitFilter { show, ..UnitFilter::default() })
                .await
                .unwrap()
                .is_empty()
        );
    }
    assert_eq!(world.layer(&a, &world.entities).await.unwrap().test_percent, None);
    let record = world.record_of(task.unit).await;
    assert!(record.summary.is_test && record.versions.iter().all(|version| version.is_test));
}

#[tokio::test]
async fn a_test_can_lapse_or_be_skipped_and_reopening_ends_it() {
    let world = testing(60, 1, 50).await;
    let [a, b] = world.annotators().await;
    let task = next_test(&world, &a).await;
    world.save(&a, &task, OSLO, 0).await.unwrap();
    world.release(&a, task.id).await.unwrap();
    let again = next_test(&world, &a).await;
    assert_eq!((again.id, world.draft_of(&a, &again).await.as_deref()), (task.id, Some(OSLO)));
    world.skip(&a, task.id).await.unwrap();
    assert!(annotate_all(&world, &a).await.iter().all(|task| task.text != TEST_TEXT));

    let held = next_test(&world, &b).await;
    world.reopen(&world.admin, &world.entities, held.unit, "").await.unwrap();
    assert!(!world.send(&b, &held, OSLO).await.counted);
    assert!(world.list(UnitList::Tests).await.is_empty());
    world.check_invariants().await;
}

#[tokio::test]
async fn nobody_is_tested_on_gold_that_they_know() {
    let world = World::with_units(30).await;
    world.add_gold(&tests(3)).await;
    let [a] = world.annotators().await;
    let judge = world.member("judge", ANNOTATING_JUDGE).await;
    let seen = world.list(UnitList::Gold).await[0].id;
    world.unit_history(&a, &world.entities, seen, false).await.unwrap();
    assert_refused(world.draw_test_units(&a, &world.entities, 2).await, "Forbidden", "manager");
    assert_eq!(world.draw_test_units(&world.admin, &world.entities, 2).await, Ok(2));
    assert_eq!(world.try_add(&tests(3), as_tests()).await.unwrap().test_units, 1);
    world.change(LayerChange { test_percent: Some(50), ..LayerChange::default() }).await;

    let tasks = annotate_all(&world, &a).await;
    assert!(tasks.len() == 32 && tasks.iter().all(|task| task.unit != seen));
    assert_eq!(annotate_all(&world, &judge).await.len(), 30);
}

fn capped(cap: u32) -> MemberChange {
    MemberChange { cap: Some(cap), ..MemberChange::roles(Roles::ANNOTATOR) }
}

#[tokio::test]
async fn with_a_cap_of_two_a_third_unit_is_declined_with_the_reason() {
    let world = World::with_units(5).await;
    let a = world.join("annotator", capped(2)).await;
    world.work(&a, OSLO).await;
    let second = world.claim(&a).await;
    assert_eq!(world.prefetch(&a, &second).await, None);
    assert_eq!(world.workload(&a, &world.entities).await.unwrap().annotate, 1);
    world.send(&a, &second, OSLO).await;

    assert_eq!(world.wait_code(&a).await, "capped");
    assert!(world.stuck_reasons().await.iter().any(|reason| reason.contains("reached their cap")));
    world.join("annotator", capped(0)).await;
    assert!(world.next(&a).await.is_some());
}

#[tokio::test]
async fn a_cap_leaves_reviews_open_and_a_pilot_does_not_wait_for_the_capped() {
    let world = World::new().await;
    let [a, b] = world.annotators().await;
    let c = world.join("capped", capped(1)).await;
    world
        .try_add(&documents("d", 2), ImportOptions { pilot: true, ..ImportOptions::default() })
        .await
        .unwrap();
    annotate_all(&world, &a).await;
    annotate_all(&world, &b).await;
    world.work(&c, OSLO).await;

    assert_eq!(world.stages().await.cross_check, 2);
    assert_eq!(world.claim(&c).await.stage, Stage::CrossCheck);
    world.check_invariants().await;
}
