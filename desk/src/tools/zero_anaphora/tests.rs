use goldlens_model::{Context, Feature, Label, Schema, Segment, Stage, Task};

use super::*;
use crate::keys::Press;
use crate::samples::task;

const BEFORE: &str = "철수가 집에 왔다. ";
const SENTENCE: &str = "밥을 먹고 일찍 잤다.";

struct Desk(Editor, ZeroAnaphoraTool);

fn sentence() -> Task {
    let start = Offset::end_of(BEFORE);
    let tokens = task(BEFORE).tokens.iter().map(|token| token.shifted(-start)).collect();
    Task { start, context: Context { before: BEFORE.into(), after: String::new(), tokens }, ..task(SENTENCE) }
}

fn preset() -> Schema {
    Schema::preset("zero-anaphora").unwrap()
}

impl Desk {
    fn of(task: Task, schema: Schema) -> Desk {
        let editor = Editor::new(task, schema);
        let tool = ZeroAnaphoraTool::new(&editor);
        Desk(editor, tool)
    }

    fn give(&mut self, input: Input) -> Option<Outcome> {
        let outcome = self.1.handle(&mut self.0, input);
        self.1.draw_side(&self.0);
        outcome
    }

    /// Keys between spaces, where `~` is Alt and `^` is Control.
    fn press(&mut self, keys: &str) -> &mut Desk {
        for given in keys.split(' ') {
            let key = match given.trim_start_matches(['~', '^']) {
                ">" => "ArrowRight",
                "<" => "ArrowLeft",
                "_" => " ",
                key => key,
            };
            let (alt, control) = (given.starts_with('~'), given.starts_with('^'));
            self.give(Input::Key(Press { key, alt, control, ..Press::default() }));
        }
        self
    }

    fn shown(&self) -> String {
        self.1.draw(&self.0).with_class("sentence")[0].text_content()
    }
}

#[test]
fn an_antecedent_in_the_context_is_selected_once_and_then_has_a_key() {
    let mut desk = Desk::of(sentence(), preset());
    assert_eq!(desk.press("> _ ^< ~< _ > > 5").shown(), "밥을 ∅철수5먹고 일찍 ∅철수5잤다.");
    let work = desk.0.finish().unwrap();
    assert_eq!((work.spans.len(), work.spans[0].range()), (3, Range::new(-11, -9)));
    assert_eq!(desk.press("1 m Delete").shown(), "밥을 먹고 일찍 ∅speaker잤다.");
    assert_eq!(desk.0.spans().len(), 1, "the antecedent goes with its last arc");
    assert_eq!(desk.press("5").shown(), "밥을 ∅철수5먹고 일찍 ∅speaker잤다.");

    assert_eq!(Desk::of(sentence(), preset()).press("5").shown(), "∅철수5밥을 먹고 일찍 잤다.");
    let elsewhere = Task { document: "d2".into(), ..sentence() };
    assert_eq!(Desk::of(elsewhere, preset()).press("5").shown(), SENTENCE);
}

#[test]
fn looking_and_giving_up_changes_nothing_and_the_cursor_stays_in_the_sentence() {
    let mut desk = Desk::of(sentence(), preset());
    assert_eq!(desk.press("< < _ < Escape").shown(), SENTENCE);
    assert_eq!((desk.0.edits(), desk.1.cursor.text().as_str()), (0, "밥을"));
}

#[test]
fn a_predicate_is_dragged_to_its_antecedent() {
    let mut desk = Desk::of(sentence(), preset());
    desk.give(Input::Drag { from: "w3..5", to: "w0..2" });
    desk.give(Input::Drop { from: "w3..5", to: "" });
    assert_eq!(desk.shown(), SENTENCE);
    desk.give(Input::Drag { from: "w3..5", to: "w0..2" });
    desk.give(Input::Drop { from: "w3..5", to: "w-11..-8" });
    assert_eq!(desk.shown(), "밥을 ∅철수가5먹고 일찍 잤다.");
}

#[test]
fn morphology_gives_the_predicates_and_the_schema_the_kinds() {
    let verb = |start| {
        let mut word = Span::new(Range::new(start, start + 2), "word");
        let segments = vec![Segment { form: "자".into(), tag: "VV".into() }];
        word.features.insert("morphemes".into(), Feature::Segments(segments));
        word
    };
    let mut schema = preset();
    schema.labels.push(Label::new(9, "object", ""));
    schema.constraints.one_arc_from.push("object".into());
    schema.constraints.arcs[0].from.push("object".into());
    let mut desk =
        Desk::of(Task { base: vec![Annotation::of_spans(vec![verb(3), verb(9)])], ..sentence() }, schema);
    let shown = desk.press("1 v 2 t 3").shown();
    assert_eq!(shown, "밥을 ∅ subjectspeaker먹고 일찍 ∅ subjecthearer∅ objectgeneric잤다.");
}

#[test]
fn a_judge_sees_both_antecedents_and_may_give_a_third() {
    let version = |keys| Desk::of(sentence(), preset()).press(keys).0.finish().unwrap();
    let versions = vec![version("> _ ^< _ > > 1"), version("> 2")];
    let mut desk = Desk::of(Task { stage: Stage::Adjudicate, versions, ..sentence() }, preset());
    let asked = |desk: &Desk| {
        let dispute = desk.0.dispute().unwrap();
        let options = dispute.options.iter().map(|option| desk.1.describe(&desk.0, dispute, option));
        let said: Vec<String> = [desk.1.question(&desk.0, dispute)].into_iter().chain(options).collect();
        said.join(" / ").replace(['\u{2068}', '\u{2069}'], "")
    };
    assert_eq!(
        asked(&desk),
        "Has “잤다” a dropped subject? / A dropped subject: speaker (not in the text) / Nothing is dropped"
    );
    desk.0.choose(Some(1)).unwrap();
    assert!(asked(&desk).starts_with("What does the subject of “먹고” stand for? / “철수가” in"));
    assert_eq!(desk.shown(), "밥을 ∅철수가A∅hearerB먹고 일찍 잤다.");
    desk.1.begin_answer(&mut desk.0).unwrap();
    assert_eq!(desk.press("3").shown(), "밥을 ∅generic먹고 일찍 잤다.");
    assert!(desk.0.finish().is_ok());
}
