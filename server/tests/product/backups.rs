//! Backups and projects' archives, on the demo's data.

use std::path::Path;

use goldlens_bench::{Client, Installation, Server};
use serde_json::{Value, json};

use crate::world::{PASSWORD, World, installation, refusal, sign_in, span, with_session, write};

const SAMPLE: &str = "Sample (model-labelled)";
const LAYERS: &str = "Seven layers (model-labelled)";
const READS: [&str; 13] = [
    "progress",
    "agreement",
    "guideline",
    "guideline/versions",
    "questions",
    "label-requests",
    "proposals",
    "units?show=all",
    "pilots",
    "runs",
    "model/uptake",
    "audit",
    "search?words=the",
];

fn on_sqlite() -> Installation {
    Installation::new(Path::new(env!("CARGO_BIN_EXE_goldlens")), None).unwrap()
}

fn path(site: &Installation, name: &str) -> String {
    site.path(name).display().to_string()
}

fn exports(site: &Installation, project: &str, has_release: bool) -> Vec<String> {
    let sources: &[&[&str]] = match has_release {
        true => &[&[], &["--lens", "omax"], &["--release", "v1", "--lens", "max"]],
        false => &[&[]],
    };
    let export =
        |source: &&[&str]| site.run(&[&["export", project, "--to", "jsonl", "-o", "-"], *source].concat());
    sources.iter().map(|source| export(source).unwrap()).collect()
}

fn reads(server: &Server, token: &str, project: &str) -> Vec<Value> {
    let (client, project) = (Client::with_token(&server.url, token.trim()), project.replace(' ', "%20"));
    let read = |call| client.get(&format!("/api/v1/projects/{project}/layers/entities/{call}")).unwrap();
    READS.map(|call| read(call).ok().unwrap().json()).into()
}

/// Without passwords, and without what follows from ids: intervals, the order of equals, and a sum's last digit.
fn as_anywhere(value: &mut Value) {
    const LOCAL: [&str; 7] = ["id", "unit", "batch", "task", "interval", "has_password", "invited"];
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(as_anywhere);
            items.sort_by_cached_key(Value::to_string);
        }
        Value::Object(fields) => {
            fields.retain(|name, _| !LOCAL.contains(&name.as_str()));
            fields.values_mut().for_each(as_anywhere);
        }
        Value::Number(number) => *value = format!("{:.9}", number.as_f64().unwrap()).into(),
        _ => {}
    }
}

#[test]
fn the_demo_moves_whole_between_databases_and_project_by_project() {
    let origin = on_sqlite();
    let demo = origin.start(&["demo"]).unwrap();
    let folders = origin.path("").read_dir().unwrap().map(|entry| entry.unwrap().path().join("demo.db"));
    let database = folders.into_iter().find(|path| path.exists()).unwrap().display().to_string();
    let run = |arguments: &[&str]| origin.run(&[arguments, &["--database", &database]].concat()).unwrap();
    run(&["release", "create", SAMPLE, "v1", "--versions"]);
    let token = run(&["user", "token", "manager"]);
    let gold = run(&["export", SAMPLE, "--to", "jsonl", "-o", "-"]);
    let seen = reads(&demo, &token, SAMPLE);
    run(&["backup", "first"]);
    drop(demo);

    let (between, last) = (installation(), on_sqlite());
    between.run(&["restore", &path(&origin, "first")]).unwrap();
    between.run(&["backup", "second"]).unwrap();
    last.run(&["restore", &path(&between, "second")]).unwrap();
    let (sample, layers) = (exports(&last, SAMPLE, true), exports(&last, LAYERS, false));
    assert_eq!((&sample[0], &exports(&between, SAMPLE, true)), (&gold, &sample));
    assert_eq!(reads(&between.start(&["serve"]).unwrap(), &token, SAMPLE), seen);

    // A project and its people are there first, so that no id stays as it was.
    let busy = World::with_texts(&["Oslo won."]);
    let (site, namesake) = (&busy.site, busy.member("judge", "annotator"));
    namesake.work(&json!([span(0, 4, "LOC")]));
    between.run(&["project", "archive", LAYERS, "-o", "layers"]).unwrap();
    between.run(&["project", "archive", SAMPLE, "-o", "sample"]).unwrap();
    let people = site.run(&["project", "open", &path(&between, "layers")]).unwrap();
    assert!(
        people.contains("judge\tjudge+archived\tnew") && people.contains("checker\tchecker\tnew"),
        "{people}"
    );
    assert_eq!(namesake.get("/api/v1/projects").json().as_array().unwrap().len(), 1);
    // A server would soon train the model again.
    drop(busy.server);
    site.run(&["project", "open", &path(&between, "sample"), "--match-names"]).unwrap();
    assert!(refusal(site, &["project", "open", &path(&between, "sample")]).contains("another name"));
    assert_eq!((exports(site, SAMPLE, true), exports(site, LAYERS, false)), (sample, layers));
    let model = |site: &Installation| {
        site.command(&["model", "download", SAMPLE, "-o", "-"]).output().unwrap().stdout
    };
    assert!(!model(site).is_empty() && model(site) == model(&last));

    let (token, server) = (site.run(&["user", "token", "manager"]).unwrap(), site.start(&["serve"]).unwrap());
    for (call, (mut opened, mut original)) in
        READS.iter().zip(reads(&server, &token, SAMPLE).into_iter().zip(seen))
    {
        [&mut opened, &mut original].into_iter().for_each(as_anywhere);
        assert_eq!(opened, original, "{call}");
    }
}

