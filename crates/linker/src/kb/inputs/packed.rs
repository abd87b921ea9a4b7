//! A file's content as a stream, whether it is plain, gzip or bzip2.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use goldlens_formats::Source;
use tempfile::TempPath;

use super::{File, unreadable};

const HEAD_BYTES: u64 = 64 << 10;
/// Past `ALWAYS_FINE` bytes, a file may grow by this factor. Dumps grow by 10 to 200.
const RATIO: u64 = 1000;
const ALWAYS_FINE: u64 = 256 << 20;

pub struct Packed {
    /// The start of the content.
    pub head: Vec<u8>,
    rest: Box<dyn Read + Send>,
    is_bzip2: bool,
    is_gzip: bool,
    pub position: Position,
}

/// How much of the file itself has been read.
#[derive(Clone)]
pub struct Position {
    read: Arc<AtomicU64>,
    size: u64,
}

impl Position {
    pub fn share(&self) -> f64 {
        self.read.load(Ordering::Relaxed) as f64 / self.size.max(1) as f64
    }
}

struct Counted<R> {
    inner: R,
    read: Arc<AtomicU64>,
    most: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        if self.read.fetch_add(count as u64, Ordering::Relaxed) > self.most {
            return Err(io::Error::other(format!(
                "it unpacks to over {RATIO} times its size; unpack it yourself"
            )));
        }
        Ok(count)
    }
}

impl Packed {
    pub fn open(file: &File) -> io::Result<Packed> {
        Packed::start(file).map_err(|error| unreadable(&file.name, error))
    }

    fn start(file: &File) -> io::Result<Packed> {
        let inner = std::fs::File::open(&file.path)?;
        let position = Position { read: Arc::default(), size: inner.metadata()?.len() };
        let mut bytes =
            BufReader::with_capacity(1 << 16, Counted { inner, read: position.read.clone(), most: u64::MAX });
        let start = bytes.fill_buf()?;
        let is_gzip = start.starts_with(b"\x1f\x8b");
        let is_bzip2 = matches!(start, [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..]);
        let inner: Box<dyn Read + Send> = match (is_gzip, is_bzip2) {
            (true, _) => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
            (_, true) => Box::new(bzip2::bufread::MultiBzDecoder::new(bytes)),
            _ => Box::new(bytes),
        };
        let most = position.size.saturating_mul(RATIO).max(ALWAYS_FINE);
        let (mut rest, mut head) = (Box::new(Counted { inner, read: Arc::default(), most }), Vec::new());
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Packed { head, rest, is_bzip2, is_gzip, position })
    }

    pub fn is_zip(&self) -> bool {
        self.head.starts_with(b"PK\x03\x04")
    }

    pub fn is_archive(&self) -> bool {
        self.is_zip() || self.head.get(257..262) == Some(b"ustar") && self.head[..257].contains(&0)
    }

    pub fn content(self) -> Box<dyn Read + Send> {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    /// Without a byte order mark.
    pub fn utf8(mut self) -> impl BufRead {
        if self.head.starts_with("\u{feff}".as_bytes()) {
            self.head.drain(..3);
        }
        BufReader::with_capacity(1 << 16, self.content())
    }

    /// For a reader that opens files itself. A temporary file lasts as long as its path is kept.
    pub fn plain(self, file: &File) -> io::Result<(Source, Option<TempPath>)> {
        if !(self.is_bzip2 || self.is_gzip && self.is_zip()) {
            return Ok((Source::on_disk(&file.name, &file.path), None));
        }
        let mut plain = tempfile::NamedTempFile::new()?;
        io::copy(&mut self.content(), &mut plain).map_err(|error| unreadable(&file.name, error))?;
        Ok((Source::on_disk(file.plain_name(), plain.path()), Some(plain.into_temp_path())))
    }
}
