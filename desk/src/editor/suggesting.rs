//! Deciding on a system's suggestions. One becomes a mention only by someone's choice, and stays open until
//! they accept it, dismiss it, or mark the same themselves.

use goldlens_model::{Annotation, IndexedText, Range, Span, Style, Task, validate};

use super::{Editor, Outcome};
use crate::selection::Direction;
use crate::undo::Work;

#[derive(Default)]
pub struct Suggestions {
    /// In reading order. `Work::decided` has an entry for each.
    pub spans: Vec<Span>,
    /// The one on show, if it is open.
    at: usize,
}

impl Suggestions {
    pub(super) fn take_from(task: &mut Task) -> Suggestions {
        let mut offered = task.suggestions.take().filter(|_| task.versions.is_empty()).unwrap_or_default();
        offered.sort();
        offered.spans.iter_mut().for_each(|span| (span.id, span.text, span.parts) = (None, None, None));
        Suggestions { spans: offered.spans, at: 0 }
    }

    /// Which ones a stored draft has plainly decided: those whose words it marks.
    pub(super) fn decided_in(&self, annotation: &Annotation) -> Vec<bool> {
        self.spans.iter().map(|offer| over(&annotation.spans, offer.range()).next().is_some()).collect()
    }

    /// Closes those that would add nothing to the work.
    pub(super) fn close_covered(&self, work: &mut Work) {
        for (offer, decided) in self.spans.iter().zip(&mut work.decided).filter(|(_, decided)| !**decided) {
            *decided = over(&work.annotation.spans, offer.range())
                .any(|(_, own)| own.label == offer.label && (own.link.is_some() || offer.link.is_none()));
        }
    }
}

/// The spans over exactly `range`, of some that are in reading order.
fn over(spans: &[Span], range: Range) -> impl Iterator<Item = (usize, &Span)> {
    let first = spans.partition_point(|span| span.start < range.start);
    let from_there = (first..).zip(&spans[first..]).take_while(move |(_, span)| span.start == range.start);
    from_there.filter(move |(_, span)| span.end == range.end)
}

impl Editor {
    pub fn open_suggestions(&self) -> impl DoubleEndedIterator<Item = (usize, &Span)> {
        self.suggestions.spans.iter().enumerate().filter(|(index, _)| !self.work.decided[*index])
    }

    /// The suggestion that keys act on.
    pub fn shown_suggestion(&self) -> Option<(usize, &Span)> {
        let at = self.suggestions.at;
        Some((at, self.suggestions.spans.get(at)?)).filter(|_| !self.work.decided[at])
    }

    /// Goes to the first open suggestion from `index`, wrapping round.
    pub fn show_suggestion(&mut self, index: usize) -> String {
        self.suggestions.at = index;
        self.find_open_suggestion();
        self.deselect();
        match self.shown_suggestion() {
            Some((_, offer)) => format!("{} open. Suggested: {}", self.undecided(), self.describe(offer)),
            None => "No suggestion is open".into(),
        }
    }

    pub fn step_suggestion(&mut self, direction: Direction) -> Outcome {
        let at = self.shown()?;
        let earlier = || self.open_suggestions().rfind(|(index, _)| *index < at);
        let index = match direction {
            Direction::Forward => at + 1,
            Direction::Backward => {
                earlier().or(self.open_suggestions().next_back()).map_or(at, |open| open.0)
            }
        };
        Ok(self.show_suggestion(index))
    }

    /// Accepts the suggestion on show, with its own label or another, and goes on to the next.
    pub fn accept(&mut self, label: Option<&str>) -> Outcome {
        let at = self.shown()?;
        let said = self.take_suggestion(at, label)?;
        Ok(format!("Accepted {said}. {}", self.show_suggestion(at)))
    }

    /// Accepts the suggestion on show and stays on it, for a command that mends it.
    pub fn adopt(&mut self) -> Result<(), String> {
        match self.shown_suggestion().filter(|_| self.selection.is_none()) {
            Some((at, _)) => self.take_suggestion(at, None).map(drop),
            None => Ok(()),
        }
    }

    pub fn dismiss(&mut self) -> Outcome {
        let (at, mut next) = (self.shown()?, self.work.clone());
        next.decided[at] = true;
        self.replace(next);
        Ok(format!("Dismissed. {}", self.show_suggestion(at)))
    }

