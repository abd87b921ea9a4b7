use goldlens_formats::{FindingKind, Format, ReadOptions, Record, Writer, read};
use goldlens_model::{Annotation, Document, DocumentLayer, IndexedText, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn annotated() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

/// Each document as `id: text [words/label, …]`, and each fault as it is printed.
fn shown_with(options: &ReadOptions, name: &str, file: &str) -> Vec<String> {
    let results =
        read(name, file.as_bytes(), options).map_or_else(|fault| vec![Err(fault)], Iterator::collect);
    let show = |document: Document| {
        let text = IndexedText::new(&document.text);
        let spans = document.layers.values().flat_map(|layer| &layer.annotation.spans);
        let spans: Vec<_> =
            spans.map(|span| format!("{}/{}", text.slice(span.range()).unwrap(), span.label)).collect();
        format!("{}: {} [{}]", document.id, document.text, spans.join(", "))
    };
    results.into_iter().map(|result| result.map_or_else(|f| f.to_string(), |r| show(r.document))).collect()
}

fn shown(name: &str, file: &str) -> Vec<String> {
    shown_with(&annotated(), name, file)
}

fn written(documents: &[Document]) -> (String, String) {
    written_as(Format::Iob2, documents)
}

fn written_as(scheme: Format, documents: &[Document]) -> (String, String) {
    let mut writer = Writer::new(scheme, Vec::new()).unwrap();
    documents.iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.losses().join("\n");
    (String::from_utf8(writer.finish().unwrap()).unwrap(), losses)
}

fn read_back(file: &str) -> Vec<Document> {
    read("a.iob2", file.as_bytes(), &annotated()).unwrap().map(|record| record.unwrap().document).collect()
}

fn document(text: &str, spans: Vec<Span>) -> Document {
    let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered: None };
    let layers = [("entities".into(), layer)].into();
    Document { id: "d".into(), text: text.into(), layers, ..Document::default() }
}

fn span(start: i32, end: i32, label: &str) -> Span {
    Span::new(Range::new(start, end), label)
}

const CLEAN: &str = "New\tB-LOC\nYork\tI-LOC\nOslo\tB-LOC\n#\tO\n\n#🎉\tB-X\nwon\tO\n";
const EXPECTED: [&str; 2] = ["1: New York Oslo # [New York/LOC, Oslo/LOC]", "2: #🎉 won [#🎉/X]"];

#[test]
fn every_scheme_and_layout_gives_the_same_mentions() {
    for file in [
        CLEAN.into(),
        CLEAN.replace('\t', " "),
        CLEAN.replace('\t', "   "),
        CLEAN.replacen('\t', " ", 2),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\t\n"),
        CLEAN.replace("\n\n", "\n \t\n\n\u{feff}"),
        CLEAN.trim_end().into(),
        format!("\n# made with a tagger\n#\ntoken\ttag\n{CLEAN}\n\n"),
        "New I-LOC\nYork I-LOC\nOslo B-LOC\n# O\n\n#🎉 I-X\nwon O".into(),
        "New B-LOC\nYork E-LOC\nOslo S-LOC\n# O\n\n#🎉 S-X\nwon O".into(),
        "New B-LOC\nYork L-LOC\nOslo I-LOC\n# O\n\n#🎉 U-X\nwon O".into(),
        "New NN B-NP B-LOC\nYork NN I-NP I-LOC\nOslo NN I-NP B-LOC\n# # O O\n\n#🎉 NN B-NP B-X\nwon VB B-VP O".into(),
        "1\tNew\tB-LOC\t-\n2\tYork\tI-LOC\t-\n3\tOslo\tB-LOC\t-\n4\t#\tO\t-\n\n#\tsource\n1\t#🎉\tB-X\t-\n2\twon\tO\t-".into(),
        "1.0 New B-LOC\n2.0 York I-LOC\n3-4 Oslo# _\n3.0 Oslo B-LOC\n4.0 # O\n\n1.0 #🎉 B-X\n#N/A won O".into(),
        "B-LOC\tNew\nI-LOC\tYork\nB-LOC\tOslo\nO\t#\n\nB-X\t#🎉\nO\twon".into(),
    ] {
        for name in ["a.iob", "a.conll", "a", "a.txt", "a.tsv", "a.annotated"] {
            assert_eq!(shown(name, &file), EXPECTED, "{name}: {file:?}");
        }
    }
}

