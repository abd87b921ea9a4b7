//! Keeps and sorts more records than memory holds, in temporary files that have no names to leave behind.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::Pace;

const MEMORY_BYTES: usize = if cfg!(test) { 2 << 10 } else { 48 << 20 };
/// So many runs of one size are merged into one, which bounds the open files.
const FAN_IN: usize = if cfg!(test) { 3 } else { 48 };
const BUFFER_BYTES: usize = 64 << 10;

/// Records in the order in which they came.
pub struct Spool {
    out: BufWriter<File>,
    pub count: u64,
}

impl Spool {
    pub fn new(folder: &Path) -> io::Result<Spool> {
        Ok(Spool { out: BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(folder)?), count: 0 })
    }

    pub fn push(&mut self, record: &[u8]) -> io::Result<()> {
        self.count += 1;
        self.out.write_all(&(record.len() as u32).to_le_bytes())?;
        self.out.write_all(record)
    }

    pub fn replay(&mut self) -> io::Result<Replay<'_>> {
        self.out.rewind()?;
        Ok(Replay { input: BufReader::with_capacity(BUFFER_BYTES, self.out.get_ref()), left: self.count })
    }
}

pub struct Replay<'a> {
    input: BufReader<&'a File>,
    left: u64,
}

impl Replay<'_> {
    /// False at the end.
    pub fn read(&mut self, record: &mut Vec<u8>) -> io::Result<bool> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(false) };
        let mut length = [0; 4];
        self.input.read_exact(&mut length)?;
        record.resize(u32::from_le_bytes(length) as usize, 0);
        self.input.read_exact(record)?;
        self.left = left;
        Ok(true)
    }
}

/// Sorts records by their bytes.
pub struct Sorter {
    folder: PathBuf,
    bytes: Vec<u8>,
    /// The first bytes of each, which settle most comparisons, and its start and end.
    records: Vec<(u64, u32, u32)>,
    /// Each with the number of merges that made it.
    runs: Vec<(u32, Spool)>,
    count: u64,
}

impl Sorter {
    pub fn new(folder: &Path) -> Sorter {
        Sorter { folder: folder.into(), bytes: Vec::new(), records: Vec::new(), runs: Vec::new(), count: 0 }
    }

    pub fn push(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let start = self.bytes.len();
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        let head = std::array::from_fn(|at| self.bytes.get(start + at).copied().unwrap_or(0));
        self.records.push((u64::from_be_bytes(head), start as u32, self.bytes.len() as u32));
        self.count += 1;
        if self.bytes.len() + size_of_val(&self.records[..]) >= MEMORY_BYTES { self.spill() } else { Ok(()) }
    }

    /// Gives `take` every record in order. It may be called again, but nothing more may be pushed.
    pub fn each(&mut self, pace: &mut Pace, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let (mut done, all) = (0, self.count);
        let mut take = |record: &[u8]| {
            done += 1;
            pace.at(done, all)?;
            take(record)
        };
        if self.runs.is_empty() {
            return self.sorted().try_for_each(take);
        } else if !self.records.is_empty() {
            self.spill()?;
        }
        (self.bytes, self.records) = Default::default();
        merge(&mut self.runs, &mut take)
    }

    fn sorted(&mut self) -> impl Iterator<Item = &[u8]> {
        let bytes = &self.bytes;
        let record = move |&(_, start, end): &(u64, u32, u32)| &bytes[start as usize..end as usize];
        self.records.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| record(a).cmp(record(b))));
        self.records.iter().map(record)
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut run = Spool::new(&self.folder)?;
        self.sorted().try_for_each(|record| run.push(record))?;
        self.bytes.clear();
        self.records.clear();
        self.runs.push((0, run));
        while let Some(first) = self.runs.len().checked_sub(FAN_IN)
            && self.runs[first].0 == self.runs[self.runs.len() - 1].0
        {
            let (mut alike, mut merged) = (self.runs.split_off(first), Spool::new(&self.folder)?);
            merge(&mut alike, &mut |record| merged.push(record))?;
            self.runs.push((alike[0].0 + 1, merged));
        }
        Ok(())
    }
}

fn merge(runs: &mut [(u32, Spool)], take: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut replays: Vec<Replay> = runs.iter_mut().map(|(_, run)| run.replay()).collect::<io::Result<_>>()?;
    let mut heads = BinaryHeap::new();
    for (at, replay) in replays.iter_mut().enumerate() {
        let mut record = Vec::new();
        if replay.read(&mut record)? {
            heads.push(Reverse((record, at)));
        }
    }
    while let Some(mut head) = heads.peek_mut() {
        let Reverse((record, at)) = &mut *head;
        take(record)?;
        if !replays[*at].read(record)? {
            PeekMut::pop(head);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 16, ..Default::default() })]

        #[test]
        fn records_come_out_sorted_each_time(mut records in prop::collection::vec(prop::collection::vec(0..3u8, 0..14), 0..2000)) {
            let mut sorter = Sorter::new(&std::env::temp_dir());
            records.iter().for_each(|record| sorter.push(&[record]).unwrap());
            records.sort();
            for _ in 0..2 {
                let mut sorted = Vec::new();
                let keep = |record: &[u8]| {
                    sorted.push(record.to_vec());
                    Ok(())
                };
                sorter.each(&mut Pace::new(&mut |_| true), keep).unwrap();
                prop_assert_eq!(&sorted, &records);
            }
        }
    }
}
