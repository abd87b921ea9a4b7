//! Who gets which unit, and in what order.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use goldlens_model::{Document, Stage, Task};
use goldlens_workbench::*;

use crate::notation::{document, documents};
use crate::world::*;

fn pilot() -> ImportOptions {
    ImportOptions { pilot: true, ..ImportOptions::default() }
}

#[tokio::test]
async fn a_half_done_unit_goes_to_a_second_person_and_never_back_to_the_first() {
    let world = World::with_units(1).await;
    let [first, second] = world.annotators().await;
    let unit = world.work(&first, OSLO).await.unit;

    assert_eq!(world.wait_code(&first).await, "waiting_for_others");
    assert_eq!(world.claim(&second).await.unit, unit);
}

#[tokio::test]
async fn with_every_slot_leased_a_third_person_is_told_that_others_hold_the_work() {
    let world = World::with_units(1).await;
    let [first, second, third] = world.annotators().await;
    world.claim(&first).await;
    let unit = world.claim(&second).await.unit;

    assert_eq!(world.wait_code(&third).await, "held_by_others");
    let forced = world.reassign(&world.admin, &world.entities, unit, third.name()).await;
    assert_refused(forced, "Conflict", "already has all the annotators");
}

#[tokio::test]
async fn judges_and_managers_get_no_fresh_units() {
    let world = World::new().await;
    let judge = world.judge().await;
    assert_eq!(world.wait_code(&judge).await, "no_work_yet");
    world.add(&documents("d", 1)).await;

    assert_eq!(world.wait_code(&judge).await, "waiting_for_others");
    assert_eq!(world.wait_code(&world.member("manager", Roles::MANAGER).await).await, "no_role");
}

#[tokio::test]
async fn people_get_only_their_languages() {
    let world = World::new().await;
    let written_in = |tag: &str| Document { language: Some(tag.into()), ..document(tag, "Oslo beat Rome.") };
    world.add(&[written_in("pt-BR"), written_in("el")]).await;
    let languages = Some(vec!["PT".into()]);
    let person =
        world.join("annotator", MemberChange { languages, ..MemberChange::roles(Roles::ANNOTATOR) }).await;

    assert_eq!(world.workload(&person, &world.entities).await.unwrap().annotate, 1);
    assert_eq!(world.work(&person, OSLO).await.document, "pt-BR");
    assert_eq!(world.next(&person).await, None);
    assert!(
        world.stuck_reasons().await.iter().any(|reason| reason.contains("no annotator has the language el"))
    );
}

#[tokio::test]
async fn batches_go_out_by_priority_and_then_by_age() {
    let world = World::new().await;
    let [person] = world.annotators().await;
    for (prefix, priority) in [("old", 0), ("new", 0), ("urgent", 5), ("promoted", -1)] {
        world.try_add(&documents(prefix, 1), ImportOptions { priority, ..Default::default() }).await.unwrap();
    }
    let newest = world.batches(&world.admin, &world.entities).await.unwrap()[0].id;
    world.set_priority(&world.admin, PROJECT, newest, 9).await.unwrap();

    for expected in ["promoted0", "urgent0", "old0", "new0"] {
        assert_eq!(world.work(&person, OSLO).await.document, expected);
    }
}

#[tokio::test]
async fn reviews_go_out_before_half_done_units_and_those_before_fresh_ones() {
    let world = World::with_units(3).await;
    let [first, second, third] = world.annotators().await;
    let agreed = world.work(&first, OSLO).await.unit;
    world.work(&second, OSLO).await;
    let half_done = world.work(&first, OSLO).await.unit;

    let load = world.workload(&third, &world.entities).await.unwrap();
    assert_eq!((load.cross_check, load.annotate), (1, 2));
    assert_eq!(world.work(&third, OSLO).await.unit, agreed);
    assert_eq!(world.work(&third, OSLO).await.unit, half_done);
    assert_eq!(
        world.stages().await,
        StageCounts { total: 3, fresh: 1, cross_check: 1, gold: 1, ..Default::default() }
    );
}

#[tokio::test]
async fn a_batch_may_ask_for_more_than_two_annotators() {
    let world = World::new().await;
    let options = ImportOptions { annotators: Some(3), ..ImportOptions::default() };
    world.try_add(&documents("d", 1), options).await.unwrap();
    let [first, second, third, fourth] = world.annotators().await;
    for (person, version) in [(&first, OSLO), (&second, OSLO), (&third, ROME)] {
        assert_eq!(world.work(person, version).await.stage, Stage::Annotate);
    }

    let review = world.claim(&fourth).await;
    assert_eq!(
        (review.stage, shown(&review)),
        (Stage::Adjudicate, [OSLO, OSLO, ROME].map(String::from).into())
    );
}

