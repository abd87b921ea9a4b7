//! `train` and `predict`, and `validate` with a silver set that it learns. The samples here are model-labelled.

use std::path::PathBuf;

use goldlens_bench::Installation;
use serde_json::Value;

use crate::world::{installation, lines_of_json, refusal, write};

const PEOPLE: [&str; 5] = ["Ada", "Boris", "Chen", "Dara", "Emil"];
const PLACES: [&str; 4] = ["Oslo", "Rome", "Bern", "Texas"];

fn names(documents: std::ops::Range<usize>) -> String {
    let document = |n: usize| {
        let (person, place) = (PEOPLE[n % 5], PLACES[n % 4]);
        format!(
            "# newdoc id = d{n}\n{person}\tB-PER\nflew\tO\nto\tO\n{place}\tB-LOC\nin\tO\n{n}\tO\n.\tO\n\n"
        )
    };
    documents.map(document).collect()
}

fn treebank(documents: usize) -> String {
    let document = |n: usize| {
        let (person, place) = (PEOPLE[n % 5], PLACES[n % 4]);
        format!(
            "# newdoc id = t{n}\n# text = {person} likes {place}\n1\t{person}\t{person}\tPROPN\t_\t_\t2\tnsubj\t_\t_\n\
             2\tlikes\tlike\tVERB\t_\t_\t0\troot\t_\t_\n3\t{place}\t{place}\tPROPN\t_\t_\t2\tobj\t_\t_\n\n"
        )
    };
    (0..documents).map(document).collect()
}

