//! The XML file of queries, each a name in a document, with its first and last character since 2012.

use std::collections::HashSet;

use goldlens_model::{Offset, Range};
use percent_encoding::percent_decode_str;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::COMPLETE;
use crate::fault::excerpt;
use crate::neleval::rows::{no_offset, offset};
use crate::record::NO_OFFSET;
use crate::{Fault, Finding, FindingKind, Outcome};

#[derive(Default)]
pub struct Queries {
    pub queries: Vec<Query>,
    /// The documents that were wholly annotated, each with the line that says so.
    pub complete: Vec<(String, u64)>,
    pub findings: Vec<Finding>,
}

pub struct Query {
    pub id: String,
    pub line: u64,
    pub document: String,
    pub name: Option<String>,
    pub range: Range,
}

/// A query as it is being read.
#[derive(Default)]
struct Fields {
    id: String,
    line: u64,
    document: String,
    name: String,
    edges: [String; 2],
}

pub fn parse(xml: &str) -> Result<Queries, Fault> {
    let mut reader = Reader::from_str(xml);
    // Published files hold names such as AT&T as they stand.
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let (mut file, mut ids, mut open) = (Queries::default(), HashSet::new(), None::<Fields>);
    let (mut line, mut read, mut content_start, mut depth, mut has_unread) = (1, 0, 0, 0, false);
    let line_end = if xml.contains('\n') { b'\n' } else { b'\r' };
    loop {
        let at = (reader.buffer_position() as usize).clamp(read, xml.len());
        line += memchr::memchr_iter(line_end, &xml.as_bytes()[read..at]).count() as u64;
        read = at;
        let invalid = |error: &dyn std::fmt::Display| {
            Fault::fatal(line, format!("this is not valid XML ({error}); mend the file here"))
        };
        match reader.read_event().map_err(|error| invalid(&error))? {
            Event::Start(tag) => {
                (depth, content_start) = (depth + 1, reader.buffer_position() as usize);
                if tag.name().into_inner() == "query" {
                    let id = tag.try_get_attribute("id").map_err(|error| invalid(&error))?;
                    let id = id.map(|id| plain(&id.value)).unwrap_or_default();
                    if open.replace(Fields { id, line, ..Fields::default() }).is_some() {
                        return Err(invalid(&"a query starts inside another"));
                    }
                }
            }
            Event::End(tag) => {
                depth -= 1;
                let content = || plain(xml.get(content_start..at).unwrap_or_default());
                match (tag.name().into_inner(), &mut open) {
                    (_, None) => {}
                    ("query", _) => match open.take().map(|fields| query(fields, &mut ids)) {
                        Some(Ok(query)) => file.queries.push(query),
                        Some(Err(finding)) => file.findings.push(*finding),
                        None => {}
                    },
                    ("name", Some(fields)) => fields.name = content(),
                    ("docid", Some(fields)) => fields.document = content(),
                    ("beg", Some(fields)) => fields.edges[0] = content(),
                    ("end", Some(fields)) => fields.edges[1] = content(),
                    (other, _) if !std::mem::replace(&mut has_unread, true) => {
                        let message = format!(
                            "there is no place for a query's {}; keep the file if you need it",
                            excerpt(other)
                        );
                        file.findings.push(Finding::new(
                            FindingKind::NotRead,
                            Outcome::Kept,
                            line,
                            other,
                            &message,
                        ));
                    }
                    _ => {}
                }
                // An element around others is no field, and its content is not copied.
                content_start = usize::MAX;
            }
            Event::PI(mark) if mark.target() == COMPLETE => file
                .complete
                .push((percent_decode_str(mark.content().trim()).decode_utf8_lossy().into(), line)),
            Event::Eof if depth > 0 => return Err(invalid(&"it is cut short")),
            Event::Eof => return Ok(file),
            _ => {}
        }
    }
}

/// White space around a value is layout, unless it is escaped.
fn plain(raw: &str) -> String {
    let raw = raw.trim_ascii();
    match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.into(),
        None => unescape(raw).map_or_else(|_| raw.into(), String::from),
    }
}

fn query(
    Fields { id, line, document, name, edges }: Fields,
    ids: &mut HashSet<String>,
) -> Result<Query, Box<Finding>> {
    let faulty = |problem: &str| {
        let message = format!("the query {} {problem}", excerpt(&id));
        Err(Finding::new(FindingKind::BadAnnotation, Outcome::SetAside, line, &id, &message).into())
    };
    if !ids.insert(id.clone()) {
        return faulty("has the id of an earlier one; give each its own");
    } else if document.is_empty() {
        return faulty("names no document; give it a docid");
    }
    let edge = |cell: &str, added: i32| match cell {
        "" => Ok(NO_OFFSET),
        _ => offset(cell).map(|at| at + Offset(added)).map_err(|value| Box::new(no_offset(value, line))),
    };
    let range = Range { start: edge(&edges[0], 0)?, end: edge(&edges[1], 1)? };
    Ok(Query { id, line, document, name: Some(name).filter(|name| !name.is_empty()), range })
}
