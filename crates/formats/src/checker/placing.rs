//! Places mentions whose offsets are missing or wrong, where their words and the order of the rows leave one
//! answer. The nearness of a wrong offset is no evidence: it would be a guess.

use std::collections::{BTreeMap, HashMap, HashSet};

use aho_corasick::AhoCorasick;
use goldlens_model::{IndexedText, Offset, Range, Span};

use super::Notes;
use crate::fault::excerpt;
use crate::record::NO_OFFSET;
use crate::{FindingKind, Outcome};

pub(super) fn place(text: &IndexedText, spans: &mut [Span], notes: &mut Notes) {
    let is_lost = |span: &Span| {
        span.fragments.is_empty()
            && span
                .text
                .as_deref()
                .is_some_and(|words| given(span).and_then(|range| text.slice(range)) != Some(words))
    };
    for (index, span) in spans.iter().enumerate().filter(|(_, span)| given(span).is_none() && !is_lost(span))
    {
        notes.add(
            index,
            FindingKind::MissingOffset,
            Outcome::SetAside,
            &span.label,
            "the mention has neither offsets nor words; give one or the other",
        );
    }
    if !spans.iter().any(is_lost) {
        return;
    }
    let mut lost = Vec::new();
    for (index, span) in spans.iter_mut().enumerate().filter(|(_, span)| is_lost(span)) {
        let words = span.text.take().unwrap_or_default();
        if words.trim().len() != words.len() {
            notes.add(
                index,
                FindingKind::StraySpace,
                Outcome::Mended,
                &words,
                &format!("{} has white space around it; removed", excerpt(&words)),
            );
        }
        let whole = Range::of(words.trim());
        let at_start = span
            .start
            .index()
            .filter(|start| *start <= text.range().len())
            .map(|_| whole.shifted(span.start));
        let at_start = at_start.filter(|range| text.slice(*range) == Some(words.trim()) && !whole.is_empty());
        match at_start.filter(|range| span.end == NO_OFFSET || span.end == range.end) {
            Some(range) => span.end = range.end,
            None => lost.push((index, at_start)),
        }
        span.text = Some(words.trim().into());
    }

    let mut places: Vec<Option<Range>> = spans.iter().map(given).collect();
    // A right start with a wrong end, as when ends are inclusive, needs no search.
    lost.iter().for_each(|(index, at_start)| places[*index] = *at_start);
    let lost: Vec<usize> = lost.into_iter().map(|(index, _)| index).collect();
    let recounted = recount(text, spans, &lost, &mut places);
    let words: Vec<&str> = spans.iter().map(|span| span.text.as_deref().unwrap_or_default()).collect();
    let open: Vec<usize> = lost.iter().copied().filter(|index| places[*index].is_none()).collect();
    let choices = search(text, &words, &open, &mut places);

    let verdicts = lost.iter().map(|&index| {
        (index, verdict(text, &spans[index], places[index], choices.get(words[index]), recounted))
    });
    for (index, (kind, outcome, message)) in verdicts.collect::<Vec<_>>() {
        let span = &mut spans[index];
        notes.add(index, kind, outcome, span.text.as_deref().unwrap_or_default(), &message);
        (span.start, span.end) = places[index].unwrap_or_default().into();
    }
}

fn given(span: &Span) -> Option<Range> {
    (span.start != NO_OFFSET && span.end != NO_OFFSET).then(|| span.range())
}

/// Where every wrong offset is right in another unit, that is how they were counted. Gives the unit's name.
fn recount(
    text: &IndexedText,
    spans: &[Span],
    lost: &[usize],
    places: &mut [Option<Range>],
) -> Option<&'static str> {
    let all = text.as_str();
    let of_bytes = |at: usize| all.is_char_boundary(at).then(|| text.offset_of_byte(at));
    let of_utf16 = |at: usize| (at <= all.len()).then(|| text.offset_of_utf16(at));
    type Conversion<'a> = &'a dyn Fn(usize) -> Option<Offset>;
    let units: [(&str, Conversion); 2] = [("UTF-16 units", &of_utf16), ("bytes", &of_bytes)];
    units
        .into_iter()
        .filter(|_| !all.is_ascii() && lost.iter().any(|index| places[*index].is_none()))
        .collect::<Vec<_>>()
        .into_iter()
        .find_map(|(name, convert)| {
            let converted = lost.iter().map(|index| {
                let Span { start, end, text: words, .. } = &spans[*index];
                let (start, words) = (convert(start.index()?)?, words.as_deref()?);
                let range = Range::of(words).shifted(start);
                let ends_there = *end == NO_OFFSET || convert(end.index()?) == Some(range.end);
                (ends_there && !range.is_empty() && text.slice(range) == Some(words)).then_some(range)
            });
            let converted: Vec<Range> = converted.collect::<Option<_>>()?;
            lost.iter().zip(converted).for_each(|(index, range)| places[*index] = Some(range));
            Some(name)
        })
}

