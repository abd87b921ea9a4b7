//! What each key, button and gesture does. A key stands for the button of the same name.

use goldlens_drawing::prose::named_range;
use goldlens_drawing::zero_anaphora::Target;
use goldlens_model::{Offset, Range};

use super::{Pointing, REACH, ZeroAnaphoraTool, kinds};
use crate::editor::{Editor, Outcome};
use crate::keys::Press;
use crate::tools::word_cursor::numbered;
use crate::tools::{Input, Tool};

impl ZeroAnaphoraTool {
    pub(super) fn respond(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let word = |name| named_range(name, "w");
        match (input, self.pointing) {
            (Input::Drag { from, to }, None) if from != to && !from.is_empty() => {
                self.go_on(editor, word(from).filter(|word| word.start >= Offset::ZERO)?);
                self.pointing = Some(Pointing::ByDragging);
                return self.respond(editor, input).or(Some(Ok(String::new())));
            }
            (Input::Drag { to, .. }, Some(Pointing::ByDragging)) => {
                self.cursor.select(word(to)?);
                return Some(Ok(String::new()));
            }
            (Input::Drop { to, .. }, Some(Pointing::ByDragging)) => {
                self.pointing = None;
                self.cursor.select(self.word);
                return match word(to).filter(|&to| to != self.word) {
                    Some(words) => Some(self.point(editor, &Target::Words(words))),
                    None => to.starts_with("offer").then(|| self.act(editor, to))?,
                };
            }
            _ if self.cursor.handle(input) => return Some(self.follow_cursor(editor, input)),
            _ => {}
        }
        match input {
            Input::Key(press) if press.control || press.alt => None,
            Input::Key(press) => match press.digit() {
                Some(digit) => Some(self.take_offer(editor, if digit == 0 { 10 } else { digit })),
                None => self.act(editor, action(press, self.pointing.is_some())?),
            },
            Input::Click { name, .. } => self.act(editor, name),
            _ => None,
        }
    }

    fn follow_cursor(&mut self, editor: &mut Editor, input: Input) -> Outcome {
        let range = self.cursor.range();
        let is_chosen = match input {
            Input::Click { name, shift } => !shift && named_range(name, "w").is_some(),
            input => matches!(input, Input::Drop { .. }),
        };
        match self.pointing {
            Some(_) if is_chosen => self.point(editor, &Target::Words(range)),
            Some(_) => {
                let needed = (REACH / 3 - range.start.0 + REACH - 1) / REACH * REACH;
                self.reach = self.reach.max(needed);
                Ok(self.cursor.text())
            }
            None if range.start >= Offset::ZERO => Ok(self.go_on(editor, range)),
            None => {
                self.cursor.select(self.word);
                let hint = "Choose the predicate first, and then Insert.";
                if is_chosen { Err(hint.into()) } else { Ok(self.describe_word(editor)) }
            }
        }
    }

    /// Goes to a word, and leaves as much of the context in view, so that nothing moves under the pointer.
    fn go_on(&mut self, editor: &Editor, range: Range) -> String {
        let reach = self.reach;
        self.go_to(editor, range);
        self.reach = reach;
        self.describe_word(editor)
    }

    fn act(&mut self, editor: &mut Editor, name: &str) -> Option<Outcome> {
        if let Some(number) = numbered(name, "offer ") {
            return Some(self.take_offer(editor, number));
        }
        if let Some(span) = numbered(name, "dropped ").and_then(|index| editor.spans().get(index)) {
            self.use_kind(editor, &span.label);
            return Some(Ok(self.go_on(editor, span.range())));
        }
        if let Some(index) = numbered(name, "dispute ") {
            let outcome = editor.show_dispute(index);
            self.show_dispute(editor, editor.dispute()?);
            return Some(outcome);
        }
        Some(match name {
            "insert" => self.begin_pointing(editor),
            "take" => self.point(editor, &Target::Words(self.cursor.range())),
            "cancel" => {
                self.go_to(editor, self.word);
                Ok(self.describe_word(editor))
            }
            "remove" => self.remove(editor),
            "kind" => {
                self.kind = (self.kind + 1) % kinds(editor).len().max(1);
                Ok(format!("Dropped {}", self.kind(editor)))
            }
            "more" => {
                self.reach = self.reach.saturating_mul(3).min(-self.origin.0).max(REACH);
                Ok("More of the earlier text is shown".into())
            }
            "next predicate" | "previous predicate" => {
                let found = step(&self.predicates, self.word, name.starts_with('n'));
                let none = "No predicates are known here. Move with the arrows.";
                found.map(|word| self.go_on(editor, word)).ok_or_else(|| none.into())
            }
            "next" | "previous" => {
                let dropped = editor.spans().iter().filter(|span| span.range().is_empty());
                let words: Vec<Range> = dropped.map(|span| self.word_at(span.start)).collect();
                let found = step(&words, self.word, name == "next");
                found.map(|word| self.go_on(editor, word)).ok_or_else(|| "Nothing is inserted yet.".into())
            }
            _ => return None,
        })
    }

    fn take_offer(&mut self, editor: &mut Editor, number: usize) -> Outcome {
        let offers = self.offers(editor);
        let target =
            offers.get(number.wrapping_sub(1)).ok_or_else(|| format!("Nothing has the number {number}."))?;
        self.point(editor, target)
    }

    /// The cursor starts on the antecedent that there is, or else just before the predicate.
    pub(super) fn begin_pointing(&mut self, editor: &Editor) -> Outcome {
        let dropped = self.dropped(editor).map(|index| &editor.spans()[index]);
        let start = match dropped.and_then(|dropped| Target::from(dropped, editor.annotation())) {
            Some(Target::Words(words)) => Some(words),
            _ => self.cursor.words.iter().copied().rfind(|word| word.end <= self.word.start),
        };
        self.cursor.select(start.unwrap_or(self.word));
        self.pointing = Some(Pointing::BySelecting);
        Ok(format!("What does the {} stand for? {}", self.kind(editor), self.cursor.text()))
    }
}

/// The next or the last of `words` from `from`, going round.
fn step(words: &[Range], from: Range, is_forward: bool) -> Option<Range> {
    match is_forward {
        true => words.iter().find(|word| word.start > from.start).or(words.first()).copied(),
        false => words.iter().rfind(|word| word.start < from.start).or(words.last()).copied(),
    }
}

fn action(press: Press, is_pointing: bool) -> Option<&'static str> {
    Some(match (press.name(), press.letter(), press.shift) {
        (" " | "Enter", ..) if is_pointing => "take",
        ("Escape", ..) if is_pointing => "cancel",
        (" ", ..) => "insert",
        ("Delete" | "Backspace", ..) => "remove",
        (_, Some('t'), false) => "kind",
        (_, Some('v'), false) => "next predicate",
        (_, Some('v'), true) => "previous predicate",
        (_, Some('m'), false) => "next",
        (_, Some('m'), true) => "previous",
        _ => return None,
    })
}
