//! A model's suggestions, and what annotators do with them.

use goldlens_model::Submission;

use super::*;
use crate::kinds::{ALL_KINDS, bare_story, project_of, whole_story};
use crate::knowledge::add_table;

#[tokio::test]
async fn a_task_keeps_its_suggestions_and_they_are_counted_once_the_unit_is_gold() {
    let world = World::with_trained_model().await;
    world.add(&[document("fresh", &format!("🎉 Hi there. {FRESH}"))]).await;
    let ([a, b], judge) = (world.annotators().await, world.judge().await);
    let claim_trip = async |person| loop {
        let task = world.claim(person).await;
        if task.text == FRESH {
            return task;
        }
        world.skip(person, task.id).await.unwrap();
    };
    let (first, second) = (claim_trip(&a).await, claim_trip(&b).await);
    assert_eq!((suggested(&first).as_deref(), &first.suggestions), (Some(RIGHT), &second.suggestions));
    assert!(!serde_json::to_string(&first).unwrap().contains("confidence"));
    world.train_entities().await;
    world.set_model(Some(false), None).await.unwrap();
    assert_eq!(world.task(&a, first.id).await.unwrap().suggestions, first.suggestions);
    assert_eq!(world.claim(&a).await.suggestions, first.suggestions);

    world.send(&a, &first, "Ada|ORG; Oslo|LOC").await;
    world.send(&b, &second, "Ada|PER; today|EVENT").await;
    assert_eq!(world.suggestion_uptake(&judge, &world.entities).await.unwrap(), []);
    world.work(&judge, RIGHT).await;
    let counted = SuggestionUptake {
        source: "Model 1".into(),
        model: Some(1),
        tasks: 2,
        kept: 2,
        changed: 1,
        dropped: 1,
        added: 1,
    };
    assert_eq!(world.suggestion_uptake(&judge, &world.entities).await.unwrap(), [counted]);
    assert_eq!(world.record_of(first.unit).await.versions[0].saw_suggestions, Some(true));
    let report = world.agreement(&judge, &world.entities, AgreementFilter::default()).await.unwrap();
    assert_eq!(report.suggestions.unwrap().kept.value, Some(0.5));
}

#[tokio::test]
async fn imported_suggestions_go_first_and_the_withheld_share_holds() {
    let world = World::with_trained_model().await;
    let options = ImportOptions { kind: ImportAs::Suggestions, ..ImportOptions::default() };
    world.try_add(&[gold_document("offered", FRESH, "today|EVENT")], options).await.unwrap();
    let ([a, b], judge) = (world.annotators().await, world.judge().await);
    for person in [&a, &b] {
        assert_eq!(suggested(&world.work(person, "today|EVENT").await).as_deref(), Some("today|EVENT"));
    }
    world.work(&judge, "today|EVENT").await;
    let uptake = world.suggestion_uptake(&judge, &world.entities).await.unwrap();
    assert!(matches!(uptake[..], [SuggestionUptake { model: None, kept: 2, added: 0, .. }]), "{uptake:?}");

    world.change(LayerChange { withheld_percent: Some(50), ..LayerChange::default() }).await;
    world.add(&(0..20).map(|number| document(&format!("d{number}"), FRESH)).collect::<Vec<_>>()).await;
    let mut withheld = [Vec::new(), Vec::new()];
    for (person, units) in [&a, &b].into_iter().zip(&mut withheld) {
        while let Some(task) = world.ask(person, ANNOTATING).await {
            units.extend(task.suggestions.is_none().then_some(task.unit));
            world.send(person, &task, "").await;
        }
        units.sort();
    }
    assert!(withheld[0] == withheld[1] && (3..=17).contains(&withheld[0].len()), "{withheld:?}");
}

#[tokio::test]
async fn suggestions_are_linked_and_follow_the_labels() {
    let world = World::with_trained_model().await;
    add_table(&world, "cities", "id,label,type\nurn:kb:Oslo,Oslo,city\n").await;
    world.add(&[document("one", FRESH), document("two", FRESH)]).await;
    let [a] = world.annotators().await;
    assert_eq!(suggested(&world.work(&a, "").await).as_deref(), Some("Ada|PER; Oslo|LOC|urn:kb:Oslo"));
    assert_eq!(world.train_due_models().await.unwrap(), 1);

    let labels = vec![LabelChange { id: Some(3), ..LabelChange::named("PLACE") }];
    world.change(LayerChange { labels: Some(labels), ..LayerChange::default() }).await;
    assert_eq!(suggested(&world.claim(&a).await).as_deref(), Some("Oslo|PLACE|urn:kb:Oslo"));
    assert!(world.standing_of_model().await.is_due);
}

