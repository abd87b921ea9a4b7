//! One task from opening to leaving: how the work on the desk relates to what the server has.

use goldlens_model::{Draft, Range, RulingNote, Schema, Task};
use serde::{Deserialize, Serialize};

use crate::adjudication::version_name;
use crate::editor::{Editor, Outcome};
use crate::fingerprint::{fingerprint, hash};
use crate::relabelling::{LabelNames, Relabelling, label_names};
use crate::selection::Selection;
use crate::tools::{Input, Tool};
use crate::undo::Work;

pub struct Sitting {
    pub editor: Editor,
    pub tool: Option<Box<dyn Tool>>,
    lineage: Lineage,
    /// The editor's count of edits at the last acknowledged save; `None` for work that was never sent.
    saved_at: Option<u32>,
    /// The task as the server has it, when that is other work than this tab built on.
    pub rival: Option<Task>,
    /// Why the server will not take the draft, and the count of edits that it said so of.
    refusal: Option<(u32, String)>,
}

/// The stored state that some work builds on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    pub draft: u32,
    pub submitted: Option<u32>,
    /// Fingerprints of drafts that were sent and not acknowledged: finding one stored is no conflict.
    unanswered: Vec<u32>,
}

/// Work as the browser keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub task: i64,
    /// Tells the task from one with the same id in another database at the same address.
    text: u32,
    pub lineage: Lineage,
    /// Whether the server has the annotation. It never has what was decided against, or unsubmitted notes.
    pub saved: bool,
    pub work: Work,
    /// The words that `work.decided` is about.
    #[serde(default)]
    questions: Vec<Range>,
    /// The notes in the form that is submitted.
    #[serde(default)]
    pub rulings: Vec<RulingNote>,
    /// What the names in `work` stood for, in case a label is renamed or merged meanwhile.
    labels: LabelNames,
    pub schema_version: Option<u32>,
}

impl Sitting {
    pub fn open(task: Task, schema: Schema, kept: Option<Kept>) -> Sitting {
        let (lineage, editor) = (Lineage::of(&task), Editor::new(task, schema));
        let mut sitting =
            Sitting { editor, tool: None, lineage, saved_at: Some(0), rival: None, refusal: None };
        let Some(mut kept) = kept.filter(|kept| kept.is_for(&sitting.editor.task)) else { return sitting };
        kept.follow(&sitting.editor.schema);
        if fingerprint(&kept.work.annotation) == fingerprint(&sitting.editor.work().annotation) {
            sitting.editor.resume(kept.work, &kept.questions);
        } else if kept.saved {
            let work = Work { notes: kept.work.notes, ..sitting.editor.work().clone() };
            sitting.editor.resume(work, &sitting.editor.questions());
        } else {
            sitting.editor.resume(kept.work, &kept.questions);
            (sitting.lineage, sitting.saved_at) = (kept.lineage, None);
            sitting.compare_with(sitting.editor.task.clone());
        }
        sitting
    }

    /// Gives input to the tool. `None` where there is none, or it has no use for this.
    pub fn give(&mut self, input: Input) -> Option<Outcome> {
        let tool = self.tool.as_mut()?;
        let outcome = tool.handle(&mut self.editor, input)?;
        // A lookup may end at any time, and must not change what a note would be about.
        if !matches!(input, Input::Entries { .. }) {
            (self.editor.selection, self.editor.focus) = (tool.place(&self.editor).map(Selection::of), None);
        }
        Some(outcome)
    }

    /// Takes the tool to the dispute on show, and says what the versions say there.
    pub fn turn_tool_to_dispute(&mut self) -> String {
        let (Some(tool), Some(dispute)) = (&mut self.tool, self.editor.dispute()) else {
            return String::new();
        };
        tool.show_dispute(&self.editor, dispute);
        let said = |(version, option)| {
            format!(" {}, {}.", version_name(version), tool.describe(&self.editor, dispute, option))
        };
        dispute.options.iter().enumerate().map(said).collect()
    }

    pub fn keep(&self) -> Kept {
        Kept {
            task: self.editor.task.id,
            text: hash(&self.editor.task.text),
            lineage: self.lineage.clone(),
            saved: self.is_saved(),
            work: self.editor.work().clone(),
            questions: self.editor.questions(),
            rulings: Vec::new(),
            labels: label_names(&self.editor.schema),
            schema_version: Some(self.editor.schema.version),
        }
    }

