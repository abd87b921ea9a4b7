//! The judge's inbox, and what people learn of how their units were decided.

use goldlens_model::{Asking, Document, NewLabelRequest, Range, RulingNote, Submission};
use goldlens_workbench::*;

use crate::notation::{document, documents, gold_document, marked, marks};
use crate::world::*;

const CHANGED: OutcomeFilter = OutcomeFilter { before: None, changed: true };

fn asking(start: i32, end: i32) -> Asking {
    Asking { question: "A club?".into(), span: Some(Range::new(start, end)) }
}

impl World {
    async fn first_question(&self, person: &Actor) -> Question {
        match self.inbox(person, &self.entities, None).await.unwrap().items.remove(0) {
            InboxItem::Question(question) => question,
            other => panic!("{other:?}"),
        }
    }

    async fn own_entries(&self, person: &Actor) -> Vec<HistoryEntry> {
        self.outcomes(person, &self.entities, OutcomeFilter::default()).await.unwrap().entries
    }
}

#[tokio::test]
async fn the_inbox_lists_every_kind_with_what_blocks_people_first() {
    let world = World::with_units(3).await;
    let (layer, judge, [first, second]) = (&world.entities, world.judge().await, world.annotators().await);
    world.add_gold(&[gold_document("g", "In Lyon, France today", "Lyon, France|LOC")]).await;
    for (person, marks) in [(&first, OSLO), (&second, OSLO), (&first, OSLO), (&second, ROME)] {
        world.send(person, &world.ask(person, ANNOTATING).await.unwrap(), marks).await;
    }
    world.park(&first, world.claim(&first).await.id, "Why?").await.unwrap();
    world.report_error(&first, layer, world.list(UnitList::Gold).await[0].id, "Wrong").await.unwrap();
    let request = NewLabelRequest { name: "DATE".into(), reason: String::new() };
    world.request_label(&first, layer, &request).await.unwrap();
    // A review in one's own hands is still waiting.
    world.claim(&judge).await;
    world.tend().await.unwrap();

    use InboxKind::*;
    let kinds = [Question, LabelRequest, Dispute, CrossCheck, Report, LensProposal];
    let inbox = world.inbox(&judge, layer, None).await.unwrap();
    assert_eq!(inbox.items.iter().map(InboxItem::kind).collect::<Vec<_>>(), kinds);
    assert_eq!(
        inbox.counts,
        kinds.map(|kind| InboxCount { kind, waiting: 1, yours: (kind != LabelRequest).into() })
    );
    let narrowed = world.inbox(&judge, layer, Some(Dispute)).await.unwrap();
    assert!(matches!(&narrowed.items[..], [InboxItem::Dispute(InboxUnit { can_take: true, .. })]));
    assert_eq!(narrowed.counts, inbox.counts);
    assert_refused(world.inbox(&first, layer, None).await, "Forbidden", "judge");
}

#[tokio::test]
async fn a_question_quotes_its_words_except_to_someone_who_could_annotate_them() {
    let world = World::new().await;
    let (layer, [asker]) = (&world.entities, world.annotators().await);
    world.add(&[document("d", "🎉 It rained. Then Oslo won.")]).await;
    let mut task = world.claim(&asker).await;
    if !task.text.starts_with("Then") {
        task = world.prefetch(&asker, &task).await.unwrap();
    }
    for outside in [asking(-3, 4), asking(5, 15), asking(9, 5), asking(5, i32::MAX)] {
        assert_refused(world.park_on(&asker, task.id, &outside).await, "Invalid", "0..14");
    }
    world.park_on(&asker, task.id, &asking(0, 4)).await.unwrap();
    world.park_on(&asker, task.id, &asking(5, 9)).await.unwrap();
    assert_eq!(world.task(&asker, task.id).await.unwrap().exchanges[0].span, Some(Range::new(5, 9)));

    let quotation = world.first_question(&world.judge().await).await.quotation.unwrap();
    assert_eq!([quotation.before, quotation.words, quotation.after], ["Then ", "Oslo", " won."]);
    let colleague = world.member("colleague", ANNOTATING_JUDGE).await;
    let withheld = world.first_question(&colleague).await;
    assert_eq!((withheld.text, withheld.span, withheld.quotation), (None, None, None));
    world.unit_history(&colleague, layer, task.unit, true).await.unwrap();
    assert_eq!(world.first_question(&colleague).await.span, Some(Range::new(5, 9)));
}

