//! The stored sums follow whatever happens to the units.

use super::*;

#[tokio::test]
async fn figures_follow_a_unit_from_its_first_version_to_a_new_round() {
    let world = World::with_units(1).await;
    let ([first, second], judge) = (world.annotators().await, world.judge().await);
    world.work(&first, BOTH).await;
    assert_eq!(report(&world).await.agreement.cohen_kappa.undefined, Some(Undefined::NoSharedUnits));

    let task = world.work(&second, "").await;
    assert_eq!(headline(&world).await, (1, Some(0.0)));
    world.revise(&second, &task, OSLO, 1).await.unwrap();
    assert_eq!(headline(&world).await, (1, Some(2.0 / 3.0)));
    assert_eq!(report(&world).await.against_gold, []);

    world.work(&judge, BOTH).await;
    let decided = report(&world).await;
    assert_eq!((decided.agreement.measures.units, decided.uncounted), (1, 0));
    assert_eq!(decided.agreement.measures.token_agreement.value, Some(0.75));
    assert_eq!(
        scores(&decided.against_gold),
        [("annotator1", 1, [Some(1.0), Some(1.0)]), ("annotator2", 1, [Some(1.0), Some(0.5)])]
    );

    world.reopen(&judge, &world.entities, task.unit, "").await.unwrap();
    assert_eq!(headline(&world).await, (0, None));
    for table in ["agreement_sum", "agreement_share", "agreement_cell"] {
        assert_eq!(world.database.count(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn withdrawn_and_purged_documents_leave_the_figures() {
    let world = World::with_units(2).await;
    let [first, second] = world.annotators().await;
    annotate_all(&world, [(&first, OSLO), (&second, BOTH)]).await;
    let before = report(&world).await;
    let set =
        async |standing| world.set_standing(&world.admin, PROJECT, "d0", standing, "A test").await.unwrap();

    set(Standing::Withdrawn).await;
    assert_eq!(headline(&world).await.0, 1);
    set(Standing::Present).await;
    assert_eq!(report(&world).await, before);
    set(Standing::Purged).await;
    assert_eq!(world.database.count("agreement_share").await, 1);
    assert_eq!(headline(&world).await, (1, Some(2.0 / 3.0)));
}

#[tokio::test]
async fn a_backlog_is_told_and_worked_off_and_merges_are_followed() {
    let world = World::with_units(300).await;
    let [first, second] = world.annotators().await;
    annotate_all(&world, [(&first, OSLO), (&second, AS_ORG)]).await;
    assert_eq!(report(&world).await.uncounted, 300);
    // Two at once must not count a unit twice, and while people work a turn takes only so many.
    let (one, other) = tokio::join!(world.tend(), world.tend());
    one.and(other).unwrap();
    assert!(world.database.count("agreement_share").await >= 256);
    assert_eq!(headline(&world).await, (300, Some(0.0)));

    let mut wanted = cell(CellKind::Label, "LOC", Some("ORG"));
    let mut listed = std::collections::BTreeSet::new();
    for _ in 0..300 / AGREEMENT_CASES_PER_PAGE {
        let page = cases(&world, &world.admin, &wanted).await;
        listed.extend(page.units.iter().map(|unit| unit.id));
        wanted.before = page.next;
    }
    assert_eq!((listed.len(), wanted.before), (300, None));

    let names = |from: &str, to: &str| [(from.to_owned(), to.to_owned())].into();
    world.change(LayerChange { rename: names("LOC", "PLACE"), ..Default::default() }).await;
    let renamed = report(&world).await;
    assert_eq!((renamed.uncounted, renamed.agreement.cell(CellKind::Label, "PLACE", "ORG")), (0, 300));

    world.change(LayerChange { merge: names("ORG", "PLACE"), ..Default::default() }).await;
    assert_eq!(report(&world).await.uncounted, 300);
    world.tend().await.unwrap();
    assert_eq!(headline(&world).await, (300, Some(1.0)));
    assert_eq!(report(&world).await.agreement.labels.len(), 1);

    world.change(LayerChange { unmerge: vec!["ORG".into()], ..Default::default() }).await;
    world.tend().await.unwrap();
    assert_eq!(report(&world).await, renamed);
}
