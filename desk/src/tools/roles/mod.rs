//! The editor of semantic roles: one predicate at a time, and a selection of words that is given a role in it.

mod edits;
mod selecting;
mod sense;
#[cfg(test)]
mod tests;
mod view;

use goldlens_drawing::Element;
use goldlens_drawing::roles::{Frame, Stretch, arguments, form_of_part, frames, stretch_of};
use goldlens_model::vocabulary::{PREDICATE, SENSE};
use goldlens_model::{Annotation, Dispute, DisputeKind, Range, Span, Subject, Word};

use self::sense::SenseField;
use super::label_picker::LabelPicker;
use super::word_row::{after_arrow, key_panel, number_in};
use super::wordwise::with_scene;
use super::{Input, Tool};
use crate::adjudication::marks;
use crate::editor::{Editor, Outcome};
use crate::keys::Press;

pub struct RolesTool {
    words: Vec<Word>,
    /// The selection runs from the one word to the other.
    anchor: usize,
    cursor: usize,
    /// Where the predicate at hand is. Undo may have taken it away, and a dispute may not have put it there yet.
    predicate: Option<Span>,
    picker: Option<LabelPicker>,
    sense: Option<SenseField>,
    /// Whether the last key was one that answered a question. An Enter after it must not submit.
    has_just_answered: bool,
}

impl RolesTool {
    pub fn new(editor: &Editor) -> Self {
        let words = editor.task.words(&Annotation::default());
        let mut tool = Self {
            words,
            anchor: 0,
            cursor: 0,
            predicate: None,
            picker: None,
            sense: None,
            has_just_answered: false,
        };
        frames(editor.annotation()).first().map(|frame| tool.turn_to(editor, frame));
        tool
    }

