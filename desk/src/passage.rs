//! A unit's text, cut into what can be selected: words, and characters as a reader sees them.

use goldlens_model::{Offset, Range};
use unicode_segmentation::UnicodeSegmentation;

pub struct Passage {
    chars: Vec<char>,
    /// Graphemes other than white space.
    characters: Vec<Range>,
    words: Vec<Range>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Word,
    Character,
}

/// A paragraph longer than this is shown in several blocks, so that an edit lays out little text.
const LONG_BLOCK: usize = 1200;
/// Short lines share a block once there would be more blocks than this.
const MANY_BLOCKS: usize = 150;

impl Passage {
    /// Words follow `tokens`, except that none splits a grapheme, and text between tokens is a word too.
    pub fn new(text: &str, tokens: &[Range]) -> Passage {
        let (mut characters, mut words) = (Vec::new(), Vec::<Range>::new());
        let (mut start, mut last_token) = (Offset::ZERO, None);
        for grapheme in text.graphemes(true) {
            let range = Range::of(grapheme).shifted(start);
            start = range.end;
            if grapheme.trim().is_empty() {
                continue;
            }
            characters.push(range);
            let index = tokens.partition_point(|token| token.end <= range.start);
            let token = tokens.get(index).filter(|token| token.overlaps(range));
            match words.last_mut() {
                Some(word) if token == last_token && (token.is_some() || word.end == range.start) => {
                    word.end = range.end;
                }
                _ => words.push(range),
            }
            last_token = token;
        }
        Passage { chars: text.chars().collect(), characters, words }
    }

    pub fn steps(&self, grain: Grain) -> &[Range] {
        match grain {
            Grain::Word => &self.words,
            Grain::Character => &self.characters,
        }
    }

    /// The words or characters that `range` touches.
    pub fn steps_in(&self, range: Range, grain: Grain) -> &[Range] {
        let steps = self.steps(grain);
        let steps = &steps[steps.partition_point(|step| step.end <= range.start)..];
        &steps[..steps.partition_point(|step| step.start < range.end)]
    }

    /// `range` grown to whole words or characters, without white space at its ends.
    pub fn snap(&self, range: Range, grain: Grain) -> Option<Range> {
        let steps = self.steps_in(range, grain);
        Some(steps.first()?.union(*steps.last()?))
    }

    pub fn range(&self) -> Range {
        Range { start: Offset::ZERO, end: Offset::from_count(self.chars.len()) }
    }

    /// The part of `range` that lies in the text.
    pub fn chars(&self, range: Range) -> &[char] {
        let index = |offset: Offset| offset.index().unwrap_or(0).min(self.chars.len());
        self.chars.get(index(range.start)..index(range.end)).unwrap_or_default()
    }

    pub fn text(&self, range: Range) -> String {
        self.chars(range).iter().collect()
    }

    /// The other places with the same text. An end that lies inside a word, as before a Korean particle,
    /// may do so there too.
    pub fn occurrences(&self, range: Range) -> Vec<Range> {
        let Some(whole) = self.snap(range, Grain::Word) else { return Vec::new() };
        let is_aligned = |place: Range| {
            self.snap(place, Grain::Character) == Some(place)
                && self.snap(place, Grain::Word).is_some_and(|words| {
                    (words.start == place.start || whole.start != range.start)
                        && (words.end == place.end || whole.end != range.end)
                })
        };
        let places = self.characters.iter().map(|first| range.shifted(first.start - range.start));
        places.filter(|&at| at != range && self.chars(at) == self.chars(range) && is_aligned(at)).collect()
    }

    /// The next run of capitalised words from `from`. In a script without capitals, the next word.
    pub fn next_name(&self, from: Offset) -> Option<Range> {
        let initial = |word: &Range| self.chars(*word)[0];
        let words = &self.words[self.words.partition_point(|word| word.start < from)..];
        let first = words.iter().position(|w| initial(w).is_alphabetic() && !initial(w).is_lowercase())?;
        let mut name = words[first];
        for word in &words[first + 1..] {
            let gap = self.chars(Range { start: name.end, end: word.start });
            if !(initial(&name).is_uppercase() && initial(word).is_uppercase() && gap == [' ']) {
                break;
            }
            name.end = word.end;
        }
        Some(name)
    }

