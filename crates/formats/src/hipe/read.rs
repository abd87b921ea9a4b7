//! Walks the lines: the header, comments and tokens.

use std::collections::BTreeMap;

use goldlens_model::limits;

use super::draft::Draft;
use super::is_header;
use crate::fault::excerpt;
use crate::input::Input;
use crate::iob::{Tag, unquoted};
use crate::reader::Parser;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record};

const MOST_COLUMNS: usize = 32;
const MOST_COMMENTS: usize = 10_000;
const ID: &str = "document_id";

pub struct Reader {
    /// `None` when annotations are not wanted.
    layer: Option<String>,
    chosen: BTreeMap<String, String>,
    columns: Columns,
    draft: Draft,
    /// The comments since the last token, with their lines. Only the next token shows whose they are.
    comments: Vec<(String, String, u64)>,
    follows_blank: bool,
    documents: u64,
    /// The kinds of thing that have been reported as not read.
    unread: Vec<&'static str>,
}

#[derive(Default)]
struct Columns {
    names: Vec<String>,
    /// The first has the links.
    tags: Vec<usize>,
    link: Option<usize>,
    flags: Option<usize>,
    /// Those that are not read, until that has been reported.
    others: Vec<usize>,
}

impl Columns {
    fn of(header: &str, chosen: &BTreeMap<String, String>) -> Columns {
        let names: Vec<String> =
            header.split('\t').take(MOST_COLUMNS).map(|name| name.trim().to_uppercase()).collect();
        let role = |at: &usize| chosen.get(&names[*at]).map(String::as_str);
        let named = |name: &str| names.iter().position(|own| own == name).filter(|at| role(at).is_none());
        let given = |wanted| (1..names.len()).filter(move |at| role(at) == Some(wanted));
        let mut tags: Vec<usize> = given("label").collect();
        if tags.is_empty() {
            tags.extend(named("NE-COARSE-LIT").into_iter().chain(named("NE-NESTED")));
        }
        let (link, flags) = (given("link").next().or(named("NEL-LIT")), named("MISC"));
        let is_read = |at: &usize| tags.contains(at) || [link, flags].contains(&Some(*at));
        let others = (1..names.len()).filter(|at| !is_read(at) && role(at) != Some("ignore")).collect();
        Columns { names, tags, link, flags, others }
    }
}

impl Reader {
    pub fn new(options: &ReadOptions) -> Reader {
        Reader {
            layer: options.annotations.then(|| options.layer.clone()),
            chosen: options.columns.iter().map(|(name, role)| (name.to_uppercase(), role.clone())).collect(),
            columns: Columns::default(),
            draft: Draft::default(),
            comments: Vec::new(),
            follows_blank: false,
            documents: 0,
            unread: Vec::new(),
        }
    }

    /// Returns the document that this line ends, if any.
    fn take_line(&mut self, line: &str, number: u64) -> Result<Option<Record>, Fault> {
        // A token may start with # too, but tabs follow it.
        let comment = line
            .strip_prefix('#')
            .filter(|rest| rest.starts_with(' ') && rest.contains('=') || !rest.contains('\t'));
        if line.is_empty() {
            self.follows_blank = true;
        } else if let Some(comment) = comment {
            if self.comments.len() == MOST_COMMENTS {
                return Err(Fault::fatal(
                    number,
                    format!("over {MOST_COMMENTS} comments stand together; remove some"),
                ));
            }
            let setting = comment.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
            let bare = |key: &str| key.strip_prefix("hipe2022:").unwrap_or(key).to_string();
            self.comments.extend(setting.map(|(key, value)| (bare(key), value.into(), number)));
        } else if is_header(line) {
            let columns = Columns::of(line, &self.chosen);
            if columns.names != self.columns.names {
                self.columns = columns;
            }
        } else if self.columns.names.is_empty() {
            let remedy = "start the file with the names of its columns: TOKEN, NE-COARSE-LIT and so on";
            return Err(Fault::fatal(
                number,
                format!("{} is not the header of HIPE; {remedy}", excerpt(line)),
            ));
        } else {
            let is_nameless = self.draft.record.document.id.is_empty();
            let opens = self.comments.iter().any(|(key, ..)| key == ID) || self.follows_blank && is_nameless;
            let ended = if opens { self.end_document() } else { None };
            self.take_comments(number);
            if self.draft.fault.is_none() {
                self.draft.fault =
                    self.take_row(line, number).err().map(|why| Fault::in_document(number, why));
            }
            return ended.transpose();
        }
        Ok(None)
    }

