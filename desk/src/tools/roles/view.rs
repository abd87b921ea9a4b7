//! The sentence with the frame at hand under its words, the controls, and every frame as a row.

use goldlens_drawing::roles::{
    Bar, Frame, Stretch, frames, hue, predicate_words, row, sentence, stretch_of, wording,
};
use goldlens_drawing::{Element, Scene, element};
use goldlens_model::Span;
use goldlens_model::vocabulary::{ARGUMENT, SENSE};

use super::{RolesTool, offered_arguments};
use crate::adjudication::{says_the_same, version_name};
use crate::editor::Editor;
use crate::tools::word_cursor::bar_button;
use crate::tools::word_row::word_bar;
use crate::tools::wordwise::pressable;

fn name_of((first, last): Stretch) -> String {
    format!("{first}..{last}")
}

impl RolesTool {
    pub(super) fn sheet(&self, editor: &Editor, scene: &Scene) -> Element {
        if self.words.is_empty() {
            return element("p", "").text("This unit has no words.");
        }
        let (frames, frame) = (frames(editor.annotation()), self.frame(editor));
        let (marked, (first, last)) = (predicate_words(&self.words, &frames), self.selection());
        let disputes = editor.review.iter().flat_map(|review| &review.diff.disputes);
        let open: Vec<_> =
            disputes.zip(&editor.work().decided).filter(|pair| !pair.1).map(|pair| pair.0).collect();
        let words = sentence(scene, &self.bars(editor, frame.as_ref()), &|word, form| {
            let form = form
                .class_if(marked[word], "predicate")
                .class_if(first <= word && word <= last, "selected")
                .class_if(
                    open.iter().any(|dispute| dispute.range.overlaps(self.words[word].range)),
                    "disputed",
                )
                .set("data-name", &format!("w{word}"));
            if word == self.cursor { form.set("data-follow", &"") } else { form }
        });
        let mut rows =
            element("ul", "role-frames").set("dir", &scene.direction()).set("aria-label", &"Frames");
        for (index, each) in frames.iter().enumerate() {
            let named = |argument: Option<usize>, class: &str| match argument {
                Some(at) => pressable(class, &self.name_of(each.arguments[at].0)),
                None => pressable(class, &format!("frame{index}")),
            };
            let is_its = |dispute| {
                Self::disputed_predicate(editor, dispute).is_some_and(|span| span.is_at(each.predicate))
            };
            let is_disputed = open.iter().copied().any(is_its);
            let row = row(scene, each, &named).class_if(Some(each) == frame.as_ref(), "current");
            rows = rows.child(row.children(Vec::from_iter(
                is_disputed.then(|| element("span", "badge warning").text("in dispute")),
            )));
        }
        element("div", "roles").child(words).child(self.controls(editor, scene, frame.as_ref())).child(rows)
    }

    fn name_of(&self, span: &Span) -> String {
        stretch_of(&self.words, span).map(name_of).unwrap_or_default()
    }

    /// The frame at hand, and then each version's option in the dispute on show.
    fn bars(&self, editor: &Editor, frame: Option<&Frame>) -> Vec<Vec<Bar>> {
        let bars_of = |predicates: &[Frame], arguments: &[(&Span, &str)], version: Option<usize>| {
            let senses = predicates.iter().map(|frame| {
                (
                    frame.predicate,
                    frame.predicate.feature(SENSE).unwrap_or("predicate"),
                    "predicate".to_string(),
                )
            });
            let roles = arguments.iter().map(|&(span, role)| (span, role, hue(&editor.schema, role)));
            let bar = |(span, label, class): (&Span, &str, String)| {
                let (label, class) = match version {
                    Some(at) => {
                        (format!("{}: {label}", version_name(at)), format!("offered version-{}", at % 4))
                    }
                    None => (label.into(), class),
                };
                Some(Bar { stretch: stretch_of(&self.words, span)?, label, class, name: self.name_of(span) })
            };
            senses.chain(roles).filter_map(bar).collect::<Vec<_>>()
        };
        let own = frame.map(|frame| bars_of(std::slice::from_ref(frame), &frame.arguments, None));
        let mut groups = vec![own.unwrap_or_default()];
        // Under another predicate's frame, the options would read as its arguments.
        let is_at_hand = |dispute: &_| {
            let pair = Self::disputed_predicate(editor, dispute).zip(frame);
            pair.is_none_or(|(disputed, frame)| disputed.is_at(frame.predicate))
        };
        let options = editor
            .dispute()
            .filter(|dispute| is_at_hand(dispute))
            .map_or(&[][..], |dispute| &dispute.options);
        for (version, option) in options.iter().enumerate() {
            if !options[..version].iter().any(|earlier| says_the_same(earlier, option)) {
                groups.push(bars_of(&frames(option), &offered_arguments(option), Some(version)));
            }
        }
        groups
    }

