use goldlens_formats::Format::Prodigy;
use serde_json::{Value, json};

use crate::{annotated, check, open};

fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn answer(text: &str, label: &str, person: &str, answer: &str) -> Value {
    let spans = json!([{"start": 0, "end": 1, "label": label}]);
    json!({"text": text, "spans": spans, "answer": answer, "_annotator_id": person, "_view_id": "ner_manual"})
}

#[test]
fn answers_about_a_text_come_together() {
    let file = lines(&[
        answer("a", "X", "first", "accept"),
        answer("b", "X", "first", "reject"),
        answer("c", "X", "first", "accept"),
        answer("a", "Y", "second", "accept"),
        answer("b", "Y", "second", "ignore"),
        answer("a", "Z", "first", "accept"),
    ]);
    let (b, a) = (
        ["b", "Kept 2: \"reject\"", "Kept 5: \"ignore\""],
        ["a first:[a/Z] second:[a/Y]", "Kept 6: twice by \"first\""],
    );
    check(Prodigy, &file, &[&["c first:[c/X]"][..], &b, &a].concat());
}

#[test]
fn one_persons_work_is_final_and_a_time_is_no_person() {
    check(Prodigy, &lines(&[answer("a", "X", "first", "accept")]), &["a [a/X]"]);
    let times = [
        answer("a", "X", "2024-01-02_10-00-00", "accept"),
        answer("b", "X", "2024-01-03_10-00-00", "accept"),
    ];
    check(Prodigy, &lines(&times), &["a [a/X]", "b [b/X]"]);
    let nothing = [json!({"text": "a", "answer": "accept", "_view_id": "ner_manual"}), json!({"text": "b"})];
    check(Prodigy, &lines(&nothing), &["a []", "b"]);
    check(Prodigy, r#"{"text":"a","label":"X","answer":"accept","_view_id":"classification"}"#, &["a"]);
}

#[test]
fn choices_are_links() {
    let choice = |start: i32, chosen: &str| {
        let spans = json!([{"start": start, "end": start + 1, "label": "X"}]);
        json!({"text": "a b c", "spans": spans, "options": [], "accept": [chosen], "answer": "accept", "_view_id": "choice"})
    };
    let file =
        lines(&[choice(0, "Q1"), choice(2, "NIL_otherLink"), choice(4, "NIL_ambiguous"), choice(0, "Q1")]);
    check(Prodigy, &file, &["a b c [a/X/Q1, b/X/NIL, c/X]", "Kept 1: may hold others"]);
}

#[test]
fn a_review_is_final_and_holds_versions() {
    let version =
        |label, sessions| json!({"spans": [{"start": 0, "end": 1, "label": label}], "sessions": sessions});
    let mut review = answer("a", "Z", "judge", "accept");
    review["versions"] = json!([version("X", json!(["first", "second"])), version("Y", json!(["third"]))]);
    check(Prodigy, &lines(&[review]), &["a [a/Z] first:[a/X] second:[a/X] third:[a/Y]"]);
}

#[test]
fn tokens_and_relations_are_read() {
    let token = |id, start, end| json!({"id": id, "start": start, "end": end});
    let file = lines(&[json!({
        "text": "Kim\nleft", "tokens": [token(0, 0, 3), token(1, 3, 4), token(2, 4, 8)], "answer": "accept",
        "spans": [{"token_start": 0, "token_end": 0, "label": "PER"}],
        "relations": [{"head": 2, "child": 0, "label": "subject", "head_span": {"start": 4, "end": 8, "label": null}}],
    })]);
    check(Prodigy, &file, &["Kim\nleft [Kim/PER, left/, left -subject-> Kim]"]);
    let document = open(&file, &annotated()).next().unwrap().unwrap().document;
    assert_eq!(json!(document.tokens), json!([[0, 3], [4, 8]]));
}

#[test]
fn values_are_read_as_data_frames_and_people_write_them() {
    let line = |answer| {
        let (tokens, spans) = (
            json!([{"start": "0", "end": 3.0}]),
            json!([{"token_start": 0.0, "token_end": "0", "label": 7.0}]),
        );
        lines(&[json!({"text": "Kim", "tokens": tokens, "spans": spans, "answer": answer})])
    };
    check(Prodigy, &line(" Accept"), &["Kim [Kim/7]"]);
    check(Prodigy, &line("yes"), &["Kim", "SetAside 1: \"yes\" is no answer"]);
}
