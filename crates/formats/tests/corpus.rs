//! Published corpora, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

use std::path::Path;
use std::process::Command;

use goldlens_formats::{Fault, Format, ReadOptions, Writer, read};
use goldlens_model::Document;

/// The file, and its documents. `None` when there is no folder to read from.
fn load(name: &str) -> Option<(String, Result<Vec<Document>, Fault>)> {
    let path = Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name);
    let file = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let documents = documents_in(name, file.as_bytes());
    Some((file, documents))
}

fn documents_in(name: &str, file: &[u8]) -> Result<Vec<Document>, Fault> {
    let options = ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() };
    read(name, file, &options)?.map(|record| Ok(record?.document)).collect()
}

/// Documents, sentences, tokens and mentions.
fn counts(documents: &[Document]) -> [usize; 4] {
    let sum = |count: fn(&Document) -> usize| documents.iter().map(count).sum();
    let mentions = sum(|document| document.layers["entities"].annotation.spans.len());
    [
        documents.len(),
        sum(|document| document.sentences.len()),
        sum(|document| document.tokens.len()),
        mentions,
    ]
}

#[test]
fn in_media_res_texts_are_read_as_they_stand() {
    let mut count = 0;
    for name in
        ["climate", "eurofilms", "franchises", "general", "news", "politics", "regionaltv", "webmedia"]
    {
        let Some((file, documents)) = load(&format!("in-media-res/corpora/{name}.csv")) else { return };
        let rows =
            documents.unwrap().into_iter().map(|d| format!("{}|{}|{}|", d.id, d.partition.unwrap(), d.text));
        count += rows.len();
        assert_eq!(rows.collect::<Vec<_>>(), file.lines().skip(1).map(str::trim_end).collect::<Vec<_>>());
    }
    assert_eq!(count, 799);
}

#[test]
fn iob_corpora_have_their_published_counts_and_read_back_equal() {
    for (name, expected) in [
        ("ner-wnut17/wnut17train.conll", [3394, 3394, 62_730, 1975]),
        ("ner-wnut17/emerging.dev.conll", [1009, 1009, 15_733, 836]),
        ("ner-wnut17/emerging.test.annotated", [1287, 1287, 23_394, 1079]),
        ("ner-wnut17/submissions/arcada", [1287, 1287, 23_394, 787]),
        ("ner-wnut17/submissions/mic-cis.txt", [1287, 1287, 23_394, 891]),
        ("ner-wikigold/wikigold.conll.txt", [145, 1696, 39_007, 3558]),
        ("ner-uner-ewt/en_ewt-ud-test.iob2", [316, 2077, 25_097, 1088]),
    ] {
        let Some((_, documents)) = load(name) else { return };
        let documents = documents.unwrap();
        assert_eq!(counts(&documents), expected, "{name}");
        let mut writer = Writer::new(Format::Iob2, Vec::new()).unwrap();
        documents.iter().for_each(|document| writer.write(document).unwrap());
        assert!(writer.losses().is_empty(), "{name}");
        assert!(documents_in("a.iob2", &writer.finish().unwrap()).unwrap() == documents, "{name}");
    }
}

#[test]
fn elner_has_its_published_counts() {
    let Some(folder) = std::env::var_os("GOLDLENS_CORPORA") else { return };
    let archive = Path::new(&folder).join("ner-elner/elNER18/IOB2.tar.gz");
    for (name, expected) in [
        ("IOB2/train_elNER18.iob2", [17_132, 17_132, 505_861, 51_538]),
        ("IOB2/dev_elNER18.iob2", [1904, 1904, 55_178, 5741]),
        ("IOB2/test_elNER18.iob2", [2116, 2116, 62_661, 6435]),
    ] {
        let unpacked = Command::new("tar").arg("-xzOf").arg(&archive).arg(name).output().unwrap();
        assert!(unpacked.status.success(), "{}", String::from_utf8_lossy(&unpacked.stderr));
        assert_eq!(counts(&documents_in(name, &unpacked.stdout).unwrap()), expected, "{name}");
    }
}
