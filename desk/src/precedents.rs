//! Which words a reviewer would look up in the gold, and what has been looked up.

use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{Dispute, Precedents, Range, Schema, Span, Task, diff, nests};

use crate::adjudication::marks;
use crate::editor::Editor;

/// Disputes, or mentions, that are looked up before the reviewer reaches them.
const AHEAD: usize = 2;
/// Different words that are shown for one dispute.
const SIDES: usize = 4;
const CAPACITY: usize = 64;
/// Comparing more spans than this, for a task that is not yet open, would hold up the keys.
const FEW_SPANS: usize = 200;

/// A task, and words of its text.
pub type Subject = (i64, Range);

#[derive(Default)]
pub struct PrecedentCache {
    entries: Vec<Entry>,
}

struct Entry {
    subject: Subject,
    /// `None` until the server has answered, and where it could not.
    found: Option<Precedents>,
    is_pending: bool,
    /// It is still shown, and is asked for again.
    is_stale: bool,
}

pub enum Lookup<'a> {
    Pending,
    Failed,
    Found(&'a Precedents),
}

impl PrecedentCache {
    pub fn get(&self, subject: Subject) -> Lookup<'_> {
        match self.entries.iter().find(|entry| entry.subject == subject) {
            Some(Entry { found: Some(found), .. }) => Lookup::Found(found),
            Some(Entry { is_pending: false, .. }) => Lookup::Failed,
            _ => Lookup::Pending,
        }
    }

    pub fn pending(&self) -> usize {
        self.entries.iter().filter(|entry| entry.is_pending).count()
    }

    /// Whether to ask the server now. If so, `finish` must follow.
    pub fn begin(&mut self, subject: Subject, may_refresh: bool) -> bool {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.subject == subject) {
            let is_due = entry.is_stale && may_refresh && !entry.is_pending;
            if is_due {
                (entry.is_pending, entry.is_stale) = (true, false);
            }
            return is_due;
        }
        if self.entries.len() == CAPACITY {
            self.entries.remove(0);
        }
        self.entries.push(Entry { subject, found: None, is_pending: true, is_stale: false });
        true
    }

    pub fn finish(&mut self, subject: Subject, found: Option<Precedents>) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.subject == subject) {
            (entry.found, entry.is_pending) = (found.or(entry.found.take()), false);
        }
    }

    /// For when the gold may have changed, as by the reviewer's own last ruling.
    pub fn expire(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_stale = true);
    }

    pub fn retry_failed(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_stale |= entry.found.is_none());
    }
}

/// The words that each side marks.
fn sides(dispute: &Dispute) -> Vec<Range> {
    // A word's head is disputed, and not the word.
    let mut sides = Vec::from_iter(
        matches!(dispute.subject, goldlens_model::Subject::ArcsInto(_)).then_some(dispute.range),
    );
    for range in dispute.options.iter().flat_map(|option| nests(&option.spans)).map(|nest| nest.outer.range())
    {
        sides.extend(Some(range).filter(|range| !sides.contains(range)));
    }
    sides.truncate(SIDES);
    sides
}

/// The words and the labels that are in question now: of the selected mention, or else of the dispute.
pub fn in_question<'a>(editor: &'a Editor) -> (Vec<Range>, Vec<&'a str>) {
    let dispute = editor.review.as_ref().and_then(|review| review.dispute());
    let mention = editor.current().map(|index| &editor.spans()[index]).filter(|_| editor.is_review());
    let of_span = |span: &'a Span| match editor.has_tool() {
        true => span.segments(MORPHEMES).iter().map(|segment| segment.tag.as_str()).collect(),
        false => vec![span.label.as_str()],
    };
    match (mention, dispute) {
        (Some(span), _) if dispute.is_none_or(|dispute| !dispute.range.overlaps(span.range())) => {
            (vec![span.range()], of_span(span))
        }
        (_, Some(dispute)) => {
            let arcs = dispute.options.iter().flat_map(|option| &option.arcs);
            let of_arcs = arcs.map(|arc| editor.schema.split_subtype(&arc.label).0);
            (sides(dispute), marks(dispute).flat_map(of_span).chain(of_arcs).collect())
        }
        _ => Default::default(),
    }
}

/// The words that will be in question next.
pub fn ahead(editor: &Editor) -> Vec<Range> {
    if let Some(review) = &editor.review {
        let later = review.diff.disputes.iter().zip(&editor.work().decided).skip(review.at + 1);
        return later
            .filter(|(_, decided)| !**decided)
            .take(AHEAD)
            .flat_map(|(next, _)| sides(next))
            .collect();
    }
    let later = editor.current().filter(|_| editor.is_review()).map(|index| &editor.spans()[index + 1..]);
    later.unwrap_or_default().iter().take(AHEAD).map(|span| span.range()).collect()
}

/// The words that will be in question when `task` is opened.
pub fn first_in_question(schema: &Schema, task: &Task) -> Vec<Range> {
    if task.versions.len() < 2 || task.versions.iter().any(|version| version.spans.len() > FEW_SPANS) {
        return Vec::new();
    }
    diff(schema, &task.versions).disputes.first().map(sides).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{review, schema, task};

    #[test]
    fn a_boundary_dispute_asks_about_the_words_of_each_side() {
        let editor = Editor::new(review(&["[a b|LOC] [c|PER]", "a [b|LOC] [c|ORG]"]), schema());
        let (mut words, labels) = in_question(&editor);
        words.sort();
        assert_eq!((words, labels), (vec![Range::new(0, 3), Range::new(2, 3)], vec!["LOC"; 2]));
        assert_eq!(ahead(&editor), [Range::new(4, 5)]);
    }

    #[test]
    fn an_annotator_asks_about_nothing() {
        let mut editor = Editor::new(task("a b"), schema());
        editor.select(Range::new(0, 1));
        editor.label("PER").unwrap();
        assert_eq!((in_question(&editor).0, ahead(&editor)), (vec![], vec![]));
    }

    #[test]
    fn a_stale_answer_stays_on_show_while_it_is_asked_for_again() {
        let (mut cache, subject) = (PrecedentCache::default(), (1, Range::new(0, 1)));
        assert!(cache.begin(subject, true) && !cache.begin(subject, true));
        cache.finish(subject, Some(Precedents::default()));
        cache.expire();
        assert!(!cache.begin(subject, false) && cache.begin(subject, true));
        cache.finish(subject, None);
        assert!(matches!(cache.get(subject), Lookup::Found(_)) && !cache.begin(subject, true));
    }
}
