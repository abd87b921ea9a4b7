//! Gathers the text of WordprocessingML.

use std::collections::BTreeSet;

use quick_xml::events::BytesStart;

use super::{Piece, attribute};
use crate::html::prose::Prose;

#[derive(Default)]
pub struct Body {
    pub prose: Prose,
    pub is_found: bool,
    /// The kinds of thing that it refers to, and that are left out.
    pub unread: BTreeSet<&'static str>,
    /// Text boxes lie in the middle of a paragraph, and wait here for its end.
    boxes: Prose,
    open_boxes: usize,
    open_cells: usize,
    /// How deep the reader is in an element that is left out.
    skipped: usize,
    /// For each open field, whether its result has begun. Until then, all is its code.
    fields: Vec<bool>,
    fields_in_code: usize,
    /// How many texts have been added, and how many had been where each open choice of renderings began.
    texts: usize,
    choices: Vec<usize>,
    is_in_text: bool,
    is_in_paragraph_properties: bool,
    is_run_hidden: bool,
    /// The paragraph's mark was deleted, so it runs on into the next.
    runs_on: bool,
    /// A paragraph of this cell has ended, so another starts a new line.
    is_line_due: bool,
}

impl Body {
    pub fn take(&mut self, piece: Piece) {
        match piece {
            Piece::Start(..) if self.skipped > 0 => self.skipped += 1,
            Piece::End(_) if self.skipped > 0 => self.skipped -= 1,
            Piece::Start(name, tag) => self.start(name, tag),
            Piece::End(name) => self.end(name),
            Piece::Text(text) if self.is_in_text && self.skipped == 0 => self.push(text),
            Piece::Text(_) => {}
        }
    }

    fn start(&mut self, name: &str, tag: &BytesStart) {
        match name {
            "body" => self.is_found = true,
            "del" | "moveFrom" => {
                self.runs_on |= self.is_in_paragraph_properties;
                self.skipped = 1;
            }
            // Tab stops, earlier formatting, and readings above the line.
            "tabs" | "rPrChange" | "pPrChange" | "rt" => self.skipped = 1,
            "AlternateContent" => self.choices.push(self.texts),
            // Each rendering holds the same words, so only the first that has any is read.
            "Choice" | "Fallback" if self.choices.last() != Some(&self.texts) => self.skipped = 1,
            "pPr" => self.is_in_paragraph_properties = true,
            "r" => self.is_run_hidden = false,
            "vanish" if !self.is_in_paragraph_properties => {
                self.is_run_hidden = !matches!(attribute(tag, "val").as_deref(), Some("0" | "false" | "off"))
            }
            "fldChar" => self.pass_field_mark(&attribute(tag, "fldCharType").unwrap_or_default()),
            "t" => self.is_in_text = true,
            "tab" | "ptab" => self.push("\t"),
            "br" | "cr" => self.push("\n"),
            "noBreakHyphen" => self.push("\u{2011}"),
            "txbxContent" => self.open_boxes += 1,
            "tc" if self.open_boxes == 0 => {
                (self.open_cells, self.is_line_due) = (self.open_cells + 1, false);
                self.prose.start_cell();
            }
            "tbl" if self.open_boxes == 0 => self.prose.end_paragraph(),
            "footnoteReference" => drop(self.unread.insert("footnotes")),
            "endnoteReference" => drop(self.unread.insert("endnotes")),
            "commentReference" => drop(self.unread.insert("comments")),
            "altChunk" => drop(self.unread.insert("embedded documents")),
            "sym" => drop(self.unread.insert("characters from symbol fonts")),
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "t" => self.is_in_text = false,
            "r" => self.is_run_hidden = false,
            "pPr" => self.is_in_paragraph_properties = false,
            "AlternateContent" => drop(self.choices.pop()),
            "txbxContent" => self.open_boxes = self.open_boxes.saturating_sub(1),
            "p" if self.open_boxes > 0 => self.boxes.end_paragraph(),
            "p" if std::mem::take(&mut self.runs_on) => {}
            "p" if self.open_cells > 0 => self.is_line_due = true,
            "tc" if self.open_boxes == 0 => self.open_cells = self.open_cells.saturating_sub(1),
            "p" | "tr" | "body" if self.open_boxes == 0 => {
                self.is_line_due = false;
                self.prose.end_paragraph();
                self.prose.push(&std::mem::take(&mut self.boxes).finish());
                self.prose.end_paragraph();
            }
            _ => {}
        }
    }

    fn pass_field_mark(&mut self, kind: &str) {
        if kind != "begin" && self.fields.pop() == Some(false) {
            self.fields_in_code -= 1;
        }
        self.fields.extend((kind != "end").then_some(kind != "begin"));
        self.fields_in_code += usize::from(kind == "begin");
    }

    fn push(&mut self, text: &str) {
        if self.is_run_hidden || self.fields_in_code > 0 {
            return;
        }
        self.texts += 1;
        if self.open_boxes > 0 {
            return self.boxes.push(text);
        }
        if std::mem::take(&mut self.is_line_due) {
            self.prose.push("\n");
        }
        self.prose.push(text);
    }
}
