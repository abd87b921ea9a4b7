use goldlens_model::vocabulary::WORD;
use goldlens_model::{Annotation, Range, Schema, Stage, Task, Word};
use proptest::prelude::*;

use super::*;
use crate::samples::{runner, task};

struct Bench(Editor, DependenciesTool);

impl Bench {
    fn on(task: Task) -> Bench {
        let editor = Editor::new(task, Schema::preset("dependencies").unwrap());
        let mut tool = DependenciesTool::new(&editor);
        editor.dispute().inspect(|dispute| tool.show_dispute(&editor, dispute));
        Bench(editor, tool)
    }

    fn with(text: &str, typed: &str) -> Bench {
        let mut bench = Bench::on(task(text));
        bench.types(typed).unwrap();
        bench
    }

    fn judging(text: &str, versions: [&str; 2]) -> Bench {
        let versions = versions.map(|typed| Bench::with(text, typed).0.finish().unwrap()).into();
        Bench::on(Task { stage: Stage::Adjudicate, versions, ..task(text) })
    }

    /// Gives the last key's outcome. `;` is Enter, `<` and `>` are arrows, and `{` and `}` are arrows with Shift.
    fn types(&mut self, typed: &str) -> Outcome {
        let mut outcome = Ok(String::new());
        for sign in typed.chars() {
            let own = sign.to_string();
            let key = match sign {
                ';' => "Enter",
                '<' | '{' => "ArrowLeft",
                '>' | '}' => "ArrowRight",
                '~' => "Escape",
                '#' => "Delete",
                _ => &own,
            };
            let press = Press { key, shift: sign.is_uppercase() || "{}".contains(sign), ..Press::default() };
            outcome = self.1.handle(&mut self.0, Input::Key(press)).unwrap_or(Ok("left to the desk".into()));
        }
        outcome
    }

