//! Finds which ids stand for one entity, and sorts the facts by entity.

use std::io::{self, BufWriter};
use std::path::Path;

use fst::{Map, MapBuilder, Streamer};
use memmap2::Mmap;

use super::facts::{About, Fact, REDIRECT};
use super::sorter::{Sorter, Spool};
use super::{Pace, garbled};
use crate::kb::bytes::Take;
use crate::kb::{file, ids, invalid};

/// In the order in which they are applied. A dump's ties never make one entity of two Wikidata items: articles
/// are often redirected to a wider subject.
#[derive(Clone, Copy)]
pub enum Tie {
    Same,
    Redirect,
    SameInDump,
    RedirectInDump,
}

/// Follows an id in the place of a standing, once for each mention that links to it.
pub const USE: u8 = 0xff;

const STANDING: u8 = 0x0f;
const IS_REDIRECT: u8 = 0x10;
/// On the first id of an entity: one of its ids is Wikidata's.
const HAS_ITEM: u8 = 0x20;

/// Ids are numbered in their order. An entity has the number of its first id.
pub struct Identities {
    numbers: Map<Mmap>,
    parents: Vec<u32>,
    flags: Vec<u8>,
    /// Of ids of one standing, the one that the corpora use most is the main one.
    uses: Vec<u8>,
}

/// An index in a temporary file.
pub fn new_index(folder: &Path) -> io::Result<MapBuilder<BufWriter<std::fs::File>>> {
    MapBuilder::new(BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(folder)?))
        .map_err(io::Error::other)
}

pub fn finished(index: MapBuilder<BufWriter<std::fs::File>>) -> io::Result<std::fs::File> {
    Ok(index.into_inner().map_err(io::Error::other)?.into_inner()?)
}

pub fn opened(index: MapBuilder<BufWriter<std::fs::File>>) -> io::Result<Map<Mmap>> {
    Map::new(file::map(&finished(index)?)?).map_err(io::Error::other)
}

impl Identities {
    pub fn find(mut ids: Sorter, mut ties: Sorter, folder: &Path, pace: &mut Pace) -> io::Result<Identities> {
        let (mut numbers, mut flags, mut last) = (new_index(folder)?, Vec::new(), Vec::new());
        let mut uses: Vec<u8> = Vec::new();
        pace.stage(0.54);
        ids.each(pace, |record| {
            // An id comes with its best standing first.
            let [id @ .., _, standing] = record else { return Err(garbled()) };
            if id != last {
                numbers.insert(id, flags.len() as u64).map_err(io::Error::other)?;
                flags.push(standing | if id.starts_with(ids::WIKIDATA.as_bytes()) { HAS_ITEM } else { 0 });
                uses.push(0);
                id.clone_into(&mut last);
            } else if let (USE, Some(uses)) = (*standing, uses.last_mut()) {
                *uses = uses.saturating_add(1);
            }
            Ok(())
        })?;
        drop(ids);
        let count = u32::try_from(flags.len())
            .map_err(|_| invalid("there are over 4 billion ids; split the input"))?;
        let mut identities =
            Identities { numbers: opened(numbers)?, parents: (0..count).collect(), flags, uses };
        pace.stage(0.56);
        ties.each(pace, |record| identities.tie(record).ok_or_else(garbled))?;
        // A parent comes before its child.
        for at in 0..identities.parents.len() {
            identities.parents[at] = identities.parents[identities.parents[at] as usize];
        }
        Ok(identities)
    }

    fn tie(&mut self, record: &[u8]) -> Option<()> {
        let mut record = Take(record);
        let ([tie], from) = (record.array()?, record.ended()?);
        let is_redirect = tie == Tie::Redirect as u8 || tie == Tie::RedirectInDump as u8;
        let are_items = [from.as_bytes(), record.0].iter().all(|id| id.starts_with(ids::WIKIDATA.as_bytes()));
        let (from, to) = (self.numbers.get(from)? as usize, self.numbers.get(record.0)? as usize);
        let (one, other) = (self.root(from), self.root(to));
        let joins_items = one != other && self.flags[one] & self.flags[other] & HAS_ITEM != 0;
        // An id that redirects to two entities does not make them one.
        let is_taken = is_redirect && self.flags[from] & IS_REDIRECT != 0;
        if is_taken || joins_items && !are_items && tie >= Tie::SameInDump as u8 {
            return Some(());
        }
        let (first, second) = (one.min(other), one.max(other));
        self.parents[second] = first as u32;
        self.flags[first] |= self.flags[second] & HAS_ITEM;
        self.flags[from] |= if is_redirect { IS_REDIRECT } else { 0 };
        Some(())
    }

