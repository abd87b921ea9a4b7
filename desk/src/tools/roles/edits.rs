//! Changes to predicates and their arguments.

use goldlens_drawing::roles::{frames, stretch_of};
use goldlens_model::vocabulary::{ARGUMENT, PREDICATE, SENSE};
use goldlens_model::{Annotation, Arc, Span};

use super::{RolesTool, offered_arguments, predicate_at};
use crate::editor::{Editor, Outcome};
use crate::tools::label_picker::LabelPicker;
use crate::tools::word_row::turn_to_open_dispute;

impl RolesTool {
    /// The predicate at hand, which must be in the work.
    fn require_predicate(&self, editor: &Editor) -> Result<Span, String> {
        let lack = match editor.review {
            Some(_) => "First decide on this predicate, or mark one with P.",
            None if editor.spans().is_empty() => "First mark a predicate: go to its word and press P.",
            None => "First choose a predicate with N, or mark one with P.",
        };
        Ok(self.frame(editor).ok_or(lack)?.predicate.clone())
    }

    /// A predicate that the selection overlaps moves there, with its sense and its arguments.
    pub(super) fn mark_predicate(&mut self, editor: &mut Editor) -> Outcome {
        let mut place = self.span_over(self.selection(), PREDICATE);
        let there = editor.spans().iter().position(|span| span.label == PREDICATE && self.is_selected(span));
        match there.map(|index| (index, &editor.spans()[index])) {
            Some((_, span)) if stretch_of(&self.words, span) == Some(self.selection()) => {
                place = span.clone()
            }
            Some((index, span)) => {
                place = Span { id: span.id.clone(), features: span.features.clone(), ..place };
                editor.edit(&|annotation| annotation.spans[index] = place.clone())?;
            }
            None => put_predicate(editor, &place, None)?,
        }
        self.predicate = Some(place);
        self.ask_sense(editor)
    }

    pub(super) fn ask_role(&mut self, editor: &Editor) -> Outcome {
        self.require_predicate(editor)?;
        (self.sense, self.picker) =
            (None, Some(LabelPicker::at(self.selected_role(editor).unwrap_or_default())));
        self.describe_selection(editor).map(|words| words + ". Type its role.")
    }

    /// It takes the place of this predicate's arguments that it overlaps.
    pub(super) fn give_role(&mut self, editor: &mut Editor, role: &str) -> Outcome {
        let (predicate, selection) = (self.require_predicate(editor)?, self.selection());
        if editor.schema.usable_arc_labels().all(|label| label.name != editor.schema.split_subtype(role).0) {
            return Err(format!("This layer has no role {role}. Space finds a role by name."));
        }
        let known = self.phrases(editor).into_iter().find(|phrase| phrase.0 == selection);
        let argument = known.map_or_else(|| self.span_over(selection, ARGUMENT), |phrase| phrase.1.clone());
        (self.anchor, self.cursor) = stretch_of(&self.words, &argument).unwrap_or(selection);
        editor.edit(&|annotation| {
            let from = self.detach_selected(annotation, &predicate);
            let to = annotation.intern(argument.clone());
            annotation.arcs.push(Arc { from, to, label: role.into() });
        })?;
        self.close();
        let said = format!("{} of {}", self.describe_selection(editor)?, self.wording(editor, &predicate));
        Ok(said + &turn_to_open_dispute(self, editor).unwrap_or_default())
    }

    /// Takes the selected arguments from a predicate, and gives its id.
    fn detach_selected(&self, annotation: &mut Annotation, predicate: &Span) -> String {
        let from = annotation.intern(predicate.clone());
        let mut arcs = std::mem::take(&mut annotation.arcs);
        arcs.retain(|arc| {
            arc.from != from || !annotation.span(&arc.to).is_some_and(|to| self.is_selected(to))
        });
        annotation.arcs = arcs;
        from
    }

    /// The selected arguments of the predicate at hand, or else that predicate if it is selected.
    pub(super) fn remove(&mut self, editor: &mut Editor) -> Outcome {
        let predicate = self.require_predicate(editor)?;
        self.close();
        if let Some(said) = self.selected_role(editor).map(|role| format!("Removed {role}")) {
            editor.edit(&|annotation| drop(self.detach_selected(annotation, &predicate)))?;
            return Ok(said);
        }
        if !self.is_selected(&predicate) {
            return Err(
                "Select this predicate or one of its arguments to remove it. N goes to another.".into()
            );
        }
        editor.edit(&|annotation| annotation.spans.retain(|span| *span != predicate))?;
        Ok(format!("Removed the predicate {} with its roles", self.wording(editor, &predicate)))
    }
}

/// Adds a predicate if there is none at that place. Where only its sense was in dispute, the arguments that the
/// versions share come with it.
pub fn put_predicate(editor: &mut Editor, place: &Span, sense: Option<&str>) -> Result<(), String> {
    let disputes = editor.review.iter().flat_map(|review| &review.diff.disputes);
    let has_it = |option: &Annotation| frames(option).len() == 1 && predicate_at(option, place).is_some();
    let disputed = disputes.map(|dispute| &dispute.options).find(|options| options.iter().all(has_it));
    let is_new = predicate_at(editor.annotation(), place).is_none();
    let shared = disputed.filter(|_| is_new).map(|options| options[0].clone()).unwrap_or_default();
    editor.edit(&|annotation| {
        let from = annotation.intern(Span {
            label: PREDICATE.into(),
            features: Default::default(),
            ..place.clone()
        });
        for (argument, role) in offered_arguments(&shared) {
            let to = annotation.intern(argument.clone());
            annotation.arcs.push(Arc { from: from.clone(), to, label: role.into() });
        }
        let span = annotation.spans.iter_mut().find(|span| span.id.as_ref() == Some(&from));
        if let Some((span, sense)) = span.zip(sense) {
            span.set_feature(SENSE, sense);
        }
    })
}
