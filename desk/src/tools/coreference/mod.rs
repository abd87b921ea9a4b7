//! The editor of coreference: a whole document, with its chains beside it.

mod actions;
mod disputes;
mod edits;
mod finder;
mod memo;
mod numbering;
mod side;
#[cfg(test)]
mod tests;
mod view;

use std::cell::RefCell;
use std::rc::Rc;

use goldlens_drawing::Element;
use goldlens_drawing::coreference::{Chains, facts};
use goldlens_drawing::prose::quotation;
use goldlens_model::{Annotation, Dispute, IndexedText, Offset, Range};

use self::actions::Digits;
use self::finder::Finder;
use self::memo::Memo;
use self::numbering::Numbering;
use super::word_cursor::WordCursor;
use super::{Input, Tool};
use crate::editor::{Editor, Outcome};

pub struct CoreferenceTool {
    cursor: WordCursor,
    /// They leave no gaps, so that an empty mention always has a place.
    blocks: Vec<Range>,
    /// Which is meant, of several mentions over the selected words.
    level: usize,
    /// The number of the chain in hand, or 0.
    hand: usize,
    /// The mention that is being fitted to the selection, and its level.
    resizing: Option<(Range, usize)>,
    finder: Option<Finder>,
    digits: Option<Digits>,
    /// Whether the last key was an Enter that the tool, or the link picker, used.
    has_entered: bool,
    numbering: RefCell<Numbering>,
    paragraphs: Memo,
    rows: Memo,
}

impl CoreferenceTool {
    pub fn new(editor: &Editor) -> Self {
        let mut blocks = vec![editor.passage.range()];
        for block in editor.passage.blocks().iter().skip(1) {
            let last = blocks.len() - 1;
            let end = std::mem::replace(&mut blocks[last].end, block.start);
            blocks.push(Range { start: block.start, end });
        }
        CoreferenceTool {
            cursor: WordCursor::new(&editor.task.text, Offset::ZERO, &editor.task.tokens),
            blocks,
            level: 0,
            hand: 0,
            resizing: None,
            finder: None,
            digits: None,
            has_entered: false,
            numbering: RefCell::default(),
            paragraphs: Memo::default(),
            rows: Memo::default(),
        }
    }

    fn chains(&self, editor: &Editor) -> Rc<Chains> {
        self.numbering.borrow_mut().chains(editor)
    }

    fn in_stack(&self, editor: &Editor, range: Range) -> Option<usize> {
        stack_at(editor, range).take(self.level + 1).next_back()
    }

    /// The mention over exactly the selected words.
    fn selected(&self, editor: &Editor) -> Option<usize> {
        self.in_stack(editor, self.cursor.range())
    }

    /// That, or else the innermost around them.
    fn mention(&self, editor: &Editor) -> Result<usize, String> {
        let around = || editor.spans().iter().rposition(|span| span.range().contains(self.cursor.range()));
        self.selected(editor).or_else(around).ok_or_else(|| "Go to a mention first: M finds the next.".into())
    }

    fn select(&mut self, editor: &Editor, span: usize) -> Outcome {
        let range = editor.spans()[span].range();
        self.cursor.select(range);
        self.level = span - stack_at(editor, range).start;
        Ok(self.describe_selection(editor))
    }

    fn describe_selection(&self, editor: &Editor) -> String {
        let (text, chains) = (IndexedText::new(&editor.task.text), self.chains(editor));
        let words = quotation(&text, self.cursor.range());
        let Some(span) = self.selected(editor) else { return words };
        let chain = chains.around(span);
        let place = chain.members.partition_point(|&member| member <= span);
        let (number, count, facts) = (chain.number, chain.members.len(), facts(&editor.spans()[span]));
        format!("{words}: {place} of {count} in chain {number}, {facts}")
    }

    fn describe_hand(&self, editor: &Editor) -> String {
        let first =
            self.chains(editor).numbered(self.hand).map(|chain| editor.spans()[chain.members[0]].range());
        let name = |first| quotation(&IndexedText::new(&editor.task.text), first);
        first.map(|first| format!("chain {}, {}", self.hand, name(first))).unwrap_or_default()
    }
}

/// The indices of the mentions over exactly `range`.
fn stack_at(editor: &Editor, range: Range) -> std::ops::Range<usize> {
    let spans = editor.spans();
    let start = spans.partition_point(|span| span.range().reading_order() < range.reading_order());
    start..start + spans[start..].iter().take_while(|span| span.range() == range).count()
}

impl Tool for CoreferenceTool {
    fn draw(&self, editor: &Editor) -> Element {
        self.view(editor)
    }

    fn draw_side(&self, editor: &Editor) -> Option<Element> {
        Some(self.side(editor))
    }

    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let is_enter = matches!(input, Input::Key(press) if press.name() == "Enter")
            || matches!(input, Input::Link { .. });
        let outcome = self.respond(editor, input);
        let is_doubled = std::mem::replace(&mut self.has_entered, is_enter && outcome.is_some()) && is_enter;
        outcome.or_else(|| is_doubled.then(|| Err("Press Enter once more to submit.".into())))
    }

    fn before_submitting(&mut self, _: &mut Editor) -> Result<(), String> {
        let is_busy = self.resizing.is_some() || self.finder.is_some();
        if is_busy { Err("Finish what you began first, or press Esc.".into()) } else { Ok(()) }
    }

    fn place(&self, _: &Editor) -> Option<Range> {
        Some(self.cursor.range()).filter(|range| !range.is_empty())
    }

    fn go_to(&mut self, _: &Editor, range: Range) {
        self.cursor.select(range);
        (self.level, self.resizing, self.finder, self.digits) = (0, None, None, None);
    }

    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome {
        self.begin_own_answer(editor)
    }

    fn question(&self, editor: &Editor, dispute: &Dispute) -> String {
        disputes::question(editor, dispute)
    }

    fn describe(&self, editor: &Editor, dispute: &Dispute, option: &Annotation) -> String {
        disputes::describe(editor, dispute, option)
    }

    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        ("Mentions and chains", KEYS)
    }
}

const KEYS: &[(&str, &str)] = &[
    ("← → ↑ ↓", "Move by word or line"),
    ("Ctrl+← Ctrl+→", "Move by sentence"),
    ("Shift+← Shift+→", "Select a word more or less"),
    ("Alt+← Alt+→", "Select a character more or less"),
    ("W", "Switch to the other edge"),
    ("M Shift+M", "Next or previous mention"),
    ("V Shift+V", "The same, in the chain in hand"),
    ("N", "Start a new chain, or take the mention out of its own"),
    ("Space", "Put it in the chain in hand"),
    ("1…9", "Put it in the chain with that number; type on for 12"),
    ("/", "Find its chain by typing"),
    ("H", "Take its chain in hand"),
    ("I", "Merge its chain into another"),
    ("P", "Split its chain from here on"),
    ("S", "Resize the mention"),
    ("O", "Add the same words elsewhere"),
    ("T L", "Set the chain's type or link"),
    ("Delete", "Remove the mention"),
];