    fn heads(&self) -> String {
        let tree = Sentence::of(&self.0).tree;
        let head = |word: usize| {
            let number = tree.parent(word).map_or(0, |head| head + 1);
            tree.0[word].as_ref().map_or("_".into(), |head| format!("{number} {}", head.relation))
        };
        (0..tree.0.len()).map(head).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn typing_goes_from_word_to_word() {
    let mut bench = Bench::with("my cat sleeps", "2 nm:p;3n 0;");
    assert_eq!(bench.heads(), "2 nmod:poss, 3 nsubj, 0 root");
    assert_eq!(bench.types(";").unwrap(), "The tree is complete. Enter submits it.");
    assert_eq!(bench.types(";").unwrap(), "left to the desk");
    assert_eq!(bench.0.finish().unwrap().spans.len(), 3);
    bench.types("<<3;").unwrap();
    assert_eq!(bench.heads(), "3 nmod:poss, 3 nsubj, 0 root", "a new head keeps the relation");
}

#[test]
fn the_root_may_be_typed_with_its_relation_or_without() {
    for typed in ["0 root;1 obj;", "0;1obj;", "0 1 obj "] {
        assert_eq!(Bench::with("see it", typed).heads(), "0 root, 1 obj");
    }
}

#[test]
fn arrows_pick_a_head_in_the_direction_of_writing() {
    assert_eq!(Bench::with("a b c", ">{>obj;").heads(), "_, 3 obj, _");
    assert_eq!(Bench::with("אני אוכל לחם", "{nsubj;").heads(), "2 nsubj, _, _");
}

#[test]
fn refusals_say_why() {
    let mut bench = Bench::with("a b c d", "2det;3obj;0;");
    assert!(bench.types("0;").unwrap_err().starts_with("A tree has one root, and that is 3 “c”."));
    assert!(bench.types("~<1obj;").unwrap_err().contains("1 “a” depends on 3 “c”, through 2 “b”."));
    assert_eq!(bench.types("~3obj;").unwrap_err(), "A word cannot be its own head.");
    assert_eq!(bench.types("~7").unwrap_err(), "There is no word 7: the last is 4.");
    assert_eq!(bench.types(";").unwrap_err(), "Every word needs a head, and 4 “d” has none.");
    assert_eq!(bench.heads(), "2 det, 3 obj, 0 root, _");
}

#[test]
fn the_root_moves_and_an_arc_turns_round() {
    let mut bench = Bench::with("she is tall", "2nsubj;0;2obj;mcop;");
    assert_eq!(bench.heads(), "2 nsubj, 3 cop, 0 root");
    bench.types("v;").unwrap();
    assert_eq!(bench.heads(), "2 nsubj, 0 root, 2 cop");
    bench.1.handle(&mut bench.0, Input::Drop { from: "w0", to: "w1" }).unwrap().unwrap();
    assert_eq!(bench.heads(), "0 root, 1 nsubj, 2 cop");
}

#[test]
fn a_multiword_token_keeps_all_its_words() {
    let part = |part, form: &str| Word {
        range: Range::new(0, 3),
        part: Some(part),
        form: form.into(),
        ..Word::default()
    };
    let base = Annotation::of_spans(vec![part(0, "de").span(WORD), part(1, "el").span(WORD)]);
    let mut bench = Bench::on(Task { base: vec![base], ..task("del mar") });
    bench.types("3case;3det;0;").unwrap();
    assert_eq!(bench.heads(), "3 case, 3 det, 0 root");
    assert_eq!(bench.1.draw(&bench.0).with_class("arc-caption")[0].text_content(), "del");
}

#[test]
fn a_judge_sees_a_clash_and_gets_out_of_it() {
    let mut bench = Bench::judging("she is tall", ["2nsubj;0;2obj;", "3nsubj;3cop;0;"]);
    bench.0.choose(Some(0)).unwrap();
    bench.0.choose(Some(0)).unwrap();
    let notice = bench.1.draw(&bench.0).with_class("tree-clash")[0].text_content();
    assert!(notice.starts_with("B does not fit. A tree has one root, and that is 2 “is”."), "{notice}");
    assert!(bench.types("b").unwrap_err().ends_with("Shift+B takes B there too."));
    assert!(bench.types("B").unwrap().starts_with("Took B for 3 “tall”, 2 “is”."));
    assert_eq!(bench.heads(), "2 nsubj, 3 cop, 0 root");
    assert!(bench.0.finish().is_ok());
}

#[test]
fn insisting_on_any_mix_of_two_trees_gives_a_tree() {
    const WORDS: usize = 6;
    let order = Just((0..WORDS).collect::<Vec<_>>()).prop_shuffle();
    let tree = (order, prop::array::uniform6(0..60_usize)).prop_map(|(order, picks)| {
        let head = |word: usize| {
            let place = order.iter().position(|&other| other == word).unwrap();
            picks[word].checked_rem(place).map_or("0;".into(), |at| format!("{}dep;", order[at] + 1))
        };
        (0..WORDS).map(head).collect::<String>()
    });
    let cases = (tree.clone(), tree, prop::array::uniform6(0..2_usize));
    let check = |(a, b, choices): (String, String, [usize; 6])| {
        let mut bench = Bench::judging("a b c d e f", [&a, &b]);
        for version in choices.into_iter().take(bench.0.undecided()) {
            if bench.types(["A", "B"][version]).unwrap() == "left to the desk" {
                bench.0.choose(Some(version)).unwrap();
            }
        }
        prop_assert!(bench.0.finish().is_ok(), "{}", bench.heads());
        Ok(())
    };
    runner().run(&cases, check).unwrap();
}

#[test]
fn the_picture_for_pages_points_out_words_and_reads_aloud() {
    let stressed = [Range::new(0, 4)];
    let bench = Bench::with("cats sleep", "2ns;0;");
    let picture =
        with_scene(&bench.0, &|scene| goldlens_drawing::Scene { stressed: &stressed, ..*scene }.picture());
    let marked: Vec<String> = picture.with_class("stressed").iter().map(|part| part.text_content()).collect();
    assert_eq!(marked, ["", "nsubj", "cats1"]);
    assert!(picture.to_string().contains("1 “cats”: nsubj of 2 “sleep”. 2 “sleep”: the root."));
}