#[tokio::test]
async fn a_pilot_goes_to_everyone_as_people_join_and_leave() {
    let world = World::new().await;
    let [first, second, leaver] = world.annotators().await;
    let judge = world.judge().await;
    world.try_add(&documents("d", 1), pilot()).await.unwrap();
    world.work(&first, OSLO).await;
    world.work(&second, OSLO).await;
    let newcomer = world.member("newcomer", Roles::ANNOTATOR).await;
    assert_eq!(world.work(&newcomer, OSLO).await.stage, Stage::Annotate);
    assert_eq!(world.next(&judge).await, None);

    world.remove(&leaver).await;
    assert_eq!(world.claim(&judge).await.stage, Stage::CrossCheck);
}

#[tokio::test]
async fn a_pilot_unit_does_not_wait_for_someone_who_skipped_it_or_saw_its_answers() {
    let world = World::new().await;
    let [first, second, skipper] = world.annotators().await;
    let judge = world.member("judge", ANNOTATING_JUDGE).await;
    world.try_add(&documents("d", 1), pilot()).await.unwrap();
    world.work(&first, OSLO).await;
    let unit = world.work(&second, OSLO).await.unit;

    world.skip_next(&skipper).await;
    world.unit_history(&judge, &world.entities, unit, true).await.unwrap();
    assert_eq!(world.claim(&judge).await.stage, Stage::CrossCheck);
}

/// Each unit's document and start, in the order in which one person is given the first `count`.
async fn order(seed: u32, count: usize) -> Vec<(usize, i32)> {
    let world = World::with_project(NewProject { seed: Some(seed), ..NewProject::default() }).await;
    let text = "Oslo won. Rome lost. Bern drew.";
    world.add(&(0..70).map(|number| document(&number.to_string(), text)).collect::<Vec<_>>()).await;
    let [person] = world.annotators().await;
    let mut order = Vec::new();
    for _ in 0..count {
        let task = world.work(&person, "").await;
        order.push((task.document.parse().unwrap(), task.start.0));
    }
    order
}

#[tokio::test]
async fn the_seed_fixes_the_order_and_documents_finish_steadily() {
    let given = order(7, 120).await;
    assert_eq!(given[..15], order(7, 15).await);
    assert_ne!(given[..15], order(8, 15).await);

    let mut units_of: BTreeMap<usize, usize> = BTreeMap::new();
    given.iter().for_each(|(document, _)| *units_of.entry(*document).or_default() += 1);
    assert!((0..15).all(|document| units_of[&document] == 3), "{units_of:?}");
    assert!(!units_of.contains_key(&69), "{units_of:?}");
    let mixed: BTreeSet<usize> = given[60..75].iter().map(|(document, _)| *document).collect();
    assert!(mixed.len() >= 10, "{given:?}");
}

/// The rule is measured in `routing`; this shows that storage feeds it the right counts.
#[tokio::test]
async fn four_people_meet_evenly_in_turn_in_lockstep_and_with_prefetch() {
    // How many tasks the whole team has in hand before the oldest is submitted.
    for in_hand in [1, 4, 8] {
        let world = World::with_units(60).await;
        let people = world.crowd(4).await;
        let mut held: VecDeque<(&Actor, Task)> = VecDeque::new();
        let mut pairs: BTreeMap<i64, BTreeSet<i64>> = BTreeMap::new();
        for person in people.iter().cycle().take(120) {
            let besides = held.iter().find(|(holder, _)| *holder == person).map(|(_, task)| task.id);
            if let Some(task) = world.ask(person, NextOptions { besides, ..ANNOTATING }).await {
                pairs.entry(task.unit).or_default().insert(person.id());
                held.push_back((person, task));
            }
            if held.len() == in_hand {
                for (holder, task) in held.drain(..in_hand.min(4)) {
                    world.send(holder, &task, OSLO).await;
                }
            }
        }

        let mut met: BTreeMap<BTreeSet<i64>, u32> = BTreeMap::new();
        pairs
            .into_values()
            .filter(|pair| pair.len() == 2)
            .for_each(|pair| *met.entry(pair).or_default() += 1);
        assert!(met.len() == 6 && met.values().all(|count| (8..=12).contains(count)), "{in_hand}: {met:?}");
    }
}
