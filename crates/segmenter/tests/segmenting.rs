use goldlens_model::{Annotation, Arc, Chain, Document, DocumentLayer, IndexedText, Range, Span, UnitKind};
use goldlens_segmenter::{segment, units};
use icu_segmenter::{GraphemeClusterSegmenter, WordSegmenter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn segmented(language: &str, text: &str) -> Document {
    let language = Some(language.to_string()).filter(|tag| !tag.is_empty());
    let mut document = Document { text: text.into(), language, ..Document::default() };
    segment(&mut document);
    document
}

fn slices<'a>(document: &'a Document, ranges: &[Range]) -> Vec<&'a str> {
    let text = IndexedText::new(&document.text);
    ranges.iter().map(|range| text.slice(*range).unwrap()).collect()
}

/// `marked` is a text with a bar wherever it should be cut.
#[track_caller]
fn check(language: &str, marked: &str, pieces: impl Fn(&Document) -> Vec<Range>) {
    let document = segmented(language, &marked.replace('|', ""));
    assert_eq!(slices(&document, &pieces(&document)), marked.split('|').map(str::trim).collect::<Vec<_>>());
}

fn sentences(document: &Document) -> Vec<Range> {
    units(document, UnitKind::Sentence)
}

fn paragraphs(document: &Document) -> Vec<Range> {
    units(document, UnitKind::Paragraph)
}

fn tokens(document: &Document) -> Vec<Range> {
    document.tokens.clone()
}

#[test]
fn abbreviations_do_not_end_a_sentence() {
    check("en", "J. K. Rowling met Mr. Smith in St. Louis.| She left.", sentences);
    check("en", "Acme Inc. Chairman J. A. Lee joined the U.S. Army.| He wore No. 5 there.", sentences);
    check("en", "She lives in the U.S.| He works at Acme Inc.| They said No.| Oslo won.", sentences);
    check("en", "Jeopardy! is a show.| Help! (1965) is a film!| See a.org/?Q=1 now.", sentences);
    check("en", "\"Why?\" she asked.| \"Because.\"| It cost 3.50 euros.", sentences);
    check("de-AT", "Dr. Weiß kam am 3. Oktober, z. B. nach Wien.| Er wurde 3.| Dann ging er.", sentences);
    check("es", "La Sra. Gil vive en EE. UU.| ¿Dónde vive él?", sentences);
    check("fr", "M. Dupont est là.| Voir p. 5 du livre.", sentences);
    check("el", "Ο κ. Παππάς ήρθε.| Πού είναι;| Εδώ.", sentences);
}

#[test]
fn other_scripts_have_their_own_stops() {
    check("", "Πού είναι;| Εδώ.", sentences);
    check("en", "He came; Oslo won.", sentences);
    check("zh", "我来了。|他走了！|好。", sentences);
    check("ar", "هل زار Oslo؟| نعم.", sentences);
}

#[test]
fn a_line_break_ends_a_sentence_unless_it_wraps_prose() {
    check("en", "Oslo is the capital\r\nof Norway.| It is cold.", sentences);
    let wrapped =
        "The ship sailed from the port of New\nYork on a cold morning, and then Mr.\nSmith fell ill.";
    check("en", wrapped, sentences);
    check("en", &wrapped.replace('\n', "\r"), sentences);
    check("en", "no stop here\n\n|and none here", sentences);
    check("en", "Early life\n|Kim was born in Oslo, and grew up in the north.", sentences);
    check("en", "We need:\n|- eggs\n|- milk from a\n  farm\n|Then we cook.", sentences);
    check("en", "1. Boil it.\n|2. Eat it.", sentences);
    check("en", "He moved to the U.S.\n|Kim stayed.\n|so did i.", sentences);
    check("en", "oslo wins again\n|rain in bergen\n|no news today", sentences);
}

#[test]
fn tokens_are_words_and_clitics() {
    check("en", "Kim|'s| dog| can't| see| Oslo|’s| O'Hara|,| 3.5| 👩‍👩‍👧|!", tokens);
    check("fr", "L'|Europe| d’|aujourd'hui| jusqu'|à| Paris", tokens);
    check("zh", "我们|喜欢|北京|。", tokens);
    check("th", "ภาษา|ไทย", tokens);
}

