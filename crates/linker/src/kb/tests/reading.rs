use serde_json::json;

use super::*;
use crate::names::{key, terms};

const DBR: &str = "http://dbpedia.org/resource/";

fn refusal(name: &str, content: &str) -> String {
    built(&[(name, content.as_bytes())], &BuildOptions::default()).unwrap_err().to_string()
}

fn has_term(entity: &Entity, word: &str) -> bool {
    entity.terms.iter().any(|(term, _)| *term == terms(word, None)[0])
}

/// From lines of a title, a predicate, and a title or a literal.
fn triples(lines: &str) -> Vec<u8> {
    let triple = |line: &str| {
        let [subject, predicate, object] = line.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let object = if object.starts_with(['"', '<']) { object.into() } else { format!("<{DBR}{object}>") };
        format!("<{DBR}{subject}> <http://dbpedia.org/ontology/{predicate}> {object} .\n")
    };
    ["# started\n".into()].into_iter().chain(lines.lines().map(triple)).collect::<String>().into()
}

fn item(id: u32, label: &str, article: &str, claims: &[(&str, u32)]) -> serde_json::Value {
    let words = |language: &str, value: &str| json!({ "language": language, "value": value });
    let claim = |(property, item): &(&str, u32)| {
        let value = json!({ "entity-type": "item", "id": format!("Q{item}") });
        (
            property.to_string(),
            json!([{ "mainsnak": { "property": property, "datavalue": { "value": value } } }]),
        )
    };
    json!({
        "type": "item",
        "id": format!("Q{id}"),
        "labels": { "mul": words("mul", label), "de": words("de", &format!("{label} {{auf \"Deutsch\"")) },
        "descriptions": [],
        "aliases": { "en": [words("en", &format!("Old {label}"))] },
        "sitelinks": {
            "enwiki": { "site": "enwiki", "title": article },
            "commonswiki": { "site": "commonswiki", "title": article },
        },
        "claims": claims.iter().map(claim).collect::<serde_json::Map<_, _>>(),
    })
}

fn items() -> serde_json::Value {
    json!([
        item(585, "Oslo", "Oslo", &[("P31", 5119), ("P17", 20)]),
        item(20, "Norway", "Norway", &[("P31", 6256)]),
        item(5119, "capital", "Capital city", &[]),
        item(7, "Oslo", "Oslo (disambiguation)", &[("P31", 4_167_410)]),
        item(8, "Category:Oslo", "Category:Oslo", &[("P31", 4_167_836)]),
        item(9, "Christiania", "Christiania", &[]),
    ])
}

#[test]
fn a_wikidata_dump_is_read_in_any_layout() {
    let lines: Vec<String> = items().as_array().unwrap().iter().map(|item| item.to_string()).collect();
    let layouts = [
        format!("[\n{}\n]\n", lines.join(",\n")),
        lines.join("\r\n"),
        items().to_string(),
        format!("{:#}", items()),
    ];
    let files = layouts.map(|dump| built(&[("dump", dump.as_bytes())], &BuildOptions::default()).unwrap().0);
    assert!(files.iter().all(|file| *file == files[0]));
    let base = opened(&files[0]).unwrap();
    let oslo = entity(&base, "https://en.wikipedia.org/wiki/Oslo");
    assert_eq!(
        (&*oslo.id, &*oslo.name, &*oslo.kind, oslo.popularity),
        (&*ids::resolve("Q585").unwrap(), "Oslo", "capital", 2)
    );
    assert_eq!(oslo.same_as, [format!("{DBR}Oslo")]);
    assert!(oslo.related.contains(&key(&entity(&base, "Q20").id)) && has_term(&oslo, "Norway"));
    assert_eq!(entity(&base, "Q20").kind, "country");
    assert!(entity(&base, "Q7").is_disambiguation && matches!(look_up(&base, "Q8"), Lookup::Missing));
    assert_eq!(names_for(&base, "old norway", Matching::Exact), ["Norway"]);

    let broken = format!("[\n{},\n{}\n{}\n]", lines[0], &lines[1][..90], lines[2]);
    assert!(refusal("dump.json", &broken).starts_with("dump.json line 3: the entity is not as Wikidata"));
    let options = BuildOptions { skip_bad: true, languages: vec!["EN".into()], ..BuildOptions::default() };
    let summary = built(&[("dump.json", broken.as_bytes())], &options).unwrap().1.summary;
    assert_eq!((summary.entities, summary.languages), (2, vec!["mul".into()]));
}