#[test]
fn odd_tokens_are_kept() {
    let file = "O\tO\nNew York\tB-WORK OF ART\n \tO\n\"\"\"\"\tO\n1\tB\n10\u{a0}000\tI-X\n";
    assert_eq!(
        shown("a.bio", file),
        ["1: O New York \" 1 10\u{a0}000 [New York/WORK OF ART, 1/, 10\u{a0}000/X]"]
    );
}

#[test]
fn marks_gather_sentences_into_documents() {
    let file = "Hi O\n\nOslo I-LOC\n\n-DOCSTART- O\n\nBern I-LOC\n\nRome I-LOC\n\n-DOCSTART- O\n\n";
    assert_eq!(shown("a.iob", file), ["1: Hi Oslo [Oslo/LOC]", "2: Bern Rome [Bern/LOC, Rome/LOC]"]);
    let file =
        "# newdoc id = d7\n# text = 🎉 Oslo's!\n🎉 O\nOslo B-LOC\n's O\n! O\n\n# text = Other words\nHi O\n";
    assert_eq!(shown("a.iob", file), ["d7: 🎉 Oslo's! Hi [Oslo/LOC]"]);
    let Document { tokens, sentences, .. } = read_back(file).remove(0);
    assert_eq!(tokens, [(0, 1), (2, 6), (6, 8), (8, 9), (10, 12)].map(|(start, end)| Range::new(start, end)));
    assert_eq!(sentences, [Range::new(0, 9), Range::new(10, 12)]);
    assert_eq!(shown("a.iob", ""), ["a.iob: it holds no documents"]);
}

#[test]
fn a_faulty_row_loses_one_document_and_names_its_line() {
    for row in ["#tag", "#tag\tX-LOC", "Oslo", "Oslo\to", "Oslo\t_", "New York B-LOC", "I O B-LOC", "#\tX"] {
        let found = shown("a.iob", &format!("Hi\tO\n{row}\n\n{CLEAN}"));
        assert!(found[0].starts_with("a.iob line 2: ") && found[0].contains("in column 2"), "{found:?}");
        assert_eq!(found[2], "3: #🎉 won [#🎉/X]");
    }
    assert!(
        shown("a.iob", "Oslo B-LOC B-ORG\nwon O O")[0].contains("line 1: columns 2 and 3 both hold tags")
    );
    assert!(shown("a.conll", "Oslo NNP\nwon VBD")[0].contains("no column holds tags"));
    let texts = ReadOptions { annotations: false, ..annotated() };
    assert_eq!(shown_with(&texts, "a.conll", "Oslo NNP\nwon VBD"), ["1: Oslo won []"]);
}

#[test]
fn prose_is_not_taken_for_tags() {
    for prose in [
        "Vitamin B\nPlan B\nGroup O\n",
        "Take I-95\nThen I-80\nGate O\n",
        "Send E-mail\nWatch B-movies\n",
        "O Captain! my Captain!\nO heart! heart!\nU-boats came by night\n",
        "Type O blood is common.\nThe B-side was better.\nNobody knew why.\nSo it goes.",
    ] {
        assert_eq!(shown("a.txt", prose), [format!("a: {prose} []")]);
        assert!(shown("a", prose)[0].contains("give --from"));
    }
    let as_text = ReadOptions { format: Some(Format::Text), ..annotated() };
    assert_eq!(shown_with(&as_text, "a.txt", CLEAN), [format!("a: {CLEAN} []")]);
    assert_eq!(shown("a.txt", &"word O\n\n".repeat(20)).len(), 20);
}

