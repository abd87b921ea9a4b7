//! Gold links that are dead, redirected or ambiguous.

use std::time::Duration;

use goldlens_model::{Link, UnitKind};
use goldlens_workbench::*;
use serde_json::json;

use crate::knowledge::add_table;
use crate::notation::gold_document;
use crate::services::stand_in::{StandIn, says};
use crate::world::*;

const PLACES: &str = "id,label,aliases,description,type,redirects
dbr:Oslo,Oslo,,capital of Norway,LOC,dbr:Christiania|dbr:Kristiania
dbr:Mumbai,Mumbai,,city in India,LOC,dbr:Bombay
dbr:Paris_(disambiguation),Paris,,,disambiguation,
dbr:Paris,Paris,,capital of France,LOC,
dbr:Rome,Rome,,capital of Italy,LOC,
";
const GOLD: [(&str, &str); 4] = [
    (
        "Christiania and Bombay",
        "Christiania|LOC|dbr:Christiania; Bombay|LOC|https://en.wikipedia.org/wiki/Bombay",
    ),
    (
        "Oslo and Paris",
        "Oslo|LOC|http://dbpedia.org/resource/Christiania; Paris|LOC|dbr:Paris_(disambiguation)",
    ),
    ("Rome and Oslo", "Rome|LOC|dbr:Rom; Oslo|LOC|dbr:Oslo"),
    ("=Acme and Kim and Lee", "=Acme|ORG|dbr:Acme; Kim|PER|NIL:1; Lee|PER|urn:people:lee"),
];

/// One gold unit for each text and its marks, with the ids 1, 2 and so on.
pub async fn world_of(units: &[(&str, &str)]) -> World {
    let world = World::new().await;
    world.change(LayerChange { unit: Some(UnitKind::Document), ..LayerChange::default() }).await;
    let documents =
        (1..).zip(units).map(|(number, (text, marks))| gold_document(&format!("d{number}"), text, marks));
    world.add_gold(&Vec::from_iter(documents)).await;
    world
}

async fn audited_world() -> World {
    let world = world_of(&GOLD).await;
    add_table(&world, "places", PLACES).await;
    world
}

async fn audit(world: &World, list: Option<LinkState>) -> LinkAudit {
    world
        .link_audit(&world.admin, &world.entities, &LinkAuditQuery { list, ..LinkAuditQuery::default() })
        .await
        .unwrap()
}

fn all() -> RedirectMend {
    RedirectMend { all: true, ..RedirectMend::default() }
}

#[tokio::test]
async fn links_are_sorted_by_what_the_bases_say_of_them() {
    let world = world_of(&GOLD).await;
    assert_eq!(audit(&world, None).await.counts, LinkCounts { unjudged: 7, ..LinkCounts::default() });
    add_table(&world, "places", PLACES).await;
    let found = audit(&world, None).await;
    assert_eq!(found.counts, LinkCounts { redirected: 2, ambiguous: 1, dead: 2, unjudged: 1, fine: 1 });
    assert_eq!((found.list, found.rows[0].samples.len()), (Some(LinkState::Redirected), 2));
    assert_eq!(
        world.whole_link_audit(&world.admin, &world.entities).await.unwrap().csv().content.replace('\r', ""),
        "link,state,finding,target,spellings,mentions
dbr:Christiania,redirected,A redirect in places,dbr:Oslo,Christiania | Oslo,2
https://en.wikipedia.org/wiki/Bombay,redirected,A redirect in places,https://en.wikipedia.org/wiki/Mumbai,Bombay,1
dbr:Paris_(disambiguation),ambiguous,A disambiguation page in places,,Paris,1
dbr:Acme,dead,Not in places,,'=Acme,1
dbr:Rom,dead,Not in places,,Rome,1
"
    );
    add_table(&world, "firms", "id,label\ndbr:Acme,Acme\n").await;
    let dead = audit(&world, Some(LinkState::Dead)).await.rows;
    assert_eq!(Vec::from_iter(dead.iter().map(|row| &row.finding)), ["Not in places or firms"]);
}

