//! What a layer's agreement report holds.

mod blindness;
mod kinds;
mod upkeep;

use std::time::Duration;

use goldlens_model::{Document, Stage};
use goldlens_workbench::figures::{CellKind, Figure, Undefined};
use goldlens_workbench::*;

use crate::notation::{documents, gold_document};
use crate::world::*;

const TEXT: &str = "Oslo beat Rome.";
const AS_ORG: &str = "Oslo|ORG";

async fn report_for(world: &World, person: &Actor) -> AgreementReport {
    world.agreement(person, &world.entities, AgreementFilter::default()).await.unwrap()
}

async fn report(world: &World) -> AgreementReport {
    report_for(world, &world.admin).await
}

/// Units, and the exact span F1.
async fn headline(world: &World) -> (u64, Option<f64>) {
    let measures = report(world).await.agreement.measures;
    (measures.units, measures.exact_f1.value)
}

fn cell(kind: CellKind, label: &str, other: Option<&str>) -> AgreementCell {
    AgreementCell {
        choice: None,
        kind,
        label: label.into(),
        other: other.map(Into::into),
        batch: None,
        before: None,
    }
}

async fn cases(world: &World, person: &Actor, cell: &AgreementCell) -> AgreementCases {
    world.agreement_cases(person, &world.entities, cell).await.unwrap()
}

/// Both annotate all that there is, each always in the same way.
async fn annotate_all(world: &World, versions: [(&Actor, &str); 2]) {
    for (person, marks) in versions {
        while let Some(task) = world.ask(person, ANNOTATING).await {
            world.send(person, &task, marks).await;
        }
    }
}

fn scores(people: &[PersonAccuracy]) -> Vec<(&str, u64, [Option<f64>; 2])> {
    let values = |figures: [Figure; 2]| figures.map(|figure| figure.value);
    people
        .iter()
        .map(|p| (&*p.person, p.accuracy.units, values([p.accuracy.precision, p.accuracy.recall])))
        .collect()
}

fn marked_documents(prefix: &str, count: usize, marks: &str) -> Vec<Document> {
    (0..count).map(|number| gold_document(&format!("{prefix}{number}"), TEXT, marks)).collect()
}

#[tokio::test]
async fn a_pilot_has_every_pair_and_figures_of_its_own() {
    let world = World::new().await;
    let people: [Actor; 3] = world.annotators().await;
    world.try_add(&documents("p", 1), ImportOptions { pilot: true, ..Default::default() }).await.unwrap();
    for (person, marks) in people.iter().zip([OSLO, OSLO, ROME]) {
        world.work(person, marks).await;
    }
    world.add(&documents("d", 2)).await;
    annotate_all(&world, [(&people[0], OSLO), (&people[2], OSLO)]).await;

    let all = report(&world).await.agreement;
    let pairs: Vec<_> = all.pairs.iter().map(|p| (p.people.join("+"), p.units, p.exact_f1.value)).collect();
    let expected = [("1+annotator2", 1, 1.0), ("1+annotator3", 3, 2.0 / 3.0), ("2+annotator3", 1, 0.0)];
    assert_eq!(pairs, expected.map(|(names, units, f1)| (format!("annotator{names}"), units, Some(f1))));
    assert_eq!(headline(&world).await, (3, Some(5.0 / 7.0)));

    let batches = world.batches(&world.admin, &world.entities).await.unwrap();
    let of_batch =
        async |id| world.agreement(&world.admin, &world.entities, AgreementFilter { batch: Some(id) }).await;
    let pilot = of_batch(batches[1].id).await.unwrap().agreement.measures;
    assert_eq!((pilot.units, pilot.exact_f1.value), (1, Some(1.0 / 3.0)));
    let later = AgreementCell { batch: Some(batches[0].id), ..cell(CellKind::Same, "LOC", None) };
    assert_eq!(cases(&world, &world.admin, &later).await.units.len(), 2);
    assert_refused(of_batch(99).await, "NotFound", "no batch 99");
}

