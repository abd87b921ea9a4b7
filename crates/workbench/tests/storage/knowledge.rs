use std::path::PathBuf;
use std::time::Duration;

use goldlens_linker::kb::{BuildOptions, BuildReport, Input};
use goldlens_linker::{Part, Settings};
use goldlens_workbench::*;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use crate::database::Database;
use crate::world::*;

const NORWAY: &str = "id,label,aliases,description\nurn:no:oslo,Oslo,Christiania,capital of Norway\n";
const MINNESOTA: &str = "id,label,aliases,description\nurn:us:oslo,Oslo,,city in Minnesota\n";
const BROKEN: &str = "id,label\nurn:no:bergen,Bergen\nnot a link,Oslo\n";
const MANAGER: Roles = Roles { annotator: false, judge: false, manager: true };

fn input(name: &str, content: &[u8]) -> (NamedTempFile, Vec<Input>) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let input = Input { name: name.into(), path: file.path().into() };
    (file, vec![input])
}

async fn try_table(world: &World, actor: &Actor, name: &str, csv: &str) -> Result<BuildReport> {
    let (_file, inputs) = input(&format!("{name}.csv"), csv.as_bytes());
    world.add_knowledge_base(actor, PROJECT, name, inputs, BuildOptions::default()).await
}

pub async fn add_table(world: &World, name: &str, csv: &str) {
    try_table(world, &world.admin, name, csv).await.unwrap();
}

fn named(name: &str) -> NewKnowledgeBase {
    NewKnowledgeBase { name: name.into(), ..NewKnowledgeBase::default() }
}

async fn names(world: &World) -> Vec<String> {
    world.knowledge_bases(&world.admin, PROJECT).await.unwrap().into_iter().map(|base| base.name).collect()
}

/// The ids that a server offers for the name.
async fn found(server: &Workbench, world: &World, name: &str) -> Vec<String> {
    let asked = goldlens_workbench::EntityQuery { search: Some(name.into()), ..Default::default() };
    let offers = server.find_entities(&world.admin, &world.entities, asked).await.unwrap();
    offers.entities.iter().map(|offer| offer.link.resolved()).collect()
}

async fn another_server(world: &World) -> Workbench {
    Workbench::open(&world.database.location()).await.unwrap()
}

/// `None` on PostgreSQL, where a copy has no name.
fn copies(world: &World) -> Option<Vec<PathBuf>> {
    let Database::Sqlite(folder) = &world.database else { return None };
    let entries = folder.path().join("test.db-knowledge").read_dir().unwrap();
    Some(entries.map(|entry| entry.unwrap().path()).collect())
}

async fn expect_stored(world: &World, bases: u64) {
    world.clear_old_knowledge().await.unwrap();
    assert_eq!(world.database.count("knowledge_base").await, bases);
    assert_eq!(world.database.count("(SELECT DISTINCT base FROM knowledge_chunk) AS held").await, bases);
    assert!(copies(world).is_none_or(|copies| copies.len() as u64 == bases));
}

#[tokio::test]
async fn another_server_follows_each_change_at_once() {
    let world = World::new().await;
    let other = another_server(&world).await;
    assert!(found(&other, &world, "Oslo").await.is_empty());
    add_table(&world, "places", NORWAY).await;
    assert_eq!(found(&other, &world, "Christiania").await, ["urn:no:oslo"]);
    add_table(&world, "places", MINNESOTA).await;
    assert_eq!(found(&other, &world, "Oslo").await, ["urn:us:oslo"]);
    expect_stored(&world, 1).await;
    world.remove_knowledge_base(&world.admin, PROJECT, "places").await.unwrap();
    assert!(found(&other, &world, "Oslo").await.is_empty());
    expect_stored(&world, 0).await;
    assert_refused(world.remove_knowledge_base(&world.admin, PROJECT, "places").await, "NotFound", "places");
}

#[tokio::test]
async fn a_base_that_fails_or_is_cancelled_leaves_the_old_one() {
    let world = World::new().await;
    add_table(&world, "places", NORWAY).await;
    assert_refused(try_table(&world, &world.admin, "places", BROKEN).await, "Invalid", "places.csv");
    assert_refused(try_table(&world, &world.admin, "places", "id,label\n").await, "Invalid", "not built");
    assert_refused(try_table(&world, &world.admin, "../places", NORWAY).await, "Invalid", "slash");
    let (_file, inputs) = input("us.csv", MINNESOTA.as_bytes());
    let mut until_stored = |share: f64| share < 0.95;
    let stopped =
        world.build_knowledge_base(&world.admin, PROJECT, named("places"), inputs, &mut until_stored);
    assert_refused(stopped.await, "Conflict", "cancelled");
    assert_eq!(found(&world, &world, "Oslo").await, ["urn:no:oslo"]);
    expect_stored(&world, 1).await;
}

#[tokio::test]
async fn a_base_whose_filling_died_is_cleared_in_time() {
    let world = World::new().await;
    add_table(&world, "places", NORWAY).await;
    world.database.texts("UPDATE knowledge_base SET state = 'filling' RETURNING state").await;
    assert!(names(&world).await.is_empty());
    expect_stored(&world, 1).await;
    world.clock().advance(Duration::from_secs(601));
    expect_stored(&world, 0).await;
}

#[tokio::test]
async fn the_first_base_gives_the_id_and_a_replacement_keeps_its_place() {
    let world = World::new().await;
    add_table(&world, "ours", "id,label,same_as\nurn:ours:1,Oslo,urn:no:oslo\n").await;
    add_table(&world, "norway", NORWAY).await;
    assert_eq!(found(&world, &world, "Oslo").await, ["urn:ours:1"]);
    world.move_knowledge_base(&world.admin, PROJECT, "norway", 1).await.unwrap();
    assert_eq!(found(&world, &world, "Oslo").await, ["urn:no:oslo"]);
    add_table(&world, "norway", NORWAY).await;
    assert_eq!(names(&world).await, ["norway", "ours"]);
    assert_refused(world.move_knowledge_base(&world.admin, PROJECT, "ours", 3).await, "Invalid", "1 to 2");
}

