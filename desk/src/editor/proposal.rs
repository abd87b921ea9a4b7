//! Deciding on suggestions that make sense only as a whole, such as a tree.

use super::{Editor, Outcome};
use crate::undo::Work;

impl Editor {
    /// Whether the work is a system's proposal that nobody has taken up.
    pub fn is_proposed(&self) -> bool {
        self.proposal.is_some() && self.undecided() > 0
    }

    /// Keeps the proposal as one's own work, or starts from nothing.
    pub fn decide_proposal(&mut self, keep: bool) -> Outcome {
        if !self.is_proposed() {
            return Ok(String::new());
        }
        let annotation = if keep { &self.work.annotation } else { &self.untouched }.clone();
        self.replace(Work { annotation, decided: vec![true], notes: Vec::new() });
        Ok(if keep { "Suggestion accepted" } else { "Suggestion cleared" }.into())
    }

    pub fn recall_proposal(&mut self) -> Outcome {
        let annotation = self.proposal.clone().ok_or("")?;
        self.replace(Work { annotation, decided: vec![false], notes: Vec::new() });
        Ok("The suggestion is back".into())
    }
}
