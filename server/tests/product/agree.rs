//! `agree`, and the same figures from a project.

use goldlens_bench::Installation;
use serde_json::{Value, json};

use crate::world::{LAYER, World, installation, refusal, span, write};

const TEXT: &str = "Oslo beat Real Madrid";

fn line(id: &str, layer: Value) -> String {
    format!("{}\n", json!({ "id": id, "text": TEXT, "layers": { "entities": layer } }))
}

fn agree(site: &Installation, arguments: &[&str]) -> Value {
    serde_json::from_str(&site.run(&[&["agree", "--json"], arguments].concat()).unwrap()).unwrap()
}

#[test]
fn files_and_a_project_give_the_same_figures() {
    let versions = [
        json!([span(0, 4, "LOC"), span(10, 21, "ORG"), span(15, 21, "LOC")]),
        json!([span(0, 4, "ORG"), span(10, 21, "ORG")]),
    ];
    let world = World::with_texts(&[TEXT; 3]);
    for (name, spans) in ["first", "second"].into_iter().zip(&versions) {
        let person = world.member(name, "annotator");
        (0..3).for_each(|_| drop(person.work(spans)));
        let lines = ["d0", "d1", "d2"].map(|id| line(id, json!({ "spans": spans })));
        write(&world.site, &format!("{name}.jsonl"), lines.concat());
    }
    let judge = world.member("judge", "judge");
    let stored = judge.get(&format!("{LAYER}/agreement")).ok().unwrap().json();
    let of_files = agree(&world.site, &["first.jsonl", "second.jsonl"]);

    assert_eq!(stored["exact_f1"], json!({ "value": 0.5, "interval": null, "count": 12, "undefined": null }));
    for measure in
        ["overlap_f1", "link_agreement", "cohen_kappa", "fleiss_kappa", "nominal_alpha", "unitizing_alpha"]
    {
        let [a, b] = [&stored, &of_files]
            .map(|all| (all[measure]["value"].as_f64().map(|v| v as f32), &all[measure]["count"]));
        assert_eq!(a, b, "{measure}");
    }
    assert_eq!(
        of_files["notes"],
        json!([
            "only first.jsonl uses \"LOC\" as a label",
            "left out 3 spans inside others; --nested counts them"
        ])
    );
    assert_eq!(agree(&world.site, &["first.jsonl", "second.jsonl", "--nested"])["exact_f1"]["value"], 0.4);

    let listed = judge.get(&format!("{LAYER}/agreement/units?kind=label&label=LOC&other=ORG")).json();
    assert_eq!(listed["units"][0]["versions"], json!([[span(0, 4, "LOC")], [span(0, 4, "ORG")]]));
    assert_eq!(judge.get(&format!("{LAYER}/agreement/units?kind=label&label=LOC")).status, 422);
    assert_eq!(world.member("third", "annotator").get(&format!("{LAYER}/agreement")).status, 403);
}

#[test]
fn only_what_two_files_cover_is_compared() {
    let site = installation();
    let both = json!({ "spans": [span(0, 4, "LOC"), span(10, 21, "ORG")] });
    write(&site, "a.jsonl", line("a/1", both.clone()) + &line("a/2", both.clone()));
    write(&site, "b.jsonl", line("1", json!({ "spans": [span(0, 4, "LOC")], "covered": [[0, 9]] })));
    write(&site, "c.jsonl", line("3", both));

    let figures = agree(&site, &["a.jsonl", "b.jsonl"]);
    assert_eq!(
        (&figures["exact_f1"]["value"], &figures["token_agreement"]["count"]),
        (&json!(1.0), &json!(2))
    );
    assert_eq!(
        figures["notes"],
        json!([
            "only a.jsonl uses \"ORG\" as a label",
            "left out 1 document that only a.jsonl annotates, such as the id \"2\""
        ])
    );

    assert_eq!(agree(&site, &["a.jsonl", "c.jsonl"])["cohen_kappa"]["undefined"], "no_shared_units");
    assert!(site.run(&["agree", "a.jsonl", "c.jsonl"]).unwrap().starts_with("No shared units"));
}

