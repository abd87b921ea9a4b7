//! Words that every part's messages share.

/// "1 unit", "2 units".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
