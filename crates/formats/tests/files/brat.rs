use goldlens_formats::{FindingKind, Format, Outcome, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{
    Annotation, Arc, Chain, Document, DocumentLayer, Feature, IndexedText, Link, Range, Span,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn options() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

fn records(sources: Vec<Source>) -> Vec<Record> {
    Reading::open(sources, &options()).unwrap().map(Result::unwrap).collect()
}

fn read(text: &str, annotations: &str) -> Record {
    let mut records =
        records(vec![Source::in_memory("d.txt", text), Source::in_memory("d.ann", annotations)]);
    assert_eq!(records.len(), 1);
    records.remove(0)
}

fn annotation(record: &Record) -> &Annotation {
    &record.document.layers["entities"].annotation
}

fn as_json(record: &Record) -> Value {
    assert_eq!(record.findings, []);
    serde_json::to_value(annotation(record)).unwrap()
}

fn findings(record: &Record) -> Vec<(u64, FindingKind, Outcome)> {
    record.findings.iter().map(|finding| (finding.line.unwrap(), finding.kind, finding.outcome)).collect()
}

fn document(id: &str, text: &str, annotation: Annotation) -> Document {
    let layers = [("entities".into(), DocumentLayer { annotation, covered: None })].into();
    Document { id: id.into(), text: text.into(), layers, ..Document::default() }
}

/// The documents as they are read back, and the losses.
fn round_trip(documents: &[Document]) -> (Vec<Document>, Vec<String>) {
    let mut writer = Writer::new(Format::Brat, Vec::new()).unwrap();
    documents.iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.losses();
    let records = records(vec![Source::in_memory("out.zip", writer.finish().unwrap())]);
    assert!(!records.iter().flat_map(|record| &record.findings).any(|finding| finding.is_error()));
    (records.into_iter().map(|record| plain(record.document)).collect(), losses)
}

/// Without what a file adds or renames.
fn plain(mut document: Document) -> Document {
    for layer in document.layers.values_mut() {
        layer.annotation.rename_spans(|position, _| position.to_string());
        layer.annotation.spans.iter_mut().for_each(|span| span.text = None);
    }
    document
}

#[test]
fn every_kind_of_line_is_read_in_any_order() {
    let record = read(
        "🎉 Kim met Lee and her in Oslo",
        "A1\tNegated E1\nE1\tMeet:T2 Who:T1 Who2:T3 ARG1:T5\nT1\tPER 2 5\tKim\nT2\tMeet 6 9\tmet\n\
         T3\tPER 10 13\tLee\nT4\tPER 18 21\ther\nT5\tLOC 25 29\tOslo\t a remark\nR1\tIn Arg2:T5 Arg1:T1\t\n\
         *\tEquiv T1 T4\n*\tEquiv T4 T3\n*\tAlias T1 T3\nM2\tSure T5 Very\n#1\tAnnotatorNotes T5\tThe city?\n\
         N1\tReference T5 Wikidata:Q585\tOslo\nN2\tReference T5 Wikipedia:22309\tOslo\nN3\tReference T1 NIL:7\t\n",
    );
    let arc = |from, to, label| json!({"from": from, "to": to, "label": label});
    assert_eq!(
        as_json(&record),
        json!({
            "spans": [
                {"id": "T1", "start": 2, "end": 5, "label": "PER", "text": "Kim", "link": "NIL:7"},
                {"id": "T2", "start": 6, "end": 9, "label": "Meet", "text": "met", "features": {"Negated": "true"}},
                {"id": "T3", "start": 10, "end": 13, "label": "PER", "text": "Lee"},
                {"id": "T4", "start": 18, "end": 21, "label": "PER", "text": "her"},
                {"id": "T5", "start": 25, "end": 29, "label": "LOC", "text": "Oslo", "link": "Q585",
                 "other_links": ["https://en.wikipedia.org/?curid=22309"], "features": {"Sure": "Very", "note": "The city?"}},
            ],
            "arcs": [arc("T2", "T1", "Who"), arc("T2", "T3", "Who"), arc("T2", "T5", "ARG1"), arc("T1", "T5", "In"), arc("T1", "T3", "Alias")],
            "chains": [{"spans": ["T1", "T4", "T3"]}],
        })
    );
}

#[test]
fn an_empty_file_is_a_document_with_nothing_in_it() {
    assert!(annotation(&read("Hi", "")).is_empty());
    assert!(records(vec![Source::in_memory("d.txt", "Hi")])[0].document.layers.is_empty());
}

#[test]
fn a_span_over_a_line_break_is_one_stretch_however_it_is_written() {
    for line in ["T1\tLOC 0 8\tNew York", "T1\tLOC 0 3;4 8\tNew York"] {
        let spans = json!([{"start": 0, "end": 8, "label": "LOC", "text": "New\nYork"}]);
        assert_eq!(as_json(&read("New\nYork", line))["spans"], spans);
    }
}

#[test]
fn fragments_are_checked_one_by_one() {
    let text = "North and South America";
    for line in ["T1\tLOC 0 5;16 23\tNorth America", "T1\tLOC 16 23;0 5\tAmerica North"] {
        assert_eq!(as_json(&read(text, line))["spans"][0]["fragments"], json!([[0, 5], [16, 23]]));
    }
    let record =
        read(text, "T1\tLOC 10 23\tSouth America\nT2\tLOC 0 5;15 22\tNorth America\nR1\tBy Arg1:T1 Arg2:T2");
    assert_eq!((annotation(&record).spans.len(), annotation(&record).arcs.len()), (1, 0));
    assert!(
        record.findings[0]
            .to_string()
            .starts_with(r#"d.ann line 2: the fragments hold "North  Americ", not"#)
    );
}

#[test]
fn offsets_that_an_editor_moved_are_put_right() {
    for (text, annotations, start) in [
        ("no\r\nno\r\nno no", "T1\tX 3 5\tno\nT2\tX 6 8;9 11\tno no", 4),
        ("\u{feff}no no no no", "T1\tX 4 6\tno\nT2\tX 1 3;7 9\tno no", 3),
    ] {
        let record = read(text, annotations);
        assert_eq!(findings(&record), [(1, FindingKind::WrongOffset, Outcome::Mended)]);
        assert_eq!((annotation(&record).spans.len(), annotation(&record).spans[0].start.0), (2, start));
    }
}

#[test]
fn a_bad_line_is_reported_once_and_the_rest_is_read() {
    let record = read(
        "Kim met Lee",
        "T1\tPER 0 3\tKim\nT1\tPER 8 11\tLee\nT2\tPER 8\tLee\nA1\tSure T2\nR1\tKnows Arg1:T1 Arg2:T9\nhello\n\
         R2\tIs Arg1:T1 Arg2:T1\n#1\tAnnotatorNotes R2\tWhy?\n#2\tAnnotatorNotes R2\tSo.\nT3\tX 4 7\tmet\nN1\tReference T3 what\t",
    );
    let bad = |line| (line, FindingKind::BadAnnotation, Outcome::SetAside);
    let others =
        [(8, FindingKind::NotRead, Outcome::Kept), (11, FindingKind::MalformedLink, Outcome::SetAside)];
    assert_eq!(findings(&record), [&[2, 3, 5, 6].map(bad)[..], &others].concat());
    assert_eq!((annotation(&record).spans.len(), annotation(&record).arcs.len()), (1, 1));
}

#[test]
fn the_text_beside_a_named_file_is_found_once_and_is_plain_text() {
    let folder = tempfile::tempdir().unwrap();
    let text = "Oslo\tB-LOC\nwon\tO\n";
    for (name, content) in
        [("d.txt", text), ("d.ann", "T1\tLOC 0 4\tOslo\n"), ("annotation.conf", "[entities]")]
    {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    for names in [&["d.ann"][..], &["d.ann", "d.txt"], &["annotation.conf", "d.ann", "d.txt"]] {
        let records =
            records(names.iter().map(|name| Source::on_disk(*name, folder.path().join(name))).collect());
        assert_eq!(
            (records.len(), &*records[0].document.text, annotation(&records[0]).spans.len()),
            (1, text, 1)
        );
    }
}

#[test]
fn the_files_declare_everything_that_they_use() {
    let annotation = serde_json::from_value(json!({
        "spans": [
            {"id": "a", "start": 0, "end": 9, "label": "TV show", "link": "http://dbpedia.org/resource/Star_Trek", "features": {"note": "Old", "seen": "true"}},
            {"id": "b", "start": 10, "end": 13, "label": "PER", "link": "NIL"},
        ],
        "arcs": [{"from": "b", "to": "a", "label": "stars in"}, {"from": "root", "to": "a", "label": "top"}],
    }));
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::in_folder(Format::Brat, folder.path().into()).unwrap();
    writer.write(&document("a/b", "Star\nTrek Kim", annotation.unwrap())).unwrap();
    assert!(writer.losses().concat().contains("an end that is no span (1 in all)"));
    writer.finish().unwrap();
    let file = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        file("a%2Fb.ann"),
        "T1\tTV_x20_show 0 4;5 9\tStar Trek\nN1\tReference T1 DBpedia:Star_Trek\tStar Trek\n#2\tAnnotatorNotes T1\tOld\n\
         A3\tseen T1\nT2\tPER 10 13\tKim\nN4\tReference T2 NIL:NIL\tNIL\nR1\tstars_x20_in Arg1:T2 Arg2:T1\n"
    );
    for line in ["[entities]\nPER\nTV_x20_show\n", "stars_x20_in\tArg1:", "[events]", "seen\tArg:<ENTITY>\n"]
    {
        assert!(file("annotation.conf").contains(line), "{line}");
    }
    assert!(file("visual.conf").contains("TV_x20_show | TV show\n"));
    assert!(file("tools.conf").contains("<URLBASE>:http://dbpedia.org/resource/%s\n"));
}

const TEXT: &str = "(=1\\+1|[\"\\\\\t\r\n ;]|\r\n|🎉|𠮷|زار|e\u{301}|Oslo|\\PC){0,12}";
const NAME: &str = "([a_x:%é-]|_x20_|_x4|[a1] [bQ]|𠮷){0,4}";

prop_compose! {
    fn any_span()(
        ends in prop::collection::vec(0..20i32, 4), is_cut: bool, label in NAME, note in TEXT,
        features in prop::collection::btree_map(NAME, NAME, 0..2), links in prop::collection::vec((0..9usize, NAME), 0..3),
    ) -> (Span, Vec<i32>, bool) {
        let prefixes = ["NIL", "NIL:", "NIL:NIL", "dbr:", "Q585", "http://dbpedia.org/resource/", "https://en.wikipedia.org/wiki/", "Wikipedia:", "Escaped:"];
        let mut links = links.into_iter().filter_map(|(kind, name)| Link::parse(&format!("{}{name}", prefixes[kind])).ok());
        let features = features.into_iter().chain(is_cut.then(|| ("note".into(), note)));
        let features = features.map(|(name, value)| (name, Feature::Text(value))).collect();
        (Span { label, link: links.next(), other_links: links.collect(), features, ..Span::default() }, ends, is_cut)
    }
}

prop_compose! {
    fn any_document()(text in TEXT, spans in prop::collection::vec(any_span(), 0..5), label in NAME) -> Document {
        let placed = |(mut span, mut ends, is_cut): (Span, Vec<i32>, bool)| {
            ends.iter_mut().for_each(|end| *end %= Range::of(&text).end.0 + 1);
            ends.sort();
            (span.start, span.end) = Range::new(ends[0], ends[3]).into();
            if is_cut && ends[0] < ends[1] && ends[2] < ends[3] {
                span.fragments = vec![Range::new(ends[0], ends[1]), Range::new(ends[2], ends[3])];
            }
            span
        };
        let mut annotation = Annotation::of_spans(spans.into_iter().map(placed).collect());
        if annotation.spans.len() > 2 {
            annotation.arcs.push(Arc { from: "2".into(), to: "0".into(), label });
            annotation.chains = [vec!["2".into(), "1".into()], vec!["0".into()]].map(|spans| Chain { spans }).into();
        }
        plain(document("a: b", &text, annotation))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back_equal_or_the_loss_is_named(document in any_document()) {
        let documents = [document, Document { id: "bare".into(), text: "Hi".into(), ..Document::default() }];
        let (read, losses) = round_trip(&documents);
        prop_assert_eq!(read == documents, losses.is_empty(), "{:?}", read);
        prop_assert!(losses.iter().all(|loss| loss.contains("line break")));
    }

    #[test]
    fn any_lines_are_read_or_reported(
        text in TEXT,
        annotations in "([TTERAN*#][12]?\t(X|Equiv|X:[TE][12])( [0-9]| [0-9] [0-9];[0-9] [0-9]| [TER][12]| a:[TE][12]| 2147483647| 𠮷){0,3}(\t\\PC{0,3})?[\r\n]){0,8}",
    ) {
        let record = read(&text, &annotations);
        let (text, annotation) = (IndexedText::new(&record.document.text), annotation(&record));
        prop_assert!(goldlens_model::validate_offsets(&text, annotation).is_empty());
        let is_known = |id: &String| annotation.spans.iter().any(|span| span.id.as_ref() == Some(id));
        prop_assert!(annotation.arcs.iter().all(|arc| is_known(&arc.from) && is_known(&arc.to)));
    }
}

mod corpus {
    use super::*;

    #[test]
    fn published_files_have_their_counts_and_survive_a_round_trip() {
        let Some(corpora) = std::env::var_os("GOLDLENS_CORPORA") else { return };
        // Documents, spans, those with fragments, arcs, links, features, and findings.
        for (folder, expected) in [
            ("brat/tutorial", [5, 79, 0, 49, 1, 14, 1]),
            ("brat/ehealthkd", [2, 417, 48, 379, 0, 25, 0]),
            ("brat/dkpro", [2, 8, 1, 0, 0, 0, 0]),
            ("litbank/entities/brat", [2, 299, 0, 0, 0, 0, 0]),
            ("litbank/coref/brat", [2, 1296, 0, 22, 0, 0, 0]),
        ] {
            let records = records(vec![Source::on_disk(folder, std::path::Path::new(&corpora).join(folder))]);
            let spans = || records.iter().flat_map(|record| &annotation(record).spans);
            let findings: Vec<_> = records.iter().flat_map(|record| &record.findings).collect();
            let counts = [
                records.len(),
                spans().count(),
                spans().filter(|span| !span.fragments.is_empty()).count(),
                records.iter().map(|record| annotation(record).arcs.len()).sum(),
                spans().filter(|span| span.link.is_some()).count(),
                spans().map(|span| span.features.len()).sum(),
                findings.len(),
            ];
            assert_eq!(counts, expected, "{folder}: {findings:?}");
            let documents: Vec<_> = records.into_iter().map(|record| plain(record.document)).collect();
            assert_eq!(round_trip(&documents), (documents, Vec::new()));
        }
    }
}
