//! Sound files to start from: what each writer makes, and what only other tools do.

use std::io::{Cursor, Read, Write};

use goldlens_formats::{Format, Writer};
use goldlens_model::Document;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

type Members = Vec<(String, Vec<u8>)>;

pub struct Sample {
    pub format: Format,
    pub name: String,
    pub is_archive: bool,
    /// An archive is damaged inside, where its checksums do not notice.
    pub members: Members,
}

impl Sample {
    fn new(format: Format, name: &str, bytes: Vec<u8>) -> Sample {
        let Ok(mut archive) = ZipArchive::new(Cursor::new(&bytes)) else {
            return Sample {
                format,
                name: name.into(),
                is_archive: false,
                members: vec![(name.into(), bytes)],
            };
        };
        let members = (0..archive.len()).map(|position| {
            let (mut member, mut content) = (archive.by_index(position).unwrap(), Vec::new());
            member.read_to_end(&mut content).unwrap();
            (member.enclosed_name().unwrap().to_string_lossy().into(), content)
        });
        // No reader looks at a workbook's theme or properties.
        let members =
            members.filter(|(name, _): &(String, _)| !name.contains("theme") && !name.contains("docProps"));
        Sample { format, name: name.into(), is_archive: true, members: members.collect() }
    }

    fn archive(format: Format, name: &str, members: &[(&str, &str)]) -> Sample {
        let members = members.iter().map(|&(name, content)| (name.into(), content.into())).collect();
        Sample { format, name: name.into(), is_archive: true, members }
    }

