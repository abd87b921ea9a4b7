//! What keys and the pointer do.

use goldlens_drawing::morphology::tokens;
use goldlens_drawing::senses::piece;
use goldlens_model::Range;

use super::choosing::PAGE;
use super::stops::Target;
use super::{Field, SensesTool, view};
use crate::editor::{Editor, Outcome};
use crate::keys::{Command, Press};
use crate::tools::wordwise::{is_forward, quietly, turn};

impl SensesTool {
    pub(super) fn key(&mut self, editor: &mut Editor, press: Press) -> Option<Outcome> {
        let has_just_entered = std::mem::take(&mut self.has_just_entered);
        let action = match press.name() {
            _ if press.control || press.alt => return None,
            "Enter" if self.field.is_some() || self.highlighted.is_some() => {
                self.has_just_entered = true;
                "take"
            }
            "Enter" if press.shift => {
                self.leaves_open_at = Some(editor.edits());
                return None;
            }
            "Enter" if has_just_entered => return Some(Ok(view::progress(&self.stops(editor)))),
            "Escape" if self.field.is_some() || self.highlighted.is_some() || self.lemma.is_some() => "back",
            "ArrowUp" | "ArrowDown" => return Some(self.highlight(editor, press.name() == "ArrowDown")),
            _ if self.field.is_some() => return None,
            "ArrowLeft" | "ArrowRight" => {
                let forward = is_forward(editor, press);
                return Some(if press.shift {
                    self.extend(editor, forward)
                } else {
                    self.step(editor, forward, false)
                });
            }
            " " => return Some(self.step(editor, !press.shift, true)),
            "Delete" | "Backspace" => "clear",
            "/" => "filter",
            "Slash" if !press.shift => "filter",
            _ => match (press.command(), press.letter().filter(|_| !press.shift)) {
                (Some(Command::Label(position)), _) if position % 10 == PAGE => "none",
                (Some(Command::Label(position)), _) => {
                    return Some(self.choose(editor, self.page * PAGE + position % 10, position > PAGE));
                }
                (_, Some('l')) => "lemma",
                (_, Some('t')) => "type",
                (_, Some('m')) => "more",
                (_, Some('w')) => "morpheme",
                (_, Some('p')) => {
                    return Some(self.show_tab(editor, turn(self.tab, self.entries(editor).len(), true)));
                }
                _ => return None,
            },
        };
        self.click(editor, action, false)
    }

    pub(super) fn typed(&mut self, text: &str) -> Option<Outcome> {
        match self.field? {
            Field::Filter => (self.filter, self.page, self.highlighted) = (text.into(), 0, Some(0)),
            _ => (self.typed, self.note) = (text.into(), String::new()),
        }
        Some(quietly())
    }

    pub(super) fn click(&mut self, editor: &mut Editor, name: &str, shift: bool) -> Option<Outcome> {
        let (kind, number) = parted(name);
        Some(match kind {
            "token" | "stop" => {
                let target = self.target_named(editor, name)?;
                self.arrive(editor, if shift { phrase(self.target, target) } else { target })
            }
            "sense" => self.choose(editor, number, shift),
            "none" => self.choose_none(editor),
            "clear" => self.clear(editor),
            "tab" => self.show_tab(editor, number),
            "filter" => self.open(editor, Field::Filter),
            "lemma" => self.open(editor, Field::Lemma),
            "type" => self.open(editor, Field::Sense),
            "back" => self.arrive(editor, self.target),
            "more" => {
                self.page = turn(self.page, self.choices(editor).len().div_ceil(PAGE), true);
                self.highlighted = None;
                Ok(self.announce(editor))
            }
            "morpheme" => {
                let Target { range, morpheme } = self.target;
                let next = Some(morpheme.map_or(0, |number| number + 1));
                // A word's only morpheme is the word, and two ways to say so would make disputes.
                let morpheme = next.filter(|_| piece(&self.words, range, next.max(Some(1))).is_some());
                self.arrive(editor, Target { range, morpheme })
            }
            "leave" => {
                self.leaves_open_at = Some(editor.edits()).filter(|&now| self.leaves_open_at != Some(now));
                quietly()
            }
            "take" => match self.field {
                Some(Field::Sense) => self.take_typed_sense(editor),
                Some(Field::Lemma) => {
                    let lemma = Some(self.typed.trim()).filter(|lemma| !lemma.is_empty())?;
                    self.wanted.insert(0, lemma.into());
                    self.note = "Looking it up…".into();
                    quietly()
                }
                _ if self.choices(editor).is_empty() => Err("No sense matches. Esc shows them all.".into()),
                _ => self.choose(editor, self.highlighted?, false),
            },
            _ => return None,
        })
    }

