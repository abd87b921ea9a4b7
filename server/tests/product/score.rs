//! `score`, on small files and on published ones, whose folder `GOLDLENS_CORPORA` names.

use std::path::PathBuf;

use goldlens_bench::Installation;
use serde_json::{Value, json};

use crate::world::{installation, refusal, span, write};

const TEXT: &str = "born in Lincoln, Nebraska";

fn score(site: &Installation, arguments: &[&str]) -> Value {
    serde_json::from_str(&site.run(&[&["score", "--json"], arguments].concat()).unwrap()).unwrap()
}

fn ratios(measure: &Value, places: usize) -> String {
    ["precision", "recall", "f1"]
        .map(|name| format!("{:.places$}", measure[name].as_f64().unwrap()))
        .join(" ")
}

fn line(id: &str, language: &str, spans: Value) -> String {
    let layers = json!({ "entities": { "spans": spans } });
    format!("{}\n", json!({ "id": id, "text": TEXT, "language": language, "layers": layers }))
}

#[test]
fn systems_are_compared_by_lens_and_language() {
    let (site, whole, parts) =
        (installation(), json!([span(8, 25, "LOC")]), json!([span(8, 15, "LOC"), span(17, 25, "LOC")]));
    write(&site, "gold", line("1", "en", whole.clone()) + &line("2", "en-GB", whole.clone()));
    write(&site, "a", line("1", "en", whole) + &line("2", "en-GB", json!([])));
    write(&site, "b", line("1", "en", parts.clone()) + &line("2", "en-GB", parts));
    let csv = |options: &[&str]| {
        site.run(&[&["score", "gold", "a", "b", "--table", "csv"], options].concat()).unwrap()
    };

    assert_eq!(
        csv(&["--lens", "all"]),
        "System,MIN,MAX,OMAX\r\na,0.6667,0.0000,0.4000\r\nb,0.0000,1.0000,0.5000\r\n"
    );
    assert!(
        csv(&["--reference", "en"]).ends_with("en,1.0000,1.0000,0.0000,\r\nen-GB,0.0000,0.0000,0.0000,\r\n")
    );
    assert!(csv(&["--errors"]).contains("b,Boundary,1,8,25,\"“Lincoln, Nebraska” LOC\",“Lincoln” LOC\r\n"));
    let report = score(&site, &["gold", "a", "b", "--lens", "max", "--by", "language"]);
    assert_eq!(report["results"][1]["details"]["entities"]["splits"][0]["rows"][1]["group"], "en-GB");
    assert_eq!(
        (&report["tests"][0]["runs"], &report["tests"][0]["difference"]),
        (&json!(["b", "a"]), &json!(1.0))
    );
    assert!(
        refusal(&site, &["score", "gold", "a", "--by", "genre"])
            .contains("gives no genre; it can be split by type, language")
    );
}

#[test]
fn a_text_that_differs_is_named_and_a_missing_one_is_told() {
    let site = installation();
    write(&site, "gold.iob2", "Oslo\tB-LOC\nwon\tO\n\nAnn\tB-PER\nleft\tO\nus\tO\n\nBo\tB-PER\n");
    write(&site, "run.iob2", "Oslo\tB-LOC\nwon\tO\n\nAnn\tB-PER\nus\tO\n");
    let message = refusal(&site, &["score", "gold.iob2", "run.iob2"]);
    assert!(
        message.contains(r#"document "2": at offset 4 the gold reads "left us", and the run "us""#),
        "{message}"
    );

    let text = site.run(&["score", "gold.iob2", "run.iob2", "--skip-bad"]).unwrap();
    assert!(text.contains("lacks 1 of 3 documents, first \"3\". The gold there counts as missed."), "{text}");
    let recall = |policy| {
        score(&site, &["gold.iob2", "run.iob2", "--skip-bad", "--unanswered", policy])["layers"]["entities"]["typed"]["recall"].clone()
    };
    assert_eq!([recall("missed"), recall("left-out")], [0.5, 1.0]);
}

/// `--errors` needs the documents, so with it the files are read whole.
#[test]
fn files_that_are_read_in_step_give_the_same_figures() {
    let site = installation();
    let file = |sentences: usize, wrong: usize| -> String {
        (1..=sentences)
            .map(|at| format!("w{at}\tB-{}\n\n", if at % wrong == 0 { "ORG" } else { "PER" }))
            .collect()
    };
    for (gold, run, recall) in [(256, 256, 0.75), (300, 300, 0.75), (320, 256, 0.6)] {
        write(&site, "gold.iob2", file(gold, 1000));
        write(&site, "run.iob2", file(run, 4));
        let layers = &score(&site, &["gold.iob2", "run.iob2"])["layers"];
        assert_eq!(layers["entities"]["typed"]["recall"], recall);
        assert_eq!(*layers, score(&site, &["gold.iob2", "run.iob2", "--errors"])["layers"]);
    }
}

#[test]
fn answers_take_the_golds_texts() {
    let site = installation();
    let linked = json!([{ "start": 17, "end": 25, "label": "LOC", "link": "dbr:Nebraska" }]);
    write(&site, "gold.jsonl", line("d", "en", linked));
    write(&site, "run.tsv", "d\t17\t24\tQ1553\t1.0\tLOC\n");
    write(&site, "pairs.tsv", "Nebraska\tQ1553\n");
    let apart = score(&site, &["gold.jsonl", "run.tsv"]);
    assert_eq!(apart["layers"]["entities"]["linked"]["f1"], Value::Null);
    assert!(apart["notes"][0].as_str().unwrap().ends_with("--same-as gives such pairs."));
    assert_eq!(
        score(&site, &["gold.jsonl", "run.tsv", "--same-as", "pairs.tsv"])["layers"]["entities"]["linked"]["f1"],
        1.0
    );

    let words = r#"<wf id="d001.s001.t001" lemma="x" pos="N">Oslo</wf><wf id="d001.s001.t002" lemma="x" pos="V">won</wf>"#;
    write(
        &site,
        "task.xml",
        format!(
            r#"<corpus lang="en"><text id="d001"><sentence id="d001.s001">{words}</sentence></text></corpus>"#
        ),
    );
    write(&site, "task.key", "d001.s001.t001\td001.s001.t001\twiki:Oslo\n");
    write(
        &site,
        "system.key",
        "d001.s001.t001\td001.s001.t001\twiki:Oslo\twiki:Bergen\nd001.s001.t002\td001.s001.t002\twiki:Won\n",
    );
    let task_13 = score(&site, &["task.xml", "system.key"]);
    assert_eq!(ratios(&task_13["layers"]["senses"]["senses"], 1), "0.5 0.5 0.5");
    assert_eq!(ratios(&task_13["layers"]["entities"]["linked"], 1), "0.5 0.5 0.5");
}

/// `None` when there is no folder to read from.
fn published(folder: &str) -> Option<impl Fn(&str) -> String> {
    let folder = PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?).join(folder);
    Some(move |name: &str| folder.join(name).canonicalize().expect(name).display().to_string())
}

