//! Learns zero anaphora.

use goldlens_model::{Annotation, Document, Range};
use serde::{Deserialize, Serialize};

use crate::training::{Failure, Knowledge, Learner, Training};

#[derive(Serialize, Deserialize)]
pub struct ZeroAnaphora {}

impl Learner for ZeroAnaphora {
    fn train(_training: &mut Training) -> Result<Self, Failure> {
        Ok(ZeroAnaphora {})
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
