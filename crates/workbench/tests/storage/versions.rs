//! Moving over mid-project with people's own annotations, and importing files that need mending.

use goldlens_formats::{FindingKind, Outcome};
use goldlens_model::{Arc, Document, Offset, Stage};
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

const TEXT: &str = "Oslo beat Rome.";

fn as_versions() -> ImportOptions {
    ImportOptions { kind: ImportAs::Versions, ..ImportOptions::default() }
}

fn by_people(id: &str, people: &[(&str, &str)]) -> Document {
    let versions =
        people.iter().map(|(name, marks)| (name.to_string(), gold_document(id, TEXT, marks).layers));
    Document { versions: versions.collect(), ..document(id, TEXT) }
}

#[tokio::test]
async fn versions_go_straight_to_routing_and_their_authors_do_not_review_them() {
    let world = World::new().await;
    let [a, b] = world.annotators().await;
    let documents = [
        by_people("agreed", &[("first", OSLO), ("left", OSLO)]),
        by_people("disputed", &[("first", OSLO), ("left", ROME), ("third", BOTH)]),
        by_people("half", &[("first", OSLO)]),
    ];
    assert_refused(world.try_add(&documents, as_gold()).await, "Invalid", "--as versions");
    let mapping =
        |to: &str| ImportOptions { map_annotators: [("first".into(), to.into())].into(), ..as_versions() };
    assert_refused(world.try_add(&documents, mapping("nobody")).await, "Invalid", "not a member");
    for _ in 0..2 {
        assert_eq!(world.try_add(&documents, mapping("annotator1")).await.unwrap().versions, 6);
    }

    let stages = world.stages().await;
    assert_eq!((stages.cross_check, stages.adjudication, stages.annotating), (1, 1, 1));
    assert_eq!((world.next(&a).await, world.database.count("version").await), (None, 6));
    let dispute = world.work(&b, BOTH).await;
    assert_eq!((dispute.stage, dispute.versions.len()), (Stage::Adjudicate, 3));
    assert_eq!(world.work(&b, OSLO).await.stage, Stage::CrossCheck);
    assert_eq!(world.claim(&b).await.versions, []);
    let mut names: Vec<_> =
        world.record_of(dispute.unit).await.versions.into_iter().filter_map(|version| version.by).collect();
    names.sort();
    assert_eq!(names, ["annotator1", "annotator2", "left (imported)", "third (imported)"]);
}

#[tokio::test]
async fn a_file_that_names_nobody_is_one_persons_and_one_that_comes_late_is_kept_uncounted() {
    let world = World::with_units(1).await;
    let judge = world.judge().await;
    let import = async |name: &str, marks| {
        world
            .try_import(file(name, &jsonl(&[gold_document("d0", TEXT, marks)])), as_versions())
            .await
            .unwrap()
    };
    import("first.jsonl", OSLO).await;
    import("second.jsonl", OSLO).await;
    assert_eq!(world.stages().await.cross_check, 1);
    import("third.jsonl", ROME).await;
    let unit = world.work(&judge, BOTH).await.unit;
    import("fourth.jsonl", "").await;

    assert_eq!(world.outcome(unit).await, (BOTH.into(), DecisionKind::Adjudicated));
    assert_eq!(world.record_of(unit).await.versions.iter().filter(|version| !version.counts).count(), 1);
    assert_eq!(world.database.count("arriving_version").await, 0);
}

fn needing_work() -> Document {
    let mut document = gold_document(
        "d",
        "Oslo beat Rome, and Rome beat Bern.",
        "Oslo|LOC; Bern|CITY; beat Rome|ORG; Rome, and|ORG",
    );
    let annotation = &mut document.layers.get_mut("entities").unwrap().annotation;
    annotation.rename_spans(|position, _| format!("s{position}"));
    annotation.arcs.push(Arc { from: "s0".into(), to: "s2".into(), label: "beats".into() });
    annotation.spans[0].text = Some("Oslo".into());
    annotation.spans[0].shift(Offset(2));
    document
}

