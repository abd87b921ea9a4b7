//! Mending a wrong sentence break.

use goldlens_model::{Document, IndexedText, Offset, Range, Stage};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

const RUN_ON: &str = "Oslo won.Rome lost";
const CUT: &str = "We saw Fort Wm. Henry in Rome.";

fn with_sentences(document: Document, sentences: &[(i32, i32)]) -> Document {
    let sentences = sentences.iter().map(|&(start, end)| Range::new(start, end)).collect();
    Document { sentences, partition: Some("news".into()), ..document }
}

fn run_on(document: Document) -> Document {
    with_sentences(document, &[(0, 18)])
}

fn cut(document: Document) -> Document {
    with_sentences(document, &[(0, 15), (16, 30)])
}

impl World {
    async fn mend(&self, unit: i64, mend: Mend) -> Result<Vec<i64>> {
        let made = self.mend_break(&self.admin, &self.entities, unit, mend).await;
        self.check_invariants().await;
        made
    }

    async fn excerpts(&self) -> Vec<String> {
        self.list(UnitList::All).await.into_iter().map(|unit| unit.excerpt).collect()
    }
}

fn before(words: &str) -> Mend {
    Mend::SplitBefore(words.into())
}

#[tokio::test]
async fn splitting_gold_keeps_it_and_mends_the_sentences_and_tokens_of_every_layer() {
    let layers = vec!["entities".into(), "other=entities".into()];
    let world = World::with_project(NewProject { layers, ..NewProject::default() }).await;
    world.add_gold(&[run_on(gold_document("d", RUN_ON, BOTH))]).await;
    let old = world.list(UnitList::All).await[0].id;
    let new = world.mend(old, before("Rome")).await.unwrap();

    assert_eq!(world.excerpts().await, ["Oslo won.", "Rome lost"]);
    assert_eq!(world.outcome(new[1]).await, (ROME.into(), DecisionKind::Carried));
    assert_eq!(
        (world.record_of(old).await.replaced_by, world.record_of(new[0]).await.replaces),
        (new, vec![old])
    );
    let exported = world.exported(None).await.remove(0);
    let text = IndexedText::new(&exported.text);
    assert_eq!((entity_marks(&exported), exported.sentences.len()), (BOTH.into(), 2));
    assert!(exported.tokens.iter().any(|token| text.slice(*token) == Some("Rome")));
    let other = world.progress(&world.admin, &LayerName::new(PROJECT, "other")).await.unwrap();
    assert_eq!((other.stages.fresh, other.stages.total), (2, 2));
    assert_refused(world.mend(old, before("Rome")).await, "Conflict", "mended already");
    assert_eq!(world.add_gold(&[run_on(gold_document("d", RUN_ON, BOTH))]).await.unchanged, 1);
}

#[tokio::test]
async fn versions_carry_over_a_split_and_are_routed_again() {
    let world = World::new().await;
    world.add(&[run_on(document("d", RUN_ON))]).await;
    let [a, b, c] = world.annotators().await;
    world.work(&a, BOTH).await;
    let old = world.work(&b, OSLO).await.unit;
    let review = world.claim(&c).await;
    world.mend(old, Mend::SplitAt(Offset(9))).await.unwrap();

    let late = world.send(&c, &review, BOTH).await;
    assert!(!late.counted && late.reason.unwrap().contains("mended"));
    assert_eq!(world.next(&a).await, None);
    let (dispute, check) = (world.work(&c, ROME).await, world.work(&c, OSLO).await);
    assert_eq!((dispute.stage, shown(&dispute)), (Stage::Adjudicate, vec![String::new(), ROME.into()]));
    assert_eq!(check.stage, Stage::CrossCheck);
    assert_eq!(world.exported_marks(None).await, [BOTH]);
    world.check_invariants().await;
}

#[tokio::test]
async fn a_version_that_the_split_cuts_goes_back_to_its_author() {
    let world = World::new().await;
    world.add(&[run_on(document("d", RUN_ON))]).await;
    let [a] = world.annotators().await;
    let old = world.work(&a, "Oslo|LOC; won.Rome|ORG").await.unit;
    world.mend(old, before("Rome")).await.unwrap();
    let task = world.claim(&a).await;
    assert_eq!((task.text.as_str(), world.draft_of(&a, &task).await.as_deref()), ("Oslo won.", Some(OSLO)));
}

