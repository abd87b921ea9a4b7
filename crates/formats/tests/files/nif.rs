use goldlens_formats::{Fault, FindingKind, Format, Outcome, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read(file: &str) -> Vec<Result<Record, Fault>> {
    let options = ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() };
    Reading::open(vec![Source::in_memory("a.ttl", file)], &options).unwrap().collect()
}

fn only(file: &str) -> Record {
    let [record] = read(file).try_into().unwrap();
    record.unwrap()
}

fn spans(record: &Record) -> &[Span] {
    &record.document.layers["entities"].annotation.spans
}

/// Each mention as `start words label links`.
fn mentions(record: &Record) -> Vec<String> {
    let text = IndexedText::new(&record.document.text);
    let show = |span: &Span| {
        let links = span.link.iter().chain(&span.other_links).map(|link| link.short_name());
        let cells = [span.start.to_string(), text.slice(span.range()).unwrap().into(), span.label.clone()];
        cells.into_iter().chain(links).filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
    };
    spans(record).iter().map(show).collect()
}

fn findings(record: &Record) -> Vec<(FindingKind, Outcome, u64)> {
    record.findings.iter().map(|finding| (finding.kind, finding.outcome, finding.line.unwrap())).collect()
}

/// A statement about a string, on one line.
fn string(name: &str, start: i32, end: i32, rest: &str) -> String {
    format!("<x:{name}> nif:beginIndex {start}; nif:endIndex {end}; {rest} .\n")
}

fn mention(name: &str, start: i32, words: &str, context: &str, rest: &str) -> String {
    let rest = format!("a nif:Phrase; nif:anchorOf {words:?}; nif:referenceContext <x:{context}>; {rest}");
    string(name, start, start + Range::of(words).end.0, &rest)
}

const WHOLE: &str = "<x:d#char=0,19> nif:isString \"𠮷田 came. Oslo won.\"@ja; nif:endIndex 18 .\n";

fn sentences() -> String {
    let rest = |text| format!("nif:isString \"{text}\"; nif:broaderContext <x:d#char=0,19>");
    string("s1", 0, 8, &rest("𠮷田 came.")) + &string("s2", 9, 18, &rest("Oslo won."))
}

