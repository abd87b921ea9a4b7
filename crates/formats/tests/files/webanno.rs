use std::io::Write;

use goldlens_formats::{Fault, FindingKind, Format, Outcome, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{Annotation, Arc, Chain, Document, DocumentLayer, IndexedText, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const ENTITIES: &str = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n";
const TAGS: &str = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue|coarseValue\n";

/// A file, in whose rows spaces stand for tabs.
fn file(header: &str, body: &str) -> String {
    let line =
        |line: &str| if line.starts_with('#') { format!("{line}\n") } else { line.replace(' ', "\t") + "\n" };
    format!("#FORMAT=WebAnno TSV 3.3\n{header}\n\n{}", body.lines().map(line).collect::<String>())
}

fn read_as(layer: &str, sources: Vec<Source>) -> Result<Vec<Record>, Fault> {
    let options = ReadOptions { layer: layer.into(), annotations: true, ..ReadOptions::default() };
    Reading::open(sources, &options)?.collect()
}

fn read(file: &str) -> Result<Record, Fault> {
    Ok(read_as("entities", vec![Source::in_memory("d.tsv", file)])?.remove(0))
}

fn layer(record: &Record, name: &str) -> Value {
    serde_json::to_value(&record.document.layers[name].annotation).unwrap()
}

fn labels(layer: &DocumentLayer) -> Vec<&str> {
    layer.annotation.spans.iter().map(|span| span.label.as_str()).collect()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn document(text: &str, annotation: Annotation) -> Document {
    let layers = [("entities".into(), DocumentLayer { annotation, covered: None })].into();
    Document { id: "a: b".into(), text: text.into(), layers, ..Document::default() }
}

/// The file, unless the document is left out, and the losses.
fn written(document: &Document) -> (Option<String>, Vec<String>) {
    let mut writer = Writer::new(Format::Webanno, Vec::new()).unwrap();
    writer.write(document).unwrap();
    let losses = writer.losses();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(writer.finish().unwrap())).unwrap();
    (archive.by_index(0).ok().map(|file| std::io::read_to_string(file).unwrap()), losses)
}

/// The spans, arcs and chains of the first layer, whatever their order and ids.
fn content(document: &Document) -> Vec<String> {
    let Annotation { spans, arcs, chains } = &document.layers.values().next().unwrap().annotation;
    let shown =
        |span: &Span| format!("{} {} {:?}", span.range(), span.label, span.link.as_ref().map(Link::expanded));
    let of_id = |id: &String| spans.iter().find(|span| span.id.as_ref() == Some(id)).unwrap();
    let arcs =
        arcs.iter().map(|arc| format!("{} {} {}", shown(of_id(&arc.from)), arc.label, shown(of_id(&arc.to))));
    let places = |chain: &Chain| chain.spans.iter().map(|id| format!("{}, ", of_id(id).range())).collect();
    let mut content: Vec<String> =
        spans.iter().map(shown).chain(arcs).chain(chains.iter().map(places)).collect();
    content.sort();
    content
}

#[test]
fn offsets_count_utf16_units() {
    let document = document("𠮷田 came", Annotation::of_spans(vec![Span::new(Range::new(0, 2), "PER")]));
    let document = Document { tokens: vec![Range::new(0, 2), Range::new(3, 7)], ..document };
    let expected = file(ENTITIES, "#Text=𠮷田 came\n1-1 0-3 𠮷田 * PER \n1-2 4-8 came _ _ ");
    assert_eq!(written(&document), (Some(expected.clone()), Vec::new()));
    assert_eq!(
        layer(&read(&expected).unwrap(), "entities")["spans"],
        json!([{"start": 0, "end": 2, "label": "PER"}])
    );
}

#[test]
fn two_spans_and_a_relation_survive() {
    let annotation = json!({
        "spans": [{"id": "s1", "start": 0, "end": 7, "label": "PER", "link": "NIL"}, {"id": "s2", "start": 11, "end": 15, "label": "LOC"}],
        "arcs": [{"from": "s1", "to": "s2", "label": "lives_in"}], "chains": [],
    });
    let (file, _) =
        written(&document("Kim Lee of Oslo", serde_json::from_value(annotation.clone()).unwrap()));
    assert!(file.as_ref().unwrap().ends_with("1-4\t11-15\tOslo\t*\tLOC\tlives\\_in\t1-1[1_0]\t\n"));
    assert_eq!(layer(&read(&file.unwrap()).unwrap(), "entities"), annotation);
}

#[test]
fn the_text_is_put_together_from_sentences_and_gaps() {
    let body = "#Sentence.id=a\n#Text=A\\tb\n#Text=c\n1-1 1-2 A\n1-2 3-4 b\n1-3 5-6 c\n\n#Text=d\n2-1 7-8 d\n\n#Text=e\n3-1 10-11 e\n\n#Text=f\n4-1 11-12 f";
    let document = read(&file("#Genre=news", body)).unwrap().document;
    assert_eq!(document.text, " A\tb\nc d\n\nef");
    assert_eq!(json!(document.sentences), json!([[1, 6], [7, 8], [10, 11], [11, 12]]));
    assert_eq!(json!(document.meta), json!({"Genre": "news", "sentence_ids": ["a", null, null, null]}));
    assert!(document.layers.is_empty());
    assert!(
        written(&document)
            .0
            .unwrap()
            .starts_with("#FORMAT=WebAnno TSV 3.3\n\n\n#Sentence.id=a\n#Text=A\\tb\n#Text=c\n")
    );
    let early = file("", "#Text=\\\"\\u00E9\\uD83C\\uDF89\n1-1 0-1 \"\n1-2 1-4 é🎉").replace("3.3", "3.1");
    assert_eq!(read(&early).unwrap().document.text, "\"é🎉");
}

#[test]
fn the_main_layer_is_chosen_over_all_files() {
    let both = file(&format!("{TAGS}{ENTITIES}"), "#Text=Oslo\n1-1 0-4 Oslo NNP * * LOC");
    let tags = file(TAGS, "#Text=won\n1-1 0-3 won VBD VERB");
    let sources = || vec![Source::in_memory("a.tsv", both.clone()), Source::in_memory("b.tsv", tags.clone())];
    for wanted in ["entities", "pos"] {
        let records = read_as(wanted, sources()).unwrap();
        let layers = &records[0].document.layers;
        assert_eq!((labels(&layers["entities"]), labels(&layers["pos"])), (vec!["LOC"], vec!["NNP"]));
        assert_eq!(layer(&records[1], "pos")["spans"][0]["features"], json!({"coarseValue": "VERB"}));
    }
    assert!(read_as("names", sources()).unwrap()[1].document.layers["names"].annotation.is_empty());
    assert_eq!(labels(&read(&tags).unwrap().document.layers["entities"]), ["VBD"]);
}

#[test]
fn a_slot_brings_its_filler_into_its_layer() {
    let header = format!(
        "{ENTITIES}#T_SP=webanno.custom.Event|ROLE_webanno.custom.Event:who_webanno.custom.Link|uima.tcas.Annotation|kind\n"
    );
    let record =
        read(&file(&header, "#Text=Kim won\n1-1 0-3 Kim * PER _ _ _\n1-2 4-7 won _ _ winner;* 1-1;1-1 Win"))
            .unwrap();
    assert_eq!(labels(&record.document.layers["event"]), ["Win", "PER"]);
    let arc = |label| json!({"from": "s1", "to": "s2", "label": label});
    assert_eq!(layer(&record, "event")["arcs"], json!([arc("winner"), arc("who")]));
}

#[test]
fn tokens_with_wrong_offsets_are_placed_by_their_words() {
    let body = "#Text=🎉 Oslo\n1-1 0-1 🎉 _ _\n1-2 2-6 Oslo * LOC\n\n#Text=Bern\n2-1 0-4 Bern * LOC";
    let record = read(&file(ENTITIES, body)).unwrap();
    assert_eq!(
        (&*record.document.text, content(&record.document)),
        ("🎉 Oslo Bern", vec!["2..6 LOC None".into(), "7..11 LOC None".into()])
    );
    assert_eq!(
        (record.findings.len(), record.findings[0].kind, record.findings[0].outcome),
        (1, FindingKind::WrongOffset, Outcome::Mended)
    );
}

#[test]
fn what_is_wrong_is_named_with_its_line() {
    for (body, expected) in [
        ("#Text=a b\n1-1 0-1 a _ _\n1-2 2-3 c _ _", "line 7: the token \"c\" is not the next word"),
        (
            "#Text=é\n1-1 0-2 e\u{301} _ _",
            "line 6: the token \"e\u{301}\" is not the next word of its sentence, \"é\" (one has its accents",
        ),
        ("#Text=a b\n1-1 0-1 a _ _", "line 6: \"b\" has no tokens"),
        ("#Text=a\n1-1 4000000000-4000000001 a _ _", "line 6: the offset 4000000000 lies past"),
        (
            "#Text=a\n1-1 0-1 a _ _\n#FORMAT=WebAnno TSV 3.3",
            "line 7: \"#FORMAT=WebAnno TSV 3.3\" starts a second",
        ),
        ("#Text=a\n1-1 0-1 a LOC", "line 6: the header declares 2 columns"),
        ("#Text=a\n1-1 0-1 a Oslo LOC", "line 6: \"Oslo\" is not a link"),
        (
            "#Text=a b c\n1-1 0-1 a *[1] X[1]\n1-2 2-3 b _ _\n1-3 4-5 c *[1] X[1]",
            "line 8: in the layer NamedEntity, \"*[1]\" has the number",
        ),
    ] {
        let fault = read(&file(ENTITIES, body)).and_then(Record::whole).unwrap_err().to_string();
        assert!(fault.starts_with(&format!("d.tsv {expected}")), "{fault}");
    }
}

#[test]
fn a_project_export_gives_versions_and_the_curated_layer() {
    let marked = |label: &str| file(ENTITIES, &format!("#Text=Oslo\n1-1 0-4 Oslo * {label}")).into_bytes();
    let bare = file("", "#Text=Oslo\n1-1 0-4 Oslo").into_bytes();
    let settings = json!({"annotation_documents": [
        {"name": "b.txt", "user": "first", "state": "IN_PROGRESS"}, {"name": "b.txt", "user": "second", "state": "IN_PROGRESS"},
    ]})
    .to_string();
    let export = zipped(&[
        ("exportedproject.json", settings.as_bytes()),
        ("source/a.txt", b"Oslo"),
        ("log/event.log", b"{\"id\": 1}"),
        ("guideline/rules.html", b"<p>Mark names."),
        ("annotation/a.txt/INITIAL_CAS.tsv", &bare),
        ("annotation/a.txt/first.tsv", &marked("LOC")),
        ("annotation/a.txt/webanno123export.zip", &zipped(&[("second.tsv", &bare)])),
        ("curation/a.txt/CURATION_USER.tsv", &marked("ORG")),
        ("annotation/b.txt/first.tsv", &marked("PER")),
        ("annotation/b.txt/second.tsv", &bare),
        ("annotation/c.txt/INITIAL_CAS.tsv", &bare),
    ]);
    let records = read_as("entities", vec![Source::in_memory("p.zip", export)]).unwrap();
    let summary = |Record { document, findings, .. }: &Record| {
        let versions: Vec<_> =
            document.versions.iter().map(|(person, layers)| (person, labels(&layers["entities"]))).collect();
        json!([
            document.id,
            document.layers.get("entities").map(labels),
            versions,
            findings.iter().map(|finding| &finding.file).collect::<Vec<_>>()
        ])
    };
    assert_eq!(
        records.iter().map(summary).collect::<Value>(),
        json!([
            ["a", ["ORG"], [["first", ["LOC"]], ["second", []]], []],
            ["b", null, [["first", ["PER"]]], ["p.zip/annotation/b.txt/first.tsv"]],
            ["c", null, [], []],
        ])
    );
    let of = |files: &[(&str, &[u8])]| read_as("entities", vec![Source::in_memory("p.zip", zipped(files))]);
    let alone = of(&[("annotation/a.txt/first.tsv", &marked("LOC"))]).unwrap();
    assert_eq!(summary(&alone[0]), json!(["a", ["LOC"], [], []]));
    let no_project = of(&[("annotation/batch/x.tsv", &bare), ("annotation/batch/y.tsv", &bare)]).unwrap();
    assert_eq!(no_project.iter().map(|record| &record.document.id).collect::<Vec<_>>(), ["x", "y"]);
    let as_xmi = of(&[("exportedproject.json", b"{}"), ("source/a.txt", b"Oslo")]).unwrap_err();
    assert!(as_xmi.message.contains("export it with WebAnno TSV v3"));
}

const TEXT: &str = "(=1\\+1|[\"\\\\\t\r\n _*#\u{1}\u{b}]|\r\n|\\. |\\\\t|🎉|𠮷|زار|e\u{301}|Oslo|\\PC){0,16}";
const NAME: &str = "([\\\\\\[\\]|_;*1t]|->|\\[1\\]|a[ \t\n]b|𠮷){0,4}";

prop_compose! {
    fn any_document()(
        text in TEXT, label in NAME, spans in prop::collection::vec((0..30i32, 0..30i32, NAME, 0..4usize), 0..6),
    ) -> Document {
        let span = |(one, other, label, kind): (i32, i32, String, usize)| {
            let [one, other] = [one, other].map(|end| end % (Range::of(&text).end.0 + 1));
            let link = Link::parse(&["".into(), "NIL".into(), "Q585".into(), format!("dbr:{label}")][kind]).ok();
            Span::new(Range::new(one.min(other), one.max(other)), label).linked(link)
        };
        let mut annotation = Annotation::of_spans(spans.into_iter().map(span).collect());
        annotation.rename_spans(|position, _| position.to_string());
        if annotation.spans.len() > 2 {
            annotation.arcs = ["0", "1"].map(|from| Arc { from: from.into(), to: "2".into(), label: label.clone() }).into();
            annotation.chains = [vec!["2".into(), "1".into()], vec!["0".into()]].map(|spans| Chain { spans }).into();
        }
        document(&text, annotation)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 512, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back_equal_or_the_loss_is_named(document in any_document()) {
        let (file, losses) = written(&document);
        prop_assert_eq!(file.is_none(), document.text.trim().is_empty());
        let Some(file) = file else { return Ok(()) };
        let (record, is_lost) = (read(&file).unwrap(), |words| losses.concat().contains(words));
        prop_assert!(!record.findings.iter().any(|finding| finding.is_error()), "{}", file);
        prop_assert_eq!(record.document.text.trim(), document.text.trim());
        prop_assert_eq!(record.document.text != document.text, is_lost("start of a text"), "{}", file);
        prop_assert_eq!(content(&record.document) != content(&document), is_lost("edge of a mention"), "{}", file);
        prop_assert_eq!(record.document.layers.len(), 1);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_place(
        document in any_document(),
        damage in prop::collection::vec((0..9999usize, 0..4usize, "([0-9.|\t\n\r\\[\\]_*-]|𠮷|\\\\){0,3}"), 1..4),
    ) {
        let Some(mut file) = written(&document).0 else { return Ok(()) };
        for (at, length, with) in damage {
            let at = file.floor_char_boundary(24 + at % (file.len() - 23));
            file.replace_range(at..file.floor_char_boundary(at + length), &with);
        }
        match read(&file) {
            Err(fault) => prop_assert!(fault.line.unwrap() <= 1 + file.matches(['\r', '\n']).count() as u64),
            Ok(Record { document, .. }) => {
                let text = IndexedText::new(&document.text);
                prop_assert!(document.layers.values().all(|layer| goldlens_model::validate_offsets(&text, &layer.annotation).is_empty()));
            }
        }
    }
}

mod corpus {
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    use super::*;

    fn folder() -> Option<PathBuf> {
        Some(Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join("webanno-tsv"))
    }

    fn load(path: &Path) -> Document {
        let record = read(&std::fs::read_to_string(path).unwrap()).unwrap();
        assert!(!record.findings.iter().any(|finding| finding.is_error()), "{path:?}: {:?}", record.findings);
        record.document
    }

    #[test]
    fn published_files_have_their_counts_and_survive_a_round_trip() {
        let Some(folder) = folder() else { return };
        // Sentences, tokens, and the spans, arcs and chains of all layers.
        for (name, expected) in [
            ("tsv3/coref.tsv", [200, 5194, 74 + 4993 + 651, 0, 89]),
            ("gum/GUM_bio_byron.tsv", [25, 746, 227, 105, 0]),
            ("gum/GUM_news_nasa.tsv", [50, 1266, 336, 154, 0]),
        ] {
            let mut document = load(&folder.join(name));
            let sum = |count: fn(&Annotation) -> usize| {
                document.layers.values().map(|layer| count(&layer.annotation)).sum()
            };
            let counts = [
                document.sentences.len(),
                document.tokens.len(),
                sum(|a| a.spans.len()),
                sum(|a| a.arcs.len()),
                sum(|a| a.chains.len()),
            ];
            assert_eq!(counts, expected, "{name}");
            document.layers.retain(|name, _| name == "entities");
            let again = read(&written(&document).0.unwrap()).unwrap().document;
            assert_eq!(
                (content(&again), again.text, again.tokens),
                (content(&document), document.text, document.tokens)
            );
        }
    }

    #[test]
    fn each_edge_case_has_the_tokens_spans_and_arcs_of_its_xmi() {
        let Some(folder) = folder() else { return };
        let (mut cases, mut compared) = (0, 0);
        for case in std::fs::read_dir(folder.join("tsv3-suite")).unwrap().map(|entry| entry.unwrap().path()) {
            let document = load(&case.join("reference.tsv"));
            cases += 1;
            let Ok(xmi) = std::fs::read_to_string(case.join("reference.xmi")) else { continue };
            compared += 1;
            let text = IndexedText::new(&document.text);
            let (mut tokens, mut spans, mut arcs) = (Vec::new(), BTreeSet::new(), 0);
            for element in xmi.split('<') {
                let attribute = |name: &str| element.split_once(&format!(" {name}=\""))?.1.split('"').next();
                let offset = |name| Some(text.offset_of_utf16(attribute(name)?.parse().ok()?));
                let range = offset("begin").zip(offset("end")).map(Range::from);
                arcs += attribute("links").map_or(0, |links| links.split_whitespace().count());
                match element.split([':', ' ']).nth(1).unwrap_or_default() {
                    "Token" => tokens.extend(range),
                    "Sentence" | "DocumentMetaData" => {}
                    _ if attribute("Governor").is_some() => arcs += 1,
                    _ => spans.extend(range),
                }
            }
            let annotations = || document.layers.values().map(|layer| &layer.annotation);
            let read =
                annotations().flat_map(|annotation| &annotation.spans).filter(|span| span.label != "Token");
            let read: BTreeSet<Range> = read.map(Span::range).collect();
            tokens.sort();
            assert_eq!(
                (&document.tokens, annotations().map(|a| a.arcs.len()).sum()),
                (&tokens, arcs),
                "{case:?}"
            );
            // These cases show INCEpTION moving a span out of white space as it writes.
            let is_moved = ["Whitespace", "IsMoved"].iter().any(|name| case.to_string_lossy().contains(name));
            assert!(
                if is_moved { read.len() == spans.len() } else { read == spans },
                "{case:?}: {read:?} {spans:?}"
            );
        }
        assert_eq!((cases, compared), (75, 73));
    }
}
