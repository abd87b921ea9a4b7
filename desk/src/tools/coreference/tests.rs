use goldlens_model::{Annotation, Chain, Link, Range, Schema, Stage, Task, agree};
use proptest::collection::vec;

use super::*;
use crate::keys::Press;
use crate::samples::{parse, runner, task};

struct Desk(Editor, CoreferenceTool);

/// `[Ann|1] lost [[her|1] key|2]`, where equal labels are a chain.
fn chained(marked: &str) -> Annotation {
    let mut work = parse(marked).1;
    let mut chains = vec![Chain { spans: Vec::new() }; 20];
    for (index, span) in work.spans.iter_mut().enumerate() {
        span.id = Some(format!("s{index}"));
        let chain: usize = std::mem::replace(&mut span.label, "mention".into()).parse().unwrap();
        chains[chain].spans.extend(span.id.clone());
    }
    chains.retain(|chain| chain.spans.len() > 1);
    Annotation { chains, ..work }
}

impl Desk {
    fn of(task: Task) -> Desk {
        let editor = Editor::new(task, Schema::preset("coreference").unwrap());
        let mut tool = CoreferenceTool::new(&editor);
        editor.dispute().inspect(|dispute| tool.show_dispute(&editor, dispute));
        tool.draw(&editor);
        Desk(editor, tool)
    }

    fn with(versions: &[&str]) -> Desk {
        let text = parse(versions[0]).0;
        let versions = versions.iter().map(|marked| chained(marked)).collect();
        Desk::of(Task { stage: Stage::Adjudicate, versions, ..task(&text) })
    }

    /// Keys between spaces. `+` is Shift, `~` is Alt, and `=` types into the field, or answers for the link picker.
    fn press(&mut self, keys: &str) -> Option<Outcome> {
        let mut last = None;
        for given in keys.split(' ') {
            let key = match given.trim_start_matches(['+', '~']) {
                ">" => "ArrowRight",
                "<" => "ArrowLeft",
                "_" => " ",
                key => key,
            };
            let press =
                Press { key, shift: given.starts_with('+'), alt: given.starts_with('~'), ..Press::default() };
            last = match key.strip_prefix('=') {
                _ if key == "undo" => Some(self.0.undo()),
                Some(typed) if !self.0.to_link.is_empty() => {
                    let (spans, link) = (std::mem::take(&mut self.0.to_link), Link::parse(typed).ok());
                    self.1.handle(&mut self.0, Input::Link { spans: &spans, link: link.as_ref() })
                }
                Some(typed) => self.1.handle(&mut self.0, Input::Typed(typed)),
                None => self.1.handle(&mut self.0, Input::Key(press)),
            };
            self.1.draw(&self.0);
            self.1.draw_side(&self.0);
        }
        last
    }