#[tokio::test]
async fn all_redirects_are_mended_by_one_fix_that_can_be_undone() {
    let (world, mut further) = (audited_world().await, gold_document("e", "Norway", "Norway|LOC|dbr:Rome"));
    further.layers.get_mut("entities").unwrap().annotation.spans[0].other_links =
        vec![Link::parse("dbr:Kristiania").unwrap()];
    world.add_gold(&[further]).await;
    let before = world.exported(None).await;
    let fixes = world.mend_redirects(&world.admin, &world.entities, &all()).await.unwrap();
    let [fix] = fixes.as_slice() else { panic!("{fixes:?}") };
    assert_eq!((fix.changed_hits, fix.change.link.as_deref(), fix.more_links), (4, Some("dbr:Oslo"), 1));
    assert_eq!(
        world.outcome(1).await.0,
        "Christiania|LOC|dbr:Oslo; Bombay|LOC|https://en.wikipedia.org/wiki/Mumbai"
    );
    let span = &world.record_of(5).await.gold.unwrap().spans[0];
    assert_eq!(
        Vec::from_iter(span.link.iter().chain(&span.other_links).map(Link::as_str)),
        ["dbr:Rome", "dbr:Oslo"]
    );
    assert_eq!(audit(&world, None).await.counts.redirected, 0);
    assert_refused(
        world.mend_redirects(&world.admin, &world.entities, &all()).await,
        "Conflict",
        "no redirects",
    );

    world.undo_fix(&world.admin, &world.entities, fix.id).await.unwrap();
    assert_eq!(world.exported(None).await, before);
}

#[tokio::test]
async fn a_redirect_that_was_submitted_is_listed_and_mended() {
    let world = audited_world().await;
    let judge = world.judge().await;
    let task = world.take_unit(&judge, &world.entities, 3).await.unwrap();
    world.send(&judge, &task, "Rome|LOC|dbr:Kristiania").await;
    assert_eq!(audit(&world, None).await.counts.redirected, 3);
    let mend = RedirectMend { links: vec!["dbr:Kristiania".into()], all: false };
    world.mend_redirects(&judge, &world.entities, &mend).await.unwrap();
    assert_eq!(world.outcome(3).await.0, "Rome|LOC|dbr:Oslo");
    assert_eq!(audit(&world, None).await.counts.redirected, 2);
}

#[tokio::test]
async fn a_dead_or_ambiguous_link_gives_way_to_a_candidate() {
    let world = audited_world().await;
    for (list, expected) in [(LinkState::Ambiguous, "dbr:Paris"), (LinkState::Dead, "dbr:Rome")] {
        let row = audit(&world, Some(list)).await.rows.pop().unwrap();
        assert_eq!(
            Vec::from_iter(row.candidates.iter().map(|candidate| candidate.link.as_str())),
            [expected]
        );
        let replacement = LinkReplacement { link: row.link.to_string(), with: expected.into() };
        world.replace_link(&world.admin, &world.entities, &replacement).await.unwrap();
        assert_refused(
            world.replace_link(&world.admin, &world.entities, &replacement).await,
            "Conflict",
            "replaced already",
        );
    }
    assert_eq!(world.outcome(3).await.0, "Rome|LOC|dbr:Rome; Oslo|LOC|dbr:Oslo");
    let slip = LinkReplacement { link: "dbr:Acme".into(), with: "Acme".into() };
    assert_refused(
        world.replace_link(&world.admin, &world.entities, &slip).await,
        "Invalid",
        "is not a link",
    );
}

#[tokio::test]
async fn a_unit_that_is_being_corrected_is_left_alone() {
    let world = audited_world().await;
    world.take_unit(&world.judge().await, &world.entities, 2).await.unwrap();
    let fix = world.mend_redirects(&world.admin, &world.entities, &all()).await.unwrap().remove(0);
    assert_eq!((fix.changed_units, fix.units_left_alone), (1, 1));
    assert_eq!(audit(&world, None).await.rows[0].mentions, 1);
}