#[tokio::test]
async fn cross_checks_are_counted_by_what_came_of_them() {
    let world = World::with_units(5).await;
    let ([first, second, checker], judge) = (world.annotators().await, world.judge().await);
    annotate_all(&world, [(&first, OSLO), (&second, OSLO)]).await;
    let check = async |person: &Actor, marks| {
        let task =
            world.ask(person, NextOptions { stage: Some(Stage::CrossCheck), besides: None }).await.unwrap();
        world.send(person, &task, marks).await;
    };
    check(&checker, OSLO).await;
    check(&judge, BOTH).await;
    for ruling in [OSLO, BOTH] {
        check(&checker, BOTH).await;
        assert_eq!(world.work(&judge, ruling).await.stage, Stage::Adjudicate);
    }
    check(&checker, BOTH).await;

    let checks = report(&world).await.cross_checks;
    assert_eq!([checks.confirmed, checks.upheld, checks.overturned, checks.in_dispute], [1, 1, 2, 1]);
    assert_eq!((checks.overturned_share.value, checks.overturned_share.count), (Some(0.5), 4));
}

#[tokio::test]
async fn answers_to_hidden_tests_count_only_there() {
    let world = World::with_units(12).await;
    let tests = ImportOptions { kind: ImportAs::Tests, ..Default::default() };
    world.try_add(&marked_documents("t", 3, BOTH), tests).await.unwrap();
    world.change(LayerChange { test_percent: Some(50), ..Default::default() }).await;
    let [first, second] = world.annotators().await;
    annotate_all(&world, [(&first, OSLO), (&second, OSLO)]).await;

    let report = report(&world).await;
    let expected = ["annotator1", "annotator2"].map(|name| (name, 3, [Some(1.0), Some(0.5)]));
    assert_eq!(scores(&report.on_tests), expected);
    assert_eq!((report.agreement.measures.units, report.against_gold), (12, vec![]));
}

#[tokio::test]
async fn units_with_and_without_suggestions_are_kept_apart() {
    let world = World::new().await;
    let [first, second] = world.annotators().await;
    for (prefix, withheld, count, marks) in [("s", 0, 3, OSLO), ("w", 100, 2, ROME)] {
        world.change(LayerChange { withheld_percent: Some(withheld), ..Default::default() }).await;
        let options = ImportOptions { kind: ImportAs::Suggestions, ..Default::default() };
        world.try_add(&marked_documents(prefix, count, BOTH), options).await.unwrap();
        annotate_all(&world, [(&first, OSLO), (&second, marks)]).await;
    }
    let SuggestionEffect { shown, withheld, kept } = report(&world).await.suggestions.unwrap();
    assert_eq!([shown, withheld].map(|of| (of.units, of.exact_f1.value)), [(3, Some(1.0)), (2, Some(0.0))]);
    assert_eq!((kept.value, kept.count), (Some(0.5), 12));
}

#[tokio::test]
async fn periods_grow_from_hours_to_weeks() {
    let world = World::new().await;
    let [first, second] = world.annotators().await;
    for (wait, period_hours, periods) in [(0, 1, 1), (2, 1, 2), (24 * 10, 24, 2), (24 * 100, 24 * 7, 3)] {
        world.clock().advance(Duration::from_secs(wait * 3600));
        world.add(&documents(&format!("d{wait}-"), 1)).await;
        annotate_all(&world, [(&first, OSLO), (&second, if wait > 24 { OSLO } else { ROME })]).await;
        let report = report(&world).await;
        assert_eq!(report.period_hours, period_hours);
        // The first two hours may lie on both sides of midnight.
        assert!((periods..=periods + 1).contains(&report.periods.len()), "{:?}", report.periods);
        assert_eq!(
            report.periods.iter().map(|period| period.units).sum::<u64>(),
            report.agreement.measures.units
        );
        assert_eq!(report.periods.last().unwrap().exact_f1.value, Some(f64::from(wait > 24)));
    }
}