#[tokio::test]
async fn whoever_asked_about_a_break_gets_the_joined_unit_with_their_draft() {
    let world = World::new().await;
    world.add(&[cut(document("d", CUT))]).await;
    let [a] = world.annotators().await;
    let one = world.claim(&a).await;
    let other = world.prefetch(&a, &one).await.unwrap();
    let (first, second) = if one.start < other.start { (one, other) } else { (other, one) };
    world.send(&a, &second, ROME).await;
    world.save(&a, &first, "Fort Wm|LOC", 0).await.unwrap();
    world.park(&a, first.id, "The sentence goes on.").await.unwrap();
    world.mend(second.unit, Mend::Join(Neighbour::Previous)).await.unwrap();

    let task = world.claim(&a).await;
    assert_eq!(
        (task.text.as_str(), world.draft_of(&a, &task).await.as_deref()),
        (CUT, Some("Fort Wm|LOC; Rome|LOC"))
    );
    assert_eq!((world.overview().await.questions, world.stages().await.total), (0, 1));
    assert_eq!(task.exchanges[0].answer.as_deref(), Some("The break was mended."));
    assert!(world.send(&a, &task, "Fort Wm. Henry|LOC").await.counted);
    world.check_invariants().await;
}

#[tokio::test]
async fn joined_gold_stays_gold_and_a_judge_is_asked_to_look_at_the_join() {
    let world = World::new().await;
    world.add_gold(&[cut(gold_document("d", CUT, "Fort Wm|LOC; Henry|PER"))]).await;
    let first = world.list(UnitList::All).await[0].id;
    world.mend(first, Mend::Join(Neighbour::Next)).await.unwrap();
    let exported = world.exported(None).await.remove(0);
    assert_eq!(
        (entity_marks(&exported), exported.sentences),
        ("Fort Wm|LOC; Henry|PER".into(), vec![Range::of(CUT)])
    );
    assert_eq!(world.overview().await.questions, 1);
}

#[tokio::test]
async fn gold_for_half_of_a_joined_unit_becomes_its_suggestions() {
    let world = World::new().await;
    world.change(LayerChange { withheld_percent: Some(0), ..LayerChange::default() }).await;
    let mut half = cut(gold_document("d", CUT, ROME));
    half.layers.values_mut().for_each(|layer| layer.covered = Some(vec![Range::new(16, 30)]));
    world.add_gold(&[half]).await;
    world.mend(world.list(UnitList::All).await[0].id, Mend::Join(Neighbour::Next)).await.unwrap();

    let [a] = world.annotators().await;
    let task = world.claim(&a).await;
    assert_eq!(marks(&task.text, &task.suggestions.unwrap()), ROME);
    assert!(world.exported(None).await.is_empty());
}

#[tokio::test]
async fn a_break_that_cannot_be_is_refused_and_changes_nothing() {
    let world = World::new().await;
    let text = "Bank of Oslo, of e\u{301}lan";
    world.add_gold(&[gold_document("d", text, "Bank of Oslo|ORG")]).await;
    let unit = world.list(UnitList::All).await[0].id;
    for (mend, kind, words) in [
        (before("Oslo"), "Conflict", "\"Bank of Oslo\" runs across"),
        (before("of"), "Invalid", "more than once"),
        (before("Rome"), "Invalid", "does not stand"),
        (Mend::SplitAt(Offset(18)), "Invalid", "inside a character"),
        (Mend::SplitAt(Offset(99)), "Invalid", "both sides"),
        (Mend::Join(Neighbour::Next), "Conflict", "last unit"),
    ] {
        assert_refused(world.mend(unit, mend).await, kind, words);
    }
    let judge = world.judge().await;
    assert_refused(
        world.mend_break(&judge, &world.entities, unit, before("e")).await,
        "Forbidden",
        "manager",
    );
    assert_eq!(
        (world.excerpts().await, world.exported(None).await[0].sentences.len()),
        (vec![text.to_owned()], 1)
    );
}

#[tokio::test]
async fn a_break_is_mended_across_stored_passages() {
    let world = World::new().await;
    let text = "Oslo won. ".repeat(500);
    world.add_gold(&[gold_document("d", &text, OSLO)]).await;
    let whole = world.exported(None).await.remove(0);
    let unit = world.database.texts("SELECT CAST(id AS TEXT) FROM unit WHERE start_at = 4090").await[0]
        .parse()
        .unwrap();
    let joined = world.mend(unit, Mend::Join(Neighbour::Next)).await.unwrap()[0];
    assert_eq!(world.exported(None).await[0].sentences.len(), 499);
    world.mend(joined, Mend::SplitAt(Offset(10))).await.unwrap();
    assert_eq!(world.exported(None).await, [whole]);
}
