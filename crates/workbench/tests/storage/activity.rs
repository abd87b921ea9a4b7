//! The dashboard's figures.

use std::time::Duration;

use goldlens_model::Document;
use goldlens_workbench::*;

use crate::notation::{document, gold_document};
use crate::world::*;

async fn dashboard(world: &World) -> Activity {
    world.activity(&world.admin, &world.entities, None).await.unwrap()
}

fn pass_seconds(world: &World, seconds: u64) {
    world.clock().advance(Duration::from_secs(seconds));
}

/// Long enough for the last submission to be stored with the others.
async fn tend_later(world: &World) {
    pass_seconds(world, 10);
    world.tend().await.unwrap();
}

/// Two annotators, and the judge who reviews them.
async fn team(world: &World) -> Vec<Actor> {
    [world.crowd(2).await, vec![world.judge().await]].concat()
}

async fn make_gold(world: &World, people: &[Actor], units: u64) {
    for _ in 0..units {
        for person in people {
            world.work(person, OSLO).await;
        }
    }
}

/// Annotations, reviews, and units made gold.
fn totals(activity: &Activity) -> [u64; 3] {
    let sum = |count: fn(&ActivityPeriod) -> u64| activity.periods.iter().map(count).sum();
    [sum(|period| period.annotated), sum(|period| period.reviewed), sum(|period| period.decided)]
}

fn of_person<'a>(activity: &'a Activity, person: &Actor) -> &'a PersonActivity {
    activity.people.iter().find(|one| one.member.name == person.name()).unwrap()
}

#[track_caller]
fn assert_timed(time: TaskTime, tasks: u64, seconds: f64) {
    assert!(time.tasks == tasks && (time.median_seconds.unwrap() / seconds - 1.0).abs() < 0.1, "{time:?}");
}

#[tokio::test]
async fn a_task_held_ahead_is_timed_from_the_submission_before_it_and_a_break_not_at_all() {
    let world = World::with_units(5).await;
    let [quick, slow] = world.annotators().await;
    let judge = world.judge().await;
    let mut task = world.claim(&quick).await;
    for seconds in [50, 60, 20 * 60, 70] {
        let next = world.prefetch(&quick, &task).await.unwrap();
        pass_seconds(&world, seconds);
        // What is stored and what is not must add up.
        world.tend().await.unwrap();
        world.send(&quick, &task, OSLO).await;
        task = next;
    }
    for (person, marks, seconds) in [(&slow, ROME, 240), (&judge, ROME, 120)] {
        let task = world.claim(person).await;
        pass_seconds(&world, seconds);
        world.send(person, &task, marks).await;
    }

    let activity = dashboard(&world).await;
    assert_timed(of_person(&activity, &quick).times.annotate, 3, 60.0);
    assert_timed(of_person(&activity, &slow).times.annotate, 1, 240.0);
    assert_timed(activity.times.annotate, 4, 65.0);
    assert_eq!(totals(&activity)[0], 5);
    assert_eq!(activity.times.cross_check.median_seconds, None);
    assert_timed(activity.times.adjudicate, 1, 120.0);
}

#[tokio::test]
async fn each_submission_counts_once_however_many_servers_count() {
    let world = World::with_units(6).await;
    let people = team(&world).await;
    let other = Workbench::open(&world.database.location()).await.unwrap();
    other.clock().advance(Duration::from_secs(60));
    make_gold(&world, &people, 4).await;
    let task = world.work(&people[0], OSLO).await;
    world.revise(&people[0], &task, ROME, 1).await.unwrap();
    assert_eq!(totals(&dashboard(&world).await), [9, 4, 4]);

    pass_seconds(&world, 60);
    tokio::try_join!(world.tend(), other.tend(), world.tend()).unwrap();
    assert_eq!(world.database.count("activity_person").await, 3);
    assert_eq!(totals(&dashboard(&world).await), [9, 4, 4]);
    other.close().await;
}

#[tokio::test]
async fn a_backlog_is_counted_in_parts_and_reused_ids_do_not_hide_tasks() {
    let world = World::with_units(2).await;
    let [person] = world.annotators().await;
    world.work(&person, OSLO).await;
    // Three in each millisecond, so that a limit falls among them.
    let copies = "WITH RECURSIVE copy (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 4500)
        INSERT INTO task (id, layer, unit, account, stage, purpose, turn, shuffle, state, claimed_at, submitted_at)
        SELECT id + n, layer, unit, account, stage, purpose, turn, shuffle, state, claimed_at, submitted_at + n / 3 FROM task, copy";
    world.database.texts(copies).await;
    pass_seconds(&world, 60);
    let behind = dashboard(&world).await;
    assert_eq!((behind.is_catching_up, totals(&behind)[0]), (true, 3999));
    world.tend().await.unwrap();
    world.database.texts("DELETE FROM task WHERE revision = 0").await;
    world.work(&person, OSLO).await;
    tend_later(&world).await;
    let current = dashboard(&world).await;
    assert_eq!((current.is_catching_up, totals(&current)[0]), (false, 4502));
}

