use goldlens_formats::{Format, ReadOptions};
use goldlens_model::Document;
use serde_json::json;

use crate::{assert_findings, documents, options, read, read_back, read_with, show, write};

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="en" source="own">
<text id="d000">
<sentence id="d000.s000">
<wf lemma="a&amp;b" pos="NOUN">A&amp;B</wf>
<instance id="d000.s000.t000" lemma="give_up" pos="VERB">gave up</instance>
</sentence>
<sentence id="d000.s001">
<instance id="d000.s001.t000" lemma="bank" pos="NOUN">Banks</instance>
<wf lemma="." pos=".">.</wf>
</sentence>
</text>
</corpus>
"#;
const KEY: &str = "d000.s000.t000 give_up%2:42:00:: give_up%2:41:00::\n";

#[test]
fn instances_take_their_answers_and_both_files_come_back() {
    let records = read(&[("a.data.xml", XML), ("answers.txt", KEY)]);
    assert_findings(&records[0], &[]);
    let sense = "gave up/sense lemma=give_up other_senses=give_up%2:41:00:: pos=VERB sense=give_up%2:42:00::";
    assert_eq!(show(&records[0].document, "senses"), [sense, "[A&B gave up]", "[.]"]);
    let (files, losses) = write(Format::Wsd, documents(&records));
    assert_eq!((&*files[0].1, &*files[1].1, &*losses), (XML, KEY, ""));
}

#[test]
fn the_xml_alone_is_text_and_keeps_its_instances() {
    let records = read(&[("a.xml", XML)]);
    assert_eq!((&*records[0].document.text, records[0].document.layers.len()), ("A&B gave up Banks .", 0));
    let (files, _) = write(Format::Wsd, documents(&records));
    assert_eq!((&*files[0].1.replace(" annotated=\"no\"", ""), &*files[1].1), (XML, ""));
    assert_eq!(documents(&read_back(&files)), documents(&records));
    assert_eq!(read(&[("a.xml", &files[0].1), ("a.key", KEY)])[0].document.layers.len(), 1);
}

#[test]
fn keys_pair_by_name_and_gold_wins() {
    let (other, of_system) = (XML.replace("<text id=\"d000", "<text id=\"b"), "d000.s001.t000 x\n");
    let files = [
        ("one.data.xml", XML),
        ("two.data.xml", &other),
        ("two.key", of_system),
        ("sys.one.key.txt", of_system),
        ("one.gold.key.txt", KEY),
    ];
    let records = read(&files);
    assert_findings(
        &records[0],
        &["Kept 1: the answers are those of \"one.gold.key.txt\", and not of \"sys.one.key.txt\""],
    );
    assert!(show(&records[0].document, "senses")[0].starts_with("gave up/"));
    assert!(show(&records[1].document, "senses")[0].starts_with("Banks/"));
    let fault = |files: &[(&str, &str)]| read_with(files, &options()).unwrap_err().to_string();
    let rivals = [("a.xml", XML), ("x.a.key", KEY), ("y.a.key", KEY)];
    assert!(fault(&rivals).contains("several keys"));
    assert!(read_with(&rivals, &ReadOptions::default()).unwrap()[0].document.layers.is_empty());
    assert!(fault(&[("a.key", KEY)]).contains("no one XML file"));
    assert!(fault(&[("a.xml", &XML.replace("</wf>", "</w>"))]).contains("line 5: this is not valid XML"));
    assert_eq!(read(&[("house.key.txt", "Under the mat")])[0].document.text, "Under the mat");
    let stray =
        read(&[("a.xml", &XML.replace("pos=\".\"", "x=\"1\"")), ("a.key", &format!("{KEY}\nd9.s9.t9 x\n"))]);
    assert_findings(
        &stray[0],
        &["SetAside 3: no token of the XML file has the id \"d9.s9.t9\"", "Kept 10: there is no place"],
    );
    assert_eq!(stray[0].findings.iter().map(|it| &*it.file).collect::<Vec<_>>(), ["a.key", "a.xml"]);
}

const TASK_13: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="es">
<text id="d001">
<sentence id="d001.s001">
<wf id="d001.s001.t001" pos="X">La</wf>
<wf id="d001.s001.t002" lemma="unión" pos="N">Unión</wf>
<wf id="d001.s001.t003" lemma="europeo" pos="J">Europea</wf>
</sentence>
</text>
</corpus>
"#;
const FRAGMENTS: &str = "d001.s001.t002\td001.s001.t002\tbn:1n\twn:union%1:14:01::
d001.s001.t002\td001.s001.t003\tbn:2n\twiki:Unión_Europea\twiki:UE\n";

#[test]
fn task_13_has_fragments_and_its_pages_are_links() {
    let records = read(&[("t-es.xml", TASK_13), ("t-es.key", FRAGMENTS)]);
    let senses = [
        "Unión Europea/sense other_senses=wiki:Unión_Europea wiki:UE sense=bn:2n",
        "Unión/sense lemma=unión other_senses=union%1:14:01:: pos=N sense=bn:1n",
    ];
    assert_eq!(show(&records[0].document, "senses"), senses);
    let name =
        "Unión Europea/OTHER https://es.wikipedia.org/wiki/Unión_Europea https://es.wikipedia.org/wiki/UE";
    assert_eq!(show(&records[0].document, "entities"), [name, "[Unión Europea]"]);
    let (files, losses) = write(Format::Semeval2015, documents(&records));
    assert_eq!((&*files[0].1, &*files[1].1, &*losses), (FRAGMENTS, TASK_13, ""));
    let backwards = read(&[("t.xml", TASK_13), ("t.key", "d001.s001.t002\td001.s001.t001\tbn:1n\n")]);
    assert_findings(&backwards[0], &["SetAside 1: \"d001.s001.t001\\tbn:1n\" does not start with the id"]);
}

#[test]
fn links_and_morphology_fill_in_what_the_senses_lack() {
    let word = json!({"start": 0, "end": 4, "label": "word", "features": {"morphemes": [{"form": "oslo", "tag": "PROPN"}]}});
    let document: Document = serde_json::from_value(json!({"id": "d", "text": "Oslo won", "layers": {
        "entities": {"spans": [{"start": 0, "end": 4, "label": "LOC", "link": "dbr:Oslo"}]}, "morphology": {"spans": [word]}}}))
    .unwrap();
    let (files, _) = write(Format::Semeval2015, [&document]);
    assert_eq!(files[0].1, "d001.s001.t001\td001.s001.t001\twiki:Oslo\n");
    assert!(files[1].1.contains(r#"<wf id="d001.s001.t001" lemma="oslo" pos="PROPN">Oslo</wf>"#));
}
