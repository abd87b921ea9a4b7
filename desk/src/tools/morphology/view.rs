//! The grid with its cursor and its field, and beside it the word's features and the tag set.

use goldlens_drawing::morphology::{analysis, cell, grid, hue, spans_on};
use goldlens_drawing::{Element, Scene, element};
use goldlens_model::tag_sets::describe;
use goldlens_model::vocabulary::FORM;

use super::analyses::{is_analysed, prefers_universal};
use super::notation::{is_universal, line};
use super::{MorphologyTool, Slot};
use crate::editor::Editor;
use crate::tools::wordwise::{button, field, hints, panel, pressable, text, versions, with_dispute_marks};

impl MorphologyTool {
    pub(super) fn progress(&self, editor: &Editor) -> String {
        let (count, left) = (self.tokens.len(), self.unfilled(editor).len());
        match left {
            0 if editor.undecided() > 0 || self.is_open || !self.typings.is_empty() => {
                "Every word is analysed.".into()
            }
            0 if self.has_just_closed => "Every word is analysed. Enter twice submits.".into(),
            0 => "Every word is analysed. Enter submits.".into(),
            _ => format!("{} of {count} words analysed.", count - left),
        }
    }

    pub(super) fn sheet(&self, editor: &Editor, scene: &Scene) -> Element {
        let mut grid = grid(scene);
        for (index, &token) in self.tokens.iter().enumerate() {
            let (spans, is_current) = (spans_on(editor.spans(), token), token == self.token);
            let mut cell = with_dispute_marks(editor, token, cell(scene, token, spans))
                .class_if(!is_analysed(spans), "unfilled")
                .class_if(is_current, "current")
                .set("data-name", &format!("token:{index}"));
            for typing in self.typings.iter().filter(|typing| typing.token == token) {
                if !is_current || !self.is_open {
                    cell = cell.child(text("bdi", "morph-waiting", &format!("Not taken: {}", typing.text)));
                }
            }
            // Rows lie inside their token's place, so that opening one moves no other element in the tree.
            let mut parts = vec![cell];
            let rivals = editor.dispute().map_or(&[][..], |dispute| &dispute.options);
            let versions = versions(editor, token, &|spans| analysis(spans, rivals));
            if is_current && self.is_open {
                parts.push(self.entry_row(editor, scene));
            } else if !versions.is_empty() {
                parts.push(element("div", "morph-versions").children(versions));
            }
            let last = parts.pop_if(|_| is_current);
            parts.extend(last.map(|last| last.set("data-follow", &"")));
            grid = grid.child(element("div", "morph-place").children(parts));
        }
        let keys: &[_] = match self.is_open {
            true => &[("Tab", "complete"), ("⇧Enter", "other features"), ("Esc", "leave the field")],
            false => &[("← →", "move"), ("Space", "edit"), ("Delete", "clear")],
        };
        let status = text("p", "wordwise-progress", &self.progress(editor));
        element("div", "morph")
            .child(text("p", "morph-text", &editor.task.text).set("dir", &scene.direction()))
            .child(grid)
            .child(element("div", "wordwise-status").child(status).child(hints(keys)))
    }

