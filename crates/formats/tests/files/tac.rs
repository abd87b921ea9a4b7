//! TAC-KBP and neleval.

use goldlens_formats::{Fault, FindingKind, Format, Outcome, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TEXT: (&str, &str) = ("d1.txt", "🎉 Oslo beat AT&T.");

fn options() -> ReadOptions {
    ReadOptions {
        layer: "entities".into(),
        annotations: true,
        texts_optional: true,
        ..ReadOptions::default()
    }
}

fn try_read(files: &[(&str, &str)]) -> Result<Vec<Record>, Fault> {
    Reading::open(files.iter().map(|(name, file)| Source::in_memory(*name, *file)).collect(), &options())?
        .collect()
}

fn read(files: &[(&str, &str)]) -> Record {
    try_read(files).unwrap().remove(0)
}

fn queries(queries: &[(&str, &str, &str)]) -> String {
    let query = |(id, name, range): &(&str, &str, &str)| {
        let edges = range.split_once('-').map(|(start, end)| format!("<beg>{start}</beg><end> {end} </end>"));
        format!(
            "<query id='{id}'><name>{name}</name><docid>d1</docid>{}</query>\n",
            edges.unwrap_or_default()
        )
    };
    format!("<kbpentlink>\n{}</kbpentlink>", queries.iter().map(query).collect::<String>())
}

fn layer(record: &Record) -> &DocumentLayer {
    &record.document.layers["entities"]
}

fn mentions(record: &Record) -> Vec<String> {
    let show = |span: &Span| {
        let links: Vec<&str> = span.link.iter().chain(&span.other_links).map(Link::as_str).collect();
        format!("{} {} {}", span.range(), span.label, links.join(" ")).trim().into()
    };
    layer(record).annotation.spans.iter().map(show).collect()
}

fn findings(record: &Record) -> Vec<(&str, u64, Outcome)> {
    record.findings.iter().map(|finding| (&*finding.file, finding.line.unwrap(), finding.outcome)).collect()
}

fn document(id: &str, text: &str, spans: Option<Vec<Span>>, covered: Option<Vec<Range>>) -> Document {
    let layer = spans.map(|spans| DocumentLayer { annotation: Annotation::of_spans(spans), covered });
    let layers = layer.map(|layer| ("entities".into(), layer)).into_iter().collect();
    Document { id: id.into(), text: text.into(), layers, ..Document::default() }
}

/// One file, or an archive of several, and its losses.
fn written(mut writer: Writer<Vec<u8>>, documents: &[Document]) -> (Vec<u8>, String) {
    documents.iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.losses().concat();
    (writer.finish().unwrap(), losses)
}

/// By id, without the words of their spans.
fn read_back(format: Format, documents: &[Document]) -> (Vec<Document>, String) {
    let (archive, losses) = written(Writer::zipped(format, Vec::new()).unwrap(), documents);
    let records = Reading::open(vec![Source::in_memory("a.zip", archive)], &options()).unwrap();
    let mut documents: Vec<Document> =
        records.map(|record| record.unwrap().whole().unwrap().document).collect();
    let layers = documents.iter_mut().flat_map(|document| document.layers.values_mut());
    layers.flat_map(|layer| &mut layer.annotation.spans).for_each(|span| span.text = None);
    (documents, losses)
}

fn as_neleval(records: Vec<Record>) -> String {
    let documents: Vec<Document> = records.into_iter().map(|record| record.document).collect();
    String::from_utf8(written(Writer::new(Format::Neleval, Vec::new()).unwrap(), &documents).0).unwrap()
}

#[test]
fn queries_find_their_answers_and_cover_only_themselves() {
    let xml = queries(&[("q1", "Oslo", "2-5"), ("q2", "AT&T", "")]);
    for (name, answers) in [
        ("a.tab", "q1\tE0001234\tGPE\t1.0\nq2\tNIL0001\tORG\t1.0\n"),
        ("other.txt", "query_id\tentity_id\ttype\r\n\r\nq2\tNIL0001\tORG\r\nq1\tE0001234\tGPE"),
    ] {
        let records = try_read(&[(name, answers), ("a.xml", &xml), TEXT, ("d2.txt", "Bern")]).unwrap();
        assert_eq!(mentions(&records[0]), ["2..6 GPE kb:E0001234", "12..16 ORG NIL:0001"]);
        assert_eq!(layer(&records[0]).covered, Some(vec![Range::new(2, 6), Range::new(12, 16)]));
        assert_eq!(findings(&records[0]), [("a.xml", 3, Outcome::Mended)]);
        assert_eq!((records.len(), records[1].document.layers.len()), (2, 0));
    }
}

#[test]
fn an_end_that_is_not_inclusive_is_mended() {
    let record = read(&[("a.xml", &queries(&[("EL1", "Oslo", "2-6")])), ("a.tab", "EL1\tOslo\tGPE"), TEXT]);
    assert_eq!(
        (mentions(&record), record.findings[0].kind),
        (vec!["2..6 GPE dbr:Oslo".into()], FindingKind::WrongOffset)
    );
    assert_eq!(layer(&record).covered, Some(vec![Range::new(2, 6)]));
}

#[test]
fn what_lacks_its_partner_is_reported() {
    let xml =
        queries(&[("q1", "Oslo", "2-5"), ("q2", "beat", "7-10"), ("q2", "Oslo", "2-5"), ("q4", "a", "x-1")]);
    let record = read(&[("a.xml", &xml), ("a.tab", "q1\tNIL\nq9\tNIL\nq8\n"), TEXT]);
    assert_eq!(mentions(&record), ["2..6  NIL", "7..11"]);
    let mut found = findings(&record);
    found.sort();
    let aside = |file, line| (file, line, Outcome::SetAside);
    assert_eq!(
        found,
        [
            aside("a.tab", 2),
            aside("a.tab", 3),
            ("a.xml", 3, Outcome::Kept),
            aside("a.xml", 4),
            aside("a.xml", 5)
        ]
    );
    assert!(read(&[("a.xml", &xml), TEXT]).findings[0].message.contains("have no answers"));
    let fault = try_read(&[("a.xml", &xml), ("a.tab", "q1\tNIL"), ("b.tab", "q1\tNIL"), TEXT]).unwrap_err();
    assert!(fault.to_string().starts_with("b.tab: it holds answers, and no queries"));
    assert_eq!(try_read(&[("a.xml", &xml[..xml.len() - 13]), TEXT]).unwrap_err().line, Some(6));
}

#[test]
fn the_table_of_2015_needs_no_queries() {
    let record = read(&[("a.tab", "run\tEDL_1\tOslo\td1:2-5\tm.05l64\tGPE\tNAM\t1.0\n"), TEXT]);
    assert_eq!((mentions(&record), &layer(&record).covered), (vec!["2..6 GPE kb:m.05l64".into()], &None));
}

#[test]
fn neleval_keeps_the_best_candidates_and_sets_bad_rows_aside() {
    let rows = "d1\t2\t5\tBern\t0.1\tLOC\tOslo\t0.9\tGPE\tQ585\t0.9\tGPE\nd1\tx\t5\tNIL\t1\tA\nd1 2 5\nd1\t12\t15\tCSI:_Miami\t1.0\t\n";
    let record = read(&[("a.tsv", rows), TEXT]);
    assert_eq!(mentions(&record), ["2..6 GPE dbr:Oslo Q585", "12..16  dbr:CSI:_Miami"]);
    assert_eq!(
        findings(&record),
        [("a.tsv", 1, Outcome::Kept), ("a.tsv", 2, Outcome::SetAside), ("a.tsv", 3, Outcome::SetAside)]
    );
}

#[test]
fn other_columns_are_not_taken_for_these() {
    for (file, format) in [
        ("d1\t2\t5\tOslo\tn/a\tGPE\nd1\t7\t9\tNIL\t1.0\tGPE\n", Format::Neleval),
        ("id\ttext\nq1\tNIL\n", Format::Tsv),
        ("id\tstart\tend\ttext\tscore\nd1\t2\t5\tOslo\t1.0\n", Format::Tsv),
        ("Oslo\t0\t4\tB-LOC\nwon\t5\t8\tO\n", Format::Iob2),
    ] {
        let reading = Reading::open(vec![Source::in_memory("a.tsv", file)], &options()).unwrap();
        assert_eq!(reading.outline(1)[0].format, Some(format), "{file}");
    }
    let aida = try_read(&[("a.txt", "-DOCSTART- (d1)\nOslo\tB\tOslo\tOslo\nwon\n")]);
    assert!(aida.unwrap_err().message.contains("AIDA"));
}

#[test]
fn what_was_not_annotated_never_passes_for_empty() {
    let spans = |start, end| Some(vec![Span::new(Range::new(start, end), "LOC")]);
    let chosen = document("queries", "Oslo won", spans(0, 4), Some(vec![Range::new(0, 4)]));
    let partly = document("p", "Hi. Oslo won", spans(4, 8), Some(vec![Range::new(4, 12)]));
    let all =
        [chosen, document("u", "Bern", None, None), document("e", "Hi", Some(Vec::new()), None), partly];
    let stretch = document("p#4-12", "Oslo won", spans(0, 4), None);
    assert_eq!(read_back(Format::Tac, &all).0, [&all[..3], std::slice::from_ref(&stretch)].concat());
    let (documents, losses) = read_back(Format::Neleval, &all);
    assert_eq!(documents, [document("queries#0-4", "Oslo", spans(0, 4), None), all[2].clone(), stretch]);
    assert!(
        losses.contains("not annotated (1 in all)")
            && losses.contains("partly annotated document (2 in all)")
    );
}

#[test]
fn what_a_cell_cannot_hold_is_counted() {
    let spans = vec![Span::new(Range::new(0, 2), "a\tb"), Span::new(Range::new(1, 1), "c")];
    for format in [Format::Tac, Format::Neleval] {
        let (documents, losses) = read_back(format, &[document("d\t1", "a\u{c}", Some(spans.clone()), None)]);
        assert_eq!(
            documents,
            [document("d 1", "a\u{c}", Some(vec![Span::new(Range::new(0, 2), "a b")]), None)]
        );
        assert!(
            losses.contains("empty mention (1 in all)") && losses.contains("a label (2 in all)"),
            "{losses}"
        );
    }
}

const HARD: &str = "([=+'\"<>&\\\\\t\r\n ]|\r\n|=1\\+1|\u{feff}|🎉|𠮷|زار|e\u{301}|Oslo|\\PC){0,12}";
const LINK: &str = "NIL|Q5|(NIL:|dbr:|kb:|Urn:|http://)(NIL|E0001|Q5|m\\.0|<a>|a:b|:|--NME--|\\PC{0,3}z)";

prop_compose! {
    fn any_document()(
        id in "[ a<?%/&.](\\PC){0,4}z ?", text in HARD,
        marks in prop::collection::vec((0..12, 1..9, "(\\PC{0,3}z)?", prop::collection::vec(LINK, 0..3)), 0..5),
    ) -> Document {
        let whole = IndexedText::new(&text).range();
        let spans = marks.into_iter().map(|(start, length, label, links): (i32, i32, String, Vec<String>)| {
            let mut links = links.iter().flat_map(|link| Link::parse(link));
            let span = Span::new(Range::new(start, start + length), label.trim()).linked(links.next());
            Span { other_links: links.collect(), ..span }
        });
        document(&id, &text, Some(spans.filter(|span| whole.contains(span.range())).collect()), None)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_export_reads_back_equal(mut documents in prop::collection::vec(any_document(), 0..4)) {
        documents.iter_mut().enumerate().for_each(|(number, document)| document.id.insert(1, (b'0' + number as u8).into()));
        documents.push(document("corpus", "Oslo", Some(vec![Span::new(Range::new(0, 4), "")]), None));
        for format in [Format::Tac, Format::Neleval] {
            prop_assert_eq!(read_back(format, &documents), (documents.clone(), String::new()));
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_place(at in 0..130usize, cut in 0..9usize, damage in "[0-9]{0,11}|[\t<>/&a-]{0,3}|🎉") {
        let damaged = |file: &str| [&file[..at % file.len()], &damage, file.get(at % file.len() + cut..).unwrap_or("")].concat();
        let (xml, answers) = (queries(&[("q1", "Oslo", "2-5")]), "q1\tNIL1\tGPE\t1.0\n");
        let rows = ["d1\t2\t5\tOslo\t1.0\tGPE\n", "run\tEDL_1\tOslo\td1:2-5\tNIL1\tGPE\tNAM\t1.0\n"].map(damaged);
        for files in [
            &[("a.xml", &*damaged(&xml)), ("a.tab", answers), TEXT][..],
            &[("a.xml", &xml), ("a.tab", &damaged(answers)), TEXT],
            &[("a.tsv", &rows[0]), ("b.tab", &rows[1]), TEXT],
        ] {
            prop_assert!(try_read(files).err().and_then(|fault| fault.line).is_none_or(|line| line <= 3));
        }
    }
}

mod corpus {
    use super::*;

    fn load(name: &str) -> Option<String> {
        let folder = std::path::PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?);
        Some(std::fs::read_to_string(folder.join("scorer-neleval").join(name)).unwrap())
    }

    #[test]
    fn queries_and_answers_give_the_rows_that_neleval_makes_of_them() {
        for stem in ["tac_gold", "tac_system"] {
            let example = |ending| load(&format!("neleval/examples/{stem}.{ending}"));
            let [Some(xml), Some(tab), Some(rows)] = ["xml", "tab", "combined.tsv"].map(example) else {
                return;
            };
            assert_eq!(as_neleval(try_read(&[("a.xml", &xml), ("a.tab", &tab)]).unwrap()), rows);
            assert_eq!(as_neleval(try_read(&[("a.tsv", &rows)]).unwrap()), rows);
        }
    }

    #[test]
    fn every_row_of_the_other_files_is_a_mention() {
        let examples = ["gold", "sysa", "multi_gold", "multi_sysa"]
            .map(|name| format!("neleval/examples/conll_{name}.unstitched.tsv"));
        let fixtures = ["gold", "sys", "gold_exp_eid", "gold_exp_eidtype"]
            .map(|name| format!("test_fixtures/select-alternatives/{name}.txt"));
        for name in examples.iter().chain(&fixtures) {
            let Some(rows) = load(name) else { return };
            let count: usize =
                try_read(&[(name, &rows)]).unwrap().iter().map(|record| mentions(record).len()).sum();
            assert_eq!(count, rows.lines().count(), "{name}");
        }
    }

    #[test]
    fn aida_columns_are_refused() {
        for name in ["gold", "sysa", "multi_gold", "multi_sysa", "multisent"] {
            let Some(file) = load(&format!("neleval/examples/conll_{name}.txt")) else { return };
            assert!(try_read(&[("a.txt", &file)]).unwrap_err().message.contains("AIDA"), "{name}");
        }
    }
}
