//! Reads one file, line by line.

use goldlens_model::Document;
use serde_json::Value;

use super::cells::{Row, Tier, row_id};
use super::escapes::{Escapes, unescaped};
use super::header::{Declaration, Kind};
use super::layers::assemble;
use super::sentences::{Sentences, Units};
use super::{FORMAT, SENTENCE_ID, SENTENCE_IDS, TEXT};
use crate::fault::{accent_hint, excerpt};
use crate::input::Input;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, Source};

pub const MOST_LAYERS: usize = 200;
const BLOCK_BYTES: usize = 32 << 10;

struct Reader {
    record: Record,
    /// `None` before the first line, which gives the version.
    escapes: Option<Escapes>,
    /// The first line ends in a space, so the others may too.
    is_padded: bool,
    reads_annotations: bool,
    tiers: Vec<Tier>,
    sentences: Sentences,
    /// The text and the id of the sentence whose first row is still to come.
    coming: (Option<String>, Option<String>),
    sentence_ids: Vec<Value>,
    tokens: usize,
    rows: Vec<Row>,
    /// The line and the cell of the first token that was not at its offsets, and how many were not.
    moved: Option<(u64, String, usize)>,
    has_unread_comments: bool,
}

/// `main` is the type whose annotations go to `options.layer`.
pub fn read(source: &Source, main: Option<&str>, options: &ReadOptions) -> Result<Record, Fault> {
    let mut input = Input::new(source.open()?, options.encoding.as_deref())?;
    let mut reader = Reader {
        record: Record::new(Document { id: source.id.clone(), ..Document::default() }, 1),
        escapes: None,
        is_padded: false,
        reads_annotations: options.annotations,
        tiers: Vec::new(),
        sentences: Sentences::default(),
        coming: (None, None),
        sentence_ids: Vec::new(),
        tokens: 0,
        rows: Vec::new(),
        moved: None,
        has_unread_comments: false,
    };
    loop {
        let (first, block) = (input.line(), input.peek(BLOCK_BYTES)?);
        if block.is_empty() {
            return reader
                .finish(main, options)
                .map_err(|message| Fault::in_document(first.max(2) - 1, message));
        }
        let mut cells = Vec::new();
        for (line, number) in block
            .lines()
            .flat_map(|line| line.split_terminator('\r').chain(line.is_empty().then_some("")))
            .zip(first..)
        {
            reader.line(line, number, &mut cells).map_err(|message| Fault::in_document(number, message))?;
        }
        let length = block.len();
        input.consume(length);
    }
}

