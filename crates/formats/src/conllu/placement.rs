//! Finds the rows under a span, and tells in attributes how the span differs from those rows.

use std::borrow::Cow;

use goldlens_model::{Feature, Link, Offset, Range, Span};

use super::escapes::{escaped, unescaped};
use super::table::{HEAD, Kind, Table};
use crate::losses::Losses;

/// The rows of a table's words and of its empty nodes, for searching by place.
pub struct Words {
    words: Vec<usize>,
    empty_nodes: Vec<usize>,
}

impl Words {
    pub fn new(table: &Table) -> Words {
        let nodes = (0..table.rows.len()).filter(|&at| table.rows[at].is_node());
        let (empty_nodes, words) = nodes.partition(|&at| table.rows[at].kind == Kind::Empty);
        Words { words, empty_nodes }
    }

    /// The first and the last word, within one sentence. A range of white space goes to the word beside it.
    pub fn under(&self, table: &Table, range: Range, part: Option<u16>) -> Option<(usize, usize)> {
        let row = |index: usize| &table.rows[self.words[index]];
        let first = self.words.partition_point(|&at| table.rows[at].chars.end <= range.start);
        let first = first.min(self.words.len().checked_sub(1)?);
        let own = part.map(|part| first + usize::from(part)).filter(|&own| own < self.words.len());
        if let Some(own) = own.filter(|&own| (row(own).token, row(own).part()) == (range, part)) {
            return Some((self.words[own], self.words[own]));
        }
        let count = self.words[first..].partition_point(|&at| {
            table.rows[at].chars.start < range.end && table.rows[at].sentence == row(first).sentence
        });
        Some((self.words[first], self.words[first + count.max(1) - 1]))
    }

    /// The row so many words on from a word's.
    pub fn after(&self, row: usize, count: usize) -> Option<usize> {
        self.words.get(self.words.binary_search(&row).ok()?.checked_add(count)?).copied()
    }

    pub fn count(&self, first: usize, last: usize) -> usize {
        self.words.partition_point(|&at| at <= last) - self.words.partition_point(|&at| at < first)
    }

    /// Where an empty node for this offset stands: before its word, or at the end of its sentence.
    pub fn gap(&self, table: &Table, offset: Offset) -> Option<Offset> {
        let (word, _) = self.under(table, (offset, offset).into(), None)?;
        let row = &table.rows[word];
        let own = table.sentences[row.sentence].range;
        let before = row.sentence.checked_sub(1).map(|before| table.sentences[before].range.end);
        Some(match before.filter(|_| offset < own.start) {
            Some(end) => end,
            None if offset >= own.end => own.end,
            None => row.chars.start,
        })
    }

    pub fn empty_nodes_at(&self, table: &Table, gap: Offset) -> &[usize] {
        let from =
            &self.empty_nodes[self.empty_nodes.partition_point(|&at| table.rows[at].chars.start < gap)..];
        &from[..from.partition_point(|&at| table.rows[at].chars.start == gap)]
    }

    /// The empty node for an empty span. Several in one place are numbered by `morpheme`.
    pub fn empty_node(&self, table: &Table, span: &Span) -> Option<usize> {
        let there = self.empty_nodes_at(table, self.gap(table, span.start)?);
        there.get(usize::from(span.morpheme.unwrap_or(0))).or(there.last()).copied()
    }
}

/// Which of these rows, in order, is the first to hang from a word outside them.
pub fn head_among(table: &Table, rows: &[usize]) -> usize {
    let hangs_outside = |&at: &usize| {
        let row = &table.rows[at];
        let head = row.cells[HEAD].parse().ok().map(|head| table.node(row.sentence, (head, 0)));
        head.is_some_and(|head| head.is_none_or(|head| rows.binary_search(&head).is_err()))
    };
    rows.iter().position(hangs_outside).unwrap_or(0)
}

/// Pairs of `name:value`.
#[derive(Default)]
pub struct Attributes<'a>(pub Vec<(Cow<'a, str>, Cow<'a, str>)>);

