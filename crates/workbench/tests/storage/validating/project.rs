use std::time::Duration;

use goldlens_metrics::validation::{Report, Verdict};
use goldlens_workbench::*;
use tokio::io::AsyncWriteExt;

use super::{found, iob};
use crate::world::*;

async fn start(
    world: &World,
    actor: &Actor,
    files: &[(DeliveryPart, &str)],
    options: ValidationOptions,
) -> Result<Job> {
    let mut spool = UploadSpool::new().unwrap();
    for (part, content) in files {
        let mut file = spool.create(part.spooled("names.iob2")).await.unwrap();
        file.write_all(content.as_bytes()).await.unwrap();
        file.flush().await.unwrap();
    }
    let job = world.start_validation(actor, PROJECT, spool, options).await?;
    world.await_job(actor, job.id, Duration::from_secs(60)).await
}

async fn report(world: &World, files: &[(DeliveryPart, &str)], options: ValidationOptions) -> Report {
    let job = start(world, &world.admin, files, options).await.unwrap();
    assert_eq!(job.state, JobState::Done, "{job:?}");
    world.validation_report(&world.admin, job.id).await.unwrap()
}

async fn import(world: &World, content: String, options: ImportOptions) {
    world
        .try_import(ImportFile::InMemory { name: "names.iob2".into(), bytes: content.into() }, options)
        .await
        .unwrap();
}

#[tokio::test]
async fn a_delivery_is_held_to_the_projects_gold_and_definition() {
    let world = World::new().await;
    import(&world, iob(2, true), as_gold()).await;
    let (sound, options) = (iob(120, true), ValidationOptions::default);
    let passed =
        report(&world, &[(DeliveryPart::Delivery, &sound), (DeliveryPart::Silver, &sound)], options()).await;
    assert_eq!(
        passed.stages().map(|stage| stage.1),
        [Verdict::Pass, Verdict::Pass, Verdict::CannotTell, Verdict::Pass]
    );

    // The project has PER, although its gold does not use it.
    let faulty =
        sound.replacen("Rome\tB-LOC", "Rome\tB-PER", 1).replacen("match\tO\n2\t", "watch\tO\n2\t", 1);
    let failed = report(&world, &[(DeliveryPart::Delivery, &faulty)], options()).await;
    assert_eq!(failed.contents.differences.len(), 1);
    assert_eq!(
        found(&failed.integration.found),
        ["changed_text at delivery/names.iob2 line 30, document d2, sentence 1, offset 18"]
    );
    let unknown = sound.replacen("B-LOC", "B-CITY", 1);
    assert_eq!(report(&world, &[(DeliveryPart::Delivery, &unknown)], options()).await.format.errors, 1);
}

#[tokio::test]
async fn only_a_manager_validates_and_has_then_seen_the_gold() {
    let world = World::new().await;
    import(&world, iob(1, true), as_gold()).await;
    let (delivery, judge) = (iob(2, true), world.judge().await);
    let files = [(DeliveryPart::Delivery, delivery.as_str())];
    assert_refused(start(&world, &judge, &files, Default::default()).await, "Forbidden", "Only a manager");
    let manager = world.member("manager", Roles { annotator: true, judge: false, manager: true }).await;
    assert_refused(start(&world, &manager, &[], Default::default()).await, "Invalid", "at least one");
    let no_run = ValidationOptions { silver_run: Some("tagger".into()), ..Default::default() };
    assert_refused(start(&world, &manager, &files, no_run).await, "Invalid", "No run");

    let seen = async || world.database.count("member WHERE saw_gold_at IS NOT NULL").await;
    let before = seen().await;
    let job = start(&world, &manager, &files, Default::default()).await.unwrap();
    assert_eq!(seen().await, before + 1);
    assert_refused(world.validation_report(&world.admin, job.id).await, "NotFound", "no job");
    world.remove(&manager).await;
    assert!(world.validation_report(&manager, job.id).await.is_err());
}

#[tokio::test]
async fn a_stored_run_is_a_silver_set() {
    let world = World::new().await;
    import(&world, iob(1, true), as_gold()).await;
    let (sound, mut as_run) = (iob(201, true), ImportOptions::default());
    import(&world, sound.clone(), ImportOptions::default()).await;
    as_run.set_kind("run:tagger").unwrap();
    import(&world, sound.clone(), as_run).await;
    let (early, late) = sound.split_at(sound.find("# newdoc id = d182\n").unwrap());
    let delivery = early.to_owned() + &late.replace("Bern\tB-LOC", "Bern\tB-ORG");
    let options = ValidationOptions { silver_run: Some("tagger".into()), ..Default::default() };
    let stage = report(&world, &[(DeliveryPart::Delivery, &delivery)], options).await.consistency;
    assert_eq!((stage.verdict, &*stage.summary), (Verdict::Fail, "Section 10 departs from the others."));
}

#[tokio::test]
async fn a_model_of_the_projects_gold_catches_a_section_that_has_drifted() {
    let world = World::new().await;
    import(&world, iob(50, true), as_gold()).await;
    let sound = iob(350, true);
    let (early, late) = sound.split_at(sound.find("# newdoc id = d321\n").unwrap());
    let drifted = early.to_owned() + &late.replace("Bern\tB-LOC", "Bern\tB-ORG");
    let stage = async |delivery: &str, no_silver| {
        let options = ValidationOptions { no_silver, ..Default::default() };
        report(&world, &[(DeliveryPart::Delivery, delivery)], options).await.consistency
    };
    assert_eq!(stage(&sound, false).await.verdict, Verdict::Pass);
    let caught = stage(&drifted, false).await;
    assert_eq!((caught.verdict, &*caught.summary), (Verdict::Fail, "Section 10 departs from the others."));
    assert!(caught.notes[0].contains("1150 words"), "{:?}", caught.notes);
    assert_eq!(stage(&drifted, true).await.verdict, Verdict::NotRun);
}
