//! A release never changes, but for a purge; and the manager's lenses filter and map.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_model::Document;
use goldlens_workbench::*;
use sha2::{Digest, Sha256};

use crate::concurrency::{break_off, until_broken_off};
use crate::export::random_gold;
use crate::notation::{gold_document, marks};
use crate::world::*;

pub fn named(name: &str) -> NewRelease {
    NewRelease { name: name.into(), ..NewRelease::default() }
}

fn from(release: Option<&str>, format: Format, lens: Option<&str>) -> ExportOptions {
    let options = ExportOptions::new(format, None).through(lens.map(String::from));
    ExportOptions { release: release.map(String::from), ..options }
}

pub async fn freeze(world: &World, new: NewRelease) -> Release {
    world.create_release(&world.admin, PROJECT, new, |_, _| {}).await.unwrap()
}

async fn archive(world: &World, name: &str) -> Vec<u8> {
    let mut download = world.download_release(&world.admin, PROJECT, name, &[]).await.unwrap();
    let mut bytes = Vec::new();
    while let Some(chunk) = download.next_chunk().await.unwrap() {
        bytes.extend(chunk);
    }
    assert_eq!(download.done(), download.steps);
    bytes
}

pub async fn files(world: &World, name: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(archive(world, name).await)).unwrap();
    let read = |position| {
        let (mut file, mut text) = (zip.by_index(position).ok()?, String::new());
        file.read_to_string(&mut text).unwrap();
        Some((String::from_utf8_lossy(file.name_raw()).into_owned(), text))
    };
    (0..).map_while(read).collect()
}

async fn save_places(world: &World) {
    let map = [("LOC".into(), "PLACE".into())].into();
    let rule =
        CustomLensRule { base: Some(Lens::Max), keep: Some(vec!["LOC".into()]), map, ..Default::default() };
    let table = b"https://en.wikipedia.org/wiki/Oslo,Q585".to_vec();
    world.save_custom_lens(&world.admin, &world.entities, "places", &rule, Some(table)).await.unwrap();
}

fn renaming(from: &str, to: &str) -> LayerChange {
    LayerChange { rename: [(from.into(), to.into())].into(), ..LayerChange::default() }
}

#[tokio::test]
async fn a_release_exports_what_the_gold_did_whatever_happens_later() {
    let world = World::new().await;
    let mut gold = random_gold(2, 20);
    gold[3].sets = vec!["test".into()];
    world.add_gold(&gold).await;
    save_places(&world).await;
    freeze(&world, NewRelease { formats: vec![Format::Nif, Format::Csv], ..named("v1") }).await;
    let exports = async |release| {
        let mut all = Vec::new();
        for lens in [None, Some("min"), Some("max"), Some("omax"), Some("places")] {
            let jsonl = from(release, Format::Jsonl, lens);
            let verified = ExportOptions { verified_only: true, ..jsonl.clone() };
            let of_set = ExportOptions { set: Some("test".into()), ..from(release, Format::Iob2, lens) };
            for options in [jsonl, verified, of_set] {
                all.push(world.download(options).await);
            }
        }
        all
    };
    let (live, first) = (exports(None).await, archive(&world, "v1").await);

    world.change(renaming("LOC", "SITE")).await;
    world.add_gold(&[gold_document("later", "Bern", "Bern|SITE")]).await;
    world.set_standing(&world.admin, PROJECT, "d3", Standing::Withdrawn, "").await.unwrap();
    world.delete_custom_lens(&world.admin, &world.entities, "places").await.unwrap();
    world.clock().advance(Duration::from_secs(200_000));
    assert_eq!(exports(Some("v1")).await, live);
    assert!(archive(&world, "v1").await == first);

    let files = files(&world, "v1").await;
    assert_eq!(files["SHA256SUMS"].lines().count(), files.len() - 1);
    for (sum, path) in files["SHA256SUMS"].lines().filter_map(|line| line.split_once("  ")) {
        assert_eq!(hex::encode(Sha256::digest(&files[path])), sum);
    }
    assert_eq!(files["csv/max.csv"], world.download(from(Some("v1"), Format::Csv, Some("max"))).await.0);
    assert_eq!(files["data/places/test.jsonl"].lines().count(), 1);
    assert_refused(
        world.create_release(&world.admin, PROJECT, named("v1"), |_, _| {}).await,
        "Conflict",
        "v1",
    );
}

#[tokio::test]
async fn a_lens_follows_a_renamed_label_and_is_for_managers() {
    let world = World::new().await;
    world
        .add_gold(&[gold_document("d", "Oslo and Bern met Ada.", "Oslo|LOC|dbr:Oslo; Bern|LOC; Ada|PER")])
        .await;
    save_places(&world).await;
    world.change(renaming("LOC", "SITE")).await;
    let exported = world.exported_with(from(None, Format::Jsonl, Some("places"))).await;
    assert_eq!(entity_marks(&exported[0]), "Oslo|PLACE|Q585; Bern|PLACE");

    let unknown = world.export(&world.admin, PROJECT, from(None, Format::Jsonl, Some("place"))).await;
    assert_refused(unknown.map(drop), "Invalid", "min, max, omax, places");
    let (judge, rule) = (world.judge().await, CustomLensRule::default());
    assert_refused(
        world.save_custom_lens(&judge, &world.entities, "a", &rule, None).await,
        "Forbidden",
        "manager",
    );
    assert_refused(
        world.save_custom_lens(&world.admin, &world.entities, "MIN", &rule, None).await,
        "Invalid",
        "built-in",
    );
    assert_refused(
        world.create_release(&judge, PROJECT, named("v1"), |_, _| {}).await,
        "Forbidden",
        "manager",
    );
    freeze(&world, named("v1")).await;
    assert_refused(
        world.download_release(&judge, PROJECT, "v1", &[]).await.map(drop),
        "Forbidden",
        "manager",
    );
    assert_refused(world.release_changes(&judge, PROJECT, "v1", None).await, "Forbidden", "manager");
}

