//! The rules of the workflow, as pure functions: what a unit waits for, who may take it, and which of the
//! waiting units a person gets. Storage only carries these out.

mod choice;
mod queue;
mod state;
mod team;

pub(crate) use choice::{Bucket, choose, draw, needs_colleagues, rank};
pub(crate) use queue::{People, Queue};
pub(crate) use state::{Author, BaseWait, Phase, UnitState};
pub use team::{Adjudicators, Roles};
pub(crate) use team::{Languages, Team, routing_language};

pub type AccountId = i64;
