use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::transfer::send_form;
use crate::world::{LAYER, Person, World};

const JOBS: &str = "/api/v1/projects/p/jobs";
/// Enough for an import or an export to be caught in the middle.
const MANY: usize = 12_000;

fn many_gold_documents() -> String {
    let spans = json!([{ "start": 0, "end": 4, "label": "LOC" }]);
    let line = |n| json!({ "id": format!("d{n}"), "text": "Oslo won", "layers": { "entities": { "spans": spans } } });
    (0..MANY).map(|n| format!("{}\n", line(n))).collect()
}

fn address(job: &Value, rest: &str) -> String {
    format!("/api/v1/jobs/{}{rest}", job["id"])
}

fn ended(person: &Person, job: &Value) -> Value {
    let look = || person.get(&address(job, "?wait=60")).ok().unwrap().json();
    let has_ended = |job: &Value| job["state"] != "queued" && job["state"] != "running";
    // On a busy machine one wait is not enough.
    std::iter::repeat_with(look).take(5).find(has_ended).expect("the job ends")
}

fn start_large_import(person: &Person) -> Value {
    let file = ("many.jsonl", &*many_gold_documents());
    let job = send_form(person, &format!("{JOBS}/import"), &[file], &[("as", "gold")]).ok().unwrap().json();
    let start = Instant::now();
    let is_filling = |batch: &Value| batch["released"] == false && batch["documents"].as_u64() > Some(0);
    while !person.get(&format!("{LAYER}/batches")).json().as_array().unwrap().iter().any(is_filling) {
        assert!(start.elapsed() < Duration::from_secs(60), "the import was never seen under way");
        std::thread::sleep(Duration::from_millis(5));
    }
    job
}

fn gold_units(person: &Person) -> Value {
    person.get(&format!("{LAYER}/progress")).json()["stages"]["gold"].clone()
}

#[test]
fn jobs_survive_the_death_of_their_server() {
    let World { server, site } = World::with_texts::<&str>(&[]);
    let token = site.add_member("p", "manager", "manager").unwrap();
    let import = start_large_import(&Person::new(&server, &token));
    // Dropping it sends SIGKILL.
    drop(server);

    let server = site.start(&["serve"]).unwrap();
    let manager = Person::new(&server, &token);
    assert_eq!(gold_units(&manager), 0, "no half import is seen");
    let import = ended(&manager, &import);
    let report = &import["result"]["import"];
    assert_eq!(
        (&import["attempts"], &report["documents"], &report["unchanged"]),
        (&json!(2), &json!(MANY), &json!(0))
    );
    assert_eq!(gold_units(&manager), MANY);

    let export = manager.post(&format!("{JOBS}/export"), json!({})).ok().unwrap().json();
    while manager.get(&address(&export, "")).json()["state"] == "queued" {}
    drop(server);
    let server = site.start(&["serve"]).unwrap();
    let manager = Person::new(&server, &token);
    let export = ended(&manager, &export);
    assert_eq!(
        (&export["attempts"], &export["done"], &export["total"]),
        (&json!(2), &json!(MANY), &json!(MANY))
    );
    let file = manager.get(&address(&export, "/result")).text();
    assert!(file == site.run(&["export", "p", "--to", "jsonl", "-o", "-"]).unwrap());
    assert_eq!(file.lines().count(), MANY);
}

#[test]
fn a_cancelled_import_leaves_nothing_and_can_be_started_again() {
    let world = World::with_texts::<&str>(&[]);
    let manager = world.member("manager", "manager");
    let job = start_large_import(&manager);
    manager.post(&address(&job, "/cancel"), json!(null)).ok().unwrap();
    assert_eq!(
        (ended(&manager, &job)["state"].clone(), gold_units(&manager)),
        (json!("cancelled"), json!(0))
    );

    assert_eq!(manager.0.send("POST", &address(&job, "/start"), b"").unwrap().status, 202);
    assert_eq!(ended(&manager, &job)["result"]["import"]["documents"], MANY);
    assert_eq!(gold_units(&manager), MANY);
}

#[test]
fn a_script_previews_an_upload_and_then_imports_it() {
    let world = World::with_texts::<&str>(&[]);
    let manager = world.member("manager", "manager");
    let table = ("gold.csv", "id,text,start,end,label\ng1,Oslo won,0,4,CITY\n");
    let upload = send_form(&manager, &format!("{JOBS}/preview"), &[table], &[]).json();
    assert_eq!((&upload["job"]["state"], &upload["ignored_mentions"]), (&json!("uploaded"), &json!(1)));
    let job = &upload["job"];

    let again = send_form(&manager, &address(job, "/preview"), &[], &[("as", "gold")]).json();
    assert_eq!(again["preview"]["labels"][0]["name"], "CITY");
    assert!(
        manager.get(&address(job, "/findings")).text().contains("gold.csv,2,g1,set aside,unknown label,CITY")
    );
    assert_eq!(manager.post(&address(job, "/start"), json!({ "as": "text" })).status, 422);
    assert_eq!(world.member("other", "manager").get(&address(job, "/findings")).status, 404);

    send_form(&manager, &address(job, "/start"), &[], &[("as", "gold"), ("label:CITY", "LOC")]).ok().unwrap();
    assert_eq!(ended(&manager, job)["result"]["import"]["gold_units"], 1);
    assert_eq!(manager.0.send("DELETE", &address(job, ""), b"").unwrap().status, 204);
    assert_eq!(manager.get(JOBS).json(), json!([]));
}
