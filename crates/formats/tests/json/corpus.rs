//! Real files, from the folder that GOLDLENS_CORPORA names.

use std::collections::BTreeSet;
use std::path::Path;

use goldlens_formats::{Finding, FindingKind, Format, Reading, Record, Source};
use goldlens_model::{Annotation, Range, Span};

use crate::annotated;

struct Corpus {
    records: Vec<Record>,
    faults: usize,
}

fn read(path: &str, format: Format) -> Option<Corpus> {
    let path = Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(path);
    let reading = Reading::open(vec![Source::on_disk(path.to_string_lossy(), &path)], &annotated()).unwrap();
    let formats: Vec<Format> = reading.outline(9).into_iter().filter_map(|file| file.format).collect();
    assert_eq!(formats, [format]);
    let (records, faults): (Vec<_>, Vec<_>) = reading.partition(Result::is_ok);
    Some(Corpus { records: records.into_iter().flatten().collect(), faults: faults.len() })
}

impl Corpus {
    fn annotations(&self) -> impl Iterator<Item = &Annotation> {
        self.records.iter().map(|record| &record.document.layers["entities"].annotation)
    }

    fn spans(&self) -> impl Iterator<Item = &Span> {
        self.annotations().flat_map(|annotation| &annotation.spans)
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.records.iter().flat_map(|record| &record.findings)
    }

    /// Documents, spans, arcs, findings and faults.
    fn counts(&self) -> [usize; 5] {
        let arcs = self.annotations().map(|annotation| annotation.arcs.len()).sum();
        [self.records.len(), self.spans().count(), arcs, self.findings().count(), self.faults]
    }
}

#[test]
fn doccanos_examples() {
    for (path, counts) in [
        ("export/pipeline/examples/relation_extraction/example", [1, 4, 3, 0, 0]),
        ("export/pipeline/examples/sequence_labeling/example", [3, 4, 0, 0, 0]),
        ("import/pipeline/examples/relation_extraction/example", [1, 4, 3, 0, 0]),
        ("import/pipeline/examples/sequence_labeling/example", [3, 3, 0, 0, 0]),
        ("import/tests/data/relation_extraction/example", [1, 4, 3, 0, 0]),
        // Its last line has no text.
        ("import/tests/data/sequence_labeling/example", [2, 1, 0, 0, 1]),
        ("import/tests/data/sequence_labeling/example_overlapping", [1, 2, 0, 1, 0]),
    ] {
        let Some(corpus) = read(&format!("doccano/data_{path}.jsonl"), Format::Doccano) else { return };
        assert_eq!(corpus.counts(), counts, "{path}");
    }
}

#[test]
fn a_label_studio_export() {
    let Some(corpus) = read("label-studio/testing_ls_full.json", Format::LabelStudio) else { return };
    assert_eq!(corpus.counts(), [2, 13, 7, 0, 0]);
    assert!(corpus.records.iter().all(|record| record.document.meta.contains_key("original")));
}

#[test]
fn prodigys_links() {
    let Some(corpus) = read("prodigy/emerson_annotated_text.jsonl", Format::Prodigy) else { return };
    assert_eq!(corpus.counts(), [30, 30, 0, 1, 0]);
    for id in ["Q312545", "Q48226", "Q215952"] {
        assert_eq!(corpus.spans().filter(|span| span.link.as_ref().unwrap().as_str() == id).count(), 10);
    }
}

#[test]
fn wiki_fair() {
    let Some(corpus) = read("el-wiki-fair", Format::Elevant) else { return };
    // Of its 3,371 labels, the one with a doubled id is set aside. It is one of the 484 marked as coreference.
    assert_eq!(corpus.counts()[..3], [120, 3370, 334]);
    let count = |has: &dyn Fn(&Span) -> bool| corpus.spans().filter(|span| has(span)).count();
    let ids = || corpus.spans().flat_map(|span| &span.link).filter(|link| !link.is_nil());
    assert_eq!((ids().count(), ids().collect::<BTreeSet<_>>().len()), (2344, 1165));
    assert_eq!(count(&|span| span.link.as_ref().is_some_and(|link| link.is_nil())), 304);
    assert_eq!(["QUANTITY", "DATETIME"].map(|label| count(&|span| span.label == label)), [361, 360]);
    assert_eq!(count(&|span| span.features.contains_key("coref")), 483);
    let bad = corpus.findings().filter(|finding| finding.kind == FindingKind::MalformedLink);
    assert_eq!(
        bad.map(|finding| finding.value.as_str()).collect::<BTreeSet<_>>(),
        ["", "Q1134486Q4850082"].into()
    );
    for Record { document, .. } in &corpus.records {
        assert_ne!(document.layers["entities"].covered.as_deref().unwrap(), [Range::of(&document.text)]);
    }
    assert_eq!(corpus.faults, 0);
}
