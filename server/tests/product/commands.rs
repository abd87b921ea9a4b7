use serde_json::{Value, json};

use crate::world::{installation, lines_of_json, refusal, span, write};

const GOLD: &str = r#"{"id":"d1","text":"Sir Patrick Stewart saw Lincoln, Nebraska.","language":"en","layers":{"entities":{"spans":[{"start":0,"end":19,"label":"PER","link":"dbr:Patrick_Stewart"},{"start":24,"end":41,"label":"LOC"}]}}}"#;

fn mentions(jsonl: &str) -> Vec<String> {
    let spans = lines_of_json(jsonl)[0]["layers"]["entities"]["spans"].clone();
    let shown =
        |span: &Value| format!("{}|{}", span["text"].as_str().unwrap(), span["label"].as_str().unwrap());
    spans.as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn a_file_and_a_project_give_the_same_lenses() {
    let site = installation();
    write(&site, "gold.jsonl", GOLD);
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&["import", "p", "gold.jsonl", "--as", "gold"]).unwrap();
    for (lens, expected) in [
        ("min", vec!["Sir Patrick Stewart|PER", "Lincoln, Nebraska|LOC"]),
        ("max", vec!["Sir|ROLE", "Patrick Stewart|PER", "Lincoln|LOC", "Nebraska|LOC"]),
        ("omax", vec!["Sir Patrick Stewart|PER", "Sir|ROLE", "Lincoln, Nebraska|LOC", "Nebraska|LOC"]),
    ] {
        for command in [["convert", "gold.jsonl"], ["export", "p"]] {
            let output =
                site.run(&[&command[..], &["--to", "jsonl", "--lens", lens, "-o", "-"]].concat()).unwrap();
            assert_eq!(mentions(&output), expected, "{command:?} {lens}");
        }
    }
}

#[test]
fn every_export_of_every_lens_reads_back_as_gold() {
    let site = installation();
    write(&site, "gold.jsonl", GOLD);
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&["import", "p", "gold.jsonl", "--as", "gold"]).unwrap();
    for (format, file) in [("jsonl", "out.jsonl"), ("csv", "out.csv"), ("tsv", "out.tsv"), ("nif", "out.ttl")]
    {
        for lens in ["min", "max", "omax"] {
            let copy = format!("{format}-{lens}");
            site.run(&["export", "p", "--to", format, "--lens", lens, "-o", file]).unwrap();
            site.run(&["project", "create", &copy]).unwrap();
            site.run(&["import", &copy, file, "--as", "gold"]).unwrap();
            let again = site.run(&["export", &copy, "--to", format, "-o", "-"]).unwrap();
            assert_eq!(again, std::fs::read_to_string(site.path(file)).unwrap(), "{copy}");
        }
    }
}

#[test]
fn an_export_says_what_is_in_and_what_is_not() {
    let site = installation();
    write(&site, "gold.jsonl", GOLD);
    write(&site, "news.txt", "Oslo won. Rome lost.");
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&["import", "p", "gold.jsonl", "--as", "gold"]).unwrap();
    site.run(&["import", "p", "news.txt"]).unwrap();

    let notes = site
        .command(&["export", "p", "--to", "csv", "--lens", "max", "-o", "out.csv"])
        .output()
        .unwrap()
        .stderr;
    assert_eq!(
        String::from_utf8(notes).unwrap(),
        "Exported 1 gold unit; 2 not yet gold; 2 unverified lens proposals.\n"
    );
    let status: Value =
        serde_json::from_str(&site.run(&["project", "status", "p", "--json"]).unwrap()).unwrap();
    assert_eq!(
        status["layers"]["entities"]["stuck"],
        json!([{ "reason": "Needs annotating, and the layer has no annotator.", "units": 2 }])
    );
}

