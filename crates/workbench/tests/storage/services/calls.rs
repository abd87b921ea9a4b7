use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use goldlens_model::Document;
use goldlens_workbench::ServiceProtocol::Spotlight;
use goldlens_workbench::*;

use super::stand_in::{Heard, Said, StandIn, says};
use super::{by, on_all, settings, systems};
use crate::notation::{document, documents};
use crate::world::*;

const FOUND: &str = "Oslo|LOC|urn:kb:Oslo";

/// A Spotlight that has this fault, for texts that hold `words`, until the flag is set.
fn ailing(words: &'static str, fault: fn() -> Option<Said>) -> (StandIn, Arc<AtomicBool>) {
    let is_mended = Arc::new(AtomicBool::new(false));
    let flag = is_mended.clone();
    let script = move |heard: &Heard| match heard.body.contains(words) && !flag.load(SeqCst) {
        true => fault(),
        false => systems::spotlight(heard),
    };
    (StandIn::start(script), is_mended)
}

async fn world_of(texts: &[&str], stand_in: &StandIn) -> World {
    let world = World::new().await;
    world
        .add(
            &(0..).zip(texts).map(|(number, text)| document(&format!("d{number}"), text)).collect::<Vec<_>>(),
        )
        .await;
    world.register(ServiceSettings { calls_at_once: 1, ..settings(Spotlight, stand_in) }).await;
    world
}

fn counts(job: &Job) -> (u64, u64) {
    let Some(JobResult::Call(report)) = &job.result else { panic!("{job:?}") };
    (report.answered, report.failed)
}

async fn until_heard(stand_in: &StandIn, words: &str, count: usize) {
    let heard = async {
        while stand_in.count(words) < count {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), heard).await.unwrap();
}

#[tokio::test]
async fn a_failed_sentence_fails_its_document_and_only_that_is_tried_again() {
    let (stand_in, is_mended) = ailing("Bad", || says(400, "Cannot\0 parse"));
    let world =
        world_of(&["Oslo won. Bad luck.", "Bad one.", "Bad two.", "Bad three.", "Oslo again."], &stand_in)
            .await;

    let job = world.call(on_all()).await;
    let reason = "Sentence 2: The service answered 400 Bad Request: \"Cannot parse\".";
    assert_eq!((counts(&job), &job.details.problems[0]), ((1, 4), &format!("d0: {reason}")));
    assert_eq!(world.answers().await[0], reason);
    assert_eq!(stand_in.count("capital"), 1, "the sample sentence shows that it is not down");

    is_mended.store(true, SeqCst);
    assert_eq!(counts(&world.resume().await), (5, 0));
    assert_eq!((world.answers().await[0].as_str(), stand_in.count("again")), (FOUND, 1));
    assert_refused(world.resume_call(&world.admin, &world.entities, "r").await, "Conflict", "whole");
}

#[tokio::test]
async fn passing_faults_are_retried_after_the_rest_that_is_asked_for() {
    let tries = AtomicUsize::new(0);
    let stand_in = StandIn::start(move |heard| match tries.fetch_add(1, SeqCst) {
        0 => Some(Said {
            status: 429,
            headers: "Retry-After: 2\r\n".into(),
            body: "<html>Slow down</html>".into(),
        }),
        1 => says(503, ""),
        2 => systems::spotlight(heard),
        _ => Some(Said { status: 429, headers: "Retry-After: 86400\r\n".into(), body: Vec::new() }),
    });
    let world = world_of(&["Oslo won.", "Oslo lost.", "Oslo drew."], &stand_in).await;

    let job = world.call(on_all()).await;

    let heard = stand_in.heard();
    assert!(heard[1].at - heard[0].at >= Duration::from_secs(2));
    assert!(job.message.unwrap().contains("left alone for more than 5 minutes"));
    assert_eq!((world.answers().await[0].as_str(), heard.len()), (FOUND, 4));
}

