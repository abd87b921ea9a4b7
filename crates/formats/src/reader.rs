//! Opens a file of any format as a stream of sound documents.

use std::io::Read;
use std::path::Path;

use goldlens_model::Document;

use crate::input::Input;
use crate::{Fault, Format, iob, jsonl, nif, soundness, table, text};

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
    /// Makes each id `STEM/ID`, from the file's name. A plain text's id is that stem already.
    pub prefix_ids: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub document: Document,
    /// Where the document starts.
    pub line: u64,
}

/// One format's reader. Its documents have yet to be checked.
pub(crate) trait Parser: Send {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault>;
}

/// Reads the file called `name`. The stream goes on after a fault, unless that is fatal.
pub fn read<'a>(
    name: &str,
    input: impl Read + Send + 'a,
    options: &ReadOptions,
) -> Result<Box<dyn Iterator<Item = Result<Record, Fault>> + Send + 'a>, Fault> {
    let file = name.to_string();
    let locate = move |fault| Fault { file: file.clone(), ..fault };
    let mut input = Input::new(input, options.encoding.as_deref()).map_err(&locate)?;
    let format = options.format.map_or_else(|| recognise(name, &mut input), Ok).map_err(&locate)?;
    let mut parser = open(format, name, &mut input, options).map_err(&locate)?;
    let prefix = Path::new(name)
        .file_stem()
        .filter(|_| options.prefix_ids && format != Format::Text)
        .map(|stem| format!("{}/", stem.display()));
    let prefixed = move |mut record: Record| {
        if let Some(prefix) = prefix.as_ref().filter(|_| !record.document.id.is_empty()) {
            record.document.id.insert_str(0, prefix);
        }
        record
    };
    let mut has_ended = false;
    Ok(Box::new(std::iter::from_fn(move || {
        if has_ended {
            return None;
        }
        let next = parser.next(&mut input).transpose();
        let next = next.map(|record| record.map(&prefixed).and_then(soundness::check).map_err(&locate));
        has_ended = matches!(next, None | Some(Err(Fault { fatal: true, .. })));
        next
    })))
}

/// IOB files go by many names, so their content counts where the name is a vague one.
fn recognise(name: &str, input: &mut Input) -> Result<Format, Fault> {
    match Format::of_file(name) {
        Some(Format::Text | Format::Tsv) if iob::is_recognised(input)? => Ok(Format::Iob2),
        Some(format) => Ok(format),
        None if iob::is_recognised(input) == Ok(true) => Ok(Format::Iob2),
        None => {
            let formats = Format::list(&Format::ALL);
            Err(Fault::fatal(
                None,
                format!("the extension names no known format; give --from with one of {formats}"),
            ))
        }
    }
}

fn open(
    format: Format,
    name: &str,
    input: &mut Input,
    options: &ReadOptions,
) -> Result<Box<dyn Parser>, Fault> {
    Ok(match format {
        Format::Text => Box::new(text::Reader::new(name)),
        Format::Jsonl => Box::new(jsonl::Reader::new(options)),
        Format::Csv | Format::Tsv => Box::new(table::Reader::new(input, options)?),
        Format::Nif => Box::new(nif::Reader::new(input, options)?),
        Format::Iob2 => Box::new(iob::Reader::new(input, options)?),
    })
}
