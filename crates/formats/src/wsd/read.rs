//! Reads the XML, one `text` at a time.

use std::collections::HashSet;

use goldlens_model::{Document, Offset, Range};

use super::keys::Key;
use super::{ANNOTATED, KEPT, Kept, SPACE, Token};
use crate::fault::excerpt;
use crate::input::RECORD_BYTES;
use crate::reader::Records;
use crate::xml::{Node, Tag, Xml};
use crate::{Fault, Finding, FindingKind, Outcome, ReadOptions, Record, Source};

pub(crate) fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let key =
        source.key.as_deref().map(|it| Key::read(it, options).map_err(|fault| fault.in_file(&it.key.name)));
    let xml = Xml::new(source.open()?, options.encoding.as_deref())?;
    let notes = Notes { file: source.name.clone(), ..Notes::default() };
    let mut reader = Reader { xml, key: key.transpose()?, corpus: Default::default(), notes };
    // One text is read ahead, so that the last can take what is left to say.
    let mut ahead = reader.next_text();
    Ok(Box::new(std::iter::from_fn(move || {
        let mut record = match std::mem::replace(&mut ahead, Ok(None)).transpose()? {
            Ok(record) => record,
            Err(fault) => return Some(Err(fault)),
        };
        ahead = reader.next_text();
        if matches!(ahead, Ok(None)) {
            record.findings.append(&mut reader.notes.findings);
            reader.key.take().into_iter().for_each(|key| key.finish(&mut record));
        }
        Some(Ok(record))
    })))
}

struct Reader {
    xml: Xml,
    key: Option<Key>,
    /// Its language and source.
    corpus: [String; 2],
    notes: Notes,
}

/// What is not read, which is said once for each name.
#[derive(Default)]
struct Notes {
    file: String,
    said: HashSet<String>,
    findings: Vec<Finding>,
}

#[derive(Default)]
struct Draft {
    record: Record,
    kept: Kept,
    end: Offset,
    /// The id of the sentence that the next token opens.
    opening: Option<String>,
    skipped: Vec<Range>,
    bytes: usize,
    last_space: String,
    is_annotated: bool,
}

impl Notes {
    fn not_read(&mut self, line: u64, what: &str, name: &str) {
        if self.said.len() < 100 && self.said.insert(format!("{what} {name}")) {
            let named = if name.is_empty() { String::new() } else { format!(" {}", excerpt(name)) };
            let message = format!("there is no place for {what}{named}; keep the file if you need it");
            let finding = Finding::new(FindingKind::NotRead, Outcome::Kept, line, name, &message);
            self.findings.push(Finding { file: self.file.clone(), ..finding });
        }
    }

    /// Of these attributes. Any other is noted.
    fn values<const N: usize>(&mut self, tag: &Tag, names: [&str; N]) -> Result<[Option<String>; N], Fault> {
        let mut values = [const { None }; N];
        for attribute in tag.attributes() {
            let (name, value) = attribute?;
            match names.iter().position(|wanted| *wanted == name) {
                Some(at) => values[at] = Some(value.into_owned()),
                None => self.not_read(tag.line, "the attribute", name),
            }
        }
        Ok(values)
    }
}

