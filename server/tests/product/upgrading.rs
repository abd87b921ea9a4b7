//! What an earlier version stored opens whole. `stored/` has SQLite databases as of released migrations, with what
//! their own versions exported and answered, and models and a knowledge base in each released format. Never make one
//! again: add another. The data is model-labelled.

use std::io::Cursor;
use std::path::Path;

use goldlens_bench::{Client, Installation, Server};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::durability::ask_sqlite;
use crate::world::{Person, installation, lines_of_json, refusal, sign_in, span, write};

const SAMPLE: &str = "Sample (model-labelled)";
const SAMPLE_LAYER: &str = "/api/v1/projects/Sample%20%28model-labelled%29/layers/entities";

/// What the version that wrote a database said about it, but for what depends on the date.
#[derive(Deserialize)]
struct Record {
    password: String,
    tokens: Value,
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    account: String,
    path: String,
    answer: Value,
}

/// The demo, with drafts, rulings, a fix, sets, releases, a purge, a service, a remote base and a treebank.
fn of_migration_18() -> (Installation, Record) {
    let site = Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), None).unwrap();
    let archive = zip::ZipArchive::new(Cursor::new(include_bytes!("../stored/migration-18.zip")));
    archive.unwrap().extract(site.path("")).unwrap();
    let record = serde_json::from_slice(&std::fs::read(site.path("answers.json")).unwrap()).unwrap();
    (site, record)
}

impl Record {
    fn person(&self, server: &Server, account: &str) -> Person {
        Person::new(server, self.tokens[account].as_str().unwrap())
    }

    fn assert_given_by(&self, server: &Server) {
        for Answer { account, path, answer } in &self.answers {
            let reply = self.person(server, account).get(&format!("/api/v1{path}")).ok().expect(path);
            assert_kept(answer, &if answer.is_string() { reply.text().into() } else { reply.json() }, path);
        }
    }
}

/// A later version may add fields.
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            then.iter().for_each(|(name, value)| assert_kept(value, &now[name], &format!("{place} {name}")))
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_kept(then, now, place))
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

#[test]
fn a_database_with_every_kind_of_thing_opens_whole_and_goes_on() {
    let (site, record) = of_migration_18();
    let server = site.start(&["serve"]).unwrap();
    record.assert_given_by(&server);
    assert_eq!(sign_in(&Client::new(&server.url), "judge", &record.password).status, 303);

    let annotator = record.person(&server, "annotator-1");
    let task = annotator.get("/api/v1/tasks/177").json();
    assert_eq!(
        annotator.act(&task, "submit", json!({ "spans": task["draft"]["spans"] })).json()["counted"],
        true
    );
    let judge = record.person(&server, "judge");
    let gold = || judge.get(&format!("{SAMPLE_LAYER}/progress")).json()["stages"]["gold"].as_u64().unwrap();
    let (before, dispute) =
        (gold(), judge.post(&format!("{SAMPLE_LAYER}/next?stage=adjudicate"), json!(null)).json());
    judge.act(&dispute, "submit", dispute["versions"][0].clone()).ok().unwrap();
    assert_eq!(gold(), before + 1);
    site.run(&["model", "download", SAMPLE, "-o", "entities.model"]).unwrap();
    let base = record
        .person(&server, "manager")
        .get(&SAMPLE_LAYER.replace("layers/entities", "knowledge-bases/sample/file"));
    write(&site, "sample.kb", base.ok().unwrap().body);
    write(&site, "new.txt", "Queen Victoria opened the Royal Albert Hall in London in 1871.");
    let predicted =
        site.run(&["predict", "entities.model", "new.txt", "--kb", "sample.kb", "-o", "-"]).unwrap();
    assert!(predicted.contains("\"PER\""), "{predicted}");
    site.run(&["release", "create", SAMPLE, "v2"]).unwrap();
}

#[test]
fn a_stored_backup_of_it_is_restored_whole_on_either_database() {
    let (site, (_, record)) = (installation(), of_migration_18());
    site.run(&["restore", &stored("migration-18.backup")]).unwrap();
    record.assert_given_by(&site.start(&["serve"]).unwrap());
}

#[test]
fn a_database_is_copied_before_it_is_upgraded_and_a_newer_one_is_refused() {
    let (site, _) = of_migration_18();
    site.run(&["project", "list"]).unwrap();
    let latest = "SELECT CAST(MAX(version) AS TEXT) FROM _sqlx_migrations";
    let copy = site.path(&format!("goldlens.db.before-{}", ask_sqlite(&site, latest).unwrap()[0]));
    let versions = "SELECT task || body FROM version ORDER BY task, revision";
    let upgraded = ask_sqlite(&site, versions).unwrap();

    let newer = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
        SELECT MAX(version) + 1, 'from a later version', TRUE, x'00', 0 FROM _sqlx_migrations";
    ask_sqlite(&site, newer).unwrap();
    let untouched = std::fs::read(site.database()).unwrap();
    assert!(refusal(&site, &["project", "list"]).contains("written by a newer Goldlens"));
    assert!(std::fs::read(site.database()).unwrap() == untouched);

    std::fs::rename(copy, site.database()).unwrap();
    assert_eq!(ask_sqlite(&site, latest).unwrap(), ["18"]);
    assert_eq!(ask_sqlite(&site, versions).unwrap(), upgraded);
}

#[test]
fn an_upgrade_that_fails_changes_nothing_and_none_replaces_an_earlier_copy() {
    let (site, _) = of_migration_18();
    let copies = || {
        let names = std::fs::read_dir(site.path("")).unwrap().map(|entry| entry.unwrap().path());
        Vec::from_iter(names.filter(|name| name.to_string_lossy().contains(".before-")))
    };
    let latest = "SELECT CAST(MAX(version) AS TEXT) FROM _sqlx_migrations";
    let old = std::fs::read(site.database()).unwrap();
    // In the way of the second of its pending migrations.
    ask_sqlite(&site, "CREATE TABLE webhook (id INTEGER)").unwrap();
    assert!(refusal(&site, &["project", "list"]).contains("webhook"));
    assert_eq!((ask_sqlite(&site, latest).unwrap(), copies()), (vec!["18".to_owned()], Vec::new()));

    write(&site, "goldlens.db", &old);
    site.run(&["project", "list"]).unwrap();
    let first = copies().remove(0);
    std::fs::write(&first, "worked in since").unwrap();
    write(&site, "goldlens.db", &old);
    site.run(&["project", "list"]).unwrap();
    assert_eq!((std::fs::read_to_string(first).unwrap().as_str(), copies().len()), ("worked in since", 2));
}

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