#[tokio::test]
async fn it_is_for_judges_and_managers_who_then_have_seen_the_gold() {
    let (world, query) = (world_of(&GOLD[..1]).await, LinkAuditQuery::default());
    let ([annotator], judge) = (world.annotators().await, world.member("judge", ANNOTATING_JUDGE).await);
    assert_refused(world.link_audit(&annotator, &world.entities, &query).await, "Forbidden", "judge");
    assert_refused(world.mend_redirects(&annotator, &world.entities, &all()).await, "Forbidden", "judge");
    assert_refused(
        world.nil_overview(&annotator, &world.entities, &NilQuery::default()).await,
        "Forbidden",
        "judge",
    );
    assert_refused(world.check_links(&judge, &world.entities).await, "Conflict", "no remote base");
    world.link_audit(&judge, &world.entities, &query).await.unwrap();
    let reopening = FixChange { action: FixAction::Reopen, label: None, link: None };
    let hit = world
        .concordance(&world.admin, &world.entities, &SearchQuery::default())
        .await
        .unwrap()
        .lines
        .remove(0)
        .id;
    world
        .fix(
            &world.admin,
            &world.entities,
            &FixRequest { change: reopening, hits: vec![hit], note: "Again".into() },
        )
        .await
        .unwrap();
    assert_eq!(world.ask(&judge, ANNOTATING).await, None);
    assert!(world.ask(&annotator, ANNOTATING).await.is_some());
}

#[tokio::test]
async fn the_whole_audit_waits_for_more_gold_than_one_step_reads() {
    let world = world_of(&[("Bombay", "Bombay|LOC|dbr:Bombay"); 1100]).await;
    add_table(&world, "places", PLACES).await;
    let whole = world.whole_link_audit(&world.admin, &world.entities).await.unwrap();
    assert_eq!((whole.rows[0].mentions, whole.not_yet_searchable), (1100, 0));
}

/// A world whose local base lacks both of its links, after the job that asks a Wikipedia about them.
async fn checked_against(wikipedia: &StandIn) -> (World, LinkCheckReport) {
    let world = world_of(&[("Bombay and Acme", "Bombay|LOC|dbr:Bombay; Acme|ORG|dbr:Acme")]).await;
    add_table(&world, "places", "id,label\ndbr:Oslo,Oslo\n").await;
    let address = format!("{}/{{language}}/api", wikipedia.url);
    let settings = RemoteBaseSettings {
        contact: "operator@example.org".into(),
        calls_per_minute: 60_000,
        ..RemoteBaseSettings::new("wiki", RemoteBaseKind::Wikipedia, &address)
    };
    world.add_remote_base(&world.admin, settings).await.unwrap();
    assert_eq!(audit(&world, None).await.counts.dead, 2);
    world.use_remote_base(&world.admin, PROJECT, "wiki", true).await.unwrap();
    let unjudged = audit(&world, Some(LinkState::Unjudged)).await.rows;
    assert_eq!(unjudged[1].finding, "Not in places, and no answer yet from wiki");
    assert!(wikipedia.heard().is_empty());

    let judge = world.judge().await;
    let job = world.check_links(&judge, &world.entities).await.unwrap();
    match world.await_job(&judge, job.id, Duration::from_secs(60)).await.unwrap().result {
        Some(JobResult::LinkCheck(report)) => (world, report),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn remote_bases_are_asked_only_by_the_job() {
    let pages = json!([{ "title": "Mumbai" }, { "title": "Acme", "missing": true }]);
    let reply = json!({ "query": { "redirects": [{ "from": "Bombay", "to": "Mumbai" }], "pages": pages } });
    let wikipedia = StandIn::start(move |_| says(200, &reply));
    let (world, report) = checked_against(&wikipedia).await;
    assert_eq!((report.links, report.failures.len()), (2, 0));
    let rows = world.whole_link_audit(&world.admin, &world.entities).await.unwrap().rows;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row.finding)),
        ["A redirect in wiki", "Not in places or wiki"]
    );
    assert_eq!(wikipedia.heard().len(), 1);
}

#[tokio::test]
async fn a_base_that_does_not_answer_makes_no_link_dead() {
    let (world, report) = checked_against(&StandIn::start(|_| says(403, "No"))).await;
    assert!(report.failures[0].starts_with("wiki left up to 2 links unanswered."), "{report:?}");
    assert_eq!(audit(&world, None).await.counts, LinkCounts { unjudged: 2, ..LinkCounts::default() });
}
