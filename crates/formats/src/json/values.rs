//! Splits a file into its objects, whether they stand one a line, over several lines, or in an array.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::reader::Records;
use crate::{Fault, ReadOptions, Record, Source};

pub struct Values {
    input: Input<'static>,
    /// The length of the piece that was last handed out.
    handed_out: usize,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Undecided,
    Lines,
    Indented,
    Array,
}

/// What should be one object.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub json: &'a str,
    pub line: u64,
    /// The next line starts afresh, so broken syntax loses only this piece.
    pub stands_alone: bool,
}

impl Values {
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Values, Fault> {
        Input::new(source.open()?, options.encoding.as_deref()).map(Values::new)
    }

    fn new(input: Input<'static>) -> Values {
        Values { input, handed_out: 0, layout: Layout::Undecided }
    }

    /// Shows `look` the pieces until it returns false. This is no progress, and faults are left to the reading.
    pub fn look_ahead(source: &Source, options: &ReadOptions, mut look: impl FnMut(Piece) -> bool) {
        let input = source.seekable().and_then(|bytes| Input::new(bytes, options.encoding.as_deref()));
        let Ok(mut values) = input.map(Values::new) else { return };
        while values.next().ok().flatten().is_some_and(&mut look) {}
    }

    /// A record of each piece.
    pub fn records(
        mut self,
        mut read: impl FnMut(Piece) -> Result<Record, Fault> + Send + 'static,
    ) -> Records {
        Box::new(std::iter::from_fn(move || Some(self.next().transpose()?.and_then(&mut read))))
    }

    pub fn next(&mut self) -> Result<Option<Piece<'_>>, Fault> {
        self.input.consume(std::mem::take(&mut self.handed_out));
        let Some(first) = self.skip_to_value()? else {
            return match self.layout {
                Layout::Array => Err(Fault::fatal(
                    self.input.line(),
                    "the array is never closed, so the file was cut short; export or copy it again",
                )),
                _ => Ok(None),
            };
        };
        let line = self.input.line();
        if first == b'{' {
            let mut scan = Scan { is_in_array: self.layout == Layout::Array, ..Scan::default() };
            self.handed_out = self.end_of_object(&mut scan)?;
            if !scan.is_in_array {
                self.layout = if scan.is_indented { Layout::Indented } else { Layout::Lines };
            }
        } else if self.layout == Layout::Array {
            let found = excerpt(self.input.pending());
            let message =
                format!("the array holds {found}, which is no object; write each document as {{\"text\":…}}");
            return Err(Fault::fatal(line, message));
        } else {
            self.handed_out = self.input.peek_line()?.len();
        }
        let stands_alone = matches!(self.layout, Layout::Undecided | Layout::Lines);
        Ok(Some(Piece { json: self.input.pending()[..self.handed_out].trim_end(), line, stands_alone }))
    }

    /// Gives the value's first byte.
    fn skip_to_value(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            let pending = self.input.pending();
            // Files that were joined keep their byte order marks.
            let rest = pending.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == '\u{feff}');
            let (skipped, first) = (pending.len() - rest.len(), rest.bytes().next());
            match (first, self.layout) {
                (None, _) => {
                    // A CR at the very end may be half of a CRLF.
                    self.input.consume(skipped - usize::from(pending.ends_with('\r')));
                    if !self.input.read_more()? {
                        return Ok(None);
                    }
                }
                (Some(b'['), Layout::Undecided) | (Some(b']'), Layout::Array) => {
                    self.layout = if first == Some(b'[') { Layout::Array } else { Layout::Undecided };
                    self.input.consume(skipped + 1);
                }
                _ => {
                    self.input.consume(skipped);
                    return Ok(first);
                }
            }
        }
    }

    fn end_of_object(&mut self, scan: &mut Scan) -> Result<usize, Fault> {
        loop {
            if let Some(end) = scan.advance(self.input.pending().as_bytes()) {
                return Ok(end);
            }
            if scan.at > RECORD_BYTES {
                let message =
                    format!("the object is longer than {} MiB; split the document", RECORD_BYTES >> 20);
                return Err(Fault::fatal(self.input.line(), message));
            }
            if !self.input.read_more()? {
                return Ok(self.input.pending().len());
            }
        }
    }
}

