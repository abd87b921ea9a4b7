//! What the link picker is told, and what it is not.

use goldlens_model::{LinkOffer, LinkOffers, LinkQuery, Offset, Task};
use goldlens_workbench::*;

use super::add_places;
use crate::notation::*;
use crate::world::*;

const FOOTBALL: &str = "Oslo|ORG|dbr:FK_Oslo";

fn shown(offers: &[LinkOffer]) -> Vec<String> {
    offers.iter().map(|offer| format!("{} {}", offer.link, offer.uses)).collect()
}

impl World {
    /// For the first four letters of the task.
    async fn offered(&self, person: &Actor, task: &Task, typed: &str) -> LinkOffers {
        self.tend().await.unwrap();
        let query = LinkQuery { end: Offset(4), typed: typed.into(), ..LinkQuery::default() };
        self.link_offers(person, task.id, query).await.unwrap()
    }

    async fn gold_unit(&self, document: &str) -> i64 {
        let sql = format!(
            "SELECT CAST(u.id AS TEXT) FROM unit u JOIN document d ON d.id = u.document WHERE d.name = '{document}'"
        );
        self.database.texts(&sql).await[0].parse().unwrap()
    }
}

#[tokio::test]
async fn the_gold_alone_gives_candidates_and_clusters() {
    let world = World::with_units(1).await;
    let [a, b] = world.annotators().await;
    let city = |id| gold_document(id, "Oslo is cold.", "Oslo|LOC|https://en.wikipedia.org/wiki/Oslo");
    let others = "James Hetfield|PER|Q484302; Αθήνα|LOC|Q1524; Oslo Quartet|ORG|NIL:quartet";
    let greek = gold_document("g4", "James Hetfield, Αθήνα, Oslo Quartet.", others);
    let greek = goldlens_model::Document { language: Some("el".into()), ..greek };
    world.add_gold(&[city("g1"), city("g2"), gold_document("g3", "Oslo won.", FOOTBALL), greek]).await;
    let task = world.claim(&a).await;

    let offers = world.offered(&a, &task, "").await;
    assert_eq!(shown(&offers.entities), ["https://en.wikipedia.org/wiki/Oslo 2", "dbr:FK_Oslo 1"]);
    let LinkOffer { name, description, kind, source, .. } = &offers.entities[1];
    assert_eq!(
        [name, description, kind, source],
        ["FK Oslo", "1 mention in the gold, also as Oslo", "ORG", "Gold"]
    );
    assert_eq!((shown(&offers.nil_clusters), offers.more), (vec!["NIL:quartet 0".into()], false));
    for (typed, first) in
        [("james hatfield", "Q484302"), ("Hetf", "Q484302"), ("ΑΘΗΝΑ", "Q1524"), ("urn:x:1", "urn:x:1")]
    {
        assert_eq!(world.offered(&a, &task, typed).await.entities[0].link.as_str(), first);
    }
    assert_eq!(world.offered(&a, &task, "q1524").await.entities[0].link.as_str(), "Q1524");
    let unsure = world.offered(&a, &task, "James:Hetfield").await.entities;
    assert_eq!([unsure[0].link.as_str(), unsure[1].link.as_str()], ["Q484302", "James:Hetfield"]);
    assert_eq!(world.offered(&a, &task, "NIL:quartet").await.nil_clusters[0].name, "Oslo Quartet");
    let inflected =
        EntityQuery {
            search: Some("Αθήνας".into()), language: Some("el".into()), ..Default::default()
        };
    assert_eq!(world.find_entities(&b, &world.entities, inflected).await.unwrap().entities[0].name, "Αθήνα");

    assert_refused(world.link_offers(&b, task.id, LinkQuery::default()).await, "Forbidden", "someone else");
    let beyond = LinkQuery { end: Offset(99), ..LinkQuery::default() };
    assert_refused(world.link_offers(&a, task.id, beyond).await, "Invalid", "outside the text");
    let long = LinkQuery { typed: "x".repeat(3000), ..LinkQuery::default() };
    assert_refused(world.link_offers(&a, task.id, long).await, "Invalid", "at most");
    assert_refused(world.find_entities(&a, &world.entities, Default::default()).await, "Invalid", "either");
    world.remove(&b).await;
    assert_refused(
        world.find_entities(&b, &world.entities, Default::default()).await,
        "NotFound",
        "no layer",
    );
}

#[tokio::test]
async fn a_base_describes_what_the_gold_links_to() {
    let world = World::with_units(1).await;
    let [a] = world.annotators().await;
    world
        .add_gold(&[
            gold_document("g1", "Oslo.", "Oslo|LOC|Q585"),
            gold_document("g2", "Oslo!", "Oslo|LOC|Q585"),
        ])
        .await;
    add_places(&world).await;
    let task = world.work(&a, OSLO).await;

    let offers = world.offered(&a, &task, "").await.entities;
    assert_eq!(shown(&offers), ["Q585 2"]);
    assert_eq!(
        [&offers[0].name, &offers[0].description, &offers[0].source],
        ["Oslo", "capital of Norway", "places"]
    );
    let redirected = world.offered(&a, &task, "https://en.wikipedia.org/wiki/Christiania").await.entities;
    assert_eq!(shown(&redirected), ["http://dbpedia.org/resource/Oslo 2"]);
    assert_eq!(world.offered(&a, &task, "Q220").await.entities[0].description, "capital of Italy");
    for (id, found) in [("Q220", 1), ("Q1", 0)] {
        let query = EntityQuery { id: Some(id.into()), ..Default::default() };
        assert_eq!(world.find_entities(&a, &world.entities, query).await.unwrap().entities.len(), found);
    }
}

#[tokio::test]
async fn only_gold_that_the_asker_may_know_has_a_say() {
    let world = World::with_units(1).await;
    let [a, b] = world.annotators().await;
    world.work(&b, "Oslo|LOC|dbr:Open_answer").await;
    let task = world.claim(&a).await;
    let tests = ImportOptions { kind: ImportAs::Tests, ..ImportOptions::default() };
    world.try_add(&[gold_document("test", "Oslo lost.", "Oslo|ORG|dbr:Hidden")], tests).await.unwrap();
    world.add_gold(&[gold_document("g", "Oslo won.", FOOTBALL)]).await;
    let (admin, unit) = (&world.admin, world.gold_unit("g").await);
    let offered = async || shown(&world.offered(&a, &task, "").await.entities);
    assert_eq!(offered().await, ["dbr:FK_Oslo 1"]);

    for is_test in [true, false] {
        world.set_test_unit(admin, &world.entities, unit, is_test).await.unwrap();
        assert_eq!(offered().await.is_empty(), is_test);
    }
    let correction = world.take_unit(admin, &world.entities, unit).await.unwrap();
    assert!(world.offered(admin, &correction, "").await.entities.is_empty());
    world.send(admin, &correction, "Oslo|ORG|dbr:Lyn").await;
    assert_eq!(offered().await, ["dbr:Lyn 1"]);
    for standing in [Standing::Withdrawn, Standing::Present, Standing::Purged] {
        world.set_standing(admin, PROJECT, "g", standing, "asked for").await.unwrap();
        assert_eq!(offered().await.is_empty(), standing != Standing::Present);
    }
}
