use goldlens_model::vocabulary::{LEMMA, OTHER_SENSES, SENSE};
use goldlens_model::{Feature, Schema, Segment, Sense, SenseOffer, Span, Stage, Task};

use super::*;
use crate::keys::Press;
use crate::samples::task;

fn entry(lemma: &str, pos: &str, count: usize) -> Entry {
    let sense = |n| Sense {
        id: format!("{lemma}.{pos}.{n}"),
        gloss: format!("gloss {n} of {lemma}"),
        examples: vec![],
    };
    Entry { lemma: lemma.into(), pos: pos.into(), senses: (1..=count).map(sense).collect() }
}

fn offer(start: i32, end: i32, entries: Vec<Entry>) -> SenseOffer {
    SenseOffer { range: Range::new(start, end), morpheme: None, entries }
}

fn bank() -> Task {
    let senses = vec![
        offer(4, 8, vec![entry("bank", "n", 12), entry("bank", "v", 3)]),
        offer(9, 16, vec![entry("give_up", "v", 2)]),
        offer(9, 13, vec![entry("give", "v", 2)]),
        offer(14, 16, vec![entry("up", "r", 1)]),
    ];
    Task { senses, ..task("the bank gave up") }
}

struct Desk(SensesTool, Editor);

impl Desk {
    fn on(task: Task) -> Desk {
        let editor = Editor::new(task, Schema::preset("senses").unwrap());
        let mut tool = SensesTool::new(&editor);
        editor.dispute().inspect(|dispute| tool.show_dispute(&editor, dispute));
        Desk(tool, editor)
    }

    /// Each is a key's name, after `⇧` for Shift, or after `=` what the field holds.
    fn give(&mut self, inputs: &[&str]) -> Option<Outcome> {
        let mut last = None;
        for text in inputs {
            let (key, shift) = (text.trim_start_matches('⇧'), text.starts_with('⇧'));
            let press =
                Press { key, shift, code: if key == "@" { "Digit2" } else { "" }, ..Press::default() };
            last = self.0.handle(&mut self.1, text.strip_prefix('=').map_or(Input::Key(press), Input::Typed));
        }
        last
    }

    fn answer_lookup(&mut self, found: Option<&[Entry]>) {
        let lemma = self.0.wanted_lemma().unwrap().to_owned();
        self.0.handle(&mut self.1, Input::Entries { lemma: &lemma, found });
    }

    fn work(&self) -> Vec<String> {
        let said =
            |span| format!("{} {}", self.0.name(&self.1, Target::of(span)), span.feature(SENSE).unwrap());
        self.1.spans().iter().map(said).collect()
    }

    fn shown(&self) -> String {
        self.0.draw(&self.1).text_content() + &self.0.chooser(&self.1).text_content()
    }
}

#[test]
fn digits_choose_and_a_phrase_answers_for_its_words() {
    let mut desk = Desk::on(bank());
    assert!(desk.shown().contains("4 offered words are unanswered"));
    desk.give(&["2", "1"]);
    assert_eq!(desk.work(), ["bank bank.n.2", "gave up give_up.v.1"]);
    assert!(desk.shown().contains("Every offered word is answered"));
    desk.give(&["Delete", "ArrowRight", "2", "0"]);
    assert_eq!(desk.work(), ["bank bank.n.2", "gave give.v.2", "up NONE"]);
    assert_eq!((desk.0.before_submitting(&mut desk.1), desk.1.spans()[2].features.len()), (Ok(()), 1));
}

#[test]
fn long_entries_have_pages_tabs_and_a_filter() {
    for (keys, sense) in [
        (&["m", "2"][..], "bank.n.11"),
        (&["p", "3"], "bank.v.3"),
        (&["/", "=GLOSS 12", "Enter"], "bank.n.12"),
        (&["/", "=.v.", "ArrowDown", "Enter"], "bank.v.2"),
        (&["ArrowDown", "ArrowUp", "Enter"], "bank.n.12"),
    ] {
        let mut desk = Desk::on(bank());
        desk.give(keys);
        assert_eq!(desk.work(), [format!("bank {sense}")]);
        desk.give(&["ArrowLeft"]);
        let drawing = desk.0.chooser(&desk.1);
        let rows = drawing.with_class("sense-choice");
        let chosen = rows.iter().find(|row| row.attribute("aria-pressed") == Some("true"));
        assert!(chosen.unwrap().text_content().ends_with(sense));
    }
    assert!(Desk::on(bank()).give(&["p", "4"]).unwrap().is_err());
}