#[test]
fn a_damaged_backup_leaves_nothing_and_nothing_is_overwritten() {
    let origin = on_sqlite();
    origin.run(&["project", "create", "p"]).unwrap();
    for database in ["goldlens.db", "goldlens.db-wal"] {
        assert!(refusal(&origin, &["backup", database]).contains("is a database"));
    }
    origin.run(&["backup", "whole"]).unwrap();
    origin.run(&["project", "archive", "p", "-o", "archive"]).unwrap();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&origin.path("whole").metadata().unwrap()) & 0o777,
        0o600
    );
    assert!(refusal(&origin, &["restore", "whole"]).contains("already holds"));
    assert!(refusal(&origin, &["project", "open", "whole"]).contains("goldlens restore"));

    let (site, whole) = (installation(), origin.command(&["backup", "-"]).output().unwrap().stdout);
    let mut flipped = whole.clone();
    flipped[whole.len() - 20] ^= 1;
    for (bytes, cause) in [
        (&whole[..whole.len() - 14], "ends too early"),
        (&flipped, "is damaged"),
        (&[&whole[..], b"\n"].concat(), "after its end"),
        (b"", "not a file that"),
        (&std::fs::read(origin.path("archive")).unwrap(), "project open"),
    ] {
        write(&site, "damaged", bytes);
        let said = refusal(&site, &["restore", "damaged"]);
        assert!(said.contains(cause) && !site.path("goldlens.db").exists(), "{said}");
    }
    write(&site, "whole", whole);
    site.run(&["restore", "whole"]).unwrap();
    assert_eq!(site.run(&["project", "list"]).unwrap(), "p\tentities\n");
}

#[test]
fn an_old_database_is_backed_up_as_it_is_and_restored_where_a_server_has_run() {
    let old = on_sqlite();
    write(&old, "goldlens.db", include_bytes!("../stored/migration-8.db"));
    old.run(&["backup", "old"]).unwrap();
    let mut files = old.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!files.any(|name| name.to_string_lossy().contains("before")), "it was migrated");
    for source in ["old", "goldlens.db"] {
        let site = installation();
        drop(site.start(&["serve"]).unwrap());
        site.run(&["restore", &path(&old, source)]).unwrap();
        let export = site.run(&["export", "news", "--release", "v1", "--to", "jsonl", "-o", "-"]).unwrap();
        assert_eq!(export, include_str!("../stored/migration-8.jsonl"));
    }
}

#[test]
fn stored_files_of_the_first_format_are_still_read() {
    let site = installation();
    write(&site, "backup", include_bytes!("../stored/format-1.backup"));
    write(&site, "archive", include_bytes!("../stored/format-1.goldlens"));
    site.run(&["restore", "backup"]).unwrap();
    site.run(&["project", "open", "archive", "--name", "copy"]).unwrap();
    for project in ["news", "copy"] {
        assert_eq!(exports(&site, project, false), [include_str!("../stored/migration-8.jsonl")]);
    }
}

#[test]
fn an_administrator_who_does_not_annotate_downloads_and_opens_archives() {
    let world = World::with_texts(&["Oslo won."]);
    world.add_with_password("lead", "manager");
    world.site.run(&["user", "add", "admin", "--admin"]).unwrap();
    let admin =
        Client::with_token(&world.server.url, world.site.run(&["user", "token", "admin"]).unwrap().trim());
    let archive = admin.get("/api/v1/projects/p/archive").unwrap().ok().unwrap().body;
    let open = |client: &Client, archive: &[u8]| {
        let name = "--x\r\nContent-Disposition: form-data; name=\"name\"\r\n\r\ncopy\r\n";
        let file = "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"p.goldlens\"\r\n\r\n";
        let body = [name.as_bytes(), file.as_bytes(), archive, b"\r\n--x--\r\n"].concat();
        client
            .with("content-type", "multipart/form-data; boundary=x")
            .send("POST", "/api/v1/archives", &body)
            .unwrap()
    };
    let lead = with_session(&world.stranger(), &sign_in(&world.stranger(), "lead", PASSWORD));
    assert_eq!(lead.get("/api/v1/projects/p/archive").unwrap().status, 403);
    assert_eq!(open(&admin, &archive[..archive.len() - 1]).status, 422);
    let opened = open(&admin, &archive);
    assert_eq!((opened.status, &opened.json()["people"][0]["account"]), (201, &json!("lead+archived")));
    assert_ne!(sign_in(&world.stranger(), "lead+archived", PASSWORD).status, 303);
    assert_eq!(lead.get("/api/v1/projects/copy").unwrap().status, 404);

    world.site.run(&["project", "member", "p", "admin", "--role", "annotator"]).unwrap();
    assert_eq!(admin.get("/api/v1/projects/p/archive").unwrap().status, 403);
}
