use goldlens_model::{Draft, Link, Range, Schema, Span, Style, Task, agree};
use proptest::collection::vec;

use super::Editor;
use crate::adjudication::Verdict;
use crate::passage::Grain;
use crate::samples::{marked, review, runner, schema, suggesting, task};
use crate::selection::Direction::{Backward, Forward};

fn editor(text: &str) -> Editor {
    Editor::new(task(text), schema())
}

fn mark(editor: &mut Editor, start: i32, end: i32, label: &str) -> super::Outcome {
    editor.select(Range::new(start, end));
    editor.label(label)
}

fn verdicts(editor: &Editor) -> Vec<Verdict> {
    let review = editor.review.as_ref().unwrap();
    (0..review.diff.disputes.len()).map(|index| review.verdict(editor.work(), index)).collect()
}

#[test]
fn marks_nests_relabels_and_resizes() {
    let mut editor = editor("in Lincoln, Nebraska today");
    mark(&mut editor, 3, 20, "ORG").unwrap();
    editor.label("LOC").unwrap();
    editor.step_word(Backward).unwrap();
    editor.label("LOC").unwrap();
    assert_eq!(marked(&editor), "in [Lincoln, [Nebraska|LOC]|LOC] today");
    editor.step_mention(Backward).unwrap();
    editor.extend(Forward, Grain::Word).unwrap();
    assert_eq!(marked(&editor), "in [Lincoln, [Nebraska|LOC] today|LOC]");
}

#[test]
fn crossing_and_stacking_depend_on_the_style() {
    let mut min = editor("a b c");
    mark(&mut min, 0, 3, "PER").unwrap();
    assert!(mark(&mut min, 2, 5, "ORG").unwrap_err().contains("crosses"));
    mark(&mut min, 0, 3, "LOC").unwrap();
    assert_eq!(marked(&min), "[a b|LOC] c");

    let mut nested = Editor::new(task("a b c"), Schema { style: Style::Nested, ..schema() });
    for (start, end, label) in [(0, 3, "PER"), (2, 5, "ORG"), (0, 3, "LOC")] {
        mark(&mut nested, start, end, label).unwrap();
    }
    assert_eq!(nested.spans().len(), 3);
}

#[test]
fn other_occurrences_take_the_label_and_the_link() {
    let mut editor = editor("Oslo, Oslo Airport, Oslo, Oslo");
    mark(&mut editor, 6, 18, "ORG").unwrap();
    mark(&mut editor, 26, 30, "LOC").unwrap();
    mark(&mut editor, 0, 4, "LOC").unwrap();
    editor.link(Some(Link::nil())).unwrap();
    editor.mark_occurrences().unwrap();
    assert_eq!(marked(&editor), "[Oslo|LOC], [Oslo Airport|ORG], [Oslo|LOC], [Oslo|LOC]");
    assert_eq!(editor.spans().iter().filter(|span| span.link.is_some()).count(), 3);
}

#[test]
fn retired_labels_can_be_mended_one_by_one_and_block_the_submission() {
    let mut editor = Editor::new(review(&["[a|OLD] [b|OLD]"]), schema());
    for _ in 0..2 {
        assert!(editor.finish().unwrap_err().contains("OLD"));
        editor.label("PER").unwrap();
    }
    assert_eq!(editor.finish().unwrap().spans[1].text.as_deref(), Some("b"));
}

#[test]
fn any_edits_stay_valid_and_undo_and_redo_retrace_them() {
    let check = |actions: Vec<(u8, i32, i32)>| {
        let mut editor = editor("a b a c a b d a");
        let mut states = vec![editor.work().clone()];
        for (action, start, length) in actions {
            let edits = editor.edits();
            let _ = match action {
                0..=2 => mark(
                    &mut editor,
                    2 * start,
                    2 * (start + length) + 1,
                    ["PER", "ORG"][length as usize % 2],
                ),
                3 => editor.remove(),
                4 => editor.step_mention(Forward),
                5 => editor.extend(if length == 0 { Backward } else { Forward }, Grain::Word),
                6 => editor.link(Some(Link::nil())),
                _ => editor.mark_occurrences(),
            };
            assert_eq!(editor.problems(editor.work()), []);
            states.extend((editor.edits() != edits).then(|| editor.work().clone()));
        }
        for state in states.iter().rev().skip(1) {
            editor.undo().unwrap();
            assert_eq!(editor.work(), state);
        }
        for state in &states[1..] {
            editor.redo().unwrap();
            assert_eq!(editor.work(), state);
        }
        Ok(())
    };
    runner().run(&vec((0..8u8, 0..8, 0..3), 0..40), check).unwrap();
}

