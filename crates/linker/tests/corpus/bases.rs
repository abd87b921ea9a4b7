//! Knowledge bases from real dumps and corpora.

use std::path::Path;

use goldlens_linker::kb::{BuildOptions, Builder, Input};
use goldlens_linker::{Hit, KnowledgeBase, Lookup, Matching, NameQuery, Source, names};

const DBR: &str = "http://dbpedia.org/resource/";

/// `None` when there is no folder to read from.
fn base(files: &[&str], skip_bad: bool) -> Option<KnowledgeBase> {
    let folder = std::env::var_os("GOLDLENS_CORPORA")?;
    let input = |name: &&str| Input { name: name.to_string(), path: Path::new(&folder).join(name) };
    let mut builder = Builder::new(&BuildOptions { skip_bad, ..BuildOptions::default() }).unwrap();
    builder.add_files(&files.iter().map(input).collect::<Vec<_>>()).unwrap();
    Some(builder.open("real").unwrap())
}

fn find(base: &KnowledgeBase, name: &str, matching: Matching, language: &str) -> Vec<Hit> {
    base.find(&NameQuery { name, matching, language: Some(language), limit: 10 }).unwrap()
}

#[test]
fn wikidata() {
    let Some(items) = base(&["kb-wikidata/sample_wikidata_items.json.bz2"], false) else { return };
    assert_eq!(items.summary().entities, 100);
    for (typed, matching, language, name) in [
        ("Belgium", Matching::Exact, "es", "Bélgica"),
        ("του Βελγίου", Matching::Stemmed, "el", "Βέλγιο"),
        ("belgum", Matching::Search, "en", "Belgium"),
        ("벨기", Matching::Search, "ko", "벨기에"),
    ] {
        let belgium = &find(&items, typed, matching, language)[0].entity;
        assert_eq!((&*belgium.id, &*belgium.name), ("http://www.wikidata.org/entity/Q31", name));
        assert!(belgium.same_as.contains(&format!("{DBR}Belgium")) && !belgium.kind.is_empty());
    }
    assert_eq!(base(&["kb-wikidata/sample-dump-20150815.json.gz"], false).unwrap().summary().entities, 55);
}

#[test]
fn dbpedia() {
    let Some(base) = base(&["kb-dbpedia"], false) else { return };
    let airline = &find(&base, "BA", Matching::Exact, "en")[0];
    assert_eq!((&*airline.entity.name, &*airline.entity.kind), ("British Airways", "Company (organisation)"));
    assert!(airline.uses > 0 && airline.entity.description.starts_with("British Airways, often shortened"));
    let horizon = base.look_up(&format!("{DBR}Chrysler_Horizon"), None).unwrap();
    assert!(matches!(horizon, Lookup::Redirected(to) if to.name == "Simca-Talbot Horizon"));
}

#[test]
fn a_treebank_with_coreference() {
    let Some(gum) = base(&["ud-en-gum/train"], false) else { return };
    assert_eq!(gum.summary().entities, 1541);
    for words in ["he", "She", "it", "its", "the city", "city", "his father"] {
        assert!(
            find(&gum, words, Matching::Exact, "en").iter().all(|hit| hit.uses == 0 || hit.is_title),
            "{words}"
        );
    }
    let states = &find(&gum, "U.S.", Matching::Exact, "en")[0].entity;
    assert_eq!((&*states.name, &*states.kind), ("United States", "place"));
    assert!(
        (100..=300).contains(&states.terms.len()) && states.terms.iter().all(|(_, weight)| *weight >= 0.002)
    );
    let mapped = base(&["ud-en-gum/wiki_map.tab", "ud-en-gum/train"], false).unwrap();
    let found = mapped.look_up("http://www.wikidata.org/entity/Q30", None).unwrap();
    assert!(matches!(found, Lookup::Found(entity) if entity.id == states.id));
}

#[test]
fn other_corpora() {
    for (files, name) in [
        ("nif-kore50/kore50-cooked.ttl", "David"),
        ("nif-n3/News-100.ttl", "Berlin"),
        ("hipe-2022", "Sophocles"),
        ("prodigy/entities.csv", "Ralph Waldo Emerson"),
    ] {
        let Some(base) = base(&[files], true) else { return };
        assert!(!find(&base, name, Matching::Search, "en").is_empty(), "{files}");
    }
    let apart =
        base(&["in-media-res/annotations/general.tsv", "in-media-res/corpora/general.csv"], true).unwrap();
    assert!(find(&apart, "a", Matching::Search, "en").iter().all(|hit| hit.entity.terms.len() > 5));
    assert!(apart.summary().entities > 100);
}

#[test]
fn every_greek_word_has_a_stem() {
    let Some(folder) = std::env::var_os("GOLDLENS_CORPORA") else { return };
    let treebank =
        std::fs::read_to_string(Path::new(&folder).join("ud-el-gdt/el_gdt-ud-test.conllu")).unwrap();
    let rows =
        treebank.lines().map(|line| line.split('\t').collect::<Vec<_>>()).filter(|row| row.len() == 10);
    let (mut inflected, mut met) = (0, 0);
    for row in rows {
        let meets = names::stemmed(row[1], Some("el")) == names::stemmed(row[2], Some("el"));
        if row[3] == "PROPN" && names::fold(row[1]) != names::fold(row[2]) {
            (inflected, met) = (inflected + 1, met + u32::from(meets));
        }
    }
    println!("{met} of {inflected} inflected proper nouns have their lemma's stem");
    assert!(inflected > 50 && met * 10 > inflected * 8);
}