/// The names that are not features.
const OWN: [&str; 12] = [
    "skip",
    "chars",
    "fragments",
    "morpheme",
    "label",
    "link",
    "also",
    "words",
    "word",
    "sentence",
    "of",
    "identity",
];

impl<'a> Attributes<'a> {
    pub fn parse(pairs: impl Iterator<Item = &'a str>) -> Attributes<'a> {
        let pairs = pairs.filter_map(|pair| pair.split_once(':'));
        Attributes(pairs.map(|(name, value)| (unescaped(name), unescaped(value))).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|pair| pair.0 == name).map(|pair| &*pair.1)
    }

    pub fn number<N: std::str::FromStr>(&self, name: &str) -> Option<N> {
        self.get(name)?.parse().ok()
    }

    pub fn add(&mut self, name: &str, value: impl ToString) {
        self.0.push((name.to_owned().into(), value.to_string().into()));
    }

    pub fn spelt(&self, reserved: &str) -> impl Iterator<Item = String> {
        let in_name = format!("{reserved}:");
        self.0
            .iter()
            .map(move |(name, value)| format!("{}:{}", escaped(name, &in_name), escaped(value, reserved)))
    }

    pub fn is_own(pair: &str) -> bool {
        pair.split_once(':').is_some_and(|(name, _)| OWN.contains(&name))
    }

    /// Adds what `span` has beyond `plain`, which is how its rows would be read.
    pub fn tell(&mut self, span: &Span, plain: &Span, losses: &mut Losses) {
        if span.start != plain.start {
            self.add("skip", span.start - plain.start);
        }
        if span.range() != plain.range() || (span.morpheme.is_none() && plain.morpheme.is_some()) {
            self.add("chars", span.range().len());
        }
        if span.fragments != plain.fragments || (!span.fragments.is_empty() && self.get("chars").is_some()) {
            let ends = span
                .fragments
                .iter()
                .flat_map(|it| [it.start, it.end])
                .map(|at| (at - span.start).to_string());
            self.add("fragments", ends.collect::<Vec<_>>().join("."));
        }
        if let Some(morpheme) = span.morpheme.filter(|_| !span.is_at(plain)) {
            self.add("morpheme", morpheme);
        }
        if span.label != plain.label {
            self.add("label", &span.label);
        }
        span.link.iter().filter(|_| span.link != plain.link).for_each(|link| self.add("link", link));
        span.other_links.iter().for_each(|link| self.add("also", link));
        for (name, value) in span.features.iter().filter(|(name, _)| !plain.features.contains_key(*name)) {
            match value {
                Feature::Text(value) if !OWN.contains(&name.as_str()) => self.add(name, value),
                _ => losses.add("cannot hold a feature of a span", 1),
            }
        }
        let has_parts = span.parts.iter().any(|parts| !parts.is_empty());
        losses.add("cannot hold the parts of a mention", usize::from(has_parts));
    }

    /// The reverse of `tell`.
    pub fn apply(&self, span: &mut Span, takes_features: bool) {
        if let Some(chars) = self.number("chars") {
            span.start = span.start + Offset(self.number("skip").unwrap_or(0));
            (span.end, span.morpheme) = (span.start + Offset::from_count(chars), None);
            span.fragments.clear();
        }
        for (name, value) in &self.0 {
            match &**name {
                "fragments" => {
                    let ends =
                        value.split('.').filter_map(|end| Some(span.start + Offset(end.parse().ok()?)));
                    let ends: Vec<Offset> = ends.collect();
                    span.fragments = ends.chunks_exact(2).map(|pair| (pair[0], pair[1]).into()).collect();
                }
                "morpheme" => span.morpheme = value.parse().ok(),
                "label" => span.label = value.to_string(),
                "link" => span.link = Link::parse(value).ok().or(span.link.take()),
                "also" => span.other_links.extend(Link::parse(value)),
                name if takes_features && !OWN.contains(&name) => span.set_feature(name, value),
                _ => {}
            }
        }
    }
}