#[test]
fn iob_files_are_aligned_by_token_or_refused_with_the_place() {
    let site = installation();
    write(&site, "key.conll", "Oslo B-LOC\nbeat O\nRome B-LOC\n\nKim B-PER\nwon O\n");
    write(&site, "respelt.conll", "Osloo B-LOC\nbeat O\nRome O\n\nKim B-PER\nwon O\n");
    write(&site, "short.conll", "Oslo B-LOC\nbeat O\nRome B-LOC\n\nKim B-PER\n");
    write(&site, "other.conll", "A B-LOC\nb O\nc O\n\nd B-PER\ne O\n");

    let figures = agree(&site, &["key.conll", "respelt.conll"]);
    assert_eq!(figures["exact_f1"]["value"], 0.8);
    assert!(figures["notes"][0].as_str().unwrap().starts_with("respelt.conll spells 1 token differently"));
    let text = site.run(&["agree", "key.conll", "respelt.conll"]).unwrap();
    let lines: Vec<String> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in ["Span F1, exact 0.8000 5 mentions", "LOC 1 0 1 0 0"] {
        assert!(lines.iter().any(|line| line == expected), "{text}");
    }

    let message = refusal(&site, &["agree", "key.conll", "short.conll"]);
    assert!(message.contains("short.conll line 5: document \"2\" is not as in key.conll"), "{message}");
    assert_eq!(agree(&site, &["key.conll", "short.conll", "--skip-bad"])["documents"], 1);
    assert!(refusal(&site, &["agree", "key.conll", "other.conll"]).contains("not the same texts"));
}

#[test]
fn the_layer_is_found_or_asked_for() {
    let site = installation();
    let with_layers = |layers: Value| json!({ "text": TEXT, "layers": layers }).to_string();
    write(&site, "one.jsonl", with_layers(json!({ "names": { "spans": [span(0, 4, "LOC")] } })));
    write(&site, "two.jsonl", with_layers(json!({ "names": {}, "senses": {} })));
    write(&site, "plain.txt", TEXT);

    assert_eq!(agree(&site, &["one.jsonl", "one.jsonl"])["layer"], "names");
    let shared = agree(&site, &["two.jsonl", "one.jsonl"]);
    assert_eq!(shared["notes"][0], "left out the layers that some file lacks: senses");
    assert!(
        refusal(&site, &["agree", "two.jsonl", "one.jsonl", "--layer", "roles"])
            .contains("only names, senses; choose one with --layer")
    );
    assert_eq!(agree(&site, &["one.jsonl", "two.jsonl", "--layer", "names"])["exact_f1"]["value"], 0.0);
    assert!(refusal(&site, &["agree", "one.jsonl", "plain.txt"]).contains("plain.txt holds no annotations"));
}

#[test]
fn every_shared_layer_is_measured_as_its_name_says() {
    let site = installation();
    let words = [(0, 4), (5, 9), (10, 21)];
    let spans = |label: &str| -> Vec<Value> {
        let span = |(id, (start, end))| json!({ "id": id, "start": start, "end": end, "label": label });
        ["a", "b", "c"].into_iter().zip(words).map(span).collect()
    };
    let arc = |from: &str, to: &str, label: &str| json!({ "from": from, "to": to, "label": label });
    for (name, relation, chain) in [("one.jsonl", "obj", ["a", "c"]), ("two.jsonl", "obl", ["a", "b"])] {
        let arcs = [arc("b", "a", "nsubj"), arc("root", "b", "root"), arc("b", "c", relation)];
        let layers = json!({
            "dependencies": { "spans": spans("word"), "arcs": arcs },
            "coreference": { "spans": spans("mention"), "chains": [{ "spans": chain }] },
            "contests": { "spans": spans("X"), "arcs": [arc("a", "c", relation)] },
            "entities": { "spans": [span(0, 4, "LOC")] },
        });
        write(&site, name, json!({ "id": "d", "text": TEXT, "layers": layers }).to_string());
    }

    let all = agree(&site, &["one.jsonl", "two.jsonl"]);
    assert_eq!((&all["layer"], &all["exact_f1"]["value"]), (&json!("entities"), &json!(1.0)));
    let value = |layer: &str, name: &str| {
        let measures = all["layers"][layer]["layer_measures"].as_array().unwrap();
        format!("{:.3}", measures.iter().find(|own| own["name"] == name).unwrap()["value"].as_f64().unwrap())
    };
    assert_eq!([value("dependencies", "uas"), value("dependencies", "las")], ["1.000", "0.667"]);
    assert_eq!([value("coreference", "muc"), value("coreference", "b_cubed")], ["0.000", "0.667"]);
    assert_eq!(
        [value("contests", "unlabelled_arcs"), value("contests", "labelled_arcs")],
        ["1.000", "0.000"]
    );

    let text = site.run(&["agree", "one.jsonl", "two.jsonl", "--layer", "dependencies"]).unwrap();
    let lines: Vec<String> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(lines.contains(&"LAS 0.6667 6 words".into()) && !text.contains("kappa"), "{text}");
    assert!(lines.contains(&"obj obl 1".into()), "{text}");
}
