//! Morphology: a grid of tokens, and a field below the current one in which its analysis is typed.

mod analyses;
mod entry;
mod hangul;
mod notation;
#[cfg(test)]
mod tests;
mod view;

use goldlens_drawing::Element;
use goldlens_drawing::morphology::{other_features, spans_on, tokens};
use goldlens_model::vocabulary::{FORM, MORPHEMES};
use goldlens_model::{Annotation, Dispute, Range};

use super::word_row::turn_to_open_dispute;
use super::wordwise::{is_forward, quietly, turn, with_scene};
use super::{Input, Tool};
use crate::editor::{Editor, Outcome};
use crate::keys::{Command, Press};

#[derive(Default)]
pub struct MorphologyTool {
    tokens: Vec<Range>,
    token: Range,
    slot: Slot,
    is_open: bool,
    /// What was typed and is not yet in the work.
    typings: Vec<Typing>,
    /// Which earlier analysis fills the field until something is typed.
    offer: usize,
    /// Among the completions.
    highlighted: usize,
    fault: String,
    /// Whether Enter has just closed the field, so that one more may be a slip.
    has_just_closed: bool,
}

/// What the field is for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Slot {
    #[default]
    Segments,
    /// A word of the token, and one of the schema's features.
    Feature { part: usize, feature: usize },
}

struct Typing {
    token: Range,
    slot: Slot,
    text: String,
}

impl MorphologyTool {
    pub fn new(editor: &Editor) -> Self {
        let tokens = tokens(&editor.task.words(editor.annotation()));
        let mut tool = Self { token: tokens.first().copied().unwrap_or_default(), tokens, ..Self::default() };
        let asked = editor.task.exchanges.last().and_then(|exchange| exchange.span);
        match (asked, tool.unfilled(editor).first()) {
            (Some(asked), _) => tool.go_to(editor, asked),
            (_, Some(&first)) if !editor.is_review() && !editor.is_proposed() => {
                tool.open(first, Slot::Segments)
            }
            _ => {}
        }
        tool
    }

    /// From the current token on, wrapping round.
    fn unfilled(&self, editor: &Editor) -> Vec<Range> {
        let (before, after) = self.tokens.split_at(self.position());
        let tokens = after.iter().chain(before).copied();
        tokens.filter(|&token| !analyses::is_analysed(spans_on(editor.spans(), token))).collect()
    }

    fn position(&self) -> usize {
        self.tokens.iter().position(|&token| token == self.token).unwrap_or(0)
    }

    fn open(&mut self, token: Range, slot: Slot) {
        (self.token, self.slot, self.is_open) = (token, slot, true);
        (self.offer, self.highlighted, self.fault) = (0, 0, String::new());
    }

    fn close(&mut self) {
        self.typings.retain(|typing| !typing.text.trim().is_empty());
        (self.is_open, self.slot) = (false, Slot::Segments);
    }

    /// Goes elsewhere. What was typed is taken if it can be, and otherwise waits where it is.
    fn leave_for(&mut self, editor: &mut Editor, token: Range, slot: Slot) -> Outcome {
        let said = self.take_typed(editor);
        self.close();
        self.open(token, slot);
        Ok(said + &self.announce(editor))
    }

    fn take_typed(&mut self, editor: &mut Editor) -> String {
        if self.is_open && self.typed().is_some() {
            self.take(editor).unwrap_or_default()
        } else {
            String::new()
        }
    }

    fn announce(&self, editor: &Editor) -> String {
        let analysis = notation::line(spans_on(editor.spans(), self.token), false);
        let (position, count) = (self.position() + 1, self.tokens.len());
        format!("{}, word {position} of {count}. {analysis}", editor.passage.text(self.token))
    }