const VERSIONS: [&str; 2] = [
    "[Ada|PER] met [Kim|PER] in [New York|LOC] on [Monday|EVENT]",
    "[Ada|PER] met [Kim|ORG] in New [York|LOC] on Monday",
];

#[test]
fn walks_through_disputes_and_submits_only_when_all_are_decided() {
    let mut editor = Editor::new(review(&VERSIONS), schema());
    assert_eq!(marked(&editor), "[Ada|PER] met Kim in New York on Monday");
    editor.choose(Some(1)).unwrap();
    editor.choose(None).unwrap();
    assert!(editor.finish().unwrap_err().contains("1 still open"));
    editor.label("OTHER").unwrap();
    assert_eq!(verdicts(&editor), [Verdict::Version(1), Verdict::Neither, Verdict::Own]);
    assert_eq!(editor.finish().unwrap().spans.len(), 3);

    editor.choose(Some(0)).unwrap();
    editor.show_dispute(0).unwrap();
    editor.reopen_dispute().unwrap();
    assert_eq!(marked(&editor), "[Ada|PER] met Kim in New York on [Monday|EVENT]");
    editor.reset_decisions().unwrap();
    assert_eq!(verdicts(&editor), [Verdict::Open; 3]);
}

#[test]
fn a_stored_draft_never_decides_what_was_open() {
    let mut editor = Editor::new(review(&VERSIONS), schema());
    editor.choose(Some(0)).unwrap();
    let draft = Some(Draft { revision: 1, annotation: editor.work().annotation.clone() });
    let reloaded = Editor::new(Task { draft, ..review(&VERSIONS) }, schema());
    assert_eq!(verdicts(&reloaded), [Verdict::Version(0), Verdict::Open, Verdict::Open]);
}

#[test]
fn editing_a_settled_mention_around_a_dispute_decides_nothing() {
    let nested = Schema { style: Style::Nested, ..schema() };
    let mut editor = Editor::new(review(&["[Bank of [Spain|LOC]|ORG] x", "[Bank of Spain|ORG] x"]), nested);
    editor.focus_on(0);
    editor.extend(Forward, Grain::Word).unwrap();
    assert_eq!(editor.review.as_ref().unwrap().decided_in(&editor.work().annotation), [false]);
    editor.choose(Some(0)).unwrap();
    assert_eq!(marked(&editor), "[Bank of [Spain|LOC] x|ORG]");
}

#[test]
fn always_taking_one_side_gives_that_version_whatever_was_chosen_before() {
    type Marks = Vec<(i32, i32, usize)>;
    let version = || vec((0..8, 0..3, 0..2usize), 0..6);
    let check = |(marks, first, nested): ([Marks; 3], Vec<usize>, bool)| {
        let schema = Schema { style: if nested { Style::Nested } else { Style::Min }, ..schema() };
        let blank = task("a b c d e f g h");
        let versions = marks.map(|marks| {
            let mut editor = Editor::new(blank.clone(), schema.clone());
            for (start, length, label) in marks {
                let _ = mark(&mut editor, 2 * start, 2 * (start + length) + 1, ["PER", "ORG"][label]);
            }
            editor.finish().unwrap()
        });
        let mut editor = Editor::new(Task { versions: versions.to_vec(), ..blank }, schema.clone());
        for side in first {
            let _ = editor.choose(side.checked_sub(1));
        }
        for index in 0..editor.work().decided.len() {
            editor.show_dispute(index).unwrap();
            editor.choose(Some(1)).unwrap();
        }
        assert!(agree(&schema, &[editor.finish().unwrap(), versions[1].clone()]));
        Ok(())
    };
    runner()
        .run(&([version(), version(), version()], vec(0..4usize, 0..6), proptest::bool::ANY), check)
        .unwrap();
}

