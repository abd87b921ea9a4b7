//! A trained model of any kind.

use goldlens_model::{Annotation, Document, LayerKind, Range};
use serde::{Deserialize, Serialize};

use crate::coreference::Coreference;
use crate::dependencies::Dependencies;
use crate::entities::Entities;
use crate::morphology::Morphology;
use crate::roles::Roles;
use crate::senses::Senses;
use crate::sentences::{Depth, covered};
use crate::training::{Failure, Knowledge, Learner, Training};
use crate::zero_anaphora::ZeroAnaphora;

#[derive(Serialize, Deserialize)]
pub struct Model(Learnt);

#[derive(Serialize, Deserialize)]
enum Learnt {
    Entities(Box<Entities>),
    Morphology(Box<Morphology>),
    Senses(Box<Senses>),
    ZeroAnaphora(Box<ZeroAnaphora>),
    Coreference(Box<Coreference>),
    Dependencies(Box<Dependencies>),
    Roles(Box<Roles>),
}

impl Model {
    /// The same documents, knowledge and seed give the same model.
    pub fn train(kind: LayerKind, training: &mut Training) -> Result<Model, Failure> {
        if training.documents.iter().all(|document| covered(document, kind, Depth::Tokens).is_empty()) {
            return Err(Failure::Because(format!(
                "there is no text annotated with {} to learn from",
                kind.name()
            )));
        }
        Ok(Model(match kind {
            LayerKind::Entities => Learnt::Entities(Box::new(Entities::train(training)?)),
            LayerKind::Morphology => Learnt::Morphology(Box::new(Morphology::train(training)?)),
            LayerKind::Senses => Learnt::Senses(Box::new(Senses::train(training)?)),
            LayerKind::ZeroAnaphora => Learnt::ZeroAnaphora(Box::new(ZeroAnaphora::train(training)?)),
            LayerKind::Coreference => Learnt::Coreference(Box::new(Coreference::train(training)?)),
            LayerKind::Dependencies => Learnt::Dependencies(Box::new(Dependencies::train(training)?)),
            LayerKind::Roles => Learnt::Roles(Box::new(Roles::train(training)?)),
        }))
    }

    pub fn kind(&self) -> LayerKind {
        match self.0 {
            Learnt::Entities(_) => LayerKind::Entities,
            Learnt::Morphology(_) => LayerKind::Morphology,
            Learnt::Senses(_) => LayerKind::Senses,
            Learnt::ZeroAnaphora(_) => LayerKind::ZeroAnaphora,
            Learnt::Coreference(_) => LayerKind::Coreference,
            Learnt::Dependencies(_) => LayerKind::Dependencies,
            Learnt::Roles(_) => LayerKind::Roles,
        }
    }

    /// Whether it reads a knowledge base's names. It also annotates without them.
    pub fn uses_names(&self) -> bool {
        matches!(&self.0, Learnt::Entities(model) if model.uses_names())
    }

    /// Whether it needs the encoder that it was trained with.
    pub fn uses_word_vectors(&self) -> bool {
        matches!(&self.0, Learnt::Entities(model) if model.uses_word_vectors())
    }

    /// Annotates the sentences in `within`, with a confidence on each span. It reads the layers that its kind builds
    /// on, and never its own. The time follows the document's size, so a long one is asked for once, or cut first.
    pub fn predict(
        &self,
        document: &Document,
        within: Range,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        match &self.0 {
            Learnt::Entities(model) => model.predict(document, within, knowledge),
            Learnt::Morphology(model) => model.predict(document, within, knowledge),
            Learnt::Senses(model) => model.predict(document, within, knowledge),
            Learnt::ZeroAnaphora(model) => model.predict(document, within, knowledge),
            Learnt::Coreference(model) => model.predict(document, within, knowledge),
            Learnt::Dependencies(model) => model.predict(document, within, knowledge),
            Learnt::Roles(model) => model.predict(document, within, knowledge),
        }
    }

    /// Keeps the predicates, the targets of senses, the mentions of coreference or the dropped subjects that are
    /// `given`, and predicts the rest. Other kinds have nothing to be given, and predict as usual.
    pub fn complete(
        &self,
        document: &Document,
        within: Range,
        given: &Annotation,
        knowledge: &Knowledge,
    ) -> Result<Annotation, Failure> {
        match &self.0 {
            Learnt::Senses(model) => model.complete(document, within, given, knowledge),
            Learnt::ZeroAnaphora(model) => model.complete(document, within, given, knowledge),
            Learnt::Coreference(model) => model.complete(document, within, given, knowledge),
            Learnt::Roles(model) => model.complete(document, within, given, knowledge),
            Learnt::Entities(_) | Learnt::Morphology(_) | Learnt::Dependencies(_) => {
                self.predict(document, within, knowledge)
            }
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a model is plain data")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Model, Failure> {
        postcard::from_bytes(bytes).map_err(|_| Failure::Because("the model is damaged".into()))
    }
}
