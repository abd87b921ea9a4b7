//! What takes a pass over all the gold is kept, is renewed off the request, and says when it is behind.

use std::time::Duration;

use goldlens_model::Document;
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

/// More than a page waits for.
const MANY: usize = 520;

fn gold(count: usize, marks: &str) -> Vec<Document> {
    (0..count).map(|number| gold_document(&format!("g{number}"), "Ada Quill met Bo Tern", marks)).collect()
}

async fn eventually<T>(ask: impl AsyncFn() -> Option<T>) -> T {
    for _ in 0..1200 {
        if let Some(found) = ask().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("the work never ended");
}

async fn make_gold(world: &World, marks: &str) {
    let ([a, b], judge) = (world.annotators().await, world.judge().await);
    for person in [&a, &b, &judge] {
        world.work(person, marks).await;
    }
}

#[tokio::test]
async fn only_a_layers_own_gold_outdates_its_scores_and_statistics() {
    let world = World::with_units(2).await;
    let documents = gold(2, "Ada Quill|PER");
    world.add_gold(&documents).await;
    let run = ImportOptions { kind: ImportAs::Run, run: Some("system".into()), ..ImportOptions::default() };
    world.try_add(&documents, run).await.unwrap();
    let made_at = async || {
        world.clock().advance(Duration::from_secs(1));
        let scores = world.system_scores(&world.admin, &world.entities, &ScoreQuery::default()).await;
        let corpus = world.fresh_corpus(&world.admin, &world.entities).await.unwrap();
        (scores.unwrap().unwrap().setting.scored_at, corpus.counted_at)
    };
    let skipper = world.member("skipper", Roles::ANNOTATOR).await;
    let first = made_at().await;

    let other = NewProject { name: "other".into(), ..NewProject::default() };
    world.create_project(&world.admin, other).await.unwrap();
    let files = vec![file("gold.jsonl", &jsonl(&documents))];
    world.import(&world.admin, "other", files, as_gold(), |_| {}).await.unwrap();
    world.skip_next(&skipper).await;
    world.tend().await.unwrap();
    assert_eq!(made_at().await, first);

    make_gold(&world, BOTH).await;
    let second = made_at().await;
    assert!(second.0 > first.0 && second.1 > first.1);
    world.tend().await.unwrap();
    assert_eq!(made_at().await, second, "logging a change is no change");
}

#[tokio::test]
async fn a_page_compares_a_release_in_the_background_and_never_passes_an_old_result_off() {
    let world = World::with_units(1).await;
    world.add_gold(&gold(MANY, "Ada Quill|PER")).await;
    let release = NewRelease { name: "v1".into(), ..NewRelease::default() };
    world.create_release(&world.admin, PROJECT, release, |_, _| {}).await.unwrap();
    let shown = async || world.recent_release_changes(&world.admin, PROJECT, "v1", None).await.unwrap().ok();
    assert!(eventually(shown).await.changes.is_empty());

    make_gold(&world, BOTH).await;
    let current = eventually(async || shown().await.filter(|found| !found.is_stale)).await;
    assert_eq!((current.changes.added.count, current.changes.removed.count), (1, 0));

    world.set_standing(&world.admin, PROJECT, "g519", Standing::Withdrawn, "").await.unwrap();
    assert_eq!(eventually(shown).await.changes.removed.first, ["g519"]);
    let judge = world.judge().await;
    assert_refused(world.recent_release_changes(&judge, PROJECT, "v1", None).await, "Forbidden", "manager");
}

#[tokio::test]
async fn many_nils_say_what_they_lack_and_show_a_judges_change_at_once() {
    let world = World::with_units(1).await;
    world.add_gold(&gold(MANY, "Ada Quill|PER|NIL:1; Bo Tern|PER|NIL:2")).await;
    let [annotator] = world.annotators().await;
    assert_refused(world.prepare_nil_survey(&annotator, &world.entities).await, "Forbidden", "judge");
    eventually(async || world.prepare_nil_survey(&world.admin, &world.entities).await.unwrap().ok()).await;
    world.remove(&annotator).await;
    let shown =
        async || world.nil_overview(&world.admin, &world.entities, &NilQuery::default()).await.unwrap();
    let current = async || Some(shown().await).filter(|found| found.not_yet_searchable == 0);
    assert_eq!(eventually(current).await.counts.clusters, 2);

    make_gold(&world, "Oslo|LOC|NIL:3").await;
    assert_eq!(eventually(current).await.counts.clusters, 3);

    let merge = serde_json::json!({ "action": "merge", "clusters": ["NIL:1", "NIL:3"] });
    let merge = serde_json::from_value(merge).unwrap();
    world.change_nil_clusters(&world.admin, &world.entities, &merge).await.unwrap();
    assert_eq!(shown().await.counts.clusters, 2);
}

#[tokio::test]
async fn an_import_in_small_steps_beside_annotators_is_whole() {
    let world = World::with_units(1).await;
    let [annotator] = world.annotators().await;
    world.claim(&annotator).await;
    let mut texts = documents("e", 300);
    texts.push(document("book", &"Oslo won. ".repeat(700)));
    texts.push(texts[0].clone());
    let report = world.add(&texts).await;
    assert_eq!((report.documents, report.units, world.stages().await.total), (301, 1000, 1001));
}
