//! The text with its cursor, the numbered senses below it, and the keys beside it.

use goldlens_drawing::senses::{about, column, is_outside_inventory, line, mark, piece, sense_names};
use goldlens_drawing::{Element, Scene, element};
use goldlens_model::vocabulary::{OTHER_SENSES, SENSE};
use goldlens_model::{Range, Span};

use super::choosing::PAGE;
use super::stops::{Stop, Target};
use super::{Field, SensesTool};
use crate::editor::Editor;
use crate::tools::wordwise::{button, field, hints, pressable, text, versions, with_dispute_marks};

const NO_INVENTORY: &str =
    "No inventory is loaded, or it has none of these words. You can still type a sense.";

pub fn progress(stops: &[Stop]) -> String {
    match stops.iter().filter(|stop| stop.is_open).count() {
        0 if stops.iter().all(|stop| stop.entries.is_empty()) => NO_INVENTORY.into(),
        0 => "Every offered word is answered.".into(),
        1 => "1 offered word is unanswered.".into(),
        open => format!("{open} offered words are unanswered."),
    }
}

impl SensesTool {
    pub(super) fn sheet(&self, editor: &Editor, scene: &Scene) -> Element {
        let stops = self.stops(editor);
        let (mut line, mut number) = (line(scene), 0);
        for (index, stops) in stops.chunk_by(|a, b| a.token == b.token).enumerate() {
            let token = stops[0].token;
            let mut column = column(scene, token)
                .class_if(token.overlaps(self.target.range), "current")
                .set("data-name", &format!("token:{index}"));
            for stop in stops {
                let is_current = stop.target == self.target;
                if is_current {
                    column = column.set("data-follow", &"");
                }
                let about = about(scene, token, stop.target.range, stop.target.morpheme);
                let mark = match stop.answer {
                    Some(span) => Some(self.answer_mark(&about, stop.entries, span)),
                    None if stop.is_open => Some(mark(&about, "?", false).class_if(true, "open")),
                    None => (is_current && !about.is_empty()).then(|| mark(&about, "", true)),
                };
                if let Some(mark) = mark {
                    let mark = mark.class_if(is_current, "current");
                    let is_plain = about.is_empty();
                    column = column.child(if is_plain {
                        mark
                    } else {
                        mark.set("data-name", &format!("stop:{number}"))
                    });
                }
                number += 1;
            }
            let versions = versions(editor, token, &|spans| self.option(editor, scene, token, spans));
            line = line.child(with_dispute_marks(editor, token, column).children(versions));
        }
        let keys = [("1…9", "choose"), ("← →", "any word"), ("Space", "next unanswered"), ("⇧→", "phrase")];
        element("div", "sense").child(line).child(self.status(editor, &stops)).child(hints(&keys))
    }

    fn status(&self, editor: &Editor, stops: &[Stop]) -> Element {
        let status = element("div", "wordwise-status");
        // Words in dispute have no answer yet, and the desk counts those.
        if editor.review.is_some() && editor.undecided() > 0 {
            return status;
        }
        let may_leave = stops.iter().any(|stop| stop.is_open) && !editor.is_review();
        let advice = if self.has_just_entered && !may_leave { " Enter twice submits." } else { "" };
        let status = status.child(text("p", "wordwise-progress", &(progress(stops) + advice)));
        let leave =
            pressable("button", "leave").set("aria-pressed", &(self.leaves_open_at == Some(editor.edits())));
        if may_leave { status.child(leave.text("Leave unanswered")) } else { status }
    }

    fn answer_mark(&self, about: &str, entries: &[goldlens_model::Entry], span: &Span) -> Element {
        let names = sense_names(span);
        let gloss = self.gloss(entries, span).unwrap_or(&names);
        mark(about, gloss, is_outside_inventory(span)).set("title", &format!("{gloss} ({names})"))
    }

    fn option(&self, editor: &Editor, scene: &Scene, token: Range, spans: &[Span]) -> Element {
        let mut marks = element("div", "sense-word");
        for span in spans {
            let about = about(scene, token, span.range(), span.morpheme);
            marks = marks.child(self.answer_mark(&about, Target::of(span).entries(editor), span));
        }
        marks
    }

