//! Coverage, long documents, and copies that are spelt differently.

use goldlens_metrics::agreement::align;
use goldlens_model::{Document, DocumentLayer, Range, Style};

use crate::notation::*;

fn covering(marks: &str, covered: &[(i32, i32)]) -> Option<DocumentLayer> {
    let covered = covered.iter().map(|&(start, end)| Range::new(start, end)).collect();
    Some(DocumentLayer { covered: Some(covered), ..layer(marks)? })
}

fn tokenised(text: &str) -> Document {
    let mut start = 0;
    let tokens = text.split(' ').map(|word| {
        let token = Range::new(start, start + word.chars().count() as i32);
        start = token.end.0 + 1;
        token
    });
    Document { text: text.into(), tokens: tokens.collect(), ..Document::default() }
}

#[test]
fn what_one_person_did_not_cover_is_no_disagreement() {
    let unit = [(20, vec![layer("1..2 PER; 9..12 ORG; 15..16 LOC"), covering("1..2 PER", &[(0, 10)])])];
    let of = measure(&unit).measures;
    assert_eq!((of.exact_f1.value, of.exact_f1.count, of.token_agreement.count), (Some(1.0), 2, 10));
    assert_eq!(study(Style::Min, &unit).cut_off, 1);
}

#[test]
fn a_span_may_run_from_one_covered_range_into_the_next() {
    let of = measure(&[(20, vec![layer("8..12 ORG"), covering("8..12 ORG", &[(0, 10), (10, 20)])])]).measures;
    assert_eq!((of.exact_f1.value, of.units), (Some(1.0), 1));
}

#[test]
fn a_long_document_is_cut_between_spans_so_that_it_has_an_interval() {
    let marks: Vec<String> = (1..10).map(|n| format!("{}..{} PER", n * 1000 - 2, n * 1000 + 2)).collect();
    let of = measure(&[(10_000, vec![layer(&marks.join("; ")), layer(&marks[3..].join("; "))])]).measures;
    assert_eq!((of.units, of.exact_f1.count, of.exact_f1.value), (10, 15, Some(0.8)));
    assert!(of.exact_f1.interval.is_some());
}

#[test]
fn a_respelt_copy_is_aligned_by_token() {
    let (model, mut own) = (tokenised("& gt 🎉 New York"), layer("8..16 LOC").unwrap());
    assert_eq!(align(&model, &tokenised("& get ? New York"), &mut own).unwrap().respelt, 2);
    assert_eq!(own, layer("7..15 LOC").unwrap());
}

#[test]
fn a_copy_that_cannot_be_aligned_is_told_where() {
    let refusal =
        |copy: &Document, marks| align(&tokenised("Oslo won"), copy, &mut layer(marks).unwrap()).unwrap_err();
    assert_eq!(
        refusal(&tokenised("Oslo has won"), ""),
        r#"it has 3 tokens, not 2, and token 2 is "has", not "won""#
    );
    assert!(refusal(&tokenised("Olso won"), "0..2 LOC").contains("0..2 does not lie on whole tokens"));
    let plain = Document { text: "Oslo lost".into(), ..Document::default() };
    assert_eq!(refusal(&plain, ""), r#"at offset 5 it reads "lost", not "won""#);
}
