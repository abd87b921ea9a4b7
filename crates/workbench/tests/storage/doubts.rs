//! Least certain first, and gold that a model contradicts.

use goldlens_model::Document;
use goldlens_workbench::*;

use crate::notation::{document, gold_document, marks};
use crate::releases::{files, freeze, named};
use crate::world::*;

const PLACES: [&str; 4] = ["Oslo", "Rome", "Bern", "Lima"];
const PEOPLE: [&str; 3] = ["Anna", "Omar", "Mei"];
/// A tagger that has learnt from few words is never 0.9 sure.
const ENOUGH_TO_BE_SURE: usize = 1200;
const FAMILIAR: &str = "Anna flew to Oslo.";
const STRANGE: &str = "Zorbek Quill of Vantry met Xandria";

/// Gold of one pattern, so that a model is sure of it.
fn flights(prefix: &str, count: usize) -> Vec<Document> {
    let flight = |number: usize| {
        let (person, place) = (PEOPLE[number % PEOPLE.len()], PLACES[number % PLACES.len()]);
        let text = format!("{person} flew to {place}.");
        gold_document(&format!("{prefix}{number}"), &text, &format!("{person}|PER; {place}|LOC"))
    };
    (0..count).map(flight).collect()
}

async fn with_model(gold: usize) -> World {
    let world = World::new().await;
    world.add_gold(&flights("g", gold)).await;
    train(&world).await;
    world
}

async fn train(world: &World) {
    world.train_model(&world.admin, &world.entities, |_| {}).await.unwrap();
    catch_up(world).await;
}

async fn catch_up(world: &World) {
    world.catch_up_doubts(&world.admin, &world.entities).await.unwrap();
}

/// `familiar` units that the model is sure of, and then `strange` ones.
fn fresh(prefix: &str, familiar: usize, strange: usize) -> Vec<Document> {
    let text = |number| if number < familiar { FAMILIAR } else { STRANGE };
    (0..familiar + strange).map(|number| document(&format!("{prefix}{number}"), text(number))).collect()
}

async fn order(world: &World, order: WorkOrder) -> DoubtStanding {
    world.set_work_order(&world.admin, &world.entities, order).await.unwrap();
    catch_up(world).await;
    world.doubt_standing(&world.admin, &world.entities).await.unwrap()
}

async fn listed(world: &World, upheld: bool) -> Vec<ContradictedUnit> {
    let asked = ContradictionQuery { upheld, page: 0 };
    world.contradictions(&world.admin, &world.entities, asked).await.unwrap().units
}

async fn open_documents(world: &World) -> Vec<String> {
    let mut documents: Vec<String> =
        listed(world, false).await.into_iter().map(|found| found.document).collect();
    documents.sort();
    documents
}

async fn rule(world: &World, id: &str, upheld: bool) -> Result<()> {
    world.rule_on_contradiction(&world.admin, &world.entities, id, ContradictionRuling { upheld }).await
}

async fn correct(world: &World, unit: i64, marks: &str) {
    let task = world.take_unit(&world.admin, &world.entities, unit).await.unwrap();
    world.send(&world.admin, &task, marks).await;
}

#[tokio::test]
async fn the_least_certain_go_first_and_the_rest_of_routing_holds() {
    let world = with_model(240).await;
    world.add(&fresh("f", 60, 4)).await;
    let [first, second] = world.annotators().await;
    let judge = world.judge().await;
    let by_rank = "SELECT CAST(MIN(id) AS TEXT) FROM unit WHERE rank = (SELECT MIN(rank) FROM unit WHERE queue = 5) AND queue = 5";
    assert_eq!(world.database.count("unit WHERE doubt IS NOT NULL").await, 0, "nothing is scored by default");
    assert_refused(
        world.set_work_order(&judge, &world.entities, WorkOrder::LeastCertain).await,
        "Forbidden",
        "manager",
    );
    assert_refused(world.doubt_standing(&first, &world.entities).await, "Forbidden", "judge");

    let standing = order(&world, WorkOrder::LeastCertain).await;
    assert_eq!((standing.scored, standing.changed.unwrap().detail.as_str()), (64, "least_certain"));
    let chosen = world.work(&first, "Vantry|LOC").await;
    assert_eq!(chosen.text, STRANGE);
    assert_eq!(
        world.work(&second, "Vantry|LOC").await.unit,
        chosen.unit,
        "a half-done unit comes before any fresh one"
    );
    world.work(&judge, "Vantry|LOC").await;
    let next = world.work(&first, "").await;
    assert!(next.text == STRANGE && next.unit != chosen.unit);

    let urgent = ImportOptions { priority: 5, ..ImportOptions::default() };
    world.try_add(&[document("urgent", "Mei flew to Lima.")], urgent).await.unwrap();
    assert_eq!(world.work(&first, "").await.text, "Mei flew to Lima.");

    order(&world, WorkOrder::Random).await;
    let expected = world.database.texts(by_rank).await.remove(0);
    assert_eq!(world.claim(&first).await.unit.to_string(), expected);

    let release = freeze(&world, named("v1")).await;
    assert_eq!(Vec::from_iter(release.outline.least_certain_first), [("entities".into(), 1)]);
    let card = files(&world, "v1").await.into_iter().find(|(name, _)| name.ends_with("README.md")).unwrap().1;
    assert!(card.contains("least certain first, for 1 of 241 gold units"), "{card}");
}

