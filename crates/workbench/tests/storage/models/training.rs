//! When a model is trained, on what, and when it goes.

use std::time::Duration;

use goldlens_learn::ModelFile;

use super::*;

#[tokio::test]
async fn a_model_is_trained_as_the_gold_grows_and_suggests_once_its_score_can_be_trusted() {
    let world = World::new().await;
    world.add_gold(&trips(0..49)).await;
    assert_eq!(world.train_due_models().await.unwrap(), 0);
    let summary = world.standing_of_model().await.summary;
    assert!(summary.ends_with("first at 50 gold units, and the layer has 49."), "{summary}");

    world.add_gold(&trips(49..60)).await;
    assert_eq!(world.train_due_models().await.unwrap(), 1);
    let small = world.standing_of_model().await;
    assert!(!small.is_suggesting && small.summary.contains("it takes 50 to trust one"), "{small:?}");
    world.add_gold(&trips(60..74)).await;
    world.tend().await.unwrap();
    assert_eq!((world.train_due_models().await.unwrap(), small.next_training_at), (0, 75));

    world.add_gold(&trips(74..200)).await;
    assert_eq!(world.train_due_models().await.unwrap(), 1);
    let standing = world.standing_of_model().await;
    let model = standing.model.as_ref().unwrap();
    assert!(standing.is_suggesting && !standing.is_due && model.is_held_out_by_document, "{standing:?}");
    assert_eq!((model.learnt_units + model.score.held_out_units, model.score.value), (200, 1.0));
    assert_eq!((model.score.held_out_items, standing.curve.len()), (2 * model.score.held_out_units, 2));
    assert!(model.score.labels.iter().all(|label| label.right == model.score.held_out_units));
    assert_eq!(world.database.count("model_chunk WHERE place = 0").await, 1);
}

#[tokio::test]
async fn a_first_training_on_much_gold_has_a_curve_and_a_file() {
    let world = World::with_trained_model().await;
    let sizes: Vec<u64> =
        world.standing_of_model().await.curve.iter().map(|point| point.learnt_units).collect();
    assert!(matches!(sizes[..], [small, all] if small * 3 < all), "{sizes:?}");
    let manager = world.member("manager", Roles { manager: true, ..Roles::default() }).await;
    let file = ModelFile::from_bytes(&world.model_file(&manager, &world.entities).await.unwrap()).unwrap();
    assert_eq!((file.layer.as_str(), file.provenance.sentences), ("entities", sizes[1]));
    let seen = format!("member WHERE account = {} AND saw_gold_at IS NOT NULL", manager.id());
    assert_eq!(world.database.count(&seen).await, 1);
}

#[tokio::test]
async fn managers_decide_judges_look_and_annotators_see_nothing() {
    let world = World::new().await;
    let ([annotator], judge, layer) = (world.annotators().await, world.judge().await, &world.entities);
    assert_refused(world.request_training(&world.admin, layer).await, "Conflict", "at least two gold units");
    assert_refused(world.model_file(&world.admin, layer).await, "NotFound", "no model");
    assert_refused(world.model_standing(&annotator, layer).await, "Forbidden", "judge or a manager");
    assert_refused(world.suggestion_uptake(&annotator, layer).await, "Forbidden", "judge or a manager");
    assert_refused(world.model_file(&judge, layer).await, "Forbidden", "manager");
    assert_refused(world.request_training(&judge, layer).await, "Forbidden", "manager");
    let change = ModelSettingsChange::default();
    assert_refused(world.change_model_settings(&judge, layer, change).await, "Forbidden", "manager");
    for threshold in [70.0, -0.1, f64::NAN] {
        assert_refused(world.set_model(None, Some(threshold)).await, "Invalid", "from 0 to 1");
    }

    world.add_gold(&trips(0..2)).await;
    assert!(world.request_training(&world.admin, layer).await.unwrap().is_due);
    while world.model_standing(&judge, layer).await.unwrap().is_due {
        world.tend().await.unwrap();
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(world.standing_of_model().await.model.unwrap().learnt_units, 1);

    world.set_model(None, Some(0.85)).await.unwrap();
    let off = world.set_model(Some(false), None).await.unwrap();
    assert_eq!(off.settings, ModelSettings { enabled: false, threshold: 0.85 });
    world.add_gold(&trips(2..100)).await;
    assert_eq!(world.train_due_models().await.unwrap(), 0);
    assert_refused(world.request_training(&world.admin, layer).await, "Conflict", "switched off");
}

#[tokio::test]
async fn servers_take_turns_and_one_takes_over_from_another_that_died() {
    let world = World::new().await;
    world.add_gold(&trips(0..100)).await;
    let other = Workbench::open(&world.database.location()).await.unwrap();
    let (ours, theirs) = tokio::join!(world.train_due_models(), other.train_due_models());
    assert_eq!(ours.unwrap() + theirs.unwrap(), 1);

    world.add_gold(&trips(100..200)).await;
    let until = world.clock().now() + Duration::from_secs(30);
    for left in
        [format!("model_training VALUES (7, 1, 500, {})", until.0), "model_chunk VALUES (7, 0, 'x')".into()]
    {
        world.database.texts(&format!("INSERT INTO {left}")).await;
    }
    assert_eq!(
        (world.train_due_models().await.unwrap(), world.standing_of_model().await.training),
        (0, Some(0.5))
    );
    world.clock().advance(Duration::from_secs(31));
    assert_eq!(world.train_due_models().await.unwrap(), 1);
    assert_eq!(world.database.count("model_chunk WHERE token = 7").await, 0);
    other.close().await;
}

#[tokio::test]
async fn a_model_goes_with_a_document_that_it_has_learnt_and_the_next_does_without() {
    let world = World::with_trained_model().await;
    world.add(&[document("fresh", FRESH)]).await;
    world.set_standing(&world.admin, PROJECT, "fresh", Standing::Withdrawn, "").await.unwrap();
    assert!(world.standing_of_model().await.is_suggesting);

    let (_, name) = world.learnt_unit().await;
    world.set_standing(&world.admin, PROJECT, &name, Standing::Purged, "A request.").await.unwrap();
    let standing = world.standing_of_model().await;
    assert!(!standing.is_suggesting && standing.model.is_none() && standing.summary.contains("withdrawn"));
    assert_eq!(world.database.count("model_chunk").await, 0);
    assert_eq!(world.train_due_models().await.unwrap(), 1);
    let model = world.standing_of_model().await.model.unwrap();
    assert_eq!(model.learnt_units + model.score.held_out_units, 199);
}

#[tokio::test]
async fn a_model_that_cannot_be_read_costs_no_task_and_is_trained_again() {
    let world = World::with_trained_model().await;
    world.database.texts("UPDATE model_chunk SET bytes = substr(bytes, 1, 100)").await;
    world.add(&[document("fresh", FRESH)]).await;
    let [a, b] = world.annotators().await;
    let task = world.claim(&a).await;
    assert_eq!((suggested(&task), world.train_due_models().await.unwrap()), (None, 1));
    assert_eq!(suggested(&world.task(&a, task.id).await.unwrap()), None);
    assert_eq!(suggested(&world.claim(&b).await).as_deref(), Some(RIGHT));
}
