use goldlens_model::Link;

use super::*;
use crate::world::assert_refused;

#[tokio::test]
async fn words_are_found_in_every_script() {
    let world = world_of(&[
        ("🎉 Le CAFE\u{301} de Flore, not a cafeteria", ""),
        ("서울에서 동서울까지, 서 울", ""),
        ("我在北京大学和北京工作", ""),
        ("Ο Οδυσσέας και ο ΟΔΥΣΣΕΑΣ", ""),
        ("זו יְרוּשָׁלַיִם, גרתי בירושלים", ""),
        ("Obamas Rede in New\nYork", "Obama|PER"),
        ("M*A*S*H and *NSYNC", ""),
    ])
    .await;
    for (asked, expected) in [
        ("café", &["1 CAFE\u{301}"][..]),
        ("caf*", &["1 CAFE\u{301}", "1 cafeteria"]),
        ("cafe de  flore", &["1 CAFE\u{301} de Flore"]),
        ("서울", &["2 서울"]),
        ("北京", &["3 北京", "3 北京"]),
        ("οδυσσεασ", &["4 Οδυσσέας", "4 ΟΔΥΣΣΕΑΣ"]),
        ("ירושלים", &["5 יְרוּשָׁלַיִם"]),
        ("*ירושלים", &["5 יְרוּשָׁלַיִם", "5 בירושלים"]),
        ("obama", &["6 Obama"]),
        ("new york", &["6 New\nYork"]),
        ("m*a*s*h", &["7 M*A*S*H"]),
        ("\"*nsync\"", &["7 *NSYNC"]),
        ("flore cafe", &[]),
    ] {
        assert_eq!(hits(&world, words(asked)).await, expected, "{asked}");
    }
}

#[tokio::test]
async fn treatments_are_counted_and_narrow_the_search() {
    let world = world_of(&[
        ("York won", "York|LOC|dbr:York"),
        ("To York", "York|LOC|https://en.wikipedia.org/wiki/York"),
        ("Mr York", "York|PER|NIL:7"),
        ("York again", "York|PER"),
        ("In New York", "New York|LOC|dbr:New_York"),
        ("York and york", ""),
    ])
    .await;
    let all = search(&world, words("york")).await;
    let expected = [
        "2 Marked LOC York",
        "1 Marked PER",
        "1 Marked PER NIL",
        "1 WithinLonger LOC",
        "1 Unmarked",
        "1 Lowercase",
    ];
    assert_eq!((all.total, counts(&all.treatments)), (7, expected.map(String::from).into()));
    assert_eq!(all.lines[4].within.as_deref(), Some("New York"));
    assert_eq!(all.lines[2].link, Link::parse("NIL:7").ok());

    for (asked, label, link, standing, expected) in [
        ("york", "LOC", "", None, &["1 York", "2 York", "5 York"][..]),
        ("york", "LOC", "", Some(HitStanding::Marked), &["1 York", "2 York"]),
        ("york", "", "", Some(HitStanding::Unmarked), &["6 York"]),
        ("new york again", "", "", None, &[]),
        ("mr york", "", "", Some(HitStanding::PartlyMarked), &["3 Mr York"]),
        ("", "LOC", "", None, &["1 York", "2 York", "5 New York"]),
        ("", "", "http://dbpedia.org/resource/York", None, &["1 York", "2 York"]),
        ("", "", "nil", None, &["3 York"]),
        ("", "", "NIL:7", None, &["3 York"]),
        ("", "", "NIL:8", None, &[]),
        ("york", "", "unlinked", None, &["4 York"]),
        ("", "PER", "dbr:York", None, &[]),
    ] {
        let query = SearchQuery { label: label.into(), link: link.into(), standing, ..words(asked) };
        assert_eq!(hits(&world, query.clone()).await, expected, "{query:?}");
    }
}

#[tokio::test]
async fn a_unit_is_read_across_passages() {
    let text = format!("{}Oslo{}", "é ".repeat(2047), " é".repeat(100));
    let world = world_of(&[(&text, "Oslo|LOC")]).await;
    let line = search(&world, words("é oslo é")).await.lines.remove(0);
    assert_eq!((line.start.0, line.quotation.words.as_str()), (4092, "é Oslo é"));
}

#[tokio::test]
async fn every_server_follows_the_gold() {
    let world = world_of(&[("Oslo won", "Oslo|LOC"), ("Oslo lost", "Oslo|LOC")]).await;
    let other = Workbench::open(&world.database.location()).await.unwrap();
    let there = async || {
        counts(&other.concordance(&world.admin, &world.entities, &words("oslo")).await.unwrap().treatments)
    };
    assert_eq!(there().await, ["2 Marked LOC"]);
    correct(&world, &world.judge().await, 1, "Oslo|ORG").await;
    world.tend().await.unwrap();
    assert_eq!(there().await, ["1 Marked ORG", "1 Marked LOC"]);
    world.reopen(&world.admin, &world.entities, 2, "").await.unwrap();
    assert_eq!(there().await, ["1 Marked ORG"]);
}

