//! Titles before a person's name, and honours and offices after it.

use super::Split;
use crate::Source;
use crate::labels::Kind;
use crate::rules::List;
use crate::words::{Run, Words};

pub(super) fn titles(words: &Words) -> Option<Split> {
    let mut roles: Vec<Run> = Vec::new();
    let mut name = words.all();
    while name.len() > 1 && words.is(List::Honours, name.end - 1) {
        name.end -= 1;
        roles.push(name.end..name.end + 1);
    }
    // "Mary, Queen of Scots": a title after a comma runs on to the next one.
    for run in words.comma_separated().into_iter().skip(1).rev() {
        let office = words.trimmed(run.start..run.end.min(name.end));
        if office.is_empty() {
            continue;
        }
        if end_of_title(words, office.clone()).is_none() {
            break;
        }
        name.end = run.start;
        roles.push(office);
    }
    if name.len() > 1 && words.is(List::Articles, 0) && end_of_title(words, 1..name.end).is_some() {
        name.start = 1;
    }
    while let Some(end) = end_of_title(words, name.clone()).filter(|&end| is_person(words, end..name.end)) {
        roles.push(name.start..end);
        name.start = end;
    }
    let pieces = roles.into_iter().map(|run| (words.range(run), Kind::Role)).collect();
    is_person(words, name.clone()).then(|| Split { source: Source::Title, head: words.range(name), pieces })
}

/// Where the title that opens the run ends. Modifiers such as "Deputy" or "3rd" count as part of it.
fn end_of_title(words: &Words, run: Run) -> Option<usize> {
    let is_modifier =
        |at: usize| words.is(List::TitleModifiers, at) || words.word(at).starts_with(char::is_numeric);
    let modifiers = run.clone().take_while(|&at| is_modifier(at)).count();
    (run.start..=run.start + modifiers).filter_map(|at| words.end_of_phrase(List::Titles, at..run.end)).max()
}

/// Rules out what is left of "Duke of York", "King Jr." and "Prime Minister".
fn is_person(words: &Words, run: Run) -> bool {
    words.is_name(run.clone())
        && !words.is_phrase(List::NameSuffixes, run.clone())
        && !words.is_phrase(List::Honours, run)
}
