//! What each letter of a token becomes in its pieces, which need not be parts of its spelling.

use icu_normalizer::DecomposingNormalizerBorrowed;
use serde::{Deserialize, Serialize};

/// A morpheme, or a whole word. Its role is a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub form: String,
    pub role: u32,
}

/// One letter of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stroke {
    pub role: u32,
    pub begins: bool,
    /// `None` copies the token's letter.
    pub letter: Option<char>,
}

/// What is written for one letter of a token: for 했, perhaps 하 as a verb and 았 as an ending.
pub type Edit = Vec<Stroke>;

/// An edit for each letter, by the cheapest alignment.
pub fn align(letters: &[char], pieces: &[Piece]) -> Vec<Edit> {
    let strokes = pieces.iter().flat_map(|piece| {
        let role = piece.role;
        piece.form.char_indices().map(move |(at, letter)| Stroke {
            role,
            begins: at == 0,
            letter: Some(letter),
        })
    });
    let strokes: Vec<Stroke> = strokes.collect();
    let written: Vec<char> = strokes.iter().filter_map(|stroke| stroke.letter).collect();
    let sources =
        if written == letters { (0..letters.len()).map(Some).collect() } else { sources(letters, &written) };
    let is_copy = |at: usize| sources[at].is_some_and(|source| letters[source] == written[at]);
    let mut edits = vec![Edit::new(); letters.len()];
    for (at, &stroke) in strokes.iter().enumerate() {
        let before = (0..=at).rev().find(|&at| sources[at].is_some());
        let after = (at..strokes.len()).find(|&at| sources[at].is_some());
        // An added letter comes out of a changed one. Between two copies, it is what follows that calls for it.
        let host = before.filter(|&before| !is_copy(before)).or(after).or(before);
        let letter = stroke.letter.filter(|_| !is_copy(at));
        edits[host.and_then(|host| sources[host]).unwrap_or(0)].push(Stroke { letter, ..stroke });
    }
    edits
}

/// For each written letter, the token's letter that it stands for.
fn sources(letters: &[char], written: &[char]) -> Vec<Option<usize>> {
    const GAP: u32 = 3;
    let base = |&letter: &char| {
        DecomposingNormalizerBorrowed::new_nfd().normalize_iter(letter.to_lowercase()).next()
    };
    let [bases, written_bases] = [letters, written].map(|side| side.iter().map(base).collect::<Vec<_>>());
    let change = |from: usize, to: usize| match letters[from] == written[to] {
        true => 0,
        false if bases[from] == written_bases[to] => 2,
        false => 4,
    };
    let mut costs = vec![vec![0; written.len() + 1]; letters.len() + 1];
    for from in (0..=letters.len()).rev() {
        for to in (0..=written.len()).rev() {
            costs[from][to] = match (letters.len() - from, written.len() - to) {
                (0, left) | (left, 0) => GAP * left as u32,
                _ => (costs[from + 1][to + 1] + change(from, to))
                    .min(GAP + costs[from + 1][to].min(costs[from][to + 1])),
            };
        }
    }
    let (mut from, mut to, mut sources) = (0, 0, vec![None; written.len()]);
    while from < letters.len() && to < written.len() {
        if costs[from][to] == costs[from + 1][to + 1] + change(from, to) {
            sources[to] = Some(from);
            (from, to) = (from + 1, to + 1);
        } else if costs[from][to] == costs[from + 1][to] + GAP {
            from += 1;
        } else {
            to += 1;
        }
    }
    sources
}

pub fn apply<'a>(letters: &[char], edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (&source, edit) in letters.iter().zip(edits) {
        for stroke in edit {
            let letter = stroke.letter.unwrap_or(source);
            match pieces.last_mut().filter(|_| !stroke.begins) {
                Some(piece) => piece.form.push(letter),
                None => pieces.push(Piece { form: letter.into(), role: stroke.role }),
            }
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn pieces<'a>(forms: impl Iterator<Item = &'a str>) -> Vec<Piece> {
        forms.zip(0..).map(|(form, role)| Piece { form: form.into(), role }).collect()
    }

    #[test]
    fn a_change_stays_with_its_letter() {
        for (token, analysis, wanted) in [
            ("했다", "하+았+다", "+하+았 +="),
            ("나온", "나오+ㄴ", "+= 오+ㄴ"),
            ("거다", "거+이+다", "+= +이+="),
            ("don't", "do+n't", "+= = += = ="),
        ] {
            let edits = align(&token.chars().collect::<Vec<_>>(), &pieces(analysis.split('+')));
            let stroke = |it: &Stroke| it.begins.then_some('+').into_iter().chain([it.letter.unwrap_or('=')]);
            let shown: Vec<String> =
                edits.iter().map(|edit| edit.iter().flat_map(stroke).collect()).collect();
            assert_eq!(shown.join(" "), wanted);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn edits_give_back_the_pieces(token in "[abé하했]{1,6}", analysis in "[abe하았]{1,3}(\\+[abe하았]{1,3}){0,3}") {
            let (letters, pieces) = (token.chars().collect::<Vec<_>>(), pieces(analysis.split('+')));
            prop_assert_eq!(apply(&letters, &align(&letters, &pieces)), pieces);
        }
    }
}
