use std::collections::HashMap;

use goldlens_lenses::{Mention, Name, Source, marked_parts, name_queries, propose};
use goldlens_model::{IndexedText, Span, nests};

use crate::notation::{parse, render};

#[derive(Clone, Copy, Default)]
struct Layer {
    language: Option<&'static str>,
    /// Mentions elsewhere in the gold.
    gold: &'static str,
    labels: &'static [&'static str],
}

impl Layer {
    fn knowing(gold: &'static str) -> Layer {
        Layer { gold, ..Layer::default() }
    }

    fn proposal(self, marked: &str) -> Option<(Source, String)> {
        let (gold_text, gold) = parse(self.gold);
        let surface = |span: &Span| IndexedText::new(&gold_text).slice(span.range()).unwrap().to_string();
        let names: HashMap<String, Name> = gold
            .spans
            .into_iter()
            .map(|span| (surface(&span), Name { label: span.label, link: span.link }))
            .collect();
        let (text, annotation) = parse(marked);
        let nest = &nests(&annotation.spans)[0];
        let (label, link) = (&nest.outer.label, nest.outer.link.as_ref());
        let mention = Mention { language: self.language, surface: &text, label, link };
        let labels: Vec<String> = self.labels.iter().map(|label| label.to_string()).collect();
        let proposal = propose(&mention, &marked_parts(nest), &names, &labels)?;
        let spans = proposal.parts.into_iter().map(|part| {
            Span::new(part.range(), format!("{}{}", if part.head { "*" } else { "" }, part.label))
                .linked(part.link)
        });
        Some((proposal.source, render(&text, &spans.collect::<Vec<_>>())))
    }

    #[track_caller]
    fn check(self, source: Source, marked: &str, expected: &str) {
        assert_eq!(self.proposal(marked), Some((source, expected.into())));
    }

    #[track_caller]
    fn check_whole(self, mentions: &[&str]) {
        for marked in mentions {
            assert_eq!(self.proposal(marked), None, "{marked}");
        }
    }
}

/// Checks that a pattern alone splits the mention, which has the label of the expected head.
#[track_caller]
fn check_pattern(language: &'static str, source: Source, expected: &str) {
    let (text, parts) = parse(expected);
    let label = parts.spans.iter().find_map(|span| span.label.strip_prefix('*')).unwrap();
    Layer { language: Some(language), ..Layer::default() }.check(
        source,
        &format!("[{text}|{label}]"),
        expected,
    );
}

#[test]
fn place_lists() {
    for expected in [
        "[Tavira|*LOC], [Algarve|LOC], [Portugal|LOC]",
        "[Salem|*LOC], [OR|LOC]",
        "[Delft|*LOC], the [Netherlands|LOC]",
        "[Mostar|*LOC], [Bosnia and Herzegovina|LOC]",
        "[Trinity College|*ORG], [Dublin|LOC]",
    ] {
        check_pattern("en", Source::PlaceList, expected);
    }
}

#[test]
fn titles_and_honours() {
    for expected in [
        "[Prof.|ROLE] [Dame|ROLE] [Ada Quill|*PER] [DBE|ROLE] [FRS|ROLE]",
        "[Ada Quill|*PER], [Ph.D.|ROLE]",
        "[Deputy Prime Minister|ROLE] [Quill|*PER]",
        "[Dr.|ROLE] [Martin Luther King, Jr.|*PER]",
        "[Mary|*PER], [Queen of Scots|ROLE]",
        "[Tom Quill|*PER], [3rd Earl of Marsh|ROLE], [KG|ROLE]",
    ] {
        check_pattern("en", Source::Title, expected);
    }
}

#[test]
fn series_and_authors() {
    check_pattern("en", Source::Series, "[Night Harbour|TV] II: [The Long Tide|*TV]");
    check_pattern("en", Source::Series, "[Night Harbour|WORK] Part 2 – [Ebb (Remastered)|*WORK]");
    check_pattern("en", Source::Series, "[Jane Marlow|WORK] and [the Miller's Key|*WORK]");
    check_pattern("en", Source::Possessive, "[Mary Shelley|PER]’s [Frankenstein|*WORK]");
}

#[test]
fn each_language_has_its_rules_and_an_unknown_one_has_english() {
    check_pattern("de-AT", Source::Title, "[Bürgermeisterin|ROLE] [Dr.|ROLE] [Eva Krüger|*PER] [MdL|ROLE]");
    check_pattern("es", Source::Title, "la [reina|ROLE] [Juana de Castilla|*PER]");
    check_pattern("fr", Source::Series, "[Léa Morel|WORK] et [la Clé perdue|*WORK]");
    check_pattern("fr", Source::Series, "[Port de nuit|TV]\u{a0}: [Marée basse|*TV]");
    check_pattern("el", Source::Title, "[κ.|ROLE] [Νίκος Λαμπρίδης|*PER]");
    check_pattern("EL", Source::PlaceList, "[Χανιά|*LOC], [Κρήτη|LOC]");
    check_pattern("fi", Source::Title, "[Sir|ROLE] [Tom Quill|*PER]");
    Layer::default().check_whole(&["[Don Quill|PER]"]);
    let german = Layer { language: Some("de"), ..Layer::knowing("[Goethe|PER]") };
    german.check(Source::KnownName, "[Goethes Faust|WORK]", "[Goethe|PER]s [Faust|*WORK]");
}

