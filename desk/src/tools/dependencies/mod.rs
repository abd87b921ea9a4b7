//! The editor of dependency trees: a cursor on a word, which is given a head and a relation.

mod disputes;
mod edits;
#[cfg(test)]
mod tests;
mod view;

use goldlens_drawing::Element;
use goldlens_drawing::dependencies::{Tree, numbered};
use goldlens_model::{Annotation, Dispute, Range, Subject, Word};

use super::label_picker::LabelPicker;
use super::word_row::{after_arrow, number_in, word_at};
use super::wordwise::with_scene;
use super::{Input, Tool};
use crate::editor::{Editor, Outcome};
use crate::keys::Press;

pub struct DependenciesTool {
    cursor: usize,
    entry: Option<Entry>,
    /// Whether the last input was an Enter that closed the entry. The next one must not submit.
    has_just_entered: bool,
}

/// The head and the relation that the word under the cursor is being given.
#[derive(Default)]
struct Entry {
    /// A word's number, or 0 for the root.
    head: Option<usize>,
    /// Whether that was typed, so that another digit adds to it.
    is_typed: bool,
    picker: LabelPicker,
    is_dragged: bool,
}

/// The work as words with heads.
struct Sentence {
    words: Vec<Word>,
    tree: Tree,
}

impl Sentence {
    fn of(editor: &Editor) -> Sentence {
        let words = editor.task.words(editor.annotation());
        Sentence { tree: Tree::of(&words, editor.annotation()), words }
    }

    fn name(&self, word: usize) -> String {
        numbered(&self.words, word)
    }

    fn describe(&self, word: usize) -> String {
        let head = self.tree.0[word].as_ref().map(|head| head.describe(&self.words));
        format!("{}: {}", self.name(word), head.as_deref().unwrap_or("no head"))
    }

    fn progress(&self, editor: &Editor, has_just_entered: bool) -> String {
        let (attached, count) = (self.tree.0.iter().flatten().count(), self.words.len());
        match attached == count && editor.undecided() == 0 {
            true if has_just_entered => "The tree is complete. Enter twice submits it.".into(),
            true => "The tree is complete. Enter submits it.".into(),
            false => format!("{attached} of {count} words have a head."),
        }
    }

    /// The first from `from` on, wrapping round.
    fn without_head(&self, from: usize) -> Option<usize> {
        (from..self.words.len()).chain(0..from).find(|&word| self.tree.0[word].is_none())
    }
}

impl DependenciesTool {
    pub fn new(editor: &Editor) -> Self {
        Self {
            cursor: Sentence::of(editor).without_head(0).unwrap_or(0),
            entry: None,
            has_just_entered: false,
        }
    }

    fn move_to(&mut self, sentence: &Sentence, word: usize) -> Outcome {
        (self.cursor, self.entry) = (word, None);
        Ok(sentence.describe(word))
    }

    /// The entry, which starts from what the word has.
    fn open(&mut self, sentence: &Sentence) -> &mut Entry {
        let present = sentence.tree.0[self.cursor].as_ref();
        self.entry.get_or_insert_with(|| Entry {
            head: present.map(|head| head.word.map_or(0, |word| word + 1)),
            picker: LabelPicker::at(present.map_or("", |head| &head.relation)),
            ..Entry::default()
        })
    }

    fn aim(&mut self, sentence: &Sentence, head: usize, is_typed: bool) -> Outcome {
        if head > sentence.words.len() {
            return Err(format!("There is no word {head}: the last is {}.", sentence.words.len()));
        }
        let entry = self.open(sentence);
        (entry.head, entry.is_typed) = (Some(head), is_typed);
        Ok(format!("Head {}", head.checked_sub(1).map_or("0, the root".into(), |word| sentence.name(word))))
    }

    /// Moves the head by an arrow, over the word itself.
    fn aim_by_arrow(&mut self, editor: &Editor, sentence: &Sentence, press: Press) -> Option<Outcome> {
        let step = |from| after_arrow(editor, &sentence.words, from, press);
        step(self.cursor)?;
        let from = self.open(sentence).head.and_then(|head| head.checked_sub(1)).unwrap_or(self.cursor);
        let to = step(from).and_then(|to| if to == self.cursor { step(to) } else { Some(to) })?;
        Some(if to == self.cursor { Ok(String::new()) } else { self.aim(sentence, to + 1, false) })
    }