    fn controls(&self, editor: &Editor, scene: &Scene, frame: Option<&Frame>) -> Element {
        let (controls, selected) =
            (element("div", "role-controls"), self.span_over(self.selection(), ARGUMENT));
        let predicate = self.predicate.as_ref().map_or("", |span| wording(scene, span));
        let asking = |question: String, field| {
            word_bar(&question).children(vec![
                field,
                bar_button("take", "Take", "Enter"),
                bar_button("cancel", "Cancel", "Esc"),
            ])
        };
        if let Some(field) = &self.sense {
            return controls
                .child(asking(format!("Sense of “{predicate}”"), field.input()))
                .child(field.list());
        }
        if let Some(picker) = &self.picker {
            let question = format!("Role of “{}” for “{predicate}”", wording(scene, &selected));
            return controls.child(asking(question, picker.field("", "tmp"))).child(picker.list(editor));
        }
        let hint = |text: &str| element("p", "word-hint muted").text(text);
        let mut actions = vec![bar_button("predicate", "Mark predicate", "P")];
        let others = frames(editor.annotation()).len() - usize::from(frame.is_some());
        actions.extend((others > 0).then(|| bar_button("next", "Next predicate", "N")));
        let Some(frame) = frame else {
            let first = "Go to a word that takes arguments, such as a verb, and mark it. Then give its phrases their roles.";
            return controls.child(word_bar("No predicate at hand").children(actions)).child(hint(first));
        };
        actions.extend(editor.schema.feature(SENSE).map(|_| bar_button("sense", "Sense", "S")));
        let mut roles = Vec::new();
        for label in editor.schema.usable_arc_labels() {
            if let Some(digit @ ("0" | "1" | "2" | "3" | "4")) = label.name.strip_prefix("ARG") {
                roles.push(
                    bar_button(&format!("label:{}", label.name), &label.name, digit)
                        .set("title", &label.description),
                );
            }
        }
        roles.push(bar_button("role", "Other role", "Space"));
        if editor.task.base.iter().any(|base| !base.arcs.is_empty()) {
            roles.push(bar_button("grow", "Subtree", "↑"));
        }
        if self.selected_role(editor).is_some() || self.is_selected(frame.predicate) {
            actions.push(bar_button("remove", "Remove", "Del"));
        }
        let mut reusable = Vec::new();
        for (stretch, span) in self.phrases(editor) {
            if frame.arguments.iter().all(|argument| argument.0 != span) {
                reusable.push(
                    pressable("pick", &name_of(stretch)).child(element("bdi", "").text(wording(scene, span))),
                );
            }
        }
        if !reusable.is_empty() {
            reusable
                .insert(0, element("span", "muted").child(element("kbd", "").text("M")).text(" Use again"));
        }
        let mut senses =
            editor.task.senses.iter().flat_map(|offer| &offer.entries).flat_map(|entry| &entry.senses);
        let gloss = senses.find(|sense| Some(sense.id.as_str()) == frame.predicate.feature(SENSE));
        controls
            .child(word_bar(&format!("Predicate “{predicate}”")).children(actions))
            .child(hint(gloss.map_or("", |sense| &sense.gloss)))
            .child(element("div", "word-bar role-buttons").children(roles))
            .child(element("div", "picks reusable").children(reusable))
    }
}
