//! What the browser keeps for one person until the server has it. Every record has a key of its own and is
//! written whole, so tabs never overwrite each other. Two tabs may send the same record: that is harmless.

use goldlens_model::Submission;
use serde::{Deserialize, Serialize};

use crate::json::{from_json, to_json};
use crate::sitting::Kept;

/// Durable text by key, shared by the person's tabs.
pub trait Shelf {
    fn keys(&self) -> Vec<String>;
    fn get(&self, key: &str) -> Option<String>;
    fn set(&mut self, key: &str, value: &str);
    fn remove(&mut self, key: &str);
}

pub struct Outbox<S> {
    pub shelf: S,
    /// Names this tab's records.
    tab: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parcel {
    key: String,
    pub kept: Kept,
    pub about: Report,
}

/// What became of a submission, where its author needs to know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub task: i64,
    /// The address of the layer's page.
    pub home: String,
    pub excerpt: String,
    /// Refused work is back among the drafts. Otherwise it is stored, and not counted.
    pub refused: bool,
    pub reason: String,
}

impl<S: Shelf> Outbox<S> {
    /// `tab` must sort after that of any tab opened earlier.
    pub fn new(shelf: S, tab: String) -> Outbox<S> {
        Outbox { shelf, tab }
    }

    pub fn keep_draft(&mut self, kept: &Kept) {
        match kept.is_needed() {
            true => self.shelf.set(&self.draft_key(kept.task), &to_json(kept)),
            false => self.drop_draft(kept.task),
        }
    }

    pub fn drop_draft(&mut self, task: i64) {
        self.shelf.remove(&self.draft_key(task));
    }

    /// Takes over the newest work that any tab left on the task.
    pub fn adopt_draft(&mut self, task: i64) -> Option<Kept> {
        let key = self.keys(&format!("draft/{task}/")).pop()?;
        let kept = from_json(&self.shelf.get(&key)?)?;
        self.keep_draft(&kept);
        if key != self.draft_key(task) {
            self.shelf.remove(&key);
        }
        Some(kept)
    }

    /// Queues a submission. `now` is in milliseconds.
    pub fn post(&mut self, kept: Kept, about: Report, now: u64) {
        // A clock that is set back must not reorder the queue.
        let last = self.keys("outbox/").pop().and_then(|key| key.split('/').nth(1)?.parse::<u64>().ok());
        let turn = last.map_or(now, |last| now.max(last + 1));
        let task = kept.task;
        self.shelf.set(&format!("outbox/{turn:015}/{}/{task}", self.tab), &to_json(&(kept, about)));
        self.drop_draft(task);
        self.dismiss(task);
    }

    pub fn waiting(&self) -> usize {
        self.keys("outbox/").len()
    }

    pub fn holds(&self, task: i64) -> bool {
        self.keys("outbox/").iter().any(|key| key.ends_with(&format!("/{task}")))
    }

    /// The oldest submission.
    pub fn first(&self) -> Option<Parcel> {
        self.keys("outbox/").into_iter().find_map(|key| {
            let (kept, about) = from_json(&self.shelf.get(&key)?)?;
            Some(Parcel { key, kept, about })
        })
    }

    pub fn is_from_this_tab(&self, parcel: &Parcel) -> bool {
        parcel.key.split('/').nth(2) == Some(&self.tab)
    }

    /// The server has the submission; with a reason, it does not count.
    pub fn delivered(&mut self, parcel: Parcel, uncounted: Option<String>) {
        if let Some(reason) = uncounted {
            self.report(&Report { reason, ..parcel.about });
        }
        self.shelf.remove(&parcel.key);
    }

    /// Hands the work back to its author, unless another tab has dealt with it meanwhile.
    pub fn refused(&mut self, mut parcel: Parcel, reason: String) {
        if self.shelf.get(&parcel.key).is_some() {
            parcel.kept.saved = false;
            parcel.kept.work.annotation.spans.iter_mut().for_each(|span| span.text = None);
            self.keep_draft(&parcel.kept);
            self.report(&Report { reason, refused: true, ..parcel.about });
            self.shelf.remove(&parcel.key);
        }
    }

    pub fn reports(&self) -> Vec<Report> {
        let stored = self.keys("report/").into_iter().filter_map(|key| self.shelf.get(&key));
        stored.filter_map(|report| from_json(&report)).collect()
    }