#[test]
fn a_long_run_without_spaces_keeps_its_words() {
    let document = segmented("zh", &"我们喜欢北京".repeat(2000));
    assert_eq!(slices(&document, &document.tokens), ["我们", "喜欢", "北京"].repeat(2000));
}

#[test]
fn paragraphs_end_at_blank_lines_or_else_at_line_breaks() {
    check("en", "One. Two.\nThree.\r\n \r\n|Four.", paragraphs);
    check("en", "One. Two.\r\n|Three.\n\n", paragraphs);
    assert_eq!(units(&segmented("en", " One. Two.\n"), UnitKind::Document), [Range::new(0, 11)]);
    assert!(UnitKind::ALL.iter().all(|&kind| units(&segmented("en", " \n"), kind).is_empty()));
}

#[test]
fn annotations_are_never_cut() {
    let span = |id: &str, start, end| Span { id: Some(id.into()), ..Span::new(Range::new(start, end), "X") };
    let ends = vec![span("a", 0, 3), span("b", 5, 8)];
    let arcs = vec![Arc { from: "b".into(), to: "a".into(), label: "X".into() }];
    let chains = vec![Chain { spans: vec!["a".into(), "b".into()] }];
    for annotation in [
        Annotation::of_spans(vec![span("a", 2, 6)]),
        Annotation { spans: ends.clone(), arcs, chains: Vec::new() },
        Annotation { spans: ends, arcs: Vec::new(), chains },
    ] {
        let layers = [("layer".into(), DocumentLayer { annotation, covered: None })].into();
        let mut document = Document { text: "One. Two. Three.".into(), layers, ..Document::default() };
        segment(&mut document);
        assert_eq!(slices(&document, &document.sentences), ["One. Two.", "Three."]);
    }
}

#[test]
fn what_came_with_the_text_is_kept() {
    let sentences = vec![Range::new(0, 2), Range::new(2, 9)];
    let mut document =
        Document { text: "One. Two.".into(), sentences: sentences.clone(), ..Document::default() };
    segment(&mut document);
    assert_eq!(document.sentences, sentences);
    assert_eq!(slices(&document, &document.tokens), ["On", "e", ".", "Two", "."]);
}

const AWKWARD: &str =
    "(Mr|U\\.S|The|a|l'|'s|[.!?;。 ]| |\r\n|\n|\u{301}|\u{200d}|\u{600}|👩|🇳|北京|ไทย|\\PC){0,30}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn tokens_hold_every_visible_grapheme_whole(text in AWKWARD) {
        let document = segmented("", &text);
        let indexed = IndexedText::new(&text);
        let graphemes: Vec<_> = GraphemeClusterSegmenter::new().segment_str(&text).map(|at| indexed.offset_of_byte(at)).collect();
        let visible = |text: &str| text.replace(char::is_whitespace, "");
        for ranges in [sentences(&document), paragraphs(&document), tokens(&document)] {
            let pieces = slices(&document, &ranges);
            prop_assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start));
            prop_assert!(ranges.iter().all(|r| graphemes.contains(&r.start) && graphemes.contains(&r.end)));
            prop_assert!(pieces.iter().all(|piece| !piece.trim().is_empty()));
            prop_assert_eq!(visible(&pieces.concat()), visible(&text));
        }
        prop_assert!(document.tokens.iter().all(|&token| document.sentences.iter().any(|s| s.contains(token))));
    }

    /// German has no clitic but 's, so with no "s" in the text the tokens are ICU's.
    #[test]
    fn the_short_cut_for_plain_words_equals_icu(text in "([a-rA-R0-9]{1,4}[ -/:-@\\[-`{-~\\x01]{0,2} ?){1,8}") {
        let mut document = Document { sentences: vec![Range::of(&text)], text, language: Some("de".into()), ..Document::default() };
        segment(&mut document);
        let ends: Vec<usize> = WordSegmenter::new_dictionary(Default::default()).segment_str(&document.text).collect();
        let words = ends.windows(2).map(|pair| &document.text[pair[0]..pair[1]]).filter(|word| !word.trim().is_empty());
        prop_assert_eq!(slices(&document, &document.tokens), words.collect::<Vec<_>>());
    }
}
