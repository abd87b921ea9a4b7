//! A reviewer's notes on their rulings, and the rulings that are to become examples in the guideline.

use goldlens_model::{Offset, Purpose, Range, RulingNote, Stage, nests};

use super::{Editor, Outcome};
use crate::passage::Grain;

const NOTE_CHARS: usize = 2_000;
const NOTES: usize = 500;

impl Editor {
    pub fn is_review(&self) -> bool {
        self.task.stage != Stage::Annotate || self.task.purpose != Purpose::Routed
    }

    /// The words that a note would be on: those selected, or else the dispute that was just decided, or else
    /// the one on show. A note on a dispute lies on all its words, so that it outlasts a change of mind.
    pub fn ruling(&self) -> Option<Range> {
        let selected = self.current().map(|index| self.spans()[index].range());
        let selected = selected.or(self.selection.map(|selection| selection.range));
        let Some(review) = &self.review else { return selected.filter(|_| self.is_review()) };
        let dispute = match selected {
            Some(range) if review.diff.settled.spans.iter().any(|span| span.range() == range) => None,
            Some(range) => review.dispute_under(range),
            None => Some(review.just_decided.unwrap_or(review.at)),
        };
        let range = dispute.and_then(|index| Some(review.diff.disputes.get(index)?.range)).or(selected)?;
        // A dropped word has no text, so the note goes on the word that it stands before.
        let next = || self.passage.snap(Range { end: range.start + Offset(1), ..range }, Grain::Word);
        Some(if range.is_empty() { next().unwrap_or(range) } else { range })
    }

    pub fn note_on(&self, range: Range) -> Option<&RulingNote> {
        self.work.notes.iter().find(|note| note.range() == range)
    }

    /// The ruling, for a command that needs one.
    pub fn require_ruling(&self) -> Result<Range, String> {
        self.ruling().ok_or_else(|| "Choose a mention or some words first: click, or press M.".into())
    }

    pub fn write_note(&mut self, text: &str) -> Outcome {
        let text = text.trim();
        if text.chars().count() > NOTE_CHARS {
            return Err("A note has at most 2,000 characters.".into());
        }
        self.change_note(&|note| note.text = text.into())?;
        Ok(if text.is_empty() { "No note" } else { "Noted" }.into())
    }

    pub fn toggle_example(&mut self) -> Outcome {
        let note = self.change_note(&|note| note.example = !note.example)?;
        let words = self.passage.text(note.range());
        Ok(format!("{words} becomes {} example", if note.example { "an" } else { "no" }))
    }

    /// The notes as they are submitted: one on a dispute goes to each mention that stands there.
    pub fn rulings(&self) -> Result<Vec<RulingNote>, String> {
        let mut rulings = Vec::new();
        for note in &self.work.notes {
            let standing = self.review.as_ref().and_then(|review| {
                let index = review.diff.disputes.iter().position(|dispute| dispute.range == note.range())?;
                Some(review.standing(&self.work.annotation, index).spans)
            });
            let standing = standing.unwrap_or_default();
            let places = nests(&standing).into_iter().map(|nest| nest.outer.range());
            let places = places.chain(standing.is_empty().then(|| note.range()));
            rulings.extend(places.map(|Range { start, end }| RulingNote { start, end, ..note.clone() }));
        }
        if rulings.len() > NOTES {
            return Err(format!("A unit takes at most {NOTES} notes, and this has {}.", rulings.len()));
        }
        Ok(rulings)
    }

    fn change_note(&mut self, edit: &dyn Fn(&mut RulingNote)) -> Result<RulingNote, String> {
        let range = self.require_ruling()?;
        let blank = RulingNote { start: range.start, end: range.end, ..RulingNote::default() };
        let mut note = self.note_on(range).unwrap_or(&blank).clone();
        edit(&mut note);
        let mut next = self.work.clone();
        next.notes.retain(|other| other.range() != range);
        next.notes.extend(Some(note.clone()).filter(|note| *note != blank));
        let focus = self.focus;
        self.commit(next)?;
        self.focus = focus;
        Ok(note)
    }
}
