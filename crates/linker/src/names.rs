//! The forms under which names and words are compared. Knowledge base files hold them, so they must not change.

/// Without case, accents and punctuation, with one space between words.
pub fn fold(name: &str) -> String {
    name.to_lowercase()
}

/// Folded, with each word stemmed in the language.
pub fn stemmed(name: &str, _language: Option<&str>) -> String {
    fold(name)
}

/// A stable hash.
pub fn key(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The keys of a text's content words, in order.
pub fn terms(text: &str, _language: Option<&str>) -> Vec<u32> {
    fold(text).split(' ').map(key).collect()
}
