//! Backups, and projects that move between installations.

use std::io::Cursor;
use std::time::Duration;

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_workbench::*;
use rusqlite::types::Value;
use tempfile::TempDir;

use crate::concurrency::{break_off, until_broken_off};
use crate::database::Database;
use crate::notation::*;
use crate::world::*;

const MATCHING: OpeningOptions = OpeningOptions { name: None, match_names: true };

async fn bytes_of(mut stream: BackupStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some(chunk) = stream.next_chunk().await.unwrap() {
        bytes.extend(chunk);
    }
    bytes
}

async fn copy(from: &str, to: &str) {
    let backup = bytes_of(BackupStream::of_database(from).await.unwrap()).await;
    BackupSource::file(Cursor::new(backup)).await.unwrap().restore(to, |_| {}).await.unwrap();
}

/// Each table of a SQLite file, with its rows sorted.
fn contents(path: &str) -> Vec<(String, Vec<String>)> {
    let connection = rusqlite::Connection::open(path).unwrap();
    let rows = |sql: &str| -> Vec<Vec<Value>> {
        let mut statement = connection.prepare(sql).unwrap();
        let width = statement.column_count();
        statement
            .query_map([], |row| (0..width).map(|at| row.get(at)).collect())
            .unwrap()
            .map(|row| row.unwrap())
            .collect()
    };
    let tables =
        rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name <> '_sqlx_migrations' ORDER BY 1");
    let table = |name: Vec<Value>| {
        let Value::Text(name) = &name[0] else { panic!("a table has a name") };
        let mut rows =
            Vec::from_iter(rows(&format!("SELECT * FROM {name}")).iter().map(|row| format!("{row:?}")));
        rows.sort();
        (name.clone(), rows)
    };
    tables.into_iter().map(table).collect()
}

impl World {
    /// With gold that was fixed, mended, ruled on and released, a purged text, and four units under way.
    async fn well_used() -> World {
        let world = World::new().await;
        let run_on = goldlens_model::Document {
            sentences: vec![goldlens_model::Range::new(0, 18)],
            ..gold_document("run-on", "Oslo won.Rome lost", BOTH)
        };
        let town = gold_document("town", "In Lincoln, Nebraska.", "Lincoln, Nebraska|LOC|dbr:Lincoln");
        world.add_gold(&[run_on, town, gold_document("private", "Kim left.", "Kim|PER")]).await;
        let (admin, layer) = (&world.admin, &world.entities);
        world.mend_break(admin, layer, 1, Mend::SplitBefore("Rome".into())).await.unwrap();
        let change = FixChange { action: FixAction::Relabel, label: Some("ORG".into()), link: None };
        let matching = Some(SearchQuery { words: "oslo".into(), ..SearchQuery::default() });
        let request = FixPreviewRequest { change: change.clone(), hits: Vec::new(), matching };
        let hits = world.preview_fix(admin, layer, &request).await.unwrap().hits;
        world.fix(admin, layer, &FixRequest { change, hits, note: String::new() }).await.unwrap();
        let proposals = world.lens_queue(admin, layer, ProposalStatus::Pending, 0).await.unwrap().proposals;
        world.rule(admin, layer, &proposals[0].id, Ruling::Reject).await.unwrap();
        world.set_standing(admin, PROJECT, "private", Standing::Purged, "It is private.").await.unwrap();
        let release = NewRelease { name: "v1".into(), ..NewRelease::default() };
        world.create_release(admin, PROJECT, release, |_, _| {}).await.unwrap();

        world.add(&documents("d", 4)).await;
        let [one, two, _] = world.annotators().await;
        for marks in [BOTH, OSLO] {
            world.work(&one, BOTH).await;
            world.work(&two, marks).await;
        }
        let task = world.ask(&one, ANNOTATING).await.unwrap();
        world.save(&one, &task, ROME, 0).await.unwrap();
        world.judge().await;
        world.tend().await.unwrap();
        world
    }

