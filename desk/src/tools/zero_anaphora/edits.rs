//! Inserting and removing dropped words.

use std::cell::RefCell;

use goldlens_drawing::zero_anaphora::Target;
use goldlens_model::{Arc, Offset, Range, Schema, Span, Task};

use super::ZeroAnaphoraTool;
use crate::editor::{Editor, Outcome};
use crate::tools::Tool;

const REMEMBERED: usize = 200;
const RECALLED: usize = 3;
/// The digits.
const KEYS: usize = 10;

thread_local! {
    /// The antecedents that this person has given since the page was opened, by document, in its offsets.
    static GIVEN: RefCell<Vec<(String, Range)>> = RefCell::default();
}

/// The latest of those that lie in the task's context, which starts at `origin`.
pub fn recalled(task: &Task, origin: Offset) -> Vec<Range> {
    let context = Range { start: origin, end: Offset::ZERO };
    GIVEN.with_borrow(|given| {
        let here = given.iter().rev().filter(|given| given.0 == task.document);
        here.map(|given| given.1.shifted(-task.start))
            .filter(|&at| context.contains(at))
            .take(RECALLED)
            .collect()
    })
}

fn remember(task: &Task, antecedent: Range) {
    let new = (task.document.clone(), antecedent.shifted(task.start));
    GIVEN.with_borrow_mut(|given| {
        given.retain(|old| *old != new);
        given.drain(..given.len().saturating_sub(REMEMBERED));
        given.push(new);
    });
}

impl ZeroAnaphoraTool {
    /// Inserts the dropped word at the predicate, unless it is there, and says what it stands for.
    pub(super) fn point(&mut self, editor: &mut Editor, target: &Target) -> Outcome {
        let gap = Range { start: self.word.start, end: self.word.start };
        let known = self.dropped(editor).map(|index| editor.spans()[index].clone());
        let dropped = known.unwrap_or_else(|| Span::new(gap, self.kind(editor)));
        if let Target::Words(words) = target
            && words.start < Offset::ZERO
            && words.end > Offset::ZERO
        {
            return Err("An antecedent lies in this sentence or before it, not across its start.".into());
        }
        let fitting = fitting_labels(&editor.schema, &dropped.label, target);
        let (label, end) =
            fitting.ok_or_else(|| format!("This layer lets no {} stand for that.", dropped.label))?;
        editor.edit(&|work| {
            let from = work.intern(dropped.clone());
            let to = match target {
                Target::Words(words) => work.intern(Span::new(*words, &end)),
                Target::Referent(name) => name.clone(),
            };
            work.arcs.retain(|arc| arc.from != from);
            work.arcs.push(Arc { from, to, label: label.clone() });
        })?;
        if let Target::Words(words) = target {
            remember(&editor.task, *words);
        }
        // Those that are no longer used give up their keys once there are none to spare.
        if self.offers(editor).len() > KEYS {
            self.used.retain(|&range| editor.spans().iter().any(|span| span.range() == range));
        }
        self.go_to(editor, self.word);
        Ok(self.describe_word(editor))
    }

    pub(super) fn remove(&mut self, editor: &mut Editor) -> Outcome {
        let any = || editor.spans().iter().position(|span| self.is_here(span));
        let index = self.dropped(editor).or_else(any).ok_or("Nothing is inserted at this word.")?;
        let kind = editor.spans()[index].label.clone();
        editor.edit(&|work| drop(work.spans.remove(index)))?;
        self.go_to(editor, self.word);
        Ok(format!("Removed the dropped {kind}"))
    }
}

/// The first arc label, with the label of its end, that the schema allows from this kind of dropped word.
fn fitting_labels(schema: &Schema, kind: &str, target: &Target) -> Option<(String, String)> {
    let rules = &schema.constraints;
    let ends: Vec<&String> = match target {
        Target::Referent(name) => vec![name],
        Target::Words(_) => {
            let labels = schema.usable_labels().map(|label| &label.name);
            let is_end = |name: &&String| rules.attached.contains(name) || rules.attached.is_empty();
            labels.filter(|name| !rules.one_arc_from.contains(name)).filter(is_end).collect()
        }
    };
    schema.usable_arc_labels().find_map(|label| {
        let end = ends.iter().find(|end| rules.allows_arc(&label.name, kind, end))?;
        Some((label.name.clone(), (*end).clone()))
    })
}
