use goldlens_metrics::validation::Verdict;
use goldlens_workbench::ValidationOptions;
use serde_json::json;

use super::{conllu, found, iob, sentences, try_validate, validate, without};

fn raw(documents: usize) -> String {
    let line =
        |number| format!("{}\n", json!({"id": format!("d{number}"), "text": sentences(number).join(" ")}));
    (1..=documents).map(line).collect()
}

/// The faults of a treebank beside sound entities, raw texts, and gold for the first document.
fn faults(trees: &str) -> Vec<String> {
    let files = [
        ("gold.conllu", &*conllu(1)),
        ("raw.jsonl", &raw(4)),
        ("trees.conllu", trees),
        ("names.iob2", &iob(4, true)),
    ];
    found(&validate(&files).integration.found)
}

#[test]
fn sound_files_agree_in_every_count() {
    let stage = validate(&[("gold.conllu", &conllu(1)), ("a.conllu", &conllu(4)), ("b.iob2", &iob(4, true))])
        .integration;
    assert_eq!((stage.found.verdict, stage.found.errors), (Verdict::Pass, 0));
    let counts: Vec<_> = stage.counts.iter().map(|it| (it.documents, it.sentences, it.words)).collect();
    assert_eq!(counts, [(Some(4), Some(16), Some(92)); 2]);
}

#[test]
fn a_dropped_sentence_a_changed_character_and_a_broken_id_are_each_named_once() {
    let dropped = without(&conllu(4), "Crowd 2");
    assert_eq!(
        faults(&dropped),
        ["missing_sentence at trees.conllu line 53, document d2, sentence 3, offset 34"]
    );
    let changed = conllu(4).replace("stadium 3", "stаdium 3").replace(
        "stadium\tstadium\tNOUN\t_\t_\t1\tdep\t_\t_\n4\t3",
        "stаdium\tstadium\tNOUN\t_\t_\t1\tdep\t_\t_\n4\t3",
    );
    assert_eq!(
        faults(&changed),
        ["changed_text at trees.conllu line 100, document d3, sentence 4 (d3-4), offset 81"]
    );
    assert_eq!(
        faults(&conllu(4).replace("id = d4\n", "id = d 4\n")),
        ["document_id at trees.conllu line 109, document d 4"]
    );
    assert_eq!(faults(&without(&changed, "Crowd 2").replace("id = d4\n", "id = d1\n")).len(), 3);
}

#[test]
fn whichever_sentence_is_dropped_is_one_fault_against_any_model() {
    for words in ["Crowd 1", "stadium 1", "stadium 4", "d3-2"] {
        let trees = without(&conllu(4), words);
        let models = [
            ("raw.jsonl", raw(4)),
            ("names.iob2", iob(4, true)),
            ("names.iob2", iob(4, false)),
            ("copy.conllu", conllu(4)),
        ];
        for (name, model) in &models {
            for gold in [conllu(1), conllu(4), iob(4, false)] {
                let gold = (if gold.starts_with('#') { "gold.conllu" } else { "gold.iob2" }, &*gold);
                let mut files = vec![gold, ("trees.conllu", &trees), (name, model)];
                files.rotate_left(words.len() % 3);
                let faults = found(&validate(&files).integration.found);
                let is_one =
                    matches!(&faults[..], [only] if only.starts_with("missing_sentence at trees.conllu"));
                assert!(is_one, "{words}, {name}, {}: {faults:?}", gold.0);
            }
        }
    }
}

