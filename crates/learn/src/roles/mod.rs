//! Learns roles.

use goldlens_model::{Annotation, Document, Range};
use serde::{Deserialize, Serialize};

use crate::training::{Failure, Knowledge, Learner, Training};

#[derive(Serialize, Deserialize)]
pub struct Roles {}

impl Learner for Roles {
    fn train(_training: &mut Training) -> Result<Self, Failure> {
        Ok(Roles {})
    }

    fn predict(
        &self,
        _document: &Document,
        _within: Range,
        _knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        Ok(Annotation::default())
    }
}
