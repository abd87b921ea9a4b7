//! Fetches the guideline and precedents. Nothing waits for these, and their failures are no trouble for the
//! work, so they go beside the queue in `sync`.

use goldlens_model::{Guideline, GuidelineChange, Range};
use leptos::prelude::document;
use wasm_bindgen_futures::spawn_local;

use super::api::{get, layer_url, post, task_url, verdict};
use super::dom::now;
use super::state::{State, peek, write};
use crate::outbox::Shelf;
use crate::precedents::{Subject, ahead, in_question};

const RETRY_MS: u64 = 10_000;
/// Leaves most of a browser's connections free for the work.
const AT_ONCE: usize = 3;
const PANEL_KEY: &str = "guideline-open";

#[derive(Default)]
pub struct Guidance {
    pub guideline: Option<Guideline>,
    /// Counts the guidelines that have arrived, so that a view can tell when it is out of date.
    pub arrivals: u32,
    pub is_open: bool,
    pub has_failed: bool,
    /// The changes that are on show, newest first.
    pub changes: Vec<GuidelineChange>,
    /// The versions of the guideline and of the schema that were last asked for.
    asked_for: Option<(u32, u32)>,
    /// The newest version whose changes were put on show, and the newest that the server knows as seen.
    shown: u32,
    seen: u32,
    is_busy: bool,
    retry_at: u64,
}

impl Guidance {
    pub fn remembered(shelf: &impl Shelf) -> Guidance {
        Guidance { is_open: shelf.get(PANEL_KEY).is_some(), ..Guidance::default() }
    }

    pub fn toggle(&mut self, shelf: &mut impl Shelf) {
        self.is_open = !self.is_open;
        if self.is_open {
            // Examples come and go without a new version.
            self.expire();
            shelf.set(PANEL_KEY, "true");
        } else {
            shelf.remove(PANEL_KEY);
        }
    }

    pub fn expire(&mut self) {
        (self.asked_for, self.retry_at) = (None, 0);
    }

    fn receive(&mut self, mut guideline: Guideline) {
        let fresh = guideline.unseen.drain(..).filter(|change| change.version > self.shown);
        self.changes.splice(..0, fresh.collect::<Vec<_>>());
        if !self.changes.is_empty() {
            self.shown = guideline.version;
        }
        self.guideline = Some(guideline);
        self.arrivals += 1;
    }
}

/// Starts whatever the task on the desk now calls for.
pub fn catch_up(state: &mut State) {
    keep_guideline(state);
    let Some(editor) = state.editor().filter(|editor| editor.is_review()) else { return };
    let of = |task: i64, words: Vec<Range>| words.into_iter().map(move |range| (task, range));
    let mut subjects: Vec<Subject> =
        of(editor.task.id, [in_question(editor).0, ahead(editor)].concat()).collect();
    subjects.extend(state.upcoming.iter().flat_map(|task| of(task.id, state.upcoming_words.clone())));
    // The last ruling is a precedent too, once the server has it.
    let may_refresh = state.outbox.waiting() == 0;
    for subject in subjects {
        if state.precedents.pending() < AT_ONCE && state.precedents.begin(subject, may_refresh) {
            spawn_local(async move {
                let (task, Range { start, end }) = subject;
                let found = get(task_url(task, &format!("/precedents?start={start}&end={end}"))).await;
                write(|state| state.precedents.finish(subject, found.ok()));
            });
        }
    }
}

fn keep_guideline(state: &mut State) {
    let Some(editor) = state.editor() else { return };
    let upcoming = state.upcoming.as_ref().map_or(0, |task| task.guideline_version);
    let wanted = (editor.task.guideline_version.max(upcoming), state.schema.version);
    let guidance = &mut state.guidance;
    if guidance.is_busy || now() < guidance.retry_at {
        return;
    }
    if guidance.asked_for.is_none_or(|asked| asked.0 < wanted.0 || asked.1 < wanted.1) {
        (guidance.is_busy, guidance.asked_for) = (true, Some(wanted));
        spawn_local(fetch_guideline());
    } else if guidance.seen < guidance.shown && !document().hidden() {
        guidance.is_busy = true;
        spawn_local(report_seen(guidance.shown));
    }
}

async fn fetch_guideline() {
    let answer = get::<Guideline>(layer_url("/guideline")).await;
    write(|State { guidance, .. }| {
        (guidance.is_busy, guidance.has_failed) = (false, answer.is_err());
        match verdict(answer) {
            Ok(Ok(guideline)) => guidance.receive(guideline),
            Ok(Err(_)) => {}
            Err(_) => (guidance.asked_for, guidance.retry_at) = (None, now() + RETRY_MS),
        }
    });
}

async fn report_seen(version: u32) {
    let answer = post(layer_url("/guideline/seen"), Some(format!("{{\"version\":{version}}}"))).await;
    peek(|State { guidance, .. }| {
        guidance.is_busy = false;
        match verdict(answer) {
            Ok(_) => guidance.seen = version,
            Err(_) => guidance.retry_at = now() + RETRY_MS,
        }
    });
}
