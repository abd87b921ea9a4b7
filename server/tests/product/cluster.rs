//! Several servers on one database.

use std::path::Path;
use std::time::{Duration, Instant};

use goldlens_bench::{Client, Trial};
use serde_json::{Value, json};

use crate::transfer::send_form;
use crate::world::{LAYER, PASSWORD, Person, World, sign_in, span, with_session};

/// Each is answered from something that a server keeps in memory.
const REMEMBERED: [&str; 8] = [
    "schema",
    "search?words=Oslo",
    "audit",
    "scores",
    "link-audit",
    "nil-clusters",
    "entities?search=Bergen",
    "progress",
];

#[test]
fn two_hundred_annotators_lose_nothing_to_a_killed_server_a_crashed_database_or_a_frozen_server() {
    if std::env::var_os("GOLDLENS_TEST_POSTGRES").is_some() {
        let trial = Trial { people: 200, units: 150, documents: 1000 };
        let report = trial.run(Path::new(env!("CARGO_BIN_EXE_goldlens"))).unwrap();
        assert_eq!(report.submissions, 450);
        assert!(report.retries > 0 && report.jobs_taken_up_again > 0, "the failures missed: {report:?}");
    }
}

#[test]
fn servers_share_sessions_throttling_leases_and_jobs() {
    let world = World::with_texts(&["Oslo won"]);
    let other = world.site.start(&["serve"]).unwrap();
    let [here, there] =
        [&world.server, &other].map(|server| Client::new(&server.url).with("origin", &server.url));
    world.add_with_password("one", "annotator");
    let signed_in = sign_in(&here, "one", PASSWORD);
    let [one_here, one_there] = [&here, &there].map(|client| Person(with_session(client, &signed_in)));

    let task = one_there.next().unwrap();
    let draft = json!({ "spans": [span(0, 4, "LOC")] });
    one_there.act(&task, "draft", draft.clone()).ok().unwrap();
    let again = one_here.next().unwrap();
    assert_eq!((&again["id"], &again["draft"]["spans"]), (&task["id"], &draft["spans"]));
    assert!(world.member("two", "annotator").next().is_some());
    assert_eq!(world.member("three", "annotator").next(), None, "both slots are held");
    one_here.post("/sign-out", json!(null));
    assert_eq!(one_there.act(&task, "renew", json!(null)).status, 401);

    for client in [&here, &there].repeat(5) {
        assert_eq!(sign_in(client, "one", "a wrong password").status, 401);
    }
    assert_eq!([&here, &there].map(|client| sign_in(client, "one", PASSWORD).status), [429, 429]);

    let token = world.site.add_member("p", "manager", "manager").unwrap();
    let [here, there] = [&world.server, &other].map(|server| Person::new(server, &token));
    let table = ("gold.csv", "id,text,start,end,label\ng1,Rome lost,0,4,LOC\n");
    let upload = send_form(&here, "/api/v1/projects/p/jobs/preview", &[table], &[("as", "gold")]).json();
    there.0.send("POST", &format!("/api/v1/jobs/{}/start", upload["job"]["id"]), b"").unwrap().ok().unwrap();
    assert_eq!(ended(&here, &upload["job"])["result"]["import"]["gold_units"], 1);
    let export = ended(&there, &here.post("/api/v1/projects/p/jobs/export", json!({})).json());
    assert!(there.get(&format!("/api/v1/jobs/{}/result", export["id"])).text().contains("Rome lost"));
}

fn ended(person: &Person, job: &Value) -> Value {
    let job = person.get(&format!("/api/v1/jobs/{}?wait=60", job["id"])).json();
    assert_eq!(job["state"], "done", "{job}");
    job
}

/// Adds gold, and replaces the run, the knowledge base and the model.
fn change_everything(manager: &Person, round: usize, label: &str) {
    let marked = |start: usize, end: usize, link: &str| json!({ "start": start, "end": end, "label": label, "link": link });
    // A model suggests only once it has been scored on fifty mentions.
    let pair = |at: usize| {
        [
            marked(at, at + 4, &format!("NIL:oslo-{round}")),
            marked(at + 10, at + 16, "https://example.org/bergen-1"),
        ]
    };
    let (text, spans) = ("Oslo beat Bergen. ".repeat(13), Vec::from_iter((0..13).flat_map(|n| pair(18 * n))));
    let line = |n| json!({ "id": format!("{round}-{n}"), "text": text, "layers": { "entities": { "spans": spans } } });
    let documents: String = (0..10 * round * round).map(|n| format!("{}\n", line(n))).collect();
    for kind in ["gold", "run:system"] {
        send_form(manager, "/api/v1/projects/p/import", &[("g.jsonl", &documents)], &[("as", kind)])
            .ok()
            .unwrap();
    }
    let table = format!("id,label\nhttps://example.org/bergen-{round},Bergen\n");
    let building =
        send_form(manager, "/api/v1/projects/p/knowledge-bases", &[("kb.csv", &table)], &[("name", "towns")]);
    ended(manager, &building.ok().unwrap().json());
    let model = || manager.get(&format!("{LAYER}/model/file")).body;
    let before = model();
    manager.post(&format!("{LAYER}/model/train"), json!(null)).ok().unwrap();
    eventually("a model is trained", || model() != before);
}

fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn what_a_server_remembers_follows_changes_made_through_another() {
    let world = World::with_texts(&["Oslo beat Bergen"; 2]);
    let token = world.site.add_member("p", "manager", "manager").unwrap();
    let other = world.site.start(&["serve"]).unwrap();
    let [changer, reader] = [&world.server, &other].map(|server| Person::new(server, &token));
    let ask = |person: &Person, call| {
        let mut answer = person.get(&format!("{LAYER}/{call}")).ok().unwrap().json();
        answer.pointer_mut("/setting/scored_at").map(Value::take);
        answer
    };
    let suggested_label = |name| {
        let annotator = Person::new(&other, &world.site.add_member("p", name, "annotator").unwrap());
        annotator.next().unwrap()["suggestions"]["spans"][0]["label"].clone()
    };
    let change = |path: &str, body: Value| {
        changer.0.send("PATCH", path, body.to_string().as_bytes()).unwrap().ok().unwrap()
    };
    change(LAYER, json!({ "withheld_percent": 0 }));
    change(&format!("{LAYER}/model"), json!({ "threshold": 0 }));
    change_everything(&changer, 1, "LOC");
    assert_eq!(suggested_label("one"), "LOC");
    let before = REMEMBERED.map(|call| ask(&reader, call));

    change(LAYER, json!({ "rename": { "LOC": "PLACE" } }));
    change_everything(&changer, 2, "ORG");
    // One of them is given the first unit, whose suggestion is stored.
    assert!(["two", "three"].map(suggested_label).contains(&json!("ORG")));
    let newcomer = world.site.start(&["serve"]).unwrap();
    let fresh = Person::new(&newcomer, &token);
    for (call, before) in REMEMBERED.into_iter().zip(before) {
        let is_current = || {
            let answer = ask(&reader, call);
            answer != before && answer == ask(&fresh, call)
        };
        eventually(&format!("{call} is as a new server has it"), is_current);
    }
}
