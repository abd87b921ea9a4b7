//! Sets and statistics, through the commands and the API.

use serde_json::{Value, json};

use crate::world::*;

/// Twenty gold documents, in two partitions.
fn with_gold() -> World {
    let world = World::with_texts::<&str>(&[]);
    let line = |number: usize| {
        let spans = [span(0, 4, ["LOC", "ORG"][number % 2])];
        let partition = ["news", "talk"][number / 10];
        let layers = json!({ "entities": { "spans": spans } });
        json!({ "id": format!("d{number}"), "text": format!("Oslo won {number}"), "partition": partition, "layers": layers }).to_string()
    };
    write(&world.site, "gold.jsonl", (0..20).map(line).collect::<Vec<_>>().join("\n"));
    world.site.run(&["import", "p", "gold.jsonl", "--as", "gold"]).unwrap();
    world
}

#[test]
fn commands_draw_sets_that_export_reads() {
    let world = with_gold();
    let set =
        |arguments: &str| world.site.run(&[vec!["set"], arguments.split(' ').collect()].concat()).unwrap();
    assert_eq!(set("sample p pilot --size 20% --seed 3").trim(), "pilot\t4\tSample of 20%, seed 3");
    assert!(refusal(&world.site, &["set", "sample", "p", "pilot", "--size", "2"]).contains("already a set"));
    assert!(refusal(&world.site, &["set", "sample", "p", "x", "--size", "1%"]).contains("no document"));
    set("split p --shares 70,0,30 --prefix v1");
    assert_eq!(lines_of_json(&world.export(&["--to", "jsonl", "--set", "v1-test"])).len(), 6);
    assert!(set("core p core --size 4").contains("Closer than"));
    set("first p pilot");
    set("move p --set pilot --to trial");
    set("delete p pilot");

    let names: Vec<Value> = serde_json::from_str(&set("list p --json")).unwrap();
    assert_eq!(names.iter().map(|set| &set["name"]).collect::<Vec<_>>(), ["core", "v1-test", "v1-train"]);
    let statistics = set("stats p");
    assert!(statistics.contains("whole\t\tmin\t20\t60\t60\t20\t0\t0\t0\tLOC 10, ORG 10"), "{statistics}");
    assert!(statistics.contains("partition\ttrial\tmax\t4\t12\t"), "{statistics}");
}

#[test]
fn the_api_shapes_a_corpus_for_its_managers() {
    let world = with_gold();
    let (manager, judge) = (world.member("manager", "manager"), world.member("judge", "judge"));
    let (sets, corpus) = ("/api/v1/projects/p/sets", "/api/v1/projects/p/layers/entities/corpus");
    let recipe =
        json!({ "kind": "core", "name": "core", "layer": "entities", "size": { "percent": 20 }, "seed": 1 });
    let statuses = [
        judge.post(sets, recipe.clone()),
        judge.get(corpus),
        manager.post(sets, recipe.clone()),
        manager.post(sets, recipe.clone()),
        manager.post(&format!("{sets}?replace=true"), recipe),
        manager.post("/api/v1/projects/p/layers/entities/sets/core/order", json!({ "first": true })),
    ];
    assert_eq!(statuses.map(|reply| reply.status), [403, 403, 201, 409, 201, 204]);

    let details = manager.get(&format!("{sets}/core")).json();
    assert_eq!((&details["documents"], &details["origin"]["by"]), (&json!(4), &json!("manager")));
    assert_eq!(details["report"]["properties"][1]["distance"], 0.0);
    let moved =
        manager.post("/api/v1/projects/p/documents/partition", json!({ "set": "core", "partition": "core" }));
    assert_eq!(moved.json(), json!({ "documents": 4 }));
    let figures = &manager.get(corpus).json()["figures"];
    assert_eq!(figures["partitions"]["core"]["gold"]["omax"]["labels"], json!({ "LOC": 2, "ORG": 2 }));

    assert_eq!(manager.0.send("DELETE", &format!("{sets}/core"), b"").unwrap().status, 204);
    assert_eq!(manager.get(sets).json(), json!([]));
}
