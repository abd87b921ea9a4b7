//! Makes any string fit a cell.

use std::borrow::Cow;
use std::fmt::Write;

use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::percent_decode_str;

const NFC: ComposingNormalizerBorrowed = ComposingNormalizerBorrowed::new_nfc();

pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

fn is_composed(value: &str) -> bool {
    value.chars().all(|letter| matches!(letter, ..'\u{300}' | '\u{4e00}'..='\u{d7a3}'))
        || NFC.is_normalized(value)
}

/// Whether `cell` leaves it as it is.
pub fn fits_cell(value: &str, space: &str) -> bool {
    is_plain(value) || cell(value, space) == value
}

fn is_plain(value: &str) -> bool {
    // Latin, Greek, Cyrillic, Hebrew, Chinese and Korean letters that nothing composes or changes.
    let is_simple = |letter| matches!(letter, '!'..='~' | '\u{a1}'..'\u{300}' | 'Α'..='ώ' | 'Ѐ'..='џ' | 'א'..='ת' | '\u{4e00}'..='\u{d7a3}');
    !value.is_empty()
        && (value.bytes().all(|byte| byte.is_ascii_graphic())
            || value.chars().all(is_simple)
            || (!value.contains(is_blank) && is_composed(value)))
}

/// The value as UD wants it: composed, not empty, and with no white space but one `space` between words.
pub fn cell<'a>(value: &'a str, space: &str) -> Cow<'a, str> {
    if is_plain(value) {
        return value.into();
    }
    let words: Vec<&str> = value.split(is_blank).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "_".into() } else { NFC.normalize(&words.join(space)).into_owned().into() }
}

/// With percent signs for white space, for what parts the items of MISC, and for the `reserved` characters.
pub fn escaped(value: &str, reserved: &str) -> String {
    let (is_composed, mut out) = (is_composed(value), String::new());
    for (at, letter) in value.char_indices() {
        // A mark at the start would combine with what stands before the value.
        let would_change =
            !letter.is_ascii() && (!is_composed || (at == 0 && matches!(letter, '\u{300}'..='\u{36f}')));
        if is_blank(letter) || "%|=".contains(letter) || reserved.contains(letter) || would_change {
            letter.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(out, "%{byte:02X}"));
        } else {
            out.push(letter);
        }
    }
    out
}

pub fn unescaped(value: &str) -> Cow<'_, str> {
    if !value.bytes().any(|byte| byte == b'%') {
        return value.into();
    }
    percent_decode_str(value).decode_utf8().ok().filter(|plain| !plain.contains('\0')).unwrap_or(value.into())
}

/// White space as `SpacesAfter` spells it.
pub fn spelt_spaces(spaces: &str) -> String {
    let spelt = |space| match space {
        ' ' => "\\s".into(),
        '\t' => "\\t".into(),
        '\r' => "\\r".into(),
        '\n' => "\\n".into(),
        _ => format!("\\u{:04X}", space as u32),
    };
    spaces.chars().map(spelt).collect()
}

/// `None` unless all of it is white space.
pub fn read_spaces(spelt: &str) -> Option<String> {
    let (mut rest, mut spaces) = (spelt, String::new());
    while let Some(first) = rest.chars().next() {
        let (space, length) = match rest.get(..2) {
            Some("\\s") => (' ', 2),
            Some("\\t") => ('\t', 2),
            Some("\\r") => ('\r', 2),
            Some("\\n") => ('\n', 2),
            Some("\\u") => (char::from_u32(u32::from_str_radix(rest.get(2..6)?, 16).ok()?)?, 6),
            _ => (first, first.len_utf8()),
        };
        spaces.push(Some(space).filter(|&space| is_blank(space) && space != '\0')?);
        rest = &rest[length..];
    }
    Some(spaces)
}

/// JSON that no normalisation changes and no program breaks into lines.
pub fn steady_json(json: String) -> String {
    if is_composed(&json) && !json.contains(|letter| letter != ' ' && is_blank(letter)) {
        return json;
    }
    let spelt = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..0x7f) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(spelt).collect()
}