#[test]
fn a_text_without_tokens_is_cut_into_them() {
    let (file, losses) = written(&[document("New York won. Hi", vec![span(0, 8, "LOC")])]);
    let first = "# text = New York won.\nNew\tB-LOC\nYork\tI-LOC\nwon\tO\n.\tO\n";
    assert_eq!(file, format!("# newdoc id = d\n{first}\n# text = Hi\nHi\tO\n\n"));
    assert_eq!(losses, "");
}

#[test]
fn what_tags_cannot_hold_is_reported() {
    let bank = span(0, 13, "ORG").linked(Link::parse("Q1").ok());
    let spans = vec![span(8, 13, "LOC"), bank, span(14, 17, "X"), span(21, 25, "Y"), span(2, 2, "Z")];
    let unannotated = Document { text: "Oslo".into(), ..Document::default() };
    let (file, losses) = written(&[document("Bank of Spain Seoulis big", spans), unannotated]);
    assert_eq!(shown("a.iob2", &file), ["d: Bank of Spain Seoulis big [Bank of Spain/ORG, Seo/X, big/Y]"]);
    for loss in
        ["MIN and MAX lenses", "link", "splits a token", "white space", "without words", "not annotated"]
    {
        let reported = losses.lines().find(|line| line.contains(loss));
        assert!(reported.is_some_and(|line| line.contains("(1 in all)")), "{loss}: {losses}");
    }
}

#[test]
fn only_covered_text_is_written_with_its_own_tokens() {
    let mut partly = read_back("-DOCSTART-\nHi O\n\nOslo's B-LOC\nwon O\n\nBern O\n").remove(0);
    partly.layers.get_mut("entities").unwrap().covered = Some(vec![Range::new(3, 13)]);
    assert_eq!(written(&[partly]).0, "# newdoc id = 1#3-13\n# text = Oslo's won\nOslo's\tB-LOC\nwon\tO\n\n");
}

#[test]
fn each_scheme_has_its_own_prefixes() {
    let documents =
        [document("New York Oslo won Kim", vec![span(0, 8, "L"), span(9, 13, "L"), span(18, 21, "P")])];
    for (scheme, expected) in [
        (Format::Iob2, "B-L I-L B-L O B-P"),
        (Format::Iob1, "I-L I-L B-L O I-P"),
        (Format::Bioes, "B-L E-L S-L O S-P"),
    ] {
        let (file, _) = written_as(scheme, &documents);
        let tags: Vec<&str> = file.lines().filter_map(|line| Some(line.split_once('\t')?.1)).collect();
        assert_eq!(tags.join(" "), expected);
    }
}

fn choosing(roles: &[(&str, &str)]) -> ReadOptions {
    ReadOptions {
        columns: roles.iter().map(|(name, role)| (name.to_string(), role.to_string())).collect(),
        ..annotated()
    }
}

fn records(name: &str, file: &str) -> Vec<Record> {
    read(name, file.as_bytes(), &annotated()).unwrap().map(Result::unwrap).collect()
}

const LAYERED: &str =
    "Oslo\tB-LOC\tB-ORG\tO\t\nBank\tO\tI-ORG\tO\t\nof\tO\tI-ORG\tO\t\nKim\tB-PER\tI-ORG\tO\t\n";

#[test]
fn columns_that_nest_are_all_read_and_rival_ones_are_chosen() {
    assert_eq!(shown("a.tsv", LAYERED), ["1: Oslo Bank of Kim [Oslo Bank of Kim/ORG, Oslo/LOC, Kim/PER]"]);
    assert_eq!(records("a.tsv", LAYERED)[0].place_of("entities", 2), ("a.tsv", 4));
    let tags_first = "B-ORG B-LOC Oslo\nI-ORG O Bank\n";
    assert_eq!(shown("a.iob", tags_first), ["1: Oslo Bank [Oslo Bank/ORG, Oslo/LOC]"]);
    let predicted = format!("{LAYERED}Bern\tB-LOC\tB-LOC\tO\n");
    assert!(shown("a.tsv", &predicted)[0].contains("as in 2=label"));
    let chosen = |roles| shown_with(&choosing(roles), "a.tsv", &predicted).concat();
    assert!(chosen(&[("3", "label")]).ends_with("[Oslo Bank of Kim/ORG, Bern/LOC]"));
    assert!(chosen(&[("3", "ignore")]).ends_with("[Oslo/LOC, Kim/PER, Bern/LOC]"));
    assert!(chosen(&[("2", "label"), ("3", "label")]).ends_with("Kim/PER, Bern/LOC, Bern/LOC]"));
}