    pub(super) fn chooser(&self, editor: &Editor) -> Element {
        let (entries, choices) = (self.entries(editor), self.choices(editor));
        let name = self.name(editor, self.target);
        let mut head = element("div", "sense-head").child(text("bdi", "lead", &name));
        for (index, entry) in entries.iter().enumerate() {
            let caption = format!("{} {}", entry.lemma, entry.pos);
            head = head.child(match self.has_tabs(entries) {
                true => pressable("button quiet", &format!("tab:{index}"))
                    .set("aria-pressed", &(index == self.tab))
                    .child(text("bdi", "", &caption))
                    .child(text("span", "badge", &entry.senses.len().to_string())),
                false => text("bdi", "badge", &caption),
            });
        }
        if self.has_tabs(entries) {
            head = head.child(hints(&[("P", "next entry")]));
        }
        let answer = self.target.answer(editor);
        let (chosen, others) =
            (answer.and_then(|span| span.feature(SENSE)), answer.and_then(|span| span.feature(OTHER_SENSES)));
        let first = self.page * PAGE;
        let mut list =
            element("div", "body").class_if(self.field.is_some(), "unnumbered").set("tabindex", &"0");
        let mut is_answer_shown = false;
        for (index, (entry, sense)) in choices.iter().enumerate().skip(first).take(PAGE) {
            let is_chosen =
                chosen == Some(&sense.id) || others.unwrap_or("").split(' ').any(|id| id == sense.id);
            let mut said = element("span", "sense-said").child(text("bdi", "sense-gloss", &sense.gloss));
            is_answer_shown |= is_chosen;
            let of = if entries.len() > 1 && !self.has_tabs(entries) {
                format!("{} {} · ", entry.lemma, entry.pos)
            } else {
                String::new()
            };
            said = said.child(text("bdi", "sense-id", &(of + &sense.id)));
            for example in sense.examples.iter().take(2) {
                said = said.child(text("bdi", "sense-example", example));
            }
            let row = choice(&format!("sense:{index}"), index - first + 1, is_chosen).child(said);
            let row = row.class_if(self.highlighted == Some(index), "highlighted");
            list = list.child(if self.highlighted.unwrap_or(first) == index {
                row.set("data-follow", &"")
            } else {
                row
            });
        }
        let is_outside = answer.is_some_and(is_outside_inventory);
        let note = match answer.filter(|_| !is_answer_shown && !is_outside) {
            _ if choices.is_empty() && !self.filter.is_empty() => "No sense matches.".into(),
            _ if !self.note.is_empty() || self.field.is_some() => self.note.clone(),
            Some(span) => format!("Answer: {}", self.say(editor, span)),
            None if choices.is_empty() => "No senses are on offer here.".into(),
            None => String::new(),
        };
        element("section", "panel sense")
            .set("aria-label", &"Senses")
            .child(head)
            .child(text("p", "sense-note", &note).set("id", &"sense-note").set("role", &"status"))
            .child(list)
            .child(choice("none", 0, is_outside).child(text("span", "sense-said", "Not in the inventory")))
            .child(self.controls(editor, choices.len(), &name))
    }

    fn controls(&self, editor: &Editor, choices: usize, name: &str) -> Element {
        let mut controls = element("div", "sense-controls");
        if let Some(open) = self.field {
            let (label, value, action) = match open {
                Field::Filter => ("Filter the senses", &self.filter, "Choose"),
                Field::Lemma => ("Lemma", &self.typed, "Look up"),
                Field::Sense => ("Sense", &self.typed, "Take"),
            };
            let input =
                field(label, &format!("{label}, for {name}"), value, "sense-note").set("placeholder", &label);
            return controls
                .child(input)
                .child(button("take", action, "Enter"))
                .child(button("back", "Cancel", "Esc"));
        }
        let first = self.page * PAGE;
        let more = format!("{} to {} of {choices}. More", first + 1, choices.min(first + PAGE));
        let offered = [
            (choices > PAGE, "more", more.as_str(), "M"),
            (choices > 1, "filter", "Filter", "/"),
            (true, "lemma", "Look up", "L"),
            (true, "type", "Type a sense", "T"),
            (piece(&self.words, self.target.range, Some(1)).is_some(), "morpheme", "Morpheme", "W"),
            (self.target.answer(editor).is_some(), "clear", "Clear", "Delete"),
        ];
        for (_, name, caption, key) in offered.into_iter().filter(|offer| offer.0) {
            controls = controls.child(button(name, caption, key));
        }
        controls
    }
}

fn choice(name: &str, number: usize, is_chosen: bool) -> Element {
    pressable("sense-choice", name).set("aria-pressed", &is_chosen).child(text(
        "kbd",
        "",
        &number.to_string(),
    ))
}