    /// Takes the field, and goes to the token's next feature or to the next token that needs work.
    fn enter(&mut self, editor: &mut Editor, to_feature: bool) -> Outcome {
        self.complete(editor, false);
        let said = self.take(editor)?;
        let slots = self.slots(editor);
        let next = slots.iter().position(|&slot| slot == self.slot).map_or(0, |at| at + 1);
        if let Some(&slot) = slots.get(next).filter(|_| to_feature) {
            self.open(self.token, slot);
            return Ok(said);
        }
        self.close();
        match self.unfilled(editor).first().filter(|_| editor.undecided() == 0) {
            Some(&next) => self.open(next, Slot::Segments),
            None => {
                self.has_just_closed = true;
                if let Some(next) = turn_to_open_dispute(self, editor) {
                    return Ok(said + next.trim_start_matches(". "));
                }
            }
        }
        Ok(said + &if self.is_open { self.announce(editor) } else { self.progress(editor) })
    }

    fn clear(&mut self, editor: &mut Editor) -> Outcome {
        let (token, typings) = (self.token, self.typings.len());
        self.typings.retain(|typing| typing.token != token);
        if self.typings.len() < typings {
            return Ok("Typing discarded".into());
        }
        entry::put(editor, token, &[])?;
        Ok(format!("{} cleared", editor.passage.text(token)))
    }

    fn key_in_field(&mut self, editor: &mut Editor, press: Press) -> Option<Outcome> {
        Some(match press.name() {
            "Enter" => self.enter(editor, press.shift),
            "Escape" => {
                self.close();
                Ok(self.announce(editor))
            }
            "Tab" => match (!press.shift).then(|| self.complete(editor, true)).flatten() {
                Some(tag) => Ok(tag),
                None => {
                    let next = self.position().wrapping_add_signed(if press.shift { -1 } else { 1 });
                    let Some(&token) = self.tokens.get(next) else {
                        // Past either end, Tab leaves the grid.
                        self.take_typed(editor);
                        self.close();
                        return Some(Ok(self.announce(editor)));
                    };
                    self.leave_for(editor, token, Slot::Segments)
                }
            },
            "ArrowUp" | "ArrowDown" => {
                let (entry, forward) = (self.entry(editor), press.name() == "ArrowDown");
                match entry.is_typed {
                    true => self.highlighted = turn(self.highlighted, entry.completions.len(), forward),
                    false => self.offer = turn(self.offer, entry.offers.len(), forward),
                }
                quietly()
            }
            // With nothing typed, the field has nothing of its own to undo.
            _ => match press.command().filter(|_| self.typed().is_none_or(str::is_empty))? {
                Command::Undo => self.follow(editor, Editor::undo),
                Command::Redo => self.follow(editor, Editor::redo),
                _ => return None,
            },
        })
    }

    /// Undoes or redoes, and goes to the token that changes.
    fn follow(&mut self, editor: &mut Editor, travel: fn(&mut Editor) -> Outcome) -> Outcome {
        let before = editor.spans().to_vec();
        let said = travel(editor)?;
        let has_changed = |token: &Range| spans_on(&before, *token) != spans_on(editor.spans(), *token);
        self.close();
        self.open(self.tokens.iter().copied().find(has_changed).unwrap_or(self.token), Slot::Segments);
        self.is_open = editor.undecided() == 0;
        Ok(said)
    }

    fn key_in_grid(&mut self, editor: &mut Editor, press: Press, has_just_closed: bool) -> Option<Outcome> {
        let (at, count) = (self.position(), self.tokens.len());
        let next = match press.name() {
            _ if press.control || press.alt => return None,
            "ArrowLeft" | "ArrowRight" => turn(at, count, is_forward(editor, press)),
            "Home" => 0,
            "End" => count - 1,
            " " | "F2" => return Some(self.leave_for(editor, self.token, Slot::Segments)),
            "Delete" | "Backspace" => return Some(self.clear(editor)),
            "Enter" if editor.undecided() > 0 => return None,
            "Enter" if has_just_closed => return Some(Ok(self.progress(editor))),
            "Enter" if self.typings.is_empty() => {
                let next = *self.unfilled(editor).first()?;
                return Some(self.leave_for(editor, next, Slot::Segments));
            }
            _ => {
                let slot = *self.slots(editor).get(press.digit()?.checked_sub(1)?)?;
                return Some(self.leave_for(editor, self.token, slot));
            }
        };
        self.token = self.tokens[next];
        Some(Ok(self.announce(editor)))
    }

