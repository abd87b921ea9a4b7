//! Learns from published corpora, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

#[path = "corpus/coreference.rs"]
mod coreference;
#[path = "corpus/dependencies.rs"]
mod dependencies;
#[path = "corpus/elner.rs"]
mod elner;
#[path = "corpus/entities.rs"]
mod entities;
#[path = "corpus/morphology.rs"]
mod morphology;
#[path = "corpus/roles.rs"]
mod roles;
#[path = "corpus/senses.rs"]
mod senses;
#[path = "corpus/shared.rs"]
mod shared;
#[path = "corpus/zero_anaphora.rs"]
mod zero_anaphora;
