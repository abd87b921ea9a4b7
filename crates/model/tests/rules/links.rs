use goldlens_model::Link;

fn resolved(given: &str) -> String {
    Link::parse(given).unwrap().resolved()
}

#[test]
fn spellings_of_one_entity_resolve_alike() {
    for given in [
        "https://en.wikipedia.org/wiki/S%C3%A3o_Paulo",
        "https://en.m.wikipedia.org/wiki/são_Paulo?oldid=1",
        "http://dbpedia.org/page/Sa\u{303}o_Paulo",
        " dbr:São Paulo ",
        "yago:São_Paulo",
    ] {
        assert_eq!(resolved(given), "http://dbpedia.org/resource/São_Paulo", "{given}");
    }
    for given in ["Q585", "wd:Q585", "https://www.wikidata.org/wiki/Q585"] {
        assert_eq!(resolved(given), "http://www.wikidata.org/entity/Q585");
    }
}

#[test]
fn different_entities_stay_apart() {
    assert_ne!(resolved("https://de.wikipedia.org/wiki/Gift"), resolved("dbr:Gift"));
    assert_ne!(resolved("dbr:Red_Meat"), resolved("dbr:Red_meat"));
    assert_ne!(resolved("dbr:Who?"), resolved("dbr:Who"));
}

#[test]
fn nil_may_name_a_cluster() {
    let link = Link::parse("nil: kim").unwrap();
    assert_eq!((link.as_str(), link.is_nil(), link.nil_cluster()), ("NIL:kim", true, Some("kim")));
    assert_eq!(Link::parse("nil"), Ok(Link::nil()));
}

#[test]
fn what_is_no_link_is_refused() {
    for given in ["", "Oslo", "http://", "JavaScript:alert(1)", "x:a\nb", &format!("x:{}", "a".repeat(2048))]
    {
        assert!(Link::parse(given).is_err(), "{given}");
    }
    assert!(serde_json::from_str::<Link>("\"Oslo\"").is_err());
}

#[test]
fn a_short_name_is_the_title() {
    assert_eq!(Link::parse("https://en.wikipedia.org/wiki/AC/DC_Live").unwrap().short_name(), "AC/DC Live");
}
