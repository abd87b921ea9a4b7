//! What an earlier version stored opens whole. `stored/` has a SQLite database as of each released migration, with
//! the export that its own version gave, and models and a knowledge base in each released format. The data is model-labelled.

use std::path::Path;

use goldlens_bench::{Client, Installation};
use serde_json::{Value, json};

use crate::world::{lines_of_json, span, write};

#[test]
fn a_database_from_before_the_linguistic_layers_goes_on() {
    let site = Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), None).unwrap();
    write(&site, "goldlens.db", include_bytes!("../stored/migration-8.db"));
    let export =
        |more: &[&str]| site.run(&[&["export", "news", "--to", "jsonl", "-o", "-"], more].concat()).unwrap();
    for source in [&[][..], &["--release", "v1"]] {
        assert_eq!(export(source), include_str!("../stored/migration-8.jsonl"));
    }

    site.run(&["layer", "add", "news", "coreference"]).unwrap();
    let (token, server) = (site.run(&["user", "token", "judge"]).unwrap(), site.start(&["serve"]).unwrap());
    let judge = Client::with_token(&server.url, token.trim());
    let task = judge.post("/api/v1/projects/news/layers/entities/next", &json!(null)).unwrap().json();
    assert_eq!((&task["text"], task["versions"].as_array().unwrap().len()), (&json!("Rome lost."), 2));
    let decision = json!({ "spans": [span(0, 4, "LOC")] });
    judge.post(&format!("/api/v1/tasks/{}/submit", task["id"]), &decision).unwrap().ok().unwrap();
    assert_eq!(export(&["--layer", "entities"]).lines().count(), 2);
}

fn stored(name: &str) -> String {
    format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn stored_models_answer_as_they_did() {
    let site = Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), None).unwrap();
    let answers: Value = serde_json::from_str(include_str!("../stored/models-1/answers.json")).unwrap();
    let texts = stored("models-1/texts.jsonl");
    for kind in goldlens_model::LayerKind::ALL.map(|kind| kind.name()) {
        let model = stored(&format!("models-1/{kind}.model"));
        let output = site.run(&["predict", &model, &texts, "-o", "-"]).unwrap();
        let mut layer = lines_of_json(&output)[0]["layers"][kind].take();
        for span in layer["spans"].as_array_mut().unwrap() {
            // Its last digit may differ between processors.
            span.as_object_mut().unwrap().remove("confidence");
        }
        assert_eq!(layer, answers[kind], "{kind}");
    }
}

#[test]
fn a_stored_knowledge_base_still_finds_its_names() {
    let site = Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), None).unwrap();
    for (words, id) in [("christiana", "Q585"), ("Αθήνας", "Q1524"), ("dbr:Kristiania", "Q585")] {
        let found = site.run(&["kb", "search", &stored("format-1.kb"), words]).unwrap();
        assert!(found.contains(id), "{words}: {found}");
    }
}
