//! The white space between tokens: how rows and comments make a text, and how a text is told in them.

use std::borrow::Cow;

use goldlens_model::{IndexedText, Offset, Range};

use super::comments::{is_newpar, value_of};
use super::escapes::{escaped, is_blank, read_spaces, spelt_spaces, unescaped};
use super::misc::{items_from, value_in};
use super::table::{FORM, MISC, Row};

pub const SPACE_AFTER: &str = "SpaceAfter";
const SPACES_AFTER: &str = "SpacesAfter";
const SPACES_BEFORE: &str = "SpacesBefore";
/// A token's own characters, where FORM may not hold them.
const EXACT_FORM: &str = "ExactForm";
/// The items that belong to a token rather than a word.
pub const KEYS: [&str; 4] = [SPACE_AFTER, SPACES_AFTER, SPACES_BEFORE, EXACT_FORM];
pub const PARAGRAPH_BREAK: &str = "\n\n";

#[derive(Default)]
pub struct Text {
    pub text: String,
    end: Offset,
    /// The file does not say that its sentences belong together, so each gets a line.
    is_list: bool,
    /// What the last token says follows it.
    spaces: Option<String>,
    is_glued: bool,
}

impl Text {
    pub fn new(is_list: bool) -> Text {
        Text { is_list, ..Text::default() }
    }

    fn push(&mut self, piece: &str) -> Range {
        let start = self.end;
        let count = match piece {
            " " => {
                self.text.push(' ');
                1
            }
            _ => {
                self.text.push_str(piece);
                piece.chars().count()
            }
        };
        self.end = start + Offset::from_count(count);
        Range { start, end: self.end }
    }

    /// Adds a sentence, and gives its tokens their places.
    pub fn add(&mut self, rows: &mut [Row], comments: &[Cow<str>]) {
        let given = comments.iter().find_map(|comment| value_of(comment, "text"));
        let mut gaps = given.and_then(|given| gaps_in(given, rows)).into_iter().flatten();
        let (mut token, mut is_first) = (Range::default(), true);
        for row in rows {
            if row.is_token() {
                let (told, [space_after, spaces_after, spaces_before, exact]) = (gaps.next(), values(row));
                let usual = match told {
                    _ if self.text.is_empty() => "",
                    _ if is_first && comments.iter().any(|comment| is_newpar(comment)) => PARAGRAPH_BREAK,
                    _ if is_first && self.is_list => "\n",
                    Some(gap) if !is_first => gap,
                    _ if self.is_glued => "",
                    _ => " ",
                };
                let spaces = self.spaces.take();
                self.push(spaces.as_deref().unwrap_or(usual));
                if let Some(before) = spaces_before.filter(|_| is_first).and_then(read_spaces) {
                    self.push(&before);
                }
                let exact = exact.filter(|exact| !exact.is_empty()).map(unescaped);
                token = self.push(exact.as_deref().unwrap_or(&row.cells[FORM]));
                self.spaces = spaces_after.and_then(read_spaces);
                (self.is_glued, is_first) = (space_after == Some("No"), false);
            }
            (row.token, row.chars) = (token, token);
        }
    }

    pub fn finish(self) -> String {
        self.text + self.spaces.as_deref().unwrap_or_default()
    }
}

/// What a row has under each of `KEYS`.
fn values<'r>(row: &'r Row) -> [Option<&'r str>; 4] {
    match &*row.cells[MISC] {
        "_" => [None; 4],
        "SpaceAfter=No" => [Some("No"), None, None, None],
        cell => {
            let mut values = [None, None, None, row.get(EXACT_FORM)];
            for item in items_from(cell, b'S') {
                for (value, key) in values.iter_mut().zip([SPACE_AFTER, SPACES_AFTER, SPACES_BEFORE]) {
                    *value = value.or_else(|| value_in(item, key));
                }
            }
            values
        }
    }
}

/// The white space before each token, if the tokens spell the text.
fn gaps_in<'t>(mut rest: &'t str, rows: &[Row]) -> Option<Vec<&'t str>> {
    let mut gaps = Vec::with_capacity(rows.len());
    for row in rows.iter().filter(|row| row.is_token()) {
        let word = rest.trim_start();
        gaps.push(&rest[..rest.len() - word.len()]);
        rest = word.strip_prefix(&*row.cells[FORM])?;
    }
    rest.trim().is_empty().then_some(gaps)
}

/// Tells in the rows of a sentence what lies between its tokens, and gives its `# text`.
/// `next` is where the following sentence starts, and whether that opens a paragraph.
pub fn tell(text: &IndexedText, rows: &mut [Row], is_first: bool, next: Option<(Offset, bool)>) -> String {
    let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default();
    let mut tokens: Vec<&mut Row> = rows.iter_mut().filter(|row| row.is_token()).collect();
    let mut told = String::new();
    for at in 0..tokens.len() {
        let following = tokens.get(at + 1).map(|row| row.token.start);
        let row = &mut *tokens[at];
        let gap = slice(row.token.end, following.or(next.map(|next| next.0)).unwrap_or(text.range().end));
        let usual = match (following, next) {
            (None, None) => "",
            (None, Some((_, true))) => PARAGRAPH_BREAK,
            _ => " ",
        };
        // Between kept sentences, a line break is only how they were laid out.
        let is_layout = row.origin.is_some() && gap.contains('\n');
        let is_glued = (gap.is_empty() && usual == " ") || (is_layout && row.get(SPACE_AFTER) == Some("No"));
        if is_glued {
            row.set(SPACE_AFTER, "No");
        } else if !usual.is_empty() {
            row.remove(&[SPACE_AFTER]);
        }
        if !is_glued && !is_layout && gap != usual {
            row.set(SPACES_AFTER, &spelt_spaces(gap));
        }
        if is_first && at == 0 && row.token.start > Offset::ZERO {
            row.set(SPACES_BEFORE, &spelt_spaces(slice(Offset::ZERO, row.token.start)));
        }
        let exact = slice(row.token.start, row.token.end);
        if exact != row.cells[FORM] {
            row.set(EXACT_FORM, &escaped(exact, ""));
        }
        told.push_str(&row.cells[FORM]);
        if following.is_some() && !is_glued {
            let is_plain = gap.chars().all(|space| matches!(space, ' ' | '\u{a0}' | '\u{3000}'));
            told.push_str(if is_plain { gap } else { " " });
        }
    }
    told
}

/// The stretches of `range` that are not white space.
pub fn stretches(text: &IndexedText, range: Range) -> Vec<Range> {
    let mut found: Vec<Range> = Vec::new();
    let letters = (range.start.0..).zip(text.slice(range).unwrap_or_default().chars());
    for (at, _) in letters.filter(|(_, letter)| !is_blank(*letter)) {
        match found.last_mut().filter(|last| last.end.0 == at) {
            Some(last) => last.end.0 += 1,
            None => found.push(Range::new(at, at + 1)),
        }
    }
    found
}
