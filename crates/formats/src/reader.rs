//! Opens files of any format as one stream of checked documents.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use serde::Serialize;

use crate::input::Input;
use crate::pairing::Pairing;
use crate::recognition::recognise;
use crate::source::unreadable;
use crate::unpacking::{Unpacked, unpack};
use crate::{
    Fault, Format, Record, Source, brat, checker, conll2012, doccano, docx, elevant, hipe, html, iob, jsonl,
    label_studio, neleval, nif, prodigy, table, tac, text, webanno, wsd, xlsx,
};

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Overrides the file's extension and content.
    pub format: Option<Format>,
    /// For a file with no byte order mark; UTF-8 by default.
    pub encoding: Option<String>,
    /// The layer that annotations go to in formats that name none.
    pub layer: String,
    /// When false, annotations are neither checked nor returned.
    pub annotations: bool,
    /// Makes each id `STEM/ID`, from the file's name, unless the document is the whole file.
    pub prefix_ids: bool,
    /// From the name of a table's column to what it holds, such as `text` or `label`.
    pub columns: BTreeMap<String, String>,
    /// Annotations whose text is not among the files get a stand-in for it, where they would be set aside.
    pub texts_optional: bool,
    /// Each table of mentions that names nobody is one person's version, under the file's stem.
    pub files_are_people: bool,
    /// Kinds of layer that the caller has no place for. A format that can puts them in the document's `kept`.
    pub kept_kinds: Vec<goldlens_model::LayerKind>,
}

/// How a file is going to be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileOutline {
    pub name: String,
    /// Null where it is passed over.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub format: Option<Format>,
    /// Only for a table.
    pub columns: Vec<ColumnOutline>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ColumnOutline {
    pub name: String,
    /// One of `ROLES`. Any column without another role is `meta`.
    pub role: String,
    /// Its first few cells, cut short.
    pub samples: Vec<String>,
}

impl ColumnOutline {
    pub const ROLES: [&str; 13] = [
        "text",
        "document",
        "language",
        "partition",
        "meta",
        "mention",
        "start",
        "end",
        "label",
        "link",
        "annotator",
        "annotated",
        "ignore",
    ];
}

pub(crate) type Records = Box<dyn Iterator<Item = Result<Record, Fault>> + Send>;

/// The reader of a format that is made of lines. Its documents have yet to be checked.
pub(crate) trait Parser: Send {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault>;
}

/// The documents of some files. It goes on after a fault; after a fatal one, with the next file.
pub struct Reading {
    files: Arc<[(Source, Option<Format>)]>,
    options: ReadOptions,
    pairing: Pairing,
    next_file: usize,
    /// The file at hand, and whether it has given anything.
    current: Option<(Records, bool)>,
    total_bytes: u64,
    /// Of the files before the one at hand.
    done_bytes: u64,
    _unpacked: Unpacked,
}

impl Reading {
    pub fn open(sources: Vec<Source>, options: &ReadOptions) -> Result<Reading, Fault> {
        let first = sources.first().map(|source| source.name.clone()).unwrap_or_default();
        let mut unpacked = unpack(sources)?;
        let files = std::mem::take(&mut unpacked.files).into_iter().map(|source| {
            let format = recognise(&source, options).map_err(|fault| fault.in_file(&source.name))?;
            Ok((source, format))
        });
        let mut files = files.collect::<Result<Vec<_>, Fault>>()?;
        wsd::gather(&mut files, options)?;
        brat::claim_texts(&mut files);
        webanno::gather(&mut files, options)?;
        let files: Arc<[_]> = files.into();
        if files.iter().all(|(_, format)| format.is_none()) {
            return Err(Fault::fatal(
                None,
                "it holds no file of a known format; name their format with --from",
            )
            .in_file(&first));
        }
        Ok(Reading {
            pairing: Pairing::plan(files.clone(), options)?,
            total_bytes: files.iter().map(|(source, _)| source.size()).sum(),
            files,
            options: options.clone(),
            next_file: 0,
            current: None,
            done_bytes: 0,
            _unpacked: unpacked,
        })
    }

    /// The first `most` files, without reading more than their tops.
    pub fn outline(&self, most: usize) -> Vec<FileOutline> {
        let outline = |(source, format): &(Source, Option<Format>)| {
            let columns = match format {
                Some(Format::Csv | Format::Tsv) => table::columns(source, &self.options),
                Some(Format::Xlsx) => xlsx::columns(source, &self.options),
                _ => Vec::new(),
            };
            FileOutline { name: source.name.clone(), format: *format, columns }
        };
        self.files.iter().take(most).map(outline).collect()
    }

    /// The files in folders and archives that are of no known format.
    pub fn passed_over(&self) -> Vec<String> {
        self.files
            .iter()
            .filter(|(_, format)| format.is_none())
            .map(|(source, _)| source.name.clone())
            .collect()
    }

    /// Bytes read, and bytes in all.
    pub fn progress(&self) -> (u64, u64) {
        let at_hand = self.current.as_ref().map_or(0, |_| self.files[self.next_file - 1].0.reached());
        (self.done_bytes + at_hand, self.total_bytes)
    }

