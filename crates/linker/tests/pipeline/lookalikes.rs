//! Words that only look like an entity's name.

use std::sync::Arc;

use goldlens_linker::kb::NewEntity;
use goldlens_linker::{Matching, NameQuery, Source, typed_link};
use goldlens_model::Range;

use crate::{builder, id, linker, links, marked, opened};

fn famous() -> Arc<dyn Source> {
    let mut base = builder(&[
        ("Barack Obama", "PER", "president of the United States", 900, &["Bill Clinton", "Mexico"]),
        ("Bill Clinton", "PER", "president of the United States", 800, &["Barack Obama"]),
        ("George W. Bush", "PER", "president of the United States", 800, &[]),
        ("Mexico", "LOC", "country in North America", 500, &[]),
        ("South Wales", "LOC", "", 5, &[]),
        ("Thames", "river", "", 5, &[]),
        ("Ohio State University", "ORG", "", 5, &[]),
    ]);
    for title in ["Barack Obama", "Bill Clinton", "George W. Bush", "Mexico", "South Wales", "Thames"] {
        base.add_name(&id(title), title, 20, None).unwrap();
        base.add_name(&id(title), title.rsplit(' ').next().unwrap(), 20, None).unwrap();
    }
    base.add_name(&id("Ohio State University"), "Ohio State University", 20, None).unwrap();
    opened(base)
}

#[test]
fn a_full_name_that_the_base_lacks_is_not_its_namesake() {
    let linker = linker(&famous(), &[]);
    for name in [
        "Malia Obama|PER",
        "Malia Obama",
        "M. Obama|PER",
        "Senator Malia Obama|PER",
        "Chelsea Clinton|PER",
        "Jeb Bush|PER",
        "Laura Bush|PER",
        "Walter Bush|PER",
        "George P. Bush|PER",
        "New Mexico|LOC",
        "North Mexico|LOC",
        "New South Wales|LOC",
    ] {
        for context in
            ["", "[Bill Clinton|PER] and [Barack Obama|PER] saw [Mexico|LOC] in the United States. "]
        {
            let found = links(&linker, &format!("{context}[{name}] is known.")).pop().unwrap();
            assert!(found.starts_with("NIL:"), "{context}{name} is {found}");
        }
    }
    assert_eq!(links(&linker, "[Jeb Bush|PER] ran. [Bush|PER] lost."), ["NIL:Jeb_Bush"; 2]);
    let (document, spans) = marked("[Malia Obama|PER] spoke.");
    let first = linker.pick(&document, &spans, 0, "", 5).value.remove(0);
    assert!(first.entity.name == "Barack Obama" && first.score < 0.2, "{first:?}");
}

#[test]
fn titles_nicknames_initials_and_slips_make_no_namesake() {
    let linker = linker(&famous(), &[]);
    for (name, title) in [
        ("President Obama|PER", "Barack Obama"),
        ("Former US President Obama|PER", "Barack Obama"),
        ("B. Obama|PER", "Barack Obama"),
        ("Barak Obama|PER", "Barack Obama"),
        ("Barack Hussein Obama|PER", "Barack Obama"),
        ("Democrat Barack Obama|PER", "Barack Obama"),
        ("William Clinton|PER", "Bill Clinton"),
        ("Blil Clinton|PER", "Bill Clinton"),
        ("G.W. Bush|PER", "George W. Bush"),
        ("George Walker Bush|PER", "George W. Bush"),
        ("River Thames|LOC", "Thames"),
        ("Ohio State University in Columbus|ORG", "Ohio State University"),
    ] {
        assert_eq!(links(&linker, &format!("[{name}] is known.")), [title], "{name}");
    }
}

/// The marked mentions, and no others, are found with those labels.
#[track_caller]
fn finds(base: &Arc<dyn Source>, text: &str) {
    let (document, spans) = marked(text);
    assert_eq!(linker(base, &[]).find_mentions(&document, Range::of(&document.text)), spans, "{text}");
}

#[test]
fn a_famous_name_stays_itself_beside_a_longer_one_that_it_starts() {
    let base = opened(builder(&[
        ("Paris", "LOC", "capital of France", 3000, &[]),
        ("Paris Hilton", "PER", "", 90, &[]),
        ("Elvis", "LOC", "", 2, &[]),
        ("Elvis Presley", "PER", "", 900, &[]),
    ]));
    finds(&base, "He flew to [Paris|LOC] and met [Paris Hilton|PER].");
    finds(&base, "He met [Elvis Presley|PER], and [Elvis|PER] sang.");
    let linker = linker(&base, &[]);
    assert_eq!(links(&linker, "[Paris Hilton|PER] flew to [Paris]."), ["Paris Hilton", "Paris"]);
    assert_eq!(links(&linker, "[Paris Hilton|PER] came, and [Paris|PER] smiled."), ["Paris Hilton"; 2]);
}

