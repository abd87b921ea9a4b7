//! The series or the author that the title of a work opens with.

use super::Split;
use crate::Source;
use crate::labels::Kind;
use crate::rules::List;
use crate::words::{Run, Words};

const MAX_SUBTITLE_WORDS: usize = 5;

/// "Star Trek: Picard". The subtitle is the head, since it is what tells this work from its series.
pub(super) fn subtitle(words: &Words) -> Option<Split> {
    let at = words.all().find(|&at| {
        // A colon or a dash without a space after it belongs to a time or a span of years.
        let is_spaced = at > 0 && words.slice(words.range(at - 1..at + 1)).contains(char::is_whitespace);
        is_spaced && words.punctuation_before(at).contains([':', '–', '—', '-'])
    })?;
    // After the title of a book, a subtitle mostly says what it is about. Only a known name splits those.
    let describes = words.len() - at > MAX_SUBTITLE_WORDS || words.is(List::DescriptionOpeners, at);
    if describes { None } else { series(words, 0..at, at..words.len()) }
}

/// "Jane Marlow and the Silver Key". One word before the joiner is too often a plain noun.
pub(super) fn hero(words: &Words) -> Option<Split> {
    let at = words.all().find(|&at| words.end_of_phrase(List::SeriesJoiners, at..words.len()).is_some())?;
    let subtitle = at + 1..words.len();
    (is_full_name(words, 0..at) && subtitle.len() > 2).then(|| series(words, 0..at, subtitle))?
}

/// "Mary Shelley's Frankenstein". A single name, as in "Gulliver's Travels", is just part of the title.
pub(super) fn possessive(words: &Words) -> Option<Split> {
    let (end, owner) = (1..words.len())
        .find_map(|end| Some((end, words.without_ending(List::PossessiveEndings, 0..end)?)))?;
    let title = end..words.len();
    (is_full_name(words, 0..end) && words.is_capitalised(title.start)).then(|| Split {
        source: Source::Possessive,
        head: words.range(title),
        pieces: vec![(owner, Kind::Person)],
    })
}

fn series(words: &Words, mut series: Run, subtitle: Run) -> Option<Split> {
    // A small number counts instalments; a large one is a year or part of the name.
    let is_count = |at: usize| words.is_number(at) && words.word(at).parse().map_or(true, |n: u64| n < 20);
    if series.len() > 1 && is_count(series.end - 1) {
        series.end -= 1;
        series.end -= usize::from(words.is(List::Instalments, series.end - 1));
    }
    series.clone().any(|at| !words.is_number(at)).then(|| Split {
        source: Source::Series,
        head: words.range(subtitle),
        pieces: vec![(words.range(series), Kind::Work)],
    })
}

fn is_full_name(words: &Words, run: Run) -> bool {
    (2..=4).contains(&run.len())
        && words.is_unpunctuated(run.clone())
        && run.into_iter().all(|at| words.is_capitalised(at) && !words.is_function_word(at))
}
