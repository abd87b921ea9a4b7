//! Gathers sentences into documents.

use goldlens_model::limits;

use super::layout::{Layout, is_heading};
use super::line::{Tag, cells, is_beside_tokens, opens_document, plain_row, setting, unquoted};
use super::sentence::{Draft, Sentence};
use super::{DETAILS, Details, EXACT_TEXT, is_gap};
use crate::fault::excerpt;
use crate::input::Input;
use crate::reader::Parser;
use crate::{Fault, ReadOptions, Record};

const TAGS: &str = "such as O, B-PER or I-PER";

pub struct Reader {
    layout: Layout,
    /// `None` when annotations are not wanted.
    layer: Option<String>,
    sentence: Sentence,
    draft: Draft,
    /// Where the draft starts, once it does.
    line: Option<u64>,
    /// The draft's first fault. Its other lines are still passed over, so that the next document is whole.
    fault: Option<Fault>,
    documents: u64,
}

impl Reader {
    pub fn new(input: &mut Input, options: &ReadOptions) -> Result<Reader, Fault> {
        let layout = Layout::find(input, options)?;
        if layout.tag.is_none() && options.annotations {
            let remedy = "put a token and its tag on each line, with a tab or a space between them";
            return Err(Fault::fatal(None, format!("no column holds tags {TAGS}; {remedy}")));
        }
        let layer = options.annotations.then(|| options.layer.clone());
        let (sentence, draft) = Default::default();
        Ok(Reader { layout, layer, sentence, draft, line: None, fault: None, documents: 0 })
    }

    /// Returns the document that this line ends, if any.
    fn take_line(&mut self, line: &str, number: u64) -> Option<Result<Record, Fault>> {
        if line.chars().all(is_gap) {
            let is_document =
                !self.layout.has_document_marks && (!self.sentence.is_empty() || self.fault.is_some());
            if !self.sentence.is_empty() {
                self.end_sentence();
            }
            return is_document.then(|| self.end_document()).flatten();
        }
        let mut ended = None;
        let taken = if opens_document(line) {
            ended = self.end_document();
            self.layout.has_document_marks = true;
            self.draft.document.id = setting(line).map_or("", |(_, id)| id).into();
            Ok(())
        } else if let Some((key, value)) = setting(line) {
            self.take_setting(key, value).map_err(|error| {
                Fault::in_document(number, format!("the comment is damaged ({error}); mend or remove it"))
            })
        } else {
            self.take_row(line, number)
        };
        self.line.get_or_insert(number);
        match taken {
            Err(fault) if fault.fatal => return Some(Err(fault)),
            Err(fault) => _ = self.fault.get_or_insert(fault),
            Ok(()) => {}
        }
        ended
    }

    fn take_setting(&mut self, key: &str, value: &str) -> serde_json::Result<()> {
        let document = &mut self.draft.document;
        match key {
            "text" => self.sentence.text = Some(value.into()),
            EXACT_TEXT => self.sentence.exact_text = Some(serde_json::from_str(value)?),
            "sent_id" if !self.layout.has_document_marks => {
                _ = document.meta.insert(key.into(), value.into())
            }
            DETAILS => {
                let Details { id, language, partition, meta } = serde_json::from_str(value)?;
                document.id = id.unwrap_or(std::mem::take(&mut document.id));
                (document.language, document.partition, document.meta) = (language, partition, meta);
            }
            _ => {}
        }
        Ok(())
    }

