//! The figures and their lists keep open answers blind.

use super::*;

#[tokio::test]
async fn someone_who_annotates_learns_nothing_of_open_answers() {
    let mut shown = Vec::new();
    for answer in [OSLO, AS_ORG] {
        let world = World::with_units(1).await;
        let [colleague] = world.annotators().await;
        let lead = world.member("lead", ANNOTATING_JUDGE.union(Roles::MANAGER)).await;
        world.work(&colleague, answer).await;
        let own = world.work(&lead, OSLO).await;
        assert_eq!(headline(&world).await.0, 1);
        assert_refused(
            world.agreement(&colleague, &world.entities, Default::default()).await,
            "Forbidden",
            "judge",
        );
        let cells = [cell(CellKind::Same, "LOC", None), cell(CellKind::Label, "LOC", Some("ORG"))];
        assert_refused(
            world.agreement_cases(&colleague, &world.entities, &cells[0]).await,
            "Forbidden",
            "judge",
        );

        // Giving up the role does not end revising, so it must not open the figures.
        for roles in [ANNOTATING_JUDGE, Roles::MANAGER] {
            world.member("lead", roles).await;
            shown.push(report_for(&world, &lead).await);
            for cell in &cells {
                assert!(cases(&world, &lead, cell).await.units.is_empty());
            }
        }
        world.revise(&lead, &own, ROME, 1).await.unwrap();
        world.work(&world.judge().await, OSLO).await;
        assert_eq!(report_for(&world, &lead).await.agreement, report(&world).await.agreement);
    }
    assert!(shown.iter().all(|report| *report == shown[0] && report.gold_only));
    assert_eq!(shown[0].agreement.measures.units, 0);
}

#[tokio::test]
async fn whoever_opens_a_cell_cannot_annotate_its_units_again() {
    let (world, [_, _, unaware], unit) = World::after_two([OSLO, AS_ORG]).await;
    world.work(&world.judge().await, OSLO).await;
    let reader = world.member("reader", ANNOTATING_JUDGE).await;

    let found = cases(&world, &reader, &cell(CellKind::Label, "ORG", Some("LOC"))).await.units;
    let labels: Vec<_> = found[0].versions.iter().map(|spans| spans[0].label.as_str()).collect();
    assert_eq!(
        (found.len(), found[0].id, found[0].text.as_str(), labels),
        (1, unit, TEXT, vec!["LOC", "ORG"])
    );

    world.reopen(&world.admin, &world.entities, unit, "").await.unwrap();
    assert_eq!(world.next(&reader).await, None);
    assert_eq!(world.claim(&unaware).await.unit, unit);
}
