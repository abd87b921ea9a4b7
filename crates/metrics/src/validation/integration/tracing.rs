//! Finds each sentence of a copy in the text that it should have. It falls back into step after every fault,
//! which is what keeps one fault from becoming many.

use std::collections::HashMap;
use std::ops::Range;

use super::sheets::{Sentence, Sheet};

/// In bytes: how far ahead a sentence is looked for, and the length from which a match there is no accident.
const WINDOW: usize = 4000;
pub(super) const TELLING: usize = 12;
/// Two stretches that differ in no more bytes than this hold one slip, however they are cut into sentences.
const SLIP: usize = 8;
/// How many sentences ahead a changed one's original is looked for.
const AHEAD: usize = 50;

/// The sentences of some documents, end to end and without white space.
pub(super) struct Passage<'a> {
    pub letters: String,
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub sheet: &'a Sheet,
    pub number: usize,
    /// In the passage's letters.
    pub at: Range<usize>,
}

/// `model` is in the model's letters, and `copy` counts the copy's lines.
#[derive(Debug)]
pub(super) enum Step {
    Same {
        model: Range<usize>,
        copy: usize,
    },
    /// Either may be empty.
    Differs {
        model: Range<usize>,
        copy: Range<usize>,
    },
}

impl Line<'_> {
    pub fn sentence(&self) -> &Sentence {
        &self.sheet.sentences[self.number]
    }
}