    pub fn packed(&self, members: &Members) -> Vec<u8> {
        if !self.is_archive {
            return members[0].1.clone();
        }
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in members {
            archive
                .start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
                .unwrap();
            archive.write_all(content).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }
}

fn documents() -> Vec<Document> {
    let spans = json!([
        {"id": "a", "start": 2, "end": 10, "label": "ORG", "link": "dbr:Oslo_Cup", "other_links": ["Q1"]},
        {"id": "b", "start": 2, "end": 6, "label": "LOC", "link": "Q585", "features": {"sure": "no"}},
        {"id": "c", "start": 15, "end": 17, "label": "PER", "link": "NIL:1"},
        {"id": "d", "start": 20, "end": 33, "label": "PER", "fragments": [[20, 23], [30, 33]]},
    ]);
    let arcs = json!([{"from": "c", "to": "a", "label": "won"}]);
    let own = |label| json!({"entities": {"spans": [{"start": 0, "end": 4, "label": label}]}});
    let documents = json!([
        {"id": "d1", "text": "🎉 Oslo Cup won 𠮷田.\r\nZoë \"=1\" \tLie left.", "language": "en", "partition": "news", "meta": {"n": 1},
         "layers": {"entities": {"spans": spans, "arcs": arcs, "chains": [{"spans": ["c", "d"]}]}}},
        {"id": "d2", "text": "Bern lost.", "sentences": [[0, 10]], "tokens": [[0, 4], [5, 9], [9, 10]],
         "layers": own("LOC"), "versions": {"first": own("LOC"), "second": own("ORG")}},
        {"id": "d3", "text": "Hi. Kim came.", "layers": {"entities": {"spans": [{"start": 4, "end": 7, "label": "PER"}], "covered": [[4, 13]]}}},
    ]);
    serde_json::from_value(documents).unwrap()
}

const HIPE: &str = "TOKEN\tNE-COARSE-LIT\tNE-COARSE-METO\tNE-FINE-LIT\tNE-FINE-METO\tNE-FINE-COMP\tNE-NESTED\tNEL-LIT\tNEL-METO\tMISC
# hipe2022:document_id = d1\n# hipe2022:language = fr\n# hipe2022:date = 1790-01-02
M\tB-pers\tO\tB-pers.ind\tO\tB-comp.title\tO\tNIL\t_\tNoSpaceAfter
.\tI-pers\tO\tI-pers.ind\tO\tI-comp.title\tO\tNIL\t_\tEndOfLine
Berne\tI-pers\tO\tI-pers.ind\tO\tO\tB-loc.adm.town\tNIL\t_\t_
Genève\tB-loc\tB-org\tB-loc.adm.town\tB-org.adm\tO\tO\tQ71\tQ72\tPartial-0:4|NoSpaceAfter
.\tO\tO\tO\tO\tO\tO\t_\t_\tEndOfLine|EndOfSentence\n";
const TREEBANK: &str = "# newdoc id = d\n# global.Entity = eid-etype-head-other\n# text = Zoë's 갔다
0.1\t_\t_\tPRON\t_\t_\t_\t_\t3:nsubj\tEntity=(e1-person-1)|ZeroSubject=antecedent;word:1;chars:2
1-2\tZoë's\t_\t_\t_\t_\t_\t_\t_\tSpacesAfter=\\u00A0
1\tZoë\tZoë\tPROPN\tNNP\tNumber=Sing\t3\tobl\t3:obl\tArgument=3:ARG0|Entity=(e1[1/2]-person-1-identity:Zoë|NE=B-PER
2\t's\t's\tPART\tPOS\t_\t1\tcase\t1:case\tEntity=e1[1/2])|NE=I-PER
3\t갔다\t가+았+다\tVERB\tVV+EP+EF\t_\t0\troot\t0:root\tEntity=(e1[2/2]-person-1)|Predicate=Y|Sense=go;morpheme:0\n\n";
const PROPOSITIONS: &str =
    "1\t他\t他\tPRON\tPRP\t_\t2\tdobj\t_\t_\tA0\n2\t吃\t吃\tVERB\tVV\t_\t0\troot\tY\teat.01\t_\n\n";
const COLUMNS: &str = "-DOCSTART- -X- O O\n\n# text = Zoë saw Oslo.\nZoë NNP B-NP B-PER\nsaw VBD B-VP O\nOslo NNP B-NP I-LOC\n. . O O\n";
const ONTONOTES: &str = "#begin document (a/b); part 001\na/b 1 0 Zoë NNP (S* - - - A (PERSON) (ARG0*) (1|(2)
a/b 1 1 won VBD *) win 01 2 A * (V*) 1)\n\na/b 1 0 She PRP * - - - A * (person-2-Zoë)\n#end document\n";
const SENSES: &str = r#"<corpus lang="en"><text id="d"><sentence id="s"><wf id="t1" lemma="Zoë">Zoë</wf><wf id="t2">&amp;</wf>
<instance id="t3" pos="VERB">won</instance></sentence></text></corpus>"#;
const NESTED_COLUMNS: &str =
    "#\tsource\t[2009]\n1\tOslo\tB-ORG\tB-LOC\n2\tCup\tI-ORG\tO\n3\twon\tO\tO\n\n1\tZoë\tB-PER\tO\n";
const MENTIONS: &str = "id;text;mention;start;label;link;annotator\n1;Zoë saw Oslo, 🎉 Oslo;Oslo;17;LOC;Q585;first\n1;;Zoë;;PER;NIL;second\n";
const HTML: &str = "<!doctype html><html lang=en><meta charset=utf-8><title>Zoë</title><nav>Home</nav><main><h1>Oslo &amp; Bern</h1>
<p>Kim <a href=\"/wiki/Oslo\">won</a><br>2&#160;cups<script>1<2</script><ul><li>one<li hidden>two</ul><table><tr><td>a<td>b</table><pre> x\n y</pre></main>";
const WORD: &str = r#"<?xml version="1.0"?><w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>
<w:p><w:r><w:t xml:space="preserve">Zoë &amp; Kim </w:t><w:tab/><w:br/></w:r><w:del><w:r><w:delText>lost</w:delText></w:r></w:del></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>won 2</w:t><w:sym w:char="F0B7"/></w:r></w:p></w:tc></w:tr></w:tbl></w:body></w:document>"#;
const BRAT: &str = "T1\tPER 0 3\tZoë\nT2\tLOC 8 12;17 21\tOslo Bern\nT3\tSee 4 7\tsaw\nR1\tSaw Arg1:T1 Arg2:T2\nE1\tSee:T3 Who:T1
A1\tSure T1 no\nN1\tReference T2 Wikidata:Q585\tOslo\n*\tEquiv T1 T2\n#1\tAnnotatorNotes T1\tcheck\n";
const ELEVANT: &str = r#"{"id":1,"text":"Hi. Oslo Cup 𠮷 won 3","evaluation_span":[4,20],"labels":[{"id":0,"span":[4,12],"entity_id":"<NIL>","children":[1]},
 {"id":1,"span":[4,8],"entity_id":"Q585","type":"Q2","parent":0,"coref":true},{"id":2,"span":[19,20],"entity_id":"QUANTITY"}]}"#;