    fn press_in_entry(&mut self, editor: &mut Editor, sentence: &Sentence, press: Press) -> Option<Outcome> {
        let entry = self.entry.as_mut()?;
        let is_at_head = entry.picker.typed.is_empty();
        let typed_head = entry.head.filter(|_| entry.is_typed).unwrap_or(0);
        if let Some(digit) = press.digit().filter(|_| is_at_head) {
            // No number starts with 0, so this one is the next word's.
            if entry.head == Some(0) && entry.is_typed {
                let taken = self.take(editor, sentence, None);
                return Some(taken.and_then(|_| self.aim(&Sentence::of(editor), digit, true)));
            }
            return Some(self.aim(sentence, typed_head * 10 + digit, true));
        }
        Some(match press.name() {
            "Escape" => self.move_to(sentence, self.cursor),
            " " if is_at_head => Ok("Relation?".into()),
            "Enter" | " " => self.take(editor, sentence, None),
            "Backspace" if is_at_head && typed_head > 9 => self.aim(sentence, typed_head / 10, true),
            "Backspace" if is_at_head => self.move_to(sentence, self.cursor),
            _ => {
                return entry
                    .picker
                    .press(editor, press)
                    .or_else(|| self.aim_by_arrow(editor, sentence, press));
            }
        })
    }

    fn press(&mut self, editor: &mut Editor, sentence: &Sentence, press: Press) -> Option<Outcome> {
        if let Some(digit) = press.digit() {
            return Some(self.aim(sentence, digit, true));
        }
        if let Some(word) = after_arrow(editor, &sentence.words, self.cursor, press) {
            return match press.shift {
                true => self.aim_by_arrow(editor, sentence, press),
                false => Some(self.move_to(sentence, word)),
            };
        }
        let action = match (press.name(), press.letter()) {
            (" ", _) => "edit",
            ("ArrowUp", _) => "head",
            ("ArrowDown", _) => "next",
            ("Delete" | "Backspace", _) => "remove",
            ("Enter", _) if editor.undecided() == 0 => {
                self.cursor = sentence.without_head(self.cursor)?;
                return Some(Err(format!(
                    "Every word needs a head, and {} has none.",
                    sentence.name(self.cursor)
                )));
            }
            (_, Some('m')) => "root",
            (_, Some('v')) => "reverse",
            (_, Some(version @ 'a'..='d')) => {
                return self.take_despite_clash(
                    editor,
                    sentence,
                    version as usize - 'a' as usize,
                    press.shift,
                );
            }
            _ => return None,
        };
        self.act(editor, sentence, action)
    }

    /// Does what the button or the part of the picture with this name does.
    fn act(&mut self, editor: &mut Editor, sentence: &Sentence, name: &str) -> Option<Outcome> {
        let number = |prefix| number_in(name, prefix, sentence.words.len());
        if let Some(word) = number("w") {
            let is_head = self.entry.is_some() && word != self.cursor;
            return Some(if is_head {
                self.aim(sentence, word + 1, false)
            } else {
                self.move_to(sentence, word)
            });
        }
        if let Some(word) = number("arc") {
            (self.cursor, self.entry) = (word, None);
            return self.act(editor, sentence, "edit");
        }
        if let Some(version) = number_in(name, "version", editor.task.versions.len()) {
            return self.take_despite_clash(editor, sentence, version, true);
        }
        Some(match name {
            "edit" => {
                self.open(sentence);
                Ok(format!("{}. Type a head's number and a relation.", sentence.describe(self.cursor)))
            }
            "head" => self.move_to(sentence, sentence.tree.parent(self.cursor).unwrap_or(self.cursor)),
            "next" => match sentence.without_head(self.cursor + 1) {
                Some(word) => self.move_to(sentence, word),
                None => Ok("Every word has a head".into()),
            },
            "cancel" => self.move_to(sentence, self.cursor),
            "more" => {
                self.entry.as_mut()?.picker.shows_all = true;
                Ok(String::new())
            }
            "take" => self.take(editor, sentence, None),
            "remove" => self.remove(editor, sentence),
            "root" => self.make_root(editor, sentence),
            "reverse" => self.reverse(editor, sentence),
            _ => self.take(editor, sentence, Some(name.strip_prefix("label:")?)),
        })
    }

    fn drag(&mut self, sentence: &Sentence, head: usize, word: Option<usize>) -> Outcome {
        (self.cursor, self.entry) = (word.unwrap_or(head), None);
        if self.cursor != head {
            let entry = self.open(sentence);
            (entry.head, entry.is_dragged) = (Some(head + 1), true);
        }
        Ok(String::new())
    }

