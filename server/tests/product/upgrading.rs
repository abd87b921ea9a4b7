//! What an earlier version stored opens whole. `stored/` has a SQLite database as of each released migration, with
//! the export that its own version gave. The data is model-labelled.

use std::path::Path;

use goldlens_bench::{Client, Installation};
use serde_json::json;

use crate::world::{span, write};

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
