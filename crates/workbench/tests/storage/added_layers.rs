//! A layer that is added later ends up as if it had been there from the start.

use std::time::Duration;

use goldlens_model::Document;
use goldlens_workbench::*;

use crate::defining::{named, project_of};
use crate::notation::{document, documents, file, jsonl};
use crate::world::*;

const PRESET: &str = r#"{"preset": "entities"}"#;

impl World {
    async fn prepare(&self, layer: &str) {
        self.prepare_layer(&self.admin, &named(layer), |_| {}).await.unwrap();
    }

    /// Its units and its tallies are those of `entities`.
    async fn check_alike(&self, layer: &str) {
        for rows in [
            "SELECT u.batch || ' ' || u.document || ' ' || u.start_at || ' ' || u.end_at || u.language || u.rank || u.state
             FROM unit u JOIN document d ON d.id = u.document AND d.standing <> 'purged' JOIN layer l ON l.id = u.layer WHERE u.queue < 11 AND",
            "SELECT t.batch || ' ' || t.queue || t.language || t.priority || ' ' || t.units
             FROM tally t JOIN layer l ON l.id = t.layer WHERE t.units > 0 AND t.queue < 11 AND",
            "SELECT t.partition || t.status || t.units
             FROM partition_tally t JOIN layer l ON l.id = t.layer WHERE t.units > 0 AND t.status <> 'withdrawn' AND",
        ] {
            let of = async |layer: &str| self.database.texts(&format!("{rows} l.name = '{layer}' ORDER BY 1")).await;
            assert_eq!(of(layer).await, of("entities").await);
        }
        assert_eq!(self.layer(&self.admin, &named(layer)).await.unwrap().preparing, None);
    }
}

#[tokio::test]
async fn it_has_the_units_that_an_import_would_have_made() {
    let world = World::with_units(3).await;
    let korean = Document {
        language: Some("ko".into()),
        partition: Some("news".into()),
        ..document("k", "🎉 왔다. 갔다.")
    };
    let options = ImportOptions { priority: 5, annotators: Some(3), ..ImportOptions::default() };
    world.try_add(&[korean, document("long", &"Oslo beat Rome. ".repeat(600))], options).await.unwrap();
    for (id, standing) in [("d0", Standing::Purged), ("k", Standing::Withdrawn)] {
        world.set_standing(&world.admin, PROJECT, id, standing, "asked for").await.unwrap();
    }
    let layer = world.define("later", PRESET).await.unwrap();
    assert_eq!(layer.preparing, Some(LayerPreparation { done: 0, documents: 5 }));
    world.prepare("later").await;
    world.check_alike("later").await;

    world.set_standing(&world.admin, PROJECT, "k", Standing::Present, "").await.unwrap();
    world.add(&documents("more", 2)).await;
    world.prepare("later").await;
    world.check_alike("later").await;
    assert_eq!(world.progress(&world.admin, &named("later")).await.unwrap().stages.fresh, 606);
    world.check_invariants().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn rivals_and_interruptions_make_each_unit_once() {
    let world = World::with_units(1100).await;
    world.add(&[document("long", &"Oslo beat Rome. ".repeat(2500))]).await;
    world.define("later", PRESET).await.unwrap();
    for milliseconds in [5, 20, 40, 80] {
        tokio::time::timeout(Duration::from_millis(milliseconds), world.prepare("later")).await.ok();
    }
    tokio::join!(world.prepare("later"), world.prepare("later"));
    world.check_alike("later").await;
    assert_eq!(world.progress(&world.admin, &named("later")).await.unwrap().stages.total, 3600);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_that_began_before_the_layer_is_caught_up_with() {
    let world = World::new().await;
    let added = std::sync::Once::new();
    let add_meanwhile = |_: &ImportReport| {
        let adding = async {
            world.define("later", PRESET).await.unwrap();
            world.prepare("later").await;
        };
        added
            .call_once(|| tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(adding)));
    };
    let texts = vec![file("texts.jsonl", &jsonl(&documents("d", 4)))];
    world.import(&world.admin, PROJECT, texts, ImportOptions::default(), add_meanwhile).await.unwrap();

    world.clock().advance(Duration::from_secs(6));
    world.resume_added_layers().await.unwrap();
    let finishing = async {
        while world.layer(&world.admin, &named("later")).await.unwrap().preparing.is_some() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), finishing).await.unwrap();
    world.check_alike("later").await;
}

#[tokio::test]
async fn a_manager_of_any_layer_adds_one_and_builds_only_on_gold_that_they_may_see() {
    let world = World::with_project(project_of(&["entities", "morphology"])).await;
    world.add(&documents("d", 1)).await;
    let (annotator, of_one) =
        (world.member("annotator", Roles::ANNOTATOR).await, world.member("of-one", Roles::MANAGER).await);
    let of_all = world.member("of-all", Roles::MANAGER).await;
    world
        .set_member(&world.admin, PROJECT, None, "of-all", MemberChange::roles(Roles::MANAGER))
        .await
        .unwrap();
    let add = async |actor, name: &str, requires: Option<&str>| {
        let definition = LayerDefinition {
            requires: requires.map(|base| Some(base.into())),
            ..LayerDefinition::of_preset(name)
        };
        world.add_layer(actor, PROJECT, NewLayer { name: name.into(), definition: Some(definition) }).await
    };
    assert_refused(add(&annotator, "senses", None).await, "Forbidden", "Only a manager");
    assert_refused(add(&of_one, "senses", Some("morphology")).await, "Invalid", "that you judge or manage");
    let senses = add(&of_one, "senses", None).await.unwrap();
    assert_eq!((senses.roles, senses.requires), (Roles::MANAGER, None));
    world.check_can_import(&of_all, PROJECT).await.unwrap();

    assert_eq!(add(&of_all, "dependencies", None).await.unwrap().requires.as_deref(), Some("morphology"));
    world.prepare("dependencies").await;
    assert_eq!(world.progress(&of_all, &named("dependencies")).await.unwrap().stages.waiting, 1);
    assert_refused(world.layer(&of_one, &named("dependencies")).await, "NotFound", "no layer");
}
