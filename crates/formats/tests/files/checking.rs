//! The checker, and files that come in folders and archives. The sample annotations are model-labelled.

use std::io::{Cursor, Write};

use goldlens_formats::*;
use goldlens_model::{Document, IndexedText};
use proptest::prelude::*;
use serde_json::json;

fn options() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

fn read_all(files: &[(&str, &[u8])]) -> Result<Vec<Record>, Fault> {
    Reading::open(files.iter().map(|(name, bytes)| Source::in_memory(*name, *bytes)).collect(), &options())?
        .collect()
}

/// One text, with rows of `words` or `words@start`.
fn examine(text: &str, rows: &[&str]) -> Record {
    let row = |row: &&str| {
        let (words, start) = row.split_once('@').unwrap_or((row, ""));
        format!("1\t{words}\tX\t{start}\n")
    };
    let mentions = format!("doc\tsurface\ttype\tstart\n{}", rows.iter().map(row).collect::<String>());
    let texts = json!({"id": "1", "text": text}).to_string();
    read_all(&[("texts.jsonl", texts.as_bytes()), ("mentions.tsv", mentions.as_bytes())]).unwrap().remove(0)
}

/// The text with a `[` before each mention, and the lines that were set aside.
#[track_caller]
fn check(text: &str, rows: &[&str], expected: &str, set_aside: &[u64]) {
    let record = examine(text, rows);
    let spans = &record.document.layers["entities"].annotation.spans;
    let mark = |(at, letter): (usize, char)| {
        format!("{}{letter}", "[".repeat(spans.iter().filter(|span| span.start.index() == Some(at)).count()))
    };
    let lines = record
        .findings
        .iter()
        .filter(|finding| finding.outcome == Outcome::SetAside)
        .filter_map(|finding| finding.line);
    assert_eq!(
        (text.chars().enumerate().map(mark).collect::<String>().as_str(), &lines.collect::<Vec<_>>()[..]),
        (expected, set_aside)
    );
    assert!(spans.iter().all(|span| IndexedText::new(text).slice(span.range()) == span.text.as_deref()));
}

#[test]
fn words_that_stand_once_place_a_mention() {
    check("🎉 Oslo beat Rome", &["Rome", "Oslo"], "🎉 [Oslo beat [Rome", &[]);
    check("Romeo left Rome", &["Rome"], "Romeo left [Rome", &[]);
    check("with 161Steven Molaro", &["Steven Molaro@5"], "with 161[Steven Molaro", &[]);
    check("서울에서 자랐다", &["서울"], "[서울에서 자랐다", &[]);
}

#[test]
fn the_order_of_the_rows_settles_words_that_recur() {
    check("Oslo, Rome, Oslo", &["Rome", "Oslo"], "Oslo, [Rome, [Oslo", &[]);
    check("Oslo, Rome, Oslo", &["Oslo", "Oslo"], "[Oslo, Rome, [Oslo", &[]);
    check("Oslo, Rome, Oslo", &["Oslo@0", "Oslo"], "[Oslo, Rome, [Oslo", &[]);
    check(
        "Star Trek: Picard is Star Trek",
        &["Star Trek: Picard", "Star Trek"],
        "[Star Trek: Picard is [Star Trek",
        &[],
    );
    check("Lincoln, Nebraska", &["Lincoln, Nebraska", "Nebraska"], "[Lincoln, [Nebraska", &[]);
}

#[test]
fn what_is_ambiguous_or_absent_is_never_guessed() {
    check("Oslo, Oslo, Rome", &["Oslo", "Rome"], "Oslo, Oslo, [Rome", &[2]);
    check("Oslo, Oslo, Rome", &["Oslo@5"], "Oslo, Oslo, Rome", &[2]);
    check("Oslo won", &["oslo", "Bern@0"], "Oslo won", &[2, 3]);
    check("Oslo won", &["Oslo", "Oslo"], "Oslo won", &[2, 3]);
    check("Rome, Oslo, Bern, Oslo", &["Bern", "Oslo", "Rome"], "[Rome, Oslo, [Bern, Oslo", &[3]);
}

