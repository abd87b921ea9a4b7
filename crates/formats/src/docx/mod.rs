//! A Word file is one document: the text of its body, as it reads with all changes accepted.

mod body;

use std::io::{BufReader, Read};

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use self::body::Body;
use crate::html::prose;
use crate::reader::Records;
use crate::source::Seekable;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Source};

const PART_BYTES: u64 = 512 << 20;

type Archive = ZipArchive<Box<dyn Seekable>>;

/// What a part is made of. An empty element starts and ends.
enum Piece<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
}

pub fn open(source: &Source, _: &ReadOptions) -> Result<Records, Fault> {
    let not_word =
        || Fault::fatal(None, "this is not a Word file, or it has a password; save it as .docx without one");
    let mut archive = ZipArchive::new(source.seekable()?).map_err(|_| not_word())?;
    let (mut main, mut title) = (String::from("word/document.xml"), String::new());
    walk(&mut archive, "_rels/.rels", |piece| {
        if let Piece::Start("Relationship", tag) = piece
            && attribute(tag, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
        {
            main = attribute(tag, "Target").unwrap_or_default().trim_start_matches('/').into();
        }
    })?;
    let mut is_title = false;
    walk(&mut archive, "docProps/core.xml", |piece| match piece {
        Piece::Start(name, _) => is_title = name == "title",
        Piece::End(_) => is_title = false,
        Piece::Text(text) => title.push_str(if is_title { text } else { "" }),
    })?;
    let mut body = Body::default();
    walk(&mut archive, &main, |piece| body.take(piece))?;
    if !body.is_found {
        return Err(not_word());
    }
    let mut record = prose::record(source, body.prose.finish(), &title)?;
    for kind in body.unread {
        let message = format!("its {kind} are not read; move what is wanted of them into the text");
        record.note(FindingKind::NotRead, Outcome::Kept, 1, kind, &message);
    }
    Ok(Box::new(std::iter::once(Ok(record))))
}

/// A part that is not there has no pieces.
fn walk(archive: &mut Archive, part: &str, mut take: impl FnMut(Piece)) -> Result<(), Fault> {
    let damaged = |error: &dyn std::fmt::Display| {
        Fault::fatal(
            None,
            format!("its part {part} is damaged ({error}); open the file in Word and save it again"),
        )
    };
    let Some(index) = archive.index_for_name(part) else { return Ok(()) };
    let file = archive.by_index(index).map_err(|error| damaged(&error))?;
    if file.size() > PART_BYTES {
        return Err(Fault::fatal(
            None,
            format!("its part {part} is larger than {} MiB; split it", PART_BYTES >> 20),
        ));
    }
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(file.take(PART_BYTES)));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth) = (Vec::new(), 0_usize);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|error| damaged(&error))? {
            Event::Start(tag) => {
                depth += 1;
                take(Piece::Start(tag.local_name().into_inner(), &tag));
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                take(Piece::End(tag.local_name().into_inner()));
            }
            Event::Text(text) => take(Piece::Text(&text.xml10_content())),
            Event::CData(text) => take(Piece::Text(&text.xml10_content())),
            Event::GeneralRef(name) => {
                take(Piece::Text(&unescape(&format!("&{};", &*name)).map_err(|error| damaged(&error))?))
            }
            Event::Eof if depth > 0 => return Err(damaged(&"it is cut short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// By its name without the prefix.
fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut attributes = attributes.with_checks(false).map_while(Result::ok);
    attributes.find(|found| found.key.local_name().into_inner() == name).map(|found| found.value.into_owned())
}
