//! Nobody learns a colleague's open answer, and whoever has seen one cannot annotate that unit.

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_workbench::*;

use crate::notation::{file, gold_document, jsonl};
use crate::world::*;

const ANSWER: &str = "Oslo|LOC|dbr:Hidden; Oslo beat|EVENT|dbr:Hidden";

/// Everything that any reading call tells this person, refusals included.
async fn all_that_is_shown(world: &World, person: &Actor, unit: i64) -> String {
    let layer = &world.entities;
    let mut replies = vec![
        format!("{:?}", world.unit_history(person, layer, unit, false).await),
        format!("{:?}", world.unit_proposals(person, layer, unit).await),
        format!("{:?}", world.history(person, layer, None, 99).await),
        format!("{:?}", world.parked_tasks(person, layer).await),
        format!("{:?}", world.open_questions(person, layer).await),
        format!("{:?}", world.progress(person, layer).await),
        format!("{:?}", world.workload(person, layer).await),
        format!("{:?}", world.why_no_task(person, layer).await),
        format!("{:?}", world.batches(person, layer).await),
        format!("{:?}", world.lens_queue(person, layer, ProposalStatus::Pending, 0).await),
        format!("{:?}", world.take_unit(person, layer, unit).await),
    ];
    for task in 1..5 {
        replies.push(format!("{:?}", world.task(person, task).await));
    }
    for show in [UnitList::Gold, UnitList::All, UnitList::Stuck, UnitList::Review] {
        replies.push(format!(
            "{:?}",
            world.units(person, layer, &UnitFilter { show, ..Default::default() }).await
        ));
    }
    if let Ok(mut export) =
        world.export(person, PROJECT, ExportOptions::new(Format::Jsonl, Some(Lens::Omax))).await
    {
        while let Some(chunk) = export.next_chunk().await.unwrap() {
            replies.push(String::from_utf8(chunk).unwrap());
        }
    }
    replies.join("\n")
}

#[tokio::test]
async fn no_call_reveals_an_open_answer_to_someone_who_may_annotate() {
    for roles in [Roles::ANNOTATOR, ANNOTATING_JUDGE, ANNOTATING_JUDGE.union(Roles::MANAGER)] {
        let world = World::with_units(1).await;
        let [author] = world.annotators().await;
        let colleague = world.member("colleague", roles).await;
        let task = world.claim(&author).await;
        world.save(&author, &task, ANSWER, 0).await.unwrap();
        world.park(&author, task.id, "Is it Hidden?").await.unwrap();
        let mut shown = all_that_is_shown(&world, &colleague, task.unit).await;

        world.send(&author, &task, ANSWER).await;
        shown += &all_that_is_shown(&world, &colleague, task.unit).await;
        shown += &format!("{:?}", world.work(&colleague, ROME).await);
        shown += &all_that_is_shown(&world, &colleague, task.unit).await;

        assert!(!shown.contains("Hidden"), "{roles:?}: {shown}");
        assert!(all_that_is_shown(&world, &author, task.unit).await.contains("Hidden"));
    }
}

#[tokio::test]
async fn a_judge_sees_both_versions_without_names_and_the_annotators_stay_blind() {
    let (world, [first, _], unit) = World::after_two([OSLO, ROME]).await;
    let record = world.unit_history(&world.judge().await, &world.entities, unit, false).await.unwrap();

    assert_eq!(
        record.versions.iter().map(|version| (&version.by, version.at)).collect::<Vec<_>>(),
        [(&None, None); 2]
    );
    assert_refused(world.unit_history(&first, &world.entities, unit, true).await, "Forbidden", "hidden");
}

#[tokio::test]
async fn whoever_reveals_the_answers_gives_up_annotating_and_revising() {
    let world = World::with_units(1).await;
    let layer = &world.entities;
    let [author, holder, onlooker] = [
        world.member("author", ANNOTATING_JUDGE).await,
        world.member("holder", ANNOTATING_JUDGE).await,
        world.member("onlooker", ANNOTATING_JUDGE).await,
    ];
    let own = world.work(&author, OSLO).await;
    assert!(world.unit_history(&onlooker, layer, own.unit, false).await.unwrap().withheld);
    assert_eq!(world.unit_history(&onlooker, layer, own.unit, true).await.unwrap().versions.len(), 1);
    assert_eq!(world.next(&onlooker).await, None);
    assert_refused(world.reassign(&world.admin, layer, own.unit, "onlooker").await, "Conflict", "has seen");

    let held = world.claim(&holder).await;
    assert_refused(world.unit_history(&holder, layer, own.unit, true).await, "Conflict", "You hold");
    world.send(&holder, &held, ROME).await;
    world.unit_history(&author, layer, own.unit, true).await.unwrap();
    assert_refused(world.revise(&author, &own, ROME, 1).await, "Conflict", "You have seen");
}

#[tokio::test]
async fn whoever_imported_read_or_exported_gold_cannot_annotate_it_once_it_is_reopened() {
    let world = World::new().await;
    let layer = &world.entities;
    let importer = world.member("importer", Roles::ANNOTATOR.union(Roles::MANAGER)).await;
    let gold = file("gold.jsonl", &jsonl(&[gold_document("d", "Oslo beat Rome.", OSLO)]));
    world.import(&importer, PROJECT, vec![gold], as_gold(), |_| {}).await.unwrap();
    let [reader, unaware] = world.annotators().await;
    let exporter = world.member("exporter", Roles::ANNOTATOR.union(Roles::MANAGER)).await;
    let unit = world.list(UnitList::Gold).await[0].id;
    world.unit_history(&reader, layer, unit, false).await.unwrap();
    world.export(&exporter, PROJECT, ExportOptions::new(Format::Csv, None)).await.unwrap();
    world.reopen(&world.admin, layer, unit, "").await.unwrap();

    for informed in [importer, reader, exporter] {
        assert_eq!(world.next(&informed).await, None, "{}", informed.name());
    }
    assert_eq!(world.claim(&unaware).await.unit, unit);
}
