//! A corpus's statistics, and its samples, splits and core sets.

use std::time::Duration;

use goldlens_formats::Format;
use goldlens_model::Document;
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

/// Three in four are news, and the rest are talk.
fn partitioned(count: usize) -> Vec<Document> {
    let document = |number: usize| Document {
        partition: Some(if number % 4 == 3 { "talk" } else { "news" }.into()),
        meta: [("year".into(), (2020 + number % 2).into())].into_iter().collect(),
        ..gold_document(
            &format!("d{number}"),
            &format!("Oslo beat Rome {number}."),
            [OSLO, BOTH, "Oslo|ORG"][number % 3],
        )
    };
    (0..count).map(document).collect()
}

fn sample(name: &str, size: &str, from: Option<&str>) -> SetRecipe {
    SetRecipe::Sample {
        name: name.into(),
        size: size.parse().unwrap(),
        seed: 1,
        from: from.map(String::from),
        field: None,
    }
}

fn split(shares: &str, field: Option<&str>) -> SetRecipe {
    SetRecipe::Split {
        prefix: None,
        shares: shares.parse().unwrap(),
        seed: 1,
        from: None,
        field: field.map(String::from),
    }
}

fn core(size: u32) -> SetRecipe {
    SetRecipe::Core {
        name: "core".into(),
        layer: "entities".into(),
        size: SetSize::Documents(size),
        seed: 1,
        from: None,
    }
}

impl World {
    async fn try_draw(&self, recipe: SetRecipe) -> Result<Vec<DocumentSet>> {
        self.draw_sets(&self.admin, PROJECT, recipe, false).await
    }

    async fn ids_in(&self, set: &str) -> Vec<String> {
        let mut ids = self.set_details(&self.admin, PROJECT, set).await.unwrap().first_documents;
        ids.sort();
        ids
    }

    async fn set_sizes(&self) -> String {
        let sets = self.sets(&self.admin, PROJECT).await.unwrap();
        sets.iter().map(|set| format!("{} {}", set.name, set.documents)).collect::<Vec<_>>().join(", ")
    }

    async fn corpus_figures(&self) -> CorpusFigures {
        self.fresh_corpus(&self.admin, &self.entities).await.unwrap().figures.unwrap()
    }
}

#[tokio::test]
async fn texts_count_whole_and_mentions_count_the_gold_under_each_lens() {
    let world = World::with_units(2).await;
    let place = gold_document("place", "Lincoln, Nebraska won.", "Lincoln, Nebraska|LOC");
    world.add_gold(&[Document { partition: Some("news".into()), sets: vec!["own".into()], ..place }]).await;

    let CorpusFigures { whole, partitions, sets, .. } = world.corpus_figures().await;
    assert_eq!(
        (whole.documents, whole.sentences, whole.tokens, whole.gold["min"].covered_tokens),
        (3, 3, 13, 5)
    );
    for part in [&whole, &partitions["news"], &sets["own"]] {
        let counts =
            ["min", "max", "omax"].map(|lens| (part.gold[lens].labels["LOC"], part.gold[lens].nested));
        assert_eq!(counts, [(1, 0), (2, 0), (2, 1)]);
    }
    assert_eq!((partitions[""].documents, partitions[""].gold["min"].mentions), (2, 0));

    let ([a, b], judge) = (world.annotators().await, world.judge().await);
    for person in [&a, &b] {
        world.work(person, BOTH).await;
    }
    assert_eq!(world.corpus_figures().await.whole.gold["min"].mentions, 1, "open answers are not counted");
    world.work(&judge, BOTH).await;
    assert_eq!(world.corpus_figures().await.whole.gold["min"].mentions, 3);
    world.set_standing(&world.admin, PROJECT, "place", Standing::Withdrawn, "").await.unwrap();
    let figures = world.corpus_figures().await;
    assert_eq!((figures.whole.documents, figures.whole.gold["min"].mentions, figures.sets.len()), (2, 2, 0));
}