#[test]
fn suggestions_count_only_once_decided() {
    let mut editor = Editor::new(suggesting("[a|PER] [b|PER] [c|PER] [d|LOC]"), schema());
    assert!(editor.finish().unwrap_err().contains("4 still open"));
    editor.accept(None).unwrap();
    editor.label("ORG").unwrap();
    editor.dismiss().unwrap();
    editor.undo().unwrap();
    assert_eq!(editor.target(), Some(Range::new(4, 5)));
    mark(&mut editor, 6, 7, "ORG").unwrap();
    assert!(editor.finish().unwrap_err().contains("1 still open"));
    editor.dismiss_all().unwrap();
    assert_eq!(marked(&editor), "[a|PER] [b|ORG] c [d|ORG]");
    assert_eq!(editor.finish().unwrap().spans.len(), 3);
    editor.recall_suggestions().unwrap();
    assert_eq!(editor.work().decided, [true, true, false, true]);
}

#[test]
fn accepting_all_keeps_own_marks_and_leaves_open_only_what_cannot_be_added() {
    type Marks = Vec<(i32, i32, usize)>;
    let marks = || vec((0..8, 0..3, 0..2usize), 0..7);
    let check = |(own, offered, nested): (Marks, Marks, bool)| {
        let spans = |marks: Marks| {
            let span = |(at, length, label): (i32, i32, usize)| {
                Span::new(Range::new(2 * at, 2 * (at + length) + 1), ["PER", "ORG"][label])
            };
            marks.into_iter().map(span).collect::<Vec<_>>()
        };
        let schema = Schema { style: if nested { Style::Nested } else { Style::Min }, ..schema() };
        let suggestions = Some(goldlens_model::Annotation::of_spans(spans(offered)));
        let mut editor = Editor::new(Task { suggestions, ..task("a b c d e f g h i j") }, schema);
        for span in spans(own) {
            let _ = mark(&mut editor, span.start.0, span.end.0, &span.label);
        }
        let (before, open) = (editor.work().clone(), editor.undecided());
        let outcome = editor.accept_all();
        assert_eq!(outcome.is_ok(), open > 0 && editor.undecided() == 0);
        assert_eq!(editor.problems(editor.work()), []);
        assert!(before.annotation.spans.iter().all(|span| editor.spans().contains(span)));
        for (index, offer) in editor.suggestions.spans.iter().enumerate().filter(|(i, _)| !before.decided[*i])
        {
            let mut with_it = editor.work().clone();
            with_it.annotation.spans.push(offer.clone());
            assert_ne!(editor.problems(&with_it), []);
            assert_eq!(editor.work().decided[index], editor.spans().contains(offer));
        }
        Ok(())
    };
    runner().run(&(marks(), marks(), proptest::bool::ANY), check).unwrap();
}

#[test]
fn a_note_goes_to_the_dispute_just_decided_and_ends_on_the_mention_that_stands() {
    let mut editor = Editor::new(review(&VERSIONS), schema());
    editor.choose(None).unwrap();
    editor.write_note("No name").unwrap();
    editor.choose(Some(0)).unwrap();
    editor.toggle_example().unwrap();
    editor.show_dispute(1).unwrap();
    editor.choose(Some(1)).unwrap();
    assert!(editor.write_note(&"é".repeat(2001)).is_err());
    let said = |editor: &Editor| {
        let notes = editor.rulings().unwrap().into_iter();
        notes.map(|note| (editor.passage.text(note.range()), note.text, note.example)).collect::<Vec<_>>()
    };
    assert_eq!(
        said(&editor),
        [("Kim".into(), "No name".into(), false), ("York".into(), String::new(), true)]
    );
    editor.undo().unwrap();
    editor.undo().unwrap();
    assert_eq!(said(&editor).len(), 1);
}

#[test]
fn a_note_in_a_cross_check_moves_with_its_mention() {
    let mut editor = Editor::new(review(&["[a|PER] b"]), schema());
    editor.focus_on(0);
    editor.write_note("Both words").unwrap();
    editor.extend(Forward, Grain::Word).unwrap();
    assert_eq!(editor.rulings().unwrap()[0].range(), Range::new(0, 3));
}

#[test]
fn a_lone_opinion_among_many_versions_has_a_key() {
    let mut versions = ["[a|PER]"; 7];
    versions[6] = "[a|ORG]";
    let mut editor = Editor::new(review(&versions), schema());
    editor.choose(Some(1)).unwrap();
    assert_eq!(marked(&editor), "[a|ORG]");
}
