//! Moves a run's annotations to the gold's offsets, where the texts differ and the way is certain.

use goldlens_model::{Document, DocumentLayer, IndexedText, Offset, Range};

use crate::agreement::align;

/// What differed between two texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aligned {
    Nothing,
    WhiteSpace,
    /// So many words.
    Spelling(u64),
}

/// Moves `layer`, which is of the text of `run`, to that of `gold`. The error says where the texts part, and leaves
/// the layer of no use.
pub fn align_texts(gold: &Document, run: &Document, layer: &mut DocumentLayer) -> Result<Aligned, String> {
    align_within(Leeway::Spelling, gold, run, layer)
}

/// How far two texts may differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leeway {
    WhiteSpace,
    /// Most words start alike.
    Spelling,
    /// There are as many words. That is enough where the rest of the file shows that it is the same text.
    Words,
}

pub(super) fn align_within(
    leeway: Leeway,
    gold: &Document,
    run: &Document,
    layer: &mut DocumentLayer,
) -> Result<Aligned, String> {
    if gold.text == run.text {
        return Ok(Aligned::Nothing);
    } else if letters(&gold.text).eq(letters(&run.text)) {
        let [to, from] = [gold, run].map(|document| Letters::of(&document.text));
        move_layer(layer, |range| Some(to.range(from.numbers(range)))).ok_or_else(|| parting(gold, run))?;
        return Ok(Aligned::WhiteSpace);
    }
    let has_tokens = !gold.tokens.is_empty() && gold.tokens.len() == run.tokens.len();
    let pieces =
        [gold, run].map(|document| if has_tokens { document.tokens.clone() } else { words(&document.text) });
    let [expected, found] = [(gold, &pieces[0]), (run, &pieces[1])].map(|(document, pieces)| {
        let text = IndexedText::new(&document.text);
        pieces.iter().map(|piece| text.slice(*piece).unwrap_or_default()).collect::<Vec<_>>()
    });
    if !is_respelling(leeway, &expected, &found) {
        return Err(parting(gold, run));
    } else if has_tokens {
        return align(gold, run, layer).map(|alignment| Aligned::Spelling(alignment.respelt));
    }
    // Inside a word, only a place that as many letters lie before and after is certain.
    let moved = |at: Offset| {
        let position = pieces[1].partition_point(|piece| piece.end < at).min(pieces[1].len() - 1);
        let (to, from) = (pieces[0][position], pieces[1][position]);
        match at {
            _ if at <= from.start => Some(to.start),
            _ if at >= from.end => Some(to.end),
            _ => (to.len() == from.len()).then(|| to.start + at - from.start),
        }
    };
    move_layer(layer, |range| Some(Range { start: moved(range.start)?, end: moved(range.end)? }))
        .ok_or_else(|| format!("{}, and a span ends inside a word that differs", parting(gold, run)))?;
    Ok(Aligned::Spelling(expected.iter().zip(&found).filter(|(a, b)| a != b).count() as u64))
}

/// As many words, of which no three in a row have slipped by a place.
fn is_respelling(leeway: Leeway, expected: &[&str], found: &[&str]) -> bool {
    let initial =
        |word: &str| word.chars().find(|c| c.is_alphanumeric()).and_then(|c| c.to_lowercase().next());
    let alike = expected.iter().zip(found).filter(|(a, b)| initial(a) == initial(b)).count();
    let has_slipped = |(a, b): (&[&str], &[&str])| {
        a.iter().zip(b).all(|(a, b)| a != b) && (a[1..] == b[..2] || a[..2] == b[1..])
    };
    expected.len() == found.len()
        && (leeway == Leeway::Words || alike * 2 >= found.len())
        && !expected.windows(3).zip(found.windows(3)).any(has_slipped)
}

/// Where two texts first differ in more than white space.
pub(super) fn parting(gold: &Document, run: &Document) -> String {
    let shared = letters(&gold.text).zip(letters(&run.text)).take_while(|(a, b)| a == b).count();
    let [(at, expected), (_, found)] = [gold, run].map(|document| {
        let letter = Letters::of(&document.text).range(shared..shared).start;
        let start = words(&document.text)
            .into_iter()
            .find(|word| word.end > letter)
            .map_or(letter, |word| word.start);
        (start, document.text.chars().skip(start.index().unwrap_or_default()).take(30).collect::<String>())
    });
    format!("at offset {at} the gold reads {expected:?}, and the run {found:?}")
}

/// `None` where some range has no place.
pub(super) fn move_layer(layer: &mut DocumentLayer, moved: impl Fn(Range) -> Option<Range>) -> Option<()> {
    for span in &mut layer.annotation.spans {
        (span.start, span.end) = moved(span.range())?.into();
        span.text = None;
    }
    let fragments = layer.annotation.spans.iter_mut().flat_map(|span| &mut span.fragments);
    fragments
        .chain(layer.covered.iter_mut().flatten())
        .try_for_each(|range| moved(*range).map(|to| *range = to))
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

/// All but the white space.
pub(super) fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| !is_gap(*letter))
}

fn words(text: &str) -> Vec<Range> {
    let letters = Letters::of(text).offsets;
    let runs = letters.chunk_by(|a, b| *a + Offset(1) == *b);
    runs.map(|run| Range { start: run[0], end: run[run.len() - 1] + Offset(1) }).collect()
}

/// Where each of a text's letters stands. Texts that differ only in white space number theirs alike.
pub(super) struct Letters {
    offsets: Vec<Offset>,
    end: Offset,
}

impl Letters {
    pub fn of(text: &str) -> Letters {
        let offsets =
            (0..).zip(text.chars()).filter(|(_, letter)| !is_gap(*letter)).map(|(at, _)| Offset(at));
        Letters { offsets: offsets.collect(), end: Offset::end_of(text) }
    }

    pub fn numbers(&self, range: Range) -> std::ops::Range<usize> {
        let before = |end: Offset| self.offsets.partition_point(|at| *at < end);
        before(range.start)..before(range.end)
    }

    /// No letters lie just before the next one.
    pub fn range(&self, numbers: std::ops::Range<usize>) -> Range {
        let start = self.offsets.get(numbers.start).copied().unwrap_or(self.end);
        Range { start, end: numbers.last().map_or(start, |last| self.offsets[last] + Offset(1)) }
    }
}
