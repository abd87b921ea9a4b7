//! Says how a copy of a text departs from its model, each fault once.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use goldlens_model::{IndexedText, Offset};

use super::sheets::Sheet;
use super::tracing::{Line, Passage, Step, TELLING, differing, trace};
use crate::validation::delivered::digest;
use crate::validation::issues::{Issues, amount, quoted};
use crate::validation::{Context, Issue, Place};

/// A kind of issue, and the bit of those that have a like cause.
pub(super) type Kind = (&'static str, u8);
pub(super) const CHANGED_TEXT: Kind = ("changed_text", 1);
pub(super) const MISSING_SENTENCE: Kind = ("missing_sentence", 1);
pub(super) const EXTRA_SENTENCE: Kind = ("extra_sentence", 1);
pub(super) const MISSING_DOCUMENT: Kind = ("missing_document", 0);
pub(super) const EXTRA_DOCUMENT: Kind = ("extra_document", 0);
pub(super) const DOCUMENT_ID: Kind = ("document_id", 2);
pub(super) const SENTENCE_ID: Kind = ("sentence_id", 4);
const DOCUMENT_BREAK: Kind = ("document_break", 8);
const PARAGRAPH_BREAK: Kind = ("paragraph_break", 8);
const SENTENCE_BREAK: Kind = ("sentence_break", 8);
const WORD_COUNT: Kind = ("word_count", 8);

#[derive(Default)]
pub(super) struct Faults {
    pub issues: Issues,
    /// The raw text, the gold and another layer's file may all show the same fault.
    told: HashSet<u64>,
    /// What the model at hand is itself known to have wrong, and so cannot judge.
    pub excused: u8,
}

impl Faults {
    pub fn tell(&mut self, kind: Kind, sheet: Option<&Sheet>, place: Place, message: String) {
        self.show(kind, sheet, Issue::error(kind.0, place, message));
    }

    fn show(&mut self, (name, bit): Kind, sheet: Option<&Sheet>, issue: Issue) {
        if self.excused & bit == 0 && self.told.insert(digest((name, &issue.place))) {
            sheet.into_iter().for_each(|sheet| sheet.faults.update(|faults| faults | bit));
            self.issues.add(issue);
        }
    }

    fn tell_of(&mut self, kind: Kind, line: &Line, message: String) {
        self.tell(kind, Some(line.sheet), line.sheet.place_of(line.number), message);
    }

    /// One document with another, or all the text of files that have no documents to pair.
    pub fn compare(&mut self, models: &[&Sheet], copies: &[&Sheet], have_paragraphs: bool) {
        let (model, copy) = (Passage::new(models), Passage::new(copies));
        let steps = trace(&model, &copy);
        // Whether the sentence before had the same fault, as all do once they have been numbered anew.
        let (mut was_recut, mut was_renamed) = (false, false);
        for (at, step) in steps.iter().enumerate() {
            let is_beside_fault = |at: usize| matches!(steps.get(at), Some(Step::Differs { .. }));
            match step {
                Step::Differs { model: letters, copy: lines } => {
                    self.differs(&model, letters, &copy, lines.clone(), copies[0])
                }
                Step::Same { model: letters, copy: line } => {
                    let (original, line) =
                        (&model.lines[model.lines_over(letters).start], &copy.lines[*line]);
                    let (is_whole, follows_fault) =
                        (original.at == *letters, is_beside_fault(at.wrapping_sub(1)));
                    if is_whole {
                        self.compare_words(original, line);
                        was_renamed = self.compare_ids(original, line, was_renamed);
                    } else if !was_recut && !follows_fault && !is_beside_fault(at + 1) {
                        self.recut(original, line);
                    }
                    if original.at.start == letters.start && !follows_fault {
                        self.compare_breaks(original, line, have_paragraphs);
                    }
                    was_recut =
                        !is_whole && model.lines[model.lines_over(letters).end - 1].at.end != letters.end;
                }
            }
        }
        if let ([original], [sheet]) = (models, copies) {
            self.compare_spacing(original, sheet);
        }
    }

    fn differs(
        &mut self,
        model: &Passage,
        letters: &Range<usize>,
        copy: &Passage,
        lines: Range<usize>,
        first: &Sheet,
    ) {
        let originals = &model.lines[model.lines_over(letters)];
        let are_whole =
            originals.first().zip(originals.last()).is_some_and(|(a, b)| (a.at.start..b.at.end) == *letters);
        let source = model.lines.get(model.lines_over(letters).start).or(model.lines.last());
        let source = source.map_or("the original", |line| line.sheet.file());
        if letters.is_empty() {
            let (line, count) = (&copy.lines[lines.start], amount(lines.len() as u64, "sentence"));
            let words = quoted(line.sheet.words_of(line.number));
            self.tell_of(EXTRA_SENTENCE, line, format!("has {count} that {source} lacks: {words}"));
        } else if lines.is_empty()
            && (are_whole || letters.len() >= TELLING && !originals[0].sheet.marks.sentences)
        {
            let around = [lines.start.wrapping_sub(1), lines.start].map(|line| copy.lines.get(line));
            self.lacks(originals, letters, around, first);
        } else if let Some(near) = copy.lines.get(lines.start).or(copy.lines.last()) {
            let start = if lines.start < copy.lines.len() { near.at.start } else { near.at.end };
            let (same, rests) = differing(&model.letters[letters.clone()], copy.letters_of(lines.clone()));
            // What is lost from the end of a sentence is lost there, and not at the start of the next.
            let ends_one = rests[1].is_empty() && originals[0].at.start < letters.start + same;
            let position = start + same;
            let line = copy.lines.partition_point(|line| line.at.end + usize::from(ends_one) <= position);
            let line = &copy.lines[line.min(copy.lines.len() - 1)];
            self.changed(line, position - line.at.start, rests, source);
        }
    }

    /// Between two lines of the copy, of which `first` is the first document.
    fn lacks(
        &mut self,
        originals: &[Line],
        letters: &Range<usize>,
        [before, after]: [Option<&Line>; 2],
        first: &Sheet,
    ) {
        let at_start =
            after.map(|line| (line.sheet, Place { sentence_id: None, ..line.sheet.place_of(line.number) }));
        let at_end = before.filter(|_| after.is_none_or(|after| after.number == 0)).map(|line| {
            let (sentence, offset) = (Some(line.number + 2), Some(Offset::end_of(&line.sheet.text)));
            (line.sheet, Place { sentence, sentence_id: None, offset, ..line.sheet.place_of(line.number) })
        });
        // Between two documents it could be missing from either, and another model may have said the other.
        let places = if originals[0].number > 0 { [at_end, at_start] } else { [at_start, at_end] };
        let mut places = places.into_iter().flatten();
        let (sheet, place) = places.next().unwrap_or_else(|| (first, first.place()));
        let other = places.next().filter(|_| !originals[0].sheet.marks.documents);
        if other.is_none_or(|(_, other)| self.told.insert(digest((MISSING_SENTENCE.0, &other)))) {
            self.tell(MISSING_SENTENCE, Some(sheet), place, missing(originals, letters));
        }
    }

    /// At so many bytes into the line's letters.
    fn changed(&mut self, line: &Line, position: usize, rests: [&str; 2], source: &str) {
        let words = line.sheet.words_of(line.number);
        let start = byte_of_letter(words, position);
        let end = start.max(words[..byte_of_letter(words, position + rests[1].len())].trim_end().len());
        let before = line.sentence().bytes.start;
        self.tell_change(line.sheet, line.number, before + start..before + end, rests[0], source);
    }

    fn tell_change(
        &mut self,
        sheet: &Sheet,
        sentence: usize,
        bytes: Range<usize>,
        expected: &str,
        source: &str,
    ) {
        let own = &sheet.sentences[sentence];
        let text = IndexedText::new(sheet.words_of(sentence));
        let [start, end] =
            [bytes.start, bytes.end].map(|at| text.offset_of_byte(at.min(own.bytes.end) - own.bytes.start));
        let message = match (&sheet.text[bytes], expected) {
            ("", _) => format!("lacks {}, which {source} has here", spelt(expected)),
            (found, "") => format!("has {}, which {source} lacks", spelt(found)),
            (found, _) => format!("has {} where {source} has {}", spelt(found), spelt(expected)),
        };
        let place = Place { offset: Some(own.start + start), ..sheet.place_of(sentence) };
        let context = Some(Context::of(&text, (start, end).into()));
        self.show(
            CHANGED_TEXT,
            Some(sheet),
            Issue { context, ..Issue::error(CHANGED_TEXT.0, place, message) },
        );
    }

    fn compare_spacing(&mut self, original: &Sheet, sheet: &Sheet) {
        let (start, rests) = differing(original.text.trim_end(), sheet.text.trim_end());
        if original.marks.spacing
            && sheet.marks.spacing
            && original.letters == sheet.letters
            && rests != ["", ""]
        {
            let [expected, found] = rests.map(|rest| &rest[..rest.len() - rest.trim_start().len()]);
            let sentence =
                sheet.sentences.partition_point(|it| it.bytes.end <= start).min(sheet.sentences.len() - 1);
            self.tell_change(sheet, sentence, start..start + found.len(), expected, original.file());
        }
    }

    fn recut(&mut self, original: &Line, line: &Line) {
        if original.sheet.marks.sentences && line.sheet.marks.sentences {
            let how = if line.at.len() < original.at.len() { "ends earlier" } else { "runs on further" };
            let (source, words) = (original.sheet.file(), quoted(original.sheet.words_of(original.number)));
            self.tell_of(
                SENTENCE_BREAK,
                line,
                format!("the sentence {how} than in {source}, where it is {words}"),
            );
        }
    }

    fn compare_words(&mut self, original: &Line, line: &Line) {
        let (expected, found) = (original.sentence().words, line.sentence().words);
        // A file with no layer of words may give either the words or the tokens.
        let may_be_tokens = !(original.sheet.has_words && line.sheet.has_words);
        let agree =
            expected == found || may_be_tokens && original.sentence().tokens == line.sentence().tokens;
        if original.sheet.marks.tokens && line.sheet.marks.tokens && !agree {
            let (words, source) = (quoted(line.sheet.words_of(line.number)), original.sheet.file());
            let message =
                format!("has {} where {source} has {expected}: {words}", amount(found as u64, "word"));
            self.tell_of(WORD_COUNT, line, message);
        }
    }

    /// Returns whether they differ.
    fn compare_ids(&mut self, original: &Line, line: &Line, is_told: bool) -> bool {
        let ids = original.sentence().id.as_ref().zip(line.sentence().id.as_ref());
        let Some((expected, found)) = ids.filter(|(expected, found)| expected != found) else { return false };
        if !is_told {
            let (found, expected, source) = (quoted(found), quoted(expected), original.sheet.file());
            self.tell_of(
                SENTENCE_ID,
                line,
                format!("the sentence has the id {found}, but {expected} in {source}"),
            );
        }
        true
    }

    fn compare_breaks(&mut self, original: &Line, line: &Line, have_paragraphs: bool) {
        let [expected, found] =
            [original, line].map(|line| (line.number == 0, line.sentence().opens_paragraph));
        let (kind, what, opens) = match original.sheet.marks.documents && line.sheet.marks.documents {
            true if expected.0 != found.0 => (DOCUMENT_BREAK, "document", found.0),
            // Between exact texts, that is a change of white space.
            _ if original.sheet.marks.spacing && line.sheet.marks.spacing => return,
            _ if have_paragraphs && !expected.0 && !found.0 && expected != found => {
                (PARAGRAPH_BREAK, "paragraph", found.1)
            }
            _ => return,
        };
        let (here, there) = if opens { ("a", "none") } else { ("no", "one") };
        self.tell_of(
            kind,
            line,
            format!("{here} {what} starts here, and {there} does in {}", original.sheet.file()),
        );
    }

    /// Looks for sentences anywhere in the copy, and tells of those that it has changed. Returns the runs that it lacks.
    pub fn find_sample<'m, 'a>(&mut self, sample: &'m Passage<'a>, copies: &[&Sheet]) -> Vec<&'m [Line<'a>]> {
        let copy = Passage::new(copies);
        let ends = |words: &str| {
            let (bytes, length) = (words.as_bytes(), words.len().min(TELLING));
            [digest((0, &bytes[..length])), digest((1, &bytes[bytes.len() - length..]))]
        };
        let whole: HashSet<u64> = copy.lines.iter().map(|line| line.sentence().letters).collect();
        let mut by_end: HashMap<u64, Vec<usize>> = HashMap::new();
        for line in 0..copy.lines.len() {
            ends(copy.letters_of(line..line + 1))
                .into_iter()
                .for_each(|end| by_end.entry(end).or_default().push(line));
        }
        let sampled: HashSet<u64> = sample.lines.iter().map(|line| line.sentence().letters).collect();
        let mut is_lacking = |original: &Line| {
            let words = &sample.letters[original.at.clone()];
            let alike = ends(words)
                .into_iter()
                .flat_map(|end| by_end.get(&end))
                .flat_map(|lines| lines.iter().take(200));
            let around =
                |line: usize| copy.letters_of(line.saturating_sub(3)..(line + 4).min(copy.lines.len()));
            if whole.contains(&original.sentence().letters)
                || alike.clone().any(|line| around(*line).contains(words))
            {
                return false;
            }
            let unclaimed = alike.filter(|line| !sampled.contains(&copy.lines[**line].sentence().letters));
            let compared = unclaimed.map(|line| (*line, differing(words, copy.letters_of(*line..line + 1))));
            let distance = |[lost, gained]: [&str; 2]| lost.len().max(gained.len());
            let mut close: Vec<_> =
                compared.filter(|(_, (_, rests))| 4 * distance(*rests) <= words.len()).collect();
            close.sort_by_key(|(line, (_, rests))| (distance(*rests), *line));
            close.dedup();
            // Where several are as close, none of them can be blamed.
            let (line, (position, rests)) = match close[..] {
                [(_, (_, first)), (_, (_, second)), ..] if distance(first) == distance(second) => {
                    return true;
                }
                [closest, ..] => closest,
                [] => return true,
            };
            self.changed(&copy.lines[line], position, rests, original.sheet.file());
            false
        };
        let lacking: HashSet<usize> =
            sample.lines.iter().filter(|line| is_lacking(line)).map(|line| line.at.start).collect();
        let lacks = |line: &Line| lacking.contains(&line.at.start);
        let runs = sample.lines.chunk_by(|a, b| std::ptr::eq(a.sheet, b.sheet) && lacks(a) == lacks(b));
        runs.filter(|run| lacks(&run[0])).collect()
    }
}

