//! The guideline's versions and examples, and requests for labels.

use goldlens_model::{Guideline, NewLabelRequest, Quotation, Range, RulingNote, Submission};
use goldlens_workbench::*;

use crate::notation::{gold_document, marked};
use crate::world::*;

const OSLO_AT: Range = Range::new(0, 4);

fn rules(text: &str, base: Option<u32>) -> GuidelineEdit {
    GuidelineEdit { text: Some(text.into()), base, ..GuidelineEdit::default() }
}

fn help(label: &str, text: &str) -> GuidelineEdit {
    GuidelineEdit { help: [(label.into(), text.into())].into(), ..GuidelineEdit::default() }
}

fn wish(name: &str) -> NewLabelRequest {
    NewLabelRequest { name: name.into(), reason: "For prizes".into() }
}

/// Each as `LABEL before[words]after note`.
fn examples(guideline: &Guideline) -> Vec<String> {
    let labelled = guideline.labels.iter().map(|label| (label.name.as_str(), &label.examples));
    let all = labelled.chain([("-", &guideline.unmarked)]).flat_map(|(label, examples)| {
        examples.iter().map(move |example| {
            let Quotation { before, words, after } = &example.quotation;
            format!("{label} {before}[{words}]{after} {}", example.note).trim_end().to_owned()
        })
    });
    all.collect()
}

impl World {
    async fn publish(&self, person: &Actor, edit: GuidelineEdit) -> u32 {
        self.publish_guideline(person, &self.entities, &edit).await.unwrap()
    }

    async fn guide(&self, person: &Actor) -> Guideline {
        self.guideline(person, &self.entities).await.unwrap()
    }

    /// A judge, and a gold unit whose `Oslo` they have made an example.
    async fn with_example() -> (World, Actor, i64) {
        let world = World::new().await;
        world.add_gold(&[gold_document("d", "Oslo beat Rome.", OSLO)]).await;
        let (judge, unit) = (world.judge().await, world.list(UnitList::Gold).await[0].id);
        world.make_example(&judge, &world.entities, unit, OSLO_AT, "The city").await.unwrap();
        (world, judge, unit)
    }
}

#[tokio::test]
async fn versions_never_change_and_each_submission_records_its_own() {
    let world = World::with_units(1).await;
    let (layer, judge, [person]) = (&world.entities, world.judge().await, world.annotators().await);
    assert_eq!(world.publish(&judge, rules("\u{feff}# Names\r\n\r\nMark them.\r\n", None)).await, 1);
    assert_eq!(world.publish(&judge, rules("# Names\n\nMark them.", None)).await, 1);
    assert_eq!(world.publish(&judge, rules("# Names\n\nMark all.", Some(1))).await, 2);

    let first = world.guideline_at(&person, layer, 1).await.unwrap();
    assert_eq!(first.html, "<h3 dir=\"auto\">Names</h3>\n<p dir=\"auto\">Mark them.</p>\n");
    let change = world.guideline_change(&person, layer, None, None).await.unwrap();
    assert!(change.html.contains("Mark <del>them.</del><ins>all.</ins>"), "{change:?}");
    let versions = world.guideline_versions(&person, layer, None).await.unwrap();
    let summaries: Vec<&str> = versions.iter().map(|version| version.summary.as_str()).collect();
    assert_eq!(summaries, ["Changed the rules", "The first version"]);
    let unit = world.work(&person, OSLO).await.unit;
    assert_eq!(world.record_of(unit).await.versions[0].guideline_version, 2);

    assert_refused(world.guideline_at(&person, layer, 3).await, "NotFound", "latest is 2");
    assert_refused(world.publish_guideline(&person, layer, &rules("Mine", None)).await, "Forbidden", "judge");
}

#[tokio::test]
async fn what_is_too_long_too_deep_or_for_no_label_is_refused() {
    let world = World::new().await;
    let publish = async |edit| world.publish_guideline(&world.admin, &world.entities, &edit).await;
    world.publish(&world.admin, help("PER", &"é".repeat(150_000))).await;

    assert_refused(publish(rules(&"a".repeat(50_001), None)).await, "TooLarge", "200001 characters");
    assert_refused(
        publish(help("LOC", &format!("a\n\n{}b", "> ".repeat(99)))).await,
        "Invalid",
        "Line 3 of the help for LOC",
    );
    assert_refused(publish(help("PLACE", "a")).await, "Invalid", "it has PER, ORG");
}

#[tokio::test]
async fn two_edits_at_once_are_joined_and_rival_wordings_are_both_kept() {
    let world = World::new().await;
    let (layer, judge) = (&world.entities, world.judge().await);
    world.publish(&judge, rules("One\n\nTwo\n\nThree", None)).await;
    let (mine, theirs) = (rules("1\n\nTwo\n\nThree", Some(1)), rules("One\n\nTwo\n\n3", Some(1)));
    tokio::join!(world.publish(&judge, mine.clone()), world.publish(&world.admin, theirs));
    assert_eq!(world.guideline_source(&judge, layer).await.unwrap().text, "1\n\nTwo\n\n3");
    assert_eq!(world.publish(&judge, mine).await, 3);

    let rival = rules("One\n\nTwo\n\nIII", Some(1));
    assert_refused(world.publish_guideline(&judge, layer, &rival).await, "Conflict", "line 5 of the rules");
    let draft = world.preview_guideline(&judge, layer, &rival).await.unwrap().source;
    assert_eq!(
        (draft.version, draft.text.as_str()),
        (3, "1\n\nTwo\n\n<<<<<<< Your text\nIII\n======= Published meanwhile\n3\n>>>>>>> End")
    );
    assert_refused(
        world.publish_guideline(&judge, layer, &rules(&draft.text, Some(3))).await,
        "Conflict",
        "line 5",
    );
}