/// Places what it can of the `open` rows, and gives every place where each of their words stand.
fn search<'w>(
    text: &IndexedText,
    words: &[&'w str],
    open: &[usize],
    places: &mut [Option<Range>],
) -> HashMap<&'w str, Vec<Range>> {
    let mut rows_of: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    open.iter()
        .filter(|index| !words[**index].is_empty())
        .for_each(|index| rows_of.entry(words[*index]).or_default().push(*index));
    let everywhere = occurrences(text, rows_of.keys().copied().collect());
    // Each placing narrows the others. A few rounds settle what real files need, and bound the work.
    for _ in 0..16 {
        let before = places.iter().flatten().count();
        let free = free_places(&everywhere, &rows_of, places);
        for (name, rows) in &rows_of {
            if free[name].len() == rows.len() {
                rows.iter().zip(&free[name]).for_each(|(index, range)| places[*index] = Some(*range));
            }
        }
        if places.iter().flatten().count() == before {
            by_order(words, &free, places);
        }
        rows_of.values_mut().for_each(|rows| rows.retain(|index| places[*index].is_none()));
        rows_of.retain(|_, rows| !rows.is_empty());
        if places.iter().flatten().count() == before {
            break;
        }
    }
    everywhere
}

/// As whole words or, for those that never stand so, anywhere.
fn occurrences<'w>(text: &IndexedText, wanted: Vec<&'w str>) -> HashMap<&'w str, Vec<Range>> {
    let all = text.as_str();
    let mut found: Vec<[Vec<Range>; 2]> = vec![Default::default(); wanted.len()];
    // In scripts with spaces, that is, where Korean particles and Chinese words do not run on.
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{590}'))
    };
    for hit in AhoCorasick::new(&wanted).iter().flat_map(|finder| finder.find_overlapping_iter(all)) {
        let is_cut = [hit.start(), hit.end()]
            .into_iter()
            .any(|at| joins(all[..at].chars().next_back(), all[at..].chars().next()));
        found[hit.pattern().as_usize()][usize::from(is_cut)]
            .push(Range { start: text.offset_of_byte(hit.start()), end: text.offset_of_byte(hit.end()) });
    }
    wanted
        .into_iter()
        .zip(found)
        .map(|(words, [whole, cut])| (words, if whole.is_empty() { cut } else { whole }))
        .collect()
}

/// For each of the words, the places that no mention has. Those inside another mention count only where the file
/// nests mentions, or the rest are too few.
fn free_places<'w>(
    everywhere: &HashMap<&'w str, Vec<Range>>,
    rows_of: &BTreeMap<&'w str, Vec<usize>>,
    places: &[Option<Range>],
) -> HashMap<&'w str, Vec<Range>> {
    let mut placed: Vec<Range> = places.iter().flatten().copied().collect();
    placed.sort_by_key(|range| range.reading_order());
    placed.dedup();
    let nests = placed.windows(2).any(|pair| pair[0].overlaps(pair[1]));
    let taken: HashSet<(Offset, Offset)> = placed.iter().map(|range| (range.start, range.end)).collect();
    let is_clear = |range: &&Range| {
        placed
            .get(placed.partition_point(|other| other.end <= range.start))
            .is_none_or(|other| !other.overlaps(**range))
    };
    let free = |(name, rows): (&&'w str, &Vec<usize>)| {
        let untaken = || everywhere[name].iter().filter(|range| !taken.contains(&(range.start, range.end)));
        let clear: Vec<Range> = untaken().filter(is_clear).copied().collect();
        (*name, if nests || clear.len() < rows.len() { untaken().copied().collect() } else { clear })
    };
    rows_of.iter().map(free).collect()
}

