//! A zip archive that is sent on as it is written, and ends with the checksums of its files.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read, Seek, Write};

use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;
use tokio::sync::mpsc;
use zip::write::{SimpleFileOptions, StreamWriter};

const PIECE_BYTES: usize = 1 << 18;

type Sender = mpsc::Sender<crate::Result<Option<Vec<u8>>>>;

/// A file that waits for its turn: in memory while it is small.
pub(super) type Spool = BufWriter<SpooledTempFile>;

pub(super) fn spool() -> Spool {
    BufWriter::with_capacity(1 << 16, SpooledTempFile::new(1 << 20))
}

pub(super) struct Archive {
    zip: zip::ZipWriter<StreamWriter<BufWriter<Outlet>>>,
    sender: Sender,
    sums: BTreeMap<String, String>,
}

struct Outlet(Sender);

impl Archive {
    pub fn new(sender: Sender) -> Archive {
        let outlet = BufWriter::with_capacity(PIECE_BYTES, Outlet(sender.clone()));
        Archive { zip: zip::ZipWriter::new_stream(outlet), sender, sums: BTreeMap::new() }
    }

    pub fn check_wanted(&self) -> io::Result<()> {
        if self.sender.is_closed() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }

    pub fn add(&mut self, path: &str, file: Spool) -> io::Result<()> {
        let mut file = file.into_inner()?;
        let size = file.stream_position()?;
        file.rewind()?;
        self.copy(path, file, size)
    }

    pub fn add_text(&mut self, path: &str, text: &str) -> io::Result<()> {
        self.copy(path, text.as_bytes(), text.len() as u64)
    }

    fn copy(&mut self, path: &str, mut content: impl Read, size: u64) -> io::Result<()> {
        // The time is fixed, so that a release always gives the same bytes.
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        let options = options.compression_level(Some(3)).large_file(size >= 1 << 31);
        self.zip.start_file(path, options).map_err(io::Error::other)?;
        let (mut sum, mut piece) = (Sha256::new(), Vec::with_capacity(PIECE_BYTES));
        while content.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut piece)? > 0 {
            self.check_wanted()?;
            sum.update(&piece);
            self.zip.write_all(&piece)?;
            piece.clear();
        }
        self.sums.insert(path.into(), hex::encode(sum.finalize()));
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        let sums: String = self.sums.iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect();
        self.add_text("SHA256SUMS", &sums)?;
        self.zip.finish().map_err(io::Error::other)?.flush()
    }
}

impl Write for Outlet {
    /// A download that was dropped takes nothing, and `check_wanted` then ends the work.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(Some(bytes.into()))).ok();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
