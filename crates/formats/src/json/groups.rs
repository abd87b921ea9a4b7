//! Brings together the objects of one document, wherever they stand in a file. Those that wait lie on disk.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use super::{Piece, Values};
use crate::reader::Records;
use crate::source::unreadable;
use crate::{Fault, ReadOptions, Record, Source};

pub type Key = [u64; 2];

pub fn key_of(value: impl Hash) -> Key {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    let first = hasher.finish();
    hasher.write_u8(1);
    [first, hasher.finish()]
}

pub struct Groups {
    /// For each piece that shares its key with an earlier one, the number of the one just before it.
    earlier: HashMap<usize, usize>,
    /// The pieces that a later one will want, and where they were put.
    waiting: HashMap<usize, Place>,
    spool: SpooledTempFile,
}

#[derive(Clone, Copy, Default)]
struct Place {
    start: u64,
    length: usize,
    line: u64,
}

impl Groups {
    /// Goes through the whole file once. A piece without a key stands by itself.
    pub fn plan(source: &Source, options: &ReadOptions, mut key: impl FnMut(Piece) -> Option<Key>) -> Groups {
        let (mut last, mut earlier, mut number) = (HashMap::new(), HashMap::new(), 0);
        Values::look_ahead(source, options, |piece| {
            earlier
                .extend(key(piece).and_then(|key| last.insert(key, number)).map(|before| (number, before)));
            number += 1;
            true
        });
        let waiting = earlier.values().map(|before| (*before, Place::default())).collect();
        Groups { earlier, waiting, spool: SpooledTempFile::new(8 << 20) }
    }

    /// A record of each group, where its last piece stands. `read` is given at least one piece.
    pub fn records(
        mut self,
        mut values: Values,
        mut read: impl FnMut(&[Piece]) -> Result<Record, Fault> + Send + 'static,
    ) -> Records {
        let mut numbers = 0..;
        Box::new(std::iter::from_fn(move || {
            loop {
                let (piece, number) = match values.next().transpose()? {
                    Ok(piece) => (piece, numbers.next()?),
                    Err(fault) => return Some(Err(fault)),
                };
                match self.gather(number, piece) {
                    Ok(None) => {}
                    Ok(Some(before)) => {
                        let before = before.iter().map(|(json, line)| Piece { json, line: *line, ..piece });
                        return Some(read(&before.chain([piece]).collect::<Vec<_>>()));
                    }
                    Err(error) => return Some(Err(unreadable(error))),
                }
            }
        }))
    }

    /// The pieces before this one, with their lines; `None` if this one has to wait too.
    fn gather(&mut self, mut number: usize, piece: Piece) -> io::Result<Option<Vec<(String, u64)>>> {
        if let Some(place) = self.waiting.get_mut(&number) {
            *place = Place {
                start: self.spool.seek(SeekFrom::End(0))?,
                length: piece.json.len(),
                line: piece.line,
            };
            return self.spool.write_all(piece.json.as_bytes()).map(|()| None);
        }
        let mut before = Vec::new();
        while let Some(earlier) = self.earlier.remove(&number) {
            let Place { start, length, line } = self.waiting.remove(&earlier).unwrap_or_default();
            let mut bytes = vec![0; length];
            self.spool.seek(SeekFrom::Start(start))?;
            self.spool.read_exact(&mut bytes)?;
            before.push((String::from_utf8(bytes).map_err(io::Error::other)?, line));
            number = earlier;
        }
        before.reverse();
        Ok(Some(before))
    }
}