impl<'a> Passage<'a> {
    pub fn new(sheets: &[&'a Sheet]) -> Passage<'a> {
        let (mut letters, mut lines) = (String::new(), Vec::new());
        for (sheet, number) in
            sheets.iter().flat_map(|sheet| (0..sheet.sentences.len()).map(move |at| (*sheet, at)))
        {
            let start = letters.len();
            letters.extend(sheet.words_of(number).split_whitespace());
            lines.extend((letters.len() > start).then_some(Line { sheet, number, at: start..letters.len() }));
        }
        Passage { letters, lines }
    }

    pub fn letters_of(&self, lines: Range<usize>) -> &str {
        match &self.lines[lines] {
            [] => "",
            run => &self.letters[run[0].at.start..run[run.len() - 1].at.end],
        }
    }

    /// Those that overlap these letters.
    pub fn lines_over(&self, letters: &Range<usize>) -> Range<usize> {
        let first = self.lines.partition_point(|line| line.at.end <= letters.start);
        first..if letters.is_empty() {
            first
        } else {
            self.lines.partition_point(|line| line.at.start < letters.end)
        }
    }
}

pub(super) fn trace(model: &Passage, copy: &Passage) -> Vec<Step> {
    let (mut steps, mut reached, mut next) = (Vec::new(), 0, 0);
    for [original, line] in anchors(model, copy) {
        let at = model.lines[original].at.clone();
        walk(model, reached..at.start, copy, next..line, &mut steps);
        (reached, next) = (at.end, line + 1);
        steps.push(Step::Same { model: at, copy: line });
    }
    walk(model, reached..model.letters.len(), copy, next..copy.lines.len(), &mut steps);
    steps
}

/// The longest run, in the order of both, of the sentences that each has just once.
fn anchors(model: &Passage, copy: &Passage) -> Vec<[usize; 2]> {
    let [in_model, in_copy] = [model, copy].map(|passage| {
        let mut places: HashMap<u64, Option<usize>> = HashMap::with_capacity(passage.lines.len());
        for (at, line) in passage.lines.iter().enumerate() {
            places.entry(line.sentence().letters).and_modify(|place| *place = None).or_insert(Some(at));
        }
        places
    });
    let keys = copy.lines.iter().map(|line| line.sentence().letters);
    let shared: Vec<[usize; 2]> =
        keys.filter_map(|key| Some([(*in_model.get(&key)?)?, in_copy[&key]?])).collect();
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (at, [original, _]) in shared.iter().enumerate() {
        let length = ends.partition_point(|end| shared[*end][0] < *original);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    let mut run: Vec<_> =
        std::iter::successors(ends.last().copied(), |at| before[*at]).map(|at| shared[at]).collect();
    run.reverse();
    run
}

/// Between anchors, where the two may be cut into sentences differently.
fn walk(model: &Passage, mut left: Range<usize>, copy: &Passage, lines: Range<usize>, steps: &mut Vec<Step>) {
    let mut pending = lines.start;
    for line in lines.clone() {
        let (words, rest) = (copy.letters_of(line..line + 1), &model.letters[left.clone()]);
        let found = match words.len() {
            _ if rest.starts_with(words) => Some(0),
            TELLING.. => rest[..rest.floor_char_boundary(WINDOW + words.len())].find(words),
            _ => None,
        };
        if let Some(start) = found.map(|distance| left.start + distance) {
            explain(model, left.start..start, copy, pending..line, steps);
            (left.start, pending) = (start + words.len(), line + 1);
            steps.push(Step::Same { model: start..left.start, copy: line });
        }
    }
    explain(model, left, copy, pending..lines.end, steps);
}

/// Parts a stretch that differs into sentences that were changed, dropped and added.
fn explain(
    model: &Passage,
    letters: Range<usize>,
    copy: &Passage,
    lines: Range<usize>,
    steps: &mut Vec<Step>,
) {
    let rests = differing(&model.letters[letters.clone()], copy.letters_of(lines.clone())).1;
    let is_slip = rests.iter().all(|rest| rest.len() <= SLIP) && rests[0].is_empty() == rests[1].is_empty();
    if letters.is_empty() || lines.is_empty() || is_slip {
        return push_difference(steps, letters, lines);
    }
    let clipped = |line: &Line| line.at.start.max(letters.start)..line.at.end.min(letters.end);
    let pieces: Vec<Range<usize>> = model.lines[model.lines_over(&letters)].iter().map(clipped).collect();
    let (mut ahead, mut reached) = (&pieces[..], letters.start);
    for line in lines.clone() {
        let words = copy.letters_of(line..line + 1);
        let kept = |piece: &Range<usize>| {
            let [lost, gained] = differing(&model.letters[piece.clone()], words).1;
            (100 * (piece.len() - lost.len())) / piece.len().max(words.len()).max(gained.len())
        };
        let closest = ahead.iter().take(AHEAD).map(kept).enumerate().rev().max_by_key(|(_, kept)| *kept);
        let in_turn = (ahead.len() == lines.end - line).then_some(0);
        let Some(at) = closest.filter(|(_, kept)| *kept >= 40).map(|(at, _)| at).or(in_turn) else {
            push_difference(steps, reached..reached, line..line + 1);
            continue;
        };
        let piece = ahead[at].clone();
        push_difference(steps, reached..piece.start, line..line);
        (ahead, reached) = (&ahead[at + 1..], piece.end);
        steps.push(match model.letters[piece.clone()] == *words {
            true => Step::Same { model: piece, copy: line },
            false => Step::Differs { model: piece, copy: line..line + 1 },
        });
    }
    push_difference(steps, reached..letters.end, lines.end..lines.end);
}

/// Sentences that were added one after another are one step.
fn push_difference(steps: &mut Vec<Step>, model: Range<usize>, copy: Range<usize>) {
    match steps.last_mut() {
        _ if model.is_empty() && copy.is_empty() => {}
        Some(Step::Differs { model: lacking, copy: added })
            if model.is_empty() && Range::is_empty(lacking) =>
        {
            added.end = copy.end
        }
        _ => steps.push(Step::Differs { model, copy }),
    }
}

/// The length of their common start, and what is left of each without that and their common end.
pub(super) fn differing<'a>(a: &'a str, b: &'a str) -> (usize, [&'a str; 2]) {
    let common = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let start = common(&mut a.chars().zip(b.chars()));
    let (a, b) = (&a[start..], &b[start..]);
    let end = common(&mut a.chars().rev().zip(b.chars().rev()));
    (start, [&a[..a.len() - end], &b[..b.len() - end]])
}
