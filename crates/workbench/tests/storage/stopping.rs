//! A server that stops hands its work back, and says that it is not ready.

use std::sync::Arc;
use std::time::Duration;

use goldlens_workbench::*;

use crate::notation::gold_document;
use crate::services::stand_in::{StandIn, says};
use crate::world::{OSLO, World, assert_refused};

#[tokio::test]
async fn a_job_outlives_more_stops_than_it_would_crashes() {
    let (world, gate) = (World::with_units(1).await, Arc::new(tokio::sync::RwLock::new(())));
    let closed = gate.clone().write_owned().await;
    let service = StandIn::start(move |_| {
        drop(gate.blocking_read());
        says(200, r#"{"@text": "Oslo beat Rome."}"#)
    });
    let settings = ServiceSettings::new("s", ServiceProtocol::Spotlight, &service.url);
    world.add_service(&world.admin, settings).await.unwrap();
    let call = ServiceCall { all: true, ..ServiceCall::new("s", RunGranularity::Sentence) };
    let job = world.call_service(&world.admin, &world.entities, call).await.unwrap();

    let mut server = world.workbench.clone();
    for calls in 1..=4 {
        let called = async {
            while service.heard().len() < calls {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), called).await.expect("one tending takes the job up");
        server.hand_work_back().await;
        server = Workbench::open(&world.database.location()).await.unwrap();
        server.tend().await.unwrap();
    }
    drop(closed);
    let job = server.await_job(&world.admin, job.id, Duration::from_secs(60)).await.unwrap();
    assert_eq!((job.state, job.message), (JobState::Done, None));
}

#[tokio::test]
async fn a_training_gives_up_its_lease() {
    let world = World::new().await;
    world.add_gold(&["a", "b", "c"].map(|id| gold_document(id, "Oslo won.", OSLO))).await;
    let begun = tokio::sync::Notify::new();
    let training = world.train_model(&world.admin, &world.entities, |_| begun.notify_one());
    let stopping = async {
        begun.notified().await;
        world.hand_work_back().await;
        world.database.count("model_training").await
    };
    let (training, leases) = tokio::join!(training, stopping);
    assert_refused(training.map(drop), "Conflict", "stopping");
    assert_eq!(leases, 0);
}

#[tokio::test]
async fn a_server_is_not_ready_once_another_version_has_migrated_its_database() {
    let world = World::new().await;
    world.check_ready().await.unwrap();
    let newer = "UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1 RETURNING description";
    world.database.texts(newer).await;
    assert_refused(world.check_ready().await, "Conflict", "another version");
}
