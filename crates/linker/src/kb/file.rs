//! The file: a mark and a version, the sections, where each of them ends, and checksums.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use flate2::{Crc, CrcWriter};
use memmap2::Mmap;
use tempfile::NamedTempFile;

use super::bytes::Take;
use super::invalid;

/// Its line ends show a transfer that has changed them.
pub const MARK: &[u8; 16] = b"\x89Goldlens KB\r\n\x1a\n";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = MARK.len() + 4;
const SECTIONS: usize = Section::About as usize + 1;
/// The sections' ends, the checksum of all that is before it, and the checksum of the footer itself.
const FOOTER_BYTES: usize = SECTIONS * 8 + 8;

/// In the order in which they lie.
#[derive(Clone, Copy)]
pub enum Section {
    Entities,
    IdIndex,
    Names,
    NameIndex,
    Postings,
    WordIndex,
    Topics,
    About,
}

pub fn is_knowledge_base(path: &Path) -> bool {
    let mut start = [0; MARK.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *MARK
}

#[allow(unsafe_code, reason = "no safe call maps a file")]
pub fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: these files are not written to once they are whole. A new base replaces an old one by a rename.
    unsafe { Mmap::map(file) }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file that `keep` gives its name, with the permissions of any new file.
pub fn draft(out: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".goldlens-").make_in(folder_of(out), |at| File::create_new(at))
}

pub fn keep(draft: NamedTempFile, out: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(out).map(drop).map_err(|failure| super::unwritable(out, failure.error))
}

pub fn damaged() -> io::Error {
    invalid("the knowledge base is damaged or cut short; copy or build it again")
}

pub fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}

pub struct Mapped {
    bytes: Mmap,
    /// Of each section, and of the footer.
    starts: [usize; SECTIONS + 1],
}

impl Mapped {
    pub fn open(file: &File) -> io::Result<Mapped> {
        let other = || invalid("it is not a knowledge base; make one with kb build");
        let bytes = if file.metadata()?.is_file() { map(file)? } else { return Err(other()) };
        let mut header = Take(bytes.strip_prefix(MARK).ok_or_else(other)?);
        let version = header.array().map(u32::from_le_bytes).ok_or_else(damaged)?;
        if version > VERSION {
            return Err(invalid(format!(
                "the knowledge base is of format {version}, and this Goldlens reads format {VERSION}; \
                 upgrade Goldlens, or build the base again with this one"
            )));
        }
        let starts = starts(&bytes).filter(|_| version == VERSION).ok_or_else(damaged)?;
        Ok(Mapped { bytes, starts })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn section(&self, section: Section) -> &[u8] {
        &self.bytes[self.starts[section as usize]..self.starts[section as usize + 1]]
    }

    pub fn verify(&self) -> io::Result<()> {
        let (content, sums) = self.bytes.split_at(self.bytes.len() - 8);
        if sums[..4] == checksum(content).to_le_bytes() { Ok(()) } else { Err(damaged()) }
    }
}

fn starts(bytes: &[u8]) -> Option<[usize; SECTIONS + 1]> {
    let footer_at = bytes.len().checked_sub(FOOTER_BYTES)?;
    let (footer, sum) = bytes[footer_at..].split_last_chunk::<4>()?;
    let (mut starts, mut ends) = ([HEADER_BYTES; SECTIONS + 1], Take(footer));
    for start in &mut starts[1..] {
        *start = u64::from_le_bytes(ends.array()?).try_into().ok()?;
    }
    (*sum == checksum(footer).to_le_bytes() && starts.is_sorted() && starts[SECTIONS] == footer_at)
        .then_some(starts)
}

/// Takes the sections in their order.
pub struct Sections<'a> {
    out: BufWriter<CrcWriter<&'a File>>,
    written: u64,
    section_start: u64,
    footer: Vec<u8>,
}

impl<'a> Sections<'a> {
    pub fn new(file: &'a File) -> io::Result<Sections<'a>> {
        let mut out = BufWriter::with_capacity(1 << 16, CrcWriter::new(file));
        out.write_all(MARK)?;
        out.write_all(&VERSION.to_le_bytes())?;
        Ok(Sections {
            out,
            written: HEADER_BYTES as u64,
            section_start: HEADER_BYTES as u64,
            footer: Vec::new(),
        })
    }

    /// In the section at hand.
    pub fn offset(&self) -> u64 {
        self.written - self.section_start
    }

    pub fn end(&mut self, section: Section) {
        debug_assert_eq!(self.footer.len(), section as usize * 8);
        self.footer.extend(self.written.to_le_bytes());
        self.section_start = self.written;
    }

    /// A section that was made beside another.
    pub fn append(&mut self, section: Section, mut made: File) -> io::Result<()> {
        made.rewind()?;
        io::copy(&mut made, self)?;
        self.end(section);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(&self.footer)?;
        self.out.flush()?;
        let whole = self.out.get_ref().crc().sum().to_le_bytes();
        self.footer.extend(whole);
        self.out.write_all(&whole)?;
        self.out.write_all(&checksum(&self.footer).to_le_bytes())?;
        self.out.flush()
    }
}

impl Write for Sections<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|count| self.written += *count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
