//! Moving the selection through words and mentions.

use goldlens_model::{Offset, Range};

use super::{Editor, Outcome};
use crate::passage::Grain;
use crate::selection::{Direction, Selection};

impl Editor {
    /// Selects text, and says what it is.
    pub fn select(&mut self, range: Range) -> String {
        (self.selection, self.focus) = (Some(Selection::of(range)), None);
        if let Some(index) = self.suggestion_over(range) {
            self.turn_to_suggestion(index);
        }
        let within = self.current().map(|index| format!(", in {}", self.describe(&self.spans()[index])));
        self.passage.text(range) + &within.unwrap_or_default()
    }

    /// Selects a mention, and says what it is.
    pub fn focus_on(&mut self, index: usize) -> String {
        let Some(span) = self.work.annotation.spans.get(index) else { return String::new() };
        self.selection.get_or_insert(Selection::of(span.range())).range = span.range();
        self.focus = Some(index);
        self.describe(span)
    }

    /// Selects the mention over these words, or else the words.
    pub fn point_at(&mut self, range: Range) -> String {
        match self.spans().iter().position(|span| span.range() == range) {
            Some(index) => self.focus_on(index),
            None => self.passage.snap(range, Grain::Character).map(|at| self.select(at)).unwrap_or_default(),
        }
    }

    pub fn deselect(&mut self) {
        (self.selection, self.focus) = (None, None);
    }

    pub fn step_word(&mut self, direction: Direction) -> Outcome {
        let from = self.target().map(Selection::of);
        let word = Selection::word_beside(from, &self.passage, direction);
        Ok(word.map(|word| self.select(word)).unwrap_or_default())
    }

    pub fn step_name(&mut self) -> Outcome {
        let from = self.selection.map_or(Offset::ZERO, |selection| selection.range.end);
        let name = self.passage.next_name(from).or_else(|| self.passage.next_name(Offset::ZERO));
        Ok(self.select(name.ok_or("There are no capitalised words here; use the arrow keys.")?))
    }

    pub fn step_mention(&mut self, direction: Direction) -> Outcome {
        let count = self.spans().len();
        if count == 0 {
            return Err("There are no mentions yet.".into());
        }
        let cursor = self.selection.map_or(Offset::ZERO, |selection| selection.range.start);
        let following = self.spans().partition_point(|span| span.start < cursor);
        let index = match direction {
            Direction::Forward => self.focus.map_or(following, |index| index + 1),
            Direction::Backward => self.focus.unwrap_or(following) + count - 1,
        };
        Ok(self.focus_on(index % count))
    }

    /// Moves an edge of the selection, and with it the mention in focus.
    pub fn extend(&mut self, direction: Direction, grain: Grain) -> Outcome {
        let Some(selection) = self.selection.or(self.target().map(Selection::of)) else {
            return self.step_word(direction);
        };
        let moved = selection.extended(&self.passage, direction, grain);
        self.selection = Some(moved);
        match self.focus {
            Some(index) => self.resize(index, moved.range),
            None => Ok(self.passage.text(moved.range)),
        }
    }

    pub fn swap_edge(&mut self) -> Outcome {
        self.selection = self.selection.map(Selection::swapped);
        Ok("The other edge moves now".into())
    }
}
