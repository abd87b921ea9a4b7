//! Finds, inside a mention, names that the gold knows from elsewhere.

use std::cmp::Reverse;

use goldlens_model::{Part, Range};

use crate::labels::{Kind, is_allowed};
use crate::names::same_entity;
use crate::rules::List;
use crate::words::{Run, Words};
use crate::{Mention, Name, Names};

/// The stretches that could be a name of their own, likeliest first: those at an end, then the longest.
pub(crate) fn candidates(words: &Words, kind: Option<Kind>) -> Vec<Range> {
    // Given names and surnames are so often other names too that a match in a person means nothing.
    if kind == Some(Kind::Person) {
        return Vec::new();
    }
    let all = words.all();
    let runs = all.clone().flat_map(|start| (start + 1..=all.end).map(move |end| start..end));
    let runs = runs.filter(|run| run.end == all.end || opens_name(words, run.start));
    let mut runs: Vec<Run> = runs.filter(|run| *run != all && words.is_name(run.clone())).collect();
    runs.sort_by_key(|run| (run.start > 0 && run.end < all.end, Reverse(run.len())));
    let forms = |run: Run| {
        let owner = [List::PossessiveEndings, List::GenitiveEndings]
            .into_iter()
            .filter(|_| run.end < all.end)
            .find_map(|endings| words.without_ending(endings, run.clone()));
        [Some(words.range(run)), owner]
    };
    runs.into_iter().flat_map(forms).flatten().collect()
}

/// The longest known names among the candidates, and a head from what they leave over.
pub(crate) fn known_parts(
    mention: &Mention,
    words: &Words,
    candidates: &[Range],
    names: &impl Names,
    labels: &[String],
) -> Option<Vec<Part>> {
    let mut candidates = candidates.to_vec();
    candidates.sort_by_key(|range| (Reverse(range.len()), range.start));
    let mut parts: Vec<Part> = Vec::new();
    for range in candidates {
        if parts.iter().any(|part| part.range().overlaps(range)) {
            continue;
        }
        let known = names.get(words.slice(range)).filter(|name| is_allowed(&name.label, labels));
        parts.extend(known.filter(|name| is_telling(words, range, name)).map(|name| name.part(range)));
    }
    parts.sort_by_key(|part| part.start);
    // A short form of the mention itself is no second entity.
    if parts.is_empty() || parts.iter().any(|part| same_entity(part.link.as_ref(), mention.link)) {
        return None;
    }
    // What is left must read as one name: punctuation in it shows that the split fell in the wrong place.
    let is_head =
        |run: &Run| words.is_unpunctuated(run.clone()) && run.clone().any(|at| is_distinctive(words, at));
    let head = words.longest_leftover(&parts).filter(is_head)?;
    parts.push(mention.head(words.range(head)));
    Some(parts)
}

/// A lone surname or given name matches too much, as in "Burger King", unless it is an owner's.
fn is_telling(words: &Words, range: Range, name: &Name) -> bool {
    match Kind::of(&name.label) {
        Some(Kind::Other) => false,
        Some(Kind::Person) => {
            words.slice(range).contains(char::is_whitespace) || words.ends_inside_word(range)
        }
        _ => true,
    }
}

/// Whether a name could start at this word, which it cannot in the middle of another.
fn opens_name(words: &Words, at: usize) -> bool {
    at == 0 || words.is_function_word(at - 1) || !words.punctuation_before(at).is_empty()
}

/// Whether the word could tell one entity from another, as "Inc." and "City" cannot.
fn is_distinctive(words: &Words, at: usize) -> bool {
    let lists = [List::CompanySuffixes, List::Designators, List::Instalments];
    words.is_capitalised(at)
        && !words.is_number(at)
        && !words.is_function_word(at)
        && !lists.into_iter().any(|list| words.is(list, at))
}
