use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::world::{LAYER, Person, World, lines_of_json, span};

#[test]
fn offsets_are_code_points_from_the_task_to_every_export() {
    for (text, start, end, words) in [
        ("🎉 Oslo won", 2, 6, "Oslo"),
        ("Hi.\r\nOslo won", 5, 9, "Oslo"),
        ("زار Oslo أمس", 4, 8, "Oslo"),
        ("𠮷田 came", 0, 2, "𠮷田"),
    ] {
        let world = World::with_texts(&[text]);
        let spans = json!([{ "start": start, "end": end, "label": "LOC", "text": words }]);
        let stages = [("one", "annotator"), ("two", "annotator"), ("three", "judge")]
            .map(|(name, role)| world.member(name, role).work(&spans));
        assert_eq!(stages.map(|task| task["stage"].clone()), ["annotate", "annotate", "cross_check"]);

        for format in ["jsonl", "csv", "tsv", "nif"] {
            world.site.run(&["export", "p", "--to", format, "-o", "gold"]).unwrap();
            let read_back =
                world.site.run(&["convert", "gold", "--from", format, "--to", "jsonl", "-o", "-"]).unwrap();
            let document = &lines_of_json(&read_back)[0];
            let found = &document["layers"]["entities"]["spans"][0];
            assert_eq!(
                json!([document["text"], found["start"], found["end"], found["text"]]),
                json!([text, start, end, words]),
                "{format}"
            );
        }
    }
}

#[test]
fn a_bad_submission_is_named_and_changes_nothing() {
    let world = World::with_texts(&["🎉 Oslo won"]);
    let annotator = world.member("one", "annotator");
    let task = annotator.next().unwrap();
    for (body, expected) in [
        (
            json!({ "spans": [{ "start": 3, "end": 7, "label": "LOC", "text": "Oslo" }] }),
            "holds \"slo \", not \"Oslo\"",
        ),
        (json!({ "spans": [span(2, 60, "LOC")] }), "outside the text"),
        (json!({ "spans": [span(6, 2, "LOC")] }), "ends before it starts"),
        (json!({ "spans": [span(2, 6, "CITY")] }), "\"CITY\""),
        (json!({ "spans": [{ "start": 2, "end": 6, "label": "LOC", "link": "Oslo" }] }), "is not a link"),
        (
            json!({ "spans": [{ "start": 2, "end": 6, "label": "LOC", "link": "javascript:x" }] }),
            "is not a link",
        ),
        (json!({ "spans": [{ "start": 2, "end": 99_999_999_999u64, "label": "LOC" }] }), "spans[0].end"),
        (json!({ "span": [span(2, 6, "LOC")] }), "unknown field `span`"),
        (
            json!({ "spans": [{ "start": 2, "end": 6, "label": "LOC", "uri": "dbr:Oslo" }] }),
            "unknown field `spans.0.uri`",
        ),
        (json!({}), "missing field `spans`"),
    ] {
        let reply = annotator.act(&task, "submit", body);
        assert_eq!(reply.status, 422, "{}", reply.text());
        assert!(reply.json()["message"].as_str().unwrap().contains(expected), "{}", reply.text());
    }
    let oversized =
        annotator.0.send("POST", &format!("/api/v1/tasks/{}/submit", task["id"]), &vec![b' '; (8 << 20) + 1]);
    assert_eq!(oversized.unwrap().json()["error"], "too_large");
    assert_eq!(annotator.next().unwrap()["id"], task["id"]);
}

#[test]
fn a_retry_is_harmless_and_a_change_names_what_it_replaces() {
    let world = World::with_texts(&["Oslo won"]);
    let annotator = world.member("one", "annotator");
    let task = annotator.next().unwrap();
    let submit = |body: Value| annotator.act(&task, "submit", body);
    let (first, second) = (json!([span(0, 4, "ORG")]), json!([span(0, 4, "LOC")]));

    for _ in 0..2 {
        assert_eq!(submit(json!({ "spans": first })).json(), json!({ "counted": true, "revision": 1 }));
    }
    assert_eq!(submit(json!({ "spans": second })).status, 409);
    assert_eq!(submit(json!({ "spans": second, "replaces": 1 })).json()["revision"], 2);
    assert_eq!(submit(json!({ "spans": first })).json()["revision"], 1);
    assert_eq!(annotator.act(&task, "draft", json!({ "spans": [] })).status, 409);
    assert_eq!(annotator.get(&format!("/api/v1/tasks/{}", task["id"])).json()["submitted"]["spans"], second);
}

