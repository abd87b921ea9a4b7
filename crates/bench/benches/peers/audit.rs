//! Compares a tool's export with what was done in it.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::tools::Exported;
use crate::work::Submitted;

/// A submission is missing unless the export has exactly its spans. A review is no third annotation.
pub fn of_work(corpus: &Corpus, submitted: &[Submitted], exported: &[Exported]) -> Value {
    let whole: HashSet<_> = exported
        .iter()
        .filter(|row| {
            let wanted = corpus.spans(row.number).iter().map(|span| (span.start, span.end));
            row.spans.iter().copied().collect::<BTreeSet<_>>().into_iter().eq(wanted)
        })
        .map(|row| (row.number, row.person.as_deref()))
        .collect();
    let is_missing = |Submitted { person, unit }: &&Submitted| {
        !whole.contains(&(unit.number, None)) && !whole.contains(&(unit.number, Some(person)))
    };
    let mut people = HashMap::<usize, HashSet<&str>>::new();
    for Submitted { person, unit } in submitted.iter().filter(|submission| !submission.unit.is_review) {
        people.entry(unit.number).or_default().insert(person);
    }
    json!({
        "acknowledged": submitted.len(),
        "missing": submitted.iter().filter(is_missing).count(),
        "exported_rows": exported.len(),
        "units": people.len(),
        "units_over_two": people.values().filter(|people| people.len() > 2).count(),
    })
}

/// `word` was marked in each of the units `marked`. Offsets are right if, as code points, they give the word
/// in the export's own text or, where it has none, in the text that was imported.
pub fn of_offsets(corpus: &Corpus, word: &str, marked: &[usize], exported: &[Exported]) -> Value {
    let verdicts = marked.iter().map(|number| {
        let row = exported.iter().find(|row| row.number == *number && !row.spans.is_empty());
        row.map_or("missing".into(), |row| {
            verdict(&row.text.clone().unwrap_or_else(|| corpus.text(*number)), word, &row.spans)
        })
    });
    let distinct: Vec<String> = verdicts.collect::<BTreeSet<_>>().into_iter().collect();
    json!({ "marked": marked.len(), "verdict": distinct.join(", ") })
}

fn verdict(text: &str, word: &str, spans: &[(usize, usize)]) -> String {
    let (Some((before, _)), &[(start, end)]) = (text.split_once(word), spans) else { return "wrong".into() };
    let place = before.chars().count();
    if end != start + word.chars().count() {
        "wrong length".into()
    } else if start == place {
        "right".into()
    } else if start == before.encode_utf16().count() {
        "UTF-16".into()
    } else {
        format!("off by {}", start.abs_diff(place))
    }
}
