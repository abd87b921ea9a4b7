//! `link`, on files.

use serde_json::Value;

use crate::world::{installation, lines_of_json, refusal, write};

const BASE: &str = "id,label,aliases,description,type
dbr:George_W._Bush,George W. Bush,,president,human
dbr:Bush_(band),Bush,,rock band,band
dbr:Texas,Texas,,state,LOC
dbr:Water,Water,,,
";

const TREEBANK: &str = "# newdoc id = d
# global.Entity = GRP-etype-identity
# sent_id = 1
# text = Texas says it won
1\tTexas\tTexas\tPROPN\t_\t_\t2\tnsubj\t_\tEntity=(1-place)
2\tsays\tsay\tVERB\t_\t_\t0\troot\t_\t_
3\tit\tit\tPRON\t_\t_\t4\tnsubj\t_\tEntity=(1-place)
4\twon\twin\tVERB\t_\t_\t2\tccomp\t_\t_

";

#[test]
fn mentions_are_found_linked_and_linked_again() {
    let site = installation();
    write(&site, "base.csv", BASE);
    site.run(&["kb", "build", "base.csv", "-o", "base.kb"]).unwrap();
    let run = |arguments: &[&str]| {
        site.run(&[&["link", "--kb", "base.kb", "-o", "-"], arguments].concat()).unwrap()
    };
    let links = |output: &str| -> Vec<String> {
        let spans = lines_of_json(output)[0]["layers"]["entities"]["spans"].as_array().unwrap().clone();
        let link = |span: &Value| span["link"].as_str().unwrap().rsplit('/').next().unwrap().into();
        spans.iter().map(link).collect()
    };

    write(&site, "news.txt", "George W. Bush drank water in Texas. Then Bush left.");
    let found = run(&["news.txt", "--candidates", "ranked.jsonl"]);
    assert_eq!(links(&found), ["George_W._Bush", "Texas", "George_W._Bush"]);
    let ranked = lines_of_json(&std::fs::read_to_string(site.path("ranked.jsonl")).unwrap());
    assert_eq!((&ranked[2]["text"], &ranked[2]["candidates"][1]["name"]), (&"Bush".into(), &"Bush".into()));

    write(&site, "found.jsonl", &found);
    assert_eq!(run(&["found.jsonl", "--find", "--nil-threshold", "1"]), found);
    let unknown = run(&["found.jsonl", "--relink", "--nil-threshold", "1", "--without", "longest-mention"]);
    assert_eq!(links(&unknown), ["NIL:George_W_Bush", "NIL:Texas", "NIL:Bush"]);

    write(&site, "tree.conllu", TREEBANK);
    let tree = run(&["tree.conllu", "--to", "conllu"]);
    assert_eq!(tree.matches("-Texas)").count(), 2, "{tree}");

    assert!(refusal(&site, &["link", "news.txt", "--kb", "base.csv", "-o", "-"]).contains("base.csv"));
    std::fs::create_dir(site.path("texts")).unwrap();
    write(&site, "texts/a.txt", "Texas");
    for (outputs, why) in [
        (&["-o", "./base.kb"][..], "files to read"),
        (&["-o", "news.txt"], "files to read"),
        (&["-o", "-", "--candidates", "news.txt"], "files to read"),
        (&["-o", "-", "--report", "base.kb"], "files to read"),
        (&["-o", "texts/a.txt"], "files to read"),
        (&["-o", "new.jsonl", "--candidates", "./new.jsonl"], "a file of its own"),
    ] {
        let command = [&["link", "news.txt", "texts", "--kb", "base.kb"], outputs].concat();
        assert!(refusal(&site, &command).contains(why), "{outputs:?}");
    }
    let lacking = ["link", "found.jsonl", "--kb", "base.kb", "-o", "out.jsonl", "--layer", "names"];
    assert!(refusal(&site, &lacking).contains("no document has a layer") && !site.path("out.jsonl").exists());
}
