//! Runs, through the commands and the API. `GOLDLENS_CORPORA` names the folder that holds `ner-wnut17` and
//! `nif-finegrained`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use goldlens_bench::Installation;
use serde_json::{Value, json};

use crate::world::{LAYER, World, installation, lines_of_json, refusal, span, write};

#[test]
fn a_run_comes_and_goes_by_command_and_by_the_api() {
    let world = World::with_texts(&["Oslo won", "Rome lost"]);
    let (site, manager, judge) = (&world.site, world.member("lead", "manager"), world.member("one", "judge"));
    let output = json!({ "id": "d0", "text": "Oslo won", "layers": { "entities": { "spans": [span(0, 4, "city")] } } });
    write(site, "output.jsonl", output.to_string());
    assert!(refusal(site, &["import", "p", "output.jsonl", "--as", "run"]).contains("run:NAME"));
    site.run(&["import", "p", "output.jsonl", "--as", "run:first"]).unwrap();
    assert_eq!(site.run(&["run", "list", "p"]).unwrap().trim(), "entities\tfirst\tready\t1\t0\toutput.jsonl");

    let downloaded = judge.get(&format!("{LAYER}/runs/first/download")).text();
    assert_eq!(lines_of_json(&downloaded)[0]["layers"]["entities"]["spans"][0]["label"], "city");
    let form = format!(
        "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"again.jsonl\"\r\n\r\n{downloaded}\r\n--x--\r\n"
    );
    let (second, kind) = (format!("{LAYER}/runs/second"), "multipart/form-data; boundary=x");
    let upload = |person: &crate::world::Person| {
        person.0.with("content-type", kind).send("PUT", &second, form.as_bytes())
    };
    assert_eq!(upload(&judge).unwrap().status, 403);
    assert_eq!(upload(&manager).unwrap().json()["run"]["missing"], 1);
    assert_eq!(judge.get(&format!("{second}/download")).text(), downloaded);

    assert!(refusal(site, &["run", "suggest", "p", "first"]).contains("\"city\""));
    let suggested = manager.post(&format!("{second}/suggest"), json!({ "map_labels": { "city": "LOC" } }));
    assert_eq!(suggested.json()["units"], 1);
    assert_eq!(manager.0.send("DELETE", &second, b"").unwrap().status, 204);
    site.run(&["run", "delete", "p", "first"]).unwrap();
    assert_eq!(judge.get(&format!("{LAYER}/runs")).json(), json!([]));
}

/// A project with this gold, and each of these outputs as a run, numbered from 0.
fn project_of(gold: &str, outputs: &[&str], arguments: &[&str]) -> Option<Installation> {
    let corpora = PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?);
    let path = |name: &str| corpora.join(name).canonicalize().unwrap().display().to_string();
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&[&["import", "p", &path(gold), "--as", "gold", "--add-labels"], arguments].concat()).unwrap();
    for (number, output) in outputs.iter().enumerate() {
        site.run(&["import", "p", &path(output), "--as", &format!("run:{number}")]).unwrap();
    }
    Some(site)
}

/// Each mention's document, place and label.
fn mentions(site: &Installation, command: &[&str]) -> BTreeSet<String> {
    let of_document = |document: &Value| {
        let spans = document["layers"]["entities"]["spans"].as_array().unwrap().iter();
        spans
            .map(|it| json!([document["id"], it["start"], it["end"], it["label"]]).to_string())
            .collect::<Vec<_>>()
    };
    lines_of_json(&site.run(&[command, &["-o", "-"]].concat()).unwrap())
        .iter()
        .flat_map(of_document)
        .collect()
}

#[test]
fn the_wnut_corpus_submissions_are_stored_so_that_they_score_as_in_seqeval() {
    let outputs = ["ner-wnut17/submissions/arcada", "ner-wnut17/submissions/mic-cis.txt"];
    let Some(site) = project_of("ner-wnut17/emerging.test.annotated", &outputs, &[]) else { return };
    let gold = mentions(&site, &["export", "p", "--to", "jsonl"]);
    let figures = ["0", "1"].map(|name| {
        let run = mentions(&site, &["run", "download", "p", name]);
        let (right, run, gold) =
            (run.intersection(&gold).count() as f64, run.len() as f64, gold.len() as f64);
        format!("{:.4} {:.4} {:.4}", right / run, right / gold, 2.0 * right / (run + gold))
    });
    assert_eq!(figures, ["0.4740 0.3457 0.3998", "0.4097 0.3383 0.3706"]);
    assert_eq!(site.run(&["run", "list", "p"]).unwrap().matches("\tready\t1287\t0\t").count(), 2);
}