    /// The work to submit; or else shows what stands in the way.
    pub fn finish(&mut self) -> Result<Kept, String> {
        if let Some(tool) = self.tool.as_mut().filter(|_| self.editor.undecided() == 0) {
            tool.before_submitting(&mut self.editor)?;
        }
        let annotation = self.editor.finish().inspect_err(|_| match (&mut self.tool, self.editor.focus) {
            (Some(tool), Some(at_fault)) => tool.go_to(&self.editor, self.editor.spans()[at_fault].range()),
            _ if self.editor.undecided() > 0 => drop(self.turn_tool_to_dispute()),
            _ => {}
        })?;
        let mut kept = self.keep();
        (kept.work.annotation, kept.rulings) = (annotation, self.editor.rulings()?);
        Ok(kept)
    }

    pub fn follow(&mut self, schema: Schema) {
        if let Some(rival) = &mut self.rival {
            Relabelling::between(&self.editor.schema, &schema).apply_to_task(rival);
        }
        self.editor.follow(schema);
        self.refusal = None;
    }

    pub fn is_saved(&self) -> bool {
        self.saved_at == Some(self.editor.edits())
    }

    pub fn has_stored_draft(&self) -> bool {
        self.lineage.draft > 0
    }

    pub fn is_revision(&self) -> bool {
        self.lineage.submitted.is_some()
    }

    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_ref().filter(|(edits, _)| *edits == self.editor.edits()).map(|(_, why)| why.as_str())
    }

    /// The server takes no drafts of a submitted task, so a revision stays in the browser until it is submitted.
    pub fn needs_saving(&self) -> bool {
        !self.is_saved() && !self.is_revision() && self.rival.is_none() && self.refusal().is_none()
    }

    /// The draft to send, and the count of edits that it holds.
    pub fn begin_save(&mut self) -> (Draft, u32) {
        let annotation = self.editor.work().annotation.clone();
        let sent = fingerprint(&annotation);
        if !self.lineage.unanswered.contains(&sent) {
            self.lineage.unanswered.push(sent);
        }
        (Draft { revision: self.lineage.draft, annotation }, self.editor.edits())
    }

    pub fn acknowledge(&mut self, edits: u32, revision: u32) {
        self.lineage.draft = revision;
        self.lineage.unanswered.clear();
        self.saved_at = Some(edits);
    }

    pub fn refuse(&mut self, edits: u32, reason: String) {
        self.refusal = Some((edits, reason));
    }

    /// Looks at what the server has. Says whether that has moved on from what this work builds on.
    pub fn compare_with(&mut self, stored: Task) -> bool {
        let theirs = Lineage::of(&stored);
        if (theirs.draft, theirs.submitted) == (self.lineage.draft, self.lineage.submitted) {
            return false;
        }
        let found = fingerprint(&self.editor.stored_work(&stored).annotation);
        if found == fingerprint(&self.editor.work().annotation) {
            (self.lineage, self.saved_at) = (theirs, Some(self.editor.edits()));
        } else if theirs.submitted == self.lineage.submitted && self.lineage.unanswered.contains(&found) {
            self.lineage = theirs;
        } else {
            self.rival = Some(stored);
        }
        true
    }

    /// Ends a conflict. Either way the other work is one undo away.
    pub fn resolve(&mut self, take_stored: bool) {
        let Some(stored) = self.rival.take() else { return };
        let own = self.editor.work().clone();
        self.editor.replace(self.editor.stored_work(&stored));
        (self.lineage, self.saved_at) = (Lineage::of(&stored), Some(self.editor.edits()));
        if !take_stored {
            self.editor.replace(own);
        }
    }
}

impl Lineage {
    fn of(task: &Task) -> Lineage {
        let revision = |work: &Option<Draft>| work.as_ref().map(|work| work.revision);
        let draft = revision(&task.draft).unwrap_or(0);
        Lineage { draft, submitted: revision(&task.submitted), unanswered: Vec::new() }
    }
}

impl Kept {
    pub fn is_for(&self, task: &Task) -> bool {
        self.task == task.id && self.text == hash(&task.text)
    }

    /// Gives the work today's names for its labels.
    pub fn follow(&mut self, schema: &Schema) {
        let old = std::mem::replace(&mut self.labels, label_names(schema));
        Relabelling::new(old, schema).apply(&mut self.work.annotation);
        self.schema_version = Some(schema.version);
    }

    /// Whether it says anything that the server's draft does not.
    pub fn is_needed(&self) -> bool {
        !self.saved || self.work.decided.contains(&true) || !self.work.notes.is_empty()
    }
}

#[cfg(test)]
mod tests;