    /// Each mention's words, with its chain's number.
    fn shown(&self) -> String {
        let chains = self.1.chains(&self.0);
        let shown = |(at, span)| format!("{}:{}", self.0.words(span), chains.around(at).number);
        self.0.spans().iter().enumerate().map(shown).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn mentions_join_the_chain_in_hand_or_one_named_by_number_or_words() {
    let mut desk = Desk::of(task("Ann lost her key and she found it"));
    desk.press("n > > _ +> n > > / =an Enter > > 2");
    assert_eq!(desk.shown(), "Ann:1 her key:2 her:1 she:1 it:2");
    desk.press("+m 2");
    assert_eq!(desk.shown(), "Ann:1 her key:2 her:1 she:2 it:2");
    desk.press("n");
    assert_eq!(desk.shown(), "Ann:1 her key:2 her:1 she:3 it:2");
    assert_eq!(desk.press("7"), Some(Err("There is no chain 7.".into())));
}

#[test]
fn numbers_last_through_merging_splitting_removing_and_undoing() {
    let mut desk = Desk::with(&["[a|1] [b|2] [c|1] [d|2] [e|2] [f|2] [g|3]"]);
    let start = desk.shown();
    for (keys, expected) in [
        ("Home m i =1 Enter", "a:1 b:1 c:1 d:1 e:1 f:1 g:3"),
        ("Home m m m p", "a:1 b:2 c:1 d:4 e:4 f:4 g:3"),
        ("Home n", "a:4 b:2 c:1 d:2 e:2 f:2 g:3"),
        ("Home Delete", "b:2 c:1 d:2 e:2 f:2 g:3"),
    ] {
        desk.press(keys);
        assert_eq!(desk.shown(), expected, "{keys}");
        desk.press("undo");
        assert_eq!(desk.shown(), start, "undoing {keys}");
    }
}

#[test]
fn two_digits_are_one_number_and_one_step() {
    let mut desk = Desk::of(task("a b c d e f g h i j k l m"));
    desk.press(&"n > ".repeat(12)[..47]);
    desk.press("1 2");
    assert!(desk.shown().ends_with("k:11 l:12 m:12"));
    desk.press("undo");
    assert!(desk.shown().ends_with("k:11 l:12"));
}

#[test]
fn a_name_is_marked_without_its_particle_wherever_it_occurs() {
    let mut desk = Desk::of(task("철수가 왔다. 영희는 철수를 보았다."));
    desk.press("~< n t =per Enter l =Q42 o");
    assert_eq!(desk.shown(), "철수:1 철수:1");
    let has_facts =
        |span: &goldlens_model::Span| span.label == "person" && span.link == Link::parse("Q42").ok();
    assert!(desk.0.spans().iter().all(has_facts));
    assert!(matches!(desk.press("l =Q1 Enter"), Some(Err(_))), "a doubled Enter does not submit");
    assert_eq!(desk.press("Enter"), None);
}

#[test]
fn imported_fragments_and_empty_mentions_survive_edits() {
    let mut work = chained("[a b c|1] d [|1]e [f|2]");
    work.spans[0].fragments = vec![Range::new(0, 1), Range::new(4, 5)];
    let mut desk = Desk::of(Task { versions: vec![work], ..task("a b c d e f") });
    desk.press("m s +> s m 2");
    assert_eq!(desk.shown(), "a b c d:1 :2 f:2");
    assert_eq!(desk.0.spans()[0].fragments, [Range::new(0, 1), Range::new(4, 7)]);
}

#[test]
fn a_link_in_dispute_is_a_question_that_the_judge_may_answer_otherwise() {
    let mut desk = Desk::with(&[
        "[Ann|1] met [Bea|2] and [Cy|3]. [She|1] smiled at [Ann|1].",
        "[Ann|1] met [Bea|2] and [Cy|3]. [She|4] smiled at [Ann|1].",
    ]);
    let question = desk.1.question(&desk.0, desk.0.dispute().unwrap()).replace(['\u{2068}', '\u{2069}'], "");
    assert_eq!(question, "Is “She” the same as “Ann”?");
    let side = desk.1.draw_side(&desk.0).unwrap();
    let ends: Vec<String> = side.with_class("offered").iter().map(|end| end.text_content()).collect();
    assert_eq!(ends, ["She", "Ann"]);
    desk.1.begin_answer(&mut desk.0).unwrap();
    desk.press("=cy Enter");
    let expected = chained("[Ann|1] met [Bea|2] and [Cy|3]. [She|3] smiled at [Ann|1].");
    let gold = desk.0.finish().unwrap();
    assert!(agree(&desk.0.schema, &[gold, expected]));
}

#[test]
fn any_keys_leave_valid_work_with_distinct_numbers_and_nothing_stale_in_the_drawing() {
    let keys = [
        "n", "_", ">", "<", "+>", "~<", "m", "v", "h", "1", "2", "p", "s", "o", "i", "Enter", "Delete",
        "undo",
    ];
    let check = |presses: Vec<usize>| {
        let mut desk = Desk::with(&["[a|1] [[bb|1]\na|2] c [bb|2]\n[|3]a", "[a|1] [bb|2]\na c [bb|2]\na"]);
        for key in presses {
            desk.press(keys[key]);
            assert_eq!(desk.0.task.validate(&desk.0.schema, desk.0.annotation()), []);
            let chains = desk.1.chains(&desk.0);
            let is_own = |chain: &goldlens_drawing::coreference::NumberedChain| {
                chain.number > 0 && chains.numbered(chain.number).unwrap().members == chain.members
            };
            assert!(chains.all.iter().all(is_own));
            let drawn = |desk: &Desk| (desk.1.draw(&desk.0), desk.1.draw_side(&desk.0));
            let kept = drawn(&desk);
            (desk.1.paragraphs, desk.1.rows) = (Memo::default(), Memo::default());
            assert_eq!(kept, drawn(&desk));
        }
        Ok(())
    };
    runner().run(&vec(0..keys.len(), 0..40), check).unwrap();
}