#[tokio::test]
async fn no_model_gives_away_a_hidden_test_or_reopened_gold() {
    let world = World::with_trained_model().await;
    let (unit, _) = world.learnt_unit().await;
    world.set_test_unit(&world.admin, &world.entities, unit, true).await.unwrap();
    world.change(LayerChange { test_percent: Some(50), ..LayerChange::default() }).await;
    world.add(&(0..20).map(|number| document(&format!("d{number}"), FRESH)).collect::<Vec<_>>()).await;
    let [a, b, c] = world.annotators().await;
    let claim_unit = async |person, unit| loop {
        let task = world.ask(person, ANNOTATING).await.unwrap();
        if task.unit == unit {
            return task;
        }
        world.skip(person, task.id).await.unwrap();
    };
    assert_eq!(claim_unit(&a, unit).await.suggestions, None);

    assert_eq!(world.train_due_models().await.unwrap(), 1);
    let model = world.standing_of_model().await.model.unwrap();
    assert_eq!(model.learnt_units + model.score.held_out_units, 199);
    assert_eq!(claim_unit(&b, unit).await.suggestions.unwrap().spans.len(), 2);

    let (unit, _) = world.learnt_unit().await;
    world.reopen(&world.admin, &world.entities, unit, "").await.unwrap();
    assert_eq!(claim_unit(&c, unit).await.suggestions, None);
}

#[tokio::test]
async fn every_kind_of_layer_suggests_work_that_can_be_submitted() {
    let world = project_of(&ALL_KINDS).await;
    let layers = ALL_KINDS.map(|layer| LayerName::new(PROJECT, layer.split('=').next().unwrap()));
    let mut story = Document { kept: Default::default(), ..whole_story() };
    // The learner of coreference finds no empty mentions, so this one becomes "Woke".
    story.layers.get_mut("coreference").unwrap().annotation.spans[0].end.0 += 4;
    let copies = (0..400).map(|number| Document { id: format!("story{number}"), ..story.clone() });
    world.add_gold(&copies.collect::<Vec<_>>()).await;
    let senses = file("senses.csv", "lemma,pos,id,gloss\nhome,ADV,home.1,to where one lives\n");
    let senses = NewInventory { file: senses, language: None, encoding: None, skip_bad: false };
    world.load_inventory(&world.admin, &layers[3], senses).await.unwrap();
    assert_eq!(world.train_due_models().await.unwrap(), 7);
    world.add(&[bare_story()]).await;
    let mut people = Vec::new();
    for name in ["first", "second", "third"] {
        let change = MemberChange { invite: true, ..MemberChange::roles(Roles::ANNOTATOR) };
        world.set_member(&world.admin, PROJECT, None, name, change).await.unwrap();
        people.push(world.act_as(&world.admin, name).await.unwrap());
    }
    for layer in &layers {
        let standing = world.model_standing(&world.admin, layer).await.unwrap();
        assert!(standing.is_suggesting, "{layer:?} {standing:?}");
        let change = LayerChange { withheld_percent: Some(0), ..LayerChange::default() };
        world.change_layer(&world.admin, layer, change).await.unwrap();
        for person in &people {
            while let Some(task) = world.next_task(person, layer, NextOptions::default()).await.unwrap() {
                let work = task.suggestions.or(task.versions.into_iter().next()).unwrap_or_default();
                world.submit(person, task.id, Submission::new(work, None)).await.unwrap();
            }
        }
        let uptake = world.suggestion_uptake(&world.admin, layer).await.unwrap();
        let is_all_kept =
            matches!(uptake[..], [SuggestionUptake { kept: 2.., changed: 0, dropped: 0, added: 0, .. }]);
        assert!(is_all_kept, "{layer:?} {uptake:?}");
    }
}
