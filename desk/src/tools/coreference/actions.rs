//! What each key, button and gesture does. A key stands for the button of the same name.

use goldlens_drawing::prose::named_range;

use super::finder::Purpose;
use super::{CoreferenceTool, stack_at};
use crate::editor::{Editor, Outcome};
use crate::keys::Press;
use crate::tools::Input;
use crate::tools::word_cursor::numbered;

/// A chain's number, as far as it has been typed.
#[derive(Clone, Copy)]
pub struct Digits {
    number: usize,
    /// The editor's edits before and after the last digit.
    edits: (u32, u32),
}

impl CoreferenceTool {
    pub(super) fn respond(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let digits = self.digits.take();
        if self.finder.is_some() {
            let outcome = self.work_finder(editor, input);
            if outcome.is_some() || self.finder.is_some() {
                return outcome;
            }
        }
        if self.cursor.handle(input) {
            self.level = 0;
            return Some(Ok(self.describe_selection(editor)));
        }
        match input {
            Input::Key(press) if press.control || press.alt => None,
            Input::Key(press) if self.resizing.is_some() => match (press.name(), action(press)) {
                ("Escape", _) => self.act(editor, "cancel"),
                ("Enter" | " ", _) | (_, Some("resize")) => self.act(editor, "resize"),
                (_, other) => {
                    other.map(|_| Err("Finish resizing first: S fits the mention, Esc leaves it.".into()))
                }
            },
            Input::Key(press) if press.name() == "Escape" => {
                (std::mem::take(&mut self.hand) > 0).then(|| Ok("No chain in hand".into()))
            }
            Input::Key(press) => match press.digit() {
                Some(digit) => Some(self.type_digit(editor, digits, digit)),
                None => self.act(editor, action(press)?),
            },
            Input::Click { name, .. } => self.act(editor, name),
            Input::Link { spans, link } => Some(self.set_link(editor, spans, link.cloned())),
            Input::Drop { from, to } => self.drop_on(editor, from, to),
            _ => None,
        }
    }

    fn act(&mut self, editor: &mut Editor, name: &str) -> Option<Outcome> {
        let resizing = self.resizing.take();
        Some(match name {
            "new" => self.assign(editor, None),
            "add" => self.in_hand(editor).and_then(|number| self.assign(editor, Some(number))),
            "find" => self.open_finder(editor, Purpose::Assign),
            "merge" => self.open_finder(editor, Purpose::Merge),
            "type" => self.open_finder(editor, Purpose::Type { whole_chain: true }),
            "link" if editor.schema.links => self.ask_for_link(editor, true),
            "split" => self.split(editor),
            "same" => self.mark_occurrences(editor),
            "remove" => self.remove(editor),
            "hold" => self.mention(editor).map(|span| {
                self.hand = self.chains(editor).around(span).number;
                format!("In hand: {}", self.describe_hand(editor))
            }),
            "next" | "previous" => self.step(editor, name == "next", 0),
            "later" | "earlier" => {
                self.in_hand(editor).and_then(|hand| self.step(editor, name == "later", hand))
            }
            "resize" | "cancel" => match resizing {
                Some((range, level)) => {
                    let span = stack_at(editor, range).nth(level)?;
                    if name == "resize" { self.resize(editor, span) } else { self.select(editor, span) }
                }
                None => self.mention(editor).and_then(|span| self.select(editor, span)).map(|_| {
                    self.resizing = Some((self.cursor.range(), self.level));
                    "Select the words that it should cover, then press S".into()
                }),
            },
            _ => return self.follow_name(editor, name),
        })
    }

    fn follow_name(&mut self, editor: &mut Editor, name: &str) -> Option<Outcome> {
        if let Some(number) = numbered(name, "add ") {
            return Some(self.assign(editor, Some(number)));
        }
        if let Some(index) = numbered(name, "dispute ") {
            let outcome = editor.show_dispute(index);
            self.cursor.select(editor.dispute()?.range);
            return Some(outcome);
        }
        self.hand = self.chain_named(editor, name)?;
        Some(match mention_named(editor, name) {
            Some(span) => self.select(editor, span),
            None => self.step(editor, true, self.hand),
        })
    }

