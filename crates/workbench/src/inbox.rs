//! Everything that waits for a judge.
