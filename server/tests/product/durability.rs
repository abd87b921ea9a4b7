use std::sync::Mutex;
use std::time::Duration;

use goldlens_bench::Client;
use serde_json::{Value, json};

use crate::world::{LAYER, Person, World, installation, span, write};

#[test]
fn killing_the_server_under_load_loses_no_acknowledged_submit() {
    let texts: Vec<String> = (0..600).map(|n| format!("Oslo won game {n}")).collect();
    let World { mut server, site } = World::with_texts(&texts);
    let tokens: Vec<String> =
        (0..6).map(|n| site.add_member("p", &format!("w{n}"), "annotator").unwrap()).collect();
    let acknowledged: Mutex<Vec<(&String, Value)>> = Mutex::default();
    let spans = json!([span(0, 4, "LOC")]);

    for round in 1..=5 {
        let url = server.url.clone();
        let work = |token| -> anyhow::Result<()> {
            let client = Client::with_token(&url, String::as_str(token));
            loop {
                let id = client.post(&format!("{LAYER}/next"), &json!(null))?.ok()?.json()["id"].clone();
                client.post(&format!("/api/v1/tasks/{id}/submit"), &json!({ "spans": spans }))?.ok()?;
                acknowledged.lock().unwrap().push((token, id));
            }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = tokens.iter().map(|token| scope.spawn(|| work(token))).collect();
            while acknowledged.lock().unwrap().len() < round * 37 {
                assert!(!workers.iter().any(|worker| worker.is_finished()), "a worker was refused");
                std::thread::sleep(Duration::from_millis(1));
            }
            // Dropping it sends SIGKILL.
            drop(server);
        });
        server = site.start(&["serve"]).unwrap();
    }

    for (token, id) in acknowledged.into_inner().unwrap() {
        let task = Person::new(&server, token).get(&format!("/api/v1/tasks/{id}")).json();
        assert_eq!(
            (&task["submitted"]["revision"], &task["submitted"]["spans"]),
            (&json!(1), &spans),
            "task {id}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_killed_import_leaves_nothing_and_can_be_run_again() {
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    let server = site.start(&["serve"]).unwrap();
    let manager = Person::new(&server, &site.add_member("p", "manager", "manager").unwrap());
    let lines: String = (0..30_000)
        .map(|n| format!("{}\n", json!({ "id": n, "text": format!("Oslo won game {n}") })))
        .collect();
    let total = || manager.get(&format!("{LAYER}/progress")).json()["stages"]["total"].clone();

    // It is killed early among its fifteen steps.
    write(&site, "texts.jsonl", lines);
    let mut import = site.command(&["import", "p", "texts.jsonl"]).spawn().unwrap();
    while manager.get(&format!("{LAYER}/batches")).json()[0]["documents"].as_u64().unwrap_or(0) == 0 {
        assert!(import.try_wait().unwrap().is_none(), "the import ended early");
        std::thread::sleep(Duration::from_millis(20));
    }
    import.kill().unwrap();
    import.wait().unwrap();
    assert_eq!(total(), 0);

    site.run(&["import", "p", "texts.jsonl"]).unwrap();
    assert_eq!(total(), 30_000);
}