#[tokio::test]
async fn a_hidden_test_is_known_to_the_judge_and_never_to_its_annotator() {
    let world = World::with_units(40).await;
    let (layer, judge, [person]) = (&world.entities, world.judge().await, world.annotators().await);
    world.add_gold(&[gold_document("g", "Oslo beat Rome again.", "Oslo|LOC|dbr:Hidden")]).await;
    let unit = world.list(UnitList::Gold).await[0].id;
    world.set_test_unit(&world.admin, layer, unit, true).await.unwrap();
    world.change(LayerChange { test_percent: Some(50), ..LayerChange::default() }).await;
    let ordinary = world.work(&person, ROME).await;
    let mut tasks = [ordinary.clone(), ordinary];
    while tasks.iter().filter(|task| task.unit == unit).count() != 1 {
        tasks[1] = world.claim(&person).await;
        world.park(&person, tasks[1].id, "Why?").await.unwrap();
        assert_eq!(world.first_question(&judge).await.is_test, tasks[1].unit == unit);
        world.send(&person, &tasks[1], ROME).await;
    }

    let entries = world.own_entries(&person).await;
    assert!(entries.iter().all(|entry| entry.counted && entry.revisable && !entry.is_gold), "{entries:?}");
    assert!(!format!("{entries:?}").contains("Hidden"));
    assert_eq!(
        world.report_error(&person, layer, tasks[0].unit, "Wrong").await.unwrap_err(),
        world.report_error(&person, layer, tasks[1].unit, "Wrong").await.unwrap_err()
    );
}

#[tokio::test]
async fn the_history_names_each_difference_and_gives_the_notes_that_still_stand() {
    let (world, [first, second], unit) = World::after_two(["Oslo|ORG; beat Rome|LOC", BOTH]).await;
    let (layer, judge) = (&world.entities, world.judge().await);
    assert!(world.own_entries(&first).await[0].outcome.is_none());
    let task = world.claim(&judge).await;
    let Range { start, end } = Range::new(0, 4);
    let notes = vec![RulingNote { start, end, text: "The city".into(), example: false }];
    world
        .submit(&judge, task.id, Submission { notes, ..Submission::new(marked(&task.text, BOTH), None) })
        .await
        .unwrap();

    let outcome = world.outcomes(&first, layer, CHANGED).await.unwrap().entries.remove(0).outcome.unwrap();
    let named = outcome.differences.iter().map(|difference| {
        format!(
            "{}: {} > {}",
            difference.kind,
            marks(&task.text, &difference.own),
            marks(&task.text, &difference.gold)
        )
    });
    assert_eq!(
        named.collect::<Vec<_>>(),
        ["label: Oslo|ORG > Oslo|LOC", "boundary: beat Rome|LOC > Rome|LOC"]
    );
    assert_eq!(outcome.notes, [ReviewerNote { range: Range::new(0, 4), text: "The city".into() }]);
    assert!(world.outcomes(&second, layer, CHANGED).await.unwrap().entries.is_empty());

    world.send(&judge, &world.take_unit(&judge, layer, unit).await.unwrap(), "Oslo|ORG; Rome|LOC").await;
    let outcome = world.own_entries(&second).await.remove(0).outcome.unwrap();
    assert_eq!((outcome.differences.len(), outcome.notes), (1, vec![]));
}

#[tokio::test]
async fn a_withdrawn_unit_says_so_and_has_no_outcome() {
    let (world, [person, _], _) = World::after_two([OSLO, ROME]).await;
    world.work(&world.judge().await, OSLO).await;
    world.set_standing(&world.admin, PROJECT, "d0", Standing::Withdrawn, "").await.unwrap();

    let entry = world.own_entries(&person).await.remove(0);
    assert!(entry.is_withdrawn && !entry.is_gold && !entry.revisable && entry.outcome.is_none(), "{entry:?}");
}

#[tokio::test]
async fn seeing_an_outcome_bars_from_that_unit_alone() {
    let (world, [reader, other], unit) = World::after_two([OSLO, ROME]).await;
    let (layer, judge) = (&world.entities, world.judge().await);
    world.work(&judge, OSLO).await;
    world.add_gold(&[gold_document("g", "Rome won.", ROME)]).await;
    world.own_entries(&reader).await;
    assert!(world.history(&other, layer, None, 9).await.unwrap()[0].outcome.is_none());
    let gold = world.list(UnitList::Gold).await;
    for unit in &gold {
        world.reopen(&judge, layer, unit.id, "").await.unwrap();
    }

    assert_ne!(world.work(&reader, "").await.unit, unit);
    assert_eq!(world.next(&reader).await, None);
    let by_other = [world.work(&other, "").await.unit, world.work(&other, "").await.unit];
    assert!(by_other.contains(&unit));
    world.check_invariants().await;
}