    pub fn dismiss(&mut self, task: i64) {
        self.shelf.remove(&format!("report/{task}"));
    }

    fn report(&mut self, report: &Report) {
        self.shelf.set(&format!("report/{}", report.task), &to_json(report));
    }

    fn draft_key(&self, task: i64) -> String {
        format!("draft/{task}/{}", self.tab)
    }

    fn keys(&self, prefix: &str) -> Vec<String> {
        // There are few, and a full sort would add kilobytes to the bundle.
        let mut keys: Vec<String> = Vec::new();
        for key in self.shelf.keys().into_iter().filter(|key| key.starts_with(prefix)) {
            keys.insert(keys.partition_point(|earlier| *earlier < key), key);
        }
        keys
    }
}

impl Parcel {
    pub fn submission(&self) -> Submission {
        let Kept { work, lineage, rulings, schema_version, .. } = &self.kept;
        Submission {
            notes: rulings.clone(),
            schema_version: *schema_version,
            ..Submission::new(work.annotation.clone(), lineage.submitted)
        }
    }
}

/// Whether the same request may fare better later. Status 0 stands for no answer.
pub fn is_passing(status: u16) -> bool {
    !(400..500).contains(&status) || matches!(status, 401 | 408 | 429)
}

/// Milliseconds to wait after so many failures in a row.
pub fn backoff(failures: u32) -> u32 {
    (250 << failures.min(6)).min(10_000)
}

#[cfg(test)]
pub(crate) mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeMap;
    use std::rc::Rc;

    use goldlens_model::Task;

    use super::*;
    use crate::samples::{schema, task};
    use crate::sitting::Sitting;

    pub type Shared = Rc<RefCell<BTreeMap<String, String>>>;

    impl Shelf for Shared {
        fn keys(&self) -> Vec<String> {
            self.borrow().keys().rev().cloned().collect()
        }
        fn get(&self, key: &str) -> Option<String> {
            self.borrow().get(key).cloned()
        }
        fn set(&mut self, key: &str, value: &str) {
            self.borrow_mut().insert(key.into(), value.into());
        }
        fn remove(&mut self, key: &str) {
            self.borrow_mut().remove(key);
        }
    }

    fn tabs() -> [Outbox<Shared>; 2] {
        let shelf = Shared::default();
        ["1", "2"].map(|tab| Outbox::new(shelf.clone(), tab.into()))
    }

    fn post(outbox: &mut Outbox<Shared>, id: i64, now: u64) {
        let kept = Sitting::open(Task { id, ..task("a") }, schema(), None).keep();
        outbox.post(kept, Report { task: id, ..Report::default() }, now);
    }

    #[test]
    fn sends_in_order_across_tabs_whatever_the_clock_does() {
        let [mut one, mut two] = tabs();
        post(&mut two, 30, 1000);
        post(&mut one, 2, 1000);
        post(&mut two, 10, 5);
        assert!(one.holds(10) && !one.holds(0));
        for expected in [30, 2, 10] {
            let parcel = one.first().unwrap();
            assert_eq!(parcel.kept.task, expected);
            one.delivered(parcel, None);
        }
        assert_eq!((two.waiting(), two.reports()), (0, vec![]));
    }

    #[test]
    fn refused_work_comes_back_with_the_reason_until_it_is_submitted_again() {
        let [mut one, mut two] = tabs();
        post(&mut one, 7, 0);
        one.refused(one.first().unwrap(), "no".into());
        assert_eq!((two.waiting(), two.reports()[0].reason.as_str()), (0, "no"));
        assert!(!two.adopt_draft(7).unwrap().saved);
        post(&mut two, 7, 1);
        assert_eq!((one.reports(), one.adopt_draft(7)), (vec![], None));
    }

    #[test]
    fn a_late_refusal_of_what_another_tab_delivered_is_ignored() {
        let [mut one, mut two] = tabs();
        post(&mut one, 7, 0);
        let copy = two.first().unwrap();
        one.delivered(one.first().unwrap(), None);
        two.refused(copy, "stale".into());
        assert_eq!(two.reports(), []);
    }

    #[test]
    fn only_a_verdict_on_the_work_ends_the_retries() {
        assert!([0, 200, 401, 429, 500, 503].into_iter().all(is_passing));
        assert!(![403, 404, 409, 413, 422].into_iter().any(is_passing));
        assert_eq!([1, 2, 3, 99].map(backoff), [500, 1000, 2000, 10_000]);
    }
}