    /// Its one project is not named like the tests', and its people are numbered the other way round.
    async fn inhabited() -> World {
        let database = Database::create().await;
        let (workbench, admin) =
            (Workbench::open(&database.location()).await.unwrap(), Actor::command_line());
        let world = World { workbench, entities: LayerName::new(PROJECT, "entities"), admin, database };
        let (admin, own) = (&world.admin, OpeningOptions { name: Some("own".into()), match_names: true });
        for name in ["judge", "annotator3", "annotator2", "annotator1"] {
            world.add_account(admin, name, false, None).await.unwrap();
        }
        let archive = World::well_used().await.archive().await;
        world.open_project(admin, archive, own, |_| {}).await.unwrap();
        world
    }

    async fn archive(&self) -> Cursor<Vec<u8>> {
        Cursor::new(bytes_of(self.archive_project(&self.admin, PROJECT).await.unwrap()).await)
    }

    async fn every_export(&self) -> Vec<String> {
        let released =
            ExportOptions { release: Some("v1".into()), ..ExportOptions::new(Format::Jsonl, None) };
        let mut exports = Vec::new();
        for options in [ExportOptions::new(Format::Jsonl, Some(Lens::Max)), released] {
            exports.push(self.download(options).await.0);
        }
        exports
    }

    async fn row_counts(&self) -> Vec<(String, usize)> {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("copy.db").display().to_string();
        copy(&self.database.location(), &path).await;
        contents(&path).into_iter().map(|(table, rows)| (table, rows.len())).collect()
    }
}

#[tokio::test]
async fn a_backup_is_one_moment_of_a_database_that_is_being_written() {
    let world = World::well_used().await;
    let (folder, between) = (TempDir::new().unwrap(), Database::create().await);
    let [before, after] =
        ["before.db", "after.db"].map(|name| folder.path().join(name).display().to_string());
    copy(&world.database.location(), &before).await;
    if let Database::Sqlite(_) = world.database {
        assert_eq!(contents(&before), contents(&world.database.location()));
    }

    let (mut stream, mut backup) =
        (BackupStream::of_database(&world.database.location()).await.unwrap(), Vec::new());
    let mut writes = 0;
    while let Some(chunk) = stream.next_chunk().await.unwrap() {
        backup.extend(chunk);
        writes += 1;
        world.add_gold(&[gold_document(&format!("later{writes}"), "Oslo won.", OSLO)]).await;
    }
    let source = BackupSource::file(Cursor::new(backup)).await.unwrap();
    source.restore(&between.location(), |_| {}).await.unwrap();
    copy(&between.location(), &after).await;
    assert!(writes > 20);
    assert_eq!(contents(&after), contents(&before));
}

#[tokio::test]
async fn large_rows_and_many_rows_come_back() {
    let world = World::with_units(1).await;
    let filling = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4200)
        INSERT INTO inventory_entry SELECT 1, 'lemma ' || i % 7, i, CASE WHEN i % 1000 = 0 THEN '@' ELSE '' END FROM n
        RETURNING lookup";
    world.database.texts(&filling.replace('@', &"x".repeat(1_200_000))).await;
    let target = Database::create().await;
    copy(&world.database.location(), &target.location()).await;
    let sums = "SELECT COUNT(*) || ' ' || SUM(LENGTH(body)) FROM inventory_entry";
    assert_eq!(target.texts(sums).await, ["4200 4800000"]);
}

