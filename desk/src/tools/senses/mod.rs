//! Word senses: a cursor that steps from word to word, above the numbered senses of its lemma.

mod choosing;
mod input;
mod stops;
#[cfg(test)]
mod tests;
mod view;

use goldlens_drawing::Element;
use goldlens_model::{Annotation, Dispute, Entry, Range, Word};

use self::stops::{Stop, Target};
use super::wordwise::with_scene;
use super::{Input, Tool};
use crate::adjudication::marks;
use crate::editor::{Editor, Outcome};

#[derive(Default)]
pub struct SensesTool {
    words: Vec<Word>,
    target: Target,
    /// The entry on show, where they are shown one at a time.
    tab: usize,
    page: usize,
    /// Among all the choices.
    highlighted: Option<usize>,
    filter: String,
    field: Option<Field>,
    /// The lemma or the sense in the field.
    typed: String,
    /// What came of it.
    note: String,
    /// A lemma that was looked up for this target.
    lemma: Option<String>,
    /// Lemmas to ask the server for, in turn.
    wanted: Vec<String>,
    found: Vec<(String, Vec<Entry>)>,
    /// The editor's count of edits when the person chose to leave words unanswered.
    leaves_open_at: Option<u32>,
    /// Whether Enter has just taken something, so that one more may be a slip.
    has_just_entered: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Filter,
    Lemma,
    Sense,
}

impl SensesTool {
    pub fn new(editor: &Editor) -> Self {
        let words = editor.task.words(editor.annotation());
        let target = words.first().map(|word| Target { range: word.range, morpheme: word.part });
        let mut tool = Self { words, target: target.unwrap_or_default(), ..Self::default() };
        let stops = tool.stops(editor);
        let first =
            stops.iter().find(|stop| stop.is_open).or(stops.iter().find(|stop| stop.answer.is_some()));
        tool.move_to(editor, first.map_or(tool.target, |stop| stop.target));
        if let Some(asked) = editor.task.exchanges.last().and_then(|exchange| exchange.span) {
            tool.go_to(editor, asked);
        }
        tool
    }

    fn stops<'a>(&self, editor: &'a Editor) -> Vec<Stop<'a>> {
        stops::stops(editor, &self.words, self.target)
    }

    fn move_to(&mut self, editor: &Editor, target: Target) {
        (self.target, self.field, self.lemma) = (target, None, None);
        (self.filter, self.note) = (String::new(), String::new());
        target.answer(editor).inspect(|span| self.want_gloss(editor, span));
        self.show_answer(editor);
    }

    /// The target, its answer, and the senses that the digits choose.
    fn announce(&self, editor: &Editor) -> String {
        let answer = self.target.answer(editor).map_or("unanswered".into(), |span| self.say(editor, span));
        let mut said = format!("{}, {answer}.", self.name(editor, self.target));
        for (number, (_, sense)) in
            (1..=choosing::PAGE).zip(self.choices(editor).iter().skip(self.page * choosing::PAGE))
        {
            said += &format!(" {number}, {}.", if sense.gloss.is_empty() { &sense.id } else { &sense.gloss });
        }
        said
    }
}

impl Tool for SensesTool {
    fn draw(&self, editor: &Editor) -> Element {
        with_scene(editor, &|scene| self.sheet(editor, scene))
    }

    fn draw_side(&self, editor: &Editor) -> Option<Element> {
        Some(self.chooser(editor))
    }

    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        self.words.first()?;
        match input {
            Input::Key(press) => self.key(editor, press),
            Input::Typed(text) => self.typed(text),
            Input::Click { name, shift } => self.click(editor, name, shift),
            Input::Drag { from, to } | Input::Drop { from, to } => self.drag(editor, from, to),
            Input::Entries { lemma, found } => Some(self.receive(editor, lemma, found)),
            Input::Link { .. } => None,
        }
    }

    fn unanswered(&self, editor: &Editor) -> usize {
        // What a reviewer finds unanswered was left so on purpose.
        let may_leave = editor.is_review() || self.leaves_open_at == Some(editor.edits());
        if may_leave { 0 } else { self.stops(editor).iter().filter(|stop| stop.is_open).count() }
    }

    fn before_submitting(&mut self, editor: &mut Editor) -> Result<(), String> {
        if self.field == Some(Field::Sense) && !self.typed.trim().is_empty() {
            return Err(
                "The sense that you typed is not taken yet. Enter takes it, and Esc discards it.".into()
            );
        }
        let (stops, holds_back) = (self.stops(editor), self.unanswered(editor) > 0);
        let Some(open) = stops.iter().find(|stop| stop.is_open && holds_back) else { return Ok(()) };
        self.move_to(editor, open.target);
        let ways = "Answer, or submit as it is with Shift+Enter or after \"Leave unanswered\".";
        Err(format!("{} {ways}", view::progress(&stops)))
    }

    fn place(&self, _: &Editor) -> Option<Range> {
        self.words.first().map(|_| self.target.range)
    }

    fn go_to(&mut self, editor: &Editor, range: Range) {
        let stops = self.stops(editor);
        let there = stops.iter().find(|stop| stop.target.range == range);
        self.move_to(editor, there.map_or(Target::whole(range), |stop| stop.target));
    }

    fn show_dispute(&mut self, editor: &Editor, dispute: &Dispute) {
        marks(dispute).for_each(|span| self.want_gloss(editor, span));
        let widest = marks(dispute).find(|span| span.range() == dispute.range).or(marks(dispute).next());
        self.move_to(editor, widest.map_or(Target::whole(dispute.range), Target::of));
    }

    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome {
        editor.dispute().inspect(|dispute| self.show_dispute(editor, dispute));
        match self.choices(editor).is_empty() {
            true => {
                self.open(editor, if editor.task.senses.is_empty() { Field::Sense } else { Field::Lemma })
            }
            false => self.highlight(editor, true),
        }
    }

    fn question(&self, editor: &Editor, dispute: &Dispute) -> String {
        let target = only_target(dispute).unwrap_or(Target::whole(dispute.range));
        format!("Which sense of {}?", self.name(editor, target))
    }

    fn describe(&self, editor: &Editor, dispute: &Dispute, option: &Annotation) -> String {
        let mut said = String::new();
        for span in &option.spans {
            said += if said.is_empty() { "" } else { "; " };
            if only_target(dispute).is_none() {
                said = said + &self.name(editor, Target::of(span)) + ": ";
            }
            said += &self.say(editor, span);
        }
        if said.is_empty() { "No answer".into() } else { said }
    }

    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        let keys = &[
            ("1…9", "Choose that sense; with Shift, accept it as well"),
            ("0", "Not in the inventory"),
            ("← →", "Previous or next word"),
            ("Space", "Next unanswered word"),
            ("Shift+← Shift+→", "Make a phrase shorter or longer"),
            ("W", "The word's morphemes in turn"),
            ("↑ ↓", "Go through the senses; Enter chooses"),
            ("M P", "More senses, or the next entry"),
            ("/", "Filter the senses"),
            ("L T", "Look up a lemma, or type a sense"),
            ("Delete", "Clear the answer"),
            ("Shift+Enter", "Submit with words unanswered"),
        ];
        ("Choose", keys)
    }

    fn wanted_lemma(&self) -> Option<&str> {
        self.wanted.first().map(String::as_str)
    }
}

/// What a dispute is on, unless the versions differ in that too.
fn only_target(dispute: &Dispute) -> Option<Target> {
    let first = Target::of(marks(dispute).next()?);
    marks(dispute).all(|span| Target::of(span) == first).then_some(first)
}
