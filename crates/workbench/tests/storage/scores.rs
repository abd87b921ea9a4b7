//! Runs scored against a project's gold.

use goldlens_model::Document;
use goldlens_workbench::*;

use crate::notation::*;
use crate::world::*;

const TEXT: &str = "Kim left Lincoln, Nebraska for Oslo.";
const GOLD: &str = "Kim|PER|NIL; Lincoln, Nebraska|LOC|dbr:Lincoln,_Nebraska; Oslo|LOC|dbr:Oslo";
const SPLIT: &str =
    "Kim|PER|NIL; Lincoln|LOC|dbr:Lincoln,_Nebraska; Nebraska|LOC|dbr:Nebraska; Oslo|LOC|dbr:Oslo";

/// The odd ones are Norwegian.
fn marked_alike(count: usize, marks: &str) -> Vec<Document> {
    let one = |number: usize| Document {
        language: Some(["en", "no"][number % 2].into()),
        meta: [("year".into(), (2020 + number % 3).into())].into_iter().collect(),
        sets: Vec::from_iter((number < 2).then(|| "first".into())),
        ..gold_document(&format!("d{number}"), TEXT, marks)
    };
    (0..count).map(one).collect()
}

async fn add_run(world: &World, name: &str, documents: &[Document]) {
    let options = ImportOptions { kind: ImportAs::Run, run: Some(name.into()), ..ImportOptions::default() };
    world.try_add(documents, options).await.unwrap();
}

/// `choices` are as in an address.
fn asking(choices: &str) -> ScoreQuery {
    let pairs = choices.split('&').filter_map(|pair| pair.split_once('='));
    serde_json::from_value(pairs.collect()).unwrap()
}

fn values(grid: &ScoreGrid) -> Vec<String> {
    let value = |figure: &ScoreFigure| figure.value.map_or(" -".into(), |value| format!(" {value:.2}"));
    grid.rows.iter().map(|row| row.run.clone() + &row.figures.iter().map(value).collect::<String>()).collect()
}

impl World {
    async fn systems(&self, choices: &str) -> SystemScores {
        self.system_scores(&self.admin, &self.entities, &asking(choices)).await.unwrap().unwrap()
    }

    async fn one_run(&self, choices: &str) -> RunScores {
        self.run_scores(&self.admin, &self.entities, &asking(choices)).await.unwrap().unwrap()
    }

    async fn errors(&self, query: ScoreQuery) -> RunErrors {
        self.run_errors(&self.admin, &self.entities, &query).await.unwrap().unwrap()
    }
}

#[tokio::test]
async fn each_lens_favours_the_system_of_its_style() {
    let world = World::new().await;
    let english = |marks| [marked_alike(1, marks).remove(0)];
    world.add_gold(&english(GOLD)).await;
    assert!(world.systems("").await.by_measure.rows.is_empty());
    add_run(&world, "whole", &english(GOLD)).await;
    assert_eq!(world.systems("").await.setting.measure.name, "linked");
    add_run(&world, "split", &english(SPLIT)).await;
    let rule = CustomLensRule { keep: Some(vec!["PER".into()]), ..CustomLensRule::default() };
    world.save_custom_lens(&world.admin, &world.entities, "people", &rule, None).await.unwrap();

    let scores = world.systems("measure=mention").await;
    assert_eq!(scores.setting.lenses, ["min", "max", "omax", "gold", "people"]);
    assert_eq!(
        values(&scores.by_lens.unwrap()),
        ["whole 1.00 0.57 0.86 1.00 1.00", "split 0.57 1.00 0.75 0.57 1.00"]
    );
    let file = world
        .score_file(&world.admin, &world.entities, &asking("table=lenses&measure=mention&lens=max"))
        .await;
    let file = file.unwrap();
    assert_eq!(file.name, "corpus-entities-lenses.csv");
    assert!(
        file.content.lines().nth(1).unwrap().starts_with("split,0.5714,1.0000,0.7500"),
        "{}",
        file.content
    );
    let unknown = world.system_scores(&world.admin, &world.entities, &asking("lens=maks")).await;
    assert_refused(unknown, "NotFound", "min, max, omax, gold, people");
}

#[tokio::test]
async fn scores_follow_the_gold_and_a_release_keeps_its_own() {
    let world = World::new().await;
    world.add_gold(&marked_alike(2, GOLD)).await;
    add_run(&world, "a", &[marked_alike(2, GOLD).remove(0), marked_alike(2, "Kim|PER|NIL").remove(1)]).await;
    let release = NewRelease { name: "v1".into(), ..NewRelease::default() };
    world.create_release(&world.admin, PROJECT, release, |_, _| {}).await.unwrap();
    let scores = world.systems("set=first").await;
    assert_eq!(values(&scores.by_set.unwrap()), ["a 0.80 0.80"]);
    let shares = &scores.by_language.unwrap().runs[0].shares;
    assert_eq!(shares.iter().map(|it| it.share).collect::<Vec<_>>(), [Some(1.0), Some(0.5)]);

    let unit = world.errors(asking("run=a")).await.errors[0].unit.unwrap();
    world.reopen(&world.admin, &world.entities, unit, "").await.unwrap();
    let now = world.systems("").await;
    assert_eq!((now.by_lens.unwrap().rows[0].figures[0].value, now.setting.gold.not_gold), (Some(1.0), 1));
    assert!(world.errors(asking("run=a")).await.errors.is_empty());
    assert!(values(&world.systems("release=v1").await.by_lens.unwrap())[0].starts_with("a 0.80"));
    let frozen = world.errors(asking("run=a&release=v1")).await.errors;
    assert_eq!(frozen.iter().map(|error| error.unit).collect::<Vec<_>>(), [None, None]);
}

