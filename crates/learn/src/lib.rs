//! Learns each kind of layer from annotated documents, and annotates others.
//!
//! Every learner is a set of features and a way of decoding, over the one linear core in `linear`. A document has
//! its sentences and tokens, and each layer under its kind's name.

mod coreference;
mod dependencies;
mod entities;
mod linear;
mod model;
mod model_file;
mod morphology;
mod roles;
mod senses;
mod sentences;
mod stacking;
mod training;
mod zero_anaphora;

pub use entities::mentions_of_tags;
pub use model::Model;
pub use model_file::{ModelFile, Provenance};
pub use stacking::{LayerProgress, bases_of, name_in, words_covered};
pub use training::{Failure, Knowledge, Names, SenseOffers, Training, WordVectors};
