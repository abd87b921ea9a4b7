//! Proposes a mention's decomposition: from what annotators marked, else from a pattern, else from names
//! that the gold knows.

use goldlens_model::{Link, Part, Range};

use crate::known::{candidates, known_parts};
use crate::labels::{Kind, is_allowed};
use crate::marked::{flat, with_head};
use crate::names::same_entity;
use crate::patterns::{Split, split};
use crate::rules::Rules;
use crate::words::Words;
use crate::{Name, Names, Source};

pub const MAX_NAME_QUERIES: usize = 24;

/// A longer span is no name, and searching it would cost the square of its length.
const MAX_WORDS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Mention<'a> {
    /// A BCP 47 tag.
    pub language: Option<&'a str>,
    pub surface: &'a str,
    pub label: &'a str,
    pub link: Option<&'a Link>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    /// In order and without overlap. At most one is the head.
    pub parts: Vec<Part>,
    pub source: Source,
}

/// `marked` are the inner mentions that annotators marked. `labels` are the layer's; empty allows any.
pub fn propose(
    mention: &Mention,
    marked: &[Part],
    names: &impl Names,
    labels: &[String],
) -> Option<Proposal> {
    if !is_allowed(mention.label, labels) {
        return None;
    }
    let Analysis { words, split, candidates } = Analysis::of(mention);
    let by_rule = split.as_ref().map(|split| split_parts(mention, &words, split, names, labels));
    let whole = Range::of(mention.surface);
    let is_usable = |part: &&Part| {
        whole.contains(part.range()) && part.range() != whole && is_allowed(&part.label, labels)
    };
    let marked = flat(marked.iter().filter(is_usable).cloned());
    let (mut parts, source) = if !marked.is_empty() {
        (with_head(mention, &words, marked, &by_rule.unwrap_or_default()), Source::Marked)
    } else if let Some(split) = split {
        // A head alone would only shorten the mention, as where a layer has no label for titles.
        (by_rule.filter(|parts| parts.len() > 1)?, split.source)
    } else {
        (known_parts(mention, &words, &candidates, names, labels)?, Source::KnownName)
    };
    parts.sort_by_key(|part| part.start);
    Some(Proposal { parts, source })
}

/// Every surface that [`propose`] may look up for this mention: at most [`MAX_NAME_QUERIES`], sorted.
pub fn name_queries(mention: &Mention) -> Vec<String> {
    let Analysis { words, split, candidates } = Analysis::of(mention);
    let pieces = split.into_iter().flat_map(|split| split.pieces).map(|(range, _)| range);
    let mut queries: Vec<String> = pieces.chain(candidates).map(|range| words.slice(range).into()).collect();
    queries.sort();
    queries.dedup();
    queries
}

impl Mention<'_> {
    pub(crate) fn head(&self, Range { start, end }: Range) -> Part {
        Part { start, end, label: self.label.into(), link: self.link.cloned(), head: true }
    }
}

/// All that the mention alone decides, and so all that names can be asked about.
struct Analysis<'a> {
    words: Words<'a>,
    split: Option<Split>,
    /// Where to look for known names; empty when a pattern fits.
    candidates: Vec<Range>,
}

impl<'a> Analysis<'a> {
    fn of(mention: &Mention<'a>) -> Analysis<'a> {
        let words = Words::new(mention.surface, Rules::of(mention.language));
        let is_one_word = !mention.surface.trim().contains(char::is_whitespace);
        if is_one_word || !(2..=MAX_WORDS).contains(&words.len()) {
            return Analysis { words, split: None, candidates: Vec::new() };
        }
        let kind = Kind::of(mention.label);
        let split = kind.and_then(|kind| split(&words, kind));
        let mut candidates = if split.is_none() { candidates(&words, kind) } else { Vec::new() };
        candidates.truncate(MAX_NAME_QUERIES);
        Analysis { words, split, candidates }
    }
}

/// The head, and the pieces that the layer has a label for.
fn split_parts(
    mention: &Mention,
    words: &Words,
    split: &Split,
    names: &impl Names,
    labels: &[String],
) -> Vec<Part> {
    let mut parts = vec![mention.head(split.head)];
    for &(range, kind) in &split.pieces {
        let is_series = kind == Kind::Work;
        let known = names.get(words.slice(range));
        let is_itself = known.as_ref().is_some_and(|name| same_entity(name.link.as_ref(), mention.link));
        // The short title of this very work is no series. But "New York, New York" does hold a state.
        if is_itself && is_series {
            continue;
        }
        // A series may be named after a person or a firm.
        let fits =
            |found: Kind| found == kind || is_series && matches!(found, Kind::Person | Kind::Organisation);
        let known = known.filter(|name| {
            !is_itself && Kind::of(&name.label).is_some_and(fits) && is_allowed(&name.label, labels)
        });
        // The series of a show is a show, and that of a book a book.
        let label = if is_series { Some(mention.label) } else { kind.label(labels) };
        let name = known.or_else(|| Some(Name { label: label?.into(), link: None }));
        parts.extend(name.map(|name| name.part(range)));
    }
    parts
}
