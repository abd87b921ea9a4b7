use goldlens_model::{Offset, Part};

use super::*;
use crate::world::assert_refused;

async fn undo(world: &World, fix: &BulkFix) -> BulkFix {
    world.undo_fix(&world.admin, &world.entities, fix.id).await.unwrap()
}

fn left_alone(fix: &BulkFix) -> Vec<(i64, &str)> {
    fix.units.iter().filter_map(|unit| Some((unit.unit, unit.reason.as_deref()?))).collect()
}

#[tokio::test]
async fn each_action_changes_the_gold_and_is_undone() {
    let world =
        world_of(&[("🎉 Oslo beat Rome, Oslo said", "Oslo|ORG|dbr:Oslo; Rome|LOC"), ("To Oslo", "")]).await;
    let before = world.exported_marks(None).await;
    for (change, expected) in [
        (change(FixAction::Relabel, "LOC", ""), ["Oslo|LOC|dbr:Oslo; Rome|LOC", ""]),
        (change(FixAction::Relink, "", "NIL"), ["Oslo|ORG|NIL; Rome|LOC", ""]),
        (change(FixAction::Relink, "", ""), ["Oslo|ORG; Rome|LOC", ""]),
        (
            change(FixAction::Mark, "LOC", "Q585"),
            ["Oslo|ORG|dbr:Oslo; Rome|LOC; Oslo|LOC|Q585", "Oslo|LOC|Q585"],
        ),
        (change(FixAction::Unmark, "", ""), ["Rome|LOC", ""]),
    ] {
        let fix = fix_all(&world, words("oslo"), change).await;
        assert_eq!(world.exported_marks(None).await, expected);
        assert_eq!(
            (world.outcome(1).await.1, &fix.words[..]),
            (DecisionKind::BulkFixed, &["Oslo".to_owned()][..])
        );
        assert_eq!(undo(&world, &fix).await.undone_by.as_deref(), Some("command line"));
        assert_eq!(world.exported_marks(None).await, before);
        assert_eq!(world.outcome(1).await.1, DecisionKind::Restored);
    }
    assert_eq!(world.fixes(&world.admin, &world.entities, Some(5)).await.unwrap().len(), 4);
    world.check_invariants().await;
}

