//! The document, and the bar above it.

use goldlens_drawing::coreference::{Chains, mark_mention};
use goldlens_drawing::{Element, element};
use goldlens_model::{IndexedText, Range};

use super::actions::mention_name;
use super::disputes::Doubt;
use super::memo::Stamp;
use super::{CoreferenceTool, disputes};
use crate::editor::Editor;
use crate::fingerprint::hash;
use crate::tools::word_cursor::{bar_button, trimming};

/// In a document of more words, the browser lays out only the paragraphs that are in view.
const LONG: usize = 3000;

/// What the paragraphs are drawn from.
struct Sheet<'a> {
    editor: &'a Editor,
    text: IndexedText<'a>,
    chains: &'a Chains,
    selected: Option<usize>,
    /// That mention, or the one that is being resized.
    current: Option<usize>,
}

impl CoreferenceTool {
    pub(super) fn view(&self, editor: &Editor) -> Element {
        let (text, chains) = (IndexedText::new(&editor.task.text), &self.chains(editor));
        let (spans, selected, doubts) = (editor.spans(), self.selected(editor), disputes::doubts(editor));
        let resized = self.resizing.and_then(|(range, level)| super::stack_at(editor, range).nth(level));
        let sheet = Sheet { editor, text, chains, selected, current: resized.or(selected) };
        let mut document = element("div", "running coreference").set("dir", &self.cursor.direction());
        let (mut here, mut next) = (Vec::new(), 0);
        for (number, &block) in self.blocks.iter().enumerate() {
            let is_last = number + 1 == self.blocks.len();
            let touches = |range: Range| {
                range.overlaps(block) || block.contains(range) && (is_last || range.start < block.end)
            };
            here.retain(|&span: &usize| touches(spans[span].range()));
            while spans.get(next).is_some_and(|span| is_last || span.start < block.end) {
                here.push(next);
                next += 1;
            }
            let doubts: Vec<&Doubt> = doubts.iter().filter(|doubt| touches(doubt.span.range())).collect();
            let stamp = self.stamp(&sheet, &here, &doubts, touches(self.cursor.range()));
            document
                .children
                .push(self.paragraphs.part(number, stamp, &|| self.paragraph(&sheet, block, &here, &doubts)));
        }
        element("div", "")
            .child(self.bar(editor))
            .child(document.class_if(self.cursor.words.len() > LONG, "long"))
    }

    fn stamp(&self, sheet: &Sheet, mentions: &[usize], doubts: &[&Doubt], has_cursor: bool) -> Stamp {
        let mut stamp = vec![mentions.len() as i32, doubts.len() as i32];
        let mut note = |range: Range, state: usize| stamp.extend([range.start.0, range.end.0, state as i32]);
        for &index in mentions {
            let (chain, span) = (sheet.chains.around(index), &sheet.editor.spans()[index]);
            let states = [
                chain.is_lone(),
                chain.number == self.hand,
                sheet.current == Some(index),
                sheet.selected == Some(index),
            ];
            note(span.range(), states.iter().fold(chain.number, |all, &state| 2 * all + usize::from(state)));
            span.fragments.iter().for_each(|&fragment| note(fragment, 0));
        }
        for doubt in doubts {
            note(doubt.span.range(), doubt.dispute ^ (hash(&doubt.class) ^ hash(&doubt.sign)) as usize);
        }
        if has_cursor {
            note(self.cursor.range(), self.cursor.prose(&sheet.text).follows_end.into());
        }
        stamp
    }

    fn paragraph(&self, sheet: &Sheet, block: Range, mentions: &[usize], doubts: &[&Doubt]) -> Element {
        let mut prose = self.cursor.prose(&sheet.text);
        for &index in mentions {
            let (chain, span) = (sheet.chains.around(index), &sheet.editor.spans()[index]);
            let is_held = chain.number == self.hand;
            let mut class = String::from(chain.hue());
            class += if is_held { " held" } else { "" };
            class += if sheet.current == Some(index) { " current" } else { "" };
            let mut tag =
                chain.tag().class_if(is_held, "filled").set("data-name", &mention_name(sheet.editor, index));
            if sheet.selected == Some(index) && span.range().is_empty() {
                tag = tag.set("data-follow", &"");
            }
            mark_mention(&mut prose, span, &class, tag);
        }
        doubts.iter().for_each(|doubt| doubt.mark(&mut prose));
        prose.draw(&[block]).remove(0)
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
            .class_if(self.finder.is_some(), "finding")
            .set("lang", &"en")
            .child(element("div", "keyed").children(buttons).children(trimming()))
            .child(element("p", "says").text(&says))
            .children(self.finder.iter().map(|finder| self.draw_finder(editor, finder)).collect())
    }
}