    /// A mention's number, or a chain's row, has been dragged onto another.
    fn drop_on(&mut self, editor: &mut Editor, from: &str, to: &str) -> Option<Outcome> {
        let (source, target) = (self.chain_named(editor, from)?, self.chain_named(editor, to)?);
        (source != target).then_some(())?;
        self.resizing = None;
        Some(match mention_named(editor, from) {
            Some(span) => self.select(editor, span).and_then(|_| self.assign(editor, Some(target))),
            None => {
                let chains = self.chains(editor);
                self.merge(editor, &chains.numbered(source)?.members, target)
            }
        })
    }

    fn chain_named(&self, editor: &Editor, name: &str) -> Option<usize> {
        let of_mention = || Some(self.chains(editor).around(mention_named(editor, name)?).number);
        numbered(name, "chain ").or_else(|| numbered(name, "add ")).or_else(of_mention)
    }

    fn in_hand(&self, editor: &Editor) -> Result<usize, String> {
        let number = self.chains(editor).numbered(self.hand).map(|chain| chain.number);
        number.ok_or_else(|| "No chain is in hand. N starts one, and H takes a mention's.".into())
    }

    /// A digit acts at once. The next one takes that back, if the two make the number of a chain.
    fn type_digit(&mut self, editor: &mut Editor, earlier: Option<Digits>, digit: usize) -> Outcome {
        let begins_a_number = |start: usize| {
            let begins =
                |number| std::iter::successors(Some(number), |n| Some(n / 10)).take(6).any(|n| n == start);
            start > 0 && self.chains(editor).all.iter().any(|chain| begins(chain.number))
        };
        let earlier = earlier.filter(|earlier| earlier.edits.1 == editor.edits() && earlier.number > 0);
        let earlier = earlier.filter(|earlier| begins_a_number(earlier.number * 10 + digit));
        if earlier.is_some_and(|Digits { edits, .. }| edits.0 != edits.1) {
            editor.undo()?;
        }
        let (number, before) = (earlier.map_or(0, |earlier| earlier.number * 10) + digit, editor.edits());
        let outcome = self.assign(editor, Some(number));
        self.digits = Some(Digits { number, edits: (before, editor.edits()) });
        outcome
    }

    /// Goes round the mentions of one chain, or of all for 0.
    fn step(&mut self, editor: &Editor, is_forward: bool, number: usize) -> Outcome {
        let (chains, count, range) = (self.chains(editor), editor.spans().len(), self.cursor.range());
        let (before, after) = match self.selected(editor) {
            Some(span) => (span, span + 1),
            None => {
                let at = editor.spans().iter().take_while(|span| span.start < range.start).count();
                (at, at)
            }
        };
        let is_wanted = |&span: &usize| number == 0 || chains.around(span).number == number;
        let found = match is_forward {
            true => (after..count).chain(0..after).find(is_wanted),
            false => (before..count).chain(0..before).rfind(is_wanted),
        };
        self.select(editor, found.ok_or("There are no mentions yet. Select words and press N.")?)
    }
}

fn action(press: Press) -> Option<&'static str> {
    Some(match (press.name(), press.letter(), press.shift) {
        (" ", ..) => "add",
        ("Delete" | "Backspace", ..) => "remove",
        ("/", ..) => "find",
        (_, None, false) if press.code == "Slash" => "find",
        (_, Some('n'), _) => "new",
        (_, Some('h'), _) => "hold",
        (_, Some('i'), _) => "merge",
        (_, Some('o'), _) => "same",
        (_, Some('l'), _) => "link",
        (_, Some('p'), false) => "split",
        (_, Some('s'), false) => "resize",
        (_, Some('t'), false) => "type",
        (_, Some('m'), false) => "next",
        (_, Some('m'), true) => "previous",
        (_, Some('v'), false) => "later",
        (_, Some('v'), true) => "earlier",
        _ => return None,
    })
}

/// By place, so that a new mention renames no other.
pub(super) fn mention_name(editor: &Editor, span: usize) -> String {
    let range = editor.spans()[span].range();
    let level = editor.spans()[..span].iter().rev().take_while(|other| other.range() == range).count();
    format!("m{range} {level}")
}

fn mention_named(editor: &Editor, name: &str) -> Option<usize> {
    let (place, level) = name.split_once(' ')?;
    stack_at(editor, named_range(place, "m")?).nth(level.parse().ok()?)
}