    /// The frame at hand.
    fn frame<'a>(&self, editor: &'a Editor) -> Option<Frame<'a>> {
        let predicate = predicate_at(editor.annotation(), self.predicate.as_ref()?)?;
        Some(Frame { predicate, arguments: arguments(editor.annotation(), predicate.id.as_deref()) })
    }

    fn wording(&self, editor: &Editor, span: &Span) -> String {
        form_of_part(&self.words, span).map_or_else(|| editor.words(span), String::from)
    }

    fn describe_arguments(&self, editor: &Editor, arguments: &[(&Span, &str)]) -> String {
        let said =
            |(span, role): &(&Span, &str)| format!("{role} “\u{2068}{}\u{2069}”", self.wording(editor, span));
        arguments.iter().map(said).collect::<Vec<_>>().join(", ")
    }

    fn describe_frame(&self, editor: &Editor, frame: &Frame) -> String {
        let (words, sense) = (self.wording(editor, frame.predicate), frame.predicate.feature(SENSE));
        let sense = sense.map(|sense| format!(" ({sense})")).unwrap_or_default();
        let colon = if frame.arguments.is_empty() { "" } else { ": " };
        format!("Predicate {words}{sense}{colon}{}", self.describe_arguments(editor, &frame.arguments))
    }

    fn close(&mut self) {
        (self.picker, self.sense) = (None, None);
    }

    fn press(&mut self, editor: &mut Editor, press: Press) -> Option<Outcome> {
        let (first, last) = if press.shift { (self.cursor, self.cursor) } else { self.selection() };
        // An arrow leaves a selection by the edge that it points to.
        let step = |from| after_arrow(editor, &self.words, from, press);
        if let Some(word) = step(first).filter(|&word| word <= first).or_else(|| step(last)) {
            (self.anchor, self.cursor) = (if press.shift { self.anchor } else { word }, word);
            return Some(self.describe_selection(editor));
        }
        let typed_picker = self.picker.as_ref().is_some_and(|picker| !picker.typed.is_empty());
        if let Some(digit) = press.digit().filter(|&digit| digit <= 5 && !typed_picker) {
            return Some(self.give_role(editor, &format!("ARG{digit}")));
        }
        let action = match (&mut self.picker, press.name(), press.letter(), press.shift) {
            (Some(_), "Escape", ..) => "cancel",
            (Some(_), "Enter" | " ", ..) => "take",
            (Some(picker), ..) => return picker.press(editor, press),
            (_, "ArrowUp", ..) => "grow",
            (_, "ArrowDown", ..) => "shrink",
            (_, "Delete" | "Backspace", ..) => "remove",
            (_, " ", ..) | (_, _, Some('t'), false) => "role",
            (_, _, Some('p'), false) => "predicate",
            (_, _, Some('s'), false) => "sense",
            (_, _, Some('n'), back) => return Some(self.step_predicate(editor, back)),
            (_, _, Some('m'), back) => return Some(self.step_phrase(editor, back)),
            _ => return None,
        };
        self.act(editor, action)
    }

    /// Does what the button or the part of the picture with this name does.
    fn act(&mut self, editor: &mut Editor, name: &str) -> Option<Outcome> {
        let count = self.words.len();
        if let Some(index) = number_in(name, "sense", usize::MAX) {
            return Some(self.take_sense(editor, Some(index)));
        }
        if let Some(index) = number_in(name, "frame", usize::MAX) {
            return Some(self.turn_to(editor, frames(editor.annotation()).get(index)?));
        }
        if let Some((first, last)) = name.split_once("..") {
            self.sense = None;
            return Some(self.select(editor, (number_in(first, "", count)?, number_in(last, "", count)?)));
        }
        Some(match name {
            "cancel" => {
                self.close();
                self.describe_selection(editor)
            }
            "more" => {
                self.picker.as_mut()?.shows_all = true;
                Ok(String::new())
            }
            "take" => match &self.picker {
                Some(picker) => picker.chosen(editor).and_then(|role| self.give_role(editor, &role)),
                None => self.take_sense(editor, None),
            },
            "grow" => self.grow(editor),
            "shrink" => self.shrink(editor),
            "remove" => self.remove(editor),
            "role" => self.ask_role(editor),
            "predicate" => self.mark_predicate(editor),
            "sense" => self.ask_sense(editor),
            "next" => self.step_predicate(editor, false),
            _ => self.give_role(editor, name.strip_prefix("label:")?),
        })
    }

    /// The predicate that a dispute is about.
    fn disputed_predicate<'a>(editor: &'a Editor, dispute: &'a Dispute) -> Option<&'a Span> {
        let work = editor.annotation();
        match &dispute.subject {
            Subject::ArcsOver(id, _) => {
                let disputes = editor.review.iter().flat_map(|review| &review.diff.disputes);
                work.span(id).or_else(|| disputes.flat_map(marks).find(|span| span.id.as_ref() == Some(id)))
            }
            _ => {
                let offered = || marks(dispute).filter(|span| span.label == PREDICATE);
                offered().find_map(|span| predicate_at(work, span)).or_else(|| offered().next())
            }
        }
    }
}

fn predicate_at<'a>(annotation: &'a Annotation, place: &Span) -> Option<&'a Span> {
    annotation.spans.iter().find(|span| span.label == PREDICATE && span.is_at(place))
}

/// An option's arguments, whichever predicate they are of.
fn offered_arguments(option: &Annotation) -> Vec<(&Span, &str)> {
    arguments(option, option.arcs.first().map(|arc| arc.from.as_str()))
}

fn overlap(a: Stretch, b: Stretch) -> bool {
    a.0 <= b.1 && b.0 <= a.1
}

impl Tool for RolesTool {
    fn draw(&self, editor: &Editor) -> Element {
        with_scene(editor, &|scene| self.sheet(editor, scene))
    }