    /// The stretches that are laid out on their own: paragraphs, and sentences of very long ones.
    pub fn blocks(&self) -> Vec<Range> {
        let lines = self.chars.iter().filter(|&&c| c == '\n').count();
        let least = if lines > MANY_BLOCKS { self.chars.len() / MANY_BLOCKS } else { 0 };
        let mut blocks: Vec<Range> = Vec::new();
        for &word in &self.words {
            let ends_here = |block: &Range| {
                let gap = self.chars(Range { start: block.end, end: word.start });
                let last = self.chars(*block).last().copied().unwrap_or(' ');
                let after_sentence = "。！？".contains(last) || (".!?".contains(last) && !gap.is_empty());
                (block.len() >= least && gap.iter().any(|c| "\n\r\u{2028}\u{2029}".contains(*c)))
                    || (block.len() >= LONG_BLOCK && after_sentence)
                    || block.len() >= 2 * LONG_BLOCK
            };
            match blocks.last_mut() {
                Some(block) if !ends_here(block) => block.end = word.end,
                _ => blocks.push(word),
            }
        }
        blocks
    }

    /// Whether the character at the start of `range` is of a script written from right to left.
    pub fn is_right_to_left(&self, range: Range) -> bool {
        self.chars(range).first().is_some_and(|&letter| goldlens_drawing::is_right_to_left(letter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{runner, task};

    fn passage(text: &str) -> Passage {
        Passage::new(text, &task(text).tokens)
    }

    fn texts(passage: &Passage, ranges: &[Range]) -> Vec<String> {
        ranges.iter().map(|&range| passage.text(range)).collect()
    }

    #[test]
    fn snaps_to_words_in_code_points() {
        assert_eq!(passage("🎉 Oslo won").snap(Range::new(3, 4), Grain::Word), Some(Range::new(2, 6)));
        assert_eq!(passage("Hi.\r\nOslo won").snap(Range::new(3, 7), Grain::Word), Some(Range::new(5, 9)));
        assert_eq!(passage("a  b").snap(Range::new(1, 3), Grain::Word), None);
    }

    #[test]
    fn no_selection_splits_a_grapheme_whatever_the_tokens() {
        let cases = ("[a e\u{301}\u{200d}👩🇳🇴\r\nש\u{5b8}\u{1112}\u{1161}]{1,24}", 1..5, 0..24, 1..9);
        let check = |(text, width, start, length): (String, i32, i32, i32)| {
            let tokens: Vec<Range> = (0..24).map(|n| Range::new(n * width, (n + 1) * width)).collect();
            let passage = Passage::new(&text, &tokens);
            let mut edges: Vec<Offset> =
                text.grapheme_indices(true).map(|(byte, _)| Offset::end_of(&text[..byte])).collect();
            edges.push(Offset::end_of(&text));
            for grain in [Grain::Word, Grain::Character] {
                if let Some(range) = passage.snap(Range::new(start, start + length), grain) {
                    assert!(edges.contains(&range.start) && edges.contains(&range.end));
                }
            }
            Ok(())
        };
        runner().run(&cases, check).unwrap();
    }

    #[test]
    fn occurrences_are_whole_words_unless_the_mention_is_not() {
        assert_eq!(passage("Ann met Anna and Ann").occurrences(Range::new(0, 3)), [Range::new(17, 20)]);
        assert_eq!(passage("서울에서 서울로").occurrences(Range::new(0, 2)), [Range::new(5, 7)]);
    }

    #[test]
    fn a_name_is_a_run_of_capitalised_words() {
        let passage = passage("so Ada Lovelace left London");
        assert_eq!(passage.next_name(Offset(0)), Some(Range::new(3, 15)));
        assert_eq!(passage.next_name(Offset(15)), Some(Range::new(21, 27)));
        assert_eq!(passage.next_name(Offset(27)), None);
    }

    #[test]
    fn blocks_are_paragraphs_and_long_ones_break_after_a_sentence() {
        let short = passage("One two.\r\n\r\nThree\n");
        assert_eq!(texts(&short, &short.blocks()), ["One two.", "Three"]);
        let long = passage(&"Some words here. ".repeat(200));
        let blocks = texts(&long, &long.blocks());
        assert_eq!(blocks.len(), 3);
        assert!(blocks.iter().all(|block| block.ends_with("here.")));
    }
}