#[test]
fn a_finding_has_its_file_line_value_and_remedy() {
    let record = examine("with 161Steven Molaro; Oslo, Oslo", &["Steven Molaro@5", "Oslo", "with "]);
    let shown: Vec<String> = record.findings.iter().map(Finding::to_string).collect();
    assert_eq!(shown[0], "mentions.tsv line 2: \"Steven Molaro\" is at 8, not 5; moved");
    assert_eq!(shown[1], "mentions.tsv line 3: \"Oslo\" has no offset, and stands at 23, 29; give its start");
    assert_eq!(
        (record.findings[1].value.as_str(), record.findings[1].remedy.as_str()),
        ("Oslo", "give its start")
    );
    assert_eq!(record.findings[2].kind, FindingKind::StraySpace);
    assert_eq!(record.findings.iter().filter(|finding| finding.is_error()).count(), 2);
}

#[test]
fn offsets_in_another_unit_are_counted_again() {
    for (start, unit) in [(9, "UTF-16 units"), (11, "bytes")] {
        let record = examine("🎉 Oslo, Oslo", &[&format!("Oslo@{start}")]);
        assert_eq!(record.document.layers["entities"].annotation.spans[0].start.0, 8);
        assert!(record.findings[0].message.ends_with(unit), "{}", record.findings[0]);
    }
}

#[test]
fn repeated_ids_mistyped_labels_and_odd_links_are_found() {
    let line = |id: &str, label: &str, link: &str| {
        let span = json!({"start": 0, "end": 4, "label": label, "link": link});
        format!("{}\n", json!({"id": id, "text": "Oslo", "layers": {"entities": {"spans": [span]}}}))
    };
    let mut file: String = (0..12).map(|id| line(&id.to_string(), "LOC", "dbr:Oslo")).collect();
    file += &(line("3", "LOC", "NIL")
        + &line("a", "loc", "NIL")
        + &line("b", "LCO", "htp://x.org/a")
        + &line("c", "ORG", "NIL"));
    let (mut survey, mut found) = (Survey::default(), Vec::new());
    for record in read_all(&[("a.jsonl", file.as_bytes())]).unwrap() {
        survey.count(&record);
        found.extend(survey.repeat(&record).into_iter().chain(record.findings));
    }
    found.extend(survey.mistyped_labels());
    let found: Vec<_> =
        found.iter().map(|finding| (finding.kind, finding.line.unwrap(), finding.value.as_str())).collect();
    use FindingKind::*;
    assert_eq!(
        found,
        [
            (DuplicateId, 13, "3"),
            (MalformedLink, 15, "htp://x.org/a"),
            (MistypedLabel, 15, "LCO"),
            (MistypedLabel, 14, "loc")
        ]
    );
}