    fn draw_side(&self, _: &Editor) -> Option<Element> {
        Some(key_panel(self.keys()))
    }

    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let count = Some(self.words.len()).filter(|&count| count > 0)?;
        let word = |name| number_in(name, "w", count);
        let is_asking = self.sense.is_some() || self.picker.is_some();
        let is_enter = matches!(input, Input::Key(press) if press.name() == "Enter");
        let answers = is_asking && (is_enter || matches!(input, Input::Typed(_)));
        if !matches!(input, Input::Entries { .. })
            && std::mem::replace(&mut self.has_just_answered, answers)
            && is_enter
            && !is_asking
        {
            return Some(Err("That is taken. Enter once more submits the sentence.".into()));
        }
        let (anchor, cursor) = match input {
            Input::Key(press) if press.control || press.alt => return None,
            Input::Key(press) if self.sense.is_some() => return self.press_in_sense(editor, press),
            Input::Key(press) => return self.press(editor, press),
            Input::Typed(text) => return self.type_sense(editor, text),
            Input::Entries { lemma, found } => return self.sense.as_mut()?.receive(lemma, found),
            Input::Click { name, shift } => match word(name) {
                Some(word) => (if shift { self.anchor } else { word }, word),
                None => return self.act(editor, name),
            },
            Input::Drag { from, to } | Input::Drop { from, to } => (word(from)?, word(to)?),
            Input::Link { .. } => return None,
        };
        (self.anchor, self.cursor, self.sense) = (anchor, cursor, None);
        Some(self.describe_selection(editor))
    }

    fn place(&self, _: &Editor) -> Option<Range> {
        Some(self.words.get(self.anchor)?.range.union(self.words[self.cursor].range))
    }

    fn go_to(&mut self, editor: &Editor, range: Range) {
        self.close();
        let span = Span::new(range, "");
        (self.anchor, self.cursor) = stretch_of(&self.words, &span).unwrap_or(self.selection());
        if predicate_at(editor.annotation(), &span).is_some() {
            self.predicate = Some(span);
        }
    }

    fn show_dispute(&mut self, editor: &Editor, dispute: &Dispute) {
        self.go_to(editor, dispute.range);
        self.predicate = Self::disputed_predicate(editor, dispute).cloned();
    }

    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome {
        let dispute = editor.dispute().ok_or("")?;
        self.show_dispute(editor, dispute);
        match dispute.kind {
            DisputeKind::Arc => self.ask_role(editor),
            DisputeKind::Feature => self.ask_sense(editor),
            _ => Ok("Select the predicate's words, and press P.".into()),
        }
    }

    fn question(&self, editor: &Editor, dispute: &Dispute) -> String {
        let predicate = Self::disputed_predicate(editor, dispute).map(|span| self.wording(editor, span));
        let asked = match dispute.kind {
            _ if predicate.is_none() => return "Keep these words?".into(),
            DisputeKind::Arc => "Which argument of",
            DisputeKind::Feature => "Which sense of",
            DisputeKind::Missing => "A predicate at",
            _ => "Which words for the predicate at",
        };
        format!("{asked} “{}”?", predicate.unwrap_or_default())
    }

    fn describe(&self, editor: &Editor, dispute: &Dispute, option: &Annotation) -> String {
        let said: Vec<String> =
            frames(option).iter().map(|frame| self.describe_frame(editor, frame)).collect();
        match (said.is_empty(), option.arcs.is_empty(), dispute.kind) {
            (false, ..) => said.join("; "),
            (_, false, _) => self.describe_arguments(editor, &offered_arguments(option)),
            (.., DisputeKind::Arc) => "No argument here".into(),
            _ => "Not a predicate".into(),
        }
    }

    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        let keys = &[
            ("← →", "Move to a word"),
            ("Shift+← Shift+→", "Select a phrase"),
            ("↑ ↓", "Grow to the subtree, or back to its head"),
            ("P", "Mark a predicate"),
            ("S", "Give its sense"),
            ("0…5", "ARG0 to ARG5"),
            ("Space", "Any role, by name: tmp, loc"),
            ("N Shift+N", "Next or previous predicate"),
            ("M Shift+M", "Phrases that are already arguments"),
            ("Delete", "Remove the argument or predicate"),
        ];
        ("Role keys", keys)
    }

    fn wanted_lemma(&self) -> Option<&str> {
        self.sense.as_ref().map(SenseField::lemma).filter(|lemma| !lemma.is_empty())
    }
}
