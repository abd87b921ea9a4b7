//! Published corpora, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

use std::path::Path;

use goldlens_formats::{Fault, ReadOptions, read};
use goldlens_model::Document;

/// The file, and its documents. `None` when there is no folder to read from.
fn load(name: &str) -> Option<(String, Result<Vec<Document>, Fault>)> {
    let path = Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name);
    let file = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let options = ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() };
    let documents =
        read(name, file.as_bytes(), &options).unwrap().map(|record| Ok(record?.document)).collect();
    Some((file, documents))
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
fn nif_corpora_have_their_published_counts() {
    for (name, expected) in [
        ("nif-n3/RSS-500.ttl", (500, 1000, 476)),
        ("nif-n3/News-100.ttl", (100, 1655, 108)),
        ("nif-kore50/kore50-cooked.ttl", (1, 144, 0)),
    ] {
        let Some((_, documents)) = load(name) else { return };
        let documents = documents.unwrap();
        let spans = documents.iter().flat_map(|document| &document.layers["entities"].annotation.spans);
        let nil = spans.clone().flat_map(|span| &span.link).filter(|link| link.is_nil()).count();
        assert_eq!((documents.len(), spans.count(), nil), expected, "{name}");
    }
}

#[test]
fn wrong_offsets_in_kore50_are_refused() {
    let Some((_, documents)) = load("nif-kore50/kore50.ttl") else { return };
    assert!(documents.unwrap_err().message.contains("offsets count Unicode code points"));
}