/// Of the first document: each span's words and the value of a field.
fn spans(output: &str, layer: &str, field: &str) -> Vec<String> {
    let document = &lines_of_json(output)[0];
    let text: Vec<char> = document["text"].as_str().unwrap().chars().collect();
    let said = |span: &Value| {
        assert!((0.0..=1.0).contains(&span["confidence"].as_f64().unwrap()));
        let [start, end] = ["start", "end"].map(|side| span[side].as_u64().unwrap() as usize);
        format!(
            "{} {}",
            String::from_iter(&text[start..end]),
            span[field].as_str().unwrap().rsplit('/').next().unwrap()
        )
    };
    document["layers"][layer]["spans"].as_array().unwrap().iter().map(said).collect()
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn run(site: &Installation, command: &str) -> String {
    site.run(&words(command)).unwrap()
}

#[test]
fn raw_text_comes_out_recognised_and_linked() {
    let site = installation();
    write(&site, "gold.iob2", names(0..60));
    write(&site, "raw.txt", "🎉\r\n\r\nChen flew to Texas in 7.");
    write(&site, "base.csv", "id,label,type\ndbr:Texas,Texas,LOC\n");
    run(&site, "kb build base.csv -o base.kb");
    let scores = run(&site, "train --layer entities gold.iob2 -o a.model --hold-out");
    assert!(scores.lines().nth(1).unwrap().contains("100.00"), "{scores}");
    run(&site, "train --layer entities gold.iob2 -o b.model --hold-out");
    assert_eq!(std::fs::read(site.path("a.model")).unwrap(), std::fs::read(site.path("b.model")).unwrap());

    let found = |options: &str, field| {
        spans(&run(&site, &format!("predict a.model raw.txt -o -{options}")), "entities", field)
    };
    assert_eq!(found("", "label"), ["Chen PER", "Texas LOC"]);
    assert_eq!(found(" --map-label LOC=place --map-label PER=", "label"), ["Texas place"]);
    assert_eq!(found(" --kb base.kb", "link"), ["Chen NIL:Chen", "Texas Texas"]);

    run(&site, "train --layer entities gold.iob2 --kb base.kb -o named.model");
    assert!(refusal(&site, &words("predict named.model raw.txt -o -")).contains("give it with --kb"));
    run(&site, "predict named.model raw.txt --kb base.kb -o out.iob2");
    assert!(std::fs::read_to_string(site.path("out.iob2")).unwrap().contains("Texas\tB-LOC"));
}

#[test]
fn a_parser_brings_its_morphology_and_yields_to_the_files_own() {
    let site = installation();
    write(&site, "gold.conllu", treebank(40));
    write(&site, "raw.txt", "Dara likes Oslo");
    run(&site, "train --layer dependencies gold.conllu -o parser.model");
    let parsed = run(&site, "predict parser.model raw.txt --to conllu -o -");
    assert!(
        parsed.contains("2\tlikes\tlike\tVERB\t_\t_\t0\troot") && parsed.contains("\t2\tobj"),
        "{parsed}"
    );

    write(&site, "own.conllu", treebank(1).replace("\tlike\t", "\tlove\t"));
    run(&site, "train --layer dependencies gold.conllu --no-bases -o bare.model");
    for model in ["parser", "bare"] {
        assert!(
            run(&site, &format!("predict {model}.model own.conllu --to conllu -o -"))
                .contains("likes\tlove\t")
        );
    }
    assert!(refusal(&site, &words("predict bare.model raw.txt -o out.jsonl")).contains("reads morphology"));
    assert!(!site.path("out.jsonl").exists());
}

#[test]
fn given_mentions_are_kept_and_a_document_without_any_stays_unannotated() {
    let site = installation();
    let line = |n: usize| {
        let mention =
            |id, start, end| format!(r#"{{"id":"{id}","start":{start},"end":{end},"label":"mention"}}"#);
        let spans = [mention("a", 0, 3), mention("b", 9, 12)].join(",");
        format!(
            r#"{{"id":"d{n}","text":"Ada said she won {n}.","layers":{{"coreference":{{"spans":[{spans}],"chains":[{{"spans":["a","b"]}}]}}}}}}"#
        ) + "\n"
    };
    write(&site, "gold.jsonl", (0..30).map(line).collect::<String>());
    let unchained = line(77).replace(r#"{"spans":["a","b"]}"#, "");
    write(&site, "given.jsonl", unchained + r#"{"id":"raw","text":"Ada said she won."}"#);
    run(&site, "train --layer coreference gold.jsonl -o chains.model");
    let output = run(&site, "predict chains.model given.jsonl --given -o -");
    assert_eq!(spans(&output, "coreference", "label"), ["Ada mention", "she mention"]);
    let documents = lines_of_json(&output);
    assert_eq!(documents[0]["layers"]["coreference"]["chains"].as_array().unwrap().len(), 1);
    assert!(documents[1]["layers"]["coreference"].is_null());
}

#[test]
fn mistakes_are_named_and_cost_no_file() {
    let site = installation();
    write(&site, "gold.iob2", names(0..20));
    run(&site, "train --layer entities gold.iob2 -o a.model");
    let model = std::fs::read(site.path("a.model")).unwrap();
    let changed = |at: usize| [&model[..at], &[model[at] ^ 2], &model[at + 1..]].concat();
    write(&site, "newer.model", changed(16));
    write(&site, "flipped.model", changed(model.len() / 2));
    write(&site, "short.model", &model[..20]);
    for (command, expected) in [
        ("train --layer roles gold.iob2 -o b.model", "no layer \"roles\"; they have entities"),
        ("train --layer entities gold.iob2 -o gold.iob2", "one of the files to read"),
        ("train --layer entities gold.iob2 --inventory gold.iob2 -o b.model", "for a model of senses"),
        ("predict a.model gold.iob2 -o gold.iob2", "one of the files to read"),
        ("predict a.model gold.iob2 --given -o -", "finds its own spans"),
        ("predict gold.iob2 a.model -o -", "the model comes before the files"),
        ("predict models/b.model gold.iob2 -o -", "there is no file or folder models/b.model"),
        ("predict newer.model gold.iob2 -o -", "a newer Goldlens"),
        ("predict flipped.model gold.iob2 -o -", "damaged"),
        ("predict short.model gold.iob2 -o -", "damaged"),
    ] {
        let said = refusal(&site, &words(command));
        assert!(said.contains(expected), "{command}: {said}");
    }
    assert!(!site.path("b.model").exists());
}

#[test]
fn a_silver_set_that_was_written_out_gives_the_same_sections() {
    let site = installation();
    write(&site, "gold.iob2", names(0..150));
    write(&site, "corpus.iob2", names(0..420) + &names(420..450).replace("B-PER", "B-LOC"));
    let stage = |options: &str| {
        let output = site
            .command(&words(&format!("validate gold.iob2 corpus.iob2 --json {options}")))
            .output()
            .unwrap();
        (output.status.code(), serde_json::from_slice::<Value>(&output.stdout).unwrap()["consistency"].take())
    };
    let (code, learnt) = stage("--write-silver silver.jsonl");
    assert_eq!((code, &learnt["summary"]), (Some(1), &"Section 10 departs from the others.".into()));
    assert_eq!(stage("--silver silver.jsonl").1["layers"], learnt["layers"]);
    let (code, skipped) = stage("--no-silver");
    assert_eq!((code, &skipped["verdict"]), (Some(0), &"not_run".into()));
}

/// On elNER (Bartziokas, Mavropoulos and Kotropoulos 2020), with a 7% sample as gold, as in Noh et al. 2020.
#[test]
fn drift_in_one_section_of_a_real_corpus_is_caught() {
    let Some(corpora) = std::env::var_os("GOLDLENS_CORPORA").map(PathBuf::from) else { return };
    let (site, archive) =
        (installation(), corpora.join("ner-elner/elNER18/IOB2.tar.gz").canonicalize().unwrap());
    let all = site
        .run(&["convert", archive.to_str().unwrap(), "--prefix-ids", "--to", "jsonl", "-o", "-"])
        .unwrap();
    let sentences: Vec<&str> = all.lines().filter(|line| line.contains("train_elNER18")).take(7000).collect();
    write(&site, "gold.jsonl", sentences.iter().step_by(14).copied().collect::<Vec<_>>().join("\n"));
    write(&site, "sound.jsonl", sentences.join("\n"));
    // In the seventh section, places have come to be labelled as organisations, except where there is gold to show it.
    let drift = |(at, line): (usize, &&str)| match at / 700 == 6 && at % 14 != 0 {
        true => line.replace(r#""label":"GPE""#, r#""label":"ORG""#),
        false => line.to_string(),
    };
    write(&site, "drifted.jsonl", sentences.iter().enumerate().map(drift).collect::<Vec<_>>().join("\n"));

    let sound = run(&site, "validate gold.jsonl sound.jsonl");
    assert!(sound.contains("Consistency  Pass") && sound.ends_with("Verdict      Pass\n"), "{sound}");
    let output = site.command(&words("validate gold.jsonl drifted.jsonl -o report.html")).output().unwrap();
    let drifted = String::from_utf8(output.stdout).unwrap();
    println!("{sound}\n{drifted}");
    assert_eq!(output.status.code(), Some(1));
    assert!(drifted.contains("Contents     Pass") && drifted.contains("Integration  Pass"));
    assert!(
        std::fs::read_to_string(site.path("report.html"))
            .unwrap()
            .contains("Section 7 departs from the others.")
    );
}

#[test]
fn a_public_transformer_tags_a_corpus_and_fills_a_run() {
    if std::env::var_os("GOLDLENS_TEST_MODELS").is_none() {
        return;
    }
    let site = installation();
    write(
        &site,
        "raw.txt",
        "🎉 It rained.\r\n\r\nJean-Luc Godard’s film was shown in the U.S. by Microsoft.",
    );
    let expected = ["Jean-Luc Godard PER", "U.S. LOC", "Microsoft WORK"];
    let tagged = run(&site, "predict dslim/bert-base-NER raw.txt --map-label ORG=WORK -o -");
    assert_eq!(spans(&tagged, "entities", "label"), expected);

    run(&site, "project create p");
    run(&site, "import p raw.txt");
    run(&site, "service add bert dslim/bert-base-NER --protocol transformer --parameter ORG=WORK");
    run(&site, "service call p bert --all --by document --run bert");
    assert_eq!(spans(&run(&site, "run download p bert -o -"), "entities", "label"), expected);
}

#[test]
fn a_projects_own_layer_names_are_known_by_what_they_hold() {
    let site = installation();
    write(&site, "tree.conllu", treebank(30));
    let usual = site.run(&words("convert tree.conllu --to jsonl -o -")).unwrap();
    for name in ["morphology-ud", "tags"] {
        let own = usual.replace("\"morphology\":", &format!("\"{name}\":"));
        write(&site, "own.jsonl", &own);
        write(&site, "spoilt.jsonl", own.replace("\"tag\":\"PROPN\"", "\"tag\":\"NOUN\""));
        assert!(
            site.run(&words("validate own.jsonl spoilt.jsonl --min-score 95 --no-silver")).is_err(),
            "{name}"
        );

        site.run(&words(&format!("train --layer {name} own.jsonl -o tags.model"))).unwrap();
        let tagged = site.run(&words("predict tags.model spoilt.jsonl -o -")).unwrap();
        let first = &lines_of_json(&tagged)[0]["layers"][name]["spans"][0];
        assert_eq!(first["features"]["morphemes"][0]["tag"], "PROPN");

        site.run(&words("train --layer dependencies own.jsonl --no-bases -o tree.model")).unwrap();
        let parsed = site.run(&words("predict tree.model own.jsonl -o -")).unwrap();
        let layers = &lines_of_json(&parsed)[0]["layers"];
        assert!(layers[name].is_object() && layers["morphology"].is_null());
        write(&site, "raw.txt", "Ada likes Oslo");
        assert!(refusal(&site, &words("predict tree.model raw.txt -o -")).contains("reads morphology"));
    }
}

#[test]
fn nothing_that_is_read_is_written_over() {
    let site = installation();
    std::fs::create_dir(site.path("gold")).unwrap();
    write(&site, "gold/a.iob2", names(0..5));
    for outputs in ["-o gold/a.iob2", "-o a.model --report gold/a.iob2"] {
        let refused = refusal(&site, &words(&format!("train --layer entities gold {outputs}")));
        assert!(refused.contains("one of the files to read"), "{refused}");
    }
    assert_eq!(std::fs::read_to_string(site.path("gold/a.iob2")).unwrap(), names(0..5));
}