#[test]
fn greek_names_are_inflected_in_a_text_of_any_language() {
    let base = opened(builder(&[("Αλέξης Τσίπρας", "PER", "", 1, &[]), ("Αθήνα", "LOC", "", 1, &[])]));
    for language in ["en", "es", "el"] {
        finds(
            &base,
            &format!("{language}: It is said: η ομιλία του [Αλέξη Τσίπρα|PER] εκτός της [Αθήνας|LOC]."),
        );
    }
}

#[test]
fn the_capital_of_a_sentence_makes_no_name() {
    let base = opened(builder(&[
        ("May", "PER", "", 1, &[]),
        ("Reading", "LOC", "", 1, &[]),
        ("Apple", "ORG", "", 1, &[]),
        ("Turkey", "LOC", "", 1, &[]),
        ("Oslo", "LOC", "", 1, &[]),
    ]));
    finds(&base, "May I? Reading is fun. Apples are good. [Oslo|LOC] is the capital.");
    finds(&base, "Turkey is dry, so we eat no turkey.");
    finds(&base, "[Reading|LOC] is near. I live in [Reading|LOC].");
    finds(&base, "Ask Mrs. [May|PER]. May I?");
    finds(&base, "we may be reading in [oslo|LOC]");
}

#[test]
fn the_very_spelling_wins() {
    let base = opened(builder(&[
        ("C++", "language", "", 900, &[]),
        ("C#", "language", "", 20, &[]),
        ("C (language)", "language", "", 1, &[]),
        ("Peru", "LOC", "", 1, &[]),
        ("Perú", "LOC", "", 1, &[]),
    ]));
    let text = "[C++|OTHER], [C#|OTHER] and [C|OTHER]";
    assert_eq!(links(&linker(&base, &[]), text), ["C++", "C#", "C (language)"]);
    assert_eq!(links(&linker(&base, &[]), "[Perú] or [Peru]"), ["Perú", "Peru"]);
    finds(&base, "I like [C++|OTHER] and [C#|OTHER].");
    let query = NameQuery { name: "C#", matching: Matching::Search, language: None, limit: 5 };
    assert_eq!(base.find(&query).unwrap()[0].entity.name, "C#");

    assert_eq!(links(&linker(&famous(), &[]), text), ["NIL:C++", "NIL:C#", "NIL:C"]);
    let only_c = opened(builder(&[("C", "language", "", 1, &[])]));
    assert_eq!(links(&linker(&only_c, &[]), text), ["NIL:C++", "NIL:C#", "C"]);
}

#[test]
fn typed_ids_resolve_and_names_that_look_like_them_are_searched_for() {
    let mut base = builder(&[]);
    for (id, label) in
        [("Q585", "Oslo"), ("Q1", "Mission: Impossible"), ("Q2", "Re:Zero"), ("mesh:D001", "Aspirin")]
    {
        base.add_entity(NewEntity { id, label, ..NewEntity::default() }).unwrap();
    }
    base.add_same_as("Q585", &id("Oslo")).unwrap();
    let (linker, (document, spans)) = (linker(&opened(base), &[]), marked("[It]"));
    for (typed, name, may_be_name) in [
        ("q585", "Oslo", Some(false)),
        ("wd:q585", "Oslo", Some(false)),
        ("www.wikidata.org/wiki/Q585", "Oslo", Some(false)),
        (" en.wikipedia.org/wiki/Oslo ", "Oslo", Some(false)),
        ("mesh:D001", "Aspirin", Some(true)),
        ("Mission:Impossible", "Mission: Impossible", Some(true)),
        ("Mission: Impossible", "Mission: Impossible", None),
        ("re:zero", "Re:Zero", Some(true)),
    ] {
        assert_eq!(linker.pick(&document, &spans, 0, typed, 5).value[0].entity.name, name, "{typed}");
        assert_eq!(typed_link(typed).map(|typed| typed.may_be_name), may_be_name, "{typed}");
    }
    assert!(["AC/DC", "q", "Iraq5", "U.S./Mexico"].iter().all(|name| typed_link(name).is_none()));
}
