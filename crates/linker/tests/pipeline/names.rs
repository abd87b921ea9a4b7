//! Other names, and other forms of a name.

use goldlens_linker::Part;
use goldlens_model::vocabulary::{MORPHEMES, WORD};
use goldlens_model::{Annotation, DocumentLayer, Feature, IndexedText, Range, Segment, Span};
use proptest::prelude::*;

use crate::{builder, id, linker, links, marked, needs, opened};

#[test]
fn bush_is_the_longest_mention_that_holds_it() {
    let mut base = builder(&[
        ("George W. Bush", "human", "", 50, &[]),
        ("Kate Bush", "human", "", 40, &[]),
        ("Bush", "band", "", 60, &[]),
    ]);
    base.add_name(&id("Bush"), "Bush", 9, None).unwrap();
    let base = opened(base);
    needs(&base, &[Part::LongestMention], "[George W. Bush|PER] spoke. Then [Bush] left.", "George W. Bush");
    assert_eq!(links(&linker(&base, &[]), "[Kate Bush|PER] met [Bush|ORG]."), ["Kate Bush", "Bush"]);
    assert_eq!(links(&linker(&base, &[]), "[Ada Bush|PER] came. [Bush|PER] sang."), ["NIL:Ada_Bush"; 2]);
}

#[test]
fn pnc_is_what_the_document_says() {
    let mut base = builder(&[
        ("Congolese National Police", "ORG", "", 2, &[]),
        ("Palestinian National Council", "ORG", "", 9, &[]),
        ("PNC Financial Services", "ORG", "", 90, &[]),
    ]);
    base.add_name(&id("PNC Financial Services"), "PNC", 5, None).unwrap();
    let base = opened(base);
    for (text, title) in [
        (
            "Officers of the Congolese National Police (PNC) came. The [PNC] left.",
            "Congolese National Police",
        ),
        ("The [PNC] (Congolese National Police) came.", "Congolese National Police"),
        ("The Palestinian National Council met, and the [P.N.C.] voted.", "Palestinian National Council"),
    ] {
        needs(&base, &[Part::Acronyms], text, title);
    }
    assert_eq!(links(&linker(&base, &[]), "[PNC] lends."), ["PNC Financial Services"]);
}

#[test]
fn man_u_and_james_hatfield_are_searched_for() {
    let base = opened(builder(&[
        ("Manchester United F.C.", "soccer club", "football club in England", 90, &[]),
        ("Manchester City F.C.", "soccer club", "football club in England", 80, &[]),
        ("Isle of Man", "island", "", 70, &[]),
        ("James Hetfield", "human", "singer and guitarist of Metallica", 60, &["Kirk Hammett", "Metallica"]),
        ("James Hatfield", "human", "author of a biography", 5, &[]),
        ("Kirk Hammett", "human", "guitarist of Metallica", 50, &["James Hetfield", "Metallica"]),
        ("Metallica", "band", "heavy metal band", 90, &["James Hetfield", "Kirk Hammett"]),
    ]));
    needs(&base, &[Part::Search], "[Man U|ORG] won the football match.", "Manchester United F.C.");
    let text = "The guitarists of [Metallica|ORG] are [Kirk Hammett|PER] and [James Hatfield|PER].";
    needs(&base, &[Part::Search], text, "James Hetfield");
    needs(&base, &[Part::Cohesion], text, "James Hetfield");
    assert_eq!(links(&linker(&base, &[]), "[James Hatfield|PER] wrote it."), ["James Hatfield"]);
}

#[test]
fn abbreviations_case_and_noun_phrases_are_seen_through() {
    let base = opened(builder(&[
        ("California", "LOC", "", 1, &[]),
        ("Technical University of Berlin", "ORG", "", 1, &[]),
        ("United Kingdom", "LOC", "", 1, &[]),
        ("United States", "LOC", "", 1, &[]),
        ("Carly Simon", "PER", "", 1, &[]),
    ]));
    needs(&base, &[Part::Gazetteers], "She is from [CA].", "California");
    needs(
        &base,
        &[Part::Gazetteers, Part::Search],
        "At the [Tech. Univ. of Berlin].",
        "Technical University of Berlin",
    );
    needs(&base, &[Part::CaseRepair], "just landed in the [uk]", "United Kingdom");
    needs(&base, &[Part::InnerNames], "Ask [the singer Carly Simon, who wrote it].", "Carly Simon");
    assert_eq!(links(&linker(&base, &[]), "Tell [us] about [the U.S.]"), ["NIL", "United States"]);
    assert_eq!(links(&linker(&base, &[]), "Ask [a friend of Carly Simon|PER]."), ["NIL"]);
}

