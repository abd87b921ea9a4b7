//! One unit's way from fresh to gold.

use goldlens_model::Stage;
use serde::{Deserialize, Serialize};

use super::{AccountId, People, Queue};
use crate::linking::SameLinks;

/// After this many skips at one stage, a unit goes to a manager.
const SKIP_LIMIT: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UnitState {
    /// How many people annotate it.
    pub wanted: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Phase,
    /// How often it was reopened.
    #[serde(skip_serializing_if = "is_default")]
    pub round: u32,
    /// Goes up whenever what a reviewer would see changes, so that a stale review cannot count.
    #[serde(skip_serializing_if = "is_default")]
    pub turn: u32,
    /// Who holds a lease to annotate it.
    #[serde(skip_serializing_if = "is_default")]
    pub working: Vec<AccountId>,
    /// Whose versions count in this round.
    #[serde(skip_serializing_if = "is_default")]
    pub authors: Vec<Author>,
    /// The cross-check that disputes the agreed version.
    #[serde(skip_serializing_if = "is_default")]
    pub challenge: Option<Author>,
    /// Who holds a lease to review, decide or correct it.
    #[serde(skip_serializing_if = "is_default")]
    pub reviewer: Option<AccountId>,
    /// A reviewer has had it in this round, which ends revising.
    #[serde(skip_serializing_if = "is_default")]
    pub taken: bool,
    /// A lease has lapsed, so someone may have a draft to come back to.
    #[serde(skip_serializing_if = "is_default")]
    pub lapsed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub skips: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub skippers: Vec<AccountId>,
    /// Who has seen other people's answers, and so cannot annotate it.
    #[serde(skip_serializing_if = "is_default")]
    pub seen: Vec<AccountId>,
    /// Who has ever annotated it, and so cannot review it.
    #[serde(skip_serializing_if = "is_default")]
    pub annotators: Vec<AccountId>,
    /// Where it goes on if its withdrawn document is restored.
    #[serde(skip_serializing_if = "is_default")]
    pub resumes: Option<Phase>,
    /// The units that it took the place of when a break was mended, and those that took its own.
    #[serde(skip_serializing_if = "is_default")]
    pub replaces: Vec<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub replaced_by: Vec<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub base: BaseWait,
    /// Who has changed the gold that it builds on, since work on it began.
    #[serde(skip_serializing_if = "is_default")]
    pub base_changed_by: Option<AccountId>,
    #[serde(skip_serializing_if = "is_default")]
    pub same_links: SameLinks,
}

/// Whether it waits for the gold of another layer. Work that has begun goes on in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BaseWait {
    #[default]
    Over,
    Unchecked,
    Waiting,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Author {
    pub account: AccountId,
    pub task: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    #[default]
    Annotate,
    Agreed,
    Disputed,
    /// Disputed, and every judge is barred from it, so any member may decide.
    OpenDispute,
    /// Disputed, and passed to a judge.
    Escalated,
    Gold,
    /// No longer part of the corpus. Its record stays.
    Withdrawn,
}

impl UnitState {
    pub fn fresh(wanted: u32) -> UnitState {
        UnitState { wanted, ..UnitState::default() }
    }

    pub fn queue(&self) -> Queue {
        match self.phase {
            Phase::Gold => Queue::Gold,
            Phase::Withdrawn => Queue::Withdrawn,
            Phase::Agreed if self.reviewer.is_some() => Queue::Checking,
            _ if self.reviewer.is_some() => Queue::Judging,
            Phase::Annotate if !self.has_free_slot() => Queue::Annotating,
            _ if self.skips >= SKIP_LIMIT => Queue::SetAside,
            Phase::Annotate if self.partners().next().is_some() => Queue::HalfDone,
            Phase::Annotate => match self.base {
                BaseWait::Over => Queue::Fresh,
                BaseWait::Unchecked => Queue::Unchecked,
                BaseWait::Waiting => Queue::Waiting,
            },
            _ => self.review_queue(),
        }
    }

    /// The queue that decides who may review it, whether or not it is waiting there now.
    pub fn review_queue(&self) -> Queue {
        match self.phase {
            Phase::Agreed => Queue::Agreed,
            Phase::OpenDispute => Queue::OpenDispute,
            Phase::Escalated => Queue::Escalated,
            _ => Queue::Disputed,
        }
    }

    /// Who may not take it from its queue. For a half-done unit, the first is the partner.
    pub fn people(&self) -> People {
        let (first, mut others): (Vec<_>, Vec<_>) = match self.queue().stage() {
            None => return People::default(),
            Some(Stage::Annotate) => (self.partners().collect(), self.seen.clone()),
            Some(_) => (Vec::new(), self.unfit_reviewers().collect()),
        };
        others.extend(&self.skippers);
        others.retain(|account| !first.contains(account));
        others.sort_unstable();
        others.dedup();
        People([first, others].concat())
    }

    /// The stage of the next task, whoever may take it.
    pub fn stage(&self) -> Option<Stage> {
        match self.phase {
            Phase::Annotate => Some(Stage::Annotate),
            Phase::Agreed => Some(Stage::CrossCheck),
            Phase::Disputed | Phase::OpenDispute | Phase::Escalated => Some(Stage::Adjudicate),
            Phase::Gold | Phase::Withdrawn => None,
        }
    }

