use goldlens_model::{Offset, Submission};

use super::*;

async fn read(world: &World, person: &Actor, layer: &str, query: ReadingQuery) -> DocumentReading {
    world.document_reading(person, &LayerName::new(PROJECT, layer), &query).await.unwrap()
}

fn story_query() -> ReadingQuery {
    ReadingQuery { document: Some("story".into()), ..ReadingQuery::default() }
}

#[tokio::test]
async fn a_document_is_read_in_all_its_layers_and_empty_gold_is_gold() {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[story_with(|story| story["layers"]["senses"]["covered"] = json!([[0, 27]]))]).await;
    let query = ReadingQuery { hide: "roles,syntax".into(), ..story_query() };
    let reading = read(&world, &world.admin, "entities", query).await;
    let spans = |name: &str| -> Vec<Option<usize>> {
        let units = &reading.layers.iter().find(|layer| layer.name == name).unwrap().units;
        units.iter().map(|unit| Some(unit.gold.as_ref()?.spans.len())).collect()
    };
    assert_eq!((reading.text.as_str(), reading.sentences.len(), reading.next), (TEXT, 3, None));
    assert_eq!(spans("senses"), [Some(1), Some(0), None]);
    assert_eq!((spans("coreference"), spans("syntax")), (vec![Some(3)], vec![]));
    let dropped = reading.layers.iter().find(|layer| layer.name == "zero-anaphora").unwrap();
    assert_eq!(told(TEXT, dropped.units[2].gold.as_ref().unwrap())[2], "refers-to(@28, Mina)");
}

#[tokio::test]
async fn an_annotator_reads_only_their_layers_never_a_test_and_is_recorded() {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[whole_story()]).await;
    world.add(&[Document { id: "raw".into(), text: "Nothing yet.".into(), ..Document::default() }]).await;
    let layer = LayerName::new(PROJECT, "morphology");
    let all = read(&world, &world.admin, "morphology", story_query()).await;
    let units: Vec<i64> = all.layers[1].units.iter().filter_map(|unit| unit.id).collect();
    world.set_test_unit(&world.admin, &layer, units[0], true).await.unwrap();
    let reader = world.member_of("morphology", "reader", Roles::ANNOTATOR).await;
    let other = world.member_of("morphology", "other", Roles::ANNOTATOR).await;

    let reading = read(&world, &reader, "morphology", ReadingQuery::default()).await;
    let [only] = &reading.layers[..] else { panic!("{:?}", reading.layers) };
    let shown: Vec<_> = only.units.iter().map(|unit| (unit.id, unit.gold.is_some())).collect();
    assert_eq!(shown, [(None, false), (Some(units[1]), true), (Some(units[2]), true)]);
    assert_eq!((all.next_document.as_deref(), reading.next_document), (Some("raw"), None));
    let raw = ReadingQuery { document: Some("raw".into()), ..ReadingQuery::default() };
    assert!(matches!(world.document_reading(&reader, &layer, &raw).await, Err(Error::NotFound(_))));

    world.reopen(&world.admin, &layer, units[1], "").await.unwrap();
    for (person, may_redo) in [(&reader, false), (&other, true)] {
        let mut texts = Vec::new();
        while let Some(task) = world.next_task(person, &layer, ANNOTATING).await.unwrap() {
            world.skip(person, task.id).await.unwrap();
            texts.push(task.text);
        }
        assert_eq!(texts.contains(&"Slept well.".into()), may_redo);
    }
}