fn hipe() -> String {
    let rows = "TOKEN,NE-COARSE-LIT,NE-FINE-LIT,NE-NESTED,NEL-LIT,MISC
# hipe2022:language = en
# hipe2022:document_id = a
# hipe2022:date = 1881-01-01
Oslo,B-org,B-org.x,B-loc,Q1,_
Bank,I-org,I-org.x,O,Q1,NoSpaceAfter|LED0.1
.,O,O,O,_,EndOfSentence
#,O,O,O,_,NoSpaceAfter
#🎉,B-pers,B-pers.y,O,NIL,_

# hipe2022:document_id = b
Masked,_,_,_,_,_
";
    rows.replace(',', "\t")
}

#[test]
fn hipe_gives_documents_with_nested_and_linked_mentions() {
    let expected = ["a: Oslo Bank. ##🎉 [Oslo Bank/org, Oslo/loc, #🎉/pers]", "b: Masked []"];
    for file in
        [hipe(), hipe().replace('\n', "\t\t\r\n"), hipe().replace("\n\n", "\n").replace("hipe2022:", "")]
    {
        assert_eq!(shown("a.tsv", &file), expected);
    }
    let [first, masked] = &records("a.tsv", &hipe())[..] else { panic!() };
    let Document { language, meta, sentences, layers, .. } = &first.document;
    assert_eq!((language.as_deref(), meta["date"].as_str()), (Some("en"), Some("1881-01-01")));
    assert_eq!(sentences, &[Range::new(0, 10), Range::new(11, 14)]);
    let links = layers["entities"].annotation.spans.iter().map(|span| span.link.as_ref().map(Link::as_str));
    assert_eq!(links.collect::<Vec<_>>(), [Some("Q1"), None, Some("NIL")]);
    let unread = first.findings.iter().map(|finding| (finding.kind, finding.value.as_str()));
    assert_eq!(
        unread.collect::<Vec<_>>(),
        [(FindingKind::NotRead, "B-org.x"), (FindingKind::NotRead, "LED0.1")]
    );
    assert!(masked.document.layers.is_empty());

    let cut = records("a.tsv", &hipe().replacen("Q1\t_", "Q1\tEndOfSentence", 1));
    assert_eq!(&cut[0].document.sentences, sentences);
    assert_eq!(shown("a.tsv", &hipe().replace("TOKEN\tNE-COARSE-LIT", " Token \t ne-coarse-lit")), expected);
    let fine = shown_with(&choosing(&[("NE-FINE-LIT", "label")]), "a.tsv", &hipe());
    assert!(fine[0].ends_with("[Oslo Bank/org.x, #🎉/pers.y]"));
    let faulty = shown("a.tsv", &hipe().replacen("I-org", "org", 1));
    assert!(faulty[0].starts_with("a.tsv line 6: \"org\" under NE-COARSE-LIT") && faulty[1] == expected[1]);
}

const WORD: &str = "([#=\"O.!]|-DOCSTART-|B-X|newdoc|🎉|زار|e\u{301}|Oslo|[\\PC&&\\S]){1,3}";
const GAP: &str = "([ \t\r\n\u{a0}\u{feff}\u{2028}]|\n\n){0,2}";

