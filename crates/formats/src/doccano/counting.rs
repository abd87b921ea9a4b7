//! doccano's pages count UTF-16 units, and scripts that write its files count code points. The two part ways after
//! a character beyond U+FFFF, and the files have no words to tell them apart by.

use goldlens_model::{IndexedText, Offset, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    CodePoints,
    Utf16,
}

impl Unit {
    /// As a line names it under `offsets`.
    pub fn name(self) -> &'static str {
        match self {
            Unit::CodePoints => "code-points",
            Unit::Utf16 => "utf-16",
        }
    }

    pub fn named(name: &str) -> Option<Unit> {
        [Unit::CodePoints, Unit::Utf16].into_iter().find(|unit| unit.name().eq_ignore_ascii_case(name))
    }
}

pub struct Counting<'a> {
    text: IndexedText<'a>,
    /// Where each character beyond U+FFFF starts, in code points and in UTF-16 units.
    wide: Vec<(i32, i32)>,
}

impl<'a> Counting<'a> {
    /// `None` where both units count alike.
    pub fn of(text: &'a str) -> Option<Counting<'a>> {
        if text.is_ascii() || text.bytes().all(|byte| byte < 0xf0) {
            return None;
        }
        let starts = (0..).zip(text.chars()).filter(|(_, letter)| letter.len_utf16() == 2).map(|(at, _)| at);
        let wide = starts.zip(0..).map(|(at, before)| (at, at + before)).collect();
        Some(Counting { text: IndexedText::new(text), wide })
    }

    pub fn to_utf16(&self, offset: Offset) -> Offset {
        offset + Offset::from_count(self.wide.partition_point(|(at, _)| *at < offset.0))
    }

    /// Whether it matters how the range was counted.
    pub fn affects(&self, range: Range) -> bool {
        range.start >= Offset::ZERO && range.end.0 > self.wide[0].0
    }

    /// The range in code points, unless it would leave the text or halve a character.
    pub fn read(&self, range: Range, unit: Unit) -> Option<Range> {
        let convert = |offset: Offset| {
            let before = self.wide.partition_point(|(_, at)| *at < offset.0);
            let halves = before.checked_sub(1).is_some_and(|last| self.wide[last].1 + 1 == offset.0);
            (!halves).then(|| offset - Offset::from_count(before))
        };
        let range = match unit {
            Unit::CodePoints => range,
            Unit::Utf16 => Range { start: convert(range.start)?, end: convert(range.end)? },
        };
        self.text.slice(range).map(|_| range)
    }

    pub fn words(&self, range: Range, unit: Unit) -> Option<&'a str> {
        self.text.slice(self.read(range, unit)?)
    }

    /// The only unit in which all the ranges lie in the text or, failing that, are whole words.
    pub fn evidence(&self, ranges: &[Range]) -> Option<Unit> {
        let only = |holds: &dyn Fn(Range) -> bool| {
            let fits = |unit| {
                let mut affected = ranges.iter().filter(|range| self.affects(**range));
                affected.all(|range| self.read(*range, unit).is_some_and(holds))
            };
            match (fits(Unit::CodePoints), fits(Unit::Utf16)) {
                (true, false) => Some(Unit::CodePoints),
                (false, true) => Some(Unit::Utf16),
                _ => None,
            }
        };
        only(&|_| true).or_else(|| only(&|range| self.is_whole_words(range)))
    }

    fn is_whole_words(&self, range: Range) -> bool {
        let (all, words) = (self.text.as_str(), self.text.slice(range).unwrap_or_default());
        // From Thai on, scripts may run their words together.
        let is_spaced_letter = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{e00}');
        let cuts = |offset| {
            let (before, after) = all.split_at(self.text.byte(offset).unwrap_or_default());
            is_spaced_letter(before.chars().next_back()) && is_spaced_letter(after.chars().next())
        };
        words.trim() == words && !cuts(range.start) && !cuts(range.end)
    }
}