#[tokio::test]
async fn a_sense_on_a_morpheme_gives_away_only_that_morphemes_form() {
    let world = project_of(&ALL_KINDS).await;
    let story = story_with(|story| {
        let segments = ["h", "om", "e"].map(|form| json!({ "form": form, "tag": "X" }));
        story["layers"]["morphology"]["spans"][2]["features"]["morphemes"] = json!(segments);
        story["layers"]["senses"]["spans"][0]["morpheme"] = json!(1);
    });
    world.add_gold(&[story]).await;
    let reader = world.member_of("senses", "reader", Roles::ANNOTATOR).await;
    let reading = read(&world, &reader, "senses", story_query()).await;
    let segments = [json!({ "form": "", "tag": "" }), json!({ "form": "om", "tag": "" })];
    let word = json!({ "start": 10, "end": 14, "label": "word", "features": { "morphemes": segments } });
    assert_eq!(json!(reading.layers[0].units[0].pieces.spans), json!([word]));
}

#[tokio::test]
async fn the_pages_of_a_long_document_give_each_sentence_once() {
    let world = project_of(&["entities"]).await;
    let text = format!("🎉 It {}rained. ", "really ".repeat(40)).repeat(45);
    world.add(&[Document { id: "story".into(), text, ..Document::default() }]).await;
    let (mut starts, mut next) = (Vec::new(), Some(Offset::ZERO));
    while let Some(from) = next {
        let query = ReadingQuery { from: from.0.unsigned_abs(), ..story_query() };
        let page = read(&world, &world.admin, "entities", query).await;
        assert_eq!((page.previous.is_some(), page.layers[0].units.len()), (from.0 > 0, page.sentences.len()));
        starts.extend(page.sentences.iter().map(|sentence| sentence.start));
        next = page.next;
    }
    assert!(starts.len() == 45 && starts.is_sorted_by(|a, b| a < b), "{starts:?}");
}

#[tokio::test]
async fn a_difference_is_put_in_words_also_where_it_lies_before_the_unit() {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[whole_story()]).await;
    type Case = (&'static str, usize, fn(&mut Annotation), [&'static str; 2]);
    let cases: [Case; 4] = [
        (
            "syntax",
            0,
            |tree| {
                tree.arcs
                    .iter_mut()
                    .filter(|arc| arc.label == "advmod")
                    .for_each(|arc| arc.label = "obl".into())
            },
            ["“home” is advmod of “came”", "“home” is obl of “came”"],
        ),
        (
            "roles",
            0,
            |roles| roles.arcs[0].label = "ARG0".into(),
            ["“Mina” is ARG1 of “came”", "“Mina” is ARG0 of “came”"],
        ),
        (
            "zero-anaphora",
            2,
            |dropped| {
                dropped.spans.remove(0);
                dropped.arcs[0].to = "speaker".into();
            },
            ["the subject of “Woke” is “Mina”", "the subject of “Woke” is speaker"],
        ),
        (
            "coreference",
            0,
            |mentions| mentions.chains.clear(),
            [
                "the gap before “Woke” is in one chain with “Mina”",
                "“Woke” is not joined to other mentions here",
            ],
        ),
    ];
    let reading = read(&world, &world.admin, "entities", story_query()).await;
    for (name, place, change, expected) in cases {
        let layer = LayerName::new(PROJECT, name);
        let unit = reading.layers.iter().find(|layer| layer.name == name).unwrap().units[place].id.unwrap();
        let judge = world.member_of(name, "judge", Roles { annotator: false, ..ANNOTATING_JUDGE }).await;
        let mut work = world.unit_history(&judge, &layer, unit, false).await.unwrap().gold.unwrap();
        change(&mut work);
        let task = world.take_unit(&judge, &layer, unit).await.unwrap();
        world.submit(&judge, task.id, Submission::new(work, None)).await.unwrap();

        let history = world.unit_history(&judge, &layer, unit, false).await.unwrap();
        let [before, after] = [0, 1].map(|place| &history.decisions[place].annotation);
        let schema = world.layer(&judge, &layer).await.unwrap().schema;
        let found = GoldDifference::between(&schema, history.backdrop.as_ref(), before, after);
        let said: Vec<_> =
            found.into_iter().flat_map(|found| [found.own_says, found.gold_says]).flatten().collect();
        assert_eq!(said, expected);
    }
}
