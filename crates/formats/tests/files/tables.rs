//! Tables of texts and of mentions, as CSV, TSV and workbooks.

use goldlens_formats::{Fault, FindingKind, Format, Outcome, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rust_xlsxwriter::{ExcelDateTime, Workbook};

const TEXTS: &str = "id,text\n1,Kim saw Oslo\n2,Bern won\n3,Hi\n";

fn choosing(roles: &[(&str, &str)]) -> ReadOptions {
    let columns = roles.iter().map(|(name, role)| (name.to_string(), role.to_string())).collect();
    ReadOptions { layer: "entities".into(), annotations: true, columns, ..ReadOptions::default() }
}

fn open(files: &[(&str, impl AsRef<[u8]>)], options: &ReadOptions) -> Result<Reading, Fault> {
    Reading::open(
        files.iter().map(|(name, bytes)| Source::in_memory(*name, bytes.as_ref())).collect(),
        options,
    )
}

/// Each document as `id [words/label/links, …]`, with its findings after it, and each fault as it is printed.
fn shown_with(options: &ReadOptions, files: &[(&str, impl AsRef<[u8]>)]) -> Vec<String> {
    let show = |Record { document, findings, .. }: Record| {
        let text = IndexedText::new(&document.text);
        let versions = document.versions.iter().map(|(person, layers)| (person.as_str(), layers));
        let mut shown = document.id.clone();
        for (person, layers) in [("", &document.layers)].into_iter().chain(versions) {
            for layer in layers.values() {
                let spans = layer.annotation.spans.iter().map(|span| {
                    let links = span.link.iter().chain(&span.other_links).map(Link::as_str);
                    let words = text.slice(span.range()).unwrap();
                    [words, &span.label].into_iter().chain(links).collect::<Vec<_>>().join("/")
                });
                shown += &format!(" {person}[{}]", spans.collect::<Vec<_>>().join(", "));
            }
        }
        let findings = findings
            .into_iter()
            .map(|f| format!("{}:{} {:?} {:?}", f.file, f.line.unwrap(), f.kind, f.outcome));
        [shown].into_iter().chain(findings).collect()
    };
    let results = open(files, options).map_or_else(|fault| vec![Err(fault)], Iterator::collect);
    results.into_iter().flat_map(|result| result.map_or_else(|fault| vec![fault.to_string()], show)).collect()
}

fn beside_texts(mentions: &str) -> Vec<String> {
    shown_with(&choosing(&[]), &[("t.csv", TEXTS), ("m.csv", mentions)])
}

/// `|` parts cells. A cell that reads as a number is one, and one that starts with `=` is a formula that failed.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap().set_hidden(*name == "hidden");
        for (row, cells) in (0..).zip(rows.lines()) {
            for (column, cell) in (0..).zip(cells.split('|')) {
                let written = match (cell.parse::<f64>(), ExcelDateTime::parse_from_str(cell)) {
                    (Ok(number), _) => sheet.write_number(row, column, number),
                    (_, Ok(date)) => {
                        let format = rust_xlsxwriter::Format::new().set_num_format("d/m/yy");
                        sheet.write_datetime_with_format(row, column, date, &format)
                    }
                    _ if cell.starts_with('=') => sheet.write_formula(
                        row,
                        column,
                        rust_xlsxwriter::Formula::new(cell).set_result("#NAME?"),
                    ),
                    _ => sheet.write_string(row, column, cell),
                };
                written.unwrap();
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn mentions_join_their_texts_in_any_order_and_layout() {
    for mentions in [
        "doc,start,end,label\n1,0,3,PER\n2,0,4,LOC\n1,8,12,LOC",
        "Mentions of 2020\n\nType;Surface;Start;Doc ID;\nPER;Kim;0;1;\nLOC;Bern;0.0;2;\n;;;;\nLOC;Oslo;8;1;\n",
        "doc_id\tstart_char\tend_char\tlabel\ttext\n1\t0\t3\tPER\tKim\n1\t8\t12\tLOC\tOslo\n2\t0\t4\tLOC\tBern",
        "doc,start,end,label,link\n1,0,3,PER,NA\n1,8,12,LOC,\n2,0,4,LOC,\n3,NaN,NaN,,",
    ] {
        assert_eq!(beside_texts(mentions), ["1 [Kim/PER, Oslo/LOC]", "2 [Bern/LOC]", "3 []"], "{mentions}");
    }
    let alone = shown_with(&choosing(&[]), &[("m.csv", "doc,mention\n1,Kim")]);
    assert!(alone[0].contains("no texts"), "{alone:?}");
}

#[test]
fn a_bad_row_is_a_finding_and_the_document_goes_on() {
    let mentions = "doc,mention,start,label,link,score\n1,Kim,x,PER,,1\n1,Oslo ,8,LOC ,Q585|dbr:Oslo,2\n\
                    2,Bern,0,LOC,Bern\n2,won,,X\n,Bern,0,LOC\n3,Hi,0,X,dbr:Hi,_Texas,3\n4,Rome,0,LOC";
    let expected = [
        "1 [Oslo/LOC/Q585/dbr:Oslo]",
        "m.csv:2 WrongOffset SetAside",
        "m.csv:2 NotRead Kept",
        "m.csv:3 StraySpace Mended",
        "m.csv:3 StraySpace Mended",
        "2 [won/X]",
        "m.csv:4 MalformedLink SetAside",
        "m.csv:5 MissingOffset Mended",
        "m.csv:6 BadAnnotation SetAside",
        "3 []",
        "m.csv:7 BadAnnotation SetAside",
        "4",
        "m.csv:8 MissingText SetAside",
    ];
    assert_eq!(beside_texts(mentions), expected);
}

#[test]
fn a_text_can_say_that_it_was_not_annotated() {
    let texts = ("t.csv", "id,text,annotated\n1,Hi,yes\n2,Yo,no\n");
    assert_eq!(shown_with(&choosing(&[]), &[texts, ("m.csv", "doc,mention\n")]), ["1 []", "2"]);
    assert_eq!(shown_with(&choosing(&[]), &[texts]), ["1", "2"]);
}

#[test]
fn several_annotators_give_versions_and_one_gives_the_layer() {
    let header = "doc,mention,start,label,annotator\n";
    assert_eq!(
        beside_texts(&format!("{header}1,Kim,0,PER,a\n2,,,,a\n2,Bern,0,LOC,\n1,Oslo,7,LOC,b")),
        ["1 a[Kim/PER] b[Oslo/LOC]", "m.csv:5 WrongOffset Mended", "2 [Bern/LOC] a[]", "3"]
    );
    let (first, second) = (format!("{header}1,Kim,0,PER,a"), format!("{header}1,Kim,0,ORG,b"));
    assert_eq!(beside_texts(&first), ["1 [Kim/PER]", "2 []", "3 []"]);
    let each_a_file = [("t.csv", TEXTS), ("a.csv", &first), ("b.csv", &second)];
    assert_eq!(shown_with(&choosing(&[]), &each_a_file), ["1 a[Kim/PER] b[Kim/ORG]", "2", "3"]);

    let one_table = "id,text,start,end,label,annotator\n1,Kim,0,3,PER,a\n2,Yo,,,,\n3,Hi,0,2,X,a\n";
    assert_eq!(shown_with(&choosing(&[]), &[("a.csv", one_table)]), ["1 [Kim/PER]", "2 []", "3 [Hi/X]"]);
    let of_two = [("a.csv", format!("{one_table}3,Hi,,,,b"))];
    assert_eq!(shown_with(&choosing(&[]), &of_two), ["1 a[Kim/PER]", "2", "3 a[Hi/X] b[]"]);
}

#[test]
fn columns_can_be_given_their_roles() {
    let files =
        [("t.csv", "Posts\nn;post;text\n1;Kim, Oslo;x\n"), ("m.csv", "n,what,at,type\n1,Oslo,5,LOC\n")];
    let roles =
        [("n", "document"), ("Post", "text"), ("what", "mention"), ("at", "start"), ("type", "ignore")];
    assert_eq!(shown_with(&choosing(&roles), &files), ["1 [Oslo/]"]);
    let text = open(&files, &choosing(&roles)).unwrap().next().unwrap().unwrap().document;
    assert_eq!(text.meta["text"], "x");
    for (roles, message) in [
        (&[("n", "number")][..], "\"number\" is not a column's role"),
        (&[("n", "text"), ("post", "text")], "\"n\" and \"post\" are given the same role"),
    ] {
        assert!(shown_with(&choosing(roles), &files[..1])[0].contains(message));
    }
    assert!(beside_texts("Donet,surface,type\n1,Kim,PER")[3].contains("give \"Donet\" that role"));
    let words_as_text = [("t.csv", TEXTS), ("m.csv", "doc,text,start\n1,Kim,0")];
    assert_eq!(shown_with(&choosing(&[("text", "mention")]), &words_as_text)[0], "1 [Kim/]");
}

#[test]
fn the_preview_shows_columns_even_without_one_of_texts() {
    let outline = |name: &str, file: &[u8], roles: &[(&str, &str)]| {
        let columns = open(&[(name, file)], &choosing(roles)).unwrap().outline(1).remove(0).columns;
        columns.iter().map(|c| format!("{}={} {}", c.name, c.role, c.samples.join("|"))).collect::<Vec<_>>()
    };
    let table = "Posts, 2020\n\nid\tpost\n1\tHi, Oslo\n2\tYo\n";
    for (name, file) in [("a.csv", table.into()), ("a.xlsx", workbook(&[("S", &table.replace('\t', "|"))]))] {
        assert_eq!(outline(name, &file, &[]), ["id=document 1|2", "post=meta Hi, Oslo|Yo"]);
        assert_eq!(outline(name, &file, &[("post", "text")])[1], "post=text Hi, Oslo|Yo");
        let refusal = &shown_with(&choosing(&[]), &[(name, &file)])[0];
        assert!(refusal.contains("line 3: no header names the column of texts"), "{refusal}");
    }
}

#[test]
fn a_workbook_is_read_as_people_make_them() {
    let texts =
        ("Texts", "Corpus of 2020\n\n|ID|Text|Date\n|1|Kim saw Oslo|2020-03-01\n\n|2|1984\n|3|=so what");
    let mentions = ("Names", "doc|start|end|label\n2|0|4|YEAR\n1|8|12|LOC|check\n1|0.5|3|PER\n9|0|1|X");
    let book = workbook(&[
        ("Notes", "Made in spring"),
        mentions,
        texts,
        ("hidden", "id|text\n7|Old"),
        ("Sheet3", ""),
    ]);
    let found = shown_with(&choosing(&[]), &[("a.xlsx", &book)]);
    let expected = [
        "1 [Oslo/LOC]",
        "a.xlsx (sheet Notes):1 NotRead Kept",
        "a.xlsx (sheet hidden):1 NotRead Kept",
        "a.xlsx (sheet Names):3 NotRead Kept",
        "a.xlsx (sheet Names):4 WrongOffset SetAside",
        "2 [1984/YEAR]",
        "a.xlsx (sheet Texts) line 7: the formula \"=so what\" under \"Text\" gives no value; \
         put an apostrophe before it, or paste its value",
        "9",
        "a.xlsx (sheet Names):5 MissingText SetAside",
    ];
    assert_eq!(found, expected);
    let first = open(&[("a.xlsx", &book)], &choosing(&[])).unwrap().next().unwrap().unwrap();
    assert_eq!((first.line, first.document.meta["Date"].as_str()), (4, Some("2020-03-01")));

    let one_sheet = workbook(&[("S", "id|text|start|end|label\n1|Kim saw Oslo|0|3|PER\n||8|12|LOC")]);
    assert_eq!(shown_with(&choosing(&[]), &[("a.xlsx", one_sheet)]), ["1 [Kim/PER, Oslo/LOC]"]);
    let apart = [("t.csv", TEXTS.into()), ("m.xlsx", workbook(&[("S", "doc|mention|start\n2|Bern|0")]))];
    assert_eq!(shown_with(&choosing(&[]), &apart), ["1 []", "2 [Bern/]", "3 []"]);
    assert!(
        shown_with(&choosing(&[]), &[("a.xlsx", TEXTS)])[0].contains("cannot be read as an Excel workbook")
    );
}

fn written(format: Format, documents: &[Document]) -> (&'static str, Vec<u8>) {
    let (name, writer) = match format {
        Format::Xlsx => ("a.xlsx", Writer::new(format, Vec::new())),
        _ => ("a.zip", Writer::zipped(format, Vec::new())),
    };
    let mut writer = writer.unwrap();
    documents.iter().for_each(|document| writer.write(document).unwrap());
    assert_eq!(writer.losses(), [""; 0]);
    (name, writer.finish().unwrap())
}

/// Without the words of spans, which a writer adds.
fn read_back(format: Format, documents: &[Document]) -> Vec<Document> {
    let records = open(&[written(format, documents)], &choosing(&[])).unwrap();
    let mut documents: Vec<_> = records.map(|record| record.unwrap().whole().unwrap().document).collect();
    let layers = documents.iter_mut().flat_map(|document| document.layers.values_mut());
    layers.flat_map(|layer| &mut layer.annotation.spans).for_each(|span| span.text = None);
    documents
}

fn document(id: &str, text: &str, spans: Option<Vec<Span>>) -> Document {
    let layer =
        |spans| ("entities".into(), DocumentLayer { annotation: Annotation::of_spans(spans), covered: None });
    Document {
        id: id.into(),
        text: text.into(),
        layers: spans.map(layer).into_iter().collect(),
        ..Document::default()
    }
}

#[test]
fn a_text_longer_than_a_cell_comes_back_whole() {
    let text = "🎉".repeat(16_383) + &" ".repeat(70_000) + "Oslo_x000D\r_x000D_ \n";
    let spans = vec![Span::new(Range::of(&text), "ALL"), Span::new(Range::new(86_383, 86_387), "LOC")];
    let documents = [document("007", &text, Some(spans)), document("1e3", "=1+1", None)];
    assert!(read_back(Format::Xlsx, &documents) == documents);
    let first = written(Format::Xlsx, &documents).1;
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(&first)).unwrap();
    let mut part = |name| std::io::read_to_string(archive.by_name(name).unwrap()).unwrap();
    assert_eq!(part("docProps/core.xml").matches("2000-01-01T00:00:00Z").count(), 2);
    assert!(!part("xl/worksheets/sheet1.xml").contains("<f>"));
    assert!(first == written(Format::Xlsx, &documents).1);
}

const TEXT: &str = "([=+@'\",;|\\\\\t\r\n \u{1}\u{1f}\u{85}\u{ffff}<&-]|\r\n|\n2,x|🎉|𠮷|زار|e\u{301}|_x000D|_|Oslo|\\PC){0,12}";
const NAME: &str = "[=a<#%/'0]([ \"'>,|\\\\]|\\PC){0,4}z";

prop_compose! {
    fn any_document()(
        id in NAME, text in TEXT, note in NAME, partition in prop::option::of(NAME),
        spans in prop::option::of(prop::collection::vec((0..13i32, 0..13i32, NAME, 0..4usize), 0..5)),
    ) -> Document {
        let length = text.chars().count() as i32;
        let span = |(a, b, label, links): (i32, i32, String, usize)| {
            let all = [format!("NIL:{label}"), "dbr:A b:c|Q1".into(), "Q585".into()];
            let mut links = all.into_iter().take(links).map(|link| Link::parse(&link).unwrap());
            let span = Span::new(Range::new(a.min(b).min(length), a.max(b).min(length)), label).linked(links.next());
            Span { other_links: links.collect(), ..span }
        };
        let meta = [("note".to_string(), note.into())].into_iter().collect();
        Document { partition, meta, ..document(&id, &text, spans.map(|spans| spans.into_iter().map(span).collect())) }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn two_tables_read_back_equal(mut documents in prop::collection::vec(any_document(), 1..4)) {
        documents.iter_mut().enumerate().for_each(|(number, document)| document.id += &format!("{number} "));
        for format in [Format::Csv, Format::Tsv, Format::Xlsx] {
            prop_assert_eq!(&read_back(format, &documents), &documents, "{}", format);
        }
    }

    #[test]
    fn every_row_of_mentions_is_placed_or_reported(
        rows in prop::collection::vec("[1-4],(Kim|Oslo| won|o|Rome),(|0|8|-1|x|2147483647),(|3|12|-2147483648),X,(|Q1|x|a,b)", 1..8),
    ) {
        let files = [("t.csv", TEXTS.into()), ("m.csv", format!("doc,mention,start,end,label,link\n{}", rows.join("\n")))];
        let records: Vec<Record> = open(&files, &choosing(&[])).unwrap().map(Result::unwrap).collect();
        prop_assert_eq!(placed(&records) + set_aside(&records), rows.len());
    }

    #[test]
    fn a_damaged_workbook_is_read_or_refused(at in 0..1200usize, damage in "[<>/\"=A-Z0-9rcvt ]{1,6}", cut in 0..6usize) {
        use std::io::Write;
        let whole = written(Format::Xlsx, &[document("d", "Oslo", Some(vec![Span::new(Range::new(0, 4), "LOC")]))]).1;
        let mut archive = zip::ZipArchive::new(std::io::Cursor::new(whole)).unwrap();
        let mut damaged = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for index in 0..archive.len() {
            let part = archive.by_index(index).unwrap();
            let name = part.enclosed_name().unwrap().to_string_lossy().into_owned();
            let mut xml = std::io::read_to_string(part).unwrap();
            if let Some((from, to)) = xml.find("<sheetData>").zip(xml.find("</sheetData>")) {
                let at = from + at % (to - from);
                xml.replace_range(at..at + cut, &damage);
            }
            damaged.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            damaged.write_all(xml.as_bytes()).unwrap();
        }
        let results = open(&[("a.xlsx", damaged.finish().unwrap().into_inner())], &choosing(&[]));
        let results = results.map_or_else(|fault| vec![Err(fault)], Iterator::collect).into_iter();
        let places: Vec<String> = results.map(|result| result.map_or_else(|f| f.file, |record| record.file)).collect();
        prop_assert!(!places.is_empty() && places.iter().all(|place| place.starts_with("a.xlsx")));
    }
}

fn placed(records: &[Record]) -> usize {
    records
        .iter()
        .flat_map(|record| record.document.layers.values())
        .map(|layer| layer.annotation.spans.len())
        .sum()
}

/// How many rows were.
fn set_aside(records: &[Record]) -> usize {
    let findings = records.iter().flat_map(|record| &record.findings);
    let lines = findings.filter(|finding| finding.outcome == Outcome::SetAside).map(|finding| finding.line);
    lines.collect::<std::collections::BTreeSet<_>>().len()
}

mod corpus {
    use super::*;

    /// The records, and the rows of the file of mentions.
    fn in_media_res(partition: &str, mentions: &str) -> Option<(Vec<Record>, usize)> {
        let folder = std::path::Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join("in-media-res");
        let names = [&format!("corpora/{partition}.csv"), mentions];
        let files = names.map(|name| (name, std::fs::read_to_string(folder.join(name)).unwrap()));
        // The lenses of politics have this name for their column of documents.
        let records =
            open(&files, &choosing(&[("Donet", "document")])).unwrap().map(Result::unwrap).collect();
        Some((records, files[1].1.lines().count() - 1))
    }

    #[test]
    fn every_row_of_in_media_res_is_placed_or_reported() {
        let (mut documents, mut all_rows) = (0, 0);
        for name in
            ["climate", "eurofilms", "franchises", "general", "news", "politics", "regionaltv", "webmedia"]
        {
            let Some((records, rows)) = in_media_res(name, &format!("annotations/{name}.tsv")) else {
                return;
            };
            assert_eq!(placed(&records) + set_aside(&records), rows, "{name}");
            documents += records.iter().filter(|record| !record.lacks_text).count();
            all_rows += rows;
            let has_lenses = ["climate", "general", "politics"].contains(&name);
            for lens in ["min", "max", "omax"].into_iter().filter(|_| has_lenses) {
                let (records, rows) = in_media_res(name, &format!("lenses/{name} - {lens}.tsv")).unwrap();
                assert_eq!(placed(&records) + set_aside(&records), rows, "{name} {lens}");
            }
        }
        assert_eq!((documents, all_rows), (799, 2475));
    }

    #[test]
    fn the_wrong_offsets_of_general_are_found() {
        let Some((records, rows)) = in_media_res("general", "annotations/general.tsv") else { return };
        let count = |kinds: &[FindingKind]| {
            records
                .iter()
                .flat_map(|record| &record.findings)
                .filter(|finding| kinds.contains(&finding.kind))
                .count()
        };
        let wrong = count(&[FindingKind::WrongOffset, FindingKind::AmbiguousMention]);
        let absent = count(&[FindingKind::AbsentMention]);
        assert_eq!((rows - wrong - absent, wrong, absent), (446, 22, 11));
    }
}
