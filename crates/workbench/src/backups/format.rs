//! The file that holds a backup or a project's archive. It is a stored format: every later version must read it.
//!
//! A line that names the kind of file is followed by blocks. A block is its length in 4 bytes, 8 bytes of a SHA-256
//! over the checksum before it and its own content, and that content, deflated. The first holds the heading, each
//! further one a page of a table, and the last nothing.

use std::io::{self, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::db::{Catalogue, Cell, ColumnType, LATEST_MIGRATION, PAGE_ROWS, Page, json};
use crate::{Error, Result};

const FORMAT: u32 = 1;
const MOST_COLUMNS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Backup,
    Archive,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Heading {
    format: u32,
    /// The rows are those of the tables as this migration left them.
    pub migration: i64,
    /// The version of Goldlens that wrote it.
    program: String,
    /// Milliseconds since 1970.
    pub made_at: i64,
}

/// A page as a file has it. Its names are compared with the catalogue's, and never reach SQL.
pub(crate) struct StoredPage {
    table: String,
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

impl FileKind {
    const LINE_BYTES: usize = 17;

    fn line(self) -> &'static [u8; FileKind::LINE_BYTES] {
        match self {
            FileKind::Backup => b"Goldlens backup\r\n",
            FileKind::Archive => b"Goldlens project\n",
        }
    }

    /// For one block, and for all. Only a backup is trusted.
    fn most_bytes(self) -> (u64, u64) {
        match self {
            FileKind::Backup => (1 << 31, u64::MAX),
            FileKind::Archive => (256 << 20, 64 << 30),
        }
    }
}

/// Makes the bytes of a file, piece by piece.
#[derive(Default)]
pub(crate) struct Encoder {
    checksum: [u8; 8],
}

impl Encoder {
    pub fn start(&mut self, kind: FileKind, migration: i64, made_at: i64) -> Result<Vec<u8>> {
        let heading =
            Heading { format: FORMAT, migration, program: env!("CARGO_PKG_VERSION").into(), made_at };
        Ok([kind.line().as_slice(), &self.block(json(&heading).as_bytes())?].concat())
    }

    pub fn page(&mut self, Page { table, rows }: &Page) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let names = Vec::from_iter(table.columns.iter().map(|column| &column.name));
        let mut blocks = Vec::new();
        for rows in rows.chunks(PAGE_ROWS) {
            bytes.clear();
            put_bytes(&mut bytes, json(&(&table.name, &names)).as_bytes());
            rows.iter().flatten().for_each(|cell| put_cell(&mut bytes, cell));
            blocks.extend(self.block(&bytes)?);
        }
        Ok(blocks)
    }

    pub fn end(&mut self) -> Result<Vec<u8>> {
        self.block(&[])
    }

    fn block(&mut self, content: &[u8]) -> Result<Vec<u8>> {
        let mut deflating = DeflateEncoder::new(Vec::new(), Compression::new(2));
        let packed =
            deflating.write_all(content).and_then(|()| deflating.finish()).map_err(Error::storage)?;
        self.checksum = chained(self.checksum, &packed);
        let length = u32::try_from(packed.len()).map_err(Error::storage)?;
        Ok([length.to_le_bytes().as_slice(), &self.checksum, &packed].concat())
    }
}

fn chained(before: [u8; 8], packed: &[u8]) -> [u8; 8] {
    let digest = Sha256::new().chain_update(before).chain_update(packed).finalize();
    std::array::from_fn(|at| digest[at])
}

fn put_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn put_bytes(bytes: &mut Vec<u8>, content: &[u8]) {
    put_number(bytes, content.len() as u64);
    bytes.extend(content);
}

fn put_cell(bytes: &mut Vec<u8>, cell: &Cell) {
    match cell {
        Cell::Null => bytes.push(0),
        Cell::Integer(number) => {
            bytes.push(1);
            put_number(bytes, number.cast_unsigned());
        }
        Cell::Text(text) => {
            bytes.push(2);
            put_bytes(bytes, text.as_bytes());
        }
        Cell::Bytes(content) => {
            bytes.push(3);
            put_bytes(bytes, content);
        }
    }
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn take_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length: usize = take_number(bytes)?.try_into().ok()?;
    bytes.split_off(..length)
}

fn take_cell(bytes: &mut &[u8]) -> Option<Cell> {
    Some(match *bytes.split_off_first()? {
        0 => Cell::Null,
        1 => Cell::Integer(take_number(bytes)?.cast_signed()),
        2 => Cell::Text(str::from_utf8(take_bytes(bytes)?).ok()?.into()),
        3 => Cell::Bytes(take_bytes(bytes)?.into()),
        _ => return None,
    })
}

fn take_page(mut bytes: &[u8]) -> Option<StoredPage> {
    let names = take_bytes(&mut bytes).filter(|names| names.len() <= 1 << 16)?;
    let (table, columns): (String, Vec<String>) = serde_json::from_slice(names).ok()?;
    let mut rows = Vec::new();
    while !bytes.is_empty() {
        if rows.len() == PAGE_ROWS || !(1..=MOST_COLUMNS).contains(&columns.len()) {
            return None;
        }
        rows.push(columns.iter().map(|_| take_cell(&mut bytes)).collect::<Option<_>>()?);
    }
    Some(StoredPage { table, columns, rows })
}

