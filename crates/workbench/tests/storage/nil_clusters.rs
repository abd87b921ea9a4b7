//! The gold's NIL clusters.

use goldlens_workbench::*;
use serde_json::json;

use crate::knowledge::add_table;
use crate::link_audit::world_of;
use crate::world::*;

const GOLD: [(&str, &str); 6] = [
    ("Ada Quill met Bo Tern", "Ada Quill|PER|NIL:1; Bo Tern|PER|NIL"),
    ("ADA QUILL left", "ADA QUILL|PER|NIL:1"),
    ("Fernhill Mill shut", "Fernhill Mill|ORG|NIL:1"),
    ("Ada Quill wrote", "Ada Quill|PER|NIL:2"),
    ("Bo Tern sang", "Bo Tern|PER|NIL"),
    ("Cy Marsh slept", "Cy Marsh|PER|NIL"),
];

async fn overview(world: &World, list: NilList, find: &str) -> NilOverview {
    world
        .nil_overview(&world.admin, &world.entities, &NilQuery { list, find: find.into(), page: 0 })
        .await
        .unwrap()
}

async fn change(world: &World, change: serde_json::Value) -> Result<Vec<BulkFix>> {
    world.change_nil_clusters(&world.admin, &world.entities, &serde_json::from_value(change).unwrap()).await
}

async fn accept_first(world: &World, list: NilList) -> BulkFix {
    let rows = [overview(world, list, "").await.rows.remove(0).id];
    let fix = change(world, json!({"action": "accept", "rows": rows})).await.unwrap().remove(0);
    assert_refused(
        change(world, json!({"action": "accept", "rows": rows})).await,
        "Conflict",
        "have changed",
    );
    fix
}

/// Each with its number of mentions.
async fn clusters(world: &World) -> String {
    let clusters = world.all_nil_clusters(&world.admin, &world.entities).await.unwrap();
    Vec::from_iter(clusters.iter().map(|cluster| format!("{} {}", cluster.link, cluster.mentions))).join(", ")
}

#[tokio::test]
async fn collisions_duplicates_and_plain_nils_are_found_and_put_right() {
    let world = world_of(&GOLD).await;
    let found = overview(&world, NilList::Clusters, "").await;
    assert_eq!(found.counts, NilCounts { clusters: 2, proposals: 1, mixed: 1, ..NilCounts::default() });
    let first = &found.rows[0].groups[0];
    assert_eq!((found.plain_mentions, first.documents, first.labels.len(), first.lines.len()), (3, 3, 2, 2));
    assert_eq!(overview(&world, NilList::Clusters, "FERNHÍLL").await.counts.clusters, 1);

    let before = world.exported(None).await;
    let mut fixes = Vec::new();
    for list in [NilList::Mixed, NilList::Duplicates, NilList::Proposals] {
        fixes.push(accept_first(&world, list).await.id);
    }
    assert_eq!(clusters(&world).await, "NIL:1 3, NIL:Bo_Tern 2, NIL:Fernhill_Mill 1");
    assert_eq!(world.outcome(4).await, ("Ada Quill|PER|NIL:1".into(), DecisionKind::BulkFixed));
    for fix in fixes.into_iter().rev() {
        world.undo_fix(&world.admin, &world.entities, fix).await.unwrap();
    }
    assert_eq!(world.exported(None).await, before);
}

#[tokio::test]
async fn a_rejected_row_stays_away_until_it_is_brought_back() {
    let world = world_of(&GOLD).await;
    let row = overview(&world, NilList::Proposals, "").await.rows.remove(0).id;
    for (intended, expected) in [(true, (0, 1)), (true, (0, 1)), (false, (1, 0))] {
        world.rule_on_nil_row(&world.admin, &world.entities, &row, AuditRuling { intended }).await.unwrap();
        let counts = overview(&world, NilList::Proposals, "").await.counts;
        assert_eq!((counts.proposals, counts.rejected), expected);
        world.audit(&world.admin, &world.entities, AuditList::Intended, 0).await.unwrap();
    }
}

#[tokio::test]
async fn a_judge_splits_merges_renames_and_links_clusters() {
    let world = world_of(&GOLD).await;
    add_table(&world, "people", "id,label\nQ7,Ada Quill\n").await;
    let plain = world.nil_cluster(&world.admin, &world.entities, "NIL", 0).await.unwrap().cluster;
    let steps = [
        (
            json!({"action": "split", "cluster": "1", "spellings": ["fernhill mill"]}),
            "NIL:1 2, NIL:2 1, NIL:Fernhill_Mill 1",
        ),
        (json!({"action": "merge", "clusters": ["NIL:2", "1"]}), "NIL:1 3, NIL:Fernhill_Mill 1"),
        (json!({"action": "rename", "cluster": "1", "name": "Ada"}), "NIL:Ada 3, NIL:Fernhill_Mill 1"),
        (json!({"action": "link", "cluster": "Fernhill_Mill", "link": "Q9"}), "NIL:Ada 3"),
        (
            json!({"action": "split", "cluster": "NIL", "mentions": [plain.lines[2].id]}),
            "NIL:Ada 3, NIL:Cy_Marsh 1",
        ),
    ];
    for (step, expected) in steps {
        change(&world, step).await.unwrap();
        assert_eq!(clusters(&world).await, expected);
    }
    assert_eq!(world.outcome(3).await.0, "Fernhill Mill|ORG|Q9");
    let ada = world.nil_cluster(&world.admin, &world.entities, "Ada", 0).await.unwrap();
    assert_eq!(ada.candidates[0].name, "Ada Quill");

    let slips = [
        (json!({"action": "rename", "cluster": "Ada", "name": "Cy_Marsh"}), "Conflict", "is taken"),
        (json!({"action": "merge", "clusters": ["Ada"]}), "Invalid", "at least two"),
        (json!({"action": "merge", "clusters": ["Ada"], "into": "Cy"}), "NotFound", "NIL:Cy."),
        (json!({"action": "merge", "clusters": ["Ada", "NIL"]}), "Invalid", "no cluster"),
        (json!({"action": "split", "cluster": "Ada", "spellings": ["Ada Quill"]}), "Invalid", "all of its"),
        (json!({"action": "split", "cluster": "Ada", "spellings": ["Eve"]}), "Invalid", "no mention \"Eve\""),
        (
            json!({"action": "split", "cluster": "NIL", "mentions": [plain.lines[0].id]}),
            "Conflict",
            "have changed",
        ),
    ];
    for (slip, kind, words) in slips {
        assert_refused(change(&world, slip).await, kind, words);
    }
}
