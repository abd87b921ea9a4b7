//! What scores and lenses take from a knowledge base.

use goldlens_formats::Format;
use goldlens_lenses::{Lens, LinkForm};
use goldlens_workbench::*;

use super::add_places;
use crate::notation::*;
use crate::releases::{freeze, named};
use crate::world::*;

const TEXT: &str = "Oslo beat Rome.";
const GOLD: &str = "Oslo|LOC|dbr:Christiania; Rome|LOC|dbr:Rome";

#[tokio::test]
async fn scores_follow_the_bases() {
    let world = World::new().await;
    world.add_gold(&[gold_document("d", TEXT, GOLD)]).await;
    let options = ImportOptions { kind: ImportAs::Run, run: Some("run".into()), ..ImportOptions::default() };
    world.try_add(&[gold_document("d", TEXT, "Oslo|LOC|Q585; Rome|LOC|dbr:Rome")], options).await.unwrap();
    let linked = async || {
        let scores = world.system_scores(&world.admin, &world.entities, &ScoreQuery::default()).await;
        scores.unwrap().unwrap().by_lens.unwrap().rows[0].figures[0].value
    };
    assert_eq!(linked().await, Some(0.5));
    add_places(&world).await;
    assert_eq!(linked().await, Some(1.0));
}

#[tokio::test]
async fn a_lens_maps_links_by_the_bases_and_a_release_keeps_them() {
    let world = World::new().await;
    world.add_gold(&[gold_document("d", TEXT, GOLD)]).await;
    add_places(&world).await;
    let save = async |name, links, language: Option<&str>| {
        let rule = CustomLensRule { links, link_language: language.map(String::from), ..Default::default() };
        world.save_custom_lens(&world.admin, &world.entities, name, &rule, None).await
    };
    save("items", LinkForm::Wikidata, None).await.unwrap();
    save("german", LinkForm::Wikipedia, Some("de")).await.unwrap();
    assert_refused(save("bad", LinkForm::Wikipedia, Some("de/x")).await, "Invalid", "such as de");
    let through = async |lens: &str, release: Option<&str>| {
        let options = ExportOptions::new(Format::Jsonl, None).through(Some(lens.into()));
        entity_marks(
            &world.exported_with(ExportOptions { release: release.map(String::from), ..options }).await[0],
        )
    };
    let items = "Oslo|LOC|http://www.wikidata.org/entity/Q585; Rome|LOC|http://www.wikidata.org/entity/Q220";
    let german = "Oslo|LOC|dbr:Christiania; Rome|LOC|https://de.wikipedia.org/wiki/Rom";
    assert_eq!([through("items", None).await, through("german", None).await], [items, german]);

    freeze(&world, named("v1")).await;
    world.remove_knowledge_base(&world.admin, PROJECT, "places").await.unwrap();
    assert_eq!([through("items", Some("v1")).await, through("german", Some("v1")).await], [items, german]);
    assert_eq!(through("items", None).await, GOLD);
    let changes = world.release_changes(&world.admin, PROJECT, "v1", None).await.unwrap();
    assert!(changes.layers.iter().all(|layer| layer.definitions.is_empty()));
}

#[tokio::test]
async fn proposals_follow_the_bases_until_they_are_ruled_on() {
    let world = World::new().await;
    let gold = [("Oslo Philharmonic", "ORG"), ("Lincoln, Nebraska", "LOC")];
    world.add_gold(&gold.map(|(name, label)| gold_document(name, name, &format!("{name}|{label}")))).await;
    let max = async || world.exported_marks(Some(Lens::Max)).await;
    let without = ["Oslo Philharmonic|ORG", "Lincoln|LOC; Nebraska|LOC"];
    assert_eq!(max().await, without);

    add_places(&world).await;
    let with = [
        "Oslo|LOC|http://dbpedia.org/resource/Oslo; Philharmonic|ORG",
        "Lincoln|LOC; Nebraska|LOC|http://dbpedia.org/resource/Nebraska",
    ];
    assert_eq!(max().await, with);
    let queue = world.lens_queue(&world.admin, &world.entities, ProposalStatus::Pending, 0).await.unwrap();
    let place = queue.proposals.iter().find(|proposal| proposal.surface == gold[1].0).unwrap();
    world
        .rule(&world.admin, &world.entities, &place.id, Ruling::Accept { parts: place.parts.clone() })
        .await
        .unwrap();
    world.remove_knowledge_base(&world.admin, PROJECT, "places").await.unwrap();
    assert_eq!(max().await, [without[0], with[1]]);
}