#[tokio::test]
async fn a_change_is_shown_once_to_everyone_but_its_author() {
    let world = World::new().await;
    let (layer, judge, [person]) = (&world.entities, world.judge().await, world.annotators().await);
    let unseen = async |person| -> Vec<(u32, String)> {
        world.guide(person).await.unseen.into_iter().map(|change| (change.version, change.summary)).collect()
    };
    assert_eq!(unseen(&person).await, []);
    world.publish(&judge, rules("One", None)).await;
    world.publish(&judge, rules("Two", None)).await;
    let invitation = unseen(&person).await;
    assert!(
        matches!(&invitation[..], [(2, summary)] if summary.contains("Please read it")),
        "{invitation:?}"
    );

    world.mark_guideline_seen(&person, layer, 2).await.unwrap();
    world
        .publish(&judge, GuidelineEdit { summary: " Bands\nare music ".into(), ..help("MUSIC", "Bands too") })
        .await;
    world.mark_guideline_seen(&person, layer, 1).await.unwrap();
    assert_eq!(unseen(&person).await, [(3, "Bands are music".into())]);
    assert_eq!(unseen(&judge).await, []);

    for number in 4..=20 {
        world.publish(&judge, rules(&format!("Rule {number}"), None)).await;
    }
    assert_eq!(unseen(&person).await[7..], [(13, "11 changes since version 2".into())]);
    world.mark_guideline_seen(&person, layer, 20).await.unwrap();
    assert_eq!(unseen(&person).await, []);
}

#[tokio::test]
async fn help_and_examples_follow_a_label_through_a_rename_and_a_merge() {
    let (world, judge, _) = World::with_example().await;
    world.publish(&judge, help("LOC", "Places")).await;
    world.publish(&judge, help("ORG", "Bodies")).await;
    world.change(LayerChange { rename: [("ORG".into(), "NAME".into())].into(), ..Default::default() }).await;
    world.change(LayerChange { merge: [("LOC".into(), "NAME".into())].into(), ..Default::default() }).await;

    let source = world.guideline_source(&judge, &world.entities).await.unwrap();
    assert_eq!(source.help, [("NAME".into(), "Bodies\n\nPlaces".into())].into());
    assert_eq!(examples(&world.guide(&judge).await), ["NAME [Oslo] beat Rome. The city"]);
}

#[tokio::test]
async fn a_review_makes_examples_of_marked_overlapped_and_unmarked_words() {
    let (world, [person, _], _) = World::after_two([OSLO, ROME]).await;
    let judge = world.judge().await;
    let task = world.claim(&judge).await;
    let note = |start, end, text: &str, example| {
        let Range { start, end } = Range::new(start, end);
        RulingNote { start, end, text: text.into(), example }
    };
    let notes = vec![
        note(0, 4, "A club", true),
        note(5, 9, "", true),
        note(9, 15, "No stop", true),
        note(14, 15, "Aside", false),
    ];
    let ruling = Submission { notes, ..Submission::new(marked(&task.text, "Oslo|ORG; Rome|LOC"), None) };
    for _ in 0..2 {
        world.submit(&judge, task.id, ruling.clone()).await.unwrap();
    }

    let guideline = world.guide(&person).await;
    assert_eq!(guideline.version, 1);
    assert_eq!(
        examples(&guideline),
        ["ORG [Oslo] beat Rome. A club", "LOC Oslo beat [Rome]. No stop", "- Oslo [beat] Rome."]
    );
}

#[tokio::test]
async fn an_example_is_made_once_reworded_written_out_and_removed() {
    let (world, judge, unit) = World::with_example().await;
    let (layer, [person]) = (&world.entities, world.annotators().await);
    for note in ["The city", "", "A capital"] {
        world.make_example(&judge, layer, unit, OSLO_AT, note).await.unwrap();
    }
    let quotation = Quotation { before: "In ".into(), words: "May".into(), after: String::new() };
    for _ in 0..2 {
        let new = NewGuideExample { quotation: quotation.clone(), ..NewGuideExample::default() };
        world.write_example(&judge, layer, new).await.unwrap();
    }
    let guideline = world.guide(&person).await;
    assert_eq!(guideline.version, 3);
    assert_eq!(examples(&guideline), ["LOC [Oslo] beat Rome. A capital", "- In [May]"]);

    for _ in 0..2 {
        world.remove_example(&judge, layer, guideline.unmarked[0].id).await.unwrap();
    }
    assert_eq!(world.guide(&person).await.unmarked, []);
    assert_eq!(examples(&world.guideline_at(&person, layer, 3).await.unwrap()), examples(&guideline));
    assert!(
        world.guideline_change(&person, layer, None, None).await.unwrap().html.contains("<del>In <b>May</b>")
    );
    assert_refused(world.make_example(&judge, layer, unit, Range::new(9, 99), "").await, "Invalid", "0..15");
    assert_refused(world.make_example(&person, layer, unit, OSLO_AT, "").await, "Forbidden", "judge");
}

