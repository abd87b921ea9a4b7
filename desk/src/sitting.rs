//! One task from opening to leaving: how the work on the desk relates to what the server has.

use goldlens_model::{Annotation, Draft, LabelId, Schema, Task};
use serde::{Deserialize, Serialize};

use crate::editor::Editor;
use crate::undo::Work;

pub struct Sitting {
    pub editor: Editor,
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
    /// Whether the server has the annotation. It never has the decisions of a review.
    pub saved: bool,
    pub work: Work,
    /// What the names in `work` stood for, in case a label is renamed or merged meanwhile.
    labels: Vec<(String, LabelId)>,
}

impl Sitting {
    pub fn open(task: Task, schema: Schema, kept: Option<Kept>) -> Sitting {
        let (lineage, editor) = (Lineage::of(&task), Editor::new(task, schema));
        let mut sitting = Sitting { editor, lineage, saved_at: Some(0), rival: None, refusal: None };
        let Some(mut kept) = kept.filter(|kept| kept.is_for(&sitting.editor.task)) else { return sitting };
        kept.rename_labels(&sitting.editor.schema);
        if fingerprint(&kept.work.annotation) == fingerprint(&sitting.editor.work().annotation) {
            sitting.editor.resume(kept.work);
        } else if !kept.saved {
            sitting.editor.resume(kept.work);
            (sitting.lineage, sitting.saved_at) = (kept.lineage, None);
            sitting.compare_with(sitting.editor.task.clone());
        }
        sitting
    }

    pub fn keep(&self) -> Kept {
        Kept {
            task: self.editor.task.id,
            text: hash(&self.editor.task.text),
            lineage: self.lineage.clone(),
            saved: self.is_saved(),
            work: self.editor.work().clone(),
            labels: self.editor.schema.usable_labels().map(|label| (label.name.clone(), label.id)).collect(),
        }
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

    fn rename_labels(&mut self, schema: &Schema) {
        for span in &mut self.work.annotation.spans {
            let id = self.labels.iter().find(|(name, _)| *name == span.label).map(|(_, id)| *id);
            if let Some(label) = id.and_then(|id| schema.label(id)) {
                span.label.clone_from(&label.name);
            }
        }
    }
}

/// Ignores the order of spans, and what the server adds to them.
fn fingerprint(annotation: &Annotation) -> u32 {
    let hashes = annotation.spans.iter().map(|span| {
        hash(&format!(
            "{} {} {}",
            span.range(),
            span.label,
            span.link.as_ref().map_or("", |link| link.as_str())
        ))
    });
    hashes.fold(0, u32::wrapping_add)
}

/// FNV-1a with a final mix, so that sums of similar inputs differ. Unlike the standard hasher it is the
/// same in every build, as stored values need.
fn hash(text: &str) -> u32 {
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let mixed = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    mixed ^ (mixed >> 13)
}

#[cfg(test)]
mod tests {
    use goldlens_model::Range;

    use super::*;
    use crate::samples::{marked, parse, review, schema, task};

    fn stored(revision: u32, work: &str) -> Task {
        let (text, annotation) = parse(work);
        Task { draft: Some(Draft { revision, annotation }), ..task(&text) }
    }

    fn edited(task: Task) -> Sitting {
        let mut sitting = Sitting::open(task, schema(), None);
        sitting.editor.select(Range::new(0, 1));
        sitting.editor.label("PER").unwrap();
        sitting
    }

    #[test]
    fn an_edit_made_while_saving_is_not_called_saved() {
        let mut sitting = edited(task("a b"));
        let (_, edits) = sitting.begin_save();
        sitting.editor.label("ORG").unwrap();
        sitting.acknowledge(edits, 1);
        assert!(sitting.needs_saving());
        assert_eq!(sitting.begin_save().0.revision, 1);
    }

    #[test]
    fn unsent_work_survives_a_reload_even_when_an_answer_was_lost() {
        let mut sitting = edited(task("a b"));
        sitting.begin_save();
        sitting.editor.label("ORG").unwrap();
        let mut reloaded = Sitting::open(stored(1, "[a|PER] b"), schema(), Some(sitting.keep()));
        assert_eq!(marked(&reloaded.editor), "[a|ORG] b");
        assert!(reloaded.needs_saving());
        assert_eq!(reloaded.begin_save().0.revision, 1);
    }

    #[test]
    fn a_conflict_waits_for_a_choice_and_loses_neither_side() {
        let sides = ["[a|PER] b", "a [b|LOC]"];
        for take_stored in [false, true] {
            let mut sitting = edited(stored(3, "a b"));
            assert!(sitting.compare_with(stored(4, sides[1])));
            assert!(!sitting.needs_saving() && !sitting.is_saved());
            sitting.resolve(take_stored);
            assert_eq!(marked(&sitting.editor), sides[usize::from(take_stored)]);
            assert_eq!(sitting.is_saved(), take_stored);
            sitting.editor.undo().unwrap();
            assert_eq!(marked(&sitting.editor), sides[usize::from(!take_stored)]);
            assert_eq!(sitting.begin_save().0.revision, 4);
        }
    }

    #[test]
    fn a_revision_is_kept_in_the_browser_only() {
        let submitted = || Task { submitted: Some(Draft { revision: 1, ..Draft::default() }), ..task("a b") };
        let reloaded = Sitting::open(submitted(), schema(), Some(edited(submitted()).keep()));
        assert_eq!(marked(&reloaded.editor), "[a|PER] b");
        assert!(!reloaded.is_saved() && !reloaded.needs_saving() && reloaded.rival.is_none());
    }

    #[test]
    fn kept_work_follows_a_renamed_label() {
        let renamed = schema().with_labels(&[(Some(1), "PERSON".into(), String::new())]).unwrap();
        let sitting = Sitting::open(task("a b"), renamed, Some(edited(task("a b")).keep()));
        assert_eq!(marked(&sitting.editor), "[a|PERSON] b");
    }

    #[test]
    fn kept_work_is_never_put_on_another_text() {
        let sitting = Sitting::open(task("x y"), schema(), Some(edited(task("a b")).keep()));
        assert_eq!(marked(&sitting.editor), "x y");
    }

    #[test]
    fn neither_stays_decided_across_a_reload() {
        let disputed = || review(&["[a|PER] [b|PER]", "[a|ORG] [b|ORG]"]);
        let mut sitting = Sitting::open(disputed(), schema(), None);
        sitting.editor.choose(None).unwrap();
        let reloaded = Sitting::open(disputed(), schema(), Some(sitting.keep()));
        assert_eq!(reloaded.editor.work().decided, [true, false]);
    }
}