    fn take_row(&mut self, line: &str, number: u64) -> Result<(), Fault> {
        let layout = &mut self.layout;
        let (mut first, mut token, mut tag, mut stray, mut width) = ("", None, None, None, 0);
        // It takes no memory where there is one column of tags.
        let mut nested = Vec::new();
        for (column, cell) in cells(line).enumerate() {
            width += 1;
            match column {
                _ if column == layout.token => token = Some(cell),
                _ if Some(column) == layout.tag => tag = Some(cell),
                _ if layout.layers.contains(&column) => nested.push((column, Tag::parse(cell))),
                0 => first = cell,
                _ if layout.rivals.contains(&column) => stray = stray.or((cell != "O").then_some(column)),
                _ if column >= layout.width && Tag::parse(cell).is_some() => stray = stray.or(Some(column)),
                _ => {}
            }
        }
        let parsed = tag.and_then(Tag::parse);
        if line.starts_with('#') && (parsed.is_none() || stray.is_some()) {
            // A hashtag with a faulty tag is no comment.
            let is_comment = cells(line)
                .next()
                .is_some_and(|cell| cell.trim_matches('#').is_empty() || cell.contains(' '));
            let is_row =
                layout.token == 0 && width == layout.width && (!is_comment || !self.sentence.is_empty());
            if !is_row && (is_comment || width > 1 || layout.token > 0) {
                return Ok(());
            }
        } else if std::mem::take(&mut layout.has_heading) && is_heading(cells(line)) {
            return Ok(());
        }
        if layout.has_index && is_beside_tokens(first) {
            return Ok(());
        }

        let fault = |message: String| Fault::in_document(number, message);
        let row = || excerpt(line.trim_end());
        let tag = match (parsed, stray, layout.tag) {
            _ if self.layer.is_none() => Tag::Outside,
            (_, Some(other), Some(column)) if layout.rivals.contains(&other) => {
                let (a, b) = (column.min(other) + 1, column.max(other) + 1);
                let message = format!(
                    "columns {a} and {b} both hold tags, perhaps a gold and a prediction; give the column that is \
                     meant the role label by its number, as in {a}=label, or give it to both if they nest mentions"
                );
                return Err(Fault::fatal(number, message));
            }
            (Some(tag), None, _) => tag,
            (.., column) => {
                let column = column.unwrap_or_default() + 1;
                let remedy =
                    if width > layout.width { "; a token with a space needs a tab after it" } else { "" };
                return Err(fault(format!("{} needs one tag, {TAGS}, in column {column}{remedy}", row())));
            }
        };
        if let Some((column, _)) = nested.iter().find(|(_, tag)| tag.is_none() && self.layer.is_some()) {
            return Err(fault(format!("{} needs one tag, {TAGS}, in column {}", row(), column + 1)));
        }
        let token =
            token.ok_or_else(|| fault(format!("{} has no token in column {}", row(), layout.token + 1)))?;
        if self.is_too_long() {
            let (most, remedy) = (limits::DOCUMENT_CHARS, "split it with -DOCSTART- lines");
            return Err(fault(format!("the document is longer than {most} characters; {remedy}")));
        }
        let plain = unquoted(token).filter(|_| self.sentence.text.is_none());
        let token = plain.as_deref().unwrap_or(token);
        if nested.is_empty() {
            self.sentence.push(token, &[tag], number);
        } else {
            let tags: Vec<Tag> =
                [tag].into_iter().chain(nested.into_iter().flat_map(|(_, tag)| tag)).collect();
            self.sentence.push(token, &tags, number);
        }
        Ok(())
    }

    /// Most of a file of two columns, taken without the questions that other lines need.
    fn take_plain_rows(&mut self, input: &mut Input) {
        let Layout { token, tag, has_index, has_heading, .. } = self.layout;
        let has_two_columns = (token, tag) == (0, Some(1)) && !has_index;
        if !has_two_columns || has_heading || self.layer.is_none() || self.is_too_long() {
            return;
        }
        let (text, first) = (input.pending(), input.line());
        let (mut bytes, mut lines) = (0, 0);
        while let Some((token, tag, length)) = plain_row(&text[bytes..]) {
            self.line.get_or_insert(first);
            self.sentence.push(token, &[tag], first + lines);
            (bytes, lines) = (bytes + length, lines + 1);
        }
        input.consume_lines(bytes, lines);
    }

    fn is_too_long(&self) -> bool {
        self.draft.end.index().unwrap_or_default() + self.sentence.bytes() / char::MAX.len_utf8()
            > limits::DOCUMENT_CHARS
    }

    fn end_sentence(&mut self) {
        match self.fault.is_some() || self.sentence.is_empty() {
            true => self.sentence.clear(),
            false => self.sentence.move_to(&mut self.draft),
        }
    }

    /// `None` for a mark with nothing after it.
    fn end_document(&mut self) -> Option<Result<Record, Fault>> {
        self.end_sentence();
        let (Draft { mut document, spans, .. }, line) = (std::mem::take(&mut self.draft), self.line.take()?);
        if document.tokens.is_empty() && self.fault.is_none() {
            return None;
        }
        // A faulty document takes its number too, so the others keep theirs once it is mended.
        self.documents += 1;
        if let Some(fault) = self.fault.take() {
            return Some(Err(fault));
        }
        if document.id.is_empty() {
            document.id = self.documents.to_string();
        }
        let mut record = Record::new(document, line);
        if let Some(layer) = &self.layer {
            record.document.layers.entry(layer.clone()).or_default();
            spans.into_iter().for_each(|(span, line)| record.add_span(layer, span, line));
        }
        Some(Ok(record))
    }
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        loop {
            self.take_plain_rows(input);
            let number = input.line();
            let line = input.peek_line()?;
            if line.is_empty() {
                return self.end_document().transpose();
            }
            let (ended, length) = (self.take_line(line.trim_start_matches('\u{feff}'), number), line.len());
            input.consume(length);
            if ended.is_some() {
                return ended.transpose();
            }
        }
    }
}