#[tokio::test]
async fn a_bounded_pool_rolls_through_a_batch_and_a_set_sent_first_stays_first() {
    let world = with_model(240).await;
    world
        .change(LayerChange { unit: Some(goldlens_model::UnitKind::Document), ..LayerChange::default() })
        .await;
    let mut documents = fresh("f", 330, 1);
    documents[7].sets = vec!["sample".into()];
    world.add(&documents).await;
    let [annotator] = world.annotators().await;
    let ever_scored = async || world.database.count("unit WHERE doubt_model IS NOT NULL").await;
    assert_eq!((order(&world, WorkOrder::LeastCertain).await.scored, ever_scored().await), (100, 100));
    world.work(&annotator, "").await;
    catch_up(&world).await;
    assert_eq!(ever_scored().await, 110);

    // A second server shares the work, and repeats none of it.
    let other = Workbench::open(&world.database.location()).await.unwrap();
    for scored in [210, 310, 331] {
        world.train_model(&world.admin, &world.entities, |_| {}).await.unwrap();
        tokio::join!(catch_up(&world), other.catch_up_doubts(&world.admin, &world.entities)).1.unwrap();
        assert_eq!(ever_scored().await, scored);
    }
    other.close().await;
    let current =
        "unit WHERE queue = 5 AND doubt IS NOT NULL AND doubt_model = (SELECT MAX(model) FROM doubt_pool)";
    assert_eq!(world.database.count(current).await, 100);

    world.send_set_first(&world.admin, &world.entities, "sample", true).await.unwrap();
    assert_eq!(world.work(&annotator, "").await.text, FAMILIAR);
    assert_eq!(world.work(&annotator, "").await.text, STRANGE);
}

#[tokio::test]
async fn contradicted_gold_waits_for_a_judge_until_it_changes_or_is_upheld() {
    let world = with_model(ENOUGH_TO_BE_SURE).await;
    assert!(open_documents(&world).await.is_empty());
    let text = "Omar flew to Rome.";
    world
        .add_gold(&[
            gold_document("mislabelled", text, "Omar|PER; Rome|ORG"),
            gold_document("unmarked", text, "Rome|LOC"),
            gold_document("missed", text, "Omar|PER; flew|EVENT; Rome|LOC"),
            gold_document("linked", text, "Omar|PER|NIL; Rome|LOC|dbr:Rome"),
        ])
        .await;
    world.tend().await.unwrap();
    catch_up(&world).await;
    assert_eq!(open_documents(&world).await, ["mislabelled", "unmarked"]);
    let mut found = listed(&world, false).await;
    assert!(found[0].confidence >= found[1].confidence && found[1].confidence >= 0.9);
    found.sort_by_key(|found| found.unit);
    let [mislabelled, unmarked] = &found[..] else { panic!("two findings") };
    let [difference] = &mislabelled.differences[..] else { panic!("one difference") };
    assert_eq!([marks(text, &difference.gold), marks(text, &difference.own)], ["Rome|ORG", "Rome|LOC"]);
    assert_eq!(unmarked.differences[0].gold_says.as_deref(), Some("“Omar” is not marked"));

    // Findings and rulings outlive the model, and a change of links.
    rule(&world, &unmarked.id, true).await.unwrap();
    train(&world).await;
    correct(&world, unmarked.unit, "Rome|LOC|dbr:Rome").await;
    catch_up(&world).await;
    let audit = world.audit_counts(&world.admin, &world.entities).await.unwrap();
    assert_eq!(audit.contradicted, ContradictionCounts { open: 1, upheld: 1 });
    assert_eq!(listed(&world, true).await[0].upheld_by.as_deref(), Some("command line"));

    correct(&world, mislabelled.unit, "Omar|PER; Rome|LOC").await;
    assert!(open_documents(&world).await.is_empty());
    assert_refused(rule(&world, &mislabelled.id, true).await, "Conflict", "has changed");
    assert_refused(rule(&world, "7", true).await, "NotFound", "no finding");
    rule(&world, &unmarked.id, false).await.unwrap();

    let stand = async |standing| {
        world.set_standing(&world.admin, PROJECT, "unmarked", standing, "Asked for.").await.unwrap();
        open_documents(&world).await.len()
    };
    assert_eq!([stand(Standing::Withdrawn).await, stand(Standing::Present).await], [0, 1]);
    catch_up(&world).await;
    assert_eq!((stand(Standing::Purged).await, world.database.count("contradiction").await), (0, 0));
}

#[tokio::test]
async fn only_a_good_model_contradicts_and_only_overseers_see_it() {
    let world = World::new().await;
    world.add_gold(&flights("few", 20)).await;
    world.add_gold(&[gold_document("slip", FAMILIAR, "Anna|LOC; Oslo|LOC")]).await;
    let slip = world.database.texts("SELECT CAST(MAX(id) AS TEXT) FROM unit").await[0].parse().unwrap();
    world.set_test_unit(&world.admin, &world.entities, slip, true).await.unwrap();
    train(&world).await;
    assert!(open_documents(&world).await.is_empty());

    world.add_gold(&flights("more", ENOUGH_TO_BE_SURE)).await;
    train(&world).await;
    let ([annotator], judge) = (world.annotators().await, world.member("judge", ANNOTATING_JUDGE).await);
    let asked = ContradictionQuery::default();
    assert_refused(world.contradictions(&annotator, &world.entities, asked).await, "Forbidden", "judge");
    let found = world.contradictions(&judge, &world.entities, asked).await.unwrap().units;
    assert_eq!(Vec::from_iter(found.iter().map(|found| (found.unit, found.is_test))), [(slip, true)]);
    let ruling = ContradictionRuling { upheld: true };
    let refused = world.rule_on_contradiction(&annotator, &world.entities, &found[0].id, ruling).await;
    assert_refused(refused, "Forbidden", "judge");

    world.reopen(&world.admin, &world.entities, slip, "").await.unwrap();
    assert!(open_documents(&world).await.is_empty());
    assert_eq!(world.next(&judge).await, None);
    assert_eq!(world.claim(&annotator).await.unit, slip);
}