#[tokio::test]
async fn kept_figures_are_shown_until_a_new_count_has_ended() {
    let world = World::with_units(1).await;
    let first = world.fresh_corpus(&world.admin, &world.entities).await.unwrap();
    world.clock().advance(Duration::from_secs(5));
    let again = world.corpus(&world.admin, &world.entities).await.unwrap();
    assert_eq!((again.stale, again.counted_at), (false, first.counted_at));

    world.add(&documents("e", 2)).await;
    for _ in 0..600 {
        let report = world.corpus(&world.admin, &world.entities).await.unwrap();
        assert_eq!(report.figures.unwrap().whole.documents, if report.stale { 1 } else { 3 });
        if !report.stale {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("the figures were never renewed");
}

#[tokio::test]
async fn a_seed_gives_the_same_sets_whatever_the_order_of_import() {
    let (world, other, mut documents) = (World::new().await, World::new().await, partitioned(100));
    world.add_gold(&documents).await;
    documents.reverse();
    for batch in documents.chunks(60) {
        other.add_gold(batch).await;
    }
    for world in [&world, &other] {
        for recipe in [
            sample("sample", "7%", None),
            split("80/10/10", Some("year")),
            sample("few", "4", Some("test")),
            core(12),
        ] {
            world.try_draw(recipe).await.unwrap();
        }
    }
    assert_eq!(world.set_sizes().await, "core 12, dev 10, few 4, sample 7, test 10, train 80");
    for set in ["core", "dev", "few", "sample", "test", "train"] {
        assert_eq!(world.ids_in(set).await, other.ids_in(set).await, "{set}");
    }
    // The same on both databases.
    assert_eq!(world.ids_in("few").await, ["d2", "d49", "d66", "d87"]);
    let test = world.ids_in("test").await;
    assert!(world.ids_in("few").await.iter().all(|id| test.contains(id)));

    let options = ExportOptions { set: Some("sample".into()), ..ExportOptions::new(Format::Jsonl, None) };
    let exported = world.exported_with(options).await;
    assert_eq!(exported.iter().filter(|document| document.partition.as_deref() == Some("talk")).count(), 2);
    let details = world.set_details(&world.admin, PROJECT, "core").await.unwrap();
    assert_eq!(details.set.origin.map(|origin| (origin.recipe, origin.candidates)), Some((core(12), 100)));
    assert_eq!(details.report.unwrap().properties[0].distance, 0.0);
}

#[tokio::test]
async fn a_set_is_replaced_only_on_purpose_and_no_old_side_is_left() {
    let world = World::new().await;
    world.add(&partitioned(1000)).await;
    // With someone at work, the steps are small.
    world.claim(&world.member("annotator", Roles::ANNOTATOR).await).await;
    let other = NewProject { name: "other".into(), ..NewProject::default() };
    world.create_project(&world.admin, other).await.unwrap();
    let files =
        vec![file("o.jsonl", &jsonl(&[Document { sets: vec!["train".into()], ..document("o", "Oslo") }]))];
    world.import(&world.admin, "other", files, ImportOptions::default(), |_| {}).await.unwrap();

    world.try_draw(split("80/10/10", None)).await.unwrap();
    assert_refused(world.try_draw(split("50/0/50", None)).await, "Conflict", "already a set");
    world.draw_sets(&world.admin, PROJECT, split("40/0/60", None), true).await.unwrap();
    assert_eq!(world.set_sizes().await, "test 600, train 400");
    assert_eq!(world.database.count("(SELECT DISTINCT document FROM document_set) AS placed").await, 1001);

    world.delete_set(&world.admin, PROJECT, "train").await.unwrap();
    assert_eq!(
        (world.set_sizes().await, world.database.count("document_set").await),
        ("test 600".into(), 601)
    );
    assert_eq!(world.sets(&world.admin, "other").await.unwrap()[0].documents, 1);
}

#[tokio::test]
async fn a_set_that_was_cut_short_is_hidden_until_it_is_finished() {
    let world = World::with_units(5).await;
    let now = world.clock().now().0;
    world.database.texts(&format!("INSERT INTO set_change VALUES (1, 'cut', 7, {now}, '[1,2,3]')")).await;
    world.database.texts("INSERT INTO document_set VALUES (1, 'cut'), (5, 'cut')").await;
    assert_eq!((world.set_sizes().await.as_str(), world.corpus_figures().await.sets.len()), ("", 0));

    world.clock().advance(Duration::from_secs(61));
    for _ in 0..600 {
        if !world.set_sizes().await.is_empty() {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    assert_eq!(world.ids_in("cut").await, ["d0", "d1", "d2"]);
}

#[tokio::test]
async fn withdrawn_and_purged_documents_are_left_out() {
    let world = World::new().await;
    world.add_gold(&partitioned(4)).await;
    world.set_standing(&world.admin, PROJECT, "d0", Standing::Withdrawn, "").await.unwrap();
    world.try_draw(sample("all", "100%", None)).await.unwrap();
    assert_refused(world.try_draw(core(4)).await, "Invalid", "Of 3 wholly gold documents, 4 is more");
    world.corpus_figures().await;
    world.set_standing(&world.admin, PROJECT, "d3", Standing::Purged, "asked for").await.unwrap();
    assert_eq!(world.database.count("corpus_figures").await, 0);
    assert_eq!(
        (world.set_sizes().await, world.ids_in("all").await),
        ("all 2".into(), vec!["d1".into(), "d2".into()])
    );
}

#[tokio::test]
async fn what_cannot_be_drawn_is_refused_with_its_cause() {
    let world = World::with_units(10).await;
    for (recipe, kind, words) in [
        (sample("a/b", "1", None), "Invalid", "does not fit as a set's name"),
        (sample("a", "1%", None), "Invalid", "comes to no document"),
        (sample("a", "101%", None), "Invalid", "more than there are"),
        (sample("a", "1", Some("b")), "NotFound", "no set named \"b\""),
        (split("80/10/5", None), "Invalid", "do not add up"),
        (split("80/10/10", Some("genre")), "Invalid", "No document has a field \"genre\""),
        (split("80/10/10", None), "Invalid", "identical texts kept together, none is left for dev"),
        (core(1), "Invalid", "none yet"),
    ] {
        assert_refused(world.try_draw(recipe).await, kind, words);
    }
    assert_eq!(world.set_sizes().await, "");

    world.try_draw(sample("a", "1", None)).await.unwrap();
    let (judge, layer) = (world.judge().await, &world.entities);
    let change = PartitionMove { set: Some("a".into()), ..PartitionMove::default() };
    assert_refused(world.corpus(&judge, layer).await, "Forbidden", "manager");
    assert_refused(world.set_details(&judge, PROJECT, "a").await, "Forbidden", "manager");
    assert_refused(world.draw_sets(&judge, PROJECT, core(1), true).await, "Forbidden", "manager");
    assert_refused(world.delete_set(&judge, PROJECT, "a").await, "Forbidden", "manager");
    assert_refused(world.send_set_first(&judge, layer, "a", true).await, "Forbidden", "manager");
    assert_refused(world.move_to_partition(&judge, PROJECT, change).await, "Forbidden", "manager");
}

#[tokio::test]
async fn a_set_can_go_out_first_and_back_to_its_turn() {
    let world = World::with_units(200).await;
    world.try_draw(sample("sample", "3", None)).await.unwrap();
    let ranks = async || world.database.texts("SELECT CAST(rank AS TEXT) FROM unit ORDER BY id").await;
    let usual = ranks().await;
    for first in [true, true, false, false] {
        world.send_set_first(&world.admin, &world.entities, "sample", first).await.unwrap();
    }
    assert_eq!(ranks().await, usual);

    world.send_set_first(&world.admin, &world.entities, "sample", true).await.unwrap();
    let ([person], mut given) = (world.annotators().await, Vec::new());
    for _ in 0..3 {
        given.push(world.work(&person, OSLO).await.document);
    }
    given.sort();
    assert_eq!(given, world.ids_in("sample").await);
}

#[tokio::test]
async fn documents_move_between_partitions_with_their_tally() {
    let world = World::with_units(2).await;
    world.add_gold(&partitioned(6)[2..]).await;
    world.work(&world.member("annotator", Roles::ANNOTATOR).await, OSLO).await;
    world.corpus_figures().await;
    let moved = async |ids: &[&str], partition: &str| {
        let documents = ids.iter().map(|id| id.to_string()).collect();
        let change = PartitionMove { partition: partition.into(), documents, set: None };
        world.move_to_partition(&world.admin, PROJECT, change).await
    };
    assert_refused(moved(&["d5", "d9"], "web").await, "NotFound", "\"d9\"");
    assert_eq!(moved(&["d0", "d1", "d2", "d3", "d3"], " talk ").await, Ok(4));
    assert_eq!(moved(&["d4"], "").await, Ok(1));

    world.check_invariants().await;
    let partitions = world.corpus_figures().await.partitions;
    let sizes: Vec<_> = partitions.iter().map(|(name, part)| (name.as_str(), part.documents)).collect();
    assert_eq!(sizes, [("", 1), ("news", 1), ("talk", 4)]);
}

#[tokio::test]
async fn the_figures_follow_a_managers_own_lens() {
    let world = World::new().await;
    world.add_gold(&partitioned(3)).await;
    for (label, mentions) in [("LOC", 3), ("ORG", 1)] {
        let rule = CustomLensRule { keep: Some(vec![label.into()]), ..CustomLensRule::default() };
        world.save_custom_lens(&world.admin, &world.entities, "own", &rule, None).await.unwrap();
        let figures = world.corpus_figures().await;
        assert_eq!(figures.lenses, ["min", "max", "omax", "own"]);
        assert_eq!(figures.whole.gold["own"].labels, [(label.to_owned(), mentions)].into());
    }
}