    fn entry_row(&self, editor: &Editor, scene: &Scene) -> Element {
        let (entry, surface) = (self.entry(editor), editor.passage.text(self.token));
        let (title, example) = match self.slot {
            Slot::Segments if prefers_universal(editor) => {
                (surface, "Type lemma/TAG, or a tag alone. A space starts another word: de/ADP el/DET.")
            }
            Slot::Segments => {
                (surface, "Type segments, as in 하/VV+았/EP+다/EF. A tag alone takes the word's own form.")
            }
            slot => (self.slot_name(editor, slot), ""),
        };
        let mut input =
            field(&format!("{} {title} {}", self.token.start, self.offer), &title, &entry.text, "morph-note")
                .set("role", &"combobox")
                .set("aria-controls", &"morph-list")
                .set("aria-invalid", &!self.fault.is_empty());
        let (mut options, mut chosen) = (Vec::new(), self.highlighted);
        for tag in &entry.completions {
            options.push(tag_content(
                element("div", "morph-option").set("data-name", &format!("tag:{tag}")),
                tag,
            ));
        }
        if !entry.is_typed && entry.offers.len() > 1 {
            chosen = self.offer;
            for (index, spans) in entry.offers.iter().enumerate() {
                options.push(
                    text("bdi", "morph-option", &line(spans, false))
                        .set("data-name", &format!("offer:{index}")),
                );
            }
        }
        let mut list = element("div", "morph-list").set("id", &"morph-list");
        input = input.set("aria-expanded", &!options.is_empty());
        if !options.is_empty() {
            input = input.set("aria-activedescendant", &format!("morph-option-{chosen}"));
            list = list.set("role", &"listbox").set("aria-label", &"Completions");
        }
        for (index, option) in options.into_iter().enumerate() {
            let option = option.set("role", &"option").set("id", &format!("morph-option-{index}"));
            list = list.child(option.set("aria-selected", &(index == chosen)));
        }
        let own = spans_on(editor.spans(), self.token);
        let preview = |spans| analysis(spans, &[]).set("dir", &scene.direction());
        let note = element("div", "morph-note").set("id", &"morph-note");
        let note = match &entry.spans {
            _ if !self.fault.is_empty() => note,
            Ok(spans) if !entry.is_typed && spans != own => {
                note.child(preview(spans)).text("An earlier analysis. Enter takes it; typing replaces it.")
            }
            Ok(spans) => note.child(preview(spans)),
            Err(_) => note.text(example),
        };
        let controls = element("div", "morph-controls").child(text("bdi", "lead", &title)).child(input);
        element("div", "morph-entry")
            .set("dir", &"ltr")
            .child(controls.child(button("take", "Take", "Enter")))
            .child(text("p", "field-error", &self.fault).set("role", &"alert"))
            .child(list)
            .child(note)
    }

    /// Such as "feats of el".
    fn slot_name(&self, editor: &Editor, slot: Slot) -> String {
        let Slot::Feature { part, feature } = slot else { return String::new() };
        let name = editor.schema.features.get(feature).map_or("", |spec| &spec.name);
        let form = spans_on(editor.spans(), self.token).get(part).and_then(|span| span.feature(FORM));
        format!("{name} of {}", form.map_or(editor.passage.text(self.token), String::from))
    }

    pub(super) fn side(&self, editor: &Editor) -> Element {
        let (spans, mut features) = (spans_on(editor.spans(), self.token), Vec::new());
        for (index, slot) in self.slots(editor).into_iter().enumerate() {
            let Slot::Feature { part, feature } = slot else { continue };
            let value = spans[part].feature(&editor.schema.features[feature].name);
            features.push(
                pressable("morph-feature", &format!("slot:{index}"))
                    .child(text("kbd", "", &if index < 9 { (index + 1).to_string() } else { String::new() }))
                    .child(text("span", "muted", &self.slot_name(editor, slot)))
                    .child(text("bdi", "", value.unwrap_or("–"))),
            );
        }
        features.push(match spans.is_empty() {
            true => text("p", "muted", "Other features follow once it is analysed."),
            false => button("clear", "Clear the word", "Delete"),
        });
        let (mut tags, universal) = (Vec::new(), prefers_universal(editor));
        for is_preferred in [true, false] {
            for tag in self.spec(editor).map_or(&[][..], |spec| &spec.tags) {
                if (is_universal(tag) == universal) == is_preferred {
                    tags.push(tag_content(pressable("morph-option", &format!("tag:{tag}")), tag));
                }
            }
        }
        let side = element("div", "morph-side").child(panel("This word", features));
        if tags.is_empty() { side } else { side.child(panel("Tags", tags)) }
    }
}

fn tag_content(holder: Element, tag: &str) -> Element {
    holder
        .class_if(true, hue(tag))
        .child(text("span", "morph-tag", tag))
        .text(describe(tag).unwrap_or_default())
}
