//! Learns coreference.

use goldlens_model::{Annotation, Document, Range};
use serde::{Deserialize, Serialize};

use crate::training::{Failure, Knowledge, Learner, Training};

#[derive(Serialize, Deserialize)]
pub struct Coreference {}

impl Learner for Coreference {
    fn train(_training: &mut Training) -> Result<Self, Failure> {
        Ok(Coreference {})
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
