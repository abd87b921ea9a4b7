//! What every learner is given.

use std::fmt;
use std::sync::Arc;

use goldlens_model::{Annotation, Document, Range, SenseOffer};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

/// A knowledge base's names. Given a sentence's words, it finds each name as its first word, the word after its
/// last, and its entity's coarse type.
pub type Names = Arc<dyn Fn(&[&str]) -> Vec<(usize, usize, String)> + Send + Sync>;

/// A frozen encoder. For each sentence, it gives the words' vectors one after another.
pub type WordVectors = Arc<dyn Fn(&[&[&str]]) -> Result<Vec<Vec<f32>>, String> + Send + Sync>;

/// What a model may draw on besides the documents, both when it learns and when it annotates.
#[derive(Clone, Default)]
pub struct Knowledge {
    pub names: Option<Names>,
    pub word_vectors: Option<WordVectors>,
    /// What a sense inventory has for the words in a range of a document.
    pub senses: Option<SenseOffers>,
}

pub type SenseOffers = Arc<dyn Fn(&Document, Range) -> Vec<SenseOffer> + Send + Sync>;

pub struct Training<'a> {
    /// Only what a layer covers is learnt from.
    pub documents: &'a [Document],
    pub knowledge: &'a Knowledge,
    pub seed: u64,
    /// Is told the share that is done, many times a second, and stops the training by returning false.
    pub progress: &'a mut dyn FnMut(f64) -> bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Stopped,
    /// For people.
    Because(String),
}

/// One kind of layer's model.
pub(crate) trait Learner: Sized {
    fn train(training: &mut Training) -> Result<Self, Failure>;

    /// Annotates the sentences in `within`, with a confidence on each span, and with ids that are unique in the
    /// result. It reads the layers that its kind builds on, and never its own.
    fn predict(
        &self,
        document: &Document,
        within: Range,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure>;
}

impl Training<'_> {
    pub(crate) fn random(&self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed)
    }

    pub(crate) fn report(&mut self, share: f64) -> Result<(), Failure> {
        (self.progress)(share).then_some(()).ok_or(Failure::Stopped)
    }

    /// Gives `learn` each example with the number of the pass, in a new order every time. `shares` is the part of
    /// the whole training that this is.
    pub(crate) fn passes<T>(
        &mut self,
        shares: std::ops::Range<f64>,
        passes: usize,
        examples: &[T],
        mut learn: impl FnMut(&T, usize),
    ) -> Result<(), Failure> {
        let (mut random, mut order) = (self.random(), (0..examples.len()).collect::<Vec<_>>());
        for pass in 0..passes {
            order.shuffle(&mut random);
            for (done, &example) in order.iter().enumerate() {
                let share = (pass as f64 + done as f64 / order.len() as f64) / passes as f64;
                self.report(shares.start + share * (shares.end - shares.start))?;
                learn(&examples[example], pass);
            }
        }
        Ok(())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Failure::Stopped => "the training was stopped",
            Failure::Because(reason) => reason,
        })
    }
}

impl std::error::Error for Failure {}
