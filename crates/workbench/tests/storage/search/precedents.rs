use goldlens_model::{Offset, Range, RulingNote, Submission, Task};

use super::*;
use crate::notation::{documents, marked};
use crate::world::{OSLO, assert_refused};

const FIRST_WORD: Range = Range::new(0, 4);

/// The third annotator, who holds the review of `Oslo beat Rome.`
async fn reviewer(world: &World) -> (Actor, Task) {
    world.add(&documents("open", 1)).await;
    let [first, second, third] = world.annotators().await;
    let own = world.work(&first, OSLO).await;
    assert_refused(world.precedents(&first, own.id, FIRST_WORD).await, "Forbidden", "only in reviews");
    world.work(&second, OSLO).await;
    let task = world.claim(&third).await;
    assert_refused(world.precedents(&first, task.id, FIRST_WORD).await, "Forbidden", "someone else");
    (third, task)
}

/// Each treatment's count and label, and its example's unit and note.
async fn shown(world: &World, person: &Actor, task: &Task) -> Vec<String> {
    let found = world.precedents(person, task.id, FIRST_WORD).await.unwrap();
    assert_eq!(found.words, "Oslo");
    let lines = found.treatments.into_iter().map(|way| {
        let label = way.label.as_deref().unwrap_or("unmarked");
        let within = if way.within_longer { "within " } else { "" };
        format!("{} {within}{label} in {}{}", way.count, way.unit, way.note.unwrap_or_default())
    });
    lines.collect()
}

#[tokio::test]
async fn each_treatment_has_a_count_and_an_example_with_a_note_if_any_has() {
    let city = ("To Oslo now", "Oslo|LOC");
    let world =
        world_of(&[city, city, city, ("Oslo Airport", "Oslo Airport|ORG"), ("Oslo and oslo", "")]).await;
    let judge = world.judge().await;
    let correction = world.take_unit(&judge, &world.entities, 2).await.unwrap();
    let own_left_out = world.precedents(&judge, correction.id, Range::new(3, 7)).await.unwrap();
    assert_eq!(own_left_out.treatments[0].count, 2);
    let notes =
        vec![RulingNote { start: Offset(3), end: Offset(7), text: ": a city".into(), example: false }];
    let submission = Submission { notes, ..Submission::new(marked(city.0, city.1), None) };
    world.submit(&judge, correction.id, submission).await.unwrap();

    let (person, task) = reviewer(&world).await;
    assert_eq!(
        shown(&world, &person, &task).await,
        ["3 LOC in 2: a city", "1 unmarked in 5", "1 within ORG in 4"]
    );
    assert_eq!(search(&world, words("oslo")).await.lines[1].note.as_deref(), Some(": a city"));
    assert_refused(
        world.precedents(&person, task.id, Range::new(3, 99)).await,
        "Invalid",
        "outside the text",
    );
}

#[tokio::test]
async fn a_test_unit_is_hidden_from_an_annotator() {
    let world = world_of(&[("Oslo won", "Oslo|ORG"), ("To Oslo", "Oslo|LOC")]).await;
    let (person, task) = reviewer(&world).await;
    world.set_test_unit(&world.admin, &world.entities, 1, true).await.unwrap();
    assert_eq!(shown(&world, &person, &task).await, ["1 LOC in 2"]);
    let promoted = world.member(person.name(), crate::world::ANNOTATING_JUDGE).await;
    assert_eq!(shown(&world, &promoted, &task).await, ["1 ORG in 1", "1 LOC in 2"]);
}

#[tokio::test]
async fn only_the_example_is_barred_when_units_are_reopened() {
    let world = world_of(&[("To Oslo", "Oslo|LOC"); 2]).await;
    let (person, task) = reviewer(&world).await;
    assert_eq!(shown(&world, &person, &task).await, ["2 LOC in 1"]);
    world.send(&person, &task, OSLO).await;
    for unit in [1, 2] {
        world.reopen(&world.admin, &world.entities, unit, "").await.unwrap();
    }
    assert_eq!(world.work(&person, "").await.unit, 2);
    assert_eq!(world.next(&person).await, None);
}
