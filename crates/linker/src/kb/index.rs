//! Names and words as the file holds them.
//!
//! Both indexes map a string to a `Handle`: a level, low for what is popular and short, above an offset. A
//! transducer gives out as much of a value as it can as early as it can, so the sum on the way to any node is the
//! best handle below it. That lets a search visit the best completions of a prefix and no others.

use fst::raw::{Fst, Node};

use super::bytes::{Put, Take};
use crate::names;

pub type Index<'a> = Fst<&'a [u8]>;
pub type Handle = u64;

const OFFSET_BITS: u32 = 40;
const SIGNATURE_BITS: u32 = 48;
/// A name's handle, and the signature of its words.
pub type Posting = [u8; 12];

pub fn handle(name: &str, weight: u32, offset: u64) -> Handle {
    // In whole numbers, so that every machine makes the same file: four levels to each doubling.
    let fame = (u128::from(weight) + 1).saturating_pow(4).ilog2();
    let level = 128 - fame + name.chars().count().min(120) as u32 / 2;
    u64::from(level) << OFFSET_BITS | offset
}

pub fn offset(handle: Handle) -> u64 {
    handle & ((1 << OFFSET_BITS) - 1)
}

/// The handle of something else at the same level.
pub fn moved(handle: Handle, to: u64) -> Handle {
    handle - offset(handle) + to
}

/// A bit for each of a word's first three prefixes. A name's signature is that of all its words, so a word that
/// starts none of them mostly shows without reading the name.
pub fn signature(word: &str) -> u64 {
    let prefixes = word.char_indices().take(3).map(|(at, letter)| &word[..at + letter.len_utf8()]);
    prefixes.fold(0, |bits, prefix| {
        bits | 1 << ((names::key(prefix).wrapping_mul(0x9e37_79b1) >> 16) % SIGNATURE_BITS)
    })
}

/// Postings sort as their handles do.
pub fn posting(handle: Handle, signature: u64) -> Posting {
    let bytes = (u128::from(handle) << SIGNATURE_BITS | u128::from(signature)).to_be_bytes();
    std::array::from_fn(|at| bytes[at + 4])
}

pub fn handle_in(&[a, b, c, d, e, f, ..]: &Posting) -> Handle {
    u64::from_be_bytes([0, 0, a, b, c, d, e, f])
}

/// Its upper bits are of no meaning.
pub fn signature_in(&[.., a, b, c, d, e, f, g, h]: &Posting) -> u64 {
    u64::from_be_bytes([a, b, c, d, e, f, g, h])
}

/// A word's handle points at the number of its postings, which lie before that.
pub fn postings(section: &[u8], word: Handle) -> Option<&[Posting]> {
    let (before, after) = section.split_at_checked(offset(word).try_into().ok()?)?;
    let bytes = usize::try_from(Take(after).number()?).ok()?.checked_mul(size_of::<Posting>())?;
    Some(before[before.len().checked_sub(bytes)?..].as_chunks().0)
}

/// One entity that a name stands for.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub entity: u64,
    pub uses: u32,
    pub is_title: bool,
    pub is_disambiguation: bool,
    /// How much is to be expected of the entity under this name.
    pub weight: u32,
}

impl Meaning {
    pub fn put(self, out: &mut Vec<u8>) {
        let flags = u64::from(self.is_disambiguation) << 1 | u64::from(self.is_title);
        out.number(self.entity).number(u64::from(self.uses) << 2 | flags).number(self.weight);
    }

    pub fn take(bytes: &mut Take) -> Option<Meaning> {
        let (entity, uses, weight) = (bytes.number()?, bytes.number()?, bytes.small()?);
        let (is_title, is_disambiguation) = (uses & 1 != 0, uses & 2 != 0);
        Some(Meaning { entity, uses: (uses >> 2) as u32, is_title, is_disambiguation, weight })
    }

    /// Sorts the likeliest first.
    pub fn order(&self) -> impl Ord + use<> {
        (self.is_disambiguation, std::cmp::Reverse((self.uses, self.weight, self.is_title)), self.entity)
    }
}

/// A folded name, and then its meanings as one piece, the likeliest first.
pub struct Name<'a> {
    pub text: &'a str,
    meanings: &'a [u8],
}

impl<'a> Name<'a> {
    pub fn at(section: &'a [u8], handle: Handle) -> Option<Name<'a>> {
        let mut bytes = Take::at(section, offset(handle))?;
        Some(Name { text: bytes.text()?, meanings: bytes.piece()? })
    }

    pub fn meanings(&self) -> impl Iterator<Item = Meaning> + use<'a> {
        let mut bytes = Take(self.meanings);
        std::iter::from_fn(move || Meaning::take(&mut bytes))
    }
}

/// Where some bytes lead in an index.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    index: &'a Index<'a>,
    node: Node<'a>,
    /// Of all that start with those bytes.
    pub best: Handle,
}

impl<'a> Place<'a> {
    pub fn root(index: &'a Index<'a>) -> Place<'a> {
        Place { index, node: index.root(), best: 0 }
    }

    pub fn follow(self, text: &str) -> Option<Place<'a>> {
        let mut place = self;
        for byte in text.bytes() {
            place = place.step(place.node.find_input(byte)?).1;
        }
        Some(place)
    }

    /// Most letters that a search tries lead nowhere, which this finds out without copying the place.
    #[inline]
    pub fn follow_letter(&self, letter: char) -> Option<Place<'a>> {
        if letter.is_ascii() {
            Some(self.step(self.node.find_input(letter as u8)?).1)
        } else {
            self.follow(letter.encode_utf8(&mut [0; 4]))
        }
    }

    pub fn branches(self) -> impl Iterator<Item = (u8, Place<'a>)> {
        (0..self.node.len()).map(move |at| self.step(at))
    }

    /// Where a whole string ends here.
    pub fn handle(&self) -> Option<Handle> {
        self.node.is_final().then(|| self.best.wrapping_add(self.node.final_output().value()))
    }

    /// The handles of the best `most` strings that start here, the best first.
    pub fn completions(self, most: usize) -> Vec<Handle> {
        use std::cmp::Reverse;
        let mut open = std::collections::BinaryHeap::from([Reverse((self.best, Some(self.node.addr())))]);
        let (mut found, mut steps) = (Vec::new(), most.saturating_mul(1000));
        while found.len() < most
            && steps > 0
            && let Some(Reverse((best, address))) = open.pop()
        {
            steps -= 1;
            let Some(address) = address else {
                found.push(best);
                continue;
            };
            let place = Place { node: self.index.node(address), best, ..self };
            open.extend(place.handle().map(|handle| Reverse((handle, None))));
            let next = place
                .node
                .transitions()
                .map(|to| Reverse((best.wrapping_add(to.out.value()), Some(to.addr))));
            open.extend(next);
        }
        found
    }

    fn step(&self, at: usize) -> (u8, Place<'a>) {
        let to = self.node.transition(at);
        (
            to.inp,
            Place {
                index: self.index,
                node: self.index.node(to.addr),
                best: self.best.wrapping_add(to.out.value()),
            },
        )
    }
}