#[test]
fn a_file_without_documents_falls_back_into_step() {
    let delivered = without(&iob(40, false), "Crowd\tO\n7\t").replace("match\tO\n30", "watch\tO\n30");
    let report = validate(&[("gold.iob2", &iob(40, false)), ("names.iob2", &delivered)]);
    assert_eq!(
        found(&report.integration.found),
        [
            "missing_sentence at names.iob2 line 174, document 27, sentence 1, offset 0",
            "changed_text at names.iob2 line 775, document 116, sentence 1, offset 18"
        ]
    );
    assert!(
        report.integration.found.issues[1]
            .message
            .starts_with(r#"has "w" (U+0077) where gold.iob2 has "m" (U+006D)"#)
    );
    assert_eq!(report.contents.verdict, Verdict::Pass);
}

#[test]
fn a_sample_of_sentences_is_looked_for_anywhere() {
    let all = iob(40, false);
    let sample: String =
        all.split_inclusive("\n\n").step_by(7).collect::<Vec<_>>().into_iter().rev().collect();
    assert_eq!(validate(&[("gold.iob2", &sample), ("names.iob2", &iob(40, true))]).verdict, Verdict::Pass);
    let faults = |delivered: String| {
        let gold = format!("{sample}Kyiv\tB-LOC\ndrew\tO\nwith\tO\neveryone\tO\n");
        found(&validate(&[("gold.iob2", &gold), ("names.iob2", &delivered)]).integration.found)
    };
    let changed = iob(40, true) + "Kiiv\tB-LOC\ndrew\tO\nwith\tO\neveryone\tO\n";
    assert_eq!(
        faults(changed),
        ["changed_text at names.iob2 line 1121, document d40, sentence 5, offset 101"]
    );
    assert_eq!(faults(iob(40, true)), ["missing_sentence at names.iob2"]);
}

#[test]
fn the_odd_file_out_is_blamed_wherever_it_stands() {
    let senses = raw(4).replace("}\n", r#","layers":{"senses":{}}}"#).replace("}}}", "}}}\n");
    let changed = iob(4, true).replace("Crowd\tO\n3", "Cloud\tO\n3");
    let report = validate(&[
        ("gold.conllu", &conllu(1)),
        ("a.iob2", &changed),
        ("b.conllu", &conllu(4)),
        ("c.jsonl", &senses),
    ]);
    assert_eq!(
        found(&report.integration.found),
        ["changed_text at a.iob2 line 69, document d3, sentence 3, offset 35"]
    );
}

#[test]
fn sentences_paragraphs_and_words_must_be_cut_alike() {
    let paragraphs = |before: &str| conllu(2).replace(before, &format!("# newpar\n{before}"));
    let kinds = |gold: &str, name: &str, delivered: &str| -> Vec<String> {
        validate(&[("gold.conllu", gold), (name, delivered)])
            .integration
            .found
            .issues
            .into_iter()
            .map(|it| it.kind)
            .collect()
    };
    let two = paragraphs("# sent_id = d1-3").replace("# sent_id = d2-3", "# newpar\n# sent_id = d2-3");
    assert_eq!(kinds(&two, "a.conllu", &paragraphs("# sent_id = d1-3")), ["paragraph_break"]);
    assert_eq!(kinds(&conllu(2), "a.conllu", &conllu(2).replace("d2-3", "d2-x")), ["sentence_id"]);
    let against_iob = |delivered: &str| -> Vec<String> {
        validate(&[("gold.iob2", &iob(2, true)), ("a.iob2", delivered)])
            .integration
            .found
            .issues
            .into_iter()
            .map(|it| it.kind)
            .collect()
    };
    assert_eq!(against_iob(&iob(2, true).replacen("\n\nYes", "\nYes", 1)), ["sentence_break"]);
    assert_eq!(against_iob(&iob(2, true).replacen("sang\tO\n", "sang\tO\n\n", 1)), ["sentence_break"]);
    assert_eq!(against_iob(&iob(2, true).replacen("Nobody\tO\n", "No\tO\nbody\tO\n", 1)), ["word_count"]);
    assert_eq!(against_iob(&iob(2, true).replacen("night\tO\n.\tO\n", "night\tO\n", 1)), ["changed_text"]);
    assert_eq!(against_iob(&iob(2, true).replacen("Yes\tO\n", "Well\tO\n\nYes\tO\n", 1)), ["extra_sentence"]);
}

#[test]
fn ids_follow_the_rule_and_are_unique() {
    let options = ValidationOptions {
        ids: Some(r"d\d".into()),
        sentence_ids: Some(r"d\d-\d".into()),
        ..Default::default()
    };
    let trees = conllu(4).replace("id = d2\n", "id = d22\n").replace("d3-2", "3.2").replace("d4-2", "d4-1");
    let stage = try_validate(&[("gold.conllu", &conllu(1)), ("a.conllu", &trees)], &options)
        .unwrap()
        .integration
        .found;
    let messages: Vec<&str> = stage.issues.iter().map(|issue| issue.message.as_str()).collect();
    assert_eq!(
        messages,
        [
            r#"the document id "d22" does not match d\d"#,
            r#"the sentence id "3.2" does not match d\d-\d"#,
            r#"the sentence id "d4-1" is also that of a.conllu line 109, document d4, sentence 1 (d4-1), offset 0"#
        ]
    );
    let broken = ValidationOptions { ids: Some("d)(".into()), ..Default::default() };
    assert!(try_validate(&[], &broken).unwrap_err().to_string().contains("not a regular expression"));
}

#[test]
fn a_missing_document_and_changed_spacing_are_named() {
    let line = |id, text| format!("{}\n", json!({"id": id, "text": text, "layers": {"entities": {}}}));
    let gold = [line("a", "Oslo won."), line("b", "Rome lost. Bern too."), line("c", "Kyiv drew.")].concat();
    let delivered = [line("a", "Oslo won."), line("b", "Rome lost.\u{a0}Bern too.")].concat();
    assert_eq!(
        found(&validate(&[("gold.jsonl", &gold), ("a.jsonl", &delivered)]).integration.found),
        [
            "changed_text at a.jsonl line 2, document b, sentence 1, offset 10",
            "missing_document at a.jsonl, document c"
        ]
    );
}
