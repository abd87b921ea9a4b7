use goldlens_model::vocabulary::WORD;
use goldlens_model::{Arc, Entry, Schema, Sense, SenseOffer, Stage, Task};

use super::*;
use crate::samples::task;

struct Bench(Editor, RolesTool);

impl Bench {
    fn on(task: Task) -> Bench {
        let editor = Editor::new(task, Schema::preset("roles").unwrap());
        let mut tool = RolesTool::new(&editor);
        editor.dispute().inspect(|dispute| tool.show_dispute(&editor, dispute));
        Bench(editor, tool)
    }

    fn with(text: &str, steps: &str) -> Bench {
        let mut bench = Bench::on(task(text));
        bench.does(steps).unwrap();
        bench
    }

    /// Gives the last step's outcome. A step is a key, `w1-3` for a drag, or `=text` for the field.
    fn does(&mut self, steps: &str) -> Outcome {
        let mut outcome = Ok(String::new());
        for step in steps.split(' ') {
            let dragged = step.split_once('-').map(|(from, to)| (from, format!("w{to}")));
            let input = match (&dragged, step.strip_prefix('=')) {
                (Some((from, to)), _) => Input::Drop { from, to },
                (_, Some(text)) => Input::Typed(text),
                _ => Input::Key(Press { key: if step == "Space" { " " } else { step }, ..Press::default() }),
            };
            outcome = self.1.handle(&mut self.0, input).unwrap();
        }
        outcome
    }

    fn frames(&self) -> Vec<String> {
        let said =
            |frame: &Frame| self.1.describe_frame(&self.0, frame).replace(['\u{2068}', '\u{2069}'], "");
        frames(self.0.annotation()).iter().map(said).collect()
    }
}

fn entry(ids: &[&str]) -> Entry {
    Entry {
        senses: ids.iter().map(|&id| Sense { id: id.into(), ..Sense::default() }).collect(),
        ..Entry::default()
    }
}

#[test]
fn one_phrase_serves_two_predicates_and_outlives_one() {
    let mut bench = Bench::with("the cat ate and left today", "w2-2 p =eat.01 Enter w0-1 0 w4-4 p Enter m 0");
    bench.does("End Space t m p Enter").unwrap();
    let both = ["Predicate ate (eat.01): ARG0 “the cat”", "Predicate left: ARG0 “the cat”, ARGM-TMP “today”"];
    assert_eq!(bench.frames(), both);
    assert_eq!(bench.0.finish().unwrap().spans.len(), 4);
    bench.does("n Delete").unwrap();
    assert_eq!(bench.frames(), both[1..]);
    assert!(bench.does("1").unwrap_err().starts_with("First choose a predicate"));
}

#[test]
fn an_overlapping_selection_changes_an_argument_or_a_predicate() {
    let mut bench = Bench::with("the cat gave up", "w2-2 p =give.07 Enter w1-1 1 w0-1 0 w2-3 p Enter");
    assert_eq!(bench.frames(), ["Predicate gave up (give.07): ARG0 “the cat”"]);
    bench.does("Home Delete").unwrap();
    assert_eq!(bench.0.spans().len(), 1);
}

#[test]
fn a_sense_is_taken_by_number_or_looked_up() {
    let offer =
        SenseOffer { range: Range::new(0, 3), morpheme: None, entries: vec![entry(&["run.01", "run.02"])] };
    let mut bench = Bench::on(Task { senses: vec![offer], ..task("ran off") });
    assert_eq!(bench.does("p =2").unwrap(), "Predicate ran (run.02)");
    bench.does("s =flee").unwrap();
    assert_eq!(bench.1.wanted_lemma(), Some("flee"));
    bench.1.handle(&mut bench.0, Input::Entries { lemma: "flee", found: Some(&[entry(&["flee.05"])]) });
    assert_eq!(bench.does("ArrowDown Enter").unwrap(), "Predicate ran (flee.05)");
}

#[test]
fn the_selection_grows_by_subtrees_and_leaves_out_the_predicates_clause() {
    let mut task = task("the old man who left sleeps .");
    let mut tree = Annotation::default();
    let ids: Vec<String> = task.words(&tree).iter().map(|word| tree.intern(word.span(WORD))).collect();
    for (word, head, label) in
        [(0, 2, "det"), (1, 2, "amod"), (2, 5, "nsubj"), (3, 4, "nsubj"), (4, 2, "acl"), (6, 5, "punct")]
    {
        tree.arcs.push(Arc { from: ids[head].clone(), to: ids[word].clone(), label: label.into() });
    }
    task.base = vec![tree];
    let mut bench = Bench::on(task);
    assert_eq!(bench.does("w5-5 p Enter w1-1 ArrowUp").unwrap(), "the old man who left");
    assert_eq!(bench.does("ArrowUp").unwrap(), "the old man who left sleeps");
    assert_eq!(bench.does("w4-4 p Enter w2-2 ArrowUp").unwrap(), "the old man");
    assert_eq!(bench.does("ArrowDown").unwrap(), "man");
}

#[test]
fn a_judges_own_sense_keeps_the_arguments_that_were_agreed() {
    let text = "cats eat fish";
    let versions = ["w1-1 p =eat.01 Enter Home 0 End 1", "w1-1 p =eat.02 Enter Home 0 End 2"];
    let versions = versions.map(|steps| Bench::with(text, steps).0.finish().unwrap()).into();
    let mut bench = Bench::on(Task { stage: Stage::Adjudicate, versions, ..task(text) });
    assert_eq!(bench.1.question(&bench.0, bench.0.dispute().unwrap()), "Which sense of “eat”?");
    bench.1.begin_answer(&mut bench.0).unwrap();
    bench.does("=eat.03 Enter").unwrap();

    let drawing = bench.1.draw(&bench.0);
    let options: Vec<String> = drawing.with_class("offered").iter().map(|bar| bar.text_content()).collect();
    assert_eq!(options, ["A: ARG1", "B: ARG2"]);
    bench.0.choose(Some(0)).unwrap();
    assert_eq!(bench.frames(), ["Predicate eat (eat.03): ARG0 “cats”, ARG1 “fish”"]);
    assert!(bench.0.finish().is_ok());
}

#[test]
fn the_picture_for_pages_has_a_row_for_each_frame_and_no_controls() {
    let bench = Bench::with("cats eat fish", "w1-1 p =eat.01 Enter End 1 Home 0");
    let picture = with_scene(&bench.0, &|scene| scene.picture());
    let chips: Vec<String> = picture.with_class("role-chip").iter().map(|chip| chip.text_content()).collect();
    assert_eq!(chips, ["eat eat.01", "cats ARG0", "fish ARG1"]);
    assert!(!picture.to_string().contains("data-name"));
}
