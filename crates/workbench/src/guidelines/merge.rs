//! Joins two edits of one text, line by line.

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// Lines that stand before, between and after two wordings of the same passage.
const MARKS: [&str; 3] = ["<<<<<<< Your text", "======= Published meanwhile", ">>>>>>> End"];

/// Lines of the base, and what one side has in their place.
struct Hunk<'a> {
    side: usize,
    old: Range<usize>,
    new: &'a [&'a str],
}

/// Where both changed the same lines, or neighbouring ones, both wordings are kept between marks.
pub(super) fn merge(base: &str, yours: &str, theirs: &str, deadline: Instant) -> String {
    if theirs == base || theirs == yours {
        return yours.into();
    }
    let base: Vec<&str> = base.lines().collect();
    let sides = [yours, theirs].map(|text| text.lines().collect::<Vec<_>>());
    let mut hunks = Vec::new();
    for (side, lines) in sides.iter().enumerate() {
        let steps = capture_diff_slices_deadline(Algorithm::Patience, &base, lines, Some(deadline));
        // Only the lengths of the steps are used: an insertion's own place in the base is not reliable.
        let (mut old, mut new) = (0, 0);
        for step in steps {
            let (old_end, new_end) = (old + step.old_range().len(), new + step.new_range().len());
            if step.tag() != DiffTag::Equal {
                hunks.push(Hunk { side, old: old..old_end, new: &lines[new..new_end] });
            }
            (old, new) = (old_end, new_end);
        }
    }
    hunks.sort_by_key(|hunk| hunk.old.start);

    let (mut merged, mut reached) = (Vec::new(), 0);
    let mut hunks = hunks.into_iter().peekable();
    while let Some(first) = hunks.next() {
        let mut passage = first.old.clone();
        let mut touching = vec![first];
        while let Some(hunk) = hunks.next_if(|hunk| hunk.old.start <= passage.end) {
            passage.end = passage.end.max(hunk.old.end);
            touching.push(hunk);
        }
        let [yours, theirs] = [0, 1].map(|side| rewritten(&base, &passage, &touching, side));
        merged.extend(&base[reached..passage.start]);
        reached = passage.end;
        match &base[passage] {
            old if yours == old => merged.extend(theirs),
            old if theirs == old || theirs == yours => merged.extend(yours),
            _ => merged.extend([&MARKS[..1], &yours, &MARKS[1..2], &theirs, &MARKS[2..]].concat()),
        }
    }
    merged.extend(&base[reached..]);
    merged.join("\n")
}

fn rewritten<'a>(base: &[&'a str], passage: &Range<usize>, hunks: &[Hunk<'a>], side: usize) -> Vec<&'a str> {
    let (mut lines, mut reached) = (Vec::new(), passage.start);
    for hunk in hunks.iter().filter(|hunk| hunk.side == side) {
        lines.extend(&base[reached..hunk.old.start]);
        lines.extend(hunk.new);
        reached = hunk.old.end;
    }
    lines.extend(&base[reached..passage.end]);
    lines
}

/// The number of the first line that is one of the marks.
pub(super) fn first_mark(text: &str) -> Option<usize> {
    text.lines().position(|line| MARKS.contains(&line.trim())).map(|index| index + 1)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each letter is a line.
    fn merged(base: &str, yours: &str, theirs: &str) -> String {
        let [base, yours, theirs] =
            [base, yours, theirs].map(|text| text.chars().map(String::from).collect::<Vec<_>>().join("\n"));
        let merged = merge(&base, &yours, &theirs, Instant::now() + Duration::from_secs(60));
        merged.lines().flat_map(|line| line.chars().next()).collect()
    }

    #[test]
    fn changes_to_different_passages_are_both_made() {
        assert_eq!(merged("abcde", "Xbcde", "abceY"), "XbceY");
    }

    #[test]
    fn a_change_that_both_made_is_made_once() {
        assert_eq!(merged("abcde", "aXcde", "aXcdY"), "aXcdY");
    }

    #[test]
    fn rival_wordings_are_both_kept() {
        assert_eq!(merged("abc", "aXc", "aYZc"), "a<X=YZ>c");
        assert_eq!(merged("", "X", "Y"), "<X=Y>");
        assert_eq!(first_mark(&format!("a\n{}", MARKS[1])), Some(2));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_new_line_is_lost(base in "[a-c]{0,8}", yours in "[a-cX]{0,8}", theirs in "[a-cY]{0,8}") {
            let all = merged(&base, &yours, &theirs);
            prop_assert_eq!(all.matches('X').count(), yours.matches('X').count());
            prop_assert_eq!(all.matches('Y').count(), theirs.matches('Y').count());
            prop_assert_eq!(merged(&base, &base, &theirs), theirs);
        }
    }
}
