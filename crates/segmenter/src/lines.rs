//! Tells the line breaks that only wrap prose from those that end a sentence.

use std::borrow::Cow;

use crate::language::{Language, Stop};

/// Lines that were wrapped to fit a page are about this long, in characters.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 30..=135;

/// The text with each wrapping break turned into spaces, so that byte positions stay the same.
pub fn unwrapped<'a>(text: &'a str, language: &Language) -> Cow<'a, str> {
    let Some(line_end) = ['\n', '\r'].into_iter().find(|&end| text.trim_end().contains(end)) else {
        return Cow::Borrowed(text);
    };
    let lines: Vec<&str> = text.split_inclusive(line_end).collect();
    let mut unwrapped = String::with_capacity(text.len());
    for lines in lines.chunk_by(|a, b| !a.trim().is_empty() && !b.trim().is_empty()) {
        let block = Block::new(lines, language);
        for (index, line) in lines.iter().enumerate() {
            let wraps = lines.get(index + 1).is_some_and(|next| block.wraps(line.trim(), next));
            let kept = if wraps { line.trim_end_matches(['\r', '\n']) } else { line };
            unwrapped.push_str(kept);
            unwrapped.extend(std::iter::repeat_n(' ', line.len() - kept.len()));
        }
    }
    Cow::Owned(unwrapped)
}

/// Lines with no blank line among them.
struct Block<'a> {
    language: &'a Language,
    width: usize,
    /// Without any, the lines are titles, posts or the like, one to a line.
    has_stops: bool,
    every_line_stops: bool,
}

impl<'a> Block<'a> {
    fn new(lines: &[&str], language: &'a Language) -> Block<'a> {
        Block {
            language,
            width: lines.iter().map(|line| line.trim().chars().count()).max().unwrap_or(0),
            has_stops: lines.iter().any(|line| has_stop(line) || line.contains(". ") && !is_item(line)),
            every_line_stops: lines.iter().all(|line| has_stop(line)),
        }
    }

    fn wraps(&self, line: &str, indented_next: &str) -> bool {
        let next = indented_next.trim();
        if line.starts_with('#') || is_item(next) || is_rule(line) || is_rule(next) {
            return false;
        }
        if has_stop(line) {
            return match self.language.stop(line, next) {
                Stop::Continues => true,
                Stop::ProbablyContinues => !self.every_line_stops,
                Stop::Ends => false,
            };
        }
        let runs_on = next.starts_with(char::is_lowercase) || line.ends_with([',', '，', '、']);
        if is_item(line) {
            return runs_on || indented_next.starts_with([' ', '\t']);
        }
        self.has_stops && (runs_on || self.is_full(line, next))
    }

    /// Whether the next word would hardly have fitted on the line.
    fn is_full(&self, line: &str, next: &str) -> bool {
        let length = line.chars().count();
        let word = next.split_whitespace().next().map_or(0, |word| word.chars().count()).min(20);
        // A long heading can pass for a full line, so the bar is higher before "The" or "It".
        let percent = if self.language.starts_sentence(next) { 100 } else { 80 };
        WRAP_WIDTHS.contains(&self.width) && (length + 1 + word) * 100 > self.width * percent
    }
}

fn has_stop(line: &str) -> bool {
    let line = line.trim_end().trim_end_matches(['"', '\'', '”', '“', '’', '»', ')', ']', '」', '』']);
    line.ends_with(['.', '!', '?', '…', '。', '！', '？', '؟', '।', '\u{37e}'])
}

fn is_item(line: &str) -> bool {
    line.trim_start().split_once([' ', '\t']).is_some_and(|(marker, _)| is_marker(marker))
}

/// Whether the word is a bullet, a number such as "2." or "b)", or the mark of a Markdown heading.
pub fn is_marker(word: &str) -> bool {
    let is_number = |label: &str| label.len() <= 2 && label.parse::<u8>().is_ok();
    matches!(word, "-" | "*" | "+" | "•" | "◦" | "▪" | "#" | "##" | "###" | "####")
        || word.strip_suffix('.').is_some_and(is_number)
        || word.strip_suffix(')').is_some_and(|label| is_number(label) || label.len() == 1)
}

fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "-=*_~".contains(c))
}
