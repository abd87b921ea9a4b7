//! Learns from published corpora, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

#[path = "corpus/coreference.rs"]
mod coreference;
#[path = "corpus/dependencies.rs"]
mod dependencies;
#[path = "corpus/elner.rs"]
mod elner;
#[path = "corpus/entities.rs"]
mod entities;
#[path = "corpus/roles.rs"]
mod roles;
#[path = "corpus/shared.rs"]
mod shared;
#[path = "corpus/zero_anaphora.rs"]
mod zero_anaphora;