#[test]
fn dbpedia_gives_priors_types_and_redirects() {
    let dump = triples(
        r#"Oslo label "Oslo"@en
        Oslo comment "A port on a fjord."@en
        Oslo type <http://dbpedia.org/ontology/Place>
        Oslo type <http://dbpedia.org/ontology/Settlement>
        Oslo type <http://dbpedia.org/ontology/CapitalCity>
        Oslo subject Category:Viking_settlements
        Oslo wikiPageWikiLink Kongeriket
        Oslo wikiPageWikiLink File:Oslo.jpg
        Oslo wikiPageWikiLinkText "the capital"@en
        Oslo wikiPageWikiLinkText "The Capital"@en
        Norway wikiPageWikiLinkText "the capital"@en
        Kongeriket wikiPageRedirects Noreg
        Noreg wikiPageRedirects Norway
        Noreg label "Noreg"@en
        Tiger_(disambiguation) wikiPageDisambiguates Oslo"#,
    );
    let base = base_of(&[("dump.ttl", &dump)]);
    let oslo = entity(&base, "dbr:Oslo");
    assert_eq!((&*oslo.kind, &*oslo.description), ("Capital city (place)", "A port on a fjord."));
    assert!(["fjord", "viking", "Norway"].iter().all(|word| has_term(&oslo, word)));
    assert_eq!(oslo.related, [key(&format!("{DBR}Norway"))]);
    let priors = find(&base, "the capital", Matching::Exact, None);
    assert_eq!(
        priors.iter().map(|hit| (&*hit.entity.name, hit.uses)).collect::<Vec<_>>(),
        [("Oslo", 2), ("Norway", 1)]
    );
    assert!(matches!(look_up(&base, "dbr:Kongeriket"), Lookup::Redirected(to) if to.name == "Norway"));
    assert_eq!(names_for(&base, "kongeriket", Matching::Exact), ["Norway"]);
    assert_eq!(names_for(&base, "tiger", Matching::Exact), ["Oslo", "Tiger (disambiguation)"]);
    assert!(matches!(
        (look_up(&base, "dbr:Bergen"), look_up(&base, "Q1")),
        (Lookup::Missing, Lookup::Foreign)
    ));
    let returns = String::from_utf8_lossy(&dump).replace('\n', "\r");
    assert_eq!(entity(&base_of(&[("dump", returns.as_bytes())]), "dbr:Oslo"), oslo);
    let broken = String::from_utf8(dump).unwrap().replace("fjord.\"", "fjord.");
    assert!(refusal("dump.nt", &broken).starts_with("dump.nt line 3: "));
}

#[test]
fn inputs_merge_under_one_main_id_but_two_items_stay_two() {
    let (items, dump) =
        (items().to_string(), triples("Christiania wikiPageRedirects Oslo\nBergen label \"Bergen\"@en"));
    let table =
        b"id,label,same_as,redirects,type\nhttp://example.org/1,Norge,dbr:Norway,http://example.org/0,LOC";
    let mut files: [(&str, &[u8]); 4] = [
        ("a", items.as_bytes()),
        ("b", &dump),
        ("c", table),
        ("d", b"Oslo_%28city%29\tQ585\nTroms\xc3\xb8\tQ26087\n"),
    ];
    let (bytes, report) = built(&files, &BuildOptions::default()).unwrap();
    files.reverse();
    assert!(bytes == built(&files, &BuildOptions::default()).unwrap().0);
    let base = opened(&bytes).unwrap();
    assert_eq!((report.summary.entities, report.summary.redirects), (7, 1));
    let norway = entity(&base, "Q20");
    assert_eq!((&*norway.id, &*norway.name, &*norway.kind), ("http://example.org/1", "Norge", "LOC"));
    assert!(
        entity(&base, "dbr:Oslo_(city)").id.ends_with("Q585")
            && entity(&base, "dbr:Christiania").id.ends_with("Q9")
    );
    assert_eq!(
        (entity(&base, "Q26087").id, entity(&base, "Q26087").name),
        (format!("{DBR}Tromsø"), "Tromsø".into())
    );
}

#[test]
fn of_two_titles_the_one_that_corpora_use_is_the_main_id() {
    let span = json!({ "start": 0, "end": 2, "label": "LOC", "link": "dbr:United_States" });
    let corpus =
        json!({ "id": "d", "text": "US", "layers": { "entities": { "spans": [span] } } }).to_string();
    let base = base_of(&[("map.tab", b"America\tQ30\nUnited_States\tQ30"), ("c.jsonl", corpus.as_bytes())]);
    assert_eq!(entity(&base, "dbr:America").name, "United States");
}

