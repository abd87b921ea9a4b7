use goldlens_metrics::scoring::{PairedDocument, RunDocument, pair_documents};
use goldlens_model::{Document, IndexedText};

use super::document;

/// Documents are `ID: TEXT`. For each of the gold's, this gives the words of the run's spans in the gold's text.
fn paired(gold: &[&str], run: &[&str]) -> (Vec<String>, String) {
    let read = |entries: &[&str]| -> Vec<Document> {
        entries
            .iter()
            .map(|entry| entry.split_once(": ").unwrap())
            .map(|(id, text)| document(id, text))
            .collect()
    };
    let (gold, run) =
        (read(gold), read(run).into_iter().map(|document| RunDocument { document, lacks_text: false }));
    let pairing = pair_documents(&gold, run.collect());
    let outcomes = gold.iter().zip(pairing.documents).map(|(own, paired)| match paired {
        PairedDocument::Given(layers) => {
            let (text, layer) = (IndexedText::new(&own.text), &layers["entities"]);
            let words = layer.annotation.spans.iter().map(|span| text.slice(span.range()).unwrap());
            let covered = layer.covered.iter().flatten().map(|range| format!(" @{range}"));
            Vec::from_iter(words).join("|") + &covered.collect::<String>()
        }
        PairedDocument::Missing => "missing".into(),
        PairedDocument::Mismatch(place) => place,
    });
    (outcomes.collect(), pairing.notes.join(" "))
}

#[test]
fn numbered_documents_pair_by_text_after_a_dropped_one() {
    let (found, notes) = paired(&["1: a b", "2: c d", "3: e f"], &["1: [a] b", "2: e [f]"]);
    assert_eq!(found, ["a", "missing", "f"]);
    assert_eq!(notes, "Paired by text, since the ids differ: 1 document.");
}

#[test]
fn white_space_and_spelling_are_aligned() {
    assert_eq!(
        paired(&["d: 🎉 New\r\nYork, (Oslo)"], &["d: 🎉 [New York] , ( [Oslo] )"]).0,
        ["New\r\nYork|Oslo"]
    );
    let (found, notes) = paired(&["d: Café &amp; Oslo, then"], &["x: [Cafe\u{301}] &a [Oslo], then"]);
    assert_eq!(found, ["Café|Oslo"]);
    assert_eq!(
        notes,
        "Paired by order: 1 document. Aligned word by word: the run spells 2 words differently, in 1 document."
    );
}

#[test]
fn what_is_not_certain_is_named_with_its_place() {
    let (found, _) = paired(&["d: Oslo beat Real Madrid"], &["d: [Oslo] Real Madrid"]);
    assert_eq!(found, [r#"at offset 5 the gold reads "beat Real Madrid", and the run "Real Madrid""#]);
    assert!(paired(&["d: one two three"], &["d: [quite] other words"]).0[0].starts_with("at offset 0"));
    assert!(paired(&["d: p q r s a b c d"], &["d: p q r s [b] c d e"]).0[0].starts_with("at offset 8"));
    let (found, notes) = paired(&["d: one two"], &["e: [quite] different text"]);
    assert_eq!(
        (&*found[0], &*notes),
        ("missing", "Not scored: 1 document of the run that the gold lacks, first \"e\".")
    );
}

#[test]
fn sentences_and_whole_documents_are_cut_to_each_other() {
    let whole = ["1: Änn won. [Bo] lost it. The [third] sentence is a long one.", "2: [Cy] left. Done."];
    let cut = [
        "1: [Änn] won .",
        "2: Bo lost [it] .",
        "3: The third sentence is a long [one] .",
        "4: Cy [left] .",
        "5: Done .",
    ];
    assert_eq!(paired(&whole, &cut).0, ["Änn|it|one @0..8 @9..20 @21..54", "left @0..8 @9..14"]);
    assert_eq!(paired(&cut, &whole).0, [" @0..9", "Bo @0..12", "third @0..34", "Cy @0..9", " @0..6"]);
    assert_eq!(paired(&whole, &[cut[0], cut[2]]).0, ["Änn|one @0..8 @21..54", "missing"]);
    assert_eq!(paired(&cut[2..3], &whole).0, ["third @0..34"]);
}
