use goldlens_lenses::Lens;
use goldlens_model::Range;

use super::*;
use crate::releases::{files, freeze, named};

async fn all_gold() -> World {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[whole_story()]).await;
    world
}

#[tokio::test]
async fn a_shared_antecedent_is_there_once_and_chains_are_in_reading_order() {
    let layers = all_gold().await.exported(None).await.remove(0).layers;
    assert_eq!(
        told(TEXT, &layers["zero-anaphora"].annotation),
        [
            "0..4 antecedent",
            "16..16 subject",
            "28..28 subject",
            "refers-to(@16, Mina)",
            "refers-to(@28, Mina)"
        ]
    );
    assert_eq!(
        told(TEXT, &layers["coreference"].annotation),
        ["0..4 person", "10..14 place", "28..28 person", "Mina=@28"]
    );
    assert!(layers.values().all(|layer| layer.covered.is_none()));
}

#[tokio::test]
async fn lenses_leave_other_kinds_untouched() {
    let world = all_gold().await;
    let rule = CustomLensRule { keep: Some(vec!["LOC".into()]), ..Default::default() };
    world.save_custom_lens(&world.admin, &world.entities, "places", &rule, None).await.unwrap();
    let plain = world.exported(None).await.remove(0).layers;
    for lens in ["min", "max", "omax", "places"] {
        let options = ExportOptions::new(Format::Jsonl, None).through(Some(lens.into()));
        let mut layers = world.exported_with(options).await.remove(0).layers;
        assert_eq!(layers["entities"].annotation.spans.len(), usize::from(lens != "places"));
        layers.insert("entities".into(), plain["entities"].clone());
        assert_eq!(layers, plain, "{lens}");
    }
    world.exported(Some(Lens::Max)).await;
    assert_eq!(world.database.texts("SELECT surface FROM mention").await, ["Mina"]);
    let syntax = LayerName::new(PROJECT, "syntax");
    let refused =
        world.save_custom_lens(&world.admin, &syntax, "own", &CustomLensRule::default(), None).await;
    assert_refused(refused, "Invalid", "entities kind");
}

#[tokio::test]
async fn what_is_kept_goes_only_to_a_manager_of_all_layers_and_is_no_gold() {
    let world = project_of(&["morphology", "dependencies"]).await;
    world
        .try_add(&[whole_story()], ImportOptions { layer: Some("dependencies".into()), ..as_gold() })
        .await
        .unwrap();
    let exported = world.exported(None).await.remove(0);
    assert_eq!(
        (exported.kept.len(), &exported.layers["morphology"].covered),
        (1, &Some(Vec::<Range>::new()))
    );

    let manager =
        world.member_of("dependencies", "manager", Roles { manager: true, ..Roles::default() }).await;
    let mut export = world.export(&manager, PROJECT, ExportOptions::new(Format::Jsonl, None)).await.unwrap();
    let theirs = export.next_batch().await.unwrap().unwrap().remove(0);
    assert_eq!((theirs.kept.len(), theirs.layers.len()), (0, 1));
}

#[tokio::test]
async fn a_release_holds_every_layer_and_a_purge_takes_what_was_kept() {
    let world = all_gold().await;
    freeze(&world, NewRelease { formats: vec![Format::Jsonl, Format::Iob2], ..named("v1") }).await;
    let (now, _) = world.download(ExportOptions::new(Format::Jsonl, None)).await;
    let frozen =
        ExportOptions { release: Some("v1".into()), ..ExportOptions::new(Format::Jsonl, Some(Lens::Min)) };
    assert_eq!(world.download(frozen).await.0, now);

    let held = files(&world, "v1").await;
    assert_eq!(held["jsonl/gold+all.jsonl"], now);
    let of_syntax: Vec<_> = held.keys().filter(|path| path.contains("syntax")).collect();
    assert_eq!(
        of_syntax,
        [
            "GUIDELINE+3-syntax.md",
            "data/gold+3-syntax/train.jsonl",
            "jsonl/gold+3-syntax.jsonl",
            "schema+3-syntax.json"
        ]
    );
    let card = &held["README.md"];
    for words in [
        "1 document with 19 gold units",
        "| By relation | Words |",
        "| punct | 3 |",
        "| ARG1 | 1 |",
        "It has 1 chain.",
    ] {
        assert!(card.contains(words), "{words}: {card}");
    }

    let change = |standing| world.set_standing(&world.admin, PROJECT, "story", standing, "asked for");
    change(Standing::Purged).await.unwrap();
    assert_eq!(world.database.count("document_kept").await, 0);
    assert!(files(&world, "v1").await.values().all(|file| !file.contains("a comment")));
}

#[tokio::test]
async fn a_comparison_and_the_statistics_go_by_relation() {
    let world = all_gold().await;
    freeze(&world, named("v1")).await;
    let syntax = LayerName::new(PROJECT, "syntax");
    let unit = world.units(&world.admin, &syntax, &UnitFilter::default()).await.unwrap();
    let unit = unit.iter().find(|unit| unit.excerpt.starts_with("Mina")).unwrap().id;
    world.reopen(&world.admin, &syntax, unit, "wrong relation").await.unwrap();
    world
        .add_gold(&[story_with(|story| story["layers"]["dependencies"]["arcs"][2]["label"] = "obl".into())])
        .await;

    let changes = world.release_changes(&world.admin, PROJECT, "v1", None).await.unwrap();
    let changed: Vec<_> = changes.layers.iter().filter(|layer| !layer.kinds.is_empty()).collect();
    assert_eq!(changed.len(), 1);
    assert_eq!(changed[0].labels, [("obl".into(), ChangeCounts { changed: 1, ..Default::default() })].into());
    assert_eq!(changed[0].examples[0].details, [["advmod(came, home)"], ["obl(came, home)"]]);

    let figures = world.fresh_corpus(&world.admin, &syntax).await.unwrap().figures.unwrap();
    let gold = &figures.whole.gold["gold"];
    assert_eq!((figures.lenses.len(), gold.mentions, gold.nested, gold.labels["compound"]), (1, 10, 0, 1));
}