    pub fn dismiss_all(&mut self) -> Outcome {
        self.shown()?;
        let count = self.undecided();
        self.replace(Work { decided: vec![true; self.work.decided.len()], ..self.work.clone() });
        Ok(format!("Dismissed {count}"))
    }

    pub fn can_recall(&self) -> bool {
        self.suggestions.decided_in(&self.work.annotation).contains(&false)
    }

    /// Opens again those whose words are not marked.
    pub fn recall_suggestions(&mut self) -> Outcome {
        let mut next = self.work.clone();
        let marked = self.suggestions.decided_in(&next.annotation);
        next.decided.iter_mut().zip(marked).for_each(|(decided, is_marked)| *decided &= is_marked);
        self.commit(next)?;
        Ok(self.show_suggestion(0))
    }

    /// Accepts those that fit. It never relabels a mention: what clashes with one stays open.
    pub fn accept_all(&mut self) -> Outcome {
        self.shown()?;
        let (before, mut next) = (self.undecided(), self.work.clone());
        let text = IndexedText::new(&self.task.text);
        let mut own = self.spans().iter().peekable();
        // Each is checked against its neighbours alone, or thousands would take seconds.
        let mut near = Annotation::default();
        for (index, offer) in self.open_suggestions() {
            near.spans.extend(std::iter::from_fn(|| own.next_if(|span| span.start < offer.end).cloned()));
            near.spans.retain(|span| span.end > offer.start);
            near.spans.push(offer.clone());
            if let Some((twin, _)) = over(self.spans(), offer.range()).find(|(_, s)| s.label == offer.label) {
                near.spans.pop();
                add_link(&mut next.annotation.spans[twin], offer);
            } else if validate(&self.schema, &text, text.range(), &near).is_empty() {
                next.annotation.spans.push(offer.clone());
            } else {
                near.spans.pop();
                continue;
            }
            next.decided[index] = true;
        }
        self.commit(next)?;
        self.show_suggestion(0);
        match self.undecided() {
            0 => Ok(format!("Accepted {before}")),
            left => Err(format!(
                "Accepted {}. Left open: {left}, for clashing with a mention or having a retired label.",
                before - left
            )),
        }
    }

    /// The open suggestion over exactly these words: the one on show, if it is one of several.
    pub(super) fn suggestion_over(&self, range: Range) -> Option<usize> {
        let open = over(&self.suggestions.spans, range).filter(|(index, _)| !self.work.decided[*index]);
        open.map(|(index, _)| index).min_by_key(|&index| index != self.suggestions.at)
    }

    /// Makes the suggestion a mention, and selects that.
    pub(super) fn take_suggestion(&mut self, index: usize, label: Option<&str>) -> Outcome {
        let mut offer = self.suggestions.spans[index].clone();
        offer.label = label.map_or(offer.label, String::from);
        let mut next = self.work.clone();
        next.decided[index] = true;
        let can_stack = self.schema.style == Style::Nested;
        match over(self.spans(), offer.range()).find(|(_, own)| !can_stack || own.label == offer.label) {
            Some((twin, _)) => {
                let own = &mut next.annotation.spans[twin];
                add_link(own, &offer);
                own.label = offer.label;
                offer = own.clone();
            }
            None => next.annotation.spans.push(offer.clone()),
        }
        self.commit_and_focus(next, &offer)
    }

    /// Puts a suggestion on show without touching the selection.
    pub(super) fn turn_to_suggestion(&mut self, index: usize) {
        self.suggestions.at = index;
        self.find_open_suggestion();
    }

    pub(super) fn find_open_suggestion(&mut self) {
        let at = self.suggestions.at;
        let open = self.open_suggestions().find(|(index, _)| *index >= at).or(self.open_suggestions().next());
        self.suggestions.at = open.map_or(at, |(index, _)| index);
    }

    fn shown(&self) -> Result<usize, String> {
        self.shown_suggestion().map(|(index, _)| index).ok_or_else(String::new)
    }
}

/// One's own link stands.
fn add_link(own: &mut Span, offer: &Span) {
    if own.link.is_none() {
        own.set_link(offer.link.clone());
    }
}