#[test]
fn statements_come_in_any_order_and_the_usual_prefixes_need_no_declaring() {
    let oslo = "itsrdf:taClassRef dbo:Place, dbo:City; itsrdf:taIdentRef dbr:Oslo, wd:Q585";
    let record = only(
        &[
            &mention("b", 9, "Oslo", "d#char=0,19", oslo),
            "<x:d#char=0,2> itsrdf:taIdentRef <http://aksw.org/notInWiki/Y> .\n",
            WHOLE,
            &mention("c", 14, "won", "d#char=0,19", "itsrdf:taIdentRef []"),
            &mention("e", 3, "came", "d#char=0,19", "nif:annotationUnit [ itsrdf:taIdentRef dbr:Coming ]"),
        ]
        .concat(),
    );
    assert_eq!((&*record.document.id, record.document.language.as_deref()), ("x:d", Some("ja")));
    assert_eq!(mentions(&record), ["0 𠮷田 NIL:Y", "3 came Coming", "9 Oslo Place Oslo Q585", "14 won NIL"]);
    assert_eq!(serde_json::to_string(&spans(&record)[2].features).unwrap(), r#"{"other_classes":"City"}"#);
    assert_eq!((record.place_of("entities", 0).1, findings(&record)), (2, vec![]));
}

#[test]
fn offsets_count_from_the_sentence_or_from_the_document() {
    for start in [0, 9] {
        let record = only(&[WHOLE, &sentences(), &mention("m", start, "Oslo", "s2", "")].concat());
        assert_eq!((mentions(&record), findings(&record)), (vec!["9 Oslo".into()], vec![]));
        assert_eq!(record.document.sentences, [Range::new(0, 8), Range::new(9, 18)]);
    }
}

#[test]
fn a_text_is_put_together_from_its_sentences_and_one_iri_may_name_several_mentions() {
    let (first, second) = (mention("m", 0, "𠮷田", "s1", ""), mention("m", 0, "Oslo", "s2", ""));
    let record =
        only(&["<x:d#char=0,19> nif:endIndex 18 .\n", &sentences(), &first, &second, &second].concat());
    assert_eq!(record.document.text, "𠮷田 came. Oslo won.");
    assert_eq!(mentions(&record), ["0 𠮷田", "9 Oslo"]);
    assert_eq!(findings(&record), [(FindingKind::MissingText, Outcome::Mended, 1)]);
}

#[test]
fn sentences_are_moved_joined_or_found_afresh() {
    let late =
        only(&[WHOLE, &sentences().replace(" 9;", " 11;"), &mention("m", 5, "won", "s2", "")].concat());
    assert_eq!((late.document.sentences[1], mentions(&late)), (Range::new(9, 18), vec!["14 won".into()]));
    assert_eq!(findings(&late), [(FindingKind::BadAnnotation, Outcome::Mended, 3)]);
    let crossed = only(&[WHOLE, &sentences(), &mention("m", 3, "came. Oslo", "d#char=0,19", "")].concat());
    assert_eq!(crossed.document.sentences, [Range::new(0, 18)]);
    let other = only(&[WHOLE, &sentences().replace("Oslo", "Bern")].concat());
    assert_eq!(findings(&other), [(FindingKind::NotRead, Outcome::Kept, 3)]);
    assert!(other.document.sentences.is_empty() && other.document.layers.is_empty());
}

#[test]
fn other_prefixes_and_properties_are_reported_once() {
    let rest = "itsrdf:taClassRef el:Short; itsrdf:taIdentRef kb:E1; itsrdf:taConfidence 0.5";
    let record = only(
        &[
            WHOLE,
            &mention("m", 9, "Oslo", "d#char=0,19", rest),
            &mention("n", 3, "came", "d#char=0,19", rest),
        ]
        .concat(),
    );
    assert_eq!(
        (&*spans(&record)[0].label, spans(&record)[0].link.as_ref().unwrap().as_str()),
        ("Short", "kb:E1")
    );
    let values: Vec<_> = record.findings.iter().map(|finding| (&*finding.value, finding.outcome)).collect();
    assert_eq!(values, ["el:", "kb:", "taConfidence"].map(|value| (value, Outcome::Kept)));
    let many: String = (0..40).map(|number| format!("<x:a> p{number}:b 1 .\n")).collect();
    assert!(read(&many)[0].as_ref().unwrap_err().message.contains("nor are 16 others"));
}

#[test]
fn a_bad_mention_is_set_aside_with_its_line() {
    let good = mention("m", 9, "Oslo", "d#char=0,19", "");
    for (bad, words) in [
        (mention("n", 0, "𠮷田", "d#char=0,19", "nif:endIndex 3"), "both \"2\" and \"3\""),
        (good.replace("x:m>", "x:n>\n").replace(" 9;", " \"nine\";"), "\"nine\" is not an offset"),
        (mention("n", 0, "Bern", "d#char=0,19", ""), "is not in the text"),
        (mention("n", 0, "𠮷田", "d#char=0,19", "itsrdf:taIdentRef <Yoshida>"), "is not a link"),
    ] {
        let record = only(&[WHOLE, "\n# note\n", &bad, &good].concat());
        let [finding] = &record.findings[..] else { panic!("{:?}", record.findings) };
        assert!(finding.message.contains(words), "{finding}");
        assert_eq!((finding.outcome, finding.line, spans(&record).len()), (Outcome::SetAside, Some(4), 1));
    }
    let stray = read(&[WHOLE, &mention("n", 0, "a", "other", ""), &good].concat());
    assert!(stray[0].as_ref().unwrap_err().to_string().contains("line 2: <x:n> belongs to no text"));
    assert_eq!(mentions(stray[1].as_ref().unwrap()), ["9 Oslo"]);
    assert_eq!(read(&[WHOLE, "<x:a> nif:anchorOf ."].concat())[0].as_ref().unwrap_err().line, Some(2));
}

#[test]
fn line_ends_that_became_crlf_do_not_shift_the_offsets() {
    let file = string("d", 0, 8, "nif:isString \"\"\"Hi.\nOslo\"\"\"") + &mention("m", 4, "Oslo", "d", "");
    assert_eq!(only(&file.replace('\n', "\r\n")), only(&file));
}

#[test]
fn contexts_that_lie_in_each_other_end_the_search() {
    let circle = "<x:a> nif:isString \"a\"; nif:broaderContext <x:b> .\n<x:b> nif:isString \"b\"; nif:broaderContext <x:a> .";
    assert!(read(circle).iter().all(Result::is_err));
}

const TEXT: &str = "([=+'\".;#\\\\\t\r\n ]|\r\n|\u{feff}@|🎉|𠮷|زار|e\u{301}|Oslo|\\PC){0,12}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_export_reads_back_equal(
        id in "[a<#%/](\\PC){0,4}z", text in TEXT,
        marks in prop::collection::vec((0..13, 0..13, "(\\PC{0,3}z)?", "(NIL|NIL:a b|dbr:<%a|Q5|http://a\\PCz)?"), 0..6),
    ) {
        let end = Range::of(&text).end.0;
        let mut annotation = Annotation::of_spans(marks.into_iter().map(|(a, b, label, link): (i32, i32, String, String)| {
            let range = Range::new(a.min(b).min(end), a.max(b).min(end));
            let words = IndexedText::new(&text).slice(range).map(String::from);
            Span { text: words, ..Span::new(range, label.trim()).linked(Link::parse(&link).ok()) }
        }).collect());
        annotation.sort();
        let layers = [("entities".into(), DocumentLayer { annotation, covered: None })].into();
        let document = Document { id, text, layers, ..Document::default() };
        let mut writer = Writer::new(Format::Nif, Vec::new()).unwrap();
        writer.write(&document).unwrap();
        prop_assert_eq!(only(&String::from_utf8(writer.finish().unwrap()).unwrap()).document, document);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_place(at in 0..500usize, cut in 0..9usize, damage in "[0-9]{0,11}|[ -~]{0,3}") {
        let mut file = [WHOLE, &sentences(), &mention("m", 0, "Oslo", "s2", "itsrdf:taIdentRef dbr:Oslo")].concat();
        file.replace_range(file.floor_char_boundary(at)..file.floor_char_boundary(at + cut), &damage);
        prop_assert!(read(&file).iter().flat_map(|read| read.as_ref().err()?.line).all(|line| (1..=5).contains(&line)));
    }
}

