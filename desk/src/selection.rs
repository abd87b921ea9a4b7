//! The word cursor, and how keys move it.

use goldlens_model::Range;

use crate::passage::{Grain, Passage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub range: Range,
    /// The edge that moves when the selection is extended.
    pub edge: Edge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Selection {
    pub fn of(range: Range) -> Selection {
        Selection { range, edge: Edge::End }
    }

    /// The word beside the selection; without one, the first or the last word.
    pub fn word_beside(from: Option<Selection>, passage: &Passage, direction: Direction) -> Option<Range> {
        let mut words = passage.steps(Grain::Word).iter().copied();
        match direction {
            Direction::Forward => words.find(|word| from.is_none_or(|from| word.end > from.range.end)),
            // From several words, back means the last of them: the way into a mention, to mark its parts.
            Direction::Backward => words.rfind(|word| {
                from.is_none_or(|from| word.start < from.range.end && !word.contains(from.range))
            }),
        }
    }

    /// Moves the edge by one step. Where nothing would be left, the other edge moves outwards.
    pub fn extended(self, passage: &Passage, direction: Direction, grain: Grain) -> Selection {
        let Range { start, end } = self.range;
        let mut steps = passage.steps(grain).iter();
        let moved = match (self.edge, direction) {
            (Edge::End, Direction::Forward) => steps.find(|s| s.end > end).map(|s| (start, s.end)),
            (Edge::End, Direction::Backward) => steps.rfind(|s| s.end < end).map(|s| (start, s.end)),
            (Edge::Start, Direction::Forward) => steps.find(|s| s.start > start).map(|s| (s.start, end)),
            (Edge::Start, Direction::Backward) => steps.rfind(|s| s.start < start).map(|s| (s.start, end)),
        };
        match moved.map(Range::from) {
            Some(range) if range.is_empty() => self.swapped().extended(passage, direction, grain),
            Some(range) => Selection { range, ..self },
            None => self,
        }
    }

    pub fn swapped(self) -> Selection {
        Selection { edge: if self.edge == Edge::End { Edge::Start } else { Edge::End }, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::{Backward, Forward};
    use super::*;

    fn check(from: Range, moves: &[(Direction, Grain)], expected: &str) {
        let passage = Passage::new("one two 👩‍🔬s four", &[]);
        let moved = moves.iter().fold(Selection::of(from), |at, &(to, by)| at.extended(&passage, to, by));
        assert_eq!(passage.text(moved.range), expected);
    }

    #[test]
    fn extends_either_way_and_stops_at_the_ends() {
        let two = Range::new(4, 7);
        check(two, &[(Forward, Grain::Word); 5], "two 👩‍🔬s four");
        check(two, &[(Backward, Grain::Word); 5], "one two");
        check(two, &[(Backward, Grain::Word), (Forward, Grain::Word)], "two");
        check(two, &[(Forward, Grain::Character)], "two 👩‍🔬");
        check(two, &[(Backward, Grain::Character)], "tw");
    }

    #[test]
    fn stepping_back_from_several_words_enters_them() {
        let passage = Passage::new("one two six", &[]);
        let back = |range| Selection::word_beside(Some(Selection::of(range)), &passage, Backward);
        assert_eq!(back(Range::new(4, 11)), Some(Range::new(8, 11)));
        assert_eq!(back(Range::new(8, 11)), Some(Range::new(4, 7)));
        assert_eq!(back(Range::new(0, 3)), None);
    }
}
