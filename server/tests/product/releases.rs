//! Releases and the manager's lenses, through commands and the API.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::world::{World, write};

/// No two rows have the same keys, and one has no mention.
fn released() -> World {
    let world = World::with_texts(&["Not yet annotated"]);
    let document = |id: &str, text: &str, set: &str, meta: Value, spans: Value| json!({"id": id, "text": text, "language": "no", "sets": [set], "meta": meta, "layers": {"entities": {"spans": spans}}});
    let gold = [
        document(
            "007",
            "🎉 Oslo won",
            "train",
            json!({"n": 1}),
            json!([{"start": 2, "end": 6, "label": "LOC", "link": "dbr:Oslo"}]),
        ),
        document(
            "b",
            "Ada lost",
            "dev",
            json!({"n": ["x"]}),
            json!([{"start": 0, "end": 3, "label": "PER"}]),
        ),
        document("c", "Nothing", "test", json!({}), json!([])),
    ];
    write(&world.site, "gold.jsonl", gold.map(|document| format!("{document}\n")).concat());
    let commands: [&[&str]; 4] = [
        &["import", "p", "gold.jsonl", "--as", "gold"],
        &["lens", "save", "p", "places", "--keep", "LOC", "--map", "LOC=PLACE", "--links", "wikipedia"],
        &["release", "create", "p", "1.10", "--licence", "mine: \"all\"", "--description", "Hi\n---\n<b>"],
        &["release", "download", "p", "1.10", "-o", "release"],
    ];
    commands.into_iter().for_each(|command| drop(world.site.run(command).unwrap()));
    world
}

#[test]
fn commands_and_the_api_give_the_same_release() {
    let world = released();
    let manager = world.member("manager", "manager");
    let places = manager.get("/api/v1/projects/p/export?release=1.10&lens=places").text();
    assert!(places.contains(r#""label":"PLACE""#) && places.contains("https://en.wikipedia.org/wiki/Oslo"));
    assert_eq!(places, world.export(&["--to", "jsonl", "--release", "1.10", "--lens", "places"]));
    assert_eq!(places, std::fs::read_to_string(world.site.path("release/jsonl/places.jsonl")).unwrap());

    world.site.run(&["release", "download", "p", "1.10", "-o", "release.zip"]).unwrap();
    let download = manager.get("/api/v1/projects/p/releases/1.10/download");
    assert!(download.body == std::fs::read(world.site.path("release.zip")).unwrap());
    assert_eq!(manager.post("/api/v1/projects/p/releases", json!({"name": "2"})).json()["documents"], 3);
    assert!(world.site.run(&["release", "diff", "p", "1.10", "2"]).unwrap().starts_with("Nothing differs"));
    assert_eq!(world.member("one", "annotator").get("/api/v1/projects/p/releases/2/download").status, 403);
}

/// It runs with the tests on public corpora, since `python3` needs the package `datasets`.
#[test]
fn datasets_loads_the_corpus() {
    if std::env::var_os("GOLDLENS_CORPORA").is_some() {
        let (world, script) =
            (released(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check_release.py"));
        assert!(
            Command::new("python3").arg(script).arg(world.site.path("release")).status().unwrap().success()
        );
    }
}
