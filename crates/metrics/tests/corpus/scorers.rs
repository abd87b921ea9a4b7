//! The test cases of the reference coreference scorer, and the LEA values of the CorefUD scorer's.

use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use goldlens_metrics::measures::{Measure, Tallies, score};
use goldlens_model::{Annotation, Chain, LayerKind, Range, Schema, Span};
use serde_json::Value;

fn folder(name: &str) -> Option<PathBuf> {
    Some(Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name))
}

/// From each word's place and its brackets, such as `(1(3` or `(2)`.
fn from_brackets<'a>(words: impl Iterator<Item = (Span, &'a str)>) -> Annotation {
    let (mut spans, mut open, mut chains) = (Vec::new(), Vec::new(), BTreeMap::<&str, Vec<String>>::new());
    for (word, brackets) in words {
        for piece in brackets.split_inclusive(')') {
            let mut entities = piece.split('(').map(|part| part.split(['-', ')']).next().unwrap());
            let first = entities.next().unwrap();
            open.extend(entities.map(|entity| (entity, word.start)));
            if piece.ends_with(')') {
                let closed = open.iter().rposition(|(entity, _)| piece.contains('(') || *entity == first);
                let (entity, start) = open.remove(closed.unwrap());
                chains.entry(entity).or_default().push(spans.len().to_string());
                let morpheme = word.morpheme.filter(|_| start == word.start);
                spans.push(Span { id: Some(spans.len().to_string()), start, morpheme, ..word.clone() });
            }
        }
    }
    Annotation {
        spans,
        arcs: Vec::new(),
        chains: chains.into_values().map(|spans| Chain { spans }).collect(),
    }
}

fn conll(text: &str) -> Annotation {
    let rows =
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_whitespace().last());
    from_brackets(
        (0..).zip(rows).map(|(at, brackets)| (Span::new(Range::new(at, at + 1), "mention"), brackets)),
    )
}

/// An empty node is an empty span, numbered as it is after its word.
fn corefud(text: &str) -> Annotation {
    let mut end = 0;
    from_brackets(text.lines().filter(|line| line.contains('\t') && !line.starts_with('#')).map(|line| {
        let node = line.split('\t').next().unwrap().split_once('.').map(|(_, node)| node.parse().unwrap());
        let start = end;
        end += i32::from(node.is_none());
        let word = Span { morpheme: node, ..Span::new(Range::new(start, end), "mention") };
        (word, line.split_once("Entity=").map_or("", |(_, brackets)| brackets))
    }))
}

fn scored(folder: &Path, names: [&str; 2], read: fn(&str) -> Annotation) -> Tallies {
    let [key, response] = names.map(|name| read(&read_to_string(folder.join(name)).expect(name)));
    score(&Schema::of_kind(LayerKind::Coreference), &key, &response)
}

#[test]
fn all_36_cases_of_the_reference_scorer_are_met() {
    use Measure::*;
    let Some(folder) = folder("scorer-conll") else { return };
    let cases: Vec<Value> =
        serde_json::from_str(&read_to_string(folder.join("expected.derived.json")).unwrap()).unwrap();
    let mut checked = 0;
    for case in &cases {
        let tallies = scored(&folder, ["key", "response"].map(|side| case[side].as_str().unwrap()), conll);
        for (name, measure) in
            [("muc", Muc), ("bcub", BCubed), ("ceafm", CeafM), ("ceafe", CeafE), ("blanc", Blanc)]
        {
            let Some(expected) = case["expected"].get(name) else { continue };
            let score = tallies.score(measure).unwrap_or_default();
            for (ratio, found) in [("recall", score.recall), ("precision", score.precision), ("f1", score.f1)]
            {
                let error = (found - expected[ratio].as_f64().unwrap()).abs();
                assert!(error < 1e-5, "{} {name}: {score:?}, not {expected}", case["id"]);
            }
            checked += 1;
        }
    }
    assert_eq!((cases.len(), checked), (36, 28 + 16 + 10 + 10 + 27));
}

/// The values are printed to two places, some of them cut rather than rounded.
#[test]
fn lea_has_the_values_of_the_corefud_scorer() {
    let Some(folder) = folder("scorer-corefud/zeros") else { return };
    let (readme, mut case, mut checked) =
        (read_to_string(folder.join("ZeroTestCases.README")).unwrap(), "", 0);
    for line in readme.lines() {
        if line.starts_with("TC-") {
            case = line.split(' ').next().unwrap();
        } else if let Some(rest) = line.strip_prefix("Expected: LEA=") {
            let expected: f64 = rest.split(' ').next().unwrap().parse().unwrap();
            let names = [format!("{}.key", case.rsplit_once('-').unwrap().0), format!("{case}.response")];
            let found = scored(&folder, [&names[0], &names[1]], corefud).score(Measure::Lea).unwrap();
            assert!((found.f1 - expected).abs() < 0.01, "{case}: {found:?}, not {expected}");
            checked += 1;
        }
    }
    assert_eq!(checked, 9);
}
