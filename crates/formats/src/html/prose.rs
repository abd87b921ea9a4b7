//! Running text, as pages and Word files give it: paragraphs, with a blank line between them.

use goldlens_model::Document;

use crate::{Fault, Record, Source};

#[derive(Default)]
pub struct Prose {
    done: String,
    paragraph: String,
    /// A space is due, if more words follow on this line.
    is_spaced: bool,
}

impl Prose {
    /// Adds text as it stands.
    pub fn push(&mut self, text: &str) {
        let starts_line = self.paragraph.is_empty() || self.paragraph.ends_with(['\n', '\t']);
        if std::mem::take(&mut self.is_spaced) && !starts_line && !text.starts_with(['\n', '\t']) {
            self.paragraph.push(' ');
        }
        self.paragraph.push_str(text);
    }

    /// Adds text in which each run of white space is one space, as a browser shows it.
    pub fn push_collapsed(&mut self, text: &str) {
        for (position, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            self.is_spaced |= position > 0;
            if !word.is_empty() {
                self.push(word);
            }
        }
    }

    /// A table's row is a paragraph, with tabs between its cells.
    pub fn start_cell(&mut self) {
        if !self.paragraph.is_empty() {
            self.push("\t");
        }
    }

    pub fn end_paragraph(&mut self) {
        let paragraph = self.paragraph.trim_end().trim_start_matches('\n');
        if !paragraph.is_empty() {
            self.done.push_str(if self.done.is_empty() { "" } else { "\n\n" });
            self.done.push_str(paragraph);
        }
        self.paragraph.clear();
    }

    pub fn finish(mut self) -> String {
        self.end_paragraph();
        self.done
    }
}

/// The one document of a file.
pub fn record(source: &Source, text: String, title: &str) -> Result<Record, Fault> {
    if text.is_empty() {
        let message =
            "it holds no text; if its words are in pictures, or a script fetches them, save it as plain text";
        return Err(Fault::in_document(1, message));
    }
    let title = title.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    let meta = (!title.is_empty()).then(|| ("title".into(), title.into())).into_iter().collect();
    Ok(Record::new(Document { id: source.id.clone(), text, meta, ..Document::default() }, 1))
}