/// Finds where an object ends, a chunk at a time.
#[derive(Default)]
struct Scan {
    at: usize,
    depth: usize,
    is_in_string: bool,
    is_in_array: bool,
    /// Its first line is a lone brace.
    is_indented: bool,
    has_line_end: bool,
}

impl Scan {
    fn advance(&mut self, bytes: &[u8]) -> Option<usize> {
        while let Some(&byte) = bytes.get(self.at) {
            if self.is_in_string {
                self.pass_string(bytes);
                continue;
            }
            match byte {
                b'"' => self.is_in_string = true,
                b'{' if self.starts_next_line(bytes) => return Some(self.at),
                b'{' => self.depth += 1,
                b'}' if self.depth == 1 => return Some(self.at + 1),
                b'}' => self.depth -= 1,
                b'\n' | b'\r' if !self.has_line_end => {
                    (self.has_line_end, self.is_indented) = (true, bytes[..self.at].trim_ascii_end() == b"{");
                }
                _ => {}
            }
            self.at += 1;
        }
        None
    }

    /// No string holds a line end, so one that lacks its closing quote ends with its line.
    fn pass_string(&mut self, bytes: &[u8]) {
        let rest = &bytes[self.at..];
        // Most strings are keys, for which a vectorised search is slower.
        let near = rest.iter().take(16).position(|byte| matches!(byte, b'"' | b'\n' | b'\r'));
        let Some(found) = near.or_else(|| memchr::memchr3(b'"', b'\n', b'\r', rest)) else {
            self.at = bytes.len();
            return;
        };
        self.at += found;
        let is_quote = bytes[self.at] == b'"';
        let backslashes = bytes[..self.at].iter().rev().take_while(|byte| **byte == b'\\').count();
        self.is_in_string = is_quote && backslashes % 2 == 1;
        self.at += usize::from(is_quote);
    }

    /// Whether a line was cut short, and this brace opens the next.
    fn starts_next_line(&self, bytes: &[u8]) -> bool {
        self.has_line_end
            && !self.is_in_array
            && !self.is_indented
            && matches!(bytes[self.at - 1], b'\n' | b'\r')
    }
}

impl<'a> Piece<'a> {
    pub fn parse<T: Deserialize<'a>>(self) -> Result<T, Fault> {
        serde_json::from_str(self.json).map_err(|error| self.fault(&error))
    }

    pub fn lost(self, message: impl Into<String>) -> Fault {
        Fault::in_document(self.line, message)
    }

    fn fault(self, error: &serde_json::Error) -> Fault {
        let message = error.to_string().replace("expected i32", "expected an offset such as 12");
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let message = &message[..message.floor_char_boundary(300)];
        // An error at a line end is placed on the line after it.
        let before = error.line().saturating_sub(1 + usize::from(error.column() == 0));
        let row = self.json.split('\n').nth(before).unwrap_or_default();
        let column = if error.column() == 0 { row.len() } else { error.column() };
        let near = excerpt(row[row.floor_char_boundary(column.saturating_sub(40))..].trim());
        let is_broken = serde_json::from_str::<IgnoredAny>(self.json).is_err();
        let remedy = match (is_broken, self.stands_alone) {
            (true, true) => "each line must be one whole JSON object",
            (true, false) => "mend the JSON there",
            (false, _) => "mend that value",
        };
        let fault =
            Fault::in_document(self.line + before as u64, format!("{message}, near {near}; {remedy}"));
        Fault { fatal: is_broken && !self.stands_alone, ..fault }
    }
}