#[test]
fn a_second_sense_can_be_accepted_and_taken_away() {
    let mut desk = Desk::on(bank());
    desk.give(&["1", "ArrowLeft", "⇧@"]);
    assert_eq!(desk.1.spans()[0].feature(OTHER_SENSES), Some("bank.n.2"));
    desk.give(&["⇧@"]);
    assert_eq!(desk.1.spans()[0].feature(OTHER_SENSES), None);
}

#[test]
fn any_phrase_can_take_a_sense_of_another_lemma() {
    let mut desk = Desk::on(bank());
    desk.give(&["ArrowLeft", "⇧ArrowRight", "l", "Enter"]);
    assert_eq!(desk.0.wanted_lemma(), Some("the bank"));
    desk.answer_lookup(Some(&[]));
    assert!(desk.shown().contains("The inventory has no \"the bank\""));
    desk.give(&["=treasury", "Enter"]);
    desk.answer_lookup(None);
    desk.give(&["Enter"]);
    desk.answer_lookup(Some(&[entry("treasury", "n", 2)]));
    desk.give(&["2"]);
    assert_eq!(
        (desk.work(), desk.1.spans()[0].feature(LEMMA)),
        (vec!["the bank treasury.n.2".into()], Some("treasury"))
    );
}

#[test]
fn leaving_words_unanswered_takes_its_own_key() {
    let mut desk = Desk::on(bank());
    desk.give(&["1"]);
    for _ in 0..2 {
        assert_eq!(desk.give(&["Enter"]), None);
        assert!(desk.0.before_submitting(&mut desk.1).unwrap_err().starts_with("3 offered words"));
    }
    assert_eq!((desk.give(&["⇧Enter"]), desk.0.before_submitting(&mut desk.1)), (None, Ok(())));
}

#[test]
fn without_an_inventory_a_sense_is_typed_even_on_a_morpheme() {
    let mut word = Span::new(Range::new(0, 2), "word");
    let segments =
        [("배", "NNG"), ("가", "JKS")].map(|(form, tag)| Segment { form: form.into(), tag: tag.into() });
    word.features.insert("morphemes".into(), Feature::Segments(segments.into()));
    let mut desk = Desk::on(Task { base: vec![Annotation::of_spans(vec![word])], ..task("배가") });
    assert!(desk.shown().contains("No inventory is loaded"));
    desk.give(&["w", "t", "=배 01", "Enter"]);
    assert!(desk.shown().contains("no spaces") && desk.0.before_submitting(&mut desk.1).is_err());
    desk.give(&["=배01", "Enter"]);
    assert_eq!((desk.work(), desk.1.spans()[0].morpheme), (vec!["배 배01".into()], Some(0)));
    assert!(desk.give(&["Enter"]).is_some(), "a doubled Enter must not submit");
    let picture = with_scene(&desk.1, &|scene| scene.picture());
    let marks: Vec<String> =
        picture.with_class("sense-mark").iter().map(|mark| mark.text_content()).collect();
    assert_eq!(marks, ["배배01"]);
}

#[test]
fn a_dispute_shows_both_glosses_even_of_a_lemma_that_was_not_offered() {
    let (mut first, mut second) = (Desk::on(bank()), Desk::on(bank()));
    first.give(&["1", "1"]);
    second.give(&["l", "=shore", "Enter"]);
    second.answer_lookup(Some(&[entry("shore", "n", 1)]));
    second.give(&["1", "2"]);
    let versions = vec![first.1.annotation().clone(), second.1.annotation().clone()];
    let mut desk = Desk::on(Task { stage: Stage::Adjudicate, versions, ..bank() });
    desk.answer_lookup(Some(&[entry("shore", "n", 1)]));
    let dispute = desk.1.dispute().unwrap();
    let said: Vec<String> =
        dispute.options.iter().map(|option| desk.0.describe(&desk.1, dispute, option)).collect();
    assert_eq!(said, ["gloss 1 of bank (bank.n.1)", "gloss 1 of shore (shore.n.1)"]);
    desk.give(&["3"]);
    assert_eq!((desk.1.undecided(), desk.0.target.range), (1, Range::new(9, 16)));
}
