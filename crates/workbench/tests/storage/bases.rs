//! Layers that require another, and the inventory that is looked up by their base.

use goldlens_model::vocabulary::{MORPHEMES, WORD};
use goldlens_model::{Annotation, Feature, Segment, Span, Submission, Task};
use goldlens_workbench::*;

use crate::notation::{document, file};
use crate::world::{PROJECT, World, assert_refused};

struct Layers {
    world: World,
    morphology: LayerName,
    senses: LayerName,
    people: [Actor; 3],
}

impl Layers {
    /// Two annotators and a judge in both layers.
    async fn new(text: &str) -> Layers {
        let layers = ["morphology", "senses"].map(String::from).into();
        let world = World::with_project(NewProject { layers, ..NewProject::default() }).await;
        let mut people = Vec::new();
        for (name, roles) in
            [("first", Roles::ANNOTATOR), ("second", Roles::ANNOTATOR), ("judge", Roles::JUDGE)]
        {
            let change = MemberChange { invite: true, ..MemberChange::roles(roles) };
            world.set_member(&world.admin, PROJECT, None, name, change).await.unwrap();
            people.push(world.act_as(&world.admin, name).await.unwrap());
        }
        world.add(&[document("d", text)]).await;
        let [morphology, senses] = ["morphology", "senses"].map(|layer| LayerName::new(PROJECT, layer));
        Layers { world, morphology, senses, people: people.try_into().unwrap() }
    }

    async fn next(&self, person: usize, layer: &LayerName) -> Option<Task> {
        self.world.next_task(&self.people[person], layer, NextOptions::default()).await.unwrap()
    }

    async fn submit(&self, person: usize, task: &Task, work: Annotation) {
        self.world.submit(&self.people[person], task.id, Submission::new(work, None)).await.unwrap();
    }

    /// Takes one unit to gold, and gives its id.
    async fn finish_one(&self, layer: &LayerName) -> i64 {
        let mut unit = 0;
        for person in 0..3 {
            let task = self.next(person, layer).await.unwrap();
            let work = if *layer == self.morphology { tagged(&task, "NOUN") } else { Annotation::default() };
            self.submit(person, &task, work).await;
            unit = task.unit;
        }
        unit
    }

    async fn correct(&self, unit: i64, tag: &str) {
        let task = self.world.take_unit(&self.people[2], &self.morphology, unit).await.unwrap();
        self.submit(2, &task, tagged(&task, tag)).await;
        self.world.tend().await.unwrap();
    }

    async fn waiting_and_fresh(&self) -> (u64, u64) {
        self.world.tend().await.unwrap();
        self.world.check_invariants().await;
        let stages = self.world.progress(&self.world.admin, &self.senses).await.unwrap().stages;
        (stages.waiting, stages.fresh)
    }

    async fn reports(&self) -> usize {
        self.world.open_questions(&self.people[2], &self.senses).await.unwrap().len()
    }

    async fn load(&self, table: &str) -> Result<InventoryReport> {
        let new =
            NewInventory { file: file("senses.csv", table), language: None, encoding: None, skip_bad: false };
        self.world.load_inventory(&self.world.admin, &self.senses, new).await
    }
}

/// Every word has the lemma "bank".
fn tagged(task: &Task, tag: &str) -> Annotation {
    let segments = Feature::Segments(vec![Segment { form: "bank".into(), tag: tag.into() }]);
    let word = |token: &_| Span {
        features: [(MORPHEMES.into(), segments.clone())].into(),
        ..Span::new(*token, WORD)
    };
    Annotation::of_spans(task.tokens.iter().map(word).collect())
}

#[tokio::test]
async fn units_open_where_the_base_is_gold_and_close_when_it_is_reopened() {
    let layers = Layers::new("Banks lend. Rivers flow.").await;
    assert_eq!(layers.next(0, &layers.senses).await, None);
    assert_eq!(
        layers.world.why_no_task(&layers.people[0], &layers.senses).await.unwrap().code,
        "waiting_for_base"
    );
    assert_eq!(layers.waiting_and_fresh().await, (2, 0));

    let unit = layers.finish_one(&layers.morphology).await;
    assert_eq!(layers.waiting_and_fresh().await, (1, 1));
    layers.world.reopen(&layers.world.admin, &layers.morphology, unit, "").await.unwrap();
    assert_eq!(layers.waiting_and_fresh().await, (2, 0));
}

