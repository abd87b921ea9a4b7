//! `kb build`, `kb show` and `kb search`.

use serde_json::{Value, json};

use crate::world::{installation, refusal, write};

const TABLE: &str = "id,label,aliases,description,type,popularity
1,James Hetfield,,singer of Metallica,PER,60
2,Manchester United,Red Devils,football club,ORG,150
";

#[test]
fn a_base_is_built_shown_and_searched_without_a_database() {
    let site = installation();
    write(&site, "names.csv", TABLE);
    let build = ["kb", "build", "names.csv", "-o", "names.kb", "--language", "en"];
    assert!(refusal(&site, &build).contains("names.csv line 2: the id \"1\" is not a link"));
    assert!(!site.path("names.kb").exists());
    let built =
        site.command(&[&build[..], &["--id-prefix", "https://example.org/"]].concat()).output().unwrap();
    assert_eq!(
        String::from_utf8(built.stderr).unwrap(),
        "names.csv: a table of 2 rows.\nThe knowledge base has 2 entities, with 3 names.\n"
    );

    let json = |arguments: &[&str]| serde_json::from_str::<Value>(&site.run(arguments).unwrap()).unwrap();
    assert_eq!(
        json(&["kb", "show", "names.kb", "--json"]),
        json!({ "entities": 2, "names": 3, "redirects": 0, "same_as": 0, "languages": ["en"] })
    );
    assert_eq!(
        site.run(&["kb", "search", "names.kb", "Man", "U"]).unwrap().trim_end(),
        "https://example.org/2\tManchester United\tORG\tfootball club"
    );
    assert_eq!(
        json(&["kb", "search", "names.kb", "james hatfield", "--json"])[0]["id"],
        "https://example.org/1"
    );

    assert_eq!(json(&["kb", "search", "names.kb", "example.org/1", "--json"])[0]["name"], "James Hetfield");

    let onto_input = ["kb", "build", "names.csv", "names.kb", "-o", "names.kb"];
    assert!(refusal(&site, &onto_input).contains("one of the files to read"));
    assert!(
        refusal(&site, &["kb", "build", "names.kb", "-o", "names.csv"]).contains("is not a knowledge base")
    );
    assert_eq!(std::fs::read_to_string(site.path("names.csv")).unwrap(), TABLE);
    write(&site, "cut.kb", &std::fs::read(site.path("names.kb")).unwrap()[..200]);
    assert!(refusal(&site, &["kb", "show", "cut.kb"]).contains("damaged or cut short"));
}
