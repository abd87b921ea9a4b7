//! A file to read, which can be opened more than once.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Encoding, UTF_8};

use crate::Fault;

const HEAD_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call it. Inside a folder or an archive, that is its path from there.
    pub name: String,
    /// The id of a document that is the whole file: its stem, or its path where stems repeat.
    pub(crate) id: String,
    pub(crate) content: Content,
    /// It was found in a folder or an archive, rather than named.
    pub(crate) is_found: bool,
    /// The most that any one reader has taken of it.
    pub(crate) reached: Arc<AtomicU64>,
    /// For a WebAnno file, what the files that are read with it say about it.
    pub(crate) company: Option<Arc<crate::webanno::Company>>,
    /// For a file of word-sense XML, its key.
    pub(crate) key: Option<Arc<crate::wsd::KeyChoice>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Path(PathBuf),
    Bytes(Arc<[u8]>),
}

pub(crate) trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

impl Source {
    /// A file, an archive or a folder.
    pub fn on_disk(name: impl Into<String>, path: impl Into<PathBuf>) -> Source {
        Source::new(name.into(), Content::Path(path.into()))
    }

    pub fn in_memory(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        Source::new(name.into(), Content::Bytes(bytes.into().into()))
    }

    fn new(name: String, content: Content) -> Source {
        let (id, reached, company, key) = Default::default();
        let source = Source { name, id, content, is_found: false, reached, company, key };
        // Standard input has no name, so its id comes from its text.
        let id = if matches!(source.name.as_str(), "-" | "/dev/stdin") {
            String::new()
        } else {
            crate::output::id_of_stem(source.stem())
        };
        Source { id, ..source }
    }

    /// As a file in a folder or an archive, which is passed over where it is of no known format.
    pub fn found(self) -> Source {
        Source { is_found: true, ..self }
    }

    pub fn path(&self) -> Option<&std::path::Path> {
        match &self.content {
            Content::Path(path) => Some(path),
            Content::Bytes(_) => None,
        }
    }

    pub(crate) fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub(crate) fn folder(&self) -> &str {
        &self.name[..self.name.len() - self.file_name().len()]
    }

    pub fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    pub(crate) fn size(&self) -> u64 {
        match &self.content {
            Content::Path(path) => path.metadata().map_or(0, |found| found.len()),
            Content::Bytes(bytes) => bytes.len() as u64,
        }
    }

    pub(crate) fn reached(&self) -> u64 {
        self.reached.load(Ordering::Relaxed)
    }

    /// Its bytes from the start. What is read counts as progress.
    pub(crate) fn open(&self) -> Result<impl Read + Send + use<>, Fault> {
        Ok(Counting { inner: self.seekable()?, read: 0, reached: self.reached.clone() })
    }

    pub(crate) fn seekable(&self) -> Result<Box<dyn Seekable>, Fault> {
        Ok(match &self.content {
            Content::Path(path) => Box::new(File::open(path).map_err(unreadable)?),
            Content::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    pub(crate) fn first_bytes(&self, most: u64) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        self.seekable()?.take(most).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }

    /// Its start, decoded leniently, to tell its format by. It may end in the middle of a line.
    pub(crate) fn head(&self, encoding: Option<&str>) -> Result<String, Fault> {
        let encoding = encoding.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8);
        Ok(encoding.decode(&self.first_bytes(HEAD_BYTES)?).0.into_owned())
    }
}

pub(crate) fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::fatal(None, format!("cannot be read: {error}"))
}

struct Counting {
    inner: Box<dyn Seekable>,
    read: u64,
    reached: Arc<AtomicU64>,
}

impl Read for Counting {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.read += count as u64;
        self.reached.fetch_max(self.read, Ordering::Relaxed);
        Ok(count)
    }
}