#[tokio::test]
async fn a_base_of_many_chunks_is_copied_again_and_can_be_downloaded() {
    let world = World::new().await;
    let noise =
        |row: u128| format!("{:032x}", (row + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
    let rows: String =
        (0..10_000).map(|row| format!("urn:x:{row},{},,{}\n", noise(row), noise(!row >> 1))).collect();
    add_table(&world, "large", &format!("{NORWAY}{rows}")).await;
    assert!(world.database.count("knowledge_chunk").await > 1);
    for copy in copies(&world).into_iter().flatten() {
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::PermissionsExt::mode(&copy.metadata().unwrap().permissions()) & 0o077,
            0
        );
        std::fs::remove_file(&copy).unwrap();
        std::fs::write(&copy, "cut short").unwrap();
    }
    assert_eq!(found(&another_server(&world).await, &world, "Christiania").await, ["urn:no:oslo"]);

    let (mut file, mut bytes) =
        (world.knowledge_base_file(&world.admin, PROJECT, "large").await.unwrap(), Vec::new());
    while let Some(chunk) = file.next_chunk().await.unwrap() {
        bytes.extend(chunk);
    }
    let (_file, inputs) = input(&file.name, &bytes);
    let again = world.add_knowledge_base(&world.admin, PROJECT, "again", inputs, BuildOptions::default());
    assert_eq!(again.await.unwrap().summary.entities, 10_001);
}

#[tokio::test]
async fn a_job_builds_from_several_files_or_names_the_fault() {
    let world = World::new().await;
    let manager = world.member("manager", MANAGER).await;
    let build = async |files: &[(&str, &str)]| {
        let mut spool = UploadSpool::new().unwrap();
        for (name, content) in files {
            let mut file = spool.create(name.to_string()).await.unwrap();
            file.write_all(content.as_bytes()).await.unwrap();
            file.flush().await.unwrap();
        }
        let job = world.start_knowledge_base(&manager, PROJECT, spool, named("places")).await?;
        world.await_job(&manager, job.id, Duration::from_secs(60)).await
    };
    let job = build(&[("no.csv", NORWAY), ("us.csv", MINNESOTA)]).await.unwrap();
    assert!(matches!(&job.result, Some(JobResult::KnowledgeBase(report)) if report.entities == 2), "{job:?}");
    let job = build(&[("no.csv", NORWAY), ("bad.csv", BROKEN)]).await.unwrap();
    assert!(job.state == JobState::Failed && job.details.problems[0].contains("bad.csv"), "{job:?}");
    assert!(job.details.problems[0].contains('3'), "{job:?}");
    assert_refused(build(&[]).await, "Invalid", "at least one file");
    assert_eq!(found(&world, &world, "Oslo").await.len(), 2);
}

#[tokio::test]
async fn managers_change_what_judges_see_and_annotators_do_not() {
    let world = World::new().await;
    let ([annotator], judge, layer) = (world.annotators().await, world.judge().await, &world.entities);
    add_table(&world, "places", NORWAY).await;
    assert_eq!(world.knowledge_bases(&judge, PROJECT).await.unwrap()[0].report.entities, 1);
    assert_refused(world.knowledge_bases(&annotator, PROJECT).await, "Forbidden", "judge");
    assert_refused(try_table(&world, &judge, "more", NORWAY).await, "Forbidden", "manager");
    assert_refused(world.remove_knowledge_base(&judge, PROJECT, "places").await, "Forbidden", "manager");
    assert_refused(
        world.knowledge_base_file(&judge, PROJECT, "places").await.map(drop),
        "Forbidden",
        "manager",
    );

    let settings = Settings { off: [Part::Search, Part::Stems].into(), nil_threshold: 0.25 };
    assert_refused(world.set_linker_settings(&judge, layer, settings.clone()).await, "Forbidden", "manager");
    world.set_linker_settings(&world.admin, layer, settings.clone()).await.unwrap();
    for nil_threshold in [-0.1, 1.5, f64::NAN] {
        let wrong = Settings { nil_threshold, ..Settings::default() };
        assert_refused(world.set_linker_settings(&world.admin, layer, wrong).await, "Invalid", "0 to 1");
    }
    assert_eq!(world.linker_settings(&judge, layer).await.unwrap(), settings);
}

#[tokio::test]
async fn a_model_that_fails_is_reported_and_stops_nothing() {
    let world = World::new().await;
    let (manager, empty) = (world.member("manager", MANAGER).await, tempfile::tempdir().unwrap());
    let folder = empty.path().to_str();
    assert_refused(world.set_embedding_model(&manager, folder).await, "Forbidden", "administrator");
    assert_refused(world.embedding_model(&manager).await, "Forbidden", "administrator");
    world.set_embedding_model(&world.admin, folder).await.unwrap();
    let readiness = loop {
        match world.embedding_model(&world.admin).await.unwrap().unwrap().readiness {
            Readiness::Loading { .. } => tokio::time::sleep(Duration::from_millis(5)).await,
            ended => break ended,
        }
    };
    assert!(matches!(readiness, Readiness::Failed { .. }) && !world.has_embedding_model(), "{readiness:?}");
    add_table(&world, "places", NORWAY).await;
    assert_eq!(found(&world, &world, "Oslo").await, ["urn:no:oslo"]);
    world.set_embedding_model(&world.admin, None).await.unwrap();
    assert_eq!(world.embedding_model(&world.admin).await.unwrap(), None);
}
