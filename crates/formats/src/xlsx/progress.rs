//! Counts what is read of a workbook as progress, though its parts are not read in order.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::Ordering;

use crate::source::Seekable;
use crate::{Fault, Source};

pub struct Progress {
    bytes: Box<dyn Seekable>,
    source: Source,
    size: u64,
    read: u64,
}

impl Progress {
    pub fn of(source: &Source) -> Result<Progress, Fault> {
        Ok(Progress { bytes: source.seekable()?, source: source.clone(), size: source.size(), read: 0 })
    }
}

impl Read for Progress {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        // The top of each sheet is read twice.
        self.read = self.size.min(self.read + count as u64);
        self.source.reached.fetch_max(self.read, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for Progress {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