    pub(super) fn drag(&mut self, editor: &Editor, from: &str, to: &str) -> Option<Outcome> {
        // Stops are renumbered as the phrase grows, and tokens are not.
        let token = |name: &str| self.target_named(editor, name).filter(|_| name.starts_with("token"));
        Some(self.arrive(editor, phrase(token(from)?, token(to)?)))
    }

    fn target_named(&self, editor: &Editor, name: &str) -> Option<Target> {
        let stops = self.stops(editor);
        match parted(name) {
            ("stop", number) => Some(stops.get(number)?.target),
            ("token", number) => {
                let token = *tokens(&self.words).get(number)?;
                let own = stops.iter().find(|stop| stop.target.range == token);
                Some(own.map_or(Target::whole(token), |stop| stop.target))
            }
            _ => None,
        }
    }

    fn arrive(&mut self, editor: &Editor, target: Target) -> Outcome {
        self.move_to(editor, target);
        Ok(self.announce(editor))
    }

    fn step(&mut self, editor: &Editor, forward: bool, to_open: bool) -> Outcome {
        let stops = self.stops(editor);
        let mut at = stops.iter().position(|stop| stop.target == self.target).unwrap_or(0);
        for _ in 0..stops.len() {
            at = turn(at, stops.len(), forward);
            if stops[at].is_open || !to_open {
                return self.arrive(editor, stops[at].target);
            }
        }
        Ok(view::progress(&stops))
    }

    /// Moves the end of the phrase by a token.
    fn extend(&mut self, editor: &Editor, forward: bool) -> Outcome {
        let (tokens, Range { start, end }) = (tokens(&self.words), self.target.range);
        let last = tokens.iter().position(|token| token.end >= end).unwrap_or(0);
        let last = tokens.get(last.wrapping_add_signed(if forward { 1 } else { -1 }));
        let end = last.filter(|token| token.end > start).map_or(end, |token| token.end);
        self.arrive(editor, Target::whole(Range { start, end }))
    }

    pub(super) fn highlight(&mut self, editor: &Editor, forward: bool) -> Outcome {
        let choices = self.choices(editor);
        let at = self.highlighted.map_or(self.page * PAGE, |at| turn(at, choices.len(), forward));
        let (_, sense) = choices.get(at).ok_or("")?;
        let said = format!("{} ({})", sense.gloss, sense.id);
        (self.highlighted, self.page) = (Some(at), at / PAGE);
        Ok(said)
    }

    fn show_tab(&mut self, editor: &Editor, tab: usize) -> Outcome {
        (self.tab, self.page, self.highlighted) = (tab, 0, None);
        Ok(self.announce(editor))
    }

    pub(super) fn open(&mut self, editor: &Editor, field: Field) -> Outcome {
        self.typed = if field == Field::Lemma { self.name(editor, self.target) } else { String::new() };
        (self.field, self.filter, self.note) = (Some(field), String::new(), String::new());
        (self.page, self.highlighted) = (0, (field == Field::Filter).then_some(0));
        quietly()
    }
}

fn parted(name: &str) -> (&str, usize) {
    name.split_once(':').map_or((name, 0), |(kind, number)| (kind, number.parse().unwrap_or(0)))
}

fn phrase(from: Target, to: Target) -> Target {
    Target::whole(from.range.union(to.range))
}