    fn take_comments(&mut self, number: u64) {
        if !self.draft.has_rows() {
            self.draft.record.line = self.comments.first().map_or(number, |(.., line)| *line);
        }
        if std::mem::take(&mut self.follows_blank) {
            self.draft.end_sentence();
        }
        for (key, value, line) in std::mem::take(&mut self.comments) {
            let document = &mut self.draft.record.document;
            match key.as_str() {
                ID => document.id = value,
                "language" => document.language = Some(value),
                _ if document.meta.contains_key(&key) => {
                    self.note_unread("a comment that comes again within a document", &key, line)
                }
                _ => _ = document.meta.insert(key, value.into()),
            }
        }
    }

    fn take_row(&mut self, line: &str, number: u64) -> Result<(), String> {
        let (mut cells, mut width) = ([""; MOST_COLUMNS], 0);
        for cell in line.split('\t') {
            cells.get_mut(width).into_iter().for_each(|place| *place = cell.trim());
            width += 1;
        }
        let wanted = self.columns.names.len();
        if width > wanted || self.columns.tags.iter().any(|at| *at >= width) {
            return Err(format!(
                "{} has {width} cells and the header {wanted}; put a tab between cells, and _ in an empty one",
                excerpt(line)
            ));
        }
        if self.draft.end.index().unwrap_or_default() + cells[0].len() > limits::DOCUMENT_CHARS {
            return Err(format!(
                "the document is longer than {} characters; split it",
                limits::DOCUMENT_CHARS
            ));
        }
        let given = |at: Option<usize>| Some(cells[at?]).filter(|cell| !matches!(*cell, "" | "_" | "-"));
        let (mut has_space_after, mut ends_sentence) = (true, false);
        for flag in given(self.columns.flags).into_iter().flat_map(|flags| flags.split('|')) {
            match flag {
                "NoSpaceAfter" => has_space_after = false,
                "EndOfSentence" | "PySBDSegment" => ends_sentence = true,
                _ => self.note_unread("a flag other than NoSpaceAfter and EndOfSentence", flag, number),
            }
        }
        let plain = unquoted(cells[0]);
        match plain.as_deref().unwrap_or(cells[0]) {
            "" => self.draft.add_space(),
            token => {
                let token = self.draft.add_token(token, has_space_after);
                for depth in 0..self.layer.as_ref().map_or(0, |_| self.columns.tags.len()) {
                    let at = self.columns.tags[depth];
                    let tag = given(Some(at)).map(|cell| {
                        Tag::parse(cell).ok_or_else(|| {
                            let (cell, name) = (excerpt(cell), &self.columns.names[at]);
                            format!("{cell} under {name} is not a tag; write one such as O, B-pers or I-pers")
                        })
                    });
                    self.draft.is_annotated |= tag.is_some();
                    let link = given(self.columns.link).filter(|_| depth == 0);
                    if !self.draft.add_tag(depth, tag.unwrap_or(Ok(Tag::Outside))?, token, link, number) {
                        let kind = "a link outside a mention, or unlike that of its first token,";
                        self.note_unread(kind, link.unwrap_or_default(), number);
                    }
                }
            }
        }
        if ends_sentence {
            self.draft.end_sentence();
        }
        let is_filled =
            |at: &mut usize| self.layer.is_some() && given(Some(*at)).is_some_and(|cell| cell != "O");
        for at in self.columns.others.extract_if(.., is_filled) {
            let name = excerpt(&self.columns.names[at]);
            let message =
                format!("the column {name} is not read; to read it instead, give it the role label or link");
            self.draft.record.note(FindingKind::NotRead, Outcome::Kept, number, cells[at], &message);
        }
        Ok(())
    }

    fn note_unread(&mut self, kind: &'static str, value: &str, line: u64) {
        if !self.unread.contains(&kind) {
            self.unread.push(kind);
            let message =
                format!("{kind} is not read, as {} here; keep the file if you need it", excerpt(value));
            self.draft.record.note(FindingKind::NotRead, Outcome::Kept, line, value, &message);
        }
    }

    fn end_document(&mut self) -> Option<Result<Record, Fault>> {
        let mut draft = Some(std::mem::take(&mut self.draft)).filter(Draft::has_rows)?;
        self.documents += 1;
        if draft.record.document.id.is_empty() {
            draft.record.document.id = self.documents.to_string();
        }
        Some(draft.finish(self.layer.as_deref()))
    }
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        loop {
            let number = input.line();
            let line = input.peek_line()?;
            if line.is_empty() {
                return self.end_document().transpose();
            }
            let (ended, length) =
                (self.take_line(line.trim_start_matches('\u{feff}').trim_end(), number), line.len());
            input.consume(length);
            if !matches!(ended, Ok(None)) {
                return ended;
            }
        }
    }
}