    /// Who has annotated it in this round, or is doing so.
    pub fn partners(&self) -> impl Iterator<Item = AccountId> {
        self.authors.iter().map(|author| author.account).chain(self.working.iter().copied())
    }

    pub fn is_begun(&self) -> bool {
        self.resumes.unwrap_or(self.phase) != Phase::Annotate || self.partners().next().is_some()
    }

    pub fn barred_annotators(&self) -> Vec<AccountId> {
        self.partners().chain(self.seen.iter().chain(&self.skippers).copied()).collect()
    }

    pub fn unfit_reviewers(&self) -> impl Iterator<Item = AccountId> {
        let challenger = self.challenge.filter(|_| self.phase != Phase::Gold);
        self.annotators.iter().copied().chain(challenger.map(|challenge| challenge.account))
    }

    fn has_free_slot(&self) -> bool {
        self.partners().count() < self.wanted as usize
    }

    /// What a task at this stage must match to count.
    pub fn turn_for(&self, stage: Stage) -> u32 {
        if stage == Stage::Annotate { self.round } else { self.turn }
    }

    /// Why this person cannot take up the stage now, if they cannot. It is what no manager can override.
    pub fn refusal(&self, account: AccountId, stage: Stage) -> Option<&'static str> {
        if self.phase == Phase::Withdrawn {
            return Some(if self.replaced_by.is_empty() {
                "its document was withdrawn"
            } else {
                "its break was mended, and another unit has its place"
            });
        }
        let reasons = match stage {
            Stage::Annotate => [
                (
                    self.partners().any(|partner| partner == account),
                    "the same person cannot annotate a unit twice",
                ),
                (
                    self.phase != Phase::Annotate || self.reviewer.is_some() || !self.has_free_slot(),
                    "the unit already has all the annotators that it needs",
                ),
                (self.seen.contains(&account), "someone who has seen a unit's answers cannot annotate it"),
            ],
            _ => [
                (self.annotators.contains(&account), "nobody reviews a unit that they annotated"),
                (self.unfit_reviewers().any(|unfit| unfit == account), "nobody settles their own dispute"),
                (self.reviewer.is_some(), "someone else is reviewing the unit"),
            ],
        };
        reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
    }

    pub fn claim(&mut self, account: AccountId, stage: Stage) {
        if stage == Stage::Annotate {
            self.working.push(account);
        } else {
            self.reviewer = Some(account);
            self.taken |= self.phase != Phase::Annotate;
            self.show_to(account);
        }
    }

    /// Frees the slot of a lease that ends without a submission.
    pub fn release(&mut self, account: AccountId, stage: Stage) {
        self.lapsed = true;
        match stage {
            Stage::Annotate => self.working.retain(|holder| *holder != account),
            _ => self.reviewer = None,
        }
    }

    /// Skipping a task that the unit has left behind says nothing about the stage that it is at now.
    pub fn skip(&mut self, account: AccountId, stage: Stage, turn: u32) {
        self.skips += u32::from(self.stage() == Some(stage) && self.turn_for(stage) == turn);
        add(&mut self.skippers, account);
    }

    pub fn show_to(&mut self, account: AccountId) {
        add(&mut self.seen, account);
    }

    /// Records a version by someone who holds a slot.
    pub fn annotate(&mut self, author: Author) {
        self.working.retain(|holder| *holder != author.account);
        self.authors.push(author);
        self.note_annotator(author.account);
        self.note_new_version();
    }

    pub fn note_new_version(&mut self) {
        self.turn += 1;
    }

    pub fn note_annotator(&mut self, account: AccountId) {
        add(&mut self.annotators, account);
    }

    pub fn is_fully_annotated(&self) -> bool {
        self.authors.len() >= self.wanted as usize
    }

    pub fn can_revise(&self, author: Author) -> bool {
        let is_reviewed = self.taken || self.reviewer.is_some() || self.stage().is_none();
        self.authors.contains(&author) && !is_reviewed && !self.seen.contains(&author.account)
    }

    pub fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.turn += 1;
        self.skips = 0;
        self.reviewer = None;
    }

    /// Takes it out of the corpus: for good, if it has been replaced. Its leases must have ended.
    pub fn withdraw(&mut self) {
        self.resumes = self.replaced_by.is_empty().then_some(self.phase);
        self.enter(Phase::Withdrawn);
    }

    pub fn restore(&mut self) {
        if let Some(phase) = self.resumes.take() {
            self.enter(phase);
        }
    }

    /// Starts a new round. Those who saw the old answers stay barred from annotating, and those who gave them
    /// from reviewing.
    pub fn reopen(&mut self) {
        self.enter(Phase::Annotate);
        self.round += 1;
        self.authors.clear();
        self.challenge = None;
        self.taken = false;
    }
}

fn add(accounts: &mut Vec<AccountId>, account: AccountId) {
    if !accounts.contains(&account) {
        accounts.push(account);
    }
}

#[cfg(test)]
mod tests;
