//! What is wrong with a file, and where.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub file: String,
    pub line: Option<u64>,
    /// What is wrong, with the value in quotes; then `; ` and the remedy.
    pub message: String,
    /// Whether reading this file ends here. Otherwise one document is lost, and reading goes on.
    pub fatal: bool,
}

// `read` fills in the file, so that no reader needs to carry its name.
impl Fault {
    pub(crate) fn in_document(line: u64, message: impl Into<String>) -> Fault {
        Fault { fatal: false, ..Fault::fatal(line, message) }
    }

    /// Names the file, unless it has been named.
    pub(crate) fn in_file(self, file: &str) -> Fault {
        if self.file.is_empty() { Fault { file: file.into(), ..self } } else { self }
    }

    pub(crate) fn fatal(line: impl Into<Option<u64>>, message: impl Into<String>) -> Fault {
        Fault { file: String::new(), line: line.into(), message: message.into(), fatal: true }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for Fault {}

/// Words to add where two values differ, and may look the same.
pub(crate) fn accent_hint(one: &str, other: &str) -> &'static str {
    let has_marks = |words: &str| words.contains(|letter| matches!(letter, '\u{300}'..='\u{36f}'));
    if has_marks(one) == has_marks(other) { "" } else { " (one has its accents as separate characters)" }
}

/// The start of a value, fit to stand in a message of one line.
pub(crate) fn excerpt(value: &str) -> String {
    let mut characters = value.chars();
    let shown = characters.by_ref().take(60);
    let shown: String =
        shown.map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() }).collect();
    format!("\"{shown}{}\"", if characters.next().is_some() { "…" } else { "" })
}
