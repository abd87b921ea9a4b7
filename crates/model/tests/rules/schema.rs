use goldlens_model::{Annotation, LabelId, Range, Schema, Span};

fn edit(schema: &Schema, labels: &[(Option<LabelId>, &str)]) -> Result<Schema, String> {
    schema.with_labels(&labels.iter().map(|&(id, name)| (id, name.into(), String::new())).collect::<Vec<_>>())
}

fn two_labels() -> Schema {
    edit(&Schema::default(), &[(None, "PER"), (None, "LOC")]).unwrap()
}

/// What work that was stored with `label` under the first version reads as under `later`.
fn reads_as(label: &str, later: &Schema) -> String {
    let mut annotation = Annotation::of_spans(vec![Span::new(Range::new(0, 1), label)]);
    two_labels().encode_labels(&mut annotation);
    later.decode_labels(&mut annotation);
    annotation.spans.remove(0).label
}

#[test]
fn stored_work_follows_a_rename() {
    let swapped = edit(&two_labels(), &[(Some(1), "LOC"), (Some(2), "PER")]).unwrap();
    assert_eq!((swapped.version, reads_as("PER", &swapped)), (2, "LOC".into()));
    let reused = edit(&two_labels(), &[(None, "PER"), (Some(1), "HUMAN")]).unwrap();
    assert_eq!(reads_as("PER", &reused), "HUMAN");
}

#[test]
fn a_label_that_is_left_out_is_retired_and_can_return() {
    let without = edit(&two_labels(), &[(None, "LOC"), (None, "ORG")]).unwrap();
    assert_eq!(without.label_names(), ["LOC", "ORG"]);
    assert_eq!(reads_as("PER", &without), "PER");
    assert_eq!(edit(&without, &[(None, "PER")]).unwrap().labels[0].id, 1);
}

#[test]
fn a_merged_label_reads_as_its_target() {
    let mut merged = two_labels();
    merged.labels[0].merged_into = Some(2);
    assert_eq!(reads_as("PER", &merged), "LOC");
}

#[test]
fn a_bad_edit_says_why() {
    let check =
        |labels: &[_], message: &str| assert!(edit(&two_labels(), labels).unwrap_err().contains(message));
    check(&[], "needs 1 to");
    check(&[(None, " ")], "cannot be a label");
    check(&[(None, "ORG"), (None, "org")], "twice");
    check(&[(Some(9), "ORG")], "no label with the id 9");
    check(&[(Some(1), "LOC")], "Earlier work");
}
