use goldlens_formats::Format::Jsonl;

use crate::{annotated, check, open};

#[test]
fn objects_are_found_however_they_are_laid_out() {
    for file in [
        "{\"text\":\"a}\\\"\"}\r\n\r\n\u{feff}{\"text\":\"b\\\\\"}",
        "{\"text\":\"a}\\\"\"}{\"text\":\"b\\\\\"},\n",
        "[{\"text\":\"a}\\\"\"},{\"text\":\"b\\\\\"}]",
        "[{\"text\":\"a}\\\"\"}]\n[\n{\"text\":\"b\\\\\"}\n]\n",
        "{\n\"text\": \"a}\\\"\",\n\"meta\":\n{\n}\n}\n{\"text\":\n  \"b\\\\\"}",
    ] {
        check(Jsonl, file, &["a}\"", "b\\"]);
    }
}

#[test]
fn an_array_is_streamed_with_its_lines() {
    // Its escapes and line ends fall on the edges of chunks in every way.
    let text = "\\\"}\\\\".repeat(20);
    let file = format!("[{}{{}}]", format!("{{\r\n\"text\":\"{text}\"}},\r\n").repeat(9000));
    let mut reading = open(&file, &annotated());
    assert_eq!(reading.next().unwrap().unwrap().document.text, "\"}\\".repeat(20));
    assert!(reading.progress().0 < 200_000);
    let lines = reading.map(|record| record.map_or_else(|fault| fault.line.unwrap(), |record| record.line));
    assert!(lines.eq((1..=9000).map(|number| 1 + 2 * number)));
}

#[test]
fn broken_json_loses_a_line_but_ends_an_array() {
    for broken in ["{\"text\":\"a", "{\"text\":\"a\",\"meta\":[", "[1]", "oops", "{\"text\":\"a\nb\"}"] {
        let expected =
            if broken == "[1]" { "Lost 2: a JSON object" } else { "Lost 2: one whole JSON object" };
        check(Jsonl, &format!("{{\"text\":\"x\"}}\n{broken}\n{{\"text\":\"y\"}}"), &["x", expected, "y"]);
    }
    check(Jsonl, "[{\"text\":\"x\"},\n{\n\"text\" \"y\"},{\"text\":\"z\"}]", &["x", "Fatal 3: expected `:`"]);
    check(
        Jsonl,
        "[{\n\"text\":1},{\"text\":\"\\ud83d\"},{\"text\":\"z\"}]",
        &["Lost 2: a string", "Lost 2: escape", "z"],
    );
    check(Jsonl, "[{\"text\":\"x\"},\n", &["x", "Fatal 2: cut short"]);
    check(Jsonl, "[\"x\"]", &["Fatal 1: no object"]);
}

#[test]
fn a_bad_span_loses_only_itself() {
    let file = |span: &str| {
        let (good, arc) =
            (r#"{"id":1,"text":"Kim","label":"PER"}"#, r#"{"from":"1","to":"2","label":"saw"}"#);
        format!(
            r#"{{"text":"Kim saw Oslo","layers":{{"e":{{"spans":[{good},{{"id":"2",{span}}}],"arcs":[{arc}]}}}}}}"#
        )
    };
    let placed = "Mended 1: placed at 0";
    for (span, words) in [
        (r#""start":8,"end":12,"label":"LOC","link":"Oslo""#, "\"Oslo\" is not a link"),
        (r#""start":8,"end":12,"label":"LOC","other_links":["Oslo"]"#, "\"Oslo\" is not a link"),
        (r#""start":8,"end":99999999999,"label":"LOC""#, "\"99999999999\" is not an offset"),
        (r#""start":8.5,"end":12,"label":"LOC""#, "\"8.5\" is not an offset"),
        (r#""start":8,"end":12"#, "8..12 has no label"),
        (r#""start":8,"end":12,"label":"LOC","fragments":3"#, "in \"fragments\" of the span 8..12"),
    ] {
        check(Jsonl, &file(span), &["Kim saw Oslo [Kim/PER]", &format!("SetAside 1: {words}"), placed]);
    }
    let whole = "Kim saw Oslo [Kim/PER, Oslo/LOC, Kim -saw-> Oslo]";
    let odd = file(r#""start":"8","end":12.0,"label":"LOC","link":null,"score":1"#);
    let expected = [whole, "Kept 1: 8..12 has the unknown key \"score\"", placed, whole, "Mended 2: placed"];
    check(Jsonl, &format!("{odd}\n{odd}"), &expected);
}

#[test]
fn versions_are_read() {
    let file = r#"{"text":"Oslo","versions":{"first":{"e":{"spans":[{"start":0,"end":4,"label":"LOC"}]}},"second":{"e":{}}}}"#;
    check(Jsonl, file, &["Oslo first:[Oslo/LOC] second:[]"]);
}
