//! Learns from published corpora, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

#[path = "corpus/shared.rs"]
mod shared;
