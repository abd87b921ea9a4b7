//! The sentence below the text before it, the bar above them, and what the digits stand for.

use goldlens_drawing::prose::{quotation, surroundings};
use goldlens_drawing::zero_anaphora::{Setting, Target, draw, insertion};
use goldlens_drawing::{Element, Scene, element};
use goldlens_model::Range;

use super::{ZeroAnaphoraTool, kinds};
use crate::editor::Editor;
use crate::tools::word_cursor::{bar_button, trimming};

impl ZeroAnaphoraTool {
    pub(super) fn view(&self, editor: &Editor) -> Element {
        let text = self.text();
        let (mut prose, current) = (self.cursor.prose(&text), self.dropped(editor));
        self.predicates.iter().for_each(|&predicate| prose.mark(predicate, "predicate", None));
        if self.pointing.is_some() && current.is_none() {
            let gap = Range { start: self.word.start, end: self.word.start };
            prose.mark(gap, "", Some(insertion("pending", None, "?")));
        }
        let near = surroundings(&text, Range::default(), self.reach);
        let mut shown = self.mark_disputes(editor, &mut prose);
        shown.extend([near, surroundings(&text, self.cursor.range(), 20)]);
        let scene = Scene {
            schema: &editor.schema,
            text: &text,
            range: editor.passage.range(),
            words: &[],
            annotation: editor.annotation(),
            stressed: &[],
        };
        let (antecedents, first_number) = (&self.antecedents(editor), editor.schema.referents.len() + 1);
        let open =
            editor.review.as_ref().filter(|review| editor.work().decided.get(review.at) == Some(&false));
        let replaced = open.and_then(|review| Some(review.dispute()?.range));
        let sheet = draw(
            &scene,
            prose,
            Setting { antecedents, first_number, shown, current, replaced, is_named: true },
        );
        let more =
            (near.start > self.origin).then(|| bar_button("more", "Show more of the earlier text", ""));
        element("div", "")
            .class_if(self.pointing.is_some(), "pointing")
            .child(self.bar(editor))
            .child(element("div", "more-context").set("lang", &"en").children(more.into_iter().collect()))
            .child(sheet)
    }

    fn bar(&self, editor: &Editor) -> Element {
        let (kind, word) = (self.kind(editor), quotation(&self.text(), self.word));
        let is_there = self.dropped(editor).is_some();
        let (mut buttons, says) = match self.pointing {
            Some(_) => {
                let buttons = vec![
                    bar_button("take", "Take these words", "Space"),
                    bar_button("cancel", "Cancel", "Esc"),
                ];
                (
                    [buttons, trimming()].concat(),
                    format!("What does the {kind} of {word} stand for? Select the words, or press a digit."),
                )
            }
            None => {
                let insert = if is_there { "Point elsewhere".into() } else { format!("Insert {kind}") };
                let is_bare = !editor.spans().iter().any(|span| self.is_here(span));
                let mut buttons = vec![
                    bar_button("insert", &insert, "Space"),
                    bar_button("remove", "Remove", "Del").set("aria-disabled", &is_bare),
                ];
                buttons.extend(
                    self.predicates.first().map(|_| bar_button("next predicate", "Next predicate", "V")),
                );
                let hint = || {
                    format!(
                        "If {word} lacks its {kind}, press Space or a digit, or drag it to the antecedent."
                    )
                };
                (buttons, if is_there { self.describe_word(editor) } else { hint() })
            }
        };
        buttons.extend((kinds(editor).len() > 1).then(|| bar_button("kind", &format!("Kind: {kind}"), "T")));
        element("div", "prose-bar")
            .set("lang", &"en")
            .child(element("div", "keyed").children(buttons))
            .child(element("p", "says").text(&says))
    }

    pub(super) fn side(&self, editor: &Editor) -> Element {
        let (text, referents) = (self.text(), editor.schema.referents.len());
        let dropped = self.dropped(editor).map(|index| &editor.spans()[index]);
        let chosen = dropped.and_then(|dropped| Target::from(dropped, editor.annotation()));
        let mut body = element("div", "body");
        for (index, offer) in self.offers(editor).iter().enumerate() {
            if index == 0 || index == referents {
                let heading =
                    if index == referents { "Antecedents that you have used" } else { "Outside the text" };
                body = body.child(element("h3", "").text(heading));
            }
            let key = if index < 10 { ((index + 1) % 10).to_string() } else { String::new() };
            let button = bar_button(&format!("offer {}", index + 1), &offer.name(&text), &key);
            body = body.child(button.set("aria-pressed", &(chosen.as_ref() == Some(offer))));
        }
        let panel = element("section", "panel stands-for").set("aria-label", &"Stands for");
        panel.child(element("h2", "").text(&format!("The {} stands for", self.kind(editor)))).child(body)
    }
}
