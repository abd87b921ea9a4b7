//! A place or an institution, followed by the places that it lies in.

use super::Split;
use crate::Source;
use crate::labels::Kind;
use crate::rules::List;
use crate::words::{Run, Words};

pub(super) fn place_list(words: &Words) -> Option<Split> {
    let mut runs = words.comma_separated().into_iter().map(|run| without_article(words, run));
    let head = runs.next().filter(|head| !head.is_empty())?;
    let pieces = runs.map(|run| is_place(words, run.clone()).then(|| (words.range(run), Kind::Place)));
    Some(Split { source: Source::PlaceList, head: words.range(head), pieces: pieces.collect::<Option<_>>()? })
}

/// Commas in the names of firms and ministries list partners and duties, so only institutions are split.
pub(super) fn institution(words: &Words) -> Option<Split> {
    let runs = words.comma_separated();
    let (head, rest) = runs.split_first()?;
    let lists_subjects = rest.iter().cloned().flatten().any(|at| words.is(List::Connectors, at));
    place_list(words).filter(|_| !lists_subjects && head.clone().any(|at| words.is(List::Institutions, at)))
}

fn without_article(words: &Words, run: Run) -> Run {
    let has_article = words.is(List::Articles, run.start) && !words.is_capitalised(run.start);
    run.start + usize::from(has_article)..run.end
}

fn is_place(words: &Words, run: Run) -> bool {
    words.is_name(run.clone())
        && !words.is_phrase(List::CompanySuffixes, run.clone())
        && !words.is_phrase(List::Designators, run)
}
