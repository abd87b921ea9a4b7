//! A mention's surface as words, with the questions that patterns ask about runs of them.

use std::cmp::Reverse;

use goldlens_model::{IndexedText, Offset, Part, Range};

use crate::rules::{List, Rules};

/// Positions of words, half-open.
pub(crate) type Run = std::ops::Range<usize>;

/// Punctuation that stands between words. Full stops, hyphens and apostrophes belong to them.
const SEPARATORS: &str = ",;:()[]\"“”„«»–—|·";

pub(crate) struct Words<'a> {
    pub rules: &'static Rules,
    surface: IndexedText<'a>,
    ranges: Vec<Range>,
}

impl<'a> Words<'a> {
    pub fn new(surface: &'a str, rules: &'static Rules) -> Words<'a> {
        let mut ranges = Vec::new();
        let mut start = Offset::ZERO;
        for token in surface.split(|c: char| c.is_whitespace() || SEPARATORS.contains(c)) {
            let range = Range::of(token).shifted(start);
            if token.contains(|c: char| c.is_alphanumeric() || c == '&') {
                ranges.push(range);
            }
            start = range.end + Offset(1);
        }
        Words { rules, surface: IndexedText::new(surface), ranges }
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn all(&self) -> Run {
        0..self.len()
    }

    pub fn slice(&self, range: Range) -> &'a str {
        self.surface.slice(range).unwrap_or_default()
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.slice(self.ranges[at])
    }

    /// The text of a run that is not empty, with the closing bracket of one that it opens.
    pub fn range(&self, run: Run) -> Range {
        let range = self.ranges[run.start].union(self.ranges[run.end - 1]);
        let text = self.slice(range);
        let closed = Range { end: range.end + Offset(1), ..range };
        if text.rfind('(') > text.rfind(')') && self.slice(closed).ends_with(')') { closed } else { range }
    }

    pub fn ends_inside_word(&self, range: Range) -> bool {
        self.ranges.iter().any(|word| word.start < range.end && range.end < word.end)
    }

    /// The punctuation before a word; empty before the first.
    pub fn punctuation_before(&self, at: usize) -> &'a str {
        let Some(previous) = at.checked_sub(1) else { return "" };
        self.slice(Range { start: self.ranges[previous].end, end: self.ranges[at].start }).trim()
    }

    pub fn is_unpunctuated(&self, run: Run) -> bool {
        run.skip(1).all(|at| self.punctuation_before(at).is_empty())
    }

    /// The runs between commas.
    pub fn comma_separated(&self) -> Vec<Run> {
        self.runs(|_| true, |at| self.punctuation_before(at).contains(','))
    }

    /// The longest run that the parts leave over, function words aside. The parts are flat.
    pub fn longest_leftover(&self, parts: &[Part]) -> Option<Run> {
        let next_part = |from: Offset| parts.get(parts.partition_point(|part| part.end <= from));
        let is_free =
            |at: usize| next_part(self.ranges[at].start).is_none_or(|p| p.start >= self.ranges[at].end);
        // A part may also be nothing but punctuation between two words.
        let follows_part =
            |at: usize| next_part(self.ranges[at - 1].end).is_some_and(|p| p.start < self.ranges[at].start);
        let runs = self.runs(is_free, follows_part).into_iter().map(|run| self.trimmed(run));
        let is_clear = |run: &Run| {
            let range = self.range(run.clone());
            next_part(range.start).is_none_or(|part| part.start >= range.end)
        };
        runs.filter(|run| !run.is_empty() && is_clear(run)).min_by_key(|run| Reverse(run.len()))
    }

    fn runs(&self, keeps: impl Fn(usize) -> bool, starts_anew: impl Fn(usize) -> bool) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for at in self.all().filter(|&at| keeps(at)) {
            match runs.last_mut() {
                Some(run) if run.end == at && !starts_anew(at) => run.end += 1,
                _ => runs.push(at..at + 1),
            }
        }
        runs
    }

    pub fn is(&self, list: List, at: usize) -> bool {
        self.rules.has(list, self.word(at))
    }

    pub fn is_phrase(&self, list: List, run: Run) -> bool {
        !run.is_empty() && self.rules.has(list, self.slice(self.range(run)))
    }

    /// Where the longest entry of the list that opens the run ends.
    pub fn end_of_phrase(&self, list: List, run: Run) -> Option<usize> {
        (run.start + 1..=run.end).rev().find(|&end| self.is_phrase(list, run.start..end))
    }

    /// Whether the word could be part of a name. Any word of a script without case could.
    pub fn is_capitalised(&self, at: usize) -> bool {
        let word = self.word(at);
        word.contains(char::is_uppercase) || !word.contains(char::is_lowercase)
    }

    pub fn is_function_word(&self, at: usize) -> bool {
        self.is(List::Connectors, at) || self.is(List::Articles, at)
    }

    /// A number in digits, or a small Roman one.
    pub fn is_number(&self, at: usize) -> bool {
        let word = self.word(at).trim_end_matches('.');
        word.chars().all(char::is_numeric) || word.chars().all(|c| "IVX".contains(c))
    }

    /// Whether the run looks like a proper name: capitalised, but for function words inside it.
    pub fn is_name(&self, run: Run) -> bool {
        self.trimmed(run.clone()) == run
            && run.clone().any(|at| !self.is_number(at))
            && run.into_iter().all(|at| self.is_capitalised(at) || self.is_function_word(at))
    }

    /// The run without function words at its ends. A capitalised one at the start belongs to the name.
    pub fn trimmed(&self, mut run: Run) -> Run {
        while !run.is_empty() && self.is_function_word(run.end - 1) && !self.is_acronym(run.end - 1) {
            run.end -= 1;
        }
        while !run.is_empty() && self.is_function_word(run.start) && !self.has_capital(run.start) {
            run.start += 1;
        }
        run
    }

    fn has_capital(&self, at: usize) -> bool {
        self.word(at).contains(char::is_uppercase)
    }

    /// Tells a state's "IN" and "OR" from the function words.
    fn is_acronym(&self, at: usize) -> bool {
        self.has_capital(at) && !self.word(at).contains(char::is_lowercase)
    }

    /// The text of the run without the longest of these endings, if it has one.
    pub fn without_ending(&self, list: List, run: Run) -> Option<Range> {
        let (last, range) = (self.word(run.end - 1), self.ranges[run.start].union(self.ranges[run.end - 1]));
        let endings =
            self.rules.entries(list).filter(|ending| last.len() > ending.len() && last.ends_with(ending));
        Some(Range { end: range.end - endings.map(Offset::end_of).max()?, ..range })
    }
}
