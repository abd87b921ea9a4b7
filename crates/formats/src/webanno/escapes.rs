//! Backslash escapes, which differ between a sentence's text and a cell's value.

use std::borrow::Cow;

pub fn escaped_text(text: &str) -> Cow<'_, str> {
    escaped(text, |letter, _| letter == '\\' || (letter < ' ' && letter != '\u{b}'))
}

pub fn escaped_value(value: &str) -> Cow<'_, str> {
    escaped(value, |letter, rest| "\\[]|_;*\t\n\r".contains(letter) || rest.starts_with("->"))
}

const NAMED: [(char, char); 5] = [('\t', 't'), ('\n', 'n'), ('\r', 'r'), ('\u{c}', 'f'), ('\u{8}', 'b')];

fn escaped(text: &str, needs_it: impl Fn(char, &str) -> bool) -> Cow<'_, str> {
    if !text.char_indices().any(|(at, letter)| needs_it(letter, &text[at..])) {
        return text.into();
    }
    let mut out = String::new();
    for (at, letter) in text.char_indices() {
        match needs_it(letter, &text[at..]) {
            true => out
                .extend(['\\', NAMED.iter().find(|named| named.0 == letter).map_or(letter, |named| named.1)]),
            false => out.push(letter),
        }
    }
    out.into()
}

/// Which escapes a string may hold. Any other backslash stands for itself, as scripts leave them.
#[derive(Clone, Copy, PartialEq)]
pub enum Escapes {
    Text,
    /// Up to version 3.1 the text was escaped as a Java string.
    Java,
    Value,
}

pub fn unescaped(text: &str, escapes: Escapes) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let marks = match escapes {
        Escapes::Text => "\\",
        Escapes::Java => "\\\"'",
        Escapes::Value => "\\[]|_;*-",
    };
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let next = after.chars().next();
        let named = NAMED.iter().find(|named| Some(named.1) == next).map(|named| named.0);
        let letter =
            named.or(next.filter(|next| marks.contains(*next) || *next < ' ')).map(|letter| (letter, 1));
        let (letter, length) =
            letter.or_else(|| code_point(after).filter(|_| escapes == Escapes::Java)).unwrap_or(('\\', 0));
        out.push(letter);
        rest = &after[length..];
    }
    (out + rest).into()
}

/// The character of `u00E9` or of a surrogate pair, and the bytes that spell it.
fn code_point(after: &str) -> Option<(char, usize)> {
    let unit = |spelt: &str| u16::from_str_radix(spelt.strip_prefix('u')?.get(..4)?, 16).ok();
    let second = after.get(5..).and_then(|rest| unit(rest.strip_prefix('\\')?));
    let letter = char::decode_utf16([unit(after)?].into_iter().chain(second)).next()?.ok()?;
    Some((letter, letter.len_utf16() * 6 - 1))
}

/// Splits where the separator is not escaped.
pub fn split(cell: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    cell.split(move |letter| {
        let splits = letter == separator && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        splits
    })
}
