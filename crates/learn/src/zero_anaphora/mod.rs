//! Learns zero anaphora: which predicates have a dropped word, and what that stands for.

mod antecedents;
mod detector;
mod extents;
mod lessons;
mod restorer;
#[cfg(test)]
mod tests;

use goldlens_model::{Annotation, Document, LayerKind, Offset, Range};
use serde::{Deserialize, Serialize};

use self::restorer::Restorer;
use crate::coreference::views::Views;
use crate::training::{Failure, Knowledge, Learner, Training};

/// How far before its sentence an antecedent may lie.
const REACH: Offset = Offset(6000);

#[derive(Serialize, Deserialize)]
pub struct ZeroAnaphora(Views<Restorer>);

impl Learner for ZeroAnaphora {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        Views::train(training, LayerKind::ZeroAnaphora, Restorer::train).map(ZeroAnaphora)
    }

    fn predict(&self, document: &Document, within: Range, _: &Knowledge) -> Result<Annotation, Failure> {
        let (bases, restorer) = self.0.choose(document, within);
        Ok(restorer.annotate(document, within, bases, None))
    }
}

impl ZeroAnaphora {
    /// Says what the given dropped words in `within` stand for. Only the places and labels of empty spans are read.
    pub(crate) fn complete(
        &self,
        document: &Document,
        within: Range,
        given: &Annotation,
        _: &Knowledge,
    ) -> Result<Annotation, Failure> {
        let (bases, restorer) = self.0.choose(document, within);
        Ok(restorer.annotate(document, within, bases, Some(given)))
    }
}