#[tokio::test]
async fn a_draft_may_be_unfinished_and_a_submission_may_not() {
    let layers = Layers::new("Banks lend.").await;
    let task = layers.next(0, &layers.morphology).await.unwrap();
    let mut annotation = tagged(&task, "NOUN");
    annotation.spans.remove(1);
    let draft = goldlens_model::Draft { revision: 0, annotation: annotation.clone() };
    layers.world.save_draft(&layers.people[0], task.id, draft).await.unwrap();
    let sent = layers.world.submit(&layers.people[0], task.id, Submission::new(annotation, None)).await;
    assert_refused(sent, "Invalid", "\"lend\" (6..10) is not annotated");
}

#[tokio::test]
async fn a_task_shows_the_base_and_the_senses_of_its_lemmas() {
    let layers = Layers::new("Banks").await;
    layers
        .load("lemma,pos,id,gloss\nbank,VERB,b3,to save\nBank,NOUN,b1,a lender\nBank,NOUN,b2,a shore\n")
        .await
        .unwrap();
    layers.finish_one(&layers.morphology).await;

    let task = layers.next(0, &layers.senses).await.unwrap();
    assert_eq!(task.words(&Annotation::default())[0].segments[0].form, "bank");
    let ids = task.senses[0].entries.iter().flat_map(|entry| &entry.senses).map(|sense| sense.id.as_str());
    assert_eq!(ids.collect::<Vec<_>>(), ["b1", "b2", "b3"]);
}

#[tokio::test]
async fn a_bad_inventory_leaves_the_old_one_and_a_good_one_replaces_it() {
    let layers = Layers::new("Banks").await;
    let found = async |lemma| {
        layers.world.inventory_entries(&layers.people[0], &layers.senses, lemma).await.unwrap().len()
    };
    layers.load("lemma,id\nbank,b1\n").await.unwrap();
    assert_refused(layers.load("lemma,id\nriver,r1\n,r2\n").await, "Invalid", "line 3");
    assert_eq!((found("Banks").await, found("river").await), (1, 0));

    layers.load("lemma,id\nriver,r1\n").await.unwrap();
    assert_eq!((found("bank").await, found("river").await), (0, 1));
    for _ in 0..2 {
        layers.world.tend().await.unwrap();
    }
    assert_eq!(layers.world.database.count("inventory_entry").await, 1);
    assert_refused(
        layers.world.check_can_load_inventory(&layers.people[0], &layers.senses).await,
        "Forbidden",
        "",
    );
}

#[tokio::test]
async fn gold_is_reported_when_its_base_changes_and_only_then() {
    let layers = Layers::new("Banks lend.").await;
    let base = layers.finish_one(&layers.morphology).await;
    layers.finish_one(&layers.senses).await;

    layers.correct(base, "NOUN").await;
    assert_eq!(layers.reports().await, 0);
    layers.correct(base, "VERB").await;
    layers.correct(base, "ADJ").await;
    assert_eq!(layers.reports().await, 1);
}

#[tokio::test]
async fn work_under_way_is_reported_once_it_turns_gold() {
    let layers = Layers::new("Banks lend.").await;
    let base = layers.finish_one(&layers.morphology).await;
    layers.next(0, &layers.senses).await.unwrap();
    layers.correct(base, "VERB").await;
    assert_eq!(layers.reports().await, 0);

    layers.finish_one(&layers.senses).await;
    assert_eq!(layers.reports().await, 1);
}

#[tokio::test]
async fn whoever_has_seen_the_base_does_not_annotate_it_again() {
    let layers = Layers::new("Banks lend.").await;
    let (world, base) = (&layers.world, layers.finish_one(&layers.morphology).await);
    layers.next(0, &layers.senses).await.unwrap();
    world.reopen(&world.admin, &layers.morphology, base, "").await.unwrap();

    assert_refused(
        world.reassign(&world.admin, &layers.morphology, base, "first").await,
        "Conflict",
        "has seen",
    );
}

#[tokio::test]
async fn work_must_stand_on_the_words_that_there_are() {
    let layers = Layers::new("Banks lend.").await;
    let refused = async |task: &Task, span: Span, words| {
        let submission = Submission::new(Annotation::of_spans(vec![span]), None);
        assert_refused(layers.world.submit(&layers.people[0], task.id, submission).await, "Invalid", words);
    };
    let task = layers.next(0, &layers.morphology).await.unwrap();
    let word = tagged(&task, "NOUN").spans.remove(0);
    refused(&task, Span { end: task.tokens[2].end, ..word }, "covers several tokens").await;

    layers.finish_one(&layers.morphology).await;
    let task = layers.next(0, &layers.senses).await.unwrap();
    let mut sense = Span { morpheme: Some(1), ..Span::new(task.tokens[0], "sense") };
    sense.set_feature("sense", "NONE");
    refused(&task, sense, "not a word or a morpheme").await;
}