#[test]
fn greek_and_spanish_names_are_lemmatised_and_then_stemmed() {
    let base = opened(builder(&[
        ("Αλέξης Τσίπρας", "PER", "", 1, &[]),
        ("Ευρωπαϊκή Ένωση", "ORG", "", 1, &[]),
        ("Estados Unidos", "LOC", "", 1, &[]),
        ("Premio Goya", "", "", 1, &[]),
        ("Ζευς", "PER", "", 1, &[]),
    ]));
    for (text, title) in [
        ("el: Η ομιλία [του Αλέξη Τσίπρα].", "Αλέξης Τσίπρας"),
        ("el: Τα μέλη της [Ευρωπαϊκής Ένωσης].", "Ευρωπαϊκή Ένωση"),
        ("es: Ganó en [los Premios Goya].", "Premio Goya"),
    ] {
        needs(&base, &[Part::Lemmas, Part::Stems, Part::Search], text, title);
        for other in [Part::Lemmas, Part::Stems] {
            assert_eq!(links(&linker(&base, &[other, Part::Search]), text), [title], "without {other:?}");
        }
    }
    needs(&base, &[Part::Gazetteers], "es: Viajó a [EE. UU.] ayer.", "Estados Unidos");
    needs(&base, &[Part::Gazetteers], "el: Τα μέλη της [Ε.Ε.]", "Ευρωπαϊκή Ένωση");

    let (mut document, spans) = marked("el: Ο ναός του [Διός].");
    assert!(linker(&base, &[]).rank(&document, &spans, 1).value[0].is_empty());
    let mut word = Span::new(spans[0].range(), WORD);
    word.features.insert(
        MORPHEMES.into(),
        Feature::Segments(vec![Segment { form: "Ζευς".into(), tag: "PROPN".into() }]),
    );
    document.layers.insert(
        "morphology".into(),
        DocumentLayer { annotation: Annotation::of_spans(vec![word]), covered: None },
    );
    assert_eq!(linker(&base, &[]).rank(&document, &spans, 1).value[0][0].entity.name, "Ζευς");
}

#[test]
fn known_names_are_found_and_common_words_are_not() {
    let base = opened(builder(&[
        ("New York", "state", "", 1, &[]),
        ("New York Times", "company", "", 1, &[]),
        ("Carly Simon", "human", "", 1, &[]),
        ("Water", "", "", 1, &[]),
        ("It", "novel", "", 1, &[]),
        ("Αθήνα", "πόλη", "", 1, &[]),
        ("北京", "city", "", 1, &[]),
    ]));
    for text in [
        "It rained. Water, and more water, hit [New York|LOC], [Carly Simon|PER]'s home. [Simon|PER] told the [New York Times|ORG].",
        "el: Το κέντρο της [Αθήνας|LOC].",
        "zh: 他住在[北京|LOC]。",
    ] {
        let (document, spans) = marked(text);
        assert_eq!(linker(&base, &[]).find_mentions(&document, Range::of(&document.text)), spans, "{text}");
    }
}

#[test]
fn any_text_and_any_offsets_are_taken() {
    let base = opened(builder(&[
        ("Ab Ba", "PER", "ab", 1, &[]),
        ("AB", "ORG", "", 1, &[]),
        ("Άβα", "", "", 1, &[]),
    ]));
    let linker = linker(&base, &[]);
    let config = ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        cases: 2000,
        failure_persistence: None,
        ..Default::default()
    };
    let text = "(Ab|Ba|AB|ab|the|The|of|Mr|Άβας|İ|北|7|'s|’| | | |[().,\n-]){0,14}";
    proptest!(config, |(text in text, ranges in prop::collection::vec((-1..12, 0..30), 1..5), typed in "[aA (:]{0,3}")| {
        let document = goldlens_model::Document { text, ..Default::default() };
        let spans: Vec<_> = ranges.iter().map(|&(start, end)| Span::new(Range::new(start, end), "")).collect();
        for candidates in linker.rank(&document, &spans, 9).value {
            prop_assert!(candidates.is_sorted_by(|a, b| a.score >= b.score));
            prop_assert!(candidates.iter().map(|candidate| candidate.score).sum::<f64>() <= 1.0001);
        }
        linker.pick(&document, &spans, 0, &typed, 9);
        linker.link(&document, &mut Annotation::of_spans(spans), &mut Default::default());
        let found = linker.find_mentions(&document, Range::of(&document.text));
        prop_assert!(found.is_sorted_by(|a, b| a.end <= b.start));
        prop_assert!(found.iter().all(|span| IndexedText::new(&document.text).slice(span.range()).is_some()));
    });
}