#[test]
fn names_that_only_look_splittable_stay_whole() {
    Layer::default().check_whole(&[
        "[Facebook, Inc.|ORG]",
        "[Martin Luther King Jr.|PER]",
        "[King Jr.|PER]",
        "[Burger King|ORG]",
        "[Bank of America|ORG]",
        "[Quill, Marsh & Co.|ORG]",
        "[School of Art, Design and Media|ORG]",
        "[Duke of York|PER]",
        "[Prime Minister|PER]",
        "[Yo-Yo Ma|PER]",
        "[Quill, Ada|PER]",
        "[Korea, Republic of|LOC]",
        "[St. Louis|LOC]",
        "[Gulliver's Travels|WORK]",
        "[Beauty and the Beast|WORK]",
        "[2001: Space|WORK]",
        "[Train 3:10 West|WORK]",
        "[Salt: A World History|WORK]",
    ]);
}

#[test]
fn known_names_split_what_no_pattern_does() {
    let layer = Layer::knowing("[Spain|LOC|Q29] [York|LOC] [New York|LOC] [Night Harbour|TV|NIL:7]");
    layer.check(Source::KnownName, "[Bank of Spain|ORG|Q1]", "[Bank|*ORG|Q1] of [Spain|LOC|Q29]");
    layer.check(Source::KnownName, "[New York Philharmonic|ORG]", "[New York|LOC] [Philharmonic|*ORG]");
    layer.check(Source::KnownName, "[Night Harbour: A New Dawn|TV]", "[Night Harbour|TV]: [A New Dawn|*TV]");
}

#[test]
fn known_names_do_not_make_silly_splits() {
    let gold = "[King|PER] [Facebook|ORG] [Paris|LOC] [Dutch|OTHER] [Sudan|LOC] [Acme|ORG|Q1] [Salt|WORK|Q2]";
    Layer::knowing(gold).check_whole(&[
        "[Burger King|ORG]",
        "[Facebook, Inc.|ORG]",
        "[Paris Quill|PER]",
        "[Paris bourse|ORG]",
        "[Dutch Railways|ORG]",
        "[South Sudan|LOC]",
        "[Dust: A History of Sudan|WORK]",
        "[Ada Paris Foundation|ORG]",
        "[Acme Rockets|ORG|wd:Q1]",
        "[Salt: The Story|WORK|Q2]",
    ]);
}

#[test]
fn a_part_takes_a_known_link_only_when_it_fits() {
    let layer =
        Layer::knowing("[Peru|LOC|Q419] [Georgia|PER|Q5] [Utah|LOC|NIL] [Quebec|LOC|Q2] [Ada Quill|PER]");
    layer.check(Source::PlaceList, "[Lima, Peru|LOC|NIL]", "[Lima|*LOC|NIL], [Peru|LOC|Q419]");
    layer.check(Source::PlaceList, "[Macon, Georgia|LOC]", "[Macon|*LOC], [Georgia|LOC]");
    layer.check(Source::PlaceList, "[Moab, Utah|LOC]", "[Moab|*LOC], [Utah|LOC]");
    layer.check(Source::PlaceList, "[Quebec, Quebec|LOC|Q2]", "[Quebec|*LOC|Q2], [Quebec|LOC]");
    layer.check(Source::Series, "[Ada Quill: Live|TV]", "[Ada Quill|PER]: [Live|*TV]");
}

#[test]
fn parts_use_the_layers_own_labels() {
    let layer = Layer { labels: &["PERSON", "LOC", "GPE", "FAC", "WORK_OF_ART"], ..Layer::default() };
    layer.check(Source::PlaceList, "[Tower Bridge, Leeds|FAC]", "[Tower Bridge|*FAC], [Leeds|GPE]");
    layer.check(
        Source::Possessive,
        "[Ada Quill's Ebb|WORK_OF_ART]",
        "[Ada Quill|PERSON]'s [Ebb|*WORK_OF_ART]",
    );
    layer.check_whole(&["[Sir Tom Quill|PERSON]"]);
}

#[test]
fn marked_mentions_win_and_leave_the_head() {
    let check = |marked, expected| Layer::default().check(Source::Marked, marked, expected);
    check("[Bank of [Spain|LOC]|ORG|Q1]", "[Bank|*ORG|Q1] of [Spain|LOC]");
    check("[[Oslo|LOC]-based|OTHER]", "[Oslo|LOC]-based");
    check("[Soho, [Leeds, Kent|LOC]|LOC]", "[Soho|*LOC], [Leeds, Kent|LOC]");
    check("[[Lima|LOC], [Peru|LOC]|LOC|Q1]", "[Lima|*LOC|Q1], [Peru|LOC]");
    check("[[Acme|ORG|Q1] of [Peru|LOC]|ORG|Q1]", "[Acme|*ORG|Q1] of [Peru|LOC]");
    check("[[Ada|PER] and [Tom|PER]|ORG]", "[Ada|PER] and [Tom|PER]");
    check("[[Sir|ROLE] Tom Quill MBE|PER]", "[Sir|ROLE] [Tom Quill|*PER] [MBE|ROLE]");
    check("[[University of [Oslo|LOC]|ORG] Press|ORG]", "[University of Oslo|ORG] [Press|*ORG]");
}

#[test]
fn single_words_and_long_passages_ask_for_no_names() {
    let queries = |surface| name_queries(&Mention { language: None, surface, label: "ORG", link: None });
    assert_eq!(queries("Bank of Spain"), ["Bank", "Spain"]);
    assert!(queries("Baden-Württemberg").is_empty());
    assert!(queries(&"Long Name ".repeat(5000)).is_empty());
}

#[test]
fn sources_are_found_by_their_names() {
    assert_eq!(Source::ALL.map(|source| Source::from_name(source.name())), Source::ALL.map(Some));
    assert_eq!(Source::from_name("guess"), None);
}
