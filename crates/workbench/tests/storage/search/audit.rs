use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::world::assert_refused;

async fn audit(world: &World, list: AuditList) -> GoldAudit {
    world.audit(&world.admin, &world.entities, list, 0).await.unwrap()
}

async fn listed(world: &World, list: AuditList) -> Vec<String> {
    audit(world, list).await.rows.into_iter().map(|row| row.words).collect()
}

async fn rule(world: &World, row: &AuditRow, intended: bool) -> Result<()> {
    world.rule_on_audit(&world.admin, &world.entities, &row.id, AuditRuling { intended }).await
}

#[tokio::test]
async fn differences_are_listed_with_the_likeliest_slip_first() {
    let mut units = vec![("Oslo won", "Oslo|LOC"); 9];
    units.extend([
        ("OSLO lost", "OSLO|ORG"),
        ("Paris won", "Paris|LOC|dbr:Paris"),
        ("Paris lost", "Paris|LOC|dbr:Paris,_Texas"),
        ("서울은 크다", "서울|LOC"),
        ("서울의 밤", "서울|LOC"),
        ("서울에서 왔다", ""),
        ("Rome won", "Rome|LOC|dbr:Rome"),
        ("Rome lost", "Rome|LOC|https://en.wikipedia.org/wiki/Rome"),
        ("The US beat AS Rome for us", "US|LOC; AS Rome|ORG"),
    ]);
    let world = world_of(&units).await;
    let found = audit(&world, AuditList::Open).await;
    assert_eq!(found.counts, AuditCounts { open: 3, labels: 1, links: 1, unmarked: 1, intended: 0 });
    assert_eq!(listed(&world, AuditList::Open).await, ["Oslo", "서울", "Paris"]);
    assert_eq!(counts(&found.rows[1].treatments), ["2 Marked LOC", "1 Unmarked"]);
    assert_eq!(listed(&world, AuditList::Links).await, ["Paris"]);

    fix_all(&world, words("oslo"), change(FixAction::Relabel, "LOC", "")).await;
    fix_all(&world, words("서울"), change(FixAction::Mark, "LOC", "")).await;
    assert_eq!(listed(&world, AuditList::Open).await, ["Paris"]);
}

#[tokio::test]
async fn a_row_stays_aside_until_a_new_treatment_appears() {
    let [person, place] = [("Washington spoke", "Washington|PER"), ("To Washington", "Washington|LOC")];
    let world = world_of(&[person, place]).await;
    let row = audit(&world, AuditList::Open).await.rows.remove(0);
    rule(&world, &row, true).await.unwrap();
    rule(&world, &row, true).await.unwrap();
    add(&world, "more", &[person]).await;
    assert_eq!(
        audit(&world, AuditList::Open).await.counts,
        AuditCounts { intended: 1, ..AuditCounts::default() }
    );

    add(&world, "new", &[("Washington denied it", "Washington|ORG")]).await;
    let again = audit(&world, AuditList::Open).await.rows.remove(0);
    assert_eq!(again.set_aside_by.as_deref(), Some("command line"));
    assert_refused(rule(&world, &row, true).await, "Conflict", "Look at them again");
    rule(&world, &again, true).await.unwrap();
    assert_eq!(listed(&world, AuditList::Intended).await, ["Washington"]);
    rule(&world, &again, false).await.unwrap();
    assert_eq!(listed(&world, AuditList::Open).await, ["Washington"]);
}

#[tokio::test]
async fn counts_that_followed_many_changes_equal_those_of_a_search() {
    const NAMES: [&str; 5] = ["Ada", "Bo", "Ada Bo", "Bo Cy", "Cy"];
    let mut random = StdRng::seed_from_u64(1);
    let texts: Vec<String> = (0..12)
        .map(|_| (0..4).map(|_| *NAMES.choose(&mut random).unwrap()).collect::<Vec<_>>().join(" "))
        .collect();
    let world = world_of(&texts.iter().map(|text| (text.as_str(), "")).collect::<Vec<_>>()).await;
    let mut compared = 0;
    for _ in 0..25 {
        let label = ["PER", "LOC"].choose(&mut random).unwrap();
        let changes = [
            (FixAction::Mark, *label),
            (FixAction::Mark, label),
            (FixAction::Relabel, label),
            (FixAction::Unmark, ""),
        ];
        let (action, label) = *changes.choose(&mut random).unwrap();
        let change = change(action, label, "");
        let mut hits = preview(&world, words(NAMES.choose(&mut random).unwrap()), &change).await.hits;
        hits.retain(|_| random.random_bool(0.3));
        if !hits.is_empty() {
            world
                .fix(&world.admin, &world.entities, &FixRequest { change, hits, note: String::new() })
                .await
                .unwrap();
        }
        for row in audit(&world, AuditList::Open).await.rows {
            let mut found = search(&world, words(&row.search)).await.treatments;
            found.retain(|counted| counted.standing != HitStanding::WithinLonger);
            assert_eq!(row.treatments, found, "{}", row.words);
            compared += 1;
        }
    }
    assert!(compared > 50);
}