#[tokio::test]
async fn a_service_that_is_down_stops_the_job_and_replaces_no_run() {
    let (stand_in, is_mended) = ailing("text", || says(401, ""));
    let world = world_of(&["Oslo won."; 30], &stand_in).await;
    is_mended.store(true, SeqCst);
    world.call(on_all()).await;
    is_mended.store(false, SeqCst);

    let job = world.call(on_all()).await;
    let message = job.message.unwrap();
    assert!(message.contains("stopped early") && message.contains("other credentials"), "{message}");
    assert_eq!((job.state, stand_in.heard().len()), (JobState::Failed, 30 + 4));
    assert_eq!(world.answers().await, [FOUND; 30]);
    let (runs, choices) =
        (world.runs(&world.admin, &world.entities), world.call_choices(&world.admin, &world.entities));
    let (runs, choices) = (runs.await.unwrap(), choices.await.unwrap());
    assert_eq!(runs.iter().map(|run| choices.is_stopped(run)).collect::<Vec<_>>(), [false, true]);

    let stricter = [("confidence".into(), "0.9".into())].into();
    let stricter = ServiceSettings { parameters: stricter, ..settings(Spotlight, &stand_in) };
    world.change_service(&world.admin, "s", stricter).await.unwrap();
    assert_refused(world.resume_call(&world.admin, &world.entities, "r").await, "Conflict", "mixed");
    is_mended.store(true, SeqCst);
    assert_eq!(counts(&world.call(on_all()).await), (30, 0));
    assert_eq!(world.runs(&world.admin, &world.entities).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_call_that_hangs_can_be_cancelled_and_goes_on_where_it_stopped() {
    let (stand_in, is_mended) = ailing("hangs", || None);
    let world = world_of(&["Oslo first.", "Oslo hangs.", "Oslo last."], &stand_in).await;
    let start = || world.call_service(&world.admin, &world.entities, on_all());
    let job = start().await.unwrap();
    until_heard(&stand_in, "hangs", 1).await;
    assert_eq!(start().await.unwrap().id, job.id);
    let other = ServiceCall { by: RunGranularity::Document, ..on_all() };
    assert_refused(world.call_service(&world.admin, &world.entities, other).await, "Conflict", "under way");

    let job = world.ended(world.cancel_job(&world.admin, job.id).await).await;
    assert_eq!((job.state, job.done, job.total), (JobState::Cancelled, 1, 3));
    is_mended.store(true, SeqCst);
    assert_eq!(counts(&world.ended(start().await).await), (3, 0));
    assert_eq!(["first", "hangs", "last"].map(|words| stand_in.count(words)), [1, 2, 1]);
}

#[tokio::test]
async fn calls_to_one_service_take_turns_and_end_when_it_is_removed() {
    let stand_in = StandIn::start(|_| None);
    let world = world_of(&["Oslo hangs."], &stand_in).await;
    let first = world.call_service(&world.admin, &world.entities, on_all()).await;
    until_heard(&stand_in, "hangs", 1).await;
    let second = world
        .call_service(&world.admin, &world.entities, ServiceCall { run: None, ..on_all() })
        .await
        .unwrap();
    let waiting = world.await_job(&world.admin, second.id, Duration::from_millis(300)).await.unwrap();
    assert_eq!((waiting.state, waiting.title.as_str()), (JobState::Queued, "s-by-sentence"));

    world.remove_service(&world.admin, "s").await.unwrap();

    for job in [first, Ok(second)] {
        assert_eq!(world.ended(job).await.message.unwrap(), "An administrator has removed the service.");
    }
    assert_eq!(stand_in.heard().len(), 1);
}

#[tokio::test]
async fn a_set_is_sent_whole_and_no_faster_than_allowed() {
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let stand_in = StandIn::start(move |heard| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(3));
        now.fetch_sub(1, SeqCst);
        systems::spotlight(heard)
    });
    let (world, mut texts) = (World::with_units(2).await, documents("in", 300));
    texts[0].text = format!("{} Oslo is far in.", "Nothing of note happened that day in town. ".repeat(100));
    world
        .add(&texts.into_iter().map(|text| Document { sets: vec!["dev".into()], ..text }).collect::<Vec<_>>())
        .await;
    world.register(ServiceSettings { calls_at_once: 3, ..settings(Spotlight, &stand_in) }).await;
    let of_set = |set: &str| ServiceCall { set: Some(set.into()), ..by(RunGranularity::Sentence) };
    assert_refused(
        world.call_service(&world.admin, &world.entities, of_set("x")).await,
        "NotFound",
        "no set",
    );
    let of_gold = by(RunGranularity::Sentence);
    assert_refused(world.call_service(&world.admin, &world.entities, of_gold).await, "Conflict", "gold");

    assert_eq!(counts(&world.call(of_set("dev")).await), (300, 0));

    assert_eq!(world.answers().await, [FOUND; 300]);
    assert_eq!(stand_in.heard().len(), 400);
    assert!(most.load(SeqCst) <= 3);
}