impl Reader {
    fn next_text(&mut self) -> Result<Option<Record>, Fault> {
        let (mut draft, mut depth) = (None::<Draft>, 0);
        loop {
            let line = self.xml.line();
            let tag = match self.xml.next()? {
                Node::Open(tag) => tag,
                Node::Text(words) if !words.trim().is_empty() => {
                    self.notes.not_read(line, "words outside wf and instance", "");
                    continue;
                }
                Node::End => return Ok(None),
                Node::Text(_) | Node::Other => continue,
                Node::Close => match draft.take_if(|_| self.xml.depth() < depth) {
                    Some(draft) => return self.finish(draft).map(Some),
                    None => continue,
                },
            };
            match (tag.name(), &mut draft) {
                ("corpus", None) => {
                    self.corpus = self.notes.values(&tag, ["lang", "source"])?.map(Option::unwrap_or_default)
                }
                ("text", None) => {
                    let [id, language, source, space, annotated] =
                        self.notes.values(&tag, ["id", "lang", "source", SPACE, ANNOTATED])?;
                    let language = Some(language.unwrap_or_else(|| self.corpus[0].clone()))
                        .filter(|tag| !tag.is_empty());
                    let document = Document { id: id.unwrap_or_default(), language, ..Document::default() };
                    depth = tag.depth;
                    draft = Some(Draft {
                        record: Record::new(document, line),
                        kept: Kept {
                            sources: [self.corpus[1].clone(), source.unwrap_or_default()],
                            ..Kept::default()
                        },
                        opening: Some(String::new()),
                        last_space: space.unwrap_or_default(),
                        is_annotated: annotated.is_none_or(|it| it != "no"),
                        ..Draft::default()
                    });
                }
                ("sentence", Some(draft)) => {
                    draft.opening =
                        self.notes.values(&tag, ["id"]).map(|[id]| Some(id.unwrap_or_default()))?
                }
                (name @ ("wf" | "instance"), Some(draft)) => {
                    let [id, lemma, pos, space, annotated] =
                        self.notes.values(&tag, ["id", "lemma", "pos", SPACE, ANNOTATED])?;
                    let [id, lemma, pos] = [id, lemma, pos].map(Option::unwrap_or_default);
                    let (token, mut word) = (Token(name == "instance", id, lemma, pos), String::new());
                    self.xml.content(&mut word)?;
                    match word.trim() {
                        "" => self.notes.not_read(line, "a token without a word", ""),
                        word => draft.add(
                            word,
                            token,
                            space.as_deref(),
                            annotated.is_some_and(|it| it == "no"),
                        )?,
                    }
                }
                (name @ ("sentence" | "wf" | "instance" | "text"), _) => {
                    let remedy = "nest them as corpus, text, sentence, and wf or instance";
                    return Err(Fault::fatal(
                        line,
                        format!("the element \"{name}\" is out of place; {remedy}"),
                    ));
                }
                (name, _) => self.notes.not_read(line, "the element", name),
            }
        }
    }

    fn finish(
        &mut self,
        Draft { mut record, kept, skipped, last_space, is_annotated, .. }: Draft,
    ) -> Result<Record, Fault> {
        record.document.text.push_str(&last_space);
        record.findings.append(&mut self.notes.findings);
        if let Some(key) = &mut self.key {
            key.answer(&mut record, &kept.tokens, skipped, is_annotated);
        }
        let kept = serde_json::to_string(&kept).map_err(crate::source::unreadable)?;
        record.document.kept.insert(KEPT.into(), kept);
        Ok(record)
    }
}

impl Draft {
    fn add(&mut self, word: &str, token: Token, space: Option<&str>, is_skipped: bool) -> Result<(), Fault> {
        let document = &mut self.record.document;
        let space = space.unwrap_or(if document.tokens.is_empty() { "" } else { " " });
        self.bytes +=
            [word, space, &token.1, &token.2, &token.3].iter().map(|it| it.len() + 4).sum::<usize>();
        if self.bytes > RECORD_BYTES {
            let message =
                format!("the text is larger than {} MiB; split it into several", RECORD_BYTES >> 20);
            return Err(Fault::fatal(self.record.line, message));
        }
        let range = Range::of(word).shifted(self.end + Offset::end_of(space));
        self.end = range.end;
        document.text.extend([space, word]);
        document.tokens.push(range);
        if let Some(id) = self.opening.take() {
            document.sentences.push(range);
            self.kept.sentences.push((range.start, id));
        } else if let Some(sentence) = document.sentences.last_mut() {
            sentence.end = range.end;
        }
        self.skipped.extend(is_skipped.then_some(range));
        self.kept.tokens.push((range, token));
        Ok(())
    }
}