#[tokio::test]
async fn versions_and_agreement_are_of_gold_units_only_and_name_nobody() {
    let (world, [one, two], _) = World::after_two([BOTH, OSLO]).await;
    world.work(&world.judge().await, BOTH).await;
    world.add(&crate::notation::documents("open", 1)).await;
    world.work(&one, "beat|ORG").await;
    world.work(&two, "beat|PER").await;
    freeze(&world, NewRelease { versions: true, ..named("v1") }).await;

    let files = files(&world, "v1").await;
    let document: Document = serde_json::from_str(&files["versions.jsonl"]).unwrap();
    let versions =
        document.versions.values().map(|layers| marks(&document.text, &layers["entities"].annotation));
    let mut versions: Vec<String> = versions.collect();
    versions.sort();
    assert_eq!(versions, [OSLO, BOTH]);
    assert!(
        files.values().all(|text| !text.contains(one.name()))
            && !files["jsonl/gold.jsonl"].contains("annotator")
    );
    for words in
        ["over 1 gold unit", "| Span F1, exact | 0.667 |", "| An adjudicator decided between versions | 1 |"]
    {
        assert!(files["README.md"].contains(words), "{}", files["README.md"]);
    }
}

#[tokio::test]
async fn a_purge_leaves_no_text_in_a_release_which_then_says_so() {
    let world = World::new().await;
    world.add_gold(&[gold_document("secret", "Zebulon lives in Oslo.", "Zebulon|PER")]).await;
    let unit = world.database.texts("SELECT CAST(id AS TEXT) FROM unit").await[0].parse().unwrap();
    world
        .make_example(&world.admin, &world.entities, unit, goldlens_model::Range::new(0, 7), "")
        .await
        .unwrap();
    world.add_gold(&[gold_document("kept", "Rome", ROME)]).await;
    freeze(&world, named("v1")).await;
    assert!(files(&world, "v1").await["GUIDELINE.md"].contains("Zebulon"));

    world.set_standing(&world.admin, PROJECT, "secret", Standing::Purged, "On request").await.unwrap();
    let files = files(&world, "v1").await;
    assert!(files.values().all(|text| !text.contains("Zebulon")));
    assert!(files["README.md"].contains("This release was altered"));
    let outline = world.release_named(&world.admin, PROJECT, "v1").await.unwrap().outline;
    assert_eq!(
        (outline.documents, outline.alterations.len(), &outline.alterations[0].reason[..]),
        (1, 1, "On request")
    );
    assert_eq!(world.download(from(Some("v1"), Format::Jsonl, None)).await.1.units, 1);
}

#[tokio::test]
async fn an_interrupted_release_is_never_seen_and_leaves_nothing() {
    let world = World::new().await;
    assert_refused(
        world.create_release(&world.admin, PROJECT, named("v1"), |_, _| {}).await,
        "Conflict",
        "no gold",
    );
    world.add_gold(&[gold_document("d", "Oslo", OSLO)]).await;
    until_broken_off(world.create_release(&world.admin, PROJECT, named("v1"), |_, _| break_off())).await;
    assert!(world.releases(&world.admin, PROJECT).await.unwrap().is_empty());
    assert_eq!(world.database.count("release_chunk").await, 1);

    world.clock().advance(Duration::from_secs(3600));
    freeze(&world, named("v1")).await;
    world.delete_release(&world.admin, PROJECT, "v1").await.unwrap();
    assert_eq!(
        (world.database.count("release_chunk").await, world.database.count("corpus_release").await),
        (0, 0)
    );
}

#[tokio::test]
async fn changes_are_counted_by_kind_and_a_rename_is_none_of_them() {
    let (world, [_, _], unit) = World::after_two([BOTH, BOTH]).await;
    let judge = world.judge().await;
    world.work(&judge, BOTH).await;
    world.add_gold(&[gold_document("gone", "Ada", "Ada|PER"), gold_document("same", "Oslo", OSLO)]).await;
    freeze(&world, named("v1")).await;
    assert!(world.release_changes(&world.admin, PROJECT, "v1", None).await.unwrap().is_empty());

    let correction = world.take_unit(&judge, &world.entities, unit).await.unwrap();
    world.send(&judge, &correction, "Oslo|ORG; Rome|LOC").await;
    world.change(renaming("LOC", "SITE")).await;
    world.set_standing(&world.admin, PROJECT, "gone", Standing::Withdrawn, "").await.unwrap();
    world.add_gold(&[gold_document("new", "Bern", "Bern|SITE")]).await;
    freeze(&world, named("v2")).await;
    for to in [Some("v2"), None] {
        let changes = world.release_changes(&world.admin, PROJECT, "v1", to).await.unwrap();
        assert_eq!(changes.documents().map(|(_, documents)| documents.count), [1, 1, 1, 0, 0]);
        let layer = &changes.layers[0];
        assert_eq!(
            layer.kinds,
            [(MentionChange::Added, 1), (MentionChange::Removed, 1), (MentionChange::Label, 1)].into()
        );
        assert_eq!(
            (&layer.examples[2].quotation.words[..], &layer.examples[2].before[0].label[..]),
            ("Oslo", "SITE")
        );
        assert_eq!(layer.definitions, ["The label LOC is now named SITE."]);
    }
}
