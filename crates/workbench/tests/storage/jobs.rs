use std::time::Duration;

use goldlens_formats::{FindingKind, Format};
use goldlens_model::Document;
use goldlens_workbench::*;
use tokio::io::AsyncWriteExt;

use crate::notation::{documents, gold_document, jsonl};
use crate::world::*;

const PATIENCE: Duration = Duration::from_secs(60);
const MANAGER: Roles = Roles { annotator: false, judge: false, manager: true };

async fn upload(world: &World, actor: &Actor, files: &[(&str, &str)], options: ImportOptions) -> i64 {
    let mut spool = UploadSpool::new().unwrap();
    for (name, content) in files {
        let mut file = spool.create(name.to_string()).await.unwrap();
        file.write_all(content.as_bytes()).await.unwrap();
        file.flush().await.unwrap();
    }
    world.upload(actor, PROJECT, spool, options).await.unwrap().id
}

async fn upload_documents(world: &World, documents: &[Document], options: ImportOptions) -> i64 {
    upload(world, &world.admin, &[("sample.jsonl", &jsonl(documents))], options).await
}

async fn run(workbench: &Workbench, actor: &Actor, id: i64, options: Option<ImportOptions>) -> Job {
    workbench.start_upload(actor, id, options).await.unwrap();
    workbench.await_job(actor, id, PATIENCE).await.unwrap()
}

async fn export(world: &World, actor: &Actor, format: Format) -> Job {
    let id = world.start_export(actor, PROJECT, ExportOptions::new(format, None)).await.unwrap().id;
    world.await_job(actor, id, PATIENCE).await.unwrap()
}

fn report(job: &Job) -> &ImportReport {
    let Some(JobResult::Import(report)) = &job.result else { panic!("{job:?}") };
    report
}

async fn content(file: Result<JobFile>) -> String {
    let (mut file, mut bytes) = (file.unwrap(), Vec::new());
    while let Some(chunk) = file.next_chunk().await.unwrap() {
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).unwrap()
}

/// Leaves the job as a server would that died while running it.
async fn strand(world: &World, id: i64, attempts: u32) {
    let now = world.clock().now().0;
    let stranding = format!(
        "UPDATE job SET state = 'running', run = {attempts}, attempts = {attempts}, started_at = {now},
            heartbeat_at = {now}, expires_at = NULL WHERE id = {id} RETURNING state"
    );
    world.database.texts(&stranding).await;
}

async fn take_up(world: &World, actor: &Actor, id: i64) -> Job {
    world.clock().advance(JOB_LEASE + Duration::from_secs(1));
    world.tend().await.unwrap();
    world.await_job(actor, id, PATIENCE).await.unwrap()
}

