//! Why a call gave no answer.

use std::time::Duration;

/// A reason quotes this many characters of a reply.
const QUOTED_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CallFault {
    /// It holds neither the address nor the credentials, so a manager may read it.
    pub reason: String,
    /// What only an administrator may read.
    pub detail: Option<String>,
    pub outlook: Outlook,
}

/// What may come of asking again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outlook {
    Final,
    /// The request or its reply is too large. A smaller request may do.
    Oversized,
    /// The text itself may be the cause.
    Doubtful,
    Passing,
    /// The service wants fewer calls, and perhaps none for this long.
    Busy(Option<Duration>),
}

impl CallFault {
    pub fn new(outlook: Outlook, reason: impl Into<String>) -> CallFault {
        CallFault { reason: reason.into(), detail: None, outlook }
    }
}

/// The start of someone else's words, on one line and in quotes.
pub(crate) fn quoted(words: &str) -> String {
    let mut characters = on_one_line(words);
    let shown: String = characters.by_ref().take(QUOTED_CHARS).collect();
    format!("\"{shown}{}\"", if characters.next().is_some() { "…" } else { "" })
}

/// With one space in place of each run of spaces and control characters.
pub(crate) fn on_one_line(words: &str) -> impl Iterator<Item = char> {
    let words = words.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.flat_map(|word| " ".chars().chain(word.chars())).skip(1)
}

/// The text with each of these left out.
pub(super) fn without(text: &str, hidden: &[String]) -> String {
    let mut hidden: Vec<&String> = hidden.iter().filter(|words| !words.is_empty()).collect();
    hidden.sort_by_key(|words| std::cmp::Reverse(words.len()));
    hidden.into_iter().fold(text.to_owned(), |text, words| text.replace(words, "[hidden]"))
}
