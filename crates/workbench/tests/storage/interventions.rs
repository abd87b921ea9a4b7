//! Stuck work, and errors in gold.

use goldlens_model::{Purpose, Stage};
use goldlens_workbench::*;

use crate::notation::{documents, gold_document};
use crate::world::*;

#[tokio::test]
async fn stuck_work_names_what_is_missing() {
    let world = World::with_units(1).await;
    assert_eq!(world.stuck_reasons().await, ["Needs annotating, and the layer has no annotator."]);
    world.work(&world.member("first", Roles::ANNOTATOR).await, OSLO).await;
    assert!(world.stuck_reasons().await[0].starts_with("Needs another annotator, and every annotator has"));
    world.work(&world.member("second", Roles::ANNOTATOR).await, OSLO).await;
    assert!(world.stuck_reasons().await[0].starts_with("Needs a cross-check"));
    assert!(world.overview().await.team_warning.unwrap().contains("add a judge or a third annotator"));

    world.judge().await;
    assert!(world.stuck_reasons().await.is_empty());
}

#[tokio::test]
async fn a_manager_decides_a_stuck_unit_on_the_record() {
    let (world, [_, _], unit) = World::after_two([OSLO, ROME]).await;
    let manager = world.member("manager", Roles::MANAGER).await;
    let task = world.take_unit(&manager, &world.entities, unit).await.unwrap();
    assert_eq!((task.purpose, shown(&task)), (Purpose::Decision, vec![OSLO.into(), ROME.into()]));
    assert_eq!(world.take_unit(&manager, &world.entities, unit).await.unwrap().id, task.id);

    world.send(&manager, &task, BOTH).await;
    assert_eq!(world.outcome(unit).await, (BOTH.into(), DecisionKind::Managed));
}

#[tokio::test]
async fn a_manager_decides_neither_their_own_unit_nor_one_that_is_not_stuck() {
    let (world, [author, _, _], unit) = World::after_two([OSLO, ROME]).await;
    world.join(author.name(), MemberChange { add: true, ..MemberChange::roles(Roles::MANAGER) }).await;
    let layer = &world.entities;

    assert_refused(world.take_unit(&author, layer, unit).await, "Conflict", "that they annotated");
    assert_refused(world.take_unit(&world.admin, layer, unit).await, "Conflict", "waiting for someone else");
}

#[tokio::test]
async fn a_decision_on_versions_that_have_changed_since_does_not_count() {
    let world = World::with_units(1).await;
    let [author] = world.annotators().await;
    let own = world.work(&author, OSLO).await;
    let decision = world.take_unit(&world.admin, &world.entities, own.unit).await.unwrap();
    world.release(&world.admin, decision.id).await.unwrap();
    world.revise(&author, &own, BOTH, 1).await.unwrap();

    assert!(!world.send(&world.admin, &decision, OSLO).await.counted);
}

#[tokio::test]
async fn a_pilot_unit_goes_on_when_its_team_shrinks_while_a_manager_holds_it() {
    let world = World::new().await;
    let people = world.crowd(6).await;
    world.try_add(&documents("d", 1), ImportOptions { pilot: true, ..Default::default() }).await.unwrap();
    world.work(&people[0], OSLO).await;
    let unit = world.work(&people[1], OSLO).await.unit;
    for person in &people[2..5] {
        world.skip_next(person).await;
    }
    world.take_unit(&world.admin, &world.entities, unit).await.unwrap();
    world.remove(&people[5]).await;
    world.let_leases_expire();

    assert_eq!(world.list(UnitList::Stuck).await.len(), 1);
}

#[tokio::test]
async fn a_manager_reassigns_a_unit_even_to_its_skipper_but_not_to_its_author() {
    let world = World::with_units(1).await;
    let [author, skipper] = world.annotators().await;
    let (admin, layer) = (&world.admin, &world.entities);
    let unit = world.work(&author, OSLO).await.unit;
    world.skip_next(&skipper).await;

    assert_refused(world.reassign(admin, layer, unit, author.name()).await, "Conflict", "twice");
    world.reassign(admin, layer, unit, skipper.name()).await.unwrap();
    world.let_leases_expire();
    assert_eq!(world.record_of(unit).await.holders, [skipper.name()]);
    assert_eq!(world.work(&skipper, OSLO).await.unit, unit);
    let events = world.record_of(unit).await.events;
    assert_eq!(events.iter().map(|event| &event.kind).collect::<Vec<_>>(), ["skipped", "reassigned"]);
}

#[tokio::test]
async fn anyone_reports_an_error_and_a_judge_corrects_it() {
    let world = World::new().await;
    world.add_gold(&[gold_document("d", "Oslo beat Rome.", OSLO)]).await;
    let [reporter] = world.annotators().await;
    let (judge, layer) = (world.judge().await, &world.entities);
    let unit = world.list(UnitList::Gold).await[0].id;
    for _ in 0..2 {
        world.report_error(&reporter, layer, unit, "Rome is missing.").await.unwrap();
    }
    assert_eq!(world.overview().await.questions, 1);

    let task = world.take_unit(&judge, layer, unit).await.unwrap();
    assert_eq!((task.purpose, shown(&task)), (Purpose::Correction, vec![OSLO.into()]));
    assert_eq!(task.exchanges[0].question, "Rome is missing.");
    assert_eq!(world.exported_marks(None).await, [OSLO]);
    world.send(&judge, &task, BOTH).await;
    assert_eq!(world.outcome(unit).await, (BOTH.into(), DecisionKind::Corrected));
    assert_eq!(world.overview().await.questions, 0);
}

#[tokio::test]
async fn reopening_starts_a_new_round_and_the_old_decision_stays_in_history() {
    let (world, [first, second], unit) = World::after_two([OSLO, ROME]).await;
    let judge = world.judge().await;
    assert_refused(world.reopen(&judge, &world.entities, unit, "").await, "Conflict", "Only a gold unit");
    world.work(&judge, OSLO).await;
    world.reopen(&judge, &world.entities, unit, "Look again.").await.unwrap();
    assert_eq!(world.exported(None).await, []);

    let again = world.work(&first, BOTH).await;
    assert_eq!((again.stage, again.versions.len(), again.submitted), (Stage::Annotate, 0, None));
    world.work(&second, BOTH).await;
    assert_eq!(shown(&world.work(&judge, BOTH).await), [BOTH]);
    let decisions = world.record_of(unit).await.decisions;
    let decisions: Vec<_> = decisions.iter().map(|decision| (decision.round, decision.kind)).collect();
    assert_eq!(decisions, [(1, DecisionKind::Adjudicated), (2, DecisionKind::Confirmed)]);
}