impl Reader {
    fn line<'l>(&mut self, line: &'l str, number: u64, cells: &mut Vec<&'l str>) -> Result<(), String> {
        // A spreadsheet pads short lines with tabs.
        let bare = line.trim_end_matches('\t').trim_start();
        match self.escapes {
            _ if bare.is_empty() => Ok(()),
            None => {
                let version = bare.strip_prefix(FORMAT).ok_or_else(|| {
                    format!("it starts with {}, not \"{FORMAT}\"; export it as WebAnno TSV 3", excerpt(bare))
                })?;
                self.is_padded = version.ends_with(' ');
                let is_early = matches!(version.trim(), "" | ".0" | ".1");
                self.escapes = Some(if is_early { Escapes::Java } else { Escapes::Text });
                Ok(())
            }
            Some(escapes) if bare.starts_with('#') => self.comment(bare, number, escapes),
            Some(_) => {
                cells.clear();
                cells.extend(bare.split('\t'));
                self.row(bare, number, cells)
            }
        }
    }

    fn comment(&mut self, line: &str, number: u64, escapes: Escapes) -> Result<(), String> {
        let is_header = self.tokens == 0 && self.coming.0.is_none();
        if let Some(words) = line.strip_prefix(TEXT) {
            match &mut self.coming.0 {
                Some(earlier) => earlier.extend(["\n", &unescaped(words, escapes)]),
                None => self.coming.0 = Some(unescaped(words, escapes).into()),
            }
        } else if let Some(id) = line.strip_prefix(SENTENCE_ID) {
            self.coming.1 = Some(unescaped(id.trim(), escapes).into());
        } else if line.starts_with("#FORMAT=") || (line.starts_with("#T_") && !is_header) {
            return Err(format!("{} starts a second document; give each a file of its own", excerpt(line)));
        } else if let Some(layer) = Declaration::parse(line) {
            if self.tiers.len() == MOST_LAYERS {
                return Err(format!("there are more than {MOST_LAYERS} layers; export fewer"));
            }
            self.tiers.extend(self.reads_annotations.then(|| Tier::new(layer)));
        } else if let Some((key, value)) = line[1..].split_once('=').filter(|_| is_header) {
            self.record.document.meta.insert(key.trim().into(), value.trim().into());
        } else if !std::mem::replace(&mut self.has_unread_comments, true) {
            let message = format!(
                "comments such as {} are not read; put them in the header as #NAME=VALUE",
                excerpt(line)
            );
            self.record.note(FindingKind::NotRead, Outcome::Kept, number, line, &message);
        }
        Ok(())
    }

    fn row(&mut self, line: &str, number: u64, cells: &mut [&str]) -> Result<(), String> {
        let place = cells.get(1).and_then(|offsets| row_id(cells[0].trim()).zip(units(offsets)));
        let (id, units) = place.ok_or_else(|| {
            format!(
                "{} is not a token's row; start it like \"1-1 0-4 Oslo\", with tabs between",
                excerpt(line)
            )
        })?;
        let words = cells.get(2).copied().unwrap_or_default();
        let range = if id[2] == 0 {
            Some(self.token(units, words, number)?)
        } else {
            self.sentences.sub_token(units)
        };
        let columns: usize = self.tiers.iter().map(|tier| tier.layer.columns.len()).sum();
        let mut rest = cells.get_mut(3..).unwrap_or_default();
        rest.iter_mut().for_each(|cell| *cell = cell.trim_matches(' '));
        let filled = rest.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        // Without layers, some versions write a column of underscores.
        let fits = filled >= columns && rest[columns..filled].iter().all(|cell| *cell == "_");
        let Some(range) = range.filter(|_| fits) else {
            let message = match range {
                None => format!("the sub-token {} lies outside its token; mend its offsets", excerpt(words)),
                Some(_) => format!(
                    "the header declares {columns} columns after the token {}, and it has {filled}; put _ in an empty one",
                    excerpt(words)
                ),
            };
            if self.reads_annotations {
                self.record.note(FindingKind::BadAnnotation, Outcome::SetAside, number, line, &message);
            }
            return Ok(());
        };
        let row = Row { id, range, line: number, token: self.tokens };
        if self.tiers.iter().any(|tier| tier.layer.kind == Kind::Relation || tier.layer.has_slots()) {
            self.rows.push(row);
        }
        for tier in &mut self.tiers {
            let own;
            (own, rest) = rest.split_at_mut(tier.layer.columns.len());
            tier.read(row, own, &mut self.record);
        }
        Ok(())
    }

    fn token(&mut self, units: Units, words: &str, line: u64) -> Result<goldlens_model::Range, String> {
        let mut is_in_place = true;
        if let Some(mut text) = self.coming.0.take() {
            if !words.starts_with(char::is_whitespace) && !words.starts_with('\\') {
                text.drain(..text.len() - text.trim_start().len());
            }
            is_in_place = self.sentences.open(text, units.start)?;
            self.sentence_ids.push(self.coming.1.take().into());
        }
        let placed = self.sentences.add_token(units, words).ok_or_else(|| {
            let next = self.sentences.rest().split_whitespace().next().unwrap_or_default();
            let (hint, remedy) = (accent_hint(words, next), "make the row and the #Text= line agree");
            format!(
                "the token {} is not the next word of its sentence, {}{hint}; {remedy}",
                excerpt(words),
                excerpt(next)
            )
        })?;
        if placed.was_moved || !is_in_place {
            self.moved.get_or_insert_with(|| (line, words.into(), 0)).2 += 1;
        }
        self.tokens += 1;
        Ok(placed.range)
    }

    fn finish(mut self, main: Option<&str>, options: &ReadOptions) -> Result<Record, String> {
        let rest = self.coming.0.as_deref().map_or(self.sentences.rest(), str::trim);
        if !rest.is_empty() {
            return Err(format!(
                "{} has no tokens, as if the file was cut short; export it again",
                excerpt(rest)
            ));
        } else if self.tokens == 0 {
            return Err("it holds no sentences; export it again".into());
        }
        if let Some((line, words, count)) = self.moved {
            let message = format!(
                "the token {} is not at its offsets, which count UTF-16 units from the document's start ({count} in all); placed by their words",
                excerpt(&words)
            );
            self.record.note(FindingKind::WrongOffset, Outcome::Mended, line, &words, &message);
        }
        if self.sentence_ids.iter().any(|id| !id.is_null()) {
            self.record.document.meta.insert(SENTENCE_IDS.into(), self.sentence_ids.into());
        }
        self.sentences.finish(self.is_padded, &mut self.record.document);
        let is_annotated = !self.tiers.is_empty();
        assemble(self.tiers, &self.rows, main, &options.layer, &mut self.record);
        // INCEpTION declares only the layers that a document uses.
        if is_annotated && main.is_some() {
            self.record.document.layers.entry(options.layer.clone()).or_default();
        }
        Ok(self.record)
    }
}

fn units(cell: &str) -> Option<Units> {
    let (start, end) = cell.trim().split_once('-')?;
    let (start, end): (u32, u32) = (start.parse().ok()?, end.parse().ok()?);
    (start <= end).then_some(start as usize..end as usize)
}
