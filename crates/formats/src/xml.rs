//! XML as a stream of tags, each with its line. A DOCTYPE is passed over: nothing is fetched, and no entity of its own is known.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufRead, Read};

use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::Fault;
use crate::fault::excerpt;
use crate::input::Input;

/// Of one tag, or of the text between two.
const PIECE_BYTES: usize = 32 << 20;
const DEPTH: usize = 32;

pub(crate) struct Xml {
    reader: quick_xml::Reader<Decoded>,
    buffer: Vec<u8>,
    depth: usize,
}

pub(crate) enum Node<'a> {
    Open(Tag<'a>),
    Close,
    Text(Cow<'a, str>),
    /// A comment, a declaration or a DOCTYPE.
    Other,
    End,
}

pub(crate) struct Tag<'a> {
    start: BytesStart<'a>,
    pub line: u64,
    /// 1 for the root.
    pub depth: usize,
}

impl Xml {
    pub fn new(bytes: impl Read + Send + 'static, encoding: Option<&str>) -> Result<Xml, Fault> {
        let input = Input::new(bytes, encoding)?;
        let decoded = Decoded { input, taken: 0, line: 1, piece: 0, fault: None };
        let mut reader = quick_xml::Reader::from_reader(decoded);
        // Published files hold names such as AT&T as they stand.
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().expand_empty_elements = true;
        Ok(Xml { reader, buffer: Vec::new(), depth: 0 })
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn line(&self) -> u64 {
        self.reader.get_ref().line
    }

    pub fn next(&mut self) -> Result<Node<'_>, Fault> {
        let line = self.line();
        self.buffer.clear();
        self.reader.get_mut().piece = 0;
        let event = self.reader.read_event_into(&mut self.buffer);
        let event =
            event.map_err(|error| self.reader.get_mut().fault.take().unwrap_or(invalid(line, error)))?;
        Ok(match event {
            Event::Start(_) if self.depth == DEPTH => {
                return Err(invalid(line, format!("elements lie more than {DEPTH} deep")));
            }
            Event::Start(start) => {
                self.depth += 1;
                Node::Open(Tag { start, line, depth: self.depth })
            }
            Event::End(_) => {
                self.depth = self.depth.saturating_sub(1);
                Node::Close
            }
            Event::Text(text) => Node::Text(text.xml10_content()),
            Event::CData(text) => Node::Text(text.xml10_content()),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(|error| invalid(line, error))? {
                Some(letter) => Node::Text(letter.to_string().into()),
                None => {
                    Node::Text(resolve_xml_entity(&name).ok_or_else(|| unknown_entity(line, &name))?.into())
                }
            },
            Event::Eof if self.depth > 0 => return Err(invalid(line, "it is cut short")),
            Event::Eof => Node::End,
            _ => Node::Other,
        })
    }

    /// Adds the text of the element that has just opened, and moves past its end.
    pub fn content(&mut self, into: &mut String) -> Result<(), Fault> {
        let (depth, line, before) = (self.depth, self.line(), into.len());
        while self.depth >= depth.max(1) {
            if let Node::Text(text) = self.next()? {
                into.push_str(&text);
            }
            if into.len() - before > PIECE_BYTES {
                return Err(too_long(line));
            }
        }
        Ok(())
    }
}

impl Tag<'_> {
    /// Without a prefix.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// Names, with any prefix, and values.
    pub fn attributes(&self) -> impl Iterator<Item = Result<(&str, Cow<'_, str>), Fault>> {
        let mut attributes = self.start.attributes();
        // Its search for a name that is given twice takes quadratic time.
        attributes.with_checks(false);
        attributes.map(|attribute| {
            let attribute = attribute.map_err(|error| invalid(self.line, error))?;
            let plain =
                attribute.value.contains('&').then(|| unescape(&attribute.value).map(String::from).ok());
            Ok((attribute.key.into_inner(), plain.flatten().map_or(attribute.value, Cow::Owned)))
        })
    }

    /// The values of these attributes, whatever their prefix; empty where they are absent.
    pub fn values<const N: usize>(&self, names: [&str; N]) -> Result<[Cow<'_, str>; N], Fault> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.attributes() {
            let (name, value) = attribute?;
            let name = name.split_once(':').map_or(name, |(_, local)| local);
            if let Some(at) = names.iter().position(|wanted| *wanted == name) {
                values[at] = value;
            }
        }
        Ok(values)
    }
}

fn invalid(line: u64, error: impl Display) -> Fault {
    let error = error.to_string();
    let error = &error[..error.floor_char_boundary(200)];
    Fault::fatal(line, format!("this is not valid XML ({error}); mend the file here"))
}

fn unknown_entity(line: u64, name: &str) -> Fault {
    let entity = excerpt(&format!("&{name};"));
    Fault::fatal(line, format!("the entity {entity} is not one of XML's own; write the character itself"))
}

fn too_long(line: u64) -> Fault {
    invalid(line, format!("a tag or its text is longer than {} MiB", PIECE_BYTES >> 20))
}

/// Gives the parser UTF-8, and counts the lines that it takes.
struct Decoded {
    input: Input<'static>,
    /// Of what is pending in `input`.
    taken: usize,
    line: u64,
    piece: usize,
    /// The parser would hand it back without its line.
    fault: Option<Fault>,
}

impl Decoded {
    fn refill(&mut self) -> Result<(), Fault> {
        while self.taken == self.input.pending().len() {
            self.input.consume(std::mem::take(&mut self.taken));
            if !self.input.read_more()? {
                break;
            }
        }
        if self.piece > PIECE_BYTES { Err(too_long(self.line)) } else { Ok(()) }
    }
}

impl BufRead for Decoded {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let Err(fault) = self.refill() {
            self.fault = Some(fault);
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(&self.input.pending().as_bytes()[self.taken..])
    }

    fn consume(&mut self, bytes: usize) {
        let taken = &self.input.pending().as_bytes()[self.taken..][..bytes];
        self.line += taken.iter().filter(|&&byte| byte == b'\n').count() as u64;
        (self.taken, self.piece) = (self.taken + bytes, self.piece + bytes);
    }
}

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