    fn next_unchecked(&mut self) -> Option<Result<Record, Fault>> {
        loop {
            if let Some(left_over) = self.pairing.next_left_over() {
                return Some(left_over);
            }
            let Some((records, has_given)) = &mut self.current else {
                let Some((source, format)) = self.files.get(self.next_file) else {
                    if self.pairing.finish() {
                        continue;
                    }
                    return None;
                };
                self.next_file += 1;
                match format.filter(|_| self.pairing.enter(self.next_file - 1)) {
                    Some(format) => {
                        self.current = Some((open(format, source, &self.files, &self.options), false))
                    }
                    None => self.done_bytes += source.size(),
                }
                continue;
            };
            let source = &self.files[self.next_file - 1].0;
            match records.next() {
                Some(record) => {
                    *has_given = true;
                    let record = record.and_then(|record| self.pairing.complete(record));
                    return Some(
                        record
                            .map(|record| prefixed(record, source, &self.options))
                            .map_err(|fault| fault.in_file(&source.name)),
                    );
                }
                None => {
                    let is_empty = !*has_given && !source.is_found;
                    (self.current, self.done_bytes) = (None, self.done_bytes + source.size());
                    self.pairing.leave();
                    if is_empty {
                        return Some(Err(Fault {
                            fatal: false,
                            ..Fault::fatal(None, "it holds no documents")
                        }
                        .in_file(&source.name)));
                    }
                }
            }
        }
    }
}

impl Iterator for Reading {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_unchecked()?.and_then(checker::examine))
    }
}

/// The documents of one file, of which any that is not whole is a fault.
pub fn read(
    name: &str,
    mut input: impl Read,
    options: &ReadOptions,
) -> Result<Box<dyn Iterator<Item = Result<Record, Fault>> + Send>, Fault> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|error| unreadable(error).in_file(name))?;
    Ok(Box::new(Reading::open(vec![Source::in_memory(name, bytes)], options)?.map(|record| record?.whole())))
}

fn prefixed(mut record: Record, source: &Source, options: &ReadOptions) -> Record {
    let id = &mut record.document.id;
    if options.prefix_ids && !id.is_empty() && *id != source.id {
        id.insert_str(0, &format!("{}/", source.id));
    }
    record
}

/// One file's records, which end with any fatal fault. `files` are all that are being read.
pub(crate) fn open(
    format: Format,
    source: &Source,
    files: &[(Source, Option<Format>)],
    options: &ReadOptions,
) -> Records {
    let records = match format {
        Format::Text => by_lines(source, options, |_| Ok(text::Reader::new(source))),
        Format::Jsonl => jsonl::open(source, options),
        Format::Csv | Format::Tsv => table::open(source, options),
        Format::Xlsx => xlsx::open(source, options),
        Format::Nif => nif::open(source, options),
        Format::Brat => brat::open(source, options),
        Format::Iob2 | Format::Iob1 | Format::Bioes => iob::open(source, options),
        Format::Webanno => webanno::open(source, options),
        Format::LabelStudio => label_studio::open(source, options),
        Format::Doccano => doccano::open(source, options),
        Format::Prodigy => prodigy::open(source, options),
        Format::Tac => {
            let alike = files.iter().filter(|(_, other)| *other == Some(format)).map(|(source, _)| source);
            tac::open(source, &alike.collect::<Vec<_>>(), options)
        }
        Format::Neleval => neleval::open(source, options),
        Format::Conllu | Format::Up => crate::conllu::open(format, source, options),
        Format::Conll2012 => conll2012::open(source, options),
        Format::Wsd | Format::Semeval2015 => wsd::open(source, options),
        Format::Hipe => hipe::open(source, options),
        Format::Elevant => elevant::open(source, options),
        Format::Html => html::open(source, options),
        Format::Docx => docx::open(source, options),
    };
    let (mut records, name) =
        (Some(records.unwrap_or_else(|fault| Box::new(std::iter::once(Err(fault))))), source.name.clone());
    Box::new(std::iter::from_fn(move || {
        let next = records.as_mut()?.next();
        records.take_if(|_| matches!(next, None | Some(Err(Fault { fatal: true, .. }))));
        let located = |record: Record| {
            if record.file.is_empty() { Record { file: name.clone(), ..record } } else { record }
        };
        Some(next?.map(located).map_err(|fault| fault.in_file(&name)))
    }))
}

/// Decodes the file, and reads it with the parser that `start` makes from its top.
pub(crate) fn by_lines<P: Parser + 'static>(
    source: &Source,
    options: &ReadOptions,
    start: impl FnOnce(&mut Input) -> Result<P, Fault>,
) -> Result<Records, Fault> {
    let mut input = Input::new(source.open()?, options.encoding.as_deref())?;
    let mut parser = start(&mut input)?;
    Ok(Box::new(std::iter::from_fn(move || parser.next(&mut input).transpose())))
}