/// Reads a file. It blocks.
pub(crate) struct Decoder<R> {
    file: R,
    kind: FileKind,
    checksum: [u8; 8],
    /// Where the latest block starts, and where it ends.
    place: (u64, u64),
    unpacked: u64,
}

impl<R: Read> Decoder<R> {
    pub fn open(mut file: R, kind: FileKind) -> Result<(Heading, Decoder<R>)> {
        let mut line = Vec::new();
        file.by_ref().take(FileKind::LINE_BYTES as u64).read_to_end(&mut line).map_err(unreadable)?;
        let found = [FileKind::Backup, FileKind::Archive].into_iter().find(|kind| line == kind.line());
        if found != Some(kind) {
            return Err(Error::invalid(match (found, kind) {
                (Some(FileKind::Archive), _) => {
                    "This is a project's archive. Open it with `goldlens project open`."
                }
                (Some(FileKind::Backup), _) => {
                    "This is a backup of a whole installation. Restore it with `goldlens restore`."
                }
                (None, FileKind::Backup) => {
                    "This is not a file that `goldlens backup` wrote. If it was compressed since, unpack it first."
                }
                (None, FileKind::Archive) => {
                    "This is not the archive of a Goldlens project. If it was compressed since, unpack it first."
                }
            }));
        }
        let place = (0, FileKind::LINE_BYTES as u64);
        let mut decoder = Decoder { file, kind, checksum: [0; 8], place, unpacked: 0 };
        let heading: Heading = serde_json::from_slice(&decoder.block()?).map_err(|_| decoder.damaged())?;
        if heading.format > FORMAT || heading.migration > LATEST_MIGRATION {
            return Err(Error::invalid(format!(
                "The file was written by a newer Goldlens ({:.20}). Upgrade to read it.",
                heading.program
            )));
        } else if heading.migration < 1 {
            return Err(decoder.damaged());
        }
        Ok((heading, decoder))
    }

    /// `None` once the file has proved whole.
    pub fn page(&mut self) -> Result<Option<StoredPage>> {
        let content = self.block()?;
        if !content.is_empty() {
            return take_page(&content).map(Some).ok_or_else(|| self.damaged());
        }
        match self.file.read(&mut [0]).map_err(unreadable)? {
            0 => Ok(None),
            _ => Err(Error::invalid(format!("The file goes on after its end, at byte {}.", self.place.1))),
        }
    }

    fn block(&mut self) -> Result<Vec<u8>> {
        let (mut length, mut checksum, mut packed, mut content) = ([0; 4], [0; 8], Vec::new(), Vec::new());
        let (most, most_in_all) = self.kind.most_bytes();
        self.place.0 = self.place.1;
        self.file
            .read_exact(&mut length)
            .and_then(|()| self.file.read_exact(&mut checksum))
            .map_err(unreadable)?;
        let length = u64::from(u32::from_le_bytes(length));
        if length > most {
            return Err(self.damaged());
        }
        self.file.by_ref().take(length).read_to_end(&mut packed).map_err(unreadable)?;
        if packed.len() as u64 != length {
            return Err(unreadable(ErrorKind::UnexpectedEof.into()));
        }
        self.checksum = chained(self.checksum, &packed);
        if self.checksum != checksum {
            return Err(self.damaged());
        }
        self.place.1 += 12 + length;
        DeflateDecoder::new(&packed[..])
            .take(most + 1)
            .read_to_end(&mut content)
            .map_err(|_| self.damaged())?;
        self.unpacked += content.len() as u64;
        if content.len() as u64 > most || self.unpacked > most_in_all {
            return Err(Error::TooLarge(
                "An archive unpacks to at most 64 GiB, in rows of up to 256 MiB.".into(),
            ));
        }
        Ok(content)
    }

    fn damaged(&self) -> Error {
        Error::invalid(format!("The file is damaged, in the part that starts at byte {}.", self.place.0))
    }
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => {
            Error::invalid("The file ends too early: it was cut short, or is damaged.")
        }
        _ => Error::invalid(format!("The file cannot be read: {error}.")),
    }
}

impl StoredPage {
    pub fn fitted_to(self, catalogue: &Catalogue) -> Result<Page> {
        let suits = |cell: &Cell, holds| match cell {
            Cell::Null => true,
            Cell::Integer(_) => holds == ColumnType::Integer,
            Cell::Text(_) => holds == ColumnType::Text,
            Cell::Bytes(_) => holds == ColumnType::Bytes,
        };
        let table = catalogue.table(&self.table).filter(|table| {
            let mut cells = self.rows.iter().flat_map(|row| row.iter().zip(&table.columns));
            table.columns.iter().map(|column| &column.name).eq(&self.columns)
                && cells.all(|(cell, column)| suits(cell, column.holds))
        });
        let misfit = || {
            Error::invalid(format!(
                "The file's table \"{:.64}\" is not as its version of Goldlens had it.",
                self.table
            ))
        };
        Ok(Page { table: table.ok_or_else(misfit)?.clone(), rows: self.rows })
    }
}