const DOCCANO: &str = r#"{"id":1,"text":"🎉 Oslo won","label":[[3,7,"LOC"]],"Comments":[]}
{"text":"𠮷田は東京にいる","annotations":[{"label":1,"start_offset":4,"end_offset":6,"user":1},{"label":2,"start_offset":0,"end_offset":3,"user":2}]}"#;
const PRODIGY: &str = r#"{"text":"Zoë won","spans":[{"start":0,"end":3,"label":"PER"}],"options":[],"accept":["Q1"],"answer":"accept","_annotator_id":"a"}
{"text":"Zoë won","tokens":[{"start":0,"end":3},{"start":4,"end":7}],"relations":[{"head":1,"child":0,"label":"r"}],"answer":"accept","_annotator_id":"b"}"#;
const JSON_MIN: &str = r#"[{"id":1,"text":"Zoë won","note":"x","label":[{"start":0,"end":3,"text":"Zoë","labels":["PER","X"]}],"annotator":1,"annotation_id":1},
{"id":1,"text":"Zoë won","note":"x","annotator":2,"annotation_id":2}]"#;

pub fn samples() -> Vec<Sample> {
    let written = |format: Format, is_zipped: bool| {
        let mut writer =
            if is_zipped { Writer::zipped(format, Vec::new()) } else { Writer::new(format, Vec::new()) }
                .unwrap();
        documents().iter().for_each(|document| writer.write(document).unwrap());
        Sample::new(
            format,
            &format!("a.{}", if is_zipped { "zip" } else { format.extension() }),
            writer.finish().unwrap(),
        )
    };
    let mut samples: Vec<Sample> =
        Format::WRITABLE.into_iter().map(|format| written(format, false)).collect();
    samples.extend([Format::Csv, Format::Neleval].map(|format| written(format, true)));
    let inline = [
        (Format::Text, "Zoë won.\r\n🎉 2"),
        (Format::Conll2012, ONTONOTES),
        (Format::Conllu, TREEBANK),
        (Format::Up, PROPOSITIONS),
        (Format::Hipe, HIPE),
        (Format::Iob2, COLUMNS),
        (Format::Iob2, NESTED_COLUMNS),
        (Format::Csv, MENTIONS),
        (Format::Html, HTML),
        (Format::Elevant, ELEVANT),
        (Format::Doccano, DOCCANO),
        (Format::Prodigy, PRODIGY),
        (Format::LabelStudio, JSON_MIN),
    ];
    samples.extend(
        inline.map(|(format, file)| Sample::new(format, &format!("a.{}", format.extension()), file.into())),
    );
    samples.push(Sample::archive(
        Format::Docx,
        "a.docx",
        &[("[Content_Types].xml", "<Types/>"), ("word/document.xml", WORD)],
    ));
    samples.push(Sample::archive(
        Format::Brat,
        "a.zip",
        &[("a.ann", BRAT), ("a.txt", "Zoë saw Oslo and Bern")],
    ));
    let key = "t1\tt2\tbn:1n\twiki:Zoë\nt3 win%2:33:00:: b\n";
    samples.push(Sample::archive(Format::Wsd, "a.zip", &[("a.xml", SENSES), ("a.key", key)]));
    samples
}