mod corpus {
    use super::*;

    fn load(name: &str) -> Option<Vec<Record>> {
        let path = std::path::Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name);
        Some(read(&std::fs::read_to_string(path).unwrap()).into_iter().map(Result::unwrap).collect())
    }

    #[test]
    fn every_file_has_its_published_counts() {
        // Documents, sentences, mentions, those with several links, and errors.
        for (name, expected, nil) in [
            ("nif-n3/RSS-500.ttl", [500, 0, 1000, 0, 0], Some(476)),
            ("nif-n3/News-100.ttl", [100, 0, 1655, 0, 0], Some(108)),
            ("nif-kore50/kore50.ttl", [1, 50, 144, 0, 58], Some(0)),
            ("nif-kore50/kore50-cooked.ttl", [1, 50, 144, 0, 0], Some(0)),
            ("nif-finegrained/Gold/2019_05_19_KORE50.ttl", [1, 50, 372, 4, 0], None),
            ("nif-finegrained/Gold/2019_05_19_VoxEL.ttl", [15, 94, 1107, 4, 0], None),
            // One for each `anchorOf`, under 87 and 71 IRIs.
            ("nif-finegrained/SystemsResults/AIDA_KORE50.ttl", [1, 50, 109, 0, 0], None),
            ("nif-finegrained/SystemsResults/DBpediaSpotlight_KORE50.ttl", [1, 50, 86, 0, 0], None),
        ] {
            let Some(records) = load(name) else { return };
            let all = || records.iter().flat_map(spans);
            let counts = [
                records.len(),
                records.iter().map(|record| record.document.sentences.len()).sum(),
                all().count(),
                all().filter(|span| !span.other_links.is_empty()).count(),
                records.iter().flat_map(|record| &record.findings).filter(|found| found.is_error()).count(),
            ];
            assert_eq!(counts, expected, "{name}");
            let found_nil = all().flat_map(|span| &span.link).filter(|link| link.is_nil()).count();
            assert_eq!(nil.unwrap_or(found_nil), found_nil, "{name}");
        }
    }

    #[test]
    fn kore50_once_mended_is_its_cooked_copy() {
        let Some(raw) = load("nif-kore50/kore50.ttl") else { return };
        let cooked = load("nif-kore50/kore50-cooked.ttl").unwrap();
        let moved = findings(&raw[0]).into_iter().filter(|(kind, ..)| *kind == FindingKind::WrongOffset);
        assert_eq!(moved.map(|(_, outcome, _)| outcome).collect::<Vec<_>>(), [Outcome::Mended; 58]);
        assert_eq!(findings(&cooked[0]), []);
        // The cooked text has the two backslashes that the offsets counted.
        let text = &cooked[0].document.text;
        assert_eq!(raw[0].document.text, text.replace('\\', ""));
        let without_backslashes = |span: &Span| {
            let before =
                text.chars().take(span.start.0 as usize).filter(|letter| *letter == '\\').count() as i32;
            let Range { start, end } = Range::new(span.start.0 - before, span.end.0 - before);
            Span { start, end, ..span.clone() }
        };
        assert_eq!(spans(&raw[0]), spans(&cooked[0]).iter().map(without_backslashes).collect::<Vec<_>>());
    }

    #[test]
    fn the_systems_outputs_have_the_text_of_their_gold() {
        let Some(gold) = load("nif-finegrained/Gold/2019_05_19_KORE50.ttl") else { return };
        let system = load("nif-finegrained/SystemsResults/AIDA_KORE50.ttl").unwrap();
        let [gold, system] = [&gold[0].document, &system[0].document];
        assert_eq!((&gold.id, &gold.text), (&system.id, &system.text));
    }
}
