//! Validating a delivered corpus.