#[tokio::test]
async fn an_example_is_shown_only_while_its_gold_says_the_same() {
    let (world, judge, unit) = World::with_example().await;
    let (layer, [person]) = (&world.entities, world.annotators().await);
    let correct_to = async |marks| {
        world.send(&judge, &world.take_unit(&judge, layer, unit).await.unwrap(), marks).await;
        examples(&world.guide(&person).await).len()
    };
    assert_eq!([correct_to(BOTH).await, correct_to("Oslo|ORG").await], [1, 0]);
    assert_eq!(world.hidden_examples(&judge, layer).await.unwrap()[0].reason, "Its gold has changed.");
    assert_eq!(correct_to(OSLO).await, 1);

    world.reopen(&judge, layer, unit, "").await.unwrap();
    let shown = (
        world.guideline_at(&person, layer, 1).await.unwrap(),
        world.guideline_change(&person, layer, Some(0), None).await.unwrap(),
        world.guideline_versions(&person, layer, None).await.unwrap(),
        world.hidden_examples(&judge, layer).await.unwrap(),
    );
    assert!(!format!("{shown:?}").contains("Oslo"), "{shown:?}");
    assert_refused(world.make_example(&judge, layer, unit, OSLO_AT, "").await, "Conflict", "not gold");
}

#[tokio::test]
async fn no_version_quotes_a_purged_document() {
    let (world, judge, unit) = World::with_example().await;
    let layer = &world.entities;
    world.make_example(&judge, layer, unit, OSLO_AT, "Oslo is a city").await.unwrap();
    world.set_standing(&world.admin, PROJECT, "d", Standing::Purged, "Private").await.unwrap();

    assert_eq!(world.database.count("guideline_example").await, 0);
    assert_eq!(world.database.texts("SELECT summary FROM guideline").await, ["Added an example"; 2]);
    assert_eq!(world.guideline_change(&judge, layer, Some(0), None).await.unwrap().html, "");
}

#[tokio::test]
async fn a_test_unit_that_is_quoted_stops_being_one() {
    let world = World::new().await;
    let layer = &world.entities;
    world.add_gold(&[gold_document("d", "Oslo beat Rome.", OSLO)]).await;
    let unit = world.list(UnitList::Gold).await[0].id;
    world.set_test_unit(&world.admin, layer, unit, true).await.unwrap();
    world.make_example(&world.admin, layer, unit, OSLO_AT, "").await.unwrap();

    assert_eq!(world.test_unit_count(&world.admin, layer).await.unwrap(), 0);
    assert_eq!(examples(&world.guide(&world.admin).await), ["LOC [Oslo] beat Rome."]);
}

#[tokio::test]
async fn granting_a_label_adds_it_and_answers_everyone_who_asked() {
    let world = World::new().await;
    let (layer, judge, [first, second]) = (&world.entities, world.judge().await, world.annotators().await);
    for (person, name) in [(&first, "prize"), (&first, "Prize"), (&second, "PRIZE"), (&second, "DATE")] {
        world.request_label(person, layer, &wish(name)).await.unwrap();
    }
    assert_refused(world.request_label(&first, layer, &wish("loc")).await, "Conflict", "label LOC (A place)");
    let open = world.label_requests(&judge, layer, false).await.unwrap();
    assert_eq!(open.iter().map(|request| &request.name).collect::<Vec<_>>(), ["DATE", "PRIZE", "prize"]);

    let grant = LabelAnswer::Grant { name: Some("AWARD".into()), description: "A prize".into() };
    let decline = LabelAnswer::Decline { reason: "Not a name".into() };
    assert_refused(
        world.answer_label_request(&judge, layer, open[2].id, &grant).await,
        "Forbidden",
        "manager",
    );
    for (request, answer) in [(2, &grant), (2, &grant), (0, &decline)] {
        world.answer_label_request(&world.admin, layer, open[request].id, answer).await.unwrap();
    }
    assert_refused(
        world.answer_label_request(&world.admin, layer, open[0].id, &grant).await,
        "Conflict",
        "already",
    );
    world.request_label(&second, layer, &wish("DATE")).await.unwrap();

    let schema = world.layer(&first, layer).await.unwrap().schema;
    assert_eq!((schema.version, &schema.label_names()[8..]), (2, &["OTHER".to_owned(), "AWARD".into()][..]));
    let own = world.label_requests(&second, layer, false).await.unwrap();
    assert_eq!(
        own.iter().map(|request| (request.state, request.answer.as_deref())).collect::<Vec<_>>(),
        [(LabelRequestState::Declined, Some("Not a name")), (LabelRequestState::Granted, Some("AWARD"))]
    );
}
