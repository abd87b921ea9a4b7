//! Many callers at once, through two servers on one database, and callers who hang up.

use std::collections::BTreeSet;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::task::Poll;

use futures_util::FutureExt;
use goldlens_model::{Submission, Task};
use goldlens_workbench::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;

use crate::database::Database;
use crate::notation::marked;
use crate::world::*;

/// Runs `job` for each of so many annotators at once, half of them through a second server.
async fn all_at_once<T: Send + 'static, F: Future<Output = T> + Send + 'static>(
    world: &World,
    people: usize,
    job: impl Fn(Workbench, LayerName, Actor) -> F,
) -> Vec<T> {
    let servers = [world.workbench.clone(), Workbench::open(&world.database.location()).await.unwrap()];
    let seated = world.crowd(people).await.into_iter().zip(servers.iter().cycle());
    let jobs = seated.map(|(person, server)| job(server.clone(), world.entities.clone(), person));
    JoinSet::from_iter(jobs).join_all().await
}

/// A reviewer keeps the first version; annotators differ by who they are.
fn answer(person: &Actor, task: &Task) -> Submission {
    let own = || marked(&task.text, if person.id() % 3 == 0 { ROME } else { OSLO });
    Submission::new(task.versions.first().cloned().unwrap_or_else(own), None)
}

/// Drops the call at its `waits`-th wait, as a closed connection does.
pub async fn hang_up_after<T>(mut waits: u32, call: impl Future<Output = T>) -> Option<T> {
    let mut call = pin!(call);
    poll_fn(|context| match call.as_mut().poll(context) {
        Poll::Pending if waits > 0 => {
            waits -= 1;
            Poll::Pending
        }
        Poll::Pending => Poll::Ready(None),
        Poll::Ready(value) => Poll::Ready(Some(value)),
    })
    .await
}

/// For a report of progress, which ends its call right there.
pub fn break_off() {
    std::panic::resume_unwind(Box::new(BrokenOff))
}

struct BrokenOff;

pub async fn until_broken_off(call: impl Future) {
    let end = AssertUnwindSafe(call).catch_unwind().await.map(drop);
    assert!(end.is_err_and(|cause| cause.is::<BrokenOff>()), "the call was not interrupted");
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_simultaneous_claims_on_one_unit_give_two_holders() {
    let world = World::with_units(1).await;
    let claims = all_at_once(&world, 20, |server, layer, person| async move {
        server.next_task(&person, &layer, NextOptions::default()).await.unwrap().map(|_| person.id())
    });
    assert_eq!(BTreeSet::from_iter(claims.await.into_iter().flatten()).len(), 2);
    world.check_invariants().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn thirty_two_workers_leave_every_unit_with_two_annotators_and_a_third_reviewer() {
    let world = World::with_units(200).await;
    all_at_once(&world, 32, |server, layer, person| async move {
        while server.workload(&person, &layer).await.unwrap().gold < 200 {
            while let Some(task) = server.next_task(&person, &layer, NextOptions::default()).await.unwrap() {
                assert!(server.submit(&person, task.id, answer(&person, &task)).await.unwrap().counted);
            }
        }
    })
    .await;
    world.check_finished_by_three(200).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_dropped_at_any_point_harm_neither_the_data_nor_other_callers() {
    let world = World::with_units(60).await;
    // On SQLite a call waits only for the lock and for the disk.
    let most_waits = if matches!(world.database, Database::Sqlite(_)) { 3 } else { 14 };
    let dropped = all_at_once(&world, 6, |server, layer, person| async move {
        let (mut random, mut dropped) = (StdRng::seed_from_u64(person.id() as u64), 0);
        let mut waits = || random.random_range(0..most_waits);
        let next = || server.next_task(&person, &layer, NextOptions::default());
        while server.workload(&person, &layer).await.unwrap().gold < 60 {
            dropped += hang_up_after(waits(), next()).await.map(Result::unwrap).is_none() as u32;
            let Some(task) = next().await.unwrap() else { continue };
            hang_up_after(waits(), server.release(&person, task.id)).await.map(Result::unwrap);
            let Some(task) = next().await.unwrap() else { continue };
            // This one writes, reads and writes again, so dropping it leaves work to undo.
            let same_role = MemberChange::roles(Roles::ANNOTATOR);
            let admin = Actor::command_line();
            hang_up_after(waits(), server.set_member(&admin, PROJECT, None, person.name(), same_role))
                .await
                .map(Result::unwrap);
            let submit = || server.submit(&person, task.id, answer(&person, &task));
            dropped += hang_up_after(waits(), submit()).await.map(Result::unwrap).is_none() as u32;
            submit().await.unwrap();
        }
        dropped
    });
    assert!(dropped.await.iter().sum::<u32>() > 20);
    world.check_finished_by_three(60).await;
}

#[tokio::test]
async fn an_acknowledged_submission_is_there_for_another_server_at_once() {
    let world = World::with_units(1).await;
    let [person] = world.annotators().await;
    let task = world.work(&person, OSLO).await;
    let other = Workbench::open(&world.database.location()).await.unwrap();
    assert_eq!(
        other.task(&person, task.id).await.unwrap().submitted.unwrap().annotation,
        marked(&task.text, OSLO)
    );
}

#[tokio::test]
async fn a_call_of_several_writes_that_is_dropped_midway_is_undone() {
    let world = World::new().await;
    let mut undone = 0;
    for waits in 0.. {
        let name = format!("annotator{waits}");
        // The second call queues behind the first, so the two share a commit.
        let (joined, _) = tokio::join!(
            hang_up_after(waits, world.member(&name, Roles::ANNOTATOR)),
            world.change(LayerChange::default())
        );
        world.change(LayerChange::default()).await;

        let has_account = world.act_as(&world.admin, &name).await.is_ok();
        assert_eq!(world.overview().await.people.iter().any(|member| member.name == name), has_account);
        undone += u32::from(!has_account);
        if joined.is_some() {
            break;
        }
    }
    // SQLite seldom lets a call wait between its statements; the writer's own test drops one there.
    assert!(undone > 0 || matches!(world.database, Database::Sqlite(_)));
}

#[tokio::test(flavor = "multi_thread")]
async fn servers_can_start_together_on_a_new_database() {
    for _ in 0..5 {
        let database = Database::without_tables().await;
        let start = |location: String| async move { Workbench::open(&location).await?.ping().await };
        let outcomes =
            JoinSet::from_iter(vec![database.location(); 4].into_iter().map(start)).join_all().await;
        assert_eq!(outcomes, [Ok(()), Ok(()), Ok(()), Ok(())]);
    }
}