/// It also fails when a migration adds a table that archives have no rule for.
#[tokio::test]
async fn work_goes_on_in_an_opened_archive() {
    let (origin, world) = (World::well_used().await, World::inhabited().await);
    let (admin, layer) = (&world.admin, &world.entities);
    let opened = world.open_project(admin, origin.archive().await, MATCHING, |_| {}).await.unwrap();
    assert!(opened.people.len() == 4 && opened.people.iter().all(|person| person.is_matched));
    world.tend().await.unwrap();
    world.check_invariants().await;
    assert_eq!(
        (world.every_export().await, world.stages().await),
        (origin.every_export().await, origin.stages().await)
    );
    assert_eq!(world.lens_queue(admin, layer, ProposalStatus::Rejected, 0).await.unwrap().proposals.len(), 1);
    let mended =
        "SELECT u.state FROM unit u JOIN event e ON e.unit = u.id WHERE e.kind = 'mended' ORDER BY u.id";
    let states = world.database.texts(mended).await;
    assert!(
        states[0].contains(r#""replaced_by":[4,5]"#) && states[1].contains(r#""replaced_by":[13,14]"#),
        "{states:?}"
    );

    let fix = world.fixes(admin, layer, None).await.unwrap().remove(0);
    world.undo_fix(admin, layer, fix.id).await.unwrap();
    assert_eq!(world.exported_marks(None).await[0], BOTH);
    let mut team = Vec::new();
    for name in ["annotator1", "annotator2", "annotator3", "judge"] {
        team.push(world.act_as(admin, name).await.unwrap());
    }
    let in_hand = world.claim(&team[0]).await;
    assert_eq!(world.draft_of(&team[0], &in_hand).await.as_deref(), Some(ROME));
    for person in team.iter().cycle().take(24) {
        if let Some(task) = world.next(person).await {
            world.send(person, &task, BOTH).await;
        }
    }
    world.check_invariants().await;
    let stages = world.stages().await;
    assert_eq!((stages.gold, stages.total), (7, 7));
    let own = world.progress(admin, &LayerName::new("own", "entities")).await.unwrap();
    assert_eq!(own.stages, origin.stages().await);
}

#[tokio::test]
async fn an_opening_that_dies_or_is_unsound_leaves_nothing() {
    let (origin, world) = (World::well_used().await, World::inhabited().await);
    let before = world.row_counts().await;
    let watch = |told| {
        if matches!(told, OpeningProgress::Copying { rows: 50.., .. }) {
            break_off();
        }
    };
    until_broken_off(world.open_project(
        &world.admin,
        origin.archive().await,
        OpeningOptions::default(),
        watch,
    ))
    .await;
    assert_eq!(world.projects(&world.admin).await.unwrap().len(), 1);
    assert_eq!(world.accounts(&world.admin).await.unwrap().len(), 4);
    assert_ne!(world.row_counts().await, before);
    world.clock().advance(Duration::from_secs(121));
    world.clear_dead_openings().await.unwrap();
    assert_eq!(world.row_counts().await, before);

    // Each would lead to the text of the project that is there already.
    for (forgery, cause) in
        [("document = 99", "document 99"), ("document = 1, start_at = -16777216", "offset")]
    {
        origin.database.texts(&format!("UPDATE unit SET {forgery} WHERE id = 2 RETURNING language")).await;
        let opened =
            world.open_project(&world.admin, origin.archive().await, OpeningOptions::default(), |_| {}).await;
        assert_refused(opened, "Invalid", cause);
        assert_eq!(world.row_counts().await, before);
    }
}

#[tokio::test]
async fn what_others_add_meanwhile_takes_none_of_the_ids() {
    let world = World::well_used().await;
    let (halfway, options) =
        (tokio::sync::Notify::new(), OpeningOptions { name: Some("copy".into()), ..MATCHING });
    let watch = |told| {
        if matches!(told, OpeningProgress::Copying { .. }) {
            halfway.notify_one();
        }
    };
    let opening = world.open_project(&world.admin, world.archive().await, options, watch);
    let others = async {
        halfway.notified().await;
        let new = NewProject { name: "meanwhile".into(), ..NewProject::default() };
        world.create_project(&world.admin, new).await.unwrap();
        world.add_gold(&[gold_document("meanwhile", "Oslo won.", OSLO)]).await;
        world.work(&world.act_as(&world.admin, "annotator3").await.unwrap(), BOTH).await;
        world.tend().await.unwrap();
    };
    tokio::join!(opening, others).0.unwrap();
    world.check_invariants().await;
    let stages = async |project| {
        world.progress(&world.admin, &LayerName::new(project, "entities")).await.unwrap().stages
    };
    assert_eq!(
        [stages(PROJECT).await.total, stages("copy").await.total, stages("meanwhile").await.total],
        [8, 7, 0]
    );
}
