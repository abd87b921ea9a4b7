use std::io::Read;

use goldlens_formats::{Format, ReadOptions, read};
use goldlens_model::{Document, IndexedText};

fn annotated() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

/// `id: text`, then whatever else the document has.
fn show(document: &Document) -> String {
    let mut shown = format!("{}: {}", document.id, document.text);
    shown.extend(document.language.iter().chain(&document.partition).map(|value| format!(" <{value}>")));
    shown.extend(document.meta.iter().map(|(key, value)| format!(" <{key}={value}>")));
    for layer in document.layers.values() {
        let spans = layer.annotation.spans.iter().map(|span| {
            let words = IndexedText::new(&document.text).slice(span.range()).unwrap();
            let link = span.link.as_ref().map_or(String::new(), |link| format!("/{link}"));
            format!("{words}/{}{link}", span.label)
        });
        shown += &format!(" [{}]", spans.collect::<Vec<_>>().join(", "));
    }
    shown
}

/// An expected fault is written `!` (or `!!` when fatal), its line, a space, and words from its message.
#[track_caller]
fn check_with(options: &ReadOptions, name: &str, input: impl Read + Send, expected: &[&str]) {
    let results = read(name, input, options).map_or_else(|fault| vec![Err(fault)], Iterator::collect);
    let found = results.iter().enumerate().map(|(index, result)| match result {
        Ok(record) => show(&record.document),
        Err(fault) => {
            assert_eq!(fault.file, name);
            let words = expected.get(index).and_then(|wanted| wanted.split_once(' ')).map(|(_, words)| words);
            let words = words.filter(|words| fault.message.contains(words)).unwrap_or(&fault.message);
            format!("{}{} {words}", if fault.fatal { "!!" } else { "!" }, fault.line.unwrap_or(0))
        }
    });
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[track_caller]
fn check(name: &str, input: impl AsRef<[u8]>, expected: &[&str]) {
    check_with(&annotated(), name, input.as_ref(), expected);
}

#[test]
fn the_extension_names_the_format() {
    check("in/Notes.v2.TXT", "Hi.\r\nOslo won\r\n", &["Notes.v2: Hi.\r\nOslo won\r\n"]);
    check("a.pdf", "", &["!!0 --from with one of text, jsonl, csv, tsv, xlsx"]);
    check_with(
        &ReadOptions { format: Some(Format::Csv), ..annotated() },
        "-",
        &b"id,text\n1,Hi"[..],
        &["1: Hi"],
    );
    assert!("pdf".parse::<Format>().unwrap_err().contains("jsonl, csv"));
}

#[test]
fn bytes_are_decoded_or_refused() {
    let latin = ReadOptions { encoding: Some("windows-1252".into()), ..annotated() };
    check("a.txt", b"\xff\xfeZ\0o\0\xeb\0", &["a: Zoë"]);
    check("a.txt", b"one\r\nZo\xeb", &["!!2 --encoding"]);
    check("a.txt", b"Z\0o\0", &["!!1 utf-16le"]);
    check_with(&latin, "a.txt", &b"Zo\xeb"[..], &["a: Zoë"]);
    check_with(&latin, "a.txt", "\u{feff}Zoë".as_bytes(), &["a: Zoë"]);
    check_with(
        &ReadOptions { encoding: Some("ansi".into()), ..latin },
        "a.txt",
        &b""[..],
        &["!!0 not an encoding"],
    );
}

#[test]
fn lines_are_counted_across_chunks() {
    // For one of the paddings a CRLF lies across the edge of a chunk.
    for padding in ["", " "] {
        check("a.jsonl", format!("{padding}{}x", "\r\n".repeat(40_000)), &["!40001 expected value"]);
    }
}

#[test]
fn an_endless_line_is_refused() {
    check_with(&annotated(), "a.jsonl", std::io::repeat(b'x').take(129 << 20), &["!!1 longer than 128 MiB"]);
}

#[test]
fn jsonl_is_completed() {
    check(
        "a.jsonl",
        r#"{"id":7,"text":"Hi","language":"EN_us","meta":null,"n":1}"#,
        &["7: Hi <en-US> <n=1>"],
    );
    check("a.jsonl", r#"{"text":"abc","language":"zh-hant-tw"}"#, &["ba7816bf8f01cfea: abc <zh-Hant-TW>"]);
}

#[test]
fn a_bad_line_of_jsonl_loses_one_document() {
    for (line, message) in [
        (r#"{"text":"Hi""#, "one whole JSON object"),
        (r#"{"body":"Hi"}"#, "no \"text\", only \"body\""),
        (r#"{"text":"Hi","id":"a\tb"}"#, "cannot be an id"),
        (r#"{"text":"Hi","language":"English"}"#, "\"English\" is not a language tag"),
        (r#"{"text":"Hi","meta":{"a":["\u0000"]}}"#, "NUL"),
        (r#"{"text":"Hi","tokens":[[0,2],[1,2]]}"#, "token 1..2 starts before 0..2 ends"),
        (r#"{"text":"Hi","sentences":[[0,3]]}"#, "sentence 0..3 is empty or leaves the text"),
        (r#"{"text":"Hi","spans":[]}"#, "\"spans\" are not read"),
        (r#"{"text":"Hi","layers":{"e":{"mentions":[]}}}"#, "unknown field `mentions`"),
        (
            r#"{"text":"Hi","layers":{"e":{"spans":[{"start":0,"end":2,"label":"X"}],"covered":[[0,1]]}}}"#,
            "outside",
        ),
    ] {
        check(
            "a.jsonl",
            format!("\n{line}\n{{\"id\":2,\"text\":\"ok\"}}"),
            &[&format!("!2 {message}"), "2: ok"],
        );
    }
    check("a.json", "[\n{\"text\":\"Hi\"}\n]", &["3639efcd08abb273: Hi"]);
}

#[test]
fn offsets_count_code_points() {
    let line = |start, end| {
        let span = format!(r#"{{"start":{start},"end":{end},"label":"LOC","text":"Oslo"}}"#);
        format!(r#"{{"id":"d","text":"🎉 Oslo won","layers":{{"e":{{"spans":[{span}]}}}}}}"#)
    };
    check("a.jsonl", line(2, 6), &["d: 🎉 Oslo won [Oslo/LOC]"]);
    check("a.jsonl", line(3, 7), &["d: 🎉 Oslo won [Oslo/LOC]"]);
    check_with(&ReadOptions::default(), "a.jsonl", line(3, 7).as_bytes(), &["d: 🎉 Oslo won"]);
}

#[test]
fn tables_are_read_as_people_save_them() {
    for table in [
        "id,text\n1,\"Hi, Oslo\"",
        "id, text\n1, \"Hi, Oslo\"\n",
        "\u{feff}sep=;\r\n Doc ID ; CONTENT ;;\r\n;;;\r\n1;Hi, Oslo;;\r\n\r\n",
        "Text, collected in 2020\n\nbody\tdocno\nHi, Oslo\t1\nbody\tdocno\n",
        "\"id\"|\"sentence\"\r\"1\"|\"Hi, Oslo\"\r",
    ] {
        check("a.csv", table, &["1: Hi, Oslo"]);
    }
    check("a.csv", "id,lang,genre,text,url\n1,de,news, =Hi ,x", &["1:  =Hi  <de> <news> <url=\"x\">"]);
    check("a.csv", "id,text,start,end\n1,'=1,0:01,0:02", &["1: '=1 <end=\"0:02\"> <start=\"0:01\">"]);
    check("a.csv", "id,text\n1,\"Hi,\r\nsay \"\"hi\"\", Kim\"\n2,b", &["1: Hi,\r\nsay \"hi\", Kim", "2: b"]);
    check("a.csv", "text\nabc\n", &["ba7816bf8f01cfea: abc"]);
}

#[test]
fn an_unquoted_table_keeps_its_quotes_and_pipes() {
    let table = "doc|text|\n1|\"Dark\" is on|\n2|\"Go.\"|\n3|Up|Down| \n";
    check("a.csv", table, &["1: \"Dark\" is on", "2: \"Go.\"", "3: Up|Down"]);
    check("a.tsv", "id\ttext\n1\t\"Open\n2\tA \"b\" c", &["1: \"Open", "2: A \"b\" c"]);
}

#[test]
fn a_doubtful_row_is_a_fault() {
    check("a.csv", "id,text\n1,\"Open\n2,b\n", &["!2 do not pair up", "2: b"]);
    check("a.csv", "id,text\n1,\"Open\n2,\"b, c\"\n", &["!2 do not pair up", "2: b, c"]);
    check("a.csv", "id,text\n1,\"Open\n2,6 ft 2\"\n", &["!2 looks like another row", "2: 6 ft 2\""]);
    check("a.csv", "id,text\nann,\"Open\nbo,Shut\"\n", &["!2 looks like another row", "bo: Shut\""]);
    check("a.csv", "id,text\n1,Hi, Oslo\n2,b", &["!2 3 cells and the header 2", "2: b"]);
    check("a.csv", "id|text\n1|Up|Down", &["!2 \"Down\" over"]);
    check("a.csv", "id,text\n1,Hi\nthere", &["1: Hi", "!3 ends before the column of texts"]);
    check("a.csv", format!("id,text\n1{}", ",".repeat(20_000)), &["!2 more than 16384 cells"]);
    check("a.csv", "n,post,kind\n1,Hi,text\n2,Yo,image", &["!!1 no header names the column of texts"]);
    check("a.csv", "text,Text\na,b", &["!!1 two columns are named"]);
}

#[test]
fn mention_rows_follow_their_text_or_repeat_it() {
    let header = "id,text,start,end,label,link\n";
    let expected = ["1: Kim saw Oslo [Kim/PER/NIL, Oslo/LOC]", "2: Hi []"];
    let repeating = format!("{header}1,Kim saw Oslo,0,3,PER,NIL\n1,Kim saw Oslo,8.0,12.0,LOC,\n2,Hi,,,,");
    check("a.csv", &repeating, &expected);
    check("a.csv", format!("{header}1,Kim saw Oslo\n1,,0,3,PER,NIL\n,,8,12,LOC\n2,Hi"), &expected);
    check_with(&ReadOptions::default(), "a.csv", repeating.as_bytes(), &["1: Kim saw Oslo", "2: Hi"]);
    check("a.csv", format!("{header}1,Hi\n1,,0,9,X\n1,,0,1,X\n2,Yo"), &["!3 0..9 lies outside", "2: Yo []"]);
    check(
        "a.csv",
        format!("{header}1,Hi,0,1,X\n2,Yo\n1,Hi,1,2,X"),
        &["1: Hi [H/X]", "2: Yo []", "!!4 together"],
    );
    check("a.csv", "id,text,mention\n1,Hi Kim,Kim", &["1: Hi Kim [Kim/]"]);
}

#[test]
fn nif_is_read_in_any_order() {
    let nif = |phrase: &str| {
        format!(
            "@prefix n: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .\n\
             @prefix i: <http://www.w3.org/2005/11/its/rdf#> .\n\
             <x:d#char=0,2> n:beginIndex 0; n:endIndex 2; i:taClassRef <x:types/Person>; {phrase} .\n\
             <x:d#s1> a n:Sentence; n:beginIndex 0; n:endIndex 7; n:referenceContext <x:d#char=0,7> .\n\
             <x:d#char=0,7> n:isString \"𠮷田 came\"@ja ."
        )
    };
    let placed = |rest: &str| nif(&format!("n:referenceContext <x:d#char=0,7>; {rest}"));
    check(
        "a.ttl",
        placed("i:taIdentRef <http://aksw.org/notInWiki/Y>"),
        &["x:d: 𠮷田 came <ja> [𠮷田/Person/NIL:Y]"],
    );
    check("a.ttl", placed("n:anchorOf \"came\""), &["x:d: 𠮷田 came <ja> [came/Person]"]);
    check("a.ttl", placed("n:endIndex 3"), &["!3 both \"2\" and \"3\""]);
    check("a.ttl", nif("n:referenceContext <x:other>"), &["!3 belongs to no text", "x:d: 𠮷田 came <ja>"]);
    check("a.ttl", nif("n:anchorOf"), &["!!3 not valid Turtle"]);
    check_with(&ReadOptions::default(), "a.ttl", placed("n:endIndex 3").as_bytes(), &["x:d: 𠮷田 came <ja>"]);
}