    fn click(&mut self, editor: &mut Editor, name: &str) -> Option<Outcome> {
        let (kind, which) = name.split_once(':').unwrap_or((name, ""));
        let number = which.parse::<usize>().unwrap_or(0);
        Some(match kind {
            "token" => self.leave_for(editor, *self.tokens.get(number)?, Slot::Segments),
            "slot" => self.leave_for(editor, self.token, *self.slots(editor).get(number)?),
            "take" => self.enter(editor, false),
            "clear" => self.clear(editor),
            "offer" => {
                self.set_typed(None);
                self.offer = number;
                self.enter(editor, false)
            }
            "tag" => {
                if !self.is_open {
                    self.open(self.token, Slot::Segments);
                }
                self.insert_tag(editor, which);
                if self.typed() == Some(which) { self.enter(editor, false) } else { Ok(which.into()) }
            }
            _ => return None,
        })
    }
}

impl Tool for MorphologyTool {
    fn draw(&self, editor: &Editor) -> Element {
        with_scene(editor, &|scene| self.sheet(editor, scene))
    }

    fn draw_side(&self, editor: &Editor) -> Option<Element> {
        Some(self.side(editor))
    }

    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        self.tokens.first()?;
        let has_just_closed = std::mem::take(&mut self.has_just_closed);
        match input {
            Input::Key(press) if self.is_open => self.key_in_field(editor, press),
            Input::Key(press) => self.key_in_grid(editor, press, has_just_closed),
            // An input method may finish after its field has closed.
            Input::Typed(text) if self.is_open => {
                self.set_typed(Some(text));
                Some(quietly())
            }
            Input::Click { name, .. } => self.click(editor, name),
            _ => None,
        }
    }

    fn before_submitting(&mut self, editor: &mut Editor) -> Result<(), String> {
        self.take_typed(editor);
        self.close();
        if let Some(&Typing { token, slot, .. }) = self.typings.first() {
            self.open(token, slot);
            return Err(
                "What you typed here is not taken yet. Enter takes it; Esc, then Delete, discards it.".into(),
            );
        }
        match self.unfilled(editor).first().filter(|_| editor.schema.constraints.every_word) {
            Some(&token) => self.open(token, Slot::Segments),
            None => return Ok(()),
        }
        Err(format!("Analyse every word first. {}", self.progress(editor)))
    }

    fn place(&self, _: &Editor) -> Option<Range> {
        self.tokens.first().map(|_| self.token)
    }

    fn go_to(&mut self, _: &Editor, range: Range) {
        self.close();
        self.token = self.tokens.iter().copied().find(|token| token.end > range.start).unwrap_or(self.token);
    }

    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome {
        editor.dispute().inspect(|dispute| self.go_to(editor, dispute.range));
        self.leave_for(editor, self.token, Slot::Segments)
    }

    fn question(&self, editor: &Editor, dispute: &Dispute) -> String {
        format!("Which analysis of {}?", editor.passage.text(dispute.range))
    }

    fn describe(&self, _: &Editor, _: &Dispute, option: &Annotation) -> String {
        let mut said =
            if option.is_empty() { "No word here".into() } else { notation::line(&option.spans, false) };
        for span in &option.spans {
            let form = span.feature(FORM).filter(|form| *form != analyses::spelt(span.segments(MORPHEMES)));
            let features = format!("{} {}", form.unwrap_or_default(), other_features(span));
            if features != " " {
                said = said + " · " + features.trim();
            }
        }
        said
    }

    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        let keys = &[
            ("Enter", "Take the word, and go to the next without an analysis"),
            ("Shift+Enter", "Take it, and go to its next feature"),
            ("Tab Shift+Tab", "Complete the tag, or go to the neighbouring word"),
            ("↑ ↓", "Another completion, or another earlier analysis"),
            ("← → Home End", "Move, when the field is closed"),
            ("Space", "Open the field"),
            ("1…9", "Edit that feature"),
            ("Delete", "Discard the typing, or clear the word"),
        ];
        ("Analyse", keys)
    }
}
