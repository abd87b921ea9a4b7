use goldlens_metrics::CorpusStatistics;
use goldlens_model::Document;
use serde_json::json;

#[test]
fn mentions_links_and_coverage_are_counted() {
    let document: Document = serde_json::from_value(json!({
        "text": "Oslo Airport met Ola. Oslo won",
        "sentences": [[0, 21], [22, 30]],
        "tokens": [[0, 4], [5, 12], [13, 16], [17, 20], [20, 21], [22, 26], [27, 30]],
        "layers": { "entities": { "covered": [[0, 21], [22, 26]], "spans": [
            { "start": 0, "end": 12, "label": "ORG" },
            { "start": 0, "end": 4, "label": "LOC", "link": "dbr:Oslo" },
            { "start": 17, "end": 20, "label": "PER", "link": "NIL:ola" },
            { "start": 22, "end": 26, "label": "LOC", "link": "https://en.wikipedia.org/wiki/Oslo" },
        ] } },
    }))
    .unwrap();
    let mut once = CorpusStatistics::default();
    once.add(&document, "entities");
    let mut sum = once.clone();
    sum.merge(&once);
    sum.add(&document, "senses");

    let expected = json!({
        "documents": 3, "sentences": 6, "tokens": 21, "covered_tokens": 12, "mentions": 8,
        "labels": { "LOC": 4, "ORG": 2, "PER": 2 }, "linked": 4, "nil": 2, "entities": 1, "nested": 2,
    });
    assert_eq!(serde_json::to_value(&sum).unwrap(), expected);
}
