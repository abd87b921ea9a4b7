//! Published corpora, from the folder that GOLDLENS_CORPORA names.

use std::path::PathBuf;

use goldlens_formats::{FindingKind, Format, Outcome, Reading, Record, Source};
use goldlens_model::{Document, Span};

use crate::{assert_findings, documents, options, read_back, write};

fn corpus(paths: &[&str]) -> Option<Vec<Record>> {
    let folder = PathBuf::from(std::env::var_os("GOLDLENS_CORPORA")?);
    let sources = paths.iter().map(|path| Source::on_disk(*path, folder.join(path))).collect();
    Some(Reading::open(sources, &options()).unwrap().map(Result::unwrap).collect())
}

fn total(records: &[Record], count: impl Fn(&Document) -> usize) -> usize {
    records.iter().map(|record| count(&record.document)).sum()
}

fn spans<'a>(records: &'a [Record], layer: &'a str) -> impl Iterator<Item = &'a Span> {
    records.iter().flat_map(move |record| &record.document.layers[layer].annotation.spans)
}

#[test]
fn litbank_and_gum() {
    let Some(litbank) = corpus(&["litbank/coref/conll"]) else { return };
    assert_eq!(
        (litbank.len(), total(&litbank, |it| it.tokens.len()), spans(&litbank, "coreference").count()),
        (2, 4314, 659)
    );
    let again = read_back(&write(Format::Conll2012, documents(&litbank)).0);
    assert!(again.iter().zip(&litbank).all(|(a, b)| a.document.layers["coreference"].annotation.spans
        == b.document.layers["coreference"].annotation.spans));
    let gum =
        corpus(&["webanno-tsv/gum/GUM_bio_byron.conll", "webanno-tsv/gum/GUM_news_nasa.conll"]).unwrap();
    assert_eq!(gum.iter().map(|it| it.document.tokens.len()).collect::<Vec<_>>(), [746, 1266]);
    assert!(
        spans(&gum, "coreference").any(|it| it.label == "person"
            && it.link.as_ref().is_some_and(|link| link.short_name() == "Lord Byron"))
    );
    for record in litbank.iter().chain(&gum) {
        assert_findings(record, &[]);
        assert_eq!(record.document.layers.len(), 1);
    }
}

#[test]
fn the_reference_scorers_cases() {
    let Some(folder) = std::env::var_os("GOLDLENS_CORPORA") else { return };
    let files = std::fs::read_dir(PathBuf::from(folder).join("scorer-conll")).unwrap();
    let mut paths: Vec<_> =
        files.map(|file| format!("scorer-conll/{}", file.unwrap().file_name().display())).collect();
    paths.sort();
    let cases =
        corpus(&paths.iter().map(String::as_str).filter(|path| path.contains("/TC-")).collect::<Vec<_>>())
            .unwrap();
    assert_eq!(cases.len(), 14 + 36);
    assert!(cases.iter().flat_map(|case| &case.findings).all(|it| it.outcome != Outcome::SetAside));
    let with_twins =
        cases.iter().filter(|case| case.findings.iter().any(|it| it.kind == FindingKind::DuplicateMention));
    // Without its twins, each is the response {a} {bcx} {dy} {z}.
    let sizes = with_twins.map(|case| {
        let annotation = &case.document.layers["coreference"].annotation;
        (
            &case.file[13..],
            annotation.spans.len(),
            annotation.chains.iter().map(|it| it.spans.len()).collect(),
        )
    });
    let expected =
        ["TC-A-7.response", "TC-A-8.response", "TC-A-9.response"].map(|name| (name, 7, vec![3, 2]));
    assert_eq!(sizes.collect::<Vec<(_, _, Vec<_>)>>(), expected);
}

#[test]
fn semeval_2010_with_its_gold_and_two_systems() {
    let Some(gold) = corpus(&["wsd-s10"]) else { return };
    assert_eq!(
        (gold.len(), total(&gold, |it| it.sentences.len()), total(&gold, |it| it.tokens.len())),
        (3, 287, 5981)
    );
    assert_eq!(spans(&gold, "senses").count(), 955);
    assert_eq!(spans(&gold, "senses").filter(|span| span.feature("other_senses").is_some()).count(), 81);
    assert_findings(&gold[0], &["Kept 1: the answers are those of \"S10amended.gold.key.txt\""]);
    for (system, right) in [("bem", 785), ("esc", 784)] {
        let key = format!("wsd-s10/{system}-predictions.S10amended.key.txt");
        let answers = corpus(&["wsd-s10/S10amended.data.xml", &key]).unwrap();
        let is_right = |(gold, answer): &(&Span, &Span)| {
            let accepted = ["sense", "other_senses"].into_iter().filter_map(|name| gold.feature(name));
            accepted.flat_map(|senses| senses.split(' ')).any(|sense| Some(sense) == answer.feature("sense"))
        };
        assert_eq!(spans(&gold, "senses").zip(spans(&answers, "senses")).filter(is_right).count(), right);
    }
    let (files, losses) = write(Format::Wsd, documents(&gold));
    assert_eq!((documents(&read_back(&files)), &*losses), (documents(&gold), ""));
}
