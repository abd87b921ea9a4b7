//! Bases that are busy, slow or dead.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use futures_util::future::join_all;

use super::*;

async fn until(is_so: impl AsyncFn() -> bool) {
    let started = Instant::now();
    while !is_so().await {
        assert!(started.elapsed() < Duration::from_secs(30), "it did not come about");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// A DBpedia that holds back its answers about `held…` until the sender is dropped.
fn holding() -> (StandIn, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let stand_in = StandIn::start(move |heard| {
        if field(heard, "query").starts_with("held") {
            released.lock().unwrap().recv().ok();
        }
        dbpedia(heard)
    });
    (stand_in, release)
}

/// Answers the first call in this way.
fn at_first(first: fn() -> Option<Said>) -> StandIn {
    let is_first = AtomicBool::new(true);
    StandIn::start(
        move |heard| if is_first.swap(false, Ordering::Relaxed) { first() } else { wikidata(heard) },
    )
}

#[tokio::test]
async fn a_slow_base_holds_few_people_briefly_and_then_none() {
    let (stand_in, release) = holding();
    let world = World::using(settings(Dbpedia, &stand_in)).await;
    let base = world.base(Patience::Brief).await;
    let names: Vec<String> = (0..20).map(|number| format!("held{number}")).collect();
    let outcomes = join_all(names.iter().map(|name| base.search(name))).await;
    let reasons: Vec<String> = outcomes.into_iter().map(reason).collect();
    assert_eq!(reasons.iter().filter(|reason| reason.contains("Too many people")).count(), 8);
    assert_eq!(stand_in.heard().len(), 3);

    // That source's time is up. The late answers are kept for the next.
    assert!(reason(base.search("Oslo").await).contains("in time"));
    let asked = field(&stand_in.heard()[0], "query");
    drop(release);
    let hasty = world.base(Patience::None).await;
    until(async || hasty.search(&asked).await.is_ok()).await;
}

#[tokio::test]
async fn a_base_that_never_answers_is_left_alone_for_a_while() {
    let stand_in = at_first(|| None);
    let world = World::using(settings(Wikidata, &stand_in)).await;
    assert!(reason(world.pick("Oslo").await).contains("in time"));
    until(async || stand_in.heard()[0].at.elapsed() > Duration::from_secs(3)).await;
    assert!(reason(world.pick("Bergen").await).contains("slow to answer"));
    assert_eq!(stand_in.heard().len(), 1);
    world.clock().advance(Duration::from_secs(5));
    assert_eq!(world.pick("Oslo").await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_person_gets_no_second_try_and_a_job_does() {
    let stand_in = at_first(|| says(503, "<html>Down</html>"));
    let world = World::using(settings(Wikidata, &stand_in)).await;
    for _ in 0..3 {
        assert!(reason(world.pick("Nowhere").await).contains("503"));
    }
    assert_eq!(stand_in.heard().len(), 1);

    let stand_in = at_first(|| says(503, "<html>Down</html>"));
    world.change_remote_base(&world.admin, "b", settings(Wikidata, &stand_in)).await.unwrap();
    assert!(world.base(Patience::Long).await.search("Nowhere").await.unwrap().is_empty());
    assert_eq!(stand_in.heard().len(), 2);
}

#[tokio::test]
async fn a_job_stops_calling_a_base_that_keeps_failing() {
    let stand_in = StandIn::start(|_| says(404, ""));
    let world = World::using(settings(Dbpedia, &stand_in)).await;
    let base = world.base(Patience::Long).await;
    for _ in 0..10 {
        assert!(reason(base.search("Oslo").await).contains("404"));
    }
    assert_eq!(stand_in.heard().len(), 3);
}

#[tokio::test]
async fn retry_after_is_obeyed() {
    let too_many: [fn() -> Option<Said>; 2] = [
        || after_seconds(120, says(429, "<html>Too many</html>")),
        || after_seconds(120, api_error("ratelimited")),
    ];
    for first in too_many {
        let stand_in = at_first(first);
        let world = World::using(settings(Wikidata, &stand_in)).await;
        assert!(world.pick("Oslo").await.is_err());
        assert!(reason(world.pick("Oslo").await).contains("wants no calls for"));
        assert_eq!(stand_in.heard().len(), 1);
    }

    let stand_in = at_first(|| after_seconds(1, says(429, "<html>Too many</html>")));
    let world = World::using(settings(Wikidata, &stand_in)).await;
    assert!(world.base(Patience::Long).await.search("Nowhere").await.unwrap().is_empty());
    assert!(stand_in.heard()[1].at - stand_in.heard()[0].at >= Duration::from_secs(1));
}

#[tokio::test]
async fn lag_holds_back_only_jobs() {
    let stand_in = at_first(|| after_seconds(5, api_error("maxlag")));
    let world = World::using(settings(Wikidata, &stand_in)).await;
    let job = world.base(Patience::Long).await;
    let person = async {
        until(async || stand_in.heard().len() == 1).await;
        world.pick("Elsewhere").await
    };
    let (for_job, for_person) = tokio::join!(job.search("Nowhere"), person);
    assert!(for_job.is_ok() && for_person.is_ok());
    let heard = stand_in.heard();
    assert_eq!(heard.iter().map(|heard| field(heard, "maxlag")).collect::<Vec<_>>(), ["5", "", "5"]);
    assert!(heard[2].at - heard[0].at >= Duration::from_secs(5));
}

#[tokio::test]
async fn jobs_take_one_place_and_leave_the_rest_to_people() {
    let (stand_in, release) = holding();
    let world = World::using(settings(Dbpedia, &stand_in)).await;
    let job = world.base(Patience::Long).await;
    let person = async {
        until(async || !stand_in.heard().is_empty()).await;
        assert_eq!(world.pick("Oslo").await.unwrap(), ["Oslo"]);
        assert_eq!(stand_in.heard().len(), 2);
        drop(release);
    };
    let (answers, ()) =
        tokio::join!(join_all(["held1", "held2", "held3", "held4"].map(|name| job.search(name))), person);
    assert!(answers.iter().all(Result::is_ok));
}

#[tokio::test]
async fn jobs_keep_to_the_rate_and_people_may_be_ten_calls_ahead() {
    let stand_in = StandIn::start(dbpedia);
    let at = |calls_per_minute| RemoteBaseSettings { calls_per_minute, ..settings(Dbpedia, &stand_in) };
    let world = World::using(at(600)).await;
    let (job, started) = (world.base(Patience::Long).await, Instant::now());
    for number in 0..5 {
        job.search(&format!("job{number}")).await.unwrap();
    }
    assert!(stand_in.heard()[4].at - started >= Duration::from_millis(400));

    world.change_remote_base(&world.admin, "b", at(1)).await.unwrap();
    for number in 0..10 {
        world.pick(&format!("person{number}")).await.unwrap();
    }
    assert!(world.pick("Oslo").await.is_err());
    assert_eq!(stand_in.heard().len(), 15);
}
