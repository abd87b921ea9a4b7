//! Withdrawing, restoring and purging documents.

use goldlens_model::{Document, Offset, RulingNote, Stage, Submission};
use goldlens_workbench::*;

use crate::database::Database;
use crate::notation::*;
use crate::world::*;

impl World {
    async fn make(&self, document: &str, standing: Standing) {
        self.set_standing(&self.admin, PROJECT, document, standing, "asked for").await.unwrap();
        self.check_invariants().await;
    }
}

#[tokio::test]
async fn a_withdrawn_document_leaves_the_work_and_the_gold_and_comes_back_as_it_was() {
    let (world, [_, _, c], unit) = World::after_two([OSLO, ROME]).await;
    let long = "Oslo won. ".repeat(150);
    world.add_gold(&[Document { partition: Some("news".into()), ..gold_document("g", &long, OSLO) }]).await;
    let (stages, gold) = (world.stages().await, world.exported(None).await);
    let task = world.claim(&c).await;
    for document in ["d0", "g", "g"] {
        world.make(document, Standing::Withdrawn).await;
    }

    assert_eq!((world.stages().await.total, world.exported(None).await.len()), (0, 0));
    assert_eq!((world.next(&c).await, world.list(UnitList::All).await.len()), (None, 0));
    assert!(!world.renew(&c, task.id).await.unwrap().held);
    assert_refused(world.take_unit(&world.admin, &world.entities, unit).await, "Conflict", "withdrawn");
    assert_refused(
        world.try_add(&[gold_document("g", &long, OSLO)], as_gold()).await,
        "Invalid",
        "restore it first",
    );
    assert_eq!(world.removed_documents(&world.admin, PROJECT, None).await.unwrap().len(), 2);

    for document in ["d0", "g"] {
        world.make(document, Standing::Present).await;
    }
    assert_eq!((world.stages().await, world.exported(None).await), (stages, gold));
    assert_eq!(world.work(&c, BOTH).await.stage, Stage::Adjudicate);
}

#[tokio::test]
async fn work_that_arrives_after_a_withdrawal_is_kept_but_not_counted() {
    let world = World::with_units(1).await;
    let [a] = world.annotators().await;
    let task = world.claim(&a).await;
    world.make("d0", Standing::Withdrawn).await;
    assert!(world.send(&a, &task, OSLO).await.reason.unwrap().contains("withdrawn"));
    assert_eq!(world.record_of(task.unit).await.versions.len(), 1);
    for standing in [Standing::Present, Standing::Withdrawn, Standing::Present] {
        world.make("d0", standing).await;
    }
    let again = world.claim(&a).await;
    assert_eq!(world.draft_of(&a, &again).await.as_deref(), Some(OSLO));
    assert!(world.send(&a, &again, OSLO).await.counted);
}

#[tokio::test]
async fn only_an_administrator_purges_and_gives_a_reason() {
    let world = World::with_units(1).await;
    let (manager, judge) = (world.member("manager", Roles::MANAGER).await, world.judge().await);
    assert_refused(
        world.set_standing(&judge, PROJECT, "d0", Standing::Withdrawn, "").await,
        "Forbidden",
        "manager",
    );
    assert_refused(
        world.set_standing(&manager, PROJECT, "d0", Standing::Purged, "why").await,
        "Forbidden",
        "administrator",
    );
    assert_refused(
        world.set_standing(&world.admin, PROJECT, "d0", Standing::Purged, " ").await,
        "Invalid",
        "reason",
    );
    assert_refused(
        world.set_standing(&manager, PROJECT, "d9", Standing::Withdrawn, "").await,
        "NotFound",
        "\"d9\"",
    );
    assert_eq!(world.stages().await.fresh, 1);
}

/// Whether the words stand anywhere in the database: in SQLite's files, or in any of PostgreSQL's rows.
async fn holds(database: &Database, words: &str) -> bool {
    let contents = match database {
        Database::Sqlite(folder) => {
            let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
            // Closing a file drops the process's locks on it, so another process reads them.
            let bytes = std::process::Command::new("cat").args(files).output().unwrap().stdout;
            vec![String::from_utf8_lossy(&bytes).into_owned()]
        }
        Database::Postgres { .. } => {
            let mut rows = Vec::new();
            for table in database
                .texts("SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'")
                .await
            {
                rows.extend(
                    database.texts(&format!("SELECT CAST(whole AS TEXT) FROM \"{table}\" whole")).await,
                );
            }
            rows
        }
    };
    contents.iter().any(|content| content.to_lowercase().contains(words))
}

#[tokio::test]
async fn a_purge_leaves_no_word_of_the_document_and_frees_its_id() {
    const SECRET: &str = "Zyxwort, Nebraska|LOC|dbr:Zyxwort";
    let world = World::new().await;
    world.add_gold(&[gold_document("kept", "Oslo beat Rome.", BOTH)]).await;
    let suggestions = ImportOptions { kind: ImportAs::Suggestions, ..ImportOptions::default() };
    let mut private = gold_document("d", "Zyxwort, Nebraska is small.", SECRET);
    private.meta.insert("source".into(), "Zyxwort".into());
    world.try_add(&[private], suggestions).await.unwrap();
    let ([a, b], judge) = (world.annotators().await, world.judge().await);
    let first = world.claim(&a).await;
    world.park(&a, first.id, "Is Zyxwort a place?").await.unwrap();
    world.send(&a, &first, SECRET).await;
    world.work(&b, "").await;
    let review = world.claim(&judge).await;
    let notes =
        vec![RulingNote { start: Offset(0), end: Offset(17), text: "Zyxwort is.".into(), example: true }];
    world
        .submit(
            &judge,
            review.id,
            Submission { notes, ..Submission::new(marked(&review.text, SECRET), None) },
        )
        .await
        .unwrap();
    world.tend().await.unwrap();
    assert!(holds(&world.database, "zyxwort").await);

    world.set_standing(&world.admin, PROJECT, "d", Standing::Purged, "asked for").await.unwrap();
    assert!(!holds(&world.database, "zyxwort").await);
    world.tend().await.unwrap();
    world.check_invariants().await;
    assert_eq!(world.exported_marks(None).await, [BOTH]);
    assert!(world.history(&a, &world.entities, None, 10).await.unwrap().is_empty());
    let record = &world.removed_documents(&world.admin, PROJECT, None).await.unwrap()[0];
    assert_eq!(
        (record.id.as_str(), record.standing, record.reason.as_str()),
        ("d", Standing::Purged, "asked for")
    );

    world.add(&[document("d", "Rome beat Oslo.")]).await;
    assert!(world.claim(&a).await.id > review.id);
    assert_refused(world.revise(&a, &first, "", 1).await, "NotFound", "no task");
}
