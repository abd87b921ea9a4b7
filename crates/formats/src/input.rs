//! A file as decoded text, handed out in whole lines that keep their line ends.

use std::io::Read;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::Fault;
use crate::fault::excerpt;

/// Bytes in one line or one table row: room for the longest document with its tokens.
pub const RECORD_BYTES: usize = 128 << 20;

const CHUNK_BYTES: u64 = 64 << 10;

pub struct Input<'a> {
    source: Box<dyn Read + Send + 'a>,
    decoder: Decoder,
    decoded: String,
    /// How much of `decoded` has been consumed.
    start: usize,
    line: u64,
    is_exhausted: bool,
}

impl<'a> Input<'a> {
    pub fn new(source: impl Read + Send + 'a, encoding: Option<&str>) -> Result<Input<'a>, Fault> {
        let encoding = encoding.map_or(Ok(UTF_8), |label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let remedy = "give --encoding a name such as utf-8, utf-16le or windows-1252";
                Fault::fatal(None, format!("{} is not an encoding; {remedy}", excerpt(label)))
            })
        })?;
        let (source, decoder) = (Box::new(source), encoding.new_decoder());
        Ok(Input { source, decoder, decoded: String::new(), start: 0, line: 1, is_exhausted: false })
    }

    /// The number of the line that comes next.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The next line; empty at the end of the file.
    pub fn peek_line(&mut self) -> Result<&str, Fault> {
        self.peek(1)
    }

    /// The fewest whole lines that make up `at_least` bytes, or all that is left.
    pub fn peek(&mut self, at_least: usize) -> Result<&str, Fault> {
        let mut searched = at_least - 1;
        let length = loop {
            let pending = &self.decoded.as_bytes()[self.start..];
            match pending.get(searched..).and_then(|rest| memchr::memchr2(b'\n', b'\r', rest)) {
                Some(at) if pending[searched + at..].starts_with(b"\r\n") => break searched + at + 2,
                // A CR at the very end may be half of a CRLF.
                Some(at) if &pending[searched + at..] != b"\r" => break searched + at + 1,
                _ if self.is_exhausted => break pending.len(),
                _ => searched = searched.max(pending.len().saturating_sub(1)),
            }
            if pending.len() > RECORD_BYTES {
                let message =
                    format!("the line is longer than {} MiB; split the document", RECORD_BYTES >> 20);
                return Err(Fault::fatal(self.line, message));
            }
            self.decode_more()?;
        };
        Ok(&self.decoded[self.start..self.start + length])
    }

    /// What has been decoded and not consumed, for a format whose records are not lines.
    pub fn pending(&self) -> &str {
        &self.decoded[self.start..]
    }

    /// Adds to what is pending; false once the file has ended.
    pub fn read_more(&mut self) -> Result<bool, Fault> {
        if self.is_exhausted { Ok(false) } else { self.decode_more().map(|()| true) }
    }

    /// Moves past lines that were peeked at.
    pub fn consume(&mut self, bytes: usize) {
        self.consume_lines(bytes, line_ends(&self.decoded[self.start..self.start + bytes]));
    }

    /// The same, for a caller that has counted them.
    pub fn consume_lines(&mut self, bytes: usize, lines: u64) {
        self.line += lines;
        self.start += bytes;
    }

    fn decode_more(&mut self) -> Result<(), Fault> {
        self.decoded.drain(..std::mem::take(&mut self.start));
        let mut bytes = Vec::with_capacity(CHUNK_BYTES as usize);
        let read = self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes);
        self.is_exhausted =
            read.map_err(|error| Fault::fatal(None, format!("cannot be read: {error}")))? == 0;
        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&bytes, &mut text, self.is_exhausted);
        let nul = text.find('\0');
        self.decoded.push_str(&text[..nul.unwrap_or(text.len())]);
        let message = match (nul, result) {
            (None, DecoderResult::InputEmpty) => return Ok(()),
            (Some(_), _) => {
                "there is a NUL character, so this is not text; for UTF-16, give --encoding utf-16le".into()
            }
            (None, _) => format!(
                "the bytes are not {}; name the file's encoding, as in --encoding windows-1252",
                self.decoder.encoding().name()
            ),
        };
        Err(Fault::fatal(self.line + line_ends(&self.decoded), message))
    }
}

fn line_ends(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}