#[test]
fn thirty_two_workers_on_two_servers_give_each_unit_two_annotators_and_a_third_reviewer() {
    let texts: Vec<String> = (0..150).map(|n| format!("Oslo won game {n}")).collect();
    let world = World::with_texts(&texts);
    let second = world.site.start(&["serve"]).unwrap();
    let join = |n: usize| {
        Person::new(
            [&world.server, &second][n % 2],
            &world.site.add_member("p", &format!("w{n}"), "annotator").unwrap(),
        )
    };
    let workers: Vec<Person> = (0..32).map(join).collect();

    let work = |number: usize| {
        let spans = json!({ "spans": [span(0, 4, if number.is_multiple_of(5) { "ORG" } else { "LOC" })] });
        let mut done = Vec::new();
        while let Some(task) = workers[number].next() {
            let version = task["versions"].get(0).unwrap_or(&spans).clone();
            assert_eq!(workers[number].act(&task, "submit", version).json()["counted"], true);
            done.push((task["document"].to_string(), task["stage"] == "annotate", number));
        }
        done
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..32).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    // A worker stops at its first empty answer, so the last units may still need someone.
    done.extend((0..32).chain(0..32).flat_map(work));

    let mut by_unit: BTreeMap<String, (usize, usize, BTreeSet<usize>)> = BTreeMap::new();
    for (document, is_annotation, worker) in done {
        let (annotations, reviews, people) = by_unit.entry(document).or_default();
        *if is_annotation { annotations } else { reviews } += 1;
        people.insert(worker);
    }
    assert_eq!(by_unit.len(), texts.len());
    assert!(
        by_unit
            .values()
            .all(|(annotations, reviews, people)| (*annotations, *reviews, people.len()) == (2, 1, 3)),
        "{by_unit:?}"
    );
    assert_eq!(workers[0].get(&format!("{LAYER}/waiting")).json()["code"], "all_gold");
}

#[test]
fn the_description_covers_the_work_loop_and_has_no_loose_references() {
    let world = World::with_texts(&["Oslo won"]);
    let description = world.stranger().get("/api/v1/openapi.json").unwrap();
    let (text, description) = (description.text(), description.json());
    for path in ["/api/v1/projects/{project}/layers/{layer}/next", "/api/v1/tasks/{id}/submit"] {
        assert!(description["paths"][path]["post"]["responses"]["200"].is_object(), "{path}");
    }
    for reference in text.split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name} is not described");
    }
}

#[test]
fn a_draft_does_not_undo_a_return_to_the_pool() {
    let world = World::with_texts(&["Oslo won"]);
    let annotator = world.member("one", "annotator");
    let task = annotator.next().unwrap();
    world
        .member("manager", "manager")
        .post(&format!("{LAYER}/units/{}/return", task["unit"]), json!(null))
        .ok()
        .unwrap();

    assert_eq!(annotator.act(&task, "draft", json!({ "spans": [span(0, 4, "LOC")] })).json()["held"], false);
    assert_eq!(annotator.next().unwrap()["draft"]["spans"], json!([span(0, 4, "LOC")]));
    annotator.act(&task, "park", json!({ "question": "The city or the club?" })).ok().unwrap();
    assert_eq!(annotator.get(&format!("{LAYER}/waiting")).json()["code"], "parked");
}

#[test]
fn a_report_and_a_history_say_what_became_of_the_unit() {
    let world = World::with_texts(&["Oslo won"]);
    let [one, two, judge] = [("one", "annotator"), ("two", "annotator"), ("judge", "judge")]
        .map(|(name, role)| world.member(name, role));
    let spans = json!([span(0, 4, "LOC")]);
    let unit = format!("{LAYER}/units/{}", [&one, &two, &judge].map(|person| person.work(&spans))[0]["unit"]);

    for (label, answer) in [("LOC", "Checked, and left as it was."), ("ORG", "Corrected.")] {
        one.post(&format!("{unit}/report"), json!({ "text": "It is the club." })).ok().unwrap();
        let correction = judge.post(&format!("{unit}/take"), json!(null)).json();
        judge.act(&correction, "submit", json!({ "spans": [span(0, 4, label)] })).ok().unwrap();
        assert_eq!(
            judge.get(&unit).json()["questions"].as_array().unwrap().last().unwrap()["answer"],
            answer
        );
    }
    judge.post(&format!("{unit}/reopen"), json!({})).ok().unwrap();
    assert_eq!(one.get(&format!("{LAYER}/history")).json()[0]["counted"], false);
}
