//! The document, and the bar above it.

use goldlens_drawing::coreference::mark_mention;
use goldlens_drawing::{Element, element};
use goldlens_model::IndexedText;

use super::actions::mention_name;
use super::{CoreferenceTool, disputes};
use crate::editor::Editor;
use crate::tools::word_cursor::{bar_button, trimming};

/// In a document of more words, the browser lays out only the blocks that are in view.
const LONG: usize = 3000;

impl CoreferenceTool {
    pub(super) fn view(&self, editor: &Editor) -> Element {
        let (text, chains) = (IndexedText::new(&editor.task.text), self.chains(editor));
        let (mut prose, selected) = (self.cursor.prose(&text), self.selected(editor));
        let resized = self.resizing.and_then(|(range, level)| super::stack_at(editor, range).nth(level));
        for (index, span) in editor.spans().iter().enumerate() {
            let chain = chains.around(index);
            let is_held = chain.number == self.hand;
            let mut class = String::from(chain.hue());
            class += if is_held { " held" } else { "" };
            class += if resized.or(selected) == Some(index) { " current" } else { "" };
            let mut tag =
                chain.tag().class_if(is_held, "filled").set("data-name", &mention_name(editor, index));
            if selected == Some(index) && span.range().is_empty() {
                tag = tag.set("data-follow", &"");
            }
            mark_mention(&mut prose, span, &class, tag);
        }
        disputes::mark(editor, &mut prose);
        let document = element("div", "prose coreference").class_if(self.cursor.words.len() > LONG, "long");
        let document = document.set("dir", &self.cursor.direction()).children(prose.draw(&self.blocks));
        element("div", "").child(self.bar(editor)).child(document)
    }

    fn bar(&self, editor: &Editor) -> Element {
        let is_on_mention = self.mention(editor).is_ok();
        let has_hand = self.chains(editor).numbered(self.hand).is_some();
        let add = if has_hand { format!("Add to {}", self.hand) } else { "Add".into() };
        let mut buttons = Vec::new();
        for (name, caption, key, is_usable) in [
            ("new", "New chain", "N", true),
            ("add", &add, "Space", has_hand),
            ("find", "Find chain", "/", !editor.spans().is_empty()),
            ("hold", "Take in hand", "H", is_on_mention),
            ("next", "Next mention", "M", !editor.spans().is_empty()),
            ("later", "Next in chain", "V", has_hand),
            ("merge", "Merge", "I", is_on_mention),
            ("split", "Split", "P", is_on_mention),
            ("resize", if self.resizing.is_some() { "Fit" } else { "Resize" }, "S", is_on_mention),
            ("same", "Same words", "O", is_on_mention),
            ("type", "Type", "T", is_on_mention),
            ("link", "Link", "L", is_on_mention && editor.schema.links),
            ("remove", "Remove", "Del", is_on_mention),
        ] {
            let is_usable = if self.resizing.is_some() { name == "resize" } else { is_usable };
            buttons.push(bar_button(name, caption, key).set("aria-disabled", &!is_usable));
        }
        let says = match self.resizing {
            Some(_) => "Select the words that the mention should cover, then Fit. Esc leaves it.".into(),
            None if editor.spans().is_empty() => {
                "Drag across words, or use Shift and the arrows, then start a chain.".into()
            }
            None => self.describe_selection(editor),
        };
        element("div", "prose-bar")
            .set("lang", &"en")
            .child(element("div", "keyed").children(buttons).children(trimming()))
            .child(element("p", "says").text(&says))
            .children(self.finder.iter().map(|finder| self.draw_finder(editor, finder)).collect())
    }
}
