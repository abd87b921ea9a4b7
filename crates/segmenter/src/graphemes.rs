//! Where a text may be cut without parting a letter from its marks.

use std::cell::OnceCell;

use icu_segmenter::GraphemeClusterSegmenter;

use crate::Bytes;

/// Below this no character joins its neighbour, a CRLF aside.
const FIRST_JOINING: char = '\u{300}';

pub struct Graphemes<'a> {
    pub text: &'a str,
    /// For each byte position. Most texts in Latin script never need it.
    boundaries: OnceCell<Vec<bool>>,
}

impl<'a> Graphemes<'a> {
    pub fn new(text: &'a str) -> Graphemes<'a> {
        Graphemes { text, boundaries: OnceCell::new() }
    }

    pub fn is_boundary(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
        let stands_alone =
            |c: Option<char>| c.is_none_or(|c| c < FIRST_JOINING || ('\u{2010}'..='\u{2027}').contains(&c));
        if stands_alone(before.chars().next_back()) && stands_alone(after.chars().next()) {
            return true;
        }
        self.boundaries.get_or_init(|| {
            let mut boundaries = vec![false; self.text.len() + 1];
            GraphemeClusterSegmenter::new().segment_str(self.text).for_each(|at| boundaries[at] = true);
            boundaries
        })[at]
    }

    /// The stretches between white space. A space that carries a mark is visible, so it is not white.
    pub fn stretches(&self, within: Bytes) -> impl Iterator<Item = Bytes> {
        let gaps = self.characters(within.clone()).filter(|&(at, c)| self.is_blank(at, c));
        let mut start = within.start;
        gaps.map(|(at, c)| (at, at + c.len_utf8()))
            .chain([(within.end, within.end)])
            .map(move |(end, next)| std::mem::replace(&mut start, next)..end)
            .filter(|stretch| !stretch.is_empty())
    }

    /// `None` when all of it is white space.
    pub fn trim(&self, range: Bytes) -> Option<Bytes> {
        let mut visible = self.characters(range).filter(|&(at, c)| !self.is_blank(at, c));
        let first = visible.next()?;
        let (last, c) = visible.next_back().unwrap_or(first);
        Some(first.0..last + c.len_utf8())
    }

    fn characters(&self, within: Bytes) -> impl DoubleEndedIterator<Item = (usize, char)> {
        self.text[within.clone()].char_indices().map(move |(at, c)| (within.start + at, c))
    }

    fn is_blank(&self, at: usize, c: char) -> bool {
        c.is_whitespace() && self.is_boundary(at) && self.is_boundary(at + c.len_utf8())
    }
}
