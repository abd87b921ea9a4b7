//! Cross-checks and adjudication.

use std::collections::BTreeSet;

use goldlens_model::Stage;
use goldlens_workbench::*;

use crate::notation::marks;
use crate::world::*;

fn settled_by(adjudicators: Adjudicators) -> LayerChange {
    LayerChange { adjudicators: Some(adjudicators), ..LayerChange::default() }
}

#[tokio::test]
async fn order_of_entry_and_spelling_of_links_do_not_make_a_dispute() {
    let versions = ["Oslo|LOC|dbr:Oslo; Rome|LOC", "Rome|LOC; Oslo|LOC|https://en.wikipedia.org/wiki/Oslo"];
    let (world, [first, second, third], _) = World::after_two(versions).await;

    assert_eq!((world.next(&first).await, world.next(&second).await), (None, None));
    assert_eq!(world.claim(&third).await.stage, Stage::CrossCheck);
}

#[tokio::test]
async fn three_annotators_are_a_complete_team() {
    let (world, [_, _, third], unit) = World::after_two([OSLO, ROME]).await;
    assert_eq!(world.overview().await.team_warning, None);
    assert_eq!(world.work(&third, BOTH).await.stage, Stage::Adjudicate);
    assert_eq!(world.outcome(unit).await, (BOTH.into(), DecisionKind::Adjudicated));
}

#[tokio::test]
async fn disputes_go_to_judges_where_there_are_any() {
    let (world, [_, _, third], unit) = World::after_two([OSLO, ROME]).await;
    let judge = world.judge().await;
    assert_eq!(world.next(&third).await, None);
    assert_eq!(world.list(UnitList::Review).await[0].id, unit);
    assert_eq!(world.claim(&judge).await.unit, unit);
}

#[tokio::test]
async fn a_dispute_that_the_only_judge_annotated_goes_to_a_third_member() {
    let world = World::with_units(1).await;
    let [annotator, third] = world.annotators().await;
    let judge = world.member("judge", ANNOTATING_JUDGE).await;
    world.work(&judge, OSLO).await;
    world.work(&annotator, ROME).await;

    assert_eq!(world.next(&judge).await, None);
    assert_eq!(world.claim(&third).await.stage, Stage::Adjudicate);
}

#[tokio::test]
async fn a_layer_can_keep_disputes_for_judges() {
    let (world, [_, _, third], _) = World::after_two([OSLO, ROME]).await;
    world.change(settled_by(Adjudicators::Judges)).await;
    assert_eq!(world.next(&third).await, None);
    assert_eq!(world.stuck_reasons().await, ["Needs adjudicating, and the layer has no judge."]);
}

#[tokio::test]
async fn a_member_passes_a_hard_case_to_a_judge() {
    let (world, [_, _, third, fourth], unit) = World::after_two([OSLO, ROME]).await;
    world.change(settled_by(Adjudicators::Members)).await;
    let task = world.claim(&third).await;
    assert_refused(world.pass_to_judge(&third, task.id).await, "Conflict", "no other judge");
    assert_eq!(world.claim(&third).await.id, task.id);

    let judge = world.judge().await;
    world.pass_to_judge(&third, task.id).await.unwrap();
    world.pass_to_judge(&third, task.id).await.unwrap();
    assert_eq!((world.next(&third).await, world.next(&fourth).await), (None, None));
    assert_eq!(shown(&world.work(&judge, BOTH).await), [OSLO, ROME]);
    assert_eq!(world.record_of(unit).await.events[0].kind, "passed");
}

#[tokio::test]
async fn a_cross_checker_who_changes_something_opens_a_dispute() {
    let (world, [_, _, checker, fourth], unit) = World::after_two([OSLO, OSLO]).await;
    world.work(&checker, BOTH).await;
    assert_eq!(world.next(&checker).await, None);

    let dispute = world.work(&fourth, OSLO).await;
    assert_eq!((dispute.stage, shown(&dispute)), (Stage::Adjudicate, vec![OSLO.into(), BOTH.into()]));
    assert_eq!(world.outcome(unit).await, (OSLO.into(), DecisionKind::Adjudicated));
}

#[tokio::test]
async fn a_judges_change_stands_as_an_amendment() {
    let (world, [_, _, _], unit) = World::after_two([OSLO, OSLO]).await;
    world.member("other-judge", Roles::JUDGE).await;
    world.work(&world.judge().await, BOTH).await;
    assert_eq!(world.outcome(unit).await, (BOTH.into(), DecisionKind::Amended));
}

#[tokio::test]
async fn a_change_stands_when_nobody_else_is_eligible() {
    let (world, [_, _, checker], unit) = World::after_two([OSLO, OSLO]).await;
    world.work(&checker, BOTH).await;
    assert_eq!(world.outcome(unit).await, (BOTH.into(), DecisionKind::Amended));
}

#[tokio::test]
async fn when_the_judge_keeps_neither_the_unit_is_gold_with_no_span() {
    let (world, [_, _], unit) = World::after_two([OSLO, ""]).await;
    world.work(&world.judge().await, "").await;
    assert_eq!(world.outcome(unit).await, (String::new(), DecisionKind::Adjudicated));
    assert_eq!(world.exported(None).await[0].layers["entities"].covered, None);
}

#[tokio::test]
async fn inner_mentions_count_against_agreement_only_in_the_nested_style() {
    use goldlens_model::Style;
    for (style, stage) in [(Style::Min, Stage::CrossCheck), (Style::Nested, Stage::Adjudicate)] {
        let world = World::with_project(NewProject { style, ..NewProject::default() }).await;
        world.add(&[crate::notation::document("d", "The Bank of Spain fell.")]).await;
        let [first, second, third] = world.annotators().await;
        world.work(&first, "Bank of Spain|ORG").await;
        world.work(&second, "Bank of Spain|ORG; Spain|LOC").await;

        let review = world.claim(&third).await;
        assert_eq!(review.stage, stage);
        assert!(shown(&review).contains(&"Bank of Spain|ORG; Spain|LOC".into()));
    }
}

#[tokio::test]
async fn versions_are_shown_in_a_random_order_that_holds_for_the_task() {
    // Thirty reviews all fall the same way once in 500 million runs.
    let world = World::with_units(30).await;
    let [first, second] = world.annotators().await;
    let judge = world.judge().await;
    let mut shown_as_a = BTreeSet::new();
    while shown_as_a.len() < 2 {
        world.work(&first, OSLO).await;
        world.work(&second, ROME).await;
        let task = world.claim(&judge).await;
        assert_eq!(world.task(&judge, task.id).await.unwrap().versions, task.versions);
        shown_as_a.insert(marks(&task.text, &task.versions[0]));
        world.send(&judge, &task, BOTH).await;
    }
    assert_eq!(Vec::from_iter(shown_as_a), [OSLO, ROME]);
}

#[tokio::test]
async fn gold_is_traced_to_its_people_and_schema_versions() {
    let (world, [_, _], unit) = World::after_two([OSLO, OSLO]).await;
    let labels = Some(vec![LabelChange::named("LOC")]);
    world.change(LayerChange { labels, ..LayerChange::default() }).await;
    world.work(&world.judge().await, OSLO).await;

    let record = world.record_of(unit).await;
    let trace: BTreeSet<_> =
        record.versions.iter().map(|one| (one.by.as_deref().unwrap(), one.schema_version)).collect();
    assert_eq!(trace, [("annotator1", 1), ("annotator2", 1), ("judge", 2)].into());
    assert_eq!((record.decisions[0].by.as_str(), record.decisions[0].schema_version), ("judge", 2));
}