#[test]
fn bad_input_is_named_with_its_place_and_changes_nothing() {
    let site = installation();
    site.run(&["project", "create", "p", "--labels", "PER,ORG"]).unwrap();
    write(&site, "broken.jsonl", "{\"text\":\"Fine.\"}\n{\"text\":\n");
    write(&site, "gold.jsonl", GOLD);
    write(&site, "range.jsonl", GOLD.replace("41", "99"));
    write(&site, "worse.jsonl", "{\"txet\":\"Oslo\"}\n");
    write(&site, "kept.csv", "earlier work");
    write(&site, "other.csv", "id,text,start,end,entity,tag\n1,Oslo won,0,4,Oslo,LOC\n");
    site.run(&["--database", "local.db", "project", "create", "p"]).unwrap();
    for (arguments, expected) in [
        (vec!["import", "p", "broken.jsonl"], "broken.jsonl line 2"),
        (vec!["import", "p", "gold.jsonl", "--as", "gold"], "gold.jsonl line 1: the label \"LOC\""),
        (vec!["import", "p", "range.jsonl", "--as", "gold"], "24..99"),
        (vec!["import", "p", "gold.jsonl", "absent.txt"], "absent.txt"),
        (vec!["import", "p", "other.csv", "--as", "gold"], "other.csv: it holds no annotations"),
        (vec!["import", "p", "worse.jsonl", "--skip-bad"], "Nothing was imported"),
        (vec!["--database", "local.db", "export", "p", "--to", "csv", "-o", "./local.db"], "is a database"),
        (vec!["convert", "gold.jsonl", "--to", "csv", "-o", "local.db-wal"], "is a database"),
        (vec!["import", "q", "gold.jsonl"], "no project \"q\""),
        (vec!["project", "member", "p", "nobody", "--role", "judge"], "no account named \"nobody\""),
        (vec!["project", "create", "p"], "already"),
        (
            vec!["--database", "typo.db", "export", "p", "--to", "csv", "-o", "kept.csv"],
            "no database at typo.db",
        ),
        (vec!["export", "q", "--to", "csv", "-o", "kept.csv"], "no project \"q\""),
        (vec!["convert", "broken.jsonl", "--to", "csv", "-o", "kept.csv"], "broken.jsonl line 2"),
    ] {
        let message = refusal(&site, &arguments);
        assert!(message.contains(expected), "{arguments:?}: {message}");
    }
    assert!(site.run(&["project", "status", "p"]).unwrap().starts_with("p / entities: 0 units"));
    assert_eq!(std::fs::read_to_string(site.path("kept.csv")).unwrap(), "earlier work");

    site.run(&["import", "p", "gold.jsonl", "--as", "gold", "--map-label", "LOC=ORG"]).unwrap();
    assert_eq!(
        mentions(&site.run(&["export", "p", "--to", "jsonl", "-o", "-"]).unwrap())[1],
        "Lincoln, Nebraska|ORG"
    );
}

#[test]
fn files_that_number_their_documents_alike_go_together_under_a_prefix() {
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    write(&site, "news.csv", "id,text\n1,Oslo won\n1,Oslo won\n");
    write(&site, "sport.csv", "id,text\n1,Rome lost\n");
    let convert = ["convert", "news.csv", "sport.csv", "--to", "jsonl", "-o", "-", "--prefix-ids"];
    let import = ["import", "p", "news.csv", "sport.csv", "--prefix-ids"];

    for command in [&convert[..], &import[..]] {
        assert!(refusal(&site, &command[..command.len() - 1]).contains("--prefix-ids"));
    }
    let ids: Vec<Value> =
        lines_of_json(&site.run(&convert).unwrap()).iter().map(|line| line["id"].clone()).collect();
    assert_eq!(ids, ["news/1", "sport/1"]);
    site.run(&import).unwrap();
    assert!(site.run(&["project", "status", "p"]).unwrap().starts_with("p / entities: 2 units"));
}

#[test]
fn stretches_of_a_stored_document_are_not_taken_for_new_ones() {
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    write(
        &site,
        "half.jsonl",
        r#"{"id":"d","text":"Oslo won. Rome lost.","layers":{"entities":{"covered":[[0,9]]}}}"#,
    );
    site.run(&["import", "p", "half.jsonl", "--as", "gold"]).unwrap();
    site.run(&["export", "p", "--to", "csv", "-o", "half.csv"]).unwrap();
    assert!(
        refusal(&site, &["import", "p", "half.csv", "--as", "gold"]).contains("\"d#0-9\": it is a stretch")
    );
}

#[test]
fn a_marked_part_outlives_its_label() {
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    let spans = json!([span(0, 13, "ORG"), span(8, 13, "LOC")]);
    write(
        &site,
        "gold.jsonl",
        json!({ "text": "Bank of Spain", "layers": { "entities": { "spans": spans } } }).to_string(),
    );
    site.run(&["import", "p", "gold.jsonl", "--as", "gold"]).unwrap();
    site.run(&["project", "set", "p", "--labels", "PER,ORG"]).unwrap();
    let omax = site.run(&["export", "p", "--to", "jsonl", "--lens", "omax", "-o", "-"]).unwrap();
    assert_eq!(mentions(&omax), ["Bank of Spain|ORG", "Spain|LOC"]);
}

#[test]
fn labels_are_merged_and_documents_withdrawn_by_command() {
    let site = installation();
    write(&site, "gold.jsonl", GOLD);
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&["import", "p", "gold.jsonl", "--as", "gold"]).unwrap();
    let exported = || site.run(&["export", "p", "--to", "jsonl", "-o", "-"]).unwrap();
    site.run(&["project", "set", "p", "--merge-label", "LOC=ORG", "--rename-label", "PER=PERSON"]).unwrap();
    assert_eq!(mentions(&exported()), ["Sir Patrick Stewart|PERSON", "Lincoln, Nebraska|ORG"]);

    site.run(&["document", "withdraw", "p", "d1", "--reason", "no licence"]).unwrap();
    assert_eq!(exported(), "");
    let removed = site.run(&["document", "removed", "p"]).unwrap();
    assert!(removed.starts_with("d1\twithdrawn\t") && removed.ends_with("\tno licence\n"), "{removed}");
    site.run(&["document", "restore", "p", "d1"]).unwrap();
    assert_eq!(mentions(&exported()).len(), 2);
    assert!(site.run(&["document", "purge", "p", "d1"]).is_err());
    site.run(&["document", "purge", "p", "d1", "--reason", "asked for"]).unwrap();
    assert_eq!(exported(), "");
}