    fn drop_on(
        &mut self,
        editor: &mut Editor,
        sentence: &Sentence,
        head: usize,
        word: Option<usize>,
    ) -> Outcome {
        (self.cursor, self.entry) = (head, None);
        let Some(word) = word.filter(|&word| word != head) else { return Ok(String::new()) };
        if sentence.tree.parent(head) == Some(word) {
            return self.reverse(editor, sentence);
        }
        self.cursor = word;
        sentence.allow(word, Some(head))?;
        self.aim(sentence, head + 1, false).map(|said| said + ". Choose a relation.")
    }
}

impl Tool for DependenciesTool {
    fn draw(&self, editor: &Editor) -> Element {
        with_scene(editor, &|scene| self.sheet(editor, scene))
    }

    fn draw_side(&self, editor: &Editor) -> Option<Element> {
        Some(with_scene(editor, &|scene| self.side(editor, scene)))
    }

    fn handle(&mut self, editor: &mut Editor, input: Input) -> Option<Outcome> {
        let sentence = &Sentence::of(editor);
        self.cursor = self.cursor.min(sentence.words.len().checked_sub(1)?);
        let word = |name| number_in(name, "w", sentence.words.len());
        let is_enter = matches!(input, Input::Key(press) if press.name() == "Enter");
        let is_doubled =
            std::mem::replace(&mut self.has_just_entered, is_enter && self.entry.is_some()) && is_enter;
        match input {
            _ if is_doubled && self.entry.is_none() => Some(Ok(sentence.progress(editor, false))),
            Input::Key(press) if press.control || press.alt => {
                self.entry.take_if(|_| press.command().is_some());
                None
            }
            Input::Key(press) if self.entry.is_some() => self.press_in_entry(editor, sentence, press),
            Input::Key(press) => self.press(editor, sentence, press),
            Input::Click { name, .. } => self.act(editor, sentence, name),
            // On its way the pointer passes over labels.
            Input::Drag { from, to } => Some(self.drag(sentence, word(from)?, Some(word(to)?))),
            Input::Drop { from, to } => Some(self.drop_on(editor, sentence, word(from)?, word(to))),
            _ => None,
        }
    }

    fn place(&self, editor: &Editor) -> Option<Range> {
        Some(editor.task.words(editor.annotation()).get(self.cursor)?.range)
    }

    fn go_to(&mut self, editor: &Editor, range: Range) {
        (self.cursor, self.entry) = (word_at(&editor.task.words(editor.annotation()), range), None);
    }

    fn show_dispute(&mut self, editor: &Editor, dispute: &Dispute) {
        self.go_to(editor, dispute.range);
        self.cursor = Sentence::of(editor).disputed_word(editor, dispute).unwrap_or(self.cursor);
    }

    fn begin_answer(&mut self, editor: &mut Editor) -> Outcome {
        self.show_dispute(editor, editor.dispute().ok_or("")?);
        self.handle(editor, Input::Click { name: "edit", shift: false }).ok_or("")?
    }

    fn question(&self, editor: &Editor, dispute: &Dispute) -> String {
        let sentence = Sentence::of(editor);
        let Some(word) = sentence.disputed_word(editor, dispute) else { return "Which words?".into() };
        let heads = sentence.offered_heads(editor, dispute);
        let head_of = |version: usize| heads[version].as_ref().map(|head| head.word);
        let is_one_head = (1..heads.len()).all(|version| head_of(version) == head_of(0));
        format!("Which {} for {}?", if is_one_head { "relation" } else { "head" }, sentence.name(word))
    }

    fn describe(&self, editor: &Editor, dispute: &Dispute, option: &Annotation) -> String {
        if dispute.subject == Subject::Spans {
            return disputes::describe_words(editor, option);
        }
        let sentence = Sentence::of(editor);
        match sentence.offered_head(editor, dispute, option) {
            Some(head) => {
                let clash =
                    sentence.disputed_word(editor, dispute).and_then(|word| sentence.clash(word, head.word));
                head.describe(&sentence.words) + clash.map_or("", |_| " (does not fit)")
            }
            None if option.arcs.is_empty() => "No head".into(),
            None => format!("{} of a word that is in dispute", option.arcs[0].label),
        }
    }

    fn keys(&self) -> (&'static str, &'static [(&'static str, &'static str)]) {
        let keys = &[
            ("← →", "Move to a word"),
            ("1…9", "Type its head's number, then the relation: 4 nsubj"),
            ("0", "The root"),
            ("Shift+← Shift+→", "Pick the head by arrows"),
            ("Enter", "Take it, and go on"),
            ("Space", "Change the relation"),
            ("↑", "Go to the head"),
            ("↓", "Next word without a head"),
            ("M", "Move the root here"),
            ("V", "Reverse the arc"),
            ("Delete", "Remove the arc"),
            ("Drag", "From head to dependent"),
        ];
        ("Tree keys", keys)
    }
}
