use super::*;
use crate::samples::{marked, merged, parse, review, schema, suggesting, task};

fn stored(revision: u32, work: &str) -> Task {
    let (text, annotation) = parse(work);
    Task { draft: Some(Draft { revision, annotation }), ..task(&text) }
}

fn edited(task: Task) -> Sitting {
    let mut sitting = Sitting::open(task, schema(), None);
    sitting.editor.select(Range::new(0, 1));
    sitting.editor.label("PER").unwrap();
    sitting
}

#[test]
fn an_edit_made_while_saving_is_not_called_saved() {
    let mut sitting = edited(task("a b"));
    let (_, edits) = sitting.begin_save();
    sitting.editor.label("ORG").unwrap();
    sitting.acknowledge(edits, 1);
    assert!(sitting.needs_saving());
    assert_eq!(sitting.begin_save().0.revision, 1);
}

#[test]
fn unsent_work_survives_a_reload_even_when_an_answer_was_lost() {
    let mut sitting = edited(task("a b"));
    sitting.begin_save();
    sitting.editor.label("ORG").unwrap();
    let mut reloaded = Sitting::open(stored(1, "[a|PER] b"), schema(), Some(sitting.keep()));
    assert_eq!(marked(&reloaded.editor), "[a|ORG] b");
    assert!(reloaded.needs_saving());
    assert_eq!(reloaded.begin_save().0.revision, 1);
}

#[test]
fn a_conflict_waits_for_a_choice_and_loses_neither_side() {
    let sides = ["[a|PER] b", "a [b|LOC]"];
    for take_stored in [false, true] {
        let mut sitting = edited(stored(3, "a b"));
        assert!(sitting.compare_with(stored(4, sides[1])));
        assert!(!sitting.needs_saving() && !sitting.is_saved());
        sitting.resolve(take_stored);
        assert_eq!(marked(&sitting.editor), sides[usize::from(take_stored)]);
        assert_eq!(sitting.is_saved(), take_stored);
        sitting.editor.undo().unwrap();
        assert_eq!(marked(&sitting.editor), sides[usize::from(!take_stored)]);
        assert_eq!(sitting.begin_save().0.revision, 4);
    }
}

#[test]
fn a_revision_is_kept_in_the_browser_only() {
    let submitted = || Task { submitted: Some(Draft { revision: 1, ..Draft::default() }), ..task("a b") };
    let reloaded = Sitting::open(submitted(), schema(), Some(edited(submitted()).keep()));
    assert_eq!(marked(&reloaded.editor), "[a|PER] b");
    assert!(!reloaded.is_saved() && !reloaded.needs_saving() && reloaded.rival.is_none());
}

#[test]
fn kept_work_follows_a_renamed_label() {
    let renamed = schema().with_labels(&[(Some(1), "PERSON".into(), String::new())]).unwrap();
    let sitting = Sitting::open(task("a b"), renamed, Some(edited(task("a b")).keep()));
    assert_eq!(marked(&sitting.editor), "[a|PERSON] b");
}

#[test]
fn kept_work_is_never_put_on_another_text() {
    let sitting = Sitting::open(task("x y"), schema(), Some(edited(task("a b")).keep()));
    assert_eq!(marked(&sitting.editor), "x y");
}

#[test]
fn neither_stays_decided_across_a_reload() {
    let disputed = || review(&["[a|PER] [b|PER]", "[a|ORG] [b|ORG]"]);
    let mut sitting = Sitting::open(disputed(), schema(), None);
    sitting.editor.choose(None).unwrap();
    let reloaded = Sitting::open(disputed(), schema(), Some(sitting.keep()));
    assert_eq!(reloaded.editor.work().decided, [true, false]);
}

#[test]
fn a_dismissal_outlasts_a_reload_and_new_suggestions() {
    let mut sitting = Sitting::open(suggesting("a [b|PER] [c|PER]"), schema(), None);
    sitting.editor.dismiss().unwrap();
    let reloaded = Sitting::open(suggesting("[a|PER] [b|PER] c"), schema(), Some(sitting.keep()));
    assert_eq!(reloaded.editor.work().decided, [false, true]);
}

#[test]
fn a_dispute_that_a_merge_has_ended_leaves_its_mention() {
    let mut sitting = Sitting::open(review(&["[a|LOC] [b|PER]", "a [b|ORG]"]), schema(), None);
    sitting.editor.choose(None).unwrap();
    let reloaded = Sitting::open(review(&["[a|LOC] [b|PER]", "a [b|PER]"]), merged(), Some(sitting.keep()));
    assert_eq!((marked(&reloaded.editor).as_str(), reloaded.editor.undecided()), ("a [b|PER]", 0));
}

#[test]
fn open_work_follows_a_merge_with_its_suggestions_and_its_undo() {
    let mut sitting = Sitting::open(suggesting("[a|ORG] [b|ORG]"), schema(), None);
    sitting.editor.accept(None).unwrap();
    sitting.editor.undo().unwrap();
    sitting.follow(merged());
    sitting.editor.redo().unwrap();
    sitting.editor.accept(None).unwrap();
    assert_eq!(marked(&sitting.editor), "[a|PER] [b|PER]");
}
