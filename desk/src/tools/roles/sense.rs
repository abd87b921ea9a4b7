//! The field for a predicate's sense, with what the layer's inventory offers.

use goldlens_drawing::{Element, element};
use goldlens_model::vocabulary::SENSE;
use goldlens_model::{Entry, Sense};

use super::RolesTool;
use super::edits::put_predicate;
use crate::editor::{Editor, Outcome};
use crate::keys::Press;
use crate::tools::word_row::turn_to_open_dispute;
use crate::tools::wordwise::{field, pressable};

#[derive(Default)]
pub struct SenseField {
    text: String,
    is_typed: bool,
    /// The predicate's own lemma, which is looked up until another is typed.
    own_lemma: String,
    /// What came with the task, and then what was looked up.
    known: Vec<Sense>,
    highlighted: Option<usize>,
}

impl SenseField {
    pub fn lemma(&self) -> &str {
        if self.is_typed { self.text.split('.').next().unwrap_or_default().trim() } else { &self.own_lemma }
    }

    pub fn receive(&mut self, lemma: &str, found: Option<&[Entry]>) -> Option<Outcome> {
        if lemma == self.lemma() {
            self.add(found?);
        }
        None
    }

    fn add(&mut self, entries: &[Entry]) {
        for sense in entries.iter().flat_map(|entry| &entry.senses) {
            if self.known.iter().all(|known| known.id != sense.id) {
                self.known.push(sense.clone());
            }
        }
    }

    fn offers(&self) -> Vec<&Sense> {
        self.known.iter().filter(|sense| !self.is_typed || sense.id.contains(self.text.trim())).collect()
    }

    pub fn input(&self) -> Element {
        let placeholder = if self.known.is_empty() { "such as give.01" } else { "a number, or type one" };
        field("sense", "Sense", &self.text, "offered-senses").set("placeholder", &placeholder)
    }

    pub fn list(&self) -> Element {
        let mut list = element("div", "picks short").set("id", &"offered-senses");
        for (index, sense) in self.offers().into_iter().enumerate() {
            let has_key = index < 9 && !self.is_typed;
            let pick = pressable("pick", &format!("sense{index}"))
                .class_if(self.highlighted == Some(index), "highlighted")
                .children(Vec::from_iter(has_key.then(|| element("kbd", "").text(&(index + 1).to_string()))))
                .child(element("bdi", "").text(&sense.id))
                .child(element("span", "muted").set("dir", &"auto").text(&sense.gloss));
            list = list.child(pick);
        }
        list
    }
}

impl RolesTool {
    pub(super) fn ask_sense(&mut self, editor: &Editor) -> Outcome {
        let frame = self.frame(editor);
        let disputed = self.predicate.as_ref().filter(|_| editor.review.is_some());
        let predicate = frame.as_ref().map(|frame| frame.predicate).or(disputed);
        let predicate = predicate.ok_or("First mark a predicate: go to its word and press P.")?;
        let words = self.wording(editor, predicate);
        if editor.schema.feature(SENSE).is_none() {
            return Ok(format!("Predicate {words}"));
        }
        let word = self.words.iter().find(|word| word.is_under(predicate));
        let mut field = SenseField {
            text: frame.as_ref().and_then(|frame| frame.predicate.feature(SENSE)).unwrap_or_default().into(),
            own_lemma: word
                .and_then(|word| word.segments.first())
                .map_or(&words, |first| &first.form)
                .clone(),
            ..SenseField::default()
        };
        for offer in editor.task.senses.iter().filter(|offer| offer.range.overlaps(predicate.range())) {
            if predicate.morpheme.is_none()
                || offer.morpheme.is_none()
                || offer.morpheme == predicate.morpheme
            {
                field.add(&offer.entries);
            }
        }
        let offered =
            (1..).zip(&field.known).map(|(n, sense)| format!(" {n}, {}: {}.", sense.id, sense.gloss));
        let said = format!("Predicate {words}. Its sense?{}", offered.collect::<String>());
        (self.picker, self.sense) = (None, Some(field));
        Ok(said)
    }

    /// A digit as the first thing typed takes the sense with that number.
    pub(super) fn type_sense(&mut self, editor: &mut Editor, text: &str) -> Option<Outcome> {
        let field = self.sense.as_mut()?;
        let is_offered =
            |number: &usize| !field.is_typed && (1..10).contains(number) && *number <= field.known.len();
        if let Some(number) = text.parse().ok().filter(is_offered) {
            return Some(self.take_sense(editor, Some(number - 1)));
        }
        (field.text, field.is_typed, field.highlighted) = (text.into(), !text.is_empty(), None);
        Some(Ok(String::new()))
    }

    pub(super) fn press_in_sense(&mut self, editor: &mut Editor, press: Press) -> Option<Outcome> {
        let field = self.sense.as_mut()?;
        let count = field.offers().len();
        let at = match press.name() {
            "Enter" => return self.act(editor, "take"),
            "Escape" => return self.act(editor, "cancel"),
            "ArrowDown" => field.highlighted.map_or(0, |at| at + 1).checked_rem(count)?,
            "ArrowUp" => (field.highlighted.unwrap_or(0) + count.checked_sub(1)?) % count,
            _ => return None,
        };
        field.highlighted = Some(at);
        let sense = field.offers()[at];
        Some(Ok(format!("{}: {}", sense.id, sense.gloss)))
    }

    /// The offer with this index, or else the highlighted one, or else what is typed.
    pub(super) fn take_sense(&mut self, editor: &mut Editor, offer: Option<usize>) -> Outcome {
        let (field, place) = self.sense.as_ref().zip(self.predicate.as_ref()).ok_or("")?;
        let offered = offer.or(field.highlighted).and_then(|at| field.offers().get(at).copied());
        let sense = offered.map_or(field.text.trim(), |sense| &sense.id);
        put_predicate(editor, place, Some(sense))?;
        self.close();
        let said = self.describe_frame(editor, &self.frame(editor).ok_or("")?);
        Ok(said + &turn_to_open_dispute(self, editor).unwrap_or_default())
    }
}
