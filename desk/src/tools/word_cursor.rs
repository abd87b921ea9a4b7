//! Selects words in running text that is drawn as `Prose`, by keys and by the pointer.

use goldlens_drawing::prose::{Prose, named_range};
use goldlens_drawing::{Element, element, runs_right_to_left};
use goldlens_model::{IndexedText, Offset, Range};

use super::Input;
use crate::keys::Press;
use crate::passage::{Grain, Passage};
use crate::selection::Direction::{self, Backward, Forward};
use crate::selection::{Edge, Selection};

pub struct WordCursor {
    /// It counts from 0, which is `origin` outside.
    passage: Passage,
    origin: Offset,
    selection: Selection,
    pub words: Vec<Range>,
    pub is_right_to_left: bool,
}

impl WordCursor {
    /// On the first word of `text`, which starts at `origin`. The `tokens` count as `origin` does.
    pub fn new(text: &str, origin: Offset, tokens: &[Range]) -> WordCursor {
        let tokens: Vec<Range> = tokens.iter().map(|token| token.shifted(-origin)).collect();
        let passage = Passage::new(text, &tokens);
        let words = passage.steps(Grain::Word);
        WordCursor {
            selection: Selection::of(words.first().copied().unwrap_or_default()),
            words: words.iter().map(|word| word.shifted(origin)).collect(),
            is_right_to_left: runs_right_to_left(text),
            passage,
            origin,
        }
    }

    pub fn range(&self) -> Range {
        self.selection.range.shifted(self.origin)
    }

    pub fn select(&mut self, range: Range) {
        self.selection = Selection::of(range.shifted(-self.origin));
    }

    /// The selected words.
    pub fn text(&self) -> String {
        self.passage.text(self.selection.range)
    }

    /// The text with its words named and the selection shown, ready for marks.
    pub fn prose<'a>(&'a self, text: &'a IndexedText<'a>) -> Prose<'a> {
        let mut prose = Prose::new(text);
        (prose.words, prose.selection) = (&self.words, Some(self.range()));
        prose.follows_end = self.selection.edge == Edge::End;
        prose
    }

    pub fn direction(&self) -> &'static str {
        if self.is_right_to_left { "rtl" } else { "ltr" }
    }

    /// The way through the text that ← or → goes.
    pub fn arrow(&self, press: Press) -> Option<Direction> {
        let is_left = press.name() == "ArrowLeft";
        let direction = if is_left == self.is_right_to_left { Forward } else { Backward };
        (is_left || press.name() == "ArrowRight").then_some(direction)
    }

    /// Whether the input was one that selects. The buttons of `trimming` are among those.
    pub fn handle(&mut self, input: Input) -> bool {
        let word = |name| named_range(name, "w").map(|word| word.shifted(-self.origin));
        let moved = match input {
            Input::Key(press) => self.after_key(press),
            Input::Click { name: "shorter", .. } => Some(self.extended(Backward, Grain::Character)),
            Input::Click { name: "longer", .. } => Some(self.extended(Forward, Grain::Character)),
            Input::Click { name, shift: false } => word(name).map(Selection::of),
            Input::Click { name: to, .. } | Input::Drag { from: "", to } => {
                let Selection { range, edge } = self.selection;
                let steps = self.passage.steps_in(range, Grain::Word);
                let anchor = if edge == Edge::End { steps.first() } else { steps.last() };
                word(to).map(|to| reaching(anchor.copied().unwrap_or(to), to))
            }
            Input::Drag { from, to } => word(from).zip(word(to)).map(|(from, to)| reaching(from, to)),
            Input::Drop { from, to } => {
                word(from).map(|from| word(to).map_or(self.selection, |to| reaching(from, to)))
            }
            _ => None,
        };
        self.selection = moved.unwrap_or(self.selection);
        moved.is_some()
    }

    fn extended(&self, direction: Direction, grain: Grain) -> Selection {
        self.selection.extended(&self.passage, direction, grain)
    }

    fn after_key(&self, press: Press) -> Option<Selection> {
        let words = self.passage.steps(Grain::Word);
        let word = match (self.arrow(press), press.name()) {
            (Some(direction), _) if press.alt => return Some(self.extended(direction, Grain::Character)),
            (Some(direction), _) if press.control => self.sentence_beside(direction),
            (Some(direction), _) if press.shift => return Some(self.extended(direction, Grain::Word)),
            (Some(direction), _) => Selection::word_beside(Some(self.selection), &self.passage, direction),
            (_, "Home") => words.first().copied(),
            (_, "End") => words.last().copied(),
            _ if press.letter() == Some('w') && !press.control && !press.alt => {
                return Some(self.selection.swapped());
            }
            _ => return None,
        };
        Some(word.map_or(self.selection, Selection::of))
    }

    /// The first word of the next sentence, or of this or the last one, as far as punctuation tells.
    fn sentence_beside(&self, direction: Direction) -> Option<Range> {
        let (words, from) = (self.passage.steps(Grain::Word), self.selection.range.start);
        let is_first = |&index: &usize| {
            let Some(last) = index.checked_sub(1).map(|last| words[last]) else { return true };
            let between = self.passage.chars(Range { start: last.end - Offset(1), end: words[index].start });
            between
                .iter()
                .any(|&sign| "\n。！？".contains(sign) || between.len() > 1 && ".!?؟।".contains(sign))
        };
        let found = match direction {
            Forward => (words.partition_point(|word| word.start <= from)..words.len()).find(is_first),
            Backward => (0..words.partition_point(|word| word.start < from)).rfind(is_first),
        };
        found.map(|index| words[index])
    }
}

fn reaching(from: Range, to: Range) -> Selection {
    Selection { range: from.union(to), edge: if to.start < from.start { Edge::Start } else { Edge::End } }
}

/// The number in a name such as `chain 3`.
pub fn numbered(name: &str, prefix: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}

/// A button of the bar above the text, with the key that does the same.
pub fn bar_button(name: &str, caption: &str, key: &str) -> Element {
    let button = element("button", "button quiet").set("type", &"button").set("data-name", &name);
    let button = if key.is_empty() { button } else { button.child(element("kbd", "").text(key)) };
    button.child(element("bdi", "").text(caption))
}

/// How the pointer selects part of a word.
pub fn trimming() -> Vec<Element> {
    let button = |name, sign, about: &str| {
        bar_button(name, sign, "")
            .set("aria-label", &about)
            .set("title", &format!("{about} (Alt and an arrow)"))
    };
    vec![button("shorter", "⇤", "One character less"), button("longer", "⇥", "One character more")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_the_pointer_select_in_text_that_starts_before_zero() {
        let mut cursor = WordCursor::new("철수가 왔다. 밥을 먹었다. 잤다.", Offset(-8), &[]);
        let mut after = |input| {
            assert!(cursor.handle(input));
            cursor.text()
        };
        let key = |key, alt, control| Input::Key(Press { key, alt, control, ..Press::default() });
        assert_eq!(after(key("ArrowLeft", true, false)), "철수");
        assert_eq!(after(key("ArrowRight", false, true)), "밥을");
        assert_eq!(after(Input::Click { name: "w-4..-1", shift: true }), "왔다. 밥을");
        assert_eq!(after(Input::Drag { from: "w3..7", to: "w0..2" }), "밥을 먹었다.");
        assert_eq!(after(key("ArrowLeft", false, true)), "철수가");
    }
}