#[tokio::test]
async fn paging_through_outcomes_misses_and_repeats_nothing() {
    let world = World::with_units(60).await;
    let (layer, judge, [first, second]) = (&world.entities, world.judge().await, world.annotators().await);
    let mut changed = Vec::new();
    for number in 0..60 {
        let is_changed = number % 10 != 0;
        let task = world.work(&first, if is_changed { ROME } else { OSLO }).await;
        world.work(&second, OSLO).await;
        world.work(&judge, OSLO).await;
        changed.extend(is_changed.then_some(task.id));
    }
    changed.reverse();

    let page = world.outcomes(&first, layer, CHANGED).await.unwrap();
    let rest = world.outcomes(&first, layer, OutcomeFilter { before: page.next, ..CHANGED }).await.unwrap();
    assert_eq!((page.entries.len(), rest.next), (50, None));
    assert_eq!(page.entries.iter().chain(&rest.entries).map(|entry| entry.task).collect::<Vec<_>>(), changed);
}

async fn pilot_of(documents: &[Document]) -> (World, Actor, [Actor; 3], i64) {
    let world = World::new().await;
    let (judge, people) = (world.judge().await, world.annotators().await);
    world.try_add(documents, ImportOptions { pilot: true, ..ImportOptions::default() }).await.unwrap();
    let batch = world.pilot_batches(&people[0], &world.entities).await.unwrap()[0].id;
    (world, judge, people, batch)
}

#[tokio::test]
async fn a_pilot_shows_how_many_marked_each_way_once_a_unit_is_gold() {
    let (world, judge, people, batch) = pilot_of(&documents("p", 1)).await;
    let layer = &world.entities;
    for (person, marks) in people.iter().zip(["Oslo|ORG; Rome|LOC", "Oslo|ORG; Rome|LOC", ROME]) {
        world.work(person, marks).await;
    }
    let rulings = async |person| world.pilot_rulings(person, layer, batch, None).await.unwrap();
    assert!(rulings(&people[2]).await.units.is_empty());
    let task = world.work(&judge, BOTH).await;

    let shown = rulings(&people[2]).await;
    let [PilotUnit { disputes, annotators: 3, comparison, .. }] = &shown.units[..] else {
        panic!("{shown:?}")
    };
    let options = disputes.iter().flat_map(|dispute| &dispute.options);
    let options =
        options.map(|way| (marks(&task.text, &way.annotation), way.annotators, way.is_gold, way.is_own));
    assert_eq!(
        options.collect::<Vec<_>>(),
        [
            (OSLO.into(), 0, true, false),
            ("Oslo|ORG".into(), 2, false, false),
            (String::new(), 1, false, true)
        ]
    );
    assert_eq!(
        (comparison.differences[0].kind, shown.batch.gold, disputes[0].is_example),
        ("missing", 1, false)
    );
    assert!(people.iter().all(|person| !format!("{shown:?}").contains(person.name())));

    world.make_example(&judge, layer, task.unit, disputes[0].range, "").await.unwrap();
    assert!(rulings(&judge).await.units[0].disputes[0].is_example);
    world.reopen(&judge, layer, task.unit, "").await.unwrap();
    assert_eq!(world.next(&people[2]).await, None);
    assert_eq!(world.claim(&people[0]).await.unit, task.unit);
}

#[tokio::test]
async fn a_pilot_comes_in_pages_and_keeps_a_test_unit_back() {
    let (world, judge, people, batch) = pilot_of(&documents("p", 27)).await;
    let layer = &world.entities;
    for person in people.iter().chain([&judge]) {
        for _ in 0..27 {
            world.work(person, OSLO).await;
        }
    }
    let mut gold: Vec<i64> = world.list(UnitList::Gold).await.iter().map(|unit| unit.id).collect();
    let test = gold.remove(3);
    world.set_test_unit(&world.admin, layer, test, true).await.unwrap();

    let page = world.pilot_rulings(&people[0], layer, batch, None).await.unwrap();
    let rest = world.pilot_rulings(&people[0], layer, batch, page.next).await.unwrap();
    assert_eq!(page.units.iter().chain(&rest.units).map(|ruled| ruled.unit).collect::<Vec<_>>(), gold);
    assert_eq!((page.batch.gold, page.batch.units, rest.next), (26, 27, None));
    assert_eq!(world.pilot_batches(&judge, layer).await.unwrap()[0].gold, 27);
    let entries = world.own_entries(&people[0]).await;
    assert_eq!(
        entries.iter().filter(|entry| entry.outcome.is_none()).map(|entry| entry.unit).collect::<Vec<_>>(),
        [test]
    );
}