#[test]
fn a_table_is_read_as_people_save_it() {
    let options = BuildOptions { id_prefix: Some("http://example.org/".into()), ..BuildOptions::default() };
    let clean = "id,label,aliases,popularity\n1,Oslo,Christiania|Tigerstaden,1200\n2,\"Bergen, Norway\",,\n";
    let saved = "\u{feff}Our places\r\n\r\nID;Name;Alias 1;Alias 2;Popularity;\r\n1; Oslo ;Christiania;Tigerstaden;1.200;\r\n;;;;;\r\n2;Bergen, Norway\r\n";
    let [clean, saved] =
        [clean, saved].map(|table| built(&[("t.csv", table.as_bytes())], &options).unwrap().0);
    assert!(clean == saved);
    assert_eq!(entity(&opened(&clean).unwrap(), "http://example.org/1").popularity, 1200);
    let like_links =
        built(&[("t.csv", b"id,label\nQ7,Seven\nAlien:_Covenant,Covenant")], &options).unwrap().0;
    for (id, name) in [("Q7", "Seven"), ("Alien:_Covenant", "Covenant")] {
        assert_eq!(entity(&opened(&like_links).unwrap(), &format!("http://example.org/{id}")).name, name);
    }
    assert_eq!(
        entity(&base_of(&[("bare.csv", b"\"Q1\",\"Roy\",\"tennis player\"\nQ2,Ralph,poet")]), "Q1")
            .description,
        "tennis player"
    );
    assert_eq!(entity(&base_of(&[("t.csv", "id,label\nQ1,Ma\u{301}laga".as_bytes())]), "Q1").name, "Málaga");
    for (table, message) in [
        ("id,label\nQ1,a\n7,b", "t.csv line 3: the id \"7\" is not a link; give a prefix for ids"),
        ("id,label\n,a", "t.csv line 2: the row has no id"),
        ("id,label,popularity\nQ1,a,high", "t.csv line 2: the popularity \"high\" is not a count"),
        ("id,label,language\nQ1,a,English", "t.csv line 2: \"English\" is not a language tag"),
        ("id,label\nQ1,Bergen, Norway", "t.csv line 2: the row has 3 cells"),
        ("name,description\na,b", "t.csv line 1: no column is named id"),
        ("Oslo,Q585,checked\nBergen,Q26793,", "t.csv line 1: the table has no header that is known"),
        ("Oslo,Q585\nBergen,Q26793\n```", "t.csv line 3: the row ends before its Wikidata id"),
        ("id,label\n", "no entity was found"),
    ] {
        assert!(refusal("t.csv", table).starts_with(message), "{}", refusal("t.csv", table));
    }
    assert!(refusal("notes.xyz", "Nothing much").starts_with("notes.xyz: it is of no known format"));
}

#[test]
fn a_corpus_gives_names_but_no_pronouns_and_calls_nothing_missing() {
    let text = "Lord Byron's verse. He loved the poet, his house in Greece, and the United States. Byron left Q-town.";
    let span = |words: &str, label: &str, link: &str| {
        let start = text.rfind(words).unwrap();
        json!({ "id": format!("s{start}"), "start": start, "end": start + words.len(), "label": label, "link": link })
    };
    let mut spans = ["Lord Byron's", "He", "the poet", "Byron"]
        .map(|words| span(words, "person", "dbr:Lord_Byron"))
        .to_vec();
    let chain = json!({ "spans": spans.iter().map(|span| &span["id"]).collect::<Vec<_>>() });
    spans.extend([
        span("his house in Greece", "place", "dbr:Missolonghi"),
        span("the United States", "place", "dbr:USA"),
    ]);
    let layers = json!({
        "coreference": { "spans": spans, "chains": [chain] },
        "entities": { "spans": [span("Byron", "person", "dbr:Lord_Byron"), span("Q-town", "LOC", "Q64"), span("Greece", "LOC", "NIL")] },
    });
    let corpus = json!({ "id": "d", "text": text, "language": "en", "layers": layers }).to_string();
    let base = base_of(&[("corpus.jsonl", corpus.as_bytes())]);
    for (name, uses) in [("Byron", 1), ("Lord Byron", 1), ("United States", 1), ("Missolonghi", 0)] {
        assert_eq!(find(&base, name, Matching::Exact, None)[0].uses, uses, "{name}");
    }
    assert_eq!((base.summary().entities, base.summary().names), (4, 6));
    let byron = entity(&base, "dbr:Lord_Byron");
    assert_eq!((&*byron.name, &*byron.kind, byron.related.len()), ("Lord Byron", "person", 3));
    assert!(has_term(&byron, "verse") && has_term(&byron, "Missolonghi"));
    assert_eq!(entity(&base, "Q64").name, "Q-town");
    assert!(matches!((look_up(&base, "dbr:Oslo"), look_up(&base, "Q1")), (Lookup::Foreign, Lookup::Foreign)));
}

#[test]
fn lists_of_aliases_are_split_where_that_is_sure() {
    let read = |table: &str| built(&[("t.csv", table.as_bytes())], &BuildOptions::default()).unwrap();
    let clean = read("id,label,aliases\nQ585,Oslo,Christiania|Kristiania").0;
    for table in [
        "item,itemLabel,itemAltLabel\nQ585,Oslo,\"Christiania, Kristiania\"",
        "id,label,aliases\nQ585,Oslo,Christiania; Kristiania",
        "id,label,aliases\nQ585,Oslo,Christiania;Kristiania",
    ] {
        assert!(read(table).0 == clean, "{table}");
    }
    let with_ids = |ids: &str| read(&format!("id,label,same_as\nQ585,Oslo,\"{ids}\"")).0;
    assert!(with_ids("dbr:Oslo, urn:a:1") == with_ids("dbr:Oslo|urn:a:1"));

    let (_, report) = read("id,label,aliases\nQ1,Paris,\"Paris, Texas\"");
    assert!(report.notes.concat().contains("\"Paris, Texas\" was taken as one alias"), "{report:?}");
    let (_, report) = read("id,label,aliases\nQ1,a,Steins;Gate\nQ2,b,\"Paris, Texas\"\nQ3,c,d|e");
    assert_eq!((report.summary.names, report.notes.len()), (7, 1));
}
