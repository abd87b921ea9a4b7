//! Keeps those of the Unicode rules' breaks that really end a sentence.

use crate::Bytes;
use crate::graphemes::Graphemes;
use crate::language::{Language, Stop};
use crate::lines::{is_marker, unwrapped};

pub fn find(graphemes: &Graphemes, language: &Language) -> Vec<Bytes> {
    let text = unwrapped(graphemes.text, language);
    let mut sentences = Vec::new();
    let (mut start, mut previous) = (0, 0);
    for end in language.unicode_breaks(&text) {
        let (piece, after) = (&text[previous..end], &text[end..]);
        let is_first = previous == start;
        if after.is_empty() || graphemes.is_boundary(end) && ends_sentence(piece, after, is_first, language) {
            sentences.extend(graphemes.trim(start..end));
            start = end;
        }
        previous = end;
    }
    sentences
}

fn ends_sentence(piece: &str, after: &str, is_first: bool, language: &Language) -> bool {
    if piece.ends_with(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']) {
        return true;
    }
    let words = piece.trim();
    let is_spaced = piece.ends_with(char::is_whitespace);
    // An address such as "a.org/?Q=1", and names such as "Jeopardy! is" and "Help! (1965)".
    let is_inside_word =
        !is_spaced && words.ends_with(['?', '!']) && after.starts_with(|c: char| c.is_ascii());
    let runs_on = after.starts_with(char::is_lowercase)
        || after
            .strip_prefix('(')
            .is_some_and(|aside| aside.starts_with(|c: char| c.is_numeric() || c.is_lowercase()));
    let is_item_number = is_first && is_marker(words);
    !(is_inside_word || runs_on || is_item_number) && language.stop(words, after) == Stop::Ends
}