#[tokio::test]
async fn a_large_import_says_what_is_missing_until_it_has_caught_up() {
    let world = world_of(&[("Oslo", ""); 1130]).await;
    let first = search(&world, words("oslo")).await;
    assert_eq!((first.total, first.not_yet_searchable), (1000, 130));
    while search(&world, words("oslo")).await.not_yet_searchable > 0 {
        world.tend().await.unwrap();
    }
    let last = search(&world, SearchQuery { page: 22, ..words("oslo") }).await;
    assert_eq!((last.total, last.lines.len(), last.lines[0].unit), (1130, 30, 1101));
}

#[tokio::test]
async fn only_judges_and_managers_search_and_that_bars_them_from_reopened_units() {
    let world = world_of(&[("Oslo won", "Oslo|LOC")]).await;
    let [annotator] = world.annotators().await;
    let judge = world.member("judge", crate::world::ANNOTATING_JUDGE).await;
    assert_refused(
        world.concordance(&annotator, &world.entities, &words("oslo")).await,
        "Forbidden",
        "judge",
    );
    assert_refused(world.audit(&annotator, &world.entities, AuditList::Open, 0).await, "Forbidden", "judge");
    assert_refused(world.fixes(&annotator, &world.entities, None).await, "Forbidden", "judge");

    world.concordance(&judge, &world.entities, &words("oslo")).await.unwrap();
    world.reopen(&world.admin, &world.entities, 1, "").await.unwrap();
    assert_eq!(world.next(&judge).await, None);
    assert_eq!(world.claim(&annotator).await.unit, 1);
}

#[tokio::test]
async fn a_bad_search_is_refused_with_its_cause() {
    let world = world_of(&[("Oslo won", "Oslo|LOC")]).await;
    for (query, cause) in [
        (SearchQuery { label: "CITY".into(), ..words("") }, "no label \"CITY\""),
        (SearchQuery { link: "Oslo".into(), ..words("") }, "is not a link"),
        (SearchQuery { standing: Some(HitStanding::Unmarked), ..words("") }, "some words"),
        (words("\"\""), "some words"),
        (words(&"a".repeat(501)), "at most 500"),
    ] {
        assert_refused(world.concordance(&world.admin, &world.entities, &query).await, "Invalid", cause);
    }
}

#[tokio::test]
async fn results_follow_renamed_and_merged_labels() {
    let world = world_of(&[("Dune aired", "Dune|TV"), ("Dune and Oslo", "Dune|WORK; Oslo|ORG")]).await;
    let open_rows =
        async || world.audit(&world.admin, &world.entities, AuditList::Open, 0).await.unwrap().counts.open;
    assert_eq!(open_rows().await, 1);
    world
        .change(LayerChange { merge: [("WORK".into(), "TV".into())].into(), ..LayerChange::default() })
        .await;
    world
        .change(LayerChange { rename: [("TV".into(), "SHOW".into())].into(), ..LayerChange::default() })
        .await;
    let found = search(&world, SearchQuery { label: "SHOW".into(), ..words("") }).await;
    assert_eq!((counts(&found.treatments), open_rows().await), (vec!["2 Marked SHOW".to_owned()], 0));

    // A fix beside a merged label must not make the merge final.
    fix_all(&world, words("oslo"), change(FixAction::Relabel, "LOC", "")).await;
    world.change(LayerChange { unmerge: vec!["WORK".into()], ..LayerChange::default() }).await;
    assert_eq!((world.outcome(2).await.0.as_str(), open_rows().await), ("Dune|WORK; Oslo|LOC", 1));
}

#[tokio::test]
async fn a_purge_leaves_nothing_in_the_index_or_the_fixes() {
    let world = world_of(&[("Zelda Quux won", ""), ("Oslo won", "Oslo|ORG")]).await;
    fix_all(&world, words("zelda quux"), change(FixAction::Mark, "PER", "dbr:Zelda_Quux")).await;
    let kept = fix_all(&world, words("won"), change(FixAction::Mark, "EVENT", "")).await;
    world.tend().await.unwrap();
    for standing in [Standing::Withdrawn, Standing::Purged] {
        world.set_standing(&world.admin, crate::world::PROJECT, "d1", standing, "Asked for").await.unwrap();
        assert_eq!(hits(&world, words("won")).await, ["2 won"]);
    }
    let fixes = world.fixes(&world.admin, &world.entities, None).await.unwrap();
    assert_eq!(fixes.iter().map(|fix| (fix.id, fix.changed_units)).collect::<Vec<_>>(), [(kept.id, 1)]);
    for rows in ["fix WHERE link IS NOT NULL", "fix_unit WHERE unit = 1", "search_change WHERE unit = 1"] {
        assert_eq!(world.database.count(rows).await, 0, "{rows}");
    }
}
