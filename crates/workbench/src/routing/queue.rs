//! Where a unit waits, and who may not take it from there, as they are stored.

use std::fmt;

use goldlens_model::Stage;

use super::AccountId;
use crate::db::{Columns, FromRow, Value};
use crate::{Error, Result};

/// What a unit waits for. Work goes out in this order, and the numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Queue {
    /// New in a layer that requires another, and yet to be told whether it must wait.
    Unchecked = -2,
    /// For the gold of the layer that it builds on.
    Waiting = -1,
    Escalated = 0,
    Disputed = 1,
    OpenDispute = 2,
    Agreed = 3,
    HalfDone = 4,
    Fresh = 5,
    /// Skipped too often.
    SetAside = 6,
    Annotating = 7,
    Checking = 8,
    Judging = 9,
    Gold = 10,
    Withdrawn = 11,
}

impl Queue {
    const ALL: [Queue; 14] = {
        use Queue::*;
        [
            Unchecked,
            Waiting,
            Escalated,
            Disputed,
            OpenDispute,
            Agreed,
            HalfDone,
            Fresh,
            SetAside,
            Annotating,
            Checking,
            Judging,
            Gold,
            Withdrawn,
        ]
    };

    /// The stage of the task that a claim from this queue gives; `None` where nothing can be claimed.
    pub fn stage(self) -> Option<Stage> {
        match self {
            Queue::Escalated | Queue::Disputed | Queue::OpenDispute => Some(Stage::Adjudicate),
            Queue::Agreed => Some(Stage::CrossCheck),
            Queue::HalfDone | Queue::Fresh => Some(Stage::Annotate),
            _ => None,
        }
    }

    pub fn all() -> impl DoubleEndedIterator<Item = Queue> + Clone {
        Queue::ALL.into_iter()
    }
}

impl From<Queue> for Value {
    fn from(queue: Queue) -> Value {
        (queue as i64).into()
    }
}

impl FromRow for Queue {
    fn from_row(columns: &mut Columns) -> Result<Queue> {
        let number: i64 = columns.take()?;
        Queue::all().find(|queue| *queue as i64 == number).ok_or_else(|| Error::storage("unknown queue"))
    }
}

/// Accounts, stored as `,3,7,` so that SQL can look for one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct People(pub Vec<AccountId>);

impl fmt::Display for People {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|account| write!(f, ",{account}"))?;
        f.write_str(if self.0.is_empty() { "" } else { "," })
    }
}

impl FromRow for People {
    fn from_row(columns: &mut Columns) -> Result<People> {
        Ok(People(columns.take::<String>()?.split(',').filter_map(|id| id.parse().ok()).collect()))
    }
}