#[test]
fn wnut_17_has_the_values_of_seqeval() {
    let Some(path) = published("ner-wnut17") else { return };
    let [gold, first, second] =
        ["emerging.test.annotated", "submissions/arcada", "submissions/mic-cis.txt"].map(path);
    let report = score(&installation(), &[&gold, &first, &second]);
    let typed = [0, 1].map(|run| ratios(&report["results"][run]["layers"]["entities"]["typed"], 4));
    assert_eq!(typed, ["0.4740 0.3457 0.3998", "0.4097 0.3383 0.3706"]);
}

#[test]
fn tac_answers_have_the_values_of_neleval() {
    // These lie beside the corpora, and not every copy of those has them.
    let Some(path) = published("../reference")
        .filter(|_| published("..").is_some_and(|up| PathBuf::from(up(".")).join("reference").exists()))
    else {
        return;
    };
    let report = score(&installation(), &[&path("tac-gold.tsv"), &path("tac-run.tsv")]);
    let expected = std::fs::read_to_string(path("tac-expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = expected.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let names = ["b_cubed", "b_cubed_plus", "ceaf_m", "linked", "linked_in_kb", "linked_nil", "typed_linked"];
    assert_eq!(rows.len(), names.len());
    for (row, name) in rows.iter().zip(names) {
        assert_eq!(ratios(&report["layers"]["entities"][name], 3), row[4..7].join(" "), "{}", row[7]);
    }
}

#[test]
fn all_36_cases_of_the_reference_scorer_are_met() {
    let Some(path) = published("scorer-conll") else { return };
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(path("expected.derived.json")).unwrap()).unwrap();
    assert_eq!(cases.len(), 36);
    let site = installation();
    for case in cases {
        let [key, response] = ["key", "response"].map(|side| path(case[side].as_str().unwrap()));
        let report = score(&site, &[&key, &response]);
        for (name, expected) in case["expected"].as_object().unwrap() {
            let own = name.replace("bcub", "b_cubed").replace("ceaf", "ceaf_");
            for ratio in ["precision", "recall", "f1"] {
                let found = report["layers"]["coreference"][&own][ratio].as_f64().unwrap();
                assert!(
                    (found - expected[ratio].as_f64().unwrap()).abs() < 1e-5,
                    "{} {name} {ratio}: {found}",
                    case["id"]
                );
            }
        }
    }
}

#[test]
fn two_sense_keys_have_their_counted_values() {
    let Some(path) = published("wsd-s10") else { return };
    let keys = [
        "S10amended.gold.key.txt",
        "bem-predictions.S10amended.key.txt",
        "esc-predictions.S10amended.key.txt",
    ]
    .map(path);
    let report = score(&installation(), &[&keys[0], &keys[1], &keys[2], "--errors"]);
    for (result, right) in report["results"].as_array().unwrap().iter().zip([785, 784]) {
        assert_eq!(result["layers"]["senses"]["accuracy"]["value"], right as f64 / 955.0);
        assert_eq!(result["details"]["senses"]["errors"].as_array().unwrap().len(), 955 - right);
    }
}

/// No source gives these values, so each lens is checked against the gold as `convert` writes it.
#[test]
fn kore50_outputs_are_scored_under_each_lens() {
    let Some(path) = published("nif-finegrained") else { return };
    let names = [
        "Gold/2019_05_19_KORE50.ttl",
        "SystemsResults/AIDA_KORE50.ttl",
        "SystemsResults/DBpediaSpotlight_KORE50.ttl",
    ];
    let (site, [gold, aida, spotlight]) = (installation(), names.map(path));
    let by_lens = score(&site, &[&gold, &aida, &spotlight, "--lens", "all"]);
    let results = by_lens["results"].as_array().unwrap();
    let f1 = results
        .iter()
        .map(|own| format!("{:.4}", own["layers"]["entities"]["linked"]["f1"].as_f64().unwrap()));
    assert_eq!(Vec::from_iter(f1), ["0.3445", "0.3235", "0.3077", "0.2532", "0.2260", "0.2314"]);
    for (lens, result) in ["min", "max", "omax"].into_iter().zip(results) {
        site.run(&["convert", &gold, "--to", "jsonl", "--lens", lens, "-o", "lens.jsonl"]).unwrap();
        let converted = score(&site, &["lens.jsonl", &aida]);
        assert_eq!(
            converted["layers"]["entities"]["linked"], result["layers"]["entities"]["linked"],
            "{lens}"
        );
    }
}