#[tokio::test]
async fn errors_come_by_kind_in_pages_and_reach_the_judge() {
    let world = World::new().await;
    world.add_gold(&marked_alike(12, GOLD)).await;
    add_run(
        &world,
        "a",
        &marked_alike(11, "left|ORG|NIL; Lincoln, Nebraska|LOC|dbr:Lincoln; Oslo|LOC|dbr:Oslo"),
    )
    .await;
    let scores = world.one_run("run=a&by=year").await;
    assert_eq!(scores.report.coverage.missing_ids, ["d11"]);
    assert_eq!(scores.split.unwrap().rows.len(), 3);

    let first = world.errors(asking("run=a")).await;
    let counts: Vec<_> = first.counts.iter().map(|count| (count.kind.name(), count.errors)).collect();
    assert_eq!(counts, [("missed", 14), ("spurious", 11), ("link", 11)]);
    let second = world.errors(ScoreQuery { from: first.next.unwrap(), ..asking("run=a") }).await;
    assert_eq!((first.errors.len(), second.errors.len(), second.next), (20, 16, None));
    let mistakes: Vec<_> = first.errors.iter().chain(&second.errors).map(|error| &error.mistake).collect();
    assert!(mistakes.is_sorted_by_key(|it| (
        it.kind,
        it.document[1..].parse::<u32>().unwrap(),
        it.range.start
    )));
    let file = world.score_file(&world.admin, &world.entities, &asking("run=a&table=errors")).await.unwrap();
    assert_eq!(file.content.lines().count(), 1 + 36);

    let narrowed = || world.errors(asking("run=a&kind=link&by=year&group=2022"));
    let links = narrowed().await.errors;
    assert_eq!((links.len(), links[0].excerpt.text.as_str()), (3, TEXT));
    let (unit, report) = (links[0].unit.unwrap(), &links[0].report);
    world.report_error(&world.admin, &world.entities, unit, report).await.unwrap();
    assert_eq!(
        narrowed().await.errors.iter().map(|it| it.reported).collect::<Vec<_>>(),
        [true, false, false]
    );
    let asked = world.open_questions(&world.admin, &world.entities).await.unwrap();
    let text = asked[0].text.as_deref().unwrap();
    assert!(text.contains("The run a has") && text.contains("Lincoln"), "{text}");
}

#[tokio::test]
async fn a_same_as_table_joins_knowledge_bases_and_the_paired_test_tells_systems_apart() {
    let world = World::new().await;
    world.add_gold(&marked_alike(30, "Oslo|LOC|dbr:Oslo")).await;
    add_run(&world, "wikidata", &marked_alike(30, "Oslo|LOC|Q585")).await;
    add_run(&world, "wrong", &marked_alike(30, "Oslo|LOC|dbr:Rome")).await;
    let query = asking("run=wikidata&against=wrong&measure=linked");
    let linked = async || {
        let measures =
            world.compare_runs(&world.admin, &world.entities, &query).await.unwrap().unwrap().measures;
        measures.into_iter().find(|row| row.measure.name == "linked").unwrap()
    };
    assert_ne!(linked().await.first.value, Some(1.0));

    let table = b"https://en.wikipedia.org/wiki/Oslo,Q585".to_vec();
    let rule = CustomLensRule::default();
    world.save_custom_lens(&world.admin, &world.entities, SAME_AS_LENS, &rule, Some(table)).await.unwrap();
    let test = linked().await.test.unwrap();
    assert!(test.difference == 1.0 && test.p_value.unwrap() < 0.01, "{test:?}");
    assert_eq!(world.systems("").await.setting.lenses.len(), 4);
}

#[tokio::test]
async fn annotators_are_refused_and_whoever_saw_scores_cannot_annotate_that_gold() {
    let world = World::new().await;
    world.add_gold(&marked_alike(1, GOLD)).await;
    add_run(&world, "a", &marked_alike(1, SPLIT)).await;
    let ([annotator], judge) = (world.annotators().await, world.member("judge", ANNOTATING_JUDGE).await);
    let (layer, query) = (&world.entities, &asking("run=a&against=a&table=errors"));
    world.run_errors(&judge, layer, query).await.unwrap().unwrap();
    assert_refused(world.system_scores(&annotator, layer, query).await, "Forbidden", "judge");
    assert_refused(world.run_scores(&annotator, layer, query).await, "Forbidden", "judge");
    assert_refused(world.compare_runs(&annotator, layer, query).await, "Forbidden", "judge");
    assert_refused(world.run_errors(&annotator, layer, query).await, "Forbidden", "judge");
    assert_refused(world.score_file(&annotator, layer, query).await, "Forbidden", "judge");

    let unit = world.list(UnitList::Gold).await[0].id;
    world.reopen(&world.admin, layer, unit, "").await.unwrap();
    assert_eq!(world.next(&judge).await, None);
    assert_eq!(world.claim(&annotator).await.unit, unit);
}
