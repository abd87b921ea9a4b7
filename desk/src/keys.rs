//! What each key does. A letter goes by what it types on a Latin layout, and by its place on any other.

use goldlens_model::Range;

use crate::passage::Grain;
use crate::selection::Direction::{self, Backward, Forward};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Word(Direction),
    Line(Direction),
    Name,
    Extend(Direction, Grain),
    SwapEdge,
    Mention(Direction),
    /// Go to a mention by its index.
    Focus(usize),
    /// Go to these words, or to their mention.
    PointAt(Range),
    /// By position among the usable labels.
    Label(usize),
    FindLabel,
    RequestLabel,
    Remove,
    Occurrences,
    Nil,
    /// The link picker, with the NIL clusters.
    NilCluster,
    EditLink,
    /// The link that the same words had before.
    KnownLink,
    Features,
    Relations,
    Undo,
    Redo,
    /// A version, or neither.
    Choose(Option<usize>),
    Accept,
    AcceptAll,
    Dismiss,
    DismissAll,
    Suggestion(Direction),
    Recall,
    Note,
    Example,
    Guideline,
    OwnAnswer,
    Dispute(Direction),
    ShowDispute(usize),
    Reopen,
    Reset,
    Submit,
    Skip,
    Ask,
    Pass,
    Revise,
    Help,
    Cancel,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Press<'a> {
    /// What the key types, as in `KeyboardEvent.key`.
    pub key: &'a str,
    /// Where the key is, as in `KeyboardEvent.code`.
    pub code: &'a str,
    pub shift: bool,
    pub alt: bool,
    /// Control, or Command on a Mac.
    pub control: bool,
    /// Whether the selection is in text that runs from right to left.
    pub right_to_left: bool,
    /// Whether the task has suggestions, which then have the keys of disputes.
    pub has_suggestions: bool,
}

/// The versions that have a key: A to D.
pub const VERSION_KEYS: usize = 4;

impl Press<'_> {
    /// The key's name. An input method reports every key as "Process", and then its place is named.
    pub fn name(&self) -> &str {
        match if matches!(self.key, "Process" | "Unidentified") { self.code } else { self.key } {
            "NumpadEnter" => "Enter",
            "\u{3000}" | "Space" => " ",
            name => name,
        }
    }

    /// The digit that it types, on any layout.
    pub fn digit(self) -> Option<usize> {
        self.label()
            .filter(|&position| position < 10 && !self.control && !self.alt)
            .map(|position| (position + 1) % 10)
    }

    pub fn command(self) -> Option<Command> {
        if self.control {
            return match (self.letter()?, self.shift, self.alt) {
                ('z', false, false) => Some(Command::Undo),
                ('z', true, false) | ('y', false, false) => Some(Command::Redo),
                _ => None,
            };
        }
        let key = self.name();
        if matches!(key, "ArrowLeft" | "ArrowRight") {
            let direction = if (key == "ArrowLeft") == self.right_to_left { Forward } else { Backward };
            return Some(match (self.alt, self.shift) {
                (true, _) => Command::Extend(direction, Grain::Character),
                (_, true) => Command::Extend(direction, Grain::Word),
                _ => Command::Word(direction),
            });
        }
        Some(match key {
            _ if self.alt => return None,
            "ArrowUp" => Command::Line(Backward),
            "ArrowDown" => Command::Line(Forward),
            " " => Command::Name,
            "Enter" => Command::Submit,
            "Escape" => Command::Cancel,
            "Delete" | "Backspace" => Command::Remove,
            "?" | "؟" | "？" => Command::Help,
            _ if self.code == "Slash" && self.shift && self.letter().is_none() => Command::Help,
            _ => return self.label().map(Command::Label).or_else(|| self.letter_command()),
        })
    }

    fn letter_command(self) -> Option<Command> {
        Some(match (self.letter()?, self.shift) {
            ('a', false) if self.has_suggestions => Command::Accept,
            ('a', true) if self.has_suggestions => Command::AcceptAll,
            ('x', false) if self.has_suggestions => Command::Dismiss,
            ('x', true) if self.has_suggestions => Command::DismissAll,
            ('j', _) if self.has_suggestions => Command::Suggestion(Forward),
            ('k', _) if self.has_suggestions => Command::Suggestion(Backward),
            ('u', true) if self.has_suggestions => Command::Recall,
            (version @ 'a'..='d', _) => Command::Choose(Some(version as usize - 'a' as usize)),
            ('e', _) => Command::Example,
            ('f', _) => Command::Note,
            ('g', _) => Command::Guideline,
            ('i', _) => Command::Relations,
            ('p', false) => Command::Features,
            ('j', _) => Command::Dispute(Forward),
            ('k', _) => Command::Dispute(Backward),
            ('l', _) => Command::EditLink,
            ('m', false) => Command::Mention(Forward),
            ('m', true) => Command::Mention(Backward),
            ('n', false) => Command::Nil,
            ('n', true) => Command::NilCluster,
            ('o', _) => Command::Occurrences,
            // What cannot be undone needs Shift.
            ('p', true) => Command::Pass,
            ('s', true) => Command::Skip,
            ('q', _) => Command::Ask,
            ('r', _) => Command::Revise,
            ('t', false) => Command::FindLabel,
            ('t', true) => Command::RequestLabel,
            ('u', false) => Command::Reopen,
            ('u', true) => Command::Reset,
            ('v', _) => Command::KnownLink,
            ('w', _) => Command::SwapEdge,
            ('x', _) => Command::Choose(None),
            ('y', _) => Command::OwnAnswer,
            _ => return None,
        })
    }

    pub fn letter(self) -> Option<char> {
        let single = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
        let letter = single(self.key).or_else(|| single(self.code.strip_prefix("Key")?))?;
        Some(letter.to_ascii_lowercase())
    }

    fn label(self) -> Option<usize> {
        let position = |digit: &str| Some((digit.parse::<char>().ok()?.to_digit(10)? as usize + 9) % 10);
        // Some layouts need Shift to type a digit at all.
        position(self.key)
            .or_else(|| position(self.code.strip_prefix("Numpad")?).filter(|_| self.key == "Process"))
            .or_else(|| Some(position(self.code.strip_prefix("Digit")?)? + 10 * usize::from(self.shift)))
    }
}

