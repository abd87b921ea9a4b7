//! `validate`.

use serde_json::Value;

use crate::world::{installation, refusal, write};

const GOLD: &str = "# newdoc id = d1\nOslo\tB-LOC\nbeat\tO\n<b>Rome\tB-ORG\n";

#[test]
fn the_exit_code_the_json_and_the_page_agree() {
    let site = installation();
    write(&site, "gold.iob2", GOLD);
    write(&site, "corpus.iob2", GOLD.replace("B-ORG", "B-LOC"));
    assert!(site.run(&["validate", "gold.iob2", "gold.iob2"]).unwrap().ends_with("Verdict      Pass\n"));

    let output = site
        .command(&["validate", "gold.iob2", "corpus.iob2", "--json", "-o", "report.html"])
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), report["verdict"].as_str()), (Some(1), Some("fail")));
    assert_eq!(report["contents"]["differences"][0]["line"], 4);
    let page = std::fs::read_to_string(site.path("report.html")).unwrap();
    assert!(page.contains("&lt;b&gt;Rome") && !page.contains("<b>Rome"));
    site.run(&["validate", "gold.iob2", "corpus.iob2", "--min-score", "50"]).unwrap();
}

#[test]
fn a_definition_replaces_the_golds_labels_and_bad_arguments_are_named() {
    let site = installation();
    write(&site, "gold.iob2", GOLD);
    write(&site, "places.json", r#"{"labels": ["LOC"]}"#);
    let refused = |more: &[&str]| refusal(&site, &[&["validate", "gold.iob2", "gold.iob2"], more].concat());
    assert!(refused(&["--definition", "places.json"]).contains("fails in format"));
    assert!(refused(&["-o", "gold.iob2"]).contains("one of the files to read"));
    assert!(refused(&["--silver", "absent.iob2"]).contains("cannot read absent.iob2"));
    assert!(refused(&["--min-score", "101"]).contains("from 0 to 100"));
}
