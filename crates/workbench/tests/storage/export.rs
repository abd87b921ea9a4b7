//! Exports hold the gold and nothing else, and say what they cover.

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_model::{Document, Range};
use goldlens_workbench::*;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::notation::{document, file, gold_document};
use crate::world::*;

const MENTIONS: [&str; 12] = [
    "Oslo|LOC|http://dbpedia.org/resource/Oslo",
    "Oslo|ORG|NIL",
    "𠮷田|PER|NIL:7",
    "Nebraska|LOC|http://dbpedia.org/resource/Nebraska",
    "Lincoln, Nebraska|LOC",
    "Sir Patrick Stewart|PER|http://dbpedia.org/resource/Patrick_Stewart",
    "Star Trek: Picard|TV",
    "Star Trek|TV|http://dbpedia.org/resource/Star_Trek",
    "Star Trek|WORK",
    "Bank of Spain|ORG",
    "Spain|LOC|http://dbpedia.org/resource/Spain",
    "University of Oslo|ORG",
];

/// Gold of one to three sentences a document, with awkward characters between the mentions.
pub fn random_gold(seed: u64, count: usize) -> Vec<Document> {
    let mut random = StdRng::seed_from_u64(seed);
    let mut next = |number| {
        let mut whole =
            Document { language: Some("en".into()), ..gold_document(&format!("d{number}"), "", "") };
        for _ in 0..random.random_range(1..=3) {
            let mark = MENTIONS.choose(&mut random).unwrap();
            let lead = ["🎉 So", "\"Yes\", said", "A\ttab and", "Then\\"].choose(&mut random).unwrap();
            let end = [". ", ".\r\n", "!\n\n"].choose(&mut random).unwrap();
            let sentence = format!("{lead} {}{end}", mark.split('|').next().unwrap());
            let mut marked = crate::notation::marked(&sentence, mark);
            marked.shift(Range::of(&whole.text).end);
            whole.layers.get_mut("entities").unwrap().annotation.append(marked);
            whole.text += &sentence;
        }
        whole
    };
    (0..count).map(&mut next).collect()
}

#[tokio::test]
async fn an_export_imported_into_an_empty_project_exports_the_same() {
    let world = World::new().await;
    let mut gold = random_gold(1, 30);
    gold[0].meta.insert("source".into(), "wire".into());
    (gold[0].partition, gold[0].sets) = (Some("news".into()), vec!["core".into()]);
    let mut partly = gold_document("partly", "Oslo won. Bern drew. Rome lost.", BOTH);
    partly.layers.get_mut("entities").unwrap().covered = Some(vec![Range::new(0, 9), Range::new(21, 31)]);
    gold.extend([partly, gold_document("nested", "The Bank of Spain.", "Bank of Spain|ORG; Spain|LOC")]);
    gold.push(gold_document("nothing", "Nothing here.", ""));
    world.add_gold(&gold).await;

    for format in [Format::Jsonl, Format::Csv, Format::Tsv, Format::Nif, Format::Iob2] {
        let (first, _) = world.download(ExportOptions::new(format, None)).await;
        let copy = World::new().await;
        copy.try_import(file(&format!("gold.{}", format.extension()), &first), as_gold()).await.unwrap();
        assert_eq!(copy.download(ExportOptions::new(format, None)).await.0, first, "{format}");
    }
    let expected: Vec<String> = gold.iter().map(entity_marks).collect();
    assert_eq!(world.exported_marks(None).await, expected);
}

#[tokio::test]
async fn an_export_says_what_it_covers_and_how_much_is_not_yet_gold() {
    let world = World::new().await;
    world.add(&[document("d", "Oslo won. Oslo won. Oslo won.")]).await;
    let people = world.crowd(3).await;
    let mut start = 0;
    for person in &people {
        start = world.work(person, OSLO).await.start.0;
    }
    world.work(&people[0], OSLO).await;
    world.add(&[document("untouched", "Rome lost.")]).await;

    let exported = world.exported(None).await;
    assert_eq!(exported.iter().map(entity_marks).collect::<Vec<_>>(), [OSLO]);
    assert_eq!(exported[0].layers["entities"].covered, Some(vec![Range::new(start, start + 9)]));
    let (table, summary) = world.download(ExportOptions::new(Format::Csv, Some(Lens::Min))).await;
    assert_eq!(summary.to_string(), "1 gold unit; 3 not yet gold");
    assert_eq!(table.matches("Oslo won.").count(), 1, "{table}");
}

#[tokio::test]
async fn a_set_limits_the_documents_and_the_counts() {
    let world = World::new().await;
    let in_core = |document| Document { sets: vec!["core".into()], ..document };
    let place = |id| gold_document(id, "Lincoln, Nebraska", "Lincoln, Nebraska|LOC");
    world.add_gold(&[in_core(place("in")), place("out"), in_core(document("open", "Hi."))]).await;
    let of_set = |set: &str| ExportOptions {
        set: Some(set.into()),
        ..ExportOptions::new(Format::Jsonl, Some(Lens::Max))
    };

    assert_eq!(
        world.download(of_set("core")).await.1,
        ExportSummary { units: 1, not_gold: 1, unverified: 1 }
    );
    assert_eq!(world.exported_with(of_set("core")).await[0].id, "in");
    assert_refused(world.export(&world.admin, PROJECT, of_set("cor")).await.map(drop), "NotFound", "\"cor\"");
}