/// `letters` are those of the lines that are missing.
pub(super) fn missing(originals: &[Line], letters: &Range<usize>) -> String {
    let first = &originals[0];
    let words = first.sheet.words_of(first.number);
    let [start, end] = [letters.start, letters.end].map(|at| byte_of_letter(words, at - first.at.start));
    let what =
        if originals.len() == 1 { "a sentence".into() } else { format!("{} sentences", originals.len()) };
    format!("lacks {what}: {} ({})", quoted(&words[start..end]), first.sheet.place_of(first.number))
}

/// Where the letter starts that has so many bytes of letters before it; past the last, where that one ends.
fn byte_of_letter(words: &str, position: usize) -> usize {
    let mut seen = 0;
    let mut letters = words.char_indices().filter(|(_, letter)| !letter.is_whitespace());
    let found = letters.find(|(_, letter)| {
        seen += letter.len_utf8();
        seen > position
    });
    found.map_or(words.trim_end().len(), |(byte, _)| byte)
}

/// With their code points where they are few, since they may look alike.
fn spelt(words: &str) -> String {
    let codes: Vec<String> =
        words.chars().take(4).map(|letter| format!("U+{:04X}", u32::from(letter))).collect();
    match codes.len() {
        4 => quoted(words),
        _ if words.trim().is_empty() => format!("white space ({})", codes.join(" ")),
        _ => format!("{} ({})", quoted(words), codes.join(" ")),
    }
}
