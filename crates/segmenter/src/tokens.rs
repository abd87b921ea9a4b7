//! Unicode words, with clitics cut off so that a mention can stop before them.

use std::sync::LazyLock;

use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use crate::Bytes;
use crate::graphemes::Graphemes;
use crate::language::Language;

static WORDS: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()));

/// ICU's time grows with the square of an unbroken run of dictionary words, so it gets this much at once.
const WINDOW_BYTES: usize = 3000;

const APOSTROPHES: [char; 2] = ['\'', '’'];

pub fn find(graphemes: &Graphemes, sentence: Bytes, language: &Language, tokens: &mut Vec<Bytes>) {
    for stretch in graphemes.stretches(sentence) {
        // Most stretches are one plain word, perhaps with a comma or a stop, and need no rules.
        let bytes = &graphemes.text.as_bytes()[stretch.clone()];
        let word_end = stretch.start + bytes.iter().take_while(|b| b.is_ascii_alphanumeric()).count();
        if stretch.end - word_end <= 1 && !bytes.ends_with(b"_") {
            tokens.extend(
                [stretch.start..word_end, word_end..stretch.end].into_iter().filter(|t| !t.is_empty()),
            );
            continue;
        }
        let (mut start, mut word_start) = (stretch.start, stretch.start);
        for end in word_ends(graphemes.text, stretch.clone()) {
            let cuts = clitic_cuts(&graphemes.text[word_start..end], language);
            for cut in cuts.into_iter().flatten().map(|at| word_start + at).chain([end]) {
                if cut > start && (cut == stretch.end || graphemes.is_boundary(cut)) {
                    tokens.push(start..cut);
                    start = cut;
                }
            }
            word_start = end;
        }
    }
}

fn word_ends(text: &str, stretch: Bytes) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut start = stretch.start;
    while start < stretch.end {
        let end = text.floor_char_boundary(stretch.end.min(start + WINDOW_BYTES));
        let known = ends.len();
        ends.extend(WORDS.segment_str(&text[start..end]).skip(1).map(|at| start + at));
        // The window may have cut its last word, so the next one starts with that word.
        if end < stretch.end && ends.len() > known + 1 {
            ends.pop();
        }
        start = ends[known..].last().copied().unwrap_or(end);
    }
    ends
}

/// Where an elided word ends, and where an ending begins.
fn clitic_cuts(word: &str, language: &Language) -> [Option<usize>; 2] {
    let is_in = |list: &[&str], clitic: &str| list.iter().any(|known| known.eq_ignore_ascii_case(clitic));
    let elision = word.split_once(APOSTROPHES).filter(|(head, _)| is_in(&language.elisions, head));
    let ending = word.rsplit_once(APOSTROPHES).filter(|(_, tail)| is_in(&language.endings, tail));
    [elision.map(|(_, rest)| word.len() - rest.len()), ending.map(|(rest, _)| rest.len())]
}