async fn expect_no_chunks(world: &World) {
    for _ in 0..500 {
        world.tend().await.unwrap();
        if world.database.count("job_chunk").await == 0 {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("chunks are left");
}

fn gold() -> [Document; 1] {
    [gold_document("g", "Oslo beat Rome.", BOTH)]
}

#[tokio::test]
async fn an_upload_enters_nothing_until_another_server_starts_it() {
    let world = World::new().await;
    // The second file begins in one chunk, and ends in the next.
    let padded = jsonl(&documents("d", 2)).replace("{\"id\"", &format!("{{{}\"id\"", " ".repeat(600_000)));
    let files = [
        ("news/a.txt", "Oslo won."),
        ("b.jsonl", &*padded),
        ("news/README", "About"),
        ("news/x/c.txt", "Rome lost."),
    ];
    let id = upload(&world, &world.admin, &files, ImportOptions::default()).await;
    assert_eq!(world.preview_upload(&world.admin, id, None).await.unwrap().preview.report.documents, 4);
    assert_eq!((world.stages().await.total, world.database.count("job_chunk").await), (0, 2));

    let other = Workbench::open(&world.database.location()).await.unwrap();
    let job = run(&other, &world.admin, id, None).await;
    assert_eq!((job.state, report(&job).documents, job.can_start), (JobState::Done, 4, false));
    assert_eq!(job.details.passed_over, ["news/README"]);
    assert_eq!(report(&run(&world, &world.admin, id, None).await).documents, 4, "a second start is harmless");
    assert_eq!(world.stages().await.total, 4);
}

#[tokio::test]
async fn a_preview_as_text_says_what_it_leaves_out() {
    let world = World::new().await;
    let id = upload_documents(&world, &gold(), ImportOptions::default()).await;
    assert_eq!(world.preview_upload(&world.admin, id, None).await.unwrap().ignored_mentions, 2);
    let as_gold = world.preview_upload(&world.admin, id, Some(as_gold())).await.unwrap();
    assert_eq!((as_gold.ignored_mentions, as_gold.preview.mentions), (0, 2));
}

#[tokio::test]
async fn a_failed_import_is_started_again_without_another_upload() {
    let world = World::new().await;
    let id =
        upload_documents(&world, &[gold_document("g", "Oslo beat Rome.", "Oslo|LOC; Rome|TEAM")], as_gold())
            .await;
    let failed = run(&world, &world.admin, id, None).await;
    assert_eq!((failed.state, failed.can_start), (JobState::Failed, true));
    assert!(failed.details.problems[0].starts_with("sample.jsonl line 1"), "{failed:?}");

    let done = run(&world, &world.admin, id, Some(ImportOptions { skip_bad: true, ..as_gold() })).await;
    assert_eq!((report(&done).set_aside, done.details.findings[0].kind), (1, FindingKind::UnknownLabel));
    assert!(
        content(world.job_findings(&world.admin, id).await).await.contains("set aside,unknown label,TEAM")
    );
}

#[tokio::test]
async fn a_job_is_taken_up_when_its_lease_runs_out_and_not_for_ever() {
    let world = World::new().await;
    let id = upload_documents(&world, &documents("d", 3), ImportOptions::default()).await;
    strand(&world, id, 3).await;
    world.tend().await.unwrap();
    assert_eq!(world.await_job(&world.admin, id, Duration::from_millis(100)).await.unwrap().attempts, 3);
    let given_up = take_up(&world, &world.admin, id).await;
    assert!(given_up.message.unwrap().contains("interrupted 3 times"));
    assert_eq!(world.stages().await.total, 0);

    strand(&world, id, 1).await;
    let job = take_up(&world, &world.admin, id).await;
    assert_eq!((job.attempts, report(&job).documents), (2, 3));
}

#[tokio::test]
async fn an_import_that_happened_before_its_server_died_is_reported_as_such() {
    for is_cancelled in [false, true] {
        let world = World::new().await;
        let documents = [gold_document("g", "Oslo beat Rome.", "Oslo|LOC; Rome|TEAM")];
        let id = upload_documents(&world, &documents, ImportOptions { skip_bad: true, ..as_gold() }).await;
        let first = run(&world, &world.admin, id, None).await;
        strand(&world, id, 1).await;
        assert!(world.job(&world.admin, id).await.unwrap().result.is_none(), "a running job shows no result");
        if is_cancelled {
            world.cancel_job(&world.admin, id).await.unwrap();
        }
        let job = take_up(&world, &world.admin, id).await;
        assert_eq!((job.state, report(&job)), (JobState::Done, report(&first)));
        assert!(content(world.job_findings(&world.admin, id).await).await.contains("unknown label,TEAM"));
        assert_eq!(world.database.count("batch").await, 1);
    }
}

#[tokio::test]
async fn a_run_that_has_lost_its_job_writes_nothing_more() {
    let world = World::with_units(1).await;
    let id = upload_documents(&world, &documents("more", 3), ImportOptions::default()).await;
    // It waits behind what looks like another import, and meanwhile another server takes the job up.
    let change = async |sql: &str| world.database.texts(&format!("{sql} RETURNING state")).await;
    change(&format!("UPDATE batch SET state = 'filling', heartbeat_at = {}", i64::MAX / 2)).await;
    world.start_upload(&world.admin, id, None).await.unwrap();
    while change("UPDATE job SET run = 2 WHERE run = 1").await.is_empty() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    change("UPDATE batch SET state = 'released'").await;
    let job = world.await_job(&world.admin, id, Duration::from_millis(1500)).await.unwrap();
    assert_eq!((job.state, world.database.count("batch").await), (JobState::Running, 1));
    assert_eq!(report(&take_up(&world, &world.admin, id).await).documents, 3);
}

#[tokio::test]
async fn a_failing_step_of_background_work_does_not_starve_the_later_ones() {
    let world = World::new().await;
    world.add_gold(&gold()).await;
    world.database.texts("ALTER TABLE service_call RENAME TO unreadable").await;
    assert!(matches!(world.tend().await, Err(Error::Storage(_))));
    assert_eq!(world.database.count("unit WHERE search_stale = 1").await, 0);
}

#[tokio::test]
async fn imports_into_one_project_take_turns_and_can_be_cancelled() {
    let world = World::new().await;
    let first = upload_documents(&world, &documents("a", 1), ImportOptions::default()).await;
    let second = upload_documents(&world, &documents("b", 1), ImportOptions::default()).await;
    strand(&world, first, 1).await;
    world.start_upload(&world.admin, second, None).await.unwrap();
    assert_eq!(
        world.await_job(&world.admin, second, Duration::from_millis(100)).await.unwrap().state,
        JobState::Queued
    );
    assert_refused(world.remove_job(&world.admin, second).await, "Conflict", "Cancel it first");

    assert_eq!(world.cancel_job(&world.admin, second).await.unwrap().state, JobState::Cancelled);
    assert!(world.cancel_job(&world.admin, first).await.unwrap().is_stopping);
    assert_eq!(take_up(&world, &world.admin, first).await.state, JobState::Cancelled);
    assert_eq!(world.stages().await.total, 0);
}

#[tokio::test]
async fn a_job_is_its_makers_alone_and_needs_their_rights_throughout() {
    let world = World::new().await;
    world.add_gold(&gold()).await;
    let manager = world.member("manager", MANAGER).await;
    let exported = export(&world, &manager, Format::Jsonl).await.id;
    assert_refused(world.job(&world.admin, exported).await, "NotFound", "no job");
    assert!(world.jobs(&world.admin, PROJECT).await.unwrap().is_empty());

    world.database.texts("UPDATE member SET saw_gold_at = NULL RETURNING 'done'").await;
    let whole = world.download(ExportOptions::new(Format::Jsonl, None)).await.0;
    assert_eq!(content(world.job_result(&manager, exported).await).await, whole);
    assert_eq!(world.database.count("member WHERE account > 0 AND saw_gold_at IS NOT NULL").await, 1);

    let imported = upload(&world, &manager, &[("a.txt", "Rome lost.")], ImportOptions::default()).await;
    strand(&world, imported, 1).await;
    world.member("manager", Roles::ANNOTATOR).await;
    assert_refused(world.job_result(&manager, exported).await.map(drop), "Forbidden", "manager");
    world.clock().advance(JOB_LEASE * 2);
    world.tend().await.unwrap();
    while world.database.count("job WHERE state = 'running'").await > 0 {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_eq!(
        (world.database.count("job WHERE state = 'failed'").await, world.stages().await.total),
        (1, 1)
    );
}

#[tokio::test]
async fn an_export_says_what_it_loses_before_it_is_fetched() {
    let world = World::new().await;
    world.add_gold(&[gold_document("g", "Bank of Spain", "Bank of Spain|ORG; Spain|LOC")]).await;
    let Some(JobResult::Export(file)) = export(&world, &world.admin, Format::Iob2).await.result else {
        panic!()
    };
    assert!(file.needs_flat_lens && file.losses.iter().any(|loss| loss.contains("MIN")), "{file:?}");
}

#[tokio::test]
async fn jobs_are_removed_on_request_in_time_and_past_the_limit() {
    let world = World::new().await;
    let mut ids = Vec::new();
    for _ in 0..=JOBS_KEPT {
        ids.push(upload_documents(&world, &gold(), as_gold()).await);
    }
    world.remove_job(&world.admin, ids[JOBS_KEPT]).await.unwrap();
    let kept: Vec<i64> =
        world.jobs(&world.admin, PROJECT).await.unwrap().iter().rev().map(|job| job.id).collect();
    assert_eq!(kept, ids[1..JOBS_KEPT]);

    world.clock().advance(JOBS_KEPT_FOR + Duration::from_secs(1));
    expect_no_chunks(&world).await;
    assert!(world.jobs(&world.admin, PROJECT).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_purge_leaves_no_text_in_any_job() {
    let world = World::new().await;
    let faulty = [gold_document("g", "Oslo beat Rome.", "Oslo|LOC; Rome|TEAM")];
    let imported = upload_documents(&world, &faulty, ImportOptions { skip_bad: true, ..as_gold() }).await;
    run(&world, &world.admin, imported, None).await;
    let waiting = upload_documents(&world, &faulty, as_gold()).await;
    let exported = export(&world, &world.admin, Format::Jsonl).await.id;

    for standing in [Standing::Withdrawn, Standing::Purged] {
        world.set_standing(&world.admin, PROJECT, "g", standing, "asked for").await.unwrap();
    }
    assert_eq!(
        world.database.count("job_chunk").await + world.database.count("job WHERE details IS NOT NULL").await,
        0
    );
    assert_refused(world.job_result(&world.admin, exported).await.map(drop), "Conflict", "removed");
    assert_refused(world.job_findings(&world.admin, imported).await.map(drop), "Conflict", "removed");
    assert_refused(world.preview_upload(&world.admin, waiting, None).await, "Conflict", "removed");
    assert_eq!(report(&world.job(&world.admin, imported).await.unwrap()).documents, 1);
}
