//! The list of senses on offer, looking up others, and giving an answer.

use goldlens_drawing::senses::{is_outside_inventory, piece, sense_names};
use goldlens_model::vocabulary::{LEMMA, NOT_IN_INVENTORY, OTHER_SENSES, POS, SENSE};
use goldlens_model::{Entry, Sense, Span};

use super::stops::Target;
use super::{Field, SensesTool};
use crate::editor::{Editor, Outcome};
use crate::tools::word_row::turn_to_open_dispute;
use crate::tools::wordwise::quietly;

/// As many as there are digits.
pub const PAGE: usize = 9;

pub type Choice<'a> = (&'a Entry, &'a Sense);

impl SensesTool {
    /// Those of a lemma that was looked up here, or else the offer's.
    pub(super) fn entries<'a>(&'a self, editor: &'a Editor) -> &'a [Entry] {
        let lemma =
            self.lemma.as_deref().or_else(|| self.unoffered_lemma(editor, self.target.answer(editor)?));
        let found = self.found.iter().find(|(known, _)| Some(known.as_str()) == lemma);
        found.map_or(self.target.entries(editor), |(_, entries)| entries)
    }

    /// The lemma of an answer that was not among its word's offers.
    pub(super) fn unoffered_lemma<'a>(&self, editor: &Editor, span: &'a Span) -> Option<&'a str> {
        let is_offered = find(Target::of(span).entries(editor), span.feature(SENSE)?).is_some();
        span.feature(LEMMA).filter(|_| !is_offered && !is_outside_inventory(span))
    }

    /// Whether the entries are too long to share the digits, and are shown one at a time.
    pub(super) fn has_tabs(&self, entries: &[Entry]) -> bool {
        let senses: usize = entries.iter().map(|entry| entry.senses.len()).sum();
        entries.len() > 1 && senses > PAGE && self.filter.is_empty()
    }

    pub(super) fn choices<'a>(&'a self, editor: &'a Editor) -> Vec<Choice<'a>> {
        let (entries, filter, mut choices) = (self.entries(editor), self.filter.to_lowercase(), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            for sense in entry.senses.iter().filter(|_| index == self.tab || !self.has_tabs(entries)) {
                let mut said = format!("{} {} {}", entry.pos, sense.id, sense.gloss);
                sense.examples.iter().for_each(|example| said = format!("{said} {example}"));
                let said = said.to_lowercase();
                if filter.split_whitespace().all(|word| said.contains(word)) {
                    choices.push((entry, sense));
                }
            }
        }
        choices
    }

    /// Turns the list to the current answer.
    pub(super) fn show_answer(&mut self, editor: &Editor) {
        let id = self.target.answer(editor).and_then(|span| span.feature(SENSE));
        let is_it = |sense: &Sense| Some(sense.id.as_str()) == id;
        self.tab = self.entries(editor).iter().position(|entry| entry.senses.iter().any(is_it)).unwrap_or(0);
        self.page = self.choices(editor).iter().position(|(_, sense)| is_it(sense)).unwrap_or(0) / PAGE;
        self.highlighted = None;
    }

    /// Asks for the lemma of an answer whose gloss is not at hand.
    pub(super) fn want_gloss(&mut self, editor: &Editor, span: &Span) {
        let Some(lemma) = self.unoffered_lemma(editor, span).map(String::from) else { return };
        if !self.wanted.contains(&lemma) && self.found.iter().all(|(known, _)| *known != lemma) {
            self.wanted.push(lemma);
        }
    }

    pub(super) fn gloss<'a>(&'a self, entries: &'a [Entry], span: &Span) -> Option<&'a str> {
        let id = span.feature(SENSE)?;
        let choice =
            find(entries, id).or_else(|| self.found.iter().find_map(|(_, entries)| find(entries, id)));
        Some(choice?.1.gloss.as_str()).filter(|gloss| !gloss.is_empty())
    }

    /// Its sense, with the gloss.
    pub(super) fn say(&self, editor: &Editor, span: &Span) -> String {
        match self.gloss(Target::of(span).entries(editor), span) {
            Some(gloss) => format!("{gloss} ({})", sense_names(span)),
            None => sense_names(span),
        }
    }

    pub(super) fn name(&self, editor: &Editor, target: Target) -> String {
        piece(&self.words, target.range, target.morpheme)
            .map_or(editor.passage.text(target.range), String::from)
    }

    pub(super) fn receive(&mut self, editor: &Editor, lemma: &str, found: Option<&[Entry]>) -> Outcome {
        self.wanted.retain(|wanted| wanted != lemma);
        let is_awaited = self.field == Some(Field::Lemma) && self.typed.trim() == lemma;
        match found {
            Some([]) if is_awaited => self.note = format!("The inventory has no \"{lemma}\"."),
            None if is_awaited => self.note = "The inventory could not be reached. Enter tries again.".into(),
            Some([]) | None => {}
            Some(entries) => {
                self.found.push((lemma.into(), entries.to_vec()));
                if is_awaited {
                    (self.lemma, self.field, self.note) =
                        (Some(lemma.into()), None, format!("Senses of {lemma}"));
                }
                if self.field.is_none() && self.highlighted.is_none() {
                    self.show_answer(editor);
                }
            }
        }
        quietly()
    }

    /// Takes the sense at this place in the list. `as_well` adds it to those that are accepted, or takes it away.
    pub(super) fn choose(&mut self, editor: &mut Editor, index: usize, as_well: bool) -> Outcome {
        let choices = self.choices(editor);
        let &(entry, sense) = choices.get(index).ok_or("No sense has that number.")?;
        let standing = self.target.answer(editor).filter(|span| !is_outside_inventory(span));
        let mut span = self.span(Some(entry), &sense.id);
        let Some(standing) = standing else { return self.answer(editor, span, !as_well) };
        let (mut others, mut was_there) = (String::new(), false);
        for other in standing.feature(OTHER_SENSES).unwrap_or_default().split_whitespace() {
            was_there |= other == sense.id;
            if other != sense.id && (as_well || standing.feature(LEMMA) == span.feature(LEMMA)) {
                others = others + " " + other;
            }
        }
        if as_well {
            span = standing.clone();
            if !was_there && span.feature(SENSE) != Some(&sense.id) {
                others = others + " " + &sense.id;
            }
        }
        span.set_feature(OTHER_SENSES, others.trim());
        self.answer(editor, span, !as_well)
    }

    /// It has no lemma, so that two people who find nothing agree wherever each has looked.
    pub(super) fn choose_none(&mut self, editor: &mut Editor) -> Outcome {
        self.answer(editor, self.span(None, NOT_IN_INVENTORY), true)
    }

    pub(super) fn take_typed_sense(&mut self, editor: &mut Editor) -> Outcome {
        let id = self.typed.trim();
        if id.is_empty() || id.contains(char::is_whitespace) {
            self.note = "A sense is named by one word with no spaces, such as bank.01.".into();
            return Err(String::new());
        }
        let span = self.span(find(self.entries(editor), id).map(|(entry, _)| entry), id);
        self.answer(editor, span, true)
    }

    fn span(&self, entry: Option<&Entry>, id: &str) -> Span {
        let mut span = Span { morpheme: self.target.morpheme, ..Span::new(self.target.range, SENSE) };
        span.set_feature(SENSE, id);
        if let Some(entry) = entry {
            span.set_feature(LEMMA, &entry.lemma);
            span.set_feature(POS, &entry.pos);
        }
        span
    }

    fn answer(&mut self, editor: &mut Editor, span: Span, goes_on: bool) -> Outcome {
        let target = self.target;
        editor.edit(&|work| {
            work.spans.retain(|other| Target::of(other) != target);
            work.spans.push(span.clone());
        })?;
        let said = format!("{}: {}. ", self.name(editor, target), self.say(editor, &span));
        if !goes_on {
            return Ok(said);
        }
        if editor.review.is_some() {
            self.move_to(editor, target);
            return Ok(said + turn_to_open_dispute(self, editor).unwrap_or_default().trim_start_matches(". "));
        }
        let stops = self.stops(editor);
        let mut later = stops.iter().skip_while(|stop| stop.target != target).skip(1);
        let next = later.find(|stop| stop.is_open || stop.answer.is_some() && !stop.entries.is_empty());
        let next = next.map(|stop| stop.target);
        self.move_to(editor, next.unwrap_or(target));
        Ok(said + &if next.is_some() { self.announce(editor) } else { super::view::progress(&stops) })
    }

    pub(super) fn clear(&mut self, editor: &mut Editor) -> Outcome {
        let target = self.target;
        target.answer(editor).ok_or("There is no answer here to clear.")?;
        editor.edit(&|work| work.spans.retain(|span| Target::of(span) != target))?;
        Ok(format!("{} cleared", self.name(editor, target)))
    }
}

fn find<'a>(entries: &'a [Entry], id: &str) -> Option<Choice<'a>> {
    entries.iter().find_map(|entry| Some((entry, entry.senses.iter().find(|sense| sense.id == id)?)))
}