#[tokio::test]
async fn imported_gold_and_corrections_do_not_set_the_pace() {
    let world = World::with_units(42).await;
    world
        .add_gold(&Vec::from_iter((0..50).map(|n| gold_document(&format!("g{n}"), "Oslo won.", OSLO))))
        .await;
    let people = team(&world).await;
    assert!(dashboard(&world).await.finish.reason.unwrap().contains("0 units"));

    make_gold(&world, &people, 6).await;
    pass_seconds(&world, 2 * 24 * 3600);
    make_gold(&world, &people, 6).await;
    let correction =
        world.take_unit(&people[2], &world.entities, world.list(UnitList::Gold).await[0].id).await.unwrap();
    world.send(&people[2], &correction, "").await;
    tend_later(&world).await;
    let activity = dashboard(&world).await;
    assert_eq!((activity.stages.gold, totals(&activity)), (62, [24, 13, 12]));
    let FinishEstimate { remaining, recently_decided, recent_days, days, .. } = activity.finish;
    assert_eq!((remaining, recently_decided, recent_days, days), (30, 12, 3, Some(8)));

    pass_seconds(&world, 20 * 24 * 3600);
    let later = dashboard(&world).await;
    assert_eq!((later.step, later.finish.days), (ActivityStep::Day, None));
    assert_eq!((totals(&later), later.periods.last().unwrap().decided_so_far), ([24, 13, 12], 12));
}

#[tokio::test]
async fn partitions_and_the_rest_add_up_to_the_layer() {
    let world = World::new().await;
    let within = |partition: &str, document| Document { partition: Some(partition.into()), ..document };
    world.add_gold(&[within("news", gold_document("a", "Oslo won.", OSLO))]).await;
    world.add(&[within("news", document("b", "Oslo won. Rome lost.")), document("c", "Rome lost.")]).await;
    let shown = |one: &PartitionProgress| (one.name.clone(), one.stages.gold, one.stages.fresh);
    let partitions = dashboard(&world).await.partitions;
    assert_eq!(Vec::from_iter(partitions.iter().map(shown)), [(Some("news".into()), 1, 2), (None, 0, 1)]);

    world
        .add(&Vec::from_iter((0..120).map(|n| within(&format!("p{n}"), document(&format!("p{n}"), "Hi.")))))
        .await;
    let partitions = dashboard(&world).await.partitions;
    assert_eq!((partitions.len(), shown(&partitions[MOST_PARTITIONS])), (101, (None, 0, 22)));
}

#[tokio::test]
async fn working_means_having_just_taken_saved_or_submitted_a_task() {
    let world = World::with_units(4).await;
    let [saver, submitter, idler, absent] = world.annotators().await;
    let [saved, submitted] = [world.claim(&saver).await, world.claim(&submitter).await];
    world.claim(&idler).await;
    assert_eq!(dashboard(&world).await.working, 3);

    pass_seconds(&world, 10 * 60);
    world.save(&saver, &saved, OSLO, 0).await.unwrap();
    world.send(&submitter, &submitted, OSLO).await;
    let units = world.list(UnitList::All).await;
    let fresh = units.iter().find(|unit| unit.status == UnitStatus::Fresh).unwrap();
    world.reassign(&world.admin, &world.entities, fresh.id, absent.name()).await.unwrap();
    let activity = dashboard(&world).await;
    let working = [&saver, &submitter, &idler, &absent].map(|person| of_person(&activity, person).working);
    assert_eq!((working, activity.working), ([true, true, false, false], 2));

    pass_seconds(&world, 3 * 24 * 3600 - 29 * 60);
    assert_eq!(dashboard(&world).await.working, 0);
}

#[tokio::test]
async fn people_are_for_managers_and_layers_for_those_who_oversee_them() {
    let layers = vec!["entities".into(), "places=entities".into(), "works=entities".into()];
    let world = World::with_project(NewProject { layers, ..NewProject::default() }).await;
    let ([annotator], judge) = (world.annotators().await, world.judge().await);
    for (layer, roles) in [("places", Roles::MANAGER), ("works", Roles::ANNOTATOR)] {
        let change = MemberChange::roles(roles);
        world.set_member(&world.admin, PROJECT, Some(layer), judge.name(), change).await.unwrap();
    }
    assert_refused(
        world.activity(&annotator, &world.entities, None).await,
        "Forbidden",
        "judge or a manager",
    );
    assert_eq!(world.progress_by_layer(&annotator, PROJECT).await.unwrap(), []);
    let judged = world.activity(&judge, &world.entities, None).await.unwrap();
    assert_eq!(Vec::from_iter(judged.layers.iter().map(|layer| &layer.name)), ["entities", "places"]);
    assert_eq!((judged.people.len(), dashboard(&world).await.people.len()), (0, 2));
}
