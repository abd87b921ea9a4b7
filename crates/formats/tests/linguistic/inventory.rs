use std::io::Write;

use goldlens_formats::{Fault, Source, read_inventory};

/// Entries as `lemma/POS id=gloss[examples]…`, and findings as `line: message`.
fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<(Vec<String>, Vec<String>), Fault> {
    let mut entries = Vec::new();
    let findings = read_inventory(Source::in_memory(name, bytes), None, &mut |entry| {
        let senses =
            entry.senses.iter().map(|it| format!(" {}={}[{}]", it.id, it.gloss, it.examples.join("|")));
        entries.push(format!("{}/{}{}", entry.lemma, entry.pos, senses.collect::<String>()));
    })?;
    Ok((entries, findings.iter().map(|it| format!("{}: {}", it.line.unwrap(), it.message)).collect()))
}

const ROWS: [[&str; 5]; 5] = [
    ["Definition", "Sense ID", "Word", "POS", "Example"],
    ["a slope", "b1", "bank", "n", "on the bank"],
    ["과일", "배__03", "배", "NNG", ""],
    ["a lender", "b2", "bank ", "Noun", ""],
    ["", "b1", "bank", "NOUN", "a steep bank"],
];
const ENTRIES: [&str; 2] =
    ["bank/NOUN b1=a slope[on the bank|a steep bank] b2=a lender[]", "배/NNG 배__03=과일[]"];

#[test]
fn a_table_is_read_however_it_was_saved() {
    let joined = |separator: &str, end: &str| ROWS.map(|row| row.join(separator) + end).concat();
    let utf16 =
        format!("\u{feff}{}", joined("\t", "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_row_matrix(1, 1, ROWS).unwrap();
    for (name, bytes) in [
        ("a.csv", joined(",", "\n").into_bytes()),
        ("a.csv", format!("\u{feff}Our senses\r\n\r\n{}", joined(";", "\r\n")).into_bytes()),
        ("a.txt", utf16),
        ("a.xlsx", book.save_to_buffer().unwrap()),
    ] {
        assert_eq!(read(name, bytes).unwrap(), (ENTRIES.map(String::from).to_vec(), Vec::new()), "{name}");
    }
}

#[test]
fn a_bad_row_loses_only_itself() {
    let file =
        "lemma,id,gloss,note\nrun,r1,go\n,r2,flow\nrun,,flow\nrun,r1,flow\nrun,NONE\nrun,r3,a,b,c\nrun,r4\n";
    let (entries, findings) = read("a.csv", file).unwrap();
    assert_eq!(entries, ["run/ r1=go[] r4=[]"]);
    let expected = [
        "1: there is no place",
        "3: the sense",
        "4: a sense",
        "5: \"run\" has",
        "6: the id",
        "7: the row has 5",
    ];
    assert_eq!(findings.len(), expected.len());
    findings.iter().zip(expected).for_each(|(found, start)| assert!(found.starts_with(start), "{found}"));
}

#[test]
fn what_is_no_inventory_is_refused_with_the_cause() {
    let deep = format!("<LexicalResource>{}", "<a>".repeat(99));
    for (file, cause) in [
        ("", "holds no senses"),
        ("lemma,id\n", "holds no senses"),
        ("lemma,gloss\nrun,go\n", "line 1: no column is named id"),
        ("run,r1\nrun,r2\n", "line 1: no column is named lemma"),
        ("<corpus/>", "starts with \"corpus\""),
        (&deep, "more than 32 deep"),
        (&LMF[..LMF.find("<Synset").unwrap()], "cut short"),
        (&LMF.replace("&amp;", "&own;"), "line 13: the entity \"&own;\""),
    ] {
        let fault = read("a", file).unwrap_err().to_string();
        assert!(fault.contains(cause), "{fault}");
    }
}

const LMF: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.3.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/"><Lexicon id="oewn">
<LexicalEntry id="e1"><Lemma writtenForm="Cat&apos;s eye" partOfSpeech="n"/>
  <Sense id="oewn-cat-ap-s_eye__1.27.00.." synset="y1"><Example>its own</Example></Sense></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="cold" partOfSpeech="a"><Pronunciation>k</Pronunciation></Lemma>
  <Sense id="x-cold-1" synset="y2" dc:identifier="cold%3:00:01::"/></LexicalEntry>
<LexicalEntry id="e3"><Lemma writtenForm="cold" partOfSpeech="s"/>
  <Sense id="oewn-cold__5.00.00.far-sp-off.01" synset="y2"/><Sense id="x-cold-3" synset="y9"/></LexicalEntry>
<Synset id="y2"><Definition>not
   warm</Definition><ILIDefinition>other</ILIDefinition></Synset>
<Synset id="y1"><Definition>a gem</Definition>
  <Example>cut &amp; set</Example><Example><![CDATA[<rare>]]></Example></Synset>
</Lexicon></LexicalResource>"#;

#[test]
fn wordnet_lmf_gives_sense_keys_with_their_synsets_glosses() {
    let expected = [
        "Cat's eye/NOUN cat's_eye%1:27:00::=a gem[its own|cut & set|<rare>]",
        "cold/ADJ cold%3:00:01::=not warm[] cold%5:00:00:far_off:01=not warm[] x-cold-3=[]",
    ];
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(LMF.as_bytes()).unwrap();
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in [("wn/README.md", "About"), ("wn/wn.xml", LMF)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    for (name, bytes) in [("a.xml", LMF.into()), ("a.xml.gz", packed.finish().unwrap()), ("a.zip", archive)] {
        assert_eq!(read(name, bytes).unwrap(), (expected.map(String::from).to_vec(), Vec::new()), "{name}");
    }
}
