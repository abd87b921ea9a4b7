//! Links that a knowledge base joins agree.

use goldlens_model::{Document, Link, Stage, Submission, agree};
use goldlens_workbench::*;

use super::add_places;
use crate::notation::*;
use crate::world::*;

const TEXT: &str = "Oslo beat Rome.";
const ONE_WAY: &str = "Oslo|LOC|dbr:Christiania; Rome|LOC|Q220";
const ANOTHER: &str = "Oslo|LOC|https://en.wikipedia.org/wiki/Oslo; Rome|LOC|dbr:Rome";

#[tokio::test]
async fn redirects_and_same_as_ids_agree_whenever_the_base_came_or_went() {
    for is_late in [false, true] {
        let world = World::with_units(1).await;
        let [a, b, c] = world.annotators().await;
        if !is_late {
            add_places(&world).await;
        }
        let first = world.work(&a, ONE_WAY).await;
        if is_late {
            add_places(&world).await;
        }
        assert!(world.send(&a, &first, ONE_WAY).await.counted);
        let own = world.task(&a, first.id).await.unwrap().submitted.unwrap().annotation;
        let expected = if is_late { "Christiania" } else { "Oslo" };
        assert_eq!(own.spans[0].entity, Some(format!("http://dbpedia.org/resource/{expected}")));
        world.work(&b, ANOTHER).await;

        world.remove_knowledge_base(&world.admin, PROJECT, "places").await.unwrap();
        let check = world.claim(&c).await;
        let agreed =
            if is_late { ONE_WAY } else { "Oslo|LOC|https://en.wikipedia.org/wiki/Oslo; Rome|LOC|Q220" };
        assert_eq!((check.stage, shown(&check)), (Stage::CrossCheck, vec![agreed.into()]));
        world.send(&c, &check, agreed).await;
        assert_eq!(world.outcome(check.unit).await, (agreed.into(), DecisionKind::Confirmed));
        let report = world.agreement(&world.admin, &world.entities, Default::default()).await.unwrap();
        assert_eq!(report.agreement.measures.link_agreement.value, Some(1.0));
    }
}

#[tokio::test]
async fn only_the_golds_namesakes_make_a_dispute_of_nil_clusters() {
    for (first, second, agreed) in [
        ("NIL:band", "NIL:ship", None),
        ("NIL:1", "NIL:band", Some("NIL:band")),
        ("NIL", "NIL:new", Some("NIL:new")),
        ("NIL:1", "NIL:2", Some("NIL:1")),
    ] {
        let world = World::with_units(1).await;
        let [a, b, c] = world.annotators().await;
        let gold = ["band", "ship"]
            .map(|id| gold_document(id, &format!("Oslo is a {id}."), &format!("Oslo|ORG|NIL:{id}")));
        world.add_gold(&gold).await;
        world.tend().await.unwrap();
        world.work(&a, &format!("Oslo|ORG|{first}")).await;
        world.work(&b, &format!("Oslo|ORG|{second}")).await;
        let (review, schema) =
            (world.claim(&c).await, world.layer(&c, &world.entities).await.unwrap().schema);
        match agreed {
            Some(link) => assert_eq!(
                (review.stage, shown(&review)),
                (Stage::CrossCheck, vec![format!("Oslo|ORG|{link}")])
            ),
            None => assert_eq!(goldlens_model::diff(&schema, &review.versions).disputes.len(), 1),
        }
    }
}

#[tokio::test]
async fn two_submissions_at_once_agree() {
    let world = World::with_units(1).await;
    let [a, b, c] = world.annotators().await;
    add_places(&world).await;
    let tasks = [world.claim(&a).await, world.claim(&b).await];
    tokio::join!(world.send(&a, &tasks[0], ONE_WAY), world.send(&b, &tasks[1], ANOTHER));
    assert_eq!(world.claim(&c).await.stage, Stage::CrossCheck);
}

#[tokio::test]
async fn a_reviewer_sees_only_what_differs_and_a_client_has_no_say() {
    let world = World::with_units(1).await;
    let [a, b, c] = world.annotators().await;
    add_places(&world).await;
    for (person, marks, further) in
        [(&a, "Oslo|LOC|Q1; Rome|LOC|Q2", "Q220"), (&b, "Oslo|LOC|Q3; Rome|LOC|Q2", "dbr:Rome")]
    {
        let mut work = marked(TEXT, marks);
        work.spans[0].entity = Some("http://dbpedia.org/resource/Oslo".into());
        work.spans[1].other_links = vec![Link::parse(further).unwrap()];
        world.submit(person, world.claim(person).await.id, Submission::new(work, None)).await.unwrap();
    }
    let (task, schema) = (world.claim(&c).await, world.layer(&c, &world.entities).await.unwrap().schema);
    assert!(task.stage == Stage::Adjudicate && !agree(&schema, &task.versions));
    let found = goldlens_model::diff(&schema, &task.versions);
    assert_eq!((found.disputes.len(), marks(TEXT, &found.settled)), (1, "Rome|LOC|Q2".into()));
}

#[tokio::test]
async fn imports_compare_alike() {
    let world = World::new().await;
    let [a] = world.annotators().await;
    world.add_gold(&[gold_document("gold", TEXT, ONE_WAY)]).await;
    assert_refused(
        world.try_add(&[gold_document("gold", TEXT, ANOTHER)], as_gold()).await,
        "Invalid",
        "Nothing",
    );
    add_places(&world).await;
    for marks in [ONE_WAY, ANOTHER] {
        assert_eq!(world.add_gold(&[gold_document("gold", TEXT, marks)]).await.unchanged, 1);
    }
    let versions = [("first", ONE_WAY), ("second", ANOTHER)];
    let versions =
        versions.map(|(name, marks)| (name.to_owned(), gold_document("", TEXT, marks).layers)).into();
    let options = ImportOptions { kind: ImportAs::Versions, ..ImportOptions::default() };
    world.try_add(&[Document { versions, ..document("open", TEXT) }], options).await.unwrap();
    assert_eq!(world.claim(&a).await.stage, Stage::CrossCheck);
}