#[tokio::test]
async fn the_preview_says_what_is_left_out_and_why() {
    let world = world_of(&[
        ("New York Times and New York", "York Times|ORG"),
        ("New York won", "New York|LOC"),
        ("New York lost", ""),
    ])
    .await;
    world.take_unit(&world.judge().await, &world.entities, 3).await.unwrap();
    let mark = change(FixAction::Mark, "LOC", "");
    let found = preview(&world, words("new york"), &mark).await;
    let reasons: Vec<&str> = found.left_out.iter().filter_map(|line| line.reason.as_deref()).collect();
    for (reason, cause) in reasons.iter().zip(["correcting", "crosses", "marked already"]) {
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!((found.hits.len(), found.units, reasons.len()), (1, 1, 3));
    let after = FixSide { standing: HitStanding::Marked, label: Some("LOC".into()), link: None };
    assert_eq!(
        (found.changes[0].before.standing, &found.changes[0].after),
        (HitStanding::Unmarked, &Some(after))
    );
    assert_eq!(world.outcome(1).await.1, DecisionKind::Imported);

    world.let_leases_expire();
    assert_eq!(preview(&world, words("new york"), &mark).await.units, 2);
}

#[tokio::test]
async fn marking_all_spares_longer_mentions_and_lower_case_unless_they_are_asked_for() {
    let world = world_of(&[("The US Open", "US Open|EVENT"), ("The US told us", "")]).await;
    let mark = change(FixAction::Mark, "LOC", "");
    let found = preview(&world, words("US"), &mark).await;
    let left_out: Vec<_> = found.left_out.iter().map(|line| (line.unit, line.before.standing)).collect();
    assert_eq!(left_out, [(2, HitStanding::Unmarked), (1, HitStanding::WithinLonger)]);
    fix_all(&world, words("US"), mark.clone()).await;
    assert_eq!(world.exported_marks(None).await, ["US Open|EVENT", "US|LOC"]);
    fix_all(&world, SearchQuery { standing: Some(HitStanding::WithinLonger), ..words("US") }, mark).await;
    assert_eq!(world.outcome(1).await.0, "US Open|EVENT; US|LOC");
}

#[tokio::test]
async fn a_repeated_request_changes_nothing_and_newer_gold_is_left_alone() {
    let world = world_of(&[("Oslo won", "Oslo|ORG"); 4]).await;
    let judge = world.judge().await;
    let change = change(FixAction::Relabel, "LOC", "");
    let hits = preview(&world, words("oslo"), &change).await.hits;
    let request = FixRequest { change, hits, note: "A city".into() };
    correct(&world, &judge, 1, "Oslo|PER").await;
    let send = || world.fix(&world.admin, &world.entities, &request);
    let (fix, twin) = tokio::try_join!(send(), send()).unwrap();
    assert_eq!((twin.id, fix.changed_hits, fix.note.as_str()), (fix.id, 3, "A city"));
    assert_eq!(left_alone(&fix), [(1, "The unit's gold has changed since it was shown.")]);

    correct(&world, &judge, 2, "Oslo|EVENT").await;
    world.take_unit(&judge, &world.entities, 3).await.unwrap();
    let undone = undo(&world, &fix).await;
    assert_eq!(
        left_alone(&undone)[1..],
        [(2, "The unit's gold has changed since the fix."), (3, "Someone is correcting this unit.")]
    );
    assert_eq!(send().await.unwrap().id, fix.id);
    assert_eq!(world.exported_marks(None).await, ["Oslo|PER", "Oslo|EVENT", "Oslo|LOC", "Oslo|ORG"]);

    world.let_leases_expire();
    undo(&world, &fix).await;
    assert_eq!(world.exported_marks(None).await, ["Oslo|PER", "Oslo|EVENT", "Oslo|ORG", "Oslo|ORG"]);
    assert_eq!(world.record_of(4).await.decisions.len(), 3);
    world.check_invariants().await;
}

#[tokio::test]
async fn fixes_are_undone_one_after_another() {
    let world = world_of(&[("Oslo won", "Oslo|ORG")]).await;
    let first = fix_all(&world, words("oslo"), change(FixAction::Relabel, "LOC", "")).await;
    let second = fix_all(&world, words("oslo"), change(FixAction::Relink, "", "NIL")).await;
    undo(&world, &second).await;
    undo(&world, &first).await;
    assert_eq!(world.outcome(1).await.0, "Oslo|ORG");
}

#[tokio::test]
async fn other_mentions_keep_their_parts_and_their_retired_labels() {
    let world = world_of(&[("Sir Bo met Oslo, Norway", "Sir Bo|PER; Oslo, Norway|ORG")]).await;
    for (start, label) in [(0, "ROLE"), (11, "LOC")] {
        let parts = vec![Part { start: Offset(0), end: Offset(3), label: label.into(), ..Part::default() }];
        world
            .rule_once(&world.admin, &world.entities, 1, Offset(start), Ruling::Accept { parts })
            .await
            .unwrap();
    }
    world
        .change(LayerChange {
            labels: Some(["LOC", "ORG"].map(LabelChange::named).into()),
            ..LayerChange::default()
        })
        .await;
    fix_all(&world, words("oslo, norway"), change(FixAction::Relabel, "LOC", "")).await;
    let spans = world.record_of(1).await.gold.unwrap().spans;
    let kept: Vec<_> = spans.iter().map(|span| (span.label.as_str(), span.parts.is_some())).collect();
    assert_eq!(kept, [("PER", true), ("LOC", false)]);
}

#[tokio::test]
async fn a_fix_that_was_cut_short_is_finished_in_the_background() {
    let world = world_of(&[("Oslo won", "Oslo|ORG"); 300]).await;
    let change = change(FixAction::Relabel, "LOC", "");
    let request =
        FixRequest { hits: preview(&world, words("oslo"), &change).await.hits, change, note: String::new() };
    let is_recorded =
        async { while world.fixes(&world.admin, &world.entities, None).await.unwrap().is_empty() {} };
    tokio::select! {
        _ = world.fix(&world.admin, &world.entities, &request) => {}
        () = is_recorded => {}
    }
    while world.fix_record(&world.admin, &world.entities, 1).await.unwrap().waiting_units > 0 {
        world.tend().await.unwrap();
    }
    assert_eq!(counts(&search(&world, words("oslo")).await.treatments), ["300 Marked LOC"]);
    assert_eq!(world.database.count("decision").await, 600);
}

#[tokio::test]
async fn reopening_is_recorded_and_final() {
    let world = world_of(&[("Oslo and Oslo", "Oslo|ORG"), ("Rome", "")]).await;
    let fix = fix_all(&world, words("oslo"), change(FixAction::Reopen, "", "")).await;
    assert_eq!((fix.changed_units, world.stages().await.gold), (1, 1));
    assert_eq!(search(&world, words("oslo")).await.total, 0);
    assert_refused(
        world.undo_fix(&world.admin, &world.entities, fix.id).await,
        "Conflict",
        "cannot be undone",
    );
    world.check_invariants().await;
}

#[tokio::test]
async fn a_bad_fix_is_refused_with_its_cause() {
    let world = world_of(&[("Oslo won", "Oslo|LOC")]).await;
    let hit = search(&world, words("oslo")).await.lines.remove(0).id;
    let unmark = change(FixAction::Unmark, "", "");
    for (change, hits, kind, cause) in [
        (change(FixAction::Relabel, "", ""), vec![hit.clone()], "Invalid", "Choose a label"),
        (change(FixAction::Relabel, "ORG", "NIL"), vec![hit.clone()], "Invalid", "take a link"),
        (change(FixAction::Relabel, "LOC", ""), vec![hit.clone()], "Conflict", "that label already"),
        (change(FixAction::Mark, "LOC", ""), vec!["1_1_5_99".into()], "Conflict", "outside the text"),
        (unmark.clone(), vec![], "Invalid", "at least one"),
        (unmark.clone(), vec!["Oslo".into()], "Invalid", "not the id of a hit"),
        (unmark.clone(), vec!["9_1_0_4_0".into()], "NotFound", "no unit 9"),
        (unmark.clone(), vec![hit.clone(); HITS_PER_FIX + 1], "TooLarge", "at most"),
    ] {
        let request = FixRequest { change, hits, note: String::new() };
        assert_refused(world.fix(&world.admin, &world.entities, &request).await, kind, cause);
    }
    assert_eq!(world.database.count("fix").await, 0);
}
