use goldlens_formats::{Format, ReadOptions};
use goldlens_model::{Document, LayerKind};
use serde_json::json;

use crate::{assert_findings, documents, options, read, read_back, read_with, show, write};

const FULL: &str = "#begin document (nw/a); part 002
nw/a 2 0 Ana NNP (TOP(S(NP* - - - Host (PERSON* (ARG0* (ARG0* (0
nw/a 2 1 Lie NNP *) - - - Host *) *) *) 0)
nw/a 2 2 tried VBD (VP* try 01 1 Host * (V*) * -
nw/a 2 3 singing VBG (VP*)))) sing 02 - Host * (ARG1*) (V*) (1)

nw/a 2 0 Her PRP$ (TOP(NP* - - - Guest * (2|(0)
nw/a 2 1 Oslo NNP * - - - Guest (GPE) -
nw/a 2 2 song NN *)) song - 2 Guest * 2)

#end document
";

fn short(rows: &str) -> String {
    format!("#begin document (d); part 000\n{rows}\n#end document\n")
}

#[test]
fn the_columns_of_ontonotes_are_three_layers_and_come_back() {
    let records = read(&[(
        "a.v4_gold_conll",
        &FULL
            .replace(' ', "   ")
            .replace("#begin   document   (nw/a);   part   ", "#begin document (nw/a); part ")
            .replace("end   ", "end "),
    )]);
    let document = &records[0].document;
    assert_findings(&records[0], &[]);
    assert_eq!((&*document.id, &*document.text), ("nw/a_part002", "Ana Lie tried singing Her Oslo song"));
    assert_eq!(show(document, "entities"), ["Ana Lie/PERSON", "Oslo/GPE"]);
    let mentions =
        ["Ana Lie/mention", "singing/mention", "Her Oslo song/mention", "Her/mention", "Ana Lie = Her"];
    assert_eq!(show(document, "coreference"), mentions);
    let spans = [
        "tried/predicate sense=try.01",
        "Ana Lie/argument",
        "singing/argument",
        "singing/predicate sense=sing.02",
    ];
    let arcs = ["tried ARG0 Ana Lie", "tried ARG1 singing", "singing ARG0 Ana Lie"];
    assert_eq!(show(document, "roles"), [&spans[..], &arcs].concat());
    let (files, losses) = write(Format::Conll2012, [document]);
    assert_eq!((files[0].1.replace('\t', " "), losses), (FULL.into(), String::new()));
}

#[test]
fn a_kind_that_has_no_layer_is_kept_and_texts_alone_keep_none() {
    use LayerKind::*;
    for kept_kinds in [vec![Entities], vec![Roles], vec![Coreference, Roles, Entities]] {
        let records =
            read_with(&[("a.conll", FULL)], &ReadOptions { kept_kinds: kept_kinds.clone(), ..options() })
                .unwrap();
        assert_eq!(records[0].document.layers.len(), 3 - kept_kinds.len());
        assert_eq!(write(Format::Conll2012, documents(&records)).0[0].1.replace('\t', " "), FULL);
    }
    let texts = read_with(&[("a.conll", FULL)], &ReadOptions::default()).unwrap();
    assert!(read_back(&write(Format::Conll2012, documents(&texts)).0)[0].document.layers.is_empty());
}

#[test]
fn short_forms_give_the_same() {
    for rows in [
        "d 0 0 Ana (7)\nd 0 1 # -\nd 0 2 her (7)",
        "d\t0\t0\tAna\t(7)\t\r\nd\t0\t1\t#\t\r\n# a comment\r\nd\t0\t2\ther\t(7)",
        "0\tAna\t(7)\t\n1\t#\t_\t\n2\ther\t(7)\t",
        "d\t0\t0\tAna\t_\t_\t_\t_\t_\t_\t_\t_\t(7)\nd\t0\t1\t#\t_\t_\t_\t_\t_\t_\t_\t_\t\nd 0 2 her _ _ _ _ _ _ _ _ (7)",
        "d 0 Ana (7)\nd 1 # -\nd 2 her (7)",
        "Ana (7)\n# -\nher (7)",
        "1 Ana _ _ _ (7)\n2 # _ _ _ _\n3 her _ _ _ (7)",
    ] {
        let records = read(&[("a.conll", &short(rows))]);
        assert_findings(&records[0], &[]);
        assert_eq!(records[0].document.text, "Ana # her");
        assert_eq!(show(&records[0].document, "coreference"), ["Ana/mention", "her/mention", "Ana = her"]);
    }
    let typed = read(&[("a.conll", &short("0\tOslo\t(event-1(place-2-Oslo)\n1\tCup\tevent-1)"))]);
    assert_eq!(
        show(&typed[0].document, "coreference"),
        ["Oslo Cup/event", "Oslo/place https://en.wikipedia.org/wiki/Oslo"]
    );
    let tagged = read(&[("a.conll", "Oslo B-LOC\nwon O\n")]);
    assert_eq!(show(&tagged[0].document, "entities"), ["Oslo/LOC"]);
}

#[test]
fn a_bad_cell_loses_only_itself() {
    let records = read(&[("a.conll", &short("0 a (1)|(1)\n1 b (2)|(1)\n2 c 3)\n3 d (4\n4 e five"))]);
    assert_eq!(show(&records[0].document, "coreference"), ["a/mention", "b/mention", "a = b"]);
    let mended = [
        "Mended 2: the mention at 0..1 is there 2 times",
        "Mended 3: the mention at 2..3 is in the chains \"1\" and \"2\"",
    ];
    let set_aside =
        ["SetAside 4: \"3)\" closes no", "SetAside 5: \"(4\" opens", "SetAside 6: \"five\" is no cell"];
    assert_findings(&records[0], &[&mended[..], &set_aside].concat());
    for (right, wrong, finding) in [
        ("(GPE)", "(GPE*", "SetAside 8: \"(GPE*\" does not close"),
        ("(GPE)", "GPE", "SetAside 8: \"GPE\" is no bracket"),
        ("(V*) * -", "* * -", "SetAside 2: \"ARG0\" is in a column without a predicate"),
        ("(V*) * -", "(V*) -", "SetAside 4: \"tried\" has 1 columns"),
        ("#end document", "", "Kept 1: the document has no #end"),
    ] {
        assert_findings(&read(&[("a.conll", &FULL.replace(right, wrong))])[0], &[finding]);
    }
    let fault = |file: &str| read_with(&[("a.conll", file)], &options()).unwrap_err().to_string();
    assert!(fault(&format!("{FULL}stray -\n")).contains("line 12: the row \"stray -\" is in no document"));
    assert!(
        fault(&FULL.replace(" NN *)) song - 2 Guest * 2)", ""))
            .contains("line 9: the row \"nw/a 2 2 song\" has 4")
    );
}

#[test]
fn what_was_not_annotated_is_not_read_back_as_empty() {
    let document: Document = serde_json::from_value(json!({"id": "a b", "text": "Oslo won. Bern lost.", "layers": {
        "entities": {"spans": [{"start": 0, "end": 4, "label": "A (B)"}], "covered": [[0, 9]]}, "senses": {}}}))
    .unwrap();
    let (files, losses) = write(Format::Conll2012, [&document]);
    let again = &read_back(&files)[0].document;
    assert_eq!((&*again.id, again.layers.len()), ("a b", 1));
    assert_eq!(show(again, "entities"), ["Oslo/A__B_", "[Oslo won .]"]);
    assert!(["one space", "another kind", "in a label"].iter().all(|loss| losses.contains(loss)), "{losses}");
}
