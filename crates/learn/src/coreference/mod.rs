//! Learns coreference: to find mentions, to label them, and to chain them.

pub(crate) mod edges;
mod finder;
mod labeller;
mod linker;
mod mentions;
mod pairs;
pub(crate) mod passage;
pub(crate) mod phrases;
pub(crate) mod ranking;
mod resolver;
#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;
pub(crate) mod views;

use goldlens_model::{Annotation, Document, LayerKind, Range};
use serde::{Deserialize, Serialize};

use self::resolver::Resolver;
use self::views::Views;
use crate::training::{Failure, Knowledge, Learner, Training};

#[derive(Serialize, Deserialize)]
pub struct Coreference(Views<Resolver>);

impl Learner for Coreference {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        Views::train(training, LayerKind::Coreference, Resolver::train).map(Coreference)
    }

    fn predict(&self, document: &Document, within: Range, _: &Knowledge) -> Result<Annotation, Failure> {
        let (bases, resolver) = self.0.choose(document, within);
        Ok(resolver.annotate(&resolver.read(document, within, bases)))
    }
}

impl Coreference {
    /// Chains the given mentions that lie in `within`. Only their places and labels are read, and it guesses for
    /// itself the type of one that is labelled `mention`.
    pub(crate) fn complete(
        &self,
        document: &Document,
        within: Range,
        given: &Annotation,
        _: &Knowledge,
    ) -> Result<Annotation, Failure> {
        let (bases, resolver) = self.0.choose(document, within);
        let given = given.spans.iter().filter(|span| within.contains(span.range()));
        Ok(resolver.complete(&resolver.read(document, within, bases), given))
    }
}
