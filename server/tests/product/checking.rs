//! `check`, and files that need mending, through the commands. Tests named `corpus` read `GOLDLENS_CORPORA`.

use std::path::PathBuf;

use goldlens_bench::Installation;
use goldlens_formats::Format;
use serde_json::Value;

use crate::world::{installation, lines_of_json, write};

const TEXTS: &str = "doc|text|\n1|🎉 Oslo beat Rome, and Rome beat Bern.|\n";
const MENTIONS: &str =
    "doc\tsurface\ttype\tstart\tlink\n1\tOslo\tLOC\t5\tdbr:Oslo\n1\tRome\tLOC\t\t\n1\tBern\tLOC\t\tNIL\n";

/// The exit code, and the report.
fn check(site: &Installation, arguments: &[&str]) -> (i32, Value) {
    let output = site.command(&[&["check", "--json"], arguments].concat()).output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

fn words(jsonl: &str) -> Vec<String> {
    let spans =
        |document: Value| document["layers"]["entities"]["spans"].as_array().cloned().unwrap_or_default();
    lines_of_json(jsonl)
        .into_iter()
        .flat_map(spans)
        .map(|span| format!("{}@{}", span["text"].as_str().unwrap(), span["start"]))
        .collect()
}

#[test]
fn check_import_and_convert_find_and_mend_the_same() {
    let site = installation();
    write(&site, "texts.csv", TEXTS);
    write(&site, "mentions.tsv", MENTIONS);
    let files = ["texts.csv", "mentions.tsv"];
    let (code, report) = check(&site, &files);
    assert_eq!(
        (code, &report["errors"], &report["warnings"], &report["mentions"]),
        (1, &2.into(), &1.into(), &2.into())
    );
    let problem = &report["problems"][1];
    assert_eq!(
        [&problem["file"], &problem["value"], &problem["remedy"]],
        ["mentions.tsv", "Rome", "give its start"]
    );
    assert_eq!(problem["line"], 3);

    site.run(&["project", "create", "p"]).unwrap();
    let (import, convert) =
        (["import", "p", "--as", "gold"], ["convert", "--to", "jsonl", "-o", "out.jsonl"]);
    for command in [&import[..], &convert[..]] {
        let refusal = site.run(&[command, &files].concat()).unwrap_err().to_string();
        assert!(refusal.contains("mentions.tsv line 3"), "{refusal}");
        site.run(&[command, &files, &["--skip-bad", "--report", "report.csv"]].concat()).unwrap();
        assert!(
            std::fs::read_to_string(site.path("report.csv")).unwrap().contains("mentions.tsv,3,1,set aside")
        );
    }
    let exported = site.run(&["export", "p", "--to", "jsonl", "-o", "-"]).unwrap();
    assert_eq!(words(&exported), ["Oslo@2", "Bern@32"]);
    assert_eq!(words(&std::fs::read_to_string(site.path("out.jsonl")).unwrap()), words(&exported));
    assert_eq!(check(&site, &["out.jsonl"]).0, 0);
    assert_eq!(check(&site, &["missing.jsonl"]).1["problems"][0]["file"], "missing.jsonl");
}

#[test]
fn every_format_reads_back_from_a_file_a_folder_and_an_archive() {
    let site = installation();
    write(&site, "texts.csv", TEXTS);
    write(&site, "mentions.tsv", MENTIONS);
    site.run(&["project", "create", "p"]).unwrap();
    site.run(&["import", "p", "texts.csv", "mentions.tsv", "--as", "gold", "--skip-bad"]).unwrap();
    // The word-sense formats have no place for mentions, and CoNLL-2012 none for the spaces between tokens.
    let others = [Format::Wsd, Format::Semeval2015, Format::Conll2012];
    for format in Format::WRITABLE.into_iter().filter(|format| !others.contains(format)) {
        let name = format.name();
        let file = (format != Format::Neleval).then(|| format!("{name}-file.{}", format.extension()));
        for out in [format!("{name}/"), format!("{name}.zip")].into_iter().chain(file) {
            site.run(&["export", "p", "--to", name, "-o", &out]).unwrap();
            let again = site
                .run(&["convert", &out, "--to", "jsonl", "-o", "-"])
                .unwrap_or_else(|error| panic!("{out}: {error}"));
            assert_eq!(words(&again), ["Oslo@2", "Bern@32"], "{out}");
        }
    }
    assert!(
        site.run(&["export", "p", "--to", "brat", "-o", "brat"])
            .unwrap_err()
            .to_string()
            .contains("not empty")
    );
}

fn corpora(path: &str) -> Option<String> {
    let folder = PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?);
    Some(folder.join(path).canonicalize().expect(path).to_str().unwrap().into())
}

#[test]
fn corpus_kore50_has_58_wrong_offsets_and_its_cooked_copy_none() {
    let Some(folder) = corpora("nif-kore50") else { return };
    let site = installation();
    let (code, report) = check(&site, &[&format!("{folder}/kore50.ttl")]);
    assert_eq!((code, &report["errors"], &report["kinds"]["wrong_offset"]), (1, &58.into(), &58.into()));
    let (code, report) = check(&site, &[&format!("{folder}/kore50-cooked.ttl")]);
    assert_eq!((code, &report["errors"], &report["mentions"]), (0, &0.into(), &144.into()));
}

#[test]
fn corpus_in_media_res_imports_with_every_row_placed_or_reported() {
    let Some(folder) = corpora("in-media-res") else { return };
    let site = installation();
    site.run(&["project", "create", "p"]).unwrap();
    let (texts, mentions) = (format!("{folder}/corpora"), format!("{folder}/annotations"));
    let options = ["--as", "gold", "--prefix-ids", "--add-labels", "--skip-bad", "--report", "report.csv"];
    site.run(&[&["import", "p", &texts, &mentions][..], &options].concat()).unwrap();

    let exported = site.run(&["export", "p", "--to", "jsonl", "-o", "-"]).unwrap();
    let report = std::fs::read_to_string(site.path("report.csv")).unwrap();
    let set_aside = report.lines().filter(|line| line.contains(",set aside,")).count();
    assert_eq!((lines_of_json(&exported).len(), words(&exported).len() + set_aside), (799, 2475));
    assert!(set_aside < 2475 / 10, "{set_aside}");
}