prop_compose! {
    fn flat_document()(
        pieces in prop::collection::vec((GAP, WORD, GAP, WORD, prop::option::of("([A-Z#=]( ?[a-z]){0,2})?")), 1..8),
        end in GAP, id in " ?[a-z#= ]{0,4}z ?", partition in prop::option::of("[a-z\"]{1,3}"),
    ) -> Document {
        let (mut text, mut spans) = (String::new(), Vec::new());
        for (before, first, between, second, label) in pieces {
            text += &before;
            let words = first + &between + &second;
            spans.extend(label.map(|label| Span::new(Range::of(&words).shifted(Range::of(&text).end), label)));
            text += &words;
        }
        Document { id, partition, ..document(&(text + &end), spans) }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn flat_mentions_read_back_equal(
        documents in prop::collection::vec(flat_document(), 1..3),
        scheme in prop::sample::select([Format::Iob2, Format::Iob1, Format::Bioes].as_slice()),
    ) {
        let (file, _) = written_as(scheme, &documents);
        let found = read_back(&file);
        let bare = found.iter().map(|found| Document { tokens: Vec::new(), sentences: Vec::new(), ..found.clone() });
        prop_assert_eq!(bare.collect::<Vec<_>>(), documents, "{}", file);
        prop_assert_eq!(written_as(scheme, &found), (file, String::new()));
    }

    #[test]
    fn damaged_columns_are_read_or_refused_with_their_place(
        at in 0..600usize, damage in "([\t\r\n #=|_]|B-x|I-x|E|🎉|TOKEN\tNE-|NoSpaceAfter){1,4}",
    ) {
        for (format, mut file) in [(Format::Hipe, hipe()), (Format::Iob2, LAYERED.into())] {
            file.insert_str(file.floor_char_boundary(at % file.len()), &damage);
            let results = read("a", file.as_bytes(), &ReadOptions { format: Some(format), ..annotated() }).unwrap();
            let lines = 1 + file.matches(['\r', '\n']).count() as u64;
            prop_assert!(results.filter_map(|result| result.err()?.line).all(|line| line <= lines));
        }
    }
}

mod corpus {
    use super::*;

    fn load(name: &str) -> Option<Vec<Document>> {
        let path = std::path::Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name);
        Some(records(name, &std::fs::read_to_string(path).unwrap()).into_iter().map(|r| r.document).collect())
    }

    fn spans(documents: &[Document]) -> impl Iterator<Item = &Span> {
        documents.iter().flat_map(|document| &document.layers["entities"].annotation.spans)
    }

    fn tokens(documents: &[Document]) -> usize {
        documents.iter().map(|document| document.tokens.len()).sum()
    }

    #[test]
    fn litbank_has_as_many_mentions_as_its_brat_files() {
        let both =
            ["158_emma", "345_dracula"].map(|name| load(&format!("litbank/entities/tsv/{name}_brat.tsv")));
        let [Some(emma), Some(dracula)] = both else { return };
        let documents = [emma, dracula].concat();
        assert_eq!((tokens(&documents), spans(&documents).count()), (4314, 299));
    }

    #[test]
    fn hipe_has_its_published_counts() {
        // Documents, sentences, tokens, mentions with the nested ones, links, and NIL. One document's
        // last sentence has no mark at its end.
        for (name, expected) in [
            ("ajmc-test-en", [13, 238, 6052, 348, 174, 9]),
            ("newseye-test-fi", [24, 390 + 1, 14_963, 691 + 42, 363, 328]),
        ] {
            let Some(all) = load(&format!("hipe-2022/HIPE-2022-v2.1-{name}.tsv")) else { return };
            let sentences = all.iter().map(|document| document.sentences.len()).sum();
            let links = |is_nil| {
                spans(&all).flat_map(|span| &span.link).filter(|link| link.is_nil() == is_nil).count()
            };
            assert_eq!(
                [all.len(), sentences, tokens(&all), spans(&all).count(), links(false), links(true)],
                expected
            );
            assert_eq!(
                all.iter().any(|document| document.text.contains("word #Atolacs is")),
                name.starts_with("ajmc")
            );
        }
    }

    #[test]
    fn wikigold_reads_back_equal_in_every_scheme() {
        let Some(documents) = load("ner-wikigold/wikigold.conll.txt") else { return };
        for scheme in [Format::Iob1, Format::Bioes] {
            assert!(read_back(&written_as(scheme, &documents).0) == documents, "{scheme}");
        }
    }
}
