//! Holding a task, and the ways in which that ends without a submission.

use goldlens_model::Stage;
use goldlens_workbench::*;

use crate::world::*;

#[tokio::test]
async fn asking_again_gives_the_task_in_hand_and_one_more_can_be_held() {
    let world = World::with_units(3).await;
    let [person] = world.annotators().await;
    let first = world.claim(&person).await;
    assert_eq!(world.claim(&person).await.id, first.id);

    let second = world.prefetch(&person, &first).await.unwrap();
    assert_ne!(second.unit, first.unit);
    assert_eq!(world.prefetch(&person, &first).await.unwrap().id, second.id);
    assert_eq!(world.prefetch(&person, &second).await.unwrap().id, first.id);
    world.send(&person, &first, OSLO).await;
    assert_eq!(world.claim(&person).await.id, second.id);
    assert_eq!(world.stages().await.fresh, 1);
}

#[tokio::test]
async fn renewing_and_saving_keep_a_lease_alive() {
    let world = World::with_units(1).await;
    let [renewer, saver, third] = world.annotators().await;
    let (renewed, saved) = (world.claim(&renewer).await, world.claim(&saver).await);
    for (revision, draft) in (0..).zip([OSLO, ROME, BOTH]) {
        world.clock().advance(LEASE * 2 / 3);
        assert_eq!(world.next(&third).await, None);
        assert!(world.renew(&renewer, renewed.id).await.unwrap().held);
        assert!(world.save(&saver, &saved, draft, revision).await.unwrap().held);
    }
}

#[tokio::test]
async fn an_expired_slot_returns_to_the_pool_and_the_draft_is_kept() {
    let world = World::with_units(1).await;
    let [person] = world.annotators().await;
    let task = world.claim(&person).await;
    world.save(&person, &task, OSLO, 0).await.unwrap();
    world.let_leases_expire();
    assert_eq!(world.stages().await.fresh, 1);

    let again = world.claim(&person).await;
    assert_eq!((again.id, again.draft.is_some()), (task.id, true));
    assert_eq!(world.draft_of(&person, &task).await.unwrap(), OSLO);
}

#[tokio::test]
async fn a_draft_is_saved_even_after_the_slot_has_gone() {
    let world = World::with_units(1).await;
    let [late, second, third] = world.annotators().await;
    let task = world.claim(&late).await;
    world.let_leases_expire();
    world.claim(&second).await;
    world.claim(&third).await;

    assert!(!world.save(&late, &task, OSLO, 0).await.unwrap().held);
    assert_eq!(world.draft_of(&late, &task).await.unwrap(), OSLO);
}

#[tokio::test]
async fn a_released_task_may_come_again_but_a_skipped_one_never() {
    let (world, [_, _, third, skipper], _) = World::after_two([OSLO, OSLO]).await;
    let task = world.claim(&skipper).await;
    world.release(&skipper, task.id).await.unwrap();
    assert_eq!(world.claim(&skipper).await.id, task.id);

    world.save(&skipper, &task, ROME, 0).await.unwrap();
    world.skip(&skipper, task.id).await.unwrap();
    world.skip(&skipper, task.id).await.unwrap();
    assert_eq!(world.next(&skipper).await, None);
    assert_eq!(world.draft_of(&skipper, &task).await.unwrap(), ROME);
    assert_eq!(world.claim(&third).await.unit, task.unit);
    assert_eq!(world.overview().await.people.iter().map(|person| person.skipped).sum::<u64>(), 1);
}

#[tokio::test]
async fn a_unit_skipped_three_times_is_set_aside_until_a_manager_returns_it() {
    let world = World::with_units(1).await;
    let [first, second, third, fourth] = world.annotators().await;
    for person in [&first, &second, &third] {
        world.skip_next(person).await;
    }
    assert_eq!(world.next(&fourth).await, None);
    let stuck = &world.list(UnitList::Stuck).await[0];
    assert_eq!(stuck.status, UnitStatus::SetAside);

    world.return_to_pool(&world.admin, &world.entities, stuck.id).await.unwrap();
    assert_eq!(world.next(&first).await, None);
    assert_eq!(world.claim(&fourth).await.unit, stuck.id);
}

#[tokio::test]
async fn skipping_a_lapsed_task_does_not_count_against_a_later_stage() {
    let world = World::with_units(1).await;
    let people = world.crowd(6).await;
    let mut lapsed = Vec::new();
    for person in &people[..3] {
        lapsed.push(world.claim(person).await);
        world.let_leases_expire();
    }
    world.work(&people[3], OSLO).await;
    world.work(&people[4], OSLO).await;
    for (person, task) in people.iter().zip(lapsed) {
        world.skip(person, task.id).await.unwrap();
    }
    assert_eq!(world.claim(&people[5]).await.stage, Stage::CrossCheck);
}

#[tokio::test]
async fn a_parked_task_keeps_its_slot_without_blocking_and_returns_with_the_answer() {
    let world = World::with_units(2).await;
    let [person] = world.annotators().await;
    let (judge, layer) = (world.judge().await, &world.entities);
    let task = world.claim(&person).await;
    world.park(&person, task.id, "The city or the club?").await.unwrap();
    world.let_leases_expire();

    assert_ne!(world.work(&person, OSLO).await.unit, task.unit);
    assert_eq!(world.next(&person).await, None);
    assert_eq!(world.parked_tasks(&person, layer).await.unwrap()[0].task, task.id);

    let question = world.open_questions(&judge, layer).await.unwrap().remove(0);
    assert_eq!(question.text.unwrap(), "The city or the club?");
    world.answer(&judge, layer, question.id, "The club.").await.unwrap();
    let back = world.claim(&person).await;
    assert_eq!((back.id, back.exchanges[0].answer.as_deref()), (task.id, Some("The club.")));
}

#[tokio::test]
async fn submitting_a_parked_task_closes_its_question() {
    let world = World::with_units(1).await;
    let [person] = world.annotators().await;
    let task = world.claim(&person).await;
    world.park(&person, task.id, "The city or the club?").await.unwrap();
    assert_eq!(world.overview().await.questions, 1);

    assert!(world.send(&person, &task, OSLO).await.counted);
    assert_eq!(world.overview().await.questions, 0);
}

#[tokio::test]
async fn removing_a_member_frees_their_leases_and_keeps_their_work() {
    let world = World::with_units(3).await;
    let [leaver, stayer] = world.annotators().await;
    let done = world.work(&leaver, OSLO).await;
    let parked = world.claim(&leaver).await;
    world.park(&leaver, parked.id, "Why?").await.unwrap();
    let held = world.claim(&leaver).await;
    world.remove(&leaver).await;

    let progress = world.overview().await;
    assert_eq!((progress.stages.fresh, progress.questions), (2, 0));
    assert_eq!((progress.people[0].annotated, progress.people[0].holding), (1, 0));
    assert_refused(world.renew(&leaver, held.id).await, "NotFound", "no task");
    assert_eq!(world.work(&stayer, ROME).await.unit, done.unit);
    assert_eq!(shown(&world.claim(&world.judge().await).await), [OSLO, ROME]);
}