impl Command {
    /// Whether it changes something about a mention, so that a suggestion must first become one.
    pub fn mends_a_mention(self) -> bool {
        use Command::*;
        matches!(
            self,
            Extend(..)
                | SwapEdge
                | Occurrences
                | Nil
                | NilCluster
                | EditLink
                | KnownLink
                | Features
                | Relations
        )
    }

    /// Whether holding the key down may repeat it. A held Enter must not submit unit after unit.
    pub fn repeats(self) -> bool {
        use Command::*;
        matches!(
            self,
            Word(_) | Line(_) | Name | Extend(..) | Mention(_) | Dispute(_) | Suggestion(_) | Undo | Redo
        )
    }
}

/// The key of the label at `position`, where it has one.
pub fn label_key(position: usize) -> Option<String> {
    ["", "⇧"].get(position / 10).map(|shift| format!("{shift}{}", (position + 1) % 10))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(key: &str, code: &str, shift: bool) -> Option<Command> {
        Press { key, code, shift, ..Press::default() }.command()
    }

    #[test]
    fn letters_work_on_any_layout() {
        for key in ["n", "N", "ν", "ㅜ", "מ", "Process"] {
            assert_eq!(press(key, "KeyN", false), Some(Command::Nil));
        }
        assert_eq!(press("a", "KeyQ", false), Some(Command::Choose(Some(0))));
        assert_eq!(press(";", "KeyQ", false), Some(Command::Ask));
        assert_eq!(
            Press { key: "ζ", code: "KeyZ", control: true, ..Press::default() }.command(),
            Some(Command::Undo)
        );
    }

    #[test]
    fn keys_work_under_an_input_method() {
        assert_eq!(press("Process", "Space", false), Some(Command::Name));
        assert_eq!(press("\u{3000}", "Space", false), Some(Command::Name));
        assert_eq!(press("Process", "Enter", false), Some(Command::Submit));
        assert_eq!(press("Process", "ArrowRight", true), Some(Command::Extend(Forward, Grain::Word)));
        assert_eq!(press("Process", "Slash", true), Some(Command::Help));
        for (key, code) in [("Process", "Digit3"), ("Process", "Numpad3"), ("３", "Digit3")] {
            assert_eq!(press(key, code, false), Some(Command::Label(2)));
        }
    }

    #[test]
    fn digits_reach_twenty_labels() {
        assert_eq!(press("0", "Digit0", false), Some(Command::Label(9)));
        assert_eq!(press("@", "Digit2", true), Some(Command::Label(11)));
        assert_eq!(press("&", "Digit1", false), Some(Command::Label(0)));
        assert_eq!(press("1", "Digit1", true), Some(Command::Label(0)));
        assert_eq!([9, 11, 20].map(label_key), [Some("0".into()), Some("⇧2".into()), None]);
    }

    #[test]
    fn arrows_follow_the_text_and_the_browser_keeps_its_keys() {
        let left = Press { key: "ArrowLeft", right_to_left: true, ..Press::default() };
        assert_eq!(left.command(), Some(Command::Word(Forward)));
        assert_eq!(Press { key: "l", code: "KeyL", control: true, ..Press::default() }.command(), None);
    }
}
