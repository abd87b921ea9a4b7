//! Candidates for a mention.