#[test]
fn the_list_of_findings_runs_no_formula() {
    let record = examine("Oslo", &["=1+1"]);
    assert!(String::from_utf8(findings_csv(&record.findings)).unwrap().contains(",'=1+1,"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Rows in reading order, with their offsets lost: whatever is placed is where it was.
    #[test]
    fn no_mention_is_placed_wrongly(words in prop::collection::vec((prop::sample::select(&["Aa", "Bb", "Cc", "Dd", "Ee"][..]), any::<bool>()), 1..14)) {
        let text = words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" ");
        let marked: Vec<(usize, &str)> = words.iter().enumerate().filter(|(_, (_, is_marked))| *is_marked).map(|(at, (word, _))| (at * 3, *word)).collect();
        let record = examine(&text, &marked.iter().map(|(_, word)| *word).collect::<Vec<_>>());
        let spans = &record.document.layers["entities"].annotation.spans;
        for (index, span) in spans.iter().enumerate() {
            prop_assert_eq!(span.start.index(), Some(marked[record.place_of("entities", index).1 as usize - 2].0));
        }
        prop_assert_eq!(record.findings.len(), marked.len());
    }
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn texts(records: Vec<Record>) -> Vec<(String, String)> {
    records.into_iter().map(|Record { document: Document { id, text, .. }, .. }| (id, text)).collect()
}

#[test]
fn a_folder_and_its_archive_read_alike() {
    let inner = gzipped(b"{\"id\":\"j\",\"text\":\"three\"}");
    let members: [(&str, &[u8]); 7] = [
        ("c/.DS_Store", b"\0"),
        ("c/README.md", b"About"),
        ("c/a/1.txt", b"one"),
        ("c/b/1.txt", b"two"),
        ("c/logo.png", b"\x89PNG\0"),
        ("c/more.jsonl.gz", &inner),
        ("c/only.txt", b"four"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in members {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let expected = [("a/1", "one"), ("b/1", "two"), ("j", "three"), ("only", "four")]
        .map(|(id, text)| (id.to_owned(), text.to_owned()));
    for source in
        [Source::on_disk("c", folder.path().join("c")), Source::in_memory("c.zip", zipped(&members))]
    {
        let mut reading = Reading::open(vec![source], &options()).unwrap();
        assert_eq!(reading.passed_over().len(), 2);
        assert_eq!(texts(reading.by_ref().map(Result::unwrap).collect()), expected);
        assert_eq!(reading.progress().0, reading.progress().1);
    }
}

#[test]
fn a_name_in_an_archive_never_becomes_a_path() {
    let records = read_all(&[("a.zip", &zipped(&[("../../goldlens-escaped.txt", b"text")]))]).unwrap();
    assert_eq!(records[0].document.id, "goldlens-escaped");
    assert!(!std::env::temp_dir().join("../goldlens-escaped.txt").exists());
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused() {
    // Members may follow one another, so a large file needs no large buffer here.
    let gzip = gzipped(&vec![b' '; 4 << 20]).repeat(20);
    let mut zip = zipped(&[("a.txt", b"text")]);
    let directory = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[directory + 24..directory + 28].copy_from_slice(&(3u32 << 30).to_le_bytes());
    for (name, bytes) in [("a.txt.gz", gzip), ("a.zip", zip)] {
        let fault = read_all(&[(name, &bytes)]).unwrap_err();
        assert!(fault.file == name && fault.message.contains("unpacks to more than"), "{fault}");
    }
    let nested = (0..5).fold(b"text".to_vec(), |inner, _| gzipped(&inner));
    assert!(read_all(&[("a.txt.gz", &nested)]).unwrap_err().message.contains("deep"));
}

#[test]
fn tables_of_mentions_go_with_the_texts_of_their_name() {
    let files: [(&str, &[u8]); 4] = [
        ("texts/a.csv", b"doc,text\n1,Oslo won\n2,No one did\n"),
        ("texts/b.csv", b"doc,text\n1,Rome lost\n"),
        ("marks/b.tsv", b"doc\tsurface\ttype\n1\tRome\tLOC\n9\tBern\tLOC\n"),
        ("marks/a.tsv", b"doc\tsurface\ttype\n1\tOslo\tLOC\n"),
    ];
    let records = read_all(&files).unwrap();
    let counts: Vec<usize> =
        records[..3].iter().map(|record| record.document.layers["entities"].annotation.spans.len()).collect();
    assert_eq!(counts, [1, 0, 1]);
    assert!(
        records[3].lacks_text
            && records[3].findings[0].to_string().starts_with("marks/b.tsv line 3: no text has the id \"9\"")
    );

    let unnamed = [files[0], files[1], ("marks.tsv", files[3].1)];
    assert!(read_all(&unnamed).unwrap_err().message.contains("two texts have the id"));
    assert!(read_all(&files[3..]).unwrap_err().message.contains("no texts"));
}
