//! Published corpora and dumps, which are not in the repository. `GOLDLENS_CORPORA` names their folder.

#[path = "corpus/bases.rs"]
mod bases;
#[path = "corpus/gum.rs"]
mod gum;
