//! Deciding disputes over arcs and chains, in any order and with changes of mind.

use goldlens_model::vocabulary::{ARGUMENT, MENTION, PREDICATE, ROOT, SENSE, WORD};
use goldlens_model::{Annotation, Arc, Chain, LayerKind, Range, Schema, Span, Stage, Task, agree};

use super::Editor;
use crate::adjudication::Verdict;
use crate::samples::{runner, task};

fn on(word: usize, label: &str) -> Span {
    Span::new(Range::new(2 * word as i32, 2 * word as i32 + 1), label)
}

/// For each word, the name of its chain, or `-` where it is no mention.
fn chains(names: &str) -> Annotation {
    let mut work = Annotation::default();
    for name in ('a'..='c').filter(|name| names.contains(*name)) {
        let spans = names.match_indices(name).map(|(word, _)| work.intern(on(word, MENTION))).collect();
        work.chains.push(Chain { spans });
    }
    work
}

/// For each word, its role for the first word or for the second. The first one's sense is the first letter.
fn frames(names: &str) -> Annotation {
    let mut work = Annotation::default();
    for (word, name) in names.char_indices().filter(|(_, name)| *name != '-') {
        let (from, to) =
            (work.intern(on(usize::from(name == 'c'), PREDICATE)), work.intern(on(word, ARGUMENT)));
        work.arcs.push(Arc { from, to, label: if name == 'a' { "ARG0" } else { "ARG1" }.into() });
    }
    work.spans.iter_mut().take(1).for_each(|predicate| predicate.set_feature(SENSE, &names[..1]));
    work
}

fn judging(kind: LayerKind, versions: &[Annotation]) -> Editor {
    let task = Task { stage: Stage::Adjudicate, versions: versions.to_vec(), ..task("a b c d e f g h") };
    Editor::new(task, Schema::of_kind(kind))
}

fn side_with(editor: &mut Editor, side: usize) {
    for index in 0..editor.work().decided.len() {
        editor.show_dispute(index).unwrap();
        editor.choose(Some(side)).unwrap();
    }
}

#[test]
fn a_change_of_mind_everywhere_gives_the_other_version() {
    let cases = ("[aabbc-]{8}", "[aabbc-]{8}");
    let check = |(a, b): (String, String)| {
        for (kind, versions) in
            [(LayerKind::Coreference, [chains(&a), chains(&b)]), (LayerKind::Roles, [frames(&a), frames(&b)])]
        {
            let mut editor = judging(kind, &versions);
            for side in [0, 1, 0] {
                side_with(&mut editor, side);
                let decided = editor.finish().unwrap();
                assert!(agree(&editor.schema, &[decided, versions[side].clone()]), "{kind:?} {a} {b} {side}");
                let review = editor.review.as_ref().unwrap();
                for (index, dispute) in review.diff.disputes.iter().enumerate() {
                    let Verdict::Version(found) = review.verdict(editor.work(), index) else {
                        panic!("{a} {b} {side} {index}")
                    };
                    assert!(
                        found == side
                            || dispute.options[side].chains.len() + dispute.options[found].chains.len() == 2,
                        "{a} {b} {side} {index}"
                    );
                }
            }
        }
        Ok(())
    };
    runner().run(&cases, check).unwrap();
}

#[test]
fn an_edit_by_hand_decides_the_dispute_that_it_answers() {
    let mut editor = judging(LayerKind::Coreference, &[chains("aabbcca"), chains("aabbccb")]);
    let join = |work: &mut Annotation| {
        let spans = vec![work.intern(on(6, MENTION)), work.intern(on(4, MENTION))];
        work.chains.push(Chain { spans });
    };
    editor.edit(&join).unwrap();
    assert_eq!(editor.review.as_ref().unwrap().verdict(editor.work(), 0), Verdict::Own);
    editor.choose(Some(1)).unwrap();
    assert!(agree(&editor.schema.clone(), &[editor.finish().unwrap(), chains("aabbccb")]));
}

#[test]
fn a_proposal_counts_only_once_it_is_taken_up() {
    let proposed = || {
        Editor::new(
            Task { suggestions: Some(chains("aa")), ..task("a b") },
            Schema::of_kind(LayerKind::Coreference),
        )
    };
    assert!(proposed().finish().is_err());
    for (keep, mentions) in [(true, 2), (false, 0)] {
        let mut editor = proposed();
        editor.decide_proposal(keep).unwrap();
        assert_eq!(editor.finish().unwrap().spans.len(), mentions);
    }
}

#[test]
fn a_tree_under_correction_has_the_words_that_its_base_has_now() {
    let halves = [0, 1].map(|part| Span { morpheme: Some(part), ..on(1, WORD) });
    let base = Annotation::of_spans([on(0, WORD)].into_iter().chain(halves).collect());
    let mut tree = Annotation::default();
    let (first, second) = (tree.intern(on(0, WORD)), tree.intern(on(1, WORD)));
    tree.arcs.push(Arc { from: ROOT.into(), to: first.clone(), label: ROOT.into() });
    tree.arcs.push(Arc { from: first, to: second, label: "obj".into() });
    let task = Task { stage: Stage::Adjudicate, versions: vec![tree], base: vec![base], ..task("a b") };

    let mut editor = Editor::new(task, Schema::of_kind(LayerKind::Dependencies));
    assert_eq!((editor.task.words(editor.annotation()).len(), editor.annotation().arcs.len()), (3, 1));
    assert!(editor.finish().is_err());
}
