use goldlens_model::Range;

use super::*;
use crate::notation::{file, jsonl};

fn skipping() -> ImportOptions {
    ImportOptions { skip_bad: true, ..as_gold() }
}

fn problems(result: Result<ImportReport>) -> String {
    match result {
        Err(Error::Invalid { problems, .. }) => problems.join("\n"),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn all_seven_kinds_become_gold_whether_the_document_is_new_or_stored() {
    let (new, stored) = (project_of(&ALL_KINDS).await, project_of(&ALL_KINDS).await);
    stored.add(&[bare_story()]).await;
    for world in [&new, &stored] {
        let report = world.add_gold(&[whole_story()]).await;
        assert_eq!((report.gold_units, report.findings), (6 * 3 + 1, vec![]));
        assert_eq!(world.add_gold(&[whole_story()]).await.unchanged, 1);
        assert_eq!(world.database.count("document_kept WHERE compressed = 1").await, 1);
        world.check_invariants().await;
    }
    let exported = new.exported(None).await;
    assert_eq!(exported, stored.exported(None).await);
    assert_eq!(exported[0].kept, whole_story().kept);

    let again = project_of(&ALL_KINDS).await;
    again.add_gold(&exported).await;
    assert_eq!(again.exported(None).await, exported);
}

#[tokio::test]
async fn a_unit_that_is_unfinished_or_invalid_stops_the_import_or_is_not_gold() {
    type Spoiling = fn(&mut Value);
    let cases: [(Spoiling, &str); 4] = [
        (
            |arcs| drop(arcs.as_array_mut().unwrap().remove(5)),
            "in syntax, the unit at 16..27: \"well\" (22..26) has no head",
        ),
        (|arcs| arcs[5] = arc("root", "root", "w5"), "are both the root"),
        (|arcs| arcs[5]["label"] = "manner".into(), "the arc label \"manner\" is not one of the layer's"),
        (|arcs| (arcs[5], arcs[6]) = (arc("w6", "dep", "w5"), arc("w5", "dep", "w6")), "depends on itself"),
    ];
    for (spoil, words) in cases {
        let world = project_of(&["syntax=dependencies"]).await;
        let faulty = [story_with(|story| spoil(&mut story["layers"]["dependencies"]["arcs"]))];
        let problems = problems(world.try_add(&faulty, as_gold()).await);
        assert!(problems.starts_with("sample.jsonl") && problems.contains(words), "{problems}");
        assert_eq!(world.database.count("document_kept").await, 0);

        assert_eq!(world.try_add(&faulty, skipping()).await.unwrap().set_aside, 1);
        let exported = world.exported(None).await.remove(0);
        assert_eq!(exported.layers["syntax"].covered, Some(vec![Range::new(0, 15), Range::new(28, 36)]));
        assert!(exported.meta.is_empty());
        assert_eq!(world.add_gold(&[whole_story()]).await.gold_units, 1);
    }
}

#[tokio::test]
async fn a_unit_that_lost_a_role_or_a_row_is_not_half_gold() {
    let world = project_of(&["roles"]).await;
    let unknown = story_with(|story| story["layers"]["roles"]["arcs"][0]["label"] = "AGENT".into());
    world.try_add(&[unknown], skipping()).await.unwrap();
    assert_eq!(world.gold_of("roles").await, (2, 3));

    let world = project_of(&["senses"]).await;
    let misplaced = story_with(|story| story["layers"]["senses"]["spans"][0]["text"] = "house".into());
    world.try_add(&[misplaced], skipping()).await.unwrap();
    assert_eq!(world.gold_of("senses").await, (0, 3));
}

#[tokio::test]
async fn arc_labels_and_tags_are_previewed_mapped_and_added() {
    let world = project_of(&["morphology", "syntax=dependencies"]).await;
    let odd = [story_with(|story| {
        story["layers"]["dependencies"]["arcs"][0]["label"] = "subj:pass".into();
        story["layers"]["dependencies"]["arcs"][2]["label"] = "goal".into();
        story["layers"]["morphology"]["spans"][0]["features"]["morphemes"][0]["tag"] = "nq".into();
    })];
    let options = ImportOptions { map_labels: [("syntax:subj".into(), "nsubj".into())].into(), ..as_gold() };
    let files = vec![file("odd.jsonl", &jsonl(&odd))];
    let preview = world.preview_import(&world.admin, PROJECT, files, options.clone()).await.unwrap();
    let unknown = preview.labels.iter().filter(|label| label.read_as.is_none());
    assert_eq!(
        unknown.map(|label| (&*label.layer, label.of.clone(), &*label.name)).collect::<Vec<_>>(),
        [
            ("morphology", ImportLabelSet::Tags("morphemes".into()), "nq"),
            ("syntax", ImportLabelSet::Arcs, "goal")
        ]
    );
    let layers: Vec<_> =
        preview.layers.iter().map(|layer| (layer.spans, layer.gold_units, layer.units)).collect();
    assert_eq!(layers, [(9, 2, 3), (10, 2, 3)]);

    let report = world.try_add(&odd, ImportOptions { add_labels: true, ..options }).await.unwrap();
    assert_eq!((report.added_labels, report.gold_units), (vec!["nq".into(), "goal".into()], 6));
    let tree = told(TEXT, &world.exported(None).await[0].layers["syntax"].annotation);
    assert_eq!(tree[10..13], ["nsubj:pass(came, Mina)", "root(root, came)", "goal(came, home)"]);
}

#[tokio::test]
async fn an_antecedent_joins_no_sentences_and_must_be_within_reach() {
    let unsegmented = |text: String, shift: u32| {
        story_with(|story| {
            let zeros = story["layers"]["zero-anaphora"].take();
            *story = json!({ "id": format!("d{shift}"), "text": text, "layers": { "zero-anaphora": zeros } });
            for edge in ["start", "end"] {
                story["layers"]["zero-anaphora"]["spans"][2][edge] = (28 + shift).into();
            }
        })
    };
    let world = project_of(&["zero-anaphora"]).await;
    assert_eq!(world.add_gold(&[unsegmented(TEXT.into(), 0)]).await.gold_units, 3);
    let far = unsegmented(TEXT.replace("Woke", &("It rained. ".repeat(600) + "Woke")), 6600);
    let problems = problems(world.try_add(&[far], as_gold()).await);
    assert!(problems.contains("points more than 6000 characters before its unit"), "{problems}");
}

#[tokio::test]
async fn an_arc_across_sentences_joins_them_only_in_a_new_document() {
    let across = [story_with(|story| {
        let roles = &mut story["layers"]["roles"];
        roles["spans"].as_array_mut().unwrap().push(span("q", TOKENS[4], "predicate"));
        roles["arcs"].as_array_mut().unwrap().push(arc("q", "ARG0", "a"));
    })];
    let world = project_of(&["roles"]).await;
    world.add_gold(&across).await;
    assert_eq!(world.gold_of("roles").await, (2, 2));

    let world = project_of(&["roles"]).await;
    world.add(&[bare_story()]).await;
    let problems = problems(world.try_add(&across, as_gold()).await);
    assert!(problems.contains("the arc over 0..21 crosses the edge of a stored"), "{problems}");
    assert_eq!(world.try_add(&across, skipping()).await.unwrap().gold_units, 1);
}

#[tokio::test]
async fn a_tree_brings_its_tokens_to_a_new_document_but_not_to_a_stored_one() {
    let one_word = [story_with(|story| {
        let mut tree = story["layers"]["dependencies"].take();
        tree["spans"][7]["end"] = 35.into();
        for list in ["spans", "arcs"] {
            tree[list].as_array_mut().unwrap().remove(8);
        }
        *story = json!({ "id": "story", "text": TEXT, "kept": { "other": "x" }, "layers": { "dependencies": tree } });
    })];
    let world = project_of(&["dependencies"]).await;
    assert_eq!(world.add_gold(&one_word).await.gold_units, 3);
    assert_eq!(world.exported(None).await[0].tokens[7..], [Range::new(28, 35), Range::new(35, 36)]);

    let world = project_of(&["dependencies"]).await;
    world.add(&[bare_story()]).await;
    let problems = problems(world.try_add(&one_word, as_gold()).await);
    assert!(
        problems.contains("token \"Woke up\" (28..35) where the stored document has \"Woke\""),
        "{problems}"
    );
    assert_eq!(world.try_add(&one_word, skipping()).await.unwrap().gold_units, 2);
    assert!(world.exported(None).await[0].kept.is_empty());
}

#[tokio::test]
async fn suggestions_keep_their_arcs_and_chains_and_may_be_unfinished_but_not_invalid() {
    let world = project_of(&["syntax=dependencies", "zero-anaphora", "coreference"]).await;
    let guessed = [story_with(|story| {
        let arcs = story["layers"]["dependencies"]["arcs"].as_array_mut().unwrap();
        arcs[8] = arc("root", "root", "w8");
        arcs.remove(5);
    })];
    let options = ImportOptions { kind: ImportAs::Suggestions, ..skipping() };
    let report = world.try_add(&guessed, options).await.unwrap();
    assert_eq!((report.suggested_units, report.set_aside), (2 + 3 + 1, 1));
    for layer in ["syntax", "zero-anaphora", "coreference"] {
        world.show_all_suggestions(layer).await;
    }
    let trees = world.offers("syntax").await;
    assert_eq!(trees[1].1[3..], ["root(root, Slept)", "punct(Slept, .)"]);
    assert_eq!(trees[2], ("Woke up.".into(), vec![]));
    assert_eq!(
        world.offers("zero-anaphora").await[2].1,
        ["-28..-24 antecedent", "0..0 subject", "refers-to(@0, @-28)"]
    );
    assert_eq!(world.offers("coreference").await[0].1.last().unwrap(), "@28=Mina");
}

#[tokio::test]
async fn versions_are_checked_per_unit_and_routed() {
    let world = project_of(&["syntax=dependencies"]).await;
    let two = story_with(|story| {
        let tree = story["layers"]["dependencies"].take();
        let mut other = tree.clone();
        other["arcs"][2]["label"] = "obl".into();
        other["arcs"].as_array_mut().unwrap().pop();
        story["layers"] = json!({});
        story["versions"] = json!({ "first": { "dependencies": tree }, "second": { "dependencies": other } });
    });
    let options = ImportOptions { kind: ImportAs::Versions, ..skipping() };
    let report = world.try_add(&[two.clone(), two], options).await.unwrap();
    assert!(report.problems[0].contains("in syntax by second, the unit at 28..36"), "{:?}", report.problems);
    assert_eq!(world.database.count("version").await, 5);
    world.check_invariants().await;
}

#[tokio::test]
async fn only_the_named_layer_is_imported() {
    let world = project_of(&ALL_KINDS).await;
    let only = |layer: &str| ImportOptions { layer: Some(layer.into()), ..as_gold() };
    assert_eq!(world.try_add(&[whole_story()], only("syntax")).await.unwrap().gold_units, 3);
    assert_eq!((world.gold_of("syntax").await, world.gold_of("morphology").await), ((3, 3), (0, 3)));
    let trees =
        story_with(|story| story["layers"] = json!({ "dependencies": story["layers"]["dependencies"] }));
    let problems = problems(world.try_add(&[trees], only("roles")).await);
    assert!(problems.contains("nothing for the layer \"roles\""), "{problems}");
}