#[tokio::test]
async fn a_faulty_mention_stops_an_import_or_is_set_aside_alone() {
    let world = World::new().await;
    assert_refused(
        world.try_add(&[needing_work()], as_gold()).await,
        "Invalid",
        "sample.jsonl line 1: the label \"CITY\"",
    );
    let report =
        world.try_add(&[needing_work()], ImportOptions { skip_bad: true, ..as_gold() }).await.unwrap();

    assert_eq!((report.documents, report.moved, report.set_aside, report.skipped), (1, 1, 2, 0));
    let kinds: Vec<_> = report.findings.iter().map(|finding| (finding.kind, finding.outcome)).collect();
    use {FindingKind::*, Outcome::*};
    assert_eq!(
        kinds,
        [(WrongOffset, Mended), (NotRead, Kept), (UnknownLabel, SetAside), (BadAnnotation, SetAside)]
    );
    let exported = world.exported(None).await.remove(0);
    assert_eq!(
        (entity_marks(&exported), &exported.meta["mentions_set_aside"]),
        ("Oslo|LOC; beat Rome|ORG".into(), &2.into())
    );
}

#[tokio::test]
async fn a_preview_and_a_cancelled_import_store_nothing() {
    let world = World::new().await;
    let documents = [needing_work(), gold_document("e", TEXT, "Oslo|LOCATION")];
    let files = vec![file("sample.jsonl", &jsonl(&documents))];
    let preview = world.preview_import(&world.admin, PROJECT, files, as_gold()).await.unwrap();
    let labels: Vec<_> = preview
        .labels
        .iter()
        .map(|label| (label.name.as_str(), label.read_as.is_some(), label.likely.as_deref()))
        .collect();
    assert_eq!(
        labels,
        [("CITY", false, None), ("LOC", true, None), ("LOCATION", false, Some("LOC")), ("ORG", true, None)]
    );
    assert_eq!((preview.report.documents, preview.report.set_aside, preview.samples.len()), (2, 3, 2));

    let options = ImportOptions::default();
    options.stop.store(true, std::sync::atomic::Ordering::Relaxed);
    assert_refused(world.try_add(&documents, options).await, "Conflict", "cancelled");
    assert_eq!(world.database.count("document").await, 0);
}

#[tokio::test]
async fn each_table_of_mentions_is_one_persons_version() {
    let world = World::new().await;
    let marks = |name, words| file(name, &format!("id,mention,label\n1,{words},LOC\n"));
    let files = vec![
        file("texts.csv", "id,text\n1,Oslo beat Rome.\n"),
        marks("first.csv", "Oslo"),
        marks("second.csv", "Rome"),
    ];
    let report = world.import(&world.admin, PROJECT, files, as_versions(), |_| {}).await.unwrap();
    assert_eq!((report.versions, world.stages().await.adjudication), (2, 1));
}

#[tokio::test]
async fn a_row_that_was_set_aside_can_be_mended_and_imported_again() {
    let world = World::new().await;
    let skipping = ImportOptions { skip_bad: true, add_labels: true, ..as_gold() };
    let table = |name| {
        file("a.csv", &format!("id,text,mention,label,link\n1,{TEXT},Oslo,loc,\n1,,{name},LOC,dbr:Rome\n"))
    };
    assert_eq!(world.try_import(table("Roma"), skipping.clone()).await.unwrap().set_aside, 1);
    assert_eq!(world.try_import(table("Rome"), skipping).await.unwrap().gold_units, 1);
    assert_eq!(world.exported_marks(None).await, ["Oslo|LOC; Rome|LOC|dbr:Rome"]);
}

#[tokio::test]
async fn twins_with_two_links_are_one_mention_and_a_common_label_is_never_skipped() {
    let world = World::new().await;
    world.add_gold(&[gold_document("d", TEXT, "Oslo|LOC|dbr:Oslo; Oslo|LOC|dbr:Norway")]).await;
    let spans = world.exported(None).await.remove(0).layers.remove("entities").unwrap().annotation.spans;
    assert_eq!((spans.len(), spans[0].other_links[0].as_str()), (1, "dbr:Norway"));

    let cities: Vec<_> = (0..12).map(|id| gold_document(&id.to_string(), TEXT, "Oslo|CITY")).collect();
    assert_refused(
        world.try_add(&cities, ImportOptions { skip_bad: true, ..as_gold() }).await,
        "Invalid",
        "too many to set aside",
    );
}