#[tokio::test]
async fn a_long_export_comes_in_chunks_and_shows_one_moment() {
    let world = World::new().await;
    world
        .add_gold(&Vec::from_iter((0..600).map(|number| gold_document(&format!("d{number}"), "Oslo", OSLO))))
        .await;
    let mut export =
        world.export(&world.admin, PROJECT, ExportOptions::new(Format::Jsonl, None)).await.unwrap();
    let mut bytes = export.next_chunk().await.unwrap().unwrap();
    assert!((1..600).contains(&export.written));

    world.add_gold(&[gold_document("later", "Rome", ROME)]).await;
    while let Some(chunk) = export.next_chunk().await.unwrap() {
        bytes.extend(chunk);
    }
    assert_eq!((export.written, String::from_utf8(bytes).unwrap().lines().count()), (600, 600));
}

#[tokio::test]
async fn long_documents_are_exported_a_few_at_a_time_and_none_is_lost() {
    let world = World::new().await;
    let text = format!("Oslo{}", format!("\n\n{}", "x".repeat(100_000)).repeat(5));
    world.add_gold(&["a", "b", "c"].map(|id| gold_document(id, &text, OSLO))).await;
    let mut export =
        world.export(&world.admin, PROJECT, ExportOptions::new(Format::Jsonl, None)).await.unwrap();

    let mut lines = Vec::new();
    while let Some(chunk) = export.next_chunk().await.unwrap() {
        lines.push(chunk.iter().filter(|byte| **byte == b'\n').count());
    }
    assert_eq!((lines, export.written), (vec![2, 1, 0], 18));
}

#[tokio::test]
async fn only_jsonl_holds_several_layers() {
    let layers = vec!["entities".into(), "places=entities".into()];
    let world = World::with_project(NewProject { layers, ..NewProject::default() }).await;
    world.add_gold(&[gold_document("d", "Oslo beat Rome.", OSLO)]).await;
    assert_eq!(Vec::from_iter(world.exported(None).await[0].layers.keys()), ["entities"]);

    let into_places = ImportOptions { layer: Some("places".into()), ..as_gold() };
    world.try_add(&[gold_document("d", "Oslo beat Rome.", BOTH)], into_places).await.unwrap();
    assert_eq!(world.exported(None).await[0].layers["places"].annotation.spans.len(), 2);
    let table = world.export(&world.admin, PROJECT, ExportOptions::new(Format::Csv, None)).await;
    assert_refused(table.map(drop), "Invalid", "say which");
}

#[tokio::test]
async fn renaming_a_label_touches_no_annotation() {
    let (world, [_, _, third], _) = World::after_two([OSLO, OSLO]).await;
    world.add_gold(&[gold_document("gold", "Rome", ROME)]).await;
    let bodies = "SELECT body FROM version UNION ALL SELECT body FROM decision";
    let before = world.database.texts(bodies).await;
    let schema = world.layer(&world.admin, &world.entities).await.unwrap().schema;
    let id = schema.labels.iter().find(|label| label.name == "LOC").map(|label| label.id);
    let labels = Some(vec![LabelChange { id, ..LabelChange::named("PLACE") }]);
    world.change(LayerChange { labels, ..LayerChange::default() }).await;

    assert_eq!(world.database.texts(bodies).await, before);
    assert_eq!(world.exported_marks(None).await, ["Rome|PLACE"]);
    let task = world.claim(&third).await;
    assert_eq!(shown(&task), ["Oslo|PLACE"]);
    assert_refused(world.revise(&third, &task, "Oslo|PER", 0).await, "Invalid", "PER");
}

/// The number of documents in each step of an export.
async fn steps(world: &World) -> Vec<usize> {
    let mut export =
        world.export(&world.admin, PROJECT, ExportOptions::new(Format::Jsonl, None)).await.unwrap();
    let mut steps = Vec::new();
    while let Some(documents) = export.next_batch().await.unwrap() {
        steps.push(documents.len());
    }
    assert_eq!(export.written, export.summary.units);
    steps
}

#[tokio::test]
async fn seventy_thousand_units_go_out_in_steps_of_one_size() {
    let world = World::new().await;
    world
        .add_gold(&Vec::from_iter((0..70_000).map(|number| gold_document(&number.to_string(), "a", ""))))
        .await;
    let steps = steps(&world).await;
    assert_eq!((steps.iter().sum::<usize>(), steps.iter().max()), (70_000, Some(&512)));
}

#[tokio::test]
async fn documents_without_gold_add_no_steps() {
    let world = World::new().await;
    let one = |number: usize| match number % 60 {
        0 => gold_document(&number.to_string(), "Oslo", OSLO),
        _ => document(&number.to_string(), "Oslo"),
    };
    world.add_gold(&Vec::from_iter((0..3000).map(one))).await;
    assert_eq!(steps(&world).await, [50]);
}
