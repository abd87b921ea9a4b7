use goldlens_formats::{Format, ReadOptions, Writer, read};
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
    let mut writer = Writer::new(Format::Iob2, Vec::new()).unwrap();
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
    assert!(shown("a.iob", "").is_empty());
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
    fn flat_mentions_read_back_equal(documents in prop::collection::vec(flat_document(), 0..3)) {
        let (file, _) = written(&documents);
        let found = read_back(&file);
        let bare = found.iter().map(|found| Document { tokens: Vec::new(), sentences: Vec::new(), ..found.clone() });
        prop_assert_eq!(bare.collect::<Vec<_>>(), documents, "{}", file);
        prop_assert_eq!(written(&found), (file, String::new()));
    }
}