/// Between two rows that are placed, and in order, a row is placed if its earliest and latest fit are the same.
fn by_order(words: &[&str], free: &HashMap<&str, Vec<Range>>, places: &mut [Option<Range>]) {
    let rows = (0..places.len()).filter(|index| {
        places[*index].is_some() || free.get(words[*index]).is_some_and(|free| !free.is_empty())
    });
    let rows: Vec<(usize, Option<Range>)> = rows.map(|index| (index, places[index])).collect();
    let runs: Vec<&[(usize, Option<Range>)]> = rows.chunk_by(|a, b| a.1.is_some() == b.1.is_some()).collect();
    for (position, run) in runs.iter().enumerate().filter(|(_, run)| run[0].1.is_none()) {
        let before = position.checked_sub(1).and_then(|before| runs[before].last()?.1);
        let after = runs.get(position + 1).and_then(|after| after[0].1);
        // Two rows may start together, as a name and its first word do, but not be the same.
        let earliest = run.iter().scan(before, |last, (index, _)| {
            let from = &free[words[*index]][last
                .map_or(0, |last| free[words[*index]].partition_point(|range| range.start < last.start))..];
            *last = Some(*from.iter().find(|range| Some(**range) != *last)?);
            *last
        });
        let latest = run.iter().rev().scan(after, |next, (index, _)| {
            let all = &free[words[*index]];
            let upto =
                &all[..next.map_or(all.len(), |next| all.partition_point(|range| range.start <= next.start))];
            *next = Some(*upto.iter().rev().find(|range| Some(**range) != *next)?);
            *next
        });
        let (earliest, latest): (Vec<Range>, Vec<Range>) = (earliest.collect(), latest.collect());
        let fits = || earliest.iter().zip(latest.iter().rev());
        if earliest.len() == run.len()
            && latest.len() == run.len()
            && fits().all(|(early, late)| early.start <= late.start)
        {
            run.iter()
                .zip(fits())
                .filter(|(_, (early, late))| early == late)
                .for_each(|((index, _), (only, _))| places[*index] = Some(*only));
        }
    }
}

fn verdict(
    text: &IndexedText,
    span: &Span,
    place: Option<Range>,
    choices: Option<&Vec<Range>>,
    recounted: Option<&str>,
) -> (FindingKind, Outcome, String) {
    let words = excerpt(span.text.as_deref().unwrap_or_default());
    let choices = choices.map_or(&[][..], Vec::as_slice);
    let claim =
        if span.start == NO_OFFSET { "has no offset".into() } else { format!("is not at {}", span.start) };
    let (kind, message) = match (place, choices) {
        (Some(place), _) if span.start == NO_OFFSET => {
            (FindingKind::MissingOffset, format!("{words} has no offset; placed at {}", place.start))
        }
        (Some(place), _) => {
            let cause = recounted.map(|unit| format!(", which counts {unit}")).unwrap_or_default();
            let (verb, right, wrong) = if place.start == span.start {
                ("ends", place.end, span.end)
            } else {
                ("is", place.start, span.start)
            };
            (FindingKind::WrongOffset, format!("{words} {verb} at {right}, not {wrong}{cause}; moved"))
        }
        (None, []) => {
            let there = given(span)
                .and_then(|range| text.slice(range))
                .map(|there| format!(", which holds {} at {}", excerpt(there), span.range()));
            (
                FindingKind::AbsentMention,
                format!("{words} is not in the text{}; spell it as the text does", there.unwrap_or_default()),
            )
        }
        (None, [only]) => (
            FindingKind::AmbiguousMention,
            format!(
                "{words} {claim}, and several rows claim its one place, {}; remove a row, or give each its start",
                only.start
            ),
        ),
        (None, _) => {
            let starts: Vec<String> = choices.iter().take(8).map(|range| range.start.to_string()).collect();
            let more = if choices.len() > starts.len() { " and more" } else { "" };
            (
                FindingKind::AmbiguousMention,
                format!("{words} {claim}, and stands at {}{more}; give its start", starts.join(", ")),
            )
        }
    };
    (kind, if place.is_some() { Outcome::Mended } else { Outcome::SetAside }, message)
}