    fn root(&mut self, mut at: usize) -> usize {
        while self.parents[at] as usize != at {
            self.parents[at] = self.parents[self.parents[at] as usize];
            at = self.parents[at] as usize;
        }
        at
    }

    pub fn entity(&self, id: &str) -> Option<u32> {
        Some(self.parents[self.numbers.get(id)? as usize])
    }

    /// Each fact after its entity's number, with facts for the ids themselves.
    pub fn sort(&self, mut spooled: Spool, folder: &Path, pace: &mut Pace) -> io::Result<Sorter> {
        let (mut sorter, mut bytes) = (Sorter::new(folder), Vec::new());
        let mut push = |entity: u32, fact: Fact| {
            bytes.clear();
            fact.put(&mut bytes);
            sorter.push(&[&entity.to_be_bytes(), &bytes])
        };
        let (mut ids, all) = (self.numbers.stream(), spooled.count + self.flags.len() as u64);
        pace.stage(0.62);
        while let Some((id, number)) = ids.next() {
            let (id, flags) = (str::from_utf8(id).map_err(|_| garbled())?, self.flags[number as usize]);
            let is_english = ids::article(id).is_some_and(|(language, _)| language == "en");
            let redirect = if flags & IS_REDIRECT == 0 { 0 } else { REDIRECT };
            let standing = u32::from(flags & STANDING) * 2 + u32::from(!is_english);
            let rank = redirect + (standing << 8) + u32::from(u8::MAX - self.uses[number as usize]);
            push(self.parents[number as usize], Fact::new(About::Id, id, rank))?;
            pace.at(number, all)?;
        }
        let (mut replay, mut record, mut done) = (spooled.replay()?, Vec::new(), self.flags.len() as u64);
        let (mut subject, mut number) = (Vec::new(), 0);
        while replay.read(&mut record)? {
            let mut record = Take(&record);
            let (id, fact) = record.piece().zip(Fact::take(&mut record)).ok_or_else(garbled)?;
            if id != subject {
                number = self.numbers.get(id).ok_or_else(garbled)? as usize;
                id.clone_into(&mut subject);
            }
            let entity = self.parents[number];
            // What is said of a redirect is not said of its target, but its names are the target's too.
            match (fact.about, self.flags[number] & IS_REDIRECT != 0) {
                (About::Label, true) => push(entity, Fact { about: About::Name, number: 0, ..fact })?,
                (About::Description | About::Disambiguation | About::KindOf | About::Class, true) => {}
                _ => push(entity, fact)?,
            }
            let cited =
                Some(fact).filter(|fact| fact.about == About::Related).and_then(|it| self.entity(it.text()));
            if let Some(cited) = cited.filter(|cited| *cited != entity) {
                push(cited, Fact::new(About::Cited, "", 0))?;
            }
            done += 1;
            pace.at(done, all)?;
        }
        Ok(sorter)
    }
}

/// Gathers the facts of each entity in a new `T`, and hands that over with the entity's number.
pub fn by_entity<T: Default>(
    facts: &mut Sorter,
    pace: &mut Pace,
    mut add: impl FnMut(&mut T, u32, Fact),
    mut done: impl FnMut(T, u32) -> io::Result<()>,
) -> io::Result<()> {
    let mut at_hand: Option<(T, u32)> = None;
    facts.each(pace, |record| {
        let mut record = Take(record);
        let (entity, fact) =
            record.array().map(u32::from_be_bytes).zip(Fact::take(&mut record)).ok_or_else(garbled)?;
        if let Some((gathered, number)) = at_hand.take_if(|(_, number)| *number != entity) {
            done(gathered, number)?;
        }
        add(&mut at_hand.get_or_insert_with(|| (T::default(), entity)).0, entity, fact);
        Ok(())
    })?;
    at_hand.map_or(Ok(()), |(gathered, number)| done(gathered, number))
}
