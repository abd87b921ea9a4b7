use super::*;

fn named(layer: &str) -> LayerName {
    LayerName::new(PROJECT, layer)
}

fn asking(words: &str, label: &str, lemma: &str) -> SearchQuery {
    SearchQuery { words: words.into(), label: label.into(), lemma: lemma.into(), ..SearchQuery::default() }
}

async fn lines(world: &World, layer: &str, query: SearchQuery) -> Vec<String> {
    let lines = world.concordance(&world.admin, &named(layer), &query).await.unwrap().lines;
    let told = |line: ConcordanceLine| {
        [Some(line.quotation.words), line.label, line.partner]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" | ")
    };
    lines.into_iter().map(told).collect()
}

async fn preview(world: &World, layer: &str, words: &str, change: &FixChange) -> Result<FixPreview> {
    let request =
        FixPreviewRequest { change: change.clone(), hits: Vec::new(), matching: Some(asking(words, "", "")) };
    world.preview_fix(&world.admin, &named(layer), &request).await
}

fn relabel(label: &str) -> FixChange {
    FixChange { action: FixAction::Relabel, label: Some(label.into()), link: None }
}

#[tokio::test]
async fn each_layer_is_searched_by_what_was_chosen() {
    let world = project_of(&ALL_KINDS).await;
    let lemma =
        |story: &mut Value| story["layers"]["senses"]["spans"][0]["features"]["lemma"] = json!("Home");
    world.add_gold(&[story_with(lemma)]).await;
    let cases: [(&str, SearchQuery, &[&str]); 9] = [
        ("morphology", asking("", "ADV", ""), &["home | home/ADV", "well | well/ADV"]),
        ("morphology", asking("", "", "slept"), &["Slept | Slept/VERB"]),
        ("senses", asking("", "home.1", "home"), &["home | home.1"]),
        ("senses", asking("", "", "well"), &[]),
        ("syntax", asking("", "compound*", ""), &["up | compound:prt | Woke"]),
        ("syntax", asking("mina", "", ""), &["Mina | nsubj | came"]),
        ("roles", asking("", "", ""), &["Mina | ARG1 | came", "came | predicate"]),
        ("zero-anaphora", asking("", "Mina", ""), &["Slept | subject → Mina", "Woke | subject → Mina"]),
        (
            "coreference",
            asking("", "Mina", ""),
            &["Mina | person in the chain of Mina", "Woke | person in the chain of Mina"],
        ),
    ];
    for (layer, query, expected) in cases {
        assert_eq!(lines(&world, layer, query).await, expected, "{layer}");
    }
}

#[tokio::test]
async fn a_fix_replaces_a_choice_and_never_breaks_a_structure() {
    let world = project_of(&ALL_KINDS).await;
    world.add_gold(&[whole_story()]).await;
    for (layer, words, new) in [
        ("morphology", "came", "come/VERB+d/X"),
        ("senses", "home", "home.2"),
        ("syntax", "home", "obl:npmod"),
        ("roles", "Mina", "ARG0"),
    ] {
        let before = lines(&world, layer, asking(words, "", "")).await;
        let hits = preview(&world, layer, words, &relabel(new)).await.unwrap().hits;
        let request = FixRequest { change: relabel(new), hits, note: String::new() };
        let fix = world.fix(&world.admin, &named(layer), &request).await.unwrap();
        assert_eq!((&fix.change, fix.changed_hits), (&request.change, 1));
        assert_eq!(lines(&world, layer, asking(words, new, "")).await.len(), 1, "{layer}");
        world.undo_fix(&world.admin, &named(layer), fix.id).await.unwrap();
        assert_eq!(lines(&world, layer, asking(words, "", "")).await, before);
    }
    for (layer, words, new, reason) in [
        ("syntax", "came", "obj", "only the root"),
        ("syntax", "home", "root", "only the root"),
        ("roles", "came", "ARG0", "predicate"),
        ("morphology", "ca*", "cat/NOUN", "another word"),
    ] {
        let found = preview(&world, layer, words, &relabel(new)).await.unwrap();
        assert!(
            found.hits.is_empty() && found.left_out[0].reason.as_ref().unwrap().contains(reason),
            "{found:?}"
        );
    }
    let unmark = FixChange { action: FixAction::Unmark, label: None, link: None };
    for (layer, change, refusal) in [
        ("syntax", unmark, "could break"),
        ("coreference", relabel("place"), "could break"),
        ("morphology", relabel("Mina"), "not an analysis"),
        ("morphology", relabel("Mina/NAME"), "no tag"),
    ] {
        let error = preview(&world, layer, "Mina", &change).await.unwrap_err().to_string();
        assert!(error.contains(refusal), "{error}");
    }
}

#[tokio::test]
async fn the_audit_lists_words_that_are_analysed_in_two_ways_and_passes_over_trees() {
    let world = project_of(&ALL_KINDS).await;
    let slip = story_with(|story| {
        story["id"] = json!("again");
        story["layers"]["morphology"]["spans"][2]["features"]["morphemes"][0]["tag"] = json!("NOUN");
    });
    world.add_gold(&[whole_story(), slip]).await;
    let audit = async |layer| world.audit(&world.admin, &named(layer), AuditList::Open, 0).await.unwrap();
    let found = audit("morphology").await;
    let [row] = &found.rows[..] else { panic!("{found:?}") };
    let ways: Vec<_> = row.treatments.iter().filter_map(|way| way.label.as_deref()).collect();
    assert_eq!((row.words.as_str(), ways), ("home", vec!["home/ADV", "home/NOUN"]));
    world
        .rule_on_audit(&world.admin, &named("morphology"), &row.id, AuditRuling { intended: true })
        .await
        .unwrap();
    assert_eq!(audit("morphology").await.counts, AuditCounts { intended: 1, ..AuditCounts::default() });
    assert!(!audit("syntax").await.applies);
}
