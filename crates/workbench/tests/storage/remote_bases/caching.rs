//! What is asked once, and what again.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::*;

const DAY: Duration = Duration::from_secs(24 * 3600);

#[tokio::test]
async fn without_patience_only_the_cache_answers() {
    let stand_in = StandIn::start(wikidata);
    let world = World::using(settings(Wikidata, &stand_in)).await;
    let hasty = world.base(Patience::None).await;
    assert_eq!(hasty.search("Oslo").await, Err(Unavailable::NotAsked));
    assert_eq!(hasty.look_up(&["Q585"]).await, Err(Unavailable::NotAsked));
    assert_eq!(hasty.look_up(&["urn:other:1"]).await.unwrap(), ["foreign"]);
    assert!(stand_in.heard().is_empty());

    let found = world.pick("Oslo").await.unwrap();
    assert_eq!(hasty.search(" Oslo\n").await.unwrap(), found);
    assert_eq!(hasty.look_up(&["Q585"]).await.unwrap(), ["Q585"]);
    assert_eq!(stand_in.heard().len(), 3);
}

#[tokio::test]
async fn servers_share_answers_until_they_expire() {
    let stand_in = StandIn::start(dbpedia);
    let world = World::using(settings(Dbpedia, &stand_in)).await;
    let calls_for_both = async || {
        let before = stand_in.heard().len();
        assert_eq!(world.pick("Oslo").await.unwrap(), ["Oslo"]);
        assert!(world.pick("Nowhere").await.unwrap().is_empty());
        world.tend().await.unwrap();
        stand_in.heard().len() - before
    };
    assert_eq!([calls_for_both().await, calls_for_both().await], [2, 0]);
    assert_eq!(world.database.count("remote_reply WHERE question || answer LIKE '%owhere%'").await, 0);

    let other = Workbench::open(&world.database.location()).await.unwrap();
    let there = Base(
        other.remote_sources_for(&world.admin, &world.entities, Patience::None).await.unwrap().remove(0),
    );
    assert_eq!(there.search("Oslo").await.unwrap(), ["Oslo"]);
    assert!(there.search("Nowhere").await.unwrap().is_empty());

    world.clock().advance(DAY);
    assert_eq!(calls_for_both().await, 1);
    world.clock().advance(DAY * 6);
    assert_eq!(calls_for_both().await, 2);
    world.change_remote_base(&world.admin, "b", settings(Dbpedia, &stand_in)).await.unwrap();
    assert_eq!(calls_for_both().await, 2);
    world.clock().advance(DAY * 7);
    world.tend().await.unwrap();
    assert_eq!(world.database.count("remote_reply").await, 0);
}

#[tokio::test]
async fn an_error_is_not_kept() {
    let is_first = AtomicBool::new(true);
    let stand_in = StandIn::start(move |heard| match is_first.swap(false, Ordering::Relaxed) {
        true => api_error("internal_api_error_DBQueryError"),
        false => wikidata(heard),
    });
    let world = World::using(settings(Wikidata, &stand_in)).await;
    assert!(reason(world.pick("Oslo").await).contains("refused the request"));
    assert_eq!(world.pick("Oslo").await.unwrap().len(), 3);
}

#[tokio::test]
async fn the_cache_keeps_a_hundred_thousand_answers() {
    let world = World::new().await;
    let fill = "INSERT INTO remote_reply
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100010)
        SELECT CAST(n AS TEXT), '[]', 9000000000000 + n FROM numbers";
    world.database.texts(fill).await;
    world.tend().await.unwrap();
    assert_eq!(world.database.count("remote_reply").await, 100_000);
    assert_eq!(world.database.count("remote_reply WHERE expires_at <= 9000000000010").await, 0);
}
